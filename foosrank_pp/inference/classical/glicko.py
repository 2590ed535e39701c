"""Glickman's Glicko and Glicko-2 updates. All games of a rating period count as simultaneous.

In a team game, everyone else is taken together as the opponent.
"""

import math
from typing import NamedTuple

import numpy as np

from foosrank_pp.inference.classical.elo import Q
from foosrank_pp.inference.classical.fixtures import Fixtures, close_trace
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit


class Constants(NamedTuple):
    most_variance: float
    tau: float = 0.0
    """How fast Glicko-2's volatility may change; 0 is Glicko."""
    most_volatility: float = math.inf


@jit
def _grown(variance: float, added: float, constants: Constants) -> float:
    return max(variance, min(variance + added, constants.most_variance))


@jit
def _new_volatility(
    volatility: float, variance: float, information: float, surprise: float, tau: float
) -> float:
    """The root of Glickman's volatility equation, multiplied through so that no information is no hazard."""
    start = 2 * math.log(volatility)
    low, high, stride = start - tau * tau / 2, math.inf, 0.01
    for _ in range(64):
        # Stride upwards until the root is bracketed, then bisect.
        middle = start + stride if high == math.inf else (low + high) / 2
        stride *= 2
        added = math.exp(middle)
        total = 1 + information * (variance + added)
        rising = (
            added * (surprise * surprise - information * total) / (2 * total * total)
            > (middle - start) / tau**2
        )
        low, high = (middle, high) if rising else (low, middle)
    return math.exp((low + high) / 4)


@jit
def _gather(
    games: Fixtures, first: int, last: int, state: Floats, sums: Floats, trace: Trace, record: bool
) -> None:
    """Add each player's slope and information over the period's games to `sums`."""
    for game in range(first, last):
        stops = range(games.member_starts[game], games.member_starts[game + 1])
        lead, variance = games.offsets[game], 0.0
        for stop in stops:
            lead += games.weights[stop] * state[games.members[stop], 0]
            variance += games.weights[stop] ** 2 * state[games.members[stop], 1]
        if record:
            trace.forecast[0, game], trace.forecast[2, game] = lead, variance
        for stop in stops:
            player, weight = games.members[stop], games.weights[stop]
            others = max(variance - weight * weight * state[player, 1], 0.0)
            slope = Q / math.sqrt(1 + 3 * (Q / math.pi) ** 2 * others)
            expected = 1 / (1 + math.exp(-slope * lead))
            sums[player, 0] += weight * slope * (games.x[game] - expected)
            sums[player, 1] += (weight * slope) ** 2 * expected * (1 - expected)


@jit
def run_glicko(games: Fixtures, waited: Floats, constants: Constants, state: Floats, trace: Trace) -> Floats:
    """`games.day_starts` marks the periods and `games.x` is A's score. `state` holds each player's mean,
    variance and volatility: the sd gained per unit of `waited`, in points.

    Returns, for each period, the most sds by which a player was carried past what their games support.
    """
    members, sums, moved = games.members, np.zeros((len(state), 2)), np.zeros(len(state))
    overshoots, settled = np.zeros(len(games.day_starts) - 1), np.full(len(state), -1)
    for period in range(len(overshoots)):
        first, last = games.day_starts[period], games.day_starts[period + 1]
        stops = range(games.member_starts[first], games.member_starts[last])
        for stop in stops:
            p = members[stop]
            # Glicko-2 adds the present period's variance itself, with the new volatility.
            idle = max(waited[stop] - 1, 0.0) if constants.tau else waited[stop]
            state[p, 1] = _grown(state[p, 1], state[p, 2] ** 2 * idle, constants)
            sums[p, 0] = sums[p, 1] = 0.0
        _gather(games, first, last, state, sums, trace, True)
        for stop in stops:
            p = members[stop]
            if settled[p] != period:
                settled[p] = period
                if constants.tau:
                    found = _new_volatility(
                        Q * state[p, 2], Q * Q * state[p, 1], sums[p, 1] / Q**2, sums[p, 0] / Q, constants.tau
                    )
                    state[p, 2] = min(found / Q, constants.most_volatility)
                    state[p, 1] = _grown(state[p, 1], state[p, 2] ** 2, constants)
                before, state[p, 1] = state[p, 1], 1 / (1 / state[p, 1] + sums[p, 1])
                moved[p] = state[p, 1] * sums[p, 0]
                state[p, 0] += moved[p]
                sums[p, 0] = -moved[p] / before
            trace.mean[stop], trace.variance[stop] = state[p, 0], state[p, 1]
        # At the right ratings, the games' pull would now balance the prior's.
        _gather(games, first, last, state, sums, trace, False)
        for stop in stops:
            p = members[stop]
            back = -math.sqrt(state[p, 1]) * sums[p, 0] * np.sign(moved[p])
            overshoots[period] = max(overshoots[period], back)
    for p in range(len(state)):
        state[p, 1] = _grown(state[p, 1], state[p, 2] ** 2 * waited[len(members) + p], constants)
    close_trace(trace, state[:, 0], state[:, 1])
    return overshoots
