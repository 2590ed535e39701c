"""Ordered verdicts, such as five grades from "A much better" to "B much better" (McCullagh, 1980).

A's lead x plus logistic noise falls between cuts that are symmetric about 0. Within ±tie_cut it is a tie, and
each further grade begins a learned gap beyond the last. x is the lead at which A's expected result, a tie
being half a win, is Elo's 1 / (1 + 10^(−d/400)): x = h + asinh(cosh(tie_cut) × sinh h), with h = d ln 10 /
800.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Self

import numpy as np

from foosrank_pp.games.columns import numbers_of
from foosrank_pp.games.logs import Games
from foosrank_pp.games.rules import GRADE
from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.model.outcomes.base import Ending, Outcome, Stated
from foosrank_pp.model.outcomes.davidson import HALF_Q
from foosrank_pp.model.outcomes.logistic import decisive_lead
from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.jit import jit

_NO_CUT = 1e4


@jit
def _log_cdf(x: float) -> Derivatives:
    small = math.exp(-abs(x))
    return min(x, 0.0) - math.log1p(small), (small if x > 0 else 1.0) / (1 + small), small / (1 + small) ** 2


@jit
def _log_likelihood(difference: float, low: float, high: float, draw_weight: float) -> Derivatives:
    """The chance of lying between two cuts is F(x − low) F(high − x), times a constant."""
    lead, first, second = decisive_lead(difference, draw_weight)
    above, below = _log_cdf(HALF_Q * lead - low), _log_cdf(high - HALF_Q * lead)
    slope, curvature = HALF_Q * (above[1] - below[1]), HALF_Q**2 * (above[2] + below[2])
    return above[0] + below[0], slope * first, curvature * first**2 - slope * second


def _evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    low, high, weight = row[0], row[1], row[2]
    sharpness = 3 * (HALF_Q * (1 + weight / 2)) ** 2
    value, slope, curvature = integrate(_log_likelihood, sharpness, d, dd, low, high, weight, power, step)
    return value + power * math.log(-math.expm1(low - high)), slope, 0.0, curvature, 0.0, 0.0


@dataclass(frozen=True, kw_only=True)
class Graded(Outcome):
    top: int = 2
    """The highest grade. A plain win is 1, and B's grades are negative."""

    formula = "A's expected result is 1 / (1 + 10^(−difference / 400)), and its grade is an ordered logit"
    with_draws = "a lead within tie_cut of 0 is a tie, which is half a win"
    observes, draw_parameter = "grade", "tie_cut"
    needs = (GRADE,)
    evidence_source = staticmethod(_evidence)

    @property
    def parameters(self) -> Sequence[Parameter]:
        gaps = (
            Parameter(
                f"grade_{grade}",
                log_normal(1.2, 0.8),
                f"logits from a win of grade {grade - 1} to one of {grade}",
                required=True,
            )
            for grade in range(2, self.top + 1)
        )
        return (
            Parameter("tie_cut", log_normal(0.4, 1), "a lead within this many logits of level is a tie"),
            *gaps,
        )

    def on(self, games: Games, stated: Stated, notes: list[str]) -> Self:
        if GRADE not in games.game_columns:
            raise InputError(
                'The graded model needs verdicts such as "A much better", or a column "grade" from -2 to 2.'
            )
        grades = numbers_of(games, GRADE)
        if len(
            wrong := np.flatnonzero(
                (np.sign(grades) != games.result) | (grades % 1 != 0) | (np.abs(grades) > 10)
            )
        ):
            raise InputError(
                f"The grade at {games.locate(wrong[:5])} must be a whole number up to 10: above 0 where A "
                "won, 0 for a tie, and below 0 where B won."
            )
        return replace(super().on(games, stated, notes), top=max(int(np.abs(grades).max()), 1))

    def for_draws(self, chance: float) -> float:
        return 2 * math.atanh(chance)

    def observed(self, games: Games) -> Integers:
        return numbers_of(games, GRADE).astype(np.int64)

    def with_observed(self, games: Games, drawn: Integers) -> Games:
        return replace(
            super().with_observed(games, drawn), game_columns={**games.game_columns, GRADE: 1.0 * drawn}
        )

    def _cuts(self, values: Values) -> list[Any]:
        """Where each grade of win begins."""
        return list(
            accumulate((values[p.name] for p in self.parameters[1:]), initial=values.get("tie_cut", 0.0))
        )

    def logp(self, grade: Symbolic, given: Values) -> Symbolic:
        half = given["difference"] * (np.log(10) / ELO_POINTS / 2)
        tie, *cuts = self._cuts(given)
        size = pt.abs(grade)
        near = pt.clip(half, -100, 100)
        lead = pt.where(grade < 0, -1, 1) * (2 * half - near + pt.arcsinh(pt.cosh(tie) * pt.sinh(near)))
        edges = [-tie, tie, *cuts, _NO_CUT]
        low, high = (
            sum(pt.eq(size, k) * edge for k, edge in enumerate(part)) for part in (edges[:-1], edges[1:])
        )
        return pt.log(-pt.expm1(low - high)) - pt.softplus(low - lead) - pt.softplus(lead - high)

    def draw(self, rng: np.random.Generator, given: Values) -> Integers:
        half = np.clip(given["difference"] * (np.log(10) / ELO_POINTS / 2), -100, 100)
        cuts = self._cuts(given)
        felt = rng.logistic(half + np.arcsinh(np.cosh(cuts[0]) * np.sinh(half)))
        return np.asarray(np.sign(felt) * sum(np.abs(felt) > cut for cut in cuts), np.int64)

    def arguments(self, games: Games, values: Values) -> tuple[Any, ...]:
        cuts = np.array([*self._cuts(values), _NO_CUT])
        edges, grade = np.r_[-cuts[::-1], cuts], self.observed(games) + self.top
        return edges[grade], edges[grade + 1], 2 * math.cosh(cuts[0])

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        """An ordered logit's ties are Rao and Kupper's (1967); their odds solve a quadratic."""
        cut, lead = values.get("tie_cut", 0.0), np.tanh(np.clip(difference * HALF_Q, -17, 17))
        odds = (lead * np.cosh(cut) + np.sqrt(1 + (lead * np.sinh(cut)) ** 2)) / (1 - lead)
        win, loss = odds / (odds + np.exp(cut)), 1 / (1 + odds * np.exp(cut))
        return np.stack([win, np.maximum(1 - win - loss, 0), loss])

    def resolution(self, values: Values, ending: Ending) -> Any:
        return 160 / (1 + np.cosh(values.get("tie_cut", 0.0)))
