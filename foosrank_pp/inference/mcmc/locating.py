"""Find the centre and scale of a user's own variables, of which the reference knows nothing."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg

from foosrank_pp.inference.mcmc.target import Target
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_NUDGE, _SHAKES = 1e-4, 20
# Enough to come near. A hierarchical scale has no mode, and would shrink for ever.
_ITERATIONS = 40


def locate(target: Target, known: Floats, start: Floats) -> tuple[Floats, Floats]:
    """Laplace's approximation for the variables that follow the `known` parameters in the target's position.

    Everything after them is taken to be whitened, and is integrated out.
    """
    count, size = len(start), target.size - len(known)

    def evaluate(point: Floats) -> tuple[float, Floats]:
        logp, gradient = target.logp_and_gradient(np.concatenate([known, point]))
        return (
            (-logp, -gradient[len(known) :])
            if np.isfinite(logp + gradient.sum())
            else (np.inf, np.zeros(size))
        )

    def bend(move: Floats) -> Floats:
        length = _NUDGE / (np.linalg.norm(move / scale) or 1.0)
        return (evaluate(point + length * move)[1] - slope) / length

    point, scale = np.concatenate([start, np.zeros(size - count)]), np.ones(size)
    # A start may lie just on a wall.
    for shake in (0, *np.random.default_rng(0).uniform(-1, 1, (_SHAKES, count))):
        point[:count] = start + shake
        height, slope = evaluate(point)
        if np.isfinite(height):
            break
    else:
        raise InputError(
            "Your own terms give the log no probability where they start. Look for blanks in their columns."
        )
    units = np.eye(count, size)
    scale[:count] = np.maximum([abs(bend(unit) @ unit) for unit in units], 1e-10) ** -0.5

    def scaled(at: Floats) -> tuple[float, Floats]:
        height, slope = evaluate(at * scale)
        return height, slope * scale

    point = (
        scale
        * minimize(scaled, point / scale, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
    )
    slope = evaluate(point)[1]
    columns = np.array([scale * bend(unit * scale) for unit in units])
    rest = LinearOperator(
        (size - count,) * 2, lambda move: bend(np.pad(move.ravel(), (count, 0)))[count:], dtype=float
    )
    following = np.array([cg(rest, column, rtol=0.01, maxiter=50)[0] for column in columns[:, count:]])
    precision = columns[:, :count] - columns[:, count:] @ following.T
    values, vectors = np.linalg.eigh((precision + precision.T) / 2)
    vectors *= scale[:count, None]
    return point[:count], (vectors / np.maximum(np.abs(values), 1e-4)) @ vectors.T
