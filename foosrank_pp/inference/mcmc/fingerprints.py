"""A name for a graph that is the same in every process, by which its compiled code is found on disk."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Constant
from pytensor.graph.op import HasInnerGraph, Op
from pytensor.graph.traversal import toposort
from pytensor.graph.type import Type
from pytensor.scalar.basic import ScalarOp

from foosrank_pp.model.kernels import Kernel
from foosrank_pp.model.symbols import Symbolic


class _UnknownError(Exception):
    """Something in the graph might change its meaning without changing its description."""


def _described(part: Any) -> Any:
    match part:
        case None | bool() | int() | float() | str():
            return part
        case np.ndarray() | np.generic() if part.dtype != object:
            return part.dtype.str, part.shape, hashlib.sha256(part.tobytes()).hexdigest()
        case tuple() | list():
            return [_described(item) for item in part]
        case slice():
            return "slice", _described((part.start, part.stop, part.step))
        case Mapping():
            return _described(sorted(part.items()))
        case type() if part.__module__.split(".")[0] in ("builtins", "pytensor", "pymc"):
            return part.__module__, part.__qualname__
        case Kernel():
            return part.fingerprint, part.ranks
        case OpFromGraph() if inner := fingerprint(part.inner_inputs, part.inner_outputs):
            return _described(type(part)), inner
        case HasInnerGraph():
            raise _UnknownError
        case Op() | Type() if isinstance(part, ScalarOp) or hasattr(part, "__props__"):
            return _described([type(part), [getattr(part, name) for name in getattr(part, "__props__", ())]])
    raise _UnknownError


def fingerprint(inputs: Sequence[Symbolic], outputs: Sequence[Symbolic]) -> str | None:
    """None for a graph with a loop or somebody's own operation, which is then compiled every time."""
    place = {variable: index for index, variable in enumerate(inputs)}

    def named(variable: Symbolic) -> Any:
        if isinstance(variable, Constant):
            return repr(variable.type), _described(variable.data)
        return place[variable]

    try:
        lines: list[Any] = [repr(variable.type) for variable in inputs]
        for node in toposort(outputs):
            lines.append(
                (_described(node.op), [*map(named, node.inputs)], [repr(v.type) for v in node.outputs])
            )
            for output in node.outputs:
                place[output] = len(place)
        lines += map(named, outputs)
    except _UnknownError:
        return None
    return hashlib.sha256(repr(lines).encode()).hexdigest()
