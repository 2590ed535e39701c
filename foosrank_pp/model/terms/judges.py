"""Each judge leans to one slot, and follows skill more or less sharply than the average one.

Leanings are Normal(side, spread²). Sharpness is a factor on the difference, normal about 1 and centred over
the votes, so that a careless judge has one near 0 and ratings keep the scale of all votes together. The
factors' sd is set by empirical Bayes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from foosrank_pp.games.columns import level_codes
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, data, pm, pt
from foosrank_pp.model.terms.base import Levels, Sharpness, Term
from foosrank_pp.model.terms.columns import FromColumn, TermColumn
from foosrank_pp.model.terms.offsets import Offsets
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_SCATTER = log_normal(0.3, 0.8)


@dataclass(frozen=True, kw_only=True)
class Leanings(Offsets):
    in_forecasts = False

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        header, name = column.header, f"{column.name}_leaning"
        if column.by_side or not isinstance(column.log, Games):
            raise InputError(f"`judge` needs two-sided games, and one value of {header!r} for each game.")
        column.note_blanks("taken as the average judge")
        meaning = f"how far each {header} typically differs in favouring the first slot"
        spread = Parameter(f"{name}_spread", log_normal(40, 0.9), meaning, points=1)
        return cls(
            name=name,
            column=header,
            formula=f"{name}[value]",
            parameters=(spread,),
            keys="level",
            static=True,
        )

    @property
    def meaning(self) -> str:
        return f"points by which each {self.column} favours the first slot, beyond what all do"


@dataclass(frozen=True, kw_only=True)
class Judges(FromColumn, Sharpness):
    levels: tuple[str, ...]
    estimates: tuple[float, ...]
    errors: tuple[float, ...]
    """Each factor's normal approximation. The reference holds factors at these; MCMC only starts from
    them."""
    scatter: float

    in_forecasts, has_levels = False, True

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        levels, name = tuple(sorted(column.distinct(10**6, ""))), f"{column.name}_sharpness"
        if len(levels) < 2:
            raise InputError(f"{column.header!r} has only one value, so there are no judges to compare.")
        return cls(
            name=name,
            column=column.header,
            formula=f"{name}[value]",
            parameters=(),
            levels=levels,
            estimates=(1.0,) * len(levels),
            errors=(_SCATTER.centre,) * len(levels),
            scatter=_SCATTER.centre,
        )

    @property
    def vectors(self) -> Mapping[str, tuple[Floats, Floats]]:
        return {self.name: (np.array(self.estimates), np.array(self.errors))}

    @property
    def starts(self) -> Mapping[str, Floats]:
        return {f"{self.name}_raw": (np.array(self.estimates) - 1) / self.errors}

    def _shares(self, games: Log) -> Floats:
        votes = np.bincount(
            level_codes(games, str(self.column), self.levels) + 1, games.repeats, len(self.levels) + 1
        )[1:]
        return np.asarray(votes / votes.sum())

    def declare(self, games: Log, parameters: Values) -> Symbolic:
        pm.modelcontext(None).add_coord(judge := f"{self.name}_key", self.levels)
        # In units of its own error, a busy judge's factor is as easy to sample as a rare one's.
        unit = data(f"{self.name}_unit", np.array(self.errors), judge)
        excess = unit * pm.Normal(
            f"{self.name}_raw", 0, data(f"{self.name}_scatter", self.scatter) / unit, dims=judge
        )
        mean = pt.sum(data(f"{self.name}_share", self._shares(games), judge) * excess)
        factors = pm.Deterministic(self.name, 1 + excess - mean, dims=judge)
        codes = level_codes(games, str(self.column), self.levels)
        return pt.where(
            data(f"{self.name}_known", codes >= 0, "game"),
            factors[data(f"{self.name}_code", np.maximum(codes, 0), "game")],
            1.0,
        )

    def factor(self, games: Log, values: Values) -> Floats:
        return np.append(values.get(self.name, self.estimates), 1.0)[
            level_codes(games, str(self.column), self.levels)
        ]

    def refitted(self, games: Log, difference: Floats, slope: Floats, curvature: Floats) -> Self:
        """One Newton step on each factor, under the scatter that makes those steps likeliest."""
        codes, size = level_codes(games, str(self.column), self.levels) + 1, len(self.levels) + 1
        score, information = (
            np.bincount(codes, part, size)[1:] for part in (slope * difference, curvature * difference**2)
        )
        score += information * (np.array(self.estimates) - 1)
        grid = np.linspace(-4, 2.5, 66)
        variances = _SCATTER.value(grid)[:, None] ** 2
        shrink = 1 + variances * information
        best = int(np.argmax((score**2 * variances / shrink - np.log(shrink)).sum(axis=1) - grid**2))
        variance = variances[best] / shrink[best]
        estimates = 1 + variance * score - self._shares(games) @ (variance * score)
        return replace(
            self,
            estimates=tuple(estimates.round(4).tolist()),
            errors=tuple(np.sqrt(variance).round(6).tolist()),
            scatter=round(float(variances[best, 0]) ** 0.5, 4),
        )

    def table(self, draws: Floats) -> Levels:
        meaning = f"how closely each {self.column} follows skill: 1 is usual, and 0 is careless"
        return Levels(self.levels, draws, meaning, 1.0)
