"""A deep search of single moves. A claim about one move needs far more depth than a sum over thousands."""

from collections.abc import Sequence
from typing import NamedTuple

import chess
import chess.engine

from foosrank_pp.chess.engine.analysis import searched, without_move_number
from foosrank_pp.chess.engine.options import Engine
from foosrank_pp.chess.engine.uci import MATE_CENTIPAWNS, Batch, search_batch
from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.progress import Progress

_PLIES = 6


class Line(NamedTuple):
    value: float
    """In pawns, from the mover's side."""
    moves: list[str]
    """In UCI notation."""


def best_and_played(
    played: Sequence[tuple[str, str]], judge: Judge, engine: Engine, progress: Progress
) -> list[tuple[Line, Line]]:
    """For each FEN with the move played there, the engine's best line and its line after that move."""
    keys = [f"{without_move_number(fen)} moves {move}" for fen, move in played]
    stage = f"Checking {{}} at depth {judge.depth}"
    # One line costs about as much as all the moves six plies shallower.
    found = searched(keys, _search_lines, "lines_v1", (judge.depth or 0) - 6, judge, engine, stage, progress)
    return [(Line(*found[key][0]), Line(*found[key][1])) for key in keys]


def _search_lines(batch: Batch) -> list[list[Line]]:
    return search_batch(batch, _both_lines, chess.engine.UciProtocol)


def _both_lines(engine: chess.engine.SimpleEngine, key: str, depth: int | None) -> list[Line]:
    fen, move = key.split(" moves ")

    def line(among: list[chess.Move] | None) -> Line:
        found = engine.analyse(
            chess.Board(fen), chess.engine.Limit(depth=depth), root_moves=among, game=object()
        )
        if not found.get("pv") or "score" not in found or (among and found["pv"][0] not in among):
            raise chess.engine.EngineError("it gave no line for the move")
        value = found["score"].relative.score(mate_score=MATE_CENTIPAWNS) / 100
        return Line(value, [step.uci() for step in found["pv"][:_PLIES]])

    best = line(None)
    return [best, best if best.moves[0] == move else line([chess.Move.from_uci(move)])]
