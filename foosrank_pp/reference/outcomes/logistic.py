"""Draws on Elo's scale: Davidson's model at the lead that gives Elo's expected score.

With h = d ln 10 / 800, that lead is h + asinh(weight / 2 × sinh h).
"""

import math
from typing import Any

import numpy as np

from foosrank_pp.records.scale import ELO_POINTS
from foosrank_pp.reference.outcomes import davidson
from foosrank_pp.reference.outcomes.base import Ending, Slopes
from foosrank_pp.reference.quadrature import Derivatives, integrate
from foosrank_pp.specs.specification import Values
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit

_HALF_Q = math.log(10) / ELO_POINTS / 2
# Beyond this, asinh(c sinh h) is a straight line to within rounding, and sinh would overflow.
_STRAIGHT = 100.0


@jit
def _log_likelihood(difference: float, result: float, _: float, draw_weight: float) -> Derivatives:
    if draw_weight == 0:
        return davidson.log_likelihood(difference, result, 0.0, 0.0)
    lead, half = difference * _HALF_Q, draw_weight / 2
    near = min(max(lead, -_STRAIGHT), _STRAIGHT)
    sinh = half * math.sinh(near)
    root = math.sqrt(1 + sinh * sinh)
    rate = math.sqrt(half * half + sinh * sinh) / root
    decisive = 2 * lead - near + math.asinh(sinh)
    value, slope, curvature = davidson.log_likelihood(decisive / _HALF_Q, result, 0.0, draw_weight)
    bend = _HALF_Q * sinh * (1 - half * half) / root**3
    return value, slope * (1 + rate), curvature * (1 + rate) ** 2 - slope * bend


def _evidence(
    mean: float,
    _t: float,
    variance: float,
    _dt: float,
    _tt: float,
    result: float,
    weight: float,
    _a: float,
    _b: float,
    _c: float,
    power: float,
    step: float,
) -> Slopes:
    sharpness = 9 * (_HALF_Q * (1 + weight / 2)) ** 2
    value, slope, curvature = integrate(
        _log_likelihood, sharpness, mean, variance, result, 0.0, weight, power, step
    )
    return value + (power * math.log(weight) if result == 0 else 0.0), slope, 0.0, curvature, 0.0, 0.0


class Logistic(davidson.Davidson):
    evidence_source = staticmethod(_evidence)

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        sinh = values.get("draw_weight", 0.0) / 2 * np.sinh(np.clip(difference * _HALF_Q, -300, 300))
        return super().results(difference + np.arcsinh(sinh) / _HALF_Q, values, ending)

    def resolution(self, values: Values, ending: Ending) -> Any:
        return super().resolution(values, ending) / (1 + values.get("draw_weight", 0.0) / 2)
