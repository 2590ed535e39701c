"""Glickman's (1999) random walk, which starts at Normal(0, spread²) and gains variance drift² a day.

With reversion it is an Ornstein-Uhlenbeck process, whose lead wears off at that rate a year. Each break
between seasons adds season_jump² (Glickman and Stern, 1998). Without drift, skill is static.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import HINT, STRONG, Parameter, Values, over_years
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Nodes, Symbolic, pt
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats

_VAGUE_SD = 350.0
"""Glicko's doubt about an unrated player."""


@dataclass(frozen=True, kw_only=True)
class Walk(Latent):
    start_sds: Mapping[str, float] = field(default_factory=dict)
    """Of each starting rating; 0 where it states none."""
    shortest_break: float = 50
    """The fewest days that can part two seasons."""

    formula = "walk[player, t]"
    variable = "skill"
    current = "rating"
    parameters = (
        Parameter(
            "spread",
            log_normal(300, 0.7),
            "how far a newcomer typically is from the usual start",
            points=1,
            required=True,
        ),
        Parameter(
            "drift",
            log_normal(5, 1),
            "how far skill typically moves in a day; ten times that in 100 days",
            points=1,
        ),
        Parameter(
            "reversion",
            log_normal(0.1, 1),
            "how fast a lead over the average wears off, as a rate a year",
            setting="dynamics",
            offered=over_years,
            evidence=STRONG,
            is_sd=False,
        ),
        Parameter(
            "season_jump",
            log_normal(50, 0.8),
            "how far skill typically moves between seasons",
            points=1,
            setting="dynamics",
            offered=lambda facts: facts.long and len(facts.season_starts) >= 2,
            evidence=HINT,
        ),
        Parameter(
            "start_spread",
            log_normal(100, 0.7),
            "how far starting ratings typically are from the truth",
            points=1,
            required=True,
        ),
    )

    @property
    def rated(self) -> list[str]:
        """Those whose starting ratings are sure enough to put them on one scale."""
        return [name for name, sd in self.start_sds.items() if sd < _VAGUE_SD]

    def declare(self, nodes: Nodes, parameters: Values) -> tuple[Symbolic, Symbolic]:
        first = parameters["spread"] ** 2
        if self.start_sds:
            sd = nodes.data("start_sd", nodes.steps.by_player(self.start_sds, -1.0))
            first = pt.where(sd < 0, first, pt.where(sd > 0, sd, parameters.get("start_spread", 0.0)) ** 2)
        kept, variance = 1 - nodes.is_first, first * nodes.is_first
        if "reversion" in parameters:
            rate = parameters["reversion"] / 365.25
            lost = -pt.expm1(-rate * nodes.gap)
            kept *= 1 - lost
            variance += parameters["drift"] ** 2 / (2 * rate) * lost * (2 - lost)
        elif "drift" in parameters:
            variance += parameters["drift"] ** 2 * nodes.gap
        if "season_jump" in parameters:
            variance += parameters["season_jump"] ** 2 * nodes.breaks
        return kept, variance

    def transition(self, steps: Steps, values: Values) -> tuple[Floats, Floats]:
        start, kept, days = values["spread"], np.ones(len(steps)), steps.gap
        if self.start_sds:
            stated = steps.by_player(self.start_sds, np.nan)
            start = np.where(
                np.isnan(stated), start, np.where(stated == 0, values.get("start_spread", 0.0), stated)
            )
        if "reversion" in values:
            decay = values["reversion"] / 365.25
            kept, days = np.exp(-decay * steps.gap), -np.expm1(-2 * decay * steps.gap) / (2 * decay)
        variance = days * values.get("drift", 0.0) ** 2
        if "season_jump" in values:
            variance = variance + steps.breaks * values["season_jump"] ** 2
        return np.where(steps.is_first, 0.0, kept), np.where(steps.is_first, start**2, variance)
