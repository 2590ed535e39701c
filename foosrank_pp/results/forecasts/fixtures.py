"""Games that are asked about, as a log without results, so that every term reads them as it read the past."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import column_names, find, levels_of, with_columns
from foosrank_pp.games.logs import Column, Games, Log, Placings
from foosrank_pp.games.reading import name_key
from foosrank_pp.model.specification import Specification
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.errors import InputError, listing, near_matches

type Given = Mapping[str, Any]
"""A fixture's columns: one value for the game, or one for each side."""


def conditions(specification: Specification) -> list[str]:
    """The columns that a forecast depends on."""
    used = [term.column for term in specification.terms if term.in_forecasts]
    used += [given.partition("=")[0].strip() for term in specification.own_terms for given in term.columns]
    return [name for name in specification.headers if name in used]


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
    return Games(
        **shared,
        score_a=np.zeros(count),
        score_b=np.zeros(count),
        marking="venue",
        neutral=np.array(neutral, bool),
    )


def _typed(cells: Any) -> Column:
    text = pd.Series(list(cells), dtype=object).map(
        lambda cell: None if pd.isna(cell) or cell == "" else cell
    )
    numbers = pd.to_numeric(text, errors="coerce")
    if numbers.notna().equals(text.notna()):
        return numbers.to_numpy(float)
    return np.array([None if pd.isna(cell) else str(cell).strip() for cell in text], object)


def with_table[Kind: Log](fixtures: Kind, table: pd.DataFrame) -> Kind:
    """With a table's columns, which has a row for each game."""
    return replace(fixtures, game_columns={str(name): _typed(column) for name, column in table.items()})


def with_given[Kind: Log](fixture: Kind, given: Given, fitted: Log, specification: Specification) -> Kind:
    """One game with its columns. Values for each side come as a list, or as text such as "24,31"."""
    columns, sides = [], len(fixture.side_sizes)
    for name, value in given.items():
        spelled = next((known for known in fitted.side_columns if name_key(known) == name_key(name)), None)
        cells = value.split(",") if isinstance(value, str) and spelled else np.ravel(np.array(value, object))
        if len(cells) not in (1, sides):
            raise InputError(
                f"Give {name} one value, or one for each of the {sides} sides; not {len(cells)}."
            )
        columns.append((name, _typed(cells), len(cells) > 1))
    offered = with_columns(fixture, columns)
    usable = [*conditions(specification), *filter(None, [specification.outcome.head_start])]
    for name in given:
        others = with_columns(fixture, (column for column in columns if column[0] != name))
        if not any(
            find(offered, known, specification.headers[known])
            and not find(others, known, specification.headers[known])
            for known in usable
        ):
            hint = near_matches(name, usable) or f" Its forecasts use: {', '.join(usable) or 'none'}."
            raise InputError(
                f"`given` names {name!r}, which this model does not use, or only with its pair.{hint}"
            )
    return offered


def with_conditions[Kind: Log](
    fixtures: Kind, fitted: Log, specification: Specification, strict: bool, new: bool
) -> Kind:
    """With just the columns that a forecast uses, spelled as in the fitted log.

    One that is absent is an error if `strict`, and otherwise blank. `new` admits values never seen before.
    """
    # A forecast is for a new prompt, and a new judge.
    unseen = np.array([f"new {game} " for game in range(len(fixtures))], object)
    found = [
        (str(term.column), unseen, False)
        for term in specification.terms
        if not term.in_forecasts and term.has_levels
    ]
    for name in [*(needed := conditions(specification)), *filter(None, [specification.outcome.head_start])]:
        by_side = name in fitted.side_columns
        column = find(fixtures, name, specification.headers[name])
        if name not in needed:
            found += [(name, *column)] if column else []
            continue
        if strict and (column is None or column[1] != by_side):
            example = f"{name}_a and {name}_b" if by_side and isinstance(fitted, Games) else name
            raise InputError(
                f"This forecast needs {name}{' for each side' * by_side}, which {fixtures.files[0]} lacks."
                f"{near_matches(name, set(column_names(fixtures)) - {name})} Give a table the "
                f"column{'s' * (example != name)} "
                f"{example}, or one game `given={{{name!r}: {'A,B' if by_side else 'VALUE'!r}}}`."
            )
        if column is None or column[1] != by_side:
            column = np.full(len(fixtures.side_sizes) if by_side else len(fixtures), np.nan), by_side
        has_levels = any(term.column == name and term.has_levels for term in specification.terms)
        seen = (fitted.side_columns if by_side else fitted.game_columns)[name]
        found.append((name, _spelled(name, column[0], seen, new) if has_levels else column[0], by_side))
    return with_columns(fixtures, found)


def _spelled(name: str, column: Column, seen: Column, new: bool) -> Column:
    levels = sorted(pd.Series(levels_of(seen)).dropna().unique())
    spelling, cells = (
        {name_key(level): level for level in levels} | {level: level for level in levels},
        levels_of(column),
    )
    for cell in pd.Series(cells).dropna().unique():
        if not (new or cell in spelling or name_key(cell) in spelling):
            hint = near_matches(cell, levels) or f" Its values are: {listing(levels, len(levels))}."
            raise InputError(
                f"The log has no {name} called {cell!r}.{hint} For a new one, give `newcomers=True`."
            )
    return np.array(
        [cell and spelling.get(cell, spelling.get(name_key(cell), cell)) for cell in cells], object
    )
