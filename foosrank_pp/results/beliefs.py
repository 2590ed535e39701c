"""What any result holds, and what it believes of every chain on any day."""

import datetime
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from foosrank_pp.games.groups import group_of_player, separate_groups_warning
from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading import name_key
from foosrank_pp.games.reading.table import cell_text
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.games.seasons import breaks_ahead
from foosrank_pp.games.timeline import Label, Steps, period_start
from foosrank_pp.inference.predictors import transition, trend
from foosrank_pp.model.design import Design, Loadings, loadings
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.questions import Date, Team, as_date, members_of, unknown_player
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
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    failures: tuple[str, ...] = ()
    """The message of each check that it failed as it was made."""

    @property
    @abstractmethod
    def design(self) -> Design: ...

    @abstractmethod
    def values(self, day: int) -> dict[str, Any]:
        """Each parameter, as a number or as draws that match those of `state`."""

    @abstractmethod
    def present(self, parts: Sequence[tuple[int, Integers]]) -> Belief:
        """The chains' own values in the log's last period, for these keys."""

    @abstractmethod
    def past(self, wanted: Wanted, day: int) -> Belief:
        """`state` on a day before the log's last period."""

    @property
    def conditions(self) -> list[str]:
        """The columns that a forecast needs to be given."""
        terms, own_terms = self.specification.terms, self.specification.own_terms
        used = [term.column for term in terms if term.in_forecasts]
        used += [given.partition("=")[0].strip() for term in own_terms for given in term.columns]
        return [name for name in self.specification.headers if name in used]

    def is_past(self, day: int) -> bool:
        period, last = self.specification.period, self.games.days[-1:]
        moves = any(len(chain.timeline) > len(chain.timeline.labels) for chain in self.design.chains)
        return bool(moves and day < period_start(last, period)[0])

    def key_numbers(self, chain: int, labels: Sequence[Label]) -> Integers:
        """-1 for one that the log has not seen."""
        return np.array([self._known[chain].get(label, -1) for label in labels], np.int64)

    @cached_property
    def _known(self) -> list[dict[Label, int]]:
        return [
            {label: key for key, label in enumerate(chain.timeline.labels)} for chain in self.design.chains
        ]

    def _steps(self, chain: int, labels: Sequence[Label], day: int) -> Steps:
        """From the log's last period to this day's."""
        design, keys, last = self.design, self.key_numbers(chain, labels), int(self.games.days[-1])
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
        line, keys, specification = self.design.skill, self.key_numbers(0, steps.labels), self.specification
        now, ahead = line.current[keys], steps.gap > 0
        last_played = period_start(self.games.days[self.games.last_game[keys]], specification.period)
        away = line.day[now] + steps.gap - last_played
        stands = ~ahead & ~steps.is_first
        then = replace(
            steps,
            gap=np.where(stands, line.gap[now], ahead * away),
            games_before=np.where(stands, line.games_before[now], steps.games_before),
        )
        return trend(specification, then, as_columns(self.values(day)))

    def state(self, wanted: Wanted, day: int) -> Belief:
        """The wanted keys' values on a day, one after another. An unknown key is drawn from its prior."""
        if self.is_past(day):
            return self.past(wanted, day)
        chains, values = self.design.chains, as_columns(self.values(day))
        in_skill = [number for number, chain in enumerate(chains) if chain.term.predictor == "skill"]
        parts, places, shifts, moves = [], [], list[Floats](), []
        for chain, labels in wanted:
            steps, first = self._steps(chain, labels, day), sum(shift.shape[-1] for shift in shifts)
            shifts.append(np.zeros(len(labels)) if chain else NEWCOMER_RATING + self._trend(steps, day))
            for part in [chain] if chain else in_skill:
                parts.append((part, np.maximum(self.key_numbers(part, labels), 0)))
                places.append(first + np.arange(len(labels)))
                moves.append(transition(chains[part].term, steps, values))
        present, noise = self.present(parts)
        kept, added = (side_by_side(part, len(present)) for part in zip(*moves, strict=True))
        noise = noise * np.outer(kept.mean(axis=0), kept.mean(axis=0)) + np.diag(added.mean(axis=0))
        summing = sparse.csr_array((np.ones(len(noise)), (np.concatenate(places), np.arange(len(noise)))))
        draws = side_by_side(shifts, len(present)) + (summing @ (kept * present).T).T
        return draws, summing @ (summing @ noise).T

    def day(self, date: Date | None = None) -> int:
        """In days from 1970; by default the log's last."""
        if date is None:
            return int(self.games.days[-1])
        if self.games.times is None:
            raise InputError("The log has no dates, so skill is the same on every date. Leave the date out.")
        day = as_date(date)
        if day < (first := self.games.days[0].astype("datetime64[D]").item()):
            raise InputError(f"Nobody had played by {day}: the log starts on {first}.")
        return (day - datetime.date(1970, 1, 1)).days

    def playing_state(self, wanted: Wanted, day: int) -> Belief:
        """`state` as a forecast uses it."""
        return self.state(wanted, day)

    def loadings(self, fixtures: Log, chain: int) -> Loadings:
        return loadings(fixtures, self.design.chains[chain].term)

    def outcome_values(self, fixtures: Log, day: int) -> dict[str, Any]:
        values = as_columns(self.values(day))
        return {p.name: values[p.name] for p in self.specification.outcome.parameters if p.name in values}

    def own_points(self, fixtures: Log, day: int) -> Any:
        return 0.0

    def skills(self, names: Sequence[str], day: int) -> Belief:
        return self.state([(0, [(name,) for name in names])], day)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each player's name, by its `name_key`."""
        return {name_key(name): name for name in self.games.players}

    @cached_property
    def _started(self) -> dict[str, str]:
        """Those with a starting rating, whether or not they have played."""
        return {name_key(name): name for name in self.specification.walk.start_sds}

    def player(self, name: str, newcomers: bool | None = None) -> str:
        """As the log spells it. `newcomers` is None where the question has no use for them."""
        key = name_key(name := cell_text(name))
        if key in self.spellings or (newcomers and key):
            return self.spellings.get(key) or self._started.get(key, key)
        raise unknown_player(name, self.spellings, newcomers is not None)

    def sides(self, teams: Sequence[Team], newcomers: bool | None = None) -> list[list[str]]:
        named = [members_of(team, self.games.players) for team in teams]
        if len(named) < 2 or not all(named):
            raise InputError("Give at least two sides, each with a player.")
        counts = Counter(name_key(name) for side in named for name in side)
        if twice := [name for side in named for name in side if counts[name_key(name)] > 1]:
            raise InputError(f"{twice[0]} is named twice. A player can take only one place in a game.")
        return [[self.player(name, newcomers) for name in side] for side in named]

    def never_met(self, meetings: Iterable[Iterable[str]]) -> tuple[str, ...]:
        """The warning about groups that never met, if the players of any of these meetings span them."""
        spans = ({self._group[name] for name in names if name in self._group} for names in meetings)
        if all(len(groups) < 2 for groups in spans):
            return ()
        return (separate_groups_warning(self.games, self.specification.walk.rated) or "",)

    @cached_property
    def _group(self) -> dict[str, int]:
        labels = group_of_player(self.games, self.specification.walk.rated)
        return dict(zip(self.games.players, labels.tolist(), strict=True))


def side_by_side(parts: Sequence[Floats], draws: int) -> Floats:
    """Columns of draws, among which some parts are the same in every draw."""
    return np.hstack([np.broadcast_to(part, (draws, part.shape[-1])) for part in parts])
