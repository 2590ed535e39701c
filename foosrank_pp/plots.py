"""Every plot, as a function that returns a Matplotlib figure."""

from matplotlib.figure import Figure

from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.report import plots as chess_plots
from foosrank_pp.chess.report.plots import (
    plot_competence,
    plot_difference,
    plot_field,
    plot_games,
    plot_likelihoods,
    plot_progress,
)
from foosrank_pp.report import check_plots
from foosrank_pp.report.check_plots import (
    plot_agreement,
    plot_forecast_bands,
    plot_losers_scores,
    plot_parameters,
)
from foosrank_pp.report.evaluation_plots import plot_backtest, plot_ranks
from foosrank_pp.report.rating_plots import plot_better_matrix, plot_history, plot_leaderboard
from foosrank_pp.results.fit import Fit

__all__ = [
    "plot_agreement", "plot_backtest", "plot_better_matrix", "plot_chains", "plot_competence",
    "plot_difference", "plot_field", "plot_forecast_bands", "plot_games", "plot_history", "plot_leaderboard",
    "plot_likelihoods", "plot_losers_scores", "plot_parameters", "plot_progress", "plot_ranks",
]  # fmt: skip


def plot_chains(fit: Fit | CompetenceFit) -> Figure:
    """Each chain's path for the quantities that mixed most slowly. Healthy chains overlap like grass."""
    return check_plots.plot_chains(fit) if isinstance(fit, Fit) else chess_plots.plot_chains(fit)
