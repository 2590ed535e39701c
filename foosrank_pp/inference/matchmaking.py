"""Search the possible line-ups for the fairest, or the most informative."""

import math
from itertools import combinations

import numpy as np

from foosrank_pp.records.arrays import Floats, Integers
from foosrank_pp.records.errors import InputError
from foosrank_pp.records.specification import Values
from foosrank_pp.reference.outcomes import Outcome
from foosrank_pp.reference.outcomes.base import Ending

_MOST_LINE_UPS = 100_000
_TABLE_POINTS = 61


def _candidates(present: int, size_a: int, size_b: int) -> Floats:
    """A row of weights per line-up: all of them, or a fixed random sample where there are too many."""
    if math.comb(present, size_a) * math.comb(present - size_a, size_b) <= 2 * _MOST_LINE_UPS:
        chosen = np.array(
            [
                (*a, *b)
                for a in combinations(range(present), size_a)
                for b in combinations(sorted(set(range(present)) - set(a)), size_b)
                if size_a != size_b or a < b
            ]
        )
    else:
        chosen = np.argsort(np.random.default_rng(0).random((_MOST_LINE_UPS, present)), axis=1)[
            :, : size_a + size_b
        ]
    weights = np.zeros((len(chosen), present))
    np.put_along_axis(weights, chosen, np.repeat([1 / size_a, -1 / size_b], [size_a, size_b])[None], axis=1)
    return weights


def _fisher_information(outcome: Outcome, differences: Floats, shape: float, ending: Ending) -> Floats:
    """How much one game's observation says about its difference, at each difference."""

    def root_chances(at: float) -> dict[tuple[int, int], float]:
        if not outcome.scored:
            return {(i, 0): math.sqrt(p) for i, p in enumerate(outcome.results(np.array(at), shape, ending))}
        return {
            (x, y): math.sqrt(p)
            for x, y, p in zip(*outcome.scores(np.array([at]), shape, ending), strict=True)
        }

    pairs = ((root_chances(at - 1), root_chances(at + 1)) for at in differences)
    return np.array(
        [sum((high[key] - low[key]) ** 2 for key in low.keys() & high.keys()) for low, high in pairs]
    )


def best_line_ups(
    mean: Floats,
    covariance: Floats,
    outcome: Outcome,
    values: Values,
    ending: Ending,
    team_size: int | None,
    goal: str,
    top: int,
) -> list[tuple[Integers, Integers, float]]:
    """The best sides A and B, with the information in bits that each game is expected to give."""
    present = len(mean)
    if goal not in ("fair", "learn"):
        raise InputError(f"--goal is fair or learn, not {goal!r}.")
    if top < 1 or not 1 <= (team_size or 1) <= present // 2 or team_size == 0:
        raise InputError(
            f"With {present} players present, --team-size must lie between 1 and {present // 2}, and --top be positive."
        )
    size_a, size_b = (team_size, team_size) if team_size else (present // 2, present - present // 2)
    weights = _candidates(present, size_a, size_b)
    lead = weights @ mean - (size_a < size_b) * values.get("short_handed", 0.0)
    variance = np.maximum(((weights @ covariance) * weights).sum(axis=1), 0)
    shape, table = outcome.shape(values), np.linspace(0, np.abs(lead).max() + 1, _TABLE_POINTS)
    fisher = _fisher_information(outcome, table, shape, ending)
    bits = np.log2(1 + variance * np.interp(np.abs(lead), table, fisher)) / 2
    # A result's curve is close to a normal one whose noise has a variance of 1 / slope², so uncertainty
    # flattens a lead by this much.
    win, _, loss = outcome.results(np.array(1.0), shape, ending)
    imbalance = np.abs(lead) / np.sqrt(2 / np.pi / (win - loss) ** 2 + variance)
    best = np.argsort(imbalance if goal == "fair" else -bits, kind="stable")[:top]
    return [(np.flatnonzero(weights[i] > 0), np.flatnonzero(weights[i] < 0), float(bits[i])) for i in best]
