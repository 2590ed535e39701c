"""One chain of nutpie's NUTS, on a density given as a Python function."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import nutpie
import pyarrow as pa
from nutpie.compiled_pyfunc import from_pyfunc

from foosrank_pp.support.arrays import Floats

_STATISTICS = {
    **{name: name for name in ("diverging", "n_steps", "step_size", "energy", "energy_error")},
    "lp": "logp",
    "tree_depth": "depth",
    "reached_max_treedepth": "maxdepth_reached",
    "acceptance_rate": "mean_tree_accept",
}


def run_chain(
    size: int,
    logp_and_gradient: Callable[[Floats], tuple[float, Floats]],
    start: Callable[[], Floats],
    on_draw: Callable[[Floats], None],
    **settings: Any,
) -> dict[str, Any]:
    """The sampler's statistics after warm-up. Each position, from the warm-up too, goes to `on_draw`.

    nutpie stores no draws itself, for it would hold two more copies of them.
    """
    errors: list[BaseException] = []

    def guarded[Result](
        function: Callable[[Floats], Result], otherwise: Result
    ) -> Callable[[Floats], Result]:
        """An exception that reached nutpie would become a Rust panic, so it is carried round it."""

        def call(position: Floats) -> Result:
            if not errors:
                try:
                    return function(position)
                except BaseException as error:
                    errors.append(error)
            return otherwise

        return call

    impossible: tuple[float, Floats] = -np.inf, np.zeros(size)
    density, report = guarded(logp_and_gradient, impossible), guarded(on_draw, None)

    def expand(position: Floats) -> dict[str, Floats]:
        report(position)
        return {"nothing": np.zeros(())}

    compiled = from_pyfunc(
        size,
        lambda: density,
        lambda *_: expand,
        [np.dtype("float64")],
        [()],
        ["nothing"],
        make_initial_point_fn=lambda _: start(),
    )
    running = nutpie.sample(
        compiled, chains=1, cores=1, progress_bar=False, blocking=False, return_raw_trace=True, **settings
    )
    trace = None
    try:
        while trace is None and not errors:
            with suppress(TimeoutError):
                trace = running.wait(timeout=0.1)
    except RuntimeError:
        if not errors:
            raise
    if errors or trace is None:
        with suppress(RuntimeError, ValueError):
            running.cancel()
        raise errors[0]
    statistics = pa.record_batch(trace.get_arrow_trace()[1][0])
    return {
        ours: statistics[theirs].to_numpy(zero_copy_only=False)[settings["tune"] :]
        for ours, theirs in _STATISTICS.items()
    }
