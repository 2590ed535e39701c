"""A log as the classical methods read it: one skill for each player, and no other terms."""

from typing import NamedTuple

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.timeline import Period, period_start
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.model.design import loadings
from foosrank_pp.model.terms.walk import Walk
from foosrank_pp.support.arrays import Floats, Integers, run_starts
from foosrank_pp.support.jit import jit


class Fixtures(NamedTuple):
    day_starts: Integers
    member_starts: Integers
    members: Integers
    weights: Floats
    offsets: Floats
    x: Floats
    y: Floats
    """What the method observes of each game."""

    @classmethod
    def of(cls, games: Games, home: float = 0.0) -> "Fixtures":
        """`x` is A's score, from 0 to 1."""
        sides = games.side_starts[::2].astype(np.int64), np.array(games.members, np.int64)
        score = (1 + games.result) / 2
        return cls(
            run_starts(games.days), *sides, loadings(games, Walk()).weight, home * games.at_home, score, score
        )


def days_idle(log: Log, period: Period) -> Floats:
    """For each entry of a trace, the days since that player's period before; 0 at a debut."""
    start, players = period_start(log.days, period), len(log.players)
    whose = np.append(log.members, np.arange(players)).astype(np.min_scalar_type(players))
    order = np.argsort(whose, kind="stable")
    days = np.append(start[log.game_of_member], np.full(players, start[-1]))[order]
    idle = np.zeros(len(order))
    idle[order[1:]] = np.diff(days) * (order[:-1] < len(log.members))
    return idle


@jit
def close_trace(trace: Trace, mean: Floats, variance: Floats) -> None:
    first = len(trace.mean) - len(mean)
    for player in range(len(mean)):
        trace.mean[first + player], trace.variance[first + player] = mean[player], variance[player]
