"""Fit, rate, check, load and simulate."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading import read
from foosrank_pp.games.wording import worded
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.terms.base import Term
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.support.errors import ConvergenceWarning, InputError, near_matches
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.files import PathLike
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.chess.posterior import CompetenceFit
    from foosrank_pp.model.simulation import Simulation
    from foosrank_pp.results.fit import Fit
    from foosrank_pp.results.ratings import Ratings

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
    return _with_failures(fitted, [check.message for check in checks if not check.ok])


def _with_failures[Found: "Fit | Ratings"](result: Found, more: Sequence[str] = ()) -> Found:
    if failures := (*result.failures, *more):
        warnings.warn(" ".join(failures), ConvergenceWarning, stacklevel=3)
    return replace(result, failures=failures, warnings=result.warnings + failures)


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
    return _with_failures(ratings, [check.message for check in checks if not check.ok])


def check(fitted: "Fit | CompetenceFit", *, advice: bool = True) -> list[Check]:
    """Convergence and agreement with the reference, then as advice predictive checks and prior
    sensitivity."""
    from foosrank_pp.inference.mcmc.diagnostics import diagnose, monitored
    from foosrank_pp.results.checks.adequacy import adequacy
    from foosrank_pp.results.checks.agreement import against_results, agreement
    from foosrank_pp.results.checks.predictive import predictive
    from foosrank_pp.results.checks.sensitivity import prior_sensitivity
    from foosrank_pp.results.fit import Fit

    if not isinstance(fitted, Fit):
        from foosrank_pp.chess.checks import competence_checks
        from foosrank_pp.chess.posterior import CompetenceFit

        if not isinstance(fitted, CompetenceFit):
            raise InputError("A check needs a posterior: give it the result of fit, not of rate or read.")
        return competence_checks(fitted)
    shown = monitored(map(str, fitted.idata["posterior"].data_vars), fitted.specification)
    checks = [] if fitted.approximate else convergence_checks(diagnose(fitted.idata, shown))
    checks += agreement(fitted).checks + adequacy(fitted) + against_results(fitted)
    checks += predictive(fitted).checks + prior_sensitivity(fitted) if advice else []
    return [replace(check, message=worded(check.message, fitted.games)) for check in checks]


def load_any(path: PathLike) -> "Fit | CompetenceFit":
    from foosrank_pp.results import saving
    from foosrank_pp.results.storage import interpreting, read_tree

    tree, header = read_tree(path)
    with interpreting(path):
        if header["kind"] == saving.KIND:
            return saving.from_saved(tree, header)
        from foosrank_pp.chess.posterior import CompetenceFit

        return CompetenceFit.from_saved(tree, header)


def load(
    path: PathLike,
    *,
    own_terms: OwnTerm | Sequence[OwnTerm] = (),
    extend: Callable[[Any], object] | None = None,
    terms: Term | Sequence[Term] = (),
    outcome: Outcome | None = None,
) -> Any:
    """A saved `Fit`, or a saved chess fit. Code is never saved: forecasts need any `terms`, `outcome` or
    `own_terms` again, and `build` needs `extend`."""
    from foosrank_pp.model.schema import with_code

    given = Model(own_terms=own_terms, terms=terms, outcome=outcome)
    parts = [*given.listed("own_terms"), *given.listed("terms"), *filter(None, [outcome])]
    if not parts and extend is None:
        return load_any(path)
    fitted = load_ratings(path)
    return replace(fitted, specification=with_code(fitted.specification, parts, extend, path))


def load_ratings(path: PathLike) -> "Fit":
    from foosrank_pp.results.fit import Fit

    if not isinstance(fitted := load_any(path), Fit):
        raise InputError(
            f"{path} is a chess competence fit, which has no ratings. Give the --out of `foosrank fit`."
        )
    return fitted


@takes_settings
def simulate(model: str | Model | None = None, *, seed: int | None = None, **settings: Any) -> "Simulation":
    """A league with known true skills.

    `settings` are the fields of `Model`, and the league's `players`, `games`, `days`, `doubles` and `field`.
    """
    from foosrank_pp.model import simulation
    from foosrank_pp.model.invented import League

    league = League(**taken(settings, League))
    return simulation.simulate(as_model(model, settings), league, seed)
