"""Find a log's other columns by name, alone or as a pair with one column for each side."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Column, Games, Log
from foosrank_pp.support.arrays import Floats, Integers, row_of_item
from foosrank_pp.support.errors import InputError, near_matches

POSITION, TEAM_SIZE = "position", "team-size"
"""Levels that a log has without any column."""

# The headers of a pair, for sides A and B. The first pattern's sides depend on the result.
_PAIRS = (
    ("winner_{}", "loser_{}"),
    ("{}_winner", "{}_loser"),
    ("{}_a", "{}_b"),
    ("a_{}", "b_{}"),
    ("home_{}", "away_{}"),
    ("{}_home", "{}_away"),
)


def _key(header: str) -> str:
    return re.sub(r"[\s._-]+", "_", header.strip().casefold())


def column_names(log: Log) -> list[str]:
    """The names that `find` accepts: every header, and the stem of every pair."""
    headers = [*log.game_columns, *log.side_columns]
    keys = {_key(header) for header in log.game_columns}
    stems = (
        found[1]
        for first, second in _PAIRS
        for key in sorted(keys)
        if (found := re.fullmatch(first.format("(.+)"), key)) and second.format(found[1]) in keys
    )
    return list(dict.fromkeys([*stems, *headers]))


def _paired(log: Log, first: str, second: str) -> Column:
    a, b = log.game_columns[first], log.game_columns[second]
    if a.dtype != b.dtype:
        a, b = levels_of(a), levels_of(b)
    if isinstance(log, Games) and "winner" in _key(first).split("_"):
        a, b = np.where(log.result < 0, b, a), np.where(log.result < 0, a, b)
    return np.column_stack([a, b]).ravel()


def _candidates(name: str, headers: Sequence[str]) -> list[list[str]]:
    """The keys of the columns that a name may stand for, the likeliest first."""
    pairs = ((a.format(name), b.format(name)) for a, b in _PAIRS)
    return [list(map(_key, candidate)) for candidate in (headers, [name], *pairs) if candidate]


def headers_named(given: str, headers: Sequence[str]) -> list[str]:
    """Which of a file's headers a term's "age" or "age=COL,COL" stands for."""
    by_key = {_key(header): header for header in headers}
    candidates = [] if given in (POSITION, TEAM_SIZE) else _candidates(*split_name(given))
    return next(([by_key[key] for key in keys] for keys in candidates if by_key.keys() >= {*keys}), [])


def find(log: Log, name: str, headers: Sequence[str] = ()) -> tuple[Column, bool] | None:
    """A column's values, and whether there is one for each side rather than for each game."""
    by_game, by_side = ({_key(header): header for header in c} for c in (log.game_columns, log.side_columns))
    for keys in _candidates(name, headers):
        if len(keys) == 1 and keys[0] in by_side:
            return log.side_columns[by_side[keys[0]]], True
        if len(keys) == 1 and keys[0] in by_game:
            return log.game_columns[by_game[keys[0]]], False
        if len(keys) == 2 and isinstance(log, Games) and all(key in by_game for key in keys):
            return _paired(log, *(by_game[key] for key in keys)), True
    return None


def no_such_column(log: Log, name: str, headers: Sequence[str], wanted_by: str) -> InputError:
    names = column_names(log)
    absent = next((header for header in headers if find(log, header) is None), name)
    hint = near_matches(absent, names) or (
        f" Its other columns are: {', '.join(names)}." if names else " It has no columns beyond the games."
    )
    return InputError(f"{wanted_by} needs the column {absent!r}, which {log.files[0]} lacks.{hint}")


def with_columns[Kind: Log](log: Kind, found: Iterable[tuple[str, Column, bool]]) -> Kind:
    """The log with these columns and no others."""
    columns = list(found)
    return replace(
        log,
        game_columns={name: values for name, values, by_side in columns if not by_side},
        side_columns={name: values for name, values, by_side in columns if by_side},
    )


def levels_of(column: Column) -> Column:
    """Any column as text, so that the number 5.0 is the level "5"."""
    if column.dtype == object:
        return column
    codes, numbers = pd.factorize(column)
    return np.array([f"{number:.12g}" for number in numbers] + [None], object)[codes]


def numbers_of(log: Log, name: str) -> Floats:
    """A column that must hold numbers, with NaN for a blank."""
    by_side = name in log.side_columns
    column = (log.side_columns if by_side else log.game_columns)[name]
    numbers: Floats = pd.to_numeric(pd.Series(column), errors="coerce").to_numpy(float)
    if len(wrong := np.flatnonzero(~np.isfinite(numbers) & pd.notna(column))):
        games = row_of_item(log.game_starts)[wrong] if by_side else wrong
        raise InputError(
            f"The column {name!r} must hold numbers, but has {str(column[wrong[0]])!r} at "
            f"{log.locate(games[:5])}. Correct it, or leave the cell blank."
        )
    return numbers


def side_levels(log: Log, name: str) -> Column:
    """Each side's level; a game's own level serves all its sides."""
    if name in log.side_columns:
        return levels_of(log.side_columns[name])
    return levels_of(log.game_columns[name])[row_of_item(log.game_starts)]


def split_name(given: str) -> tuple[str, tuple[str, ...]]:
    """ "age=home_years,away_years" as the name and its headers."""
    name, _, headers = given.partition("=")
    return name.strip(), tuple(header.strip() for header in headers.split(",") if header.strip())


def keep_columns[Kind: Log](
    log: Kind, headers: Mapping[str, Sequence[str]], wanted_by: Mapping[str, str]
) -> Kind:
    """The log with the model's columns, under the model's names for them, and no others."""
    found = []
    for name, listed in headers.items():
        if column := find(log, name, listed):
            found.append((name, *column))
        elif name not in (POSITION, TEAM_SIZE):
            raise no_such_column(log, name, listed, wanted_by.get(name, "The model"))
    return with_columns(log, found)


def member_levels(log: Log, name: str) -> Column:
    side, size = log.side_of_member, log.side_sizes[log.side_of_member]
    if name in log.game_columns or name in log.side_columns:
        return side_levels(log, name)[side]
    if name == TEAM_SIZE:
        return levels_of(size.astype(float))
    # A player alone has no position.
    return levels_of(np.where(size > 1, np.arange(len(side)) - log.side_starts[side] + 1.0, np.nan))


def level_codes(log: Log, name: str, levels: Sequence[str]) -> Integers:
    """For each game or entrant, the place of its game's value among `levels`; -1 for any other."""
    codes = pd.Index(levels).get_indexer(pd.Index(levels_of(log.game_columns[name])))
    return codes if isinstance(log, Games) else np.repeat(codes, np.diff(log.game_starts))


def are_decimal_odds(log: Log, name: str, figures: Floats, *, certain: bool) -> bool:
    """Or else probabilities. `figures` has a row for each column; `certain` admits chances of 0 and 1."""
    are_odds = bool(np.nanmax(figures, initial=0) > 1)
    impossible = figures < 1 if are_odds else (figures < 0) | (np.isin(figures, (0, 1)) & (not certain))
    if len(wrong := np.flatnonzero(impossible.any(axis=0))) or (are_odds and len(figures) == 1):
        raise InputError(
            f"{name!r} must hold probabilities from 0 to 1, or decimal odds of 1 or more for both sides"
            + (f", but does not at {log.locate(wrong[:5])}." if len(wrong) else ".")
        )
    if are_odds and np.nanmedian((1 / figures).sum(axis=0)) < 0.3:
        raise InputError(f"{name!r} is no set of decimal odds. If it holds percentages, divide them by 100.")
    return are_odds
