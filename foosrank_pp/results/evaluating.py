"""Compare, backtest and calibrate."""

import datetime
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from foosrank_pp.inference.mcmc.options import fresh_seed
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.results.checks import calibration
from foosrank_pp.results.engines import Engine
from foosrank_pp.results.evaluation import backtesting, comparison
from foosrank_pp.results.evaluation.variants import labels, suitable, variant
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.rating import Source, as_log, as_model
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.progress import Progress, silent

type Candidates[Item] = str | Iterable[str | Item] | Mapping[str, str | Item]


def _by_label(models: Candidates[Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """`settings` apply to the models that are given by name."""
    if isinstance(models, Mapping):
        listed = dict(models)
    else:
        listed = {}
        for item in labels(models) if isinstance(models, str) else models:
            item = as_model(item, settings) if isinstance(item, Outcome) else item
            if not isinstance(item, str | Model | Fit):
                raise InputError(f"`models` takes names, Models and fits, not {type(item).__name__}.")
            name = (
                item.strip()
                if isinstance(item, str)
                else item.model
                if isinstance(item, Fit)
                else item.name or (item.outcome.name if item.outcome else "default")
            )
            listed[
                f"{name} ({len(listed) + 1})" if name in listed and not isinstance(item, str) else name
            ] = item
    return {
        label: variant(item, as_model(None, settings))
        if isinstance(item, str)
        else as_model(item, settings)
        if isinstance(item, Outcome)
        else item
        for label, item in listed.items()
    }


def _seed(seed: int | None) -> int:
    return fresh_seed() if seed is None else seed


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
) -> comparison.Comparison:
    """Fit several models by MCMC and rank them by PSIS-LOO.

    `models` are names, with variants such as "glicko:static", `Model`s or fits: in a list, or under your own
    labels. By default they are all that suit the log. Fits need no `games`, and may stand in their place.
    `settings` apply to every model that is given by name.
    """
    if isinstance(games, list | tuple | Mapping):
        chosen = _by_label(games, settings) | _by_label(models or [], settings)
        if not (fits := [item for item in chosen.values() if isinstance(item, Fit)]):
            raise InputError("Give compare a log and its models, or at least two fits.")
        log = fits[0].games
    else:
        log = as_log(games)  # type: ignore[arg-type]
        chosen = _by_label(suitable(as_model(None, settings), log) if models is None else models, settings)
    engine = Engine(seed=_seed(seed), draws=draws, chains=chains)
    return comparison.compare(log, chosen, engine, Workers(jobs, scheduler), progress)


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
) -> backtesting.Backtest:
    """Score day-ahead forecasts of the games from `cut` on: a date, or the share of games to learn from.

    `models` are names, which may include the baselines "elo", "glicko-classic" and "trueskill", or `Model`s
    under your own labels. `against` names columns of outside forecasts: one of side A's chance, a stem such
    as "odds" for odds_home, odds_draw and odds_away, or "NAME=COL,COL,COL". With engine="mcmc", the default
    model is also refitted before a few test days.
    """
    if engine not in ("filter", "mcmc"):
        raise InputError(f"The backtest's `engine` is filter or mcmc, not {engine!r}.")
    refit = Engine(seed=_seed(seed), draws=draws, chains=chains) if engine == "mcmc" else None
    listed = models if models is None or isinstance(models, str | Mapping) else list(models)
    by_name = isinstance(listed, str) or (
        isinstance(listed, list) and all(isinstance(item, str) for item in listed)
    )
    chosen = None if listed is None else labels(listed) if by_name else _by_label(listed, settings)  # type: ignore[arg-type]
    outside, where = [against] if isinstance(against, str) else list(against), Workers(jobs, scheduler)
    return backtesting.backtest(
        as_log(games), chosen, as_model(None, settings), cut, outside, refit, where, progress
    )


@takes_settings
def calibrate(
    model: str | Model | Outcome | None = None,
    *,
    simulations: int = 200,
    seed: int | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> calibration.Calibration:
    """Check a model and its sampler by refitting small leagues drawn from its own prior."""
    return calibration.calibrate(
        as_model(model, settings), simulations, _seed(seed), Workers(jobs, scheduler), progress
    )
