"""The same games, arranged for an engine: in a standard order, or one at a time."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, row_hashes
from foosrank_pp.support.arrays import row_of_item

_FILTER_ENTRIES, _FEWEST_PIECES = 200_000, 16


def in_pieces[Kind: Log](log: Kind) -> Kind:
    """Counted rows as single games, or in a vast log in many pieces: a run of wins would mislead a filter."""
    if len(log) >= _FILTER_ENTRIES:
        return log
    whole = log.total_games <= _FILTER_ENTRIES
    return log.expanded(None if whole else max(_FEWEST_PIECES, _FILTER_ENTRIES // len(log)))


def on_last_day[Kind: Log](log: Kind) -> Kind:
    """Every game at the time of the last, so that a static model may take them in any order."""
    return replace(log, times=None if log.times is None else np.full(len(log), log.times[-1]))


def in_standard_order[Kind: Log](log: Kind) -> Kind:
    """The same games, without times of day, shuffled within each day by a hash of what happened in them.

    A sort would put all of a player's wins together, which misleads a filter.
    """
    members = pd.util.hash_array(log.members.astype(np.int64))
    # The first player hashes to 0, so it takes the sizes to tell uneven teams apart.
    extra = (log.side_sizes - log.side_sizes.min()).astype(np.uint64)
    sides: dict[str, Any] = {"team": np.add.reduceat(members, log.side_starts[:-1]) + extra}
    sides["result"] = log.outcomes
    content = np.add.reduceat(row_hashes(sides), log.game_starts[:-1])
    # The rest only orders games that are otherwise alike, so that it matters not which side is listed first.
    of_game = {f"game {name}": column for name, column in log.game_columns.items()}
    of_game |= {} if log.counts is None else {"count": log.counts}
    sides |= {name: column[row_of_item(log.game_starts)] for name, column in of_game.items()}
    sides |= {f"side {name}": column for name, column in log.side_columns.items()}
    if isinstance(log, Games):
        sides["home"] = np.column_stack([log.at_home, np.full(len(log), -1)]).ravel()
    detail = np.add.reduceat(row_hashes(sides), log.game_starts[:-1])
    games = pd.DataFrame({"day": log.days, "content": content})
    games["repeat"] = games.iloc[np.argsort(detail)].groupby(["day", "content"], sort=False).cumcount()
    times = None if log.times is None else log.times.astype("datetime64[D]").astype(log.times.dtype)
    return replace(log, times=times).select(np.lexsort((row_hashes(games), log.days)))
