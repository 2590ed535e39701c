"""An evening's games for the people who have come."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

from foosrank_pp.league.games import numbered
from foosrank_pp.league.published import Published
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


class Evening(NamedTuple):
    team_size: int
    tables: int
    rounds: int
    notes: tuple[str, ...]

    @classmethod
    def of(cls, present: int, tables: int, rounds: int, team_size: int | None, usual: int | None) -> Self:
        """What those present can fill. `usual` is the log's team size, or None before the first game."""
        if not 2 <= present <= _MOST_PRESENT:
            raise InputError(f"Name from 2 to {_MOST_PRESENT} players who are present.")
        if tables < 1 or not 1 <= rounds <= _MOST_ROUNDS:
            raise InputError(f"Give at least 1 for `tables`, and from 1 to {_MOST_ROUNDS} for `rounds`.")
        if team_size is not None and not 1 <= team_size <= present // 2:
            raise InputError(
                f"With {present} players present, `team_size` must lie between 1 and {present // 2}."
            )
        size = team_size or min(usual or 1, present // 2)
        filled, notes = min(tables, present // (2 * size)), []
        if team_size is None and size != usual:
            why = f"too few are here for the usual {usual}" if usual else "`team_size` changes that"
            notes.append(f"Games are {size} a side; {why}.")
        if filled < tables:
            notes.append(f"{present} players fill only {counted(filled, 'table')}, at {size} a side.")
        return cls(size, filled, rounds, tuple(notes))


class Odds:
    """Chances among some players, known by position. They are the fit's, wherever it can know them."""

    def __init__(self, league: Published, names: Sequence[str], fit: "Fit | None") -> None:
        self._fit, self._ladder = fit, league.ladder_on(league.last_date)
        self._players = league.apart(names)
        own = [self._ladder.rating(player).rating for player in self._players]
        names, rated = [league.pseudonyms.get(name, name) for name in names], dict[str, float]()
        if fit is not None:
            board = fit.leaderboard()
            rated = dict(zip(board["player"], board["rating"] + league.shift(fit), strict=True))
        # A starting rating is news to the fit until its owner has played.
        self._in_fit = [
            fit is not None and (name in rated or rating == league.settings.scoring.newcomer_rating)
            for name, rating in zip(names, own, strict=True)
        ]
        self.ratings = [rated.get(name, rating) for name, rating in zip(names, own, strict=True)]
        for player, rating in zip(self._players, self.ratings, strict=True):
            self._ladder.state.skills[player] = self._ladder.skill(player)._replace(rating=rating)
        # Each guest is somebody else.
        others = numbered(names, [*names, *(fit.games.players if fit else ())])
        self._names = [name if name in rated else other for name, other in zip(names, others, strict=True)]

    def chances(self, a: Sequence[int], b: Sequence[int]) -> tuple[float, float, float]:
        if self._fit is not None and all(self._in_fit[player] for player in (*a, *b)):
            sides = ([self._names[player] for player in side] for side in (a, b))
            forecast = self._fit.predict(*sides, newcomers=True)
            return forecast.p_a, forecast.p_draw, forecast.p_b
        return self._ladder.predict([self._players[one] for one in a], [self._players[one] for one in b])


def plan_rota(names: Sequence[str], evening: Evening, odds: Odds, seed: int) -> Rota:
    size, rounds = evening.team_size, []
    seats = 2 * size * evening.tables
    for order in plan_rounds(odds.ratings, size, evening.tables, evening.rounds, seed):
        teams = [sorted(order[first : first + size]) for first in range(0, seats, size)]
        games = (
            Game(tuple(names[p] for p in a), tuple(names[p] for p in b), *odds.chances(a, b))
            for a, b in zip(teams[::2], teams[1::2], strict=True)
        )
        rounds.append(Round(tuple(games), tuple(names[player] for player in sorted(order[seats:]))))
    return Rota(tuple(rounds), evening.notes)
