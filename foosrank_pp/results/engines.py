"""From a log and a model to a `Fit`, by MCMC or by Laplace's method."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from foosrank_pp.inference.learning.choosing import choose
from foosrank_pp.inference.mcmc.options import fresh_seed
from foosrank_pp.inference.options import Fitting
from foosrank_pp.inference.work import Work, arranged, count_unknowns, learn_settings
from foosrank_pp.model.design import Design
from foosrank_pp.model.model import Model, as_model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.planning import Plan
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.checks.adequacy import adequacy
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.sources import Source, as_log
from foosrank_pp.results.storage import Group, Variable, as_groups
from foosrank_pp.support import memory
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import Progress, silent

_LAPLACE_DRAWS = 2000
_LAPLACE_CELLS = 6_000_000
_MOST_GAMES_TO_SAMPLE = 5000


type _Drawn = tuple[Specification, dict[str, Group], Any, dict[str, Any]]
"""With the sampler's diagnostics and settings."""


def _mcmc(plan: Plan, work: Work) -> _Drawn:
    from foosrank_pp.inference.mcmc.converging import run_mcmc

    specification, tree, diagnostics, settings = run_mcmc(plan, work)
    return specification, as_groups(tree), diagnostics, settings


def _laplace(plan: Plan, work: Work) -> _Drawn:
    from foosrank_pp.inference.laplace import laplace

    if plan.specification.is_opaque:
        raise InputError('The Laplace engine has no twin of an OwnTerm or an extension. Use `engine="mcmc"`.')
    log, players = plan.log, len(plan.log.players)
    count = work.engine.draws or int(np.clip(_LAPLACE_CELLS // players, 100, _LAPLACE_DRAWS))
    estimate = learn_settings(plan, work)
    need = memory.laplace_bytes(count_unknowns(log, estimate.specification), players, count)
    with work.stage(
        "sample", f"{memory.require(need, 'Use a longer `period`, or `foosrank rate`.')}. Drawing"
    ):
        drawn = laplace.draw(log, estimate, count, np.random.default_rng(work.engine.seed))
    chains = Design(log, estimate.specification).chains
    dims = {chain.term.current: (chain.term.key_dim,) for chain in chains}
    dims |= {chain.term.variable: (chain.term.node_dim,) for chain in chains}
    dims |= {name: (f"{name}_key",) for name in estimate.specification.vectors}
    current = {
        name: Variable(("chain", "draw", *dims.get(name, ())), v[None]) for name, v in drawn.current.items()
    }
    paths = {name: Variable(("path", *dims.get(name, ())), v) for name, v in drawn.paths.items()}
    labels = {"chain": np.arange(1), "draw": np.arange(len(drawn.current["rating"]))}
    labels |= {chain.term.key_dim: np.array(chain.key_names) for chain in chains if not chain.term.transient}
    coords = {dim: Variable((dim,), values) for dim, values in labels.items()}
    groups = {"posterior": Group(current, coords, {}), "paths": Group(paths, {}, {})}
    work.notes.append(
        'This fit is approximate (Laplace\'s method); `engine="mcmc"` samples the posterior itself.'
    )
    return estimate.specification, groups, None, {"draws": count, "mixed": drawn.mixed}


def infer(plan: Plan, engine: Fitting, progress: Progress = silent) -> Fit:
    work = Work(engine, progress, list(plan.notes))
    # A user's own code may rely on the rows as they came.
    ordered = (
        plan if plan.specification.has_own_code else replace(plan, log=arranged(plan.log, plan.specification))
    )
    run = _mcmc if engine.name == "mcmc" else _laplace
    specification, stored, diagnostics, settings = run(ordered, work)
    return Fit(
        games=plan.log,
        specification=specification,
        notes=tuple(work.notes),
        warnings=plan.warnings,
        failures=plan.failures,
        stored=stored,
        engine=engine.name,
        seed=engine.seed,
        diagnostics=diagnostics,
        cpu_seconds=work.cpu_seconds,
        sampler_settings=settings,
    )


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
) -> Fit:
    """The posterior of every player's skill over the whole history.

    With no model named, the games decide. A fit that fails a check raises a `ConvergenceWarning`.
    """
    seed = fresh_seed() if seed is None else seed
    how = Fitting(engine, seed, draws, chains, tune, target_accept, coordinates, cores, paths)
    model = as_model(model, settings)
    fitted = infer(choose(model, as_log(games, model)), how, progress)
    progress("Checking the answer")
    checks = convergence_checks(fitted.diagnostics) if fitted.diagnostics else []
    return fitted.judged_by(checks + adequacy(fitted))


def quick_fit(
    games: Source,
    *,
    engine: Literal["mcmc", "laplace"] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Fit:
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
