"""The files and reading options of every command that takes a log."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, make_dataclass
from typing import Annotated, Any

import typer

from foosrank_pp.cli import output
from foosrank_pp.games.logs import Games, Placings

_OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "sheet": (list[str], "NAME", "Workbook sheet to read; may be repeated."),
    "columns": (str, "ROLES", "What the columns hold, as in winner=Champ,loser=Chump."),
    "header_line": (int, "N", "Line of the header, or 0 where there is none."),
    "encoding": (str, "NAME", "Encoding of a text file, such as cp1251."),
    "date_format": (str, "FORMAT", "dmy, mdy, ymd or a pattern such as %d/%m/%Y."),
    "fill_down": (bool, None, "Give a blank date or event the value above it."),
    "team_separator": (str, "TEXT", "What joins team mates in one cell, or none."),
    "aliases": (str, "FILE", "CSV file of names to merge: alias,name on each line."),
    "since": (str, "YYYY-MM-DD", "First day to include."),
    "until": (str, "YYYY-MM-DD", "Last day to include."),
    "where": (list[str], "COLUMN=VALUE", "Read only these rows; may be repeated."),
    "lowest_wins": (bool, None, "Which score wins; asked where it is unclear."),
    "skip_bad_rows": (bool, None, "Leave out rows that cannot be read, and count them."),
    "drop_duplicates": (bool, None, "Leave out the copies in a log exported twice."),
    "accept": (list[str], "KIND[:LINE]", "Keep what was doubted, as the refusal spells it; may be repeated."),
    "keep_fields": (list[str], "NAME", "Column or nested field to keep for a term; may be repeated."),
}


def _field(name: str, kind: Any, metavar: str | None, about: str) -> tuple[str, Any, None]:
    flag = f"--{name.replace('_', '-')}" + "/--highest-wins" * (name == "lowest_wins")
    option = typer.Option(flag, help=about, metavar=metavar, rich_help_panel="Reading the log")
    return name, Annotated[kind | None, option], None


_Flags: Any = make_dataclass(
    "Flags", [_field(n, *own) for n, own in _OPTIONS.items()], frozen=True, kw_only=True
)


@dataclass(frozen=True)
class LogOptions(_Flags):  # type: ignore[misc]
    logs: Annotated[
        list[str],
        typer.Argument(
            metavar="LOG...",
            help="CSV, workbook, JSON, Parquet or PGN files, read as one log; - is standard input.",
        ),
    ]

    def read(self, term_columns: Sequence[tuple[str, str]] = ()) -> Games | Placings:
        """Read the log and say how it was understood. Its warnings are left to the command."""
        # Imported on use, so that --help does not wait for the file readers.
        from foosrank_pp.games.reading.options import ReadOptions
        from foosrank_pp.games.reading.reader import read_with

        options = {name: value for name, value in asdict(self).items() if value is not None}
        log = read_with(options.pop("logs"), ReadOptions(**options, term_columns=term_columns))
        output.tell(*log.notes)
        return log
