"""The games as Gaussian evidence on each chain, taken at the reference's posterior mode.

Chains are whitened one after another, each given those before it: first the terms that are no part of skill,
then the walk, then the rest of skill, then any cluster's offsets. A chain's evidence must therefore allow for
the doubt about those after.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from foosrank_pp.games.logs import Log
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.inference.laplace import skyline
from foosrank_pp.inference.laplace.newton import Approximation, Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.learning.estimate import Estimate
from foosrank_pp.model.chains import running_sum
from foosrank_pp.model.design import Chain, Design
from foosrank_pp.support.arrays import Floats

type Arrays = dict[str, Any]


def is_coupled(chain: Chain) -> bool:
    """Whether it holds players' own offsets, which their games tie to each other and to their skill."""
    return chain.term.keys == "player and level" and chain.term.static and not chain.term.transient


@dataclass(frozen=True, eq=False)
class Pilot:
    estimate: Estimate
    evidence: dict[str, Arrays]
    """By the chain's variable: its `levels`, each node's `precision` and `linear` term, and more."""

    @classmethod
    def of(cls, log: Log, estimate: Estimate) -> Self:
        smoother = Smoother(Unknowns(Design(log, estimate.specification)), estimate.values)
        unknowns, mode = smoother.unknowns, smoother.mode()
        chains = unknowns.design.chains
        matrices = unknowns.predictors.matrices
        curvature = mode.expansion.curvature
        centres = [mode.centre[index] for index in unknowns.index]
        slopes = [matrix.T @ mode.expansion.slope for matrix in matrices]
        # How sharply the games alone pin each node, with every other held still.
        precisions = [np.maximum((curvature @ matrix).multiply(matrix).sum(axis=0), 0) for matrix in matrices]
        evidence: dict[str, Arrays] = {}
        pulled = np.zeros(len(centres[0]))
        for number, chain in enumerate(chains):
            found = {
                "precision": precisions[number],
                "linear": precisions[number] * centres[number] + slopes[number],
            }
            if is_coupled(chain) or chain.term.transient:
                cross = sparse.coo_array(matrices[0].T @ (curvature @ matrices[number]))
                own = unknowns.design.skill.key[cross.row] == chain.uses.player[chain.timeline.key[cross.col]]
                coupling = sparse.coo_array((cross.data[own], (cross.row[own], cross.col[own])), cross.shape)
            if chain.term.transient:
                precisions[0] = precisions[0] - coupling.power(2) @ (
                    1 / (precisions[number] + 1 / smoother.variance[unknowns.index[number]])
                )
                found["linear"] += coupling.T @ (
                    centres[0] + NEWCOMER_RATING + unknowns.predictors.trend(estimate.values)
                )
                found |= _entries("coupling", sparse.coo_array(coupling.T))
            elif is_coupled(chain):
                pulled += coupling @ centres[number]
                found = _rotated(smoother, mode, number) | _entries("coupling", coupling)
            evidence[chain.term.variable] = found | {"levels": chain.timeline.level_starts}

        in_skill = [number for number, chain in enumerate(chains) if chain.term.predictor == "skill"]
        skill, line = NEWCOMER_RATING + unknowns.predictors.trend(estimate.values), unknowns.design.skill
        for number in in_skill:
            skill, noise = skill + centres[number], np.zeros(len(line))
            for later in in_skill[number + 1 :]:
                # Nearby nodes share the later chain's value, so together they say less about this one.
                kept, variance = (part[unknowns.index[later]] for part in (smoother.kept, smoother.variance))
                noise += variance[0] * (2 * running_sum(precisions[0], line.previous, kept) - precisions[0])
            seen = 1 / (1 + noise)
            linear = seen * (precisions[0] * skill + pulled) + slopes[0]
            evidence[chains[number].term.variable] |= {
                "precision": seen * precisions[0],
                "linear": linear,
                "seen": seen,
            }
        return cls(estimate, evidence)


def _entries(name: str, matrix: sparse.coo_array) -> Arrays:
    return {
        f"{name}_rows": matrix.row.astype(np.int64),
        f"{name}_columns": matrix.col.astype(np.int64),
        name: matrix.data,
    }


def _rotated(smoother: Smoother, mode: Approximation, number: int) -> Arrays:
    """Each player's offsets along the axes of their marginal posterior. The prior is the same on any axes."""
    unknowns, chain = smoother.unknowns, smoother.unknowns.design.chains[number]
    inverse, index = skyline.selected_inverse(unknowns.skyline, mode.factor), unknowns.index[number]
    _, firsts, sizes = np.unique(chain.uses.player, return_index=True, return_counts=True)
    variances: Floats = np.empty(len(index))
    rotation = sparse.coo_array((len(index), len(index)))
    for size in np.unique(sizes):
        nodes = chain.timeline.current[firsts[sizes == size, None] + np.arange(size)]
        rows, columns = np.broadcast_arrays(nodes[:, :, None], nodes[:, None, :])
        later, earlier = np.maximum(index[rows], index[columns]), np.minimum(index[rows], index[columns])
        variances[nodes], axes = np.linalg.eigh(inverse[unknowns.skyline.origin[later] + earlier])
        rotation = sparse.coo_array(
            rotation + sparse.coo_array((axes.ravel(), (rows.ravel(), columns.ravel())), rotation.shape)
        )
    precision = np.maximum(1 / variances - 1 / smoother.variance[index], 0)
    return {"precision": precision, "linear": rotation.T @ mode.centre[index] / variances} | _entries(
        "rotation", rotation
    )
