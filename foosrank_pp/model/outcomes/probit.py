"""Thurstone-Mosteller: the performance gap is Normal(d, β²), with β = 315.09 to match Elo's variance.

A gap within the draw margin is a draw, as in TrueSkill.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.special import ndtr

from foosrank_pp.games.logs import Games
from foosrank_pp.games.scale import THURSTONE_BETA
from foosrank_pp.model.outcomes.base import Ending, Outcome
from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

_FAR_TAIL = -30.0
_LOG_ROOT_TAU = 0.5 * math.log(math.tau)


def log_normal_cdf(z: Symbolic) -> Symbolic:
    """Each branch sees only its own range, so neither the value nor the gradient overflows."""
    near, far = pt.maximum(z, _FAR_TAIL), pt.minimum(z, _FAR_TAIL)
    inverse = 1 / far**2
    series = 1 - inverse * (1 - 3 * inverse * (1 - 5 * inverse * (1 - 7 * inverse)))
    tail = pt.log(series / (-far * np.sqrt(2 * np.pi))) - far**2 / 2
    return pt.where(z > _FAR_TAIL, pt.log(pt.erfc(-near / np.sqrt(2)) / 2), tail)


@jit
def _log_tail_over_density(z: float) -> float:
    """ln(Φ(z) / φ(z)). Φ itself underflows near z = -38; Laplace's continued fraction does not."""
    if z > -8:
        return math.log(0.5 * math.erfc(-z / math.sqrt(2))) + 0.5 * z * z + _LOG_ROOT_TAU
    fraction = -z
    for depth in range(16, 0, -1):
        fraction = -z + depth / fraction
    return -math.log(fraction)


@jit
def _win(lead: float) -> Derivatives:
    ratio = _log_tail_over_density(lead)
    pull = math.exp(-ratio)
    return min(ratio - 0.5 * lead * lead - _LOG_ROOT_TAU, 0.0), pull, pull * (pull + lead)


@jit
def _draw(lead: float, margin: float) -> Derivatives:
    """For a lead of zero or more."""
    if margin * (1 + lead) < 1e-3:
        # The two tails would cancel; a series does not.
        value = math.log(2 * margin) - 0.5 * lead * lead - _LOG_ROOT_TAU + margin**2 * (lead * lead - 1) / 6
        return value, -lead * (1 - margin**2 / 3), 1 - margin**2 / 3
    near, far = margin - lead, -margin - lead
    far_density = math.exp(-2 * margin * lead)
    near_ratio = _log_tail_over_density(near)
    log_mass = near_ratio + math.log1p(-math.exp(_log_tail_over_density(far) - near_ratio) * far_density)
    pull = (far_density - 1) * math.exp(-log_mass)
    curvature = pull * pull + (near - far * far_density) * math.exp(-log_mass)
    return log_mass - 0.5 * near * near - _LOG_ROOT_TAU, pull, curvature


@jit
def log_chance(mean: float, result: float, sd: float, margin: float) -> Derivatives:
    """Of a result, when the performance gap is Normal(mean, sd)."""
    sign = result if result != 0 else math.copysign(1.0, mean)
    if result != 0:
        value, slope, curvature = _win((sign * mean - margin) / sd)
    else:
        value, slope, curvature = _draw(abs(mean) / sd, margin / sd)
    return value, sign * slope / sd, min(max(curvature, 0.0), 1.0) / (sd * sd)


def _evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    """A draw is a gap within `margin` of `centre`."""
    result, noise, margin, centre = row[0], row[1], row[2], row[3]
    if power == 1:
        found = log_chance(d - centre, result, math.sqrt(dd + noise * noise), margin)
    else:
        found = integrate(log_chance, 2 / noise**2, d - centre, dd, result, noise, margin, power, step)
    return found[0], found[1], 0.0, found[2], 0.0, 0.0


def chances(mean: Floats, sd: Any, margin: Any) -> Floats:
    """Win, draw and loss when the performance gap is normal."""
    draw = ndtr((margin - np.abs(mean)) / sd) - ndtr((-margin - np.abs(mean)) / sd)
    return np.stack([ndtr((mean - margin) / sd), draw, ndtr((-mean - margin) / sd)])


@dataclass(frozen=True, kw_only=True)
class Probit(Outcome):
    formula = "the gap in performance is Normal(difference, 315.1), and A wins if it is above 0"
    with_draws = "but a gap within draw_margin of 0 is a draw"
    parameters = (
        Parameter("draw_margin", log_normal(60, 1.2), "a performance gap below this is a draw", points=1),
    )
    draw_parameter = "draw_margin"
    evidence_source = staticmethod(_evidence)

    def for_draws(self, chance: float) -> float:
        return THURSTONE_BETA * NormalDist().inv_cdf((1 + max(chance, 1e-15)) / 2)

    def logp(self, result: Symbolic, given: Values) -> Symbolic:
        drawn, lead = pt.eq(result, 0), given["difference"] / THURSTONE_BETA
        if "draw_margin" not in given:
            return pt.where(drawn, -np.inf, 0.0) + log_normal_cdf(result * lead)
        margin = given["draw_margin"] / THURSTONE_BETA
        # A draw is the difference of two tails, taken on the side where both are small.
        towards = pt.where(drawn, -pt.abs(lead), result * lead)
        beyond, within = log_normal_cdf(towards - margin), log_normal_cdf(towards + margin)
        return pt.where(drawn, within + pt.log(-pt.expm1(pt.where(drawn, beyond - within, -1.0))), beyond)

    def draw(self, rng: np.random.Generator, given: Values) -> Integers:
        gap = rng.normal(given["difference"], THURSTONE_BETA)
        return np.where(np.abs(gap) < given.get("draw_margin", 0.0), 0, np.sign(gap)).astype(np.int64)

    def arguments(self, games: Games, values: Values) -> tuple[Any, ...]:
        return games.result, THURSTONE_BETA, values.get("draw_margin", 0.0), 0.0

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        return self.forecast(difference, np.zeros(()), values, ending)

    def forecast(self, mean: Floats, variance: Floats, values: Values, ending: Ending) -> Floats:
        return chances(mean, np.sqrt(variance + THURSTONE_BETA**2), values.get("draw_margin", 0.0))
