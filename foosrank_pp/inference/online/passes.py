"""Run a model's filter over a log."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.online.fields import run_fields
from foosrank_pp.inference.online.kalman import Inputs, Pool, State, run_games
from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.inference.online.state import Filtered
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.design import Design
from foosrank_pp.model.outcomes.quadrature import EXACT, ROUGH
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.threads import single_threaded

_MOST_SEATS, _MOST_LASTING = 2000, 400
# Multiplications spent on covariance in one pass: some seconds of work.
_COVARIANCE_BUDGET = 4e10


@dataclass(frozen=True, eq=False)
class _Pass:
    trace: Trace
    mean: Floats
    own: Floats
    seated: Integers
    shared: Floats
    unseated: Integers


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
        return float(len(self.schedule.log.members) / 2 * self._wanted_seats**2)

    @cached_property
    def _wanted_seats(self) -> int:
        """A cluster's offsets need seats only while its games last, if those come together."""
        chains, size = self.schedule.design.chains, len(self.schedule.layout.block)
        if (cluster := next((chain for chain in chains if chain.term.transient), None)) is None:
            return size
        at_once = max(Counter(level for _, level in cluster.timeline.labels).values())
        return min(size - len(cluster.timeline.labels), _MOST_LASTING) + min(at_once, _MOST_LASTING)

    def log_evidence(self, values: Values, *, joint: bool) -> Floats:
        """Of each game given the earlier ones, by a quick and slightly rough pass."""
        return self._pass(
            values, self.predictors.transitions(values), joint, exact=False, whole=False
        ).trace.log_evidence

    def run(self, values: Values, *, joint: bool, exact: bool = True) -> Filtered:
        """One pass. `joint` keeps as much covariance as is affordable."""
        schedule, layout, transitions = (
            self.schedule,
            self.schedule.layout,
            self.predictors.transitions(values),
        )
        found = self._pass(values, transitions, joint, exact, whole=True)
        # The last step in time, to the log's last period.
        kept, added = (
            np.append(np.concatenate(part), none)[layout.closing_node]
            for part, none in zip(zip(*transitions, strict=True), (1, 0), strict=True)
        )
        (one, other), seated, trace = schedule.cells, found.seated, found.trace
        mean, own = kept * found.mean, found.own * kept[one] * kept[other] + (one == other) * added[one]
        shared = found.shared * np.outer(kept[seated], kept[seated]) + np.diag(added[seated])
        players = len(schedule.log.players)
        in_skill = (layout.block < players) & (
            np.arange(len(mean)) - layout.block_starts[layout.block] < layout.skill_parts
        )
        trace.mean[-players:] = np.bincount(layout.block, mean * in_skill)[:players]
        trace.variance[-players:] = np.bincount(layout.block[one], own * in_skill[one] * in_skill[other])[
            :players
        ]
        trace.mean[:] += self.predictors.trend(values)[schedule.stops]
        return Filtered(
            schedule, trace, mean, own, seated, shared, np.flatnonzero(found.unseated[:players] == 0)
        )

    def _pass(
        self,
        values: Values,
        transitions: list[tuple[Floats, Floats]],
        joint: bool,
        exact: bool,
        whole: bool,
        fields: list[tuple[Floats, Floats]] | None = None,
    ) -> _Pass:
        schedule, layout, log = self.schedule, self.schedule.layout, self.schedule.log
        kept, variance = (np.concatenate(part) for part in zip(*transitions, strict=True))
        size, blocks, offsets = (
            len(layout.block),
            len(layout.block_starts) - 1,
            self.predictors.offsets(values),
        )
        trace, mean, own = Trace.empty(log, whole), np.zeros(size), np.zeros(layout.cell_starts[-1])
        alone = _Pass(trace, mean, own, np.zeros(0, np.int64), np.zeros((0, 0)), np.ones(blocks, np.int64))
        if not isinstance(log, Games):
            shared = np.zeros((size, size)) if joint and size <= _MOST_SEATS else None
            steps, rows = (kept, variance), (offsets, self.likelihood.factor(values))
            with single_threaded():
                run_fields(
                    schedule, self.likelihood.events, steps, rows, exact, mean, own, shared, trace, fields
                )
            if shared is None:
                return alone
            return _Pass(trace, mean, shared[schedule.cells], np.arange(size), shared, 0 * alone.unseated)
        observations, constant = self.likelihood.observations(values)
        offsets = np.pad(offsets, (0, 2 * len(log) - len(offsets))).reshape(2, -1)
        inputs = Inputs(kept, variance, offsets, observations, EXACT if exact else ROUGH)
        state = State.of(layout, seats := self._pool_size if joint else 0)
        pool = Pool.of(seats, schedule.expiry)
        with single_threaded():
            run_games(schedule.design.specification.outcome.evidence, layout, inputs, state, pool, trace)
        trace.log_evidence[:] += constant
        if not whole:
            return alone
        slot, unit, (one, other) = state.slot, state.unit[state.slot], schedule.cells
        seated = np.flatnonzero(slot >= size)
        own = state.cells[state.row[slot[one]] + slot[other]] * unit[one] * unit[other]
        shared = state.pooled[np.ix_(*[slot[seated] - size] * 2)] * np.outer(unit[seated], unit[seated])
        evicted = pool.evicted[layout.block_starts[:-1]] if joint else alone.unseated
        return _Pass(trace, state.mean[slot] * unit, own, seated, shared, evicted)

    @cached_property
    def _pool_size(self) -> int:
        affordable = min(
            self._wanted_seats, _MOST_SEATS, np.sqrt(_COVARIANCE_BUDGET / len(self.schedule.log))
        )
        return int(min(len(self.schedule.layout.block), max(affordable, self.schedule.most_at_once)))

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
        self._pass(
            values, self.predictors.transitions(values), joint=True, exact=True, whole=False, fields=found
        )
        return found
