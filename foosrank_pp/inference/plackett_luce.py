"""The Plackett-Luce likelihood of one event: the winner is drawn in proportion to 10^(skill/400),
then the runner-up from those left, and so on. Tied entrants finished in some order, unknown."""

import math

import numpy as np

from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.support.arrays import Floats, Integers, run_starts
from foosrank_pp.support.jit import jit

Q = math.log(10) / ELO_POINTS
# Beyond this hazard an entrant has finished, to within rounding.
_CERTAIN = 37.0
# The integrand is followed until its logarithm is this far below its peak.
_NEGLIGIBLE = 28.0
_EARLIEST = -30.0


@jit
def _tie(log_odds: Floats, slope: Floats, curvature: Floats) -> float:
    """The log chance that a group beats all the rest, given each member's log odds against them together.

    Entrants finish at exponential times, so the chance is ∫ exp(-t) ∏ (1 - exp(-odds × t)) dt. The integrand
    is log-concave in ln t, so the grid runs back from the latest time only until it has died away.
    """
    size = len(log_odds)
    spacing, latest = min(0.2, 0.6 / math.sqrt(size + 1)), math.log(2 * size + 50)
    most = int((latest - _EARLIEST) / spacing)
    odds, times, heights, pulls = np.empty(size), np.empty(most), np.empty(most), np.empty((most, size))
    for entrant in range(size):
        odds[entrant] = math.exp(min(max(log_odds[entrant], -600.0), 600.0))
    points, top = 0, -np.inf
    while points < most and (points == 0 or heights[points - 1] > top - _NEGLIGIBLE):
        times[points] = time = math.exp(latest - points * spacing)
        height, product = latest - points * spacing - time, 1.0
        for entrant in range(size):
            hazard, pull = odds[entrant] * time, 0.0
            if hazard < _CERTAIN:
                finished = -math.expm1(-hazard) if hazard < 0.01 else 1 - math.exp(-hazard)
                product, pull = product * finished, hazard * (1 - finished) / finished
                if product < 1e-30:
                    height, product = height + math.log(product), 1.0
            pulls[points, entrant] = pull
        heights[points] = height + math.log(product)
        points, top = points + 1, max(top, heights[points])
    mass = 0.0
    for point in range(points):
        heights[point] = math.exp(heights[point] - top)
        mass += heights[point]
    for point in range(points):
        weight = heights[point] / mass
        for entrant in range(size):
            slope[entrant] += weight * pulls[point, entrant]
    for point in range(points if len(curvature) else 0):
        weight = heights[point] / mass
        for one in range(size):
            pull = pulls[point, one]
            curvature[one, one] += weight * pull * (pull + odds[one] * times[point] - 1)
            for other in range(size):
                curvature[one, other] -= weight * (pull - slope[one]) * (pulls[point, other] - slope[other])
    return top + math.log(mass * spacing)


@jit
def log_likelihood(
    skills: Floats, groups: Integers, slope: Floats, diagonal: Floats, curvature: Floats
) -> float:
    """For skills in finishing order, where `groups` are the offsets of runs of equal places.

    Fills `slope` and, unless they are empty, the curvature's `diagonal` and the rest of the `curvature`.
    Only the last takes more than linear time in the field.
    """
    size, stages, bent, whole = len(skills), len(groups) - 2, len(diagonal) > 0, len(curvature) > 0
    log_rest = np.empty(size + 1)
    log_rest[size] = -np.inf
    for entrant in range(size - 1, -1, -1):
        log_rest[entrant] = np.logaddexp(log_rest[entrant + 1], Q * skills[entrant])
    # Each stage sees those behind it only through their log total strength, so two running sums,
    # kept relative to that total, carry every earlier stage's derivatives down the field.
    total, pressure, stiffness = 0.0, 0.0, 0.0
    lone_pull, lone_bend = np.empty(1), np.empty((1, 1))
    for stage in range(stages + 1):
        first, behind = groups[stage], groups[stage + 1]
        count, remaining = behind - first, math.exp(log_rest[behind] - log_rest[first])
        pull, within = (
            (lone_pull, lone_bend) if count == 1 else (np.zeros(count), np.zeros((count * bent, count)))
        )
        if count == 1:
            total += Q * skills[first] - log_rest[first]
            pull[0], within[0, 0] = remaining, remaining * (1 - remaining)
        elif stage < stages:
            total += _tie(Q * skills[first:behind] - log_rest[behind], pull, within)
        pulled, bend = 0.0, 0.0
        for one in range(count):
            here = first + one
            share = math.exp(Q * skills[here] - log_rest[first])
            slope[here], pulled = Q * (pull[one] - pressure * share), pulled + pull[one]
            if not bent:
                continue
            earlier, outward = (stiffness - pressure) * share, 0.0
            for other in range(count):
                outward += within[one, other]
            bend += outward
            diagonal[here] = Q * Q * ((pressure + earlier) * share + within[one, one])
            if whole:
                for other in range(count):
                    theirs = math.exp(Q * skills[first + other] - log_rest[first])
                    curvature[here, first + other] = Q * Q * (earlier * theirs + within[one, other])
                curvature[here, here], across = diagonal[here], Q * Q * (earlier * remaining - outward)
                for other in range(behind, size):
                    theirs = math.exp(Q * skills[other] - log_rest[behind])
                    curvature[here, other] = curvature[other, here] = across * theirs
        pressure, stiffness = (
            pressure * remaining + pulled,
            (stiffness - pressure) * remaining**2 + pressure * remaining + bend,
        )
    return total


@jit
def each(skills: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """The log likelihood and its slope at every row of `skills`."""
    values, slopes = np.empty(len(skills)), np.empty(skills.shape)
    no_diagonal, no_curvature = np.empty(0), np.empty((0, 0))
    for row in range(len(skills)):
        values[row] = log_likelihood(skills[row], groups, slopes[row], no_diagonal, no_curvature)
    return values, slopes


def derivatives(skills: Floats, groups: Integers, whole: bool = True) -> tuple[float, Floats, Floats]:
    """The log likelihood, its slope, and its curvature: the `whole` matrix, or else the diagonal."""
    (slope, diagonal), curvature = np.empty((2, len(skills))), np.empty((whole * len(skills),) * 2)
    value = log_likelihood(skills, groups, slope, diagonal, curvature)
    return value, slope, curvature if whole else diagonal


def finishing_order(places: Floats) -> tuple[Integers, Integers]:
    """The entrants from first to last, and the offsets of runs of equal places among them."""
    order = np.argsort(places, kind="stable")
    return order, run_starts(places[order])


def place_chances(skills: Floats, rng: np.random.Generator) -> Floats:
    """Each entrant's chance (rows) of each place (columns), by simulating a race at every row of `skills`."""
    size = skills.shape[1]
    repeats = max(1, 2_000_000 // skills.size)
    times = rng.exponential(size=(repeats, *skills.shape)) * np.exp(-Q * (skills - skills.mean()))
    order = np.argsort(times.reshape(-1, size), axis=1)
    counts = np.bincount((order * size + np.arange(size)).ravel(), minlength=size * size)
    return counts.reshape(size, size) / len(order)
