"""Operations on flat arrays of doubles, simplified as they are made. An array of one entry broadcasts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from foosrank_pp.support.arrays import Integers

type Index = range | Integers
type Operand = Array | float

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10


@dataclass(frozen=True, eq=False)
class Array:
    """By `kind`, `data` is the values of a "fixed" one or a "number", a "gather"'s index, a scatter's index
    for each input, or the function that fills the `outputs` of a "call". Any other kind is elementwise."""

    kind: str
    size: int
    inputs: tuple["Array", ...] = ()
    data: Any = None

    def equals(self, number: float) -> bool:
        return self.kind in ("fixed", "number") and self.size == 1 and bool(self.data == number)


def _compact(index: Integers) -> Index:
    first = int(index[0]) if len(index) else 0
    run = range(first, first + len(index))
    return run if np.array_equal(index, np.arange(run.start, run.stop)) else index


class Builder:
    """It makes each distinct operation once."""

    def __init__(self) -> None:
        self._made: dict[Any, Array] = {}

    def _once(self, key: Any, array: Array) -> Array:
        return self._made.setdefault((array.kind, array.inputs, key), array)

    def fixed(self, values: Any) -> Array:
        values = np.array(values, float).ravel()
        values = values[:1].copy() if (values == values[:1]).all() else values
        return self._once(values.tobytes(), Array("fixed", len(values), data=values))

    def map(self, kind: str, *operands: Operand) -> Array:
        inputs = tuple(
            part if isinstance(part, Array) else self._once(part, Array("number", 1, data=part))
            for part in operands
        )
        size = min(part.size for part in inputs) and max(part.size for part in inputs)
        return self._simplified(kind, *inputs) or self._once(None, Array(kind, size, inputs))

    def _simplified(self, kind: str, a: Array, *rest: Array) -> Array | None:
        if kind == "switch" and a.kind == "fixed" and a.size == 1:
            return rest[a.equals(0)]
        if kind not in ("add", "sub", "mul", "div"):
            return None
        (b,) = rest
        if kind == "add" and a.kind == b.kind == "scatter_add" and a.size == b.size > 1:
            return Array(a.kind, a.size, a.inputs + b.inputs, a.data + b.data)
        for one, other in [(b, a), (a, b)][: 2 if kind in ("add", "mul") else 1]:
            if one.equals(0 if kind in ("add", "sub") else 1):
                return other
        # The branch of a switch that is not taken may have no slope. As in PyTensor, its zero stays zero.
        for one, other in [(a, b), (b, a)][: {"mul": 2, "div": 1}.get(kind, 0)]:
            if one.equals(0):
                return one
            if one.kind == "switch" and any(branch.equals(0) for branch in one.inputs[1:]):
                return self.map("switch", one.inputs[0], *(self.map(kind, x, other) for x in one.inputs[1:]))
        return None

    def gather(self, source: Array, index: Integers) -> Array:
        if source.size == 1:
            return source
        found = _compact(index[:1] if (index == index[:1]).all() else index)
        if isinstance(found, range) and len(found) == source.size:
            return source
        key = found if isinstance(found, range) else found.tobytes()
        return self._once(key, Array("gather", len(found), (source,), found))

    def scatter(self, size: int, source: Array, index: Integers, kind: str = "scatter_add") -> Array:
        """The sum, or the largest, of the entries that `index` sends to each place."""
        found = _compact(index)
        if isinstance(found, range) and len(found) == size:
            return source
        if kind == "scatter_add" and (source.equals(0) or not len(index)):
            return self.fixed(0)
        return Array(kind, size, (source,), (found,))

    def joined(self, parts: Sequence[Array], sizes: Sequence[int]) -> Array:
        ends = np.cumsum(sizes)
        placed = (
            self.scatter(int(ends[-1]), part, np.arange(end - size, end))
            for part, size, end in zip(parts, sizes, ends, strict=True)
        )
        return reduce(lambda a, b: self.map("add", a, b), placed)

    def whole(self, source: Array, size: int) -> Array:
        """With every entry written out."""
        return source if source.size == size else Array("scatter_add", size, (source,), (range(size),))

    def call(self, bind: Callable[..., Any], inputs: Sequence[Array], sizes: Sequence[int]) -> list[Array]:
        """`bind(*inputs, *outputs)` is given their storage, and returns the function that fills the
        outputs."""
        ends = np.cumsum(sizes).tolist()
        parts = [range(end - size, end) for size, end in zip(sizes, ends, strict=True)]
        called = Array("call", ends[-1], tuple(inputs), (bind, parts))
        return [Array("gather", len(part), (called,), part) for part in parts]

    # Series, unlike the C library's exp and log, run on vector registers.

    def _polynomial(self, coefficients: Sequence[float], x: Array) -> Array:
        """Lowest power first, by Estrin's scheme, whose steps do not wait for each other."""
        terms: list[Any] = list(coefficients)
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            terms = [self.map("fma", high, x, low) for low, high in pairs] + terms[len(terms) // 2 * 2 :]
            x = self.map("mul", x, x)
        found: Array = terms[0]
        return found

    def exp(self, x: Array, less_one: bool = False) -> Array:
        f = self.map
        x = f("switch", f("lt", x, -746.0), -746.0, f("switch", f("gt", x, 710.0), 710.0, x))
        doublings = f("rint", f("mul", x, math.log2(math.e)))
        rest = f("fma", doublings, -_LN2_LOW, f("fma", doublings, -_LN2_HIGH, x))
        small = f("mul", rest, self._polynomial([1 / math.factorial(k) for k in range(1, 14)], rest))
        # Two factors reach the ends of the doubles' range, where one would not.
        half = f("rint", f("mul", doublings, 0.5))
        value = f(
            "mul", f("mul", f("add", small, 1.0), f("two_to", half)), f("two_to", f("sub", doublings, half))
        )
        return f("switch", doublings, f("sub", value, 1.0), small) if less_one else value

    def _twice_atanh(self, x: Array, terms: int) -> Array:
        series = self._polynomial([2 / (2 * k + 1) for k in range(terms)], self.map("mul", x, x))
        return self.map("mul", x, series)

    def log(self, x: Array) -> Array:
        f = self.map
        tiny = f("lt", x, 1e-300)
        scaled = f("mul", x, f("switch", tiny, 2.0**64, 1.0))
        high = f("gt", mantissa := f("mantissa", scaled), math.sqrt(2))
        near = f("switch", high, 2.0, 1.0)
        exponent = f("add", f("exponent", scaled), f("switch", tiny, f("sub", high, 64.0), high))
        ratio = f("div", f("sub", mantissa, near), f("add", mantissa, near))
        value = f(
            "switch", f("lt", x, math.inf), f("fma", exponent, math.log(2), self._twice_atanh(ratio, 10)), x
        )
        return f("switch", f("gt", x, 0.0), value, f("switch", x, math.nan, -math.inf))

    def log1p(self, x: Array) -> Array:
        f, rounded = self.map, self.map("add", x, 1.0)
        lost = f("sub", x, f("sub", rounded, 1.0))
        return f(
            "add", self.log(rounded), f("switch", f("lt", f("abs", x), 1.0), f("div", lost, rounded), 0.0)
        )

    def softplus(self, x: Array) -> Array:
        f, small = self.map, self.exp(self.map("neg", self.map("abs", x)))
        return f("add", f("maximum", x, 0.0), self._twice_atanh(f("div", small, f("add", small, 2.0)), 16))

    def sigmoid(self, x: Array) -> Array:
        f, small = self.map, self.exp(self.map("neg", self.map("abs", x)))
        return f("div", f("switch", f("gt", x, 0.0), 1.0, small), f("add", small, 1.0))
