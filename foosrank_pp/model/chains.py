"""A Gaussian chain as one PyMC variable: each node's deviation is Normal(kept × the previous one's,
variance)."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.logprob.transforms import Transform

from foosrank_pp.model.ops import accumulate, chain_log_density, running_sum
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers


def _logp(
    value: Symbolic, mean: Symbolic, previous: Symbolic, kept: Symbolic, variance: Symbolic
) -> Symbolic:
    return chain_log_density(value - mean, previous, kept, variance)[0][0]


def _random(
    mean: Floats,
    previous: Integers,
    kept: Floats,
    variance: Floats,
    rng: np.random.Generator,
    size: Any = None,
) -> Floats:
    return mean + running_sum(rng.normal(0, np.sqrt(variance)), previous, kept)


class NonCentred(Transform):  # type: ignore[misc]
    """Lets `pm.sample` move the chain's standardised steps, which it explores far better than the values."""

    name = "steps"
    ndim_supp = 1

    def backward(self, value: Symbolic, *inputs: Symbolic) -> Symbolic:
        mean, previous, kept, variance = inputs[-4:]
        return mean + accumulate(pt.sqrt(variance) * value, previous, kept)

    def forward(self, value: Symbolic, *inputs: Symbolic) -> Symbolic:
        mean, previous, kept, variance = inputs[-4:]
        return (value - mean - kept * (value - mean)[previous]) / pt.sqrt(variance)

    def log_jac_det(self, value: Symbolic, *inputs: Symbolic) -> Symbolic:
        return pt.log(inputs[-1]).sum() / 2


def chain(
    name: str, dim: str, mean: Symbolic, previous: Symbolic, kept: Symbolic, variance: Symbolic, centred: bool
) -> Symbolic:
    """`centred` leaves it without a transform, for a caller that brings its own."""
    return pm.CustomDist(
        name,
        mean,
        previous,
        kept,
        variance,
        logp=_logp,
        random=_random,
        support_point=lambda rv, size, mean, *_: mean,
        signature="(n),(n),(n),(n)->(n)",
        dims=dim,
        default_transform=None if centred else NonCentred(),
    )
