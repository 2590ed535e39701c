"""Records and standings, summed from the ladder's entries."""

import datetime
import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.league.replay import NO_GAME
from foosrank_pp.league.roll import HIDDEN
from foosrank_pp.league.settings import Season
from foosrank_pp.results.leaderboard import FEW_EVENTS, FEW_GAMES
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


def fair_share(games: "pd.Series[int]", placings: bool) -> int:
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


def tally(played: pd.DataFrame) -> pd.DataFrame:
    """Games, wins, draws and losses by player."""
    counts = {name: played["result"] == result for name, result in _COUNTS.items()}
    return pd.DataFrame({"games": 1} | counts).groupby(played["player"]).sum().astype(np.int64)


def streaks(played: pd.DataFrame) -> pd.Series:
    """Each player's latest run of one result, such as W3."""
    backwards = played.iloc[::-1]
    results = backwards.groupby("player")["result"]
    unbroken = (backwards["result"] == results.transform("first")).groupby(backwards["player"]).cummin()
    return results.first() + unbroken.groupby(backwards["player"]).sum().astype(str)


def meetings(log: Log, player: str, entries: pd.DataFrame, listed: Collection[str]) -> list[pd.DataFrame]:
    """A player's record against each opponent and beside each partner. In placings, ahead is a win."""
    played = entries[entries["game"] != NO_GAME]
    own = log.side_of_member[log.members == (log.players.index(player) if len(played) else -1)]
    members, starts = take_rows(log.side_starts[log.game_starts], played["game"].to_numpy())
    entry = np.repeat(np.arange(len(played)), np.diff(starts))
    sides, result = log.side_of_member[members], played["result"].to_numpy()[entry]
    together = sides == own[entry]
    if isinstance(log, Placings):
        mine, theirs = log.places[own[entry]], log.places[sides]
        result = np.select([together, mine < theirs, mine > theirs], [result, "W", "L"], "D")
    names = pd.array(np.array(log.players, object)[log.members[members]], "str")
    met = pd.DataFrame({"player": names, "result": result, "change": played["change"].to_numpy()[entry]})
    shown = met["player"].isin(listed) & (met["player"] != player)
    return [
        tally(part)
        .assign(change=part.groupby("player")["change"].sum())
        .sort_values("games", ascending=False, kind="stable")
        .reset_index()
        for part in (met[shown & ~together], met[shown & together])
    ]


def season_table(
    season: Season, entries: pd.DataFrame, log: Log, today: datetime.date, hidden: Collection[str]
) -> SeasonTable:
    """By points where the season has them, and otherwise by the rating on its last day.

    The hidden keep their places and titles, so that nobody moves up, but have no row.
    """
    within = entries["date"].between(pd.Timestamp(season.start), pd.Timestamp(season.end or today))
    played = entries[within & (entries["game"] != NO_GAME)]
    by_player = played.groupby("player")
    table = tally(played).assign(rating=by_player["rating"].last(), change=by_player["change"].sum())
    if season.points:
        key, values = (
            ("result", "WDL") if isinstance(log, Games) else ("place", range(1, len(season.points) + 1))
        )
        earned = played[key].map(dict(zip(values, season.points, strict=True)))
        table["points"] = earned.groupby(played["player"]).sum()
    table["qualified"] = table["games"] >= (
        season.min_games or fair_share(table["games"], isinstance(log, Placings))
    )
    order = ["qualified", *["points"] * bool(season.points), "rating"]
    table = table.sort_values(order, ascending=False, kind="stable").reset_index()
    table.insert(0, "rank", ranks(table[order]))
    finished = season.end is not None and season.end <= today
    champions = table["player"][(table["rank"] == 1) & table["qualified"] & finished]
    named = sorted(champions, key=lambda name: name in hidden)
    table = table[~table["player"].isin(hidden)].reset_index(drop=True)
    titled = tuple(HIDDEN if name in hidden else name for name in named)
    return SeasonTable(season.name, season.start, season.end, finished, titled, table)
