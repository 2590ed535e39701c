"""Posteriors of level under the human likelihood, by quadrature. Its spread between games is known."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

from foosrank_pp.chess.human.constants import UNIT, PoolConstants
from foosrank_pp.chess.moves import DRIFT_PRIOR, Choices, PeriodWalk
from foosrank_pp.chess.reference.grid import (
    GridPosterior,
    log_likelihoods,
    normal_step,
    pool_log_prior,
    resolve,
)
from foosrank_pp.support.arrays import Flags, Floats, Integers

LEVEL_REACH = 7.0
"""No posterior of a player's level has mass this far from 0, which is 3,850 Elo points."""

_GAME_LEVELS = np.linspace(-10, 10, 101)
_WALK_NODES = 1025
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class GameEvidence:
    """What the moves of each performance say about the level of its player."""

    likelihoods: Floats
    """Performances × levels of the game, each row with its peak at 1."""
    constants: PoolConstants

    @classmethod
    def of(cls, choices: Choices) -> Self:
        logs = log_likelihoods(choices, _GAME_LEVELS, choices.performance_of_position)
        return cls(np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -300)), choices.human.constants)

    def take(self, rows: Integers | Flags) -> "GameEvidence":
        return GameEvidence(self.likelihoods[rows], self.constants)

    def logs(self, levels: Floats) -> Floats:
        """Performances × levels of the player: the log likelihood, with the game's level integrated out."""
        return np.asarray(np.log(self.likelihoods @ _bells(levels, self.constants.spread).T + _TINY))

    def own_logs(self, levels: Floats, spread: float) -> Floats:
        """The same at one level for each performance, and with another spread."""
        return np.asarray(np.log((self.likelihoods * _bells(levels, spread)).sum(axis=1) + _TINY))

    def posterior(self, *, flat: bool = False) -> GridPosterior:
        """Of one player's level, given all these games. The prior is the pool's unless `flat`."""

        def log_density(levels: Floats) -> Floats:
            prior = 0 if flat else pool_log_prior(levels, self.constants)
            return np.asarray(prior + self.logs(levels).sum(axis=0, keepdims=True))

        return resolve(log_density, -LEVEL_REACH, LEVEL_REACH)[0]

    def lead_over(self, claimed: Floats) -> GridPosterior:
        """How far the level of the moves lies above those claimed for the performances, under a flat
        prior."""

        def log_density(leads: Floats) -> Floats:
            return np.array([[self.own_logs(claimed + lead, self.constants.spread).sum() for lead in leads]])

        return resolve(log_density, -LEVEL_REACH, LEVEL_REACH)[0]


def human_posteriors(choices: Choices) -> tuple[list[GridPosterior], GridPosterior | None]:
    """The posterior of each group's level, and that of the log drift where it is learned."""
    evidence = GameEvidence.of(choices)
    groups = [evidence.take(choices.group_of_performance == group) for group in range(len(choices.groups))]
    if choices.walk is None:
        return [games.posterior() for games in groups], None
    return _walk_posteriors(groups, choices.walk)


def _walk_posteriors(
    periods: list[GameEvidence], walk: PeriodWalk
) -> tuple[list[GridPosterior], GridPosterior | None]:
    """The forward-backward algorithm on a grid of levels, for each of a grid of drifts."""
    levels = np.linspace(-LEVEL_REACH, LEVEL_REACH, _WALK_NODES)
    logs = np.array([games.logs(levels).sum(axis=0) for games in periods])
    logs[0] += pool_log_prior(levels, periods[0].constants)
    likelihoods = softmax(logs, axis=1)

    def filtered(drift: float, direction: int) -> tuple[Floats, float]:
        """Each period's density given the periods before it in this direction, and the log evidence."""
        ahead: list[Floats] = [np.ones(len(levels))]
        log_evidence = 0.0
        for likelihood, gap in zip(likelihoods[::direction], (*walk.gaps[::direction], 0), strict=True):
            masses = ahead[-1] * likelihood + _TINY
            log_evidence += np.log(masses.sum())
            masses /= masses.sum()
            sd = drift / UNIT * np.sqrt(gap) / (levels[1] - levels[0])
            bell = normal_step(sd, min(int(8 * sd) + 1, len(levels) // 2))
            ahead.append(np.convolve(np.where(masses > 1e-150, masses, 0), bell, "same"))
        return np.array(ahead[:-1][::direction]), log_evidence

    def log_density(log_drifts: Floats) -> Floats:
        prior = -0.5 * ((log_drifts - centre) / DRIFT_PRIOR[1]) ** 2
        return np.array([prior + [filtered(drift, 1)[1] for drift in np.exp(log_drifts)]])

    centre, learned = np.log(DRIFT_PRIOR[0]), None
    if walk.drift is None:
        (learned,) = resolve(log_density, centre - 6 * DRIFT_PRIOR[1], centre + 6 * DRIFT_PRIOR[1])
    drifts = zip(np.exp(learned.nodes), learned.masses, strict=True) if learned else [(walk.drift or 0.0, 1)]
    masses = np.zeros_like(likelihoods)
    for drift, mass in drifts:
        smoothed = filtered(drift, 1)[0] * likelihoods * filtered(drift, -1)[0] + _TINY
        masses += mass * smoothed / smoothed.sum(axis=1, keepdims=True)
    return [GridPosterior(levels, row) for row in masses], learned


def _bells(levels: Floats, spread: float) -> Floats:
    logs = -0.5 * ((_GAME_LEVELS - levels[:, None]) / spread) ** 2
    return np.asarray(softmax(np.maximum(logs, -300), axis=1))
