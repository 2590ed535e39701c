"""Games that are asked about, as a log without results, so that every term reads them as it read the past."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import column_names, find, levels_of, with_columns
from foosrank_pp.games.logs import Column, Games, Log, Placings
from foosrank_pp.games.reading import name_key
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.questions import Date
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.errors import InputError, listing, near_matches

type Given = Mapping[str, Any]
"""A fixture's columns: one value for the game, or one for each side."""


def unplayed(like: Log, sides: Sequence[Sequence[str]], days: Sequence[int], neutral: Sequence[bool]) -> Log:
    """Two-sided games on these ascending days or, if `like` holds placings, events of equal size."""
    players, members = np.unique([name for side in sides for name in side], return_inverse=True)
    count, dates = len(days), np.array(days).astype("datetime64[D]").astype("datetime64[s]")
    shared: dict[str, Any] = {
        "players": tuple(players.tolist()),
        "members": members,
        "side_starts": starts_from_sizes(np.array([len(side) for side in sides])),
        "times": None if like.times is None else dates,
        "lines": np.arange(count) + 1,
        "file_of_game": np.zeros(count, np.int64),
        "files": ("the fixture",),
    }
    if isinstance(like, Placings):
        starts = np.arange(count + 1) * (len(sides) // count)
        return Placings(**shared, events=("",) * count, event_starts=starts, places=np.ones(len(sides)))
    scores = np.zeros(count)
    return Games(**shared, score_a=scores, score_b=scores, marking="venue", neutral=np.array(neutral, bool))


def fixture_of(
    beliefs: Beliefs, sides: list[list[str]], date: Date | None, home: bool, given: Given | None, new: bool
) -> Log:
    """One game, which must be `given` every column that a forecast needs."""
    fixture = unplayed(beliefs.games, sides, [beliefs.day(date)], [not home])
    return with_conditions(beliefs, _with_given(beliefs, fixture, given or {}), strict=True, new=new)


def typical_fixture(beliefs: Beliefs, sides: list[list[str]]) -> Log:
    """One game today, on neutral ground and with blank columns."""
    fixture = unplayed(beliefs.games, sides, [beliefs.day()], [True])
    return with_conditions(beliefs, fixture, strict=False, new=False)


def _usable(beliefs: Beliefs) -> list[str]:
    return [*beliefs.conditions, *filter(None, [beliefs.specification.outcome.head_start])]


def typed(cells: Any) -> Column:
    """Numbers, if all that are not blank are numbers."""
    text = pd.Series([None if pd.isna(cell) or cell == "" else cell for cell in cells], dtype=object)
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.notna().equals(text.notna()):
        return numbers.to_numpy(float)
    return np.array([None if pd.isna(cell) else str(cell).strip() for cell in text], object)


def _with_given(beliefs: Beliefs, fixture: Log, given: Given) -> Log:
    """One game with its columns. Values for each side come as a list, or as text such as "24,31"."""
    columns, sides = [], len(fixture.side_sizes)
    by_side = set(map(name_key, beliefs.games.side_columns))
    for name, value in given.items():
        is_list = isinstance(value, str) and name_key(name) in by_side
        cells = value.split(",") if is_list else np.ravel(np.array(value, object))
        if len(cells) not in (1, sides):
            raise InputError(
                f"Give {name} one value, or one for each of the {sides} sides; not {len(cells)}."
            )
        columns.append((name, typed(cells), len(cells) > 1))
    offered, usable = with_columns(fixture, columns), _usable(beliefs)

    def found_in(log: Log) -> set[str]:
        return {known for known in usable if find(log, known, beliefs.specification.headers[known])}

    for name in given:
        if found_in(offered) <= found_in(with_columns(fixture, (c for c in columns if c[0] != name))):
            hint = near_matches(name, usable) or f" Its forecasts use: {', '.join(usable) or 'none'}."
            raise InputError(
                f"`given` names {name!r}, which this model does not use, or only with its pair.{hint}"
            )
    return offered


def with_conditions(beliefs: Beliefs, fixtures: Log, strict: bool, new: bool) -> Log:
    """With just the columns that a forecast uses, spelled as in the fitted log.

    One that is absent is an error if `strict`, and otherwise blank. `new` admits values never seen before.
    """
    fitted, specification, needed = beliefs.games, beliefs.specification, beliefs.conditions
    with_levels = [term for term in specification.terms if term.has_levels]
    # A forecast is for a new prompt, and a new judge.
    unseen = np.array([f"new {game} " for game in range(len(fixtures))], object)
    found = [(str(term.column), unseen, False) for term in with_levels if not term.in_forecasts]
    for name in _usable(beliefs):
        by_side = name in fitted.side_columns
        column = find(fixtures, name, specification.headers[name])
        if name not in needed:
            found += [(name, *column)] if column else []
            continue
        if column is None or column[1] != by_side:
            if strict:
                example = f"s {name}_a and {name}_b" if by_side and isinstance(fitted, Games) else f" {name}"
                raise InputError(
                    f"This forecast needs {name}{' for each side' * by_side}, which {fixtures.files[0]} "
                    f"lacks."
                    f"{near_matches(name, set(column_names(fixtures)) - {name})} Give a table the "
                    f"column{example}, or one game `given={{{name!r}: {'A,B' if by_side else 'VALUE'!r}}}`."
                )
            column = np.full(len(fixtures.side_sizes) if by_side else len(fixtures), np.nan), by_side
        has_levels = any(term.column == name for term in with_levels)
        seen = (fitted.side_columns if by_side else fitted.game_columns)[name]
        found.append((name, _spelled(name, column[0], seen, new) if has_levels else column[0], by_side))
    return with_columns(fixtures, found)


def _spelled(name: str, column: Column, seen: Column, new: bool) -> Column:
    levels = sorted(pd.Series(levels_of(seen)).dropna().unique())
    spelling = {name_key(level): level for level in levels} | {level: level for level in levels}
    cells = levels_of(column)
    for cell in pd.Series(cells).dropna().unique():
        if not (new or cell in spelling or name_key(cell) in spelling):
            hint = near_matches(cell, levels) or f" Its values are: {listing(levels, len(levels))}."
            raise InputError(
                f"The log has no {name} called {cell!r}.{hint} For a new one, give `newcomers=True`."
            )
    return np.array(
        [cell and spelling.get(cell, spelling.get(name_key(cell), cell)) for cell in cells], object
    )
