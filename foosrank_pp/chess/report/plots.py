"""Plots of chess competence."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri
from scipy.stats import gaussian_kde

from foosrank_pp.chess.games.seats import middle_days
from foosrank_pp.chess.human.constants import UNIT
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import Basis, opening_note
from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.screening.field import FieldScreening
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.report.check_plots import plot_slowest_chains
from foosrank_pp.report.drawing import BLUE, GREY, ORANGE, blank_figure, name_style
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError, counted

_MOST_ROWS = 30
_LONGEST_LABEL = 40
_LEAST_SPAN = 400


def plot_competence(fit: CompetenceFit) -> Figure:
    """The posterior of c for each group, one above another. Of many groups, those with most moves."""
    figure, axes, table = _group_rows(fit, "Posterior of {}, with the mean and the {:.0%} interval")
    for row, name in enumerate(table["group"]):
        mean, lower, upper = _shown(fit, table[["c", "lower", "upper"]].to_numpy()[row])
        if not fit.beyond(name):
            points, heights = _group_density(fit, name)
            axes.fill_between(points, row, row - 0.8 * heights, color=BLUE, alpha=0.35, linewidth=0)
        axes.plot([lower, upper], [row, row], color=BLUE, linewidth=2)
        axes.plot(mean, row, "o", color=BLUE, markersize=4)
    _mark_ends(axes.xaxis, fit.scale)
    return figure


def plot_games(fit: CompetenceFit) -> Figure:
    """Each game's c as a dot, beside the interval of its group. Needs the hierarchy."""
    games = fit.games()
    figure, axes, table = _group_rows(fit, "{} in each game (dots), and the group's {:.0%} interval")
    for row, (name, lower, upper) in enumerate(table[["group", "lower", "upper"]].to_numpy()):
        own = _shown(fit, games["c"][games["group"] == name].to_numpy())
        heights = row - np.linspace(0.15, 0.55, len(own))
        axes.plot(own, heights, "o", color=GREY, alpha=0.5, markersize=3.5, markeredgewidth=0)
        axes.plot(_shown(fit, np.array([lower, upper])), [row, row], color=BLUE, linewidth=3)
    _mark_ends(axes.xaxis, fit.scale)
    return figure


def plot_difference(fit: CompetenceFit, first: str, second: str) -> Figure:
    """The c of two groups, and the posterior of their difference, unless one is past the scale's end."""
    difference = fit.difference(first, second)
    if np.isnan(difference.mean):
        return plot_competence(fit)
    figure, (both, gap) = _figure(3.8, columns=2)
    for name, colour in ((first, BLUE), (second, ORANGE)):
        points, heights = _group_density(fit, name)
        heights /= np.trapezoid(heights, points)
        both.fill_between(points, heights, color=colour, alpha=0.45, linewidth=0)
    # Labels given here may start with an underscore, which would otherwise hide them.
    legend = both.legend(both.collections, [_label(first), _label(second)], frameon=False, loc="upper left")
    for text in legend.get_texts():
        text.set(**name_style())
    both.set_ylim(0, 1.35 * both.get_ylim()[1])
    both.set_xlabel(quantity(fit))
    points, heights = _density((fit.draws_of(first) - fit.draws_of(second)) * (UNIT if fit.scale else 1))
    gap.fill_between(points, heights, color=GREY, alpha=0.35, linewidth=0)
    gap.axvline(0, color=GREY, linewidth=1)
    gap.set_ylim(0, 1.35)
    gap.set_xlabel("first less second")
    gap.set_title(f"First is higher in {difference.p_first_higher:.1%} of draws", fontsize="medium")
    for axes in (both, gap):
        axes.set_yticks([])
        axes.locator_params(axis="x", nbins=5)
    _mark_ends(both.xaxis, fit.scale)
    figure.suptitle(_caption(fit.choices.basis, fit.likelihood), fontsize="medium", parse_math=False)
    return figure


def plot_likelihoods(scores: pd.DataFrame) -> Figure:
    """The table of `compare_likelihoods`, with one standard error either way."""
    opening = f"\n{opening_note(scores['skip_opening'].iloc[0])}" if "skip_opening" in scores else ""
    caption = f"held-out log probability per move (higher is better){opening}"
    figure, axes = _rows(1.4 + 0.4 * len(scores), list(scores["likelihood"]), caption)
    axes.errorbar(scores["score"], range(len(scores)), xerr=scores["se"], fmt="o", color=BLUE)
    return figure


def plot_chains(fit: CompetenceFit) -> Figure:
    return plot_slowest_chains(fit.idata, "c", fit.learned)


def plot_progress(fit: CompetenceFit) -> Figure:
    """A player's Elo over time, with each game and any Elo tags. Needs the result of `coach`."""
    if fit.review is None or fit.scale is None:
        raise InputError("Progress is drawn from the result of coach, not of fit.")
    games, periods = fit.review.games, fit.groups()
    figure, (axes,) = blank_figure((7.5, 4.2))
    when: Any = np.arange(1, len(games) + 1)
    ends: Any
    if fit.choices.walk:
        when, ends = middle_days(games["date"]), pd.to_datetime(periods["group"])
        ticks = AutoDateLocator(maxticks=7)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(ticks)
        axes.xaxis.set_major_formatter(ConciseDateFormatter(ticks))  # type: ignore[no-untyped-call]
    else:
        periods, ends = periods.iloc[[0, 0]], pd.Series([0.5, len(games) + 0.5])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    level, *band = _shown(fit, periods[["c", "lower", "upper"]].to_numpy().T)
    axes.fill_between(ends, *band, color=BLUE, alpha=0.2, linewidth=0, label=f"{INTERVAL:.0%} interval")
    axes.plot(ends, level, color=BLUE, linewidth=2, label="Level")
    each_game = _shown(fit, fit.games()["c"].to_numpy())
    axes.plot(when, each_game, "o", color=GREY, alpha=0.5, markersize=3.5, markeredgewidth=0, label="A game")
    if fit.scale.tagged_sides:
        tags = games["rating"].clip(fit.scale.floor, fit.scale.ceiling)
        axes.plot(when, tags, "_", color=ORANGE, label="Elo tag")
    _mark_ends(axes.yaxis, fit.scale)
    axes.set_ylabel("Elo")
    caption = ("" if fit.choices.walk else "Game\n") + _caption(fit.choices.basis)
    axes.set_xlabel(caption, parse_math=False, fontsize="small")
    axes.grid(axis="y", alpha=0.25)
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize="small", columnspacing=1)
    return figure


def plot_field(field: FieldScreening) -> Figure:
    """The level of each player's moves beside what is expected. Of many players, those with the least p."""
    table = (tested := field.players.dropna(subset="p")).head(_MOST_ROWS)
    labels = [f"{_label(name)} (p = {p:.2g})" for name, p in table[["player", "p_adjusted"]].to_numpy()]
    figure, axes = _rows(2.2 + 0.3 * len(table), labels, _caption(field.basis))
    rows, reach = np.arange(len(table)), ndtri((1 + INTERVAL) / 2) * table["elo_sd"].fillna(0)
    colours, scale = np.where(table["flagged"], ORANGE, BLUE).tolist(), field.scale
    ends = {scale.above: scale.ceiling, scale.below: scale.floor}
    elo = table["elo"].fillna(table["beyond"].map(ends))
    lower, upper = np.clip([elo - reach, elo + reach], scale.floor, scale.ceiling)
    axes.hlines(rows, lower, upper, colours, linewidth=2)
    axes.scatter(elo, rows, 20, colours)
    expected = table["expected"].fillna(table["expected_beyond"].map(ends))
    axes.plot(expected, rows, "|", color=GREY, markersize=12, markeredgewidth=2)
    _mark_ends(axes.xaxis, scale)
    title = f"Level played, with its {INTERVAL:.0%} interval, and level expected (|)\np is adjusted for "
    figure.suptitle(title + counted(len(tested), "player"), fontsize="medium")
    return figure


def quantity(fit: CompetenceFit) -> str:
    return "Elo" if fit.scale else "c"


def _shown(fit: CompetenceFit, c: Floats) -> Floats:
    """What is past an end of the Elo scale is drawn at that end."""
    return fit.scale.elo(fit.scale.held(c)) if fit.scale else c


def _group_density(fit: CompetenceFit, name: str) -> tuple[Floats, Floats]:
    points, heights = _density(fit.draws_of(name))
    return _shown(fit, points), heights


def _mark_ends(axis: Axis, scale: PoolScale | None) -> None:
    """Label in words an end of the scale that the data reach, and put no number past it."""
    if scale is None:
        return
    low, high = axis.get_data_interval()
    ends = {scale.floor: scale.below} if low < scale.floor + 1 else {}
    ends |= {scale.ceiling: scale.above} if high > scale.ceiling - 1 else {}
    if ends:
        low, high = min(low, scale.ceiling - _LEAST_SPAN), max(high, scale.floor + _LEAST_SPAN)
    span, axes = high - low, axis.axes
    ticks = {
        tick: f"{tick:.0f}"
        for tick in MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], integer=True).tick_values(low, high)
        if scale.floor <= tick <= scale.ceiling and all(abs(tick - end) > span / 9 for end in ends)
    }
    ticks |= {end: words.replace(" ", "\n") for end, words in ends.items()}
    axis.set_ticks(list(ticks), list(ticks.values()))
    limit, rule = (axes.set_xlim, axes.axvline) if axis is axes.xaxis else (axes.set_ylim, axes.axhline)
    limit(low - span / 20, high + span / 20)
    for end in ends:
        rule(end, color=GREY, linestyle=":", linewidth=1)


def _figure(height: float, columns: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(7.5, height), dpi=130, layout="constrained")
    panels = list(figure.subplots(1, columns, squeeze=False)[0])
    for axes in panels:
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
    return figure, panels


def _rows(height: float, labels: list[str], caption: str) -> tuple[Figure, Axes]:
    """Empty axes with a labelled row for each name, from the top down."""
    figure, (axes,) = _figure(height)
    axes.set_yticks(range(len(labels)), labels, **name_style())
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.set_xlabel(caption, parse_math=False)
    axes.grid(axis="x", alpha=0.25)
    return figure, axes


def _group_rows(fit: CompetenceFit, title: str) -> tuple[Figure, Axes, pd.DataFrame]:
    """Rows for the groups with most moves, and their table. `title` takes the quantity and the interval."""
    table = fit.groups().nlargest(_MOST_ROWS, "moves").sort_index()
    labels = [f"{_label(name)} ({counted(n, 'game')})" for name, n in table[["group", "games"]].to_numpy()]
    figure, axes = _rows(2.1 + 0.38 * len(table), labels, _caption(fit.choices.basis, fit.likelihood))
    axes.set_ylim(len(table) - 0.7, -1)
    if len(table) < len(fit.choices.groups):
        title += f"\nThe {len(table)} of {len(fit.choices.groups):,} groups with most moves"
    figure.suptitle(title.format(quantity(fit), INTERVAL), fontsize="medium")
    return figure, axes, table


def _caption(basis: Basis, likelihood: str = "human") -> str:
    name = f"Elo: {basis.scale.name}" if basis.scale else f"c ({likelihood})"
    return f"{name}\nJudged by {basis.judge}\n{opening_note(basis.skip_opening).removesuffix('.')}"


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 13]}…{name[-12:]}"


def _density(draws: Floats) -> tuple[Floats, Floats]:
    """A smoothed density with its peak at 1, within the range of the draws."""
    points = np.linspace(draws.min(), draws.max(), 200)
    heights = gaussian_kde(draws)(points) if np.ptp(draws) else np.ones(len(points))
    return points, heights / heights.max()
