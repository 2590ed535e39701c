"""Games that are still to be played."""

from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER, Games
from foosrank_pp.games.reading.aliases import read_aliases
from foosrank_pp.games.reading.game_rows import read_lineups, with_venues
from foosrank_pp.games.reading.options import ReadOptions
from foosrank_pp.games.reading.other_columns import other_columns, typed
from foosrank_pp.games.reading.preparing import prepare
from foosrank_pp.games.reading.reader import log_of
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.shapes import TO_COME
from foosrank_pp.games.reading.sheet import Sheet, remarks, settle_bad_rows
from foosrank_pp.games.reading.sources import Source, tables_of
from foosrank_pp.support.errors import InputError


def read_fixtures(source: Source, **options: Any) -> pd.DataFrame:
    """Read two-sided games that have no result yet. The options are those of `read`.

    Of a log with both played and unplayed games, this gives the unplayed; of one in which all were played,
    every row, with a warning. The frame has the file's order and the columns ``side_a``, ``side_b``, ``date``
    and ``neutral`` if given, ``line``, and the file's others. Its `attrs` hold the ``file``, ``marking``,
    ``notes`` and ``warnings``, and whether all were ``played``.
    """
    settings = ReadOptions(**options, fixtures=True)
    sheets = prepare(tables_of(source, settings.encoding), settings)
    frames = [_frame(sheet) for sheet in sheets]
    settle_bad_rows(sheets, settings)
    fixtures = pd.concat(frames, ignore_index=True)
    if fixtures.empty:
        raise InputError(f"{sheets[0].name} holds no fixtures. Give a row for each game to be played.")
    notes, warnings = remarks(sheets)
    warnings[:0] = [text for frame in frames for text in frame.attrs.get("warnings", ())]
    fixtures.attrs = frames[0].attrs | {"notes": tuple(notes), "warnings": tuple(warnings)}
    return fixtures


def read_results_so_far(source: Source, **options: Any) -> Games | None:
    """The played games of a fixture list, wherever the unplayed stand among them."""
    settings = ReadOptions(**options, fixtures=True, results_so_far=True)
    sheets = list(filter(len, prepare(tables_of(source, settings.encoding), settings)))
    log = log_of(sheets, settings).expanded() if sheets else None
    return log if isinstance(log, Games) else None


def _frame(sheet: Sheet) -> pd.DataFrame:
    if len(sheet) == 0:
        return pd.DataFrame()
    layout = sheet.layout
    roster = Roster(layout.names, sheet.settings.team_separator, read_aliases(sheet.settings.aliases))
    draft = with_venues(read_lineups(sheet, roster), sheet)
    names = np.split(np.array(roster.players, object)[draft.members], np.cumsum(draft.side_sizes)[:-1])
    sides = [TEAM_JOINER.join(side) for side in names]
    own = {"side_a": sides[::2], "side_b": sides[1::2], "date": draft.times, "neutral": draft.neutral}
    columns = {name: values for name, values in own.items() if values is not None} | {"line": draft.lines}
    others = {name: typed(cells) for name, cells in other_columns(sheet).items() if name not in columns}
    frame = pd.DataFrame(columns | others)[sheet.sound]
    played = not sheet.blank(layout.outcomes, also=TO_COME).any()
    if played:
        sheet.warn("every game already has a result, so all are taken as fixtures.")
    frame.attrs = {
        "file": sheet.name,
        "marking": draft.marking,
        "played": played,
        "warnings": roster.warnings,
    }
    return frame
