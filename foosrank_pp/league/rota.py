"""An evening's games for the people who have come."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from foosrank_pp.league.ladder import Ladder
from foosrank_pp.league.roll import Roll, numbered
from foosrank_pp.results.forecasts.matchmaking import usual_team_size
from foosrank_pp.results.forecasts.rota import plan_rounds
from foosrank_pp.support.errors import InputError, counted

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit

_MOST_PRESENT, _MOST_ROUNDS = 200, 100


@dataclass(frozen=True)
class Game:
    side_a: tuple[str, ...]
    side_b: tuple[str, ...]
    p_a: float
    p_draw: float
    p_b: float


@dataclass(frozen=True)
class Round:
    games: tuple[Game, ...]
    """One for each table."""
    resting: tuple[str, ...]


@dataclass(frozen=True)
class Rota:
    rounds: tuple[Round, ...]
    notes: tuple[str, ...]


def seating(
    roll: Roll, present: int, tables: int, rounds: int, team_size: int | None
) -> tuple[int, int, list[str]]:
    """The size of a team and the number of tables that those present can fill, with notes on them."""
    if not 2 <= present <= _MOST_PRESENT:
        raise InputError(f"Name from 2 to {_MOST_PRESENT} players who are present.")
    if tables < 1 or not 1 <= rounds <= _MOST_ROUNDS:
        raise InputError(f"Give at least 1 for `tables`, and from 1 to {_MOST_ROUNDS} for `rounds`.")
    if team_size is not None and not 1 <= team_size <= present // 2:
        raise InputError(
            f"With {present} players present, `team_size` must lie between 1 and {present // 2}."
        )
    usual = usual_team_size(played) if (played := roll.played) else None
    size = team_size or min(usual or 1, present // 2)
    filled, notes = min(tables, present // (2 * size)), []
    if team_size is None and size != usual:
        why = f"too few are here for the usual {usual}" if usual else "`team_size` changes that"
        notes.append(f"Games are {size} a side; {why}.")
    if filled < tables:
        notes.append(f"{present} players fill only {counted(filled, 'table')}, at {size} a side.")
    return size, filled, notes


class Planner:
    """Games among some players, known by position. Chances are the fit's, wherever it can know them."""

    def __init__(
        self, roll: Roll, ladder: Ladder, names: Sequence[str], fit: "Fit | None", shift: float
    ) -> None:
        self._fit = fit
        self._ladder = copy.deepcopy(ladder)
        self._names = names
        self._players = roll.apart(names)
        rated = {} if fit is None else (fit.leaderboard().set_index("player")["rating"] + shift).to_dict()
        # Each guest is somebody else.
        strangers, self._in_fit = numbered(names, [*names, *map(str, rated)]), {}
        for position, player in enumerate(self._players):
            skill, name = ladder.skill(player), roll.pseudonyms.get(names[position], names[position])
            # A starting rating is news to the fit until its owner has played.
            if name in rated or skill.rating == ladder.scoring.newcomer_rating:
                self._in_fit[position] = name if name in rated else strangers[position]
            self._ladder.state.players[player] = skill._replace(rating=rated.get(name, skill.rating))

    def _game(self, *sides: Sequence[int]) -> Game:
        a, b = (tuple(self._names[one] for one in side) for side in sides)
        if self._fit is None or not self._in_fit.keys() >= {*sides[0], *sides[1]}:
            return Game(
                a, b, *self._ladder.predict(*([self._players[one] for one in side] for side in sides))
            )
        forecast = self._fit.predict(*([self._in_fit[one] for one in side] for side in sides), newcomers=True)
        return Game(a, b, forecast.p_a, forecast.p_draw, forecast.p_b)

    def rounds(self, size: int, tables: int, rounds: int, seed: int) -> Iterator[Round]:
        ratings, seats = [self._ladder.skill(player).rating for player in self._players], 2 * size * tables
        for order in plan_rounds(ratings, size, tables, rounds, seed):
            teams = [sorted(order[first : first + size]) for first in range(0, seats, size)]
            resting = (self._names[one] for one in sorted(order[seats:]))
            yield Round(tuple(map(self._game, teams[::2], teams[1::2])), tuple(resting))
