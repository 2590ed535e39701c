"""The core of the sampler: the linear map of `stretching`, and one Hamiltonian trajectory.

The Hamiltonian is split in two (Shahbaba, Lan, Johnson and Neal, 2014). A standard normal's part is a
rotation of position and momentum, which is exact at any step. Only the posterior's departure from that
normal, the residual force, is applied in kicks.
"""

import math
from typing import NamedTuple

import numpy as np

from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import in_place

# The outer kicks' share of a two-stage step, at which the leading error is least (McLachlan, 1995).
OUTER_KICK = 0.1931833


class Stretch(NamedTuple):
    """parameters = origin + root × a;  skills = z + Σ aᵢ followingᵢ + Σ factorⱼ (slowⱼ · z) slowⱼ."""

    origin: Floats
    root: Floats
    basis: Floats
    """The rows `following`, one for each parameter, then the orthonormal rows `slow`."""
    factors: Floats

    def position(self, at: Floats) -> Floats:
        origin, root, basis, factors = self
        own, skills = at[: len(origin)], at[len(origin) :]
        along = factors * basis[len(origin) :].dot(skills.astype(basis.dtype, copy=False))
        moved = np.concatenate([own, along], dtype=basis.dtype).dot(basis)
        return np.concatenate([origin + root.dot(own), skills + moved])

    def pulled_back(self, gradient: Floats) -> Floats:
        """The transpose of `position`."""
        origin, root, basis, factors = self
        count, skills = len(origin), gradient[len(origin) :]
        along = basis.dot(skills.astype(basis.dtype, copy=False))
        moved = (factors * along[count:]).astype(basis.dtype, copy=False).dot(basis[count:])
        return np.concatenate([along[:count] + gradient[:count].dot(root), skills + moved])


@in_place
def kick_and_turn(
    at: Floats, momentum: Floats, gradient: Floats, centre: Floats, scale: Floats, kick: float, angle: float
) -> None:
    """Normal(centre, scale²) is the part that is solved exactly."""
    cos, sin = math.cos(angle), math.sin(angle)
    for item in range(len(at)):
        standard = (at[item] - centre[item]) / scale[item]
        pushed = momentum[item] + kick * (scale[item] * gradient[item] + standard)
        momentum[item] = cos * pushed - sin * standard
        at[item] += scale[item] * ((cos - 1) * standard + sin * pushed)
