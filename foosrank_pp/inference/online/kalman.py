"""The game-by-game Gaussian filter. After a game, only the mean and covariance of the exact posterior are
kept (assumed density filtering).

Covariance is kept within blocks. Each player's components form one. A joint filter has one more, the *pool*,
which holds those who played most recently: everyone, if they fit.
"""

import ctypes
import math
from typing import Any, NamedTuple, Self

import numpy as np

from foosrank_pp.inference.observations import ARGUMENTS, assimilate
from foosrank_pp.inference.online.schedule import Timetable, Trace
from foosrank_pp.model.outcomes.quadrature import Evidence
from foosrank_pp.support.arrays import Floats, Integers, row_of_item, starts_from_sizes
from foosrank_pp.support.jit import in_place, inner

# The pool's updates are collected and applied as one matrix product, which is many times faster.
_PENDING = 48
_SMALLEST_UNIT = 1e-30


class Inputs(NamedTuple):
    """What the parameters decide."""

    kept: Floats
    variance: Floats
    offsets: Floats
    """Of each game's difference and total, as two rows."""
    observations: Floats
    step: float
    tangents: Floats
    """Unless it is empty, it receives each game's row of observations for `linearised`."""


class State(NamedTuple):
    """By slot: each component's own, then the pool's. A slot's values are in a `unit` of its own, so that a
    step in time need change only that."""

    mean: Floats
    unit: Floats
    cells: Floats
    """The covariance of slots p ≥ q of one block is at `row[p] + q`, less the pool's pendingᵀ pending."""
    pending: Floats
    row: Integers
    first: Integers
    size: Integers
    """Of each slot's block."""
    slot: Integers
    """Where each component is now."""

    @classmethod
    def of(cls, layout: Timetable, pool: int) -> Self:
        sizes = np.append(np.diff(layout.block_starts), pool)
        block = row_of_item(starts := starts_from_sizes(sizes))
        first, size = starts[block], sizes[block]
        rows = starts_from_sizes(size)
        floats = np.zeros(len(block)), np.ones(len(block)), np.zeros(rows[-1]), np.zeros(_PENDING * pool)
        return cls(*floats, rows[:-1] - first, first, size, np.arange(len(layout.block)))

    @property
    def pooled(self) -> Floats:
        size = len(self.pending) // _PENDING
        return self.cells[len(self.cells) - size**2 :].reshape(size, size)


class Pool(NamedTuple):
    occupant: Integers
    last_game: Integers
    """For each of its slots; -1 where it is free."""
    evicted: Integers
    """For each component, whether it ever left, and so lost its covariance with the others."""
    expiry: Integers
    """For each component, the game after which its slot is free for another; -1 if there is none."""

    @classmethod
    def of(cls, size: int, expiry: Integers) -> Self:
        return cls(np.full(size, -1), np.full(size, -1), np.zeros_like(expiry), expiry)


@inner
def _axpy(total: Floats, start: int, weight: float, source: Floats, offset: int, size: int) -> None:
    # Unsigned indices let the loop be vectorised.
    for item in range(np.uint64(size)):
        total[np.uint64(start) + item] += weight * source[np.uint64(offset) + item]


@inner
def _rescale(state: State, slot: int, factor: float) -> None:
    mean, unit, cells, pending, row, first, size, own = state
    for other in range(first[slot], first[slot] + size[slot]):
        cells[row[slot] + other] *= factor
        cells[row[other] + slot] *= factor
    if slot >= len(own):
        for entry in range(slot - len(own), len(pending), size[slot]):
            pending[entry] *= factor
    mean[slot] *= factor
    unit[slot] = 1.0


@inner
def _covariance(state: State, one: int, other: int) -> float:
    total, pool = state.cells[state.row[max(one, other)] + min(one, other)], len(state.slot)
    if one >= pool:
        for entry in range(-pool, len(state.pending) - pool, state.size[one]):
            total -= state.pending[entry + one] * state.pending[entry + other]
    return float(total)


@inner
def _evict(state: State, pool: Pool, component: int) -> None:
    """Send a component's block back to its own slots."""
    mean, unit, cells, _, row, first, size, slot = state
    leaving = range(first[component], first[component] + size[component])
    for home in leaving:
        mean[home], unit[home], pool.evicted[home] = mean[slot[home]], unit[slot[home]], 1
        for other in leaving:
            cells[row[home] + other] = _covariance(state, slot[home], slot[other])
    for one in leaving:
        _rescale(state, slot[one], 0.0)
        pool.occupant[slot[one] - len(slot)] = pool.last_game[slot[one] - len(slot)] = -1
        slot[one] = one


@inner
def _idlest(last_game: Integers) -> int:
    found = 0
    for other in range(len(last_game)):
        if last_game[other] < last_game[found]:
            found = other
    return found


@inner
def _enter(state: State, pool: Pool, component: int, game: int) -> None:
    """Give a component's block the slots that have been idle longest."""
    mean, unit, cells, _, row, first, size, slot = state
    entering = range(first[component], first[component] + size[component])
    for one in entering:
        idle = _idlest(pool.last_game)
        if pool.occupant[idle] >= 0:
            _evict(state, pool, pool.occupant[idle])
        pool.occupant[idle], pool.last_game[idle], slot[one] = one, game, len(slot) + idle
    for one in entering:
        mean[slot[one]], unit[slot[one]] = mean[one], unit[one]
        for other in entering:
            cells[row[slot[one]] + slot[other]] = cells[row[one] + other]


@inner
def _gather(state: State, pool: Pool, component: Integers, start: int, end: int, game: int) -> None:
    """Bring a game's components into the pool. Those already there are marked first, so that they stay."""
    first, size, slot = state.first, state.size, state.slot
    for load in range(start, end):
        for one in range(first[component[load]], first[component[load]] + size[component[load]]):
            if slot[one] != one:
                pool.last_game[slot[one] - len(slot)] = game
    for load in range(start, end):
        if slot[component[load]] == component[load]:
            _enter(state, pool, component[load], game)
    for load in range(start, end):
        if pool.expiry[component[load]] == game:
            pool.last_game[slot[component[load]] - len(slot)] = -1


@inner
def _project(state: State, layout: Timetable, game: int, gain: Floats, waiting: int) -> tuple[float, ...]:
    """A game's mean difference and total, and their dd, dt and tt. `gain` receives their covariances with the
    slots, one after the other."""
    mean, unit, cells, pending, row, first, size, slot = state
    loads = range(layout.load_starts[game], layout.load_starts[game + 1])
    component, weight, axis, pool, slots = layout.component, layout.weight, layout.axis, len(slot), len(mean)
    latest = -1
    for load in loads:
        at = slot[component[load]]
        if first[at] != latest:
            latest = first[at]
            for other in range(latest, latest + size[at]):
                gain[other] = gain[slots + other] = 0.0
    for load in loads:
        at = slot[component[load]]
        start, share, cell = axis[load] * slots, weight[load] * unit[at], row[at] + at
        _axpy(gain, start + first[at], share, cells, row[at] + first[at], at + 1 - first[at])
        for later in range(at + 1, first[at] + size[at]):
            cell += size[at]
            gain[start + later] += share * cells[cell]
    for update in range(waiting):
        entry, on_d, on_t = update * (slots - pool), 0.0, 0.0
        for load in loads:
            at = slot[component[load]]
            if at >= pool:
                share = weight[load] * unit[at] * pending[entry + at - pool]
                on_d, on_t = (on_d, on_t + share) if axis[load] else (on_d + share, on_t)
        if on_d:
            _axpy(gain, pool, -on_d, pending, entry, slots - pool)
        if on_t:
            _axpy(gain, slots + pool, -on_t, pending, entry, slots - pool)
    d = t = dd = dt = tt = 0.0
    for load in loads:
        at = slot[component[load]]
        share = weight[load] * unit[at]
        if axis[load]:
            t, tt = t + share * mean[at], tt + share * gain[slots + at]
        else:
            d, dd, dt = d + share * mean[at], dd + share * gain[at], dt + share * gain[slots + at]
    return d, t, max(dd, 0.0), dt, max(tt, 0.0)


@inner
def _update(state: State, at: int, gain: Floats, slopes: tuple[float, ...], waiting: int) -> int:
    """The Kalman update of one block. Returns the number of the pool's pending rows."""
    _, by_d, by_t, dd, dt, tt = slopes
    first, size, slots = state.first[at], state.size[at], len(state.mean)
    # The curvature's Cholesky factor makes it one outer product, or with a total two.
    root = math.sqrt(max(dd, 0.0))
    across = dt / root if root else 0.0
    rest = math.sqrt(max(tt - across * across, 0.0))
    for one in range(np.uint64(first), np.uint64(first + size)):
        of_d, of_t = gain[one], gain[np.uint64(slots) + one]
        state.mean[one] += by_d * of_d + by_t * of_t
        gain[one], gain[np.uint64(slots) + one] = root * of_d + across * of_t, rest * of_t
    for start in range(first, first + (2 * slots if rest else slots), slots):
        if at >= len(state.slot):
            _axpy(state.pending, waiting * size, 1.0, gain, start, size)
            waiting += 1
        else:
            for one in range(size):
                _axpy(state.cells, state.row[first + one] + first, -gain[start + one], gain, start, size)
    return waiting


@in_place
def _run(
    evidence: Evidence, syrk: Any, product: tuple[int, ...], layout: Timetable, inputs: Inputs, state: State,
    pool: Pool, gain: Floats, trace: Trace,
) -> None:  # fmt: skip
    day_starts, load_starts, component = layout.day_starts, layout.load_starts, layout.component
    unit, slot, whole = state.unit, state.slot, len(trace.mean) > 0
    # Numba would compile each function that takes this once more for a literal 0.
    waiting: Any = np.int64(0)
    for day in range(len(day_starts) - 1):
        for load in range(load_starts[day_starts[day]], load_starts[day_starts[day + 1]]):
            node, at = layout.node[load], slot[component[load]]
            if node >= 0:
                unit[at] *= inputs.kept[node]
                if unit[at] < _SMALLEST_UNIT:
                    _rescale(state, at, unit[at])
                state.cells[state.row[at] + at] += inputs.variance[node] / (unit[at] * unit[at])
        # A pass may first forecast the day's games. Then it learns from them.
        for learning in range(0 if trace.forecast.size else 1, 2):
            for game in range(day_starts[day], day_starts[day + 1]):
                if learning and len(state.pending):
                    _gather(state, pool, component, load_starts[game], load_starts[game + 1], game)
                d, t, dd, dt, tt = _project(state, layout, game, gain, waiting)
                moments = d + inputs.offsets[0, game], t + inputs.offsets[1, game], dd, dt, tt
                if not learning:
                    for row in range(5):
                        trace.forecast[row, game] = moments[row]
                    continue
                slopes = assimilate(evidence, inputs.step, inputs.observations, game, moments)
                if len(inputs.tangents):
                    for column, found in enumerate(moments + slopes):
                        inputs.tangents[game, ARGUMENTS + column] = found
                trace.log_evidence[game], latest = slopes[0], -1
                for load in range(load_starts[game], load_starts[game + 1]):
                    at = slot[component[load]]
                    if state.first[at] != latest:
                        latest, waiting = state.first[at], _update(state, at, gain, slopes, waiting)
                if waiting >= _PENDING - 1 or (waiting and game == len(trace.log_evidence) - 1):
                    syrk(*product)
                    for entry in range(len(state.pending)):
                        state.pending[entry] = 0.0
                    waiting = 0
                if whole:
                    _note_skills(state, layout, game, trace.mean, trace.variance)


@inner
def _note_skills(state: State, layout: Timetable, game: int, mean: Floats, variance: Floats) -> None:
    for stop in range(layout.member_starts[game], layout.member_starts[game + 1]):
        first = layout.block_starts[layout.members[stop]]
        for part in range(first, first + layout.skill_parts):
            one = state.slot[part]
            mean[stop] += state.unit[one] * state.mean[one]
            for beside in range(first, first + layout.skill_parts):
                other = state.slot[beside]
                variance[stop] += state.unit[one] * state.unit[other] * _covariance(state, one, other)


def run_games(
    evidence: Evidence, layout: Timetable, inputs: Inputs, state: State, pool: Pool, trace: Trace
) -> None:
    from numba.extending import get_cython_function_address

    # pooled −= pendingᵀ pending in one triangle, by BLAS itself: numba's `@` is slow to compile, and does
    # twice the work.
    address = get_cython_function_address("scipy.linalg.cython_blas", "dsyrk")
    syrk = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * 10)(address)
    pooled, size = state.pooled, np.intc(len(state.pooled))
    given = [
        *map(np.asarray, (b"U", b"N", size, np.intc(_PENDING), -1.0, state.pending, size, 1.0, pooled, size))
    ]
    product = tuple(argument.ctypes.data for argument in given)
    _run(evidence, syrk, product, layout, inputs, state, pool, np.zeros(2 * len(state.mean)), trace)
    pooled[:] = np.tril(pooled) + np.tril(pooled, -1).T
