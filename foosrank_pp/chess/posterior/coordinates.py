"""Coordinates in which the levels of games, groups and periods are nearly independent standard normals.

Each function returns the model's value variables, the log Jacobian and a position to start near.
"""

from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from numpy.typing import ArrayLike
from scipy.special import softmax

from foosrank_pp.chess.human.constants import UNIT, Constants
from foosrank_pp.chess.moves import DRIFT_PRIOR, Choices, Walk
from foosrank_pp.chess.posterior.table import LikelihoodTable
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats

type Coordinates = tuple[dict[str, Any], Symbolic, Floats]

LEVELS = np.linspace(-10, 10, 401)
_SMALLEST_SPREAD = 0.1
_ROUNDS = 15


def hierarchy_coordinates(position: Symbolic, table: LikelihoodTable, choices: Choices) -> Coordinates:
    levels, spread, precision, pull = _normal_stand_ins(table, choices)
    groups = pytensor.shared(np.array(len(levels)))
    level, log_spread, standard = position[:groups], position[groups], position[groups + 1 :]
    game_level, log_jacobian = _game_levels(
        standard, level, pt.exp(-2 * log_spread), precision, pull, choices
    )
    values = {"level": level, "spread_log__": log_spread, "game_level": game_level}
    return values, log_jacobian, np.r_[levels, np.log(spread), np.zeros(len(pull))]


def _game_levels(
    standard: Symbolic,
    level: Symbolic,
    prior_precision: Symbolic,
    precision: Floats,
    pull: Floats,
    choices: Choices,
) -> tuple[Symbolic, Symbolic]:
    """The games' levels and the log Jacobian.

    A game's coordinate is its distance, in sds, from where a normal stand-in for its likelihood would put
    it. That is the centred form for long games and the non-centred form for short ones. The stand-in
    affects only speed: the posterior is exact whatever it is.
    """
    variance = 1 / (prior_precision + pytensor.shared(precision))
    group_level = level[pytensor.shared(choices.group_of_performance)]
    mean = variance * (prior_precision * group_level + pytensor.shared(pull))
    return mean + pt.sqrt(variance) * standard, pt.log(variance).sum() / 2


def human_coordinates(position: Symbolic, table: LikelihoodTable, choices: Choices) -> Coordinates:
    """The spread is known here, so the groups' levels can be standardised too."""
    pool = choices.human().constants
    _, _, precision, pull = _normal_stand_ins(table, choices, pool)
    # What each group's games say of its level, once their own are integrated out.
    kept = 1 / (1 + precision * pool.spread**2)
    weight, total = (np.bincount(choices.group_of_performance, kept * each) for each in (precision, pull))
    first_game = pytensor.shared(np.array(-len(pull)))
    head, prior_precision = position[:first_game], pool.level_sd**-2
    prior = prior_precision, prior_precision * pool.level_mean
    centre: Floats
    if choices.walk is None:
        variance = 1 / (weight + prior[0])
        level = pytensor.shared(variance * (total + prior[1])) + pytensor.shared(variance**0.5) * head
        values, centre = {"level": level}, np.zeros(len(weight))
        level_jacobian = pytensor.shared(np.log(variance)).sum() / 2
    else:
        values, level_jacobian, centre = _walk_coordinates(head, choices.walk, weight, total, prior)
    values["game_level"], log_jacobian = _game_levels(
        position[first_game:],
        values["level"],
        pytensor.shared(np.array(pool.spread**-2)),
        precision,
        pull,
        choices,
    )
    return values, log_jacobian + level_jacobian, np.r_[centre, np.zeros(len(pull))]


def _walk_coordinates(
    head: Symbolic, walk: Walk, weight: Floats, total: Floats, prior: tuple[float, float]
) -> Coordinates:
    """Steps along the eigenvectors of their stand-in precision, which are independent at every drift."""

    def shared(value: ArrayLike) -> Symbolic:
        return pytensor.shared(np.array(value, float))

    paths = np.tri(len(weight), len(walk.gaps), -1) * np.sqrt(walk.gaps) / UNIT
    first_precision, first_pull = weight.sum() + prior[0], total.sum() + prior[1]
    coupling = weight @ paths
    eigenvalues, axes = np.linalg.eigh(
        (paths.T * weight) @ paths - np.outer(coupling, coupling) / first_precision
    )
    pulls = (total @ paths - coupling * first_pull / first_precision) @ axes
    learned = walk.drift is None
    drift = pt.exp(head[1]) if learned else shared(walk.drift or 0.0)
    variance = 1 / (1 + drift**2 * shared(np.maximum(eigenvalues, 0)))
    along = drift * variance * shared(pulls) + pt.sqrt(variance) * head[1 + learned :]
    step = (shared(axes) * along).sum(axis=1)
    first = (shared(first_pull) - drift * (shared(coupling) * step).sum()) / shared(first_precision)
    first += head[0] * shared(first_precision**-0.5)
    level = first + drift * (shared(paths) * step).sum(axis=1)
    values = {"first_level": first, "step": step, "level": level} | (
        {"drift_log__": head[1]} if learned else {}
    )
    centre = np.r_[0, [np.log(DRIFT_PRIOR[0])] * learned, np.zeros(len(walk.gaps))]
    return values, (pt.log(variance).sum() - shared(np.log(first_precision))) / 2, centre


def _normal_stand_ins(
    table: LikelihoodTable, choices: Choices, pool: Constants | None = None
) -> tuple[Floats, float, Floats, Floats]:
    """Rough group levels and spread by EM, and each game's precision and precision × mean under them."""
    logs, group = table.at(LEVELS), choices.group_of_performance
    sizes = np.bincount(group)
    levels, spread = np.zeros(len(sizes)), pool.spread if pool else 2.0
    for _ in range(_ROUNDS):
        prior_mean, prior_precision = levels[group], spread**-2
        masses = softmax(logs - 0.5 * prior_precision * (LEVELS - prior_mean[:, None]) ** 2, axis=1)
        mean = masses @ LEVELS
        variance = np.maximum(masses @ LEVELS**2 - mean**2, 1e-4)
        if pool:
            prior_games = (spread / pool.level_sd) ** 2
            levels = (np.bincount(group, mean) + prior_games * pool.level_mean) / (sizes + prior_games)
        else:
            levels = np.bincount(group, mean) / sizes
            spread = max(float(np.sqrt(np.mean((mean - levels[group]) ** 2 + variance))), _SMALLEST_SPREAD)
    precision = np.maximum(1 / variance - prior_precision, 0)
    # A likelihood that does not bend has no mean to pull towards.
    pull = precision * mean + np.clip(
        prior_precision * (mean - prior_mean), -3 * precision**0.5, 3 * precision**0.5
    )
    return levels, spread, precision, pull
