"""What a finishing order says about its entrants, under Plackett and Luce's model.

The winner is drawn in proportion to 10^(strength / 400), then the runner-up from those left, and so on. Tied
entrants finished in some order, unknown. Strengths are in logits here, and in finishing order.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from foosrank_pp.league.outcomes import Q
from foosrank_pp.support.arrays import Floats, Integers

# Fields this small are integrated on a grid, with so many nodes along each entrant's strength.
_NODES = {2: 41, 3: 21, 4: 11, 5: 9}
# With strengths known this well within the field, the posterior is nearly normal and few nodes do.
_NARROW_SD, _NARROW_NODES = 75 * Q, 5


def _log_tails(strength: Floats) -> Floats:
    """The log total worth of each entrant and those behind."""
    return np.logaddexp.accumulate(strength[..., ::-1], axis=-1)[..., ::-1]


def _tie(log_odds: Floats, bent: bool) -> tuple[float, Floats, Floats]:
    """The log chance that a group beats all the rest, with its slope and curvature in each member's odds.

    Entrants finish at exponential times, so the chance is ∫ exp(-t) ∏ (1 - exp(-odds × t)) dt.
    """
    spacing = min(0.2, 0.6 / math.sqrt(len(log_odds) + 1))
    log_times = np.arange(math.log(2 * len(log_odds) + 50), -30, -spacing)
    hazard = np.exp(np.clip(log_times[:, None] + log_odds, -600, 6))
    finished = -np.expm1(-hazard)
    heights = log_times - np.exp(log_times) + np.log(finished).sum(axis=1)
    total = np.logaddexp.reduce(heights)
    weights, pulls = np.exp(heights - total), hazard * np.exp(-hazard) / finished
    slope, curvature = weights @ pulls, np.empty(0)
    if bent:
        scatter = ((pulls - slope).T * weights) @ (pulls - slope)
        curvature = np.diag(weights @ (pulls * (pulls + hazard - 1))) - scatter
    return total + math.log(spacing), slope, curvature


class _Order:
    """The log likelihood of one finishing order. `starts` are the offsets of runs of equal places."""

    def __init__(self, starts: Integers) -> None:
        stages = list(pairwise(starts[:-1].tolist()))
        self.lone = np.array([first for first, behind in stages if behind == first + 1], np.int64)
        self.ties = [(first, behind) for first, behind in stages if behind > first + 1]

    def derivatives(self, strength: Floats, bent: bool = True) -> tuple[float, Floats, Floats]:
        tails, size, lone = _log_tails(strength), len(strength), self.lone
        value, curvature = (strength - tails)[lone].sum(), np.empty(0)
        inverse = np.full(size, -np.inf)
        inverse[lone] = -tails[lone]
        chances = np.exp(strength + np.logaddexp.accumulate(inverse))
        slope = np.isfinite(inverse) - chances
        if bent:
            shares = np.exp(np.minimum(strength - tails[lone, None], 0)) * (np.arange(size) >= lone[:, None])
            curvature = np.diag(chances) - shares.T @ shares
        for first, behind in self.ties:
            group, rest = slice(first, behind), slice(behind, size)
            log_chance, pull, within = _tie(strength[group] - tails[behind], bent)
            share = np.exp(strength[rest] - tails[behind])
            value += log_chance
            slope[group] += pull
            slope[rest] -= pull.sum() * share
            if bent:
                across = np.outer(within.sum(axis=1), share)
                curvature[group, group] += within
                curvature[group, rest] -= across
                curvature[rest, group] -= across.T
                curvature[rest, rest] += (within.sum() - pull.sum()) * np.outer(share, share)
                curvature[rest, rest] += pull.sum() * np.diag(share)
        return value, slope, curvature

    def values(self, strengths: Floats) -> Floats:
        """At each row, for a small field: a tie is summed over who led it."""
        worth = np.exp(np.maximum(strengths - strengths.max(axis=1, keepdims=True), -600)).T
        tails = np.cumsum(worth[::-1], axis=0)[::-1]
        values: Floats = np.log(worth[self.lone] / tails[self.lone]).sum(axis=0)
        for first, behind in self.ties:
            ahead = {frozenset[int](): np.ones(len(strengths))}
            for count in range(1, behind - first + 1):
                for group in map(frozenset, combinations(range(first, behind), count)):
                    led = sum(worth[one] * ahead[group - {one}] for one in group)
                    ahead[group] = led / (tails[behind] + worth[sorted(group)].sum(axis=0))
            values += np.log(np.maximum(ahead[frozenset(range(first, behind))], 1e-300))
        return values


def _mode(order: _Order, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """By Newton's method: the mode's shift over the prior variance, and the slope and curvature there."""
    pull: Floats = np.zeros(len(mean))
    value, slope, curvature = order.derivatives(mean)
    for _ in range(100):
        step = np.linalg.solve(np.eye(len(mean)) + curvature * variance, slope - pull)
        if (slope - pull) @ (variance * step) < 1e-12:
            break
        for halvings in range(30):
            trial = pull + step / 2**halvings
            found, slope, curvature = order.derivatives(mean + variance * trial)
            if (found := found - trial @ (variance * trial) / 2) >= value - 1e-12:
                break
        pull, value = trial, found
    return pull, slope, curvature


@cache
def _gauss_hermite(size: int, count: int) -> tuple[Floats, Floats]:
    """Points, and log weights for an integrand that includes its own normal density."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    index = np.indices((count,) * size).reshape(size, -1).T
    return nodes[index], (np.log(weights) + nodes**2 / 2)[index].sum(axis=1)


def _moments(order: _Order, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Quadrature about the mode for a small field; otherwise Laplace's method, corrected for skew."""
    size, (pull, slope, curvature) = len(mean), _mode(order, mean, variance)
    damping = np.linalg.inv(np.eye(size) + curvature * variance)
    covariance = variance[:, None] * damping
    # Unlike a Cholesky factor, the symmetric root treats entrants alike, so ties stay equal.
    values, vectors = np.linalg.eigh((covariance + covariance.T) / 2)
    root, shift = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T, variance * pull
    if size not in _NODES:
        around = (order.derivatives(mean + shift + step, False)[1] for step in (*root, *-root))
        skew = sum(around, np.zeros(size)) / 2 - size * slope
        # A log-concave density has its mean within about an sd of its mode.
        skew /= max(1.0, np.abs(root @ skew).max())
        return pull + damping @ skew, np.diag(damping @ curvature)
    narrow = np.linalg.norm(root - root.mean(axis=0), axis=1).max() < _NARROW_SD
    points, log_weights = _gauss_hermite(size, _NARROW_NODES if narrow else _NODES[size])
    shifts = shift + points @ root
    heights = order.values(mean + shifts) - shifts**2 @ (0.5 / variance) + log_weights
    weights = np.exp(heights - heights.max())
    weights /= weights.sum()
    moved = weights @ shifts
    return moved / variance, (variance - weights @ (shifts - moved) ** 2) / variance**2


def update(
    strengths: Sequence[float], variances: Sequence[float], places: Sequence[float]
) -> tuple[list[float], list[float]]:
    """The slope and curvature of the log evidence in each entrant's mean strength, which is in points."""
    order = np.argsort(places, kind="stable")
    ranked, (slope, curvature) = np.array(places)[order], np.zeros((2, len(places)))
    starts = np.concatenate([[0], np.flatnonzero(ranked[1:] != ranked[:-1]) + 1, [len(places)]])
    if len(starts) > 2:
        mean, variance = Q * np.array(strengths)[order], Q**2 * np.array(variances)[order]
        slope[order], curvature[order] = _moments(_Order(starts), mean - mean.mean(), variance)
        if starts[1] == 1:
            # True of the exact posterior; a large field's update is approximate.
            slope[order[0]] = max(slope[order[0]], 0.0)
    return (Q * slope).tolist(), (Q**2 * curvature).tolist()


def par_places(strength: Floats, places: Floats) -> Integers:
    """For each entrant, the lowest place that would gain, were the others to finish in the order they did."""
    order = np.argsort(places, kind="stable")
    worth = np.exp(Q * (strength[order] - strength.max()))
    par = np.empty(len(places), np.int64)
    for position, entrant in enumerate(order):
        others_left = np.cumsum(np.delete(worth, position)[::-1])[::-1]
        # Being placed is worth 1, less the entrant's chance of each place down to that one.
        par[entrant] = np.count_nonzero(np.cumsum(worth[position] / (worth[position] + others_left)) < 1)
    return np.maximum(par, 1)
