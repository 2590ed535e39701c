"""Which keys of each latent term a game involves, and by how much: bookkeeping for any fixtures."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import member_levels, numbers_of, side_levels
from foosrank_pp.games.logs import TEAM_JOINER, Games, Log
from foosrank_pp.games.seasons import season_starts
from foosrank_pp.games.timeline import Interval, Label, Timeline
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats, Integers, row_of_item


class Loadings(NamedTuple):
    """Each use of a key, in order of play. A row is a two-sided game, or an entrant in a field."""

    labels: tuple[Label, ...]
    key: Integers
    side: Integers
    weight: Floats
    player: Integers
    """For each key, the player to whom it belongs, or -1."""


def row_count(log: Log) -> int:
    return len(log) if isinstance(log, Games) else len(log.side_sizes)


def row_of_side(log: Log, sides: Integers) -> Integers:
    return sides // 2 if isinstance(log, Games) else sides


def sign_of_side(log: Log, sides: Integers) -> Floats:
    """Side B counts against the difference; an entrant counts for their own strength."""
    return 1.0 - 2 * (sides % 2) if isinstance(log, Games) else np.ones(len(sides))


def _pairs(log: Log) -> tuple[Integers, Integers, Integers]:
    """Every two team mates, the earlier name first, and their side."""
    index, side = np.arange(len(log.members)), log.side_of_member
    later = log.side_starts[side + 1] - index - 1
    first = np.repeat(index, later)
    second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
    one, other = log.members[first], log.members[second]
    return np.minimum(one, other), np.maximum(one, other), side[first]


def loadings(log: Log, term: Latent) -> Loadings:
    """A side is the average of its members, or of its pairs. A blank level loads on nothing."""
    names, everyone = log.players, np.arange(len(log.players))
    side = log.side_of_member
    share: Floats = 1 / log.side_sizes[side]
    labels: list[Label]
    if term.keys == "player":
        labels, key, owners = [(name,) for name in names], log.members, everyone
    elif term.keys == "player and level":
        level, levels = pd.factorize(member_levels(log, str(term.column)), sort=True)
        used, key = np.unique((log.members * len(levels) + level)[level >= 0], return_inverse=True)
        side, share, owners = side[level >= 0], share[level >= 0], used // max(len(levels), 1)
        labels = [(names[code // len(levels)], levels[code % len(levels)]) for code in used]
    elif term.keys == "pair":
        one, other, side = _pairs(log)
        used, key = np.unique(one * len(names) + other, return_inverse=True)
        labels = [tuple(sorted((names[code // len(names)], names[code % len(names)]))) for code in used]
        share, owners = 1 / np.bincount(side)[side], np.full(len(used), -1)
    elif term.keys == "level":
        level, levels = pd.factorize(side_levels(log, str(term.column)), sort=True)
        # A column of the whole game belongs to side A, as a ground does.
        counts = (np.arange(len(level)) % 2 == 0) | (term.column in log.side_columns)
        side = np.flatnonzero((level >= 0) & counts)
        labels = [(name,) for name in levels]
        key = level[side]
        share = np.ones(len(side))
        owners = np.full(len(levels), -1)
    else:
        assert isinstance(log, Games)
        share = log.at_home if term.keys == "home" else np.ones(len(log))
        labels = [(term.keys,)]
        key = np.zeros(len(log), np.int64)
        side = 2 * np.arange(len(log))
        owners = np.array([-1])
    weight = share if term.predictor == "total" else share * sign_of_side(log, side)
    return Loadings(tuple(labels), key, side, weight, owners)


@dataclass(frozen=True, eq=False)
class Chain:
    """A latent term on a log."""

    term: Latent
    timeline: Timeline
    uses: Loadings
    row: Integers
    game: Integers

    @property
    def key_names(self) -> list[str]:
        return [
            (TEAM_JOINER if self.term.keys == "pair" else ": ").join(label) for label in self.timeline.labels
        ]


@dataclass(frozen=True, eq=False)
class Design:
    """A specification on a log."""

    log: Log
    specification: Specification
    stepwise: bool = False
    """Give even static skill a node in every period, as a game-by-game history needs."""

    @property
    def games(self) -> Games:
        """The log, for code that only two-sided outcomes reach, or that placings answer alike."""
        return cast("Games", self.log)

    @cached_property
    def season_starts(self) -> Integers:
        season = self.specification.season
        named = self.log.game_columns.get(season) if season else None
        return season_starts(self.log, self.specification.walk.shortest_break, named)

    def period_of(self, term: Latent) -> Interval | None:
        """None where it never changes."""
        specification = self.specification
        if term.predictor == "skill":
            return specification.period if self.stepwise else specification.skill_period
        return None if term.static else "quarter" if term.slow else specification.period

    @cached_property
    def chains(self) -> list[Chain]:
        """Those that make up skill come first, and share the players' timeline."""
        specification, log = self.specification, self.log
        game_of_side, chains = row_of_item(log.game_starts), list[Chain]()
        for term in sorted(specification.terms_of(Latent), key=lambda latent: latent.predictor != "skill"):
            if chains and term.predictor == "skill":
                chains.append(Chain(term, chains[0].timeline, chains[0].uses, chains[0].row, chains[0].game))
            elif len((uses := loadings(log, term)).key):
                game = game_of_side[uses.side]
                line = Timeline.of_keys(
                    log, uses.labels, uses.key, game, self.period_of(term), self.season_starts
                )
                chains.append(Chain(term, line, uses, row_of_side(log, uses.side), game))
        return chains

    @property
    def skill(self) -> Timeline:
        return self.chains[0].timeline

    @property
    def unknowns(self) -> int:
        return sum(len(chain.timeline) for chain in self.chains)

    @cached_property
    def observed(self) -> Integers:
        """The log's results, as the model's variable `outcome` holds them."""
        return self.specification.outcome.observed(self.games)

    @cached_property
    def conditions(self) -> dict[str, Any]:
        return self.specification.outcome.conditions(self.games)

    @cached_property
    def power(self) -> Floats | None:
        """The power on each game's likelihood: its weight times its count."""
        log, weight = self.log, self.specification.weight
        if weight is None or weight not in log.game_columns:
            return None if log.counts is None else log.counts.astype(float)
        power: Floats = np.nan_to_num(numbers_of(log, weight), nan=1.0) * (
            1 if log.counts is None else log.counts
        )
        return power
