"""Quick operations for the two steps that dominate a gradient. Only our own declarations use them."""

import math

import numpy as np
import pytensor.tensor as pt

from foosrank_pp.backend.kernels import Kernel, Symbolic
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import inline, jit

_EXP_SERIES = np.array([1 / math.factorial(power) for power in range(13, -1, -1)])
_ATANH_SERIES = 2 / np.arange(27.0, 0, -2)


@inline
def _polynomial(coefficients: Floats, at: float) -> float:
    """Fourteen terms, highest first, as odd and even halves that do not wait for each other."""
    odd, even = 0.0, 0.0
    for term in range(7):
        odd = odd * (at * at) + coefficients[2 * term]
        even = even * (at * at) + coefficients[2 * term + 1]
    return odd * at + even


@jit
def _softplus(x: Floats) -> tuple[Floats, Floats]:
    """ln(1 + eˣ) and its slope. Series, unlike the C library's exp and log, run on vector registers."""
    value, slope = np.empty(len(x)), np.empty(len(x))
    # Three short loops overlap their iterations better than one long one.
    for item in range(len(x)):
        exponent = max(-abs(x[item]), -700.0)
        halvings = np.int32(0.5 - exponent * math.log2(math.e))
        power = np.int64((1023 - halvings) << 52).view(np.float64)
        value[item] = power * _polynomial(_EXP_SERIES, exponent + halvings * math.log(2))
    for item in range(len(x)):
        small = value[item]
        both = 1 / ((1 + small) * (2 + small))
        value[item] = small * (1 + small) * both
        slope[item] = (1.0 if x[item] > 0 else small) * (2 + small) * both
    for item in range(len(x)):
        ratio = value[item]
        value[item] = (x[item] + abs(x[item])) / 2 + ratio * _polynomial(_ATANH_SERIES, ratio * ratio)
    return value, slope


@jit
def _sparse_product(
    values: Floats, weights: Floats, sources: Integers, targets: Integers, size: Integers
) -> Floats:
    total = np.zeros(size[0])
    for item in range(len(weights)):
        total[targets[item]] += weights[item] * values[sources[item]]
    return total


_softplus_op = Kernel(_softplus, (1, 1), lambda _, outputs, bars: {0: bars[0] * outputs[1]})
_product_op: Kernel = Kernel(
    _sparse_product,
    (1,),
    lambda inputs, _, bars: {0: _product_op(bars[0], inputs[1], inputs[3], inputs[2], inputs[0].shape)},
)


def softplus(x: Symbolic) -> Symbolic:
    """ln(1 + eˣ). PyMC also calls a log probability on batches, and on a single game."""
    return _softplus_op(x)[0] if x.type.broadcastable == (False,) else pt.softplus(x)


def sparse_product(
    weights: Symbolic, rows: Symbolic, columns: Symbolic, values: Symbolic, size: Symbolic
) -> Symbolic:
    """A matrix with `size` rows, given by its entries, times `values`. No index may be negative."""
    return _product_op(values, weights, pt.cast(columns, "uint32"), pt.cast(rows, "uint32"), pt.stack([size]))
