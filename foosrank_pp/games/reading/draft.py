"""Games of any kind on their way to a log: merged across files, sorted and freed of copies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foosrank_pp.games.logs import Games, Placings, SideMarking
from foosrank_pp.support.arrays import (
    Flags,
    Floats,
    Integers,
    Times,
    starts_from_sizes,
    take_rows,
)

_WHERE_ABSENT = {"counts": 1, "strengths": 1.0, "neutral": False}
_PER_GAME = ("game_sizes", "lines", "times", "neutral", "events", "file_of_game", "counts", "strengths")
# Rematches repeat a game or two by chance, but not this many different ones in step.
_TELLING_RUN = 5


def bare(leads: Floats) -> Floats:
    """A win, draw or loss as 1:0, 0.5:0.5 or 0:1."""
    return np.stack([1 + leads, 1 - leads], axis=-1) / 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Draft:
    members: Integers
    rows: Integers
    """The row of the table that names each member."""
    side_sizes: Integers
    outcomes: Floats
    """Each side's score, or its place."""
    game_sizes: Integers
    lines: Integers
    times: Times | None
    neutral: Flags | None = None
    events: NDArray[np.object_] | None = None
    """The name of each event; None for two-sided games."""
    file_of_game: Integers | None = None
    counts: Integers | None = None
    strengths: Floats | None = None
    """How strong each verdict is, where they come in degrees."""
    marking: SideMarking | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, games: Integers) -> Self:
        if np.array_equal(games, np.arange(len(self))):
            return self
        per_game = {name: values[games] for name in _PER_GAME if (values := getattr(self, name)) is not None}
        return self._of_sides(take_rows(starts_from_sizes(self.game_sizes), games)[0], **per_game)

    @property
    def has_scores(self) -> bool:
        return self.events is None and bool((self.outcomes > 1).any())

    def who_won(self) -> Self:
        """Two-sided games without their scores."""
        return replace(self, outcomes=bare(np.sign(self.outcomes[::2] - self.outcomes[1::2])).ravel())

    def turned(self, games: Flags) -> Self:
        """With the two sides of these games changed over."""
        return self._of_sides(np.arange(2 * len(self)) ^ np.repeat(games, 2))

    def _of_sides(self, sides: Integers, **per_game: Any) -> Self:
        items, _ = take_rows(starts_from_sizes(self.side_sizes), sides)
        return replace(
            self,
            members=self.members[items],
            rows=self.rows[items],
            side_sizes=self.side_sizes[sides],
            outcomes=self.outcomes[sides],
            **per_game,
        )

    @classmethod
    def joined(cls, drafts: Sequence[Self]) -> Self:
        """One draft of several. What only some of them have takes its plain value in the others."""
        merged: dict[str, Any] = {}
        for name in (*_PER_GAME, "members", "rows", "side_sizes", "outcomes") if len(drafts) > 1 else ():
            parts = [getattr(draft, name) for draft in drafts]
            if any(part is not None for part in parts):
                plain = (np.full(len(draft), _WHERE_ABSENT.get(name)) for draft in drafts)
                merged[name] = np.concatenate(
                    [b if a is None else a for a, b in zip(parts, plain, strict=True)]
                )
        return replace(drafts[0], **merged)

    def to_log(self, names: Sequence[str], files: tuple[str, ...]) -> Games | Placings:
        """The log of these games, without the players who have none."""
        plays = np.bincount(self.members, minlength=len(names)) > 0
        shared: dict[str, Any] = {
            "players": tuple(name for name, kept in zip(names, plays, strict=True) if kept),
            "members": self.members if plays.all() else (np.cumsum(plays) - 1)[self.members],
            "side_starts": starts_from_sizes(self.side_sizes),
            "times": self.times,
            "lines": self.lines,
            "file_of_game": self.file_of_game,
            "files": files,
            "counts": None if self.counts is None or (self.counts == 1).all() else self.counts,
        }
        if self.events is not None:
            starts = starts_from_sizes(self.game_sizes)
            return Placings(**shared, events=tuple(self.events), event_starts=starts, places=self.outcomes)
        score_a, score_b = self.outcomes.reshape(-1, 2).T.copy()
        return Games(**shared, score_a=score_a, score_b=score_b, marking=self.marking, neutral=self.neutral)


def find_copies(draft: Draft) -> tuple[Flags, bool]:
    """The games that repeat an earlier one, and whether they look like a second export.

    Where every game occurs a multiple of k times the log was exported k times, and one in k is kept, so
    that true rematches survive.
    """
    fingerprints = _fingerprints(draft)
    if (mirrored := _listed_from_both_sides(draft, fingerprints)) is not None:
        fingerprints = np.minimum(fingerprints, mirrored)
    if np.diff(np.sort(fingerprints)).all():
        return np.zeros(len(draft), bool), False
    kind = pd.factorize(fingerprints)[0]
    counts = np.bincount(kind)
    repeated = np.flatnonzero(counts[kind] > 1)
    occurrence = np.zeros(len(kind), np.int64)
    occurrence[repeated] = pd.Series(repeated).groupby(kind[repeated]).cumcount()
    exports, span = np.gcd.reduce(counts), np.zeros(len(draft)) if draft.times is None else draft.times
    # Bare results of one day, or of none, repeat by chance or because counts were written out.
    telling = draft.has_scores or bool((span != span[0]).any())
    if exports > 1 and len(counts) >= _TELLING_RUN:
        whole = mirrored is not None or not np.ptp(kind.reshape(exports, -1), axis=0).any()
        return occurrence >= counts[kind] // exports, telling or bool(whole and exports <= 3)
    copies = occurrence > 0
    in_step = copies[1:] & copies[:-1] & (np.diff(kind) == 1)
    breaks = np.flatnonzero(np.concatenate([[True], ~in_step, [True]]))
    needed = (1 if draft.times is not None else 2) if draft.has_scores else 8
    # No rematch goes back to an earlier day to repeat its score.
    over_days = 2 if draft.has_scores else _TELLING_RUN
    needed_runs = np.where(span[breaks[:-1]] != span[breaks[1:] - 1], over_days, _TELLING_RUN * needed)
    return copies, bool((np.diff(breaks) >= needed_runs).any())


def _listed_from_both_sides(draft: Draft, fingerprints: NDArray[np.uint64]) -> NDArray[np.uint64] | None:
    """The fingerprints with sides swapped, if every game also appears that way round."""
    if draft.events is not None or len(draft) < 2 * _TELLING_RUN:
        return None
    score_a, score_b = draft.outcomes.reshape(-1, 2).T
    if score_a.sum() != score_b.sum() or (score_a == score_b).all():
        return None
    swapped = _fingerprints(draft, swap_sides=True)
    return swapped if np.array_equal(np.sort(swapped), np.sort(fingerprints)) else None


def _fingerprints(draft: Draft, swap_sides: bool = False) -> NDArray[np.uint64]:
    """A 64-bit hash of each game's time, sides and outcome."""

    def mixed(values: np.ndarray) -> NDArray[np.uint64]:
        return np.asarray(pd.util.hash_array(values), np.uint64)

    def summed(values: NDArray[np.uint64], sizes: Integers) -> NDArray[np.uint64]:
        return np.add.reduceat(values, starts_from_sizes(sizes)[:-1])

    sides = summed(mixed(draft.members + 1), draft.side_sizes)
    sides += mixed(draft.outcomes)
    seat = np.arange(len(sides)) - np.repeat(starts_from_sizes(draft.game_sizes)[:-1], draft.game_sizes)
    sides += (seat ^ swap_sides).view(np.uint64)
    games = summed(mixed(sides), draft.game_sizes)
    # The sets of one row are different games, even with the same score.
    position = np.arange(len(draft))
    opens_row = np.diff(draft.lines, prepend=-1) != 0
    set_number = position - np.maximum.accumulate(np.where(opens_row, position, 0))
    games = mixed(games + (set_number if draft.counts is None else draft.counts).astype(np.uint64))
    if draft.events is not None:
        games = mixed(games + mixed(draft.events))
    return games if draft.times is None else games + mixed(draft.times.astype(np.int64))
