"""A model applied to a log: what the declaration and the reference both read."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from foosrank_pp.games.rules import Rules
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.games.timeline import Period
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.terms.base import Effect, Latent, Sharpness, Term
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.model.terms.walk import Walk
from foosrank_pp.support.arrays import Floats

type Scale = Literal["points", "logit"]


@dataclass(frozen=True)
class Specification:
    model: str
    outcome: Outcome
    parameters: Mapping[str, float | Prior]
    """Fixed or learned, by name."""
    period: Period = "day"
    optional: tuple[str, ...] = ()
    """Parameters to keep only if the games give evidence for them."""
    terms: tuple[Term, ...] = (Walk(),)
    """The walk comes first, and holds the players' skill."""
    headers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each column that the model uses, with the headers that the user named for it, if any."""
    weight: str | None = None
    season: str | None = None
    """The names of the columns that hold these."""
    own_terms: tuple[OwnTerm, ...] = ()
    extend: Callable[[Any], object] | None = None
    """The user's function that adds variables and observations to the PyMC model."""
    extended: bool = False
    """Whether there was such a function. Code is never saved, so a loaded fit has only this."""
    side_known: bool = True
    """Whether it is known before a game who will be side A. If not, no forecast uses the side effect."""
    anchor: str | None = None
    anchor_rating: float = NEWCOMER_RATING
    scale: Scale = "points"
    """How ratings are shown. The model itself is always in points, with newcomers at 1500."""

    @property
    def learned(self) -> dict[str, Prior]:
        return {name: prior for name, prior in self.parameters.items() if isinstance(prior, Prior)}

    @property
    def fixed(self) -> dict[str, float]:
        return {name: value for name, value in self.parameters.items() if not isinstance(value, Prior)}

    @cached_property
    def linear(self) -> list[str]:
        """The parameters that are jointly normal with the skills."""
        effects = self.parameters_of(Effect)
        return [name for name, prior in self.learned.items() if name in effects and prior.is_normal]

    @cached_property
    def about(self) -> dict[str, Parameter]:
        """What each parameter is."""
        described = {p.name: p for part in (*self.terms, self.outcome) for p in part.parameters}
        return {name: described[name] for name in self.parameters}

    @property
    def vectors(self) -> dict[str, tuple[Floats, Floats]]:
        return {name: normal for term in self.terms for name, normal in term.vectors.items()}

    @property
    def walk(self) -> Walk:
        return self.terms_of(Walk)[0]

    @property
    def rules(self) -> Rules | None:
        return self.outcome.rules

    @property
    def skill_period(self) -> Period | None:
        """The period within which skill is constant; None where it never changes."""
        return self.period if "drift" in self.parameters else None

    @property
    def is_static(self) -> bool:
        """Whether the order and dates of the games play no part. A user's own part might read them."""
        moving = (t for t in self.terms_of(Latent, "difference", "total") if not t.static)
        return "drift" not in self.parameters and not any(moving) and not any(t.is_own for t in self.terms)

    @property
    def cluster(self) -> Latent | None:
        return next((term for term in self.terms_of(Latent) if term.transient), None)

    @property
    def hides_side(self) -> bool:
        return "side" in self.parameters and not self.side_known

    @property
    def is_opaque(self) -> bool:
        """Whether it holds PyMC of which no twin can be derived."""
        return self.extended or bool(self.own_terms)

    @property
    def has_own_code(self) -> bool:
        return self.is_opaque or any(part.is_own for part in (*self.terms, self.outcome))

    @property
    def has_its_code(self) -> bool:
        """Whether every part can be evaluated. A loaded fit lacks a user's own."""
        return all(term.declare for term in self.own_terms) and not any(
            part.is_absent for part in (*self.terms, self.outcome)
        )

    @cached_property
    def _usual(self) -> Floats:
        """Rows of the scores of each default prior's centre, and of the change in one of its sds."""
        pairs = ((prior, self.about[name].prior) for name, prior in self.learned.items())
        return np.array([prior.usual_range(default) for prior, default in pairs]).reshape(-1, 2).T

    @property
    def units(self) -> Floats:
        """A fair step in each learned parameter's score. It is below 1 where the prior is unusually wide."""
        return np.asarray(self._usual[1])

    def scores_near(self, values: Values) -> Floats:
        """Of these values, or of a sensible start where there is none."""
        starts = zip(self.learned.items(), self._usual[0], strict=True)
        return np.array([prior.score(values[name]) if name in values else z for (name, prior), z in starts])

    def terms_of[Kind: Term](self, kind: type[Kind], *predictors: str) -> list[Kind]:
        return [
            term
            for term in self.terms
            if isinstance(term, kind) and (not predictors or term.predictor in predictors)
        ]

    def parameters_of(self, kind: type[Term]) -> set[str]:
        return {p.name for term in self.terms_of(kind) for p in term.parameters if p.name in self.parameters}

    def without(self, names: Collection[str]) -> Self:
        """Without these parameters, and without the terms that they lead."""
        gone = [term for term in self.terms if term.parameters and term.parameters[0].name in names]
        dropped = {*names, *(parameter.name for term in gone for parameter in term.parameters)}
        kept = {name: setting for name, setting in self.parameters.items() if name not in dropped}
        return replace(
            self,
            parameters=kept,
            optional=tuple(name for name in self.optional if name in kept),
            terms=tuple(term for term in self.terms if not any(term is other for other in gone)),
        )

    def formula(self) -> str:
        """The model in words and symbols, with its priors."""

        def summed(first: list[str], predictor: str) -> str:
            summands = [
                t.formula for t in self.terms if isinstance(t, Effect | Latent) and t.predictor == predictor
            ]
            return " + ".join(first + summands).replace("+ −", "−") or "0"

        outcome = self.outcome
        two_sided = outcome.observes != "finishing order"
        gap = summed(["mean skill of A − mean skill of B" if two_sided else "mean skill"], "difference")
        gap += "".join(f" + {term.name} (your own)" for term in self.own_terms)
        if factors := self.terms_of(Sharpness):
            gap = " × ".join([*(term.formula for term in factors), f"({gap})"])
        lines = [
            f"skill = {summed(['1500'], 'skill')}",
            f"{'difference' if two_sided else 'strength'} = {gap}",
            outcome.has_total and f"total = {summed([], 'total')}",
            outcome.formula + (f", {self.rules}" if self.rules else ""),
            outcome.draw_parameter in self.parameters and outcome.with_draws,
            *(t.formula for t in self.terms if not isinstance(t, Effect | Latent | Sharpness)),
            self.hides_side and "but forecasts leave out side, as the order may be known only afterwards",
            self.weight and f"each game's likelihood has the power {self.weight}",
            self.extended and "and your own variables and observations",
        ]
        priors = [
            (f"{name} ~ {setting}" if isinstance(setting, Prior) else f"{name} = {setting:g}")
            + (", if the games favour it" if name in self.optional else "")
            for name, setting in self.parameters.items()
        ]
        return "\n".join([*(str(line) for line in lines if line), "", *priors])
