"""Numba functions as PyTensor operations."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import DisconnectedType, grad_undefined
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.link.numba.dispatch.basic import register_funcify_and_cache_key

from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.jit_cache import code_fingerprint

type Pullback = Callable[[Sequence[Symbolic], Sequence[Symbolic], Sequence[Symbolic]], dict[int, Symbolic]]
"""(inputs, outputs, their cotangents) to the cotangents of the differentiable inputs, by position."""


class Kernel(Op):  # type: ignore[misc]
    """`function` returns new float arrays with the given numbers of dimensions."""

    __props__ = ("name",)

    def __init__(
        self, function: Callable[..., Any], ranks: tuple[int, ...], pull: Pullback | None = None
    ) -> None:
        self.function, self.ranks, self.pull, self.name = function, ranks, pull, function.__name__

    @property
    def fingerprint(self) -> str:
        # Cached code names the module that it came from, and fails to load once that has moved.
        return code_fingerprint(self.function) + self.function.__module__.replace(".", "_")

    def make_node(self, *inputs: Any) -> Any:
        outputs = [pt.tensor(dtype="float64", shape=(None,) * rank) for rank in self.ranks]
        return Apply(self, [pt.as_tensor(value) for value in inputs], outputs)

    def perform(self, node: Any, inputs: Sequence[Any], storage: Sequence[list[Any]]) -> None:
        results = self.function(*map(np.ascontiguousarray, inputs))
        for cell, result in zip(storage, results if len(storage) > 1 else [results], strict=True):
            cell[0] = result

    def pullback(
        self, inputs: Sequence[Symbolic], outputs: Sequence[Symbolic], cotangents: Sequence[Symbolic]
    ) -> Any:
        given = [
            pt.zeros_like(output) if isinstance(cotangent.type, DisconnectedType) else cotangent
            for output, cotangent in zip(outputs, cotangents, strict=True)
        ]
        found = self.pull(inputs, outputs, given) if self.pull else {}
        return [found[i] if i in found else grad_undefined(self, i, value) for i, value in enumerate(inputs)]


def _compiled_kernel(op: Kernel, **_: Any) -> tuple[Callable[..., Any], str]:
    return getattr(op.function, "dispatcher", op.function), op.fingerprint


register_funcify_and_cache_key(Kernel)(_compiled_kernel)
