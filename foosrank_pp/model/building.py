"""Sum a model's terms in PyMC, and observe its outcome."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.model import opaque
from foosrank_pp.model.chains import chain
from foosrank_pp.model.design import Chain, Design
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.priors import FAMILIES, Prior
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.symbols import Nodes, Symbolic, data, row_dim, sparse_product
from foosrank_pp.model.terms.base import FIXED_SD, Effect, Measurement, Sharpness, Term


def declare(log: Log, specification: Specification, *, centred: bool = False) -> Any:
    """The PyMC model. `centred` leaves chains without a transform, for a caller that brings its own."""
    return declare_with_predictors(Design(log, specification), centred)[0]


def declare_with_predictors(design: Design, centred: bool = False) -> tuple[Any, dict[str, Symbolic]]:
    """The difference and any total are no variables of the model, being too large to store with the draws."""
    log, specification = design.log, design.specification
    with pm.Model(coords={"player": log.players}, model=None) as model:
        parameters = {name: _parameter(name, setting) for name, setting in specification.parameters.items()}
        sums = {"difference": _rows(design.chains[0], _skill(design, parameters, centred), "member")}
        for latent in design.chains:
            if (term := latent.term).predictor != "skill":
                values = _latent(latent, Nodes(latent.timeline, f"{term.name}_"), 0.0, parameters, centred)
                sums[term.predictor] = sums.get(term.predictor, 0) + _rows(latent, values, f"{term.name}_use")
        for effect in specification.terms_of(Effect, "difference", "total"):
            sums[effect.predictor] = sums.get(effect.predictor, 0) + effect.declare(log, parameters)
        for own_term in specification.own_terms:
            sums["difference"] += opaque.declare(own_term, log)
        for sharpness in specification.terms_of(Sharpness):
            sums["difference"] *= sharpness.declare(log, parameters)
        _observe_outcome(design, sums | specification.outcome.own_values(parameters))
        for measurement in specification.terms_of(Measurement):
            _observe_measurement(design, measurement, sums | measurement.own_values(parameters))
        opaque.extend(specification, model)
    return model, sums


def _parameter(name: str, setting: float | Prior) -> Symbolic:
    if not isinstance(setting, Prior):
        return pm.Data(name, float(setting))
    if setting.family:
        return getattr(pm, setting.family)(
            name, **dict(zip(FAMILIES[setting.family], setting.arguments, strict=True))
        )
    if setting.positive:
        return pm.LogNormal(name, np.log(setting.centre), setting.width)
    return pm.Normal(name, setting.centre, setting.width)


def _skill(design: Design, parameters: Values, centred: bool) -> Symbolic:
    """Skill at every node: the walk about a mean that holds all of skill's other terms."""
    nodes, (walk, *others) = Nodes(design.skill), design.chains
    mean = NEWCOMER_RATING
    for effect in design.specification.terms_of(Effect, "skill"):
        mean += _unless_exempt(effect, nodes, effect.declare(nodes, parameters), 0.0)
    for latent in others:
        if latent.term.predictor == "skill":
            mean += _latent(latent, nodes, 0.0, parameters, centred)
    return _latent(walk, nodes, mean, parameters, centred)


def _unless_exempt(term: Term, nodes: Nodes, usual: Symbolic, otherwise: float) -> Symbolic:
    if not term.exempt:
        return usual
    exempt = nodes.data(f"{term.name}_exempt", nodes.steps.by_player(dict.fromkeys(term.exempt, 1.0)))
    return pt.where(exempt, otherwise, usual)


def _latent(latent: Chain, nodes: Nodes, mean: Symbolic, parameters: Values, centred: bool) -> Symbolic:
    term, keys, zeros = latent.term, latent.term.key_dim, pt.zeros_like(nodes.is_first)
    kept, variance = (part + zeros for part in term.declare(nodes, parameters))
    previous = nodes.data("previous_node", latent.timeline.previous)
    variance = _unless_exempt(term, nodes, variance, FIXED_SD**2)
    values = chain(term.variable, nodes.dim, mean + zeros, previous, kept, variance, centred)
    if not term.transient:
        if keys != "player":
            pm.modelcontext(None).add_coord(keys, latent.key_names)
        pm.Deterministic(
            term.current,
            values[data(f"{nodes.prefix}current_node", latent.timeline.current, keys)],
            dims=keys,
        )
    return values


def _rows(latent: Chain, values: Symbolic, use: str) -> Symbolic:
    """Each row's weighted sum of the nodes that it uses."""
    row = data(f"{use}_row", latent.row, use)
    node = data(f"{use}_node", latent.timeline.node_of_use, use)
    weight = data(f"{use}_weight", latent.uses.weight, use)
    return sparse_product(weight, row, node, values, pm.modelcontext(None)["member_row"][-1] + 1)


def _observe_outcome(design: Design, given: dict[str, Symbolic]) -> None:
    log, outcome, power = design.log, design.specification.outcome, design.power
    dims = (row_dim(log), "team")[: design.observed.ndim]
    if len(dims) > 1:
        pm.modelcontext(None).add_coord("team", ("a", "b"))
    given |= {name: data(name, values, dims[0]) for name, values in design.conditions.items()}
    if power is not None:
        power = data(
            "power", power if isinstance(log, Games) else np.repeat(power, np.diff(log.game_starts)), dims[0]
        )
    _observe("outcome", outcome, data("observed", design.observed, *dims), given, power, dims)


def _observe_measurement(design: Design, term: Measurement, given: dict[str, Symbolic]) -> None:
    games = design.games
    measured = np.isfinite(observed := term.observed(games))
    given |= {
        name: data(f"{term.name}_{name}", values, "game") for name, values in term.conditions(games).items()
    }
    # A power of 0 leaves out the games that were not measured, whatever stands in for them.
    power = data(f"{term.name}_power", measured * (1.0 if design.power is None else design.power), "game")
    filled = data(f"{term.name}_observed", np.where(measured, observed, observed[measured.argmax()]), "game")
    _observe(f"{term.name}_lead", term, filled, given, power, ("game",))


def _observe(
    name: str,
    part: Outcome | Measurement,
    observed: Symbolic,
    given: Values,
    power: Symbolic,
    dims: tuple[str, ...],
) -> None:
    """An observation is one number, or a score's two. A game's weight and count are a power on its
    likelihood."""
    is_score = len(dims) > 1
    # The first of a score's inputs only gives PyMC its length.
    inputs = (
        ({"length": np.zeros(2)} if is_score else {})
        | {**given}
        | ({} if power is None else {"power": power})
    )

    def logp(value: Symbolic, *values: Symbolic) -> Symbolic:
        named = dict(zip(inputs, values, strict=True))
        plain = part.logp((value[..., 0], value[..., 1]) if is_score else value, named)
        return plain if power is None else named["power"] * plain

    def random(*values: Any, rng: np.random.Generator, size: Any) -> Any:
        drawn: Any = part.draw(rng, dict(zip(given, np.broadcast_arrays(*values[is_score:]), strict=False)))
        return np.stack(drawn, axis=-1) if is_score else drawn

    pm.CustomDist(
        name,
        *inputs.values(),
        logp=logp,
        random=random,
        signature="(s)" + ",()" * (len(inputs) - 1) + "->(s)" if is_score else None,
        dtype=observed.dtype if isinstance(part, Measurement) else "int64",
        observed=observed,
        dims=dims,
    )
