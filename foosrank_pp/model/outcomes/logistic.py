"""Glicko and Bradley-Terry: A's expected score, a draw being half a win, is p = 1 / (1 + 10^(-d/400)).

Draws keep Davidson's (1970) rule, draw² = weight² × win × loss. On Elo's (1978) scale that makes
draw = 4p(1 − p) / (1 + R), with R² = (2p − 1)² + 16p(1 − p) / weight².
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.model.outcomes import davidson
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.outcomes.davidson import HALF_Q
from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

# Beyond this, asinh(c sinh h) is a straight line to within rounding, and sinh would overflow.
_STRAIGHT = 100.0


@jit
def decisive_lead(difference: float, draw_weight: float) -> Derivatives:
    """The lead at which Davidson's model gives Elo's expected score, and its first two derivatives.

    In half logits h, it is h + asinh(weight / 2 × sinh h).
    """
    lead, half = difference * HALF_Q, draw_weight / 2
    near = min(max(lead, -_STRAIGHT), _STRAIGHT)
    sinh = half * math.sinh(near)
    root = math.sqrt(1 + sinh * sinh)
    return (
        (2 * lead - near + math.asinh(sinh)) / HALF_Q,
        1 + math.sqrt(half * half + sinh * sinh) / root,
        HALF_Q * sinh * (1 - half * half) / root**3,
    )


@jit
def _log_likelihood(difference: float, result: float, _: float, draw_weight: float) -> Derivatives:
    if draw_weight == 0:
        return davidson.log_likelihood(difference, result, 0.0, 0.0)
    lead, first, second = decisive_lead(difference, draw_weight)
    value, slope, curvature = davidson.log_likelihood(lead, result, 0.0, draw_weight)
    return value, slope * first, curvature * first**2 - slope * second


def _evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    sharpness = 9 * (HALF_Q * (1 + row[1] / 2)) ** 2
    value, slope, curvature = integrate(_log_likelihood, sharpness, d, dd, row[0], 0.0, row[1], power, step)
    return value + (power * math.log(row[1]) if row[0] == 0 else 0.0), slope, 0.0, curvature, 0.0, 0.0


@dataclass(frozen=True, kw_only=True)
class Logistic(davidson.Davidson):
    formula = "A's expected score is 1 / (1 + 10^(−difference / 400))"
    with_draws = "a draw is half a win, and P(draw)² = draw_weight² × P(win) × P(loss)"
    evidence_source = staticmethod(_evidence)

    def _logp_with_draws(self, result: Symbolic, odds: Symbolic, weight: Symbolic) -> Symbolic:
        towards = pt.where(result < 0, -odds, odds)
        log_p = -pt.softplus(-towards)
        log_variance, lead = 2 * log_p - towards, 2 * pt.exp(log_p) - 1
        log_excess = log_variance + pt.log(16 / weight**2)
        root = pt.sqrt(lead**2 + pt.exp(log_excess))
        # A win has the chance p (R + lead) / (1 + R). For an underdog that sum cancels; its conjugate does
        # not.
        log_sum = pt.log(root + pt.where(towards >= 0, lead, -lead))
        decisive = log_p + pt.where(towards >= 0, log_sum, log_excess - log_sum)
        return pt.where(pt.eq(result, 0), np.log(4) + log_variance, decisive) - pt.log1p(root)

    def draw(self, rng: np.random.Generator, given: Values) -> Integers:
        p, weight = expit(given["difference"] * (np.log(10) / ELO_POINTS)), given.get("draw_weight", 0.0)
        root = np.sqrt((weight * (2 * p - 1)) ** 2 + 16 * p * (1 - p))
        drawn = 4 * p * (1 - p) * weight / np.maximum(weight + root, 1e-300)
        shortfall = p - rng.random(np.shape(p))
        return np.where(np.abs(shortfall) < drawn / 2, 0, np.sign(shortfall)).astype(np.int64)

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        if "draw_weight" in values:
            sinh = values["draw_weight"] / 2 * np.sinh(np.clip(difference * HALF_Q, -300, 300))
            difference = difference + np.arcsinh(sinh) / HALF_Q
        return super().results(difference, values, ending)

    def resolution(self, values: Values, ending: Ending) -> Any:
        return super().resolution(values, ending) / (1 + values.get("draw_weight", 0.0) / 2)
