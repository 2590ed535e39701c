"""How a game that is asked about would end."""

from dataclasses import replace

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.rules import commonest
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.specification import Specification
from foosrank_pp.support.errors import InputError

_LONGEST_RACE = 10_000
_HIGHEST_SCORE = 1_000_000


def ending_for(
    log: Log,
    specification: Specification,
    target: int | None = None,
    score: tuple[int, int] | None = None,
    remaining: float | None = None,
    head_start: tuple[float, float] = (0, 0),
) -> Ending:
    """How the game asked about ends. A race's target defaults to the one in recent use."""
    rules, scored = specification.rules, specification.outcome.observes == "score"
    if score is not None and np.shape(score) != (2,):
        raise InputError(f"A score is a pair of numbers such as (3, 1), not {score!r}.")
    if target is not None and rules is None:
        raise InputError("`target` applies only to the foosrank model, whose games are races.")
    if score is not None and not scored:
        raise InputError("A score in progress needs a model of goals: foosrank or goals.")
    if score is not None and not 0 <= min(score) <= max(score) <= _HIGHEST_SCORE:
        raise InputError(f"A score in progress can be neither negative nor over {_HIGHEST_SCORE:,}.")
    timed = scored and rules is None
    if (remaining is not None) != (timed and score is not None) or not 0 <= (remaining or 0) <= 1:
        raise InputError(
            "In a timed game, give `score` with `remaining`, the share of time left, from 0 to 1."
        )
    standing = score or head_start
    gained = int(standing[0] - head_start[0]), int(standing[1] - head_start[1])
    if min(*gained, *head_start) < 0:
        raise InputError("A head start is zero or more, and a score in progress includes it.")
    ending = Ending(
        score=gained,
        remaining=1.0 if remaining is None else remaining,
        head_start=head_start,
        step=specification.outcome.step,
    )
    if rules is None or not isinstance(log, Games):
        return ending
    longest = max([_LONGEST_RACE, *rules.targets])
    if target is None:
        reached = rules.target_of(log.score_a, log.score_b)
        target = commonest(np.array([*reached[reached > 0][-25:], *rules.targets[-1:]] or [10]))
    elif not 1 <= target <= longest:
        raise InputError(f"`target` must lie between 1 and {longest:,}.")
    cap = rules.cap if rules.cap and rules.cap > target else None
    high, low = sorted(standing, reverse=True)
    if high >= min(max(target, low + 2 * rules.win_by_two), cap or np.inf):
        raise InputError(
            f"At {high:g}:{low:g} a race to {target} is already over. Give an earlier score or "
            "another `target`."
        )
    return replace(ending, target=target, win_by_two=rules.win_by_two, cap=cap)
