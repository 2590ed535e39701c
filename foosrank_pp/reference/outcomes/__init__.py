"""The reference twin of each two-sided outcome."""

from foosrank_pp.reference.outcomes.base import Outcome
from foosrank_pp.reference.outcomes.davidson import Davidson
from foosrank_pp.reference.outcomes.goals import Goals
from foosrank_pp.reference.outcomes.logistic import Logistic
from foosrank_pp.reference.outcomes.margin import Margin
from foosrank_pp.reference.outcomes.probit import Probit
from foosrank_pp.reference.outcomes.race import Race

OUTCOMES: dict[str, Outcome] = {
    "race": Race(),
    "goals": Goals(),
    "logistic": Logistic(),
    "davidson": Davidson(),
    "probit": Probit(),
    "margin": Margin(),
}

__all__ = ["OUTCOMES", "Outcome"]
