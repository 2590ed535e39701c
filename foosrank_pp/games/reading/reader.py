"""Sources in, one sorted log out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from foosrank_pp.games.logs import TEAM_JOINER, Games, Placings, Vetting
from foosrank_pp.games.outliers import overshoots, wild_scores
from foosrank_pp.games.reading import cells
from foosrank_pp.games.reading.aliases import read_aliases
from foosrank_pp.games.reading.doubts import raise_doubts
from foosrank_pp.games.reading.draft import Draft, find_copies
from foosrank_pp.games.reading.entrant_rows import read_entrant_rows
from foosrank_pp.games.reading.game_rows import read_game_rows, with_venues
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.limits import require_within
from foosrank_pp.games.reading.options import Aliases, Columns, Day, ReadOptions, Where
from foosrank_pp.games.reading.other_columns import columns_of_log
from foosrank_pp.games.reading.preparing import prepare
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.sheet import Question, Sheet, remarks, settle_bad_rows
from foosrank_pp.games.reading.sources import Source, is_records, tables_of
from foosrank_pp.games.reading.spellings import look_alike_warning
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.rules import GRADE
from foosrank_pp.support.errors import InputError, counted, listing

# A log runs newest first when its dates step back this many times as often as forward.
_BACKWARD_RATIO = 4
_ROWS_TRIED = 3000


def read(
    source: Source | Sequence[Source],
    *more_sources: Source,
    sheet: str | Sequence[str] | None = None,
    columns: Columns | None = None,
    header_line: int | None = None,
    encoding: str | None = None,
    date_format: str | None = None,
    fill_down: bool = False,
    team_separator: str | None = None,
    aliases: Aliases | None = None,
    since: Day | None = None,
    until: Day | None = None,
    where: Where | None = None,
    lowest_wins: bool | None = None,
    skip_bad_rows: bool = False,
    drop_duplicates: bool = False,
    accept: str | Sequence[str] | None = None,
    keep_fields: str | Sequence[str] | None = None,
) -> Games | Placings:
    """Read one log of games or placings, in order of play.

    Parameters
    ----------
    source, *more_sources
        Paths, ``"-"`` for standard input, open files, data frames or lists of dicts, or a list of them. Files
        may be CSV, workbooks, JSON, JSON Lines, Parquet or PGN.
    sheet
        The sheet or sheets of a workbook; needed only where several hold a log.
    columns
        The columns' roles where the headers do not tell: ``"winner=Champ,loser=Chump"``, or a mapping
        from each role to a header, a column number from 1, or a list of them.
    header_line
        The line of the header, or 0 for none.
    encoding
        The encoding of text that is not UTF-8, UTF-16 or Windows-1252.
    date_format
        ``"dmy"``, ``"mdy"``, ``"ymd"`` or a `strptime` pattern.
    fill_down
        Give a blank date or event the value above it.
    team_separator
        What joins team mates in one cell, or ``"none"``.
    aliases
        A mapping from alias to name, or a file with such a pair on each line.
    since, until
        The first and last day to include.
    where
        The rows to read: ``"game=pool"``, a list of such, or a mapping from header to value or values.
    lowest_wins
        Whether the lowest score wins, as in golf. Unless it is given, doubt ends in a question.
    skip_bad_rows
        Count the rows that cannot be read in a warning, instead of refusing the log.
    drop_duplicates
        Leave out the copies in a log that was exported more than once.
    accept
        Doubts to set aside, as a refusal spells them: a kind such as ``"copies"``, or with a line,
        ``"scores:61"``.
    keep_fields
        Columns to keep for terms: they are given no role, and are read even where they are nested fields
        or long answers among votes.

    Returns
    -------
    The log. Its `notes` say how the input was understood, and its `warnings` what to look at.

    Raises
    ------
    InputError
        With the file, line and column at fault, and the remedy.
    """
    options = {name: value for name, value in locals().items() if name in ReadOptions.__dataclass_fields__}
    return read_with(source, ReadOptions(**options), *more_sources)


def read_with(source: Source | Sequence[Source], settings: ReadOptions, *more: Source) -> Games | Placings:
    several = isinstance(source, list | tuple) and not is_records(source)
    sources: list[Any] = [*(source if several else [source]), *more]  # type: ignore[misc]
    if not sources:
        raise InputError("No log was given. Name at least one file.")
    tables = _told_apart([tables_of(source, settings.encoding, settings.keep_fields) for source in sources])
    if all(headers := [table.headers for own in tables for table in own]):
        read = {name for own in headers for header in own or () for name in (header, header.split(".")[0])}
        for name in sorted(set(settings.keep_fields) - read):
            raise InputError(
                f"`keep_fields` names {name!r}, which is no field of the log. Give an outermost one."
            )
    try:
        return log_of([sheet for own in tables for sheet in prepare(own, settings)], settings)
    except Question as question:
        proposals: dict[str, str] = {}
        for caption, rivals in question.answers:
            fit = [] if caption in proposals else [own for own in rivals if _reads(tables, settings, own)]
            if len(fit) == 1:
                proposals[caption] = f"{caption}\n  {fit[0].setting}"
        told = [question.doubt, *proposals.values(), question.after] if proposals else [str(question)]
        raise InputError("\n".join(filter(None, told))) from None


def _told_apart(tables: list[list[Table]]) -> list[list[Table]]:
    """Files of one name from several folders are numbered, since no message names a folder."""
    names = [own[0].name if own else "" for own in tables]
    return [
        [replace(table, name=f"{name} (file {file})") for table in own] if names.count(name) > 1 else own
        for file, (name, own) in enumerate(zip(names, tables, strict=True), 1)
    ]


def _reads(tables: list[list[Table]], settings: ReadOptions, layout: Layout) -> bool:
    """Whether a proposal gives a plausible log. The order of day and month is a question for later."""
    settings = replace(settings, on_trial=True, skip_bad_rows=True, since=None, until=None)
    if not settings.where:
        tables = [[table.take(np.arange(len(table)) < _ROWS_TRIED) for table in own] for own in tables]
    for date_format in (settings.date_format, "dmy"):
        trial = replace(settings, columns=layout.spelled, date_format=date_format)
        with suppress(InputError):
            return bool(log_of([sheet for own in tables for sheet in prepare(own, trial)], trial))
    return False


def log_of(sheets: list[Sheet], settings: ReadOptions) -> Games | Placings:
    separator, votes = settings.team_separator, all(sheet.layout.votes for sheet in sheets)
    if separator is None and all(sheet.roles for sheet in sheets):
        separator = "none"
    elif separator is None and votes:
        # The name of a model may hold a slash or a plus.
        separator = TEAM_JOINER
    pa.default_memory_pool().release_unused()
    named = [column for sheet in sheets for column in sheet.layout.names]
    roster = Roster(named, separator, read_aliases(settings.aliases), settings.guests)
    drafts = {sheet: _draft(sheet, roster) for sheet in sheets if len(sheet)}
    settle_bad_rows(sheets, settings)
    drafts = {sheet: draft for sheet, draft in drafts.items() if len(draft)}
    for sheet, draft in drafts.items():
        raise_doubts(draft, sheet)
    notes, warnings = remarks(sheets)
    notes, warnings = notes + roster.notes, warnings + roster.warnings
    if not drafts:
        raise InputError("\n  ".join(["No games are left to rate.", *notes, *warnings]))
    draft = _merged(drafts, sheets, notes)
    drafts.clear()
    require_within("The log", len(draft), "games")

    if settings.drop_duplicates:
        copies, _ = find_copies(draft)
        (warnings if copies.any() else notes).append(f"Dropped {counted(copies.sum(), 'repeated game')}.")
        draft = draft.take(np.flatnonzero(~copies))
    # Without times, nothing tells a copy from another voter's like opinion.
    elif not ("copies" in settings.accept or settings.on_trial or (votes and draft.times is None)):
        _refuse_copies(draft, sheets)
    if draft.times is not None:
        draft = draft.take(np.argsort(draft.times, kind="stable"))
    log = draft.to_log(roster.players, tuple(sheet.name for sheet in sheets))
    rows, strengths = draft.rows, draft.strengths
    del draft
    by_game, by_side = columns_of_log(log, rows, sheets)
    if isinstance(log, Games):
        by_game |= {} if strengths is None else {GRADE: strengths * log.result}
        if any(sheet.forfeits for sheet in sheets):
            ticks = [
                (log.file_of_game == k) & np.isin(log.lines, own.forfeits) for k, own in enumerate(sheets)
            ]
            # The space keeps it apart from the file's own columns.
            by_game[f"{settings.forfeits[0]} "] = np.any(ticks, axis=0).astype(float)
        log = replace(log, votes=votes or strengths is not None)
    if log.counts is not None:
        notes.append(f"The rows stand for {counted(log.total_games, 'game')}.")
    warnings += filter(None, [look_alike_warning(log)])
    log = replace(
        log, game_columns=by_game, side_columns=by_side, notes=tuple(notes), warnings=tuple(warnings)
    )
    return replace(log, unvetted=Vetting(settings.skip_bad_rows, tuple(settings.accept)))


def _refuse_copies(draft: Draft, sheets: list[Sheet]) -> None:
    copies, exported_twice = find_copies(draft)
    if exported_twice:
        first = draft.take(np.flatnonzero(copies)[:1])
        assert first.file_of_game is not None
        raise InputError(
            f"The log looks exported more than once: {copies.sum():,} games repeat earlier ones, "
            f"from {sheets[first.file_of_game[0]].name} line {first.lines[0]} on. "
            "Give `drop_duplicates=True` to leave the copies out, or `accept='copies'` if all were played."
        )


def _draft(sheet: Sheet, roster: Roster) -> Draft:
    layout, counts = sheet.layout, None
    for column in layout["count"]:
        sheet.expect(column, cells.EXPECTED_COUNT, np.isnan(counts := column.map(cells.count)))
    draft = with_venues((read_game_rows if layout.sides else read_entrant_rows)(sheet, roster), sheet)
    if counts is not None:
        repeats = counts[np.searchsorted(sheet.lines, draft.lines)].astype(np.int64)
        draft = replace(draft, counts=repeats if draft.counts is None else repeats * draft.counts)
    if sheet.settings.lowest_wins and draft.events is None and layout.measures:
        sheet.note("the lowest score wins, so only who won is used.")
    return _oldest_first(_without_wild_scores(draft, sheet), sheet)


def _without_wild_scores(draft: Draft, sheet: Sheet) -> Draft:
    if not draft.has_scores or not (wild := wild_scores(draft.outcomes) | overshoots(draft.outcomes)).any():
        return draft
    scores, rest = draft.outcomes[wild], f"the rest reach {draft.outcomes[~wild].max():,.12g}"
    lines = np.repeat(draft.lines, 2)[wild]
    sheet.doubt("scores", lines, lambda k: f"a score of {scores[k]:,.0f} stands out where {rest}")
    return draft.take(np.flatnonzero(~np.isin(draft.lines, sheet.bad_lines)))


def _oldest_first(draft: Draft, sheet: Sheet) -> Draft:
    """Turn a newest-first file round, since sorting alone would leave each day's games backwards."""
    if draft.times is None:
        return draft
    steps = np.diff(draft.times.astype(np.int64))
    back, forward = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    if back > _BACKWARD_RATIO * forward:
        sheet.note("the newest game comes first, so the rows are read from the bottom up.")
        return draft.take(np.argsort(-draft.lines, kind="stable"))
    if back:
        sheet.note("the games are not in date order, so they are sorted.")
    return draft


def _merged(drafts: dict[Sheet, Draft], sheets: list[Sheet], notes: list[str]) -> Draft:
    for field, having in (("events", "placings"), ("times", "dates")):
        has = [sheet.name for sheet, draft in drafts.items() if getattr(draft, field) is not None]
        lacks = [sheet.name for sheet, draft in drafts.items() if getattr(draft, field) is None]
        if has and lacks:
            raise InputError(f"{has[0]} has {having} and {lacks[0]} has none. Read them separately.")
    markings = {draft.marking for draft in drafts.values()}
    if len(markings := {"venue"} if markings == {"venue", "home"} else markings) > 1:
        files = listing((sheet.name for sheet in sheets), len(sheets))
        notes.append(f"{files} mark their sides differently, so the marks are ignored.")
    marking = markings.pop() if len(markings) == 1 else None
    unscored = [sheet.name for sheet in drafts if not sheet.layout.measures]
    if unscored and any(draft.has_scores for draft in drafts.values()):
        notes.append(f"{unscored[0]} has no scores, so only who won is used.")
        drafts = {sheet: draft.who_won() for sheet, draft in drafts.items()}

    def placed(sheet: Sheet, draft: Draft) -> Draft:
        file = sheets.index(sheet)
        rows = draft.rows + sum(map(len, sheets[:file])) if file else draft.rows
        neutral = draft.neutral if marking == "venue" else None
        return replace(
            draft, file_of_game=np.full(len(draft), file), rows=rows, marking=marking, neutral=neutral
        )

    return Draft.joined([placed(sheet, draft) for sheet, draft in drafts.items()])
