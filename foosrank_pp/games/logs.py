"""Logs of two-sided games and of placings.

Both are a sequence of games in order of play. A game has sides, and a side has members, stored as
ragged rows so that singles, doubles and fields of any size need no special case.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foosrank_pp.support.arrays import (
    Flags,
    Floats,
    Integers,
    Times,
    row_of_item,
    starts_from_sizes,
    take_rows,
)
from foosrank_pp.support.errors import InputError, counted, listing

TEAM_JOINER = " & "
_LINES_NAMED = 80

type SideMarking = Literal["venue", "home", "colour"]
"""How a log tells its sides apart: a column of neutral venues, home and away headers, or colours."""

type Column = NDArray[Any]
"""Floats with NaN for a blank, or, if any cell is not a number, text as objects with None for a blank."""


def row_hashes(columns: Any) -> Integers:
    """A hash of each row of a frame, or of a mapping of columns."""
    return pd.util.hash_pandas_object(pd.DataFrame(columns, copy=False), index=False).to_numpy()


class Vetting(NamedTuple):
    """The reading options for a wild value, which is a fault only once a term uses its column."""

    skip_bad_rows: bool
    accept: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Log(ABC):
    """What `Games` and `Placings` share. Make one with `foosrank_pp.read`."""

    players: tuple[str, ...]
    """Distinct names, sorted. Everything else refers to a player by position here."""
    members: Integers
    side_starts: Integers
    """Side s is ``members[side_starts[s]:side_starts[s + 1]]``."""
    times: Times | None
    """When each game was played, ascending, as ``datetime64[s]``; None in a log without dates."""
    lines: Integers
    """The line on which each game starts in its file."""
    file_of_game: Integers
    files: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """How the input was understood."""
    warnings: tuple[str, ...] = ()
    """What the reader found that the user should look at."""
    counts: Integers | None = None
    """How many identical games each entry stands for; None where that is always one."""
    game_columns: Mapping[str, Column] = field(default_factory=dict)
    """The file's other columns, under their headers, with a value for each game."""
    side_columns: Mapping[str, Column] = field(default_factory=dict)
    """Those with a value for each side or entrant, from a file with a row for each."""
    unvetted: Vetting | None = None
    """Present until a model has looked for wild values in the columns that it uses."""

    def __post_init__(self) -> None:
        for part in fields(self):
            if isinstance(value := getattr(self, part.name), np.ndarray):
                value.flags.writeable = False
        if len(self) == 0:
            raise InputError("There are no games to rate.")
        if self.times is not None and not (self.times[1:] >= self.times[:-1]).all():
            raise InputError("Games must be in order of play; foosrank_pp.read sorts them.")
        if self.side_sizes.min() < 1 or len(self.side_sizes) != self.game_starts[-1]:
            raise InputError("Every side of every game needs at least one player.")

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        games, players = counted(self.total_games, "game"), counted(len(self.players), "player")
        return f"<{type(self).__name__}: {games}, {players}>"

    @property
    def total_games(self) -> int:
        """Unlike `len`, this counts every game that an entry stands for."""
        return len(self) if self.counts is None else int(self.counts.sum())

    @property
    @abstractmethod
    def game_starts(self) -> Integers:
        """Game g has the sides ``game_starts[g]:game_starts[g + 1]``."""

    @property
    @abstractmethod
    def outcomes(self) -> Floats:
        """Each side's score, or its place."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The log in the clean layout."""

    @abstractmethod
    def _results_of(self, games: Integers) -> dict[str, Any]:
        """The subclass's own fields for a selection of games."""

    @cached_property
    def repeats(self) -> Floats:
        """How many games each entry stands for."""
        return np.ones(len(self)) if self.counts is None else self.counts.astype(float)

    @cached_property
    def side_sizes(self) -> Integers:
        return np.diff(self.side_starts)

    @cached_property
    def side_of_member(self) -> Integers:
        return row_of_item(self.side_starts)

    @cached_property
    def game_of_member(self) -> Integers:
        return row_of_item(self.side_starts[self.game_starts])

    @cached_property
    def games_played(self) -> Integers:
        counts = None if self.counts is None else self.counts[self.game_of_member]
        return np.bincount(self.members, counts, len(self.players)).astype(np.int64)

    @cached_property
    def typical_games(self) -> float:
        """The median, over appearances, of how many opponents the player has met, counting repeats."""
        others = (np.diff(self.game_starts) - 1) * self.repeats
        met = np.sort(np.bincount(self.members, others[self.game_of_member]))
        return float(met[np.searchsorted(met.cumsum(), met.sum() / 2)])

    @cached_property
    def last_game(self) -> Integers:
        """Each player's latest game."""
        latest = np.zeros(len(self.players), np.int64)
        np.maximum.at(latest, self.members, self.game_of_member)
        return latest

    @cached_property
    def days(self) -> Integers:
        """Each game's calendar day, counted from 1970; all zero in a log without dates."""
        if self.times is None:
            return np.zeros(len(self), np.int64)
        return self.times.astype("datetime64[D]").astype(np.int64)

    def side_names(self, side: int) -> tuple[str, ...]:
        start, end = self.side_starts[side : side + 2]
        return tuple(self.players[member] for member in self.members[start:end])

    def locate(self, games: Integers) -> str:
        """Where the user finds these games: 'league.csv line 4, line 9'."""
        # The sets of one row share its line.
        places = np.unique(np.column_stack([self.file_of_game[games], self.lines[games]]), axis=0)
        if len(self.files) == 1:
            lines = (f"line {line}" for _, line in places)
            return f"{self.files[0]} {listing(lines, len(places), _LINES_NAMED)}"
        named = (f"{self.files[file]} line {line}" for file, line in places)
        return listing(named, len(places), _LINES_NAMED)

    def select(self, games: Integers | Flags) -> Self:
        """The log of these games alone, without the players who have none left."""
        chosen = np.arange(len(self))[games]
        sides, _ = take_rows(self.game_starts, chosen)
        items, side_starts = take_rows(self.side_starts, sides)
        kept, members = np.unique(self.members[items], return_inverse=True)
        return replace(
            self,
            players=tuple(self.players[player] for player in kept),
            members=members,
            side_starts=side_starts,
            times=None if self.times is None else self.times[chosen],
            lines=self.lines[chosen],
            file_of_game=self.file_of_game[chosen],
            counts=None if self.counts is None else self.counts[chosen],
            game_columns={name: column[chosen] for name, column in self.game_columns.items()},
            side_columns={name: column[sides] for name, column in self.side_columns.items()},
            **self._results_of(chosen),
        )

    def expanded(self, most: int | None = None) -> Self:
        """One entry for every game, or each entry in at `most` so many pieces.

        A day's counted games are interleaved, since their order is unknown.
        """
        if self.counts is None:
            return self
        pieces = self.counts if most is None else np.minimum(self.counts, most)
        entry = np.repeat(np.arange(len(self)), pieces)
        piece = np.arange(len(entry)) - starts_from_sizes(pieces)[entry]
        whole, parts = self.counts[entry], pieces[entry]
        counts, share = whole // parts + (piece < whole % parts), (piece + 0.5) / parts
        order = np.lexsort((share,) if self.times is None else (share, self.times[entry]))
        return replace(self.select(entry[order]), counts=counts[order] if counts.max() > 1 else None)

    @cached_property
    def reduced(self) -> Self:
        """Identical games as one counted entry, on the last day. A static model cannot tell the difference.

        The entries' order does not depend on that of the rows.
        """
        side, game = self.side_of_member, row_of_item(self.game_starts)
        seated = self.members * int(self.side_sizes.max()) + np.arange(len(side)) - self.side_starts[side]
        sides = {"team": np.add.reduceat(pd.util.hash_array(seated.astype(np.int64)), self.side_starts[:-1])}
        sides |= {"seat": np.arange(len(game)) - self.game_starts[game], "result": self.outcomes}
        sides |= {f"side {name}": column for name, column in self.side_columns.items()}
        games = {"sides": np.add.reduceat(row_hashes(sides), self.game_starts[:-1])}
        games |= {f"game {name}": column for name, column in self.game_columns.items()}
        games |= {"home": self.at_home} if isinstance(self, Games) else {}
        entry, _ = pd.factorize(row_hashes(games), sort=True)
        counts = np.bincount(entry, self.counts).astype(np.int64)
        example = np.empty_like(counts)
        example[entry] = np.arange(len(self))
        times = None if self.times is None else np.full(len(self), self.times[-1])
        return replace(
            replace(self, times=times).select(example), counts=counts if counts.max() > 1 else None
        )

    def _side_labels(self) -> list[str]:
        return [TEAM_JOINER.join(self.side_names(side)) for side in range(len(self.side_sizes))]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Games(Log):
    """Two-sided games. Game g is side 2g (A) against side 2g + 1 (B)."""

    score_a: Floats
    score_b: Floats
    """Goals or points; a bare win, draw or loss is 1:0, 0.5:0.5 or 0:1."""
    marking: SideMarking | None = None
    neutral: Flags | None = None
    """Games in which side A is not at home; present only when `marking` is "venue"."""
    votes: bool = False
    """Whether these are votes on models or items, which do not change with time."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for scores in (self.score_a, self.score_b):
            if len(scores) != len(self) or not (np.isfinite(scores) & (scores >= 0)).all():
                raise InputError("Every game needs two scores of zero or more.")

    @cached_property
    def game_starts(self) -> Integers:
        return np.arange(0, 2 * len(self) + 1, 2)

    @property
    def outcomes(self) -> Floats:
        return np.column_stack([self.score_a, self.score_b]).ravel()

    @cached_property
    def result(self) -> Integers:
        """+1 where A won, 0 for a draw, -1 where B won."""
        return np.sign(self.score_a - self.score_b).astype(np.int64)

    @cached_property
    def at_home(self) -> Floats:
        """1 where side A has the home side's, or its colour's, advantage."""
        return np.ones(len(self)) if self.neutral is None else 1.0 - self.neutral

    @cached_property
    def short_handed(self) -> Floats:
        """+1 where side A has fewer players than B, -1 where it has more."""
        return np.sign(self.side_sizes[1::2] - self.side_sizes[::2]).astype(float)

    def to_frame(self) -> pd.DataFrame:
        labels = self._side_labels()
        columns: dict[str, Any] = {} if self.times is None else {"date": self.times}
        columns |= {"side_a": labels[::2], "side_b": labels[1::2]}
        for name, scores in (("score_a", self.score_a), ("score_b", self.score_b)):
            columns[name] = scores if (scores % 1).any() else scores.astype(np.int64)
        if self.neutral is not None:
            columns["neutral"] = self.neutral
        if self.counts is not None:
            columns["count"] = self.counts
        return pd.DataFrame(columns)

    def _results_of(self, games: Integers) -> dict[str, Any]:
        neutral = None if self.neutral is None else self.neutral[games]
        return {"score_a": self.score_a[games], "score_b": self.score_b[games], "neutral": neutral}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Placings(Log):
    """Events with a finishing order. Each event is one game, and each entrant one side."""

    events: tuple[str, ...]
    event_starts: Integers
    places: Floats
    """One per side. Lower is better, equal is tied, and infinity marks a non-finisher."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.places) != len(self.side_sizes) or np.isnan(self.places).any():
            raise InputError("Every entrant needs a place; infinity marks a non-finisher.")

    @property
    def game_starts(self) -> Integers:
        return self.event_starts

    @property
    def outcomes(self) -> Floats:
        return self.places

    def to_frame(self) -> pd.DataFrame:
        event = row_of_item(self.event_starts)
        columns: dict[str, Any] = {"event": [self.events[e] for e in event]}
        if self.times is not None:
            columns["date"] = self.times[event]
        places = pd.Series(np.where(np.isinf(self.places), np.nan, self.places)).convert_dtypes()
        counts = {} if self.counts is None else {"count": self.counts[event]}
        return pd.DataFrame(columns | {"player": self._side_labels(), "place": places} | counts)

    def _results_of(self, games: Integers) -> dict[str, Any]:
        sides, event_starts = take_rows(self.event_starts, games)
        events = tuple(self.events[game] for game in games)
        return {"events": events, "event_starts": event_starts, "places": self.places[sides]}

    def finishers_only(self) -> "Placings":
        """The log as if non-finishers had not entered."""
        finished = np.flatnonzero(np.isfinite(self.places))
        sizes = np.bincount(row_of_item(self.event_starts)[finished], minlength=len(self))
        if not sizes.any():
            raise InputError("Nobody finished any event, so there is nothing to rate.")
        items, side_starts = take_rows(self.side_starts, finished)
        return replace(
            self,
            members=self.members[items],
            side_starts=side_starts,
            event_starts=starts_from_sizes(sizes),
            places=self.places[finished],
            side_columns={name: column[finished] for name, column in self.side_columns.items()},
        ).select(sizes > 0)
