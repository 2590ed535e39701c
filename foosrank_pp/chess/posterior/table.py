"""Each game's log likelihood as a piecewise polynomial in its level.

A gradient then costs one polynomial for each game, however many moves it has. The polynomials interpolate
the declaration's own log probability at Chebyshev nodes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pytensor
import pytensor.tensor as pt
from numpy.polynomial import chebyshev, polynomial
from pytensor.compile.mode import Mode
from scipy.sparse import csr_array
from scipy.special import logsumexp

from foosrank_pp.chess.declaration import log_weights, move_logp, option_data
from foosrank_pp.chess.moves import Choices
from foosrank_pp.model.kernels import Kernel
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers, row_of_item, take_rows
from foosrank_pp.support.jit import in_place
from foosrank_pp.support.progress import Progress, silent

# Narrow where play turns from random to exact. Beyond the ends the log likelihood is a line.
_EDGES = np.array([-12, -9, -7, *range(-5, 8), 9, 12], float)
# The human likelihood is smooth throughout, so fewer panels do.
_HUMAN_EDGES = np.array([-9, -3, 0, 3, 9], float)
_NODES = chebyshev.chebpts1(16)
_VALUES_AT_ONCE = 100_000
_OPTIONS_AT_ONCE = 50_000
# NumPy's vector exponential beats a compiled loop's, and needs no compiling.
_UNCOMPILED = Mode("py", None)

type _Blocks = Iterator[tuple[Integers, Floats]]
"""Positions, each with the log probability of its played move at every level."""


@in_place
def _interpolate(levels: Floats, coefficients: Floats, edges: Floats, values: Floats, slopes: Floats) -> None:
    """Each owner's polynomial and its slope at that owner's level."""
    for owner in range(len(levels)):
        panel = 0
        while panel < len(edges) and levels[owner] >= edges[panel]:
            panel += 1
        low, high = edges[max(panel - 1, 0)], edges[min(panel, len(edges) - 1)]
        half_width = (high - low) / 2 if high > low else 1.0
        x = (levels[owner] - (low + high) / 2) / half_width
        value = slope = 0.0
        for power in range(len(_NODES) - 1, -1, -1):
            slope = slope * x + value
            value = value * x + coefficients[owner, panel, power]
        values[owner], slopes[owner] = value, slope / half_width


_lookup = Kernel(_interpolate, 2, lambda _, outputs, cotangents: {0: cotangents[0] * outputs[1]})


@dataclass(frozen=True, eq=False)
class LikelihoodTable:
    coefficients: Floats
    """Owners × panels × powers of the distance from the panel's centre, in half widths."""
    edges: Floats

    def at(self, levels: Floats) -> Floats:
        """Owners × levels."""
        values, slopes = np.empty((2, len(levels), len(self.coefficients)))
        for level, row, slope in zip(levels, values, slopes, strict=True):
            _interpolate(np.full(len(row), level), self.coefficients, self.edges, row, slope)
        return values.T

    def convolved(self, spread: float) -> "LikelihoodTable":
        """By the mean of a normal level with this sd, which is integrated out."""
        levels = np.linspace(-15, 15, 301)
        logs = self.at(levels)
        columns = [logsumexp(logs - 0.5 * ((levels - x) / spread) ** 2, axis=1) for x in _nodes(self.edges)]
        scale = (levels[1] - levels[0]) / (spread * np.sqrt(2 * np.pi))
        return _interpolating(np.stack(columns, axis=1) + np.log(scale), self.edges)

    def log_likelihood(self, level: Symbolic) -> Symbolic:
        """The total, with one level for each owner."""
        return _lookup(level, pytensor.shared(self.coefficients), pytensor.shared(self.edges))[0].sum()


def tabulate(choices: Choices, owner_of_position: Integers, progress: Progress = silent) -> LikelihoodTable:
    """The table for positions summed by owner: by performance, or by group."""
    edges = _HUMAN_EDGES if choices.is_human else _EDGES
    levels = _nodes(edges)
    sums, done = np.zeros((owner_of_position.max() + 1, len(levels))), 0
    blocks = _loss_by_loss if choices.likelihood in ("gaussian", "power") else _option_by_option
    for rows, logs in blocks(choices, levels):
        np.add.at(sums, owner_of_position[rows], logs)
        progress("Tabulating the likelihood", done := done + len(rows), len(choices.played))
    return _interpolating(sums, edges)


def _nodes(edges: Floats) -> Floats:
    return np.asarray((edges[:-1, None] + np.diff(edges)[:, None] / 2 * (1 + _NODES)).ravel())


def _interpolating(sums: Floats, edges: Floats) -> LikelihoodTable:
    """The table through owners × nodes."""
    half_widths, by_panel = np.diff(edges) / 2, sums.reshape(-1, len(_NODES)).T
    inner = np.linalg.solve(polynomial.polyvander(_NODES, len(_NODES) - 1), by_panel)
    inner = inner.reshape(len(_NODES), len(sums), -1)
    coefficients = np.pad(inner.transpose(1, 2, 0), [(0, 0), (1, 1), (0, 0)])
    for end, x in ((0, -1), (-1, 1)):
        coefficients[:, end, 0] = polynomial.polyval(x, inner[..., end])
        slope = polynomial.polyval(x, polynomial.polyder(inner[..., end])) / half_widths[end]
        # Nothing may rise without end: a probability stays below 1.
        coefficients[:, end, 1] = x * np.minimum(x * slope, 0)
    return LikelihoodTable(np.ascontiguousarray(coefficients), edges)


def _option_by_option(choices: Choices, levels: Floats) -> _Blocks:
    data, played = option_data(choices), pt.lvector("played")
    inputs = {name: pt.matrix(name, dtype="float64") for name in data}
    weights = log_weights(inputs, pt.constant(levels)[:, None, None], choices.likelihood)
    logs = move_logp(played[None], weights).T
    evaluate = pytensor.function([*inputs.values(), played], logs, mode=_UNCOMPILED)
    sizes = np.diff(choices.starts)
    for size in np.unique(sizes):
        alike, step = np.flatnonzero(sizes == size), max(_VALUES_AT_ONCE // (size * len(levels)), 1)
        for rows in np.split(alike, range(step, len(alike), step)):
            items = choices.starts[rows, None] + np.arange(size)
            yield rows, evaluate(*(options[items] for options in data.values()), choices.played[rows])


def _loss_by_loss(choices: Choices, levels: Floats) -> _Blocks:
    """Where a weight depends on the loss alone, and losses are whole centipawns, few need evaluating."""
    values = pt.vector("values")
    weights = log_weights({"values": values}, pt.constant(levels)[:, None], choices.likelihood)
    evaluate = pytensor.function([values], weights.T, mode=_UNCOMPILED)
    everything = np.arange(len(choices.played))
    for rows in np.array_split(everything, min(len(everything), 1 + len(choices.values) // _OPTIONS_AT_ONCE)):
        items, starts = take_rows(choices.starts, rows)
        options = choices.values[items]
        behind = options - np.maximum.reduceat(options, starts[:-1])[row_of_item(starts)]
        distinct, which = np.unique(behind.round(12), return_inverse=True)
        logs = evaluate(distinct)
        totals = csr_array((np.ones(len(which)), which, starts)) @ np.exp(logs)
        yield rows, logs[which[starts[:-1] + choices.played[rows]]] - np.log(totals)
