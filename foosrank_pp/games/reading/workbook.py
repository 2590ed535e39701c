"""Spreadsheet workbooks."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum

from foosrank_pp.games.reading.limits import require_shape, require_within
from foosrank_pp.games.reading.table import Table
from foosrank_pp.support.errors import InputError

_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_DAMAGE = (CalamineError, *_BAD_ARCHIVE, ValueError, SyntaxError)
# The library gives errors, and formulas that were never calculated, as empty cells. These make them text.
_SPELLED_OUT = (
    (re.compile(rb"""(<(?:\w+:)?c\s[^<>]*\bt=["'])e\b"""), rb"\1str"),
    (
        re.compile(
            rb"""<c (r="\w+")(?![^<>]*t="str")[^<>]*><f(?:[^<>]*/>|[^<>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>"""
        ),
        rb'<c \1 t="str"><v>#FORMULA_WITHOUT_VALUE!</v></c>',
    ),
    (re.compile(rb' office:string-value=""(?= calcext:value-type="error")'), b""),
)
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

type _Merge = tuple[tuple[int, int], tuple[int, int]]


def read_workbook(name: str, data: bytes) -> list[Table]:
    """Every worksheet, with rows numbered as the spreadsheet shows them."""
    try:
        parts = _unpacked(name, data) if data.startswith(b"PK") else {}
        book = CalamineWorkbook.from_filelike(_with_errors_as_text(parts) or io.BytesIO(data))
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        merges = _ods_merges(parts.get("content.xml", b""))
        tables = [_table(name, book.get_sheet_by_name(title), merges[title]) for title in titles]
        if "content.xml" in parts or "xl/workbook.xml" in parts:
            return tables
        note = "in this format a cell with an error, such as #REF!, is read as empty; xlsx shows it."
        return [replace(table, notes=(note,)) for table in tables]
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name} is not a readable workbook ({error}). Save it again as xlsx or CSV, without a password."
        ) from error


def _unpacked(name: str, data: bytes) -> dict[str, bytes]:
    """A small file can unpack to a huge one, and a part that is larger than it claims fails its checksum."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        require_within(name, sum(part.file_size for part in archive.infolist()), "bytes once unpacked")
        return {part.filename: archive.open(part).read(part.file_size + 1) for part in archive.infolist()}


def _with_errors_as_text(parts: dict[str, bytes]) -> io.BytesIO | None:
    changed = dict(parts)
    for path in filter(re.compile(r"xl/worksheets/.*\.xml|content\.xml").fullmatch, parts):
        for pattern, text in _SPELLED_OUT:
            changed[path] = pattern.sub(text, changed[path])
    if changed == parts:
        return None
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in changed.items():
            archive.writestr(path, content)
    return io.BytesIO(packed.getvalue())


def _ods_merges(content: bytes) -> dict[str, list[_Merge]]:
    """The cells of each sheet that are merged downwards, which the library reports only for Excel."""

    def number(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS_TABLE}number-{what}", 1))

    merges = defaultdict(list)
    sheets = ElementTree.fromstring(content).iter(f"{_ODS_TABLE}table") if b"rows-spanned" in content else ()
    for sheet in sheets:
        top = 0
        for row in sheet.iter(f"{_ODS_TABLE}table-row"):
            left = 0
            for cell in row:
                if (span := number(cell, "rows-spanned")) > 1:
                    merges[sheet.get(f"{_ODS_TABLE}name", "")].append(((top, left), (top + span - 1, left)))
                left += number(cell, "columns-repeated")
            top += number(row, "rows-repeated")
    return merges


def _table(name: str, sheet: CalamineSheet, merges: list[_Merge]) -> Table:
    # One stray cell far from the rest makes the whole grid that large.
    height, width = (last + 1 for last in sheet.end or (0, 0))
    require_shape(name, height, width)
    require_within(name, height * width, "cells in a sheet")
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards, such as one date for an evening's games, holds for each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or merges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return Table.of_rows(name, rows, np.arange(len(rows)) + 1, sheet=sheet.name)
