"""The columns that play no part in the result, kept for models to use."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foosrank_pp.games.logs import TEAM_JOINER, Log
from foosrank_pp.games.logs import Column as Values
from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.table import Column
from foosrank_pp.support.arrays import Integers

_NO_NUMBER = r"|n/?a|nan|null|none|[-–—?.]|#.*[!?a]"
_DECIMAL = r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"


def other_columns(sheet: Sheet) -> dict[str, Column]:
    """Columns without a role, and those whose role leaves more to be said: a count, a team or a year."""
    years = [column for column in sheet.layout["date"] if column.mostly(shapes.YEAR)]
    spent = {*sheet.layout.used} - {*sheet.layout.of("count", "team"), *years, *sheet.reserved()}
    kept: dict[str, Column] = {}
    for column in _facing_home(sheet):
        if column not in spent and (column.header or column.sample):
            kept[f"{column.label} #{column.position + 1}" if column.label in kept else column.label] = column
    return kept


def _facing_home(sheet: Sheet) -> list[Column]:
    """Where a venue changes the sides over, pairs of columns such as age_a and age_b change with them."""
    columns, pairs, away = list(sheet.columns), defaultdict(list), sheet.away
    if away is None or not (sheet.layout.sides and away.any()):
        return columns
    for column in columns:
        if column not in sheet.layout.used and {"outcome", "venue"}.isdisjoint(dict(column.meaning.tags)):
            pairs[column.meaning.stem].append(column)
    for pair in (pair for stem, pair in pairs.items() if stem and len(pair) == 2):
        for column, from_second in zip(pair, (away, ~away), strict=True):
            cells = Column.stacked(pair).take(np.arange(len(sheet)) + len(sheet) * from_second)
            columns[column.position] = replace(column, codes=cells.codes, values=cells.values)
    return columns


def typed(column: Column) -> Values:
    """Numbers if every cell is a number or says that there is none, and otherwise text."""
    likely = Column.each(column.values[:100]).matches(f"{_DECIMAL}|{_THOUSANDS}|{_NO_NUMBER}").all()
    if likely and (numbers := _numbers(column.values)) is not None:
        return numbers[column.codes]
    return np.where(column.blank, np.array(None), column.values.to_numpy(zero_copy_only=False)[column.codes])


def _numbers(values: Any) -> Values | None:
    if Column.each(values).matches(f"[^,]*|{_THOUSANDS}").all():
        values = pc.replace_substring(values, ",", "")
    is_number = Column.each(values).matches(_DECIMAL)
    if (is_number | Column.each(values).matches(_NO_NUMBER if is_number.any() else "")).all():
        digits = pc.if_else(is_number, pc.replace_substring(values, ",", "."), "nan")
        return np.asarray(digits.cast(pa.float64()))
    return None


def columns_of_log(log: Log, rows: Integers, sheets: list[Sheet]) -> tuple[dict[str, Values], ...]:
    """The game columns and the side columns. `rows` gives each member's row among those of all tables."""
    found = [(other_columns(sheet), len(sheet)) for sheet in sheets]
    by_game, by_side = {}, {}
    game_opens = log.side_starts[log.game_starts[:-1]]
    by_row = all(sheet.layout.sides for sheet in sheets)
    for header in dict.fromkeys(header for columns, _ in found for header in columns):
        column = Column.stacked([columns.get(header) or Column.constant("", size) for columns, size in found])
        if by_row or (column.codes[rows] == column.codes[rows[game_opens]][log.game_of_member]).all():
            by_game[header] = typed(column.take(rows[game_opens]))
        else:
            by_side[header] = _of_sides(typed(column.take(rows)), log)
        pa.default_memory_pool().release_unused()
    return by_game, by_side


def _of_sides(values: Values, log: Log) -> Values:
    """Where team mates differ, their side has the mean of their numbers, or all their texts."""
    firsts, side, codes = log.side_starts[:-1], log.side_of_member, pd.factorize(values)[0]
    sides, differs = values[firsts], np.isin(side, side[codes != codes[firsts][side]])
    mates, is_text = pd.Series(values[differs]).groupby(side[differs]), values.dtype == object
    merged = mates.agg(lambda own: TEAM_JOINER.join(sorted(set(own.dropna())))) if is_text else mates.mean()
    sides[merged.index] = merged
    return sides
