"""The files and reading options of every command that takes a log."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

from foosrank_pp.cli import output
from foosrank_pp.games.logs import Games, Placings


def _option(name: str, description: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=description, metavar=metavar, rich_help_panel="Reading the log")


@dataclass(frozen=True)
class LogOptions:
    logs: Annotated[
        list[str],
        typer.Argument(
            metavar="LOG...",
            help="CSV, workbook, JSON, Parquet or PGN files, read as one log; - is standard input.",
        ),
    ]
    sheet: Annotated[
        list[str] | None, _option("--sheet", "Workbook sheet to read; may be repeated.", "NAME")
    ] = None
    columns: Annotated[
        str | None, _option("--columns", "What the columns hold, as in winner=Champ,loser=Chump.", "ROLES")
    ] = None
    header_line: Annotated[
        int | None, _option("--header-line", "Line of the header, or 0 where there is none.", "N")
    ] = None
    encoding: Annotated[
        str | None, _option("--encoding", "Encoding of a text file, such as cp1251.", "NAME")
    ] = None
    date_format: Annotated[
        str | None, _option("--date-format", "dmy, mdy, ymd or a pattern such as %d/%m/%Y.", "FORMAT")
    ] = None
    fill_down: Annotated[bool, _option("--fill-down", "Give a blank date or event the value above it.")] = (
        False
    )
    team_separator: Annotated[
        str | None, _option("--team-separator", "What joins team mates in one cell, or none.", "TEXT")
    ] = None
    aliases: Annotated[
        str | None, _option("--aliases", "CSV file of names to merge: alias,name on each line.", "FILE")
    ] = None
    since: Annotated[str | None, _option("--since", "First day to include.", "YYYY-MM-DD")] = None
    until: Annotated[str | None, _option("--until", "Last day to include.", "YYYY-MM-DD")] = None
    where: Annotated[
        list[str] | None, _option("--where", "Read only these rows; may be repeated.", "COLUMN=VALUE")
    ] = None
    lowest_wins: Annotated[
        bool | None, _option("--lowest-wins/--highest-wins", "Which score wins; asked where it is unclear.")
    ] = None
    skip_bad_rows: Annotated[
        bool, _option("--skip-bad-rows", "Leave out rows that cannot be read, and count them.")
    ] = False
    drop_duplicates: Annotated[
        bool, _option("--drop-duplicates", "Leave out the copies in a log exported twice.")
    ] = False
    accept: Annotated[
        list[str] | None,
        _option(
            "--accept", "Keep what was doubted, as the refusal spells it; may be repeated.", "KIND[:LINE]"
        ),
    ] = None
    keep_fields: Annotated[
        list[str] | None,
        _option("--keep-fields", "Nested field of a log of votes to read; may be repeated.", "NAME"),
    ] = None

    def read(self) -> Games | Placings:
        """Read the log and say how it was understood. Its warnings are left to the command."""
        # Imported on use, so that --help does not wait for the file readers.
        from foosrank_pp.games.reading import read

        options = asdict(self)
        log = read(options.pop("logs"), **options)
        output.tell(*log.notes)
        return log
