"""Tables with a row for each two-sided game."""

from dataclasses import replace

import numpy as np

from foosrank_pp.reading import cells, shapes
from foosrank_pp.reading.advice import hold_to_winners
from foosrank_pp.reading.asides import remarked
from foosrank_pp.reading.draft import Draft
from foosrank_pp.reading.findings import Findings, at_lines
from foosrank_pp.reading.layout import SIDE_ROLES, Layout
from foosrank_pp.reading.limits import MOST_SETS
from foosrank_pp.reading.options import Settings
from foosrank_pp.reading.roster import Roster
from foosrank_pp.reading.table import Table
from foosrank_pp.reading.votes import strengths
from foosrank_pp.reading.winners import require_winners, stated_results
from foosrank_pp.support.arrays import Flags, Floats, starts_from_sizes
from foosrank_pp.support.errors import counted


def read_lineups(table: Table, layout: Layout, roster: Roster, findings: Findings) -> Draft:
    """Who played in each row and when."""
    assert layout.side_roles is not None
    members, sizes = roster.sides(table, [layout[role] for role in layout.side_roles], findings)
    row_of_member = np.repeat(np.arange(len(table)), sizes.sum(axis=1))
    # Arenas do set a model against itself.
    repeats = np.flatnonzero(roster.repeats(members, row_of_member) & (not layout.votes))
    findings.reject_lines(
        table.lines[row_of_member[repeats]],
        lambda k: (
            f"{roster.players[members[repeats[k]]]} is named twice in one game; correct one of the names"
        ),
    )
    return Draft(
        members=members,
        rows=row_of_member,
        side_sizes=sizes.ravel(),
        outcomes=np.zeros(sizes.size),
        game_sizes=np.full(len(table), 2),
        lines=table.lines,
        times=table.times,
        marking=SIDE_ROLES[layout.side_roles],
    )


def with_venues(draft: Draft, table: Table, layout: Layout, findings: Findings) -> Draft:
    """The games with side A at home, unless the ground is neutral."""
    if draft.events is not None or not (columns := layout["venue"] or layout["neutral"]):
        return draft
    venues = cells.venues(table, columns[0], findings, yes_is_neutral="venue" not in layout)
    venues = venues[draft.rows[starts_from_sizes(draft.side_sizes)[:-1:2]]]
    if (venues < 0).any():
        findings.note(f"by column {table.header(columns[0])}, whoever played at home is made side A.")
    return replace(draft.turned(venues < 0), neutral=venues == 0, marking="venue")


def read_game_rows(
    table: Table, layout: Layout, roster: Roster, settings: Settings, findings: Findings
) -> Draft:
    """One game for each row, for each of its sets, or for each kind of result that it counts."""
    draft = read_lineups(table, layout, roster, findings)
    counts = None
    if "wins_a" in layout:
        counts = _tallies(table, layout, findings)
        scores = np.where(counts[..., None] > 0, _bare(np.array([1.0, -1, 0])), np.nan)
    else:
        stated = stated_results(table, layout, roster, draft, findings)
        if not layout.measures or "loser_score" in layout:
            require_winners(table, layout, stated, findings)
        scores = (
            _scored(table, layout, stated, settings, findings) if layout.measures else _bare(stated)[:, None]
        )

    played = ~np.isnan(scores[..., 0]) & findings.is_sound(table.lines)[:, None]
    if layout.votes:
        itself = np.zeros(len(table), bool)
        itself[draft.rows[roster.repeats(draft.members, draft.rows)]] = True
        if total := (played if counts is None else counts * played)[itself].sum():
            findings.note(
                f"passed over {counted(total, 'vote')} on a model against itself: "
                f"{at_lines(table.lines[itself], 3)}."
            )
        played &= ~itself[:, None]
    for column in [] if layout.measures or "loser" in layout else layout["result"] or layout["winner"]:
        draft = replace(draft, strengths=strengths(table.columns[column]))
    if counts is None and (played.sum(axis=1) > 1).any():
        findings.note("each set is read as a game of its own.")
    draft = replace(draft.take(np.nonzero(played)[0]), outcomes=scores[played].ravel())
    return draft if counts is None else replace(draft, counts=counts[played].astype(np.int64))


def _tallies(table: Table, layout: Layout, findings: Findings) -> Floats:
    """Each row's wins of side A, wins of side B and draws. A blank beside other totals is none."""
    counts = np.zeros((len(table), 3))
    unfilled = table.blank(layout.outcome_columns)
    for kind, role in enumerate(("wins_a", "wins_b", "draws")):
        for column in layout[role]:
            counts[:, kind] += table.columns[column].map(lambda text: cells.count(text or "0"))
            findings.reject_cells(table, np.isnan(counts[:, kind]) | unfilled, column, cells.EXPECTED_COUNT)
    games = counts.sum(axis=1)
    if counts.max(initial=0) == 1 and np.mean(games == 1) > 0.8:
        findings.reject(table, games > 1, lambda _: "more than one result is marked; keep one")
    return counts


def _bare(results: Floats) -> Floats:
    return np.stack([1 + results, 1 - results], axis=-1) / 2


def _scored(table: Table, layout: Layout, stated: Floats, settings: Settings, findings: Findings) -> Floats:
    """Scores by row, set and side, NaN for a set that does not count."""
    retired = remarked(table, layout, shapes.RETIRED) & layout.says_who_won
    for column in layout.measures:
        retired |= table.columns[column].matches(rf"(.*[\s(])?{shapes.BROKEN_OFF}\)?")
    forgotten = table.blank(layout.measures, also=f"{shapes.MISSING}|[-–—?]") & ~np.isnan(stated) & ~retired
    scores = _scores(table, layout, retired | forgotten, bool(settings.lowest_wins), findings)
    if retired.any():
        high = scores.max(axis=-1)
        usual = np.median(whole) if len(whole := high[~retired[:, None] & ~np.isnan(high)]) else 0
        scores[retired[:, None] & ((high < usual) | (high == scores.min(axis=-1)))] = np.nan
        findings.warn(
            f"{counted(retired.sum(), 'game')} ended in a retirement, so only finished sets count: "
            f"{at_lines(table.lines[retired])}."
        )
    scores = _agreeing(
        -scores if settings.lowest_wins else scores, stated, retired, table, layout, settings, findings
    )
    if settings.lowest_wins:
        scores = _bare(np.sign(scores[..., 0] - scores[..., 1]))
    if forgotten.any():
        scores[forgotten, 0] = _bare(stated[forgotten])
        findings.warn(f"a winner without a score counts as a bare 1:0 in {at_lines(table.lines[forgotten])}.")
    return scores


def _scores(table: Table, layout: Layout, excused: Flags, any_number: bool, findings: Findings) -> Floats:
    def numbers(column: int, optional: np.ndarray | bool = False) -> Floats:
        values = (
            table.columns[column].map(cells.measure) if any_number else cells.scores(table.columns[column])
        )
        values[np.isinf(values)] = np.nan
        expected = "a number" if any_number else cells.EXPECTED_SCORE
        findings.reject_cells(table, np.isnan(values) & ~(excused | optional), column, expected)
        return values

    if "score_a" in layout:
        sets: list[Floats] = []
        for pair in zip(layout["score_a"], layout["score_b"], strict=True):
            unplayed = table.blank(pair, also=shapes.MISSING) & bool(sets)
            sets.append(np.column_stack([numbers(column, unplayed) for column in pair]))
        scores = np.stack(sets, axis=1)
    elif "loser_score" in layout:
        low = numbers(layout["loser_score"][0])
        if "winner_score" in layout:
            high = numbers(layout["winner_score"][0])
        else:
            high = np.full(len(table), float(layout.target or 0))
            findings.reject_cells(table, low >= high, layout["loser_score"][0], f"less than {layout.target}")
        scores = np.column_stack([high, low])[:, None]
    else:
        first, *later = layout["score"] or layout["score_ba"]
        parts = [_sets(table, first, excused, findings)]
        parts += [_sets(table, c, excused | table.blank([c], also=shapes.MISSING), findings) for c in later]
        scores = np.concatenate(parts, axis=1)[..., :: _written_order(layout)]
    return np.where(np.isnan(scores).any(axis=-1, keepdims=True), np.nan, scores)


def _written_order(layout: Layout) -> int:
    """-1 where a score in one cell starts with side B."""
    return 1 if "score" in layout else -1


def _sets(table: Table, column: int, excused: Flags, findings: Findings) -> Floats:
    texts = table.columns[column]
    parsed = [cells.sets(text) for text in texts.texts]
    scores = np.full((len(parsed), max(1, *map(len, parsed)), 2), np.nan)
    for value, pairs in enumerate(parsed):
        scores[value, : len(pairs)] = np.reshape(pairs, (-1, 2))
    unread = np.isnan(scores[texts.codes, 0, 0]) & ~excused
    for form, expected in (
        (r"\d+-\d+-\d+.*|\d+:\d+:00|\d+-\pL{3}", "a score such as 10-7, which a spreadsheet has made a date"),
        (rf"(\D*\d+[-–:]\d+){{{MOST_SETS + 1}}}.*", f"at most {MOST_SETS} sets in one cell"),
        ("(?s).*", "a score such as 10-7"),
    ):
        findings.reject_cells(table, unread & (fits := texts.matches(form)), column, expected)
        unread &= ~fits
    return scores[texts.codes]


def _agreeing(
    scores: Floats,
    stated: Floats,
    retired: Flags,
    table: Table,
    layout: Layout,
    settings: Settings,
    findings: Findings,
) -> Floats:
    """The scores with side A first, checked against any winner that the row names."""
    margins = np.nan_to_num(scores[..., 0] - scores[..., 1])
    held = ~retired & ~np.isnan(scores[:, 0, 0])
    lead = np.sign(np.sign(margins).sum(axis=1)) * held
    one_cell = ("score" in layout or "score_ba" in layout) and "score_a" not in layout
    if "loser_score" in layout:
        flipped = stated < 0
    elif one_cell and (lead * _written_order(layout) >= 0).all() and (lead * stated < 0).any():
        flipped = stated * _written_order(layout) < 0
        findings.note("the better score always comes first, so it is given to the winner.")
    else:
        # "Winner, loser, 7-10" has only one reading.
        flipped = (lead < 0) & (one_cell and "loser" in layout and scores.shape[1] == 1)
    lead = np.where(flipped, -lead, lead)
    against = (lead * stated < 0) | ((stated == 0) & (lead != 0))
    hold_to_winners(table, layout, settings, findings, against, lead * stated > 0)
    level = held & (lead == 0) & (np.abs(stated) == 1) & findings.is_sound(table.lines)
    if scores.shape[1] == 1 and level.any():
        findings.warn(f"a level score beside a winner is read as a draw: {at_lines(table.lines[level])}.")
    return np.where(flipped[:, None, None], scores[..., ::-1], scores)
