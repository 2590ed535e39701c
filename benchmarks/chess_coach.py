"""Whether the moves that `coach` shows still lose half a pawn in a search of their own at depth 20.

python benchmarks/chess_coach.py FIT.nc ...    # each from: foosrank chess coach ... --out FIT.nc
"""

import sys

import chess.engine

import foosrank_pp as fr
from foosrank_pp.chess.engine.uci import find_engine

DEPTH = 20


def value_after(engine: chess.engine.SimpleEngine, fen: str, move: str) -> float:
    """Unlike `coach`, from the position after the move."""
    board = chess.Board(fen)
    board.push_uci(move)
    score = engine.analyse(board, chess.engine.Limit(depth=DEPTH), game=object())["score"]
    return -score.relative.score(mate_score=10_000) / 100


if __name__ == "__main__":
    with chess.engine.SimpleEngine.popen_uci(find_engine(None)) as stockfish:
        for path in sys.argv[1:]:
            shown = fr.load(path).review.costliest[["fen", "best_uci", "move_uci"]].to_numpy()
            losses = [
                round(value_after(stockfish, fen, best) - value_after(stockfish, fen, played), 2)
                for fen, best, played in shown
            ]
            print(f"{path}: {sum(loss >= 0.5 for loss in losses)} of {len(losses)} hold: {losses}")
