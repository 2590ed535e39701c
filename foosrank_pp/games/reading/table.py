"""Any source as columns of text. Each distinct cell is stored, and later understood, only once."""

import datetime
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.vocabulary import Meaning, meaning_of, words_of
from foosrank_pp.support.arrays import Flags, Integers, Times
from foosrank_pp.support.errors import InputError, listing

_SAMPLE_SIZE = 200
_LONGEST_QUOTE = 60
_NO_MEANING = meaning_of("")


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


def quoted(text: str) -> str:
    """A cell as it appears in a message: short and on one line."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}..."'


def at_lines(lines: ArrayLike, limit: int = 10) -> str:
    distinct = np.unique(lines)
    return listing((f"line {line}" for line in distinct), len(distinct), limit)


@dataclass(frozen=True, eq=False)
class Column:
    codes: Integers
    """For each row, the position of its cell in `values`."""
    values: Any
    """The distinct cells, trimmed, as an Arrow array."""
    # The rest is known once the header has been found.
    header: str = ""
    position: int = 0
    namesakes: frozenset[int] = frozenset()
    """The positions of all columns with this label."""
    meaning: Meaning = _NO_MEANING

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
    def each(cls, values: Any) -> Self:
        """With a row for each of these distinct cells."""
        return cls(np.arange(len(values)), values)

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
    def label(self) -> str:
        """What the user calls the column: its header, or else its number."""
        return self.header or str(self.position + 1)

    def is_called(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, " ".join(words_of(self.header))))

    def has_word(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words_of(self.header))

    def read_as(self, header: str) -> Self:
        return replace(self, meaning=meaning_of(header))

    @property
    def cells(self) -> Any:
        return self.values.take(self.codes)

    @cached_property
    def texts(self) -> list[str]:
        return list(self.values.to_pylist())

    @property
    def keys(self) -> Self:
        """The column with one text for all spellings of a name."""
        return self.rewritten(list(map(name_key, self.texts)))

    @cached_property
    def blank(self) -> Flags:
        return self.equals("")

    def equals(self, text: str) -> Flags:
        return np.equal(self.codes, int(pc.index(self.values, text).as_py()))

    @cached_property
    def sample(self) -> list[str]:
        """The first cells that are filled."""
        return list(self.values.take(self.codes[~self.blank][:_SAMPLE_SIZE]).to_pylist())

    @cached_property
    def head(self) -> NDArray[np.object_]:
        """The first cells, filled or not."""
        return np.array(self.values.take(self.codes[:_SAMPLE_SIZE]).to_pylist(), object)

    @cached_property
    def is_numeric(self) -> bool:
        return self.mostly(shapes.NUMBER)

    @property
    def numbers_rows(self) -> bool:
        numbers = [int(text) for text in self.sample if text.isdecimal() and len(text) < 20]
        return len(numbers) > 1 and {b - a for a, b in pairwise(numbers)} in ({1}, {-1})

    def mostly(self, pattern: str) -> bool:
        """Whether most of the sample has this form."""
        return 2 * sum(map(bool, map(re.compile(pattern, re.I).fullmatch, self.sample))) > len(self.sample)

    def matches(self, pattern: str) -> Flags:
        found = np.asarray(pc.match_substring_regex(self.values, f"^(?:{pattern})$", ignore_case=True), bool)
        return found[self.codes] if found.any() else np.zeros(len(self.codes), bool)

    def map(self, understand: Callable[[str], object], dtype: type = float) -> NDArray[Any]:
        return np.array([understand(text) for text in self.texts], dtype)[self.codes]

    def rewritten(self, values: Any) -> Self:
        """The column with other text in the place of each distinct cell."""
        merged = self.of(values)
        return replace(self, codes=merged.codes[self.codes], values=merged.values)

    def take(self, rows: Integers | Flags) -> Self:
        codes = self.codes[rows]
        used = np.zeros(len(self.values), bool)
        used[codes] = True
        if used[1:].all() and len(codes):
            # Nothing need be copied where at most the header goes.
            return replace(self, codes=codes - (not used[0]), values=self.values[int(not used[0]) :])
        return replace(
            self, codes=(np.cumsum(used, dtype=np.int32) - 1)[codes], values=self.values.filter(used)
        )

    def filled_down(self) -> Self:
        return self.take(np.maximum.accumulate(np.where(self.blank, 0, np.arange(len(self.codes)))))


def labels(columns: Iterable[Column], between: str = ", ") -> str:
    return between.join(column.label for column in columns)


@dataclass(eq=False)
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

    def marked(self, columns: Iterable[Column], form: str) -> Flags:
        """The rows in which any of these columns has this form."""
        return reduce(np.logical_or, (column.matches(form) for column in columns), np.zeros(len(self), bool))

    def blank(self, columns: Iterable[Column], also: str = "") -> Flags:
        """The rows in which all of these columns are empty, or have the form `also`."""
        blank = np.ones(len(self), bool)
        for column in columns:
            if blank.any():
                blank &= column.matches(f"|{also}") if also else column.blank
        return blank

    def set_headers(self, headers: Sequence[str] | None) -> None:
        """Tell each column its header, its position and what they mean."""
        self.headers = None if headers is None else tuple(headers)
        columns = [
            replace(c, header=headers[at] if headers else "", position=at)
            for at, c in enumerate(self.columns)
        ]
        alike = defaultdict(set)
        for column in columns:
            alike[name_key(column.label)].add(column.position)
        self.columns = tuple(
            replace(c.read_as(c.label), namesakes=frozenset(alike[name_key(c.label)])) for c in columns
        )

    def called(self, label: str, setting: str) -> list[Column]:
        """The columns with this header or number, which the user gave in a setting."""
        if self.headers and (named := [c for c in self.columns if name_key(c.header) == name_key(label)]):
            return named
        if (number := re.fullmatch(r"#?(\d{1,9})", label)) and 1 <= int(number[1]) <= len(self.columns):
            return [self.columns[int(number[1]) - 1]]
        raise InputError(f"{self.name} has no column {quoted(label)}. Correct `{setting}`.\n{self.outline}")

    @property
    def outline(self) -> str:
        """The sentence that lists the columns, each with an example."""
        described = (
            f"#{c.position + 1}{f' {c.header}' if self.headers else ''} "
            f"({quoted(c.sample[0]) if c.sample else 'empty'})"
            for c in self.columns
        )
        return f"The columns are: {listing(described, len(self.columns), limit=60)}."

    def keep(self, rows: Flags) -> None:
        if not rows.all():
            self.columns, self.lines = tuple(column.take(rows) for column in self.columns), self.lines[rows]
            self.widths = None if self.widths is None else self.widths[rows]
            self.times = None if self.times is None else self.times[rows]

    def take(self, rows: Flags) -> Self:
        """A copy with these rows."""
        (part := replace(self)).keep(rows)
        return part
