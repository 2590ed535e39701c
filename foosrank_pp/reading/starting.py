"""Starting ratings from an old sheet."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from foosrank_pp.reading.findings import quoted
from foosrank_pp.reading.sources import Source, tables_of
from foosrank_pp.reading.spellings import name_key, tidy
from foosrank_pp.support.errors import InputError

CARRIED_SD = 100.0
"""The doubt about a starting rating that states none."""

RATING_RANGE = (-10_000, 10_000)
SD_RANGE = (0, 5000)

_HEADERS = {
    "player": ("player", "name", "team", "player name"),
    "rating": ("rating", "elo", "elo rating", "current elo", "current rating", "points", "score"),
    "sd": ("sd", "rd", "sigma"),
}
_THOUSANDS = re.compile(r"(?<=^\d)[,\s'](?=\d{3}(?!\d))")


class Start(NamedTuple):
    rating: float
    sd: float = CARRIED_SD


def _number(text: str, what: str, limits: tuple[float, float], place: str) -> float:
    try:
        value = float(_THOUSANDS.sub("", text).replace(",", "."))
    except ValueError:
        value = float("nan")
    if not limits[0] <= value <= limits[1]:
        found = quoted(text) if text else "nothing"
        raise InputError(
            f"{place}: found {found} as the {what}. Write a number from {limits[0]:g} to {limits[1]:g}."
        )
    return value


def _rows(source: Source | Mapping[str, float]) -> list[tuple[str, str, str, str]]:
    """Each row's place, and its name, rating and sd as text."""
    if isinstance(source, Mapping):
        return [(f"The start of {name}", str(name), str(rating), "") for name, rating in source.items()]
    table = tables_of(source)[0]
    rows = [(line, cells) for row, line in enumerate(table.lines) if any(cells := table.row(row))]
    top = [name_key(cell) for cell in table.headers or (rows[0][1] if rows else ())]
    found = {role: next((top.index(n) for n in names if n in top), None) for role, names in _HEADERS.items()}
    if found["player"] is not None and found["rating"] is not None:
        rows = rows[table.headers is None :]
    elif len(top) == 2 and re.search(r"\d", top[1]) and table.headers is None:
        found = {"player": 0, "rating": 1, "sd": None}
    else:
        raise InputError(f"{table.name} line 1: head the columns player and rating, and if you like sd.")
    if not rows:
        raise InputError(f"{table.name} holds no ratings. Add a line such as Arlo,1620 for each player.")
    picked = [(line, ["" if at is None else cells[at] for at in found.values()]) for line, cells in rows]
    return [(f"{table.name} line {line}", name, rating, sd) for line, (name, rating, sd) in picked]


def read_start(source: Source | Mapping[str, float], unstated_sd: float = CARRIED_SD) -> dict[str, Start]:
    """From a table of `player,rating` and optionally `sd`, or from ratings by name."""
    start: dict[str, Start] = {}
    seen = set()
    for place, name, rating, sd in _rows(source):
        if not (key := name_key(name)):
            raise InputError(f"{place}: the player's name is missing. Add it, or remove the line.")
        if key in seen:
            raise InputError(f"{place}: {tidy(name)} has a rating already. Keep one of the two.")
        seen.add(key)
        start[tidy(name)] = Start(
            _number(rating, "rating", RATING_RANGE, place),
            _number(sd, "sd", SD_RANGE, place) if sd else unstated_sd,
        )
    return start
