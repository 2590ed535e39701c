"""What each column of a two-sided game says about who won, as the set of results that it allows.

The one rule is that they must agree. A few rows that disagree are bad rows. Many mean that a column was
misunderstood, and the user is asked.
"""

import re
from collections import Counter
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.layout import VERDICT_ROLES
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.sheet import Question, Sheet, are_many
from foosrank_pp.games.reading.spellings import name_key, plain
from foosrank_pp.games.reading.table import Column, at_lines, labels, quoted
from foosrank_pp.games.reading.vocabulary import Tag, meaning_of, words_of
from foosrank_pp.games.reading.votes import preference
from foosrank_pp.support.arrays import Flags, Floats, Integers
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
    columns: list[Column]
    """Empty for the order of winner and loser."""
    allows: Results


def results_of(leads: Floats) -> Results:
    """From side A's lead, which is NaN where nothing is said."""
    allows = np.full(len(leads), ANY, np.uint8)
    allows[leads > 0], allows[leads == 0], allows[leads < 0] = A_WON, DRAWN, B_WON
    return allows


def common(witnesses: list[Witness], rows: int) -> Results:
    """The results that every one of them allows."""
    return reduce(np.bitwise_and, (witness.allows for witness in witnesses), np.full(rows, ANY, np.uint8))


def leads_of(allows: Results) -> Floats:
    """+1, 0 or -1, or NaN if that is open. Whoever did not win has lost, unless something says draw."""
    return np.array([np.nan, 1, 0, 1, -1, np.nan, -1, np.nan])[allows]


def verdicts(sheet: Sheet, roster: Roster, draft: Draft, scored: Floats) -> list[Witness]:
    """Every column but the scores that tells who won. `scored` is side A's lead by the scores."""
    layout = sheet.layout
    found = [
        (role, column, _allowed(sheet, role, column, roster, draft, scored))
        for role in (*VERDICT_ROLES, "draw")
        for column in layout[role]
        if not (role == "winner" and "loser" in layout)
    ]

    def is_legible(column: Column, allows: Results) -> bool:
        unread = np.count_nonzero((allows == 0) & (_named(column, roster) < 0))
        if unread and column.is_numeric and (len(column.values) == 2 or are_many(unread, len(sheet))):
            return False
        return bool(2 * unread <= np.sum(~column.blank))

    # "Won by: runs" is about the result, but is not the result.
    told = any(role != "draw" and is_legible(column, allows) for role, column, allows in found)
    has_result = told or "loser" in layout or bool(layout.measures and "loser_score" not in layout)
    witnesses = []
    for role, column, allows in found:
        if has_result and not is_legible(column, allows):
            sheet.note(f"column {column.label} does not say who won, and is not used.")
            continue
        if not has_result and role != "draw":
            _ask_of_labels(sheet, column, allows)
        sheet.expect(column, _EXPECTED.get(role, "win, draw, loss or the winner"), allows == 0)
        witnesses.append(Witness([column], np.where(allows == 0, ANY, allows)))
    witnesses = [_in_its_own_terms(own, witnesses, scored) for own in witnesses]
    if "loser" in layout:
        # The two of a drawn game have to stand somewhere.
        drawn = np.full(len(sheet), layout["winner"][0].meaning.has("draw"))
        for witness in witnesses:
            drawn |= witness.allows == DRAWN
        witnesses.append(Witness([], (A_WON + DRAWN * drawn).astype(np.uint8)))
    return witnesses


def _in_its_own_terms(witness: Witness, witnesses: list[Witness], scored: Floats) -> Witness:
    """A bare "Result" that always says "Win" or "6-4", whoever won, speaks of the winner."""
    said = [result for result in (A_WON, B_WON) if result in witness.allows]
    if len(said) != 1 or witness.columns[0].meaning.tags:
        return witness
    says, others = witness.allows == said[0], [results_of(scored), *(own.allows for own in witnesses)]
    if not are_many(np.sum(says & (np.array(others) == _MIRRORED[said[0]]).any(axis=0)), len(says)):
        return witness
    return witness._replace(allows=np.where(says, A_WON | B_WON, witness.allows))


def _allowed(
    sheet: Sheet, role: str, column: Column, roster: Roster, draft: Draft, scored: Floats
) -> Results:
    """No result at all is allowed by a cell that cannot be read."""
    layout = sheet.layout
    if role == "draw":
        yes, no = column.matches(f"{shapes.YES}|draw|tie"), column.matches(shapes.NO)
        return np.select([yes, no, column.blank], [DRAWN, A_WON | B_WON, ANY], 0).astype(np.uint8)
    if "loser" in layout:
        return results_of(np.where(column.map(cells.result) == 0, 0, np.nan))
    leads = _coded(sheet, role, column)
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
            no = column.blank & ~sheet.blank(layout.outcomes)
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


def _ask_of_labels(sheet: Sheet, column: Column, allows: Results) -> None:
    """Two labels stand for the sides, and no header says which is which."""
    layout, unread = sheet.layout, allows == 0
    if layout["winner"] == [column] and _is_margin(column) and column.is_numeric:
        raise Question(
            f"Cannot tell which side the numbers in column {column.label} of {sheet.name} favour.",
            (f"If above 0 favours {layout.sides[0][0].label}:", [layout.recast("winner", "result")]),
            (f"If above 0 favours {layout.sides[1][0].label}:", [layout.recast("winner", "result_b")]),
        )
    names_a_side = np.isin(allows, (A_WON, B_WON)) & ~column.matches(shapes.NUMBER)
    if layout.a_wins or not unread.any() or names_a_side.any():
        return
    found = {name_key(text): text for text in column.take((allows != DRAWN) & ~column.blank).texts}
    players = {key for names in layout.names for key in names.keys.texts}
    if len(found) != 2 or any(key in players or re.search(r"\d\D+\d", key) for key in found):
        return
    side_a, texts = labels(layout.sides[0], " and "), sorted(found.values())
    raise Question(
        f"{sheet.name} line {sheet.lines[unread][0]}, column {column.label}: no "
        f"header says which side is {' and which is '.join(map(quoted, texts))}.",
        *((f"If {quoted(text)} is a win for {side_a}:", [replace(layout, a_wins=text)]) for text in texts),
        otherwise="Add a_wins=LABEL to `columns`, with the label of the side that is named first.",
    )


def _coded(sheet: Sheet, role: str, column: Column) -> Floats:
    """Results written as a side ("red", "H", "2"), as one side's fate ("W", "0") or as "1-0"."""
    layout, marking, names_a_side = sheet.layout, sheet.layout.marking, role in ("winner", "beaten")
    headers = {1: layout.sides[0][0].label, -1: layout.sides[1][0].label}
    tags_a, tags_b = (set.intersection(*({*own.meaning.tags} for own in side)) for side in layout.sides)
    sign_of_tag: dict[Tag, int] = dict.fromkeys(tags_a - tags_b, 1) | dict.fromkeys(tags_b - tags_a, -1)
    initials: dict[str, float] = {"h": 1, "a": -1} if marking == "home" else {}
    if marking == "colour":
        for sign, header in headers.items():
            initial = next((w[0] for w in plain(header).replace("_", " ").split() if meaning_of(w).tags), "")
            initials[initial] = np.nan if initial in initials else sign
    else:
        sign_of_tag |= {("number", 1): 1, ("number", 2): -1, ("letter", 0): 1, ("letter", 1): -1}
    by_header = {words_of(header): sign for sign, header in headers.items()}
    if layout.a_wins:
        others = [text for text in column.texts if text and cells.result(text) != 0]
        keys = Counter(key for text in column.sample if text in others and (key := plain(text)))
        if keys.pop(plain(layout.a_wins), None) is None and len(keys) > 1:
            raise InputError(
                f"{sheet.name} has no winner {quoted(layout.a_wins)}. Correct a_wins in `columns`."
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
        if len(by_header) == 2 and sheet.headers and words_of(text) in by_header:
            return by_header[words_of(text)]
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
            return signs[0] * (view if value in (1, 2) and column.meaning.tags else 1)
        own = np.nan if value == 0 else cells.result(text)
        return np.nan if names_a_side and own != 0 else own * view

    return column.map(understood)


def agreed(witnesses: list[Witness], sheet: Sheet) -> Results:
    """Each row's result, with the rows refused on which the columns differ."""
    allows, sound = common(witnesses, len(sheet)), sheet.sound
    if len(witnesses) < 2:
        return allows
    says_draw = np.any([own.allows == DRAWN for own in witnesses], axis=0)
    others = [own._replace(allows=np.where(own.allows == DRAWN, ANY, own.allows)) for own in witnesses]
    # A tie-break may have found a winner, and two noes may mean a draw.
    tie_broken = (allows == 0) & says_draw & (common(others, len(sheet)) > 0)
    for own in witnesses:
        tie_broken &= (own.columns != sheet.layout.measures or not own.columns) | (own.allows & DRAWN > 0)
    implied = (allows == DRAWN) & ~says_draw
    implied &= not are_many(implied.sum(), len(sheet))
    sources = [own.columns for own in witnesses if own.columns]
    settle((allows == 0) & ~tie_broken & sound, (allows > 0) & sound, sources, sheet)

    # Under "winner" and "loser" there is no other way to write the draws of a game that has many.
    usual = "loser" in sheet.layout and are_many(tie_broken.sum(), len(sheet))
    rows = np.flatnonzero(((tie_broken & (not usual)) | implied) & sound)

    def reason(k: int) -> str:
        doubt = "neither side has won" if implied[rows[k]] else "both a draw and a winner are given"
        return f"{doubt} ({_cells(sources, rows[k])})"

    sheet.doubt("draws", sheet.lines[rows], reason, "counts a draw")
    return np.where(tie_broken, DRAWN, allows)


def settle(against: Flags, borne_out: Flags, sources: list[list[Column]], sheet: Sheet) -> None:
    """Refuse the rows on which these `sources` speak `against` each other, or if they are many, a source."""
    layout, lowest_wins = sheet.layout, sheet.settings.lowest_wins
    wrong, right = int(against.sum()), int(borne_out.sum())
    doubt = (
        f"{sheet.name}: in {wrong:,} of {wrong + right:,} games the columns disagree about who won "
        f"({', '.join(map(labels, sources))}; {at_lines(sheet.lines[against], 3)})."
    )
    may_run_down = layout.measures and "place" not in layout and ("home" not in layout or lowest_wins)
    if wrong > 1 and not are_many(right + 2, wrong) and may_run_down:
        turn = "leave out `lowest_wins`" if lowest_wins else "give `lowest_wins=True`"
        raise InputError(
            f"{doubt} If the {'highest' if lowest_wins else 'lowest'} score wins, {turn}. "
            f"If not, name the right columns with `columns`.\n{sheet.outline}"
        )
    # Mere points may be standings, and to leave out the upsets would bias every rating.
    sure = all(column.meaning.has("score", "result", "place") for column in layout.measures)
    if are_many(wrong, wrong + right):
        suspects = sources if sure else [layout.measures]
        answers = ((f"To leave out {labels(own)}:", [layout.without(own)]) for own in suspects)
        raise Question(
            doubt, *answers, otherwise="Name the right columns with `columns`.", after=sheet.outline
        )
    rows, fault = np.flatnonzero(against), "the columns disagree about who won"
    sheet.reject(sheet.lines[rows], lambda k: f"{fault} ({_cells(sources, rows[k])})", selective=not sure)


def _cells(sources: list[list[Column]], row: int) -> str:
    return ", ".join([f"{column.label} {quoted(column[row])}" for own in sources for column in own][:8])
