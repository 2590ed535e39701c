"""FoosRank's update as the paper makes it: each player's whole posterior density, by convolution.

A player's skill θ enters the difference as d = wθ + u, where u, made of everyone else, is normal. Their
posterior is therefore their prior times the likelihood convolved with u's density.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.ndimage import map_coordinates
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logsumexp

from foosrank_pp.games.scale import DOUBLING_POINTS
from foosrank_pp.inference.classical.fixtures import Fixtures
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

type Side = Sequence[tuple[float, float]]
"""Each member's prior mean and standard deviation."""

_REACH = 8.0
_POINTS = 1024


@dataclass(frozen=True, eq=False)
class Density:
    """A player's posterior on an even grid of skills."""

    skill: Floats
    density: Floats
    log_evidence: float
    """The log prior chance of the game's goals, in any one order."""

    @property
    def mean(self) -> float:
        return float(self.skill @ self.density / self.density.sum())

    @property
    def sd(self) -> float:
        return math.sqrt((self.skill - self.mean) ** 2 @ self.density / self.density.sum())

    @classmethod
    def normalised(cls, skill: Floats, height: Floats, log_unit: float) -> "Density":
        """From the likelihood, in units of exp(log_unit), times a prior whose peak is 1."""
        log_mass = math.log(height.sum() * 2 * _REACH / (len(skill) - 1) / math.sqrt(math.tau))
        return cls(skill, height / (height.sum() * (skill[1] - skill[0])), log_unit + log_mass)


@dataclass(frozen=True, eq=False)
class _Game:
    means: Floats
    sds: Floats
    weights: Floats
    score: tuple[float, float]
    rate: float

    @classmethod
    def of(cls, side_a: Side, side_b: Side, score: tuple[float, float], doubling: float) -> "_Game":
        if not (side_a and side_b and min(sd for _, sd in (*side_a, *side_b)) > 0 and min(score) >= 0):
            raise InputError("Each side needs players with positive sds, and the score cannot be negative.")
        weights = np.array([1 / len(side_a)] * len(side_a) + [-1 / len(side_b)] * len(side_b))
        means, sds = np.array([*side_a, *side_b], float).T
        return cls(means, sds, weights, score, math.log(2) / doubling)

    def log_likelihood(self, difference: Floats) -> Floats:
        value: Floats = (
            sum(self.score) * log_expit(self.rate * difference) - self.score[1] * self.rate * difference
        )
        return value

    def at_mode(self) -> tuple[float, Floats]:
        """The likelihood's slope at the joint posterior mode, and that mode."""
        mean, variance = self.weights @ self.means, self.weights**2 @ self.sds**2

        def excess(slope: float) -> float:
            share = expit(self.rate * (mean + variance * slope))
            return float(self.rate * (self.score[0] - sum(self.score) * share) - slope)

        bound = self.rate * (sum(self.score) + 1)
        slope = brentq(excess, -bound, bound, xtol=1e-14)
        return slope, self.means + slope * self.weights * self.sds**2

    def others_sd(self, player: int) -> float:
        return float(np.linalg.norm(np.delete(self.weights * self.sds, player)))

    def densities(self, points: int) -> list[Density]:
        slope, modes = self.at_mode()
        shares = np.abs(self.weights) * self.sds
        reach = _REACH * math.sqrt(2) * float(np.linalg.norm(shares))
        # Resolution: the kernel's grid follows the likelihood's width, and each player's their own sd.
        points = max(points, math.ceil(8 * reach * self.rate * math.sqrt(sum(self.score) + 4)))
        lags, step = np.linspace(-reach, reach, points, retstep=True)
        # Round-off: tilted by its slope at the mode, the kernel peaks where the posterior lies. Moving the
        # prior means to the mode undoes the tilt exactly.
        tilted = self.log_likelihood(self.weights @ modes + lags) - slope * lags
        log_unit = tilted.max() - (slope * float(np.linalg.norm(shares))) ** 2 / 2
        # Wrap-around: the likelihood need not vanish at the ends, so it is padded to twice its length.
        padded = fft.next_fast_len(2 * points, real=True)
        spectrum = fft.rfft(np.exp(tilted - tilted.max()), padded)
        frequency = 2 * np.pi * fft.rfftfreq(padded, step)
        # Edges: every grid is centred on the mode, however far an upset has moved it.
        standard = np.linspace(-_REACH, _REACH, points)
        prior, found = np.exp(-(standard**2) / 2), []
        for player, (mode, sd, weight) in enumerate(zip(modes, self.sds, self.weights, strict=True)):
            # The others' Gaussian enters by its exact transform, so it may be far narrower than a step.
            blur = np.exp(np.maximum(-((frequency * self.others_sd(player)) ** 2) / 2, -200))
            smoothed = fft.irfft(spectrum * blur, padded)[:points]
            evidence = map_coordinates(
                smoothed, [(weight * sd * standard + reach) / step], order=5, mode="mirror"
            )
            found.append(Density.normalised(mode + sd * standard, prior * np.maximum(evidence, 0), log_unit))
        return found


def fft_densities(
    side_a: Side,
    side_b: Side,
    score: tuple[float, float],
    *,
    points: int = _POINTS,
    doubling: float = DOUBLING_POINTS,
) -> list[Density]:
    """Every player's posterior after one game, side A's first, in O(n log n) for n points."""
    return _Game.of(side_a, side_b, score, doubling).densities(points)


def grid_densities(
    side_a: Side,
    side_b: Side,
    score: tuple[float, float],
    *,
    points: int = _POINTS,
    doubling: float = DOUBLING_POINTS,
) -> list[Density]:
    """The same by the double sum itself, in O(n²)."""
    game = _Game.of(side_a, side_b, score, doubling)
    modes, standard, found = game.at_mode()[1], np.linspace(-_REACH, _REACH, points), []
    for player, (mean, sd, weight) in enumerate(zip(game.means, game.sds, game.weights, strict=True)):
        skill, others_sd = modes[player] + sd * standard, game.others_sd(player)
        others = game.weights @ modes - weight * modes[player] + others_sd * standard
        others_prior = -(((others - (game.weights @ game.means - weight * mean)) / others_sd) ** 2) / 2
        terms = game.log_likelihood(weight * skill[:, None] + others) + others_prior
        height = logsumexp(terms, axis=1) - ((skill - mean) / sd) ** 2 / 2
        log_unit = height.max() + math.log((standard[1] - standard[0]) / math.sqrt(math.tau))
        found.append(Density.normalised(skill, np.exp(height - height.max()), log_unit))
    return found


def run_fft(games: Fixtures, added: Floats, mean: Floats, variance: Floats, trace: Trace) -> None:
    """Rate a log, keeping each density's mean and variance from game to game. Time `added` these
    variances."""
    for game in range(len(games.x)):
        stops = slice(*games.member_starts[game : game + 2])
        players = games.members[stops]
        variance[players] += added[stops]
        score, rate = (games.x[game], games.y[game]), math.log(2) / DOUBLING_POINTS
        after = _Game(mean[players], np.sqrt(variance[players]), games.weights[stops], score, rate).densities(
            _POINTS // 2
        )
        trace.mean[stops] = mean[players] = [density.mean for density in after]
        trace.variance[stops] = variance[players] = [density.sd**2 for density in after]
    closing = slice(len(games.members), None)
    trace.mean[closing], trace.variance[closing] = mean, variance + added[closing]
