"""Is one ladder enough? No set of ratings can say that A beats B, B beats C and C beats A.

An arrow runs from one player to another whom they beat, and by more than the fit expects. A circle of arrows,
of any length, is as strong as its weakest standardised residual. The strongest in the log is set beside those
in replays of the same meetings, which allows for how many circles there are to find.
"""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from foosrank_pp.games import groups
from foosrank_pp.games.logs import Games
from foosrank_pp.results.checks.adequacy import contests
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import Floats, Integers, take_rows

_FEWEST_MEETINGS, _REPLAYS = 5, 500
_WORTH_TELLING = 0.05
"""In share of the score. A vast log shows circles that are too slight to mislead."""


@dataclass(frozen=True)
class Circle:
    players: tuple[str, ...]
    """Each beats the next, and the last beats the first. Empty if the log has no circle."""
    shares: tuple[float, ...]
    """What each scored against the next, a draw being half."""
    p: float
    """The share of replays with a circle as strong."""


@dataclass(frozen=True, eq=False)
class _Pairs:
    first: Integers
    second: Integers
    meetings: Integers
    score: Floats
    chances: Floats
    """A row for each pair: the first's mean chances of a win, a draw and a loss."""

    def arrows(self, score: Floats) -> tuple[Integers, Integers, Floats]:
        """Winners, losers and standardised residuals, if the first of each pair had this share."""
        win, draw, _ = self.chances.T
        expected = win + draw / 2
        error = np.sqrt(np.maximum(win + draw / 4 - expected**2, 1e-12) / self.meetings)
        excess, forward = np.sign(score - 0.5) * (score - expected), score > 0.5
        drawn = excess >= _WORTH_TELLING
        winners, losers = np.where(forward, [self.first, self.second], [self.second, self.first])
        return winners[drawn], losers[drawn], (excess / error)[drawn]


def _pairs(fit: Fit) -> _Pairs:
    """Every two opponents who met often. Their games in one cluster, such as a prompt, are one meeting."""
    log, _, power, result, by_draw = contests(fit)
    of_a = np.flatnonzero((log.side_of_member % 2 == 0) & (power[log.game_of_member] > 0))
    of_b, starts = take_rows(log.side_starts, log.side_of_member[of_a] + 1)
    a, b, game = log.members[of_a.repeat(np.diff(starts))], log.members[of_b], log.game_of_member[of_b]
    chances = by_draw.mean(axis=0).T[game]
    lower_scored = (1 + np.sign(b - a) * result[game]) / 2
    figures = np.column_stack([lower_scored, np.where((a < b)[:, None], chances, chances[:, ::-1])])
    pair, keys = pd.factorize(np.minimum(a, b) * len(log.players) + np.maximum(a, b))
    weight = log.repeats[game]
    if cluster := fit.specification.cluster:
        value = pd.factorize(log.game_columns[str(cluster.column)])[0][game]
        cell = pd.factorize((value + 1) * len(keys) + pair)[0]
        weight = np.where(value < 0, weight, weight / np.bincount(cell, weight)[cell])
    meetings = np.bincount(pair, weight)
    means = np.column_stack([np.bincount(pair, weight * column) / meetings for column in figures.T])
    often = meetings.round() >= _FEWEST_MEETINGS
    first, second = np.divmod(keys[often], len(log.players))
    chances = means[often, 1:] / means[often, 1:].sum(axis=1, keepdims=True)
    return _Pairs(first, second, meetings[often].round().astype(np.int64), means[often, 0], chances)


def _has_circle(winners: Integers, losers: Integers, players: int) -> bool:
    """Arrows to a dead end are dropped, until every one that is left leads on."""
    while not (onward := np.bincount(winners, minlength=players)[losers] > 0).all():
        winners, losers = winners[onward], losers[onward]
    return len(winners) > 0


def strongest_circle(fit: Fit) -> Circle | None:
    """None where too few players met often enough to show one."""
    if not isinstance(fit.games, Games) or len((pairs := _pairs(fit)).meetings) < 3:
        return None
    names, (winners, losers, residuals) = fit.games.players, pairs.arrows(pairs.score)
    order, size = np.argsort(-residuals), len(names)
    winners, losers = winners[order], losers[order]
    # Arrows are added from the strongest down, until one closes a circle.
    last = bisect_left(
        range(len(order)), True, key=lambda n: _has_circle(winners[: n + 1], losers[: n + 1], size)
    )
    if last == len(order):
        return Circle((), (), 1.0)
    graph = groups.arrows(winners[:last], losers[:last], size)
    _, before = shortest_path(graph, indices=losers[last], return_predecessors=True)
    ring = [int(winners[last])]
    while ring[0] != losers[last]:
        ring.insert(0, int(before[ring[0]]))
    ring = np.roll(ring, -np.argmin(ring)).tolist()
    score = dict(zip(zip(pairs.first, pairs.second, strict=True), pairs.score.tolist(), strict=True))
    shares = [score[a, b] if a < b else 1 - score[b, a] for a, b in pairwise([*ring, ring[0]])]

    rng, as_strong = np.random.default_rng(fit.seed), 0
    for _ in range(_REPLAYS):
        replayed = rng.multinomial(pairs.meetings, pairs.chances) @ [1, 0.5, 0] / pairs.meetings
        winners, losers, again = pairs.arrows(replayed)
        strong = again >= residuals[order[last]] - 1e-9
        as_strong += _has_circle(winners[strong], losers[strong], size)
    return Circle(tuple(names[player] for player in ring), tuple(shares), (1 + as_strong) / (1 + _REPLAYS))
