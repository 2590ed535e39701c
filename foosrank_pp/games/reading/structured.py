"""Sources whose cells have types and whose columns have names: JSON, Parquet and data frames."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json as arrow_json
from pyarrow.types import is_nested

from foosrank_pp.games.reading.batches import BYTES_IN_A_BATCH, ROWS_IN_A_BATCH, Batches
from foosrank_pp.games.reading.limits import require_shape, require_within
from foosrank_pp.games.reading.table import Column, Table, cell_text
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import InputError

BY_LINE = (".jsonl", ".ndjson")
_RECORDS_IN_A_BATCH = 2000
_LISTS = (list, tuple, np.ndarray)
_CONTAINERS = (*_LISTS, dict)
# Numbers stay as typed, so that the players 7 and 7.0 remain two.
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


def read_json(name: str, text: str, kept_fields: Collection[str]) -> list[Table]:
    """JSON Lines, or each list of records in a JSON document."""
    try:
        try:
            document = _decode(text)
        except json.JSONDecodeError as error:
            if name.lower().endswith(BY_LINE) or error.msg == "Extra data":
                return [read_json_lines(name, io.StringIO(text, newline=None), kept_fields)]
            raise InputError(
                f"{name} line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})."
            ) from error
        note = "A line number here is the position of a record in its list."
        return [
            replace(table, sheet=key, notes=(note, *table.notes))
            for key, records in _record_lists(document).items()
            for table in [read_records(name, enumerate(records, 1), kept_fields)]
        ]
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a log. Give a list of games.") from error


def read_json_lines(name: str, lines: Iterable[str], kept_fields: Collection[str], before: int = 0) -> Table:
    faults = []

    def records() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines, before + 1):
            try:
                yield number, _decode(line)
            except json.JSONDecodeError as error:
                if line.strip():
                    faults.append((number, f"not valid JSON at character {error.pos + 1} ({error.msg})"))
            except RecursionError:
                faults.append((number, "nested too deeply to be a game"))

    table = read_records(name, records(), kept_fields)
    if faults and not len(table):
        raise InputError(f"{name} line {faults[0][0]}: {faults[0][1]}. Write one JSON record on each line.")
    return replace(table, faults=(*table.faults, *faults))


def _record_lists(document: Any) -> dict[str | None, list[Any]]:
    if not isinstance(document, dict):
        return {None: document if isinstance(document, list) else [document]}
    values = list(document.values())
    if values and all(isinstance(value, dict) for value in values):
        # Records under their ids, or the columns of a data frame with cells under their row numbers.
        if all(key.isdecimal() for key in values[0]):
            return {None: [{key: cells.get(row) for key, cells in document.items()} for row in values[0]]}
        if len(values) > 1 and values[0].keys() == values[1].keys():
            return {None: values}
    found: dict[str | None, list[Any]] = {}
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], _CONTAINERS):
            found[key] = value
        elif isinstance(value, dict):
            inner = _record_lists(value)
            found |= {f"{key}.{sub}" if sub else key: rows for sub, rows in inner.items() if rows != [value]}
    return found or {None: [document]}


def read_records(name: str, numbered: Iterable[tuple[int, Any]], kept_fields: Collection[str] = ()) -> Table:
    """From records, each with its line."""
    rest = iter(numbered)
    head = list(islice(rest, _RECORDS_IN_A_BATCH))
    if head and all(isinstance(record, list) for _, record in head):
        head += [(line, record if isinstance(record, list) else [record]) for line, record in rest]
        require_shape(name, len(head), max(len(record) for _, record in head))
        return Table.of_rows(name, (record for _, record in head), np.array([line for line, _ in head]))
    first = next((record for _, record in head if isinstance(record, dict)), {})
    batches = Batches(name, list(map(str, first)), kept_fields)
    lines, faults = [np.zeros(0, np.int64)], []
    while head:
        faults += [(at, "not a record with named fields") for at, own in head if not isinstance(own, dict)]
        records = [record if isinstance(record, dict) else {} for _, record in head]
        keys = dict.fromkeys(chain.from_iterable(records))
        require_within(name, len(keys), "columns")
        named = [_columns_of(str(key), [record.get(key) for record in records], batches) for key in keys]
        batches.add(list(chain.from_iterable(named)), len(head))
        lines.append(np.array([line for line, _ in head]))
        head = list(islice(rest, _RECORDS_IN_A_BATCH))
    return batches.table(np.concatenate(lines), faults)


def _columns_of(header: str, cells: list[Any], batches: Batches) -> list[tuple[str, Column]]:
    """A field's column, or one for each of its parts."""
    kinds = set(map(type, cells))
    nested = any(issubclass(kind, _CONTAINERS) for kind in kinds)
    if batches.leaves_out(header, nested):
        return []
    if nested:
        return _flat_columns(batches.name, [{} if cell is None else {header: cell} for cell in cells])
    return [(header, _text_column(cells if kinds == {str} else list(map(cell_text, cells))))]


def _flat_columns(name: str, records: Sequence[Mapping[str, Any]]) -> list[tuple[str, Column]]:
    cells: dict[tuple[str, int], list[str]] = defaultdict(lambda: [""] * len(records))
    for row, record in enumerate(records):
        seen: Counter[str] = Counter()
        for header, cell in _leaves("", record):
            if (header, seen[header]) not in cells:
                require_shape(name, len(records), len(cells) + 1)
            cells[header, seen[header]][row] = cell_text(cell)
            seen[header] += 1
    return [(header, _text_column(texts)) for (header, _), texts in cells.items()]


def _text_column(texts: list[str]) -> Column:
    try:
        return Column.of(texts)
    except UnicodeError:
        # JSON can hold half of a surrogate pair, which is no character.
        return Column.of([text.encode(errors="backslashreplace").decode() for text in texts])


def _leaves(header: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Nested fields under dotted names. The items of a plain list share one name, as team mates do."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{header}.{key}" if header else str(key), item)
    elif isinstance(value, _LISTS):
        for number, item in enumerate(value, 1):
            yield from _leaves(f"{header}.{number}" if isinstance(item, _CONTAINERS) else header, item)
    else:
        yield header, value


def read_parquet(name: str, stream: IO[bytes], kept_fields: Collection[str]) -> Table:
    # Imported on use, since it is slow to load.
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(stream, buffer_size=BYTES_IN_A_BATCH, pre_buffer=False)
        batches = Batches(name, file.schema_arrow.names, kept_fields)
        fields = [f.name for f in file.schema_arrow if not batches.leaves_out(f.name, is_nested(f.type))]
        require_shape(name, file.metadata.num_rows, len(fields))
        if batches.are_votes:
            # A few rows show which columns hold the answers, so that those are never unpacked.
            head = Batches(name, batches.headers, kept_fields)
            _of_frames((part.to_pandas() for part in islice(file.iter_batches(100, columns=fields), 1)), head)
            fields = [own for own in fields if not batches.leaves_out(own, own in head.left_out)]
        else:
            groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
            require_within(name, sum(group.total_byte_size for group in groups), "bytes once unpacked")
        wanted = fields if batches.left_out else None
        parts = file.iter_batches(ROWS_IN_A_BATCH, columns=wanted, use_threads=False)
        # Long ids beside a gap would otherwise be rounded to floats.
        return _of_frames((part.to_pandas(integer_object_nulls=True) for part in parts), batches)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{name} is not a readable Parquet file ({error}). Export it again.") from error


def read_frame(name: str, frame: pd.DataFrame, kept_fields: Collection[str]) -> Table:
    batches = Batches(name, list(map(str, frame.columns)), kept_fields)
    if not batches.are_votes:
        require_shape(name, *frame.shape)
    step = ROWS_IN_A_BATCH if batches.are_votes else len(frame) + 1
    table = _of_frames((frame.iloc[at : at + step] for at in range(0, len(frame), step)), batches)
    return replace(table, headers=None) if isinstance(frame.columns, pd.RangeIndex) else table


def _of_frames(frames: Iterable[pd.DataFrame], batches: Batches) -> Table:
    """Rows are numbered as in a CSV file of the frame: the first is line 2."""
    for frame in frames:
        indexed = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
        named: list[tuple[str, Column]] = []
        for label, series in (frame.reset_index(allow_duplicates=True) if indexed else frame).items():
            header = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
            if series.dtype == object:
                named += _columns_of(header, series.tolist(), batches)
            elif not batches.leaves_out(header, bulky=False):
                named.append((header, _typed_column(series)))
        batches.add(named, len(frame))
    table = batches.table(np.arange(batches.rows) + 2)
    # A frame read with a title in the place of its header has the header among its rows.
    titled = 2 * sum(header.startswith("Unnamed: ") for header in table.headers or ()) > len(table.columns)
    return replace(table, headers=None) if titled else table


def _typed_column(series: "pd.Series[Any]") -> Column:
    if isinstance(series.dtype, pd.StringDtype):
        return Column.of(pa.array(series))
    if pd.api.types.is_datetime64_any_dtype(series) and not isinstance(series.dtype, pd.ArrowDtype):
        return Column.of(pa.array(series.dt.tz_localize(None)))
    if series.dtype == np.float64 and series.abs().max() < 1e10:
        return Column.of(pa.array(series))
    codes, distinct = pd.factorize(series, use_na_sentinel=False)
    texts = Column.of([cell_text(cell) for cell in distinct.tolist()])
    return replace(texts, codes=texts.codes[codes])


def read_json_votes(name: str, file: IO[bytes], kept_fields: Collection[str]) -> Table:
    """JSON Lines. Arrow reads a block where it can, many times faster than record by record."""
    first = json.loads(file.readline())
    file.seek(0)
    batches = Batches(name, list(first), kept_fields)
    texts = [key for key, value in first.items() if isinstance(value, str)]
    lines, faults, done = [], list[tuple[int, str]](), 0
    while block := file.read(BYTES_IN_A_BATCH) + file.readline():
        count = block.count(b"\n") + (not block.endswith(b"\n"))
        if (named := _by_arrow(block, count, texts, batches)) is not None:
            own: Integers = np.arange(count) + 1
        else:
            text = io.StringIO(block.decode("utf-8-sig"), newline=None)
            table = read_json_lines(name, text, kept_fields, done)
            named, own = list(zip(table.headers or (), table.columns, strict=False)), table.lines - done
            faults += table.faults
        batches.add(named, len(own))
        lines.append(own + done)
        done += count
    return batches.table(np.concatenate(lines), faults)


def _by_arrow(
    block: bytes, lines: int, texts: Sequence[str], batches: Batches
) -> list[tuple[str, Column]] | None:
    """None where a line is broken or blank, or a cell would not come out as it was typed."""
    try:
        table = arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            arrow_json.ParseOptions(pa.schema((key, pa.string()) for key in texts)),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    named = []
    # Arrow puts the fields that it was told of first.
    in_order = [own for own in batches.headers if own in table.column_names]
    for header in dict.fromkeys(in_order + table.column_names):
        cells = table[header]
        if batches.leaves_out(header, is_nested(cells.type)):
            continue
        rounded = pa.types.is_floating(cells.type) and not pc.all(pc.less(pc.abs(cells), 1e10)).as_py()
        if rounded or is_nested(cells.type) or pa.types.is_temporal(cells.type):
            return None
        cells = pc.if_else(cells, "TRUE", "FALSE") if cells.type == pa.bool_() else cells
        named.append((header, Column.of(cells)))
    return named if len(table) == lines else None
