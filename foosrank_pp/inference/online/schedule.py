"""A log laid out for filtering, with the parts that no parameter changes worked out once.

The state has one component for each key of each chain. A player's components form a block, with those that
sum to their skill first; any other component, a cluster's offset included, is a block of its own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from foosrank_pp.games.logs import Log
from foosrank_pp.model.design import Design
from foosrank_pp.support.arrays import Floats, Integers, row_of_item, run_starts, starts_from_sizes


class Timetable(NamedTuple):
    day_starts: Integers
    """Offsets of the games that are forecast together."""
    load_starts: Integers
    """Offsets of each game's loads, which come block by block."""
    component: Integers
    weight: Floats
    axis: Integers
    """0 for a load on the difference, and 1 for one on the total."""
    node: Integers
    """The step in time that comes before each load, counted through all chains; or -1."""
    closing_node: Integers
    """The same for each component, on its way to the log's last period."""
    block: Integers
    block_starts: Integers
    cell_starts: Integers
    """Where each block's covariance starts, when all are stored flat."""
    member_starts: Integers
    members: Integers
    skill_parts: int


class Trace(NamedTuple):
    """What a pass over a log leaves behind. A quick pass has room for the evidence alone."""

    log_evidence: Floats
    """Of each game, given all earlier ones."""
    forecast: Floats
    """Before any result of its day: each game's mean difference and total, and their dd, dt and tt."""
    mean: Floats
    variance: Floats
    """Of each member's skill after their game, followed by each player's in the log's last period."""

    @classmethod
    def empty(cls, log: Log, whole: bool = True, forecasts: bool = True) -> "Trace":
        skills = np.zeros((2, whole * (len(log.members) + len(log.players))))
        return cls(np.zeros(len(log)), np.zeros((5, whole * forecasts * len(log))), skills[0], skills[1])


def _whole_numbers(values: Integers) -> Integers:
    """One type and layout, so that each loop is compiled once."""
    return np.array(values, np.int64)


@dataclass(frozen=True, eq=False)
class Schedule:
    design: Design
    by_game: bool = False
    """Forecast each game from all those before it, not only from earlier days."""

    @property
    def log(self) -> Log:
        return self.design.log

    @cached_property
    def day_starts(self) -> Integers:
        return np.arange(len(self.log) + 1) if self.by_game else run_starts(self.log.days)

    @cached_property
    def _owners(self) -> Integers:
        owners = np.concatenate(
            [np.where(chain.term.transient, -1, chain.uses.player) for chain in self.design.chains]
        )
        return np.where(owners < 0, len(self.log.players) + np.cumsum(owners < 0) - 1, owners)

    @cached_property
    def components(self) -> list[Integers]:
        """For each chain, its keys' places in the state."""
        sizes = [len(chain.timeline.labels) for chain in self.design.chains]
        return np.split(np.argsort(np.argsort(self._owners, kind="stable")), np.cumsum(sizes)[:-1])

    @cached_property
    def _load_order(self) -> Integers:
        games = np.concatenate([chain.game for chain in self.design.chains])
        return np.argsort(games * len(self._owners) + self._loaded, kind="stable")

    @cached_property
    def _loaded(self) -> Integers:
        pairs = zip(self.components, self.design.chains, strict=True)
        return np.concatenate([places[chain.uses.key] for places, chain in pairs])

    @cached_property
    def load_rows(self) -> Integers:
        return np.concatenate([chain.row for chain in self.design.chains])[self._load_order]

    @cached_property
    def stops(self) -> Integers:
        """The players' node for each entry of a trace."""
        return np.concatenate([self.design.skill.node_of_use, self.design.skill.current])

    @cached_property
    def layout(self) -> Timetable:
        chains, order = self.design.chains, self._load_order
        nodes, closing = [], np.empty(len(self._owners), np.int64)
        firsts = starts_from_sizes(np.array([len(chain.timeline) for chain in chains]))
        for line, first, components in zip(
            (chain.timeline for chain in chains), firsts, self.components, strict=False
        ):
            nodes.append(np.where(line.opens_node, first + line.node_of_use, -1))
            visited = np.bincount(line.node_of_use, minlength=len(line))[line.current]
            closing[components] = np.where(visited, -1, first + line.current)
        sizes = np.bincount(self._owners)
        loads = sum(np.bincount(chain.game, minlength=len(self.log)) for chain in chains)
        return Timetable(
            day_starts=_whole_numbers(self.day_starts),
            load_starts=starts_from_sizes(np.asarray(loads)),
            component=self._loaded[order],
            weight=np.concatenate([chain.uses.weight for chain in chains])[order],
            axis=np.concatenate(
                [np.full(len(chain.row), int(chain.term.predictor == "total")) for chain in chains]
            )[order],
            node=np.concatenate(nodes)[order],
            closing_node=closing,
            block=row_of_item(starts_from_sizes(sizes)),
            block_starts=starts_from_sizes(sizes),
            cell_starts=starts_from_sizes(sizes**2),
            member_starts=_whole_numbers(self.log.side_starts[self.log.game_starts]),
            members=_whole_numbers(self.log.members),
            skill_parts=sum(chain.term.predictor == "skill" for chain in chains),
        )

    @cached_property
    def expiry(self) -> Integers:
        """The last game of each component that is a cluster's offset, and -1 for the others."""
        last = np.full(len(self._owners), -1)
        for places, chain in zip(self.components, self.design.chains, strict=True):
            if chain.term.transient:
                np.maximum.at(last, places[chain.uses.key], chain.game)
        return last

    @cached_property
    def most_at_once(self) -> int:
        """The most components that the blocks of one game hold."""
        layout = self.layout
        block = layout.block[layout.component]
        is_new = np.diff(block, prepend=-1) != 0
        is_new[layout.load_starts[:-1]] = True
        return int(
            np.add.reduceat(is_new * np.diff(layout.block_starts)[block], layout.load_starts[:-1]).max()
        )

    @cached_property
    def cells(self) -> tuple[Integers, Integers]:
        """The two components of each cell of the blocks' covariances."""
        layout = self.layout
        block = row_of_item(layout.cell_starts)
        row, column = np.divmod(
            np.arange(len(block)) - layout.cell_starts[block], np.diff(layout.block_starts)[block]
        )
        return layout.block_starts[block] + row, layout.block_starts[block] + column
