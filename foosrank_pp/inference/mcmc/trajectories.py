"""The compiled core of the sampler: the linear map of `stretching`, and one Hamiltonian trajectory.

The Hamiltonian is split in two (Shahbaba, Lan, Johnson and Neal, 2014). A standard normal's part is a
rotation of position and momentum, which is exact at any step. Only the posterior's departure from that
normal, the residual force, is applied in kicks.
"""

from typing import Any, NamedTuple

import numpy as np

from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

# The outer kicks' share of a two-stage step, at which the leading error is least (McLachlan, 1995).
OUTER_KICK = 0.1931833


class Stretch(NamedTuple):
    """parameters = origin + root × a;  skills = z + Σ aᵢ followingᵢ + Σ factorⱼ (slowⱼ · z) slowⱼ."""

    origin: Floats
    root: Floats
    basis: Floats
    """The rows `following`, one for each parameter, then the orthonormal rows `slow`."""
    factors: Floats


@jit
def stretch_position(at: Floats, origin: Floats, root: Floats, basis: Floats, factors: Floats) -> Floats:
    count, size = len(origin), basis.shape[1]
    position, skills = np.empty(len(at)), np.empty(size, basis.dtype)
    amounts, given, placed = np.empty(len(basis), basis.dtype), at[count:], position[count:]
    for item in range(size):
        skills[item] = given[item]
    along = np.dot(basis[count:], skills)
    for row in range(len(factors)):
        amounts[count + row] = factors[row] * along[row]
    for row in range(count):
        amounts[row], position[row] = at[row], origin[row]
        for column in range(count):
            position[row] += root[row, column] * at[column]
    moved = np.dot(amounts, basis)
    for item in range(size):
        placed[item] = given[item] + moved[item]
    return position


@jit
def unstretch_gradient(gradient: Floats, root: Floats, basis: Floats, factors: Floats) -> None:
    """The transpose of `stretch_position`, in place."""
    count, size = len(root), basis.shape[1]
    parameters, skills, given = np.empty(count), np.empty(size, basis.dtype), gradient[count:]
    for item in range(size):
        skills[item] = given[item]
    along = np.dot(basis, skills)
    for row in range(len(factors)):
        along[count + row] *= factors[row]
    moved = np.dot(along[count:], basis[count:])
    for item in range(size):
        given[item] += moved[item]
    for row in range(count):
        parameters[row] = gradient[row]
    for column in range(count):
        gradient[column] = along[column]
        for row in range(count):
            gradient[column] += root[row, column] * parameters[row]


@jit
def trajectory(
    density: Any,
    table: Integers,
    stretch: tuple[Floats, Floats, Floats, Floats],
    centre: Floats,
    scale: Floats,
    at: Floats,
    gradient: Floats,
    momentum: Floats,
    record: Floats,
    kicks: Floats,
    angle: float,
) -> float:
    """Move `at`, its `gradient` and `momentum` in place, and return the log density at the end.

    Normal(centre, scale²) is the part that is solved exactly. A rotation by `angle` lies between each two
    `kicks`. `record` receives the model's variables at the end.
    """
    origin, root, basis, factors = stretch
    logp, last = 0.0, len(kicks) - 1
    for stage in range(last + 1):
        kick, turn = kicks[stage], angle if stage < last else 0.0
        cos, sin = np.cos(turn), np.sin(turn)
        for item in range(len(at)):
            standard = (at[item] - centre[item]) / scale[item]
            pushed = momentum[item] + kick * (scale[item] * gradient[item] + standard)
            momentum[item] = cos * pushed - sin * standard
            at[item] += scale[item] * ((cos - 1) * standard + sin * pushed)
        if stage < last:
            position = stretch_position(at, origin, root, basis, factors)
            logp = density(position, gradient, record[: len(record) * (stage == last - 1)], table)[0]
            if not np.isfinite(logp):
                break
            unstretch_gradient(gradient, root, basis, factors)
    return logp
