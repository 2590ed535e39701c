"""Everything that reaches the terminal. Users' text is never read as markup, control codes or formulas."""

import datetime
import json
import math
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from enum import StrEnum
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from foosrank_pp.cli.flags import as_flags
from foosrank_pp.support.progress import Progress

BAD_INPUT = 2
CHECK_FAILED = 3

_CONTROL_CODES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA_START = re.compile(r"^(?='*[=+\-@\t\r])")
_SECONDS_BETWEEN_LINES = 10
# The JSON keys and CSV columns that hold our own sentences. Any other text may be the user's.
_MESSAGES = {"notes", "warnings", "message", "verdict", "conclusion", "limits"}


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def printable(text: str) -> str:
    """Text with its control codes spelled out."""
    return _CONTROL_CODES.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    """A line of the result, on standard output."""
    Console().print(Text(printable(as_flags(text))), soft_wrap=True)


def tell(*notes: str, prefix: str = "", style: str = "dim") -> None:
    """Remarks beside the result, on standard error."""
    for note in notes:
        Console(stderr=True).print(Text(prefix + printable(as_flags(note)), style), soft_wrap=True)


def warn(*warnings: str) -> None:
    tell(*warnings, prefix="Warning: ", style="yellow")


def show_table(
    frame: pd.DataFrame,
    formats: Mapping[str, str] | None = None,
    *,
    names: bool = False,
    right: tuple[str, ...] = (),
) -> None:
    """A frame for people; `formats` gives a format specification by column. `names` head it as they are.

    Numbers stand to the right, and so do the columns named in `right`.
    """
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in frame:
        numeric = frame[column].dtype.kind in "iuf"
        heading = Text(printable(str(column) if names else str(column).replace("_", " ")))
        table.add_column(heading, justify="right" if numeric or column in right else "left", overflow="fold")
    specs = [(formats or {}).get(str(column), "") for column in frame]
    for row in frame.itertuples(index=False):
        cells = ("" if pd.isna(cell) else format(cell, spec) for cell, spec in zip(row, specs, strict=True))
        table.add_row(*(Text(printable(cell).replace("\n", "\\n")) for cell in cells))
    # A pipe has no width, and folding its rows would break the tools that read them.
    Console(width=None if sys.stdout.isatty() else 1000).print(table)


def csv_text(frame: pd.DataFrame) -> str:
    """CSV in which a cell that a spreadsheet would run starts with an apostrophe, which the reader
    removes."""

    def inert(cell: object) -> object:
        return _FORMULA_START.sub("'", printable(cell)) if isinstance(cell, str) else cell

    safe = frame.rename(columns=lambda column: inert(str(column)))
    for column in safe.select_dtypes(include=["object", "string"]):
        cells = safe[column].map(as_flags, na_action="ignore") if column == "message" else safe[column]
        safe[column] = cells.map(inert)
    return safe.to_csv(index=False, lineterminator="\n")


def _plain(value: Any, is_message: bool = False) -> Any:
    if isinstance(value, str):
        return as_flags(value) if is_message else value
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {key: _plain(item, key in _MESSAGES) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [_plain(item, is_message) for item in value]
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    if isinstance(value, datetime.date):
        return value.isoformat()
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and math.isinf(value) else value


def show_json(document: Mapping[str, Any]) -> None:
    """Strict JSON: frames become lists of rows, and missing or infinite numbers null."""
    sys.stdout.write(json.dumps(_plain(document), indent=1, allow_nan=False) + "\n")


def show_data(form: Format, frame: pd.DataFrame, document: Mapping[str, Any]) -> bool:
    """Write the CSV or JSON form of a result. False means that a table is wanted instead."""
    if form is Format.json:
        show_json(document)
    elif form is Format.csv:
        sys.stdout.write(csv_text(frame))
    return form is not Format.table


def show_answer(form: Format, frame: pd.DataFrame, document: Mapping[str, Any]) -> bool:
    """`show_data` for a frame that brings its own notes and warnings."""
    tell(*frame.attrs.get("notes", ()))
    warn(*frame.attrs["warnings"])
    return show_data(form, frame, {**document, "warnings": frame.attrs["warnings"]})


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A live bar on a terminal; elsewhere a line now and then."""
    from rich import progress as bars

    console, label = Console(stderr=True), bars.TextColumn("{task.description}", markup=False)
    columns = bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn()
    live = bars.Progress(
        bars.SpinnerColumn(),
        label,
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    current, began, printed = "", 0.0, 0.0

    def report(stage: str, done: int = 0, total: int | None = None) -> None:
        nonlocal current, began, printed
        now = time.monotonic()
        if stage != current:
            current, began, printed = stage, now, now
            for task in live.task_ids:
                live.remove_task(task)
            live.add_task(printable(as_flags(stage)), total=total)
            if live.disable:
                tell(f"{stage} ...")
        elif live.disable and total and done and now - printed > _SECONDS_BETWEEN_LINES:
            printed = now
            tell(f"{stage}: {done / total:.0%}, about {(now - began) * (total / done - 1):.0f} s left")
        live.update(live.task_ids[0], completed=done, total=total)

    with nullcontext() if live.disable else live:
        yield report
