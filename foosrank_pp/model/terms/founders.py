"""The level of those who join a running league, as the lead of those who were there from the start."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import STRONG, YEAR, Facts, Parameter, Values
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Nodes, Symbolic
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats

_FEWEST = 5


def _second_season(facts: Facts) -> int:
    return int(facts.season_starts[0] if len(facts.season_starts) else facts.log.days[0] + YEAR)


def _has_late_joiners(facts: Facts) -> bool:
    if not (facts.long and facts.years >= 2):
        return False
    log = facts.log
    founders = len(np.unique(log.members[log.days[log.game_of_member] < _second_season(facts)]))
    return min(founders, len(log.players) - founders) >= _FEWEST


@dataclass(frozen=True, kw_only=True)
class Founders(Effect):
    founded: int = 0
    """The first day of the second season."""

    formula = "founders × [played in the first season]"
    predictor, describes_newcomers = "skill", True
    parameters = (
        Parameter(
            "founders",
            Prior(0, 150),
            "points by which the first season's players lead those who joined later",
            points=1,
            setting="dynamics",
            offered=_has_late_joiners,
            evidence=STRONG,
            offsets="growth",
        ),
    )

    def on(self, facts: Facts) -> Self:
        return replace(self, founded=_second_season(facts))

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return parameters["founders"] * nodes.data("is_founder", 1.0 * (nodes.steps.debut < self.founded))

    def columns(self, steps: Steps) -> list[Floats]:
        return [np.where(steps.debut >= self.founded, 0.0, 1.0)]
