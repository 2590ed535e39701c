"""`flat` operations as machine code: they are fused into loops, which LLVM vectorises."""

import ctypes
import struct
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from graphlib import TopologicalSorter
from itertools import groupby
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np

from foosrank_pp.inference.density.flat import Array, Index
from foosrank_pp.support.arrays import Floats

_ROUNDING = 2.0**52
_COMPARISONS = {"lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge", "eq": "oeq", "neq": "une"}
_DECLARATIONS = """
declare double @llvm.sqrt.f64(double)
declare double @llvm.fabs.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.fmuladd.f64(double, double, double)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
"""


def _literal(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex().upper()


_BITS = "{r}.b = bitcast double {0} to i64\n"
ELEMENTWISE = {
    **{name: f"{{r}} = f{name} double {{0}}, {{1}}" for name in ("add", "sub", "mul", "div")},
    **{
        name: f"{{r}}.c = fcmp {test} double {{0}}, {{1}}\n{{r}} = select i1 {{r}}.c, double 1.0, double 0.0"
        for name, test in _COMPARISONS.items()
    },
    "neg": "{r} = fneg double {0}",
    "abs": "{r} = call double @llvm.fabs.f64(double {0})",
    "sqrt": "{r} = call double @llvm.sqrt.f64(double {0})",
    "rint": "{r} = call double @llvm.rint.f64(double {0})",
    "fma": "{r} = call double @llvm.fmuladd.f64(double {0}, double {1}, double {2})",
    "switch": "{r}.c = fcmp une double {0}, 0.0\n{r} = select i1 {r}.c, double {1}, double {2}",
    "maximum": "{r}.c = fcmp olt double {0}, {1}\n{r} = select i1 {r}.c, double {1}, double {0}",
    "minimum": "{r}.c = fcmp ogt double {0}, {1}\n{r} = select i1 {r}.c, double {1}, double {0}",
    # Adding 2⁵² leaves a whole number in a double's lowest bits.
    "two_to": f"{{r}}.a = fadd double {{0}}, {_literal(_ROUNDING + 1023)}\n"
    "{r}.b = bitcast double {r}.a to i64\n{r}.s = shl i64 {r}.b, 52\n{r} = bitcast i64 {r}.s to double",
    "exponent": _BITS + f"{{r}}.s = lshr i64 {{r}}.b, 52\n{{r}}.o = or i64 {{r}}.s, {1075 << 52}\n"
    f"{{r}}.f = bitcast i64 {{r}}.o to double\n{{r}} = fsub double {{r}}.f, {_literal(_ROUNDING + 1023)}",
    "mantissa": _BITS + f"{{r}}.s = and i64 {{r}}.b, {2**52 - 1}\n{{r}}.o = or i64 {{r}}.s, {1023 << 52}\n"
    "{r} = bitcast i64 {r}.o to double",
}
"""In LLVM's language: the result `r` from the operands."""

# Only sums may be reordered, which they must be to be vectorised.
_SCATTERS = {"scatter_add": "{r} = fadd reassoc double {0}, {1}", "scatter_maximum": ELEMENTWISE["maximum"]}


class _Loop(NamedTuple):
    stage: int
    size: int
    irregular: bool = False
    """It writes to scattered places, which keeps a loop from being vectorised."""


def _is_view(array: Array) -> bool:
    return array.kind == "gather" and isinstance(array.data, range)


class _Plan:
    """Each operation joins the earliest loop of its size in which its inputs can be read."""

    def __init__(self, outputs: Sequence[Array]) -> None:
        graph, waiting = {}, list(outputs)
        while waiting:
            if (array := waiting.pop()) not in graph:
                graph[array] = array.inputs
                waiting += array.inputs
        self.order = list(TopologicalSorter(graph).static_order())
        self.loop: dict[Array, _Loop] = {}
        self.ready: dict[Array, int] = {}
        """The stage from which all of an array can be read."""
        self.scatters: dict[_Loop, list[tuple[Array, Array, Index]]] = defaultdict(list)
        self._readers: dict[Array, set[_Loop | None]] = defaultdict(set, {array: {None} for array in outputs})
        for array in self.order:
            self._place(array)
        for array in reversed(self.order):
            self._read_inputs(array)

    def _earliest(self, inputs: Sequence[Array], size: int) -> int:
        return max(self.ready[part] - (part in self.loop and part.size == size) for part in inputs)

    def _place(self, array: Array) -> None:
        stage = max((self.ready[part] for part in array.inputs), default=0)
        if array.kind in _SCATTERS:
            stage = 0
            for source, index in zip(array.inputs, array.data, strict=True):
                irregular = array.size > 1 and not isinstance(index, range)
                start = self.ready[source] if irregular else self._earliest([source], len(index))
                self.scatters[loop := _Loop(start, len(index), irregular)].append((array, source, index))
                self._readers[source].add(loop)
                stage = max(stage, start)
        elif array.kind in ELEMENTWISE:
            stage = self._earliest(array.inputs, array.size)
        if array.kind in ELEMENTWISE or (array.kind == "gather" and not _is_view(array)):
            self.loop[array] = _Loop(stage, array.size)
        self.ready[array] = stage + (bool(array.inputs) and not _is_view(array))

    def _read_inputs(self, array: Array) -> None:
        """A quick operation with one reader moves to that reader's loop, and so is never stored."""
        reader, *others = self._readers[array]
        quick = array.kind in ("gather", "add", "sub", "mul", "neg") or not (reader and reader.irregular)
        if array in self.loop and reader and not others and reader.size == array.size and quick:
            self.loop[array] = reader
        for part in array.inputs * (array.kind not in _SCATTERS):
            self._readers[part].add(None if array.kind == "gather" else self.loop.get(array))

    def steps(self) -> list[Any]:
        """The loops and the calls, in the order in which they run."""
        loops = [(loop.stage, loop) for loop in sorted({*self.loop.values(), *self.scatters})]
        calls = [(self.ready[array] - 0.5, array) for array in self.order if array.kind == "call"]
        return [step for _, step in sorted([*loops, *calls], key=lambda staged: staged[0])]

    def is_stored(self, array: Array) -> bool:
        if array in self.loop:
            return self._readers[array] != {self.loop[array]}
        return array.kind != "number" and not _is_view(array)


class _Writer:
    """One loop as a function of the arrays that it touches, which LLVM may then take to be distinct."""

    def __init__(self, plan: _Plan, loop: _Loop) -> None:
        self._loop, self._lines, self._names = loop, list[str](), dict[Array, str]()
        self.arrays: dict[Array, str] = {}
        self.name = "loop" + "_".join(map(str, loop))
        for array in (array for array in plan.order if plan.loop.get(array) == loop):
            if array.kind == "gather":
                self._names[array] = self._load(self._address(array.inputs[0], self._entry(array.data)))
            else:
                self._names[array] = self._emit(ELEMENTWISE[array.kind], *map(self._value, array.inputs))
            if plan.is_stored(array):
                self._emit("store double {0}, ptr {1}", self._names[array], self._address(array, "%i"))
        for target, source, index in plan.scatters.get(loop, ()):
            place = self._address(target, self._entry(index) if target.size > 1 else "0")
            total = self._emit(_SCATTERS[target.kind], self._load(place), self._value(source))
            self._emit("store double {0}, ptr {1}", total, place)

    def _emit(self, template: str, *operands: Any) -> str:
        self._lines.append(template.format(*operands, r=(name := f"%v{len(self._lines)}")))
        return name

    def _load(self, address: str) -> str:
        return self._emit("{r} = load double, ptr {0}", address)

    def _address(self, array: Array, entry: str, kind: str = "double") -> str:
        while _is_view(array):
            array, entry = array.inputs[0], self._emit("{r} = add nsw i64 {0}, {1}", entry, array.data.start)
        argument = self.arrays.setdefault(array, f"%a{len(self.arrays)}")
        return self._emit("{r} = getelementptr inbounds {0}, ptr {1}, i64 {2}", kind, argument, entry)

    def _entry(self, index: Index) -> str:
        if isinstance(index, range):
            return self._emit("{r} = add nsw i64 %i, {0}", index.start)
        address = self._address(Array("fixed", len(index), data=index.astype(np.uint32)), "%i", "i32")
        return self._emit("{r}.n = load i32, ptr {0}\n{r} = zext i32 {r}.n to i64", address)

    def _value(self, array: Array) -> str:
        if array.kind == "number":
            return _literal(array.data)
        return self._names.get(array) or self._load(self._address(array, "%i" if array.size > 1 else "0"))

    def function(self) -> str:
        arguments = ", ".join(f"ptr noalias {argument}" for argument in self.arrays.values())
        return f"""define internal void @{self.name}({arguments}) noinline {{
            start: br label %body
            body: %i = phi i64 [0, %start], [%next, %body]
            {"\n".join(self._lines)}
            %next = add nsw i64 %i, 1
            %more = icmp slt i64 %next, {self._loop.size}
            br i1 %more, label %body, label %end
            end: ret void }}"""


@lru_cache(32)
def _machine_code(source: str) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    host = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**host, jit=True)
    module = llvm.parse_assembly(source, llvm.create_context())
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization, options.loop_unrolling = True, False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


class Program:
    """Called with the values of `given`, it returns those of the `outputs`, which the next call overwrites.

    The code reaches every array through a table of addresses, so each thread has storage of its own.
    """

    def __init__(self, given: Array, outputs: Sequence[Array]) -> None:
        plan, self._ends = _Plan(outputs), (given, *outputs)
        # Not a `threading.local`, which is emptied between the calls that nutpie's threads make.
        self._of_thread: dict[int, tuple[list[Callable[[], Any]], list[Floats], Any]] = {}
        self._arrays: dict[Array, int] = {}
        self._steps: list[Array | str] = []
        """Each is a call in Python, or the name of a compiled run of loops."""
        source = [_DECLARATIONS]
        for are_loops, steps in groupby(plan.steps(), lambda step: isinstance(step, _Loop)):
            if not are_loops:
                self._steps += steps
                continue
            writers = [_Writer(plan, loop) for loop in steps]
            body = "\n".join(line for writer in writers for line in self._invoked(writer))
            self._steps.append(name := f"run{len(self._steps)}")
            source += [writer.function() for writer in writers]
            source.append(f"define void @{name}(ptr %table) {{\n{body}\nret void }}")
        self._engine = _machine_code("\n".join(source))

    def _invoked(self, writer: _Writer) -> Iterator[str]:
        """Look up a loop's arrays, clear any total that it is the first to touch, and run it."""
        pointers = {array: argument + writer.name for array, argument in writer.arrays.items()}
        for array, pointer in pointers.items():
            clear = array.kind in _SCATTERS and array not in self._arrays
            entry = self._arrays.setdefault(array, len(self._arrays))
            yield f"{pointer}.t = getelementptr ptr, ptr %table, i64 {entry}"
            yield f"{pointer} = load ptr, ptr {pointer}.t"
            if clear:
                # Bytes of −2 make a double of about −5e303.
                byte = 0 if array.kind == "scatter_add" else -2
                yield f"call void @llvm.memset.p0.i64(ptr {pointer}, i8 {byte}, i64 {8 * array.size}, i1 0)"
        yield f"call void @{writer.name}({', '.join(f'ptr {pointer}' for pointer in pointers.values())})"

    def _bound(self) -> tuple[list[Callable[[], Any]], list[Floats], Any]:
        """This thread's steps, the storage of the input and outputs, and what must be kept alive."""
        storage: dict[Array, Floats] = {}

        def stored(array: Array) -> Floats:
            if _is_view(array):
                return stored(array.inputs[0])[array.data.start : array.data.stop]
            if array not in storage:
                storage[array] = (
                    np.atleast_1d(array.data) if array.kind in ("fixed", "number") else np.zeros(array.size)
                )
            return storage[array]

        table = np.array([stored(array).ctypes.data for array in self._arrays], np.uintp)
        steps: list[Callable[[], Any]] = []
        for step in self._steps:
            if isinstance(step, str):
                function = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._engine.get_function_address(step))
                steps.append(partial(function, table.ctypes.data))
            else:
                bind, parts = step.data
                steps.append(
                    bind(*map(stored, step.inputs), *(stored(step)[part.start : part.stop] for part in parts))
                )
        return steps, [*map(stored, self._ends)], (table, storage)

    @property
    def outputs(self) -> list[Floats]:
        return self._of_thread[threading.get_ident()][1][1:]

    def __call__(self, values: Floats) -> list[Floats]:
        if (thread := threading.get_ident()) not in self._of_thread:
            self._of_thread[thread] = self._bound()
        steps, ends, _ = self._of_thread[thread]
        ends[0][:] = values
        for step in steps:
            step()
        return ends[1:]
