"""What a coach is told of one player, beside the level over time."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from foosrank_pp.chess.human.constants import UNIT, level_at
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import UNDECIDED_PAWNS

UNDECIDED = f"A position is undecided while neither side leads by more than {UNDECIDED_PAWNS:g} pawns."
LOSS_UNIT = "A loss is in per cent of a point: 50 turns an even game into a lost one."

CHECK_DEPTH = 18
MISTAKE_COLUMNS = [
    "date", "game", "move", "best", "before", "after", "loss", "better_line", "played_line",
    "fen", "move_uci", "best_uci",
]  # fmt: skip


def in_pawns(value: Any) -> str:
    return f"{value:+.1f}" if abs(value) <= 50 else "mates" if value > 0 else "is mated"


@dataclass(frozen=True, eq=False)
class Review:
    """Losses are in per cent of a point."""

    player: str
    games: pd.DataFrame
    """date, game, rating (the tag, if tags set the scale), elo, elo_sd, beyond, moves; oldest first."""
    recent: pd.DataFrame
    """group, elo, elo_sd, beyond, games, moves: the last games and those before, each by themselves."""
    phases: pd.DataFrame
    """phase, moves, undecided, loss, peers_loss, se, verdict. Losses are per undecided move."""
    costliest: pd.DataFrame
    """`MISTAKE_COLUMNS`. Values are in pawns."""
    first_move: int
    """The costliest moves were sought from this move on."""
    checked_by: str = ""
    """The engine and depth that confirmed them; empty if none did."""

    @property
    def costliest_heading(self) -> str:
        scope = f"in undecided positions, from move {self.first_move} on"
        if self.checked_by:
            found = "The costliest moves" if len(self.costliest) else "No move lost much"
            return f"{found} {scope}, as checked by {self.checked_by}."
        if len(self.costliest):
            return f"Moves that a shallow search disliked {scope}. Run coach again to have them checked."
        return "No moves are shown, since no engine checked them."

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in vars(self).items() if isinstance(table, pd.DataFrame)}

    def to_fields(self) -> dict[str, Any]:
        tables = {
            name: json.loads(table.to_json(orient="split", index=False, double_precision=15))
            for name, table in self.tables.items()
        }
        return {name: value for name, value in vars(self).items() if name not in tables} | {"tables": tables}

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any], scale: PoolScale) -> Self:
        parts = dict(fields)
        parts |= {name: pd.DataFrame(**table) for name, table in parts.pop("tables").items()}
        for name in ("games", "recent"):
            table = parts[name].astype(dict.fromkeys(parts[name].filter(["rating", "elo", "elo_sd"]), float))
            # Version 1 gave figures past the ends of the scale, and no lines.
            if "beyond" not in table:
                table = table.assign(**scale.columns(level_at(table["elo"]), table["elo_sd"] / UNIT))
            parts[name] = table
        parts["costliest"] = parts["costliest"].reindex(columns=MISTAKE_COLUMNS, fill_value="")
        return cls(**parts)
