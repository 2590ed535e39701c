"""Sum a model's terms, and observe its outcome."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from foosrank_pp.declarations import own
from foosrank_pp.declarations.chains import chain
from foosrank_pp.declarations.data import Nodes, Predictors, data
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.declarations.quick import sparse_product
from foosrank_pp.records.logs import Log
from foosrank_pp.records.scale import NEWCOMER_RATING
from foosrank_pp.specs.design import Chain, Design
from foosrank_pp.specs.priors import FAMILIES, Prior
from foosrank_pp.specs.specification import Specification, Values
from foosrank_pp.specs.terms import FIXED_SD, Effect, Measurement, Sharpness, Term


def declaration(term: Term) -> Any:
    return import_module(f"foosrank_pp.declarations.terms.{term.kind}")


def outcome_declaration(specification: Specification) -> Any:
    return import_module(f"foosrank_pp.declarations.outcomes.{specification.outcome}")


def declare(log: Log, specification: Specification, *, centred: bool = False) -> Any:
    """The PyMC model. `centred` leaves chains without a transform, for a caller that brings its own."""
    return declare_with_predictors(Design(log, specification), centred)[0]


def declare_with_predictors(design: Design, centred: bool = False) -> tuple[Any, Predictors]:
    """The predictors are no variables of the model, since they are too large to store with the draws."""
    log, specification = design.log, design.specification
    with pm.Model(coords={"player": log.players}) as model:
        parameters = {name: _parameter(name, setting) for name, setting in specification.parameters.items()}
        sums = {"difference": _rows(design.chains[0], _skill(design, parameters, centred), "member")}
        for latent in design.chains:
            if (term := latent.term).predictor != "skill":
                values = _latent(latent, Nodes(latent.timeline, f"{term.name}_"), 0.0, parameters, centred)
                sums[term.predictor] = sums.get(term.predictor, 0) + _rows(latent, values, f"{term.name}_use")
        for effect in specification.terms_of(Effect, "difference", "total"):
            sums[effect.predictor] = sums.get(effect.predictor, 0) + declaration(effect).declare(
                effect, design, parameters
            )
        for own_term in specification.own_terms:
            sums["difference"] += own.declare(own_term, log)
        for sharpness in specification.terms_of(Sharpness):
            sums["difference"] *= declaration(sharpness).declare(sharpness, design, parameters)
        predictors = Predictors(**sums)
        outcome_declaration(specification).observe(design, predictors, parameters)
        for measurement in specification.terms_of(Measurement):
            declaration(measurement).observe(measurement, design, predictors.difference, parameters)
        own.extend(specification, model)
    return model, predictors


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
    # Extensions may use these, whichever terms do.
    _ = nodes.debut, nodes.days_away, nodes.games_before
    mean = NEWCOMER_RATING
    for effect in design.specification.terms_of(Effect, "skill"):
        mean += _unless_exempt(effect, nodes, declaration(effect).declare(effect, nodes, parameters), 0.0)
    for latent in others:
        if latent.term.predictor == "skill":
            mean += _latent(latent, nodes, 0.0, parameters, centred)
    return _latent(walk, nodes, mean, parameters, centred)


def _unless_exempt(term: Term, nodes: Nodes, usual: Symbolic, otherwise: float) -> Symbolic:
    if not (exempt := term.constants.get("exempt")):
        return usual
    return pt.where(nodes.by_player(f"{term.name}_exempt", dict.fromkeys(exempt, 1.0), 0.0), otherwise, usual)


def _latent(
    latent: Chain, nodes: Nodes, mean: Symbolic, parameters: Mapping[str, Symbolic], centred: bool
) -> Symbolic:
    term, keys = latent.term, latent.term.key_dim
    kept, variance = declaration(term).transition(term, nodes, parameters)
    variance = _unless_exempt(term, nodes, variance, FIXED_SD**2)
    values = chain(term.variable, nodes, mean + pt.zeros_like(nodes.debut), kept, variance, centred)
    if keys != "player":
        pm.modelcontext(None).add_coord(keys, latent.key_names)
    pm.Deterministic(
        term.current, values[data(f"{nodes.prefix}current_node", nodes.timeline.current, keys)], dims=keys
    )
    return values


def _rows(latent: Chain, values: Symbolic, use: str) -> Symbolic:
    """Each row's weighted sum of the nodes that it uses."""
    row = data(f"{use}_row", latent.row, use)
    node = data(f"{use}_node", latent.timeline.node_of_use, use)
    weight = data(f"{use}_weight", latent.uses.weight, use)
    return sparse_product(weight, row, node, values, pm.modelcontext(None)["member_row"][-1] + 1)
