"""Finding the header among titles."""

import re
from collections.abc import Sequence

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import column_items
from foosrank_pp.games.reading.options import ReadOptions
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.vocabulary import meaning_of
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.errors import InputError

_ROWS_SEARCHED = 50
_VALUE = re.compile(f"{shapes.NUMBER}|{shapes.WRITTEN_DATE}|{shapes.SCORE_PAIR}")


def take_header(sheet: Sheet) -> Sequence[str] | None:
    """The header, which is taken out of the rows together with the empty ones."""
    sheet.keep(~sheet.blank(sheet.columns))
    stated = sheet.settings.header_line
    if sheet.headers is not None or len(sheet) == 0:
        return sheet.headers
    if stated and stated not in sheet.lines:
        raise InputError(f"{sheet.name} has nothing on line {stated}. Correct `header_line`.")
    rows = [sheet.row(row) for row in range(min(len(sheet), _ROWS_SEARCHED))]
    at = _header_row(rows, sheet.settings) if stated is None else int(np.searchsorted(sheet.lines, stated))
    if at is None or stated == 0:
        sheet.note("no header was found, so every line is read; `header_line=N` names one.")
        return None

    headers, first, last = sheet.row(at), at, at
    for upper in (at - 1, at):
        if 0 <= upper < len(rows) - 1 and (stacked := _stacked(rows[upper], rows[upper + 1])):
            headers, first, last = stacked, upper, upper + 1
            break
    headers = _spanned(headers, rows[last + 1 :])
    if first:
        names = {cell for row in rows[last + 1 :] for cell in row if cell and not _VALUE.fullmatch(cell)}
        above = [row for row in rows[:first] if _filled(row) >= _filled(headers) and names.intersection(row)]
        if stated is None and above:
            raise InputError(
                f"{sheet.name}: what stands above the header looks like games. Move the header to the top, "
                f"or give `header_line={sheet.lines[at]}` to read only what is below it."
            )
        sheet.note(f"the header is line {sheet.lines[first]}; what stands above it is not read.")
    elif not _recognised(headers) and not voted_columns(headers):
        sheet.note(f"line {sheet.lines[0]} is taken as the header; `header_line=0` reads it as a game.")
    width = None if sheet.widths is None else sheet.widths[last]
    sheet.keep(np.arange(len(sheet)) > last)
    if width is not None:
        # An unquoted separator shifts the cells after it, and with them perhaps the scores.
        advice = f"more cells than the header's {width}; put quotes round a cell that holds the separator"
        sheet.reject(sheet.lines[~sheet.blank(sheet.columns[width:])], advice)
    return headers


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _holds_values(row: list[str]) -> bool:
    values = [cell for cell in row if _VALUE.fullmatch(cell)]
    counts_places = len(values) > 2 and values == [str(place + 1) for place in range(len(values))]
    return bool(values) and not counts_places


def _recognised(row: list[str]) -> int:
    return 0 if _holds_values(row) else sum(meaning_of(cell).known for cell in set(row))


def _header_row(rows: list[list[str]], settings: ReadOptions) -> int | None:
    items = column_items(settings.columns or "")
    if named := {name_key(label) for _, label in items if not label.lstrip("#").isdecimal()}:
        hits = [len(named.intersection(map(name_key, row))) for row in rows]
        if max(hits):
            return hits.index(max(hits))
    if voted := [at for at, row in enumerate(rows) if voted_columns(row)]:
        return voted[0]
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


def _spanned(headers: list[str], rows: list[list[str]]) -> list[str]:
    """The headers, where "Red", "Blue" and "Score" were each merged over two columns."""

    def continues(column: int) -> bool:
        """Whether it holds what the column before it holds: numbers, or some of the same names."""
        before, own = ({row[c] for row in rows} - {""} for c in (column - 1, column))
        return bool(own & before) or (bool(own) and all(map(str.isdecimal, own | before)))

    unnamed = [column for column in range(1, len(headers)) if not headers[column]]
    spans = [column for column in unnamed if meaning_of(headers[column - 1]).known and continues(column)]
    if sum(bool(meaning_of(headers[column - 1]).tags) for column in spans) < 2:
        return headers
    return [headers[column - (column in spans)] for column in range(len(headers))]
