"""Starting ratings, as a known offset for each player who has one, and the level of those who have none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import (
    Parameter,
    Values,
)
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Nodes, Symbolic
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats

_LEVEL_SD = 250.0


@dataclass(frozen=True, kw_only=True)
class Start(Effect):
    leads: Mapping[str, float]

    formula = "(starting rating − 1500)"
    predictor = "skill"

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return nodes.data("start_lead", nodes.steps.by_player(self.leads))

    def columns(self, steps: Steps) -> list[Floats]:
        return [steps.by_player(self.leads)]


@dataclass(frozen=True, kw_only=True)
class Newcomers(Effect):
    """Those with a starting rating are exempt from it."""

    lead: float
    """Of the mean starting rating over 1500."""

    formula = "newcomers × [no starting rating]"
    predictor = "skill"

    @property
    def parameters(self) -> Sequence[Parameter]:
        prior = Prior(self.lead, max(_LEVEL_SD, abs(self.lead) / 2))
        return (
            Parameter(
                "newcomers",
                prior,
                "points by which those without a starting rating begin above 1500",
                points=1,
            ),
        )

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return parameters["newcomers"]

    def columns(self, steps: Steps) -> list[Floats]:
        return [np.ones(len(steps))]
