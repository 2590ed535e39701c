"""What reading has to tell the user: notes, warnings and bad rows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, SupportsInt

import numpy as np

from foosrank_pp.games.outliers import acceptance, accepted
from foosrank_pp.games.reading.table import Table
from foosrank_pp.support.arrays import Flags, Integers
from foosrank_pp.support.errors import InputError, listing

_EXAMPLES = 3
_LONGEST_QUOTE = 60


def are_many(count: SupportsInt, total: int) -> bool:
    """Too many to be slips."""
    return int(count) > max(2, total / 10)


def quoted(text: str) -> str:
    """A cell as it appears in a message: short and on one line."""
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}..."'


def at_lines(lines: Integers, limit: int = 10) -> str:
    distinct = np.unique(lines)
    return listing((f"line {line}" for line in distinct), len(distinct), limit)


class Answer(NamedTuple):
    """Settings of `columns` that might be proposed. One is, if it alone reads the log plausibly."""

    caption: str
    rivals: Sequence[str]


class Question(InputError):
    """A doubt about the columns. The reader tries each answer before it shows one, or else `otherwise`."""

    def __init__(
        self, doubt: str, answers: Sequence[Answer] = (), otherwise: str = "", after: str = ""
    ) -> None:
        super().__init__("\n".join(filter(None, [doubt, otherwise, after])))
        self.doubt, self.answers, self.after = doubt, answers, after


class Fault(NamedTuple):
    """Rows that are bad in one way."""

    lines: Integers
    examples: list[tuple[int, str]]
    column: str | None
    selective: bool
    """Whether the fault goes with the result, so that leaving such rows out would bias the ratings."""
    remedy: str = ""
    """What keeps the rows, where they may be true."""


@dataclass
class Findings:
    """What was found in one table."""

    name: str
    accept: Collection[str] = ()
    """The doubts that the user has answered."""
    leave_out: Collection[int | str] = ()
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    bad_lines: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    forfeits: Integers = field(default_factory=lambda: np.zeros(0, np.int64))

    @property
    def excused(self) -> list[int]:
        """The lines that the user knows to be bad."""
        places = (str(item).removeprefix(f"{self.name} line ") for item in self.leave_out)
        return [int(place) for place in places if place.isdecimal()]

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")

    def warn(self, text: str) -> None:
        self.warnings.append(f"{self.name}: {text}")

    def reject_lines(
        self,
        lines: Integers,
        explain: Callable[[int], str],
        column: str | None = None,
        selective: bool = False,
        remedy: str = "",
    ) -> None:
        """Mark these lines as bad; `explain` gets a position among them."""
        self.bad_lines = np.union1d(self.bad_lines, lines) if len(lines) else self.bad_lines
        if len(open_ := np.flatnonzero(~np.isin(lines, self.excused))):
            place = "" if column is None else f", column {column}"
            first = [(at, int(lines[at])) for at in open_[:_EXAMPLES].tolist()]
            examples = [(line, f"line {line}{place}: {explain(at)}.") for at, line in first]
            self.faults.append(Fault(np.unique(lines[open_]), examples, column, selective, remedy))

    def doubt(
        self, kind: str, lines: Integers, explain: Callable[[int], str], keeps: str = "keeps it"
    ) -> None:
        """Mark lines as bad that may yet be true, unless the user has vouched for them."""
        if len(open_ := np.flatnonzero(~accepted(kind, lines, self.accept))):
            remedy = f"If that is right, {acceptance(kind, lines[open_])} {keeps}."
            self.reject_lines(lines[open_], lambda k: explain(open_[k]), remedy=remedy)

    def reject(self, table: Table, rows: Flags, explain: Callable[[int], str]) -> None:
        """Mark rows as bad; `explain` gets a row."""
        chosen = np.flatnonzero(rows)
        self.reject_lines(table.lines[chosen], lambda position: explain(chosen[position]))

    def reject_cells(self, table: Table, rows: Flags, column: int, expected: str) -> None:
        """Mark rows as bad because a cell does not hold what was expected."""
        chosen = np.flatnonzero(rows)

        def explain(position: int) -> str:
            cell = table.columns[column][chosen[position]]
            return f"found {quoted(cell) if cell else 'nothing'}; expected {expected}"

        self.reject_lines(table.lines[chosen], explain, table.header(column))

    def is_sound(self, lines: Integers) -> Flags:
        return ~np.isin(lines, self.bad_lines)
