"""Setting aside the rows that hold no game."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.findings import Findings, at_lines, quoted
from foosrank_pp.games.reading.layout import OUTCOME_ROLES, Layout, columns_called
from foosrank_pp.games.reading.options import Where
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import Table, cell_text
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import InputError, counted, listing

_TOTAL = r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|итого|合计)( \pL+)?:?"


def without_asides(table: Table, layout: Layout, findings: Findings) -> Table:
    """The table without repeated headers, totals, comments and rows that have neither names nor results."""
    named = layout.name_columns or layout["place_of"]
    outcomes = [column for role in (*OUTCOME_ROLES, "place", "points", "time") for column in layout[role]]
    aside = table.blank([*named, *outcomes])

    incomplete = np.zeros(len(table), bool)
    for column in layout.used:
        incomplete |= table.columns[column].blank
    part = table.take(incomplete)
    filled = sum((~column.blank).astype(int) for column in part.columns)
    # A lone cell is a remark, except among placings, where it may be a player who did not finish.
    lone = (filled == 1) & (bool(layout.side_roles and outcomes) | part.columns[0].matches("#.*"))
    remark = lone | part.columns[0].matches(r"(#|//)\s.*")
    labelled, nameless = np.zeros(len(part), bool), np.ones(len(part), bool)
    for position, cells in enumerate(part.columns):
        total = cells.matches(_TOTAL)
        labelled |= total
        if position in named:
            nameless &= total | cells.blank
    aside[incomplete] |= remark | (labelled & nameless)

    if table.headers:
        repeated = np.ones(len(table), bool)
        for column in layout.used:
            if repeated.any():
                repeated &= table.columns[column].equals(table.headers[column])
        aside |= repeated
    return passed_over(table, aside, findings, "row", " without a game, such as a total")


def without_played(table: Table, layout: Layout, findings: Findings) -> Table:
    """The games still to come, or all if none is."""
    to_come = table.blank(layout.outcome_columns, also=shapes.TO_COME)
    if to_come.any() and not to_come.all():
        findings.note(f"left out {counted((~to_come).sum(), 'game')} already played or cancelled.")
    return table.take(to_come) if to_come.any() else table


def only_played(table: Table, layout: Layout) -> Table:
    """The games of a fixture list that have a result."""
    return table.take(~table.blank(layout.outcome_columns, also=f"{shapes.TO_COME}|{shapes.UNPLAYED}"))


def without_uncounted(table: Table, layout: Layout, findings: Findings) -> Table:
    """The table without the rows that count no game."""
    counts = layout["count"] or [*layout["wins_a"], *layout["wins_b"], *layout["draws"]]
    if not counts or not (none := table.blank(counts, also=r"0(\.0+)?") & ~table.blank(counts)).any():
        return table
    findings.note(f"no game is counted in {at_lines(table.lines[none])}.")
    return table.take(~none)


def given_up(table: Table, layout: Layout, remarks: Sequence[str]) -> Flags:
    """The forfeits that name a winner and have no score."""
    if not (remarks and layout.measures and layout.says_who_won):
        return np.zeros(len(table), bool)
    remark = rf"\W*(by )?({'|'.join(map(re.escape, remarks))})(\W.*)?"
    unscored = table.blank(layout.measures, also=f"{shapes.MISSING}|[-–—]|{remark}")
    named = ~table.blank([c for c in layout.outcome_columns if c not in layout.measures]) | (
        "loser" in layout
    )
    return np.asarray(unscored & named & remarked(table, layout, remark))


def without_fixtures(table: Table, layout: Layout, findings: Findings, forfeits: Sequence[str] = ()) -> Table:
    """The table without games that were called off, or that have no result and lie after all that have."""
    outcomes, scores = layout.outcome_columns, layout.measures
    if not layout.side_roles or not (scores if "loser" in layout else outcomes):
        return table
    blank = table.blank(outcomes)
    called_off = table.blank(scores or outcomes, also=shapes.UNPLAYED) & ~table.blank(scores or outcomes)
    if scores:
        called_off |= table.blank(scores, also=shapes.MISSING) & remarked(table, layout, shapes.WALKOVER)
    if scores and "loser" not in layout:
        called_off |= ~blank & table.blank(outcomes, also=f"{shapes.UNPLAYED}|{shapes.MISSING}")
    called_off &= ~given_up(table, layout, forfeits)
    played = ~blank & ~called_off & findings.is_sound(table.lines)
    if not played.any():
        return table
    aside = called_off
    if table.times is not None and "loser" not in layout:
        aside = called_off | (blank & (table.times > table.times[played].max()))
    return passed_over(table, aside, findings, "unplayed game")


def remarked(table: Table, layout: Layout, remark: str) -> Flags:
    """The rows with this remark in any column but the names, such as a tennis log's "Comment"."""
    found = [cells.matches(remark) for c, cells in enumerate(table.columns) if c not in layout.name_columns]
    return np.asarray(np.any(found, axis=0))


def chosen_rows(table: Table, where: Where) -> Flags:
    """The rows that have, in every column named, one of the values given for it."""
    wanted: dict[int, list[str]] = {}
    for item in _conditions(where):
        label, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"`where` is {quoted(item)}. Write COLUMN=VALUE, as in game=pool.")
        wanted.setdefault(columns_called(label.strip(), table, "where")[0], []).append(value)
    chosen = np.ones(len(table), bool)
    for column, values in wanted.items():
        cells = table.columns[column]
        keys = cells.rewritten([name_key(text) for text in cells.texts])
        for value in values:
            if name_key(value) not in keys.texts:
                raise InputError(
                    f"{table.name} has no {quoted(value)} in column {table.header(column)}. "
                    f"Give `where` one of {listing(map(quoted, cells.texts), len(cells.texts), 20)}."
                )
        chosen &= np.logical_or.reduce([keys.equals(name_key(value)) for value in values])
    if not chosen.any():
        raise InputError(f"No row of {table.name} meets every `where`. Leave one out.")
    return chosen


def _conditions(where: Where) -> Sequence[str]:
    if not isinstance(where, Mapping):
        return [where] if isinstance(where, str) else where
    listed = {name: own if isinstance(own, list | tuple | set) else [own] for name, own in where.items()}
    return [f"{name}={cell_text(value)}" for name, values in listed.items() for value in values]


def passed_over(table: Table, aside: Flags, findings: Findings, noun: str, reason: str = "") -> Table:
    """The table without these rows, which a warning names. A bad row stays, to be reported."""
    aside = aside & findings.is_sound(table.lines)
    if aside.any():
        findings.warn(f"passed over {counted(aside.sum(), noun)}{reason}: {at_lines(table.lines[aside])}.")
    return table.take(~aside)
