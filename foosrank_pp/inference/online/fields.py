"""The Gaussian filter for placings: one multivariate update per event."""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax

from foosrank_pp.games.logs import Log
from foosrank_pp.inference import plackett_luce
from foosrank_pp.inference.online import crowds
from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.support.arrays import Floats, Integers, symmetric_root, take_rows
from foosrank_pp.support.errors import InputError

LARGEST_FIELD = 2000
"""An update takes time cubic in the field."""

QUADRATURE_NODES = {2: 41, 3: 21, 4: 11, 5: 9}
"""Fields this small are integrated on a grid, with so many nodes along each entrant's skill."""

# With skills known to this many points within the field, the posterior is nearly normal and few nodes do.
_NARROW_SD, _NARROW_NODES = 75.0, 5


def require_manageable(log: Log) -> None:
    if (largest := np.diff(log.game_starts).max()) > LARGEST_FIELD:
        raise InputError(
            f"A field of {largest:,} is beyond the {LARGEST_FIELD:,} that the reference handles. "
            "Use `foosrank fit`, or `foosrank rate --method poker-elo`."
        )


@cache
def _grid(size: int, narrow: bool) -> tuple[Floats, Floats]:
    """Gauss-Hermite points, and log weights for an integrand that includes its own normal density."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(_NARROW_NODES if narrow else QUADRATURE_NODES[size])
    index = np.indices((len(nodes),) * size).reshape(size, -1).T
    return nodes[index], (np.log(weights) + nodes**2 / 2)[index].sum(axis=1)


def update(
    mean: Floats, covariance: Floats, groups: Integers, exact: bool, power: float = 1.0
) -> tuple[float, Floats, Floats]:
    """The log evidence of a finishing order, with its slope and curvature in the entrants' prior means.

    Laplace's method; `exact` adds a correction from the mode to the mean, or on a small field quadrature.
    """

    def derivatives(at: Floats) -> tuple[float, Floats, Floats]:
        value, slope, curvature = plackett_luce.derivatives(at, groups)
        return power * value, power * slope, power * curvature

    size = len(mean)
    identity, pull = np.eye(size), np.zeros(size)
    value, slope, curvature = derivatives(mean)
    for _ in range(100):
        change = np.linalg.solve(identity + curvature @ covariance, slope - pull)
        if (slope - pull) @ covariance @ change < (1e-12 if exact else 1e-9):
            break
        for halvings in range(30):
            trial = pull + change / 2**halvings
            found, slope, curvature = derivatives(mean + covariance @ trial)
            if (found := found - trial @ covariance @ trial / 2) >= value - 1e-12:
                break
        pull, value = trial, found
    damping = np.linalg.inv(identity + curvature @ covariance)
    log_evidence = value + np.linalg.slogdet(damping)[1] / 2
    if not exact:
        return log_evidence, pull, damping @ curvature
    mode, root = mean + covariance @ pull, symmetric_root(covariance @ damping)
    if size not in QUADRATURE_NODES:
        _, slopes = plackett_luce.each(np.concatenate([mode + root, mode - root]), groups)
        skew = power * slopes.sum(axis=0) / 2 - size * slope
        # A log-concave density has its mean within about an sd of its mode. Under a prior far wider than
        # the likelihood's steps, the correction would claim much more.
        skew /= max(1.0, np.abs(root @ skew).max())
        return log_evidence, pull + damping @ skew, damping @ curvature
    points, log_weights = _grid(size, np.linalg.norm(root - root.mean(axis=0), axis=1).max() < _NARROW_SD)
    precision, shifts = np.linalg.inv(covariance), mode - mean + points @ root
    heights = (
        power * plackett_luce.each(mean + shifts, groups)[0] - ((shifts @ precision) * shifts).sum(axis=1) / 2
    )
    weights = softmax(heights + log_weights)
    shift = weights @ shifts
    posterior = (shifts.T * weights) @ shifts - np.outer(shift, shift)
    return log_evidence, precision @ shift, precision @ (covariance - posterior) @ precision


def _blocks_of(schedule: Schedule, loads: slice) -> tuple[Integers, Integers, tuple[Integers, ...]]:
    """The components of the blocks in an event, their stored cells, and each cell's row and column."""
    layout = schedule.layout
    blocks = np.unique(layout.block[layout.component[loads]])
    involved, stored = (take_rows(starts, blocks)[0] for starts in (layout.block_starts, layout.cell_starts))
    return involved, stored, tuple(np.searchsorted(involved, side[stored]) for side in schedule.cells)


def run_fields(
    schedule: Schedule,
    events: list[tuple[Integers, Integers, float]],
    steps: tuple[Floats, Floats],
    rows: tuple[Floats, Floats],
    exact: bool,
    mean: Floats,
    own: Floats,
    shared: Floats | None,
    trace: Trace,
    forecasts: list[tuple[Floats, Floats]] | None,
) -> None:
    """Filter the events, keeping all covariances in `shared` or else only the blocks' in `own`.

    `steps` are each node's share kept and variance, and `rows` each entrant's offset and sharpness.
    `forecasts` collects the mean and covariance of each event's strengths, in finishing order, before its
    day.
    """
    require_manageable(schedule.log)
    layout, (kept, variance), (offsets, factor) = schedule.layout, steps, rows

    def before(event: int, moved: bool) -> tuple[Integers, Any, Floats, Floats, Floats, Floats]:
        """The components involved, their cells and covariance; the strengths' gain, mean and covariance."""
        loads, order = slice(*layout.load_starts[event : event + 2]), events[event][0]
        cells: list[Any] = []
        if shared is None:
            involved, *cells = _blocks_of(schedule, loads)
            covariance: Floats = np.zeros((len(involved), len(involved)))
            covariance[cells[1]] = own[cells[0]]
        else:
            involved, covariance = np.arange(len(mean)), shared
        loaded, nodes = np.searchsorted(involved, layout.component[loads]), layout.node[loads]
        if not moved:
            moving, nodes = loaded[nodes >= 0], nodes[nodes >= 0]
            if (kept[nodes] != 1).any():
                mean[involved[moving]] *= kept[nodes]
                covariance[moving] *= kept[nodes, None]
                covariance[:, moving] *= kept[nodes]
            covariance[moving, moving] += variance[nodes]
        if cells:
            own[cells[0]] = covariance[cells[1]]
        averaging = (schedule.load_rows[loads] == order[:, None]) * (factor[order[0]] * layout.weight[loads])
        gain = averaging @ covariance[loaded]
        strengths = averaging @ mean[involved[loaded]] + factor[order] * offsets[order]
        return involved, cells, covariance, gain, strengths, gain[:, loaded] @ averaging.T

    def take_as_crowd(event: int) -> bool:
        """The same steps with no matrices. False, with nothing done, where entrants share a block."""
        loads, (order, groups, power) = slice(*layout.load_starts[event : event + 2]), events[event]
        involved, stored, (row, column) = _blocks_of(schedule, loads)
        block = np.unique(layout.block[involved], return_inverse=True)[1]
        loaded, nodes = np.searchsorted(involved, layout.component[loads]), layout.node[loads]
        finish, owner = np.argsort(order)[schedule.load_rows[loads] - order.min()], np.zeros_like(block)
        owner[block[loaded]] = finish
        if (owner[block[loaded]] != finish).any():
            return False
        share, added, entrant = np.ones(len(involved)), np.zeros(len(involved)), owner[block]
        moving, nodes = loaded[nodes >= 0], nodes[nodes >= 0]
        share[moving], added[moving] = kept[nodes], variance[nodes]
        centre = mean[involved] * share
        cells = own[stored] * share[row] * share[column] + (row == column) * added[row]
        weight = np.bincount(loaded, factor[order[0]] * layout.weight[loads], len(involved))
        gain = np.bincount(row, cells * weight[column], len(involved))
        strengths, doubt = (np.bincount(entrant, weight * part, len(order)) for part in (centre, gain))
        strengths += factor[order] * offsets[order]
        trace.log_evidence[event], slope, curvature = crowds.update(strengths, doubt, groups, power)
        mean[involved] = centre + slope[entrant] * gain
        own[stored] = cells - curvature[entrant[row]] * gain[row] * gain[column]
        return True

    day_ends = dict(pairwise(schedule.day_starts))
    evidence_only = shared is None and not exact and forecasts is None and len(trace.mean) == 0
    for event, (order, groups, power) in enumerate(events):
        if evidence_only and len(order) >= crowds.SMALLEST_CROWD and take_as_crowd(event):
            continue
        if forecasts is not None:
            forecasts += [before(later, False)[-2:] for later in range(event, day_ends.get(event, event))]
        involved, cells, covariance, gain, strengths, doubt = before(event, forecasts is not None)
        trace.log_evidence[event], slope, curvature = update(strengths, doubt, groups, exact, power)
        mean[involved] += slope @ gain
        covariance -= gain.T @ (curvature + curvature.T) @ gain / 2
        if cells:
            own[cells[0]] = covariance[cells[1]]
        if len(trace.mean):
            stops = slice(*layout.member_starts[event : event + 2])
            parts = layout.block_starts[layout.members[stops], None] + np.arange(layout.skill_parts)
            trace.mean[stops], parts = mean[parts].sum(axis=1), np.searchsorted(involved, parts)
            trace.variance[stops] = covariance[parts[:, :, None], parts[:, None, :]].sum(axis=(1, 2))
