"""The game-by-game Gaussian filter that keeps covariance only within each block.

After a game, only the mean and covariance of the exact posterior are kept (assumed density filtering).
"""

from typing import NamedTuple

import numpy as np

from foosrank_pp.inference.observations import assimilate
from foosrank_pp.inference.online.schedule import Layout, Trace
from foosrank_pp.model.outcomes.quadrature import Evidence
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit


class Inputs(NamedTuple):
    """What the parameters decide."""

    kept: Floats
    variance: Floats
    offsets: Floats
    """Of each game's difference and total, as two rows."""
    observations: Floats
    step: float


@jit
def advance(
    mean: Floats, own: Floats, first: int, size: int, cell: int, component: int, kept: float, variance: float
) -> None:
    """One component's step in time, in the block that starts at `first` and at `cell`."""
    at = component - first
    if kept != 1:
        mean[component] *= kept
        for other in range(size):
            own[cell + at * size + other] *= kept
            own[cell + other * size + at] *= kept
    own[cell + at * size + at] += variance


@jit
def skill_moments(
    mean: Floats, own: Floats, first: int, size: int, cell: int, parts: int
) -> tuple[float, float]:
    total, variance = 0.0, 0.0
    for part in range(parts):
        total += mean[first + part]
        for other in range(parts):
            variance += own[cell + part * size + other]
    return total, variance


@jit
def run_independent(
    evidence: Evidence, layout: Layout, inputs: Inputs, mean: Floats, own: Floats, trace: Trace
) -> None:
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
    kept, variance, offsets, observations, step = inputs
    gain, whole = np.zeros((2, len(mean))), len(trace.mean) > 0
    for day in range(len(day_starts) - 1):
        for load in range(load_starts[day_starts[day]], load_starts[day_starts[day + 1]]):
            if node[load] >= 0:
                b = block[component[load]]
                advance(
                    mean,
                    own,
                    starts[b],
                    starts[b + 1] - starts[b],
                    cells[b],
                    component[load],
                    kept[node[load]],
                    variance[node[load]],
                )
        for learning in range(1 - whole, 2):
            for game in range(day_starts[day], day_starts[day + 1]):
                loads, latest = range(load_starts[game], load_starts[game + 1]), -1
                for load in loads:
                    b = block[component[load]]
                    first, size = starts[b], starts[b + 1] - starts[b]
                    row = cells[b] + (component[load] - first) * size
                    for other in range(size):
                        if b != latest:
                            gain[0, first + other] = gain[1, first + other] = 0.0
                        gain[axis[load], first + other] += weight[load] * own[row + other]
                    latest = b
                d, t, dd, dt, tt = offsets[0, game], offsets[1, game], 0.0, 0.0, 0.0
                for load in loads:
                    at, share = component[load], weight[load]
                    if axis[load] == 0:
                        d, dd, dt = d + share * mean[at], dd + share * gain[0, at], dt + share * gain[1, at]
                    else:
                        t, tt = t + share * mean[at], tt + share * gain[1, at]
                if not learning:
                    for row, moment in enumerate((d, t, dd, dt, tt)):
                        trace.forecast[row, game] = moment
                    continue
                trace.log_evidence[game], by_d, by_t, dd, dt, tt = assimilate(
                    evidence, step, observations, game, d, t, dd, dt, tt
                )
                latest = -1
                for load in loads:
                    b = block[component[load]]
                    if b != latest:
                        first, size, latest = starts[b], starts[b + 1] - starts[b], b
                        for one in range(size):
                            to_d, to_t = gain[0, first + one], gain[1, first + one]
                            mean[first + one] += to_d * by_d + to_t * by_t
                            to_d, to_t = to_d * dd + to_t * dt, to_d * dt + to_t * tt
                            for other in range(size):
                                own[cells[b] + one * size + other] -= (
                                    to_d * gain[0, first + other] + to_t * gain[1, first + other]
                                )
                for stop in range(member_starts[game], member_starts[game + 1] * whole):
                    b = members[stop]
                    trace.mean[stop], trace.variance[stop] = skill_moments(
                        mean, own, starts[b], starts[b + 1] - starts[b], cells[b], parts
                    )
