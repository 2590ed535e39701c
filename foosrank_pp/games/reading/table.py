"""Any source as columns of text. Each distinct cell is stored, and later understood, only once."""

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foosrank_pp.support.arrays import Flags, Integers, Times

_SAMPLE_SIZE = 200


def cell_text(cell: object) -> str:
    """A typed cell as its owner would have typed it."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


@dataclass(frozen=True, eq=False)
class Column:
    codes: Integers
    """For each row, the position of its cell in `values`."""
    values: Any
    """The distinct cells, trimmed, as an Arrow array."""

    @classmethod
    def of(cls, cells: Any) -> Self:
        """From a list of strings or an Arrow array of them."""
        if isinstance(cells, list):
            cells = pa.array(cells, pa.string())
        elif isinstance(cells, pa.ChunkedArray):
            cells = cells.combine_chunks()
        encoded = pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null("")).dictionary_encode()
        return cls(encoded.indices.to_numpy(), encoded.dictionary)

    @classmethod
    def constant(cls, text: str, rows: int) -> Self:
        return cls(np.zeros(rows, np.int32), pa.array([text]))

    @classmethod
    def stacked(cls, columns: Sequence[Self]) -> Self:
        """One below the other."""
        if len(columns) == 1:
            return columns[0]
        merged = pa.concat_arrays([column.values for column in columns]).dictionary_encode()
        places = np.split(merged.indices.to_numpy(), np.cumsum([len(c.values) for c in columns])[:-1])
        codes = [own[column.codes] for own, column in zip(places, columns, strict=True)]
        return cls(np.concatenate(codes), merged.dictionary)

    @classmethod
    def joined(cls, columns: Sequence[Self], between: str = " ") -> Self:
        """Each row's cells, side by side."""
        if len(columns) == 1:
            return columns[0]
        return cls.of(pc.binary_join_element_wise(*(column.cells for column in columns), between))

    def __getitem__(self, row: int) -> str:
        return str(self.values[self.codes[row]].as_py())

    @property
    def cells(self) -> Any:
        return self.values.take(self.codes)

    @cached_property
    def texts(self) -> list[str]:
        return list(self.values.to_pylist())

    @cached_property
    def blank(self) -> Flags:
        return self.equals("")

    def equals(self, text: str) -> Flags:
        return np.equal(self.codes, int(pc.index(self.values, text).as_py()))

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that are filled."""
        return list(self.values.take(self.codes[~self.blank][:_SAMPLE_SIZE]).to_pylist())

    @property
    def numbers_rows(self) -> bool:
        numbers = [int(text) for text in self.sample if text.isdecimal() and len(text) < 20]
        return len(numbers) > 1 and {b - a for a, b in pairwise(numbers)} in ({1}, {-1})

    def mostly(self, pattern: str) -> bool:
        """Whether most of the sample has this form."""
        matches = sum(bool(re.fullmatch(pattern, text, re.IGNORECASE)) for text in self.sample)
        return 2 * matches > len(self.sample)

    def matches(self, pattern: str) -> Flags:
        found = pc.match_substring_regex(self.values, f"^(?:{pattern})$", ignore_case=True)
        return np.asarray(found, bool)[self.codes]

    def map(self, understand: Callable[[str], object], dtype: type = float) -> NDArray[Any]:
        return np.array([understand(text) for text in self.texts], dtype)[self.codes]

    def rewritten(self, values: Any) -> Self:
        """The column with other text in the place of each distinct cell."""
        merged = self.of(values)
        return replace(merged, codes=merged.codes[self.codes])

    def take(self, rows: Integers | Flags) -> Self:
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        if used[1:].all() and len(codes):
            # Nothing need be copied where at most the header goes.
            return type(self)(codes - (not used[0]), self.values[int(not used[0]) :])
        return type(self)((np.cumsum(used, dtype=np.int32) - 1)[codes], self.values.filter(used))

    def filled_down(self) -> Self:
        return self.take(np.maximum.accumulate(np.where(self.blank, 0, np.arange(len(self.codes)))))


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Integers
    headers: tuple[str, ...] | None = None
    """None while the header, if there is one, is still among the rows."""
    sheet: str | None = None
    widths: Integers | None = None
    """The number of cells on each line of a delimited file, where they differ."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    faults: tuple[tuple[int, str], ...] = ()
    """Lines that could not be taken in, each with the reason."""
    roles: str | None = None
    """The columns' roles, in a format that fixes them. Each name is then one player."""
    times: Times | None = None
    """Each row's date, once that has been read."""

    @classmethod
    def of_rows(cls, name: str, rows: Iterable[Sequence[object]], lines: Integers, **rest: Any) -> Self:
        rows = list(rows)
        columns = (
            Column.of([cell_text(row[position]) if position < len(row) else "" for row in rows])
            for position in range(max(map(len, rows), default=0))
        )
        return cls(name, tuple(columns), lines, **rest)

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> list[str]:
        return [column[row] for column in self.columns]

    def header(self, column: int) -> str:
        """What the user calls a column: its header, or else its number."""
        return (self.headers[column] if self.headers else "") or str(column + 1)

    def blank(self, columns: Iterable[int], also: str = "") -> Flags:
        """The rows in which all of these columns are empty, or have the form `also`."""
        blank = np.ones(len(self), bool)
        for column in columns:
            blank &= self.columns[column].matches(f"|{also}") if also else self.columns[column].blank
        return blank

    def filled_down(self, chosen: Sequence[int]) -> Self:
        columns = (cells.filled_down() if c in chosen else cells for c, cells in enumerate(self.columns))
        return replace(self, columns=tuple(columns))

    def take(self, rows: Flags) -> Self:
        if rows.all():
            return self
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            lines=self.lines[rows],
            widths=None if self.widths is None else self.widths[rows],
            times=None if self.times is None else self.times[rows],
        )
