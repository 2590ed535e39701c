"""Correct the parameters that a filter learned without the covariance between players."""

from dataclasses import replace

import numpy as np

from foosrank_pp.games.logs import Log
from foosrank_pp.inference.laplace import skyline
from foosrank_pp.inference.laplace.newton import Approximation, Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.learning.estimate import Estimate, bfgs_update, values_at
from foosrank_pp.model.design import Design
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats

_PROBES = 2


def _step_moments(smoother: Smoother, at: Approximation) -> tuple[Floats, Floats]:
    """The posterior's expectation of each standardised step's square, and of its product with the value
    before.

    They are exact within blocks. Random signs estimate the rest (Hutchinson, 1989), and the same signs keep
    the estimate smooth.
    """
    shape, previous, steps = smoother.unknowns.skyline, smoother.unknowns.previous, smoother.steps
    inverse, diagonal = skyline.selected_inverse(shape, at.factor), smoother.unknowns.diagonal
    own, across, before = inverse[diagonal], inverse[shape.origin + previous], inverse[diagonal[previous]]
    product = across - smoother.kept * before
    square = (own - smoother.kept * (across + product)) / smoother.variance
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (smoother.size, _PROBES))
    rest = smoother.solve(at, probes := steps.T @ signs, 0.001) - smoother.within_blocks(at, probes)
    step = steps @ at.centre
    return (
        step**2 + square + (signs * (steps @ rest)).mean(axis=1),
        step * at.centre[previous]
        + product / np.sqrt(smoother.variance)
        + (signs * rest[previous]).mean(axis=1),
    )


def _evidence_gradient(unknowns: Unknowns, scores: Floats, start: Floats | None) -> tuple[Floats, Floats]:
    """The slope of the log marginal posterior, by Fisher's identity, and the unknowns' mean."""
    specification = unknowns.design.specification
    smoother = Smoother(unknowns, values_at(specification, scores))
    at, row_sds = smoother.mean(start)
    square, product = _step_moments(smoother, at)
    by_variance, by_kept = (square - 1) / (2 * smoother.variance), product / np.sqrt(smoother.variance)
    rows, columns = smoother.matrix @ at.centre + smoother.offset, unknowns.predictors.column_of
    of_chains, slopes, nudges = specification.parameters_of(Latent), [], 1e-4 * specification.units
    for name, nudge in zip(specification.learned, np.diag(nudges), strict=True):
        above, below = (values_at(specification, scores + sign * nudge) for sign in (1, -1))
        if name in of_chains:
            kept, variance = np.subtract(unknowns.transitions(above), unknowns.transitions(below))
            slopes.append(by_kept @ kept + by_variance @ variance)
        elif name in columns:
            slopes.append((above[name] - below[name]) * (columns[name] @ at.expansion.slope))
        else:
            high, low = (unknowns.likelihood.expand(rows, values, row_sds).value for values in (above, below))
            slopes.append(high - low)
    return np.array(slopes) / (2 * nudges) - scores, at.centre


def refine(log: Log, estimate: Estimate) -> Estimate:
    """By BFGS steps on the smoother's marginal likelihood."""
    scores, covariance = estimate.scores, estimate.covariance
    unknowns = Unknowns(Design(log, estimate.specification))
    gradient, start = _evidence_gradient(unknowns, scores, None)
    for turn in range(8):
        step = covariance @ gradient
        step /= max(1.0, np.abs(step / estimate.specification.units).max())
        scores = scores + step
        # A first step of under three sds lands well within one of the answer.
        if step @ gradient < (0.5 if turn else 8):
            break
        before = gradient
        gradient, start = _evidence_gradient(unknowns, scores, start)
        covariance = bfgs_update(covariance, step, before - gradient)
    return replace(estimate, scores=scores, covariance=covariance, joint=True)
