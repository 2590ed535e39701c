"""Finished engine work on disk, so that no position is analysed twice."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.errors import InputError

# The version is in the name, so releases that value moves differently can share a folder.
FILE_NAME = "move-values-v1.sqlite"

_SCHEMA = """CREATE TABLE IF NOT EXISTS {table} (
    engine TEXT, depth INTEGER, position TEXT, centipawns TEXT, PRIMARY KEY (engine, depth, position)
) WITHOUT ROWID"""


class Cache:
    """One judge's rows of one table. Each kind of search has a table, whose results are JSON."""

    def __init__(self, database: sqlite3.Connection, judge: Judge, table: str) -> None:
        self._database, self._judge, self._table = database, (judge.engine, judge.depth), table

    def get(self, position: str) -> list[Any] | None:
        query = f"SELECT centipawns FROM {self._table} WHERE engine = ? AND depth = ? AND position = ?"
        row = self._database.execute(query, (*self._judge, position)).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, valued: Iterable[tuple[str, list[Any]]]) -> None:
        rows = [(*self._judge, position, json.dumps(values)) for position, values in valued]
        with self._database:
            self._database.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?, ?, ?)", rows)


@contextmanager
def open_cache(folder: Path, judge: Judge, table: str = "move_values") -> Iterator[Cache]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot keep the cache in {folder}: {error.strerror}. Give another `cache`."
        ) from error
    try:
        with closing(sqlite3.connect(folder / FILE_NAME, timeout=60)) as database:
            database.execute(_SCHEMA.format(table=table))
            yield Cache(database, judge, table)
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise InputError(
            f"Cannot use the cache {folder / FILE_NAME}: {error}. Delete it, or give another `cache`."
        ) from error
