"""What the terms that users make from their log's columns share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import levels_of, numbers_of
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.model.parameters import Parameter
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.terms.base import Term
from foosrank_pp.support.arrays import Floats, row_of_item
from foosrank_pp.support.errors import InputError, counted

TYPICAL_EFFECT = 150.0
"""A column's typical value is worth about this many points, a priori."""


@dataclass(frozen=True, eq=False)
class TermColumn:
    """One of a log's columns, or a pair, as a term is made from it."""

    log: Log
    header: str
    name: str
    """For the term: one that PyMC and netCDF accept, and that nothing else in the model has."""
    spans_time: bool
    notes: list[str]

    @property
    def by_side(self) -> bool:
        return self.header in self.log.side_columns

    @property
    def values(self) -> Any:
        return (self.log.side_columns if self.by_side else self.log.game_columns)[self.header]

    @property
    def numbers(self) -> Floats:
        return numbers_of(self.log, self.header)

    @property
    def codes(self) -> Floats:
        return np.asarray(pd.factorize(levels_of(self.values), sort=True)[0] + 1.0)

    def of_sides(self, text: str) -> str:
        return f"({text} of A − {text} of B)" if self.by_side and isinstance(self.log, Games) else text

    def note_blanks(self, rule: str, values: Any = None) -> None:
        column, values = self.header, self.values if values is None else values
        blanks = np.count_nonzero(pd.isna(values))
        if blanks == len(values):
            raise InputError(f"The column {column!r} is blank throughout. Fill it in, or leave it out.")
        if blanks:
            self.notes.append(f"{column} has {counted(blanks, 'blank')}, {rule}.")

    def contrast(self, numbers: Floats) -> Floats:
        """What sets the sides of each game apart."""
        log, column, by_side = self.log, self.header, self.by_side
        if not isinstance(log, Games):
            if not by_side:
                raise InputError(
                    f"{column!r} is the same for all entrants of an event, so it cannot affect their order. "
                    "Use `skill_by` or `sharpness` for it."
                )
            event = row_of_item(log.game_starts)
            contrast: Floats = numbers - (np.bincount(event, numbers) / np.bincount(event))[event]
        elif not by_side and not log.result.min() < 0 < log.result.max():
            raise InputError(
                f"{column!r} is a single column, so it would favour side A; but one side never loses, so the "
                f"log probably lists the winner first. Give a pair of columns, as in {column}=COL,COL."
            )
        else:
            contrast = numbers[::2] - numbers[1::2] if by_side else numbers
        if np.abs(contrast).max() < 1e-12:
            raise InputError(f"{column!r} never sets the sides apart, so its effect cannot be learned.")
        return contrast

    def distinct(self, most: int, instead: str) -> list[str]:
        """The column's levels, commonest first."""
        counts = pd.Series(levels_of(self.values)).value_counts().sort_index()
        if len(counts) > most:
            raise InputError(
                f"{self.header!r} has {len(counts):,} values, and at most {most} are handled. {instead}"
            )
        return [str(level) for level in counts.sort_values(ascending=False, kind="stable").index]


@dataclass(frozen=True, kw_only=True)
class FromColumn(Term):
    """Its priors are scaled to its column, and saved with it."""

    name: str
    column: str | None
    formula: str
    parameters: tuple[Parameter, ...]

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        raise NotImplementedError

    def cells(self, games: Log) -> Any:
        return {**games.game_columns, **games.side_columns}[str(self.column)]


def by_level(
    name: str, levels: Sequence[str], prior: Prior, meaning: str, **more: Any
) -> tuple[Parameter, ...]:
    safe = [re.sub(r"[/:]", "_", level) for level in levels]
    safe = safe if len(set(safe)) == len(safe) else [f"{text} {number}" for number, text in enumerate(safe)]
    return tuple(
        Parameter(f"{name}[{text}]", prior, f"{meaning} {level}", required=True, **more)
        for text, level in zip(safe, levels, strict=True)
    )


def rounded(number: float) -> float:
    return float(f"{number:.2g}")
