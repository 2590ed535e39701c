"""Tables with a row for each two-sided game."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.agreement import agreed, common
from foosrank_pp.games.reading.asides import given_up, passed_over, remarked
from foosrank_pp.games.reading.draft import Draft, bare
from foosrank_pp.games.reading.findings import Findings, are_many, at_lines
from foosrank_pp.games.reading.layout import SIDE_ROLES, Layout, as_setting
from foosrank_pp.games.reading.limits import MOST_SETS
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.reading.verdicts import Witness, leads_of, results_of, verdicts
from foosrank_pp.games.reading.votes import strengths
from foosrank_pp.support.arrays import Flags, Floats, starts_from_sizes
from foosrank_pp.support.errors import InputError, counted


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


def without_byes(table: Table, layout: Layout, settings: Settings, findings: Findings) -> Table:
    """The table without the games against nobody. A "Bye" who has ever won may be somebody."""
    byes = np.zeros(len(table), bool)
    for column in layout.name_columns if layout.side_roles and "names" not in settings.accept else ():
        byes |= table.columns[column].matches(shapes.PLACEHOLDER)
    if not byes.any():
        return table
    own, aside = table.take(byes), Findings(table.name, ["names"])
    roster = Roster([own.columns[column] for column in layout.name_columns], "none", {})
    with suppress(InputError):
        games = read_game_rows(own, layout, roster, settings, aside)
        leads = (games.outcomes - games.outcomes[np.arange(len(games.outcomes)) ^ 1]).repeat(games.side_sizes)
        winners = (roster.players[player] for player in games.members[leads > 0])
        if any(re.fullmatch(shapes.PLACEHOLDER, name, re.IGNORECASE) for name in winners):
            return table
    return passed_over(table, byes, findings, "unplayed game", ", such as a bye")


def read_game_rows(
    table: Table, layout: Layout, roster: Roster, settings: Settings, findings: Findings
) -> Draft:
    """One game for each row, for each of its sets, or for each kind of result that it counts."""
    draft = read_lineups(table, layout, roster, findings)
    counts = None
    if "wins_a" in layout:
        counts = _tallies(table, layout, findings)
        scores = np.where(counts[..., None] > 0, bare(np.array([1.0, -1, 0])), np.nan)
    else:
        scores = _outcomes(table, layout, roster, draft, settings, findings)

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
    for column in [] if layout.measures or "loser" in layout else layout.outcome_columns:
        if (degrees := strengths(table.columns[column], layout.votes)) is not None:
            draft = replace(draft, strengths=degrees)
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
    return counts


def _outcomes(
    table: Table, layout: Layout, roster: Roster, draft: Draft, settings: Settings, findings: Findings
) -> Floats:
    """Scores by row, set and side, NaN for a set that does not count. The fullest column decides."""
    scores, retired = np.full((len(table), 1, 2), np.nan), np.zeros(len(table), bool)
    unscored = table.blank(layout.measures, also=f"{shapes.MISSING}|[-–—?]")
    forfeited = given_up(table, layout, settings.forfeits)
    findings.forfeits, unscored = table.lines[forfeited], unscored | forfeited
    if layout.measures:
        retired = _retired(table, layout)
        unscored &= ~retired
        scores = _scores(
            table, layout, retired | (unscored & layout.says_who_won), bool(settings.lowest_wins), findings
        )
        scores = _finished(scores, retired, table, findings) * (-1 if settings.lowest_wins else 1)
    lead = np.where(retired | np.isnan(scores[:, 0, 0]), np.nan, _lead(scores))
    witnesses = verdicts(table, layout, roster, draft, lead, findings)
    stated = leads_of(common(witnesses, len(table)))
    if layout.measures:
        turned = _written_from_the_winner(lead, stated, layout, scores.shape[1], findings)
        scores[turned], lead[turned] = scores[turned][..., ::-1], -lead[turned]
        # Sets that are level say nothing, since a log may leave the decider out.
        lead[(lead == 0) & (scores.shape[1] > 1)] = np.nan
        if "loser_score" in layout:
            lead[np.isnan(stated) & (lead > 0)] = np.nan
        witnesses.append(Witness(layout.measures, results_of(lead)))
    result = leads_of(agreed(witnesses, table, layout, settings, findings))

    open_ = np.isnan(result) & (unscored | ("loser_score" in layout)) & findings.is_sound(table.lines)
    for column in [own.columns[0] for own in witnesses if own.columns][:1]:
        findings.reject_cells(table, open_, column, "who won, or draw")
    missing = unscored & ~np.isnan(result) & ~forfeited
    if not layout.measures or are_many(count := int(missing.sum()), len(table)) or 2 * count >= len(table):
        if layout.measures:
            findings.note(f"{counted(count, 'game')} have no score, so only who won is used.")
        return bare(np.where(retired, np.nan, result))[:, None]
    alone = as_setting(layout.without_columns(layout.measures).spelled(table))
    findings.reject(table, missing, lambda _: f"a winner has no score; to go by who won alone, give {alone}")
    scores[forfeited, 0] = bare(result[forfeited])
    return bare(np.sign(scores[..., 0] - scores[..., 1])) if settings.lowest_wins else scores


def _lead(scores: Floats) -> Floats:
    """Who took more of a row's sets."""
    return np.asarray(np.sign(np.nansum(np.sign(scores[..., 0] - scores[..., 1]), axis=1)))


def _retired(table: Table, layout: Layout) -> Flags:
    retired = remarked(table, layout, shapes.RETIRED) if layout.says_who_won else np.zeros(len(table), bool)
    for column in layout.measures:
        retired |= table.columns[column].matches(rf"(.*[\s(])?{shapes.BROKEN_OFF}\)?")
    return retired


def _finished(scores: Floats, retired: Flags, table: Table, findings: Findings) -> Floats:
    """Without the sets that a retirement cut short."""
    if retired.any():
        high = scores.max(axis=-1)
        usual = np.median(whole) if len(whole := high[~retired[:, None] & ~np.isnan(high)]) else 0
        scores[retired[:, None] & ((high < usual) | (high == scores.min(axis=-1)))] = np.nan
        findings.warn(
            f"{counted(retired.sum(), 'game')} ended in a retirement, so only finished sets count: "
            f"{at_lines(table.lines[retired])}."
        )
    return scores


def _written_from_the_winner(
    lead: Floats, stated: Floats, layout: Layout, sets: int, findings: Findings
) -> Flags:
    """The rows whose scores must change sides: the other reading that is tried before columns disagree."""
    if "loser_score" in layout:
        return stated < 0
    if "score_a" in layout:
        return np.zeros(len(lead), bool)
    if "loser" in layout:
        # "Winner, loser, 7-10" has only one reading.
        return (lead < 0) & (sets == 1)
    order = _written_order(layout)
    against, low_first = np.count_nonzero(lead * stated < 0), np.count_nonzero(lead * order < 0)
    if against <= 4 * low_first + (len(lead) >= 10) or are_many(low_first, len(lead)):
        return np.zeros(len(lead), bool)
    findings.note("the better score comes first, so it is given to the winner.")
    return stated * order < 0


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
