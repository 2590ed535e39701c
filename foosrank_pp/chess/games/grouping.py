"""Which moves share a competence."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

import numpy as np
import pandas as pd

from foosrank_pp.chess.games.seats import Period, Seat, spelling_key
from foosrank_pp.chess.moves import PHASES, Choices, Moves
from foosrank_pp.support.errors import InputError, counted, listing


class By(StrEnum):
    player = "player"
    elo_band = "elo-band"
    era = "era"
    file = "file"
    phase = "phase"
    all = "all"


LACKING: dict[str, str] = {
    By.player: "no player's name",
    By.elo_band: "no Elo",
    By.era: "no date within any era",
}
"""Why a side can belong to no group."""


@dataclass(frozen=True)
class Grouping:
    by: By | str = By.all
    band_width: int = 200
    eras: tuple[str, ...] = ()
    """For `By.era`: each as 1920-1927 or 2012-01..2012-06."""
    phases: bool = False
    """Split every group into opening, middlegame and endgame."""

    def __post_init__(self) -> None:
        if self.by not in By:
            raise InputError(f'Cannot group by "{self.by}". Choose from {", ".join(By)}.')
        if self.band_width < 1:
            raise InputError("`band_width` must be at least 1.")
        if bool(self.eras) != (self.by == By.era):
            raise InputError('`by="era"` and `eras` go together, as in `eras=["1920-1927", "2008-2012"]`.')
        periods = [Period.parse(era) for era in self.eras]
        if any(a.first <= b.last and b.first <= a.last for a, b in combinations(periods, 2)):
            raise InputError("The eras overlap. Give `eras` that share no day.")

    def group_of(self, seat: Seat) -> str:
        """The name of the seat's group; empty where its tags do not tell."""
        match self.by:
            case By.player:
                return seat.player
            case By.elo_band if math.isnan(seat.elo):
                return ""
            case By.elo_band:
                floor = int(seat.elo // self.band_width * self.band_width)
                return f"{floor}-{floor + self.band_width - 1}"
            case By.era:
                return next((era for era in self.eras if Period.parse(era).holds(seat.date)), "")
            case By.file:
                return seat.source
        return "all"

    def arrange(self, moves: Moves) -> Choices:
        """Bands come in rising order, eras as given, and other groups as they first appear."""
        names = [self.group_of(seat) for seat in moves.seats]
        if lacking := names.count(""):
            raise InputError(
                f"Cannot group by {self.by}: {LACKING.get(self.by)} for {counted(lacking, 'side')}. "
                "Read the games with this grouping in the selection, which leaves such sides out."
            )
        if self.by == By.player:
            first_spelling = {spelling_key(name): name for name in reversed(names)}
            names = [first_spelling[spelling_key(name)] for name in names]
        order = list(self.eras or dict.fromkeys(names))
        if self.by == By.elo_band:
            order.sort(key=lambda band: int(band.rpartition("-")[0]))
        labels = pd.Series(np.array(names, object)[moves.seat_of_position], dtype="str")
        if self.phases or self.by == By.phase:
            phase = moves.positions["phase"]
            if not phase.isin(PHASES).all():
                raise InputError(f"Splitting by phase needs a column `phase` that holds {', '.join(PHASES)}.")
            if self.by == By.phase:
                return choices_by_label(moves, phase, list(PHASES))
            labels, order = labels + ": " + phase, [f"{name}: {part}" for name in order for part in PHASES]
        ordered = self.phases or self.by not in (By.player, By.file)
        return replace(choices_by_label(moves, labels, order), ordered=ordered)


def require_one_player(moves: Moves, reason: str) -> None:
    players = list({spelling_key(name): name for name in moves.positions["player"].unique()}.values())
    if len(players) > 1 or moves.positions.groupby("game")["side"].nunique().max() > 1:
        named = listing((name or "?" for name in players), len(players), 4)
        raise InputError(f"{reason} Choose one with `players` ({named}).")


def choices_by_label(moves: Moves, labels: "pd.Series[str]", order: list[str]) -> Choices:
    """Group the positions by their labels; those of `order` that label nothing are dropped."""
    if not len(moves):
        raise InputError("There are no moves to fit.")
    present = set(labels)
    groups = [label for label in order if label in present]
    positions = moves.positions.assign(group=pd.Index(groups).get_indexer(pd.Index(labels)))
    keys = ["game", "side", "group"]
    firsts = positions.drop_duplicates(keys)
    titles = firsts["title"] + ", " + firsts["side"]
    repeat = titles.groupby(titles).cumcount()
    return Choices(
        moves.values,
        moves.starts,
        positions["played"].to_numpy(),
        positions.groupby(keys, sort=False).ngroup().to_numpy(),
        firsts["group"].to_numpy(),
        pd.factorize(firsts["game"])[0],
        tuple(titles.where(repeat == 0, titles + ", part " + (repeat + 1).astype("str"))),
        tuple(groups),
        moves.judge,
        skip_opening=moves.skip_opening,
        warnings=moves.warnings,
    )
