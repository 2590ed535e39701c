"""Plots of who is good, and when."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.report.charts import Chart, Mark
from foosrank_pp.report.drawing import BLUE, COLOURS, GREY, as_figure, blank_figure, name_style, shortened
from foosrank_pp.report.highlights import careers, leaders
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.result import Result
from foosrank_pp.support.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HISTORY_PLAYERS = 4
MATRIX_PLAYERS = 12
_LOST_EVEN_WON = ("f0b48f", "ffffff", "8fbbe8")


def plot_leaderboard(fit: Result, top: int = 20, *, min_games: int = 0, hide_idle: bool = False) -> "Figure":
    """The best players' ratings with their intervals and plausible ranks. Idle and new players are grey."""
    if top < 1:
        raise InputError("top must be at least 1.")
    board = fit.leaderboard(min_games=min_games, hide_idle=hide_idle).head(top)
    figure, (axes,) = blank_figure((6.4, 0.9 + 0.27 * len(board)))
    rows, colours = range(len(board)), np.where(board["idle"] | board["few_games"], "0.6", BLUE).tolist()
    axes.hlines(rows, board["low"], board["high"], colours, linewidth=5, alpha=0.35, capstyle="round")
    axes.scatter(board["rating"], rows, 28, colours, zorder=3)
    axes.set_yticks(rows, map(shortened, board["player"]), **name_style())
    axes.set(ylim=(len(board) - 0.4, -0.6), xlabel=f"Rating, with its {INTERVAL:.0%} interval")
    axes.grid(axis="x", alpha=0.25)
    spans = [
        str(low) if low == high else f"{low}–{high}" for low, high in board[["rank_low", "rank_high"]].values
    ]
    ranks = axes.secondary_yaxis("right")
    ranks.set_yticks(rows, spans, fontsize=9, color=GREY)
    axes.set_title("Plausible ranks", loc="right", x=1.08, fontsize=9, color=GREY)
    for side in (axes, ranks):
        side.spines[["left", "right"]].set_visible(False)
        side.tick_params(axis="y", length=0)
    return figure


def plot_history(fit: Fit, players: Sequence[str] = ()) -> "Figure":
    """Skill over time with its band, for these players or for the leaders."""
    if fit.specification.skill_period is None:
        raise InputError("Skill never changes in this fit, so it has no history. Try plot_leaderboard.")
    players = [players] if isinstance(players, str) else players
    front = leaders(fit.leaderboard(), HISTORY_PLAYERS)
    return as_figure(paths_chart(fit.history(*players) if players else careers(fit, front)))


def paths_chart(history: pd.DataFrame) -> Chart:
    """Each player's rating by date, with its band where there is one."""
    banded, marks = "low" in history, []
    paths = sorted(history.groupby("player"), key=lambda path: -path[1]["rating"].iloc[-1])
    for (name, path), colour in zip(paths, cycle(COLOURS)):
        dates, ratings = path["date"].to_numpy(), path["rating"].to_numpy()
        if banded:
            marks.append(Mark("band", dates, [path["low"], path["high"]], colour, opacity=0.13))
        marks.append(Mark("line", dates, ratings, colour, 1.5, label=shortened(str(name))))
        marks.append(Mark("dots", dates[-1:], ratings[-1:], colour))
    label = f"Rating, with its {INTERVAL:.0%} band" if banded else "Rating"
    return Chart([("", marks)], "", label, "dates", (7.5, 4))


def plot_better_matrix(fit: Result, players: Sequence[str] = ()) -> "Figure":
    """The chance that the row's player is really better than the column's, for these or for the leaders."""
    chances = fit.better_matrix(players or list(leaders(fit.leaderboard(), MATRIX_PLAYERS)["player"]))
    count, names = len(chances), [shortened(name) for name in chances.index]
    figure, (axes,) = blank_figure((3.2 + 0.36 * count, 1.8 + 0.36 * count))
    axes.pcolormesh(_shades(chances), edgecolors="white")
    for (row, column), chance in np.ndenumerate(chances):
        if row != column:
            axes.text(column + 0.5, row + 0.5, percent(chance)[:-1], ha="center", va="center", fontsize=8)
    middles = np.arange(count) + 0.5
    axes.set_xticks(middles, names, rotation=45, ha="right", rotation_mode="anchor", **name_style())
    axes.set_yticks(middles, names, **name_style())
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    figure.suptitle("Chance (%) that the row is better than the column", fontsize=10)
    return figure


def _shades(chances: Any) -> Any:
    """Red, green and blue along a last axis."""
    channels = zip(*map(bytes.fromhex, _LOST_EVEN_WON), strict=True)
    return np.stack([np.interp(chances, (0, 0.5, 1), each) for each in channels], -1).round().astype(np.uint8)


def shade(chance: float) -> str:
    return f"#{_shades(chance).tobytes().hex()}"


def percent(chance: float) -> str:
    """Never 0% or 100%, which a finite number of draws cannot show."""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"
