"""Hamiltonian Monte Carlo with trajectories of a fixed length, for a posterior near a standard normal.

There a quarter turn gives an independent draw, of each value and of its square alike, where NUTS would run
on to the half turn. A Metropolis test keeps the draws exact for any posterior; the warm-up finds out
whether they are also efficient.

A scale's tails are often stiffer than its bulk. A trajectory that goes unstable there is repeated with the
step halved, as in delayed rejection (Modi, Barnett and Carpenter, 2024), so the tails are still visited.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from foosrank_pp.inference.mcmc.chains import ChainDraws, Threads, Tick, finite_start
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.mcmc.target import Target
from foosrank_pp.inference.mcmc.trajectories import OUTER_KICK, kick_and_turn
from foosrank_pp.support.arrays import Floats

_LENGTH = math.pi / 2
# Each length is drawn within this share of the mean, so that no direction can resonate with it.
_JITTER = 0.2
_MOST_STEPS = 16
# An energy error beyond this is not noise: the step is too long for where the trajectory went.
_UNSTABLE = 4.0
_MOST_HALVINGS = 5
# At the finest step. Stricter than NUTS's 1000.
_DIVERGENT = 100.0
_MOST_AUTOCORRELATION = 0.8
# The estimated scales are shrunk towards 1 as if by this many further draws.
_SHRINKAGE = 10


@dataclass(frozen=True, eq=False)
class _Tuning:
    centre: Floats
    scale: Floats
    step_size: float


@dataclass(frozen=True, eq=False)
class _State:
    at: Floats
    gradient: Floats
    variables: dict[str, Floats]
    logp: float
    momentum: Floats

    @cached_property
    def energy(self) -> float:
        with np.errstate(all="ignore"):
            return float(self.momentum @ self.momentum / 2 - self.logp)


class _Transition(NamedTuple):
    """Under the names that PyMC gives and ArviZ reads."""

    diverging: bool
    tree_depth: int
    """How often the number of steps was doubled."""
    reached_max_treedepth: bool
    n_steps: int
    """Gradients taken."""
    step_size: float
    energy: float
    energy_error: float
    acceptance_rate: float
    lp: float


@cache
def _kicks(steps: int) -> list[float]:
    """The share of a step of the kick before each turn. The outer kicks of two adjoining steps merge."""
    return [OUTER_KICK, *([1 - 2 * OUTER_KICK, 2 * OUTER_KICK] * steps)[:-1]]


class _HmcChain:
    def __init__(self, target: Target, rng: np.random.Generator, trace: ChainDraws) -> None:
        self.rng, self.trace, self._target = rng, trace, target
        logp, gradient = target.logp_and_gradient(at := finite_start(target, rng))
        self.state = _State(at, gradient, target.latest_variables(), logp, np.zeros(len(at)))

    def _follow(self, start: _State, tuning: _Tuning, length: float, steps: int) -> tuple[_State, float]:
        """The end of a trajectory, with its momentum reversed, and the error in energy."""
        at, gradient, momentum, step = start.at.copy(), start.gradient, start.momentum.copy(), length / steps
        with np.errstate(all="ignore"):
            for kick in _kicks(steps):
                kick_and_turn(at, momentum, gradient, tuning.centre, tuning.scale, step * kick, step / 2)
                logp, gradient = self._target.logp_and_gradient(at)
                if not math.isfinite(logp):
                    break
        kick_and_turn(at, momentum, gradient, tuning.centre, tuning.scale, step * OUTER_KICK, 0.0)
        end = _State(at, gradient, self._target.latest_variables(), logp, np.negative(momentum, out=momentum))
        error = end.energy - start.energy
        return end, error if math.isfinite(error) else math.inf

    def move(self, tuning: _Tuning) -> _Transition:
        length = _LENGTH * self.rng.uniform(1 - _JITTER, 1 + _JITTER)
        # Rounding at random makes the acceptance rate a smooth function of the step size.
        steps = max(1, int(length / tuning.step_size + self.rng.random()))
        start, taken = replace(self.state, momentum=self.rng.standard_normal(len(self.state.at))), 0
        for depth in range(_MOST_HALVINGS + 1):
            end, error = self._follow(start, tuning, length, steps << depth)
            taken += steps << depth
            if abs(error) < _UNSTABLE:
                break
        chance = math.exp(-max(error, 0.0))
        accepted = self.rng.random() < chance
        # The move is reversible only if the way back would have been refined just as far.
        for coarser in range(depth):
            if accepted:
                accepted = abs(self._follow(end, tuning, length, steps << coarser)[1]) >= _UNSTABLE
                taken += steps << coarser
        self.state = end if accepted else start
        return _Transition(
            diverging=error > _DIVERGENT,
            tree_depth=depth,
            reached_max_treedepth=depth == _MOST_HALVINGS,
            n_steps=2 * taken,
            step_size=length / (steps << depth),
            energy=self.state.energy,
            energy_error=error,
            acceptance_rate=float(accepted) if depth else chance,
            lp=self.state.logp,
        )


@dataclass(frozen=True, eq=False)
class _Window:
    """What one chain saw in one part of the warm-up."""

    step_size: float
    moments: Floats
    """The means of the position, the gradient and their squares."""
    parameters: Floats
    transitions: list[_Transition]


def _adapt(
    chain: _HmcChain, tick: Tick, tuning: _Tuning, draws: int, accept: float, gain: float, count: int
) -> _Window:
    """Move the chain while steering its step size towards the acceptance rate, by Robbins-Monro."""
    moments, parameters, transitions, log_steps = np.zeros((4, len(chain.state.at))), [], [], []
    for draw in range(draws):
        transitions.append(moved := chain.move(tuning))
        step = tuning.step_size * math.exp(
            gain * (moved.acceptance_rate * (moved.tree_depth == 0) - accept) / (1 + draw / 10)
        )
        tuning = replace(tuning, step_size=min(max(step, _LENGTH / _MOST_STEPS), _LENGTH))
        log_steps.append(math.log(tuning.step_size))
        at, gradient = chain.state.at, chain.state.gradient
        for total, value in zip(moments, (at, gradient, at**2, gradient**2), strict=True):
            total += value
        parameters.append(at[:count].copy())
        tick()
    return _Window(
        math.exp(np.mean(log_steps[draws // 2 :])), moments / draws, np.array(parameters), transitions
    )


def _normal_fit(moments: Floats, draws: int) -> tuple[Floats, Floats]:
    """The centre and scale of the independent normal whose score is nearest to the gradients seen.

    Unlike the draws' own mean and sd, these have no noise where the posterior is that normal.
    """
    mean, slope = moments[:2]
    variance, slope_variance = np.maximum(moments[2:] - moments[:2] ** 2, 1e-12)
    scale = (variance / slope_variance) ** (draws / (draws + _SHRINKAGE) / 4)
    centre = mean + scale**2 * slope
    return centre, scale


def _suits(windows: list[_Window], accept: float) -> bool:
    """Whether the last part of the warm-up was stable, was accepted, and moved every parameter."""
    moves = [move for window in windows for move in window.transitions]
    parameters = np.array([window.parameters for window in windows])
    jumps = np.mean(np.diff(parameters, axis=1) ** 2, axis=(0, 1))
    return bool(
        not any(move.diverging for move in moves)
        and np.mean([move.acceptance_rate for move in moves]) > accept - 0.2
        and np.all(jumps > 2 * (1 - _MOST_AUTOCORRELATION) * parameters.var(axis=(0, 1)))
    )


@dataclass(frozen=True, eq=False)
class Hmc:
    _chains: list[_HmcChain]
    _tuning: _Tuning
    _threads: Threads

    @classmethod
    def warmed_up(
        cls, target: Target, sampling: Sampling, traces: list[ChainDraws], threads: Threads
    ) -> Self | None:
        """None where the warm-up shows that the posterior is too far from normal.

        The chains find the posterior, then measure its scales, then settle the step size. They pool what
        they learn between these parts, and are independent once the warm-up is over.
        """
        assert target.stretch
        seeds = np.random.SeedSequence(sampling.seed).spawn(sampling.chains)
        chains = [
            _HmcChain(target, np.random.default_rng(s), trace) for s, trace in zip(seeds, traces, strict=True)
        ]
        count, accept = len(target.stretch.origin), sampling.target_accept

        def part(tuning: _Tuning, first: int, last: int, gain: float) -> tuple[_Tuning, list[_Window]]:
            adapt = partial(_adapt, tuning=tuning, draws=last - first, accept=accept, gain=gain, count=count)
            windows = threads.run(adapt, chains, "Warming up", sampling.tune, first)
            step_size = math.exp(np.mean(np.log([window.step_size for window in windows])))
            return replace(tuning, step_size=step_size), windows

        found, measured = sampling.tune // 6, 2 * sampling.tune // 3
        tuning, _ = part(_Tuning(np.zeros(target.size), np.ones(target.size), _LENGTH / 3), 0, found, 1.0)
        tuning, windows = part(tuning, found, measured, 0.7)
        moments = np.mean([window.moments for window in windows], axis=0)
        centre, scale = _normal_fit(moments, (measured - found) * len(chains))
        tuning, windows = part(_Tuning(centre, scale, tuning.step_size), measured, sampling.tune, 0.7)
        return cls(chains, tuning, threads) if _suits(windows, accept) else None

    def draw(self, draws: int, stage: str) -> None:
        def extend(chain: _HmcChain, tick: Tick) -> None:
            moves = []
            for _ in range(draws):
                moves.append(chain.move(self._tuning))
                chain.trace.add(chain.state.variables)
                tick()
            chain.trace.note(dict(zip(_Transition._fields, zip(*moves, strict=True), strict=True)))

        self._threads.run(extend, self._chains, stage, draws)
