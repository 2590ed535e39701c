"""A scoring rate that is log-linear in time, and equals the base rate from the log's last day on."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import DOUBLING_POINTS
from foosrank_pp.model.parameters import STRONG, Facts, Parameter, Values, in_long_logs
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Symbolic, data
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class ScoringTrend(Effect):
    span: tuple[int, int] = (0, 0)
    """The log's first and last day."""

    formula = "− scoring_trend × (share of the log's span still to come)"
    predictor = "total"
    parameters = (
        Parameter(
            "scoring_trend",
            Prior(0, 0.5),
            "log of the scoring rate on the last day over that on the first",
            setting="dynamics",
            offered=in_long_logs,
            evidence=STRONG,
        ),
    )

    def on(self, facts: Facts) -> Self:
        return replace(self, span=(int(facts.log.days[0]), int(facts.log.days[-1])))

    def _to_come(self, games: Log) -> Floats:
        first, last = self.span
        return np.clip((last - games.days) / max(last - first, 1), 0, 1)

    def declare(self, games: Games, parameters: Values) -> Symbolic:
        return (
            -parameters["scoring_trend"]
            * data("age", self._to_come(games), "game")
            * (2 * DOUBLING_POINTS / np.log(2))
        )

    def columns(self, games: Games) -> list[Floats]:
        return [self._to_come(games) / (-math.log(2) / DOUBLING_POINTS / 2)]
