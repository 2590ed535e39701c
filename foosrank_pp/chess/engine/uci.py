"""A UCI engine as a judge: the value of every legal move at a fixed depth, or the lines after two of them."""

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import chess
import chess.engine
from chess.engine import INFO_PV, INFO_SCORE, EngineError, Limit, SimpleEngine, UciProtocol

from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.errors import InputError

MATE_CENTIPAWNS = 10_000
_ATTEMPTS = 3
_START_SECONDS = 30
_PLIES = 6
# More threads would make the search depend on timing.
_OPTIONS = {"Threads": 1, "Hash": 16}
_REPORT = re.compile(r"info .*?multipv (\d+) score .* pv (\w+)[ a-h1-8qrbn]*")
_INSTALL = """Stockfish was not found on the PATH or in /usr/games. Install it, or give `uci=PATH`.
  Debian, Ubuntu:  sudo apt install stockfish
  Fedora:          sudo dnf install stockfish
  macOS:           brew install stockfish
  Windows:         winget install Stockfish.Stockfish"""

type Search = Callable[[SimpleEngine, str, Limit], list[Any]]
"""From a position to a result that JSON can hold."""


class Line(NamedTuple):
    value: float
    """In pawns, from the mover's side."""
    moves: list[str]
    """In UCI notation."""


class _LastWordProtocol(UciProtocol):
    """Lets python-chess see only each move's last report, less its continuation.

    Parsing every line of every iteration would take longer than a shallow search itself.
    """

    def __init__(self) -> None:
        super().__init__()
        self._reports: dict[str, str] = {}

    def _line_received(self, line: str) -> None:
        if report := _REPORT.fullmatch(line):
            self._reports[report[1]] = line[: report.end(2)]
            return
        if line.startswith("bestmove"):
            for held in self._reports.values():
                super()._line_received(held)
            self._reports.clear()
        super()._line_received(line)


def find_engine(uci: str | None) -> str:
    places = os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"])
    if found := shutil.which(uci or "stockfish", path=places):
        return found
    raise InputError(f"The engine {uci} is not a program that can be run." if uci else _INSTALL)


@contextmanager
def _running(uci: str | None, protocol: type[UciProtocol] = UciProtocol) -> Iterator[SimpleEngine]:
    with SimpleEngine.popen(protocol, find_engine(uci), timeout=_START_SECONDS) as engine:
        engine.configure({name: value for name, value in _OPTIONS.items() if name in engine.options})
        yield engine


def engine_name(uci: str | None) -> str:
    try:
        with _running(uci) as engine:
            if "MultiPV" not in engine.options:
                raise InputError(f"{find_engine(uci)} has no MultiPV option, so it cannot value every move.")
            return engine.id.get("name", "unnamed engine")
    except (EngineError, OSError) as error:
        raise InputError(f"{find_engine(uci)} does not answer as a UCI engine. Check `uci`.") from error


def search_batch(
    search: Search, uci: str | None, judge: Judge, timeout: float, positions: list[str]
) -> list[list[Any]]:
    """The work of one engine process, here or on another machine. A failed engine is restarted."""
    results: list[list[Any]] = []
    failures = 0
    while len(results) < len(positions):
        try:
            with _running(uci, _LastWordProtocol if search is move_values else UciProtocol) as engine:
                if (name := engine.id.get("name", "unnamed engine")) != judge.engine:
                    raise InputError(f"A worker has {name}, not {judge.engine}. Install one version.")
                for position in positions[len(results) :]:
                    # python-chess puts no time limit on a search by depth. Closing the engine makes it raise.
                    watchdog = threading.Timer(timeout, engine.close)
                    watchdog.start()
                    try:
                        results.append(search(engine, position, Limit(depth=judge.depth)))
                    finally:
                        watchdog.cancel()
                    failures = 0
        except (EngineError, OSError) as error:
            if (failures := failures + 1) == _ATTEMPTS:
                raise InputError(
                    f"{judge} failed {_ATTEMPTS} times on the position {positions[len(results)]}: "
                    f"{str(error) or 'no answer'}. If it is only slow, raise `timeout` (now {timeout:g} s). "
                    "Finished work is cached."
                ) from None
    return results


def move_values(engine: SimpleEngine, fen: str, limit: Limit) -> list[int]:
    """Centipawns for the legal moves, in UCI order."""
    board = chess.Board(fen)
    legal = sorted(board.legal_moves, key=chess.Move.uci)
    # A new game clears the hash, so that no value depends on what came before.
    lines = engine.analyse(board, limit, multipv=len(legal), game=object(), info=INFO_SCORE | INFO_PV)
    scores = {line["pv"][0]: line["score"].relative for line in lines if line.get("pv") and "score" in line}
    if set(scores) != set(legal):
        raise EngineError(f"it valued {len(scores)} of {len(legal)} legal moves")
    return [scores[move].score(mate_score=MATE_CENTIPAWNS) for move in legal]


def both_lines(engine: SimpleEngine, position: str, limit: Limit) -> list[Line]:
    """For "FEN moves MOVE", the best line and the line after that move."""
    fen, move = position.split(" moves ")

    def line(among: list[chess.Move] | None) -> Line:
        found = engine.analyse(chess.Board(fen), limit, root_moves=among, game=object())
        if not found.get("pv") or "score" not in found or (among and found["pv"][0] not in among):
            raise EngineError("it gave no line for the move")
        value = found["score"].relative.score(mate_score=MATE_CENTIPAWNS) / 100
        return Line(value, [step.uci() for step in found["pv"][:_PLIES]])

    best = line(None)
    return [best, best if best.moves[0] == move else line([chess.Move.from_uci(move)])]
