"""A league's published ratings, and the questions that they answer."""

import copy
import datetime
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log, Placings
from foosrank_pp.games.reading.starting import Start
from foosrank_pp.league import revisions, tables
from foosrank_pp.league.arguments import Player, as_sides, day_number
from foosrank_pp.league.chat import CHAT_ROWS, chat_board
from foosrank_pp.league.founding import misfit
from foosrank_pp.league.games import forfeited, in_file_terms, read_games
from foosrank_pp.league.live import LiveLadder
from foosrank_pp.league.reasons import RECENT_GAMES
from foosrank_pp.league.replay import NO_GAME, as_entries, pulls, replay
from foosrank_pp.league.roll import HIDDEN, Roll
from foosrank_pp.league.scoring import LIMITS
from foosrank_pp.league.settings import Season, Settings, read_settings
from foosrank_pp.league.stakes import event_stakes, game_stakes
from foosrank_pp.league.tables import PlayerRecord, SeasonTable
from foosrank_pp.results.leaderboard import FEW_EVENTS, FEW_GAMES, IDLE_DAYS
from foosrank_pp.results.questions import Date, Team, as_date, members_of, unknown_player
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.files import PathLike, without_folders

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit

_WEEK = datetime.timedelta(7)


class Published:
    """The league that a league.toml describes, as its log stands when this is made."""

    def __init__(self, path: PathLike = "league.toml") -> None:
        settings = read_settings(Path(path))
        self._open(Path(path), settings, read_games(settings, Path(path)))

    def _open(self, path: Path, settings: Settings, log: Log | None) -> None:
        self.path, self.settings, self.roll = path, settings, Roll(settings, log, path)
        self._log, self.listed, self.pseudonyms = self.roll.log, self.roll.listed, self.roll.pseudonyms
        self.forfeits = forfeited(self._log, settings.forfeits) if self._log else np.zeros(0, bool)
        self.notes_on_log, self.warnings_on_log = (log.notes, log.warnings) if log else ((), ())
        self.warnings = tuple(in_file_terms(text, path) for text in self.warnings_on_log)
        if self._log is not None:
            self._require_suitable(self._log)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.title!r}: {self._log or 'no games yet'}>"

    @property
    def title(self) -> str:
        return self.settings.title

    @property
    def has_games(self) -> bool:
        return not self.forfeits.all()

    @property
    def named_games(self) -> Log:
        """The games that were played, with everyone under their own name."""
        if self._log is None or not self.has_games:
            raise InputError(f"{self.settings.logs[0]} has no games yet. Add a row for each game played.")
        return self._log.select(~self.forfeits) if self.forfeits.any() else self._log

    @cached_property
    def games(self) -> Log:
        """The games that were played, as they may be shown: the hidden and guests' visits are numbered."""
        return self.roll.public(self.named_games)

    @property
    def fixtures(self) -> Log:
        """Like `games`, but with the forfeits."""
        return self.roll.public(self._log) if self._log and self.forfeits.any() else self.games

    @property
    def unlisted(self) -> dict[str, str]:
        """What to call each player of `games` who is not listed."""
        return self.roll.visitors | dict.fromkeys(self.pseudonyms.values(), HIDDEN)

    def public_remarks(self, remarks: Sequence[str]) -> list[str]:
        """What the reader said of the log, without folders, and without what may name a hidden player."""
        files = [*map(str, self.settings.logs), *(self._log.files if self._log else ())]
        texts = [without_folders(text, files) for text in remarks]
        kept = [text for text in texts if not self.roll.tells(text)]
        withheld = (
            f"Left out here, to keep a player hidden: {counted(len(texts) - len(kept), 'remark')} on the log."
        )
        return kept + [withheld] * (len(kept) < len(texts))

    @property
    def last_date(self) -> datetime.date | None:
        """None without dates or without games."""
        if self._log is None or self._log.times is None:
            return None
        return as_date(str(self._log.times[-1]))

    @cached_property
    def entries(self) -> pd.DataFrame:
        """Every change to a listed player's rating, in order. `game` is -1 for a new season's pull."""
        entries = self._entries
        return entries[entries["player"].isin(self.listed)].reset_index(drop=True)

    def board(self, since: Date | None = None, until: Date | None = None) -> pd.DataFrame:
        """The ladder at the end of `until` (by default the log's last date), best first.

        `change` is what games have brought since the end of `since`, by default seven days earlier, and
        `pull` what a new season has. Wins and losses cover the latest season to have started, or else the
        whole log. Provisional players have no rank. `attrs` holds since, until and season.
        """
        last = self._date(until) or self.last_date
        first = self._date(since) or (last and last - _WEEK)
        if first and last and first > last:
            raise InputError(f"`since` ({first}) is after the board's date, {last}. Give an earlier one.")
        entries = self._until(last)
        old = entries["game"] < len(self._log or ()) - RECENT_GAMES
        old = entries["date"] <= pd.Timestamp(first) if first else old
        now, before = self._ratings(entries), self._ratings(entries[old])
        season = next((s for s in reversed(self.settings.seasons) if last and s.start <= last), None)
        board = (
            now[now.index.isin(self.listed)].sort_values(ascending=False, kind="stable").to_frame("rating")
        )
        moved = {
            name: entries[~old & chosen]
            .groupby("player")["change"]
            .sum()
            .reindex(board.index, fill_value=0.0)
            for name, chosen in (("change", entries["game"] != NO_GAME), ("pull", entries["game"] == NO_GAME))
        }
        board["change"] = moved["change"]
        board = board.join(self._records(entries, board.index, season, last))
        ranked = board.index[~board["provisional"]]
        board["rank"] = tables.ranks(board.loc[ranked, ["rating"]]).astype("Int64")
        ranks_before = before.reindex(ranked).round(6).rank(method="min", ascending=False)
        board["rank_change"] = ranks_before - board["rank"].astype(float)
        board["pull"] = moved["pull"]
        board = board.rename_axis("player").reset_index()
        board.insert(0, "rank", board.pop("rank"))
        board.attrs = {"since": first, "until": last, "season": season and season.name}
        return board

    def chat(self, since: Date | None = None, until: Date | None = None, *, top: int | None = None) -> str:
        """The top of the board as a few narrow lines, to paste into a chat."""
        placings, board = self.settings.scoring.model == "placings", self.board(since, until)
        return chat_board(self.title, board, placings, top or CHAT_ROWS, self.revised(since, until))

    def revised(self, since: Date | None = None, until: Date | None = None) -> list[str]:
        """A sentence on whose earlier entries were changed, if any were."""
        last = self._date(until) or self.last_date
        if self._log is None:
            return []
        moved = self._revision.players if last == self.last_date else set()
        late = revisions.entered_late(self._log, self._date(since) or (last and last - _WEEK), last)
        if late.any():
            _, without = self._replay(self._log.select(~late), self.forfeits[~late])
            kept = self._entries[~self._entries["game"].isin(np.flatnonzero(late))]
            moved = moved | revisions.differing(*(part[part["game"] != NO_GAME] for part in (kept, without)))
        return revisions.notice(sorted(moved & set(self.listed)), int(late.sum()))

    @cached_property
    def _revision(self) -> revisions.Revision:
        return revisions.Revision.since_page(self.settings.page, self.entries)

    def compare_with(self, page: Path) -> None:
        """Take this as the page that was last published."""
        self._revision = revisions.Revision.since_page(page, self.entries)

    @property
    def stamp(self) -> dict[str, object]:
        """What a page keeps, so that the next can tell whose entries have changed."""
        return self._revision.stamp

    def player(self, name: str) -> PlayerRecord:
        """A player's start, each change with its reason, and their record against and beside others."""
        name, entries = self._known(name), self._entries
        entries, start = entries[entries["player"] == name], float(self.start_of(name).rating)
        nobody = tables.tally(entries[:0]).assign(change=0.0).reset_index()
        met = tables.meetings(self._log, name, entries, self.listed) if self._log else [nobody, nobody]
        rating = float(entries["rating"].iloc[-1]) if len(entries) else start
        return PlayerRecord(name, start, rating, entries.drop(columns="player").reset_index(drop=True), *met)

    def seasons(self, until: Date | None = None) -> list[SeasonTable]:
        """The table of each season that has started, oldest first."""
        if (today := self._date(until) or self.last_date) is None or self._log is None:
            return []
        entries = self._until(today)
        entries = entries[~entries["player"].isin(self.roll.visitors)]
        started = [season for season in self.settings.seasons if season.start <= today]
        # A season ends with its last day, whether or not anyone has played since.
        over = today if until else max(today, datetime.date.today() - datetime.timedelta(1))
        return [tables.season_table(season, entries, self._log, over, self.roll.hidden) for season in started]

    def stakes(
        self, *sides: Team, date: Date | None = None, home: bool = False, newcomers: bool = False
    ) -> pd.DataFrame:
        """What the next game would add to each player's rating (columns), for each result (rows).

        Results are the first side's. For placings they are each player's own place, with the others
        finishing in order of rating. `date` is by default the log's last.
        """
        scoring, teams = self.settings.scoring, self.line_up(sides, newcomers)
        if len(teams) < 2 or (len(teams) > 2 and scoring.model != "placings"):
            raise InputError('Give two sides. Join team mates in one, as in "Arlo & Bina".')
        if home and not scoring.home_advantage:
            raise InputError(
                f"{self.path} sets no home_advantage, so `home=True` means nothing. Leave it out."
            )
        day = self._date(date) or self.last_date
        if day and self.last_date and day < self.last_date:
            raise InputError(f"Stakes are for games to come. Give a `date` from {self.last_date} on.")
        names, ladder = [name for team in teams for name in team], self.ladder_on(day)
        players = self.apart(names)
        queue = iter(players)
        playing, number = (
            as_sides([next(queue) for _ in team] for team in teams),
            day_number(day) if day else None,
        )
        if scoring.model == "placings":
            rows = dict(event_stakes(ladder, playing, number))
        else:
            rows = dict(game_stakes(ladder, playing, number, home))
        changes = [[row[player] for player in players] for row in rows.values()]
        table = pd.DataFrame(changes, pd.Index(list(rows), name="result"), names)
        table.attrs = {"ratings": {name: ladder.rating(name).rating for name in names}}
        return table.loc[:, ~table.columns.duplicated()]

    def shift(self, fit: "Fit") -> float:
        """The points that put a fit of these games on the ladder's level, averaged over the games played."""
        board = fit.leaderboard().set_index("player")
        ratings = self._ratings(self._entries).rename(self.pseudonyms)
        gaps = ratings.reindex(board.index) - board["rating"]
        return float(np.average(gaps, weights=board["games"]))

    def hindsight(self, fit: "Fit") -> pd.DataFrame:
        """A fit's leaderboard of the listed players, on the ladder's level."""
        board = fit.leaderboard()
        board[["rating", "low", "high"]] += self.shift(fit)
        board = board[board["player"].isin(self.listed)].reset_index(drop=True)
        # These were reckoned among hidden players and guests too.
        stale = ["rank_low", "rank_high", "p_best"] if len(board) < len(fit.games.players) else []
        return board.assign(rank=tables.ranks(board[["rating"]])).drop(columns=stale)

    def line_up(self, sides: Sequence[Team], newcomers: bool = False) -> list[list[str]]:
        """Typed sides, with each name as the league spells it."""
        known = [*self.roll.names.values(), *self.roll.guests.values()]
        typed = [members_of(side, known) for side in sides]
        if not all(typed):
            raise InputError("Every side needs a player.")
        teams = [[self._known(name, playing=True, newcomers=newcomers) for name in team] for team in typed]
        keys = [self.roll.key(name) for team in teams for name in team]
        for name in (name for team in teams for name in team):
            if keys.count(self.roll.key(name)) > 1 and self.roll.key(name) not in self.roll.guests:
                raise InputError(f"{name} is named twice. A player can take only one place in a game.")
        return teams

    def apart(self, names: Sequence[str]) -> list[Player]:
        """Players for the ladder, among whom each guest is somebody else."""
        return [
            (name, n) if self.roll.key(name) in self.roll.guests else name for n, name in enumerate(names)
        ]

    def ladder_on(self, day: datetime.date | None) -> LiveLadder:
        """A copy of the ladder, on the log's last date or a later one."""
        ladder = copy.deepcopy(self._replayed[0])
        list(pulls(ladder, self._seasons_ahead(day)))
        return ladder

    def _seasons_ahead(self, day: datetime.date | None) -> list[Season]:
        last = self.last_date
        return [s for s in self.settings.seasons if s.pull and day and last and last < s.start <= day]

    def _replay(self, log: Log | None, forfeits: Flags) -> tuple[LiveLadder, pd.DataFrame]:
        start = {
            name: (own.rating, max(own.sd, LIMITS["prior_sd"][0])) for name, own in self.roll.start.items()
        }
        ladder = LiveLadder(start=start, **asdict(self.settings.scoring))
        if log is None:
            return ladder, as_entries([])
        shown = [
            HIDDEN if name in self.roll.hidden else self.roll.visitors.get(name, name) for name in log.players
        ]
        return ladder, replay(ladder, log, forfeits, self.settings.seasons, shown)

    @cached_property
    def _replayed(self) -> tuple[LiveLadder, pd.DataFrame]:
        return self._replay(self._log, self.forfeits)

    @property
    def _entries(self) -> pd.DataFrame:
        return self._replayed[1]

    def _until(self, day: datetime.date | None) -> pd.DataFrame:
        if ahead := self._seasons_ahead(day):
            later = as_entries(pulls(self.ladder_on(self.last_date), ahead))
            return pd.concat([self._entries, later], ignore_index=True)
        return self._entries if day is None else self._entries[self._entries["date"] <= pd.Timestamp(day)]

    def start_of(self, name: str) -> Start:
        scoring = self.settings.scoring
        return self.roll.start.get(name, Start(scoring.newcomer_rating, scoring.prior_sd))

    def _ratings(self, entries: pd.DataFrame) -> pd.Series:
        """Of those who have an entry or a starting rating."""
        starts = {name: start.rating for name, start in self.roll.start.items()}
        ratings = starts | entries.groupby("player")["rating"].last().to_dict()
        return pd.Series(list(ratings.values()), pd.Index(list(ratings), dtype="str"), float).sort_index()

    def _records(
        self, entries: pd.DataFrame, players: pd.Index, season: Season | None, day: datetime.date | None
    ) -> pd.DataFrame:
        ever = played = entries[entries["game"] != NO_GAME]
        if season is not None and day is not None:
            played = ever[ever["date"].between(pd.Timestamp(season.start), pd.Timestamp(season.end or day))]
        records = tables.tally(played).reindex(players, fill_value=0)
        records["streak"] = tables.streaks(ever).reindex(players, fill_value="")
        records["games"] = records.pop("games")
        records["sd"] = entries.groupby("player")["sd"].last().reindex(players)
        records["average_place"] = played.groupby("player")["place"].mean().reindex(players)
        records["last_played"] = ever.groupby("player")["date"].max().reindex(players)
        records["idle"] = records["last_played"] < pd.Timestamp(day or pd.NaT) - pd.Timedelta(days=IDLE_DAYS)
        placings = self.settings.scoring.model == "placings"
        rated = ever["player"][~ever["game"].isin(np.flatnonzero(self.forfeits))].value_counts()
        games = rated.reindex(players, fill_value=0)
        records["few_games"] = games < (FEW_EVENTS if placings else FEW_GAMES)
        # A rating that was carried over rests on games that the log lacks.
        carried = players.isin(self.roll.start) & (games > 0)
        records["provisional"] = (games < tables.fair_share(games, placings)) & ~carried
        return records

    def _date(self, date: Date | None) -> datetime.date | None:
        if date is not None and self._log is not None and self._log.times is None:
            raise InputError("The log has no dates. Leave the date out, or give the log a date column.")
        return None if date is None else as_date(date)

    def _known(self, name: str, *, playing: bool = False, newcomers: bool = False) -> str:
        key = self.roll.key(name)
        if key in self.roll.guests and not playing:
            raise InputError(f"{name} is a guest, who starts afresh in every game and has no record.")
        if found := self.roll.names.get(key) or self.roll.guests.get(key):
            return found
        if key and (newcomers or (playing and self._log is None)):
            return name
        raise unknown_player(name, self.roll.names, playing)

    def _require_suitable(self, log: Log) -> None:
        if isinstance(log, Placings) != (self.settings.scoring.model == "placings"):
            held = "finishing orders" if isinstance(log, Placings) else "two-sided games"
            raise InputError(
                f"{log.files[0]} holds {held}, which the {self.settings.scoring.model} model in {self.path} "
                "cannot rate. Run league init on this log again."
            )
        if self.settings.seasons and log.times is None:
            raise InputError(
                f"{self.path} has {counted(len(self.settings.seasons), 'season')}, but {log.files[0]} has no "
                "dates. Give the log a date column, or remove the seasons."
            )
        played = log.select(~self.forfeits) if self.forfeits.any() and self.has_games else log
        if self.has_games and not self.settings.keep_model and (how := misfit(self.settings.scoring, played)):
            raise InputError(
                f"The {self.settings.scoring.model} model of {self.path} does not suit the log: {how}. "
                "Choose again from the games, with league init and --overwrite. To go on as it is, write "
                f"keep_model = true at the top of {self.path.name}."
            )
