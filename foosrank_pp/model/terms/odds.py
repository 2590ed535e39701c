"""Bookmakers' odds on past games, as a second measurement of skill.

The log of the ratio of the two sides' chances is normal about slope × difference. The bookmaker's margin and
the chance of a draw cancel in that ratio.
"""

from dataclasses import dataclass, replace

import numpy as np

from foosrank_pp.games.columns import are_decimal_odds
from foosrank_pp.games.logs import Games
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, pm
from foosrank_pp.model.terms.base import Measurement, Term, normal_factor
from foosrank_pp.model.terms.columns import FromColumn, TermColumn
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Odds(FromColumn, Measurement):
    decimal: bool
    """Whether the columns hold decimal odds, and not probabilities."""

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        name, header, log = column.name, column.header, column.log
        if not isinstance(log, Games):
            raise InputError("`odds` needs two-sided games.")
        figures = column.numbers.reshape(len(log), -1).T
        column.note_blanks("so those games are not measured by it", figures.sum(axis=0))
        return cls(
            name=name,
            column=header,
            formula=f"{header}: ln(A's chance / B's) ~ Normal({name}_slope × difference, {name}_noise)",
            parameters=(
                Parameter(
                    f"{name}_slope",
                    log_normal(0.005, 0.5),
                    f"log odds in {header} for a point of skill",
                    points=-1,
                    required=True,
                ),
                Parameter(
                    f"{name}_noise",
                    log_normal(0.2, 0.8),
                    f"how far the log odds in {header} typically stray from the ratings",
                    required=True,
                ),
            ),
            decimal=are_decimal_odds(log, header, figures, certain=False),
        )

    def observed(self, games: Games) -> Floats:
        figures = self.numbers(games)
        a, b = figures.T if figures.ndim == 2 else (figures, 1 - figures)
        return np.asarray(np.log(b / a if self.decimal else a / b))

    def with_observed(self, games: Games, drawn: Floats) -> Games:
        chances, name = 1 / (1 + np.exp(np.clip(np.outer(drawn, [-1, 1]), -300, 300))), str(self.column)
        if not self.is_paired(games):
            return replace(games, game_columns={**games.game_columns, name: chances[:, 0]})
        return replace(
            games,
            side_columns={**games.side_columns, name: (1 / chances if self.decimal else chances).ravel()},
        )

    def logp(self, observed: Symbolic, given: Values) -> Symbolic:
        slope, noise = self.coefficients(given)
        return pm.logp(pm.Normal.dist(slope * given["difference"], noise), observed)

    def draw(self, rng: np.random.Generator, given: Values) -> Floats:
        slope, noise = self.coefficients(given)
        return np.asarray(rng.normal(slope * given["difference"], noise))

    def gaussian(self, games: Games, values: Values) -> Floats:
        return normal_factor(self.observed(games), *self.coefficients(values))
