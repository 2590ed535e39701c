"""Where a quantity that moves in time needs a value: one node per key per period in which it played."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from foosrank_pp.games.logs import Log
from foosrank_pp.support.arrays import Flags, Floats, Integers, starts_from_sizes

type Period = Literal["day", "week", "month"]

type Interval = Period | Literal["quarter"]
"""Slow quantities, such as a league's home advantage, move by the quarter."""

type Label = tuple[str, ...]
"""What a key stands for: a player, a player and a surface, a pair, a car."""

_FIRST_MONDAY = 4
_NO_SEASONS = np.zeros(0, np.int64)


def period_start(days: Integers, period: Interval | None) -> Integers:
    """The first day of each day's period. Weeks start on Monday; None is one period for all time."""
    if period is None:
        return np.zeros_like(days)
    if period in ("month", "quarter"):
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        months -= months % (3 if period == "quarter" else 1)
        return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return days - (days - _FIRST_MONDAY) % 7 if period == "week" else days


@dataclass(frozen=True, eq=False, kw_only=True)
class Steps:
    """Keys as they take a step in time, past or future. This is all that a term may know of them."""

    labels: tuple[Label, ...]
    key: Integers
    """Each step's position in `labels`."""
    is_first: Flags
    gap: Floats
    """Days since the step before."""
    breaks: Floats
    """Seasons that began in the gap."""
    games_before: Floats
    debut: Integers
    """The day of the key's first game."""

    def __len__(self) -> int:
        return len(self.key)

    def by_player(self, given: Mapping[str, float], otherwise: float = 0.0) -> Floats:
        return np.array([given.get(label[0], otherwise) for label in self.labels], float)[self.key]


@dataclass(frozen=True, eq=False, kw_only=True)
class Timeline(Steps):
    """Each key's chain of nodes, closed by one in the log's last period if it did not play then.

    Nodes are stored by level: every key's first, then every key's second, and so on, with the longest
    chains first within a level. A pass along all chains then runs over contiguous, independent runs.
    """

    day: Integers
    """The first day of the node's period."""
    previous: Integers
    """The same key's node before; a first node points to itself."""
    level_starts: Integers
    current: Integers
    """Each key's node in the log's last period."""
    node_of_use: Integers
    opens_node: Flags
    """For each use of a key in a game, whether it is that key's first in the period."""

    @classmethod
    def of(cls, log: Log, period: Interval | None, season_starts: Integers = _NO_SEASONS) -> Self:
        """The players' timeline, whose uses are the members of the sides."""
        labels = tuple((player,) for player in log.players)
        return cls.of_keys(log, labels, log.members, log.game_of_member, period, season_starts)

    @classmethod
    def of_keys(
        cls,
        log: Log,
        labels: tuple[Label, ...],
        key_of_use: Integers,
        game_of_use: Integers,
        period: Interval | None,
        season_starts: Integers = _NO_SEASONS,
    ) -> Self:
        """Uses come in order of play, and every key has one."""
        count, game_day = len(labels), period_start(log.days, period)
        # A pretend game for every key in the last period closes the chains.
        keys = np.concatenate([key_of_use, np.arange(count)]).astype(np.min_scalar_type(count))
        order = np.argsort(keys, kind="stable")
        keys, games = keys[order].astype(np.int64), np.append(game_of_use, [len(log) - 1] * count)[order]
        days = game_day[games]
        opens: Flags = np.concatenate([[True], (keys[1:] != keys[:-1]) | (days[1:] != days[:-1])])
        first_use = np.flatnonzero(opens)
        key, day = keys[first_use], days[first_use]

        lengths = np.bincount(key)
        chain_starts = starts_from_sizes(lengths)
        first_node = chain_starts[key]
        level = np.arange(len(key)) - first_node
        level_starts = starts_from_sizes(np.bincount(level))
        rank = np.argsort(np.argsort(-lengths, kind="stable"))
        node = level_starts[level] + rank[key]
        played = first_use if log.counts is None else starts_from_sizes(log.counts[games])[first_use]

        def scattered[Array: (Integers, Floats, Flags)](values: Array, places: Integers = node) -> Array:
            moved = np.empty_like(values)
            moved[places] = values
            return moved

        day, previous = scattered(day), scattered(level_starts[np.maximum(level - 1, 0)] + rank[key])
        season = np.searchsorted(period_start(season_starts, period), day, side="right")
        return cls(
            labels=labels,
            key=scattered(key),
            is_first=np.arange(len(key)) < count,
            gap=(day - day[previous]).astype(float),
            breaks=(season - season[previous]).astype(float),
            games_before=scattered((played - played[first_node]).astype(float)),
            debut=scattered(log.days[games[first_use[chain_starts[:-1]]]][key]),
            day=day,
            previous=previous,
            level_starts=level_starts,
            current=node[chain_starts[1:] - 1],
            node_of_use=scattered(node[np.cumsum(opens) - 1], order)[:-count],
            opens_node=scattered(opens, order)[:-count],
        )
