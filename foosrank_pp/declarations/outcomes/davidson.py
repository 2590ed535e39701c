"""Davidson's (1970) draws: win : draw : loss = u : weight : 1/u, with u = 10^(d/800).

It is the normalised form of Glicko's half-point likelihood. Its d is the gap in decisive games alone.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt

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
    log_decisive = softplus(odds) - odds / 2
    log_total = log_decisive + softplus(pt.log(draw_weight) - log_decisive)
    return result * odds / 2 + pt.eq(result, 0) * pt.log(draw_weight) - log_total


def _draw(rng: np.random.Generator, odds: Floats, draw_weight: Any = 0.0) -> Integers:
    with np.errstate(divide="ignore"):
        logs = np.stack(np.broadcast_arrays(-odds / 2, np.log(draw_weight), odds / 2))
    results: Integers = np.argmax(logs + rng.gumbel(size=logs.shape), axis=0) - 1
    return results


def observe(design: Design, predictors: Predictors, parameters: Values) -> None:
    draws = [parameters["draw_weight"]] if "draw_weight" in parameters else []
    observe_outcome(design, _logp, _draw, _log_odds(predictors.difference), *draws)


def simulate(design: Design, predictors: Predictors, values: Values, rng: np.random.Generator) -> Log:
    return with_results(
        design.log, _draw(rng, _log_odds(predictors.difference), values.get("draw_weight", 0.0))
    )
