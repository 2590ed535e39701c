"""Numbers so far from the rest of their column that they are more likely typed wrongly than true."""

import re
from collections.abc import Collection

import numpy as np

from foosrank_pp.games.rules import CUSTOMARY_TARGETS
from foosrank_pp.support.arrays import Flags, Floats, Integers

# Enough values to show what is usual.
_FEWEST = 12
_CODE_FOR_MISSING = re.compile(r"-?9{2,}|-?9{3,}\.9+")


def accepted(kind: str, lines: Integers, accept: Collection[str]) -> Flags:
    """Which of these doubtful lines the user has vouched for: all of a kind, or as in "scores:61"."""
    named = [int(line) for own, _, line in (item.partition(":") for item in accept) if own == kind and line]
    return np.isin(lines, named) | (kind in accept)


def acceptance(kind: str, lines: Integers) -> str:
    """The setting that vouches for these lines, and for no later slip if they are few."""
    distinct = np.unique(lines)
    return f"`accept={[f'{kind}:{line}' for line in distinct] if len(distinct) <= 3 else [kind]!r}`"


def wild_scores(scores: Floats) -> Flags:
    """The few scores that are several times any other, as when a key is struck twice."""
    if len(scores) < 2 * _FEWEST or scores.max() < 8:
        return np.zeros(len(scores), bool)
    values, counts = np.unique(scores, return_counts=True)
    below, above, beyond = values[:-1], values[1:], len(scores) - np.cumsum(counts)[:-1]
    # Scores that run to thousands, as in pinball, vary by factors.
    factor = np.where(below > 200, np.maximum(3, below / max(float(np.median(scores)), 1)), 3)
    gaps = (above >= factor * below + 5) & (beyond <= max(3, len(scores) / 20))
    return scores >= above[gaps].min(initial=np.inf)


def overshoots(scores: Floats) -> Flags:
    """In a league that races to one target, the few clear wins with far more, as when 19 is typed for 10."""
    high, low = np.maximum(scores[::2], scores[1::2]), np.minimum(scores[::2], scores[1::2])
    values, counts = np.unique(high, return_counts=True)
    target = values[counts.argmax()]
    rare = (values >= 1.4 * target + 1) & (counts <= 2) & ~np.isin(values, CUSTOMARY_TARGETS)
    far = np.isin(high, values[rare]) & (high - low > 2)
    clear = len(high) >= _FEWEST and target >= 3 and counts.max() >= 0.8 * len(high) and far.sum() <= 3
    return np.asarray(np.repeat(far & clear, 2) & (scores == np.repeat(high, 2)))


def wild_values(column: Floats) -> Flags:
    """The few values beyond a gap that dwarfs the rest of the column, on a log scale too if it is skewed."""
    known = column[np.isfinite(column)]
    wild = np.zeros(len(column), bool)
    if len(known) < _FEWEST:
        return wild
    few = max(3, len(known) // 200)
    for sign in (1, -1):
        ordered = np.sort(sign * known)
        # A wild value at the other end must not widen what is usual.
        low = ordered[min(few, len(known) // 10)]
        for at in np.flatnonzero(np.diff(ordered[-(len(known) // 5 + 1) :])) + len(known) - len(known) // 5:
            edge, first = ordered[at - 1], ordered[at]
            if first - edge <= 5 * (edge - low):
                continue
            coded = first == ordered[-1] and _CODE_FOR_MISSING.fullmatch(f"{sign * first:.12g}")
            if (coded or len(known) - at <= few) and _dwarfs(first, ordered[:at]):
                wild |= sign * column >= first
                break
    return wild


def _dwarfs(value: float, rest: Floats) -> bool:
    sizes = np.abs(rest[rest != 0])
    if len(sizes) < _FEWEST - 3:
        # A rare mark among zeros has nothing to be compared with.
        return False
    edge = rest[-1]
    if len(np.unique(rest)) < 5:
        # A few levels, such as weights of 1 and 2, say little about the next.
        return bool(abs(value) > 20 * sizes.max())
    return bool(edge <= 0 or value / edge > edge / np.median(sizes))
