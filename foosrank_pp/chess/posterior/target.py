"""The declared priors and the tabulated likelihood, as the sampler sees them.

Its coordinates make the levels of games, groups and periods nearly independent standard normals.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.replace import graph_replace
from scipy.special import softmax

from foosrank_pp.chess.declaration import declare_priors
from foosrank_pp.chess.human.constants import UNIT
from foosrank_pp.chess.moves import DRIFT_PRIOR, Choices, PeriodWalk
from foosrank_pp.chess.posterior.table import tabulate
from foosrank_pp.inference.mcmc.target import Target, compile_posterior, double_precision, named_variables
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.progress import Progress, silent

type Coordinates = tuple[dict[str, Any], Symbolic, Floats]
"""The model's value variables, the log Jacobian, and a position to start near."""

_LEVELS = np.linspace(-10, 10, 401)
_SMALLEST_SPREAD = 0.1
_ROUNDS = 15


def competence_target(choices: Choices, hierarchical: bool, progress: Progress = silent) -> Target:
    with double_precision():
        owner = choices.performance_of_position if hierarchical else choices.group_of_position
        table = tabulate(choices, owner, progress)
        progress("Compiling")
        model = declare_priors(choices, hierarchical)
        position, logs = pt.dvector("position"), table.at(_LEVELS)
        if hierarchical:
            values, log_jacobian, centre = _hierarchy_coordinates(position, logs, choices)
        else:
            values, log_jacobian = {"level": position}, 0
            centre = _LEVELS[np.argmax(logs - np.abs(_LEVELS), axis=1)]
        variables = named_variables(model)
        replacements = {value: values[value.name] for value in model.value_vars}
        log_prior, *outputs = graph_replace([model.logp(), *variables.values()], replacements)
        return compile_posterior(
            model,
            position,
            log_prior + table.log_likelihood(values.get("game_level", position)) + log_jacobian,
            dict(zip(variables, outputs, strict=True)),
            lambda rng: centre + rng.uniform(-0.5, 0.5, len(centre)),
        )()


def _hierarchy_coordinates(position: Symbolic, logs: Floats, choices: Choices) -> Coordinates:
    """A game's coordinate is its distance, in sds, from where a normal stand-in for its likelihood puts it.

    That is the centred form for long games and the non-centred form for short ones. The stand-in affects only
    speed: the posterior is exact whatever it is. The games come last in the position.
    """
    levels, spread, precision, pull = _normal_stand_ins(logs, choices)
    head, standard = position[: -len(pull)], position[-len(pull) :]
    if choices.is_human:
        values, log_jacobian, centre = _human_coordinates(head, choices, precision, pull)
        prior_precision = spread**-2
    else:
        values, log_jacobian = {"level": head[:-1], "spread_log__": head[-1]}, 0
        prior_precision, centre = pt.exp(-2 * head[-1]), np.r_[levels, np.log(spread)]
    variance = 1 / (prior_precision + pt.constant(precision))
    mean = variance * (prior_precision * values["level"][choices.group_of_performance] + pull)
    values["game_level"] = mean + pt.sqrt(variance) * standard
    return values, pt.log(variance).sum() / 2 + log_jacobian, np.r_[centre, np.zeros(len(pull))]


def _human_coordinates(head: Symbolic, choices: Choices, precision: Floats, pull: Floats) -> Coordinates:
    """The spread is known here, so the groups' levels can be standardised too."""
    pool = choices.human.constants
    # What each group's games say of its level, once their own are integrated out.
    kept = 1 / (1 + precision * pool.spread**2)
    weight, total = (np.bincount(choices.group_of_performance, kept * each) for each in (precision, pull))
    prior = pool.level_sd**-2, pool.level_sd**-2 * pool.level_mean
    if choices.walk:
        return _walk_coordinates(head, choices.walk, weight, total, prior)
    variance = 1 / (weight + prior[0])
    level = head * variance**0.5 + variance * (total + prior[1])
    return {"level": level}, np.log(variance).sum() / 2, np.zeros(len(weight))


def _walk_coordinates(
    head: Symbolic, walk: PeriodWalk, weight: Floats, total: Floats, prior: tuple[float, float]
) -> Coordinates:
    """Steps along the eigenvectors of their stand-in precision, which are independent at every drift."""
    paths = np.tri(len(weight), len(walk.gaps), -1) * np.sqrt(walk.gaps) / UNIT
    first_precision, first_pull = weight.sum() + prior[0], total.sum() + prior[1]
    coupling = weight @ paths
    step_precision = (paths.T * weight) @ paths - np.outer(coupling, coupling) / first_precision
    eigenvalues, axes = np.linalg.eigh(step_precision)
    pulls = (total @ paths - coupling * first_pull / first_precision) @ axes
    learned = walk.drift is None
    drift = pt.exp(head[1]) if learned else pt.constant(walk.drift, dtype="float64")
    variance = 1 / (1 + drift**2 * np.maximum(eigenvalues, 0))
    along = drift * variance * pulls + pt.sqrt(variance) * head[1 + learned :]
    step = (along * axes).sum(axis=1)
    first = (first_pull - drift * (step * coupling).sum()) / first_precision
    first += head[0] * first_precision**-0.5
    level = first + drift * (step * paths).sum(axis=1)
    values = {"first_level": first, "step": step, "level": level}
    if learned:
        values["drift_log__"] = head[1]
    centre = np.r_[0, [np.log(DRIFT_PRIOR[0])] * learned, np.zeros(len(walk.gaps))]
    return values, (pt.log(variance).sum() - np.log(first_precision)) / 2, centre


def _normal_stand_ins(logs: Floats, choices: Choices) -> tuple[Floats, float, Floats, Floats]:
    """Rough group levels and spread by EM, and each game's precision and precision × mean under them."""
    pool, group = choices.basis.constants, choices.group_of_performance
    sizes = np.bincount(group)
    levels, spread = np.zeros(len(sizes)), pool.spread if pool else 2.0
    for _ in range(_ROUNDS):
        prior_mean, prior_precision = levels[group], spread**-2
        masses = softmax(logs - 0.5 * prior_precision * (_LEVELS - prior_mean[:, None]) ** 2, axis=1)
        mean = masses @ _LEVELS
        variance = np.maximum(masses @ _LEVELS**2 - mean**2, 1e-4)
        if pool:
            prior_games = (spread / pool.level_sd) ** 2
            levels = (np.bincount(group, mean) + prior_games * pool.level_mean) / (sizes + prior_games)
        else:
            levels = np.bincount(group, mean) / sizes
            spread = max(float(np.sqrt(np.mean((mean - levels[group]) ** 2 + variance))), _SMALLEST_SPREAD)
    precision = np.maximum(1 / variance - prior_precision, 0)
    # A likelihood that does not bend has no mean to pull towards.
    limit = 3 * precision**0.5
    pull = precision * mean + np.clip(prior_precision * (mean - prior_mean), -limit, limit)
    return levels, spread, precision, pull
