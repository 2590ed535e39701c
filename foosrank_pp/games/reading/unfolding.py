"""Tables with a row for each event, as tables with a row for each entrant."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.limits import require_shape
from foosrank_pp.games.reading.other_columns import other_columns
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import Column, Table

BETWEEN_RIVALS = r"[,;|\n]|\s(?:and|vs?\.?)\s"
BETWEEN_MATES = "[&+/]"


def unfolded(table: Table, layout: Layout, separator: str | None) -> tuple[Table, Layout]:
    """Each entrant keeps the line of its event. Any other table comes back as it is."""
    constant = partial(Column.constant, rows=len(table))
    column, role = table.columns, "place"
    if len(layout.places) > 1:
        # Columns for one place hold tied entrants; a team shares a cell.
        seats = [
            (column[c], constant(str(place)), column[c])
            for place, named in layout.places.items()
            for c in named
        ]
    elif len(layout["place_of"]) > 1:
        seats = [(constant(table.header(c)), column[c], column[c]) for c in layout["place_of"]]
    elif layout.is_wide:
        role = "place" if "place" in layout else "points"
        seats = [
            (column[c], column[p], column[c]) for c, p in zip(layout["player"], layout[role], strict=True)
        ]
    elif listed := _listed_players(table, layout, separator):
        role, seats = "winner", [(names, column[layout["winner"][0]], names) for names in listed]
    else:
        return table, layout
    taken = np.column_stack([~filled.matches("[-–—]*") for _, _, filled in seats])
    rows, seat = np.nonzero(taken)

    def stacked(parts: Iterable[Column]) -> Column:
        return Column.stacked(list(parts)).take(seat * len(table) + rows)

    shared = {role: layout[role] for role in ("event", "count")}
    others = other_columns(table, layout)
    carried = sorted({*layout["event"], *(c for c, cells in enumerate(column) if cells in others.values())})
    columns = (
        stacked(players for players, _, _ in seats),
        stacked(places for _, places, _ in seats),
        *(column[c].take(rows) for c in carried),
    )
    headers = ("player", role, *map(table.header, carried))
    times = None if table.times is None else table.times[rows]
    roles = {"player": [0], role: [1]} | {r: [2 + carried.index(c) for c in own] for r, own in shared.items()}
    return Table(table.name, columns, table.lines[rows], headers, times=times), Layout(
        roles, event_per_line=True
    )


def _listed_players(table: Table, layout: Layout, separator: str | None) -> list[Column]:
    """A column for each seat, where a row lists who played and names who won."""
    if layout.side_roles or layout.measures or "winner" not in layout:
        return []
    winner, seats = table.columns[layout["winner"][0]], [table.columns[c] for c in layout["player"]]

    whole = winner.map(name_key, object)
    first = winner.map(lambda text: name_key(re.split(f"{BETWEEN_RIVALS}|{BETWEEN_MATES}", text)[0]), object)

    def seated(seat: Column) -> bool:
        names = seat.map(name_key, object)
        return bool((((names == whole) | (names == first)) & ~seat.blank).any())

    if len(seats) == 1:
        (cells,) = seats
        if winner.mostly(shapes.VERDICT) or seated(cells) or separator == "none":
            return []
        between = BETWEEN_RIVALS if re.search(BETWEEN_RIVALS, "".join(cells.sample)) else BETWEEN_MATES
        lists = [re.split(between, text) for text in cells.texts]
        require_shape(table.name, len(table), most := max(map(len, lists), default=1))
        seats = [cells.rewritten([own[k] if k < len(own) else "" for own in lists]) for k in range(most)]
    # The list may be of the losers alone.
    return seats if any(map(seated, seats)) or not len(table) else [winner, *seats]
