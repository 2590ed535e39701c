"""What both samplers share: chains run side by side, and the store of their draws."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from math import prod
from typing import Any

import numpy as np
import xarray as xr

from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.mcmc.target import Target
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.machine import available_cores
from foosrank_pp.support.progress import Progress
from foosrank_pp.support.threads import single_threaded

# Above this length a variable is stored in single precision, whose error is far below Monte Carlo error.
_LONG_VARIABLE = 1000
# Below this size a gradient is so quick that threads would only queue for the interpreter.
_WORTH_THREADS = 1000
_STARTS_TRIED = 100

type Tick = Callable[[], None]
"""Called by a chain after each draw. It raises CancelledError once the run is given up."""


def finite_start(target: Target, rng: np.random.Generator) -> Floats:
    for _ in range(_STARTS_TRIED):
        logp, gradient = target.logp_and_gradient(at := target.start(rng))
        if np.isfinite(logp) and np.isfinite(gradient).all():
            return at
    raise InputError(
        "The model gives these games no probability at any starting point that was tried. "
        "Check its fixed settings and priors, and any variables added to it."
    )


class Threads:
    def __init__(self, target: Target, sampling: Sampling, progress: Progress) -> None:
        self._cores = sampling.cores or (available_cores() if target.size >= _WORTH_THREADS else 1)
        self._progress = progress

    def run[Chain, Result](
        self,
        work: Callable[[Chain, Tick], Result],
        chains: Sequence[Chain],
        stage: str,
        ticks_each: int,
        ticked: int = 0,
    ) -> list[Result]:
        """`work` on every chain. The calling thread only waits, so that it can report and hear Ctrl-C."""
        given_up, ticks = threading.Event(), [ticked * len(chains)]

        def tick() -> None:
            if given_up.is_set():
                raise CancelledError
            ticks[0] += 1

        with single_threaded(), ThreadPoolExecutor(self._cores) as pool:
            try:
                running = [pool.submit(work, chain, tick) for chain in chains]
                while True:
                    self._progress(stage, ticks[0], ticks_each * len(chains))
                    finished, unfinished = wait(running, 0.1, FIRST_EXCEPTION)
                    for future in finished:
                        future.result()
                    if not unfinished:
                        return [future.result() for future in running]
            finally:
                given_up.set()


def per_node(target: Target) -> dict[str, int]:
    """The sizes of the variables that span the whole history, and make up nearly all of a fit."""
    return {
        name: prod(shape)
        for name, shape in target.shapes.items()
        if any(dim.endswith("node") for dim in target.dims[name])
    }


class ChainDraws:
    """One chain's draws. With `paths`, about that many of the whole history are kept, evenly spaced."""

    def __init__(self, target: Target, paths: int | None) -> None:
        self._paths = paths
        self.thinned = list(per_node(target)) if paths else []
        self.draws: dict[str, list[Floats]] = {name: [] for name in target.shapes}
        self.statistics: dict[str, list[Any]] = {}
        self.length = 0
        self.spacing = 1
        """The thinned variables hold draws 0, spacing, 2 × spacing and so on."""

    def add(self, variables: Mapping[str, Floats]) -> None:
        for name, values in variables.items():
            if name not in self.thinned or self.length % self.spacing == 0:
                self.draws[name].append(values.astype("f4") if values.size > _LONG_VARIABLE else values)
        self.length += 1
        # The final length is not known, so the spacing doubles whenever twice the need has been stored.
        if self._paths and self.length >= 2 * self._paths * self.spacing:
            self.spacing *= 2
            for name in self.thinned:
                del self.draws[name][1::2]

    def note(self, statistics: Mapping[str, Iterable[Any]]) -> None:
        for name, values in statistics.items():
            self.statistics.setdefault(name, []).extend(values)


def as_tree(
    target: Target, traces: Sequence[ChainDraws], names: Iterable[str] | None = None, paths: int | None = None
) -> xr.DataTree:
    """An ArviZ tree of the named variables, or of all. Thinned ones go in a group `paths`."""
    first, chains = traces[0], len(traces)
    lengths = {len(column) for trace in traces for column in trace.statistics.values()}
    if lengths | {trace.length for trace in traces} != {first.length}:
        raise RuntimeError("The sampler did not fill every row of its draws.")
    names = list(target.shapes if names is None else names)
    index = {"chain": np.arange(chains), "draw": np.arange(first.length)}

    def labelled(
        arrays: Mapping[str, Floats], leading: tuple[str, ...], coords: Mapping[str, Any]
    ) -> xr.Dataset:
        used = {
            dim: list(target.coords[dim])
            for name in arrays
            for dim in target.dims[name]
            if dim in target.coords
        }
        return xr.Dataset(
            {name: ((*leading, *target.dims[name]), a) for name, a in arrays.items()}, {**coords, **used}
        )

    thinned = (
        [name for name in names if name in first.thinned] if paths and paths < chains * first.length else []
    )
    whole = {name: np.array([trace.draws[name] for trace in traces]) for name in names if name not in thinned}
    statistics = {name: np.array([trace.statistics[name] for trace in traces]) for name in first.statistics}
    groups = {
        "posterior": labelled(whole, ("chain", "draw"), index),
        "sample_stats": xr.Dataset({name: (("chain", "draw"), a) for name, a in statistics.items()}, index),
    }
    if paths and thinned:
        stored = len(first.draws[thinned[0]])
        chain, row = np.divmod(np.arange(paths) * (chains * stored) // paths, stored)
        draw = row * first.spacing
        arrays = {
            name: np.array([traces[c].draws[name][r] for c, r in zip(chain, row, strict=True)])
            for name in thinned
        }
        arrays |= {name: values[chain, draw] for name, values in whole.items()}
        groups["paths"] = labelled(
            arrays, ("path",), {"path_chain": ("path", chain), "path_draw": ("path", draw)}
        )
    return xr.DataTree.from_dict(groups)
