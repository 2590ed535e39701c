"""The paper's posterior of a single c (Pedrosa 2024, section 4), from the formulas as they are written in c.

Grids are even in *level*, the logit of c within its range, which resolves both ends of that range. The human
likelihood's c has no ends, and is its own level.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from foosrank_pp.chess.human.constants import PoolConstants
from foosrank_pp.chess.moves import BLUNDER_DENSITY, POWER_LOSS_CAP, POWER_OFFSET, Choices, MoveLikelihood
from foosrank_pp.support.arrays import Floats, Integers, row_of_item, take_rows

LEVEL_LIMIT = 12.0
"""The prior holds 1e-5 of its mass beyond this level, either way."""


_VALUES_AT_ONCE = 100_000
_NEGLIGIBLE = 20.0
_FIRST_NODES = 33
_MOST_PASSES = 12
_MOST_NODES = 2000
# In sds. The trapezoid rule converges so fast that the finer grid's own error is far smaller.
_SETTLED = 0.005


class GridPosterior(NamedTuple):
    """Probability masses at evenly spaced nodes."""

    nodes: Floats
    masses: Floats

    @property
    def mean(self) -> float:
        return float(self.masses @ self.nodes)

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.masses @ (self.nodes - self.mean) ** 2))


def resolve(log_densities: Callable[[Floats], Floats], low: float, high: float) -> list[GridPosterior]:
    """One grid for several densities, given as rows: narrowed and filled until half its nodes would do."""
    nodes = np.linspace(low, high, _FIRST_NODES)
    for _ in range(_MOST_PASSES):
        logs = log_densities(nodes)
        posteriors, coarser = _trapezoid(nodes, logs), _trapezoid(nodes[::2], logs[:, ::2])
        if len(nodes) > _MOST_NODES or all(map(_is_resolved, posteriors, coarser)):
            break
        alive = np.flatnonzero((logs > logs.max(axis=1, keepdims=True) - _NEGLIGIBLE).any(axis=0))
        first, last = max(alive[0] - 1, 0), min(alive[-1] + 1, len(nodes) - 1)
        nodes = np.linspace(nodes[first], nodes[last], max(_FIRST_NODES, 2 * (last - first) + 1))
    return posteriors


def _trapezoid(nodes: Floats, logs: Floats) -> list[GridPosterior]:
    weights = np.r_[0.5, np.ones(len(nodes) - 2), 0.5]
    return [GridPosterior(nodes, masses) for masses in softmax(logs + np.log(weights), axis=1)]


def _is_resolved(fine: GridPosterior, coarse: GridPosterior) -> bool:
    change = max(abs(fine.mean - coarse.mean), abs(fine.sd - coarse.sd))
    return fine.sd >= float(fine.nodes[1] - fine.nodes[0]) and change <= _SETTLED * fine.sd


def single_posterior(choices: Choices, group: int | None = None) -> GridPosterior:
    """The posterior of a group's level, or of everyone's, when all its moves share one c."""
    rows = None if group is None else np.flatnonzero(choices.group_of_position == group)
    one_part = np.zeros_like(choices.played)

    def log_density(levels: Floats) -> Floats:
        return log_prior(levels, choices) + log_likelihoods(choices, levels, one_part, rows)

    return resolve(log_density, -LEVEL_LIMIT, LEVEL_LIMIT)[0]


def competence_at(level: Floats, likelihood: MoveLikelihood) -> Floats:
    if likelihood == MoveLikelihood.human:
        return level
    low, high = likelihood.bounds
    return np.asarray(low + (high - low) * expit(level))


def level_of(c: Floats, likelihood: MoveLikelihood) -> Floats:
    if likelihood == MoveLikelihood.human:
        return c
    low, high = likelihood.bounds
    return np.asarray(logit((c - low) / (high - low)))


def log_weight(value: Floats, best: Floats, c: Floats, likelihood: MoveLikelihood) -> Floats:
    """The unnormalised log weight of a move worth `value` where the best is worth `best`."""
    if likelihood == MoveLikelihood.power:
        return np.asarray(-c * np.log(np.minimum(best - value, POWER_LOSS_CAP) + POWER_OFFSET))
    sigma = 1 / (c - 0.5) - 2
    if likelihood == MoveLikelihood.gaussian_paper:
        return np.asarray(-0.5 * ((value - c * best) / sigma) ** 2)
    density = np.exp(-0.5 * ((best - value) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
    return np.asarray(np.log(density + BLUNDER_DENSITY))


def log_probabilities(choices: Choices, levels: Floats, rows: Integers) -> Iterator[tuple[Integers, Floats]]:
    """Blocks of `rows`, each with the log probability of its played moves as levels × positions."""
    c = competence_at(levels, choices.likelihood)[:, None]
    step = max(_VALUES_AT_ONCE * len(choices.played) // (len(levels) * len(choices.values)), 1)
    for first in range(0, len(rows), step):
        block = rows[first : first + step]
        items, starts = take_rows(choices.starts, block)
        values, position, firsts = choices.values[items], row_of_item(starts), starts[:-1]
        if choices.is_human:
            weights: Floats = choices.human.base[items] + c * choices.human.slope[items]
        else:
            weights = log_weight(values, np.maximum.reduceat(values, firsts)[position], c, choices.likelihood)
        weights -= np.maximum.reduceat(weights, firsts, axis=1)[:, position]
        totals = np.add.reduceat(np.exp(weights), firsts, axis=1)
        yield block, weights[:, firsts + choices.played[block]] - np.log(totals)


def log_likelihoods(choices: Choices, levels: Floats, part: Integers, rows: Integers | None = None) -> Floats:
    """Parts × levels: Bayes' rule move after move, which in log space is a running sum for each part."""
    sums = np.zeros((part.max() + 1, len(levels)))
    for block, logs in log_probabilities(choices, levels, np.arange(len(part)) if rows is None else rows):
        np.add.at(sums, part[block], logs.T)
    return sums


def pool_log_prior(levels: Floats, pool: PoolConstants) -> Floats:
    return np.asarray(-0.5 * ((levels - pool.level_mean) / pool.level_sd) ** 2)


def log_prior(levels: Floats, choices: Choices) -> Floats:
    """A uniform prior on c, as a density of level; or for the human likelihood, the levels of its pool."""
    if choices.is_human:
        return pool_log_prior(levels, choices.human.constants)
    return np.asarray(np.log(expit(levels) * expit(-levels)))


def normal_step(sd: float, reach: int) -> Floats:
    """The chance of a normal step of each number of nodes from -`reach` to `reach`. `sd` is in nodes."""
    if sd < 0.7:
        # So narrow a bell would fall between the nodes. Three points keep its variance.
        return np.pad([sd**2 / 2, 1 - sd**2, sd**2 / 2], reach - 1)
    return exp_or_zero(-0.5 * (np.arange(-reach, reach + 1) / sd) ** 2) / (sd * math.sqrt(2 * np.pi))


def exp_or_zero(logs: Floats) -> Floats:
    """Zero where negligible, since products that all but underflow are very slow."""
    return np.where(logs > -300, np.exp(logs), 0)
