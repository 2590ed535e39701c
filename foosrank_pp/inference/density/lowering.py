"""From a PyTensor graph to `flat` operations. Whatever depends on the data alone is evaluated here, once."""

import threading
from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pytensor
from pymc.logprob.utils import CheckParameterValue
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.ops import TypeCastingOp
from pytensor.graph.basic import Constant
from pytensor.graph.op import HasInnerGraph
from pytensor.graph.traversal import toposort
from pytensor.raise_op import CheckAndRaise
from pytensor.scalar.basic import ScalarOp
from pytensor.tensor import basic, elemwise, subtensor
from pytensor.tensor.shape import Reshape, Shape, Shape_i, SpecifyShape

from foosrank_pp.inference.density.flat import Array, Builder
from foosrank_pp.inference.density.program import ELEMENTWISE, Program
from foosrank_pp.model.kernels import Kernel
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers

# These only move the entries of their first input about, so running them on its indices shows how.
_MOVES = (
    basic.Alloc, basic.ScalarFromTensor, basic.TensorFromScalar, elemwise.DimShuffle, Reshape,
    SpecifyShape, subtensor.AdvancedSubtensor, subtensor.Subtensor, CheckAndRaise, TypeCastingOp,
)  # fmt: skip
# A compiled PyTensor function keeps its inputs and outputs where every thread can overwrite them.
_one_at_a_time = threading.Lock()


class UnservedError(Exception):
    """The model cannot be turned into one smooth, compiled density. The message says why."""


class Moving(NamedTuple):
    """A value that depends on the position. Any other is a plain NumPy value."""

    array: Array
    shape: tuple[int, ...]


def _indices(shape: tuple[int, ...]) -> Integers:
    return np.arange(prod(shape)).reshape(shape)


def _shape(value: Any) -> tuple[int, ...]:
    return value.shape if isinstance(value, Moving) else np.shape(value)


def _performed(node: Any, inputs: Sequence[Any]) -> list[Any]:
    if isinstance(node.op, HasInnerGraph):
        with _one_at_a_time:
            return list(_compiled(node)(*inputs))
    storage: list[list[Any]] = [[None] for _ in node.outputs]
    node.op.perform(node, list(inputs), storage)
    return [cell[0] for cell in storage]


def _compiled(node: Any) -> Any:
    """A loop of PyTensor's is too slow to interpret."""
    if not hasattr(node.tag, "compiled"):
        inputs = [variable.type() for variable in node.inputs]
        node.tag.compiled = pytensor.function(
            inputs, node.op(*inputs, return_list=True), on_unused_input="ignore"
        )
    return node.tag.compiled


def _stand_in(shape: tuple[int, ...], dtype: str) -> Any:
    """A value that any operation accepts, from which to learn the shapes of its outputs."""
    if len(shape) > 1:
        return np.broadcast_to(np.eye(shape[-2], shape[-1], dtype=dtype), shape)
    return np.full(shape, "int" not in dtype, dtype)


def lowered(
    position: Symbolic, size: int, outputs: Sequence[Symbolic]
) -> tuple[Program, list[tuple[int, ...]]]:
    """The program that computes the outputs from a position of this size, and their shapes."""
    lowering, given = _Lowering(), Array("given", size)
    try:
        with np.errstate(all="ignore"):
            values = lowering.values({position: Moving(given, (size,))}, outputs)
    except Exception as error:  # A user's operation, or a new PyTensor's, can raise anything.
        raise UnservedError(f"its graph could not be compiled ({type(error).__name__}: {error})") from error
    shapes = [*map(_shape, values)]
    arrays = [lowering.whole(lowering.spread(v, s), prod(s)) for v, s in zip(values, shapes, strict=True)]
    return Program(given, arrays), shapes


class _Lowering(Builder):
    def values(self, known: dict[Symbolic, Any], outputs: Sequence[Symbolic]) -> list[Any]:
        def value(variable: Symbolic) -> Any:
            if variable not in known:
                return variable.data if isinstance(variable, Constant) else variable.get_value(borrow=True)
            return known[variable]

        for node in toposort(outputs):
            inputs = [*map(value, node.inputs)]
            if isinstance(node.op, OpFromGraph):
                found = self.values(
                    dict(zip(node.op.inner_inputs, inputs, strict=True)), node.op.inner_outputs
                )
            elif not any(isinstance(given, Moving) for given in inputs):
                found = _performed(node, inputs)
            else:
                found = self._lowered(node, *inputs) or self._called(node, inputs)
            known.update(zip(node.outputs, found, strict=True))
        return [*map(value, outputs)]

    def spread(self, value: Any, shape: tuple[int, ...]) -> Array:
        if not isinstance(value, Moving):
            return self.fixed(value if np.size(value) == 1 else np.broadcast_to(value, shape))
        if value.shape == shape or value.array.size == 1:
            return value.array
        return self.gather(value.array, np.broadcast_to(_indices(value.shape), shape).ravel())

    def _picked(self, source: Array, index: Any) -> list[Any]:
        index = np.asarray(index).astype(np.int64)
        return [Moving(self.gather(source, index.ravel()), index.shape) if index.size else 0.0 * index]

    def _lowered(self, node: Any, first: Any, *rest: Any) -> list[Any] | None:
        op = node.op
        if isinstance(op, elemwise.Elemwise | ScalarOp):
            return self._elementwise(getattr(op, "scalar_op", op), [first, *rest], node.outputs[0].dtype)
        if isinstance(op, Shape | Shape_i):
            return _performed(node, [np.broadcast_to(0.0, first.shape)])
        if isinstance(op, elemwise.CAReduce):
            return self._reduced(op, first)
        if isinstance(op, CheckParameterValue):
            failed = reduce(partial(self.map, "add"), [self.map("eq", self.spread(c, ()), 0.0) for c in rest])
            holds = not any(isinstance(condition, Moving) for condition in rest) and all(rest)
            checked = self.map("switch", failed, -np.inf, self.spread(first, _shape(first)))
            return [first if holds else Moving(checked, _shape(first))]
        if isinstance(op, basic.Join | basic.MakeVector):
            shapes = [_shape(part) for part in (first, *rest)]
            sizes = [*map(prod, shapes)]
            index = [
                end - size + _indices(s) for s, size, end in zip(shapes, sizes, np.cumsum(sizes), strict=True)
            ]
            source = self.joined([*map(self.spread, (first, *rest), shapes)], sizes)
            return self._picked(source, *_performed(node, index))
        increments = isinstance(op, subtensor.IncSubtensor | subtensor.AdvancedIncSubtensor)
        if any(isinstance(given, Moving) for given in rest[increments:]):
            return None
        if increments:
            return self._incremented(op, first, *rest)
        if isinstance(op, _MOVES):
            return self._picked(first.array, *_performed(node, [_indices(first.shape).astype(float), *rest]))
        return None

    def _elementwise(self, op: Any, inputs: list[Any], dtype: str) -> list[Any] | None:
        name, f = type(op).__name__.lower().replace("true", ""), self.map
        size = np.broadcast_shapes(*map(_shape, inputs))
        if name == "second" and not isinstance(inputs[1], Moving):
            return [np.broadcast_to(inputs[1], size)]
        if not prod(size):
            return [np.zeros(size, dtype)]
        x, *rest = arrays = [self.spread(given, size) for given in inputs]
        if dtype == "bool" and name in ("and", "or", "add", "invert"):
            found = f("eq", x, 0.0) if name == "invert" else f("mul" if name == "and" else "maximum", *arrays)
        elif name in ("add", "mul"):
            found = reduce(partial(f, name), arrays)
        elif name in ELEMENTWISE:
            found = f(name, *arrays)
        elif name in ("exp", "log", "log1p", "softplus", "sigmoid"):
            found = getattr(self, name)(x)
        elif name == "expm1":
            found = self.exp(x, less_one=True)
        elif name in ("second", "identity") or (name == "cast" and dtype == "float64"):
            found = arrays[-1]
        elif name == "sqr" or (name == "pow" and any(map(rest[0].equals, (1, 2, 3)))):
            found = reduce(partial(f, "mul"), [x] * int(rest[0].data[0] if rest else 2))
        elif name == "sign":
            found = f("sub", f("gt", x, 0.0), f("lt", x, 0.0))
        elif name == "clip":
            found = f("minimum", f("maximum", x, rest[0]), rest[1])
        else:
            return None
        return [found.data[0] + np.zeros(size, dtype) if found.equals(0) else Moving(found, size)]

    def _reduced(self, op: Any, value: Moving) -> list[Any] | None:
        name = type(op.scalar_op).__name__.lower()
        axes = range(len(value.shape)) if op.axis is None else op.axis
        kept = _indices(tuple(1 if axis in axes else size for axis, size in enumerate(value.shape)))
        scatter = partial(self.scatter, kept.size, index=np.broadcast_to(kept, value.shape).ravel())
        if name == "add":
            found = scatter(value.array)
        elif name == "and":
            found = self.map("eq", scatter(self.map("eq", value.array, 0.0)), 0.0)
        elif name == "maximum":
            found = scatter(value.array, kind="scatter_maximum")
        else:
            return None
        return [Moving(found, kept.squeeze(tuple(axes)).shape)]

    def _incremented(self, op: Any, target: Any, added: Any, *indices: Any) -> list[Any] | None:
        size = _shape(target)
        index = np.asarray(_indices(size)[subtensor.unflatten_index_variables(indices, op.idx_list)])
        once = op.set_instead_of_inc or getattr(op, "ignore_duplicates", False)
        if once and len(np.unique(index)) < index.size:
            return None
        before = self.spread(target, size)
        if op.set_instead_of_inc:
            before = self.map("switch", self.fixed(np.isin(_indices(size), index)), 0.0, before)
        scattered = self.scatter(prod(size), self.spread(added, index.shape), index.ravel())
        return [Moving(self.map("add", before, scattered), size)]

    def _called(self, node: Any, inputs: list[Any]) -> list[Any]:
        """A step in Python between the compiled loops."""
        op, moving = node.op, [given for given in inputs if isinstance(given, Moving)]
        if isinstance(op, Kernel):
            shapes = [_shape(inputs[0])] * len(node.outputs)
        elif isinstance(op, elemwise.Elemwise):
            shapes = [np.broadcast_shapes(*map(_shape, inputs))] * len(node.outputs)
        else:
            pairs = zip(inputs, node.inputs, strict=True)
            tried = [_stand_in(a.shape, b.dtype) if isinstance(a, Moving) else a for a, b in pairs]
            shapes = [*map(np.shape, _performed(node, tried))]

        def bind(*storage: Floats) -> Callable[[], Any]:
            views = iter(
                part.reshape(s) for part, s in zip(storage, [*map(_shape, moving), *shapes], strict=True)
            )
            given = [next(views) if isinstance(value, Moving) else value for value in inputs]
            outputs = list(views)
            if isinstance(op, Kernel):
                whole = [
                    a if isinstance(b, Moving) else np.array(a, order="C")
                    for a, b in zip(given, inputs, strict=True)
                ]
                return partial(op.function, *whole, *outputs)

            @np.errstate(all="ignore")
            def step() -> None:
                typed = [
                    np.asarray(part, v.dtype) if hasattr(v, "dtype") else part
                    for part, v in zip(given, node.inputs, strict=True)
                ]
                try:
                    results = _performed(node, typed)
                except (ValueError, IndexError) as error:
                    raise UnservedError(f"its {op} failed ({error})") from error
                for output, found in zip(outputs, results, strict=True):
                    if np.shape(found) != output.shape:
                        raise UnservedError(f"the size of its {op} depends on its variables")
                    output[...] = found

            return step

        arrays = [self.whole(value.array, prod(value.shape)) for value in moving]
        return [*map(Moving, self.call(bind, arrays, [*map(prod, shapes)]), shapes)]
