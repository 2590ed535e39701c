"""Two-sided TrueSkill (Herbrich, Minka and Graepel, 2007), whose update has a closed form."""

import math

from foosrank_pp.inference.classical.fixtures import Fixtures, close_trace
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.model.outcomes.probit import log_chance
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import jit


@jit
def run_trueskill(
    games: Fixtures, margins: Floats, tau: float, mean: Floats, variance: Floats, trace: Trace
) -> None:
    """`games.x` is the result and `games.y` the noise. Each player gains the variance tau² before a game."""
    for day in range(len(games.day_starts) - 1):
        for learning in (False, True):
            for game in range(games.day_starts[day], games.day_starts[day + 1]):
                stops = range(games.member_starts[game], games.member_starts[game + 1])
                lead, doubt = games.offsets[game], 0.0
                for stop in stops:
                    lead += games.weights[stop] * mean[games.members[stop]]
                    doubt += variance[games.members[stop]] + tau * tau
                if not learning:
                    trace.forecast[0, game], trace.forecast[2, game] = lead, doubt
                    continue
                sd = math.sqrt(doubt + games.y[game] ** 2)
                _, slope, curvature = log_chance(lead, games.x[game], sd, margins[game])
                for stop in stops:
                    player = games.members[stop]
                    before = variance[player] + tau * tau
                    mean[player] += games.weights[stop] * before * slope
                    variance[player] = before - before * before * curvature
                    trace.mean[stop], trace.variance[stop] = mean[player], variance[player]
    close_trace(trace, mean, variance)
