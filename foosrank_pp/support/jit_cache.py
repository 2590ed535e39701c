"""A disk cache for numba that misses after any change to what was compiled.

It also survives damaged files, and folders that cannot be written to.
"""

import hashlib
import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
import scipy
from numba.core import serialize
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.cpython import hashing  # noqa: F401  It defines symbols that sets and dicts use.
from numba.experimental import function_type  # noqa: F401  It lets a compiled function be an argument.

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.jit import OPTIONS

_TOOLS = [library.__version__ for library in (llvmlite, numba, np, scipy)], OPTIONS


def _described(part: Any, names: tuple[str, ...], seen: set[Any]) -> Any:
    """`names` are those that the code around it mentions, some of which may be a module's attributes."""
    part = inspect.unwrap(part) if callable(part) else part
    match part:
        case FunctionType() if part not in seen and part.__module__.startswith("foosrank_pp"):
            seen.add(part)
            names = _names(part.__code__)
            used = [part.__globals__[name] for name in names if name in part.__globals__]
            return _described((part.__code__, part.__defaults__, *used), names, seen)
        case CodeType():
            return part.co_code, part.co_names, _described(part.co_consts, names, seen)
        case ModuleType() if part.__name__.startswith("foosrank_pp"):
            return _described([vars(part)[name] for name in names if name in vars(part)], (), seen)
        case np.ndarray():
            return part.dtype.str, part.shape, part.tobytes()
        case tuple() | list():
            return [_described(item, names, seen) for item in part]
        case int() | float() | str():
            return part
    return getattr(part, "__name__", None)


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part))
    return (*code.co_names, *inner)


def code_fingerprint(function: Callable[..., Any]) -> str:
    """Covers the function, every function and constant that it reaches, and the libraries that compile it.

    Numba by itself looks only at the date of the function's own file.
    """
    return hashlib.sha256(repr((_described(function, (), set()), _TOOLS)).encode()).hexdigest()


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would crash the process, and two processes can give one file two entries."""

    def save(self, key: Any, data: Any) -> None:
        stored = self._dump((key, self._source_stamp, data))
        super().save(key, (zlib.crc32(stored), stored))

    def load(self, key: Any) -> Any:
        checksum, stored = super().load(key) or (None, b"")
        if checksum != zlib.crc32(stored):
            return None
        *entry, data = serialize.loads(stored)
        return data if entry == [key, self._source_stamp] else None


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time: a damaged entry is compiled again, and a failed save is passed over."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # A name of their own keeps these files apart from any that numba's plain cache left.
        name = f"{self._impl.filename_base}.checked"
        stamp = self._impl.locator.get_source_stamp(), code_fingerprint(function)
        self._cache_file = _CheckedFiles(self._cache_path, name, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import all that it can compile. Cached code needs only its runtime's symbols.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def with_disk_cache(compiled: Any) -> Any:
    if numba.config.DISABLE_JIT:
        raise InputError(
            "NUMBA_DISABLE_JIT is set, but foosrank's loops run only compiled. Unset it, and start again."
        )
    # Numba raises RuntimeError where it can write to no folder.
    with suppress(RuntimeError, OSError):
        compiled._cache = _ForgivingCache(getattr(compiled, "py_func", None) or compiled._pyfunc)
    return compiled
