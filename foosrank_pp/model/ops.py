"""Our own operations: loops along chains, and quick forms of the two steps that dominate a gradient."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode

from foosrank_pp.model.kernels import Kernel
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import inline, jit
from foosrank_pp.support.logarithms import sum_of_logs


def interpreted(inputs: Sequence[Symbolic], outputs: Sequence[Symbolic]) -> Callable[..., list[Any]]:
    """A function that is not compiled, and so is ready at once."""
    function: Callable[..., list[Any]] = pytensor.function(
        list(inputs), list(outputs), mode=Mode("py", None), accept_inplace=True, on_unused_input="ignore"
    )
    return function


@jit
def running_sum(steps: Floats, previous: Integers, kept: Floats) -> Floats:
    """total[i] = steps[i] + kept[i] × total[previous[i]]. A run starts where `kept` is 0."""
    total = np.zeros(len(steps))
    for item in range(len(steps)):
        total[item] = steps[item] + kept[item] * total[previous[item]]
    return total


@jit
def _running_sum_transposed(totals: Floats, previous: Integers, kept: Floats) -> Floats:
    steps = np.zeros(len(totals))
    for item in range(len(totals) - 1, -1, -1):
        steps[item] += totals[item]
        steps[previous[item]] += kept[item] * steps[item]
    return steps


def _accumulate_pullback(
    inputs: Sequence[Symbolic], outputs: Sequence[Symbolic], bars: Sequence[Symbolic]
) -> dict[int, Symbolic]:
    steps = Kernel(_running_sum_transposed, (1,))(bars[0], *inputs[1:])
    return {0: steps, 2: steps * outputs[0][inputs[1]]}


accumulate = Kernel(running_sum, (1,), _accumulate_pullback)


@jit
def _chain_log_density(
    values: Floats, previous: Integers, kept: Floats, variance: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Σ ln Normal(values[i]; kept[i] × values[previous[i]], variance[i]), then its three gradients."""
    size, squares = len(values), 0.0
    by_value, by_kept, by_variance = np.empty(size), np.empty(size), np.empty(size)
    for node in range(size):
        parent, precision = np.uint64(previous[node]), 1 / variance[node]
        step = values[node] - kept[node] * values[parent]
        pull = step * precision
        squares += step * pull
        by_value[node] = -pull
        by_value[parent] += kept[node] * pull
        by_kept[node], by_variance[node] = pull * values[parent], (pull * pull - precision) / 2
    density = -(squares + sum_of_logs(variance) + size * np.log(2 * np.pi)) / 2
    return np.full(1, density), by_value, by_kept, by_variance


chain_log_density = Kernel(
    _chain_log_density,
    (1, 1, 1, 1),
    lambda _, outputs, bars: {
        at: bars[0][0] * slope for at, slope in zip((0, 2, 3), outputs[1:], strict=True)
    },
)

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
