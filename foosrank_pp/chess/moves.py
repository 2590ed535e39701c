"""Positions with the value of every option and the one that was played, and how they are arranged for a
fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from foosrank_pp.chess.games.seats import Seat
from foosrank_pp.chess.human.constants import PoolConstants
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.judge import Judge, common_judge
from foosrank_pp.support.arrays import Flags, Floats, Integers, starts_from_sizes, take_rows
from foosrank_pp.support.errors import InputError, counted

BLUNDER_DENSITY = 0.01
"""Per pawn: the flat density that `gaussian` adds to the bell curve, so that any move is possible."""

POWER_OFFSET = 0.5
"""K of the `power` likelihood, in pawns."""

POWER_LOSS_CAP = 10.0
"""Under `power` no move loses more pawns than this, so the value given to mate hardly matters."""

SPREAD_PRIOR_SD = 1.0
"""The scale of the half-normal prior on the game-to-game spread of level, the logit of c within its range."""

DRIFT_PRIOR = (5.0, 1.0)
"""The median and log sd of a player's drift in Elo points per √day, as in the rating models."""

OFFSET_PRIOR_SD = 500.0
"""In points: how far another pool's ratings, at another time control, may lie from the constants' scale."""

BOOK_MOVES = 8
"""Opening moves are remembered, not found, and how many are remembered differs from era to era."""

FIVE_SIGMA = 2.857e-7
"""The paper's false-alarm rate for screening."""

UNDECIDED_PAWNS = 3.0
"""A position is undecided while its best move leaves neither side further ahead than this."""

PHASES = ("opening", "middlegame", "endgame")
COLUMNS = {
    "game": "str",  # the same for every copy of a game
    "title": "str",
    "source": "str",
    "side": "str",
    "player": "str",
    "elo": "float64",
    "date": "str",  # YYYY, YYYY-MM or YYYY-MM-DD, as far as it is known
    "event": "str",
    "time_control": "str",
    "move_number": "int64",
    "phase": "str",
    "fen": "str",
    "legal": "str",  # the options in UCI notation, in the order of their values
    "played": "int64",  # which of the options, counted from 0
}
"""What is known of each position. Unknown text is empty, and an unknown Elo is NaN."""


class MoveLikelihood(StrEnum):
    gaussian = "gaussian"
    gaussian_paper = "gaussian-paper"
    power = "power"
    human = "human"

    @property
    def bounds(self) -> tuple[float, float]:
        """The range of c, from random play upwards. A uniform prior needs an end, so `power` gets one."""
        return {"power": (0.0, 20.0), "human": (-np.inf, np.inf)}.get(self, (0.5, 1.0))


BY_VALUE_ALONE = (MoveLikelihood.gaussian, MoveLikelihood.gaussian_paper, MoveLikelihood.power)
"""The likelihoods that need no board and no constants."""


def opening_note(skipped: int | None) -> str:
    if skipped is None:
        return "The opening moves skipped were not recorded."
    return f"Opening moves skipped: {f'the first {skipped} of each side' if skipped else 'none'}."


@dataclass(frozen=True, eq=False)
class Moves:
    """Position i is row i of `positions`, and its options have ``values[starts[i]:starts[i + 1]]``."""

    positions: pd.DataFrame
    values: Floats
    """In pawns, from the mover's side."""
    starts: Integers
    judge: Judge
    warnings: tuple[str, ...] = ()
    results: Mapping[str, str] = field(default_factory=dict)
    """By game, its tags and result as PGN: for every selected game, even one with no move to judge."""

    def __post_init__(self) -> None:
        sizes, played = np.diff(self.starts), self.positions["played"].to_numpy()
        if len(sizes) != len(played) or self.starts[-1] != len(self.values):
            raise InputError("Every position needs its own run of values.")
        if not (np.all((played >= 0) & (played < sizes)) and np.isfinite(self.values).all()):
            raise InputError("Every position needs finite values, and a played move that is among them.")

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def skip_opening(self) -> int:
        """How many opening moves are absent from every game."""
        return max(int(self.positions["move_number"].min()) - 1, 0) if len(self) else 0

    @cached_property
    def seats(self) -> list[Seat]:
        """The sides of games, in order of appearance."""
        rows = self.positions.drop_duplicates(["game", "side"])[list(Seat._fields)]
        return [Seat(*row) for row in rows.itertuples(index=False)]

    @property
    def seat_of_position(self) -> Integers:
        return self.positions.groupby(["game", "side"], sort=False).ngroup().to_numpy()

    @property
    def ratings(self) -> Floats:
        """The Elo tag of each seat."""
        return np.array([seat.elo for seat in self.seats])

    def noting(self, *warnings: str) -> Self:
        return replace(self, warnings=self.warnings + warnings)

    def after_move(self, number: int) -> Self:
        if self.skip_opening >= number:
            return self
        late = self.where(self.positions["move_number"] > number)
        if len(self) and not len(late):
            raise InputError(f"No game goes beyond the {number} opening moves that are skipped.")
        if lost := len(self.seats) - len(late.seats):
            return late.noting(f"Left out {counted(lost, 'side')} with no move to judge after move {number}.")
        return late

    def where(self, wanted: "Flags | pd.Series[bool]") -> Self:
        """The positions at which `wanted` is true."""
        return self.take(np.flatnonzero(wanted))

    def take(self, rows: Integers) -> Self:
        items, starts = take_rows(self.starts, rows)
        positions = self.positions.iloc[rows].reset_index(drop=True)
        return replace(self, positions=positions, values=self.values[items], starts=starts)


def join_moves(parts: Sequence[Moves]) -> Moves:
    return Moves(
        pd.concat([part.positions for part in parts], ignore_index=True),
        np.concatenate([part.values for part in parts]),
        starts_from_sizes(np.concatenate([np.diff(part.starts) for part in parts])),
        common_judge([part.judge for part in parts]),
        tuple(dict.fromkeys(warning for part in parts for warning in part.warnings)),
        {game: text for part in parts for game, text in part.results.items()},
    )


class Basis(NamedTuple):
    """What every chess figure rests on, and so what every output states."""

    judge: Judge
    skip_opening: int | None
    constants: PoolConstants | None = None
    scale: PoolScale | None = None

    def __str__(self) -> str:
        scale = f"\nElo scale: {self.scale}. {self.scale.origin}".rstrip() if self.scale else ""
        return f"Judged by {self.judge}. {opening_note(self.skip_opening)}{scale}"


class HumanWeights(NamedTuple):
    """Each option's log weight under the human likelihood is ``base + level * slope``."""

    base: Floats
    slope: Floats
    constants: PoolConstants
    scale: PoolScale


@dataclass(frozen=True)
class PeriodWalk:
    """The groups are periods of one player, whose level moves between them by a random walk."""

    gaps: tuple[int, ...]
    """Days from each period to the next."""
    drift: float | None = None
    """In Elo points per √day; None learns it."""


@dataclass(frozen=True, eq=False)
class Choices:
    """Moves arranged for fitting: positions within performances within groups.

    A performance is what one side played in one game, or in one phase of it where phases are kept apart.
    """

    values: Floats
    starts: Integers
    played: Integers
    performance_of_position: Integers
    group_of_performance: Integers
    game_of_performance: Integers
    performances: tuple[str, ...]
    groups: tuple[str, ...]
    judge: Judge
    ordered: bool = True
    """Whether the groups have an order of their own, as bands do. Others are shown best first."""
    skip_opening: int | None = None
    """None in a fit that was saved without it."""
    warnings: tuple[str, ...] = ()
    likelihood: MoveLikelihood = MoveLikelihood.gaussian
    human_weights: HumanWeights | None = None
    walk: PeriodWalk | None = None

    @property
    def is_human(self) -> bool:
        return self.likelihood == MoveLikelihood.human

    @property
    def human(self) -> HumanWeights:
        assert self.human_weights, "These moves were not weighed for the human likelihood."
        return self.human_weights

    @property
    def basis(self) -> Basis:
        elo = (self.human.constants, self.human.scale) if self.is_human else ()
        return Basis(self.judge, self.skip_opening, *elo)

    @property
    def group_of_position(self) -> Integers:
        return self.group_of_performance[self.performance_of_position]

    def counts(self) -> pd.DataFrame:
        """The games and moves of each group."""
        games = pd.Series(self.game_of_performance).groupby(self.group_of_performance).nunique()
        moves = np.bincount(self.group_of_position)
        return pd.DataFrame({"group": self.groups, "games": games.to_numpy(), "moves": moves})
