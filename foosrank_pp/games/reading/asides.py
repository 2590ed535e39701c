"""Setting aside the rows that hold no game, or none that is wanted."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.game_rows import given_up, read_game_rows, remarked
from foosrank_pp.games.reading.layout import OUTCOME_ROLES
from foosrank_pp.games.reading.options import Where
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import Column, at_lines, cell_text, quoted
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import InputError, counted, listing

_TOTAL = r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|итого|合计)( \pL+)?:?"


def _pass_over(sheet: Sheet, aside: Flags, noun: str, reason: str = "") -> None:
    """Drop these rows with a warning. A bad row stays, to be reported."""
    if (aside := aside & sheet.sound).any():
        sheet.warn(f"passed over {counted(aside.sum(), noun)}{reason}: {at_lines(sheet.lines[aside])}.")
    sheet.keep(~aside)


def drop_asides(sheet: Sheet) -> None:
    """Repeated headers, totals, comments and rows that have neither names nor results."""
    layout, named = sheet.layout, sheet.layout.names or sheet.layout["place_of"]
    outcomes = layout.of(*OUTCOME_ROLES, "place", "points", "time")
    aside = sheet.blank([*named, *outcomes])
    if (incomplete := np.any([column.blank for column in layout.used], axis=0)).any():
        part = sheet.take(np.asarray(incomplete))
        filled, first = sum((~column.blank).astype(int) for column in part.columns), part.columns[0]
        # A lone cell is a remark, except among placings, where it may be a player who did not finish.
        lone = (filled == 1) & (bool(layout.sides and outcomes) | first.matches("#.*"))
        nameless = part.blank((part.columns[column.position] for column in named), also=_TOTAL)
        aside[incomplete] |= (
            lone | first.matches(r"(#|//)\s.*") | (nameless & part.marked(part.columns, _TOTAL))
        )
    if sheet.headers:
        aside |= np.all([column.equals(column.header) for column in layout.used], axis=0)
    _pass_over(sheet, aside, "row", " without a game, such as a total")


def keep_fixtures(sheet: Sheet) -> None:
    """The games still to come, or all if none is; or else the results so far."""
    if sheet.settings.results_so_far:
        sheet.keep(~sheet.blank(sheet.layout.outcomes, also=shapes.UNPLAYED))
    elif (to_come := sheet.blank(sheet.layout.outcomes, also=shapes.TO_COME)).any() and not to_come.all():
        sheet.note(f"left out {counted((~to_come).sum(), 'game')} already played or cancelled.")
        sheet.keep(to_come)


def drop_byes(sheet: Sheet) -> None:
    """The games against nobody. A "Bye" who has ever won may be somebody."""
    byes = sheet.marked(sheet.layout.names, shapes.PLACEHOLDER)
    if not (sheet.layout.sides and byes.any()) or "names" in sheet.settings.accept:
        return
    trial = replace(
        sheet.take(byes), settings=replace(sheet.settings, accept=["names"]), bad_lines=sheet.lines[:0]
    )
    roster = Roster(trial.layout.names, "none", {})
    with suppress(InputError):
        games = read_game_rows(trial, roster)
        won = games.outcomes > games.outcomes.reshape(-1, 2)[:, ::-1].ravel()
        winners = (roster.players[player] for player in games.members[won.repeat(games.side_sizes)])
        if any(re.fullmatch(shapes.PLACEHOLDER, name, re.IGNORECASE) for name in winners):
            return
    _pass_over(sheet, byes, "unplayed game", ", such as a bye")


def drop_unplayed(sheet: Sheet) -> None:
    """The games that were called off, or that have no result and lie after all that have."""
    layout, outcomes, scores = sheet.layout, sheet.layout.outcomes, sheet.layout.measures
    if not layout.sides or not (scores if "loser" in layout else outcomes):
        return
    blank = sheet.blank(outcomes)
    aside = sheet.blank(scores or outcomes, also=shapes.UNPLAYED) & ~sheet.blank(scores or outcomes)
    if scores:
        aside |= sheet.blank(scores, also=shapes.MISSING) & remarked(sheet, shapes.WALKOVER)
    if scores and "loser" not in layout:
        aside |= ~blank & sheet.blank(outcomes, also=f"{shapes.UNPLAYED}|{shapes.MISSING}")
    aside &= ~given_up(sheet)
    if (played := ~blank & ~aside & sheet.sound).any():
        if sheet.times is not None and "loser" not in layout:
            aside |= blank & (sheet.times > sheet.times[played].max())
        _pass_over(sheet, aside, "unplayed game")


def drop_uncounted(sheet: Sheet) -> None:
    counts = sheet.layout["count"] or sheet.layout.of("wins_a", "wins_b", "draws")
    if (none := sheet.blank(counts, also=r"0(\.0+)?") & ~sheet.blank(counts)).any():
        sheet.note(f"no game is counted in {at_lines(sheet.lines[none])}.")
        sheet.keep(~none)


def chosen_rows(sheet: Sheet) -> Flags:
    """The rows that have, in every column that `where` names, one of the values given for it."""
    wanted: dict[Column, list[str]] = {}
    for item in _conditions(sheet.settings.where or ()):
        label, equals, value = item.partition("=")
        if not equals:
            raise InputError(f"`where` is {quoted(item)}. Write COLUMN=VALUE, as in game=pool.")
        wanted.setdefault(sheet.called(label.strip(), "where")[0], []).append(value)
    chosen = np.ones(len(sheet), bool)
    for column, values in wanted.items():
        keys = column.keys
        for value in values:
            if name_key(value) not in keys.texts:
                raise InputError(
                    f"{sheet.name} has no {quoted(value)} in column {column.label}. "
                    f"Give `where` one of {listing(map(quoted, column.texts), len(column.texts), 20)}."
                )
        chosen &= np.any([keys.equals(name_key(value)) for value in values], axis=0)
    if not chosen.any():
        raise InputError(f"No row of {sheet.name} meets every `where`. Leave one out.")
    return chosen


def _conditions(where: Where) -> Sequence[str]:
    if not isinstance(where, Mapping):
        return [where] if isinstance(where, str) else where
    listed = {name: own if isinstance(own, list | tuple | set) else [own] for name, own in where.items()}
    return [f"{name}={cell_text(value)}" for name, values in listed.items() for value in values]
