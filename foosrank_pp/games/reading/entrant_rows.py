"""Tables with a row for each entrant."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import SideMarking
from foosrank_pp.games.reading import cells, shapes
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.sheet import Question, Sheet
from foosrank_pp.games.reading.table import Column, at_lines
from foosrank_pp.games.reading.unfolding import BETWEEN_MATES, BETWEEN_RIVALS
from foosrank_pp.games.reading.verdicts import settle
from foosrank_pp.games.reading.vocabulary import meaning_of
from foosrank_pp.support.arrays import Flags, Floats, Integers, row_of_item, starts_from_sizes, take_rows
from foosrank_pp.support.errors import counted

_RANKED = ("place", "points", "time", "winner")
_EVENTS_TO_JUDGE = 4
_MARKINGS: dict[str, SideMarking] = {"venue": "home", "colour": "colour"}


def read_entrant_rows(sheet: Sheet, roster: Roster) -> Draft:
    """Two-sided games where rows give the scores or results of two sides, and otherwise placings."""
    layout = sheet.layout
    members, sizes = roster.sides(sheet, [layout["player"]])
    sizes = sizes.ravel()
    starts = starts_from_sizes(sizes)
    labels, game = _games(sheet)
    role = _deciding_role(sheet, game)
    ranked = role in _RANKED
    won = _winners(sheet, roster, np.append(members, -1)[starts[:-1]])
    outcomes = _outcomes(sheet, role, game, won)
    if layout.measures and layout.says_who_won:
        merit = -outcomes if ranked else outcomes
        behind = merit < _of_game(merit, game, "max")
        unsung = (won == -1) & ~behind & ~_of_game((won >= 0) | np.isnan(merit), game, "any")
        sources = [layout.measures, layout["result"] or layout["winner"]]
        settle(((won == 1) & behind) | unsung, (won == 1) & ~behind, sources, sheet)
    kept = _without_repeats(sheet, roster, members, row_of_item(starts), game, outcomes)
    if role == "place":
        _doubt_places(sheet, outcomes, game, np.flatnonzero(kept & sheet.sound))
    if not ranked:
        # Half a game is no game.
        spoiled = np.isin(game, game[~sheet.sound]) & sheet.sound
        if sheet.settings.skip_bad_rows:
            sheet.reject(sheet.lines[spoiled], "another row of this game is bad")
        kept &= ~spoiled
    rows = np.flatnonzero(kept & sheet.sound)

    teams = _teams(sheet, role, game, outcomes, rows)
    side = _numbered(game[rows], teams[rows])
    first_row = rows[np.unique(side, return_index=True)[1]]
    order_of_side, marking = (outcomes, None) if ranked else _side_order(sheet)
    # Tied entrants go by name, so that the order of the rows changes nothing.
    tie_break = members[starts[first_row]] if ranked else first_row
    sides = np.lexsort((tie_break, order_of_side[first_row], game[first_row]))
    by_side = rows[np.argsort(np.argsort(sides)[side], kind="stable")]
    _, first, game_sizes = np.unique(game[first_row], return_index=True, return_counts=True)
    opening = first_row[first]

    draft = Draft(
        members=members[take_rows(starts, by_side)[0]],
        rows=np.repeat(by_side, sizes[by_side]),
        side_sizes=np.bincount(side, sizes[rows]).astype(np.int64)[sides],
        outcomes=outcomes[first_row[sides]],
        game_sizes=game_sizes,
        lines=sheet.lines[opening],
        times=None if sheet.times is None else sheet.times[opening],
        events=labels[opening] if ranked else None,
        marking=marking,
    )
    if role in ("points", "time"):
        ranks = pd.Series(draft.outcomes).groupby(game[first_row[sides]]).rank(method="min")
        draft = replace(draft, outcomes=np.where(np.isinf(draft.outcomes), np.inf, ranks))
    if ranked:
        if (game_sizes < 2).any():
            lone = at_lines(draft.lines[game_sizes < 2])
            sheet.warn(f"an event with one entrant compares nobody and is left out: {lone}.")
        return draft.take(np.flatnonzero(game_sizes > 1))

    differs = outcomes[rows] != outcomes[first_row[side]]
    sheet.reject(sheet.lines[rows[differs]], "team mates differ; give each the team's score")
    odd = np.flatnonzero(game_sizes != 2)
    sheet.reject(draft.lines[odd], lambda k: f"this game has {counted(game_sizes[odd[k]], 'side')}, not 2")
    draft = draft.take(np.flatnonzero((game_sizes == 2) & ~np.isin(game[opening], game[rows[differs]])))
    if role == "score" and sheet.settings.lowest_wins:
        draft = draft.who_won()
    if role == "result":
        unfit = draft.outcomes.reshape(-1, 2).sum(axis=1) != 1
        sheet.reject(draft.lines[unfit], "a game needs a winner and a loser, or two draws")
        draft = draft.take(np.flatnonzero(~unfit))
    return draft


def _numbered(*keys: Integers) -> Integers:
    """A number for each combination of keys, in order of first appearance."""
    numbers = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        codes, distinct = pd.factorize(key)
        numbers = pd.factorize(numbers * len(distinct) + codes)[0]
    return numbers


def _of_game(values: np.ndarray, game: Integers, summary: Any) -> np.ndarray:
    """For each row, a summary of its game's values."""
    return pd.Series(values).groupby(game).transform(summary).to_numpy()


def _team_codes(sheet: Sheet) -> Integers:
    """A label that the rows of one team share. A row without a team has its own."""
    team = sheet.layout["team"][0].keys if "team" in sheet.layout else Column.constant("", len(sheet))
    return np.where(team.blank, -1 - np.arange(len(sheet)), team.codes)


def _deciding_role(sheet: Sheet, game: Integers) -> str:
    """The role that orders the entrants. The scores of more than two sides are points."""
    layout = sheet.layout
    role = next(role for role in ("place", "points", "time", "score", "result", "winner") if role in layout)
    if role != "score":
        return role
    sides = _of_game(_team_codes(sheet), game, "nunique")
    sides = sides[np.unique(game, return_index=True)[1]]
    if 2 * np.count_nonzero(sides == 2) >= len(sides):
        return role
    if np.median(sides) > 2 and (sheet.settings.lowest_wins is not None or layout.says_who_won):
        return "points"
    raise Question(
        f"Cannot tell how to read {sheet.name}: most of its games do not have two sides. Name the columns of "
        "the event and the team, or read them as placings.\n"
        "If the lowest score wins, give `lowest_wins=True`.",
        ("If the highest wins:", [layout.recast("score", "points")]),
        otherwise="If the highest wins, give `lowest_wins=False`.",
        after=sheet.outline,
    )


def _winners(sheet: Sheet, roster: Roster, player: Integers) -> Floats:
    """+1, 0 or -1 where a row's verdict, or its winner's name, says that its player won, drew or lost."""
    if not (layout := sheet.layout).says_who_won:
        return np.full(len(sheet), np.nan)
    column = layout.of("result", "winner")[0]
    if "result" in layout:
        return column.map(cells.result)
    if column.mostly(shapes.VERDICT) and not layout.event_per_line:
        return column.map(lambda text: 1 if text.lower() == "x" else cells.result(text or "no"))
    names = [[text, *re.split(f"{BETWEEN_RIVALS}|{BETWEEN_MATES}", text)] for text in column.texts]
    named = [set(map(roster.find, own)) for own in names]
    won = [1 if own in named[cell] else -1 for own, cell in zip(player.tolist(), column.codes, strict=True)]
    return np.where((column.map(cells.result) == 0) & (np.array(won) < 0), 0.0, won)


def _outcomes(sheet: Sheet, role: str, game: Integers, won: Floats) -> Floats:
    """Each row's score or result, or among placings a number that is lowest for the winner."""
    column, sign = (sheet.layout.measures or sheet.layout[role])[0], -1 if sheet.settings.lowest_wins else 1
    if role == "winner":
        outcomes = np.where(_of_game(won, game, "max") < 0, np.nan, 2.0 - (won >= 0) + 0 * won)
        expected = "one of the event's players as its winner"
    elif role == "result":
        outcomes, expected = (won + 1) / 2, "win, draw or loss"
    elif role == "place":
        outcomes, expected = _without_zeros(sheet, column.map(cells.place), game), "a place such as 3, or DNF"
    elif role == "time":
        outcomes, expected = column.map(cells.time_taken), "a time such as 19:49, or DNF"
        sheet.note("the shortest time wins.")
    elif role == "points" or sheet.settings.lowest_wins:
        outcomes, expected = column.map(cells.measure), "a number"
        order = -sign if role == "points" else sign
        outcomes = np.where(np.isinf(outcomes), np.inf if role == "points" else np.nan, order * outcomes)
    else:
        outcomes, expected = cells.scores(column), cells.EXPECTED_SCORE
    sheet.expect(column, expected, np.isnan(outcomes))
    if unplaced := np.count_nonzero(np.isinf(outcomes) & ~column.matches("0?")):
        sheet.note(f"read {counted(unplaced, 'entrant')} without a {role.rstrip('s')} as not finishing.")
    return outcomes


def _without_zeros(sheet: Sheet, places: Floats, game: Integers) -> Floats:
    """Place 0 is no place where the event has a 1, unless every event counts from 0."""
    if not (zero := places == 0).any():
        return places
    zeros, has_first = _of_game(zero, game, "sum"), _of_game(places == 1, game, "any")
    lines = at_lines(sheet.lines[zero])
    if (zeros.all() and np.median(zeros) == 1) or has_first[zero].mean() <= 0.5:
        sheet.note("places count from 0.")
        if not zeros.all() or (has_first.any() and game.max() < _EVENTS_TO_JUDGE):
            doubt = "place 0 could be the best or none; if it means unplaced, empty the cell"
            sheet.doubt("places", sheet.lines[zero], doubt, "makes it the best")
        return places
    sheet.warn(f"place 0 is read as unplaced, since those events have a place 1: {lines}.")
    return np.where(zero, np.inf, places)


def _doubt_places(sheet: Sheet, places: Floats, game: Integers, at: Integers) -> None:
    """Where events run from first place down as a rule, one that does not has a slip in it."""
    whole = ~np.isin(game, game[~sheet.sound])[at]
    places, game = places[at], game[at]
    best, size = -_of_game(-places, game, "max"), _of_game(np.ones(len(at)), game, "sum")
    ahead = pd.Series(places).groupby(game).rank(method="min").to_numpy()
    has_gap = _of_game(np.isfinite(places) & (places > ahead), game, "any")
    odd, events = len(np.unique(game[has_gap])), len(np.unique(game))
    if odd > max(1, events / 10) or events < 3:
        return
    blank = has_gap & sheet.layout["place"][0].matches(f"|{shapes.MISSING}")[at]
    explained = _of_game(np.isinf(places), game, "any")
    for doubtful, doubt in (
        (blank, "the place is blank, and a place of this event is missing"),
        (~explained & (best > 1) & (places == best), "this event has no first place"),
        (~explained & (best <= 1) & (places > 2 * size) & (places > 9), "the place is beyond the field"),
    ):
        sheet.doubt("places", sheet.lines[at[doubtful & whole]], doubt)


def _games(sheet: Sheet) -> tuple[np.ndarray, Integers]:
    """Each row's event, by name and by number. A name that returns on another day is another event."""
    layout = sheet.layout
    if events := layout["event"]:
        names = Column.joined(events)
        labels, keys = names.map(str, object), [column.keys.codes for column in events]
        if not layout.event_per_line:
            sheet.expect(events[0], "the event's name (`fill_down=True` repeats the one above)", names.blank)
        if sheet.times is not None:
            keys.append(sheet.times.astype("datetime64[D]").astype(np.int64))
    elif sheet.times is not None:
        labels = np.datetime_as_string(sheet.times, "auto").astype(object)
        keys = [sheet.times.astype(np.int64)]
    else:
        keys = [sheet.lines if layout.event_per_line else np.zeros(len(sheet), np.int64)]
        labels = (_numbered(*keys) + 1).astype(str).astype(object)
    if layout.event_per_line:
        return labels, _numbered(sheet.lines)
    if not events:
        together = "all rows" if sheet.times is None else "rows with the same date and time"
        sheet.note(f"no column names the event, so {together} are read as one.")
    return labels, _numbered(*keys)


def _without_repeats(
    sheet: Sheet, roster: Roster, members: Integers, row_of_member: Integers, game: Integers, outcomes: Floats
) -> Flags:
    """The rows that bring a new player to their event. An exact copy may be dropped; any other is bad."""
    kept = np.ones(len(sheet), bool)
    if len(repeats := np.flatnonzero(roster.repeats(members, game[row_of_member]))) == 0:
        return kept
    entries = {"game": game[row_of_member], "player": members, "outcome": outcomes[row_of_member]}
    rows, is_copy = row_of_member[repeats], pd.DataFrame(entries).duplicated().to_numpy()[repeats]
    if sheet.settings.drop_duplicates and is_copy.any():
        kept[rows[is_copy]] = False
        sheet.warn(f"dropped {counted((~kept).sum(), 'repeated row')}: {at_lines(sheet.lines[~kept])}.")
        repeats, rows, is_copy = repeats[~is_copy], rows[~is_copy], is_copy[~is_copy]

    def explain(k: int) -> str:
        name = roster.players[members[repeats[k]]]
        remedy = "`drop_duplicates=True` leaves out exact copies" if is_copy[k] else "correct the name"
        return f"{name} is named twice in one event; {remedy}, or give each round its own event name"

    sheet.reject(sheet.lines[rows], explain)
    return kept


def _teams(sheet: Sheet, role: str, game: Integers, outcomes: Floats, rows: Integers) -> Integers:
    """A label that the rows of one side share within their game."""
    teams = _team_codes(sheet)
    if "team" not in sheet.layout:
        # Without teams, the winners are one side and the losers the other.
        return np.where(outcomes == 0.5, teams, outcomes == 1) if role == "result" else teams
    if role in _RANKED and len(rows):
        sides = _numbered(game[rows], teams[rows])
        if _numbered(sides, pd.factorize(outcomes[rows])[0]).max() > sides.max():
            sheet.note(f"members of one {sheet.layout['team'][0].label} finish apart, so each is an entrant.")
            return np.arange(len(sheet))
    return teams


def _side_order(sheet: Sheet) -> tuple[Floats, SideMarking | None]:
    """Labels such as A and B, or home and away, put the sides in order; otherwise the rows do."""
    for column in sheet.layout["team"]:
        meanings = list(map(meaning_of, column.texts))
        if all(meaning.known and meaning.tags for meaning in meanings):
            tags = {meaning.tags[0] for meaning in meanings}
            if len(tags) == 2 and len(families := {family for family, _ in tags}) == 1:
                return column.map(lambda text: meaning_of(text).tags[0][1]), _MARKINGS.get(families.pop())
    return np.zeros(len(sheet)), None
