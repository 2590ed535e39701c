"""Davidson's (1970) draws: win : draw : loss = u : weight : 1/u, with u = 10^(d/800).

It is the normalised form of Glicko's half-point likelihood. Its d is the gap in decisive games alone.
"""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from foosrank_pp.games.logs import Games
from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.model.outcomes.base import Ending, Outcome
from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

HALF_Q = math.log(10) / ELO_POINTS / 2


@jit
def log_likelihood(difference: float, result: float, _: float, draw_weight: float) -> Derivatives:
    lead = difference * HALF_Q
    # Dividing the three weights by the favourite's keeps them from overflowing.
    small = math.exp(-abs(lead))
    favourite = 1 / (1 + small * (draw_weight + small))
    expected = math.copysign((1 - small * small) * favourite, lead)
    spread = small * (draw_weight * (1 + small * small) + 4 * small) * favourite * favourite
    return result * lead - abs(lead) + math.log(favourite), HALF_Q * (result - expected), HALF_Q**2 * spread


def _evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    value, slope, curvature = integrate(
        log_likelihood, 9 * HALF_Q**2, d, dd, row[0], 0.0, row[1], power, step
    )
    return value + (power * math.log(row[1]) if row[0] == 0 else 0.0), slope, 0.0, curvature, 0.0, 0.0


@dataclass(frozen=True, kw_only=True)
class Davidson(Outcome):
    formula = "A wins a decisive game with chance 1 / (1 + 10^(−difference / 400))"
    with_draws = "P(draw)² = draw_weight² × P(win) × P(loss)"
    parameters = (Parameter("draw_weight", log_normal(0.3, 1.5), "draws per win between equals"),)
    draw_parameter: ClassVar[str | None] = "draw_weight"
    evidence_source = staticmethod(_evidence)

    def for_draws(self, chance: float) -> float:
        return 2 * chance / (1 - chance)

    def logp(self, result: Symbolic, given: Values) -> Symbolic:
        odds = given["difference"] * (np.log(10) / ELO_POINTS)
        if "draw_weight" not in given:
            return pt.where(pt.eq(result, 0), -np.inf, 0.0) - pt.softplus(-result * odds)
        return self._logp_with_draws(result, odds, given["draw_weight"])

    def _logp_with_draws(self, result: Symbolic, odds: Symbolic, weight: Symbolic) -> Symbolic:
        log_decisive = pt.softplus(odds) - odds / 2
        log_total = log_decisive + pt.softplus(pt.log(weight) - log_decisive)
        return result * odds / 2 + pt.eq(result, 0) * pt.log(weight) - log_total

    def draw(self, rng: np.random.Generator, given: Values) -> Integers:
        odds = given["difference"] * (np.log(10) / ELO_POINTS)
        with np.errstate(divide="ignore"):
            logs = np.stack(np.broadcast_arrays(-odds / 2, np.log(given.get("draw_weight", 0.0)), odds / 2))
        return np.asarray(np.argmax(logs + rng.gumbel(size=logs.shape), axis=0) - 1)

    def arguments(self, games: Games, values: Values) -> tuple[Any, ...]:
        return games.result, values.get("draw_weight", 0.0)

    def first_guess(self, games: Games) -> dict[str, float]:
        return {
            "draw_weight": self.for_draws((games.repeats @ (games.result == 0) + 1) / (games.total_games + 5))
        }

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        odds = np.exp(np.clip(difference * HALF_Q, -300, 300))
        weights = np.stack(np.broadcast_arrays(odds, values.get("draw_weight", 0.0), 1 / odds))
        chances: Floats = weights / weights.sum(axis=0)
        return chances
