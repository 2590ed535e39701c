"""Starting ratings from an old sheet."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from foosrank_pp.games.reading.sources import Source, tables_of
from foosrank_pp.games.reading.spellings import look_alikes, name_key, tidy
from foosrank_pp.games.reading.table import quoted
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError, listing, near_matches

CARRIED_SD = 100.0
"""The doubt about a starting rating that states none."""

RATING_RANGE = (-10_000, 10_000)
SD_RANGE = (0, 5000)
_VOLATILITY_RANGE = (0.0001, 2)

_HEADERS = {
    "player": ("player", "name", "team", "player name"),
    "rating": ("rating", "elo", "elo rating", "current elo", "current rating", "points", "score"),
    "sd": ("sd", "rd", "sigma"),
    "volatility": ("volatility", "vol"),
}
_THOUSANDS = re.compile(r"(?<=^\d)[,\s'](?=\d{3}(?!\d))")


class StartingRating(NamedTuple):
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


def _rows(source: Source | Mapping[str, Any]) -> list[tuple[str, ...]]:
    """Each row's place, and its name, rating, sd and volatility as text."""
    if isinstance(source, Mapping):
        figures = {name: [*map(str, np.ravel(given)), "", "", ""][:3] for name, given in source.items()}
        return [(f"The start of {name}", str(name), *own) for name, own in figures.items()]
    table = tables_of(source)[0]
    rows = [(line, cells) for row, line in enumerate(table.lines) if any(cells := table.row(row))]
    top = [name_key(cell) for cell in table.headers or (rows[0][1] if rows else ())]
    found = {role: next((top.index(n) for n in names if n in top), None) for role, names in _HEADERS.items()}
    if found["player"] is not None and found["rating"] is not None:
        rows = rows[table.headers is None :]
    elif len(top) == 2 and re.search(r"\d", top[1]) and table.headers is None:
        found = {"player": 0, "rating": 1, "sd": None, "volatility": None}
    else:
        raise InputError(f"{table.name} line 1: head the columns player and rating, and if you like sd.")
    if not rows:
        raise InputError(f"{table.name} holds no ratings. Add a line such as Arlo,1620 for each player.")
    picked = [(line, ["" if at is None else cells[at] for at in found.values()]) for line, cells in rows]
    return [(f"{table.name} line {line}", *cells) for line, cells in picked]


def read_start(
    source: Source | Mapping[str, float], unstated_sd: float = CARRIED_SD
) -> dict[str, StartingRating]:
    """From a table of `player,rating` and optionally `sd`, or from ratings by name."""
    return _starts(_rows(source), unstated_sd)


def start_of_each(source: Source | Mapping[str, Any], players: Sequence[str]) -> tuple[Floats, list[str]]:
    """Each player's rating, sd and volatility, with NaN for none; and those in the table who never played."""
    rows, position = _rows(source), {name_key(name): at for at, name in enumerate(players)}
    found, absent = np.full((len(players), 3), np.nan), list[str]()
    for (place, *_, volatility), (name, start) in zip(rows, _starts(rows, CARRIED_SD).items(), strict=True):
        if (at := position.get(name_key(name))) is None:
            absent.append(name)
            continue
        found[at, :2] = start
        if volatility:
            found[at, 2] = _number(volatility, "volatility", _VOLATILITY_RANGE, place)
    if len(absent) == len(rows):
        raise InputError(
            f"Nobody in `start` is in the log.{near_matches(absent[0], players) if absent else ''}"
        )
    return found, absent


def _starts(rows: list[tuple[str, ...]], unstated_sd: float) -> dict[str, StartingRating]:
    start: dict[str, StartingRating] = {}
    seen = set()
    for place, name, rating, sd, _ in rows:
        if not (key := name_key(name)):
            raise InputError(f"{place}: the player's name is missing. Add it, or remove the line.")
        if key in seen:
            raise InputError(f"{place}: {tidy(name)} has a rating already. Keep one of the two.")
        seen.add(key)
        start[tidy(name)] = StartingRating(
            _number(rating, "rating", RATING_RANGE, place),
            _number(sd, "sd", SD_RANGE, place) if sd else unstated_sd,
        )
    return start


def yet_to_play(absent: Sequence[str], unrated: Sequence[str]) -> str:
    """The remark on those with a starting rating and no games. Refuses a slip for a player's name."""
    names = [*absent, *unrated]
    for a, b in look_alikes(names, [0] * len(absent) + [1] * len(unrated)):
        if a < len(absent) <= b:
            raise InputError(
                f"`start` rates {names[a]}, who has no games, but not {names[b]}, who has. If they are one "
                f"player, correct the spelling. Otherwise leave {names[a]} out, or rate both."
            )
    return f"These have a starting rating but no games: {listing(absent, len(absent))}."
