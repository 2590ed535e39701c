"""The evidence of an outcome that has no twin, from a cubic spline through its declared log probabilities."""

import numpy as np

from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit

_REACH, _SPACING, _MARGIN = 3000.0, 50.0, 8
KNOTS = _SPACING * np.arange(-_REACH / _SPACING - _MARGIN, _REACH / _SPACING + _MARGIN + 1)
"""The differences at which each game's log probability is needed."""


def rows_of(logs: Floats) -> Floats:
    """From each game's log probabilities at the knots, to its largest curvature and its B-spline's
    weights."""
    from scipy.ndimage import spline_filter1d

    curvature = np.abs(np.diff(logs[:, np.abs(KNOTS) <= _REACH / 3], 2)).max(axis=1) / _SPACING**2
    return np.column_stack([curvature, spline_filter1d(logs)])


@jit
def _log_likelihood(difference: float, row: Row, _a: float, _b: float) -> Derivatives:
    """A parabola beyond the knots."""
    inside = min(max(difference, -_REACH), _REACH)
    place = (inside + _REACH) / _SPACING + _MARGIN
    knot = int(place)
    u, a, b, c, d = place - knot, row[knot], row[knot + 1], row[knot + 2], row[knot + 3]
    first, second, third = (c - a) / 2, (a + c) / 2 - b, (d - a) / 6 + (b - c) / 2
    value = (a + 4 * b + c) / 6 + u * (first + u * (second + u * third))
    slope = (first + u * (2 * second + 3 * u * third)) / _SPACING
    curvature, beyond = -(2 * second + 6 * u * third) / _SPACING**2, difference - inside
    if beyond:
        curvature = max(curvature, 0.0)
    return value + beyond * (slope - curvature * beyond / 2), slope - curvature * beyond, curvature


def evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    value, slope, curvature = integrate(_log_likelihood, 2 * row[0], d, dd, row, 0.0, 0.0, power, step)
    return value, slope, 0.0, curvature, 0.0, 0.0
