"""Effects of a column: of A's value less B's, of an entrant's own, or of a game's for side A."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import levels_of
from foosrank_pp.games.logs import Log
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Symbolic, data, row_dim
from foosrank_pp.model.terms.base import Effect, Levels, Term
from foosrank_pp.model.terms.columns import TYPICAL_EFFECT, FromColumn, TermColumn, by_level, rounded
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_KNOTS = (0.02, 0.25, 0.5, 0.75, 0.98)
_MOST_LEVELS, _CURVE_POINTS = 30, 13


@dataclass(frozen=True, kw_only=True)
class ColumnEffect(FromColumn, Effect):
    def _weighted(self, games: Log, parameters: Values, features: Sequence[Floats]) -> Symbolic:
        """The sum of each coefficient times its feature, which has a value for each cell of the column."""
        return sum(
            coefficient
            * data(
                f"{self.name}_values_{number}",
                cells[::2] - cells[1::2] if self.is_paired(games) else cells,
                row_dim(games),
            )
            for number, (coefficient, cells) in enumerate(
                zip(self.coefficients(parameters), features, strict=True)
            )
        )

    def _by_row(self, games: Log, cells: Floats) -> Floats:
        return cells.reshape(-1, 2) @ np.array([1.0, -1.0]) if self.is_paired(games) else cells


@dataclass(frozen=True, kw_only=True)
class Covariate(ColumnEffect):
    """A linear effect."""

    blank: float

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        # A column of numbers with a slip in it is an error, not hundreds of levels.
        if (
            pd.to_numeric(pd.Series(column.values), errors="coerce").notna().sum()
            <= pd.notna(column.values).sum() / 2
        ):
            return Categories.of(column)
        numbers = column.numbers
        column.note_blanks("taken as the column's mean" if column.by_side else "taken as 0")
        blank = float(np.nanmean(numbers)) if column.by_side else 0.0
        contrast = column.contrast(np.nan_to_num(numbers, nan=blank))
        prior = Prior(0, rounded(TYPICAL_EFFECT / np.sqrt(np.mean(contrast[contrast != 0] ** 2))))
        meaning = f"points gained{'' if column.by_side else ' by side A'} for each unit of {column.header}"
        return cls(
            name=column.name,
            column=column.header,
            formula=f"{column.name} × {column.of_sides(column.header)}",
            parameters=(Parameter(column.name, prior, meaning, points=1),),
            blank=blank,
        )

    def declare(self, games: Log, parameters: Values) -> Symbolic:
        return self._weighted(games, parameters, [np.nan_to_num(self.numbers(games).ravel() - self.blank)])

    def columns(self, games: Log) -> list[Floats]:
        numbers = self.numbers(games).ravel()
        return [self._by_row(games, np.where(np.isnan(numbers), 0.0, numbers - self.blank))]

    def table(self, draws: Floats) -> Levels:
        return Levels([self.column], draws, self.parameters[0].meaning)


@dataclass(frozen=True, kw_only=True)
class Categories(ColumnEffect):
    """An effect for each value of a column of text. A blank, or a value never seen, has none."""

    levels: tuple[str, ...]

    has_levels = True

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        column.note_blanks("which get no effect")
        levels = tuple(sorted(column.distinct(_MOST_LEVELS, "Use `group` for so many.")))
        column.contrast(column.codes)
        meaning = f"points gained where {column.header} is"
        return cls(
            name=column.name,
            column=column.header,
            formula=column.of_sides(f"{column.name}[value]"),
            parameters=by_level(column.name, levels, Prior(0, TYPICAL_EFFECT), meaning, points=1),
            levels=levels,
        )

    def declare(self, games: Log, parameters: Values) -> Symbolic:
        found = levels_of(self.cells(games))
        return self._weighted(games, parameters, [1.0 * (found == level) for level in self.levels])

    def columns(self, games: Log) -> list[Floats]:
        codes = pd.Index(self.levels).get_indexer(pd.Index(levels_of(self.cells(games))))
        return [self._by_row(games, (codes == code).astype(float)) for code in range(len(self.levels))]

    def table(self, draws: Floats) -> Levels:
        return Levels(self.levels, draws, f"points gained where {self.column} is …")


def _truncated_powers(x: Floats, knots: Floats) -> Floats:
    x, knots = ((values - knots[0]) / (knots[-1] - knots[0]) for values in (x, knots))
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, slopes[:, :-1] - slopes[:, -1:]])


@dataclass(frozen=True, kw_only=True)
class Curve(ColumnEffect):
    """A natural cubic spline, whose parameters are its heights at the knots. It is 0 at the middle one, and
    straight beyond the outer ones."""

    knots: tuple[float, ...]
    middle: float

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        numbers = column.numbers
        column.note_blanks("taken as the column's median")
        knots = tuple(np.unique(np.nanquantile(numbers, _KNOTS, method="nearest")).tolist())
        if len(knots) < 3:
            raise InputError(
                f"{column.header!r} has too few distinct values for a curve. Use `effect` for it."
            )
        middle = float(np.nanquantile(numbers, 0.5, method="nearest"))
        column.contrast(np.nan_to_num(numbers, nan=middle))
        heights = [f"{knot:.8g}" for knot in knots if knot != middle]
        meaning = f"points gained against {column.header} {middle:g}, at"
        return cls(
            name=column.name,
            column=column.header,
            formula=column.of_sides(f"spline({column.header})"),
            parameters=by_level(column.name, heights, Prior(0, TYPICAL_EFFECT), meaning, points=1),
            knots=knots,
            middle=middle,
        )

    def declare(self, games: Log, parameters: Values) -> Symbolic:
        x, knots = np.nan_to_num(self.numbers(games).ravel(), nan=self.middle), np.array(self.knots)
        basis = (
            _truncated_powers(x, knots)
            @ np.linalg.inv(_truncated_powers(knots, knots))[:, knots != self.middle]
        )
        return self._weighted(games, parameters, list(basis.T))

    def _basis(self, x: Floats) -> Floats:
        """What one point of each height (columns) adds at each x."""
        from scipy.interpolate import CubicSpline

        knots = np.array(self.knots)
        spline = CubicSpline(knots, np.eye(len(knots))[:, knots != self.middle], bc_type="natural")
        inside = np.clip(x, knots[0], knots[-1])
        return np.asarray(spline(inside) + (x - inside)[:, None] * spline(inside, 1))

    def columns(self, games: Log) -> list[Floats]:
        x = self.numbers(games).ravel()
        return [
            self._by_row(games, column) for column in self._basis(np.where(np.isnan(x), self.middle, x)).T
        ]

    def table(self, draws: Floats) -> Levels:
        points = np.unique(
            [float(f"{x:.3g}") for x in np.linspace(self.knots[0], self.knots[-1], _CURVE_POINTS)]
        )
        return Levels(
            points,
            draws @ self._basis(points).T,
            f"points gained against {self.column} {self.middle:g}, at …",
        )
