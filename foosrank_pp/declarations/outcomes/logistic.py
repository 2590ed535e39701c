"""Glicko and Bradley-Terry: A's expected score, a draw being half a win, is p = 1 / (1 + 10^(-d/400)).

Draws keep Davidson's (1970) rule, draw² = weight² × win × loss. On Elo's (1978) scale that makes
draw = 4p(1 − p) / (1 + R), with R² = (2p − 1)² + 16p(1 − p) / weight².
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from scipy.special import expit

from foosrank_pp.declarations.data import Predictors
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.declarations.outcomes.shapes import observe_outcome, with_results
from foosrank_pp.declarations.quick import softplus
from foosrank_pp.records.logs import Log
from foosrank_pp.records.scale import ELO_POINTS
from foosrank_pp.specs.design import Design
from foosrank_pp.specs.specification import Values
from foosrank_pp.support.arrays import Floats, Integers


def _log_odds(difference: Any) -> Any:
    return difference * (np.log(10) / ELO_POINTS)


def _logp(result: Symbolic, odds: Symbolic, draw_weight: Symbolic = None) -> Symbolic:
    if draw_weight is None:
        return pt.where(pt.eq(result, 0), -np.inf, 0.0) - softplus(-result * odds)
    towards = pt.where(result < 0, -odds, odds)
    log_p = -softplus(-towards)
    log_variance, lead = 2 * log_p - towards, 2 * pt.exp(log_p) - 1
    log_excess = log_variance + pt.log(16 / draw_weight**2)
    root = pt.sqrt(lead**2 + pt.exp(log_excess))
    # A win has the chance p (R + lead) / (1 + R). For an underdog that sum cancels; its conjugate does not.
    log_sum = pt.log(root + pt.where(towards >= 0, lead, -lead))
    decisive = log_p + pt.where(towards >= 0, log_sum, log_excess - log_sum)
    return pt.where(pt.eq(result, 0), np.log(4) + log_variance, decisive) - pt.log1p(root)


def _draw(rng: np.random.Generator, odds: Floats, draw_weight: Any = 0.0) -> Integers:
    p = expit(odds)
    scaled = 4 * p * (1 - p) * draw_weight
    drawn = scaled / np.maximum(
        draw_weight + np.sqrt((draw_weight * (2 * p - 1)) ** 2 + 16 * p * (1 - p)), 1e-300
    )
    shortfall = p - rng.random(np.shape(p))
    return np.where(np.abs(shortfall) < drawn / 2, 0, np.sign(shortfall)).astype(np.int64)


def observe(design: Design, predictors: Predictors, parameters: Values) -> None:
    draws = [parameters["draw_weight"]] if "draw_weight" in parameters else []
    observe_outcome(design, _logp, _draw, _log_odds(predictors.difference), *draws)


def simulate(design: Design, predictors: Predictors, values: Values, rng: np.random.Generator) -> Log:
    return with_results(
        design.log, _draw(rng, _log_odds(predictors.difference), values.get("draw_weight", 0.0))
    )
