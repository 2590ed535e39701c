"""Games of any kind on their way to a log: not yet merged across files, sorted or free of copies."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from foosrank_pp.games.logs import Games, Placings, SideMarking
from foosrank_pp.support.arrays import Flags, Floats, Integers, Times, starts_from_sizes, take_rows

_PER_GAME = ("game_sizes", "lines", "times", "neutral", "events", "file_of_game", "counts", "strengths")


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
        """One draft of several that have the same fields."""
        if len(drafts) == 1:
            return drafts[0]
        merged: dict[str, Any] = {}
        for field in fields(cls):
            parts = [getattr(draft, field.name) for draft in drafts]
            merged[field.name] = np.concatenate(parts) if isinstance(parts[0], np.ndarray) else parts[0]
        return cls(**merged)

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
