"""From a source's tables to sheets whose layout and dates are known."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from foosrank_pp.games.reading import asides
from foosrank_pp.games.reading.dates import keep_chosen_days, read_times
from foosrank_pp.games.reading.header import take_header
from foosrank_pp.games.reading.layout import stated_layout
from foosrank_pp.games.reading.options import ReadOptions
from foosrank_pp.games.reading.recognition import recognise
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.stray_dates import doubt_dates
from foosrank_pp.games.reading.table import Table, quoted
from foosrank_pp.games.reading.unfolding import unfold
from foosrank_pp.games.reading.vocabulary import words_of
from foosrank_pp.games.reading.votes import voted_columns
from foosrank_pp.support.errors import InputError, counted, listing

_ROWS_COMPARED = 100
_OFFICIALS = {
    *("referee", "ref", "umpire", "arbiter", "judge", "witness", "scorer", "dealer", "host", "organiser"),
    *("by", "reporter", "submitter", "author", "user", "next", "previous", "last", "leader", "champion"),
}


def prepare(tables: list[Table], settings: ReadOptions) -> list[Sheet]:
    """The tables of a source that hold the log, with only the rows that are wanted."""
    sheets = _chosen(tables, settings)
    for sheet in sheets:
        if settings.fixtures:
            asides.keep_fixtures(sheet)
        sheet.times = read_times(sheet)
        keep_chosen_days(sheet)
        if not settings.fixtures:
            asides.drop_byes(sheet)
            asides.drop_unplayed(sheet)
            asides.drop_uncounted(sheet)
            doubt_dates(sheet)
            unfold(sheet)
    return sheets


def _chosen(tables: list[Table], settings: ReadOptions) -> list[Sheet]:
    """The sheets asked for, or else the only one that holds a log."""
    if not tables:
        raise InputError("The workbook has no worksheet. Give a file with at least one game.")
    name, titled = tables[0].name, {name_key(table.sheet): table for table in tables if table.sheet}
    titles = ", ".join(quoted(table.sheet or "") for table in tables)
    if len(tables) > 1:
        titled = {key: replace(table, name=f"{name} [{table.sheet}]") for key, table in titled.items()}
    if settings.sheet and titled:
        wanted = [settings.sheet] if isinstance(settings.sheet, str) else settings.sheet
        if missing := [title for title in wanted if name_key(title) not in titled]:
            raise InputError(f"{name} has no sheet {quoted(missing[0])}. Give `sheet` one of {titles}.")
        return [_understood(titled[name_key(title)], settings) for title in wanted]

    if len(filled := list(filter(len, titled.values()))) < 2:
        return [_understood((filled or tables)[0], settings)]
    logs = []
    for table in filled:
        with suppress(InputError):
            logs.append(_understood(table, settings))
    # A table of standings reads as one event, but it is not the log that it was made from.
    logs = [log for log in logs if "player" not in log.layout or log.layout.of("event", "date")]
    if len(logs) != 1:
        none = ", and none is recognised as a log; sheets that refer to each other are not read" * (not logs)
        raise InputError(f"{name} has the sheets {titles}{none}. Choose with `sheet=NAME`, once for each.")
    (log,) = logs
    for table in filled:
        if table.sheet != log.sheet and _holds_games_of(table, log):
            one, other = quoted(log.sheet or ""), quoted(table.sheet or "")
            raise InputError(
                f"{name}: the sheet {other} seems to hold games of the same players as {one}, under headers "
                f"that are not understood. To read {one} alone, give `sheet={log.sheet!r}`. To read both, "
                "give them the same headers, or name the `columns` by position and give "
                f"`sheet={[log.sheet, table.sheet]!r}`."
            )
    log.note(f"of the sheets {titles}, only this one is recognised as a log; `sheet` chooses.")
    return logs


def _holds_games_of(table: Table, log: Sheet) -> bool:
    """Unlike a list of members or their standings, games name the same players again and again."""
    players = {text for column in log.layout.names for text in column.texts if not text.isdecimal()}
    named = [[text for text in column.sample if text in players] for column in table.columns]
    named = [own for own in named if 2 * len(own) >= min(len(table), 200) - 1]
    return len(named) >= (2 if log.layout.sides else 1) and any(len(own) > len(set(own)) for own in named)


def _understood(table: Table, settings: ReadOptions) -> Sheet:
    sheet = Sheet(**vars(table), settings=settings)
    sheet.reject(np.array([line for line, _ in table.faults], np.int64), lambda k: table.faults[k][1])
    sheet.set_headers(take_header(sheet))
    if len(sheet) == 0:
        hint = ", or correct `encoding`: utf-16-le and utf-16-be differ" * bool(settings.encoding)
        raise InputError(
            f"{sheet.name} holds no games. Give a file with a header and at least one game{hint}."
        )
    if len(sheet.columns) == 1:
        raise InputError(
            f"{sheet.name} has one column. Separate its cells with commas, semicolons, tabs or |."
        )
    if stated := settings.columns or sheet.roles:
        layout = stated_layout(stated, sheet, settings.fixtures)
    else:
        layout = recognise(sheet.take(asides.chosen_rows(sheet))).on(sheet.columns)
    votes = {column.position for column in layout.names} == {*(voted_columns(sheet.headers or ()) or ())}
    sheet.layout = replace(layout, votes=votes and bool(layout.sides))

    others = [column.label for column in sheet.columns if column not in layout.used and column.sample]
    sheet.note(
        f"read as {layout.setting}" + f"; other columns: {listing(others, len(others))}" * bool(others)
    )
    if others and (sides := layout.sides) and sides[0][0].position > sides[1][0].position:
        sheet.note(f"side A is {sides[0][0].label}, though it stands second.")
    if others and not (stated or sheet.layout.votes):
        _ask_of_unused_players(sheet)
    if settings.fill_down:
        # Before asides are removed, since a date alone on its row heads the games below it.
        gappy = layout["date"][:1] + layout["event"]
        sheet.columns = tuple(column.filled_down() if column in gappy else column for column in sheet.columns)
        sheet.layout = sheet.layout.on(sheet.columns)
    if settings.where:
        chosen = asides.chosen_rows(sheet)
        sheet.note(f"`where` keeps {chosen.sum():,} of {counted(len(sheet), 'row')}.")
        sheet.keep(chosen)
    asides.drop_asides(sheet)
    return sheet


def _ask_of_unused_players(sheet: Sheet) -> None:
    """A column of team mates under a header that is only partly understood would be lost."""
    playing = list(map(set, zip(*(c.head[:_ROWS_COMPARED] for c in sheet.layout.names), strict=True)))
    players = {name for names in playing for name in names if name and not name.isdecimal()}
    for column in sheet.unused:
        cells = column.head[:_ROWS_COMPARED]
        others = sum(cell in players - names for cell, names in zip(cells, playing, strict=False))
        if 2 * others > np.sum(cells != "") and _OFFICIALS.isdisjoint(words_of(column.header)):
            raise InputError(
                f"{sheet.name}: column {column.label} holds players, but their part is not clear. "
                f"If they did not play, give {sheet.layout.setting}; if they did, add to that."
            )
