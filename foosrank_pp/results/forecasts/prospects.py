"""From beliefs about the chains to the differences and totals of games that are asked about."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.reading import split_team
from foosrank_pp.games.timeline import Label
from foosrank_pp.inference.predictors import game_columns, sharpness, weighted_sum
from foosrank_pp.model.design import Design, row_count, row_of_side
from foosrank_pp.model.endings import ending_for
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.parameters import Values
from foosrank_pp.results.beliefs import Beliefs, as_columns, side_by_side
from foosrank_pp.results.forecasts.fixtures import typed, unplayed, with_conditions
from foosrank_pp.results.forecasts.games import spread_out
from foosrank_pp.support.arrays import Floats, Integers, symmetric_root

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

    def values_of(self, game: int, picked: Any) -> dict[str, Any]:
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
            yield self.factor[picked, game] * spread, self.values_of(game, picked) | {"total": total}

    def drawn(self, standard: Floats) -> tuple[Integers, Floats, Floats]:
        """For each row of `standard` normal values of the keys: a draw, and all differences and totals."""
        games, picked = self.factor.shape[1], np.arange(len(standard)) * len(self.draws) // len(standard)
        rows = self.draws[picked] + (self.loads @ (standard @ symmetric_root(self.noise)).T).T
        return picked, self.factor[picked] * rows[:, :games], rows[:, games:]

    def two_sided(self, log: Log) -> "Prospect":
        """Any entrants taken two at a time, as games."""
        if isinstance(log, Games):
            return self
        draws, loads = self.draws[:, ::2] - self.draws[:, 1::2], self.loads[::2] - self.loads[1::2]
        return self._replace(draws=draws, loads=loads, factor=self.factor[:, ::2])


def prospect_of(beliefs: Beliefs, fixtures: Log, own_terms: bool = True) -> Prospect:
    day = beliefs.day() if fixtures.times is None else int(fixtures.days[0])
    rows, wanted, blocks = row_count(fixtures), [], []
    for number, chain in enumerate(beliefs.design.chains):
        if number and chain.term.predictor == "skill":
            continue
        uses = beliefs.loadings(fixtures, number)
        at = row_of_side(fixtures, uses.side) + rows * (chain.term.predictor == "total")
        wanted.append((number, uses.labels))
        blocks.append(sparse.csr_array((uses.weight, (at, uses.key)), shape=(2 * rows, len(uses.labels))))
    (state, noise), loads = beliefs.playing_state(wanted, day), sparse.hstack(blocks, format="csr")
    design, values = Design(fixtures, beliefs.specification), as_columns(beliefs.values(day))
    effects = [weighted_sum(game_columns(design, axis), values, rows) for axis in ("difference", "total")]
    effects[0] = effects[0] + (beliefs.own_points(fixtures, day) if own_terms else 0.0)
    factor = np.broadcast_to(sharpness(design, values), (len(state), rows))
    keys = [(chain, label) for chain, labels in wanted for label in labels]
    draws = (loads @ state.T).T + side_by_side(effects, len(state))
    return Prospect(draws, loads, noise, keys, factor, beliefs.outcome_values(fixtures, day))


def sides_of_table(beliefs: Beliefs, table: pd.DataFrame, newcomers: bool) -> list[list[list[str]]]:
    """Each fixture's two sides."""
    team = cache(lambda label: split_team(str(label), beliefs.games.players))
    labels = zip(table["side_a"], table["side_b"], strict=True)
    return [beliefs.sides([team(a), team(b)], newcomers) for a, b in labels]


def by_day(
    beliefs: Beliefs, table: pd.DataFrame, new: bool, strict: bool
) -> Iterator[tuple[Integers, Prospect, list[Ending]]]:
    """Batches of fixtures that share a day: their rows in the table, their prospects and their endings."""
    log, specification, sides = beliefs.games, beliefs.specification, sides_of_table(beliefs, table, new)
    cells = table.reindex(columns=["date", "neutral", "target"]).astype(object)
    dates, neutral, targets = (list(column.where(column.notna(), None)) for _, column in cells.items())
    days = np.array([beliefs.day(None if log.times is None else date) for date in dates])
    ending = cache(partial(ending_for, log, specification))
    for day in np.unique(days):
        today = np.flatnonzero(days == day)
        for rows in np.array_split(today, 1 + len(today) // _GAMES_AT_ONCE):
            playing = [side for row in rows for side in sides[row]]
            grounds = [bool(neutral[row]) or specification.hides_side for row in rows]
            fixtures = unplayed(log, playing, list(days[rows]), grounds)
            fixtures = replace(
                fixtures,
                game_columns={str(name): typed(column) for name, column in table.iloc[rows].items()},
                files=(table.attrs.get("file", "the table"),),
                lines=table["line"].to_numpy(np.int64)[rows] if "line" in table else fixtures.lines,
            )
            fixtures = with_conditions(beliefs, fixtures, strict, new)
            endings = [
                ending(targets[row] and int(targets[row]), head_start=head_start_of(beliefs, fixtures, game))
                for game, row in enumerate(rows)
            ]
            yield rows, prospect_of(beliefs, fixtures).two_sided(log), endings


def head_start_of(beliefs: Beliefs, fixtures: Log, game: int) -> tuple[float, float]:
    outcome = beliefs.specification.outcome
    return outcome.ending(fixtures).select(game).head_start if isinstance(fixtures, Games) else (0, 0)
