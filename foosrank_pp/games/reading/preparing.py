"""From a source to tables whose layout and dates are known."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from foosrank_pp.games.reading.asides import (
    chosen_rows,
    only_played,
    without_asides,
    without_fixtures,
    without_played,
    without_uncounted,
)
from foosrank_pp.games.reading.dates import day_of, read_times
from foosrank_pp.games.reading.findings import Findings, quoted
from foosrank_pp.games.reading.game_rows import without_byes
from foosrank_pp.games.reading.header import with_header
from foosrank_pp.games.reading.layout import Layout, as_setting, stated_layout
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.recognition import recognise
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.stray_dates import doubt_dates
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.reading.unfolding import unfolded
from foosrank_pp.games.reading.vocabulary import words_of
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.errors import InputError, counted, listing

_ROWS_COMPARED = 100
_OFFICIALS = {
    *("referee", "ref", "umpire", "arbiter", "judge", "witness", "scorer", "dealer", "host", "organiser"),
    *("by", "reporter", "submitter", "author", "user", "next", "previous", "last", "leader", "champion"),
}


class Prepared(NamedTuple):
    table: Table
    layout: Layout
    findings: Findings


def prepare(tables: list[Table], settings: Settings) -> list[Prepared]:
    """The tables of a source that hold the log, cut to the dates asked for."""
    return [_dated(found, settings) for found in _chosen(tables, settings)]


def _chosen(tables: list[Table], settings: Settings) -> list[Prepared]:
    """The sheets asked for, or else the only one that holds a log."""
    if not tables:
        raise InputError("The workbook has no worksheet. Give a file with at least one game.")
    name, sheets = tables[0].name, {name_key(table.sheet): table for table in tables if table.sheet}
    titles = ", ".join(quoted(table.sheet or "") for table in tables)
    if len(tables) > 1:
        sheets = {key: replace(table, name=f"{name} [{table.sheet}]") for key, table in sheets.items()}
    if settings.sheet and sheets:
        wanted = [settings.sheet] if isinstance(settings.sheet, str) else settings.sheet
        if missing := [title for title in wanted if name_key(title) not in sheets]:
            raise InputError(f"{name} has no sheet {quoted(missing[0])}. Give `sheet` one of {titles}.")
        return [_understood(sheets[name_key(title)], settings) for title in wanted]

    filled = [table for table in sheets.values() if len(table)]
    if len(filled) < 2:
        return [_understood((filled or tables)[0], settings)]
    logs = []
    for table in filled:
        try:
            logs.append(_understood(table, settings))
        except InputError:
            continue
    # A table of standings reads as one event, but it is not the log that it was made from.
    logs = [
        log for log in logs if "player" not in log.layout or "event" in log.layout or "date" in log.layout
    ]
    if len(logs) != 1:
        none = ", and none is recognised as a log; sheets that refer to each other are not read" * (not logs)
        raise InputError(f"{name} has the sheets {titles}{none}. Choose with `sheet=NAME`, once for each.")
    for table in filled:
        if table.sheet != logs[0].table.sheet and _holds_games_of(table, logs[0]):
            one, other = quoted(logs[0].table.sheet or ""), quoted(table.sheet or "")
            raise InputError(
                f"{name}: the sheet {other} seems to hold games of the same players as {one}, under headers "
                f"that are not understood. To read {one} alone, give `sheet={logs[0].table.sheet!r}`. To "
                "read both, give them the same headers, or name the `columns` by position and give "
                f"`sheet={[logs[0].table.sheet, table.sheet]!r}`."
            )
    logs[0].findings.note(f"of the sheets {titles}, only this one is recognised as a log; `sheet` chooses.")
    return logs


def _holds_games_of(table: Table, log: Prepared) -> bool:
    """Unlike a list of members or their standings, games name the same players again and again."""
    players = {text for column in log.layout.name_columns for text in log.table.columns[column].texts}
    named = [
        [text for text in column.sample if text in players and not text.isdecimal()]
        for column in table.columns
    ]
    named = [own for own in named if 2 * len(own) >= min(len(table), 200) - 1]
    return len(named) >= (2 if log.layout.side_roles else 1) and any(
        len(own) > len(set(own)) for own in named
    )


def _understood(table: Table, settings: Settings) -> Prepared:
    findings = Findings(table.name, settings.accept, settings.leave_out or ())
    for note in table.notes:
        findings.note(note)
    for warning in table.warnings:
        findings.warn(warning)
    faults = table.faults
    findings.reject_lines(np.array([line for line, _ in faults], np.int64), lambda k: faults[k][1])
    table = with_header(table, settings, findings)
    if len(table) == 0:
        hint = ", or correct `encoding`: utf-16-le and utf-16-be differ" * bool(settings.encoding)
        raise InputError(
            f"{table.name} holds no games. Give a file with a header and at least one game{hint}."
        )
    if len(table.columns) == 1:
        raise InputError(
            f"{table.name} has one column. Separate its cells with commas, semicolons, tabs or |."
        )
    if stated := settings.columns or table.roles:
        layout = stated_layout(stated, table, settings.fixtures)
    else:
        layout = recognise(table.take(chosen_rows(table, settings.where or ())), settings.fixtures)
    if layout.side_roles and {*layout.name_columns} == {*(voted_columns(table.headers or ()) or ())}:
        layout = replace(layout, votes=True)
    unused = [c for c, cells in enumerate(table.columns) if c not in layout.used and cells.sample]
    rest = f"; other columns: {listing(map(table.header, unused), len(unused))}" if unused else ""
    findings.note(f"read as {as_setting(layout.spelled(table))}{rest}")
    if unused and (sides := layout.side_roles) and layout[sides[0]][0] > layout[sides[1]][0]:
        findings.note(f"side A is {table.header(layout[sides[0]][0])}, though it stands second.")
    if unused and not (stated or layout.votes):
        _ask_of_unused_players(table, layout, unused)
    if settings.fill_down:
        # Before asides are removed, since a date alone on its row heads the games below it.
        table = table.filled_down([*layout["date"][:1], *layout["event"]])
    if settings.where:
        chosen = chosen_rows(table, settings.where)
        findings.note(f"`where` keeps {chosen.sum():,} of {counted(len(table), 'row')}.")
        table = table.take(chosen)
    return Prepared(without_asides(table, layout, findings), layout, findings)


def _ask_of_unused_players(table: Table, layout: Layout, unused: list[int]) -> None:
    """A column of team mates under a header that is only partly understood would be lost."""
    rows = [table.row(row) for row in range(min(len(table), _ROWS_COMPARED))]
    playing = [{row[column] for column in layout.name_columns} for row in rows]
    players = {name for names in playing for name in names if name and not name.isdecimal()}
    for column in unused:
        if _OFFICIALS.intersection(words_of(table.header(column))):
            continue
        others = sum(row[column] in players - names for row, names in zip(rows, playing, strict=True))
        if 2 * others > sum(bool(row[column]) for row in rows):
            raise InputError(
                f"{table.name}: column {table.header(column)} holds players, but their part is not clear. "
                f"If they did not play, give {as_setting(layout.spelled(table))}; if they did, add to that."
            )


def _dated(found: Prepared, settings: Settings) -> Prepared:
    table, layout, findings = found
    if settings.fixtures:
        table = (
            only_played(table, layout) if settings.results_so_far else without_played(table, layout, findings)
        )
    table = replace(table, times=read_times(table, layout["date"], settings, findings))
    if settings.since is not None or settings.until is not None:
        if table.times is None:
            raise InputError(f"{table.name} has no dates, so `since` and `until` cannot select from it.")
        days, outside = table.times.astype("datetime64[D]"), np.zeros(len(table), bool)
        if settings.since is not None:
            outside |= days < day_of(settings.since, "since")
        if settings.until is not None:
            outside |= days > day_of(settings.until, "until")
        findings.note(f"{counted(int(outside.sum()), 'row')} outside the chosen dates left out.")
        table = table.take(~outside)
    if settings.fixtures:
        return Prepared(table, layout, findings)
    table = without_fixtures(
        without_byes(table, layout, settings, findings), layout, findings, settings.forfeits
    )
    table = without_uncounted(table, layout, findings)
    if not layout.votes:
        doubt_dates(table, layout["date"], findings)
    return Prepared(*unfolded(table, layout, settings.team_separator), findings)
