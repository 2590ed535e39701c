"""One-dimensional integrals over a normally distributed skill difference."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from foosrank_pp.support.jit import inline, pointer

type Derivatives = tuple[float, float, float]
"""A log probability, its slope and its curvature (minus the second derivative)."""

type LogLikelihood = Callable[[float, Any, float, float], Derivatives]

type Slopes = tuple[float, float, float, float, float, float]
"""A log probability, its slopes in a game's difference d and total t, and its curvatures dd, dt and tt."""

type Row = Any
"""A game's `arguments`, to be indexed. In compiled code it is a pointer."""

type Evidence = Callable[[Row, float, float, float, float, float, float, float], Slopes]
"""From a game's row, the means of d and t, their covariances dd, dt and tt, a power and a grid step, to the
log of the powered likelihood's expectation, with derivatives in the means. `log_constant` is left out. Zero
variance gives the likelihood itself."""

EXACT = 0.65
ROUGH = 1.25
"""Grid steps, in standard deviations. The trapezoid rule's relative error is about exp(-2π²/step²)."""

# A normal density alone is summed to 1e-10 at this step.
_NORMAL_STEP = 0.9
# A game with this many times the prior's precision is summed over d itself, not over L's derivatives.
_OVERWHELMING = 5.0
# So far from the mode only an enormously wide prior is left, and the steps grow so as to cross it.
_EVEN_POINTS, _WIDENING = 2000, 1.01


@cache
def compiled(source: Evidence) -> Evidence:
    found: Evidence = pointer(f"UniTuple(float64, 6)(CPointer(float64), {'float64, ' * 7})", source)
    return found


@inline
def posterior_mode(
    likelihood: LogLikelihood, mean: float, variance: float, x: Any, y: float, shape: float, power: float
) -> tuple[float, float, float, float]:
    """A point within one posterior sd of the mode, with the powered likelihood's derivatives there."""
    # Widening the prior by the power has the same effect on the mode.
    at, variance = mean, variance * power
    value, slope, curvature = likelihood(at, x, y, shape)
    # The likelihood is log-concave, or nearly, so its tangent at the mean brackets the mode.
    low, high = min(at, at + variance * slope), max(at, at + variance * slope)
    for _ in range(300):
        precision = 1 / variance + max(curvature, 0.0)
        step = (slope - (at - mean) / variance) / precision
        if step * step * precision * power <= 1:
            break
        low, high = (at, high) if step > 0 else (low, at)
        # Newton's steps can bounce between the two flat tails of a logistic curve.
        at = at + step if abs(step) < 0.9 * (high - low) else (low + high) / 2
        value, slope, curvature = likelihood(at, x, y, shape)
    return at, power * value, power * slope, power * curvature


@inline
def integrate(
    likelihood: LogLikelihood,
    sharpness: float,
    mean: float,
    variance: float,
    x: Any,
    y: float,
    shape: float,
    power: float,
    step: float,
) -> Derivatives:
    """log ∫ N(d; mean, variance) L(d)^power dd, with its slope and curvature in the mean.

    The posterior of d then has mean + variance × slope and variance - variance² × curvature.
    `sharpness` is the curvature of L's finest feature, which the grid must resolve.
    """
    if variance == 0:
        value, slope, curvature = likelihood(mean, x, y, shape)
        # Newton's method needs a curvature that is not negative, more than one that is exact.
        return power * value, power * slope, power * max(curvature, 0.0)
    centre, peak, peak_slope, peak_curvature = posterior_mode(likelihood, mean, variance, x, y, shape, power)
    half_precision = 0.5 / variance
    peak -= half_precision * (centre - mean) ** 2
    finest = max(sharpness * max(power, 1.0), 2 * peak_curvature)
    spacing = 1 / math.sqrt(1 / (variance * max(step, _NORMAL_STEP) ** 2) + finest / step**2)
    # What is lost with the tails counts for more, in points, under a wider prior.
    negligible = -min(13.0 / step**2, max(2.3 * math.log(variance), 18.0))
    mass, first, second = 1.0, 0.0, peak_curvature
    shift, square = 0.0, 0.0
    for direction in (1.0, -1.0):
        at, height, points, width = centre, 0.0, 0, 1.0
        while height > negligible:
            points += 1
            at += direction * spacing * width
            before, width = width, width * (_WIDENING if points > _EVEN_POINTS else 1.0)
            value, slope, curvature = likelihood(at, x, y, shape)
            value, slope, curvature = power * value, power * slope, power * curvature
            height = value - half_precision * (at - mean) ** 2 - peak
            weight = math.exp(height) * (before + width) / 2
            mass += weight
            first += weight * (slope - peak_slope)
            second += weight * (curvature - (slope - peak_slope) ** 2)
            shift += weight * (at - centre)
            square += weight * (at - centre) ** 2
    first /= mass
    log_mass = peak + math.log(mass * spacing * math.sqrt(half_precision / math.pi))
    if variance * peak_curvature > _OVERWHELMING:
        # Little variance is left, and an error in L's derivatives could make it negative.
        left = square / mass - (shift / mass) ** 2
        return log_mass, (centre + shift / mass - mean) / variance, (variance - left) / variance**2
    return log_mass, peak_slope + first, max(second / mass + first * first, 0.0)
