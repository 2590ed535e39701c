"""Which model forecasts best: cross-validation and the backtest."""
