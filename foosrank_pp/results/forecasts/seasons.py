"""The rest of a fixture list, played out many times."""

import numpy as np
from scipy import sparse

from foosrank_pp.support.arrays import Floats

_SEASONS = 40_000
_MOST_GAMES = 30_000_000


def final_table(
    chances: Floats,
    home: sparse.csr_array,
    away: sparse.csr_array,
    earned: Floats,
    points: Floats,
    rng: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Each side's expected points, and its chance (rows) of each final place.

    `chances` has each fixture's win, draw and loss for side A, for each draw of skill; one draw serves a
    whole season. `home` and `away` mark who takes each fixture's points as side A and as side B.
    `points` are those for a win, a draw and a loss. Sides level on points draw lots.
    """
    draws, fixtures, _ = chances.shape
    sides = len(earned)
    mean = chances.mean(axis=0)
    expected = earned + (mean @ points) @ home + (mean @ points[::-1]) @ away
    counts = np.zeros(sides * sides)
    for _ in range(max(1, min(_SEASONS, _MOST_GAMES // fixtures) // draws)):
        luck = rng.random((draws, fixtures))
        result = (luck >= chances[..., 0]).astype(np.intp) + (luck >= 1 - chances[..., 2])
        totals = (earned + points[result] @ home + points[::-1][result] @ away).round(9)
        order = np.lexsort((rng.random(totals.shape), -totals))
        counts += np.bincount((order * sides + np.arange(sides)).ravel(), minlength=sides * sides)
    return expected, counts.reshape(sides, sides) * sides / counts.sum()
