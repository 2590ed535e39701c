"""A Gaussian chain as one PyMC variable: each node's deviation is Normal(kept × the previous one's,
variance)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pymc.logprob.transforms import Transform

from foosrank_pp.model.kernels import Kernel
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import in_place


@in_place
def _forward(steps: Floats, previous: Integers, kept: Floats, totals: Floats) -> None:
    for item in range(len(steps)):
        totals[item] = steps[item] + (kept[item] * totals[previous[item]] if kept[item] else 0.0)


@in_place
def _backward(totals: Floats, previous: Integers, kept: Floats, steps: Floats) -> None:
    for item in range(len(totals)):
        steps[item] = totals[item]
    for item in range(len(totals) - 1, -1, -1):
        steps[previous[item]] += kept[item] * steps[item]


def _pull(
    inputs: Sequence[Symbolic], outputs: Sequence[Symbolic], bars: Sequence[Symbolic]
) -> dict[int, Symbolic]:
    steps = Kernel(_backward, 1)(bars[0], *inputs[1:])
    return {0: steps, 2: steps * outputs[0][inputs[1]]}


accumulate = Kernel(_forward, 1, _pull)


def running_sum(steps: Floats, previous: Integers, kept: Floats) -> Floats:
    """total[i] = steps[i] + kept[i] × total[previous[i]], as `accumulate` declares. A run starts where `kept`
    is 0."""
    _forward(steps, previous, kept, totals := np.empty(len(steps)))
    return totals


def _logp(
    value: Symbolic, mean: Symbolic, previous: Symbolic, kept: Symbolic, variance: Symbolic
) -> Symbolic:
    deviation = value - mean
    step = deviation - kept * deviation[previous]
    return -pt.sum(step**2 / variance + pt.log(2 * np.pi * variance)) / 2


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
