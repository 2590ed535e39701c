"""The terms that users make from their log's columns, with priors scaled to each column."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.records.columns import find, levels_of, no_such_column, numbers_of, with_columns
from foosrank_pp.records.logs import Column, Games, Log, Placings
from foosrank_pp.specs.design import POSITION, TEAM_SIZE, loadings, member_levels
from foosrank_pp.specs.model import Model
from foosrank_pp.specs.priors import Prior, log_normal
from foosrank_pp.specs.registry import PARAMETERS, TERMS
from foosrank_pp.specs.terms import Effect, Latent, Measurement, Parameter, Sharpness, Term
from foosrank_pp.support.arrays import Floats, row_of_item
from foosrank_pp.support.errors import InputError, counted

# A column's typical value is worth about this many points, a priori.
_TYPICAL_EFFECT = 150.0
_KNOTS = (0.02, 0.25, 0.5, 0.75, 0.98)
_MOST_COEFFICIENTS, _MOST_OFFSETS = 30, 200
_TAKEN = {
    *PARAMETERS, *(term.name for term in TERMS), "pairs", "start", "newcomers", "experience",
    "skill", "rating", "relative", "outcome",
    "observed", "player", "node", "game", "member", "entrant", "team", "chain", "draw", "path", "debut",
    "days_away", "games_before", "at_home", "target", "cap", "winning_margin", "power",
}  # fmt: skip


def split_name(given: str) -> tuple[str, tuple[str, ...]]:
    """ "age=home_years,away_years" as the name and its headers."""
    name, _, headers = given.partition("=")
    return name.strip(), tuple(header.strip() for header in headers.split(",") if header.strip())


def keep_columns[Kind: Log](
    log: Kind, headers: Mapping[str, Sequence[str]], wanted_by: Mapping[str, str]
) -> Kind:
    """The log with the model's columns, under the model's names for them, and no others."""
    found = []
    for name, listed in headers.items():
        if column := find(log, name, listed):
            found.append((name, *column))
        elif name not in (POSITION, TEAM_SIZE):
            raise no_such_column(log, name, listed, wanted_by.get(name, "The model"))
    return with_columns(log, found)


@dataclass
class ColumnTerms:
    """Makes the terms for one log, and collects what the user should be told about them."""

    log: Log
    moves: bool
    """Whether the log spans time enough for anything to drift."""
    notes: list[str]
    warnings: list[str]
    _names: set[str] = field(default_factory=set)

    def of(self, model: Model) -> list[Term]:
        makers: dict[str, Callable[[str, str], Term]] = {
            "effect": self._effect,
            "curve": self._curve,
            "skill_by": self._skill_by,
            "group": self._group,
            "sharpness": self._sharpness,
            "margin": self._margin,
        }
        self._names = {term.name for term in model.listed("own_terms")}
        asked = dict.fromkeys((setting, split_name(given)[0]) for setting, given in model.named_columns())
        terms = [
            makers[setting](self._name(column, setting), column)
            for setting, column in asked
            if setting in makers
        ]
        return terms + ([self._pairs()] if model.pairs else [])

    def _name(self, column: str, setting: str) -> str:
        """A name that PyMC and netCDF accept, and that nothing else in the model has."""
        name = re.sub(r"[/:\s]+", "_", column)
        linear = setting == "effect"
        if name in self._names or (name in _TAKEN and (linear or name in {t.name for t in TERMS})):
            name = f"{name}_{setting}"
        self._names.add(name)
        return name

    def _column(self, column: str) -> tuple[Column, bool]:
        by_side = column in self.log.side_columns
        return (self.log.side_columns if by_side else self.log.game_columns)[column], by_side

    def _blanks(self, column: str, values: Column, rule: str) -> None:
        blanks = np.count_nonzero(pd.isna(values))
        if blanks == len(values):
            raise InputError(f"The column {column!r} is blank throughout. Fill it in, or leave it out.")
        if blanks:
            self.notes.append(f"{column} has {counted(blanks, 'blank')}, {rule}.")

    def _contrast(self, column: str, numbers: Floats, by_side: bool) -> Floats:
        """What sets the sides of each game apart."""
        log = self.log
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
        self._suspect_leak(column, contrast)
        return contrast

    def _suspect_leak(self, column: str, contrast: Floats) -> None:
        log = self.log
        if isinstance(log, Games):
            result = log.result.astype(float)
        else:
            assert isinstance(log, Placings)
            places = pd.Series(log.places, dtype=float).groupby(row_of_item(log.game_starts))
            result = places.rank(ascending=False).to_numpy(float) - places.rank().to_numpy(float)
        # Both ways round, so that a log which lists the winner first is judged like any other.
        if isinstance(log, Games) and column in log.side_columns:
            contrast, result = np.append(contrast, -contrast), np.append(result, -result)
        ranks, won = pd.Series(contrast[result != 0]).rank().to_numpy(), result[result != 0] > 0
        if min(won.sum(), (~won).sum()) >= 10:
            share = (ranks[won].mean() - (won.sum() + 1) / 2) / (~won).sum()
            if max(share, 1 - share) >= 0.9:
                self.warnings.append(
                    f"{column} all but gives away the result: it tells winners from losers "
                    f"{max(share, 1 - share):.0%} of the time. If it is known only after the game, "
                    "ratings and "
                    "forecasts that use it mean nothing; use it as a `margin` instead."
                )

    def _effect(self, name: str, column: str) -> Term:
        values, by_side = self._column(column)
        numeric = pd.to_numeric(pd.Series(values), errors="coerce").notna().sum()
        # A column of numbers with a slip in it is an error, not hundreds of levels.
        if numeric <= pd.notna(values).sum() / 2:
            return self._levels(name, column)
        numbers = numbers_of(self.log, column)
        self._blanks(column, numbers, "taken as the column's mean" if by_side else "taken as 0")
        blank = float(np.nanmean(numbers)) if by_side else 0.0
        contrast = self._contrast(column, np.nan_to_num(numbers, nan=blank), by_side)
        prior = Prior(0, _rounded(_TYPICAL_EFFECT / np.sqrt(np.mean(contrast[contrast != 0] ** 2))))
        whose = "" if by_side else " by side A"
        return Effect(
            name=name,
            kind="covariate",
            formula=f"{name} × {self._of_sides(column, by_side)}",
            parameters=(Parameter(name, prior, f"points gained{whose} for each unit of {column}"),),
            column=column,
            constants={"blank": blank},
        )

    def _of_sides(self, text: str, by_side: bool) -> str:
        return f"({text} of A − {text} of B)" if by_side and isinstance(self.log, Games) else text

    def _distinct(self, column: str, most: int, instead: str) -> list[str]:
        """The column's levels, commonest first."""
        counts = pd.Series(levels_of(self._column(column)[0])).value_counts().sort_index()
        if len(counts) > most:
            raise InputError(
                f"{column!r} has {len(counts):,} values, and at most {most} are handled. {instead}"
            )
        return [str(level) for level in counts.sort_values(ascending=False, kind="stable").index]

    def _levels(self, name: str, column: str) -> Term:
        values, by_side = self._column(column)
        self._blanks(column, values, "which get no effect")
        levels = sorted(self._distinct(column, _MOST_COEFFICIENTS, "Use `group` for so many."))
        self._contrast(column, pd.factorize(levels_of(values), sort=True)[0] + 1.0, by_side)
        return Effect(
            name=name,
            kind="levels",
            formula=self._of_sides(f"{name}[value]", by_side),
            parameters=_by_level(name, levels, Prior(0, _TYPICAL_EFFECT), f"points gained where {column} is"),
            column=column,
            constants={"levels": levels},
        )

    def _curve(self, name: str, column: str) -> Term:
        numbers, by_side = numbers_of(self.log, column), self._column(column)[1]
        self._blanks(column, numbers, "taken as the column's median")
        knots = np.unique(np.nanquantile(numbers, _KNOTS, method="nearest")).tolist()
        if len(knots) < 3:
            raise InputError(f"{column!r} has too few distinct values for a curve. Use `effect` for it.")
        middle = float(np.nanquantile(numbers, 0.5, method="nearest"))
        self._contrast(column, np.nan_to_num(numbers, nan=middle), by_side)
        heights = [f"{knot:.8g}" for knot in knots if knot != middle]
        meaning = f"points gained against {column} {middle:g}, at"
        return Effect(
            name=name,
            kind="curve",
            formula=self._of_sides(f"spline({column})", by_side),
            parameters=_by_level(name, heights, Prior(0, _TYPICAL_EFFECT), meaning),
            column=column,
            constants={"knots": knots, "middle": middle},
        )

    def _offsets(self, name: str, spread: Parameter, **more: Any) -> Latent:
        more = {"parameters": (spread,), "period": None} | more
        return Latent(
            **more,
            name=name,
            kind="walk",
            variable=f"{name}_offset",
            current=f"current_{name}_offset",
        )

    def _skill_by(self, name: str, column: str) -> Term:
        levels = member_levels(self.log, column)
        if column in {*self.log.game_columns, *self.log.side_columns}:
            self._blanks(column, self._column(column)[0], "which get no offset")
            self._distinct(column, _MOST_OFFSETS, "Merge them into fewer, or use `curve`.")
        if pd.Series(levels).nunique() < 2:
            raise InputError(f"Skill cannot differ by {column}: the log has fewer than two values of it.")
        spread = Parameter(
            f"{name}_spread",
            log_normal(60, 0.9),
            f"how far a player's skill typically differs by {column}",
            "spread",
            question=f"by {column}",
        )
        return self._offsets(
            name, spread, keys="player and level", column=column, formula=f"{name}[player, value]"
        )

    def _pairs(self) -> Term:
        meaning = "how far a partnership typically differs from its players' average"
        spread = Parameter(
            "pair_spread", log_normal(50, 0.9), meaning, "spread", question="between partnerships"
        )
        term = self._offsets("pairs", spread, keys="pair", formula="pairs[partners]")
        if len(loadings(self.log, term).key) == 0:
            raise InputError("`pairs` needs teams, and every side in this log is one player.")
        return term

    def _group(self, name: str, column: str) -> Term:
        values, by_side = self._column(column)
        self._blanks(column, values, "which belong to no group")
        if not (by_side and isinstance(self.log, Games)):
            self._contrast_exists(column, by_side)
        spread = Parameter(
            f"{name}_spread", log_normal(200, 0.7), f"how far each {column} typically differs", "spread"
        )
        meaning = f"how far the worth of a {column} typically moves in a day"
        drift = (Parameter(f"{name}_drift", log_normal(5, 1), meaning, "drift"),) if self.moves else ()
        formula = self._of_sides(f"{name}[value, t]" if self.moves else f"{name}[value]", by_side)
        more = {"parameters": (spread, *drift), "period": "as skill" if self.moves else None}
        return self._offsets(name, spread, keys="level", column=column, formula=formula, **more)

    def _contrast_exists(self, column: str, by_side: bool) -> None:
        codes = pd.factorize(levels_of(self._column(column)[0]))[0] + 1.0
        replace(self, warnings=[])._contrast(column, codes, by_side)

    def _sharpness(self, name: str, column: str) -> Term:
        values, by_side = self._column(column)
        if by_side:
            raise InputError(
                f"`sharpness` needs one value for a whole game, but {column!r} has one for each side."
            )
        usual, *others = self._distinct(column, _MOST_COEFFICIENTS, "Merge them into fewer.") or [""]
        self._blanks(column, values, f"taken as {usual}")
        if not others:
            raise InputError(f"{column!r} is always {usual}, so there is no sharpness to compare.")
        meaning = f"how many times more skill counts than where {column} is {usual}, where it is"
        factors = _by_level(name, sorted(others), log_normal(1, 0.4), meaning)
        return Sharpness(
            name=name,
            kind="sharpness",
            formula=f"{name}[value]",
            parameters=tuple(replace(factor, points=0) for factor in factors),
            column=column,
            constants={"levels": sorted(others), "usual": usual},
        )

    def _margin(self, name: str, column: str) -> Term:
        if not (isinstance(self.log, Games) and self._column(column)[1]):
            raise InputError(
                f"`margin` needs two-sided games and a pair of columns, as in {column}=COL,COL; "
                f"{column!r} is a single one."
            )
        a, b = numbers_of(self.log, column).reshape(-1, 2).T
        self._blanks(column, a + b, "so those games are not measured by it")
        size = _rounded(np.sqrt(np.nanmean((a - b) ** 2 / np.maximum(abs(a) + abs(b), 1e-300))))
        if size == 0:
            raise InputError(f"{column!r} is the same for both sides of every game, so it measures nothing.")
        x, y = self.log.score_a, self.log.score_b
        lead = np.sqrt(np.mean((x - y) ** 2 / np.maximum(x + y, 1e-300))) or 1.0
        return Measurement(
            name=name,
            kind="measurement",
            formula=(
                f"{column}: (a − b) / √(a + b) ~ Normal({name}_slope × difference + {name}_carry × the same "
                f"of the score, {name}_noise)"
            ),
            column=column,
            parameters=(
                Parameter(
                    f"{name}_slope",
                    Prior(0, _rounded(size / 200)),
                    f"lead in {column} for a point of skill",
                    "slope",
                    -1,
                ),
                Parameter(
                    f"{name}_carry",
                    Prior(0, _rounded(size / lead)),
                    f"lead in {column} that comes with a lead in the score",
                    "carry",
                    0,
                ),
                Parameter(f"{name}_noise", log_normal(size, 0.7), f"luck in {column}", "noise", 0),
            ),
        )


def _by_level(name: str, levels: Sequence[str], prior: Prior, meaning: str) -> tuple[Parameter, ...]:
    """One parameter for each level, which is its role."""
    safe = [re.sub(r"[/:]", "_", level) for level in levels]
    safe = safe if len(set(safe)) == len(safe) else [f"{text} {number}" for number, text in enumerate(safe)]
    return tuple(
        Parameter(f"{name}[{text}]", prior, f"{meaning} {level}", level)
        for text, level in zip(safe, levels, strict=True)
    )


def _rounded(number: float) -> float:
    return float(f"{number:.2g}")
