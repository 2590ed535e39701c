"""The whole history as one Gaussian, by sparse Newton steps (Laplace's method).

Each block's own part of the Hessian is factorised exactly, and preconditions conjugate gradients on the
whole. Where nothing moves and the unknowns are few, the whole Hessian is factorised.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, cholesky
from scipy.sparse.linalg import SuperLU, splu

from foosrank_pp.inference.laplace import skyline
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.likelihood import Expansion
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.terms.base import FIXED_SD
from foosrank_pp.support.arrays import Floats

MOST_DENSE = 1500

_NEWTON_STEPS, _STALLED = 200, 2e-4
# From this many unknowns, the last Newton step may be a three-hundredth of an sd in each.
_LARGE = 20_000
_MOST_ITERATIONS = 1000
# In posterior sds. A direction whose sd is over its inverse times what the blocks make it could be missed.
_LEFT_UNDRAWN = 0.03
# Unknowns times the square of the keys, which bounds the work of a sparse factor of the whole Hessian.
_MOST_SPARSE_WORK = 2e7


@dataclass(frozen=True, eq=False)
class Approximation:
    """A Gaussian over the unknowns."""

    centre: Floats
    expansion: Expansion
    factor: Floats
    """Of the Hessian's blocks."""
    cholesky: Floats | None = None
    """The lower factor of the whole Hessian, where that is dense."""
    hessian: sparse.csr_array | None = None
    """The whole Hessian, where it will be used often enough to repay assembling it."""
    sparse_factor: SuperLU | None = None


class Smoother:
    """An effect that is an unknown is measured from its prior's centre; the other parameters stay at
    `values`."""

    def __init__(self, unknowns: Unknowns, values: Values) -> None:
        self.unknowns, self.size = unknowns, unknowns.size
        self.matrix, self.transposed = unknowns.matrix, unknowns.transposed
        priors = {name: unknowns.design.specification.learned[name] for name in unknowns.effects}
        self.values = {**values, **{name: prior.centre for name, prior in priors.items()}}
        self.offset = unknowns.predictors.offsets(self.values)
        self.kept, self.variance = unknowns.transitions(values)
        # Beside the precision of a still smaller step, that of the games would be lost to rounding.
        np.maximum(self.variance[: unknowns.nodes], FIXED_SD**2, out=self.variance[: unknowns.nodes])
        # The prior precision is stepsᵀ steps, each row of `steps` being one standardised innovation.
        scale, index, previous = self.variance**-0.5, np.arange(self.size), unknowns.previous
        entries = (
            np.column_stack([-self.kept * scale, scale]).ravel(),
            np.column_stack([previous, index]).ravel(),
        )
        self.steps = sparse.csr_array((*entries, 2 * np.arange(self.size + 1)), shape=(self.size, self.size))
        self.precision = (self.steps.T @ self.steps).tocsr()
        self._prior = np.zeros(unknowns.skyline.entries)
        self._prior[unknowns.skyline.origin + previous] = -self.kept / self.variance
        self._prior[unknowns.diagonal] = self.precision.diagonal()

    def expand(self, point: Floats, blur: Floats | None = None) -> Expansion:
        return self.unknowns.likelihood.expand(self.matrix @ point + self.offset, self.values, blur)

    def hessian(self, expansion: Expansion) -> sparse.csr_array:
        return self.transposed @ (expansion.curvature @ self.matrix) + self.precision

    def assembled(self, at: Approximation) -> Approximation:
        """Where games join few unknowns, one product with the Hessian is quicker than one with each
        factor. Among the few players of a club, its sparse factor is quicker still."""
        work = self.size * len(self.unknowns.ends) ** 2
        if at.cholesky is None and work <= _MOST_SPARSE_WORK:
            hessian = self.hessian(at.expansion).tocsc()
            factor = splu(hessian, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            return replace(at, sparse_factor=factor)
        pairs = np.sum(np.diff(self.matrix[:, : self.unknowns.nodes].indptr) ** 2)
        return replace(at, hessian=self.hessian(at.expansion)) if pairs <= 4 * self.matrix.nnz else at

    def _approximation(self, point: Floats, expansion: Expansion) -> Approximation:
        unknowns, curvature = self.unknowns, expansion.curvature
        entries = self._prior + unknowns.products @ curvature.diagonal()
        entries[unknowns.diagonal[unknowns.nodes :]] += [
            column @ (curvature @ column) for column in unknowns.columns
        ]
        whole = None
        if unknowns.nodes <= MOST_DENSE and not self.kept.any():
            hessian = self.hessian(expansion).toarray()
            # Under an enormously wide prior, rounding would leave the league's level with no precision at
            # all.
            hessian.flat[:: self.size + 1] *= 1 + 1e-13
            whole = cholesky(hessian, lower=True, overwrite_a=True, check_finite=False)
        skyline.factorise(unknowns.skyline, entries)
        return Approximation(point, expansion, entries, whole)

    def at(self, point: Floats) -> Approximation:
        return self._approximation(point, self.expand(point))

    def within_blocks(self, at: Approximation, columns: Floats) -> Floats:
        """Solve as if the blocks were independent."""
        return skyline.solve(self.unknowns.skyline, at.factor, columns)

    @cached_property
    def _level_variances(self) -> Floats:
        """Raising a whole group changes none of its games, so only the prior holds its level."""
        levels = self.unknowns.levels
        return np.asarray(1 / (levels @ (self.precision @ levels.sum(axis=0))))

    def _preconditioned(self, at: Approximation, columns: Floats) -> Floats:
        """The blocks alone take a group's level for well known, and the iterations would end before finding
        it."""
        levels, solved = self.unknowns.levels, self.within_blocks(at, columns)
        solved += levels.T @ (self._level_variances[:, None] * (levels @ columns))
        return solved

    def times_hessian(self, at: Approximation, columns: Floats) -> Floats:
        if at.hessian is not None:
            return np.asarray(at.hessian @ columns)
        product: Floats = self.transposed @ (at.expansion.curvature @ (self.matrix @ columns))
        product += self.precision @ columns
        return product

    def solve(self, at: Approximation, columns: Floats, tolerance: float) -> Floats:
        """Preconditioned conjugate gradients on every column at once; `tolerance` is relative."""
        if at.cholesky is not None:
            return np.asarray(cho_solve((at.cholesky, True), columns, check_finite=False))
        if at.sparse_factor is not None:
            return np.asarray(at.sparse_factor.solve(columns))
        solution, residual = np.zeros_like(columns), columns.copy()
        direction = self._preconditioned(at, residual)
        size = np.einsum("ij,ij->j", residual, direction)
        enough, tiny = tolerance**2 * size, np.finfo(float).tiny
        for _ in range(_MOST_ITERATIONS):
            if (size <= enough).all():
                break
            image = self.times_hessian(at, direction)
            length = size / (np.einsum("ij,ij->j", direction, image) + tiny)
            image *= length
            residual -= image
            solution += np.multiply(direction, length, out=image)
            improved = self._preconditioned(at, residual)
            before, size = size, np.einsum("ij,ij->j", residual, improved)
            direction *= size / (before + tiny)
            direction += improved
        return solution

    def mode(self, start: Floats | None = None, blur: Floats | None = None) -> Approximation:
        """Newton's method. With `blur`, the rows' posterior sds, the likelihood is averaged over that
        uncertainty first, which moves the answer from the posterior's mode to its mean."""

        def height(point: Floats) -> tuple[float, Expansion]:
            expansion = self.expand(point, blur)
            return expansion.value - float(point @ (self.precision @ point)) / 2, expansion

        point = np.zeros(self.size) if start is None else start
        reached, expansion = height(point)
        for _ in range(_NEWTON_STEPS):
            here = self._approximation(point, expansion)
            gradient = self.transposed @ expansion.slope - self.precision @ point
            step = self.solve(here, gradient[:, None], 0.02)[:, 0]
            if step @ gradient < (1e-3 if self.size < _LARGE else 1e-5 * self.size):
                slope = expansion.slope - expansion.curvature @ (self.matrix @ step)
                return replace(here, centre=point + step, expansion=replace(expansion, slope=slope))
            for halvings in range(40):
                found, expansion = height(trial := point + step / 2**halvings)
                # A bare gain would let steps that overshoot zigzag for ever.
                if found - reached > (step @ gradient) / 2**halvings / 4:
                    break
            # A blur's curvature is itself approximate, so the steps can promise a gain that is not there.
            if blur is not None and found < reached + _STALLED:
                return self._approximation(trial, expansion)
            point, reached = trial, found
        if blur is not None:
            # A field's blurred likelihood is itself rough, and need not have a sharp maximum.
            return self._approximation(point, expansion)
        raise ArithmeticError("Newton's method did not converge")

    def mean(self, start: Floats | None = None) -> tuple[Approximation, Floats]:
        """The Gaussian at the posterior's mean rather than its mode, and the rows' sds that took it there."""
        mode = self.mode() if start is None else self.at(start)
        sds = self.row_sds(mode)
        return self.mode(mode.centre, sds), sds

    def row_sds(self, at: Approximation) -> Floats:
        """Each row's sd if the blocks were independent."""
        inverse = 2 * skyline.selected_inverse(self.unknowns.skyline, at.factor)
        inverse[self.unknowns.diagonal] /= 2
        sds: Floats = np.sqrt(np.maximum(self.unknowns.products.T @ inverse, 0))
        return sds

    def deviations(self, at: Approximation, count: int, rng: np.random.Generator) -> Floats:
        """Exact draws from the Gaussian, less its centre, as columns: solve for a perturbed gradient."""
        noise = self.steps.T @ rng.standard_normal((self.size, count))
        noise += self.transposed @ (at.expansion.root @ rng.standard_normal((self.matrix.shape[0], count)))
        return self.solve(at, noise, _LEFT_UNDRAWN / np.sqrt(self.size))
