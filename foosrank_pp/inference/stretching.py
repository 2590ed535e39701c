"""A fixed linear map that takes out the correlations left after whitening.

Whitening treats players one at a time, so moves of many together, such as raising the whole league, stay
slow. Those directions are the Hessian's smallest eigenvectors, and are stretched to unit scale. The skills
are also made to follow the parameters, so that these can move without waiting for them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, cg, eigsh

from foosrank_pp.inference.compiling import Target
from foosrank_pp.records.arrays import Floats
from foosrank_pp.records.jit import jit

_NUDGE = 1e-4
_DENSE_UP_TO = 150
_DIRECTIONS = 16
# A direction whose sd is already within a third of 1 is not worth its cost in every gradient.
_SLOW = 0.55
_LANES = 256


@jit
def _dot(first: Floats, second: Floats) -> float:
    """Separate running sums can use vector instructions while the order of additions stays fixed."""
    sums = np.zeros(min(_LANES, len(first)))
    for start in range(0, len(first), _LANES):
        left, right = first[start : start + _LANES], second[start : start + _LANES]
        for lane in range(len(left)):
            sums[lane] += left[lane] * right[lane]
    return float(sums.sum())


@jit
def _forward(at: Floats, origin: Floats, root: Floats, basis: Floats, stretch: Floats) -> Floats:
    """`basis` has a row per parameter, then one per slow direction, over the skills' coordinates."""
    count, position = len(root), at.copy()
    given, skills = at[count : count + basis.shape[1]], position[count : count + basis.shape[1]]
    for row in range(len(basis)):
        direction = basis[row]
        if row < count:
            amount, position[row] = at[row], origin[row]
            for column in range(count):
                position[row] += root[row, column] * at[column]
        else:
            amount = stretch[row - count] * _dot(direction, given)
        for item in range(len(direction)):
            skills[item] += amount * direction[item]
    return position


@jit
def _backward(gradient: Floats, root: Floats, basis: Floats, stretch: Floats) -> Floats:
    count, pulled = len(root), gradient.copy()
    given, skills = gradient[count : count + basis.shape[1]], pulled[count : count + basis.shape[1]]
    for row in range(len(basis)):
        direction = basis[row]
        amount = _dot(direction, given)
        if row < count:
            pulled[row] = amount
            for column in range(count):
                pulled[row] += root[column, row] * gradient[column]
        else:
            amount *= stretch[row - count]
            for item in range(len(direction)):
                skills[item] += amount * direction[item]
    return pulled


def _slow_directions(times_hessian: Callable[[Floats], Floats], size: int) -> tuple[Floats, Floats]:
    if size <= _DENSE_UP_TO:
        hessian = np.array([times_hessian(unit) for unit in np.eye(size)])
        values, vectors = np.linalg.eigh((hessian + hessian.T) / 2)
    else:
        # ARPACK's tolerance is relative, so the wanted end of the spectrum is moved away from zero.
        flipped = LinearOperator((size, size), lambda v: v - times_hessian(v), dtype=float)
        try:
            found = eigsh(flipped, _DIRECTIONS, which="LA", tol=0.02, maxiter=30, rng=0)
        except ArpackNoConvergence as partial:
            found = partial.eigenvalues, partial.eigenvectors
        values, vectors = 1 - found[0], found[1]
    slow = values < _SLOW
    return np.maximum(values[slow], 1e-7), vectors[:, slow].T


def stretched(target: Target, origin: Floats, covariance: Floats, size: int) -> Target:
    """The same posterior in coordinates of about unit scale.

    The target's position starts with parameters that are about Normal(origin, covariance), followed by
    `size` whitened skills.
    """
    count, root = len(origin), np.linalg.cholesky(covariance)
    skills = slice(count, count + size)
    centre = np.concatenate([origin, np.zeros(target.size - count)])
    slope = target.logp_and_gradient(centre)[1][skills]

    def bend(move: Floats, where: slice = skills) -> Floats:
        nudged, length = centre.copy(), _NUDGE / (np.linalg.norm(move) or 1.0)
        nudged[where] += length * move.ravel()
        return (slope - target.logp_and_gradient(nudged)[1][skills]) / length

    values, slow = _slow_directions(bend, size)
    hessian = LinearOperator((size, size), bend, dtype=float)
    inverse = LinearOperator((size, size), lambda v: v + (1 / values - 1) * (slow @ v) @ slow, dtype=float)
    following = [
        cg(hessian, -bend(move, slice(count)), rtol=0.01, maxiter=50, M=inverse)[0] for move in root.T
    ]
    # Single precision halves the memory traffic, and any fixed matrix is an exact change of coordinates.
    linear = (
        np.ascontiguousarray(root),
        np.vstack([*following, slow]).astype(np.float32, order="C"),
        values**-0.5 - 1,
    )

    def logp_and_gradient(at: Floats) -> tuple[float, Floats]:
        logp, gradient = target.logp_and_gradient(_forward(at, origin, *linear))
        return logp, _backward(gradient, *linear)

    return replace(
        target,
        logp_and_gradient=logp_and_gradient,
        variables=lambda at: target.variables(_forward(at, origin, *linear)),
        # The parameters start wider than their posterior, so that R-hat can show a failure to mix.
        start=lambda rng: np.concatenate(
            [rng.uniform(-2, 2, count), rng.standard_normal(target.size - count)]
        ),
    )
