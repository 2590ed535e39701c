"""Questions for a fit of votes on models."""

from foosrank_pp.results.forecasts.budget import next_comparisons
from foosrank_pp.results.votes import category_boards, judges, win_rates

__all__ = ["category_boards", "judges", "next_comparisons", "win_rates"]
