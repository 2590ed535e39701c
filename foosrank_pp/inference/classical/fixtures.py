"""A log as the classical methods read it: one skill for each player, and no other terms."""

from typing import NamedTuple

import numpy as np

from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.support.arrays import Floats, Integers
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
    def of(cls, schedule: Schedule, offsets: Floats, x: Floats, y: Floats) -> "Fixtures":
        weights, members = schedule.design.chains[0].uses.weight, np.array(schedule.log.members, np.int64)
        return cls(schedule.day_starts, schedule.member_starts, members, weights, offsets, x, y)


def at_each_stop(schedule: Schedule, by_node: Floats) -> Floats:
    """A node's value where an entry of the trace is the first in that node, and otherwise 0."""
    return np.asarray(np.append(by_node, 0.0)[np.concatenate(schedule.steps())])


@jit
def close_trace(trace: Trace, mean: Floats, variance: Floats) -> None:
    first = len(trace.mean) - len(mean)
    for player in range(len(mean)):
        trace.mean[first + player], trace.variance[first + player] = mean[player], variance[player]
