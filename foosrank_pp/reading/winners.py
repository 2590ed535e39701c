"""Who won a two-sided game, where a column says so by name, by side or as one side's fate."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from foosrank_pp.reading import cells, shapes
from foosrank_pp.reading.draft import Draft
from foosrank_pp.reading.findings import Answer, Findings, Question, at_lines, quoted
from foosrank_pp.reading.layout import SIDE_ROLES, Layout
from foosrank_pp.reading.roster import Roster
from foosrank_pp.reading.spellings import name_key, plain
from foosrank_pp.reading.table import Table
from foosrank_pp.reading.vocabulary import Tag, meaning_of, words_of
from foosrank_pp.reading.votes import preference
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError


def _role(layout: Layout) -> str | None:
    return next((role for role in ("result", "result_b", "winner") if role in layout), None)


def stated_results(table: Table, layout: Layout, roster: Roster, draft: Draft, findings: Findings) -> Floats:
    """+1, 0 or -1 where a row says that A won, drew or lost, and otherwise NaN."""
    stated = np.full(len(table), np.nan)
    if "loser" in layout:
        stated[:] = 1
        if "result" in layout:
            stated[table.columns[layout["result"][0]].map(cells.result) == 0] = 0
    elif role := _role(layout):
        column = table.columns[layout[role][0]]
        named = column.map(roster.find, np.int64)
        side_of_member = np.repeat(np.arange(len(draft.side_sizes)), draft.side_sizes)
        winners = side_of_member[draft.members == named[side_of_member // 2]]
        # Players may be called 1 or A, so the column as a whole holds either names or codes.
        by_name = len(winners) >= 0.9 * np.count_nonzero(named >= 0) > 0
        stated = _coded_results(table, layout, role)
        if by_name:
            stated[(stated != 0) & column.matches(shapes.NUMBER)] = np.nan
            stated[winners // 2] = 1 - 2 * (winners % 2)
        if (
            layout.measures
            and "loser_score" not in layout
            and (stray := np.isnan(stated) & (named >= 0)).any()
        ):
            findings.warn(
                f"the winner is on neither side, so the score decides: {at_lines(table.lines[stray])}."
            )
    if "draw" in layout:
        needed = not layout.measures or "loser_score" in layout
        stated[cells.flags(table, layout["draw"][0], findings if needed else Findings(table.name))] = 0
    return stated


def require_winners(table: Table, layout: Layout, stated: Floats, findings: Findings) -> None:
    """Refuse the rows that do not say who won, or ask where two labels stand for the sides."""
    if (role := _role(layout)) is None or layout.side_roles is None:
        return
    column, unread = table.columns[layout[role][0]], np.isnan(stated)
    labels = {name_key(text): text for text in column.take((stated != 0) & ~column.blank).texts}
    understood = (np.abs(stated) == 1) & ~column.matches(shapes.NUMBER)
    if len(labels) == 2 and not layout.a_wins and not understood.any() and (unread & ~column.blank).any():
        players = {name_key(text) for c in layout.name_columns for text in table.columns[c].texts}
        side_a = " and ".join(map(table.header, layout[layout.side_roles[0]]))
        answers = [
            Answer(
                f"If {quoted(label)} is a win for {side_a}:", [replace(layout, a_wins=label).spelled(table)]
            )
            for label in sorted(labels.values())
        ]
        if players.isdisjoint(labels) and not any(re.search(r"\d\D+\d", label) for label in labels):
            raise Question(
                f"{table.name} line {table.lines[unread][0]}, column {table.header(layout[role][0])}: no "
                f"header says which side is {' and which is '.join(map(quoted, sorted(labels.values())))}.",
                answers,
                "Add a_wins=LABEL to `columns`, with the label of the side that is named first.",
            )
    expected = "the winner's name or side, or draw" if role == "winner" else "win, draw, loss or the winner"
    findings.reject_cells(table, unread, layout[role][0], expected)


def _coded_results(table: Table, layout: Layout, role: str) -> Floats:
    """Results written as a side ("red", "H", "2"), as one side's fate ("W", "0") or as "1-0"."""
    assert layout.side_roles is not None
    column = table.columns[layout[role][0]]
    headers = [[table.header(position) for position in layout[side]] for side in layout.side_roles]
    tags_a, tags_b = (set.intersection(*(set(meaning_of(h).tags) for h in side)) for side in headers)
    sign_of_tag: dict[Tag, int] = dict.fromkeys(tags_a - tags_b, 1) | dict.fromkeys(tags_b - tags_a, -1)
    marking = SIDE_ROLES[layout.side_roles]
    initials: dict[str, float] = {"h": 1, "a": -1} if marking == "home" else {}
    if marking == "colour":
        for sign, side in zip((1, -1), headers, strict=True):
            initial = next((w[0] for w in plain(side[0]).replace("_", " ").split() if meaning_of(w).tags), "")
            initials[initial] = np.nan if initial in initials else sign
    else:
        sign_of_tag |= {("number", 1): 1, ("number", 2): -1, ("letter", 0): 1, ("letter", 1): -1}
    by_header = {tuple(words_of(side[0])): sign for sign, side in zip((1, -1), headers, strict=True)}
    if layout.a_wins:
        others = [text for text in column.texts if text and cells.result(text) != 0]
        keys = Counter(key for text in column.sample if text in others and (key := plain(text)))
        if keys.pop(plain(layout.a_wins), None) is None and len(keys) > 1:
            raise InputError(
                f"{table.name} has no winner {quoted(layout.a_wins)}. Correct a_wins in `columns`."
            )
        initials = {key: -1 for key, _ in keys.most_common(1)} | {plain(layout.a_wins): 1}
    view = -1 if role == "result_b" else 1
    numbers = {cells.number(text) for text in column.texts}
    is_margin = role != "winner" and any(number < 0 for number in numbers)
    if {0, 2} <= numbers and role == "winner" and not layout.a_wins:
        initials["0"] = 0

    def understood(text: str) -> float:
        meaning, value = meaning_of(text), cells.number(text)
        if plain(text) in initials:
            return initials[plain(text)]
        if len(by_header) == 2 and table.headers and (words := tuple(words_of(text))) in by_header:
            return by_header[words]
        if marking is None and not np.isnan(graded := preference(text)):
            return float(np.sign(graded))
        if is_margin and not np.isnan(value):
            return view * float(np.sign(value))
        if len(pairs := cells.sets(text)) == 1:
            return view * float(np.sign(pairs[0][0] - pairs[0][1]))
        if value in (0, 1) and role != "winner" and 2 not in numbers:
            return (2 * value - 1) * view
        # A date or a time of day is several numbers, and names no side.
        names_side = meaning.known and len(dict(meaning.tags)) == len(meaning.tags)
        tags = (("number", int(value)),) if value.is_integer() else meaning.tags if names_side else ()
        if signs := [sign_of_tag[tag] for tag in tags if tag in sign_of_tag]:
            return signs[0]
        own = np.nan if value == 0 else cells.result(text)
        return np.nan if role == "winner" and own != 0 else own * view

    return column.map(understood)
