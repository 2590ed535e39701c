"""Tables with a row for each entrant."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import SideMarking
from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.agreement import settle
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.findings import Answer, Findings, Question, at_lines
from foosrank_pp.games.reading.layout import Layout, columns_found
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.games.reading.unfolding import BETWEEN_MATES, BETWEEN_RIVALS
from foosrank_pp.games.reading.vocabulary import meaning_of
from foosrank_pp.support.arrays import Flags, Floats, Integers, starts_from_sizes, take_rows
from foosrank_pp.support.errors import counted

_RANKED = ("place", "points", "time", "winner")
_EVENTS_TO_JUDGE = 4
_MARKINGS: dict[str, SideMarking] = {"venue": "home", "colour": "colour"}


def read_entrant_rows(
    table: Table, layout: Layout, roster: Roster, settings: Settings, findings: Findings
) -> Draft:
    """Two-sided games where rows give the scores or results of two sides, and otherwise placings."""
    members, sizes = roster.sides(table, [layout["player"]], findings)
    sizes = sizes.ravel()
    labels, game = _games(table, layout, findings)
    role = _deciding_role(table, layout, game, settings)
    ranked = role in _RANKED
    won = _winners(table, layout, roster, np.append(members, -1)[starts_from_sizes(sizes)[:-1]])
    outcomes = _outcomes(table, layout, role, game, won, settings, findings)
    if layout.measures and layout.says_who_won:
        merit = -outcomes if ranked else outcomes
        behind = merit < _of_game(merit, game, "max")
        unsung = (won == -1) & ~behind & ~_of_game((won >= 0) | np.isnan(merit), game, "any")
        sources = [layout.measures, layout["result"] or layout["winner"]]
        against = ((won == 1) & behind) | unsung
        settle(against, (won == 1) & ~behind, sources, table, layout, settings, findings)
    kept = _without_repeats(table, roster, members, sizes, game, outcomes, settings, findings)
    if role == "place":
        _doubt_places(table, layout, outcomes, game, kept & findings.is_sound(table.lines), findings)
    if not ranked:
        # Half a game is no game.
        spoiled = np.isin(game, game[~findings.is_sound(table.lines)]) & findings.is_sound(table.lines)
        if settings.skip_bad_rows:
            findings.reject(table, spoiled, lambda _: "another row of this game is bad")
        kept &= ~spoiled
    rows = np.flatnonzero(kept & findings.is_sound(table.lines))

    teams = _teams(table, layout, role, game, outcomes, rows, findings)
    side = _numbered(game[rows], teams[rows])
    first_row = rows[np.unique(side, return_index=True)[1]]
    order_of_side, marking = (outcomes, None) if ranked else _side_order(table, layout)
    # Tied entrants go by name, so that the order of the rows changes nothing.
    tie_break = members[starts_from_sizes(sizes)[first_row]] if ranked else first_row
    sides = np.lexsort((tie_break, order_of_side[first_row], game[first_row]))
    by_side = rows[np.argsort(np.argsort(sides)[side], kind="stable")]
    _, first, game_sizes = np.unique(game[first_row], return_index=True, return_counts=True)
    opening = first_row[first]

    draft = Draft(
        members=members[take_rows(starts_from_sizes(sizes), by_side)[0]],
        rows=np.repeat(by_side, sizes[by_side]),
        side_sizes=np.bincount(side, sizes[rows]).astype(np.int64)[sides],
        outcomes=outcomes[first_row[sides]],
        game_sizes=game_sizes,
        lines=table.lines[opening],
        times=None if table.times is None else table.times[opening],
        events=labels[opening] if ranked else None,
        marking=marking,
    )
    if role in ("points", "time"):
        ranks = pd.Series(draft.outcomes).groupby(game[first_row[sides]]).rank(method="min")
        draft = replace(draft, outcomes=np.where(np.isinf(draft.outcomes), np.inf, ranks))
    if ranked:
        if (game_sizes < 2).any():
            lone = at_lines(draft.lines[game_sizes < 2])
            findings.warn(f"an event with one entrant compares nobody and is left out: {lone}.")
        return draft.take(np.flatnonzero(game_sizes > 1))

    differs = outcomes[rows] != outcomes[first_row[side]]
    findings.reject_lines(
        table.lines[rows[differs]], lambda _: "team mates differ; give each the team's score"
    )
    odd = np.flatnonzero(game_sizes != 2)
    findings.reject_lines(
        draft.lines[odd], lambda k: f"this game has {counted(game_sizes[odd[k]], 'side')}, not 2"
    )
    draft = draft.take(np.flatnonzero((game_sizes == 2) & ~np.isin(game[opening], game[rows[differs]])))
    if role == "score" and settings.lowest_wins:
        draft = draft.who_won()
    if role == "result":
        unfit = draft.outcomes.reshape(-1, 2).sum(axis=1) != 1
        findings.reject_lines(draft.lines[unfit], lambda _: "a game needs a winner and a loser, or two draws")
        draft = draft.take(np.flatnonzero(~unfit))
    return draft


def _numbered(*keys: Integers) -> Integers:
    """A number for each combination of keys, in order of first appearance."""
    numbers = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        codes, distinct = pd.factorize(key)
        numbers = pd.factorize(numbers * len(distinct) + codes)[0]
    return numbers


def _keys(column: Column) -> Column:
    return column.rewritten([name_key(text) for text in column.texts])


def _of_game(
    values: np.ndarray, game: Integers, summary: Literal["max", "sum", "any", "nunique"]
) -> np.ndarray:
    """For each row, a summary of its game's values."""
    return pd.Series(values).groupby(game).transform(summary).to_numpy()


def _deciding_role(table: Table, layout: Layout, game: Integers, settings: Settings) -> str:
    """The role that orders the entrants. The scores of more than two sides are points."""
    role = next(role for role in ("place", "points", "time", "score", "result", "winner") if role in layout)
    if role != "score":
        return role
    team = _keys(table.columns[layout["team"][0]]) if "team" in layout else Column.constant("", len(table))
    sides = _of_game(np.where(team.blank, -1 - np.arange(len(table)), team.codes), game, "nunique")
    sides = sides[np.unique(game, return_index=True)[1]]
    if 2 * np.count_nonzero(sides == 2) >= len(sides):
        return role
    if np.median(sides) > 2 and (settings.lowest_wins is not None or layout.says_who_won):
        return "points"
    as_points = Layout({**layout.without("score").roles, "points": layout["score"]})
    raise Question(
        f"Cannot tell how to read {table.name}: most of its games do not have two sides. Name the columns of "
        "the event and the team, or read them as placings.\n"
        "If the lowest score wins, give `lowest_wins=True`.",
        [Answer("If the highest wins:", [as_points.spelled(table)])],
        "If the highest wins, give `lowest_wins=False`.",
        columns_found(table),
    )


def _winners(table: Table, layout: Layout, roster: Roster, player: Integers) -> Floats:
    """+1, 0 or -1 where a row's verdict, or its winner's name, says that its player won, drew or lost."""
    if not layout.says_who_won:
        return np.full(len(table), np.nan)
    column = table.columns[(layout["result"] or layout["winner"])[0]]
    if "winner" not in layout or "result" in layout:
        return column.map(cells.result)
    if column.mostly(shapes.VERDICT) and not layout.event_per_line:
        return column.map(lambda text: 1 if text.lower() == "x" else cells.result(text or "no"))
    names = [[text, *re.split(f"{BETWEEN_RIVALS}|{BETWEEN_MATES}", text)] for text in column.texts]
    named = [set(map(roster.find, own)) for own in names]
    won = [1 if own in named[cell] else -1 for own, cell in zip(player.tolist(), column.codes, strict=True)]
    return np.where((column.map(cells.result) == 0) & (np.array(won) < 0), 0.0, won)


def _outcomes(
    table: Table,
    layout: Layout,
    role: str,
    game: Integers,
    won: Floats,
    settings: Settings,
    findings: Findings,
) -> Floats:
    """Each row's score or result, or among placings a number that is lowest for the winner."""
    position = (layout.measures or layout[role])[0]
    column, sign = table.columns[position], -1 if settings.lowest_wins else 1
    if role == "winner":
        outcomes = np.where(_of_game(won, game, "max") < 0, np.nan, 2.0 - (won >= 0) + 0 * won)
        expected = "one of the event's players as its winner"
    elif role == "result":
        outcomes, expected = (won + 1) / 2, "win, draw or loss"
    elif role == "place":
        outcomes, expected = (
            _without_zeros(table, column.map(cells.place), game, findings),
            "a place such as 3, or DNF",
        )
    elif role == "time":
        outcomes, expected = column.map(cells.time_taken), "a time such as 19:49, or DNF"
        findings.note("the shortest time wins.")
    elif role == "points" or settings.lowest_wins:
        outcomes, expected = column.map(cells.measure), "a number"
        order = -sign if role == "points" else sign
        outcomes = np.where(np.isinf(outcomes), np.inf if role == "points" else np.nan, order * outcomes)
    else:
        outcomes, expected = cells.scores(column), cells.EXPECTED_SCORE
    findings.reject_cells(table, np.isnan(outcomes), position, expected)
    if unplaced := np.count_nonzero(np.isinf(outcomes) & ~column.matches("0?")):
        findings.note(f"read {counted(unplaced, 'entrant')} without a {role.rstrip('s')} as not finishing.")
    return outcomes


def _without_zeros(table: Table, places: Floats, game: Integers, findings: Findings) -> Floats:
    """Place 0 is no place where the event has a 1, unless every event counts from 0."""
    if not (zero := places == 0).any():
        return places
    zeros, has_first = _of_game(zero, game, "sum"), _of_game(places == 1, game, "any")
    lines = at_lines(table.lines[zero])
    if (zeros.all() and np.median(zeros) == 1) or has_first[zero].mean() <= 0.5:
        findings.note("places count from 0.")
        if not zeros.all() or (has_first.any() and game.max() < _EVENTS_TO_JUDGE):
            doubt = "place 0 could be the best or none; if it means unplaced, empty the cell"
            findings.doubt("places", table.lines[zero], lambda _: doubt, "makes it the best")
        return places
    findings.warn(f"place 0 is read as unplaced, since those events have a place 1: {lines}.")
    return np.where(zero, np.inf, places)


def _doubt_places(
    table: Table, layout: Layout, places: Floats, game: Integers, rows: Flags, findings: Findings
) -> None:
    """Where events run from first place down as a rule, one that does not has a slip in it."""
    column, at = table.columns[layout["place"][0]], np.flatnonzero(rows)
    whole = ~np.isin(game, game[~findings.is_sound(table.lines)])[at]
    places, game = places[at], game[at]
    best, size = -_of_game(-places, game, "max"), _of_game(np.ones(len(at)), game, "sum")
    ahead = pd.Series(places).groupby(game).rank(method="min").to_numpy()
    beyond = np.isfinite(places) & (places > ahead)
    has_gap = _of_game(beyond, game, "any")
    odd, events = len(np.unique(game[has_gap])), len(np.unique(game))
    if odd > max(1, events / 10) or events < 3:
        return
    blank = has_gap & column.matches(f"|{shapes.MISSING}")[at]
    explained = _of_game(np.isinf(places), game, "any")
    for doubtful, doubt in (
        (blank, "the place is blank, and a place of this event is missing"),
        (~explained & (best > 1) & (places == best), "this event has no first place"),
        (
            ~explained & (best <= 1) & (places > 2 * size) & (places > 9),
            "the place is beyond the field",
        ),
    ):
        findings.doubt("places", table.lines[at[doubtful & whole]], ([doubt] * 3).__getitem__)


def _games(table: Table, layout: Layout, findings: Findings) -> tuple[np.ndarray, Integers]:
    """Each row's event, by name and by number. A name that returns on another day is another event."""
    events = [table.columns[column] for column in layout["event"]]
    if events:
        names = Column.joined(events)
        labels, keys = names.map(str, object), [_keys(column).codes for column in events]
        if not layout.event_per_line:
            expected = "the event's name (`fill_down=True` repeats the one above)"
            findings.reject_cells(table, names.blank, layout["event"][0], expected)
        if table.times is not None:
            keys.append(table.times.astype("datetime64[D]").astype(np.int64))
    elif table.times is not None:
        labels = np.datetime_as_string(table.times, "auto").astype(object)
        keys = [table.times.astype(np.int64)]
    else:
        keys = [table.lines if layout.event_per_line else np.zeros(len(table), np.int64)]
        labels = (_numbered(*keys) + 1).astype(str).astype(object)
    if layout.event_per_line:
        return labels, _numbered(table.lines)
    if not events:
        together = "all rows" if table.times is None else "rows with the same date and time"
        findings.note(f"no column names the event, so {together} are read as one.")
    return labels, _numbered(*keys)


def _without_repeats(
    table: Table,
    roster: Roster,
    members: Integers,
    sizes: Integers,
    game: Integers,
    outcomes: Floats,
    settings: Settings,
    findings: Findings,
) -> Flags:
    """The rows that bring a new player to their event. An exact copy may be dropped; any other is bad."""
    row_of_member = np.repeat(np.arange(len(table)), sizes)
    repeats = np.flatnonzero(roster.repeats(members, game[row_of_member]))
    kept = np.ones(len(table), bool)
    if len(repeats) == 0:
        return kept
    rows = row_of_member[repeats]
    entries = pd.DataFrame(
        {"game": game[row_of_member], "player": members, "outcome": outcomes[row_of_member]}
    )
    is_copy = entries.duplicated().to_numpy()[repeats]
    if settings.drop_duplicates and is_copy.any():
        kept[rows[is_copy]] = False
        findings.warn(
            f"dropped {counted(int((~kept).sum()), 'repeated row')}: {at_lines(table.lines[~kept])}."
        )
        repeats, rows, is_copy = repeats[~is_copy], rows[~is_copy], is_copy[~is_copy]

    def explain(k: int) -> str:
        name = roster.players[members[repeats[k]]]
        remedy = "`drop_duplicates=True` leaves out exact copies" if is_copy[k] else "correct the name"
        return f"{name} is named twice in one event; {remedy}, or give each round its own event name"

    findings.reject_lines(table.lines[rows], explain)
    return kept


def _teams(
    table: Table,
    layout: Layout,
    role: str,
    game: Integers,
    outcomes: Floats,
    rows: Integers,
    findings: Findings,
) -> Integers:
    """A label that the rows of one side share within their game."""
    alone = -1 - np.arange(len(table))
    if "team" not in layout:
        # Without teams, the winners are one side and the losers the other.
        if role == "result":
            return np.where(outcomes == 0.5, alone, outcomes == 1)
        return alone
    column = table.columns[layout["team"][0]]
    teams = np.where(column.blank, alone, _keys(column).codes)
    if role in _RANKED and len(rows):
        sides = _numbered(game[rows], teams[rows])
        if _numbered(sides, pd.factorize(outcomes[rows])[0]).max() > sides.max():
            findings.note(
                f"members of one {table.header(layout['team'][0])} finish apart, so each is an entrant."
            )
            return alone
    return teams


def _side_order(table: Table, layout: Layout) -> tuple[Floats, SideMarking | None]:
    """Labels such as A and B, or home and away, put the sides in order; otherwise the rows do."""
    if "team" in layout:
        column = table.columns[layout["team"][0]]
        tags = {text: meaning_of(text).tags[:1] for text in column.texts if meaning_of(text).known}
        distinct = {tag for own in tags.values() for tag in own}
        families = {family for family, _ in distinct}
        if (
            len(tags) == len(column.texts)
            and all(tags.values())
            and len(distinct) == 2
            and len(families) == 1
        ):
            return column.map(lambda text: tags[text][0][1]), _MARKINGS.get(families.pop())
    return np.zeros(len(table)), None
