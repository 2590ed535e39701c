"""Rank models by leave-one-out cross-validation, with Pareto-smoothed importance sampling."""

import html
import warnings as python_warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from foosrank_pp.games.logs import Games
from foosrank_pp.inference.learning.choosing import choose
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.mcmc.options import fresh_seed
from foosrank_pp.inference.options import Fitting
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.design import Design
from foosrank_pp.model.inputs import without_wild_values
from foosrank_pp.model.model import Model, as_model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.planning import Plan
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.results.engines import infer
from foosrank_pp.results.evaluation.variants import Candidates, by_label, suitable
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.sources import Source, as_log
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
        table = self.table.to_html(index=False, float_format="{:.2f}".format)
        return f"{table}<p>{html.escape(self.verdict)}</p>"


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
            chances = draw.chances(specification.outcome, specification.outcome.ending(games))
            scored.append(np.log(np.maximum(chances[1 - games.result, np.arange(len(games))], 1e-300)))
        else:
            scored.append(plain.pointwise(draw.rows, draw.values, measured=False))
    # psislw takes the log likelihood itself, and negates it.
    dims = "chain", "draw", "game"
    log_weights, pareto_k = xr.DataArray(np.array(whole)[None], dims=dims).azstats.psislw()
    logs = xr.Dataset({"outcome": (dims, np.array(scored)[None])})
    with python_warnings.catch_warnings(action="ignore", category=UserWarning):  # A high k is reported below.
        tree = xr.DataTree.from_dict({"log_likelihood": logs})
        return arviz_stats.loo(
            tree, pointwise=True, reff=1.0, log_weights=log_weights.rename("outcome"), pareto_k=pareto_k
        )


def _score(engine: Fitting, results_only: bool, source: Plan | Fit) -> tuple[Any, bool]:
    fit = source if isinstance(source, Fit) else infer(source, engine)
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


def _table(pointwise: pd.DataFrame, records: Mapping[str, Any]) -> pd.DataFrame:
    behind, root = pointwise.sub(pointwise.iloc[:, 0], axis=0), np.sqrt(len(pointwise))
    table = pd.DataFrame({"elpd": pointwise.sum(), "se": root * pointwise.std(ddof=0)})
    table = table.assign(elpd_diff=behind.sum(), diff_se=root * behind.std(ddof=0))
    return table.assign(weight=_stacking_weights(pointwise, records))


def _observation(outcomes: list[Outcome]) -> str:
    """What all of them can be scored on. Only a user's own outcome may observe the same as another."""
    any_own = any(outcome.is_own for outcome in outcomes)
    alike = len({outcome.observes if any_own else outcome.name for outcome in outcomes}) == 1
    return outcomes[0].observes if alike else "result"


def _verdict(table: pd.DataFrame) -> str:
    best, second = table.iloc[0], table.iloc[1]
    gap = f"{-second['elpd_diff']:.1f} ± {second['diff_se']:.1f}"
    if -second["elpd_diff"] > max(2 * second["diff_se"], _SMALLEST_DIFFERENCE):
        return f"{best['model']} predicts better than {second['model']}, and the difference ({gap}) is real."
    return f"These games cannot tell {best['model']} from {second['model']}: {gap} could be chance."


def _sources(games: Any, models: Candidates[Any] | None, settings: Model) -> dict[str, Plan | Fit]:
    if isinstance(games, list | tuple | Mapping):
        chosen = by_label(games, settings) | by_label(models or [], settings)
        if not (fits := [item for item in chosen.values() if isinstance(item, Fit)]):
            raise InputError("Give compare a log and its models, or at least two fits.")
        log = fits[0].games
    else:
        asked = by_label(models or [], settings)
        log = as_log(games, settings, *(item for item in asked.values() if isinstance(item, Model)))
        chosen = by_label(suitable(settings, log), settings) if models is None else asked
    if len(chosen) < 2:
        raise InputError('A comparison needs at least two models, as in `models="foosrank,glicko"`.')
    log = without_wild_values(log, *(model for model in chosen.values() if not isinstance(model, Fit)))
    return {
        label: model if isinstance(model, Fit) else model.plan(log) if model.name else choose(model, log)
        for label, model in chosen.items()
    }


@takes_settings
def compare(
    games: Source | Iterable[Fit] | Mapping[str, Fit],
    models: Candidates[Model | Fit] | None = None,
    *,
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Comparison:
    """Fit several models by MCMC and rank them by PSIS-LOO.

    `models` are names, with variants such as "glicko:static", `Model`s or fits: in a list, or under your own
    labels. By default they are all that suit the log. Fits need no `games`, and may stand in their place.
    `settings` apply to every model that is given by name.
    """
    sources = _sources(games, models, as_model(None, settings))
    log, *others = (source.games if isinstance(source, Fit) else source.log for source in sources.values())
    if not all(log.to_frame().equals(other.to_frame()) for other in others):
        raise InputError("Models can be compared only on the same games, in the same order.")
    specifications = [source.specification for source in sources.values()]
    warnings = list(dict.fromkeys(warning for source in sources.values() for warning in source.warnings))
    kept, observation = np.ones(len(log), bool), _observation([each.outcome for each in specifications])
    if isinstance(log, Games) and observation == "result" and any(each.rules for each in specifications):
        kept = log.result != 0
    if level := np.count_nonzero(~kept):
        warnings.append(
            f"A race cannot end level, so no model is scored on the {counted(level, 'game')} that did."
        )

    # A fit's draws and a user's own code stay in this process.
    here = any(isinstance(source, Fit) or source.specification.has_own_code for source in sources.values())
    workers = Workers() if here else Workers(jobs, scheduler)
    seed, cores = fresh_seed() if seed is None else seed, None if workers == Workers() else 1
    engine = Fitting(seed=seed, draws=draws, chains=chains, cores=cores)
    found = workers.map(
        partial(_score, engine, observation == "result"), [*sources.values()], progress, "Fitting"
    )
    records, converged = (dict(zip(sources, column, strict=True)) for column in zip(*found, strict=True))

    each_game = np.repeat(np.arange(len(log)), (kept * (1 if log.counts is None else log.counts)).astype(int))
    best_first = sorted(records, key=lambda label: -records[label].elpd_i.to_numpy()[each_game].sum())
    pointwise = pd.DataFrame({label: records[label].elpd_i.to_numpy() for label in best_first}).iloc[
        each_game
    ]
    high_k = {
        label: np.count_nonzero(record.pareto_k[kept] > record.good_k) for label, record in records.items()
    }
    for label in best_first:
        if high_k[label]:
            warnings.append(
                f"{label}: {counted(high_k[label], 'game')} had a Pareto k above "
                f"{records[label].good_k:.2f}. Each moves the fit too much to be left out by reweighting, so "
                "its elpd may be too high."
            )
        if not converged[label]:
            warnings.append(
                f"{label}: the chains failed their checks. `foosrank fit` on this model says why."
            )
    table = _table(pointwise, records).assign(high_k=pd.Series(high_k), converged=pd.Series(converged))
    table = table.rename_axis("model").reset_index()
    return Comparison(table, pointwise, observation, _verdict(table), tuple(warnings))
