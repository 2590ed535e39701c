"""Chains that can be drawn from and then added to, by whichever sampler suits the posterior."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from foosrank_pp.inference.mcmc.chains import ChainDraws, Threads, as_tree
from foosrank_pp.inference.mcmc.hmc import Hmc
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.mcmc.target import Target
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.inference.mcmc.nuts import Nuts


class Run:
    """`paths` limits the draws kept of the whole history; None keeps them all."""

    def __init__(
        self, target: Target, sampling: Sampling, progress: Progress = silent, paths: int | None = None
    ) -> None:
        # Freeing one large block makes glibc keep its heap, instead of fetching pages for every gradient.
        np.empty(30_000_000, np.uint8)
        self._target, self._paths = target, paths
        self._traces = [
            ChainDraws(target, paths and -(-paths // sampling.chains)) for _ in range(sampling.chains)
        ]
        parts = target, sampling, self._traces, Threads(target, sampling, progress)
        hmc = Hmc.warmed_up(*parts) if target.stretch and sampling.sampler == "auto" else None
        self.sampler = "hmc" if hmc else "nuts"
        self._sampler: Hmc | Nuts
        if hmc:
            self._sampler = hmc
        else:
            from foosrank_pp.inference.mcmc import nuts

            self._sampler = nuts.Nuts(*parts)

    @property
    def draws(self) -> int:
        """In each chain so far."""
        return self._traces[0].length

    def draw(self, draws: int, stage: str = "Sampling") -> None:
        self._sampler.draw(draws, stage)

    def tree(self, names: Iterable[str] | None = None) -> xr.DataTree:
        """The draws so far as an ArviZ tree: of the named variables, or of all."""
        tree = as_tree(self._target, self._traces, names, self._paths)
        tree["sample_stats"].attrs["sampler"] = self.sampler
        return tree


def sample(target: Target, sampling: Sampling, progress: Progress = silent) -> xr.DataTree:
    """A fixed number of draws, as an ArviZ tree with `posterior` and `sample_stats`."""
    run = Run(target, sampling, progress)
    run.draw(sampling.draws)
    return run.tree()
