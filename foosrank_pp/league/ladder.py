"""Ratings that move one game at a time, with players independent.

A bot imports this for its first game, so NumPy and pandas are loaded only by the methods that need them.
"""

import datetime
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from foosrank_pp.league import state
from foosrank_pp.league.arguments import (
    Date,
    Day,
    Player,
    Side,
    Weights,
    as_day,
    as_player,
    as_sides,
    at_home,
    is_listed,
)
from foosrank_pp.league.outcomes import outcome_of
from foosrank_pp.league.scoring import LIMITS, TARGETS, checked_scoring, number, whole_number
from foosrank_pp.league.state import LadderState, Skill, Step
from foosrank_pp.league.teams import closest_teams
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.files import PathLike

if TYPE_CHECKING:
    import pandas as pd

    from foosrank_pp.results.sources import Source

LARGEST_FIELD = 2000
"""An event's update takes time cubic in the field."""

_UNDO_DEPTH, _MOST_PRESENT = 50, 200
_MOST_GOALS, _HIGHEST_SCORE = 1e6, 1e15
_LOWEST_SLIP, _RACES_TO_JUDGE = 20, 12
# In days, as the reader of logs has them: a leap that a wrong year might explain, and a surer one.
_LEAP, _LONG_LEAP, _SLACK = 300, 1826, 31


class Rating(NamedTuple):
    rating: float
    sd: float


class Chances(NamedTuple):
    p_a: float
    p_draw: float
    p_b: float


class Match(NamedTuple):
    side_a: list[Player]
    side_b: list[Player]
    resting: list[Player]
    p_a: float
    p_draw: float
    p_b: float


class Played(NamedTuple):
    """A game as the ladder took it."""

    changes: dict[Player, float]
    strengths: list[float]
    """Each side's beforehand, with any home advantage."""
    variances: list[float]
    slopes: list[float]
    """Of the game's log evidence, in each side's strength."""


class Ladder:
    """Each player's rating and the doubt about it. Its cost grows with neither the history nor the league."""

    def __init__(
        self, model: str = "glicko", *, start: Mapping[Any, Any] | None = None, **settings: Any
    ) -> None:
        """`start` gives players a rating, or a rating and an sd. `settings` are league.toml's [ladder]."""
        self._adopt(LadderState(checked_scoring(model, settings)))
        if start is not None and not isinstance(start, Mapping):
            raise InputError('`start` maps each player to a rating, as in {"Ann": 1620}.')
        for player, given in (start or {}).items():
            figures = list(given) if is_listed(given) else [given]
            if len(figures) not in (1, 2):
                raise InputError(f"Start {player!r} with a rating, or with a rating and an sd.")
            self.set_rating(player, *figures)

    def _adopt(self, adopted: LadderState) -> None:
        self.state, self.scoring = adopted, adopted.settings
        self._outcome = self._forecaster = outcome_of(self.scoring)
        self._newcomer = Skill(self.scoring.newcomer_rating, self.scoring.prior_sd**2, 0, None)

    @classmethod
    def learn(cls, games: "Source", model: str | None = None, **settings: Any) -> Self:
        """A ladder tuned on past games, which it has already rated. `settings` are fixed and not learned."""
        from foosrank_pp.league.founding import learn_scoring
        from foosrank_pp.league.games import contests
        from foosrank_pp.results.sources import as_log

        start, log = settings.pop("start", None), as_log(games).expanded()
        scoring = replace(learn_scoring(log, model, settings)[0], target=settings.get("target"))
        ladder = cls(start=start and {str(player): own for player, own in start.items()}, **asdict(scoring))
        ladder.state.numbers_as_text = True
        for contest in contests(log):
            ladder.play(*contest)
        return ladder

    def __repr__(self) -> str:
        games, players = counted(self.state.games, "game"), counted(len(self.state.players), "player")
        return f"<Ladder of {self.scoring.model}: {games}, {players}>"

    def __contains__(self, player: object) -> bool:
        return self._key(as_player(player)) in self.state.players

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that make an empty ladder like this one."""
        return asdict(self.scoring)

    def add(
        self,
        side_a: Side,
        side_b: Side,
        score_a: float,
        score_b: float,
        *,
        date: Date | None = None,
        home: bool = False,
        accept: bool = False,
    ) -> dict[Player, float]:
        """Rate a game, and return each player's change. A bare win is 1, 0 and a draw 0.5, 0.5.

        A side is a player, a list of them, or a mapping to the share of the game that each played.
        `home` gives side A the home advantage. `accept` vouches for a score or a date that looks like a slip.
        """
        sides, home = as_sides((side_a, side_b)), at_home(home)
        most = _MOST_GOALS if self.scoring.measure in ("foosrank", "goals") else _HIGHEST_SCORE
        scores = number("score_a", score_a, 0, most), number("score_b", score_b, 0, most)
        if max(scores) >= _LOWEST_SLIP and not accept:
            self._refuse_a_slip(max(scores))
        results = scores[::-1] if self.scoring.model == "placings" else scores
        played = self.play(self._keyed(sides), results, self._day(date, accept), home)
        return self._as_given(sides, played.changes)

    def add_event(
        self,
        order: Iterable[Side],
        *,
        places: Iterable[float | None] | None = None,
        date: Date | None = None,
        accept: bool = False,
    ) -> dict[Player, float]:
        """Rate a finishing order, winner first, and return each player's change.

        With `places` the entrants may come in any order: equal places are tied, and None did not finish.
        """
        if not is_listed(order) or not 2 <= len(sides := as_sides(order)) <= LARGEST_FIELD:
            raise InputError(f"Give an event as a list of 2 to {LARGEST_FIELD:,} entrants, the winner first.")
        given = range(len(sides)) if places is None else list(places) if is_listed(places) else []
        if len(given) != len(sides):
            raise InputError(f"Give `places` one place for each of the {len(sides)} entrants, in a list.")
        ranks = [math.inf if place is None else number("places", place, 0, math.inf) for place in given]
        played = self.play_event(self._keyed(sides), ranks, self._day(date, accept))
        return self._as_given(sides, played.changes)

    def undo(self, games: int = 1) -> None:
        """Take back the latest games, as if they had never been added."""
        now = self.state
        if whole_number("games", games, 1, 2**53) > len(now.undo):
            raise InputError(
                f"Only {counted(len(now.undo), 'game')} can be undone: a ladder keeps its last "
                f"{_UNDO_DEPTH}, back to when a season began or a rating in them was set."
            )
        for _ in range(int(games)):
            step = now.undo.pop()
            for player, skill in step.players.items():
                if skill is None:
                    now.players.pop(player, None)
                else:
                    now.players[player] = skill
            now.date = step.date
            now.count(step, -1)

    def rating(self, player: Player, *, date: Date | None = None) -> Rating:
        """On `date`, by default that of the ladder's latest game. Someone unknown has a newcomer's."""
        skill, day = self.skill(self._key(as_player(player))), as_day(date) or self.state.date
        return Rating(skill.rating, math.sqrt(skill.variance if day is None else self._variance(skill, day)))

    def set_rating(self, player: Player, rating: float, sd: float | None = None) -> None:
        """Give a player a rating from elsewhere. With no `sd` it is as doubtful as a newcomer's."""
        key, now = self._key(as_player(player)), self.state
        mean = number("rating", rating, *LIMITS["newcomer_rating"])
        variance = self._newcomer.variance if sd is None else number("sd", sd, *LIMITS["prior_sd"]) ** 2
        if any(key in step.players for step in now.undo):
            now.undo.clear()
        games = self.skill(key).games
        now.players[key] = Skill(mean, variance, games, now.date if games else None)

    def new_season(
        self, pull: float, *, date: Date | None = None, accept: bool = False
    ) -> dict[Player, float]:
        """Move all who have played this share of the way back to a newcomer, and return their changes."""
        now, changes = self.state, {}
        pull, day = number("pull", pull, 0, 1), self._day(date, accept) or now.date
        if day and now.date and day < now.date:
            raise InputError(f"A season cannot start before the latest game, on {now.date}.")
        kept = (1 - pull) ** 2
        for player, skill in now.players.items():
            if skill.games:
                changes[player] = pull * (self._newcomer.rating - skill.rating)
                variance = skill.variance if day is None else self._variance(skill, day)
                variance = kept * variance + (1 - kept) * self._newcomer.variance
                now.players[player] = Skill(skill.rating + changes[player], variance, skill.games, day)
        now.date = day
        now.undo.clear()
        return changes

    def predict(
        self,
        side_a: Side,
        side_b: Side,
        *,
        date: Date | None = None,
        home: bool = False,
        target: int | None = None,
    ) -> Chances:
        """The chances in a game on `date`, by default the ladder's latest. `target` is a race's."""
        now, sides = self.state, self._keyed(as_sides((side_a, side_b)))
        day = as_day(date) or now.date
        (a, doubt_a), (b, doubt_b) = (self.strength(side, day) for side in sides)
        # What was not set follows the games so far. No rating depends on it.
        target = self.scoring.target if target is None else whole_number("target", target, *TARGETS)
        if target is None and now.targets:
            target = max(now.targets, key=lambda score: (now.targets[score], score))
        draws = self.scoring.draw_probability or min(now.draws / (now.games + 1), 0.999)
        if (target, draws) != (self._forecaster.scoring.target, self._forecaster.scoring.draw_probability):
            self._forecaster = outcome_of(replace(self.scoring, target=target, draw_probability=draws))
        lead = a - b + (self.scoring.home_advantage if at_home(home) else 0.0)
        return Chances(*self._forecaster.forecast(lead, doubt_a + doubt_b))

    def matchmake(self, present: Iterable[Player], *, team_size: int | None = None) -> Match:
        """The fairest two teams. Everyone plays, unless `team_size` leaves some resting."""
        players = list(as_sides([present])[0])
        if not 2 <= len(players) <= _MOST_PRESENT:
            raise InputError(f"List from 2 to {_MOST_PRESENT} players who are present.")
        half = len(players) // 2
        size = half if team_size is None else whole_number("team_size", team_size, 1, half)
        ratings = [self.rating(player).rating for player in players]
        teams = closest_teams(ratings, size, len(players) - half if team_size is None else size)
        a, b = ([players[position] for position in team] for team in teams)
        return Match(a, b, [player for player in players if player not in a + b], *self.predict(a, b))

    def leaderboard(self, *, min_games: int = 0) -> "pd.DataFrame":
        """One row per player, best first."""
        import pandas as pd

        whole_number("min_games", min_games, 0, 2**53)
        skills = [pair for pair in self.state.players.items() if pair[1].games >= min_games]
        skills.sort(key=lambda pair: -pair[1].rating)
        rows = [(*self.rating(player), skill.games) for player, skill in skills]
        board = pd.DataFrame(rows, columns=["rating", "sd", "games"])
        board.insert(0, "player", pd.Series([player for player, _ in skills], dtype=object))
        board.insert(0, "rank", board["rating"].rank(method="min", ascending=False).astype(int))
        return board

    def save(self, path: PathLike) -> None:
        """Write a JSON file, which is either whole or left as it was."""
        state.save(self.state, path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        ladder = cls()
        ladder._adopt(state.load(path))
        return ladder

    def play(self, sides: Sequence[Weights], scores: Sequence[float], day: Day, home: bool) -> Played:
        """Rate a game whose arguments are known to be sound. A ladder of placings takes places as scores."""
        if self.scoring.model == "placings":
            return self.play_event(sides, scores, day)
        scoring, (a, b) = self.scoring, scores
        (own, own_doubt), (other, other_doubt) = self.strength(sides[0], day), self.strength(sides[1], day)
        own += scoring.home_advantage if home else 0.0
        slope, curvature = self._outcome.update(own - other, own_doubt + other_doubt, a, b)
        is_race = scoring.measure == "foosrank" and a != b and TARGETS[0] <= max(a, b) <= TARGETS[1]
        step = Step({}, self.state.date, a == b, round(max(a, b)) if is_race else None)
        changes = self._move(sides, (slope, -slope), (curvature, curvature), day, step)
        return Played(changes, [own, other], [own_doubt, other_doubt], [slope, -slope])

    def play_event(self, sides: Sequence[Weights], places: Sequence[float], day: Day) -> Played:
        from foosrank_pp.league import events

        strengths, variances = map(list, zip(*(self.strength(side, day) for side in sides), strict=True))
        slopes, curvatures = events.update(strengths, variances, places)
        changes = self._move(sides, slopes, curvatures, day, Step({}, self.state.date, False, None))
        return Played(changes, strengths, variances, slopes)

    def skill(self, player: Player) -> Skill:
        return self.state.players.get(player, self._newcomer)

    def _variance(self, skill: Skill, day: Day) -> float:
        """That which a player brings to a game. Without dates, each game after the first counts as a day."""
        if not skill.games:
            return skill.variance
        days = 1 if day is None or skill.date is None else max((day - skill.date).days, 0)
        return skill.variance + days * self.scoring.drift**2

    def strength(self, side: Weights, day: Day) -> tuple[float, float]:
        """The mean and variance that a side brings to a game."""
        mean = variance = 0.0
        for player, weight in side.items():
            skill = self.skill(player)
            mean += weight * skill.rating
            variance += weight * weight * self._variance(skill, day)
        return mean, variance

    def _move(
        self,
        sides: Sequence[Weights],
        slopes: Sequence[float],
        curvatures: Sequence[float],
        day: Day,
        step: Step,
    ) -> dict[Player, float]:
        """The Kalman update, given the derivatives of a game's log evidence in each side's strength."""
        now, changes, after = self.state, {}, {}
        for side, slope, curvature in zip(sides, slopes, curvatures, strict=True):
            for player, weight in side.items():
                step.players[player] = known = now.players.get(player)
                skill = known or self._newcomer
                if day and skill.date and day < skill.date:
                    raise InputError(
                        f"{player!r} has a game on {skill.date}, which is after {day}. Add "
                        "games in order of play, or give a late one the day on which it is entered."
                    )
                variance = self._variance(skill, day)
                gain = weight * variance
                changes[player] = change = gain * slope + 0.0
                left = max(variance - gain * gain * curvature, 1e-12)
                after[player] = Skill(skill.rating + change, left, skill.games + 1, day or skill.date)
        now.players.update(after)
        now.undo.append(step)
        del now.undo[:-_UNDO_DEPTH]
        now.count(step, 1)
        if day and (now.date is None or day > now.date):
            now.date = day
        return changes

    def _refuse_a_slip(self, score: float) -> None:
        """In the models that count goals, 100 typed for 10 would move a player by hundreds of points."""
        scoring, races = self.scoring, self.state.targets
        if scoring.measure == "goals" and score >= 10 * scoring.base_rate + 5:
            usual = f"`base_rate`, a side's usual goals, is {scoring.base_rate:g}"
        elif (
            scoring.measure == "foosrank"
            and (scoring.target or sum(races.values()) >= _RACES_TO_JUDGE)
            and score >= 3 * (longest := max([scoring.target or 0, *races])) + 5
        ):
            usual = f"races go to {longest}"
        else:
            return
        raise InputError(
            f"A score of {score:g} stands out where {usual}. If it is right, give `accept=True`."
        )

    def _day(self, date: Date | None, accept: bool) -> Day:
        """2062 typed for 2026 would block its players' later games, and 2006 would unsettle their ratings."""
        if (day := as_day(date)) is None or accept:
            return day
        latest = self.state.date
        if latest and -_LONG_LEAP <= (day - latest).days <= _LEAP:
            return day
        today = datetime.date.today()
        leap = (day - (latest or today)).days
        ahead = (day - today).days > _SLACK and leap > (_LONG_LEAP if latest and latest > today else _LEAP)
        if ahead or (latest and leap < 0):
            near = f"the latest game, on {latest}" if latest else "today"
            raise InputError(f"{day} is far from {near}; check the year. If it is right, give `accept=True`.")
        return day

    def _key(self, player: Player) -> Player:
        return str(player) if self.state.numbers_as_text and isinstance(player, int) else player

    def _keyed(self, sides: list[Weights]) -> list[Weights]:
        if not self.state.numbers_as_text:
            return sides
        as_sides([self._key(player) for player in side] for side in sides)
        return [{self._key(player): weight for player, weight in side.items()} for side in sides]

    def _as_given(self, sides: list[Weights], changes: dict[Player, float]) -> dict[Player, float]:
        return (
            dict(zip(chain(*sides), changes.values(), strict=True)) if self.state.numbers_as_text else changes
        )
