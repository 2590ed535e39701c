"""Turn a PyTensor log density into machine code that any log of the same model can use.

Whatever depends on the data alone is evaluated once, and the code reaches it through a table of addresses
and shapes. So the code holds no data and no sizes, and a later process finds it on disk. Every model's code
also has the same signature, so a sampler that is compiled once can call any of them.
"""

import hashlib
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pymc
import pytensor
import pytensor.tensor as pt
from numba import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic
from pytensor.compile.mode import Mode, get_mode
from pytensor.gradient import NullTypeGradError
from pytensor.graph.basic import Constant
from pytensor.graph.replace import clone_replace
from pytensor.graph.traversal import toposort
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.linker import NumbaLinker

from foosrank_pp.inference.mcmc.fingerprints import fingerprint
from foosrank_pp.model.ops import interpreted
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit
from foosrank_pp.support.jit_cache import code_fingerprint, with_disk_cache

_VECTOR = types.float64[::1]
_SIGNATURE = types.Tuple((types.float64, types.int64))(_VECTOR, _VECTOR, _VECTOR, types.int64[::1])
_TOOLS = (pytensor.__version__, pymc.__version__, hashlib.sha256(Path(__file__).read_bytes()).hexdigest())

_compiled: dict[str, Any] = {}
_lock = threading.RLock()


class UnservedError(Exception):
    """The model cannot be turned into one smooth, compiled density. The message says why."""


def require_continuous(model: Any) -> None:
    if discrete := [variable.name for variable in model.discrete_value_vars]:
        raise UnservedError(f"{discrete[0]!r} is discrete")


@dataclass(frozen=True, eq=False)
class Density:
    function: Any
    """(position, gradient, record, table) to the log density and the length of a record.

    It fills `gradient`, and `record` too unless that is empty: each variable's shape, then its values.
    """
    table: Integers
    arrays: list[Any]
    """What the table points to, held here to keep it alive."""

    def called_from(self, loop: Any, *arguments: Any) -> Callable[..., Any]:
        """The jitted `loop(function, table, *arguments)`, compiled for all densities and not for this one."""
        kinds = types.FunctionType(_SIGNATURE), *map(numba.typeof, (self.table, *arguments))
        entry = loop.compile(kinds)
        return lambda *given: entry(self.function, self.table, *given)


def double_precision() -> AbstractContextManager[Any]:
    """Declare and compile within this: under a user's `floatX=float32`, energies would be mere rounding."""
    flags: AbstractContextManager[Any] = pytensor.config.change_flags(floatX="float64")
    return flags


def evaluate(outputs: Sequence[Symbolic]) -> list[Any]:
    """The values of graphs without free inputs, with no compiling."""
    return interpreted([], outputs)()


def _data_parts(position: Symbolic, outputs: list[Symbolic]) -> list[Symbolic]:
    """The largest subgraphs that depend on data but not on the position."""
    moving, fixed = {position}, set()
    parts: dict[Symbolic, None] = {}

    def is_fixed(variable: Symbolic) -> bool:
        return isinstance(variable, Constant) or variable in fixed

    for node in toposort(outputs):
        if all(map(is_fixed, node.inputs)):
            fixed.update(node.outputs)
        elif any(v in moving for v in node.inputs) or not isinstance(node.outputs[0].type, pt.TensorType):
            moving.update(node.outputs)
            parts |= {v: None for v in node.inputs if v not in moving and not is_fixed(v)}
    return list(parts | {v: None for v in outputs if v not in moving and not is_fixed(v)})


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(typing_context: Any, address: Any) -> Any:
    def convert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), convert


@jit
def _write(record: Floats, offset: int, values: Floats) -> int:
    if len(record):
        for item, value in enumerate(values.flat):
            record[offset + item] = value
    return offset + values.size


def _source(data: Sequence[Symbolic], variables: Sequence[Symbolic]) -> str:
    arrays, column = [], 0
    for array in data:
        shape = "".join(f"table[{column + 1 + axis}], " for axis in range(array.ndim))
        arrays.append(
            f"carray(pointer(table[{column}]), ({shape}), np.{array.dtype.replace('bool', 'bool_')})"
        )
        column += 1 + array.ndim
    names = "".join(f"v{i}, " for i in range(len(variables)))
    lines = [
        f"logp, slope, {names}= graph(position, {', '.join(arrays)})",
        "write(gradient, 0, slope)",
        "end = 0",
    ]
    for i, variable in enumerate(variables):
        for axis in range(variable.ndim):
            lines += [f"if len(record): record[end] = v{i}.shape[{axis}]", "end += 1"]
        lines.append(f"end = write(record, end, v{i})")
    return "\n    ".join(["def density(position, gradient, record, table):", *lines, "return logp[()], end"])


class _InliningLinker(NumbaLinker):  # type: ignore[misc]
    """Leaves the graph to be compiled inside its caller, which saves optimising all of it twice."""

    def jit_compile(self, fn_and_cache: tuple[Any, str | None]) -> Any:
        graph = fn_and_cache[0].py_func
        # Python passes more arguments than this as one tuple, which numba cannot inline.
        return numba.njit(inline="always" if graph.__code__.co_argcount <= 30 else "never")(graph)


def _machine_code(inputs: list[Symbolic], outputs: list[Symbolic]) -> Any:
    graph_name = fingerprint(inputs, outputs)
    key = (
        graph_name
        and hashlib.sha256(repr((graph_name, _TOOLS, code_fingerprint(_write))).encode()).hexdigest()
    )
    if key in _compiled:
        return _compiled[key]
    scope = {"__name__": __name__, "np": np, "carray": numba.carray, "pointer": _pointer, "write": _write}
    python = compile_numba_function_src(_source(inputs[1:], outputs[2:]), "density", scope, cache_key=key)
    function = numba.njit(nogil=True)(python)
    if key:
        with_disk_cache(function)
    if stored := function._cache.load_overload(_SIGNATURE, function.targetctx):
        function.add_overload(stored)
    else:
        rewrites = get_mode("NUMBA").including("local_check_parameter_to_ninf_switch").provided_optimizer
        # Fast math would round fresh and cached code differently, so that one seed gave two results.
        with (
            pytensor.config.change_flags(numba__fastmath=False, numba__cache=False),
            warnings.catch_warnings(),
        ):
            # This only says that a long formula takes two loops.
            warnings.filterwarnings("ignore", "Loop fusion failed")
            mode = Mode(_InliningLinker(), rewrites)
            made = pytensor.function(inputs, outputs, mode=mode, on_unused_input="ignore")
            scope["graph"] = made.vm.jit_fn
            function.compile(_SIGNATURE)
    function.disable_compile()
    if key:
        _compiled[key] = function
    return function


def compile_density(
    position: Symbolic, logp: Symbolic, variables: Sequence[Symbolic]
) -> Callable[[], Density]:
    """Returns a function that binds the compiled code to the data as they then stand."""
    parts = _data_parts(position, [logp, *variables])
    data = interpreted([], parts)
    inputs = [position, *(part.type() for part in parts)]
    logp, *values = clone_replace([logp, *variables], dict(zip(parts, inputs[1:], strict=True)))
    with _lock, double_precision():
        try:
            function = _machine_code(inputs, [logp, pt.grad(logp, position), *values])
        except (NotImplementedError, NullTypeGradError, NumbaError) as error:
            raise UnservedError(
                f"it could not be compiled with its gradient ({type(error).__name__})"
            ) from error

    def bind() -> Density:
        arrays = [np.array(value, part.dtype, order="C") for value, part in zip(data(), parts, strict=True)]
        table = [entry for array in arrays for entry in (array.ctypes.data, *array.shape)]
        return Density(function, np.array(table, np.int64), arrays)

    return bind
