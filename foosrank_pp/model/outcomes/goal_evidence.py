"""The evidence of two goal counts about a game's difference and total together."""

import math

import numpy as np

from foosrank_pp.games.scale import DOUBLING_POINTS
from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.support.jit import jit

HALF_RATE = math.log(2) / DOUBLING_POINTS / 2
"""The change in a side's log scoring rate for each point of difference or of total."""

_NUDGE = 1e-4
# Gauss-Hermite rules of 1, 3 and 5 points, one after another.
_NODES, _WEIGHTS = np.concatenate([np.polynomial.hermite_e.hermegauss(count) for count in (1, 3, 5)], axis=1)
_WEIGHTS = _WEIGHTS / math.sqrt(math.tau) * np.exp(_NODES**2 / 2)


@jit
def _count(log_rate: float, goals: float, dispersion: float) -> Derivatives:
    rate = math.exp(min(log_rate, 200.0))
    if dispersion == 0:
        return goals * log_rate - rate, goals - rate, rate
    damping = 1 / (1 + dispersion * rate)
    value = goals * log_rate - (goals + 1 / dispersion) * math.log1p(dispersion * rate)
    return value, (goals - rate) * damping, rate * (1 + dispersion * goals) * damping * damping


@jit
def _one_more(log_rate: float, goals: float, dispersion: float) -> float:
    """P(goals + 1) / P(goals)."""
    return (1 + dispersion * goals) / ((goals + 1) * (math.exp(-log_rate) + dispersion))


@jit
def _moved_here(a: float, b: float, x: float, y: float, dispersion: float, ties: float) -> float:
    """The log of the factor by which other scores add to this one's chance.

    `ties` is the share of close games that end level or, if negative, the share of level games settled.
    """
    if ties > 0 and x == y:
        ratios = _one_more(a, x, dispersion) + _one_more(b, x, dispersion)
        if x > 0:
            ratios += 1 / _one_more(a, x - 1, dispersion) + 1 / _one_more(b, x - 1, dispersion)
        return math.log1p(ties * ratios / 2)
    if ties < 0 and abs(x - y) == 1:
        winner, loser = (a, b) if x > y else (b, a)
        return math.log1p(-ties / (1 + math.exp(loser - winner)) / _one_more(winner, min(x, y), dispersion))
    return 0.0


@jit
def _at_point(a: float, b: float, x: float, y: float, dispersion: float, ties: float, power: float) -> Slopes:
    (value, slope_a, bend_a), (more, slope_b, bend_b) = _count(a, x, dispersion), _count(b, y, dispersion)
    moved = _moved_here(a, b, x, y, dispersion, ties)
    if moved:
        up_a = _moved_here(a + _NUDGE, b, x, y, dispersion, ties)
        down_a = _moved_here(a - _NUDGE, b, x, y, dispersion, ties)
        up_b = _moved_here(a, b + _NUDGE, x, y, dispersion, ties)
        down_b = _moved_here(a, b - _NUDGE, x, y, dispersion, ties)
        slope_a += (up_a - down_a) / (2 * _NUDGE)
        slope_b += (up_b - down_b) / (2 * _NUDGE)
        # Newton's method needs a curvature that is positive, more than one that is exact.
        bend_a = max(bend_a - (up_a + down_a - 2 * moved) / _NUDGE**2, bend_a / 2)
        bend_b = max(bend_b - (up_b + down_b - 2 * moved) / _NUDGE**2, bend_b / 2)
    once, twice = power * HALF_RATE, power * HALF_RATE**2
    same = twice * (bend_a + bend_b)
    return (
        power * (value + more + moved),
        once * (slope_a - slope_b),
        once * (slope_a + slope_b),
        same,
        twice * (bend_a - bend_b),
        same,
    )


@jit
def _poisson(difference: float, goals_a: float, goals_b: float, base: float) -> Derivatives:
    lead = difference * HALF_RATE
    factor = math.exp(min(max(lead, -200.0), 200.0))
    rate_a, rate_b = base * factor, base / factor
    value = (goals_a - goals_b) * lead - rate_a - rate_b
    return value, HALF_RATE * (goals_a - goals_b - rate_a + rate_b), HALF_RATE**2 * (rate_a + rate_b)


def evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    x, y, base, dispersion, ties = row[0], row[1], row[2], row[3], row[4]
    level = math.log(base) + HALF_RATE * t
    a, b = level + HALF_RATE * d, level - HALF_RATE * d
    if dd == 0 and tt == 0:
        return _at_point(a, b, x, y, dispersion, ties, power)
    if tt == 0 and dispersion == 0 and ties == 0:
        value, slope, curvature = integrate(
            _poisson, 8 * HALF_RATE**2, d, dd, x, y, math.exp(level), power, step
        )
        return value + power * (x + y) * level, slope, 0.0, curvature, 0.0, 0.0
    # With standard normal u and v: the difference moves by sd_d u, and the total by shared u + sd_t v.
    sd_d = math.sqrt(max(dd, 1e-4))
    shared = dt / sd_d
    sd_t = math.sqrt(tt - shared * shared) if tt - shared * shared > 1e-4 else 0.0
    a_u, b_u, by_v = HALF_RATE * (shared + sd_d), HALF_RATE * (shared - sd_d), HALF_RATE * sd_t
    u = v = 0.0
    for _ in range(300):
        _, slope_a, bend_a = _count(a + a_u * u + by_v * v, x, dispersion)
        _, slope_b, bend_b = _count(b + b_u * u + by_v * v, y, dispersion)
        pull_u, pull_v = power * (a_u * slope_a + b_u * slope_b) - u, power * by_v * (slope_a + slope_b) - v
        uu = 1 + power * (a_u * a_u * bend_a + b_u * b_u * bend_b)
        vv = 1 + power * by_v * by_v * (bend_a + bend_b)
        uv = power * by_v * (a_u * bend_a + b_u * bend_b)
        determinant = uu * vv - uv * uv
        move_u, move_v = (vv * pull_u - uv * pull_v) / determinant, (uu * pull_v - uv * pull_u) / determinant
        # No rate changes more than e-fold in one step.
        longest = max(1.0, abs(a_u * move_u + by_v * move_v), abs(b_u * move_u + by_v * move_v))
        u, v = u + move_u / longest, v + move_v / longest
        if move_u * pull_u + move_v * pull_v < 1e-6:
            break
    wide_u, wide_v, lean = math.sqrt(vv / determinant), 1 / math.sqrt(vv), -uv / vv
    first, last = (1, 4) if step > 1 else (4, 9)
    peak, mass, sum_u, sum_v, sum_uu, sum_uv, sum_vv = math.nan, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(first, last):
        for j in range(first if sd_t else 0, last if sd_t else 1):
            du = wide_u * _NODES[i]
            dv = lean * du + wide_v * _NODES[j]
            at_a, at_b = a + a_u * (u + du) + by_v * (v + dv), b + b_u * (u + du) + by_v * (v + dv)
            height = _count(at_a, x, dispersion)[0] + _count(at_b, y, dispersion)[0]
            height = (
                power * (height + _moved_here(at_a, at_b, x, y, dispersion, ties))
                - ((u + du) ** 2 + (v + dv) ** 2) / 2
            )
            peak = height if math.isnan(peak) else peak
            weight = _WEIGHTS[i] * _WEIGHTS[j] * math.exp(height - peak)
            mass, sum_u, sum_v = mass + weight, sum_u + weight * du, sum_v + weight * dv
            sum_uu = sum_uu + weight * du * du
            sum_uv = sum_uv + weight * du * dv
            sum_vv = sum_vv + weight * dv * dv
    du, dv, value = sum_u / mass, sum_v / mass, peak + math.log(mass * wide_u * wide_v)
    # What the game took from the variances of u and v, carried back to the difference and the total.
    uu, uv, vv = 1 - sum_uu / mass + du * du, du * dv - sum_uv / mass, 1 - sum_vv / mass + dv * dv
    by_t = 1 / sd_t if sd_t else 0.0
    by_d, cross = 1 / sd_d, -shared * by_t / sd_d
    return (
        value,
        by_d * (u + du) + cross * (v + dv),
        by_t * (v + dv),
        by_d * by_d * uu + 2 * by_d * cross * uv + cross * cross * vv,
        by_t * (by_d * uv + cross * vv),
        by_t * by_t * vv,
    )
