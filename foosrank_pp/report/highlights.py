"""What is worth showing of a league of any size: its leaders, their paths, and its upsets."""

import math

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Placings
from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import row_of_item

_HINDSIGHT_DRAWS = 200


def leaders(board: pd.DataFrame, most: int) -> pd.DataFrame:
    """The best of the regulars; of everyone, where fewer than two are active with enough games."""
    regulars = board[~board["idle"] & ~board["few_games"]]
    return (regulars if len(regulars) >= 2 else board).head(most)


def careers(fit: Fit, board: pd.DataFrame) -> pd.DataFrame:
    """The history of the board's players. An idle player's stops at their last game: the rest is a guess."""
    history, now = fit.history(*board["player"]), board.set_index("player")
    # The board's figures rest on more draws than the history's, and the two must agree on today.
    today, figures = ~history["player"].duplicated(keep="last"), ["rating", "low", "high"]
    history.loc[today, figures] = now.loc[history["player"][today], figures].to_numpy()
    if fit.games.times is not None:
        history.loc[today, "date"] = pd.Timestamp(fit.games.times[-1]).normalize()
    stops = history["player"].map(now["last_played"].where(now["idle"]))
    return history[~(history["date"] > stops) | ~history["player"].duplicated()]


def thinned(path: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spaced rows, with the first and the last."""
    return path.iloc[np.linspace(0, len(path) - 1, min(most, len(path))).round().astype(int)]


def event_names(log: Placings) -> list[str]:
    """An event without a name is called by its date, which is shown anyway."""
    days = log.days.astype("datetime64[D]").astype(str)
    return ["" if name == day else name for name, day in zip(log.events, days, strict=True)]


def upsets(fit: Fit, forecasts: pd.DataFrame, most: int) -> tuple[pd.DataFrame, bool]:
    """The least expected wins, and whether that is with hindsight.

    The columns are date, detail, chance, and the numbers of the sides that are winner and beaten.
    """
    log = fit.games
    if isinstance(log, Placings):
        return _event_upsets(fit, log, most), True
    assert isinstance(log, Games)
    # With no earlier day to learn from, every day-ahead forecast is even.
    hindsight = bool(log.days[0] == log.days[-1]) or forecasts.empty
    return _game_upsets(_with_hindsight(fit, log) if hindsight else forecasts, most), hindsight


def _with_hindsight(fit: Fit, games: Games) -> pd.DataFrame:
    leads = np.array([draw.difference for draw in fit.replayed(_HINDSIGHT_DRAWS)])
    outcome, ending = fit.specification.outcome, fit.specification.outcome.ending(games)
    values = {str(name): float(mean) for name, mean in fit.parameters()["mean"].items()}
    p_a, _, p_b = outcome.forecast(leads.mean(axis=0), leads.var(axis=0), values, ending)
    return games.to_frame().assign(p_a=p_a, p_b=p_b)


def _game_upsets(forecasts: pd.DataFrame, most: int) -> pd.DataFrame:
    a_won = forecasts["score_a"] > forecasts["score_b"]
    chance = forecasts["p_a"].where(a_won, forecasts["p_b"])
    losers_chance = forecasts["p_b"].where(a_won, forecasts["p_a"])
    upset = (forecasts["score_a"] != forecasts["score_b"]) & (chance < losers_chance - 1e-9)
    games = forecasts.assign(chance=chance)[upset].nsmallest(most, "chance")
    a_won = a_won[games.index]
    scores = np.sort(games[["score_a", "score_b"]].to_numpy(), axis=1)
    bare_results = forecasts[["score_a", "score_b"]].to_numpy().max() <= 1
    return pd.DataFrame(
        {
            "date": games.get("date", pd.NaT),
            "winner": 2 * games.index + ~a_won,
            "beaten": 2 * games.index + a_won,
            "detail": ["" if bare_results else f"{high:g}:{low:g}" for low, high in scores],
            "chance": games["chance"],
        }
    )


def _event_upsets(fit: Fit, log: Placings, most: int) -> pd.DataFrame:
    """Here `beaten` is the favourite, and `detail` the event."""
    starts, event = log.event_starts[:-1], row_of_item(log.event_starts)
    draws = []
    for _, strength, _, _ in fit.replayed(_HINDSIGHT_DRAWS):
        worth = np.exp((strength - np.maximum.reduceat(strength, starts)[event]) * math.log(10) / ELO_POINTS)
        draws.append(worth / np.add.reduceat(worth, starts)[event])
    chance = np.mean(draws, axis=0)
    winner, favourite = (np.lexsort((key, event))[starts] for key in (log.places, -chance))
    upset = np.flatnonzero(log.places[winner] < log.places[favourite])
    chosen = upset[np.argsort(chance[winner[upset]], kind="stable")[:most]]
    return pd.DataFrame(
        {
            "date": pd.NaT if log.times is None else log.times[chosen],
            "winner": winner[chosen],
            "beaten": favourite[chosen],
            "detail": np.take(event_names(log), chosen),
            "chance": chance[winner[chosen]],
        }
    )
