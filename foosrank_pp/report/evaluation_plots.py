"""Plots for the backtest and for simulation-based calibration."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import kstwo

from foosrank_pp.results.checks.calibration import FALSE_ALARM, Calibration
from foosrank_pp.results.evaluation.backtesting import Backtest


def plot_backtest(backtest: Backtest) -> Figure:
    """Each model's calibration curve: how often its favourites won, against how often it said they would."""
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.subplots()
    axes.axline((0.5, 0.5), slope=1, color="0.7", linewidth=1)
    for model, loss in zip(backtest.table["model"], backtest.table["log_loss"], strict=True):
        bands = backtest.calibration[model]
        errors = 2 * bands["se"] if model == backtest.default else None
        axes.errorbar(
            bands["forecast"],
            bands["observed"],
            errors,
            marker="o",
            markersize=4,
            label=f"{model} ({loss:.4f})",
        )
    axes.set(
        xlabel="Favourite's forecast chance",
        ylabel="Share that the favourite won",
        title="Calibration on the test games",
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(title="Model (log loss)", frameon=False)
    return figure


def plot_ranks(calibration: Calibration) -> Figure:
    """Each quantity's rank ECDF less the uniform one. A curve that leaves the band fails the test."""
    count, quantities = calibration.ranks.shape
    rows = -(-quantities // 3)
    figure = Figure(figsize=(9, 0.8 + 2.2 * rows), layout="constrained")
    panels = figure.subplots(rows, 3, sharex=True, sharey=True, squeeze=False).ravel()
    band, grid = kstwo.isf(FALSE_ALARM / quantities, count), np.linspace(0, 1, 401)
    for axes, (name, ranks) in zip(panels, calibration.ranks.items(), strict=False):
        axes.axhspan(-band, band, color="0.92")
        axes.plot(grid, np.searchsorted(np.sort(ranks), grid) / count - grid)
        axes.set_title(str(name).replace("_", " "), fontsize=10)
    for axes in panels[quantities:]:
        axes.set_visible(False)
    figure.suptitle(f"{calibration.model}: {count} simulated leagues")
    figure.supxlabel("Share of the posterior below the truth", fontsize=10)
    figure.supylabel("ECDF less uniform", fontsize=10)
    return figure
