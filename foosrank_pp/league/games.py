"""The league's log, read as league.toml says."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.reading import name_key, options, shapes
from foosrank_pp.games.reading.reader import read_with
from foosrank_pp.league.arguments import Day, Weights
from foosrank_pp.league.settings import READING_OPTIONS, LeagueSettings
from foosrank_pp.support.arrays import Flags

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


def read_games(settings: LeagueSettings) -> Log | None:
    """None while no game has been played."""
    if not (sheets := [path for path in settings.logs if not is_blank_sheet(path)]):
        return None
    own = {name: getattr(settings, name) for name in ("guests", "forfeits", "leave_out")}
    return read_with(sheets, options.ReadOptions(**settings.reading, **own)).expanded()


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


def contests(log: Log) -> Iterator[tuple[list[Weights], list[float], Day, bool]]:
    """As a ladder plays them: the sides, their scores or places, the day, and whether the first is at
    home."""
    names = [log.players[member] for member in log.members.tolist()]
    teams = [names[first:last] for first, last in pairwise(log.side_starts.tolist())]
    sides: list[Weights] = [dict.fromkeys(team, 1 / len(team)) for team in teams]
    days = [None] * len(log) if log.times is None else log.days.astype("datetime64[D]").tolist()
    if isinstance(log, Placings):
        results, homes = log.places.tolist(), [False] * len(log)
    else:
        assert isinstance(log, Games)
        results, homes = np.column_stack([log.score_a, log.score_b]).ravel().tolist(), log.at_home.tolist()
    for (first, last), day, home in zip(pairwise(log.game_starts.tolist()), days, homes, strict=True):
        yield sides[first:last], results[first:last], day, home
