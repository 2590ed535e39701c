"""Stationary Ornstein-Uhlenbeck processes, each with a learned sd, that fade to 1/e in a fixed number of
days."""

from dataclasses import dataclass

import numpy as np

from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import HINT, STRONG, Facts, Parameter, Values, in_long_logs, over_years
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Nodes, Symbolic, pt
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class Fading(Latent):
    days: float

    def declare(self, nodes: Nodes, parameters: Values) -> tuple[Symbolic, Symbolic]:
        kept = (1 - nodes.is_first) * pt.exp(-nodes.gap / self.days)
        return kept, parameters[self.name] ** 2 * (1 - kept**2)

    def transition(self, steps: Steps, values: Values) -> tuple[Floats, Floats]:
        kept = np.where(steps.is_first, 0.0, np.exp(steps.gap / -self.days))
        return kept, (1 - kept) * (1 + kept) * values[self.name] ** 2


@dataclass(frozen=True, kw_only=True)
class Form(Fading):
    days: float = 42.0

    formula = "form[player, t]"
    variable = "short_term"
    current = "current_form"
    parameters = (
        Parameter(
            "form",
            log_normal(60, 0.8),
            "the typical size of a streak, which fades in six weeks",
            points=1,
            setting="dynamics",
            offered=in_long_logs,
            evidence=STRONG,
            costly=True,
        ),
    )


@dataclass(frozen=True, kw_only=True)
class SideDrift(Fading):
    days: float = 3650.0

    formula = "side_shift[t] × [A is at home]"
    predictor, keys, slow = "difference", "home", True
    variable = "side_shift"
    parameters = (
        Parameter(
            "side_drift",
            log_normal(20, 0.8),
            "how far the home advantage typically strays over the years",
            points=1,
            setting="dynamics",
            offered=over_years,
            evidence=STRONG,
        ),
    )

    def suits(self, facts: Facts) -> bool:
        return "side" in facts.settled


@dataclass(frozen=True, kw_only=True)
class ScoringDrift(Fading):
    days: float = 3650.0

    formula = "scoring_shift[t]"
    predictor, keys, slow = "total", "league", True
    variable = "scoring_shift"
    parameters = (
        Parameter(
            "scoring_drift",
            log_normal(80, 0.8),
            "how far the league's scoring typically strays over the years; 910 would double it",
            points=1,
            setting="dynamics",
            offered=over_years,
            evidence=HINT,
        ),
    )


@dataclass(frozen=True, kw_only=True)
class Pace(Fading):
    """With skill, this makes Maher's (1982) attack and defence."""

    days: float = 2920.0

    formula = "pace[A, t] + pace[B, t]"
    predictor, slow = "total", True
    current = "current_pace"
    parameters = (
        Parameter(
            "pace",
            log_normal(120, 0.8),
            "how far sides typically lean to attack or to defence",
            points=1,
            setting="scoring",
            offered=lambda facts: facts.open_scoring,
            evidence=HINT,
        ),
    )
