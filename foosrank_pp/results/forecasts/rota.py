"""An evening's games, found by simulated annealing.

Rests always differ by at most one. Within that, partners repeat as little as the search can manage (in
singles, opponents), and then games are even and rests spread through the evening.
"""

import math
import random
from collections.abc import Sequence
from itertools import combinations

from foosrank_pp.games.scale import ELO_POINTS

type Round = list[int]
"""Everyone present: each table's side A and side B in turn, and then those who rest."""

type _Swap = tuple[int, int, int]
"""A round, and two positions in it."""

# Costs, where a repeated partnership costs 1.
_LOPSIDED, _UNEVEN_RESTS = 0.1, 0.02
_HOT, _WARM, _COLD = 0.3, 0.03, 0.0005
_STEPS_PER_SEAT, _MOST_STEPS = 300, 40_000
_HALF_Q = math.log(10) / ELO_POINTS / 2


def _first_plan(present: int, seats: int, rounds: int) -> list[Round]:
    """The circle method, which never repeats a pair early, with rests going to those who have had fewest."""
    ring, rests, plan = present - 1 + present % 2, [0] * present, []
    for turn in range(rounds):
        pairs = [(turn + sign * step) % ring for step in range(1, ring // 2 + 1) for sign in (1, -1)]
        order = [*pairs, turn % ring, *range(ring, present)]
        resting = sorted(order, key=rests.__getitem__, reverse=True)[seats:]
        for player in resting:
            rests[player] += 1
        plan.append([player for player in order if player not in resting] + resting)
    return plan


class _Search:
    def __init__(self, ratings: Sequence[float], size: int, seats: int, rounds: int) -> None:
        self.ratings, self.size, self.seats = ratings, size, seats
        self.plan = _first_plan(len(ratings), seats, rounds)
        self.met = [[0] * len(ratings) for _ in ratings]
        self.rested = [[0] * rounds for _ in ratings]
        """Each player's rests up to and including each round."""
        self.repeats, self.blemishes = 0, 0.0
        for turn, order in enumerate(self.plan):
            for table in range(seats // (2 * size)):
                self._count_game(order, table, 1)
            for player in order[seats:]:
                self._count_rest(player, turn, 1)

    def _count_game(self, order: Round, table: int, sign: int) -> None:
        size = self.size
        game = order[2 * size * table : 2 * size * (table + 1)]
        for group in (game[:size], game[size:]) if size > 1 else (game,):
            for one, other in combinations(sorted(group), 2):
                self.met[one][other] += sign
                self.repeats += sign * (self.met[one][other] - (sign > 0))
        skills = [self.ratings[player] for player in game]
        lead = (sum(skills[:size]) - sum(skills[size:])) / size
        self.blemishes += sign * _LOPSIDED * math.tanh(_HALF_Q * lead) ** 2

    def _count_rest(self, player: int, turn: int, sign: int) -> None:
        # The squares of the running counts are least when nobody gets ahead.
        later = self.rested[player][turn:]
        self.blemishes += _UNEVEN_RESTS * (2 * sign * sum(later) + len(later)) / 2
        self.rested[player][turn:] = [count + sign for count in later]

    def _swap(self, turn: int, i: int, j: int) -> None:
        order = self.plan[turn]
        tables = {at // (2 * self.size) for at in (i, j) if at < self.seats}
        for sign in (-1, 1):
            for table in tables:
                self._count_game(order, table, sign)
            if j >= self.seats:
                self._count_rest(order[j], turn, sign)
            if sign < 0:
                order[i], order[j] = order[j], order[i]

    def _proposal(self, rng: random.Random) -> list[_Swap]:
        turn, size = rng.randrange(len(self.plan)), self.size
        i, j = rng.randrange(self.seats), rng.randrange(len(self.ratings))
        if j < self.seats:
            if rng.random() < 0.25:
                return [(turn, i - i % size + k, j - j % size + k) for k in range(size)]
            return [(turn, i, j)]
        leaving, joining = self.plan[turn][i], self.plan[turn][j]
        if self.rested[leaving][-1] < self.rested[joining][-1] and rng.random() < 0.5:
            return [(turn, i, j)]
        # The two trade a rest in another round, which keeps everyone's count.
        seats = ((r, order.index(joining), order.index(leaving)) for r, order in enumerate(self.plan))
        back = [swap for swap in seats if swap[1] < self.seats <= swap[2]]
        return [(turn, i, j), rng.choice(back)] if back else []

    def anneal(self, heat: float, rng: random.Random) -> tuple[tuple[int, float], list[Round]]:
        """The best plan met on the way, after its costs in order of importance."""
        best = (self.repeats, self.blemishes), [order.copy() for order in self.plan]
        steps = min(_STEPS_PER_SEAT * self.seats * len(self.plan), _MOST_STEPS)
        for step in range(steps):
            swaps, before = self._proposal(rng), self.repeats + self.blemishes
            for swap in swaps:
                self._swap(*swap)
            allowed = heat * (_COLD / heat) ** (step / steps) * rng.expovariate()
            if self.repeats + self.blemishes - before > allowed:
                for swap in reversed(swaps):
                    self._swap(*swap)
            elif (self.repeats, self.blemishes + 1e-9) < best[0]:
                best = (self.repeats, self.blemishes), [order.copy() for order in self.plan]
        return best


def plan_rounds(ratings: Sequence[float], team_size: int, tables: int, rounds: int, seed: int) -> list[Round]:
    """For at least enough players to fill the tables."""
    rng = random.Random(seed)
    # A warm search keeps the circle method's pairs, which a hot one may never find again.
    searches = (_Search(ratings, team_size, 2 * team_size * tables, rounds) for _ in range(2))
    return min(search.anneal(heat, rng) for search, heat in zip(searches, (_WARM, _HOT), strict=True))[1]
