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
from foosrank_pp.games.reading.advice import settle_bad_rows
from foosrank_pp.games.reading.aliases import read_aliases
from foosrank_pp.games.reading.copies import find_copies
from foosrank_pp.games.reading.doubts import raise_doubts
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.entrant_rows import read_entrant_rows
from foosrank_pp.games.reading.findings import Findings, Question
from foosrank_pp.games.reading.game_rows import read_game_rows, with_venues
from foosrank_pp.games.reading.layout import as_setting
from foosrank_pp.games.reading.limits import require_within
from foosrank_pp.games.reading.options import Aliases, Columns, Day, Settings, Where
from foosrank_pp.games.reading.other_columns import columns_of_log
from foosrank_pp.games.reading.preparing import Prepared, prepare
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.sources import Source, is_records, tables_of
from foosrank_pp.games.reading.spellings import look_alike_warning
from foosrank_pp.games.reading.table import Table
from foosrank_pp.support.arrays import starts_from_sizes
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
        Nested fields or long answers that a log of votes should keep as columns.

    Returns
    -------
    The log. Its `notes` say how the input was understood, and its `warnings` what to look at.

    Raises
    ------
    InputError
        With the file, line and column at fault, and the remedy.
    """
    settings = Settings(
        sheet=sheet,
        columns=columns,
        header_line=header_line,
        encoding=encoding,
        date_format=date_format,
        fill_down=fill_down,
        team_separator=team_separator,
        aliases=aliases,
        since=since,
        until=until,
        where=where,
        lowest_wins=lowest_wins,
        skip_bad_rows=skip_bad_rows,
        drop_duplicates=drop_duplicates,
        accept=accept or (),
        keep_fields=keep_fields or (),
    )
    several = isinstance(source, list | tuple) and not is_records(source)
    sources: list[Any] = [*(source if several else [source]), *more_sources]  # type: ignore[misc]
    return read_with(sources, settings)


def read_with(sources: Sequence[Source], settings: Settings) -> Games | Placings:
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
        return log_of([part for own in tables for part in prepare(own, settings)], settings)
    except Question as question:
        proposals: dict[str, str] = {}
        for caption, rivals in question.answers:
            if (
                caption not in proposals
                and len(fit := [c for c in rivals if _reads(tables, settings, c)]) == 1
            ):
                proposals[caption] = f"{caption}\n  {as_setting(fit[0])}"
        told = [question.doubt, *proposals.values(), question.after] if proposals else [str(question)]
        raise InputError("\n".join(filter(None, told))) from None


def _told_apart(tables: list[list[Table]]) -> list[list[Table]]:
    """Files of one name from several folders are numbered, since no message names a folder."""
    names = [own[0].name if own else "" for own in tables]
    return [
        [replace(table, name=f"{name} (file {file})") for table in own] if names.count(name) > 1 else own
        for file, (name, own) in enumerate(zip(names, tables, strict=True), 1)
    ]


def _reads(tables: list[list[Table]], settings: Settings, columns: str) -> bool:
    """Whether a proposal gives a plausible log. The order of day and month is a question for later."""
    settings = replace(settings, columns=columns, on_trial=True, skip_bad_rows=True, since=None, until=None)
    heads = [
        [t if settings.where else t.take(np.arange(len(t)) < _ROWS_TRIED) for t in own] for own in tables
    ]
    for trial in (settings, replace(settings, date_format="dmy")):
        with suppress(InputError):
            return bool(log_of([part for own in heads for part in prepare(own, trial)], trial))
    return False


def log_of(parts: list[Prepared], settings: Settings) -> Games | Placings:
    named = [part.table.columns[column] for part in parts for column in part.layout.name_columns]
    separator = settings.team_separator
    if separator is None and all(part.table.roles for part in parts):
        separator = "none"
    votes = all(part.layout.votes for part in parts)
    if separator is None and votes:
        # The name of a model may hold a slash or a plus.
        separator = TEAM_JOINER
    pa.default_memory_pool().release_unused()
    roster = Roster(named, separator, read_aliases(settings.aliases), settings.guests)
    drafts = {file: _draft(part, roster, settings) for file, part in enumerate(parts) if len(part.table)}
    findings = [part.findings for part in parts]
    settle_bad_rows(parts, settings)
    drafts = {file: draft for file, draft in drafts.items() if len(draft)}
    for file, draft in drafts.items():
        raise_doubts(draft, parts[file].table, parts[file].layout, settings)
    notes = [note for found in findings for note in found.notes] + roster.notes
    warnings = [warning for found in findings for warning in found.warnings] + roster.warnings

    if not drafts:
        raise InputError("\n  ".join(["No games are left to rate.", *notes, *warnings]))
    files = tuple(part.table.name for part in parts)
    draft = _merged(drafts, parts, notes)
    drafts.clear()
    require_within("The log", len(draft), "games")

    # Without times, nothing tells a copy from another voter's like opinion.
    judged = settings.drop_duplicates or not (votes and draft.times is None)
    copies, exported_twice = find_copies(draft) if judged else (np.zeros(len(draft), bool), False)
    if settings.drop_duplicates:
        (warnings if copies.any() else notes).append(
            f"Dropped {counted(int(copies.sum()), 'repeated game')}."
        )
        draft = draft.take(np.flatnonzero(~copies))
    elif exported_twice and "copies" not in settings.accept and not settings.on_trial:
        first = int(copies.argmax())
        assert draft.file_of_game is not None
        raise InputError(
            f"The log looks exported more than once: {copies.sum():,} games repeat earlier ones, "
            f"from {files[draft.file_of_game[first]]} line {draft.lines[first]} on. "
            "Give `drop_duplicates=True` to leave the copies out, or `accept='copies'` if all were played."
        )
    if draft.times is not None:
        draft = draft.take(np.argsort(draft.times, kind="stable"))
    log = draft.to_log(roster.players, files)
    rows, strengths = draft.rows, draft.strengths
    del draft
    by_game, by_side = columns_of_log(log, rows, [(part.table, part.layout) for part in parts])
    if isinstance(log, Games):
        by_game |= {} if strengths is None else {"grade": strengths * log.result}
        if any(len(found.forfeits) for found in findings):
            ticked = [
                (log.file_of_game == file) & np.isin(log.lines, found.forfeits)
                for file, found in enumerate(findings)
            ]
            # The space keeps it apart from the file's own columns.
            by_game[f"{settings.forfeits[0]} "] = np.any(ticked, axis=0).astype(float)
        log = replace(log, votes=votes or strengths is not None)
    if log.counts is not None:
        notes.append(f"The rows stand for {counted(log.total_games, 'game')}.")
    warnings += filter(None, [look_alike_warning(log)])
    return replace(
        log,
        unvetted=Vetting(settings.skip_bad_rows, tuple(settings.accept)),
        notes=tuple(notes),
        warnings=tuple(warnings),
        game_columns=by_game,
        side_columns=by_side,
    )


def _draft(part: Prepared, roster: Roster, settings: Settings) -> Draft:
    table, layout, findings = part
    counts = None
    for column in layout["count"]:
        counts = table.columns[column].map(cells.count)
        findings.reject_cells(table, np.isnan(counts), column, cells.EXPECTED_COUNT)
    read_rows = read_game_rows if layout.side_roles else read_entrant_rows
    draft = with_venues(read_rows(table, layout, roster, settings, findings), *part)
    if counts is not None:
        repeats = counts[np.searchsorted(table.lines, draft.lines)].astype(np.int64)
        draft = replace(draft, counts=repeats if draft.counts is None else repeats * draft.counts)
    if settings.lowest_wins and draft.events is None and layout.measures:
        findings.note("the lowest score wins, so only who won is used.")
    return _oldest_first(_without_wild_scores(draft, findings), findings)


def _without_wild_scores(draft: Draft, findings: Findings) -> Draft:
    if not (draft.has_scores and len(draft.outcomes)):
        return draft
    if not (wild := wild_scores(draft.outcomes) | overshoots(draft.outcomes)).any():
        return draft
    scores, usual = draft.outcomes[wild], draft.outcomes[~wild].max()
    findings.doubt(
        "scores",
        np.repeat(draft.lines, 2)[wild],
        lambda k: f"a score of {scores[k]:,.0f} stands out where the rest reach {usual:,.12g}",
    )
    return draft.take(np.flatnonzero(findings.is_sound(draft.lines)))


def _oldest_first(draft: Draft, findings: Findings) -> Draft:
    """Turn a newest-first file round, since sorting alone would leave each day's games backwards."""
    if draft.times is None:
        return draft
    steps = np.diff(draft.times.astype(np.int64))
    back, forward = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    if back > _BACKWARD_RATIO * forward:
        findings.note("the newest game comes first, so the rows are read from the bottom up.")
        return draft.take(np.argsort(-draft.lines, kind="stable"))
    if back:
        findings.note("the games are not in date order, so they are sorted.")
    return draft


def _merged(drafts: dict[int, Draft], parts: list[Prepared], notes: list[str]) -> Draft:
    files = [part.table.name for part in parts]
    for field, having in (("events", "placings"), ("times", "dates")):
        has = [files[file] for file, draft in drafts.items() if getattr(draft, field) is not None]
        lacks = [files[file] for file, draft in drafts.items() if getattr(draft, field) is None]
        if has and lacks:
            raise InputError(f"{has[0]} has {having} and {lacks[0]} has none. Read them separately.")
    markings = {draft.marking for draft in drafts.values()}
    marking = "venue" if markings == {"venue", "home"} else next(iter(markings))
    if len(markings) > 1 and markings != {"venue", "home"}:
        marking = None
        notes.append(f"{listing(files, len(files))} mark their sides differently, so the marks are ignored.")
    unscored = [files[file] for file in drafts if not parts[file].layout.measures]
    if unscored and any(draft.has_scores for draft in drafts.values()):
        notes.append(f"{unscored[0]} has no scores, so only who won is used.")
        drafts = {file: draft.who_won() for file, draft in drafts.items()}

    first_rows = starts_from_sizes(np.array([len(part.table) for part in parts]))
    has_counts = any(draft.counts is not None for draft in drafts.values())
    graded = any(draft.strengths is not None for draft in drafts.values())

    def alike(file: int, draft: Draft) -> Draft:
        neutral = np.zeros(len(draft), bool) if draft.neutral is None else draft.neutral
        return replace(
            draft,
            file_of_game=np.full(len(draft), file),
            rows=draft.rows + first_rows[file] if file else draft.rows,
            counts=np.ones(len(draft), np.int64) if has_counts and draft.counts is None else draft.counts,
            strengths=np.ones(len(draft)) if graded and draft.strengths is None else draft.strengths,
            marking=marking,
            neutral=neutral if marking == "venue" else None,
        )

    return Draft.joined([alike(file, draft) for file, draft in drafts.items()])
