"""From beliefs about the chains to the differences and totals of games that are asked about."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from foosrank_pp.forecasting.games import ending_for, spread_out
from foosrank_pp.model.design import Design, Loadings, loadings, row_count, row_of_side
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.reading import name_key, split_team
from foosrank_pp.reading.table import cell_text
from foosrank_pp.records.logs import Games, Log
from foosrank_pp.records.timeline import Label
from foosrank_pp.reference.filters.fields import symmetric_root
from foosrank_pp.reference.predictors import game_columns, sharpness, weighted_sum
from foosrank_pp.results.beliefs import Belief, Beliefs, as_columns, side_by_side
from foosrank_pp.results.fixtures import Given, unplayed, with_conditions, with_given, with_table
from foosrank_pp.results.questions import Date, Team, members_of, unknown_player
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_GAMES_AT_ONCE = 250


class Prospect(NamedTuple):
    """The rows of one day's fixtures: each difference (or strength) before its sharpness, then each total."""

    draws: Floats
    loads: sparse.csr_array
    """From the keys, whose `noise` is still to be added."""
    noise: Floats
    keys: list[tuple[int, Label]]
    factor: Floats
    values: Values
    """The outcome's parameters: numbers, or a row for each draw and perhaps a column for each game."""

    def _at(self, game: int, picked: Any) -> dict[str, Any]:
        shape = self.factor.shape
        return {
            name: np.broadcast_to(value, shape)[picked, game] if np.ndim(value) else value
            for name, value in self.values.items()
        }

    def each(self) -> Iterator[tuple[Floats, Values]]:
        """For each game, equally likely differences, and the outcome's values that go with each."""
        games = self.factor.shape[1]
        for game in range(games):
            loads = self.loads[[game, games + game]]
            (dd, dt), (_, tt) = loads @ (loads @ self.noise).T
            lead, total = self.draws[:, game], self.draws[:, games + game]
            spread = spread_out(lead, np.sqrt(max(dd, 0)))
            picked = np.arange(len(spread)) % len(lead)
            lean = dt / dd if dd > 0 else 0.0
            total = spread_out(total, np.sqrt(max(tt - lean * dt, 0)), 1, 1) + lean * (spread - lead[picked])
            yield self.factor[picked, game] * spread, self._at(game, picked) | {"total": total}

    def drawn(self, standard: Floats) -> tuple[Floats, list[Values]]:
        """All rows' differences together, for each row of `standard` normal values of the keys."""
        games, picked = self.factor.shape[1], np.arange(len(standard)) * len(self.draws) // len(standard)
        rows = self.draws[picked] + (self.loads @ (standard @ symmetric_root(self.noise)).T).T
        values = [self._at(game, picked) | {"total": rows[:, games + game]} for game in range(games)]
        return self.factor[picked] * rows[:, :games], list(values)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Prospects(Beliefs):
    def _playing_state(self, wanted: Sequence[tuple[int, Sequence[Label]]], day: int) -> Belief:
        """`_state` as a forecast uses it."""
        return self._state(wanted, day)

    def _loadings(self, fixtures: Log, chain: int) -> Loadings:
        return loadings(fixtures, self._design.chains[chain].term)

    def _outcome_values(self, fixtures: Log, day: int) -> dict[str, Any]:
        values = as_columns(self._values(day))
        return {p.name: values[p.name] for p in self.specification.outcome.parameters if p.name in values}

    def _own_points(self, fixtures: Log, day: int) -> Any:
        return 0.0

    def _prospect(self, fixtures: Log, own_terms: bool = True) -> Prospect:
        day, rows = (
            int(fixtures.days[0]) if fixtures.times is not None else self._day(None),
            row_count(fixtures),
        )
        wanted, blocks = [], []
        for number, chain in enumerate(self._design.chains):
            if number and chain.term.predictor == "skill":
                continue
            uses = self._loadings(fixtures, number)
            at = row_of_side(fixtures, uses.side) + rows * (chain.term.predictor == "total")
            wanted.append((number, uses.labels))
            blocks.append(sparse.csr_array((uses.weight, (at, uses.key)), shape=(2 * rows, len(uses.labels))))
        (state, noise), loads = self._playing_state(wanted, day), sparse.hstack(blocks, format="csr")
        design, values = Design(fixtures, self.specification), as_columns(self._values(day))
        effects = [weighted_sum(game_columns(design, axis), values, rows) for axis in ("difference", "total")]
        effects[0] = effects[0] + (self._own_points(fixtures, day) if own_terms else 0.0)
        factor = np.broadcast_to(sharpness(design, values), (len(state), rows))
        keys = [(chain, label) for chain, labels in wanted for label in labels]
        draws = (loads @ state.T).T + side_by_side(effects, len(state))
        return Prospect(draws, loads, noise, keys, factor, self._outcome_values(fixtures, day))

    def _fixture(
        self, sides: list[list[str]], date: Date | None, neutral: bool, given: Given | None, new: bool
    ) -> Log:
        known = self.games, self.specification
        fixture = with_given(unplayed(self.games, sides, [self._day(date)], [neutral]), given or {}, *known)
        return with_conditions(fixture, *known, strict=True, new=new)

    def _typical(self, sides: list[list[str]], neutral: bool = True) -> Log:
        fixture = unplayed(self.games, sides, [self._day(None)], [neutral])
        return with_conditions(fixture, self.games, self.specification, strict=False, new=False)

    def _two_sided(self, prospect: Prospect) -> Prospect:
        """Entrants taken two at a time, as games."""
        if isinstance(self.games, Games):
            return prospect
        draws, loads = (
            prospect.draws[:, ::2] - prospect.draws[:, 1::2],
            prospect.loads[::2] - prospect.loads[1::2],
        )
        return prospect._replace(draws=draws, loads=loads, factor=prospect.factor[:, ::2])

    def _teams(self, table: pd.DataFrame, newcomers: bool) -> list[list[str]]:
        """Each fixture's two sides, one after another."""
        teams = {
            label: split_team(str(label), self.games.players)
            for label in pd.unique(table[["side_a", "side_b"]].to_numpy().ravel())
        }
        return [
            side
            for a, b in zip(table["side_a"], table["side_b"], strict=True)
            for side in self._sides([teams[a], teams[b]], newcomers)
        ]

    def _by_day(
        self, table: pd.DataFrame, sides: list[list[str]], new: bool, strict: bool
    ) -> Iterator[tuple[Integers, Prospect, list[Ending]]]:
        """Batches of fixtures that share a day: their rows in the table, their prospects and their
        endings."""
        cells = table.reindex(columns=["date", "neutral", "target"]).astype(object)
        dates, neutral, targets = (list(column.where(column.notna(), None)) for _, column in cells.items())
        days = np.array([self._day(None if self.games.times is None else date) for date in dates])
        known, ending = (
            (self.games, self.specification),
            cache(partial(ending_for, self.games, self.specification)),
        )
        blind = self.specification.hides_side
        for day in np.unique(days):
            today = np.flatnonzero(days == day)
            for rows in np.array_split(today, 1 + len(today) // _GAMES_AT_ONCE):
                playing = [side for row in rows for side in sides[2 * row : 2 * row + 2]]
                fixtures = unplayed(
                    self.games, playing, list(days[rows]), [bool(neutral[row]) or blind for row in rows]
                )
                fixtures = replace(
                    with_table(fixtures, table.iloc[rows]), files=(table.attrs.get("file", "the table"),)
                )
                if "line" in table:
                    fixtures = replace(fixtures, lines=table["line"].to_numpy(np.int64)[rows])
                fixtures = with_conditions(fixtures, *known, strict=strict, new=new)
                endings = [
                    ending(
                        targets[row] and int(targets[row]),
                        head_start=head_start_of(fixtures, self.specification, game),
                    )
                    for game, row in enumerate(rows)
                ]
                yield rows, self._two_sided(self._prospect(fixtures)), endings

    def _skills(self, names: Sequence[str], day: int) -> Belief:
        return self._state([(0, [(name,) for name in names])], day)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(name): name for name in self.games.players}

    @cached_property
    def _started(self) -> dict[str, str]:
        """Those with a starting rating, whether or not they have played."""
        return {name_key(name): name for name in self.specification.walk.start_sds}

    def _name(self, name: str, newcomers: bool | None = None) -> str:
        """As the log spells it. `newcomers` is None where the question has no use for them."""
        key = name_key(name := cell_text(name))
        if key in self._by_key or (newcomers and key):
            return self._by_key.get(key) or self._started.get(key, key)
        raise unknown_player(name, self._by_key, newcomers is not None)

    def _sides(self, teams: Sequence[Team], newcomers: bool | None = None) -> list[list[str]]:
        named = [members_of(team, self.games.players) for team in teams]
        if len(named) < 2 or not all(named):
            raise InputError("Give at least two sides, each with a player.")
        counts = Counter(name_key(name) for side in named for name in side)
        if twice := [name for side in named for name in side if counts[name_key(name)] > 1]:
            raise InputError(f"{twice[0]} is named twice. A player can take only one place in a game.")
        return [[self._name(name, newcomers) for name in side] for side in named]


def head_start_of(fixtures: Log, specification: Specification, game: int) -> tuple[float, float]:
    return (
        specification.outcome.ending(fixtures).select(game).head_start
        if isinstance(fixtures, Games)
        else (0, 0)
    )
