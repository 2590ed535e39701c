"""Day-ahead forecasts of a log's last games, with every choice made on the games before them."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.inference.mcmc.options import fresh_seed
from foosrank_pp.inference.options import Fitting
from foosrank_pp.model.inputs import with_counts, without_wild_values
from foosrank_pp.model.model import Model, as_model
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.checks.reliability import forecast_bands
from foosrank_pp.results.evaluation import day_ahead
from foosrank_pp.results.evaluation.baselines import BASELINES
from foosrank_pp.results.evaluation.day_ahead import Forecasts, specification_for
from foosrank_pp.results.evaluation.outside import outside_chances
from foosrank_pp.results.evaluation.refits import against_refits
from foosrank_pp.results.evaluation.split import Split
from foosrank_pp.results.evaluation.variants import Candidates, by_label, suitable
from foosrank_pp.results.sources import Source, as_log
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.progress import Progress, silent
from foosrank_pp.support.threads import single_threaded

_CHANCES = ["p_a", "p_draw", "p_b"]
_FEW_DAYS = 10
_FEW_GAMES = 30


@dataclass(frozen=True, eq=False)
class Backtest:
    table: pd.DataFrame
    """Best first: model, log_loss, se, brier, accuracy, then vs_default with its paired standard error.
    A model of exact scores, or of whole finishing orders, also has score_log_loss."""
    default: str
    test_games: int
    first_day: str
    forecasts: dict[str, pd.DataFrame]
    """By model, each test game's p_a, p_draw, p_b and log_loss."""
    calibration: dict[str, pd.DataFrame]
    parameters: dict[str, dict[str, float]]
    refits: pd.DataFrame | None
    """With the MCMC engine: a model's filter beside its full posterior, on a few test days."""
    warnings: tuple[str, ...]

    @property
    def caption(self) -> str:
        return f"{self.test_games:,} games from {self.first_day} on, each forecast the day before."

    def _repr_html_(self) -> str:
        return f"<p>{self.caption}</p>" + self.table.to_html(
            index=False, float_format="{:.4f}".format, na_rep=""
        )


def _forecast(split: Split[Any], home: bool, model: Specification | str) -> Forecasts:
    """Of a model, or of a baseline by its name."""
    with single_threaded():
        if not isinstance(model, str):
            return day_ahead.forecast(split, model)
        chances, values = BASELINES[model].tuned_forecasts(split, home)
    return Forecasts(day_ahead.scored(split, chances[:, split.cut :]), values)


def _clustered_se(values: Floats, days: Integers) -> float:
    """The standard error of a mean, allowing for games of one day to err together."""
    # A few days' errors cancel by construction, so there each game stands alone.
    together = days if len(np.unique(days)) >= _FEW_DAYS else np.arange(len(days))
    return float(np.linalg.norm(pd.Series(values - values.mean()).groupby(together).sum()) / len(values))


def _shared_log(log: Log, models: Sequence[Model]) -> Log:
    """One entry for each game, and the same games for every model."""
    if len({(model.count, model.non_finishers) for model in models}) > 1:
        raise InputError(
            "Models are scored on the same games, so they must agree in `count` and `non_finishers`."
        )
    log = without_wild_values(log, *models)
    log = with_counts(log, models[0].count) if models[0].count else log
    omitted = models[0].non_finishers == "omit"
    return (log.finishers_only() if isinstance(log, Placings) and omitted else log).expanded()


def _table(runs: Mapping[str, Forecasts], standard: str, days: Integers) -> pd.DataFrame:
    """A forecaster that skips some games is scored, and paired, on the rest."""
    rows = []
    for label, run in runs.items():
        games = run.games.dropna(subset="log_loss")
        loss, on = games["log_loss"].to_numpy(), days[games.index]
        extra = loss - runs[standard].games["log_loss"].to_numpy()[games.index]
        row = {"model": label, "log_loss": loss.mean(), "se": _clustered_se(loss, on)}
        row |= {name: games[name].mean() for name in ("brier", "accuracy")}
        row |= {"vs_default": extra.mean(), "paired_se": _clustered_se(extra, on)}
        rows.append(row | {name: games[name].mean() for name in games if name == "score_log_loss"})
    return pd.DataFrame(rows).sort_values("log_loss", kind="stable", ignore_index=True)


def _bands(games: pd.DataFrame, test: Log) -> pd.DataFrame:
    if isinstance(test, Games):
        return forecast_bands(games[_CHANCES].to_numpy().T, test.result[games.index])
    chance = games["p_favourite"].to_numpy()
    return forecast_bands(np.array([chance, 1 - chance, 0 * chance]), np.where(games["accuracy"] == 1, 1, 0))


def _outside(split: Split[Any], against: Iterable[str], warnings: list[str]) -> dict[str, Forecasts]:
    runs = {}
    for given in against:
        if not isinstance(split.games, Games):
            raise InputError("`against` takes forecasts of two-sided games.")
        name, chances = outside_chances(split.test, given)
        if not (covered := ~np.isnan(chances[0])).any():
            raise InputError(f"{name!r} has no forecast of any test game.")
        if not covered.all():
            skipped = counted(np.count_nonzero(~covered), "test game")
            warnings.append(f"{name} has no forecast of {skipped}, so it is scored on the rest.")
        chances[:, covered] = split.over_outcomes(chances[:, covered])
        runs[name] = Forecasts(day_ahead.scored(split, chances), {})
    return runs


@takes_settings
def backtest(
    games: Source,
    models: Candidates[Model] | None = None,
    *,
    cut: float | str | datetime.date = 0.7,
    against: str | Iterable[str] = (),
    engine: Literal["filter", "mcmc"] = "filter",
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Backtest:
    """Score day-ahead forecasts of the games from `cut` on: a date, or the share of games to learn from.

    `models` are names, which may include the baselines "elo", "glicko-classic" and "trueskill", or `Model`s
    under your own labels. `against` names columns of outside forecasts: one of side A's chance, a stem such
    as "odds" for odds_home, odds_draw and odds_away, or "NAME=COL,COL,COL". With engine="mcmc", the default
    model is also refitted before a few test days.
    """
    if engine not in ("filter", "mcmc"):
        raise InputError(f"The backtest's `engine` is filter or mcmc, not {engine!r}.")
    shared, workers = as_model(None, settings), Workers(jobs, scheduler)
    asked = {} if models is None else by_label(models, shared, plain=BASELINES)
    stated = [model for model in asked.values() if isinstance(model, Model)] or [shared]
    log = _shared_log(as_log(games, *stated), stated)
    split, shared, warnings = Split[Any].of(log, cut), replace(shared, count=None), list(log.warnings)
    if dropped := len(log) - len(split.games):
        warnings.append(f"Under 2% of games are drawn, so the {counted(dropped, 'draw')} are left out.")
    two_sided, default = isinstance(log, Games), specification_for(split, shared).model
    if not asked:
        usual = [default, *suitable(shared, split.early), *list(BASELINES) * two_sided]
        asked = by_label(usual, shared, plain=BASELINES)
    bayesian = {
        label: specification_for(split, replace(model, count=None))
        for label, model in asked.items()
        if not isinstance(model, str)
    }
    if engine == "mcmc" and not bayesian:
        raise InputError("The backtest needs a Bayesian model among `models`.")
    if not two_sided and (engine == "mcmc" or len(bayesian) < len(asked)):
        raise InputError(
            "For placings, the backtest has neither baselines nor refits. Give only models of placings."
        )

    # The baselines take no more from the settings than whether there is a home side.
    plain = specification_for(split, Model("glicko" if two_sided else None, side_effect=shared.side_effect))
    work = partial(_forecast, split, "side" in plain.parameters and plain.side_known)
    outside = _outside(split, [against] if isinstance(against, str) else against, warnings)
    # A user's own code stays in this process.
    workers = Workers() if any(model.has_own_code for model in bayesian.values()) else workers
    found = workers.map(work, [*(asked | bayesian).values()], progress, "Forecasting")
    runs, test, refits = dict(zip(asked, found, strict=True)), split.test, None
    runs |= {name + " (outside)" * (name in runs): run for name, run in outside.items()}
    if len(test) < _FEW_GAMES:
        warnings.append(f"With {counted(len(test), 'test game')}, the scores and their errors say little.")
    if engine == "mcmc":
        seed, cores = fresh_seed() if seed is None else seed, None if workers == Workers() else 1
        how = Fitting(seed=seed, draws=draws, chains=chains, cores=cores)
        first = runs[default if default in bayesian else next(iter(bayesian))]
        refits = against_refits(split, first, how, workers, progress)
    return Backtest(
        table=_table(runs, default if default in asked else next(iter(asked)), test.days),
        default=default,
        test_games=len(test),
        first_day=str(test.days[0].astype("datetime64[D]")),
        forecasts={label: run.games for label, run in runs.items()},
        calibration={label: _bands(run.games.dropna(subset="log_loss"), test) for label, run in runs.items()},
        parameters={label: run.parameters for label, run in runs.items()},
        refits=refits,
        warnings=tuple(warnings),
    )
