"""A fit's forecast on the log's last day, taken apart into parts that add up, for use without the fit.

What a column does is found by asking the forecaster about two unknown players, so no term is known here by
name. A user's own terms are left out.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import levels_of, with_columns
from foosrank_pp.games.logs import Column
from foosrank_pp.games.timeline import Label
from foosrank_pp.model.endings import ending_for
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.forecasts.fixtures import unplayed
from foosrank_pp.results.forecasts.prospects import Prospect, prospect_of
from foosrank_pp.support.arrays import Floats, Integers

# No name has a space at its end.
_STRANGERS = ("a ", "b ", "c ")
_HALVINGS = 6


@dataclass(frozen=True, eq=False)
class KeyedDraws:
    """A latent term whose keys are players with a level, or partnerships."""

    column: str | None
    labels: tuple[Label, ...]
    draws: Floats
    unseen: float
    """The variance of a key that the log lacks."""


@dataclass(frozen=True, eq=False)
class Condition:
    """A column of a fixture. For each of its values, draws of what it adds to a side and of its sharpness."""

    name: str
    by_side: bool
    values: list[Any]
    """Every level as text, or ascending numbers between and beyond which the effect is linear."""
    points: Floats
    factors: Floats


@dataclass(frozen=True, eq=False)
class Parts:
    fit: Fit

    def _prospect(
        self, games: int, given: dict[str, Column] | None = None, neutral: bool = True, size_b: int = 1
    ) -> Prospect:
        fit, sides = self.fit, [_STRANGERS[:1], _STRANGERS[1 : 1 + size_b]]
        columns: list[tuple[str, Column, bool]] = []
        for name in fit.conditions:
            by_side = name in fit.games.side_columns
            columns.append((name, (given or {}).get(name, np.full(games * (1 + by_side), np.nan)), by_side))
        fixtures = unplayed(fit.games, sides * games, [fit.day()] * games, [neutral] * games)
        return prospect_of(fit, with_columns(fixtures, columns), own_terms=False).two_sided(fit.games)

    def _added(self, prospect: Prospect) -> Floats:
        return prospect.draws[:, : prospect.factor.shape[1]] - self._prospect(1).draws[:, :1]

    def home(self) -> Floats:
        return self._added(self._prospect(1, neutral=False))

    def short_handed(self) -> Floats:
        """What being a player short adds."""
        return self._added(self._prospect(1, size_b=2))

    def conditions(self) -> list[Condition]:
        found, log = [], self.fit.games
        for name in self.fit.conditions:
            terms = [term for term in self.fit.specification.terms if term.column == name]
            if not terms:
                continue
            by_side = name in log.side_columns
            seen = (log.side_columns if by_side else log.game_columns)[name]
            has_levels = any(term.has_levels for term in terms)
            values = (
                np.unique(pd.Series(levels_of(seen)).dropna().to_numpy(object)) if has_levels else _grid(seen)
            )
            cells = np.full((len(values), 1 + by_side), None if has_levels else np.nan)
            cells[:, 0] = values
            prospect = self._prospect(len(values), {name: cells.ravel()})
            found.append(Condition(name, by_side, values.tolist(), self._added(prospect), prospect.factor))
        return found

    def offsets(self) -> list[KeyedDraws]:
        found, fit = [], self.fit
        for number, chain in enumerate(fit.design.chains):
            if chain.term.keys in ("player and level", "pair") and not chain.term.transient:
                unseen = fit.playing_state([(number, [_STRANGERS[:2]])], fit.day())[1].item()
                draws = fit.draws(chain.term.current)
                found.append(KeyedDraws(chain.term.column, chain.timeline.labels, draws, unseen))
        return found

    @cached_property
    def paces(self) -> Floats:
        """Draws of what each player adds to a game's total, as a whole side."""
        terms = [chain.term for chain in self.fit.design.chains]
        own = [self.fit.draws(t.current) for t in terms if (t.predictor, t.keys) == ("total", "player")]
        return sum(own, np.zeros((1, len(self.fit.games.players))))

    @cached_property
    def _outcome_draws(self) -> dict[str, Floats]:
        prospect, level = self._prospect(1), 2 * self.paces.mean(axis=1)
        # The league's pace trades off against the base rate, so the two keep their draws together.
        total = prospect.draws[:, 1] + level - level.mean()
        return {
            name: np.ravel(value) + 0 * total for name, value in {**prospect.values, "total": total}.items()
        }

    @cached_property
    def outcome_doubts(self) -> Floats:
        """Draws of the outcome's own parameters, as uncorrelated columns of unit variance."""
        draws = np.column_stack(list(self._outcome_draws.values()))
        draws = draws[:, draws.std(axis=0) > 1e-9]
        return np.asarray(np.linalg.qr(draws - draws.mean(axis=0))[0] * np.sqrt(len(draws)))

    @cached_property
    def _cells(self) -> list[Integers]:
        """The draws, halved again and again along those columns. Each cell stands in by its mean."""
        doubts = self.outcome_doubts
        cells: list[Integers] = [np.arange(len(doubts))]
        for column in islice(cycle(doubts.T), min(_HALVINGS, len(doubts).bit_length() - 1)):
            cells = [half for cell in cells for half in np.array_split(cell[column[cell].argsort()], 2)]
        return cells

    def chances(self, differences: Floats, pace: float) -> tuple[Floats, Floats]:
        """Rows of the chances of a win, a draw and a loss; and their slopes in each of `outcome_doubts`."""
        outcome, each = self.fit.specification.outcome, []
        ending = ending_for(self.fit.games, self.fit.specification)
        for cell in self._cells:
            values = {name: float(own[cell].mean()) for name, own in self._outcome_draws.items()}
            each.append(outcome.results(differences, values | {"total": values["total"] + pace}, ending))
        centres = np.array([self.outcome_doubts[cell].mean(axis=0) for cell in self._cells])
        return np.mean(each, axis=0), np.tensordot(np.linalg.pinv(centres), each, 1)


def _grid(seen: Column) -> Floats:
    numbers = pd.to_numeric(pd.Series(seen)).dropna().to_numpy(float)
    reach = np.ptp(numbers) / 10 or 1.0
    even = np.linspace(numbers.min() - reach, numbers.max() + reach, 13)
    return np.unique([*np.quantile(numbers, np.linspace(0, 1, 33), method="nearest"), *even])
