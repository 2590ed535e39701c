"""A player's costliest moves. The shallow analysis only proposes them: two deeper searches must agree."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess
import numpy as np
import pandas as pd

from foosrank_pp.chess.coaching.review import MISTAKE_COLUMNS
from foosrank_pp.chess.engine.searching import best_and_played
from foosrank_pp.chess.engine.uci import Line, engine_name, find_engine
from foosrank_pp.chess.human.features import option_losses, win_chance
from foosrank_pp.chess.judge import Engine, Judge
from foosrank_pp.chess.moves import UNDECIDED_PAWNS, Moves
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.progress import Progress

type LineSearch = Callable[[Sequence[tuple[str, str]], int], list[tuple[Line, Line]]]
"""From FENs with the moves played, and a depth, to the best line and the line played."""

_SHOWN, _MOST_CHECKED, _MOST_SIFTED = 10, 30, 150
_SIFTING_DEPTH = 12
_LEAST_LOSS = 5.0
"""In per cent of a point."""
_LEAST_PAWNS = 0.8
"""Well over half a pawn, since a search that is deeper still moves a value by some tenths."""


class _Searched(NamedTuple):
    row: int
    best: Line
    played: Line

    @property
    def loss(self) -> float:
        return float(100 * (win_chance(self.best.value) - win_chance(self.played.value)))

    @property
    def holds(self) -> bool:
        mattered = self.best.value >= -UNDECIDED_PAWNS and self.played.value <= UNDECIDED_PAWNS
        return mattered and self.best.value - self.played.value >= _LEAST_PAWNS


def checked_mistakes(
    moves: Moves, engine: Engine, depth: int, progress: Progress
) -> tuple[pd.DataFrame, str, tuple[str, ...]]:
    """The costliest moves, what checked them, and the warnings. A saved analysis may come with no engine."""
    try:
        find_engine(engine.uci)
    except InputError as missing:
        if engine.uci:
            raise
        return pd.DataFrame(columns=MISTAKE_COLUMNS), "", (f"The costliest moves need an engine. {missing}",)
    name = engine_name(engine.uci)
    table = costliest_moves(
        moves, lambda played, at: best_and_played(played, Judge(name, at), engine, progress), depth
    )
    return table, str(Judge(name, depth)), ()


def costliest_moves(moves: Moves, search: LineSearch, depth: int) -> pd.DataFrame:
    """The moves that lost most at `depth`. A chance missed again and again counts once."""
    table = moves.positions.reset_index(drop=True)
    losses, undecided = option_losses(moves)
    lost = losses[moves.starts[:-1] + table["played"].to_numpy()] * undecided

    def holding(rows: list[int], at_depth: int) -> list[_Searched]:
        asked = [(at.fen, at.legal.split()[at.played]) for _, at in table.iloc[rows].iterrows()]
        found = (_Searched(row, *lines) for row, lines in zip(rows, search(asked, at_depth), strict=True))
        return [one for one in found if one.holds]

    def distinct(found: list[_Searched]) -> list[_Searched]:
        worst: dict[tuple[str, str], _Searched] = {}
        for one in sorted(found, key=lambda one: -one.loss):
            worst.setdefault((table["game"][one.row], one.best.moves[0]), one)
        return list(worst.values())

    proposed = [row for row in np.argsort(-lost, kind="stable")[:_MOST_SIFTED] if lost[row] >= _LEAST_LOSS]
    waiting = [one.row for one in distinct(holding(proposed, min(depth, _SIFTING_DEPTH)))][:_MOST_CHECKED]
    shown: list[_Searched] = []
    while waiting and (room := _SHOWN - len(shown)):
        shown, waiting = distinct(shown + holding(waiting[:room], depth)), waiting[room:]
    return pd.DataFrame([_described(table.iloc[one.row], one) for one in shown], columns=MISTAKE_COLUMNS)


def _described(at: "pd.Series[str]", found: _Searched) -> dict[str, object]:
    def named(codes: list[str]) -> str:
        return chess.Board(at["fen"]).variation_san(map(chess.Move.from_uci, codes))

    _, best, played = found
    return {
        "date": at["date"],
        "game": at["title"],
        "move": named(played.moves[:1]),
        "best": named(best.moves[:1]),
        "before": best.value,
        "after": played.value,
        "loss": found.loss,
        "better_line": named(best.moves),
        "played_line": named(played.moves),
        "fen": at["fen"],
        "move_uci": played.moves[0],
        "best_uci": best.moves[0],
    }
