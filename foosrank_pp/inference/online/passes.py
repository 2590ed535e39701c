"""Run a model's filter over a log."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.observations import ARGUMENTS, FACTOR, POWER, linearised
from foosrank_pp.inference.online.fields import run_fields
from foosrank_pp.inference.online.kalman import Inputs, Pool, State, run_games
from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.inference.online.state import Filtered
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.design import Design
from foosrank_pp.model.outcomes.quadrature import EXACT, ROUGH, compiled
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.threads import single_threaded

_LARGEST_POOL, _MOST_LASTING = 2000, 400
# Multiplications spent on covariance in one pass: some seconds of work.
_COVARIANCE_BUDGET = 4e10
_NO_TANGENTS = np.zeros((0, 0))


@dataclass(frozen=True, eq=False)
class Filter:
    schedule: Schedule
    predictors: Predictors
    likelihood: Likelihood

    @classmethod
    def of(cls, log: Log, specification: Specification, *, by_game: bool = False) -> Self:
        design = Design(log, specification, stepwise=True)
        return cls(Schedule(design, by_game), Predictors(design), Likelihood(design))

    @property
    def covariance_cost(self) -> float:
        """Multiplications in one pass that keeps the whole covariance."""
        return float(len(self.schedule.log.members) / 2 * self._wanted_pool**2)

    @cached_property
    def _wanted_pool(self) -> int:
        """A cluster's offsets need slots only while its games last, if those come together."""
        chains = self.schedule.design.chains
        size = sum(len(chain.timeline.labels) for chain in chains)
        if (cluster := next((chain for chain in chains if chain.term.transient), None)) is None:
            return size
        at_once = max(Counter(level for _, level in cluster.timeline.labels).values())
        return min(size - len(cluster.timeline.labels), _MOST_LASTING) + min(at_once, _MOST_LASTING)

    @cached_property
    def _pool(self) -> int:
        schedule, layout, wanted = self.schedule, self.schedule.layout, self._wanted_pool
        affordable = min(wanted, _LARGEST_POOL, np.sqrt(_COVARIANCE_BUDGET / len(schedule.log)))
        return int(min(len(layout.block), max(affordable, schedule.most_at_once)))

    def _steps(self, values: Values) -> list[Floats]:
        return [np.concatenate(part) for part in zip(*self.predictors.transitions(values), strict=True)]

    def _games(
        self, values: Values, joint: bool, trace: Trace, step: float, tangents: Floats, near: bool = False
    ) -> tuple[State, Pool]:
        """It fills any `tangents`, or with `near` takes the games' evidence from them."""
        schedule, offsets = self.schedule, self.predictors.offsets(values)
        offsets = np.pad(offsets, (0, 2 * len(schedule.log) - len(offsets))).reshape(2, -1)
        (observations, constant), (kept, variance) = self.likelihood.observations(values), self._steps(values)
        evidence = compiled(linearised) if near else schedule.design.specification.outcome.evidence
        observations, tangents = (tangents, _NO_TANGENTS) if near else (observations, tangents)
        size = self._pool if joint else 0
        state, pool = State.of(schedule.layout, size), Pool.of(size, schedule.expiry)
        with single_threaded():
            inputs = Inputs(kept, variance, offsets, observations, step, tangents)
            run_games(evidence, schedule.layout, inputs, state, pool, trace)
        trace.log_evidence[:] += constant
        return state, pool

    def _fields(
        self,
        values: Values,
        joint: bool,
        trace: Trace,
        exact: bool,
        forecasts: list[tuple[Floats, Floats]] | None = None,
    ) -> Filtered:
        schedule, size = self.schedule, len(self.schedule.layout.block)
        mean, own = np.zeros(size), np.zeros(schedule.layout.cell_starts[-1])
        shared = np.zeros((size, size)) if joint and size <= _LARGEST_POOL else None
        kept, variance = self._steps(values)
        rows = (self.predictors.offsets(values), self.likelihood.factor(values))
        with single_threaded():
            run_fields(
                schedule,
                self.likelihood.events,
                (kept, variance),
                rows,
                exact,
                mean,
                own,
                shared,
                trace,
                forecasts,
            )
        if shared is None:
            return Filtered(schedule, trace, mean, own)
        everyone = np.arange(len(schedule.log.players))
        return Filtered(schedule, trace, mean, shared[schedule.cells], np.arange(size), shared, everyone)

    def new_tangents(self) -> Floats:
        """Room for a pass to note each game's evidence, so that one with nearby values need not integrate."""
        tangents = np.zeros((len(self.schedule.log), ARGUMENTS + 11))
        tangents[:, [POWER, FACTOR]] = 1
        return tangents

    def log_evidence(
        self, values: Values, joint: bool, tangents: Floats = _NO_TANGENTS, near: bool = False
    ) -> Floats:
        """Of each game given the earlier ones, by a quick and slightly rough pass."""
        trace = Trace.empty(self.schedule.log, whole=False)
        if isinstance(self.schedule.log, Games):
            self._games(values, joint, trace, ROUGH, tangents, near)
        else:
            self._fields(values, joint, trace, exact=False)
        return trace.log_evidence

    def _as_last_played(self, values: Values, joint: bool, exact: bool, trace: Trace) -> Filtered:
        schedule = self.schedule
        if not isinstance(schedule.log, Games):
            return self._fields(values, joint, trace, exact)
        state, pool = self._games(values, joint, trace, EXACT if exact else ROUGH, _NO_TANGENTS)
        slot, unit, (one, other) = state.slot, state.unit[state.slot], schedule.cells
        pooled = np.flatnonzero(slot >= len(slot))
        own = state.cells[state.row[slot[one]] + slot[other]] * unit[one] * unit[other]
        shared = state.pooled[np.ix_(*[slot[pooled] - len(slot)] * 2)] * np.outer(unit[pooled], unit[pooled])
        firsts = schedule.layout.block_starts[: len(schedule.log.players)]
        tracked = np.flatnonzero((slot[firsts] != firsts) & (pool.evicted[firsts] == 0))
        return Filtered(schedule, trace, state.mean[slot] * unit, own, pooled, shared, tracked)

    def run(self, values: Values, *, joint: bool, exact: bool = True, forecasts: bool = True) -> Filtered:
        """One pass, to the log's last period. `joint` keeps as much covariance as is affordable."""
        schedule = self.schedule
        layout = self.schedule.layout
        found = self._as_last_played(values, joint, exact, Trace.empty(schedule.log, forecasts=forecasts))
        kept, added = (
            np.append(part, none)[layout.closing_node]
            for part, none in zip(self._steps(values), (1, 0), strict=True)
        )
        (one, other), pooled, trace = schedule.cells, found.pooled, found.trace
        mean, own = kept * found.mean, found.own * kept[one] * kept[other] + (one == other) * added[one]
        shared = found.shared * np.outer(kept[pooled], kept[pooled]) + np.diag(added[pooled])
        players, part = len(schedule.log.players), np.arange(len(mean)) - layout.block_starts[layout.block]
        in_skill = (layout.block < players) & (part < layout.skill_parts)
        trace.mean[-players:] = np.bincount(layout.block, mean * in_skill)[:players]
        trace.variance[-players:] = np.bincount(layout.block[one], own * in_skill[one] * in_skill[other])[
            :players
        ]
        trace.mean[:] += self.predictors.trend(values)[schedule.stops]
        return Filtered(schedule, trace, mean, own, pooled, shared, found.tracked)

    def chances(self, trace: Trace, values: Values, games: slice = slice(None)) -> Floats:
        """Rows of each game's chances of a win, a draw and a loss, as they were before its day."""
        design, (difference, total, variance, _, _) = self.schedule.design, trace.forecast[:, games]
        factor, outcome = self.likelihood.factor(values)[games], design.specification.outcome
        # Doubt about the total hardly moves these chances, so it is taken at its mean.
        return outcome.forecast(
            factor * difference,
            factor**2 * variance,
            {**values, "total": total},
            outcome.ending(design.games).select(games),
        )

    def forecasts(self, values: Values) -> Floats:
        return self.chances(self.run(values, joint=True).trace, values)

    def field_forecasts(self, values: Values) -> list[tuple[Floats, Floats]]:
        """For each event, the mean and covariance of its strengths in finishing order, before its day."""
        found: list[tuple[Floats, Floats]] = []
        self._fields(values, True, Trace.empty(self.schedule.log, whole=False), True, found)
        return found
