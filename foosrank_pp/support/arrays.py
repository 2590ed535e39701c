"""Array aliases, the bookkeeping of ragged rows, and a covariance's root."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Flags = NDArray[np.bool_]
type Times = NDArray[np.datetime64]


def starts_from_sizes(sizes: Integers) -> Integers:
    """Offsets of ragged rows: row i spans ``starts[i]:starts[i + 1]``."""
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)


def row_of_item(starts: Integers) -> Integers:
    """For each item of ragged rows, the row that holds it."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def take_rows(starts: Integers, rows: Integers) -> tuple[Integers, Integers]:
    """The items of the chosen ragged rows, in that order, and their new offsets."""
    sizes = starts[rows + 1] - starts[rows]
    new_starts = starts_from_sizes(sizes)
    items = np.arange(new_starts[-1]) + np.repeat(starts[rows] - new_starts[:-1], sizes)
    return items, new_starts


def symmetric_root(covariance: Floats) -> Floats:
    # Unlike a Cholesky factor, this treats entrants alike whatever their order, so ties stay equal.
    values, vectors = np.linalg.eigh((covariance + covariance.T) / 2)
    root: Floats = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    return root


def run_starts(values: NDArray[Any]) -> Integers:
    """The offsets of the runs of equal values."""
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
