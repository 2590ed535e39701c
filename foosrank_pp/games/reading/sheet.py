"""A table as it is being read, with what there is to tell the user: notes, warnings and bad rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, SupportsInt

import numpy as np

from foosrank_pp.games.columns import headers_named
from foosrank_pp.games.outliers import acceptance, accepted
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.options import ReadOptions
from foosrank_pp.games.reading.table import Column, Table, at_lines, quoted
from foosrank_pp.support.arrays import Flags, Integers
from foosrank_pp.support.errors import InputError, counted

_EXAMPLES = 3
_LINES_NAMED = 100

type Reason = str | Callable[[int], str]
"""Why rows are bad: one text for all, or a function of the position among them."""

type Answer = tuple[str, Sequence[Layout]]
"""A caption and rival layouts. One is proposed, if it alone reads the log plausibly."""


def are_many(count: SupportsInt, total: int) -> bool:
    """Too many to be slips."""
    return int(count) > max(2, total / 10)


class Question(InputError):
    """A doubt about the columns. The reader tries each answer before it shows one, or else `otherwise`."""

    def __init__(self, doubt: str, *answers: Answer, otherwise: str = "", after: str = "") -> None:
        super().__init__("\n".join(filter(None, [doubt, otherwise, after])))
        self.doubt, self.answers, self.after = doubt, answers, after


class Fault(NamedTuple):
    """Rows that are bad in one way."""

    lines: Integers
    examples: list[tuple[int, str]]
    column: str
    selective: bool
    """Whether the fault goes with the result, so that leaving such rows out would bias the ratings."""
    remedy: str
    """What keeps the rows, where they may be true."""


@dataclass(eq=False, kw_only=True)
class Sheet(Table):
    settings: ReadOptions
    layout: Layout = field(default_factory=lambda: Layout({}))
    rejected: tuple[Fault, ...] = ()
    """Without the lines that the user has excused."""
    bad_lines: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    forfeits: Sequence[int] = ()
    """The lines of the games that were given up."""
    away: Flags | None = None
    """The rows whose sides a venue has changed over."""

    def keep(self, rows: Flags) -> None:
        super().keep(rows)
        self.layout = self.layout.on(self.columns)

    def reserved(self, setting: str = "") -> list[Column]:
        """The columns that the user named for a term, or in this one setting."""
        given = [*self.settings.term_columns, *(("keep_fields", name) for name in self.settings.keep_fields)]
        names = [name for own, name in given if setting in ("", own)]
        headers = {header for name in names for header in headers_named(name, self.headers or ())}
        return [column for column in self.columns if column.header in headers]

    @property
    def unused(self) -> list[Column]:
        """The columns that hold something, for which neither a role nor a term accounts."""
        spoken_for = {*self.layout.used, *self.reserved()}
        return [column for column in self.columns if column not in spoken_for and column.sample]

    @property
    def sound(self) -> Flags:
        """The rows in which no fault has been found."""
        return ~np.isin(self.lines, self.bad_lines)

    @property
    def excused(self) -> list[int]:
        """The lines that the user knows to be bad."""
        places = (str(item).removeprefix(f"{self.name} line ") for item in self.settings.leave_out or ())
        return [int(place) for place in places if place.isdecimal()]

    def note(self, text: str) -> None:
        self.notes += (text,)

    def warn(self, text: str) -> None:
        self.warnings += (text,)

    def reject(
        self, lines: Integers, reason: Reason, column: str = "", selective: bool = False, remedy: str = ""
    ) -> None:
        """Mark these lines as bad."""
        if len(lines) == 0:
            return
        self.bad_lines = np.union1d(self.bad_lines, lines)
        if len(open_ := np.flatnonzero(~np.isin(lines, self.excused))):
            place = column and f", column {column}"
            first = [(int(lines[at]), _told(reason, at)) for at in open_[:_EXAMPLES]]
            examples = [(line, f"line {line}{place}: {why}.") for line, why in first]
            self.rejected += (Fault(np.unique(lines[open_]), examples, column, selective, remedy),)

    def expect(self, column: Column, expected: str, failing: Flags) -> None:
        """Mark as bad the rows whose cell does not hold what was expected."""
        rows = np.flatnonzero(failing)

        def reason(k: int) -> str:
            return f"found {quoted(cell) if (cell := column[rows[k]]) else 'nothing'}; expected {expected}"

        self.reject(self.lines[rows], reason, column.label)

    def doubt(self, kind: str, lines: Integers, reason: Reason, keeps: str = "keeps it") -> None:
        """Mark lines as bad that may yet be true, unless the user has vouched for them."""
        if len(open_ := np.flatnonzero(~accepted(kind, lines, self.settings.accept))):
            remedy = f"If that is right, {acceptance(kind, lines[open_])} {keeps}."
            self.reject(lines[open_], lambda k: _told(reason, open_[k]), remedy=remedy)


def _told(reason: Reason, position: int) -> str:
    return reason if isinstance(reason, str) else reason(position)


def remarks(sheets: Sequence[Sheet]) -> tuple[list[str], list[str]]:
    """The notes and the warnings, each under the name of its sheet."""
    notes = [f"{sheet.name}: {text}" for sheet in sheets for text in sheet.notes]
    return notes, [f"{sheet.name}: {text}" for sheet in sheets for text in sheet.warnings]


def settle_bad_rows(sheets: Sequence[Sheet], settings: ReadOptions) -> None:
    """Refuse the bad rows, or count them as skipped. A few are slips; many alike are a misread column."""
    if not settings.on_trial:
        _count_left_out(sheets, settings.leave_out or ())
    if not (faults := [(fault, sheet) for sheet in sheets for fault in sheet.rejected]):
        return
    worst, sheet = max(faults, key=lambda found: len(found[0].lines) / max(len(found[1]), 1))
    # A fault that names its own setting has a better remedy than other columns.
    many, remedied = are_many(len(worst.lines), len(sheet)), bool(worst.remedy) or "`" in worst.examples[0][1]
    where = f"column {worst.column}" if worst.column else "a column"
    suspicion = f"{len(worst.lines):,} rows fail in one way, so {where} may not hold what it was taken for."
    bad = {own: np.setdiff1d(own.bad_lines, own.excused) for own in sheets if own.rejected}
    total = sum(map(len, bad.values()))
    if settings.skip_bad_rows and not (settings.on_trial and (many or 3 * total > len(sheet))):
        for own, lines in bad.items():
            first = min(fault.examples[0] for fault in own.rejected)[1]
            more = f" {suspicion}" * (many and not remedied and own is sheet)
            own.warn(
                f"skipped {counted(len(lines), 'bad row')} ({at_lines(lines)}). The first is {first}{more}"
            )
        return
    head, listed = f"{counted(total, 'row')} cannot be read.", "\n".join(map(_described, bad))
    if many and not remedied:
        layout, scores = sheet.layout, sheet.layout.measures
        if layout.sides and not settings.lowest_wins and sheet.marked(scores, r"-\d+").any():
            suspicion += " If these are scores against par, give `lowest_wins=True`."
        alone = [layout.without(scores)] * any(column.label == worst.column for column in scores)
        raise Question(
            f"{head} {suspicion} Name the right columns with `columns`, or correct the rows.",
            ("To go by the winner alone:", alone),
            after=f"{listed}\n{sheet.outline}",
        )
    harmless = (not many or bool(worst.remedy)) and not any(fault.selective for fault, _ in faults)
    them = "it" if total == 1 else "them"
    or_skip = f", or leave {them} out with `skip_bad_rows=True`" * harmless
    if settings.leave_out is not None:
        rows = _bad_places(sheets) if len(sheets) > 1 else sheet.bad_lines.tolist()
        or_skip = f", or write `leave_out={rows!r}`" * (len(rows) <= _LINES_NAMED)
    raise InputError(f"{head} Correct {them}{or_skip}:\n{listed}")


def _bad_places(sheets: Sequence[Sheet]) -> list[str]:
    return [f"{sheet.name} line {line}" for sheet in sheets for line in sheet.bad_lines.tolist()]


def _count_left_out(sheets: Sequence[Sheet], leave_out: Sequence[int | str]) -> None:
    """Only a bad row can be left out, so a list that rows have moved under cannot drop a good game."""
    bad = set(_bad_places(sheets))
    for item in leave_out:
        place = f"{sheets[0].name} line {item}" if isinstance(item, int) else item
        if isinstance(item, int) and len(sheets) > 1:
            raise InputError(f'Say in `leave_out` which sheet is meant, as in "{place}".')
        if place not in bad:
            raise InputError(
                f"{place} is not a bad row: it was corrected, or rows have moved. Take it out of `leave_out`."
            )
    for sheet in sheets:
        if len(lines := np.unique(sheet.excused)):
            sheet.warn(f"left out {counted(len(lines), 'bad row')}, as listed: {at_lines(lines)}.")


def _described(sheet: Sheet) -> str:
    """A few examples of each fault in the order of the file, then the lines that are like them."""
    examples = sorted({example for fault in sheet.rejected for example in fault.examples})
    rests = dict.fromkeys(
        f"Like line {fault.lines[0]}: {at_lines(rest, _LINES_NAMED)}."
        for fault in sheet.rejected
        if len(rest := np.setdiff1d(fault.lines, [line for line, _ in fault.examples]))
    )
    remedies = [fault.remedy for fault in sheet.rejected if fault.remedy]
    return "\n".join(
        f"  {text}" for text in [*(f"{sheet.name} {own}" for _, own in examples), *rests, *remedies]
    )
