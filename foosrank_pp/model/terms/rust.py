"""Absence: a player is worse for the one period in which they return."""

from dataclasses import dataclass

import numpy as np

from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import HINT, Parameter, Values, in_long_logs
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Nodes, Symbolic, pt
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class Rust(Effect):
    days: float = 30.0

    formula = "− rust × ln(1 + days away / 30)"
    predictor = "skill"
    parameters = (
        Parameter(
            "rust",
            Prior(0, 50),
            "points lost on returning after seven weeks away",
            points=1,
            setting="dynamics",
            offered=in_long_logs,
            evidence=HINT,
            one_sided=True,
        ),
    )

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return -parameters["rust"] * pt.log1p(nodes.gap / self.days)

    def columns(self, steps: Steps) -> list[Floats]:
        return [np.log(self.days / (self.days + steps.gap))]
