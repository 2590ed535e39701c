"""A source taken in a few rows at a time, so that what a log of votes does not need is never held whole."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foosrank_pp.games.reading.limits import require_shape
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.games.reading.vocabulary import meaning_of
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import listing

ROWS_IN_A_BATCH = 10_000
BYTES_IN_A_BATCH = 1 << 22
_LONG_TEXT = 100


@dataclass
class Batches:
    """The columns of one source, by header. A column that a batch lacks is blank there."""

    name: str
    headers: Sequence[str]
    """Those of the first row, which tell whether these are votes."""
    kept_fields: Collection[str] = ()
    rows: int = 0
    left_out: dict[str, None] = field(default_factory=dict)
    _parts: dict[tuple[str, int], list[Column]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._voted = [self.headers[column] for column in voted_columns(self.headers) or ()]
        self.are_votes = bool(self._voted)

    def leaves_out(self, header: str, bulky: bool) -> bool:
        """Whether a field is passed over, as nested metadata and the models' answers are among votes."""
        if bulky and self.are_votes and header not in (*self._voted, *self.kept_fields):
            self.left_out[header] = None
        return header in self.left_out

    def add(self, named: Sequence[tuple[str, Column]], rows: int) -> None:
        seen: Counter[str] = Counter()
        for header, column in named:
            seen[header] += 1
            if self.are_votes and header not in self._voted:
                is_long = np.asarray(pc.binary_length(column.values)) > _LONG_TEXT
                is_answer = is_long.any() and meaning_of(header).tags and not meaning_of(header).known
                if self.leaves_out(header, bool(is_answer or (not self.rows and column.mostly(r"\{.*\}")))):
                    continue
                column = _abridged(column, is_long)
            parts = self._parts.setdefault((header, seen[header]), [])
            parts += [*_blanks(parts, self.rows), column]
        self.rows += rows
        require_shape(self.name, self.rows, len(self._parts))

    def table(self, lines: Integers, faults: Sequence[tuple[int, str]] = ()) -> Table:
        keys = [key for key in self._parts if key[0] not in self.left_out]
        columns = tuple(self._whole(self._parts.pop(key)) for key in keys)
        fields = listing(self.left_out, len(self.left_out))
        notes = (f"answers and nested fields are not read: {fields}; `keep_fields` reads one.",) * bool(
            fields
        )
        return Table(
            self.name, columns, lines, tuple(key[0] for key in keys), notes=notes, faults=tuple(faults)
        )

    def _whole(self, parts: list[Column]) -> Column:
        column = Column.stacked(parts + _blanks(parts, self.rows))
        parts.clear()
        # Arrow would hold on to its scratch space, which NumPy cannot use.
        pa.default_memory_pool().release_unused()
        return column


def _blanks(parts: list[Column], rows: int) -> list[Column]:
    missing = rows - sum(len(part.codes) for part in parts)
    return [Column.constant("", missing)] if missing else []


def _abridged(column: Column, is_long: np.ndarray) -> Column:
    """A long text as its first words and a digest, which is enough to tell which votes share a prompt."""
    if not is_long.any():
        return column
    short = [
        f"{' '.join(text[:24].split())}... {hashlib.sha256(text.encode()).hexdigest()[:16]}"
        for text in column.values.filter(is_long).to_pylist()
    ]
    return Column(column.codes, pc.replace_with_mask(column.values, pa.array(is_long), pa.array(short)))
