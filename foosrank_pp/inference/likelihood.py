"""A whole log's likelihood as a function of its rows; see `predictors`."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np
from scipy import sparse

from foosrank_pp.games.logs import Games, Placings
from foosrank_pp.inference import plackett_luce
from foosrank_pp.inference.observations import ARGUMENTS, FACTOR, LINEAR, POWER, PRECISION, each_game
from foosrank_pp.inference.online.crowds import SMALLEST_CROWD
from foosrank_pp.inference.online.fields import require_manageable
from foosrank_pp.inference.predictors import sharpness
from foosrank_pp.model.design import Design, row_count
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.terms.base import Measurement, Sharpness
from foosrank_pp.support.arrays import Floats, Integers, symmetric_root

_CROWD_MOVES = 16


@dataclass(frozen=True, eq=False)
class Expansion:
    """The log likelihood to second order in the rows."""

    value: float
    slope: Floats
    bends: Floats | None = None
    """For games: rows of the curvatures dd and, with totals, dt and tt."""
    blocks: list[Floats] | None = None
    """For placings: each event's curvature."""

    @cached_property
    def curvature(self) -> sparse.csr_array:
        return _block_diagonal(self.blocks or []) if self.bends is None else _banded(True, *self.bends)

    @cached_property
    def root(self) -> sparse.csr_array:
        """R with R Rᵀ equal to the curvature."""
        if self.bends is None:
            return _block_diagonal([symmetric_root(block) for block in self.blocks or ()])
        first = np.sqrt(self.bends[0])
        if len(self.bends) == 1:
            return _banded(False, first)
        across = self.bends[1] / np.maximum(first, 1e-150)
        return _banded(False, first, across, np.sqrt(np.maximum(self.bends[2] - across**2, 0)))


def _banded(
    symmetric: bool, dd: Floats, dt: Floats | None = None, tt: Floats | None = None
) -> sparse.csr_array:
    if dt is None or tt is None:
        return sparse.diags_array(dd, format="csr")
    bands = [np.concatenate([dd, tt]), dt, dt][: 2 + symmetric]
    return sparse.diags_array(bands, offsets=[0, -len(dd), len(dd)][: len(bands)], format="csr")


def _block_diagonal(blocks: list[Floats]) -> sparse.csr_array:
    """SciPy's `block_diag` sorts every entry, which costs a large field more than its likelihood does."""
    sizes = np.array([len(block) for block in blocks])
    columns = [
        np.tile(np.arange(end - size, end), size) for size, end in zip(sizes, sizes.cumsum(), strict=True)
    ]
    row_starts = np.concatenate([[0], np.repeat(sizes, sizes).cumsum()])
    return sparse.csr_array((np.concatenate(blocks, axis=None), np.concatenate(columns), row_starts))


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Of the outcome and of any second measurements, with each game's sharpness and power."""

    design: Design
    _latest: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    @cached_property
    def events(self) -> list[tuple[Integers, Integers, float]]:
        """Each event's rows in finishing order, its groups of equal places, and its power."""
        log, power = self.design.log, self.design.power
        assert isinstance(log, Placings)
        found = []
        for event, (first, last) in enumerate(pairwise(log.event_starts)):
            order, groups = plackett_luce.finishing_order(log.places[first:last])
            found.append((first + order, groups, 1.0 if power is None else float(power[event])))
        return found

    def factor(self, values: Values) -> Floats:
        """Each row's sharpness."""
        specification = self.design.specification
        key = [
            np.asarray(values.get(name, 0.0)).tobytes()
            for name in (*specification.parameters_of(Sharpness), *specification.vectors)
        ]
        if self._latest.get("factor", (None,))[0] != key:
            self._latest["factor"] = key, sharpness(self.design, values)
        return np.broadcast_to(self._latest["factor"][1], row_count(self.design.log))

    def observations(self, values: Values) -> tuple[Floats, Floats]:
        """A row for each game, as `assimilate` takes it, and the part of its log likelihood that is
        constant."""
        specification = self.design.specification
        owners = (*specification.terms_of(Sharpness), *specification.terms_of(Measurement))
        key = [values.get(p.name) for part in (specification.outcome, *owners) for p in part.parameters]
        key += [np.asarray(values.get(name, 0.0)).tobytes() for name in specification.vectors]
        if self._latest.get("observations", (None,))[0] != key:
            self._latest["observations"] = key, self._observations(values, True)
        found: tuple[Floats, Floats] = self._latest["observations"][1]
        return found

    def _observations(self, values: Values, measured: bool) -> tuple[Floats, Floats]:
        design, outcome = self.design, self.design.specification.outcome
        games = design.games
        arguments = outcome.arguments(games, values)
        table = np.zeros((len(games), ARGUMENTS + len(arguments)))
        for column, argument in enumerate(arguments, ARGUMENTS):
            table[:, column] = argument
        table[:, POWER], table[:, FACTOR] = 1 if design.power is None else design.power, self.factor(values)
        constant = outcome.log_constant(games, values)
        for term in design.specification.terms_of(Measurement) * measured:
            precision, linear, rest = term.gaussian(games, values)
            table[:, PRECISION] += precision
            table[:, LINEAR] += linear
            constant = constant + rest
        return table, table[:, POWER] * constant

    def _games(self, rows: Floats, table: Floats) -> Floats:
        moments, slopes = np.zeros((5, len(table))), np.empty((6, len(table)))
        moments.ravel()[: rows.size] = rows.ravel()
        each_game(self.design.specification.outcome.evidence, moments, table, slopes)
        return slopes

    def slope(self, rows: Floats, values: Values) -> tuple[Floats, Floats]:
        """Each game's normalised log probability, and the slope of their sum."""
        if isinstance(self.design.log, Games):
            table, constant = self.observations(values)
            found = self._games(rows, table)
            return found[0] + constant, found[1:3].ravel()[: len(rows)]
        factor, logs, slope = self.factor(values), np.empty(len(self.events)), np.empty(len(rows))
        strengths = factor * rows
        for event, (order, groups, power) in enumerate(self.events):
            value, slopes = plackett_luce.each(strengths[None, order], groups)
            logs[event], slope[order] = power * value[0], power * slopes[0]
        return logs, factor * slope

    def pointwise(self, rows: Floats, values: Values, measured: bool = True) -> Floats:
        """Each game's normalised log probability, with its second measurements or without.

        Given a trace's `forecast` as its rows, it is averaged over that uncertainty.
        """
        if not isinstance(self.design.log, Games):
            return self.slope(rows, values)[0]
        plain = not measured and self.design.specification.terms_of(Measurement)
        table, constant = self._observations(values, False) if plain else self.observations(values)
        return np.asarray(self._games(rows, table)[0] + constant)

    def expand(self, rows: Floats, values: Values, blur: Floats | None = None) -> Expansion:
        """At `rows`, or averaged over independent normal errors in them, whose sds are `blur`."""
        log = self.design.log
        if isinstance(log, Games):
            axes, (table, constant) = len(rows) // len(log), self.observations(values)
            signs = list(product((1, -1), repeat=axes))
            points = [rows] if blur is None else [rows + np.repeat(sign, len(log)) * blur for sign in signs]
            found = sum(self._games(point, table) for point in points) / len(points)
            assert isinstance(found, np.ndarray)
            return Expansion(
                float(found[0].sum() + constant.sum()), found[1 : 1 + axes].ravel(), found[3 : 2 + 2 * axes]
            )
        require_manageable(log)
        factor, total, slope, blocks = self.factor(values), 0.0, np.empty(len(rows)), []
        for order, groups, power in self.events:
            scale = factor[order[0]]
            value, pull, curvature = plackett_luce.derivatives(scale * rows[order], groups)
            if blur is not None:
                # The unscented transform: entrants move one at a time, so equals are treated equally. In a
                # crowd, those far apart in the order hardly feel each other, and move together, up and down.
                reach, entrant = min(len(order), 3), np.arange(len(order))
                turn, move = np.divmod(entrant, len(order) if len(order) < SMALLEST_CROWD else _CROWD_MOVES)
                moves = np.zeros((move.max() + 1, len(order)))
                shift = np.sqrt(reach) * blur[order] * (-1) ** turn
                moves[move, entrant] = shift
                heights, slopes = plackett_luce.each(
                    scale * (rows[order] + np.vstack([moves, -moves])), groups
                )
                value += (heights - value).sum() / (2 * reach)
                pull = pull + (slopes - pull).sum(axis=0) / (2 * reach)
                # Beyond a tie's soft wall the likelihood is flat, and only the blur feels the wall. The
                # curvature that this adds must not pin the field's level, which no order can tell.
                fall = (slopes[len(moves) :] - slopes[: len(moves)])[move, entrant]
                added = np.maximum(fall / (2 * scale * shift + 1e-300) - np.diag(curvature), 0)
                curvature += np.diag(added) - np.outer(added, added / (added.sum() + 1e-300))
            as_stored = np.argsort(order)
            blocks.append(power * scale**2 * curvature[np.ix_(as_stored, as_stored)])
            total, slope[order] = total + power * value, power * scale * pull
        return Expansion(total, slope, blocks=blocks)
