"""Leagues with known true skills, drawn from the declared model itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.games.scale import NEWCOMER_SD
from foosrank_pp.model.design import Design
from foosrank_pp.model.invented import InventedLeague
from foosrank_pp.model.model import Model, as_model, taken
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Measurement
from foosrank_pp.support.arrays import Floats

_TRUE_VALUES = {
    "spread": NEWCOMER_SD, "drift": 8.0, "base_rate": 1.5, "scoring_trend": -0.5, "side": 80.0,
    "growth": 60.0, "plateau": 40.0,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Simulation:
    games: Log
    skills: "pd.Series[float]"
    """Each player's true skill on the last date."""
    parameters: dict[str, float]
    strength: Floats
    """Each game's true difference, or each entrant's true strength."""
    total: Floats | None = None
    current: dict[str, Floats] = field(default_factory=dict)
    """Every latent term's true values on the last date, under the names that a fit gives them."""


def replay(
    design: Design, difference: Floats, total: Floats | None, values: Values, rng: np.random.Generator
) -> Log:
    """The log with its results, and any second measurements, drawn afresh."""
    log: Any = design.log
    outcome, given = design.specification.outcome, {**values, "difference": difference}
    given |= {} if total is None else {"total": total}
    drawn = outcome.draw(rng, given | design.conditions)
    log = outcome.with_observed(
        log, np.stack(drawn, axis=-1) if outcome.observes == "score" else np.asarray(drawn)
    )
    for term in design.specification.terms_of(Measurement):
        log = term.with_observed(log, term.draw(rng, given | term.conditions(log)))
    assert isinstance(log, Log)
    return log


def from_prior(
    log: Log, specification: Specification, count: int, rng: np.random.Generator
) -> Iterator[Simulation]:
    """Leagues with these fixtures, whose learned parameters, skills and results are drawn from the prior."""
    import pymc as pm
    from pytensor.compile.mode import Mode

    from foosrank_pp.model.building import declare_with_predictors

    design = Design(log, specification)
    model, sums = declare_with_predictors(design)
    difference, total = sums["difference"], sums.get("total")
    names = [
        *specification.learned,
        *(chain.term.current for chain in design.chains if not chain.term.transient),
        *specification.vectors,
    ]
    wanted = [difference, difference if total is None else total, *(model[name] for name in names)]
    draw = pm.compile([], wanted, random_seed=int(rng.integers(2**31)), mode=Mode("py", None))
    for _ in range(count):
        strength, totals, *rest = draw()
        drawn, totals = dict(zip(names, rest, strict=True)), None if total is None else totals
        values = specification.fixed | {name: float(drawn.pop(name)) for name in specification.learned}
        skills = pd.Series(drawn["rating"], pd.Index(log.players, name="player"), name="skill")
        yield Simulation(
            replay(design, strength, totals, values, rng), skills, values, strength, totals, drawn
        )


def _typical(name: str, prior: Prior, given: bool) -> float:
    """An effect is made large enough to be seen."""
    if given or (prior.positive and name not in _TRUE_VALUES):
        return prior.centre
    return _TRUE_VALUES.get(name, prior.centre + 0.6 * prior.width)


@takes_settings
def simulate(model: str | Model | None = None, *, seed: int | None = None, **settings: Any) -> Simulation:
    """A league with known true skills, and typical values for the settings that are left open.

    `settings` are the fields of `Model`, and the league's `players`, `games`, `days`, `doubles` and `field`.
    """
    league, model = taken(settings, InventedLeague), as_model(model, settings)
    rng = np.random.default_rng(seed)
    plain = {
        "dynamics": model.dynamics or (),
        "scoring": model.scoring or (),
        "period": model.period or "day",
    }
    model = replace(model, name=model.name or (None if model.outcome else "foosrank"), **plain)  # type: ignore[arg-type]
    plan = model.plan(league.schedule(model, rng))
    values = {
        name: _typical(name, setting, name in (model.priors or {})) if isinstance(setting, Prior) else setting
        for name, setting in plan.specification.parameters.items()
    }
    return next(from_prior(plan.log, replace(plan.specification, parameters=values), 1, rng))
