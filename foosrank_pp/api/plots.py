"""Every plot, as a function that returns a Matplotlib figure."""

from foosrank_pp.report.evaluation_plots import plot_backtest, plot_ranks

__all__ = ["plot_backtest", "plot_ranks"]
