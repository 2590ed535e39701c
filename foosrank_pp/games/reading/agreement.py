"""The one rule: every column that says who won must agree.

A few rows that disagree are bad rows. Many mean that a column was misunderstood, and the user is asked.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from foosrank_pp.games.reading.findings import Answer, Findings, Question, are_many, at_lines, quoted
from foosrank_pp.games.reading.layout import Layout, columns_found
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.reading.verdicts import ANY, DRAWN, Results, Witness
from foosrank_pp.games.reading.vocabulary import meaning_of
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import InputError


def common(witnesses: Sequence[Witness], rows: int) -> Results:
    """The results that every one of them allows."""
    return reduce(np.bitwise_and, (witness.allows for witness in witnesses), np.full(rows, ANY, np.uint8))


def agreed(
    witnesses: Sequence[Witness], table: Table, layout: Layout, settings: Settings, findings: Findings
) -> Results:
    """Each row's result, with the rows refused on which the columns differ."""
    allows = common(witnesses, len(table))
    if len(witnesses) < 2:
        return allows
    sound = findings.is_sound(table.lines)
    says_draw = np.any([own.allows == DRAWN for own in witnesses], axis=0)
    others = [own._replace(allows=np.where(own.allows == DRAWN, ANY, own.allows)) for own in witnesses]
    # A tie-break may have found a winner, and two noes may mean a draw.
    tie_broken = (allows == 0) & says_draw & (common(others, len(table)) > 0)
    for own in witnesses:
        tie_broken &= (own.columns != layout.measures or not own.columns) | (own.allows & DRAWN > 0)
    implied = (allows == DRAWN) & ~says_draw
    implied &= not are_many(int(implied.sum()), len(table))
    sources = [own.columns for own in witnesses]
    settle(
        (allows == 0) & ~tie_broken & sound, (allows > 0) & sound, sources, table, layout, settings, findings
    )

    # Under "winner" and "loser" there is no other way to write the draws of a game that has many.
    usual = "loser" in layout and are_many(tie_broken.sum(), len(table))
    rows = np.flatnonzero(((tie_broken & (not usual)) | implied) & sound)

    def explain(k: int) -> str:
        doubt = "neither side has won" if implied[rows[k]] else "both a draw and a winner are given"
        return f"{doubt} ({_cells(table, sources, rows[k])})"

    findings.doubt("draws", table.lines[rows], explain, "counts a draw")
    return np.where(tie_broken, DRAWN, allows).astype(np.uint8)


def settle(
    against: Flags,
    borne_out: Flags,
    sources: Sequence[list[int]],
    table: Table,
    layout: Layout,
    settings: Settings,
    findings: Findings,
) -> None:
    """Refuse the rows on which these `sources` speak `against` each other, or if they are many, a source."""
    wrong, right = int(against.sum()), int(borne_out.sum())
    headers = ", ".join(table.header(column) for own in sources for column in own)
    doubt = (
        f"{table.name}: in {wrong:,} of {wrong + right:,} games the columns disagree about who won "
        f"({headers}; {at_lines(table.lines[against], 3)})."
    )
    may_run_down = (
        layout.measures and "place" not in layout and ("home" not in layout or settings.lowest_wins)
    )
    if wrong > 1 and not are_many(right + 2, wrong) and may_run_down:
        turn = "leave out `lowest_wins`" if settings.lowest_wins else "give `lowest_wins=True`"
        raise InputError(
            f"{doubt} If the {'highest' if settings.lowest_wins else 'lowest'} score wins, {turn}. "
            f"If not, name the right columns with `columns`.\n{columns_found(table)}"
        )
    # Mere points may be standings, and to leave out the upsets would bias every rating.
    sure = all(meaning_of(table.header(column)).has("score", "result", "place") for column in layout.measures)
    if are_many(wrong, wrong + right):
        answers = [
            Answer(
                f"To leave out {', '.join(map(table.header, own))}:",
                [layout.without_columns(own).spelled(table)],
            )
            for own in sources
            if own and (sure or own == layout.measures)
        ]
        raise Question(doubt, answers, "Name the right columns with `columns`.", columns_found(table))
    rows = np.flatnonzero(against)
    findings.reject_lines(
        table.lines[rows],
        lambda k: f"the columns disagree about who won ({_cells(table, sources, rows[k])})",
        selective=not sure,
    )


def _cells(table: Table, sources: Sequence[list[int]], row: int) -> str:
    columns = [column for own in sources for column in own]
    return ", ".join(f"{table.header(column)} {quoted(table.columns[column][row])}" for column in columns[:8])
