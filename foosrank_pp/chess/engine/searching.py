"""Share out the searches that the cache does not hold. No result depends on the cache or the workers."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from foosrank_pp.chess.engine.uci import Line, Search, both_lines, move_values, search_batch
from foosrank_pp.chess.judge import DEFAULT_DEPTH, Engine, Judge
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.progress import Progress

# The version is in the name, so releases that value moves differently can share a folder.
CACHE_FILE = "move-values-v1.sqlite"
_SCHEMA = """CREATE TABLE IF NOT EXISTS {table} (
    engine TEXT, depth INTEGER, position TEXT, centipawns TEXT, PRIMARY KEY (engine, depth, position)
) WITHOUT ROWID"""

# For each search: its table in the cache, how progress names it, and how many plies deeper than a valuing of
# every move it goes in the same time.
_SEARCHES: dict[Search, tuple[str, str, int]] = {
    move_values: ("move_values", "Analysing {count}", 0),
    both_lines: ("lines_v1", "Checking {count} at depth {depth}", 6),
}
_SMALLEST_BATCH = 25


def option_values(fens: Iterable[str], judge: Judge, engine: Engine, progress: Progress) -> Floats:
    """In pawns, for the legal moves of one position after another."""
    found = _searched(move_values, list(map(_without_move_number, fens)), judge, engine, progress)
    return np.array([value / 100 for values in found for value in values])


def best_and_played(
    played: Sequence[tuple[str, str]], judge: Judge, engine: Engine, progress: Progress
) -> list[tuple[Line, Line]]:
    """For each FEN with the move played there, the engine's best line and its line after that move."""
    keys = [f"{_without_move_number(fen)} moves {move}" for fen, move in played]
    return [(Line(*best), Line(*own)) for best, own in _searched(both_lines, keys, judge, engine, progress)]


def _without_move_number(fen: str) -> str:
    """The move number changes no value; the clock of the fifty-move rule can."""
    return fen.rpartition(" ")[0] + " 1"


def _searched(search: Search, keys: list[str], judge: Judge, engine: Engine, progress: Progress) -> list[Any]:
    table, stage, spare_plies = _SEARCHES[search]
    extra_depth = max((judge.depth or 0) - spare_plies - DEFAULT_DEPTH, 0)
    timeout = engine.timeout or 30.0 * 2 ** min(extra_depth, 12)
    workers = Workers(engine.jobs, engine.scheduler)
    work = partial(search_batch, search, engine.uci, judge, timeout)
    with _open_cache(Path(engine.cache or user_cache_path("foosrank-pp")), table) as cache:
        query = f"SELECT centipawns FROM {table} WHERE engine = ? AND depth = ? AND position = ?"
        stored = {key: cache.execute(query, (judge.engine, judge.depth, key)).fetchone() for key in keys}
        known = {key: json.loads(row[0]) for key, row in stored.items() if row}
        missing = [key for key in stored if key not in known]
        stage = stage.format(count=counted(len(missing), "position"), depth=judge.depth)
        stage += f" ({len(known):,} more are cached)"
        progress(stage, done := 0, len(missing))
        batches = list(_batches(missing, max(200 >> extra_depth, 1), engine.jobs))
        for index, results in workers.completed(work, batches):
            found = dict(zip(batches[index], results, strict=True))
            rows = [(judge.engine, judge.depth, key, json.dumps(result)) for key, result in found.items()]
            with cache:
                cache.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?)", rows)
            known |= found
            progress(stage, done := done + len(found), len(missing))
    return [known[key] for key in keys]


def _batches(keys: list[str], largest: int, jobs: int) -> Iterator[list[str]]:
    """A few seconds of work each: long beside an engine's start, and little to lose to an interrupt."""
    start = 0
    while start < len(keys):
        # They shrink towards the end, so that the workers finish together.
        size = min(largest, max((len(keys) - start) // (2 * jobs), _SMALLEST_BATCH))
        yield keys[start : start + size]
        start += size


@contextmanager
def _open_cache(folder: Path, table: str) -> Iterator[sqlite3.Connection]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"Cannot keep the cache in {folder}: {error.strerror}."
        raise InputError(f"{problem} Give another `cache`.") from error
    try:
        with closing(sqlite3.connect(folder / CACHE_FILE, timeout=60)) as database:
            database.execute(_SCHEMA.format(table=table))
            yield database
    except (sqlite3.Error, json.JSONDecodeError) as error:
        problem = f"Cannot use the cache {folder / CACHE_FILE}: {error}."
        raise InputError(f"{problem} Delete it, or give another `cache`.") from error
