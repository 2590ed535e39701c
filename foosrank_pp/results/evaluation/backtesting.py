"""Day-ahead forecasts of a log's last games, with every choice made on the games before them."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.model.inputs import with_counts, without_wild_values
from foosrank_pp.model.model import Model
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.checks.reliability import forecast_bands
from foosrank_pp.results.engines import Engine
from foosrank_pp.results.evaluation import day_ahead
from foosrank_pp.results.evaluation.baselines import BASELINES
from foosrank_pp.results.evaluation.day_ahead import Run, specification_for
from foosrank_pp.results.evaluation.outside import outside_chances
from foosrank_pp.results.evaluation.refits import against_refits
from foosrank_pp.results.evaluation.split import Split
from foosrank_pp.results.evaluation.variants import suitable, variant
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


def _forecast(task: tuple[Split[Any], str, Specification]) -> Run:
    split, label, specification = task
    with single_threaded():
        if label not in BASELINES:
            return day_ahead.forecast(split, specification)
        chances, values = BASELINES[label].tuned_forecasts(
            split, "side" in specification.parameters and specification.side_known
        )
    return Run(day_ahead.scored(split, chances[:, split.cut :]), values)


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
    return (
        log.finishers_only() if isinstance(log, Placings) and models[0].non_finishers == "omit" else log
    ).expanded()


def _table(runs: Mapping[str, Run], standard: str, days: Integers) -> pd.DataFrame:
    """A forecaster that skips some games is scored, and paired, on the rest."""
    rows = []
    for label, run in runs.items():
        covered = run.games["log_loss"].notna().to_numpy()
        games, extra = run.games[covered], (run.games["log_loss"] - runs[standard].games["log_loss"])[covered]
        rows.append(
            {
                "model": label,
                "log_loss": games["log_loss"].mean(),
                "se": _clustered_se(games["log_loss"].to_numpy(), days[covered]),
            }
            | {name: games[name].mean() for name in ("brier", "accuracy")}
            | {"vs_default": extra.mean(), "paired_se": _clustered_se(extra.to_numpy(), days[covered])}
            | ({"score_log_loss": games["score_log_loss"].mean()} if "score_log_loss" in games else {})
        )
    return pd.DataFrame(rows).sort_values("log_loss", kind="stable", ignore_index=True)


def _bands(games: pd.DataFrame, test: Log) -> pd.DataFrame:
    if isinstance(test, Games):
        return forecast_bands(games[_CHANCES].to_numpy().T, test.result[games.index])
    chance = games["p_favourite"].to_numpy()
    return forecast_bands(np.array([chance, 1 - chance, 0 * chance]), np.where(games["accuracy"] == 1, 1, 0))


def _outside(split: Split[Any], against: Sequence[str], warnings: list[str]) -> dict[str, Run]:
    runs = {}
    for given in against:
        if not isinstance(split.games, Games):
            raise InputError("`against` takes forecasts of two-sided games.")
        name, chances = outside_chances(split.test, given)
        if (skipped := np.count_nonzero(np.isnan(chances[0]))) == len(split.test):
            raise InputError(f"{name!r} has no forecast of any test game.")
        warnings += [
            f"{name} has no forecast of {counted(skipped, 'test game')}, so it is scored on the rest."
        ] * bool(skipped)
        covered = ~np.isnan(chances[0])
        chances[:, covered] = split.over_outcomes(chances[:, covered])
        runs[name] = Run(day_ahead.scored(split, chances), {})
    return runs


def backtest(
    log: Log,
    asked: Sequence[str] | Mapping[str, Model] | None,
    settings: Model,
    cut: float | str | datetime.date,
    against: Sequence[str],
    refit: Engine | None,
    workers: Workers,
    progress: Progress = silent,
) -> Backtest:
    log = _shared_log(log, list(asked.values()) if isinstance(asked, Mapping) and asked else [settings])
    split, settings, warnings = Split[Any].of(log, cut), replace(settings, count=None), list(log.warnings)
    if dropped := len(log) - len(split.games):
        warnings.append(f"Under 2% of games are drawn, so the {counted(dropped, 'draw')} are left out.")
    two_sided, default = isinstance(log, Games), specification_for(split, settings).model
    if not isinstance(asked, Mapping):
        labels = asked or [
            *dict.fromkeys([default, *suitable(settings, split.early)]),
            *list(BASELINES) * two_sided,
        ]
        asked = {label: variant(label, settings) for label in labels if label not in BASELINES}
    else:
        labels = list(asked)
    models = {label: specification_for(split, replace(model, count=None)) for label, model in asked.items()}
    if not labels or (refit and not models):
        raise InputError("The backtest needs a Bayesian model among `models`.")
    if not two_sided and (refit or len(models) < len(labels)):
        raise InputError(
            "For placings, the backtest has neither baselines nor refits. Give only models of placings."
        )
    # The baselines take no more from the settings than whether there is a home side.
    plain = specification_for(split, Model("glicko" if two_sided else None, side_effect=settings.side_effect))
    workers = Workers() if any(model.has_own_code for model in models.values()) else workers
    tasks = [(split, label if label not in models else "", models.get(label, plain)) for label in labels]
    outside = _outside(split, against, warnings)
    runs = dict(
        zip(
            labels,
            workers.map(_forecast, tasks, lambda done: progress("Forecasting", done, len(tasks))),
            strict=True,
        )
    )
    runs |= {name + " (outside)" * (name in runs): run for name, run in outside.items()}

    test = split.test
    if len(test) < _FEW_GAMES:
        warnings.append(f"With {counted(len(test), 'test game')}, the scores and their errors say little.")
    refits = None
    if refit:
        first = runs[default if default in models else next(iter(models))]
        assert first.specification is not None
        refits = against_refits(
            split, first.specification, first.games[_CHANCES].to_numpy().T, refit, workers, progress
        )
    return Backtest(
        table=_table(runs, default if default in labels else labels[0], test.days),
        default=default,
        test_games=len(test),
        first_day=str(test.days[0].astype("datetime64[D]")),
        forecasts={label: run.games for label, run in runs.items()},
        calibration={label: _bands(run.games.dropna(subset="log_loss"), test) for label, run in runs.items()},
        parameters={label: run.parameters for label, run in runs.items()},
        refits=refits,
        warnings=tuple(warnings),
    )
