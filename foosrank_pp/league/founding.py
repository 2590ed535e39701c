"""The choices made once, when a league is set up, and whether later games bear them out."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.reading.starting import Start
from foosrank_pp.games.rules import commonest
from foosrank_pp.league.scoring import SCORE_MODELS, USUAL_TARGET, Scoring
from foosrank_pp.results.ratings import Ratings
from foosrank_pp.support.errors import InputError

# With this many starting ratings this far from the usual level, the old sheet had a level of its own.
_PLAYERS_TO_TELL, _OTHER_LEVEL = 5, 150
_RECENT_GAMES = 25
# One freak result can suggest far more, and a ladder would keep that for good.
_LIVELIEST = {"prior_sd": 800.0, "drift": 40.0}
_GAMES_TO_TELL, _DRAWS_IN_RACES, _TIMES_OFF = 10, 0.15, 4


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def learned_scoring(rated: Ratings) -> Scoring:
    """The settings of a run of the game-by-game update, rounded to what a person would type."""
    values, log, rules = rated.parameters, rated.games, rated.specification.rules
    names = {"spread": "prior_sd", "drift": "drift", "side": "home_advantage", "base_rate": "base_rate"}
    names |= {"noise": "noise", "blowout": "blowout"}
    found: dict[str, Any] = {ours: _rounded(values[name]) for name, ours in names.items() if name in values}
    found |= {name: min(found[name], most) for name, most in _LIVELIEST.items() if name in found}
    if rules is not None and isinstance(log, Games):
        reached = rules.target_of(log.score_a, log.score_b)
        recent = reached[reached > 0][-_RECENT_GAMES:]
        found |= {
            "target": commonest(recent) if len(recent) else USUAL_TARGET,
            "win_by_two": rules.win_by_two,
        }
    elif isinstance(log, Games):
        # One more decided game keeps the share below 1.
        found["draw_probability"] = min(_rounded(np.count_nonzero(log.result == 0) / (len(log) + 1)), 0.999)
    return Scoring(model=rated.specification.model, **found)


def counting(scoring: Scoring, count: str | None) -> Scoring:
    scored = scoring.model in SCORE_MODELS
    if count not in (None, "score", "result"):
        raise InputError(f"`count` is score or result, not {count!r}.")
    if count == "score" and not scored:
        raise InputError(f"The {scoring.model} model knows no scores. Leave out `count`.")
    return replace(scoring, count="score" if scored and count != "result" else "result")


def on_level_of(scoring: Scoring, start: Mapping[str, Start]) -> Scoring:
    """Newcomers to a league whose old ratings lie round 1000 must not start at its top."""
    if len(start) < _PLAYERS_TO_TELL:
        return scoring
    middle = median(rating for rating, _ in start.values())
    if abs(middle - scoring.newcomer_rating) <= _OTHER_LEVEL:
        return scoring
    return replace(scoring, newcomer_rating=50.0 * round(middle / 50))


def misfit(scoring: Scoring, log: Log) -> str | None:
    """How the scores are not of the model's kind. A league founded before its first game had to guess."""
    if isinstance(log, Placings) or scoring.count != "score":
        return None
    assert isinstance(log, Games)
    high, enough = np.maximum(log.score_a, log.score_b), len(log) >= _GAMES_TO_TELL
    if scoring.model == "foosrank":
        if high.max() <= 1 < (scoring.target or USUAL_TARGET):
            return "it has results but no scores"
        return "many games are drawn" if enough and np.mean(log.result == 0) > _DRAWS_IN_RACES else None
    if not enough:
        return None
    if high.max() <= 1 and np.all(log.score_a + log.score_b == 1):
        return "it has results but no scores"
    if scoring.model == "goals":
        what, usual, set_to = "a side scores", np.mean(log.score_a + log.score_b) / 2, scoring.base_rate
        off = not 1 / _TIMES_OFF < usual / set_to < _TIMES_OFF
    else:
        what, usual, set_to = "a game is won by", np.median(np.abs(log.score_a - log.score_b)), scoring.noise
        off = not 1 / _TIMES_OFF**2 < (usual or set_to) / set_to < _TIMES_OFF**2
    return f"{what} about {usual:.3g}, where it expects {set_to:.3g}" if off else None
