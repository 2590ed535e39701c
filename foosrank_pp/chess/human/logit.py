"""The conditional logit behind the human likelihood (McFadden 1974), fitted by Newton's method.

An option's log weight is f·a + z f·b, for its features f and the mover's level z.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from foosrank_pp.support.arrays import Floats, Integers, row_of_item
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import Progress

_MOST_STEPS = 40
_SETTLED = 0.05
"""Newton's decrement, in units of log posterior."""


@dataclass(frozen=True, eq=False)
class Block:
    """Some positions of one fold."""

    features: NDArray[np.float32]
    """Options × features."""
    items: Integers
    """Where the options stand among those of all blocks."""
    starts: Integers
    played: Integers
    level: Floats
    fold: int

    def log_weights(self, coefficients: Floats) -> Floats:
        """2 × options: at level 0, and the slope in level."""
        return np.asarray(coefficients.reshape(2, -1).astype(np.float32) @ self.features.T, float)

    def log_probabilities(self, coefficients: Floats) -> Floats:
        base, slope = self.log_weights(coefficients)
        position, firsts = row_of_item(self.starts), self.starts[:-1]
        logs = base + slope * self.level[position]
        logs -= np.maximum.reduceat(logs, firsts)[position]
        return np.asarray(logs - np.log(np.add.reduceat(np.exp(logs), firsts))[position])

    def log_likelihood(self, coefficients: Floats) -> float:
        return float(self.log_probabilities(coefficients)[self.starts[:-1] + self.played].sum())

    def score_and_information(self, coefficients: Floats) -> tuple[Floats, Floats]:
        chances = np.exp(self.log_probabilities(coefficients)).astype(np.float32)
        position = row_of_item(self.starts)
        expected = csr_array((chances, np.arange(len(chances)), self.starts)) @ self.features
        residuals = (self.features[self.starts[:-1] + self.played] - expected).astype(float)
        # Most options are too unlikely to add to the curvature, which sets only the length of a step.
        likely = np.flatnonzero(chances > 5e-4)
        centred = (self.features[likely] - expected[position[likely]]) * np.sqrt(chances[likely, None])
        both = np.hstack([centred, centred * self.level[position[likely], None].astype(np.float32)])
        return np.r_[residuals.sum(axis=0), self.level @ residuals], (both.T @ both).astype(float)


def fit_logit(blocks: Sequence[Block], prior_sd: Floats, progress: Progress) -> tuple[Floats, Floats]:
    """The posterior mode of (a, b) under normal priors; and for each fold, the mode without that fold.

    Each of the latter is one Newton step from the former.
    """
    precision, size = prior_sd**-2.0, len(prior_sd)
    folds = max(block.fold for block in blocks) + 1

    def log_posterior(at: Floats) -> float:
        return sum(block.log_likelihood(at) for block in blocks) - float(precision @ at**2) / 2

    mode: Floats = np.zeros(size)
    for done in range(_MOST_STEPS):
        progress("Learning the weights", done)
        scores, informations = np.zeros((folds, size)), np.zeros((folds, size, size))
        for block in blocks:
            score, information = block.score_and_information(mode)
            scores[block.fold] += score
            informations[block.fold] += information
        gradient = scores.sum(axis=0) - precision * mode
        hessian = informations.sum(axis=0) + np.diag(precision)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < _SETTLED:
            steps = np.linalg.solve(hessian - informations, (gradient - scores)[..., None])[..., 0]
            return mode + step, mode + steps
        height = log_posterior(mode)
        while log_posterior(mode + step) < height and gradient @ step > _SETTLED:
            step /= 2
        mode = mode + step
    raise InputError("The weights did not settle. Give more games.")
