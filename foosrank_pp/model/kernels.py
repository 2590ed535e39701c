"""Numba loops as PyTensor operations, and graphs run without compiling."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from pytensor.gradient import DisconnectedType, grad_undefined
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.link.numba.dispatch import numba_funcify

from foosrank_pp.model.symbols import Symbolic

type Pullback = Callable[[Sequence[Symbolic], Sequence[Symbolic], Sequence[Symbolic]], dict[int, Symbolic]]
"""(inputs, outputs, their cotangents) to the cotangents of the differentiable inputs, by position."""


def interpreted(inputs: Sequence[Symbolic], outputs: Sequence[Symbolic]) -> Callable[..., list[Any]]:
    """A function that is not compiled, and so is ready at once."""
    # The inner graph of a loop would otherwise go to the C compiler.
    with pytensor.config.change_flags(cxx=""):
        function: Callable[..., list[Any]] = pytensor.function(
            list(inputs), list(outputs), mode=Mode("py", None), accept_inplace=True, on_unused_input="ignore"
        )
    return function


class Kernel(Op):  # type: ignore[misc]
    """`function(*inputs, *outputs)` fills so many `outputs`: vectors as long as its first input."""

    __props__ = ("name",)

    def __init__(self, function: Callable[..., Any], outputs: int, pull: Pullback | None = None) -> None:
        self.function, self.outputs, self.pull, self.name = function, outputs, pull, function.__name__

    def make_node(self, *inputs: Any) -> Any:
        return Apply(self, [*map(pt.as_tensor, inputs)], [pt.dvector() for _ in range(self.outputs)])

    def perform(self, node: Any, inputs: Sequence[Any], storage: Sequence[list[Any]]) -> None:
        outputs = np.zeros((self.outputs, len(inputs[0])))
        self.function(*(np.array(value, order="C") for value in inputs), *outputs)
        for cell, output in zip(storage, outputs, strict=True):
            cell[0] = output

    def pullback(
        self, inputs: Sequence[Symbolic], outputs: Sequence[Symbolic], cotangents: Sequence[Symbolic]
    ) -> Any:
        given = [
            pt.zeros_like(output) if isinstance(cotangent.type, DisconnectedType) else cotangent
            for output, cotangent in zip(outputs, cotangents, strict=True)
        ]
        found = self.pull(inputs, outputs, given) if self.pull else {}
        return [found[i] if i in found else grad_undefined(self, i, value) for i, value in enumerate(inputs)]


@numba_funcify.register(Kernel)  # type: ignore[untyped-decorator]
def _for_pymc(op: Kernel, **_: Any) -> Any:
    """The kernels of a declared model have three inputs and one output."""
    fill = op.function.dispatcher  # type: ignore[attr-defined]

    def run(values: Any, previous: Any, kept: Any) -> Any:
        output = np.zeros(len(values))
        fill(values, previous, kept, output)
        return output

    return numba.njit(run)
