"""Davidson's win : draw : loss = u : weight : 1/u, with u = 10^(d/800). No draws gives Elo's curve."""

import math
from typing import Any

import numpy as np

from foosrank_pp.records.logs import Games
from foosrank_pp.records.scale import ELO_POINTS
from foosrank_pp.reference.outcomes.base import Ending, Outcome, Slopes
from foosrank_pp.reference.quadrature import Derivatives, integrate
from foosrank_pp.specs.design import Design
from foosrank_pp.specs.specification import Values
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit

_HALF_Q = math.log(10) / ELO_POINTS / 2


@jit
def log_likelihood(difference: float, result: float, _: float, draw_weight: float) -> Derivatives:
    lead = difference * _HALF_Q
    # Dividing the three weights by the favourite's keeps them from overflowing.
    small = math.exp(-abs(lead))
    favourite = 1 / (1 + small * (draw_weight + small))
    expected = math.copysign((1 - small * small) * favourite, lead)
    spread = small * (draw_weight * (1 + small * small) + 4 * small) * favourite * favourite
    return result * lead - abs(lead) + math.log(favourite), _HALF_Q * (result - expected), _HALF_Q**2 * spread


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
    value, slope, curvature = integrate(
        log_likelihood, 9 * _HALF_Q**2, mean, variance, result, 0.0, weight, power, step
    )
    return value + (power * math.log(weight) if result == 0 else 0.0), slope, 0.0, curvature, 0.0, 0.0


class Davidson(Outcome):
    evidence_source = staticmethod(_evidence)

    def arguments(self, design: Design, values: Values) -> tuple[Any, ...]:
        assert isinstance(design.log, Games)
        return design.log.result, values.get("draw_weight", 0.0)

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        odds = np.exp(np.clip(difference * _HALF_Q, -300, 300))
        weights = np.stack(np.broadcast_arrays(odds, values.get("draw_weight", 0.0), 1 / odds))
        chances: Floats = weights / weights.sum(axis=0)
        return chances
