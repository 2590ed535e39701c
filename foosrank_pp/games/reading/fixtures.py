"""Games that are still to be played."""

from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER, Games
from foosrank_pp.games.reading.advice import settle_bad_rows
from foosrank_pp.games.reading.aliases import read_aliases
from foosrank_pp.games.reading.game_rows import read_lineups, with_venues
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.other_columns import other_columns, typed
from foosrank_pp.games.reading.preparing import Prepared, prepare
from foosrank_pp.games.reading.reader import log_of
from foosrank_pp.games.reading.roster import Roster
from foosrank_pp.games.reading.shapes import TO_COME
from foosrank_pp.games.reading.sources import Source, tables_of
from foosrank_pp.support.errors import InputError


def read_fixtures(source: Source, **options: Any) -> pd.DataFrame:
    """Read two-sided games that have no result yet. The options are those of `read`.

    Of a log with both played and unplayed games, this gives the unplayed; of one in which all were played,
    every row, with a warning. The frame has the file's order and the columns ``side_a``, ``side_b``, ``date``
    and ``neutral`` if given, ``line``, and the file's others. Its `attrs` hold the ``file``, ``marking``,
    ``notes`` and ``warnings``, and whether all were ``played``.
    """
    settings = Settings(**options, fixtures=True)
    parts = prepare(tables_of(source, settings.encoding), settings)
    frames = [_frame(part, settings) for part in parts]
    settle_bad_rows(parts, settings)
    fixtures = pd.concat(frames, ignore_index=True)
    if fixtures.empty:
        raise InputError(f"{parts[0].table.name} holds no fixtures. Give a row for each game to be played.")
    fixtures.attrs = frames[0].attrs | {
        "notes": tuple(note for part in parts for note in part.findings.notes),
        "warnings": tuple(warning for part in parts for warning in part.findings.warnings),
    }
    return fixtures


def read_results_so_far(source: Source, **options: Any) -> Games | None:
    """The played games of a fixture list, wherever the unplayed stand among them."""
    settings = Settings(**options, fixtures=True, results_so_far=True)
    parts = [part for part in prepare(tables_of(source, settings.encoding), settings) if len(part.table)]
    log = log_of(parts, settings).expanded() if parts else None
    return log if isinstance(log, Games) else None


def _frame(part: Prepared, settings: Settings) -> pd.DataFrame:
    table, layout, findings = part
    if not layout.side_roles:
        raise InputError(f"{table.name} does not hold two sides in each row. Give side_a and side_b.")
    if len(table) == 0:
        return pd.DataFrame()
    named = [table.columns[column] for column in layout.name_columns]
    roster = Roster(named, settings.team_separator, read_aliases(settings.aliases))
    findings.warnings += roster.warnings
    draft = with_venues(read_lineups(table, layout, roster, findings), *part)
    names = np.split(np.array(roster.players, object)[draft.members], np.cumsum(draft.side_sizes)[:-1])
    sides = [TEAM_JOINER.join(side) for side in names]
    own = {"side_a": sides[::2], "side_b": sides[1::2], "date": draft.times, "neutral": draft.neutral}
    columns = {name: values for name, values in own.items() if values is not None} | {"line": draft.lines}
    others = {
        name: typed(cells) for name, cells in other_columns(table, layout).items() if name not in columns
    }
    frame = pd.DataFrame(columns | others)[findings.is_sound(table.lines)]
    played = bool(layout.outcome_columns) and not table.blank(layout.outcome_columns, also=TO_COME).any()
    if played:
        findings.warn("every game already has a result, so all are taken as fixtures.")
    frame.attrs = {"file": table.name, "marking": draft.marking, "played": played}
    return frame
