"""Numba's decorators with the project's options. Numba itself loads only once a function is used."""

import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any, cast

# No fastmath: it rounds fresh and cached code differently, so one seed would give two results.
OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.RLock()


class _Deferred:
    """Stands for a numba dispatcher, in Python and, through its `_numba_type_`, in compiled code."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function, self._options, self._made = function, options, None
        update_wrapper(self, function)

    @property
    def dispatcher(self) -> Any:
        with _lock:
            if self._made is None:
                import numba

                from foosrank_pp.support.jit_cache import with_disk_cache

                self._made = with_disk_cache(numba.njit(**OPTIONS, **self._options)(self._function))
        return self._made

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return (self._made or self.dispatcher)(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.dispatcher, name)

    def __reduce__(self) -> str:
        return self._function.__qualname__


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    return cast("Function", _Deferred(function))


def in_place[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that makes no arrays. Without reference counts it compiles, and runs, more quickly."""
    return cast("Function", _Deferred(function, _nrt=False))


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """The same for one that only compiled code calls. Python's way into it would take longer to compile."""
    return cast("Function", _Deferred(function, _nrt=False, no_cpython_wrapper=True, forceinline=True))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """For a function that takes another: once inlined, its caller can still be cached on disk."""
    return cast("Function", _Deferred(function, inline="always"))


def pointer(signature: Any, function: Callable[..., Any]) -> Any:
    """A compiled function that cached loops can take as an argument. The signature may be text."""
    from numba.core.ccallback import CFunc
    from numba.core.sigutils import normalize_signature

    from foosrank_pp.support.jit_cache import with_disk_cache

    compiled = with_disk_cache(CFunc(function, normalize_signature(signature), {}, {"error_model": "numpy"}))
    compiled.compile()
    return compiled
