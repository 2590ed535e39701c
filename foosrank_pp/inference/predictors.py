"""A design's predictors as linear algebra.

The rows are every game's difference (or every entrant's strength), then, if any term acts on it, every game's
total. Skill is measured from the newcomer's rating.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.design import Design, row_count
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import FIXED_SD, Effect, Latent, Sharpness, Term
from foosrank_pp.support.arrays import Floats

# A model that does not fit can ask for more. What games leave of it would then be lost to rounding.
_MOST_VARIANCE = 1e11

type Columns = Sequence[tuple[Term, Sequence[Floats]]]


def _unless_exempt(term: Term, steps: Steps, usual: Floats, otherwise: float) -> Floats:
    if not term.exempt:
        return usual
    return np.where(steps.by_player(dict.fromkeys(term.exempt, 1.0)) > 0, otherwise, usual)


def transition(term: Latent, steps: Steps, values: Values) -> tuple[Floats, Floats]:
    """The share of the previous value that each step keeps, and the variance that it adds."""
    kept, variance = term.transition(steps, values)
    return kept, _unless_exempt(term, steps, np.minimum(variance, _MOST_VARIANCE), FIXED_SD**2)


def weighted_sum(columns: Columns, values: Values, size: int) -> Floats:
    """Values that are columns of draws give a row for each draw."""
    total: Any = np.zeros(size)
    for term, own in columns:
        for coefficient, column in zip(term.coefficients(values), own, strict=True):
            total = total + coefficient * column
    return np.asarray(total)


def trend_columns(specification: Specification, steps: Steps) -> Columns:
    return [
        (term, [_unless_exempt(term, steps, column, 0.0) for column in term.columns(steps)])
        for term in specification.terms_of(Effect, "skill")
    ]


def trend(specification: Specification, steps: Steps, values: Values) -> Floats:
    """What the effects add to skill at each step."""
    return weighted_sum(trend_columns(specification, steps), values, len(steps))


def game_columns(design: Design, predictor: str) -> Columns:
    return [(term, term.columns(design.log)) for term in design.specification.terms_of(Effect, predictor)]


def sharpness(design: Design, values: Values) -> Any:
    """Each row's factor. Values that are columns of draws give a row for each draw."""
    return (
        math.prod(term.factor(design.log, values) for term in design.specification.terms_of(Sharpness)) * 1.0
    )


def has_total(specification: Specification) -> bool:
    return any(term.predictor == "total" for term in specification.terms)


@dataclass(frozen=True, eq=False)
class Predictors:
    design: Design

    @cached_property
    def rows(self) -> int:
        return row_count(self.design.log)

    @property
    def size(self) -> int:
        return self.rows * (1 + has_total(self.design.specification))

    @cached_property
    def matrices(self) -> list[sparse.csr_array]:
        """For each chain, from its nodes to the rows."""
        made: list[sparse.csr_array] = []
        for chain in self.design.chains:
            if made and chain.term.predictor == "skill":
                made.append(made[0])
                continue
            rows = chain.row + self.rows * (chain.term.predictor == "total")
            entries = (chain.uses.weight, (rows, chain.timeline.node_of_use))
            made.append(sparse.csr_array(entries, shape=(self.size, len(chain.timeline))))
        return made

    @cached_property
    def trends(self) -> Columns:
        return trend_columns(self.design.specification, self.design.skill)

    @cached_property
    def game_effects(self) -> Columns:
        """The effects that are no part of skill, as columns over all rows."""
        return [
            (term, [np.pad(column, (first, self.size - self.rows - first)) for column in own])
            for predictor, first in (("difference", 0), ("total", self.rows))
            for term, own in game_columns(self.design, predictor)
        ]

    @cached_property
    def effects(self) -> Columns:
        in_skill = [(term, [self.matrices[0] @ column for column in own]) for term, own in self.trends]
        return [*in_skill, *self.game_effects]

    @cached_property
    def column_of(self) -> dict[str, Floats]:
        """What one unit of each linear parameter adds to the rows."""
        return {
            p.name: column
            for term, own in self.effects
            for p, column in zip(term.parameters, own, strict=False)
        }

    def trend(self, values: Values) -> Floats:
        return weighted_sum(self.trends, values, len(self.design.skill))

    def offsets(self, values: Values) -> Floats:
        return weighted_sum(self.effects, values, self.size)

    def unforeseen(self, values: Values) -> Floats:
        """The part of the rows that was not known before the games, and so has no place in a forecast."""
        hidden = self.design.specification.hides_side
        return values["side"] * self.column_of["side"] if hidden else np.zeros(self.size)

    def transitions(self, values: Values) -> list[tuple[Floats, Floats]]:
        return [transition(chain.term, chain.timeline, values) for chain in self.design.chains]

    def from_variables(self, variables: Values) -> Floats:
        """The rows under one draw of the declared variables, in which `skill` holds all of skill's terms."""
        rows = weighted_sum(self.game_effects, variables, self.size)
        for number, (chain, matrix) in enumerate(zip(self.design.chains, self.matrices, strict=True)):
            if number == 0 or chain.term.predictor != "skill":
                values = np.asarray(variables[chain.term.variable], float)
                rows = rows + matrix @ (values - NEWCOMER_RATING * (number == 0))
        return rows
