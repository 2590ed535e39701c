"""Tables with a row for each event, as tables with a row for each entrant."""

import re
from functools import partial

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.limits import require_shape
from foosrank_pp.games.reading.other_columns import other_columns
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import Column

BETWEEN_RIVALS = r"[,;|\n]|\s(?:and|vs?\.?)\s"
BETWEEN_MATES = "[&+/]"


def unfold(sheet: Sheet) -> None:
    """Each entrant keeps the line of its event. Any other table stays as it is."""
    layout, role, constant = sheet.layout, "place", partial(Column.constant, rows=len(sheet))
    # Each seat has its players, their results, and the column that tells whether it is taken.
    if len(layout.places) > 1:
        # Columns for one place hold tied entrants; a team shares a cell.
        seats = [(own, constant(str(place)), own) for place, named in layout.places.items() for own in named]
    elif len(layout["place_of"]) > 1:
        seats = [(constant(own.label), own, own) for own in layout["place_of"]]
    elif layout.is_wide:
        role = "place" if "place" in layout else "points"
        seats = list(zip(layout["player"], layout[role], layout["player"], strict=True))
    elif listed := _listed_players(sheet):
        role, seats = "winner", [(names, layout["winner"][0], names) for names in listed]
    else:
        return
    players, results, filled = zip(*seats, strict=True)
    rows, seat = np.nonzero(np.column_stack([~column.matches("[-–—]*") for column in filled]))
    stacked = [Column.stacked(own).take(seat * len(sheet) + rows) for own in (players, results)]
    carried = sorted({*layout["event"], *other_columns(sheet).values()}, key=lambda own: own.position)
    sheet.columns, sheet.lines = (*stacked, *(own.take(rows) for own in carried)), sheet.lines[rows]
    sheet.times, sheet.widths = None if sheet.times is None else sheet.times[rows], None
    sheet.set_headers(["player", role, *(own.label for own in carried)])
    shared = {r: [sheet.columns[2 + carried.index(own)] for own in layout[r]] for r in ("event", "count")}
    sheet.layout = Layout(
        {"player": [sheet.columns[0]], role: [sheet.columns[1]], **shared}, event_per_line=True
    )


def _listed_players(sheet: Sheet) -> list[Column]:
    """A column for each seat, where a row lists who played and names who won."""
    if (layout := sheet.layout).sides or layout.measures or "winner" not in layout:
        return []
    winner, seats = layout["winner"][0], layout["player"]
    whole = winner.map(name_key, object)
    first = winner.map(lambda text: name_key(re.split(f"{BETWEEN_RIVALS}|{BETWEEN_MATES}", text)[0]), object)

    def seated(seat: Column) -> bool:
        names = seat.map(name_key, object)
        return bool((((names == whole) | (names == first)) & ~seat.blank).any())

    if len(seats) == 1:
        (cells,) = seats
        if winner.mostly(shapes.VERDICT) or seated(cells) or sheet.settings.team_separator == "none":
            return []
        between = BETWEEN_RIVALS if re.search(BETWEEN_RIVALS, "".join(cells.sample)) else BETWEEN_MATES
        lists = [re.split(between, text) for text in cells.texts]
        require_shape(sheet.name, len(sheet), most := max(map(len, lists), default=1))
        seats = [cells.rewritten([own[k] if k < len(own) else "" for own in lists]) for k in range(most)]
    # The list may be of the losers alone.
    return seats if any(map(seated, seats)) or not len(sheet) else [winner, *seats]
