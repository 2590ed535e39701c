"""Records and standings, summed from the ladder's entries."""

import datetime
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Placings
from foosrank_pp.league.arguments import Day
from foosrank_pp.league.reasons import RECENT_GAMES
from foosrank_pp.league.replay import NO_GAME
from foosrank_pp.league.roll import HIDDEN, Roll
from foosrank_pp.league.settings import Season
from foosrank_pp.results.leaderboard import FEW_EVENTS, FEW_GAMES, IDLE_DAYS
from foosrank_pp.support.arrays import take_rows

_COUNTS = {"wins": "W", "draws": "D", "losses": "L"}


@dataclass(frozen=True, eq=False)
class PlayerRecord:
    player: str
    start: float
    rating: float
    """`start` plus the changes in `entries`."""
    entries: pd.DataFrame
    opponents: pd.DataFrame
    partners: pd.DataFrame
    """Like `opponents`: games, wins, draws, losses and change with each, the most frequent first."""


@dataclass(frozen=True, eq=False)
class SeasonTable:
    name: str
    start: datetime.date
    end: datetime.date | None
    finished: bool
    champions: tuple[str, ...]
    """Nobody until the season has finished. Players who are level in everything share the title."""
    table: pd.DataFrame


def ranks(order: pd.DataFrame) -> pd.Series:
    """From 1, for rows that are sorted already. Equal rows share a rank."""
    first_of_kind = ~order.round(6).duplicated()
    return pd.Series(np.maximum.accumulate(np.arange(1, len(order) + 1) * first_of_kind), order.index)


def _fair_share(games: "pd.Series[int]", placings: bool) -> int:
    """A third of a regular's games, but no more than a rating needs. A regular is met in a typical game."""
    appearances = np.repeat(games.to_numpy(np.int64), games.to_numpy(np.int64))
    regular = float(np.median(appearances)) if len(appearances) else 0
    return min(math.ceil(regular / 3), FEW_EVENTS if placings else FEW_GAMES)


def ranked_first(board: pd.DataFrame) -> pd.DataFrame:
    """A ladder as players read it: the ranked, and then without a rank the provisional and the idle."""
    idle = board["idle"] & (not board["idle"].all())
    provisional = board["provisional"] & (not board["provisional"][~idle].all())
    shown = board.assign(rank=ranks(board.loc[~idle & ~provisional, ["rating"]]), provisional=provisional)
    return shown.iloc[np.lexsort((provisional, idle))]


def _tally(played: pd.DataFrame) -> pd.DataFrame:
    """Games, wins, draws and losses by player."""
    counts = {name: played["result"] == result for name, result in _COUNTS.items()}
    return pd.DataFrame({"games": 1} | counts).groupby(played["player"]).sum().astype(np.int64)


def _streaks(played: pd.DataFrame) -> pd.Series:
    """Each player's latest run of one result, such as W3."""
    backwards = played.iloc[::-1]
    results = backwards.groupby("player")["result"]
    unbroken = (backwards["result"] == results.transform("first")).groupby(backwards["player"]).cummin()
    return results.first() + unbroken.groupby(backwards["player"]).sum().astype(str)


def latest_ratings(roll: Roll, entries: pd.DataFrame) -> pd.Series:
    """Of those who have an entry or a starting rating."""
    ratings = {name: start.rating for name, start in roll.start.items()}
    ratings |= entries.groupby("player")["rating"].last().items()  # type: ignore[arg-type]
    return pd.Series(list(ratings.values()), pd.Index(list(ratings), dtype="str"), float).sort_index()


def ladder_board(roll: Roll, entries: pd.DataFrame, since: Day, until: Day) -> pd.DataFrame:
    """From the entries up to `until`."""
    old = (
        entries["date"] <= pd.Timestamp(since)
        if since
        else entries["game"] < len(roll.forfeits) - RECENT_GAMES
    )
    season = next((s for s in reversed(roll.settings.seasons) if until and s.start <= until), None)
    is_game, placings = entries["game"] != NO_GAME, roll.settings.scoring.model == "placings"
    ever = played = entries[is_game]
    if season and until:
        played = ever[ever["date"].between(pd.Timestamp(season.start), pd.Timestamp(season.end or until))]
    now = latest_ratings(roll, entries)
    board = now[now.index.isin(roll.listed)].sort_values(ascending=False, kind="stable").to_frame("rating")
    change, pull = (
        entries[~old & chosen].groupby("player")["change"].sum().reindex(board.index, fill_value=0.0)
        for chosen in (is_game, ~is_game)
    )
    board = board.assign(change=change).join(_tally(played).reindex(board.index, fill_value=0))
    board["streak"] = _streaks(ever).reindex(board.index, fill_value="")
    board["games"] = board.pop("games")
    board["sd"] = entries.groupby("player")["sd"].last().reindex(board.index)
    board["average_place"] = played.groupby("player")["place"].mean().reindex(board.index)
    board["last_played"] = ever.groupby("player")["date"].max().reindex(board.index)
    board["idle"] = board["last_played"] < pd.Timestamp(until or pd.NaT) - pd.Timedelta(days=IDLE_DAYS)
    rated = ever["player"][~roll.forfeits[ever["game"]]].value_counts().reindex(board.index, fill_value=0)
    board["few_games"] = rated < (FEW_EVENTS if placings else FEW_GAMES)
    # A rating that was carried over rests on games that the log lacks.
    carried = board.index.isin(roll.start) & (rated > 0)
    board["provisional"] = (rated < _fair_share(rated, placings)) & ~carried
    ranked = board.index[~board["provisional"]]
    board["rank"] = ranks(board.loc[ranked, ["rating"]]).astype("Int64")
    before = latest_ratings(roll, entries[old]).reindex(ranked).round(6).rank(method="min", ascending=False)
    board = board.assign(rank_change=before - board["rank"].astype(float), pull=pull).reset_index(
        names="player"
    )
    board.insert(0, "rank", board.pop("rank"))
    board.attrs = {"since": since, "until": until, "season": season and season.name}
    return board


def player_record(roll: Roll, entries: pd.DataFrame, player: str) -> PlayerRecord:
    own, start = entries[entries["player"] == player], float(roll.start_of(player).rating)
    rating = float(own["rating"].iloc[-1]) if len(own) else start
    met = _meetings(roll, player, own[own["game"] != NO_GAME])
    return PlayerRecord(player, start, rating, own.drop(columns="player").reset_index(drop=True), *met)


def _meetings(roll: Roll, player: str, played: pd.DataFrame) -> list[pd.DataFrame]:
    """A player's record against each opponent and beside each partner. In placings, ahead is a win."""
    if (log := roll.log) is None or played.empty:
        return [_tally(played).assign(change=0.0).reset_index()] * 2
    own = log.side_of_member[log.members == log.players.index(player)]
    members, starts = take_rows(log.side_starts[log.game_starts], played["game"].to_numpy())
    entry = np.repeat(np.arange(len(played)), np.diff(starts))
    sides, result = log.side_of_member[members], played["result"].to_numpy()[entry]
    together = sides == own[entry]
    if isinstance(log, Placings):
        mine, theirs = log.places[own[entry]], log.places[sides]
        result = np.select([together, mine < theirs, mine > theirs], [result, "W", "L"], "D")
    names = pd.array(np.array(log.players, object)[log.members[members]], "str")
    met = pd.DataFrame({"player": names, "result": result, "change": played["change"].to_numpy()[entry]})
    shown = met["player"].isin(roll.listed) & (met["player"] != player)
    return [
        _tally(part)
        .assign(change=part.groupby("player")["change"].sum())
        .sort_values("games", ascending=False, kind="stable")
        .reset_index()
        for part in (met[shown & ~together], met[shown & together])
    ]


def season_table(roll: Roll, entries: pd.DataFrame, season: Season, today: datetime.date) -> SeasonTable:
    """By points where the season has them, and otherwise by the rating on its last day.

    The hidden keep their places and titles, so that nobody moves up, but have no row.
    """
    within = entries["date"].between(pd.Timestamp(season.start), pd.Timestamp(season.end or today))
    played = entries[within & (entries["game"] != NO_GAME) & ~entries["player"].isin(roll.visitors)]
    by_player, placings = played.groupby("player"), isinstance(roll.log, Placings)
    table = _tally(played).assign(rating=by_player["rating"].last(), change=by_player["change"].sum())
    if season.points:
        key, values = ("place", range(1, len(season.points) + 1)) if placings else ("result", "WDL")
        earned = played[key].map(dict(zip(values, season.points, strict=True)))
        table["points"] = earned.groupby(played["player"]).sum()
    table["qualified"] = table["games"] >= (season.min_games or _fair_share(table["games"], placings))
    order = ["qualified", *["points"] * bool(season.points), "rating"]
    table = table.sort_values(order, ascending=False, kind="stable").reset_index()
    table.insert(0, "rank", ranks(table[order]))
    finished = season.end is not None and season.end <= today
    champions = table["player"][(table["rank"] == 1) & table["qualified"] & finished]
    named = [name for name in champions if name not in roll.hidden]
    named += [HIDDEN] * (len(champions) - len(named))
    table = table[~table["player"].isin(roll.hidden)].reset_index(drop=True)
    return SeasonTable(season.name, season.start, season.end, finished, tuple(named), table)
