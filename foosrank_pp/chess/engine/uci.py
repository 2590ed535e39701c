"""A UCI engine as a judge: the value of every legal move at a fixed depth."""

import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import chess
import chess.engine

from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.errors import InputError

MATE_CENTIPAWNS = 10_000
_ATTEMPTS = 3
_START_SECONDS = 30
# More threads would make the search depend on timing.
_OPTIONS = {"Threads": 1, "Hash": 16}
_REPORT = re.compile(r"info .*?multipv (\d+) score .* pv (\w+)[ a-h1-8qrbn]*")
_INSTALL = """Stockfish was not found on the PATH or in /usr/games. Install it, or give `uci=PATH`.
  Debian, Ubuntu:  sudo apt install stockfish
  Fedora:          sudo dnf install stockfish
  macOS:           brew install stockfish
  Windows:         winget install Stockfish.Stockfish"""


@dataclass(frozen=True)
class Batch:
    """Positions for one engine process, here or on another machine."""

    fens: tuple[str, ...]
    uci: str | None
    judge: Judge
    timeout: float


class _LastWordProtocol(chess.engine.UciProtocol):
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
def _running(
    uci: str | None, protocol: type[chess.engine.UciProtocol] = chess.engine.UciProtocol
) -> Iterator[chess.engine.SimpleEngine]:
    with chess.engine.SimpleEngine.popen(protocol, find_engine(uci), timeout=_START_SECONDS) as engine:
        engine.configure({name: value for name, value in _OPTIONS.items() if name in engine.options})
        yield engine


def engine_name(uci: str | None) -> str:
    try:
        with _running(uci) as engine:
            if "MultiPV" not in engine.options:
                raise InputError(f"{find_engine(uci)} has no MultiPV option, so it cannot value every move.")
            return engine.id.get("name", "unnamed engine")
    except (chess.engine.EngineError, OSError) as error:
        raise InputError(f"{find_engine(uci)} does not answer as a UCI engine. Check `uci`.") from error


def value_batch(batch: Batch) -> list[list[int]]:
    """For each position, centipawns for its legal moves in UCI order."""
    return search_batch(batch, _value_moves, _LastWordProtocol)


def search_batch[Result](
    batch: Batch,
    search: Callable[[chess.engine.SimpleEngine, str, int | None], Result],
    protocol: type[chess.engine.UciProtocol],
) -> list[Result]:
    """`search` of each position at the judge's depth. A failed engine is restarted."""
    values: list[Result] = []
    failures = 0
    while len(values) < len(batch.fens):
        try:
            with _running(batch.uci, protocol) as engine:
                if (name := engine.id.get("name", "unnamed engine")) != batch.judge.engine:
                    raise InputError(f"A worker has {name}, not {batch.judge.engine}. Install one version.")
                for fen in batch.fens[len(values) :]:
                    with _watched(engine, batch.timeout):
                        values.append(search(engine, fen, batch.judge.depth))
                    failures = 0
        except (chess.engine.EngineError, OSError) as error:
            if (failures := failures + 1) == _ATTEMPTS:
                raise InputError(
                    f"{batch.judge} failed {_ATTEMPTS} times on the position {batch.fens[len(values)]}: "
                    f"{str(error) or 'no answer'}. If it is only slow, raise `timeout` (now "
                    f"{batch.timeout:g} s). Finished work is cached."
                ) from None
    return values


@contextmanager
def _watched(engine: chess.engine.SimpleEngine, seconds: float) -> Iterator[None]:
    """python-chess puts no time limit on a search by depth. Closing the engine makes the search raise."""
    watchdog = threading.Timer(seconds, engine.close)
    watchdog.start()
    try:
        yield
    finally:
        watchdog.cancel()


def _value_moves(engine: chess.engine.SimpleEngine, fen: str, depth: int | None) -> list[int]:
    board = chess.Board(fen)
    legal = sorted(board.legal_moves, key=chess.Move.uci)
    lines = engine.analyse(
        board,
        chess.engine.Limit(depth=depth),
        multipv=len(legal),
        game=object(),  # a new game clears the hash, so that no value depends on what came before
        info=chess.engine.INFO_SCORE | chess.engine.INFO_PV,
    )
    scores = {line["pv"][0]: line["score"].relative for line in lines if line.get("pv") and "score" in line}
    if set(scores) != set(legal):
        raise chess.engine.EngineError(f"it valued {len(scores)} of {len(legal)} legal moves")
    return [scores[move].score(mate_score=MATE_CENTIPAWNS) for move in legal]
