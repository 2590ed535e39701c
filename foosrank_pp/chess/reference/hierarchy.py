"""The posterior when each game has a c of its own, by quadrature over game, group and spread."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import toeplitz
from scipy.special import logsumexp, softmax

from foosrank_pp.chess.moves import SPREAD_PRIOR_SD, Choices
from foosrank_pp.chess.reference.grid import (
    LEVEL_LIMIT,
    GridPosterior,
    exp_or_zero,
    log_likelihoods,
    log_prior,
    normal_step,
    resolve,
    single_posterior,
)
from foosrank_pp.chess.reference.human import human_posteriors
from foosrank_pp.support.arrays import Floats

_FIRST_NODES = 241
_MOST_GAME_NODES = 2000
_MOST_GROUP_NODES = 20_000
_LARGEST_SPREAD = 10 * SPREAD_PRIOR_SD


def grid_posteriors(choices: Choices, hierarchical: bool) -> tuple[list[GridPosterior], GridPosterior | None]:
    """For any fit: the posterior of each group's level, and that of the spread or log drift if it is
    learned."""
    if not hierarchical:
        return [single_posterior(choices, group) for group in range(len(choices.groups))], None
    return human_posteriors(choices) if choices.is_human else _hierarchical_posteriors(choices)


def _hierarchical_posteriors(choices: Choices) -> tuple[list[GridPosterior], GridPosterior]:
    levels: Floats = np.linspace(-LEVEL_LIMIT, LEVEL_LIMIT, _FIRST_NODES)
    logs = log_likelihoods(choices, levels, choices.performance_of_position)
    finer = _resolving(levels, logs, _MOST_GAME_NODES, steps_per_sd=2)
    levels, logs = finer, CubicSpline(levels, logs, axis=1)(finer)
    games = exp_or_zero(logs - logs.max(axis=1, keepdims=True))

    def group_logs(spread: float) -> Floats:
        """Groups × levels: the log posterior, unnormalised, with each game's level integrated out."""
        sums = np.tile(log_prior(levels, choices), (len(choices.groups), 1))
        np.add.at(sums, choices.group_of_performance, np.log(games @ _transitions(levels, spread) + 1e-300))
        return sums

    def log_density(spreads: Floats) -> Floats:
        evidence = []
        for spread in spreads:
            sums = group_logs(spread)
            nodes = _resolving(levels, sums, _MOST_GROUP_NODES)
            refined = CubicSpline(levels, sums, axis=1)(nodes) + np.log(nodes[1] - nodes[0])
            evidence.append(logsumexp(refined, axis=1).sum())
        return np.array([evidence - 0.5 * (spreads / SPREAD_PRIOR_SD) ** 2])

    (spread,) = resolve(log_density, 0, _LARGEST_SPREAD)
    likely = spread.masses > 1e-7
    nodes = _resolving(levels, group_logs(spread.nodes[likely][0]), _MOST_GROUP_NODES, steps_per_sd=2)
    masses = np.zeros((len(choices.groups), len(nodes)))
    for value, mass in zip(spread.nodes[likely], spread.masses[likely], strict=True):
        masses += mass * softmax(CubicSpline(levels, group_logs(value), axis=1)(nodes), axis=1)
    return [GridPosterior(nodes, row / row.sum()) for row in masses], spread


def _resolving(levels: Floats, logs: Floats, most: int, steps_per_sd: int = 1) -> Floats:
    """Nodes over the same range that resolve the sharpest peak among the rows of `logs`."""
    peaks = np.clip(logs.argmax(axis=1), 1, len(levels) - 2)[:, None] + np.arange(-1, 2)
    bend = -float(np.diff(np.take_along_axis(logs, peaks, axis=1), 2).min())
    factor = int(np.ceil(steps_per_sd * np.sqrt(max(bend, 1e-9))))
    return np.linspace(levels[0], levels[-1], min(factor * (len(levels) - 1) + 1, most))


def _transitions(levels: Floats, spread: float) -> Floats:
    """Game levels × group levels: the probability of the first given the second."""
    reach = len(levels) - 1
    bell: Floats = toeplitz(normal_step(spread / (levels[1] - levels[0]), reach)[reach:])
    # The likelihood is flat beyond the grid, if not negligible, so the end nodes take the tails.
    lost = np.maximum(1 - bell.sum(axis=0), 0) * (np.abs(levels) > LEVEL_LIMIT - 7 * spread)
    bell[0] += lost * (levels < 0)
    bell[-1] += lost * (levels > 0)
    return bell
