"""Simulation-based calibration: if the truth is drawn from the prior, its posterior rank is uniform."""

import threading
import uuid
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kstest

from foosrank_pp.games.logs import Log
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.mcmc.options import Sampling, fresh_seed
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.design import Design
from foosrank_pp.model.invented import InventedLeague
from foosrank_pp.model.model import Model, as_model
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.outcomes.built_in import Named, named
from foosrank_pp.model.parameters import in_long_logs, over_years
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.simulation import Simulation, from_prior
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.built_in import TERMS
from foosrank_pp.results.checks.verdict import Check, at_least, passed
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.progress import Progress, silent
from foosrank_pp.support.threads import single_threaded

FALSE_ALARM = 0.01
"""The chance that a correct model fails, over all the quantities together."""

SMALL_LEAGUE = InventedLeague(players=6, games=40, days=60, doubles=0.3, field=3)
# Those of skill's terms that need no seasons.
_DYNAMICS = tuple(
    p.name
    for term in TERMS
    if term.predictor == "skill"
    for p in term.parameters
    if p.offered in (in_long_logs, over_years)
)
_SCORING = ("pace", "dispersion", "draw_excess")
_RANKED, _THINNING = 99, 3


@dataclass(frozen=True, eq=False)
class Calibration:
    model: str
    seed: int
    ranks: pd.DataFrame
    """A row per simulation and a column per quantity: the share of the posterior below the truth."""
    checks: list[Check]

    @property
    def ok(self) -> bool:
        return passed(self.checks)


_compiled = threading.local()


def _ranks(specification: Specification, run: str, task: tuple[Simulation, int]) -> dict[str, float]:
    from foosrank_pp.inference.mcmc.coordinates import Pilot, Whitened
    from foosrank_pp.inference.mcmc.sampler import sample
    from foosrank_pp.inference.mcmc.target import double_precision

    truth, seed = task
    log = truth.games
    if getattr(_compiled, "run", None) != run:
        with double_precision():
            _compiled.run, _compiled.model = run, Whitened(log, specification)
    with single_threaded():
        target = _compiled.model.target(log, Pilot.of(log, learn(log, specification)))
    tree = sample(target, Sampling(_RANKED * _THINNING, 1, 120, 0.85, seed, 1))
    draws = {str(name): kept.to_numpy()[0, ::_THINNING] for name, kept in tree["posterior"].data_vars.items()}
    rating, skills = draws["rating"], truth.skills.to_numpy()
    pairs: dict[str, Any] = {name: (draws[name], truth.parameters[name]) for name in specification.learned}
    pairs["rating"] = rating[:, 0], skills[0]
    pairs["gap"] = rating[:, 0] - rating[:, 1], skills[0] - skills[1]

    # Parameters alone would pass a posterior that ignores the data; the likelihood of the data would not.
    design, drawn = Design(log, specification), []
    likelihood, predictors = Likelihood(design), Predictors(design)
    for draw in range(len(rating)):
        values = specification.fixed | {name: values[draw].astype(float) for name, values in draws.items()}
        drawn.append(likelihood.pointwise(predictors.from_variables(values), values).sum())
    totals = np.zeros(0) if truth.total is None else truth.total
    true_rows = np.concatenate([truth.strength / likelihood.factor(truth.parameters), totals])
    if not (specification.is_opaque or specification.vectors):
        pairs["log_likelihood"] = np.array(drawn), likelihood.pointwise(true_rows, truth.parameters).sum()
    for chain in (chain for chain in design.chains[1:] if not chain.term.transient):
        pairs[chain.term.current] = draws[chain.term.current][:, 0], truth.current[chain.term.current][0]
    rng = np.random.default_rng(seed)
    return {name: (np.sum(own < true) + rng.random()) / (_RANKED + 1) for name, (own, true) in pairs.items()}


def _small_league(model: Model, rng: np.random.Generator) -> tuple[Log, Specification]:
    """Its fixtures, and the model with all the terms that it may have."""
    name = model.name or (None if model.outcome else "foosrank")
    row = Named(model.outcome, ()) if model.outcome else named(str(name))
    if model.weight or model.count or model.extend:
        raise InputError(
            "A league cannot be drawn with `weight`, `count` or `extend`, so such a model cannot "
            "be calibrated."
        )
    outcome, moves = row.outcome, row.dynamic and model.drift != 0 and not model.cluster
    scoring = _SCORING[: 2 if model.head_start else None] * outcome.has_total
    dynamics = _DYNAMICS * moves + ("scoring_trend",) * (moves and bool(scoring))
    model = replace(
        model,
        name=name,
        period=model.period or "week",
        dynamics=dynamics if model.dynamics is None else model.dynamics,
        scoring=scoring if model.scoring is None else model.scoring,
    )
    plan = model.plan(SMALL_LEAGUE.schedule(model, rng))
    draws = {p.name: p.prior for p in outcome.parameters if p.name == outcome.draw_parameter}
    parameters = {**(draws if model.draw_probability is None else {}), **plan.specification.parameters}
    return plan.log, replace(plan.specification, parameters=parameters)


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
) -> Calibration:
    """Check a model and its sampler by refitting small leagues drawn from its own prior."""
    if simulations < 10:
        raise InputError("`simulations` must be at least 10; 200 makes a fair test.")
    rng = np.random.default_rng(seed := fresh_seed() if seed is None else seed)
    fixtures, specification = _small_league(as_model(model, settings), rng)
    truths = list(from_prior(fixtures, specification, simulations, rng))
    tasks = [(truth, int(rng.integers(2**31))) for truth in truths]
    # A user's own code stays in this process.
    workers = Workers() if specification.has_own_code else Workers(jobs, scheduler)
    # Every refit has the same fixtures, so each process compiles the model once in a run.
    work = partial(_ranks, specification, uuid.uuid4().hex)
    ranks, checks = pd.DataFrame(workers.map(work, tasks, progress, "Refitting")), []
    for quantity, column in ranks.items():
        p, whose = float(kstest(column, "uniform").pvalue), f"The true {quantity}'s posterior ranks are"
        good = f"{whose} uniform, as they should be."
        bad = f"{whose} not uniform: the model or its sampler is wrong."
        checks.append(at_least(str(quantity), p, FALSE_ALARM / ranks.shape[1], good, bad))
    return Calibration(specification.model, seed, ranks, checks)
