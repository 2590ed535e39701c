"""Plots of whether a fit can be trusted: each as a chart for the page, and as a figure."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import bdtrik, ndtr

from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.report.charts import PANEL, Chart, Mark
from foosrank_pp.report.drawing import BLUE, COLOURS, ORANGE, as_figure, shortened
from foosrank_pp.results.checks.agreement import Agreement, agreement
from foosrank_pp.results.checks.predictive import predictive
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.leaderboard import TAILS
from foosrank_pp.support.errors import InputError

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.figure import Figure

_TRACES, _TRACE_POINTS = 3, 250
_EXPECTED = f"expected ({INTERVAL:.0%})"


def plot_chains(fit: Fit) -> "Figure":
    if fit.approximate:
        raise InputError("The Laplace engine has no chains to plot. Fit with MCMC.")
    return plot_slowest_chains(fit.idata, "rating", list(fit.specification.learned))


def plot_slowest_chains(idata: "xr.DataTree", name: str, others: Sequence[str]) -> "Figure":
    return as_figure(chains_chart(idata, name, others))


def plot_agreement(fit: Fit) -> "Figure":
    """Each player's rating from the fit against the reference's. They agree on the diagonal."""
    if (found := agreement(fit)).table.empty:
        raise InputError(found.checks[0].message)
    return as_figure(agreement_chart(found))


def plot_forecast_bands(fit: Fit) -> "Figure":
    """How often favourites won, against the chance that they were given beforehand."""
    if (bands := predictive(fit).bands).empty:
        raise InputError("There is nothing to plot: this needs two-sided games that had a favourite.")
    return as_figure(bands_chart(bands))


def plot_losers_scores(fit: Fit) -> "Figure":
    """How often losers reached each score, in the log and in the model's replays of it."""
    if (losers := predictive(fit).losers).empty:
        raise InputError("This model knows results but not scores, so there are none to plot.")
    return as_figure(losers_chart(losers))


def plot_parameters(fit: Fit) -> "Figure":
    """Each learned setting's posterior over its prior. Where they look alike, the games said little."""
    if not fit.specification.learned:
        raise InputError("Every setting of this fit was fixed, so there is no posterior to plot.")
    return as_figure(parameters_chart(fit))


def chains_chart(idata: "xr.DataTree", name: str, others: Sequence[str]) -> Chart:
    """The chains that mixed most slowly, among those of the vector `name` and the scalars `others`."""
    from arviz_stats.base import array_stats

    posterior = idata["posterior"].to_dataset()
    vector, scalars = posterior[name], [other for other in others if other in posterior]
    titles = [f"{name} of {shortened(str(label))}" for label in vector[vector.dims[2]].values]
    titles += [other.replace("_", " ") for other in scalars]
    chains = np.array(
        [*vector.to_numpy().transpose(2, 0, 1), *(posterior[other] for other in scalars)], float
    )
    draws = np.arange(0, chains.shape[2], -(-chains.shape[2] // _TRACE_POINTS))
    panels = []
    for index in np.argsort(array_stats.ess(chains, method="bulk"))[:_TRACES]:
        traces = zip(chains[index][:, draws], cycle(COLOURS))
        panels.append((titles[index], [Mark("line", draws, *trace, 0.6, 0.75) for trace in traces]))
    return Chart(panels, "Draw")


def _diagonal(low: float, high: float) -> Mark:
    return Mark("line", [low, high], [low, high], "#b3b3b3", 1)


def agreement_chart(found: Agreement) -> Chart:
    x, y, scale = found.table["reference"], found.table["posterior"], "" if found.exact else ", from the mean"
    # Ratings that are all but equal would otherwise be drawn on a scale of rounding errors.
    marks = [_diagonal(x.min() - 10, x.max() + 10), Mark("dots", x, y, BLUE, 5 if len(x) < 200 else 2.5, 0.7)]
    return Chart([("", marks)], f"Reference's rating{scale}", f"Fit's rating{scale}")


def bands_chart(bands: pd.DataFrame) -> Chart:
    forecast, games = bands["forecast"], bands["games"]
    binomial = [np.ceil(bdtrik(tail, games, forecast)) / games for tail in TAILS]
    marks = [
        _diagonal(min(forecast.min(), 0.5), forecast.max()),
        Mark("bars", forecast, binomial, BLUE, 9, 0.3, _EXPECTED),
        Mark("dots", forecast, bands["observed"], ORANGE, 6, label="observed"),
    ]
    return Chart([("", marks)], "Favourite's forecast chance", "Share that the favourite won", "shares")


def losers_chart(losers: pd.DataFrame) -> Chart:
    scores = losers["score"]
    marks = [
        Mark(
            "bars",
            scores,
            [losers["low"], losers["high"]],
            BLUE,
            150 / max(np.ptp(scores), 8),
            0.3,
            _EXPECTED,
        ),
        Mark("dots", scores, losers["observed"], ORANGE, label="observed"),
    ]
    return Chart([("", marks)], "Loser's score", "Games", "counts")


def parameters_chart(fit: Fit) -> Chart:
    panels = []
    for name, prior in fit.specification.learned.items():
        draws = fit.draws(name)
        heights, edges = np.histogram(draws, 30, tuple(np.quantile(draws, [0.001, 0.999])), density=True)
        margin, steps = np.ptp(edges) / 2, heights.repeat(2)
        start = max(edges[0] - margin, edges[0] / 10) if prior.positive else edges[0] - margin
        points = np.linspace(start, edges[-1] + margin, 120)
        marks = [
            Mark("band", edges.repeat(2)[1:-1], [0 * steps, steps], BLUE, opacity=0.45, label="posterior"),
            Mark("line", points, np.gradient(ndtr(prior.score(points)), points), ORANGE, 1.2, label="prior"),
        ]
        panels.append((name.replace("_", " "), marks))
    return Chart(panels, scale="density", size=(PANEL[0], 0.5 + 0.9 * len(panels)))
