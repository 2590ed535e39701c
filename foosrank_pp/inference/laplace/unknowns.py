"""The smoother's unknowns and the pattern of its Hessian, which no parameter changes.

Nodes come block by block: a block is one player's nodes on one predictor, or one other key's. Within it they
run in time, and the nodes of the last period come last. Linear parameters follow all nodes.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from foosrank_pp.games.groups import group_of_player
from foosrank_pp.inference.laplace.skyline import Skyline
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.design import Design
from foosrank_pp.model.parameters import Values
from foosrank_pp.support.arrays import Floats, Integers, row_of_item


class Unknowns:
    """`effects` names the linear parameters to treat as unknowns."""

    def __init__(self, design: Design, effects: Sequence[str] = ()) -> None:
        self.design, self.effects = design, tuple(effects)
        self.predictors, self.likelihood = Predictors(design), Likelihood(design)
        self.nodes, self.size = design.unknowns, design.unknowns + len(effects)
        blocks, days, spare = [], [], 2 * len(design.log.players)
        for chain in design.chains:
            line, owner = chain.timeline, chain.uses.player
            block = np.where(
                owner < 0, spare + np.arange(len(owner)), 2 * owner + (chain.term.predictor == "total")
            )
            spare += len(owner)
            day = line.day.copy()
            # A cluster's offsets touch only the player's skill. Placed before it, they make no fill-in.
            day[line.current] = design.log.days[-1] + (0 if chain.term.transient else 1)
            blocks.append(block[line.key])
            days.append(day)
        order = np.lexsort((np.concatenate(days), np.concatenate(blocks)))
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        self.block = np.concatenate([np.concatenate(blocks)[order], spare + np.arange(len(effects))])
        self.index: list[Integers] = np.split(place, np.cumsum([len(part) for part in days])[:-1])
        """For each chain, the unknown of each node."""
        self.previous = np.arange(self.size)
        for chain, index in zip(design.chains, self.index, strict=True):
            self.previous[index] = index[chain.timeline.previous]

        nodes = sparse.hstack(self.predictors.matrices, format="csr")
        nodes = sparse.csr_array((nodes.data, place[nodes.indices], nodes.indptr), shape=nodes.shape)
        nodes.sort_indices()
        self._pair_up(nodes)
        self.columns = np.array([self.predictors.column_of[name] for name in effects]).reshape(
            -1, nodes.shape[0]
        )
        self.matrix = sparse.hstack([nodes, sparse.csr_array(self.columns.T)], format="csr")
        self.transposed = self.matrix.T.tocsr()

    def _pair_up(self, nodes: sparse.csr_array) -> None:
        """Find every two loads of one row that fall in one block, and the skyline that holds them."""
        row, column = row_of_item(nodes.indptr), nodes.indices
        later, pairs = np.arange(len(row)), list[tuple[Integers, Integers]]()
        while len(later):
            pairs.append((later, later - len(pairs)))
            earlier = later - len(pairs)
            later = later[
                (earlier >= 0)
                & (row[earlier] == row[later])
                & (self.block[column[earlier]] == self.block[column[later]])
            ]
        later, earlier = (np.concatenate(side) for side in zip(*pairs, strict=True))
        first = self.previous.copy()
        np.minimum.at(first, column[later], column[earlier])
        self.skyline = Skyline.of(first)
        products = (
            nodes.data[later] * nodes.data[earlier],
            (self.skyline.origin[column[later]] + column[earlier], row[later]),
        )
        self.products = sparse.csc_array(products, shape=(self.skyline.entries, nodes.shape[0]))
        """From each row's curvature to the skyline's entries."""
        self.diagonal = self.skyline.origin + np.arange(self.size)

    @cached_property
    def levels(self) -> sparse.csr_array:
        """A row for each group of players whom games connect, which is 1 at the nodes of their walks."""
        group = group_of_player(self.design.log)[self.design.skill.key]
        return sparse.csr_array((np.ones(len(group)), (group, self.index[0])), (group.max() + 1, self.size))

    def transitions(self, values: Values) -> tuple[Floats, Floats]:
        """Each unknown's share kept and variance."""
        kept, variance = np.zeros((2, self.size))
        for index, found in zip(self.index, self.predictors.transitions(values), strict=True):
            kept[index], variance[index] = found
        variance[self.nodes :] = [self.design.specification.learned[name].width ** 2 for name in self.effects]
        return kept, variance

    @property
    def ends(self) -> Integers:
        """The unknowns of the last period, and the effects'."""
        current = [
            index[chain.timeline.current]
            for chain, index in zip(self.design.chains, self.index, strict=True)
            if not chain.term.transient
        ]
        return np.sort(np.concatenate([*current, np.arange(self.nodes, self.size)]))
