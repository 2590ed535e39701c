"""Elo's update, for two sides and for a poker table.

Elo has no uncertainty of its own. The variance here is that of the rating's error if skill stands still:
each step shrinks the old error by the expected score's slope, and adds the noise of the result.
"""

import math

import numpy as np

from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.inference.classical.fixtures import Fixtures, close_trace
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

Q = math.log(10) / ELO_POINTS


@jit
def expected_score(lead: float) -> float:
    return 0.5 + 0.5 * math.tanh(Q * lead / 2)


@jit
def _error_variance(before: float, step: float, slope: float, noise: float) -> float:
    return max(1 - step * slope, 0.0) ** 2 * before + step * step * noise


@jit
def run_elo(
    games: Fixtures,
    k_factor: float,
    decay: float,
    own_clock: bool,
    rating: Floats,
    variance: Floats,
    trace: Trace,
) -> None:
    """`games.x` is A's score. The step is k_factor / t^decay; t counts all games or the player's own."""
    played = np.zeros(len(rating))
    for day in range(len(games.day_starts) - 1):
        for learning in (False, True):
            for game in range(games.day_starts[day], games.day_starts[day + 1]):
                stops = range(games.member_starts[game], games.member_starts[game + 1])
                lead = games.offsets[game]
                for stop in stops:
                    lead += games.weights[stop] * rating[games.members[stop]]
                if not learning:
                    trace.forecast[0, game] = lead
                    continue
                expected = expected_score(lead)
                noise = expected * (1 - expected)
                for stop in stops:
                    player, weight = games.members[stop], games.weights[stop]
                    played[player] += 1
                    step = (
                        k_factor / (played[player] if own_clock else game + 1) ** decay if decay else k_factor
                    )
                    rating[player] += math.copysign(step, weight) * (games.x[game] - expected)
                    variance[player] = _error_variance(variance[player], step, Q * noise * abs(weight), noise)
                    trace.mean[stop], trace.variance[stop] = rating[player], variance[player]
    close_trace(trace, rating, variance)


@jit
def table_scores(ratings: Floats, places: Floats, pairwise: bool) -> tuple[Floats, Floats]:
    """Each entrant's share of opponents beaten, and its expectation: against each opponent in turn,
    which is zero-sum, or against their average rating, which is not."""
    size, total = len(ratings), ratings.sum()
    scores, expected = np.zeros(size), np.zeros(size)
    for one in range(size):
        for other in range(size):
            if other != one:
                scores[one] += (
                    1.0 if places[one] < places[other] else 0.5 * (places[one] == places[other])
                ) / (size - 1)
                opponent = ratings[other] if pairwise else (total - ratings[one]) / (size - 1)
                expected[one] += expected_score(ratings[one] - opponent) / (size - 1)
    return scores, expected


@jit
def run_poker_elo(
    event_starts: Integers,
    side_starts: Integers,
    members: Integers,
    places: Floats,
    k_factor: float,
    pairwise: bool,
    rating: Floats,
    variance: Floats,
    trace: Trace,
) -> None:
    for event in range(len(event_starts) - 1):
        first, size = event_starts[event], event_starts[event + 1] - event_starts[event]
        strength = np.zeros(size)
        for side in range(first, first + size):
            for stop in range(side_starts[side], side_starts[side + 1]):
                strength[side - first] += rating[members[stop]] / (side_starts[side + 1] - side_starts[side])
        scores, expected = table_scores(strength, places[first : first + size], pairwise)
        for entrant in range(size):
            stops = range(side_starts[first + entrant], side_starts[first + entrant + 1])
            duel_noise = expected[entrant] * (1 - expected[entrant])
            # Among n equals a score's variance is (n + 1) / (12 (n - 1)), which is 1/4 for a duel.
            noise = duel_noise * (size + 1) / (3 * max(size - 1, 1))
            for stop in stops:
                player = members[stop]
                rating[player] += k_factor * (scores[entrant] - expected[entrant])
                variance[player] = _error_variance(
                    variance[player], k_factor, Q * duel_noise / len(stops), noise
                )
                trace.mean[stop], trace.variance[stop] = rating[player], variance[player]
    close_trace(trace, rating, variance)
