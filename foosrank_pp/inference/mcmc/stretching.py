"""A fixed linear map that takes out the correlations left after whitening.

Whitening treats players one at a time, so moves of many together, such as raising the whole league, stay
slow. Those directions are the Hessian's smallest eigenvectors, and are stretched to unit scale. The skills
are also made to follow the parameters, so that these can move without waiting for them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, cg, eigsh

from foosrank_pp.inference.mcmc.target import Target
from foosrank_pp.inference.mcmc.trajectories import Stretch
from foosrank_pp.support.arrays import Floats

_NUDGE = 1e-4
_DENSE_UP_TO = 150
_DIRECTIONS = 16
# A direction whose sd is already within a third of 1 is not worth its cost in every gradient.
_SLOW, _STIFF = 0.55, 2.5
# From this size the map is bound by memory, and single precision halves its cost. The rounding moves a
# position by about a millionth of a posterior sd.
_SINGLE_FROM = 10_000


def _largest(times_matrix: Callable[[Floats], Floats], size: int) -> tuple[Floats, Floats]:
    try:
        found = eigsh(
            LinearOperator((size, size), times_matrix, dtype=float),
            _DIRECTIONS,
            which="LA",
            tol=0.02,
            maxiter=30,
            rng=0,
        )
    except ArpackNoConvergence as partial:
        return partial.eigenvalues, partial.eigenvectors
    return found[0], found[1]


def _odd_directions(
    times_hessian: Callable[[Floats], Floats], size: int, stiff: bool
) -> tuple[Floats, Floats]:
    """The Hessian's smallest eigenvalues and, if asked, its largest, with their vectors as rows."""
    values: Floats
    vectors: Floats
    if size <= _DENSE_UP_TO:
        hessian = np.array([times_hessian(unit) for unit in np.eye(size)])
        values, vectors = np.linalg.eigh((hessian + hessian.T) / 2)
    else:
        # ARPACK's tolerance is relative, so the wanted end of the spectrum is moved away from zero.
        flipped, vectors = _largest(lambda v: v - times_hessian(v), size)
        values = 1 - flipped
        if stiff:
            largest, more = _largest(times_hessian, size)
            values, vectors = np.concatenate([values, largest]), np.hstack([vectors, more])
    odd = (values < _SLOW) | (stiff & (values > _STIFF))
    # Off the mode, a product of two unknowns bends the wrong way. That direction is not a wide one.
    return np.maximum(np.abs(values[odd]), 1e-7), vectors[:, odd].T


def stretched(target: Target, origin: Floats, covariance: Floats, stiff: bool = False) -> Target:
    """The same posterior in coordinates of about unit scale.

    The target's position starts with parameters that are about Normal(origin, covariance), followed by
    whitened skills. `stiff` also shrinks directions that observations unknown to the whitening pin down.
    """
    count, root = len(origin), np.linalg.cholesky(covariance)
    skills, size = slice(count, None), target.size - count
    centre = np.concatenate([origin, np.zeros(size)])
    slope = target.logp_and_gradient(centre)[1][skills]

    def bend(move: Floats, where: slice = skills) -> Floats:
        nudged, length = centre.copy(), _NUDGE / (np.linalg.norm(move) or 1.0)
        nudged[where] += length * move.ravel()
        return (slope - target.logp_and_gradient(nudged)[1][skills]) / length

    values, slow = _odd_directions(bend, size, stiff)
    hessian = LinearOperator((size, size), bend, dtype=float)
    inverse = LinearOperator((size, size), lambda v: v + (1 / values - 1) * (slow @ v) @ slow, dtype=float)
    following = [
        cg(hessian, -bend(move, slice(count)), rtol=0.01, maxiter=50, M=inverse)[0] for move in root.T
    ]
    basis = np.vstack([*following, slow]).astype("f4" if size >= _SINGLE_FROM else "f8", order="C")
    return replace(
        target,
        stretch=Stretch(np.array(origin, float), np.array(root, order="C"), basis, values**-0.5 - 1),
        # The parameters start wider than their posterior, so that R-hat can show a failure to mix.
        start=lambda rng: np.concatenate([rng.uniform(-2, 2, count), rng.standard_normal(size)]),
    )
