"""The leaderboard, from draws of everyone's skill."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import INTERVAL, LOGITS_PER_POINT, NEWCOMER_RATING
from foosrank_pp.model.specification import Specification
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

IDLE_DAYS = 180
FEW_GAMES = 10
FEW_EVENTS = 4
TAILS = ((1 - INTERVAL) / 2, (1 + INTERVAL) / 2)
_FIGURES = ("rating", "sd", "relative", "relative_sd", "low", "high")


def anchor_weights(log: Log, anchor: str | None) -> Floats:
    """Each player's share in the rating that is shown as 1500."""
    if anchor == "league":
        return np.full(len(log.players), 1 / len(log.players))
    if anchor is not None and anchor not in log.players:
        raise InputError(
            f"The anchor, {anchor}, had not played by then. Choose a later date or another `anchor`."
        )
    return np.array([player == anchor for player in log.players], float)


def summarise(draws: Floats, anchor: Floats, pinned: bool = False) -> Sequence[Floats]:
    """A board's figures. Results never fix the league's overall level, so `low` and `high` leave its
    uncertainty out, unless fixed ratings have `pinned` it."""
    relative = draws - draws.mean(axis=1, keepdims=True, dtype=float)
    if anchor.any():
        draws = relative - (relative @ anchor)[:, None] + NEWCOMER_RATING
    rating = draws.mean(axis=0, dtype=float)
    if anchor.any() or pinned:
        low, high = np.quantile(draws, TAILS, axis=0)
    else:
        low, high = np.quantile(relative, TAILS, axis=0) + rating.mean()
    return rating, draws.std(axis=0, dtype=float), rating - rating.mean(), relative.std(axis=0), low, high


def on_scale(columns: dict[str, Floats], shown: Specification) -> dict[str, Floats]:
    """1500 points become the anchor's rating, or 0 logits."""
    origins = dict.fromkeys(("rating", "low", "high"), NEWCOMER_RATING)
    if shown.scale == "points":
        shift = shown.anchor_rating - NEWCOMER_RATING
        return columns | {name: columns[name] + shift for name in origins}
    return {name: LOGITS_PER_POINT * (column - origins.get(name, 0)) for name, column in columns.items()}


def board(
    log: Log,
    today: int,
    view: Specification,
    figures: Sequence[Floats],
    draws: Floats,
    min_games: int,
    hide_idle: bool,
) -> pd.DataFrame:
    """Best first. Ranks are among the players shown."""
    summary = on_scale(dict(zip(_FIGURES, figures, strict=True)), view)
    last_day = log.days[log.last_game]
    idle = today - last_day > IDLE_DAYS
    shown: Integers = np.flatnonzero((log.games_played >= min_games) & ~(idle & hide_idle))
    if len(shown) == 0:
        raise InputError("No player is left on the board. Lower `min_games`, or leave out `hide_idle`.")
    shown = shown[np.argsort(-summary["rating"][shown], kind="stable")]
    ranks = np.empty((len(draws), len(shown)), np.int32)
    np.put_along_axis(ranks, np.argsort(-draws[:, shown], axis=1), np.arange(1, len(shown) + 1)[None], axis=1)
    rank_low, rank_high = np.quantile(ranks, TAILS, axis=0, method="nearest")
    rounded = -summary["rating"][shown].round(6)
    return pd.DataFrame(
        {
            "rank": np.searchsorted(rounded, rounded) + 1,
            "player": [log.players[player] for player in shown],
            **{name: column[shown] for name, column in summary.items()},
            "rank_low": rank_low,
            "rank_high": rank_high,
            "p_best": (ranks == 1).mean(axis=0),
            "games": log.games_played[shown],
            "last_played": pd.NaT if log.times is None else last_day[shown].astype("datetime64[D]"),
            "idle": idle[shown],
            "few_games": log.games_played[shown] < (FEW_GAMES if isinstance(log, Games) else FEW_EVENTS),
        }
    )
