"""Tables with a row for each two-sided game."""

import re
from dataclasses import replace

import numpy as np

from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.draft import Draft, bare
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.limits import MOST_SETS
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.sheet import Sheet, are_many
from foosrank_pp.games.reading.table import Column, at_lines
from foosrank_pp.games.reading.verdicts import Witness, agreed, common, leads_of, results_of, verdicts
from foosrank_pp.games.reading.votes import strengths
from foosrank_pp.support.arrays import Flags, Floats, starts_from_sizes
from foosrank_pp.support.errors import counted


def read_lineups(sheet: Sheet, roster: Roster) -> Draft:
    """Who played in each row and when."""
    members, sizes = roster.sides(sheet, sheet.layout.sides)
    rows = np.repeat(np.arange(len(sheet)), sizes.sum(axis=1))
    # Arenas do set a model against itself.
    if not sheet.layout.votes:
        twice = np.flatnonzero(roster.repeats(members, rows))
        fault = "is named twice in one game; correct one of the names"
        sheet.reject(sheet.lines[rows[twice]], lambda k: f"{roster.players[members[twice[k]]]} {fault}")
    return Draft(
        members=members,
        rows=rows,
        side_sizes=sizes.ravel(),
        outcomes=np.zeros(sizes.size),
        game_sizes=np.broadcast_to(2, len(sheet)),
        lines=sheet.lines,
        times=sheet.times,
        marking=sheet.layout.marking,
    )


def with_venues(draft: Draft, sheet: Sheet) -> Draft:
    """The games with side A at home, unless the ground is neutral."""
    if draft.events is not None or not (columns := sheet.layout.of("venue", "neutral")):
        return draft
    column = columns[0]
    if column.matches("h|a|home|away|@").any():
        at_home = r"h|home|vs?\.?" + "|" * bool(column.equals("@").any())
        home, neutral, away = map(column.matches, (at_home, "n|neutral", "a|away|@"))
        sheet.expect(column, "home, away or neutral", ~(home | neutral | away))
    else:
        yes, never = column.matches(f"{shapes.YES}|neutral|draw|tie"), np.zeros(len(sheet), bool)
        sheet.expect(column, "yes or no", ~(yes | column.matches(f"|{shapes.NO}")))
        neutral, away = (never, ~yes) if "venue" in sheet.layout else (yes, never)
    sheet.away, rows = away, draft.rows[starts_from_sizes(draft.side_sizes)[:-1:2]]
    if away[rows].any():
        sheet.note(f"by column {column.label}, whoever played at home is made side A.")
        draft = draft.turned(away[rows])
    return replace(draft, neutral=neutral[rows], marking="venue")


def remarked(sheet: Sheet, remark: str) -> Flags:
    """The rows with this remark in any column but the names, such as a tennis log's "Comment"."""
    return sheet.marked({*sheet.columns} - {*sheet.layout.names}, remark)


def given_up(sheet: Sheet) -> Flags:
    """The forfeits that name a winner and have no score."""
    layout, remarks = sheet.layout, sheet.settings.forfeits
    if not (remarks and layout.measures and layout.says_who_won):
        return np.zeros(len(sheet), bool)
    remark = rf"\W*(by )?({'|'.join(map(re.escape, remarks))})(\W.*)?"
    unscored = sheet.blank(layout.measures, also=f"{shapes.MISSING}|[-–—]|{remark}")
    named = ~sheet.blank({*layout.outcomes} - {*layout.measures}) | ("loser" in layout)
    return np.asarray(unscored & named & remarked(sheet, remark))


def read_game_rows(sheet: Sheet, roster: Roster) -> Draft:
    """One game for each row, for each of its sets, or for each kind of result that it counts."""
    draft, layout = read_lineups(sheet, roster), sheet.layout
    if (counts := _tallies(sheet) if "wins_a" in layout else None) is not None:
        scores = np.where(counts[..., None] > 0, bare(np.array([1.0, -1, 0])), np.nan)
    else:
        scores = _outcomes(sheet, roster, draft)

    played = ~np.isnan(scores[..., 0]) & sheet.sound[:, None]
    if layout.votes:
        itself = np.unique(draft.rows[roster.repeats(draft.members, draft.rows)])
        if total := (played if counts is None else counts * played)[itself].sum():
            lines = at_lines(sheet.lines[itself], 3)
            sheet.note(f"passed over {counted(total, 'vote')} on a model against itself: {lines}.")
        played[itself] = False
    for column in [] if layout.measures or "loser" in layout else layout.outcomes:
        if (degrees := strengths(column, layout.votes)) is not None:
            draft = replace(draft, strengths=degrees)
    if counts is None and (played.sum(axis=1) > 1).any():
        sheet.note("each set is read as a game of its own.")
    draft = replace(draft.take(np.nonzero(played)[0]), outcomes=scores[played].ravel())
    return draft if counts is None else replace(draft, counts=counts[played].astype(np.int64))


def _tallies(sheet: Sheet) -> Floats:
    """Each row's wins of side A, wins of side B and draws. A blank beside other totals is none."""
    counts, unfilled = np.zeros((len(sheet), 3)), sheet.blank(sheet.layout.outcomes)
    for kind, role in enumerate(("wins_a", "wins_b", "draws")):
        for column in sheet.layout[role]:
            counts[:, kind] += column.map(lambda text: cells.count(text or "0"))
            sheet.expect(column, cells.EXPECTED_COUNT, np.isnan(counts[:, kind]) | unfilled)
    return counts


def _outcomes(sheet: Sheet, roster: Roster, draft: Draft) -> Floats:
    """Scores by row, set and side, NaN for a set that does not count. The fullest column decides."""
    layout = sheet.layout
    if not layout.measures:
        witnesses = verdicts(sheet, roster, draft, np.full(len(sheet), np.nan))
        return bare(_result(sheet, witnesses, np.ones(len(sheet), bool)))[:, None]

    forfeited, retired = given_up(sheet), sheet.marked(layout.measures, rf"(.*[\s(])?{shapes.BROKEN_OFF}\)?")
    retired |= remarked(sheet, shapes.RETIRED) & layout.says_who_won
    sheet.forfeits = sheet.lines[forfeited].tolist()
    unscored = (sheet.blank(layout.measures, also=f"{shapes.MISSING}|[-–—?]") | forfeited) & ~retired
    scores = _finished(_scores(sheet, excused=retired | (unscored & layout.says_who_won)), retired, sheet)
    scores *= -1 if sheet.settings.lowest_wins else 1
    # Whoever took more of a row's sets leads.
    lead = np.sign(np.nansum(np.sign(scores[..., 0] - scores[..., 1]), axis=1))
    lead[retired | np.isnan(scores[:, 0, 0])] = np.nan
    witnesses = verdicts(sheet, roster, draft, lead)
    stated = leads_of(common(witnesses, len(sheet)))
    turned = _written_from_the_winner(lead, stated, scores.shape[1], sheet)
    scores[turned], lead[turned] = scores[turned][..., ::-1], -lead[turned]
    # Sets that are level say nothing, since a log may leave the decider out.
    lead[(lead == 0) & (scores.shape[1] > 1)] = np.nan
    if "loser_score" in layout:
        lead[np.isnan(stated) & (lead > 0)] = np.nan
    witnesses.append(Witness(layout.measures, results_of(lead)))
    result = _result(sheet, witnesses, unscored | ("loser_score" in layout))

    missing = unscored & ~np.isnan(result) & ~forfeited
    if are_many(count := int(missing.sum()), len(sheet)) or 2 * count >= len(sheet):
        sheet.note(f"{counted(count, 'game')} have no score, so only who won is used.")
        return bare(np.where(retired, np.nan, result))[:, None]
    alone = layout.without(layout.measures).setting
    sheet.reject(sheet.lines[missing], f"a winner has no score; to go by who won alone, give {alone}")
    scores[forfeited, 0] = bare(result[forfeited])
    return bare(np.sign(scores[..., 0] - scores[..., 1])) if sheet.settings.lowest_wins else scores


def _result(sheet: Sheet, witnesses: list[Witness], needed: Flags) -> Floats:
    """Side A's lead. A row is bad if it is `needed` there, and nothing tells it."""
    result = leads_of(agreed(witnesses, sheet))
    for column in [own.columns[0] for own in witnesses if own.columns][:1]:
        sheet.expect(column, "who won, or draw", np.isnan(result) & needed & sheet.sound)
    return result


def _finished(scores: Floats, retired: Flags, sheet: Sheet) -> Floats:
    """Without the sets that a retirement cut short."""
    if retired.any():
        high = scores.max(axis=-1)
        usual = np.median(whole) if len(whole := high[~retired[:, None] & ~np.isnan(high)]) else 0
        scores[retired[:, None] & ((high < usual) | (high == scores.min(axis=-1)))] = np.nan
        games, lines = counted(retired.sum(), "game"), at_lines(sheet.lines[retired])
        sheet.warn(f"{games} ended in a retirement, so only finished sets count: {lines}.")
    return scores


def _written_from_the_winner(lead: Floats, stated: Floats, sets: int, sheet: Sheet) -> Flags:
    """The rows whose scores must change sides: the other reading that is tried before columns disagree."""
    if "loser_score" in sheet.layout:
        return stated < 0
    if "score_a" in sheet.layout:
        return np.zeros(len(lead), bool)
    if "loser" in sheet.layout:
        # "Winner, loser, 7-10" has only one reading.
        return (lead < 0) & (sets == 1)
    order = _written_order(sheet.layout)
    against, low_first = np.count_nonzero(lead * stated < 0), np.count_nonzero(lead * order < 0)
    if against <= 4 * low_first + (len(lead) >= 10) or are_many(low_first, len(lead)):
        return np.zeros(len(lead), bool)
    sheet.note("the better score comes first, so it is given to the winner.")
    return stated * order < 0


def _scores(sheet: Sheet, excused: Flags) -> Floats:
    layout, any_number = sheet.layout, sheet.settings.lowest_wins

    def numbers(column: Column, excused: Flags = excused) -> Floats:
        values = column.map(cells.measure) if any_number else cells.scores(column)
        values[np.isinf(values)] = np.nan
        sheet.expect(column, "a number" if any_number else cells.EXPECTED_SCORE, np.isnan(values) & ~excused)
        return values

    if "score_a" in layout:
        sets: list[Floats] = []
        for pair in zip(layout["score_a"], layout["score_b"], strict=True):
            unplayed = sheet.blank(pair, also=shapes.MISSING) & bool(sets)
            sets.append(np.column_stack([numbers(column, excused | unplayed) for column in pair]))
        scores = np.stack(sets, axis=1)
    elif "loser_score" in layout:
        low = numbers(layout["loser_score"][0])
        if "winner_score" in layout:
            high = numbers(layout["winner_score"][0])
        else:
            high = np.full(len(sheet), float(layout.target or 0))
            sheet.expect(layout["loser_score"][0], f"less than {layout.target}", low >= high)
        scores = np.column_stack([high, low])[:, None]
    else:
        first, *later = layout["score"] or layout["score_ba"]
        parts = [_sets(sheet, first, excused)]
        parts += [_sets(sheet, own, excused | own.matches(f"|{shapes.MISSING}")) for own in later]
        scores = np.concatenate(parts, axis=1)[..., :: _written_order(layout)]
    scores[np.isnan(scores[..., 0] + scores[..., 1])] = np.nan
    return scores


def _written_order(layout: Layout) -> int:
    """-1 where a score in one cell starts with side B."""
    return 1 if "score" in layout else -1


def _sets(sheet: Sheet, column: Column, excused: Flags) -> Floats:
    parsed = list(map(cells.sets, column.texts))
    scores = np.full((len(parsed), max(1, *map(len, parsed)), 2), np.nan)
    for value, pairs in enumerate(parsed):
        scores[value, : len(pairs)] = np.reshape(pairs, (-1, 2))
    unread = np.isnan(scores[column.codes, 0, 0]) & ~excused
    for form, expected in (
        (r"\d+-\d+-\d+.*|\d+:\d+:00|\d+-\pL{3}", "a score such as 10-7, which a spreadsheet has made a date"),
        (rf"(\D*\d+[-–:]\d+){{{MOST_SETS + 1}}}.*", f"at most {MOST_SETS} sets in one cell"),
        ("(?s).*", "a score such as 10-7"),
    ):
        sheet.expect(column, expected, unread & (fits := column.matches(form)))
        unread &= ~fits
    return scores[column.codes]
