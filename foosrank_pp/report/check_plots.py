"""Plots of whether a fit can be trusted. Those that rest on a check take the fit or that check's result."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy import stats

from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.report.drawing import BLUE, COLOURS, ORANGE, PANEL, blank_figure, name_style, shortened
from foosrank_pp.results.checks.agreement import Agreement, agreement
from foosrank_pp.results.checks.predictive import Predictive, predictive
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import InputError

_TRACE_POINTS = 250
_TRACES = 3


def plot_chains(fit: Fit) -> Figure:
    if fit.approximate:
        raise InputError("The Laplace engine has no chains to plot. Fit with MCMC.")
    return plot_slowest_chains(fit.idata, "rating", list(fit.specification.learned))


def plot_slowest_chains(idata: xr.DataTree, name: str, others: Sequence[str]) -> Figure:
    """The chains that mixed most slowly, among those of the vector `name` and the scalars `others`."""
    from arviz_stats.base import array_stats

    posterior = idata["posterior"].to_dataset()
    each = posterior[name]
    titles = [f"{name} of {shortened(str(label))}" for label in each[each.dims[2]].values]
    chains = list(each.to_numpy().transpose(2, 0, 1))
    for other in others:
        if other in posterior:
            titles.append(other.replace("_", " "))
            chains.append(posterior[other].to_numpy())
    slowest = np.argsort(array_stats.ess(np.array(chains, float), method="bulk"))[:_TRACES]
    figure, panels = blank_figure(rows=len(slowest))
    for axes, index in zip(panels, slowest, strict=True):
        draws = np.arange(0, each.sizes["draw"], -(-each.sizes["draw"] // _TRACE_POINTS))
        axes.set_prop_cycle(color=COLOURS)
        axes.plot(draws, chains[index][:, draws].T, linewidth=0.6, alpha=0.75)
        axes.set_title(titles[index], loc="left", fontsize=9, pad=2, **name_style())
        axes.margins(x=0)
        axes.label_outer()
    panels[-1].set_xlabel("Draw")
    return figure


def plot_agreement(fit: Fit | Agreement) -> Figure:
    """Each player's rating from the fit against the reference's. They agree on the diagonal."""
    found = agreement(fit) if isinstance(fit, Fit) else fit
    if found.table.empty:
        raise InputError(found.checks[0].message)
    figure, (axes,) = blank_figure()
    middle, scale = found.table["reference"].mean(), "" if found.exact else ", from the mean"
    axes.axline((middle, middle), slope=1, color="0.7", linewidth=1)
    # As shapes, thousands of dots would slow the page's opening.
    many = len(found.table) >= 200
    dots = found.table["reference"], found.table["posterior"]
    axes.plot(*dots, "o", color=BLUE, ms=2.5 if many else 5, alpha=0.7, mew=0, rasterized=many)
    # Ratings that are all but equal would otherwise be drawn on a scale of rounding errors.
    axes.update_datalim([(middle - 10, middle - 10), (middle + 10, middle + 10)])
    axes.set(xlabel=f"Reference's rating{scale}", ylabel=f"Fit's rating{scale}")
    return figure


def plot_forecast_bands(fit: Fit | Predictive) -> Figure:
    """How often favourites won, against the chance that they were given beforehand."""
    bands = (predictive(fit) if isinstance(fit, Fit) else fit).bands
    if bands.empty:
        raise InputError("There is nothing to plot: this needs two-sided games that had a favourite.")
    figure, (axes,) = blank_figure()
    forecast, games = bands["forecast"], bands["games"]
    low, high = (wins / games for wins in stats.binom.interval(INTERVAL, games, forecast))
    axes.axline((0.5, 0.5), slope=1, color="0.7", linewidth=1)
    axes.vlines(forecast, low, high, BLUE, linewidth=9, alpha=0.3, label=f"expected ({INTERVAL:.0%})")
    axes.plot(forecast, bands["observed"], "o", color=ORANGE, label="observed")
    axes.set(xlabel="Favourite's forecast chance", ylabel="Share that the favourite won")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside upper right", ncols=2, frameon=False, fontsize=9)
    return figure


def plot_losers_scores(fit: Fit | Predictive) -> Figure:
    """How often losers reached each score, in the log and in the model's replays of it."""
    losers = (predictive(fit) if isinstance(fit, Fit) else fit).losers
    if losers.empty:
        raise InputError("This model knows results but not scores, so there are none to plot.")
    figure, (axes,) = blank_figure()
    heights, label = losers["high"] - losers["low"], f"expected ({INTERVAL:.0%})"
    axes.bar(losers["score"], heights, 0.6, losers["low"], color=BLUE, alpha=0.3, label=label)
    axes.plot(losers["score"], losers["observed"], "o", color=ORANGE, markersize=5, label="observed")
    axes.use_sticky_edges = False
    axes.set(xlabel="Loser's score", ylabel="Games")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    figure.legend(loc="outside upper right", ncols=2, frameon=False, fontsize=9)
    return figure


def plot_parameters(fit: Fit) -> Figure:
    """Each learned setting's posterior over its prior. Where they look alike, the games said little."""
    learned = fit.specification.learned
    if not learned:
        raise InputError("Every setting of this fit was fixed, so there is no posterior to plot.")
    figure, panels = blank_figure((PANEL[0], 0.5 + 0.9 * len(learned)), len(learned))
    for axes, (name, prior) in zip(panels, learned.items(), strict=True):
        draws = fit.draws(name)
        heights, edges = np.histogram(draws, 30, tuple(np.quantile(draws, [0.001, 0.999])), density=True)
        axes.stairs(heights, edges, fill=True, color=BLUE, alpha=0.45, label="posterior")
        margin = np.ptp(edges) / 2
        start = max(edges[0] - margin, edges[0] / 10) if prior.positive else edges[0] - margin
        points = np.linspace(start, edges[-1] + margin, 120)
        density = np.gradient(stats.norm.cdf([prior.score(point) for point in points]), points)
        axes.plot(points, density, color=ORANGE, linewidth=1.2, label="prior")
        axes.set_title(name.replace("_", " "), loc="left", fontsize=9, pad=2)
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
    legend = panels[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper right", ncols=2, frameon=False, fontsize=9)
    return figure
