"""Show that the filter stands in for the posterior: refit by MCMC before a few test days, and compare."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import keep_columns
from foosrank_pp.games.logs import Games
from foosrank_pp.inference.options import Fitting
from foosrank_pp.model.planning import Plan, default_period
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.evaluation.day_ahead import Forecasts
from foosrank_pp.results.evaluation.split import Split, log_losses
from foosrank_pp.results.forecasts.predicting import chances_by_draw
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.progress import Progress

_REFITS, _DRAWS = 4, 4000


def _refit(games: Games, specification: Specification, engine: Fitting, day: int) -> tuple[Floats, bool]:
    """Rows of the chances in a day's games, given all before them; and whether the chains converged."""
    from foosrank_pp.results.engines import infer

    past, today = games.select(games.days < day), games.select(games.days == day)
    fit = infer(Plan(past, replace(specification, period=default_period(past)), (), ()), engine)
    fixtures = today.to_frame().assign(**today.game_columns)
    for name, column in today.side_columns.items():
        fixtures[f"{name}_a"], fixtures[f"{name}_b"] = column[::2], column[1::2]
    if specification.rules:
        fixtures["target"] = specification.outcome.ending(today).target
    chances = chances_by_draw(fit, fixtures, _DRAWS, newcomers=True)
    return chances.mean(axis=0).T, fit.diagnostics is None or fit.diagnostics.ok


def against_refits(
    split: Split[Games], forecasts: Forecasts, engine: Fitting, workers: Workers, progress: Progress
) -> pd.DataFrame:
    """For the busiest day in each quarter of the test set: both log losses, and the gap in A's chance."""
    specification, filtered = forecasts.specification, forecasts.games[["p_a", "p_draw", "p_b"]].to_numpy().T
    assert specification is not None
    games = keep_columns(split.games, specification.headers, {})
    quarters = np.array_split(games.days[split.cut :], min(_REFITS, len(games) - split.cut))
    days = sorted({int(np.bincount(quarter - quarter[0]).argmax() + quarter[0]) for quarter in quarters})
    refitted = workers.map(partial(_refit, games, specification, engine), days, progress, "Refitting")
    rows = []
    for day, (posterior, converged) in zip(days, refitted, strict=True):
        today = games.select(games.days == day)
        by_filter, by_mcmc = filtered[:, split.test.days == day], split.over_outcomes(posterior)
        rows.append(
            {
                "model": specification.model,
                "date": str(np.datetime64(day, "D")),
                "games": len(today),
                "filter_log_loss": log_losses(by_filter, today).mean(),
                "mcmc_log_loss": log_losses(by_mcmc, today).mean(),
                "mean_gap": np.abs(by_filter[0] - by_mcmc[0]).mean(),
                "converged": converged,
            }
        )
    return pd.DataFrame(rows)
