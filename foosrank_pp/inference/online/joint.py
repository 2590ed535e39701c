"""The same filter, keeping the covariance among the blocks that played most recently: among all, if they
fit."""

import math
from typing import NamedTuple

import numpy as np

from foosrank_pp.inference.observations import assimilate
from foosrank_pp.inference.online.independent import Inputs, advance
from foosrank_pp.inference.online.schedule import Layout, Trace
from foosrank_pp.model.outcomes.quadrature import Evidence
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

# Covariance updates are collected and applied as one matrix product, which is many times faster.
_PENDING = 48
_SMALLEST_UNIT = 1e-30


class Table(NamedTuple):
    """The seated components. Their covariance is `settled` − pendingᵀ pending, with each row in a `unit` of
    its own, so that a step in time need only change that unit."""

    mean: Floats
    settled: Floats
    pending: Floats
    unit: Floats
    seat_of: Integers
    occupant: Integers
    last_game: Integers
    unseated: Integers
    """How often each block gave up its seats, and with them its covariance with the others."""
    expiry: Integers
    """For each component, the game after which its seat is free for another; -1 if there is none."""

    @classmethod
    def empty(cls, layout: Layout, seats: int, expiry: Integers) -> "Table":
        nobody, never = np.full(seats, -1), np.zeros(len(layout.block_starts) - 1, np.int64)
        floats = np.zeros(seats), np.zeros((seats, seats)), np.zeros((_PENDING, seats)), np.ones(seats)
        return cls(*floats, np.full(len(layout.block), -1), nobody, nobody.copy(), never, expiry)


@jit
def _rescale(table: Table, seat: int, factor: float) -> None:
    settled = table.settled
    for other in range(len(settled)):
        settled[seat, other] *= factor
        settled[other, seat] *= factor
    for update in range(_PENDING):
        table.pending[update, seat] *= factor
    table.mean[seat] *= factor
    table.unit[seat] = 1.0


@jit
def _unseat(table: Table, layout: Layout, block: int, mean: Floats, own: Floats) -> None:
    first, last, cell = layout.block_starts[block], layout.block_starts[block + 1], layout.cell_starts[block]
    for one in range(first, last):
        seat = table.seat_of[one]
        mean[one] = table.mean[seat] * table.unit[seat]
        for other in range(first, last):
            beside = table.seat_of[other]
            covariance = table.settled[seat, beside]
            for update in range(_PENDING):
                covariance -= table.pending[update, seat] * table.pending[update, beside]
            own[cell], cell = covariance * table.unit[seat] * table.unit[beside], cell + 1
    for one in range(first, last):
        seat, table.seat_of[one] = table.seat_of[one], -1
        table.occupant[seat] = table.last_game[seat] = -1
        _rescale(table, seat, 0.0)
    table.unseated[block] += 1


@jit
def _seat(table: Table, layout: Layout, block: int, game: int, mean: Floats, own: Floats) -> None:
    """Give a block the seats that have been idle longest."""
    first, last, cell = layout.block_starts[block], layout.block_starts[block + 1], layout.cell_starts[block]
    for one in range(first, last):
        seat = 0
        for other in range(len(table.last_game)):
            if table.last_game[other] < table.last_game[seat]:
                seat = other
        if table.occupant[seat] >= 0:
            _unseat(table, layout, layout.block[table.occupant[seat]], mean, own)
        table.occupant[seat], table.seat_of[one], table.last_game[seat], table.mean[seat] = (
            one,
            seat,
            game,
            mean[one],
        )
    for one in range(first, last):
        for other in range(first, last):
            table.settled[table.seat_of[one], table.seat_of[other]], cell = own[cell], cell + 1


@jit
def _settle(settled: Floats, pending: Floats) -> None:
    cells, product = settled.ravel(), (pending.T @ pending).ravel()
    for cell in range(len(cells)):
        cells[cell] -= product[cell]
    pending.fill(0.0)


@jit
def _add_multiple(total: Floats, weight: float, source: Floats) -> None:
    for column in range(len(total)):
        total[column] += weight * source[column]


@jit
def run_joint(
    evidence: Evidence, layout: Layout, inputs: Inputs, table: Table, mean: Floats, own: Floats, trace: Trace
) -> None:
    """Afterwards the table is settled, and holds whichever components are still seated."""
    (
        day_starts,
        load_starts,
        component,
        weight,
        axis,
        node,
        _,
        block,
        starts,
        cells,
        member_starts,
        members,
        parts,
    ) = layout
    seated_mean, settled, pending, unit, seat_of, _, last_game, _, expiry = table
    kept, variance, offsets, observations, step = inputs
    gain, in_pending, moments = np.zeros((2, len(unit))), np.zeros((2, _PENDING)), np.zeros(5)
    whole, waiting, axes = len(trace.mean) > 0, 0, 1
    for load in range(len(axis)):
        axes = max(axes, 1 + axis[load])
    for day in range(len(day_starts) - 1):
        for load in range(load_starts[day_starts[day]], load_starts[day_starts[day + 1]]):
            at, new, seat = component[load], node[load], seat_of[component[load]]
            if new >= 0 and seat >= 0:
                unit[seat] *= kept[new]
                if unit[seat] < _SMALLEST_UNIT:
                    _rescale(table, seat, unit[seat])
                settled[seat, seat] += variance[new] / unit[seat] ** 2
            elif new >= 0:
                b = block[at]
                advance(
                    mean, own, starts[b], starts[b + 1] - starts[b], cells[b], at, kept[new], variance[new]
                )
        for learning in range(1 - whole, 2):
            for game in range(day_starts[day], day_starts[day + 1]):
                loads = range(load_starts[game], load_starts[game + 1])
                if learning:
                    for load in loads:
                        if seat_of[component[load]] >= 0:
                            for at in range(
                                starts[block[component[load]]], starts[block[component[load]] + 1]
                            ):
                                last_game[seat_of[at]] = game
                    for load in loads:
                        if seat_of[component[load]] < 0:
                            _seat(table, layout, block[component[load]], game, mean, own)
                # The two means, then dd, dt and tt.
                moments.fill(0.0)
                in_pending.fill(0.0)
                for load in loads:
                    at, seat, b = component[load], seat_of[component[load]], block[component[load]]
                    share = weight[load] * (unit[seat] if seat >= 0 else 1.0)
                    moments[axis[load]] += share * (seated_mean[seat] if seat >= 0 else mean[at])
                    for update in range(waiting * (seat >= 0)):
                        in_pending[axis[load], update] += share * pending[update, seat]
                    for other in loads:
                        beside, both = seat_of[component[other]], 2 + axis[load] + axis[other]
                        if axis[load] <= axis[other] and seat >= 0 and beside >= 0:
                            moments[both] += share * weight[other] * unit[beside] * settled[seat, beside]
                        elif axis[load] <= axis[other] and block[component[other]] == b:
                            cell = (
                                cells[b]
                                + (at - starts[b]) * (starts[b + 1] - starts[b])
                                + component[other]
                                - starts[b]
                            )
                            moments[both] += share * weight[other] * own[cell]
                d, t, dd, dt, tt = (
                    moments[0] + offsets[0, game],
                    moments[1] + offsets[1, game],
                    moments[2],
                    moments[3],
                    moments[4],
                )
                for update in range(waiting):
                    on_d, on_t = in_pending[0, update], in_pending[1, update]
                    dd, dt, tt = dd - on_d * on_d, dt - on_d * on_t, tt - on_t * on_t
                dd, tt = max(dd, 0.0), max(tt, 0.0)
                if not learning:
                    for row, moment in enumerate((d, t, dd, dt, tt)):
                        trace.forecast[row, game] = moment
                    continue
                trace.log_evidence[game], by_d, by_t, dd, dt, tt = assimilate(
                    evidence, step, observations, game, d, t, dd, dt, tt
                )
                gain[:axes].fill(0.0)
                for load in loads:
                    seat = seat_of[component[load]]
                    _add_multiple(gain[axis[load]], weight[load] * unit[seat], settled[seat])
                for along in range(axes):
                    total = gain[along]
                    for update in range(waiting):
                        share = in_pending[along, update]
                        for column in range(len(total)):
                            total[column] -= share * pending[update, column]
                    _add_multiple(seated_mean, by_t if along else by_d, total)
                for load in loads:
                    if expiry[component[load]] == game:
                        last_game[seat_of[component[load]]] = -1
                # The curvature's Cholesky factor makes the update one or two outer products.
                first = math.sqrt(max(dd, 0.0))
                across = dt / first if first > 0 else 0.0
                _add_multiple(pending[waiting], first, gain[0])
                if axes == 2:
                    _add_multiple(pending[waiting], across, gain[1])
                    _add_multiple(pending[waiting + 1], math.sqrt(max(tt - across * across, 0.0)), gain[1])
                waiting = (waiting + axes) % _PENDING
                if waiting == 0:
                    _settle(settled, pending)
                for stop in range(member_starts[game], member_starts[game + 1] * whole):
                    theirs = range(starts[members[stop]], starts[members[stop]] + parts)
                    for at in theirs:
                        seat = seat_of[at]
                        trace.mean[stop] += unit[seat] * seated_mean[seat]
                        for other in theirs:
                            beside = seat_of[other]
                            covariance = settled[seat, beside]
                            for update in range(waiting):
                                covariance -= pending[update, seat] * pending[update, beside]
                            trace.variance[stop] += unit[seat] * unit[beside] * covariance
    _settle(settled, pending)
