"""From a path, a stream or a data frame to tables. A file's content, not its name, tells its format."""

import codecs
import io
import logging
import os
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from json import JSONDecodeError
from pathlib import Path, PureWindowsPath
from typing import IO, Any, cast

import pandas as pd

from foosrank_pp.games.reading.batches import BYTES_IN_A_BATCH
from foosrank_pp.games.reading.delimited import read_delimited
from foosrank_pp.games.reading.limits import LIMITS, require_within
from foosrank_pp.games.reading.pgn_results import read_pgn
from foosrank_pp.games.reading.structured import (
    BY_LINE,
    read_frame,
    read_json,
    read_json_votes,
    read_parquet,
    read_records,
)
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike

type Source = PathLike | IO[Any] | pd.DataFrame | Sequence[Mapping[str, Any]]

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PGN_START = re.compile(rb'(\xef\xbb\xbf)?\s*\[[A-Za-z]+ "')
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*["\[\]{])')


# The decoder would print a complaint about an empty file, which has a message of its own.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def is_records(source: object) -> bool:
    return isinstance(source, list | tuple) and bool(source) and isinstance(source[0], Mapping)


def tables_of(source: Source, encoding: str | None = None, kept_fields: Collection[str] = ()) -> list[Table]:
    """The tables in a source: one, or one for each sheet."""
    if isinstance(source, pd.DataFrame):
        return [read_frame("data frame", source, kept_fields)]
    if is_records(source):
        return [read_records("list", enumerate(cast("Sequence[Any]", source), 1), kept_fields)]
    if isinstance(source, str | os.PathLike) and not encoding and (table := _streamed(source, kept_fields)):
        return [table]
    name, content = _content(source)
    # Pages and saved fits repeat the name, and are sent round.
    name = PureWindowsPath(name).name
    if isinstance(content, str) and _PGN_START.match(content[:100].encode(errors="replace")):
        content = content.encode(errors="backslashreplace")
    if isinstance(content, str):
        return _tables_of_text(name, content.removeprefix("\ufeff"), kept_fields)
    if content.startswith(_WORKBOOK_STARTS):
        # Imported on use, like the decoder below, so that a plain CSV file does not wait for them.
        from foosrank_pp.games.reading.workbook import read_workbook

        return read_workbook(name, content)
    if content.startswith(b"PAR1"):
        return [read_parquet(name, io.BytesIO(content), kept_fields)]

    if content.startswith(b"\x89HDF"):
        raise InputError(f"{name} is a saved fit, not a log. Give it to standings, predict, check or report.")
    if _is_pgn(name, content):
        return [read_pgn(name, content)]

    from bs4.dammit import UnicodeDammit

    stated = [_known_encoding(encoding)] if encoding else []
    # A byte-order mark comes before these, since "utf-16" alone does not give the order.
    decoded = UnicodeDammit(content, user_encodings=[*stated, "utf-8", "cp1252", "latin-1"])
    tables = _tables_of_text(name, decoded.unicode_markup or "", kept_fields)
    used = decoded.original_encoding or "utf-8"
    if used in stated or (used.startswith("utf") and (not stated or decoded.detector.sniffed_encoding)):
        return tables
    warning = (
        f"not {encoding or 'UTF-8'} text, so it was read as {used}. If names look wrong, give `encoding`."
    )
    return [replace(table, warnings=(*table.warnings, warning)) for table in tables]


def _is_pgn(name: str, start: bytes) -> bool:
    return ".pgn" in Path(name.lower()).suffixes[-2:] or bool(_PGN_START.match(start))


def _is_json(name: str, start: str) -> bool:
    return name.lower().endswith((".json", *BY_LINE)) or bool(_JSON_START.match(start))


def _streamed(path: PathLike, kept_fields: Collection[str]) -> Table | None:
    """Parquet, and CSV or votes in UTF-8, straight from the disk, so that the file is never held whole."""
    name = PureWindowsPath(path).name
    if not os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it never raises
        return None
    # Whatever else a file turns out to be, it is dealt with once it has been read whole.
    with suppress(OSError, UnicodeError, JSONDecodeError, RecursionError), Path(path).open("rb") as file:
        first, size = file.readline(BYTES_IN_A_BATCH).removeprefix(codecs.BOM_UTF8), Path(path).stat().st_size
        file.seek(0)
        if first.startswith(b"PAR1"):
            return read_parquet(name, file, kept_fields)
        line = first.decode().strip()
        if re.fullmatch(r"\{[^\r]*\}", line) and voted_columns([*{*re.findall(r'"(\w+)"\s*:', line)}]):
            by_line = name.lower().endswith(BY_LINE) or size > len(first) + BYTES_IN_A_BATCH
            return read_json_votes(name, file, kept_fields) if by_line else None
        cells = re.split(r"[,;\t|]", line[:10_000])
        are_votes = not _JSON_START.match(line) and voted_columns(cells)
        is_plain = (
            len(cells) > 1 and size <= LIMITS["bytes"] and not (_is_pgn(name, first) or _is_json(name, line))
        )
        texts = codecs.iterdecode(iter(lambda: file.read(BYTES_IN_A_BATCH), b""), "utf-8")
        if (are_votes or is_plain) and all(are_votes or not ("\0" in own or "\x1a" in own) for own in texts):
            file.seek(0)
            return read_delimited(name, file, kept_fields)
    return None


def _known_encoding(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError as error:
        raise InputError(f"`encoding` {encoding} is unknown. Give a name such as utf-8 or cp1251.") from error


def _content(source: Any) -> tuple[str, bytes | str]:
    if isinstance(source, str | os.PathLike):
        name = "standard input" if source == "-" else os.fsdecode(source)
    elif hasattr(source, "read"):
        name = str(getattr(source, "name", "stream"))
    else:
        raise InputError(
            f"A log is a path, an open file, a data frame or a list of dicts, not {type(source).__name__}."
        )
    try:
        if isinstance(source, str | os.PathLike) and source != "-":
            path = Path(source).expanduser()
            require_within(name, path.stat().st_size, "bytes")
            with path.open("rb") as file:
                content = file.read() if path.is_file() else file.read(LIMITS["bytes"] + 1)
        else:
            stream: Any = getattr(sys.stdin, "buffer", sys.stdin) if source == "-" else source
            content = stream.read(LIMITS["bytes"] + 1)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {reason}. Give a file that holds a log.") from error
    require_within(name, len(content), "bytes")
    return name, content


def _tables_of_text(name: str, text: str, kept_fields: Collection[str]) -> list[Table]:
    if not text or text.isspace():
        raise InputError(f"{name} is empty. Give a file with at least one game.")
    if "\0" in text:
        raise InputError(
            f"{name} is not text, a workbook or Parquet. Unpack it or save it as CSV; "
            'if it is UTF-16 text, give `encoding="utf-16-le"`.'
        )
    if _is_json(name, text):
        return read_json(name, text, kept_fields)
    # Old DOS programs end a file with Ctrl-Z.
    content = (text.removesuffix("\x1a") or "\n").encode(errors="backslashreplace")
    return [read_delimited(name, io.BytesIO(content), kept_fields)]
