"""A seeded knockout, solved exactly for each draw of skill."""

from collections.abc import Sequence

import numpy as np

from foosrank_pp.results.forecasts.series import series_chance
from foosrank_pp.support.arrays import Floats, Integers

_ROUND_NAMES = {2: "final", 4: "semi_final", 8: "quarter_final"}


def seed_order(entrants: int) -> Integers:
    """The seeds, from 0, down the sheet, so that the best meet last. A seed beyond the entrants is a bye."""
    order = np.zeros(1, np.int64)
    while len(order) < entrants:
        order = np.column_stack([order, 2 * len(order) - 1 - order]).ravel()
    return order


def round_names(entrants: int) -> list[str]:
    """From the first round to the final."""
    sizes = (2**power for power in range((entrants - 1).bit_length(), 0, -1))
    return [_ROUND_NAMES.get(size, f"last_{size}") for size in sizes]


def round_chances(chances: Floats, entrants: int, best_of: Sequence[int]) -> Floats:
    """Each seed's chance (rows) of coming through each round.

    `chances` has the win, draw and loss of every pair in `np.triu_indices` order, for each draw of skill.
    Given a draw, games are independent, so the rounds multiply; only then are the draws averaged.
    """
    order = seed_order(entrants)
    pair = np.zeros((entrants, entrants), np.int64)
    pair[np.triu_indices(entrants, 1)] = np.arange(chances.shape[1])
    alive, through = np.ones((len(chances), entrants)), []
    for stage, length in enumerate(best_of):
        for upper, lower in order.reshape(-1, 2, 2**stage):
            upper, lower = upper[upper < entrants], lower[lower < entrants]
            if len(lower) == 0:
                continue
            one, other = np.meshgrid(upper, lower, indexing="ij")
            better = series_chance(chances[:, pair[np.minimum(one, other), np.maximum(one, other)]], length)
            wins = np.where(one < other, better, 1 - better)
            meet = alive[:, upper, None] * alive[:, None, lower]
            alive[:, upper], alive[:, lower] = (meet * wins).sum(axis=2), (meet * (1 - wins)).sum(axis=1)
        through.append(alive.mean(axis=0))
    return np.column_stack(through)
