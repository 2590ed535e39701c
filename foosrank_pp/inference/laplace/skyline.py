"""Cholesky factors of matrices whose rows are stored from their first non-zero entry to the diagonal.

A player's chain gives a narrow band, and each of their fixed offsets one long row. Neither fills in.
"""

from typing import NamedTuple

import numpy as np

from foosrank_pp.support.arrays import Floats, Integers, starts_from_sizes, take_rows
from foosrank_pp.support.jit import in_place, jit


class Skyline(NamedTuple):
    first: Integers
    """Each row's first column."""
    origin: Integers
    """Entry (i, j) is stored at origin[i] + j."""

    @classmethod
    def of(cls, first: Integers) -> "Skyline":
        return cls(first, starts_from_sizes(np.arange(len(first)) - first + 1)[:-1] - first)

    @property
    def entries(self) -> int:
        return int(self.origin[-1] + len(self.first))

    def trailing(self, factor: Floats, rows: Integers) -> tuple["Skyline", Floats]:
        """The factor among runs of rows that each end an independent block: that of their marginal."""
        index = np.arange(len(rows))
        run_start = np.maximum.accumulate(index * (np.diff(rows, prepend=-2) > 1))
        widths = np.minimum(index - run_start, rows - self.first[rows]) + 1
        ends = self.origin[rows] + rows + 1
        stored = take_rows(np.column_stack([ends - widths, ends]).ravel(), 2 * index)[0]
        return Skyline.of(index - widths + 1), factor[stored]


@in_place
def factorise(shape: Skyline, matrix: Floats) -> None:
    """Overwrites the matrix with L, such that L Lᵀ was equal to it."""
    first, origin = shape
    for row in range(len(first)):
        for column in range(first[row], row + 1):
            left = matrix[origin[row] + column]
            for before in range(max(first[row], first[column]), column):
                left -= matrix[origin[row] + before] * matrix[origin[column] + before]
            matrix[origin[row] + column] = (
                np.sqrt(left) if column == row else left / matrix[origin[column] + column]
            )


@in_place
def _substitute(shape: Skyline, factor: Floats, columns: Floats, transposed: bool) -> None:
    """Overwrites the columns."""
    (first, origin), (size, width) = shape, columns.shape
    for count in range(size):
        row = size - 1 - count if transposed else count
        scale = 1 / factor[origin[row] + row]
        for column in range(width * transposed):
            columns[row, column] *= scale
        for other in range(first[row], row):
            entry = factor[origin[row] + other]
            source, target = (row, other) if transposed else (other, row)
            for column in range(width):
                columns[target, column] -= entry * columns[source, column]
        for column in range(width * (not transposed)):
            columns[row, column] *= scale


@jit
def selected_inverse(shape: Skyline, factor: Floats) -> Floats:
    """The matrix's inverse where the matrix is stored, by Takahashi's recursion."""
    first, origin = shape
    inverse, below, count = np.zeros(len(factor)), np.empty(len(first), np.int64), 0
    for column in range(len(first) - 1, -1, -1):
        reaching = 0
        for index in range(count):
            if first[below[index]] <= column:
                below[reaching], reaching = below[index], reaching + 1
        scale = 1 / factor[origin[column] + column]
        inverse[origin[column] + column] = scale * scale
        for index in range(reaching):
            row, entry = below[index], 0.0
            for beside in range(reaching):
                other = below[beside]
                entry -= (
                    inverse[origin[max(row, other)] + min(row, other)]
                    * factor[origin[other] + column]
                    * scale
                )
            inverse[origin[row] + column] = entry
            inverse[origin[column] + column] -= entry * factor[origin[row] + column] * scale
        below[reaching], count = column, reaching + 1
    return inverse


def colour(shape: Skyline, factor: Floats, noise: Floats) -> Floats:
    """L⁻ᵀ noise, in place: standard normal columns become draws with the matrix as their precision."""
    _substitute(shape, factor, noise, True)
    return noise


def solve(shape: Skyline, factor: Floats, columns: Floats) -> Floats:
    _substitute(shape, factor, columns := np.array(columns, float, order="C"), False)
    return colour(shape, factor, columns)
