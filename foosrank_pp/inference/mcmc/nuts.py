"""The No-U-Turn sampler, for curved posteriors and for coordinates that are not whitened."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from foosrank_pp.inference.mcmc.chains import ChainDraws, Threads, Tick, finite_start
from foosrank_pp.inference.mcmc.nutpie_bridge import run_chain
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.mcmc.target import Target
from foosrank_pp.support.arrays import Floats


@dataclass(eq=False)
class _NutsChain:
    rng: np.random.Generator
    trace: ChainDraws
    at: Floats


class Nuts:
    def __init__(
        self, target: Target, sampling: Sampling, traces: list[ChainDraws], threads: Threads
    ) -> None:
        self._target, self._sampling, self._threads = target, sampling, threads
        generators = np.random.default_rng(sampling.seed).spawn(sampling.chains)
        self._chains = [
            _NutsChain(rng, trace, finite_start(target, rng))
            for rng, trace in zip(generators, traces, strict=True)
        ]

    def draw(self, draws: int, stage: str) -> None:
        """nutpie cannot resume, so each call tunes again, from where the chain stands."""
        target, sampling = self._target, self._sampling

        def extend(chain: _NutsChain, tick: Tick) -> None:
            numbers = count(-sampling.tune)

            def keep(position: Floats) -> None:
                if next(numbers) >= 0:
                    chain.at = np.array(position)
                    chain.trace.add(target.variables(position))
                tick()

            statistics = run_chain(
                target.size,
                target.logp_and_gradient,
                chain.at.copy,
                keep,
                draws=draws,
                tune=sampling.tune,
                seed=int(chain.rng.integers(2**63)),
                target_accept=sampling.target_accept,
                maxdepth=sampling.max_depth,
                exact_normal_trajectory=sampling.near_normal,
            )
            chain.trace.note(statistics)

        self._threads.run(extend, self._chains, stage, sampling.tune + draws)
