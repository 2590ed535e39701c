"""The league's log, read as league.toml says, with every guest a newcomer."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.reading import name_key, options, shapes
from foosrank_pp.games.reading.reader import read_with
from foosrank_pp.league.settings import READING_OPTIONS, Settings
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import InputError

HEADERS = {"games": "date,side_a,side_b,score_a,score_b", "placings": "event,date,player,place"}
"""Of the sheet with which a new league starts."""

_AS_TOML = {"True": "true", "False": "false"}


def is_blank_sheet(path: Path) -> bool:
    """Whether this is a new league's sheet, however a spreadsheet has saved it since."""
    if not path.is_file() or path.stat().st_size > 10_000:
        return False
    words = re.findall(r"\w+", path.read_text(encoding="utf-8", errors="ignore"))
    return ",".join(words) in HEADERS.values()


def in_file_terms(message: str, file: Path) -> str:
    """A message about the reader's options, which a league keeps in its file."""

    def reworded(found: re.Match[str]) -> str:
        if found[1] not in (*READING_OPTIONS, "leave_out"):
            return found[0]
        value = f" = {_AS_TOML.get(found[2], found[2])}" if found[2] else ""
        return f"{found[1]}{value} (under [log] in {file.name})"

    return re.sub(r"`(\w+)(?:=([^`]*))?`", reworded, message)


def read_for_ladder(logs: Sequence[Path], settings: Settings) -> Log:
    own: dict[str, Any] = {
        "guests": settings.guests,
        "forfeits": settings.forfeits,
        "leave_out": settings.leave_out,
    }
    return read_with(logs, options.Settings(**settings.reading, **own)).expanded()


def read_games(settings: Settings, file: Path) -> Log | None:
    """None while no game has been played."""
    if not (sheets := [path for path in settings.logs if not is_blank_sheet(path)]):
        return None
    try:
        return read_for_ladder(sheets, replace(settings, leave_out=settings.leave_out or ()))
    except InputError as error:
        raise InputError(in_file_terms(str(error), file)) from None


def with_guests_apart(log: Log, guests: Collection[str]) -> tuple[Log, dict[str, str]]:
    """The log with a new player for each appearance of a guest, and the guest that each of those is."""
    keys = set(map(name_key, guests))
    visits = np.flatnonzero(np.array([name_key(name) in keys for name in log.players])[log.members])
    if len(visits) == 0:
        return log, {}
    names = np.array(log.players, object)[log.members]
    visitors = dict(zip(numbered(names[visits], log.players), names[visits], strict=True))
    names[visits] = list(visitors)
    return _with_members(log, names), visitors


def forfeited(log: Log, remarks: Collection[str]) -> Flags:
    """The games with such a remark at the start of a cell, or with a tick in a column headed so."""
    found = np.zeros(len(log), bool)
    if not remarks or not isinstance(log, Games):
        return found
    remark = "|".join(re.escape(name_key(text)) for text in remarks)
    for header, column in (*log.game_columns.items(), *log.side_columns.items()):
        cells = pd.Series(column).dropna().astype(str).map(name_key).astype(str)
        if re.fullmatch(rf"({remark})\??", name_key(header)):
            marked = ~cells.str.fullmatch(rf"{shapes.NO}|-|")
        else:
            marked = cells.str.match(rf"\W*(by )?({remark})(?! on time)(\W|$)")
        found[marked.index[marked] // (len(column) // len(log))] = True
    return found


def renamed(log: Log, names: Sequence[str]) -> Log:
    return _with_members(log, np.array(names, object)[log.members])


def numbered(names: Iterable[str], taken: Collection[str]) -> list[str]:
    """Guest #1, Guest #2 and so on, with a mark that no player's name has."""
    mark = "#"
    while any(mark in name for name in taken):
        mark += "#"
    return [f"{name} {mark}{number}" for number, name in enumerate(names, 1)]


def _with_members(log: Log, names: NDArray[np.object_]) -> Log:
    members, players = pd.factorize(names, sort=True)
    return replace(log, players=tuple(players), members=members.astype(np.int64))
