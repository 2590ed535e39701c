"""A factor on the whole difference for each value of a column; 1 for its commonest (Ingram, 2021)."""

from dataclasses import dataclass

import numpy as np

from foosrank_pp.games.columns import level_codes, levels_of
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, data, row_dim
from foosrank_pp.model.terms.base import Levels, Sharpness, Term
from foosrank_pp.model.terms.columns import FromColumn, TermColumn, by_level
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_MOST_LEVELS = 30


@dataclass(frozen=True, kw_only=True)
class Factors(FromColumn, Sharpness):
    levels: tuple[str, ...]
    usual: str

    has_levels = True

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        header = column.header
        if column.by_side:
            raise InputError(
                f"`sharpness` needs one value for a whole game, but {header!r} has one for each side."
            )
        usual, *others = column.distinct(_MOST_LEVELS, "Merge them into fewer, or use `judge`.") or [""]
        column.note_blanks(f"taken as {usual}")
        if not others:
            raise InputError(f"{header!r} is always {usual}, so there is no sharpness to compare.")
        meaning = f"how many times more skill counts than where {header} is {usual}, where it is"
        return cls(
            name=column.name,
            column=header,
            formula=f"{column.name}[value]",
            parameters=by_level(column.name, sorted(others), log_normal(1, 0.4), meaning),
            levels=tuple(sorted(others)),
            usual=usual,
        )

    def declare(self, games: Log, parameters: Values) -> Symbolic:
        found = levels_of(self.cells(games))
        found = found if isinstance(games, Games) else np.repeat(found, np.diff(games.game_starts))
        return 1 + sum(
            (factor - 1) * data(f"{self.name}_level_{number}", 1.0 * (found == level), row_dim(games))
            for number, (factor, level) in enumerate(
                zip(self.coefficients(parameters), self.levels, strict=True)
            )
        )

    def factor(self, games: Log, values: Values) -> Floats:
        factors = np.hstack(np.broadcast_arrays(*self.coefficients(values), 1.0))
        return factors[..., level_codes(games, str(self.column), self.levels)]

    def table(self, draws: Floats) -> Levels:
        meaning = self.parameters[0].meaning.removesuffix(self.levels[0]) + "…"
        return Levels([self.usual, *self.levels], np.column_stack([np.ones(len(draws)), draws]), meaning, 1.0)
