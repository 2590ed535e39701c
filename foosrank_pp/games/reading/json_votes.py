"""Votes as JSON Lines. Arrow reads a block where it can, many times faster than record by record."""

import io
import json
from collections.abc import Collection, Sequence
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json as arrow_json

from foosrank_pp.games.reading.batches import BYTES_IN_A_BATCH, Batches
from foosrank_pp.games.reading.structured import read_json_lines
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.support.arrays import Integers


def read_json_votes(name: str, file: IO[bytes], kept_fields: Collection[str]) -> Table:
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
    headers, columns = batches.columns()
    return Table(name, columns, np.concatenate(lines), headers, notes=batches.notes, faults=tuple(faults))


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
    for header in dict.fromkeys(
        own for own in (*batches.headers, *table.column_names) if own in table.column_names
    ):
        cells = table[header]
        if batches.leaves_out(header, pa.types.is_nested(cells.type)):
            continue
        rounded = pa.types.is_floating(cells.type) and not pc.all(pc.less(pc.abs(cells), 1e10)).as_py()
        if rounded or pa.types.is_nested(cells.type) or pa.types.is_temporal(cells.type):
            return None
        column = Column.of(cells)
        named.append(
            (header, column.rewritten(pc.utf8_upper(column.values)) if cells.type == pa.bool_() else column)
        )
    return named if len(table) == lines else None
