"""Finding the header among titles, and setting aside the rows that hold no game."""

import re
from dataclasses import replace

import numpy as np

from foosrank_pp.reading import shapes
from foosrank_pp.reading.findings import Findings, at_lines
from foosrank_pp.reading.layout import OUTCOME_ROLES, Layout, column_items
from foosrank_pp.reading.settings import Settings
from foosrank_pp.reading.spellings import name_key
from foosrank_pp.reading.table import Table
from foosrank_pp.reading.vocabulary import meaning_of
from foosrank_pp.records.errors import InputError, counted

_ROWS_SEARCHED = 50
_VALUE = re.compile(f"{shapes.NUMBER}|{shapes.WRITTEN_DATE}|{shapes.SCORE_PAIR}")
_TOTAL = r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|итого|合计)( \pL+)?:?"


def with_header(table: Table, settings: Settings, findings: Findings) -> Table:
    """The table without its empty rows, and with its header taken out of the rows."""
    table = table.take(~table.blank(range(len(table.columns))))
    if table.headers is not None or len(table) == 0:
        return table
    rows = [table.row(row) for row in range(min(len(table), _ROWS_SEARCHED))]
    if settings.header_line is None:
        at = _header_row(rows, settings)
    elif settings.header_line == 0:
        at = None
    elif settings.header_line in table.lines:
        at = int(np.searchsorted(table.lines, settings.header_line))
    else:
        raise InputError(f"{table.name} has nothing on line {settings.header_line}. Correct --header-line.")
    if at is None:
        findings.note("no header was found, so every line is read; --header-line N names one.")
        return table

    headers, first, last = table.row(at), at, at
    for upper in (at - 1, at):
        if 0 <= upper < len(rows) - 1 and (stacked := _stacked(rows[upper], rows[upper + 1])):
            headers, first, last = stacked, upper, upper + 1
            break
    if first:
        full = any(_filled(row) >= _filled(headers) for row in rows[:first])
        tell = findings.warn if full else findings.note
        tell(f"the header is line {table.lines[first]}; what stands above it is not read.")
    elif not _recognised(headers):
        findings.note(f"line {table.lines[0]} is taken as the header; --header-line 0 reads it as a game.")
    width = None if table.widths is None else table.widths[last]
    table = replace(table, headers=tuple(headers)).take(np.arange(len(table)) > last)
    if table.widths is not None and width is not None:
        # An unquoted separator shifts the cells after it, and with them perhaps the scores.
        overflows = ~table.blank(range(width, len(table.columns)))
        advice = f"more cells than the header's {width}; put quotes round a cell that holds the separator"
        findings.reject(table, overflows, lambda _: advice)
    return table


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _holds_values(row: list[str]) -> bool:
    values = [cell for cell in row if _VALUE.fullmatch(cell)]
    counts_places = len(values) > 2 and values == [str(place + 1) for place in range(len(values))]
    return bool(values) and not counts_places


def _recognised(row: list[str]) -> int:
    return 0 if _holds_values(row) else sum(meaning_of(cell).known for cell in set(row))


def _header_row(rows: list[list[str]], settings: Settings) -> int | None:
    items = column_items(settings.columns or "")
    if named := {name_key(label) for _, label in items if not label.lstrip("#").isdecimal()}:
        hits = [len(named.intersection(map(name_key, row))) for row in rows]
        if max(hits):
            return hits.index(max(hits))
    merits = [_recognised(row) for row in rows]
    usual = int(np.median([_filled(row) for row in rows]))
    first_full = next(at for at, row in enumerate(rows) if _filled(row) >= usual)
    best = merits.index(max(merits))
    # Names such as "Team A" and "Player 2" are header words too, but they come back further down.
    below = {cell for row in rows[best + 1 :] if row != rows[best] for cell in row if cell}
    comes_first = best <= first_full or any(meaning_of(cell).kinds for cell in rows[best])
    if merits[best] >= 2 and comes_first and sum(cell in below for cell in rows[best]) < merits[best]:
        return best
    comes_back = any(cell and cell in row for cell in rows[first_full] for row in rows[first_full + 1 :])
    return None if _holds_values(rows[first_full]) or comes_back else first_full


def _stacked(upper: list[str], lower: list[str]) -> list[str] | None:
    """The headers of two rows, where "Red" and "Blue" each span "Player" and "Score"."""
    spans = {cell for cell in upper if meaning_of(cell).known and meaning_of(cell).tags}
    repeats = _filled(lower) > len(set(lower) - {""})
    if len(spans) < 2 or not repeats or _recognised(lower) == 0 or _holds_values(upper):
        return None
    if not all(meaning_of(cell).kinds for cell in lower if cell and lower.count(cell) > 1):
        return None
    headers, span = [], ""
    for above, below in zip(upper, lower, strict=True):
        span = above or span
        headers.append(f"{span} {below}" if below and span in spans else below or above)
    return headers if len(set(headers) - {""}) > len(set(lower) - {""}) and "" in upper else None


def without_asides(table: Table, layout: Layout, findings: Findings) -> Table:
    """The table without repeated headers, totals, comments and rows that have neither names nor results."""
    named = layout.name_columns or layout["place_of"]
    outcomes = [column for role in (*OUTCOME_ROLES, "place", "points") for column in layout[role]]
    aside = table.blank([*named, *outcomes])

    incomplete = np.zeros(len(table), bool)
    for column in layout.used:
        incomplete |= table.columns[column].blank
    part = table.take(incomplete)
    filled = sum((~column.blank).astype(int) for column in part.columns)
    # A lone cell is a remark, except among placings, where it may be a player who did not finish.
    lone = (filled == 1) & (bool(layout.side_roles and outcomes) | part.columns[0].matches("#.*"))
    remark = lone | part.columns[0].matches(r"(#|//)\s.*")
    labelled, nameless = np.zeros(len(part), bool), np.ones(len(part), bool)
    for position, cells in enumerate(part.columns):
        total = cells.matches(_TOTAL)
        labelled |= total
        if position in named:
            nameless &= total | cells.blank
    aside[incomplete] |= remark | (labelled & nameless)

    if table.headers:
        repeated = np.ones(len(table), bool)
        for column in layout.used:
            if repeated.any():
                repeated &= table.columns[column].equals(table.headers[column])
        aside |= repeated
    aside &= findings.is_sound(table.lines)
    if aside.any():
        rows = counted(int(aside.sum()), "row")
        findings.warn(f"passed over {rows} without a game, such as a total: {at_lines(table.lines[aside])}.")
    return table.take(~aside)
