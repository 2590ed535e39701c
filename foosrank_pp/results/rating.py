"""Fit, rate and simulate."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading import read
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.support.errors import near_matches
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.files import PathLike
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.model.simulation import Simulation
    from foosrank_pp.results.fit import Fit
    from foosrank_pp.results.ratings import Ratings

_MOST_GAMES_TO_SAMPLE = 5000

type Source = Log | pd.DataFrame | PathLike | Sequence[Mapping[str, Any]]


def as_log(games: Source) -> Log:
    return games if isinstance(games, Log) else read(games)


def as_model(model: str | Model | Outcome | None, settings: Mapping[str, Any]) -> Model:
    if unknown := [name for name in settings if name not in Model.__dataclass_fields__]:
        raise TypeError(
            "There is no setting called "
            f"{unknown[0]!r}.{near_matches(unknown[0], Model.__dataclass_fields__)}"
        )
    model = Model(outcome=model) if isinstance(model, Outcome) else model
    return replace(model if isinstance(model, Model) else Model(model), **settings)


def taken(settings: dict[str, Any], group: type) -> dict[str, Any]:
    """Remove and return the settings that are fields of a dataclass."""
    return {f.name: settings.pop(f.name) for f in fields(group) if f.name in settings}


def example() -> Log:
    """The bundled, simulated office league."""
    return read(example_path("simulated_office_league.csv"))


@takes_settings
def fit(
    games: Source,
    model: str | Model | Outcome | None = None,
    *,
    engine: Literal["mcmc", "laplace"] = "mcmc",
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    tune: int | None = None,
    target_accept: float | None = None,
    coordinates: Literal["whitened", "plain"] = "whitened",
    cores: int | None = None,
    paths: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> "Fit":
    """The posterior of every player's skill over the whole history.

    With no model named, the games decide. A fit that fails a check raises a `ConvergenceWarning`.
    """
    from foosrank_pp.inference.learning.choosing import choose
    from foosrank_pp.inference.mcmc.options import fresh_seed
    from foosrank_pp.results import engines
    from foosrank_pp.results.checks.adequacy import adequacy

    how = engines.Engine(
        engine,
        fresh_seed() if seed is None else seed,
        draws,
        chains,
        tune,
        target_accept,
        coordinates,
        cores,
        paths,
    )
    fitted = engines.fit(choose(as_model(model, settings), as_log(games)), how, progress)
    progress("Checking the answer")
    checks = (convergence_checks(fitted.diagnostics) if fitted.diagnostics else []) + adequacy(fitted)
    return fitted.judged_by(checks)


@takes_settings
def rate(
    games: Source, method: str | None = None, *, model: str | Model | None = None, **settings: Any
) -> "Ratings":
    """Instant ratings from a game-by-game update, without PyMC.

    `settings` are the fields of `Model`, and the classical methods' constants: `k_factor`, `decay`, `clock`,
    `poker_rule`, `game_by_game`, `tau` and `beta`. `model` chooses the outcome of the "joint" method.
    """
    from foosrank_pp.inference.classical.methods import Tuning
    from foosrank_pp.results import online
    from foosrank_pp.results.checks.priors import within_priors

    tuning = Tuning(**taken(settings, Tuning))
    ratings = online.rate(as_log(games), method, as_model(model, settings), tuning)
    checks = within_priors(ratings.specification, ratings.parameters) if ratings.method == "joint" else []
    return ratings.judged_by(checks)


@takes_settings
def simulate(model: str | Model | None = None, *, seed: int | None = None, **settings: Any) -> "Simulation":
    """A league with known true skills.

    `settings` are the fields of `Model`, and the league's `players`, `games`, `days`, `doubles` and `field`.
    """
    from foosrank_pp.model import simulation
    from foosrank_pp.model.invented import League

    league = League(**taken(settings, League))
    return simulation.simulate(as_model(model, settings), league, seed)


def quick_fit(
    games: Source,
    *,
    engine: Literal["mcmc", "laplace"] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> "Fit":
    """By Laplace's method, unless that fails its check. It does so on small logs, where MCMC is quick."""
    from foosrank_pp.results.checks.agreement import agreement

    log = as_log(games)
    if engine is None and len(log) <= _MOST_GAMES_TO_SAMPLE:
        engine = "mcmc"
        with suppress(ArithmeticError):
            fitted = fit(log, engine="laplace", progress=progress, **settings)
            if passed(agreement(fitted).checks):
                return fitted
        progress("The quick method is not accurate enough for these games, so the exact one is used")
    return fit(log, engine=engine or "laplace", progress=progress, **settings)
