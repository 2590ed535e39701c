"""Search the possible line-ups for the fairest, or the most informative."""

import math
from itertools import combinations

import numpy as np

from foosrank_pp.games.logs import Log
from foosrank_pp.games.rules import commonest
from foosrank_pp.model.outcomes.base import Ending, Outcome
from foosrank_pp.results.forecasts.games import Matchup
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_MOST_LINE_UPS = 100_000
_MOST_CELLS = 20_000_000
_TABLE_POINTS = 61
# The search's measure of fairness is approximate, so forecasts choose among a few more than were asked for.
_RUNNERS_UP = 8
_OFTEN = 0.2


def usual_team_size(log: Log) -> int:
    return commonest(log.side_sizes)


def side_sizes(log: Log, present: int, team_size: int | None, everyone: bool) -> tuple[int, int]:
    """Everyone plays if the league often has teams of that size; otherwise teams are of its usual size."""
    half = present // 2
    if everyone and team_size is not None:
        raise InputError("Give `team_size` or `everyone=True`, not both.")
    if team_size is None:
        often = np.mean(log.side_sizes == half) >= _OFTEN
        if everyone or (often and present % 2 == 0):
            return half, present - half
        team_size = min(usual_team_size(log), half)
    if not 1 <= team_size <= half:
        raise InputError(f"With {present} players present, `team_size` must lie between 1 and {half}.")
    return team_size, team_size


def _candidates(present: int, size_a: int, size_b: int) -> Integers:
    """A row of players per line-up, side A's first: all line-ups, or a fixed sample if there are too many."""
    most = min(_MOST_LINE_UPS, _MOST_CELLS // present)
    if math.comb(present, size_a) * math.comb(present - size_a, size_b) <= 2 * most:
        return np.array(
            [
                (*a, *b)
                for a in combinations(range(present), size_a)
                for b in combinations(sorted(set(range(present)) - set(a)), size_b)
                if size_a != size_b or a < b
            ]
        )
    shuffled = np.argsort(np.random.default_rng(0).random((most, present)), axis=1)
    a, b = np.sort(shuffled[:, :size_a]), np.sort(shuffled[:, size_a : size_a + size_b])
    mirrored = (size_a == size_b) & (b[:, :1] < a[:, :1])
    return np.unique(np.where(mirrored, np.hstack([b, a]), np.hstack([a, b])), axis=0)


def shortlist(
    mean: Floats, covariance: Floats, outcome: Outcome, matchup: Matchup, ending: Ending, goal: str, top: int
) -> list[tuple[Integers, Integers, float]]:
    """Sides A and B, best first, with the information in bits that each game is expected to give."""
    if goal not in ("fair", "learn"):
        raise InputError(f"`goal` is fair or learn, not {goal!r}.")
    if top < 1:
        raise InputError("`top` must be at least 1.")
    size_a = np.count_nonzero(matchup.weights > 0)
    chosen = _candidates(len(mean), int(size_a), len(matchup.weights) - int(size_a))
    weights = np.zeros((len(chosen), len(mean)))
    np.put_along_axis(weights, chosen, matchup.weights[None], axis=1)
    lead = weights @ mean + matchup.shift
    variance = np.maximum(((weights @ covariance) * weights).sum(axis=1), 0)
    table = np.linspace(0, np.abs(lead).max() + 1, _TABLE_POINTS)
    fisher = [outcome.information(at, matchup.values, ending) for at in table]
    bits = np.log2(1 + variance * np.interp(np.abs(lead), table, fisher)) / 2
    # A result's curve is close to a normal one whose noise has a variance of 1 / slope², so uncertainty
    # flattens a lead by this much.
    win, _, loss = outcome.results(np.ones(1), matchup.values, ending)[:, 0]
    imbalance = np.abs(lead) / np.sqrt(2 / np.pi / (win - loss) ** 2 + variance)
    cost, count = (imbalance, top + _RUNNERS_UP) if goal == "fair" else (-bits, top)
    best = np.argsort(cost, kind="stable")[:count]
    return [(chosen[i, :size_a], chosen[i, size_a:], float(bits[i])) for i in best]
