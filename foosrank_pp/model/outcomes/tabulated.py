"""The evidence of an outcome that has no twin, from a cubic spline through its declared log probabilities."""

import math

import numpy as np

from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit

# The knots are evenly spaced in asinh(difference / _BEND): 50 points apart near 0, and out to 15,000.
_BEND, _SPACING, _REACH, _MARGIN = 1500.0, 1 / 30, 90, 8
KNOTS = _BEND * np.sinh(_SPACING * np.arange(-_REACH - _MARGIN, _REACH + _MARGIN + 1))
"""The differences at which each game's log probability is needed."""
_FARTHEST = float(KNOTS[-1 - _MARGIN])


def rows_of(logs: Floats) -> Floats:
    """From each game's log probabilities at the knots, to its largest curvature and its B-spline's
    weights."""
    from scipy.ndimage import spline_filter1d

    near = np.abs(KNOTS) <= 1000
    curvature = np.gradient(np.gradient(logs[:, near], KNOTS[near], axis=1), KNOTS[near], axis=1)
    return np.column_stack([np.abs(curvature).max(axis=1), spline_filter1d(logs)])


@jit
def _log_likelihood(difference: float, row: Row, _a: float, _b: float) -> Derivatives:
    """A straight line beyond the knots."""
    inside = min(max(difference, -_FARTHEST), _FARTHEST)
    place, root = math.asinh(inside / _BEND) / _SPACING + _REACH + _MARGIN, math.hypot(inside, _BEND)
    knot, gap = int(place), _SPACING * root
    u, a, b, c, d = place - knot, row[knot], row[knot + 1], row[knot + 2], row[knot + 3]
    first, second, third = (c - a) / 2, (a + c) / 2 - b, (d - a) / 6 + (b - c) / 2
    value = (a + 4 * b + c) / 6 + u * (first + u * (second + u * third))
    slope = (first + u * (2 * second + 3 * u * third)) / gap
    curvature = slope * inside / root**2 - (2 * second + 6 * u * third) / gap**2
    return value + slope * (difference - inside), slope, curvature if inside == difference else 0.0


def evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    value, slope, curvature = integrate(_log_likelihood, 2 * row[0], d, dd, row, 0.0, 0.0, power, step)
    return value, slope, 0.0, curvature, 0.0, 0.0
