"""What is worth showing of a league of any size: its leaders, their paths, and its upsets."""

import math

import numpy as np
import pandas as pd

from foosrank_pp.inference.fit import Fit
from foosrank_pp.records.arrays import row_of_item
from foosrank_pp.records.logs import TEAM_JOINER, Placings
from foosrank_pp.records.scale import ELO_POINTS

_HINDSIGHT_DRAWS = 200


def leaders(board: pd.DataFrame, most: int) -> pd.DataFrame:
    """The best of the regulars; of everyone, where fewer than two are active with enough games."""
    regulars = board[~board["idle"] & ~board["few_games"]]
    return (regulars if len(regulars) >= 2 else board).head(most)


def careers(fit: Fit, board: pd.DataFrame) -> pd.DataFrame:
    """The history of the board's players. An idle player's stops at their last game: the rest is a guess."""
    history = fit.history(*board["player"])
    stops = history["player"].map(board.set_index("player")["last_played"].where(board["idle"].to_numpy()))
    return history[~(history["date"] > stops) | ~history["player"].duplicated()]


def thinned(path: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spaced rows, with the first and the last."""
    return path.iloc[np.linspace(0, len(path) - 1, min(most, len(path))).round().astype(int)]


def game_upsets(forecasts: pd.DataFrame, most: int) -> pd.DataFrame:
    """The underdogs' wins that were least expected: date, winner, beaten, detail (the score) and chance."""
    a_won = forecasts["score_a"] > forecasts["score_b"]
    losers_chance = forecasts["p_b"].where(a_won, forecasts["p_a"])
    upset = (forecasts["score_a"] != forecasts["score_b"]) & (forecasts["p_result"] < losers_chance - 1e-9)
    games = forecasts[upset].nsmallest(most, "p_result")
    scores = np.sort(games[["score_a", "score_b"]].to_numpy(), axis=1)
    bare_results = forecasts[["score_a", "score_b"]].to_numpy().max() <= 1
    return pd.DataFrame(
        {
            "date": games.get("date", pd.NaT),
            "winner": games["side_a"].where(a_won, games["side_b"]),
            "beaten": games["side_b"].where(a_won, games["side_a"]),
            "detail": ["" if bare_results else f"{high:g}–{low:g}" for low, high in scores],
            "chance": games["p_result"],
        }
    )


def event_upsets(fit: Fit, log: Placings, most: int) -> pd.DataFrame:
    """The same for placings, with hindsight. `beaten` is the favourite, and `detail` the event."""
    starts, event = log.event_starts[:-1], row_of_item(log.event_starts)
    draws = []
    for strength, _ in fit.strengths(_HINDSIGHT_DRAWS):
        worth = np.exp((strength - np.maximum.reduceat(strength, starts)[event]) * math.log(10) / ELO_POINTS)
        draws.append(worth / np.add.reduceat(worth, starts)[event])
    chance = np.mean(draws, axis=0)
    winner, favourite = (np.lexsort((key, event))[starts] for key in (log.places, -chance))
    upsets = np.flatnonzero(log.places[winner] < log.places[favourite])
    chosen = upsets[np.argsort(chance[winner[upsets]], kind="stable")[:most]]
    return pd.DataFrame(
        {
            "date": pd.NaT if log.times is None else log.times[chosen],
            "winner": [TEAM_JOINER.join(log.side_names(side)) for side in winner[chosen]],
            "beaten": [TEAM_JOINER.join(log.side_names(side)) for side in favourite[chosen]],
            "detail": [log.events[index] for index in chosen],
            "chance": chance[winner[chosen]],
        }
    )
