"""What each column of a two-sided game says about who won, as the set of results that it allows."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.findings import Answer, Findings, Question, are_many, quoted
from foosrank_pp.games.reading.layout import SIDE_ROLES, VERDICT_ROLES, Layout
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.spellings import name_key, plain
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.games.reading.vocabulary import Tag, meaning_of, words_of
from foosrank_pp.games.reading.votes import preference
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

type Results = NDArray[np.uint8]
"""For each row, the sum of the results that are still possible."""

A_WON, DRAWN, B_WON = 1, 2, 4
ANY = A_WON | DRAWN | B_WON
_MIRRORED = np.array([0, 4, 2, 6, 1, 5, 3, 7], np.uint8)
_SAID_TO_WIN = re.compile(r"(.+?) (?:won|wins?)(?: by .*)?[.!]?", re.IGNORECASE)
_EXPECTED = {
    "winner": "the winner's name or side, or draw",
    "beaten": "the loser's name or side, or draw",
    "draw": "yes or no",
}


class Witness(NamedTuple):
    columns: list[int]
    """Empty for the order of winner and loser."""
    allows: Results


def results_of(leads: Floats) -> Results:
    """From side A's lead, which is NaN where nothing is said."""
    allows = np.full(len(leads), ANY, np.uint8)
    allows[leads > 0], allows[leads == 0], allows[leads < 0] = A_WON, DRAWN, B_WON
    return allows


def leads_of(allows: Results) -> Floats:
    """+1, 0 or -1, or NaN if that is open. Whoever did not win has lost, unless something says draw."""
    return np.array([np.nan, 1, 0, 1, -1, np.nan, -1, np.nan])[allows]


def verdicts(
    table: Table, layout: Layout, roster: Roster, draft: Draft, scored: Floats, findings: Findings
) -> list[Witness]:
    """Every column but the scores that tells who won. `scored` is side A's lead by the scores."""
    found = [
        (role, column, _allowed(table, layout, role, column, roster, draft, scored))
        for role in (*VERDICT_ROLES, "draw")
        for column in layout[role]
        if not (role == "winner" and "loser" in layout)
    ]

    def is_legible(column: int, allows: Results) -> bool:
        own = table.columns[column]
        unread = (allows == 0) & (_named(own, roster) < 0)
        if (
            own.mostly(shapes.NUMBER)
            and unread.any()
            and (len(own.values) == 2 or are_many(unread.sum(), len(table)))
        ):
            return False
        return 2 * int(unread.sum()) <= int(np.sum(~own.blank))

    # "Won by: runs" is about the result, but is not the result.
    told = [column for role, column, allows in found if role != "draw" and is_legible(column, allows)]
    has_result = bool(told) or "loser" in layout or bool(layout.measures and "loser_score" not in layout)
    witnesses = []
    for role, column, allows in found:
        if has_result and not is_legible(column, allows):
            findings.note(f"column {table.header(column)} does not say who won, and is not used.")
            continue
        if not has_result and role != "draw":
            _ask_of_labels(table, layout, column, allows)
        expected = _EXPECTED.get(role, "win, draw, loss or the winner")
        findings.reject_cells(table, allows == 0, column, expected)
        witnesses.append(Witness([column], np.where(allows == 0, ANY, allows).astype(np.uint8)))
    witnesses = [_in_its_own_terms(own, witnesses, scored, table) for own in witnesses]
    if "loser" in layout:
        # The two of a drawn game have to stand somewhere.
        drawn = np.full(len(table), meaning_of(table.header(layout["winner"][0])).has("draw"))
        for witness in witnesses:
            drawn |= witness.allows == DRAWN
        witnesses.append(Witness([], (A_WON + DRAWN * drawn).astype(np.uint8)))
    return witnesses


def _in_its_own_terms(witness: Witness, witnesses: list[Witness], scored: Floats, table: Table) -> Witness:
    """A bare "Result" that always says "Win" or "6-4", whoever won, speaks of the winner."""
    said = np.unique(witness.allows[np.isin(witness.allows, (A_WON, B_WON))])
    if len(said) != 1 or meaning_of(table.header(witness.columns[0])).tags:
        return witness
    others = [results_of(scored), *(own.allows for own in witnesses)]
    against = np.any([(witness.allows == said[0]) & (own == _MIRRORED[said[0]]) for own in others], axis=0)
    if not are_many(against.sum(), len(table)):
        return witness
    return witness._replace(allows=np.where(witness.allows == said[0], A_WON | B_WON, witness.allows))


def _allowed(
    table: Table, layout: Layout, role: str, position: int, roster: Roster, draft: Draft, scored: Floats
) -> Results:
    """No result at all is allowed by a cell that cannot be read."""
    column = table.columns[position]
    if role == "draw":
        yes, no = column.matches(f"{shapes.YES}|draw|tie"), column.matches(shapes.NO)
        return np.select([yes, no, column.blank], [DRAWN, A_WON | B_WON, ANY], 0).astype(np.uint8)
    if "loser" in layout:
        return results_of(np.where(column.map(cells.result) == 0, 0, np.nan))
    leads = _coded(table, layout, role, position)
    if role.startswith("result") and column.matches("x?").all():
        # With nothing else in its column, an x is a mark and no draw.
        leads[~column.blank] = 1 if role == "result" else -1
    elif np.mean(column.matches(r"[3-9]|\d\d+")) > 0.1 and not (_is_margin(column) or layout.a_wins):
        # Among larger numbers, 1 and 2 are no sides.
        leads[column.matches(shapes.NUMBER)] = np.nan
    silent = column.matches(rf"|{shapes.MISSING}|[-–—?]") & np.isnan(leads)
    if (named := _named(column, roster)).max() >= 0:
        side_of_member = np.repeat(np.arange(len(draft.side_sizes)), draft.side_sizes)
        winners = side_of_member[draft.members == named[side_of_member // 2]]
        # Players may be called 1 or A, so the column as a whole holds either names or codes.
        strays = np.count_nonzero((named >= 0) & ~np.isnan(leads))
        if len(winners) >= 0.9 * strays and len(winners):
            leads[(leads != 0) & ((named >= 0) | column.matches(shapes.NUMBER))] = np.nan
            leads[winners // 2] = 1 - 2 * (winners % 2)
    elif role != "winner" and np.nansum(leads * scored) < 0 and _is_margin(column):
        # Beside scores, a margin may be either side's.
        leads = -leads
    allows = results_of(leads)
    allows[np.isnan(leads) & ~silent] = 0
    if role.startswith("result") and not (leads == 0).any() and named.max() < 0:
        # "Won: no" leaves room for a draw, and a column of marks says no with a blank.
        no = column.matches(shapes.NO) & ~np.isnan(leads)
        if not no.any() and column.matches(f"|{shapes.YES}").all():
            no = column.blank & ~table.blank(layout.outcome_columns)
        allows[no] = DRAWN | (B_WON if role == "result" else A_WON)
    return _MIRRORED[allows] if role == "beaten" else allows


def _named(column: Column, roster: Roster) -> Integers:
    """The player in each "Ann", "Ann won" or "Ann wins by 3", and otherwise -1."""

    def player(text: str) -> int:
        found = roster.find(text)
        return roster.find(said[1]) if found < 0 and (said := _SAID_TO_WIN.fullmatch(text)) else found

    return column.map(player, np.int32)


def _is_margin(column: Column) -> bool:
    return any(cells.number(text) < 0 for text in column.texts)


def _ask_of_labels(table: Table, layout: Layout, position: int, allows: Results) -> None:
    """Two labels stand for the sides, and no header says which is which."""
    assert layout.side_roles is not None
    column, unread = table.columns[position], allows == 0
    if layout["winner"] == [position] and _is_margin(column) and column.mostly(shapes.NUMBER):
        sides = {
            role: table.header(layout[side][0])
            for role, side in zip(("result", "result_b"), layout.side_roles, strict=True)
        }
        rest = layout.without("winner").roles
        raise Question(
            f"Cannot tell which side the numbers in column {table.header(position)} of {table.name} favour.",
            [
                Answer(f"If above 0 favours {side}:", [Layout({**rest, role: [position]}).spelled(table)])
                for role, side in sides.items()
            ],
        )
    if (
        layout.a_wins
        or not unread.any()
        or (np.isin(allows, (A_WON, B_WON)) & ~column.matches(shapes.NUMBER)).any()
    ):
        return
    labels = {name_key(text): text for text in column.take((allows != DRAWN) & ~column.blank).texts}
    players = {name_key(text) for c in layout.name_columns for text in table.columns[c].texts}
    if (
        len(labels) != 2
        or not players.isdisjoint(labels)
        or any(re.search(r"\d\D+\d", own) for own in labels)
    ):
        return
    side_a = " and ".join(map(table.header, layout[layout.side_roles[0]]))
    raise Question(
        f"{table.name} line {table.lines[unread][0]}, column {table.header(position)}: no "
        f"header says which side is {' and which is '.join(map(quoted, sorted(labels.values())))}.",
        [
            Answer(
                f"If {quoted(label)} is a win for {side_a}:", [replace(layout, a_wins=label).spelled(table)]
            )
            for label in sorted(labels.values())
        ],
        "Add a_wins=LABEL to `columns`, with the label of the side that is named first.",
    )


def _coded(table: Table, layout: Layout, role: str, position: int) -> Floats:
    """Results written as a side ("red", "H", "2"), as one side's fate ("W", "0") or as "1-0"."""
    assert layout.side_roles is not None
    column, header = table.columns[position], table.header(position)
    names_a_side = role in ("winner", "beaten")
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
    is_margin = not names_a_side and _is_margin(column)
    if {0, 2} <= numbers and names_a_side and not layout.a_wins:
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
        if pairs := cells.sets(text):
            return view * float(np.sign(sum(np.sign(a - b) for a, b in pairs)))
        if value in (0, 1) and not names_a_side and 2 not in numbers:
            return (2 * value - 1) * view
        # A date or a time of day is several numbers, and names no side.
        names_side = meaning.known and len(dict(meaning.tags)) == len(meaning.tags)
        tags = (("number", int(value)),) if value.is_integer() else meaning.tags if names_side else ()
        if signs := [sign_of_tag[tag] for tag in tags if tag in sign_of_tag]:
            # Under side B's own result, 1 is its place.
            return signs[0] * (view if value in (1, 2) and meaning_of(header).tags else 1)
        own = np.nan if value == 0 else cells.result(text)
        return np.nan if names_a_side and own != 0 else own * view

    return column.map(understood)
