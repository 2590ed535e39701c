"""Telling a log that was exported twice from one with rematches."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.support.arrays import Flags, Integers, row_of_item, starts_from_sizes

# Rematches repeat a game or two by chance, but not this many different ones in step.
_TELLING_RUN = 5


def find_copies(draft: Draft) -> tuple[Flags, bool]:
    """The games that repeat an earlier one, and whether they look like a second export.

    Where every game occurs a multiple of k times the log was exported k times, and one in k is kept, so
    that true rematches survive.
    """
    fingerprints = _fingerprints(draft)
    if (mirrored := _listed_from_both_sides(draft, fingerprints)) is not None:
        fingerprints = np.minimum(fingerprints, mirrored)
    if np.diff(np.sort(fingerprints)).all():
        return np.zeros(len(draft), bool), False
    kind = pd.factorize(fingerprints)[0]
    counts = np.bincount(kind)
    repeated = np.flatnonzero(counts[kind] > 1)
    occurrence = np.zeros(len(kind), np.int64)
    occurrence[repeated] = pd.Series(repeated).groupby(kind[repeated]).cumcount()
    exports, span = np.gcd.reduce(counts), np.zeros(len(draft)) if draft.times is None else draft.times
    # Bare results of one day, or of none, repeat by chance or because counts were written out.
    telling = draft.has_scores or bool((span != span[0]).any())
    if exports > 1 and len(counts) >= _TELLING_RUN:
        whole = mirrored is not None or not np.ptp(kind.reshape(exports, -1), axis=0).any()
        return occurrence >= counts[kind] // exports, telling or bool(whole and exports <= 3)
    copies = occurrence > 0
    in_step = copies[1:] & copies[:-1] & (np.diff(kind) == 1)
    breaks = np.flatnonzero(np.concatenate([[True], ~in_step, [True]]))
    needed = (1 if draft.times is not None else 2) if draft.has_scores else 8
    # No rematch goes back to an earlier day to repeat its score.
    over_days = 2 if draft.has_scores else _TELLING_RUN
    needed_runs = np.where(span[breaks[:-1]] != span[breaks[1:] - 1], over_days, _TELLING_RUN * needed)
    return copies, bool((np.diff(breaks) >= needed_runs).any())


def _listed_from_both_sides(draft: Draft, fingerprints: NDArray[np.uint64]) -> NDArray[np.uint64] | None:
    """The fingerprints with sides swapped, if every game also appears that way round."""
    if draft.events is not None or len(draft) < 2 * _TELLING_RUN:
        return None
    score_a, score_b = draft.outcomes.reshape(-1, 2).T
    if score_a.sum() != score_b.sum() or (score_a == score_b).all():
        return None
    swapped = _fingerprints(draft, swap_sides=True)
    return swapped if np.array_equal(np.sort(swapped), np.sort(fingerprints)) else None


def _fingerprints(draft: Draft, swap_sides: bool = False) -> NDArray[np.uint64]:
    """A 64-bit hash of each game's time, sides and outcome."""

    def mixed(values: np.ndarray) -> NDArray[np.uint64]:
        return np.asarray(pd.util.hash_array(values), np.uint64)

    def summed(values: NDArray[np.uint64], sizes: Integers) -> NDArray[np.uint64]:
        return np.add.reduceat(values, starts_from_sizes(sizes)[:-1])

    starts = starts_from_sizes(draft.game_sizes)
    seat = (np.arange(starts[-1]) - starts[row_of_item(starts)]).astype(np.uint64) ^ np.uint64(swap_sides)
    lineups = summed(mixed(draft.members + 1), draft.side_sizes)
    games = summed(mixed(lineups + seat + mixed(draft.outcomes)), draft.game_sizes)
    # The sets of one row are different games, even with the same score.
    position = np.arange(len(draft))
    set_number = position - np.maximum.accumulate(
        np.where(np.diff(draft.lines, prepend=-1) != 0, position, 0)
    )
    games = mixed(games + (set_number if draft.counts is None else draft.counts).astype(np.uint64))
    if draft.events is not None:
        games = mixed(games + mixed(draft.events))
    return games if draft.times is None else games + mixed(draft.times.astype(np.int64))
