"""A league, week by week: set it up, publish it, and plan its evenings."""

import copy
import datetime
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading.sources import Source
from foosrank_pp.games.reading.starting import read_start
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.league import founding, revisions, tables
from foosrank_pp.league.arguments import Date, Day, as_day
from foosrank_pp.league.chat import CHAT_ROWS, chat_board
from foosrank_pp.league.games import HEADERS, in_file_terms, read_games
from foosrank_pp.league.ladder import Ladder
from foosrank_pp.league.replay import as_entries, pulls, replay
from foosrank_pp.league.roll import Roll
from foosrank_pp.league.rota import Planner, Rota, seating
from foosrank_pp.league.scoring import USUAL_TARGET, checked_scoring
from foosrank_pp.league.settings import READING_OPTIONS, LeagueSettings, read_settings
from foosrank_pp.league.stakes import stakes_table
from foosrank_pp.league.template import written
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.questions import Team
from foosrank_pp.support.errors import InputError, listing
from foosrank_pp.support.files import PathLike, replacing, require_writable
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit

_WEEK = datetime.timedelta(7)
_WHAT_IS_PLAYED = """\
There are no games yet to tell what is played. Choose one:
  `model="foosrank"`  first to a target, as in foosball or table tennis
  `model="goals"`     goals until the clock stops, as in football
  `model="margin"`    high scores, as in basketball or Scrabble
  `model="glicko"`    only wins, draws and losses, as in chess or pool
  `model="placings"`  finishing orders, as in poker or racing"""


class League:
    """A published ladder, as its log stands when it is opened. `League.init` writes its league.toml."""

    notes: tuple[str, ...] = ()
    """From `init`: how the log was read, and what was chosen."""

    def __init__(self, path: PathLike = "league.toml") -> None:
        self.path, self.settings = Path(path), read_settings(Path(path))
        try:
            log = read_games(self.settings)
        except InputError as error:
            raise InputError(in_file_terms(str(error), self.path)) from None
        self.roll = Roll(self.settings, log, self.path)
        founding.require_suitable(self.roll)
        self.title = self.settings.title
        self.listed = self.roll.listed
        self.has_games = not self.roll.forfeits.all()
        self.last_date = as_day(str(log.times[-1])) if log and log.times is not None else None
        self.warnings = tuple(in_file_terms(text, self.path) for text in (log.warnings if log else ()))
        self.page = self.settings.page
        """The last that was published, against which revisions are told."""

    def __repr__(self) -> str:
        return f"<League {self.title!r}: {self.roll.log or 'no games yet'}>"

    @classmethod
    def init(
        cls,
        log: PathLike | Sequence[PathLike] | None = None,
        out: PathLike = "league.toml",
        *,
        title: str | None = None,
        page: PathLike | None = None,
        model: str | None = None,
        count: Literal["score", "result"] | None = None,
        prior_sd: float | None = None,
        drift: float | None = None,
        start: Source | Mapping[str, float] | None = None,
        hidden: Sequence[str] = (),
        guests: Sequence[str] = (),
        overwrite: bool = False,
        **reading: Any,
    ) -> Self:
        """Learn the ladder's settings from a log, and write them to `out`.

        Where the log does not exist yet (by default games.csv, beside `out`), an empty sheet is written,
        and `model` must say what is played.
        `start` holds starting ratings: `player,rating` and optionally `sd`. `reading` are options of `read`.
        """
        out = Path(out)
        logs = _log_paths(out.with_name("games.csv") if log is None else log)
        _require_free(out, logs, overwrite)
        if unknown := set(reading) - set(READING_OPTIONS):
            raise InputError(f"There is no option called {min(unknown)!r}.")
        options = {
            key: value for key, value in reading.items() if value not in (None, READING_OPTIONS[key].default)
        }
        settings = LeagueSettings(
            title=logs[0].stem.replace("_", " ") if title is None else title,
            logs=logs,
            page=out.with_suffix(".html") if page is None else Path(page),
            reading=options,
            start={} if start is None else read_start(start),
            hidden=(hidden,) if isinstance(hidden, str) else tuple(hidden),
            guests=(guests,) if isinstance(guests, str) else tuple(guests),
        )
        new = len(logs) == 1 and not logs[0].exists() and logs[0].suffix.lower() == ".csv"
        games = None if new else read_games(settings)
        fixed = {"count": count, "prior_sd": prior_sd, "drift": drift}
        roll = Roll(replace(settings, start={}, hidden=()), games, out)
        if games and (played := roll.played or roll.log):
            scoring, chosen = founding.learn_scoring(played, model, fixed)
            notes = [*games.notes, *chosen]
        elif model is None:
            raise InputError(_WHAT_IS_PLAYED)
        else:
            scoring, notes = checked_scoring(model, fixed | {"target": USUAL_TARGET}), []
        if (level := founding.level_of(settings.start)) is not None:
            scoring = replace(scoring, newcomer_rating=level)
            notes.append(f"Newcomers start at {level:.0f}, amid the starting ratings.")
        absent = tuple(name for name in settings.start if not roll.has_played(name))
        if absent and games:
            notes.append(f"With a starting rating, but yet to play: {listing(absent, len(absent))}.")
        settings = replace(settings, scoring=scoring, yet_to_play=absent)
        # Nothing is written for a league that would not open.
        founding.require_suitable(Roll(settings, games, out))
        if new:
            with replacing(logs[0]) as scratch:
                header = HEADERS["placings" if model == "placings" else "games"]
                scratch.write_text(header + "\n", encoding="utf-8")
            notes.append(f"There was no {logs[0]}, so an empty sheet was written there.")
        with replacing(out) as scratch:
            scratch.write_text(written(settings, out.parent), encoding="utf-8")
        league = cls(out)
        league.notes = tuple(notes)
        return league

    @cached_property
    def games(self) -> Log:
        """The games that were played, as they may be shown: the hidden and guests' visits are numbered."""
        return self.roll.public(self._played)

    @property
    def _played(self) -> Log:
        if (played := self.roll.played) is None:
            raise InputError(f"{self.settings.logs[0]} has no games yet. Add a row for each game played.")
        return played

    @cached_property
    def entries(self) -> pd.DataFrame:
        """Every change to a listed player's rating, in order. `game` is -1 for a new season's pull."""
        _, entries = self.replayed
        return entries[entries["player"].isin(self.listed)].reset_index(drop=True)

    def board(self, since: Date | None = None, until: Date | None = None) -> pd.DataFrame:
        """The ladder at the end of `until` (by default the log's last date), best first.

        `change` is what games have brought since the end of `since`, by default seven days earlier, and
        `pull` what a new season has. Wins and losses cover the latest season to have started, or else the
        whole log. Provisional players have no rank. `attrs` holds since, until and season.
        """
        first, last = self._span(since, until)
        if first and last and first > last:
            raise InputError(f"`since` ({first}) is after the board's date, {last}. Give an earlier one.")
        return tables.ladder_board(self.roll, self._as_of(last)[1], first, last)

    def chat(self, since: Date | None = None, until: Date | None = None, *, top: int | None = None) -> str:
        """The top of the board as a few narrow lines, to paste into a chat."""
        placings, board = self.settings.scoring.model == "placings", self.board(since, until)
        return chat_board(self.title, board, placings, top or CHAT_ROWS, self.revised(since, until))

    def revised(self, since: Date | None = None, until: Date | None = None) -> list[str]:
        """A sentence on whose earlier entries were changed, if any were."""
        first, last = self._span(since, until)
        moved = revisions.stamp(self.page, self.entries)["revised"] if last == self.last_date else ()
        return revisions.notice(self.roll, self.replayed[1], set(moved), first, last)

    def player(self, name: str) -> tables.PlayerRecord:
        """A player's start, each change with its reason, and their record against and beside others."""
        return tables.player_record(self.roll, self.replayed[1], self.roll.known(name))

    def seasons(self, until: Date | None = None) -> list[tables.SeasonTable]:
        """The table of each season that has started, oldest first."""
        if (day := self._day(until)) is None or self.roll.log is None:
            return []
        started = [season for season in self.settings.seasons if season.start <= day]
        entries = self._as_of(day)[1]
        # A season ends with its last day, whether or not anyone has played since.
        over = day if until else max(day, datetime.date.today() - datetime.timedelta(1))
        return [tables.season_table(self.roll, entries, season, over) for season in started]

    def stakes(
        self, *sides: Team, date: Date | None = None, home: bool = False, newcomers: bool = False
    ) -> pd.DataFrame:
        """What the next game would add to each player's rating (columns), for each result (rows).

        Results are the first side's. For placings they are each player's own place, with the others
        finishing in order of rating. `date` is by default the log's last.
        """
        scoring, teams = self.settings.scoring, self.roll.line_up(sides, newcomers)
        if len(teams) < 2 or (len(teams) > 2 and scoring.model != "placings"):
            raise InputError('Give two sides. Join team mates in one, as in "Arlo & Bina".')
        if home and not scoring.home_advantage:
            raise InputError(
                f"{self.path} sets no home_advantage, so `home=True` means nothing. Leave it out."
            )
        day = self._day(date)
        if day and self.last_date and day < self.last_date:
            raise InputError(f"Stakes are for games to come. Give a `date` from {self.last_date} on.")
        return stakes_table(self.roll, self._as_of(day)[0], teams, day, home)

    def fit(
        self,
        *,
        engine: Literal["mcmc", "laplace"] | None = None,
        seed: int = 1,
        named: bool = False,
        progress: Progress = silent,
        **settings: Any,
    ) -> "Fit":
        """The full-history posterior of the league's games, which gives odds and ratings with hindsight.

        By default it is Laplace's approximation, or MCMC where that fails its check. Hidden players are
        numbered in it, unless it is to be `named`.
        """
        from foosrank_pp.results.engines import quick_fit

        games, pseudonyms = (self._played, {}) if named else (self.games, self.roll.pseudonyms)
        scoring, playing = self.settings.scoring, set(games.players)
        start = {
            name: (own.rating - scoring.newcomer_rating + NEWCOMER_RATING, own.sd)
            for player, own in self.roll.start.items()
            if (name := pseudonyms.get(player, player)) in playing
        }
        usual: dict[str, Any] = {"model": scoring.model, "start": start or None, "elo_tags": False}
        if start and playing - start.keys():
            # The league has said where its newcomers start.
            settings["priors"] = {"newcomers": 0} | dict(settings.get("priors") or {})
        return quick_fit(games, engine=engine, seed=seed, progress=progress, **usual | settings)

    def shift(self, fit: "Fit") -> float:
        """The points that put a fit of these games on the ladder's level, averaged over the games played."""
        board = fit.leaderboard().set_index("player")
        ratings = tables.latest_ratings(self.roll, self.replayed[1]).rename(self.roll.pseudonyms)
        return float(np.average(ratings.reindex(board.index) - board["rating"], weights=board["games"]))

    def rota(
        self,
        present: Sequence[str],
        *,
        tables: int = 1,
        rounds: int = 5,
        team_size: int | None = None,
        newcomers: bool = False,
        seed: int = 0,
        fit: "Fit | None" = None,
    ) -> Rota:
        """An evening's games. Rests differ by at most one, partners repeat least, and then games are even.

        Teams are of the log's usual size, unless `team_size` is given. Chances come from `fit`, by default
        the league's own.
        """
        if self.settings.scoring.model == "placings":
            raise InputError("A rota plans two-sided games, and this league's are finishing orders.")
        typed = [present] if isinstance(present, str) else present
        names = [name for team in self.roll.line_up(typed, newcomers) for name in team]
        size, filled, notes = seating(self.roll, len(names), tables, rounds, team_size)
        fit = self._fit_of(fit) if self.has_games else None
        planner = Planner(self.roll, self.replayed[0], names, fit, self.shift(fit) if fit else 0.0)
        return Rota(tuple(planner.rounds(size, filled, rounds, seed)), tuple(notes))

    def _fit_of(self, fit: "Fit | None", progress: Progress = silent) -> "Fit":
        if fit is None:
            return self.fit(progress=progress)
        if fit.games.players != self.games.players or fit.games.total_games != self.games.total_games:
            raise InputError(
                "This fit is of other games than the league's. Make one with the league's fit()."
            )
        return fit.shown()

    def publish(
        self, out: PathLike | None = None, *, fit: "Fit | None" = None, progress: Progress = silent
    ) -> list[Check]:
        """Write the league's page, by default where league.toml says, and return the checks of its fit."""
        page = Path(self.settings.page if out is None else out)
        require_writable(page, self.path, *self.settings.logs, kind=".html")
        self.page, fit = page, self._fit_of(fit, progress)
        progress("Drawing the page")
        from foosrank_pp.league.page import write_league_page

        return write_league_page(self, fit)

    @cached_property
    def replayed(self) -> tuple[Ladder, pd.DataFrame]:
        """The ladder after the log's games, and every change to anyone's rating."""
        return replay(self.roll)

    def _as_of(self, day: Day) -> tuple[Ladder, pd.DataFrame]:
        """The entries up to a day, and the ladder with any seasons that start between the log's end and
        it."""
        (ladder, entries), last = self.replayed, self.last_date
        if ahead := [s for s in self.settings.seasons if s.pull and day and last and last < s.start <= day]:
            ladder = copy.deepcopy(ladder)
            later = as_entries(row for season in ahead for row in pulls(ladder, season))
            entries = pd.concat([entries, later], ignore_index=True)
        return ladder, entries[entries["date"] <= pd.Timestamp(day)] if day else entries

    def _day(self, date: Date | None) -> Day:
        """By default the log's last."""
        if date is not None and self.roll.log and self.roll.log.times is None:
            raise InputError("The log has no dates. Leave the date out, or give the log a date column.")
        return as_day(date) or self.last_date

    def _span(self, since: Date | None, until: Date | None) -> tuple[Day, Day]:
        last = self._day(until)
        return (last and last - _WEEK) if since is None else self._day(since), last


def _log_paths(log: PathLike | Sequence[PathLike]) -> tuple[Path, ...]:
    names: list[Any] = list(log) if isinstance(log, list | tuple) else [log]
    if not names or not all(
        hasattr(name, "__fspath__") or (isinstance(name, str) and name != "-") for name in names
    ):
        raise InputError("A league reads its log again each week, so give the path of a file.")
    return tuple(Path(name).expanduser() for name in names)


def _require_free(out: Path, logs: Sequence[Path], overwrite: bool) -> None:
    require_writable(out, *logs)
    if out.suffix.lower() != ".toml":
        raise InputError(f"A league's file is TOML. End the name {out} in .toml.")
    if toml := [log for log in logs if log.suffix.lower() == ".toml"]:
        raise InputError(
            f"{toml[0]} is not a log. Name the sheet of games, and the league's file with `out`."
        )
    if out.exists() and not overwrite:
        raise InputError(
            f"{out} exists, and new settings would change every published rating. Edit it, choose another "
            "`out`, or replace it with `overwrite=True`."
        )
