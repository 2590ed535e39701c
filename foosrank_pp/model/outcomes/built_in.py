"""The named models."""

from dataclasses import dataclass

from foosrank_pp.games.rules import LogKind
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.outcomes.davidson import Davidson
from foosrank_pp.model.outcomes.goals import Goals
from foosrank_pp.model.outcomes.graded import Graded
from foosrank_pp.model.outcomes.logistic import Logistic
from foosrank_pp.model.outcomes.margin import Margin
from foosrank_pp.model.outcomes.placings import FinishingOrder
from foosrank_pp.model.outcomes.probit import Probit
from foosrank_pp.model.outcomes.race import Race
from foosrank_pp.support.errors import InputError, near_matches


@dataclass(frozen=True)
class Named:
    outcome: Outcome
    suits: tuple[LogKind, ...]
    dynamic: bool = True


_TWO_SIDED: tuple[LogKind, ...] = ("race", "timed", "graded", "results")

MODELS = {
    "foosrank": Named(Race(), ("race",)),
    "goals": Named(Goals(), ("timed",)),
    "margin": Named(Margin(), ("timed",)),
    "graded": Named(Graded(), ("graded",)),
    "glicko": Named(Logistic(), _TWO_SIDED),
    "bradley-terry": Named(Logistic(), _TWO_SIDED, dynamic=False),
    "thurstone": Named(Probit(), _TWO_SIDED),
    "davidson": Named(Davidson(), ()),
    "placings": Named(FinishingOrder(), ("placings",)),
}

OUTCOMES = {named.outcome.name: named.outcome for named in MODELS.values()}
"""Their names and fields are a stored format."""


def named(name: str) -> Named:
    if name not in MODELS:
        hint = near_matches(str(name), MODELS)
        raise InputError(f"There is no model called {name!r}.{hint} Choose from: {', '.join(MODELS)}.")
    return MODELS[name]


def models_for(kind: LogKind) -> list[str]:
    """The models that suit a kind of log, the usual choice first."""
    return [name for name, row in MODELS.items() if kind in row.suits]
