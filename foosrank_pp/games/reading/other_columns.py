"""The columns that play no part in the result, kept for models to use."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foosrank_pp.games.logs import TEAM_JOINER, Log
from foosrank_pp.games.logs import Column as Values
from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.findings import Findings
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.games.reading.vocabulary import meaning_of
from foosrank_pp.support.arrays import Integers

_NO_NUMBER = r"|n/?a|nan|null|none|[-–—?.]|#.*[!?a]"
_DECIMAL = r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"


def other_columns(table: Table, layout: Layout) -> dict[str, Column]:
    """Columns without a role, and those whose role leaves more to be said: a count, a team or a year."""
    years = [column for column in layout["date"] if table.columns[column].mostly(shapes.YEAR)]
    spent = set(layout.used) - {*layout["count"], *layout["team"], *years}
    kept: dict[str, Column] = {}
    for position, column in enumerate(_facing_home(table, layout)):
        if position not in spent and ((table.headers and table.headers[position]) or column.sample):
            header = table.header(position)
            kept[f"{header} #{position + 1}" if header in kept else header] = column
    return kept


def _facing_home(table: Table, layout: Layout) -> list[Column]:
    """Where a venue changes the sides over, pairs of columns such as age_a and age_b change with them."""
    columns, pairs = list(table.columns), defaultdict(list)
    if not layout.side_roles or "venue" not in layout:
        return columns
    away = cells.venues(table, layout["venue"][0], Findings(table.name), yes_is_neutral=False) < 0
    for position, meaning in enumerate(map(meaning_of, table.headers or ())):
        if position not in layout.used and meaning.rank("outcome") is None and meaning.rank("venue") is None:
            pairs[meaning.stem].append(position)
    for first, second in (pair for stem, pair in pairs.items() if stem and len(pair) == 2):
        both, rows = Column.stacked([columns[first], columns[second]]), np.arange(len(table))
        columns[first], columns[second] = (both.take(rows + len(table) * own) for own in (away, ~away))
    return columns


def typed(column: Column) -> Values:
    """Numbers if every cell is a number or says that there is none, and otherwise text."""
    values, distinct = column.values, np.arange(len(column.values))
    if (
        Column(distinct[:100], values[:100]).matches(f"{_DECIMAL}|{_THOUSANDS}|{_NO_NUMBER}").all()
        and (numbers := _numbers(values)) is not None
    ):
        return numbers[column.codes]
    texts = np.asarray(values.to_numpy(zero_copy_only=False)[column.codes], object)
    texts[column.blank] = None
    return texts


def _numbers(values: Any) -> Values | None:
    distinct = np.arange(len(values))
    if Column(distinct, values).matches(f"[^,]*|{_THOUSANDS}").all():
        values = pc.replace_substring(values, ",", "")
    is_number = Column(distinct, values).matches(_DECIMAL)
    if (is_number | Column(distinct, values).matches(_NO_NUMBER if is_number.any() else "")).all():
        digits = pc.if_else(is_number, pc.replace_substring(values, ",", "."), "nan")
        return np.asarray(digits.cast(pa.float64()))
    return None


def columns_of_log(
    log: Log, rows: Integers, tables: Sequence[tuple[Table, Layout]]
) -> tuple[dict[str, Values], dict[str, Values]]:
    """The game columns and the side columns. `rows` gives each member's row among those of all tables."""
    found = [(other_columns(table, layout), len(table)) for table, layout in tables]
    by_game, by_side = {}, {}
    side_opens = log.side_starts[:-1]
    game_opens = side_opens[log.game_starts[:-1]]
    by_row = all(layout.side_roles for _, layout in tables)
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
    sides = values[log.side_starts[:-1]]
    codes = pd.factorize(values)[0]
    differs = np.isin(
        log.side_of_member, log.side_of_member[codes != codes[log.side_starts[:-1]][log.side_of_member]]
    )
    mates = pd.Series(values[differs]).groupby(log.side_of_member[differs])
    merged = (
        mates.agg(lambda own: TEAM_JOINER.join(sorted(set(own.dropna()))))
        if values.dtype == object
        else mates.mean()
    )
    sides[merged.index] = merged
    return sides
