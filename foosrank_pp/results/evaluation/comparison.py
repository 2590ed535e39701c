"""Rank models by leave-one-out cross-validation, with Pareto-smoothed importance sampling."""

import html
import warnings as python_warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.inference.learning.choosing import choose
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.design import Design
from foosrank_pp.model.inputs import without_wild_values
from foosrank_pp.model.model import Model
from foosrank_pp.model.planning import Plan
from foosrank_pp.results import engines
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.progress import Progress, silent

_DRAWS, _MOST_CELLS = 2000, 40_000_000
# Below a difference of 4 in elpd the standard error is itself unreliable (Sivula, Magnusson and Vehtari).
_SMALLEST_DIFFERENCE = 4.0


@dataclass(frozen=True, eq=False)
class Comparison:
    table: pd.DataFrame
    """Best first: model, elpd, se, elpd_diff, diff_se, weight, high_k, converged."""
    pointwise: pd.DataFrame
    """Each game's held-out log probability under each model."""
    observation: str
    """What was scored: "result", "margin", "score" or "finishing order"."""
    verdict: str
    warnings: tuple[str, ...]

    def _repr_html_(self) -> str:
        return (
            self.table.to_html(index=False, float_format="{:.2f}".format)
            + f"<p>{html.escape(self.verdict)}</p>"
        )


def leave_one_out(fit: Fit, results_only: bool) -> Any:
    """ArviZ's record of each game's log probability given all the others.

    Leaving a game out removes all that was seen of it, so the weights use the full likelihood even when only
    the result is scored. A row that stands for several games is left out one game at a time.
    """
    import arviz_stats

    games, specification = fit.games, fit.specification
    single = Design(replace(games, counts=None), specification)
    weighted, plain = Likelihood(single), Likelihood(Design(single.log, replace(specification, weight=None)))
    whole, scored, predictors = [], [], Predictors(single)
    for draw in fit.replayed(int(np.clip(_MOST_CELLS // len(games), 400, _DRAWS))):
        whole.append(weighted.pointwise(draw.rows, draw.values))
        if specification.hides_side:
            rows = draw.rows - predictors.unforeseen(draw.values)
            draw = draw._replace(rows=rows, difference=plain.factor(draw.values) * rows[: len(games)])
        if results_only and isinstance(games, Games):
            values = draw.values | {"total": 0.0 if draw.total is None else draw.total}
            chances = specification.outcome.results(
                draw.difference, values, specification.outcome.ending(games)
            )
            scored.append(np.log(np.maximum(chances[1 - games.result, np.arange(len(games))], 1e-300)))
        else:
            scored.append(plain.pointwise(draw.rows, draw.values, measured=False))
    # psislw takes the log likelihood itself, and negates it.
    log_weights, pareto_k = xr.DataArray(
        np.array(whole)[None], dims=("chain", "draw", "game")
    ).azstats.psislw()
    logs = xr.Dataset({"outcome": (("chain", "draw", "game"), np.array(scored)[None])})
    with python_warnings.catch_warnings(action="ignore", category=UserWarning):  # A high k is reported below.
        tree = xr.DataTree.from_dict({"log_likelihood": logs})
        return arviz_stats.loo(
            tree, pointwise=True, reff=1.0, log_weights=log_weights.rename("outcome"), pareto_k=pareto_k
        )


def _score(task: tuple[Plan | Fit, engines.Engine, bool]) -> tuple[Any, bool]:
    source, engine, results_only = task
    fit = source if isinstance(source, Fit) else engines.fit(source, engine)
    found = leave_one_out(fit, results_only)
    found.log_weights = None
    return found, fit.diagnostics is None or fit.diagnostics.ok


def _stacking_weights(pointwise: pd.DataFrame, records: Mapping[str, Any]) -> "pd.Series[float]":
    import arviz_stats

    # Only differences between models matter, and a long finishing order's own chance would underflow.
    relative = pointwise.sub(pointwise.max(axis=1), axis=0).clip(lower=-700)
    same_games = {
        label: replace(
            records[label],
            elpd=column.sum(),
            n_data_points=len(column),
            elpd_i=xr.DataArray(column.to_numpy(), dims="game"),
            pareto_k=xr.DataArray(np.zeros(len(column)), dims="game"),
        )
        for label, column in relative.items()
        if isinstance(label, str)
    }
    weights: pd.Series[float] = arviz_stats.compare(same_games, method="stacking", round_to="none")["weight"]
    return weights


def _same_games(log: Log, other: Log) -> bool:
    return log.to_frame().equals(other.to_frame())


def _verdict(table: pd.DataFrame) -> str:
    best, second = table.iloc[0], table.iloc[1]
    gap = f"{-second['elpd_diff']:.1f} ± {second['diff_se']:.1f}"
    if -second["elpd_diff"] > max(2 * second["diff_se"], _SMALLEST_DIFFERENCE):
        return f"{best['model']} predicts better than {second['model']}, and the difference ({gap}) is real."
    return f"These games cannot tell {best['model']} from {second['model']}: {gap} could be chance."


def compare(
    log: Log,
    models: Mapping[str, Model | Fit],
    engine: engines.Engine,
    workers: Workers,
    progress: Progress = silent,
) -> Comparison:
    if len(models) < 2:
        raise InputError('A comparison needs at least two models, as in `models="foosrank,glicko"`.')
    log = without_wild_values(log, *(model for model in models.values() if not isinstance(model, Fit)))
    sources = {
        label: model if isinstance(model, Fit) else model.plan(log) if model.name else choose(model, log)
        for label, model in models.items()
    }
    log, *others = (source.games if isinstance(source, Fit) else source.log for source in sources.values())
    if not all(_same_games(log, other) for other in others):
        raise InputError("Models can be compared only on the same games, in the same order.")
    specifications = [source.specification for source in sources.values()]
    warnings = list(dict.fromkeys(warning for source in sources.values() for warning in source.warnings))
    alike = (
        len(
            {
                specification.outcome.observes
                if specification.outcome.is_own or any(s.outcome.is_own for s in specifications)
                else specification.outcome.name
                for specification in specifications
            }
        )
        == 1
    )
    kept, observation = np.ones(len(log), bool), specifications[0].outcome.observes if alike else "result"
    races = any(specification.rules for specification in specifications)
    if (
        isinstance(log, Games)
        and observation == "result"
        and races
        and (level := np.count_nonzero(log.result == 0))
    ):
        kept = log.result != 0
        warnings.append(
            f"A race cannot end level, so no model is scored on the {counted(level, 'game')} that did."
        )
    # A fit's draws and a user's own code stay in this process.
    here = any(isinstance(source, Fit) or source.specification.has_own_code for source in sources.values())
    workers = Workers() if here else workers
    engine = replace(engine, cores=1) if workers != Workers() else engine
    tasks = [(source, engine, observation == "result") for source in sources.values()]
    found = workers.map(_score, tasks, lambda done: progress("Fitting", done, len(tasks)))
    records, converged = (dict(zip(sources, column, strict=True)) for column in zip(*found, strict=True))

    games = np.repeat(np.arange(len(log)), (kept * (1 if log.counts is None else log.counts)).astype(int))
    pointwise = pd.DataFrame({label: record.elpd_i.to_numpy() for label, record in records.items()}).iloc[
        games
    ]
    pointwise = pointwise[pointwise.sum().sort_values(ascending=False, kind="stable").index]
    behind, root = pointwise.sub(pointwise.iloc[:, 0], axis=0), np.sqrt(len(pointwise))
    table = pd.DataFrame(
        {
            "elpd": pointwise.sum(),
            "se": root * pointwise.std(ddof=0),
            "elpd_diff": behind.sum(),
            "diff_se": root * behind.std(ddof=0),
            "weight": _stacking_weights(pointwise, records).reindex(pointwise.columns),
            "high_k": [
                np.count_nonzero(records[label].pareto_k[kept] > records[label].good_k)
                for label in pointwise.columns
            ],
            "converged": [converged[label] for label in pointwise.columns],
        }
    )
    for label, row in table.iterrows():
        if row["high_k"]:
            warnings.append(
                f"{label}: {counted(row['high_k'], 'game')} had a Pareto k above "
                f"{records[str(label)].good_k:.2f}. "
                "Each moves the fit too much to be left out by reweighting, so its elpd may be too high."
            )
        if not row["converged"]:
            warnings.append(
                f"{label}: the chains failed their checks. `foosrank fit` on this model says why."
            )
    table = table.rename_axis("model").reset_index()
    return Comparison(table, pointwise, observation, _verdict(table), tuple(warnings))
