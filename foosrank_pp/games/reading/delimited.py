"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import chain
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from foosrank_pp.games.logs import TEAM_JOINER
from foosrank_pp.games.reading.batches import BYTES_IN_A_BATCH, Batches
from foosrank_pp.games.reading.limits import require_shape
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.support.arrays import Flags, Integers
from foosrank_pp.support.errors import InputError

_SEPARATORS = ",;\t|"
_SAMPLE_BYTES = 50_000
# Our CSV output puts an apostrophe before whatever a spreadsheet would run.
_FORMULA_GUARD = r"^'('*[=+\-@])"


def read_delimited(name: str, stream: IO[bytes], kept_fields: Collection[str] = ()) -> Table:
    """Every line of UTF-8 text as a row, titles and header included."""
    sample = stream.read(_SAMPLE_BYTES).decode("utf-8-sig", errors="ignore")
    stream.seek(0)
    heights, widths, swallowing = [], [], []
    try:
        separator, width = _dialect(sample)
        first = next(_records(sample, separator), [])
        batches = Batches(name, first, kept_fields)
        for cells, own_widths in _parsed(name, stream, separator, width):
            breaks, swallows = _breaks(cells, separator, width, batches.are_votes)
            labels = [*first, *[""] * len(cells)] if batches.are_votes else map(str, range(len(cells)))
            batches.add(list(zip(labels, map(Column.of, cells), strict=False)), len(breaks))
            heights.append(breaks + 1)
            widths.append(own_widths)
            swallowing.append(swallows)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{name} cannot be read as CSV: a cell runs on without end. Look for a quote that is not closed."
        ) from error
    height, swallows = np.concatenate(heights), np.concatenate(swallowing)
    lines = np.cumsum(height) - height + 1
    table = batches.table(lines)
    columns = tuple(map(_unquoted, table.columns))
    faults = []
    if swallows.any():
        _require_closed_quotes(name, stream, separator, lines[swallows][0])
        fault = "a quoted cell runs on over the rows below it, which would be lost; remove the quotes"
        rows = np.flatnonzero(swallows).tolist()
        faults = [(int(lines[row]), fault) for row in rows if _holds_a_row(columns, row, separator)]
    counts = np.concatenate(widths) - len(batches.left_out)
    uneven = counts if np.ptp(counts) else None
    return Table(name, columns, lines, widths=uneven, notes=table.notes, faults=tuple(faults))


def _records(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _dialect(sample: str) -> tuple[str, int]:
    """The separator that splits the most lines, and most evenly, with the usual number of cells."""

    def merit(separator: str) -> tuple[int, int, int]:
        widths = Counter(len(row) for row in _records(sample, separator) if len(row) > 1)
        usual = max(widths, key=lambda width: (widths[width], width), default=1)
        return widths.total(), widths[usual], usual

    # Titles and comments are prose, whose commas say nothing about the table.
    sample = re.sub(r"(?m)^(#\s.*|sep=.)\r?$", "", sample)
    merits = {separator: merit(separator) for separator in _SEPARATORS if separator in f",{sample}"}
    best = max(merits, key=merits.__getitem__)
    return best, merits[best][2]


def _parsed(name: str, stream: IO[bytes], separator: str, width: int) -> Iterator[tuple[list[Any], Integers]]:
    """Batches of cells, and each row's width. Arrow takes those of the usual width; others are put back."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    reader = arrow_csv.open_csv(
        stream,
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BYTES_IN_A_BATCH),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    done = 0
    for regular in chain(reader, [pa.RecordBatch.from_pylist([], reader.schema)]):
        rows: dict[int, list[str]] = {}
        for number in sorted(odd):
            if number - done <= len(regular) + len(rows):
                rows[number - done] = [cell for own in _records(odd.pop(number), separator) for cell in own]
        widths = np.full(len(regular) + len(rows), width)
        widths[list(rows)] = [len(row) for row in rows.values()]
        done += len(widths)
        require_shape(name, done, int(widths.max(initial=0)))
        if rows:
            yield _interleaved(regular, rows), widths
        elif len(regular):
            yield regular.columns, widths


def _interleaved(regular: Any, rows: dict[int, list[str]]) -> list[Any]:
    is_odd = np.isin(np.arange(len(regular) + len(rows)), list(rows))
    order = np.where(is_odd, len(regular) + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    columns = []
    for position in range(max(regular.num_columns, *map(len, rows.values()))):
        usual = regular[position] if position < regular.num_columns else pa.repeat("", len(regular))
        others = [row[position] if position < len(row) else "" for row in rows.values()]
        columns.append(pa.concat_arrays([usual, pa.array(others, pa.string())]).take(order))
    return columns


def _breaks(columns: list[Any], separator: str, width: int, are_votes: bool) -> tuple[Integers, Flags]:
    """The line breaks within each row's cells, and whether what follows one could be a row of its own."""
    breaks = np.zeros(len(columns[0]), np.int64)
    swallows = np.zeros(len(breaks), bool)
    whole_row = f"[\r\n](?:[^{separator}\r\n]*[{separator}]){{{min(max(width - 1, 1), 100)}}}"
    if are_votes:
        # Prompts are full of lines with commas, but a row holds a verdict.
        whole_row = f"[\r\n](?:.*[{separator}])?(?:model_[ab]|left|right|tie)(?:[{separator}]\\S|[\r\n]|$)"
    for cells in columns:
        text = (cells.buffers()[2] or pa.py_buffer(b"")).to_pybytes()
        if b"\n" in text or b"\r" in text:
            breaks += np.asarray(pc.count_substring(cells, "\n"))
            if b"\r" in text:
                breaks += np.asarray(pc.subtract(*(pc.count_substring(cells, end) for end in ("\r", "\r\n"))))
            swallows |= np.asarray(pc.match_substring_regex(cells, whole_row))
    return breaks, swallows


def _holds_a_row(columns: tuple[Column, ...], row: int, separator: str) -> bool:
    """Whether a later line of one of a row's cells has values that stand in the same columns elsewhere."""
    lines = [line.split(separator) for column in columns for line in column[row].splitlines()[1:]]

    def is_known(cell: str, column: Column) -> bool:
        return bool(cell.strip() and column.equals(cell.strip()).any())

    return any(sum(map(is_known, line, columns)) > 1 for line in lines)


def _require_closed_quotes(name: str, stream: IO[bytes], separator: str, line: int) -> None:
    stream.seek(0)
    lines = (own.decode() for piece in stream for own in piece.splitlines(keepends=True))
    try:
        deque(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), maxlen=0)
    except csv.Error as error:
        raise InputError(
            f"{name} line {line}: a quote is not closed, so the rows below it "
            "would be lost. Close the quote or remove it."
        ) from error


def _unquoted(column: Column) -> Column:
    values = column.values
    if not pc.any(pc.match_substring_regex(values, r"""^\[?['"]""")).as_py():
        return column
    if column.mostly("'.*'"):
        values = pc.replace_substring_regex(values, "^'(.*)'$", r"\1")
    # Quotes after a separator and a space are not seen as quotes while parsing.
    if column.mostly('".*"'):
        values = pc.replace_substring_regex(values, '^"(.*)"$', r"\1")
    # A list of team mates, as a program prints it.
    if column.mostly(r"""\[['"].*['"]\]"""):
        values = pc.replace_substring_regex(values, r"""['"],? ?['"]""", TEAM_JOINER)
        values = pc.replace_substring_regex(values, r"""^\[['"](.*)['"]\]$""", r"\1")
    return column.rewritten(pc.replace_substring_regex(values, _FORMULA_GUARD, r"\1"))
