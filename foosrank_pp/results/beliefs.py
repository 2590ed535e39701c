"""What a result believes of every chain, on any day."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from foosrank_pp.model.design import Design
from foosrank_pp.model.specification import Specification
from foosrank_pp.records.logs import Log
from foosrank_pp.records.scale import NEWCOMER_RATING
from foosrank_pp.records.seasons import breaks_ahead
from foosrank_pp.records.timeline import Label, Steps, period_start
from foosrank_pp.reference.predictors import transition, trend
from foosrank_pp.results.questions import Date, as_date
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

type Wanted = Sequence[tuple[int, Sequence[Label]]]
"""Chains by their number in the design, each with some keys. Chain 0 stands for the whole of skill."""

type Belief = tuple[Floats, Floats]
"""Draws along the first axis, and the covariance of normal noise that is still to be added to them."""


def as_columns(values: dict[str, Any]) -> dict[str, Any]:
    """Draws of parameters, ready to broadcast against steps or games."""
    return {name: np.reshape(value, (-1, 1)) if np.ndim(value) else value for name, value in values.items()}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Beliefs(ABC):
    games: Log
    specification: Specification

    @property
    @abstractmethod
    def _design(self) -> Design: ...

    @abstractmethod
    def _values(self, day: int) -> dict[str, Any]:
        """Each parameter, as a number or as draws that match those of `_state`."""

    @abstractmethod
    def _present(self, parts: Sequence[tuple[int, Integers]]) -> Belief:
        """The chains' own values in the log's last period, for these keys."""

    @abstractmethod
    def _past(self, wanted: Wanted, day: int) -> Belief:
        """`_state` on a day before the log's last period."""

    def _is_past(self, day: int) -> bool:
        period, last = self.specification.period, self.games.days[-1:]
        moves = any(len(chain.timeline) > len(chain.timeline.labels) for chain in self._design.chains)
        return bool(moves and day < period_start(last, period)[0])

    def _keys(self, chain: int, labels: Sequence[Label]) -> Integers:
        """-1 for one that the log has not seen."""
        return np.array([self._known[chain].get(label, -1) for label in labels], np.int64)

    @cached_property
    def _known(self) -> list[dict[Label, int]]:
        return [
            {label: key for key, label in enumerate(chain.timeline.labels)} for chain in self._design.chains
        ]

    def _steps(self, chain: int, labels: Sequence[Label], day: int) -> Steps:
        """From the log's last period to this day's."""
        design, keys, last = self._design, self._keys(chain, labels), int(self.games.days[-1])
        line, day = design.chains[chain].timeline, max(day, last)
        period = design.period_of(design.chains[chain].term)
        known, gap = keys >= 0, np.ptp(period_start(np.array([last, day]), period))
        played = self.games.games_played[keys] if design.chains[chain].term.keys == "player" else 0
        return Steps(
            labels=tuple(labels),
            key=np.arange(len(keys)),
            is_first=~known,
            gap=known * float(gap),
            breaks=known * float(gap and breaks_ahead(design.season_starts, last, np.array([day]))[0]),
            games_before=known * played * 1.0,
            debut=np.where(known, line.debut[line.current[keys]], day),
        )

    def _trend(self, steps: Steps, day: int) -> Floats:
        """What the effects add to these players' skill. An absence runs from their last game."""
        line, keys, specification = self._design.skill, self._keys(0, steps.labels), self.specification
        now, ahead = line.current[keys], steps.gap > 0
        away = (
            line.day[now]
            + steps.gap
            - period_start(self.games.days[self.games.last_game[keys]], specification.period)
        )
        stands = ~ahead & ~steps.is_first
        then = replace(
            steps,
            gap=np.where(stands, line.gap[now], ahead * away),
            games_before=np.where(stands, line.games_before[now], steps.games_before),
        )
        return trend(specification, then, as_columns(self._values(day)))

    def _state(self, wanted: Wanted, day: int) -> Belief:
        """The wanted keys' values on a day, one after another. An unknown key is drawn from its prior."""
        if self._is_past(day):
            return self._past(wanted, day)
        chains, values = self._design.chains, as_columns(self._values(day))
        in_skill = [number for number, chain in enumerate(chains) if chain.term.predictor == "skill"]
        parts, places, shifts, moves = [], [], list[Floats](), []
        for chain, labels in wanted:
            steps, first = self._steps(chain, labels, day), sum(shift.shape[-1] for shift in shifts)
            shifts.append(np.zeros(len(labels)) if chain else NEWCOMER_RATING + self._trend(steps, day))
            for part in [chain] if chain else in_skill:
                parts.append((part, np.maximum(self._keys(part, labels), 0)))
                places.append(first + np.arange(len(labels)))
                moves.append(transition(chains[part].term, steps, values))
        present, noise = self._present(parts)
        kept, added = (side_by_side(part, len(present)) for part in zip(*moves, strict=True))
        noise = noise * np.outer(kept.mean(axis=0), kept.mean(axis=0)) + np.diag(added.mean(axis=0))
        summing = sparse.csr_array((np.ones(len(noise)), (np.concatenate(places), np.arange(len(noise)))))
        return side_by_side(shifts, len(present)) + (summing @ (kept * present).T).T, summing @ (
            summing @ noise
        ).T

    def _day(self, date: Date | None) -> int:
        if date is None:
            return int(self.games.days[-1])
        if self.games.times is None:
            raise InputError("The log has no dates, so skill is the same on every date. Leave the date out.")
        day = as_date(date)
        if day < (first := self.games.days[0].astype("datetime64[D]").item()):
            raise InputError(f"Nobody had played by {day}: the log starts on {first}.")
        return (day - datetime.date(1970, 1, 1)).days


def side_by_side(parts: Sequence[Floats], draws: int) -> Floats:
    """Columns of draws, among which some parts are the same in every draw."""
    return np.hstack([np.broadcast_to(part, (draws, part.shape[-1])) for part in parts])
