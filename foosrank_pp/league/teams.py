"""The two teams whose average ratings are closest."""

import math
from collections.abc import Sequence
from itertools import combinations

_MOST_ENUMERATED = 30_000


def closest_teams(ratings: Sequence[float], size_a: int, size_b: int) -> tuple[Sequence[int], Sequence[int]]:
    """Positions in `ratings`. The best of all line-ups where they are few, else one that no swap betters."""
    everyone = range(len(ratings))

    def gap(a: Sequence[int], b: Sequence[int]) -> float:
        return sum(ratings[one] for one in a) / size_a - sum(ratings[one] for one in b) / size_b

    if math.comb(len(ratings), size_a) * math.comb(len(ratings) - size_a, size_b) <= _MOST_ENUMERATED:
        line_ups = (
            (a, b)
            for a in combinations(everyone, size_a)
            for b in combinations([one for one in everyone if one not in a], size_b)
            if size_a != size_b or a < b
        )
        return min(line_ups, key=lambda sides: abs(gap(*sides)))
    seats = [1 / size_a] * size_a + [-1 / size_b] * size_b + [0.0] * (len(ratings) - size_a - size_b)
    order, pairs = list(everyone), [(i, j) for i, j in combinations(everyone, 2) if seats[i] != seats[j]]
    while True:
        a, b = order[:size_a], order[size_a : size_a + size_b]
        now = gap(a, b)
        best, i, j = min(
            (abs(now + (seats[i] - seats[j]) * (ratings[order[j]] - ratings[order[i]])), i, j)
            for i, j in pairs
        )
        if best >= abs(now) - 1e-6:
            return sorted(a), sorted(b)
        order[i], order[j] = order[j], order[i]
