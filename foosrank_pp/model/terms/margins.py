"""A second measurement of a game, such as games won or shots on target (after Ingram, 2021).

Its lead, (a − b) / √(a + b), is normal about slope × difference + carry × the score's own lead. The second
part stops one performance from being counted twice.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foosrank_pp.games.logs import Games
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import Prior, log_normal
from foosrank_pp.model.symbols import Symbolic, pm
from foosrank_pp.model.terms.base import Measurement, Term, normal_factor
from foosrank_pp.model.terms.columns import FromColumn, TermColumn, rounded
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError


def _lead(a: Floats, b: Floats) -> Floats:
    return np.asarray((a - b) / np.sqrt(np.maximum(abs(a) + abs(b), 1e-300)))


def _twin_lead(a: Floats, b: Floats) -> Floats:
    size = np.sqrt(np.abs(a) + np.abs(b))
    return np.asarray(np.divide(a - b, size, out=0 * size, where=size > 0))


@dataclass(frozen=True, kw_only=True)
class SecondMargin(FromColumn, Measurement):
    @classmethod
    def of(cls, column: TermColumn) -> Term:
        name, header, log = column.name, column.header, column.log
        if not (isinstance(log, Games) and column.by_side):
            raise InputError(
                f"`margin` needs two-sided games and a pair of columns, as in {header}=COL,COL; "
                f"{header!r} is a single one."
            )
        a, b = column.numbers.reshape(-1, 2).T
        column.note_blanks("so those games are not measured by it", a + b)
        if (size := rounded(np.sqrt(np.nanmean(_lead(a, b) ** 2)))) == 0:
            raise InputError(f"{header!r} is the same for both sides of every game, so it measures nothing.")
        lead = np.sqrt(np.mean(_lead(log.score_a, log.score_b) ** 2)) or 1.0
        return cls(
            name=name,
            column=header,
            formula=(
                f"{header}: (a − b) / √(a + b) ~ Normal({name}_slope × difference + {name}_carry × the same "
                f"of the score, {name}_noise)"
            ),
            parameters=(
                Parameter(
                    f"{name}_slope",
                    Prior(0, rounded(size / 200)),
                    f"lead in {header} for a point of skill",
                    points=-1,
                ),
                Parameter(
                    f"{name}_carry",
                    Prior(0, rounded(size / lead)),
                    f"lead in {header} that comes with a lead in the score",
                ),
                Parameter(f"{name}_noise", log_normal(size, 0.7), f"luck in {header}", required=True),
            ),
        )

    def observed(self, games: Games) -> Floats:
        return _lead(*self.numbers(games).T)

    def with_observed(self, games: Games, drawn: Floats) -> Games:
        """Each game keeps its total where that is possible."""
        total = np.maximum(abs(self.numbers(games)).sum(axis=1), drawn**2)
        pair = np.column_stack([total + sign * drawn * np.sqrt(total) for sign in (1, -1)]) / 2
        return replace(games, side_columns={**games.side_columns, str(self.column): pair.ravel()})

    def conditions(self, games: Games) -> dict[str, Floats]:
        return {"score_lead": _lead(games.score_a, games.score_b)}

    def _normal(self, given: Values) -> tuple[Any, Any]:
        slope, carry, noise = self.coefficients(given)
        return slope * given["difference"] + carry * given["score_lead"], noise

    def logp(self, observed: Symbolic, given: Values) -> Symbolic:
        return pm.logp(pm.Normal.dist(*self._normal(given)), observed)

    def draw(self, rng: np.random.Generator, given: Values) -> Floats:
        return np.asarray(rng.normal(*self._normal(given)))

    def gaussian(self, games: Games, values: Values) -> Floats:
        slope, carry, noise = self.coefficients(values)
        return normal_factor(
            _twin_lead(*self.numbers(games).T) - carry * _twin_lead(games.score_a, games.score_b),
            slope,
            noise,
        )
