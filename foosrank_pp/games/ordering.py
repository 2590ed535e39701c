"""The same games, arranged for an engine: in a standard order, as counts, or one at a time."""

from dataclasses import replace
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.support.arrays import Integers, row_of_item

_FILTER_ENTRIES, _FEWEST_PIECES = 200_000, 16
_reduced: WeakKeyDictionary[Log, Log] = WeakKeyDictionary()


def in_pieces[Kind: Log](log: Kind) -> Kind:
    """Counted rows as single games, or in a vast log in many pieces: a run of wins would mislead a filter."""
    whole = log.total_games <= _FILTER_ENTRIES
    return (
        log
        if len(log) >= _FILTER_ENTRIES
        else log.expanded(None if whole else max(_FEWEST_PIECES, _FILTER_ENTRIES // len(log)))
    )


def on_last_day[Kind: Log](log: Kind) -> Kind:
    """Every game at the time of the last, so that a static model may take them in any order."""
    return replace(log, times=None if log.times is None else np.full(len(log), log.times[-1]))


def reduced[Kind: Log](log: Kind) -> Kind:
    """Identical games as one counted entry, on the log's last day. A static model cannot tell the difference.

    The entries' order does not depend on that of the rows.
    """
    if log not in _reduced:
        _reduced[log] = _as_counts(log)
    return cast(Kind, _reduced[log])


def _as_counts(log: Log) -> Log:
    side, game = log.side_of_member, row_of_item(log.game_starts)
    seated = log.members * int(log.side_sizes.max()) + np.arange(len(side)) - log.side_starts[side]
    sides = {"team": np.add.reduceat(pd.util.hash_array(seated.astype(np.int64)), log.side_starts[:-1])}
    sides |= {"seat": np.arange(len(game)) - log.game_starts[game], "result": _results(log)}
    sides |= {f"side {name}": column for name, column in log.side_columns.items()}
    games = {"sides": np.add.reduceat(_hash(pd.DataFrame(sides, copy=False)), log.game_starts[:-1])}
    games |= {f"game {name}": column for name, column in log.game_columns.items()}
    games |= {"home": log.at_home} if isinstance(log, Games) else {}
    entry, _ = pd.factorize(_hash(pd.DataFrame(games, copy=False)), sort=True)
    example, counts = np.empty(entry.max() + 1, np.int64), np.bincount(entry, log.counts).astype(np.int64)
    example[entry] = np.arange(len(log))
    return replace(on_last_day(log).select(example), counts=counts if counts.max() > 1 else None)


def _results(log: Log) -> Any:
    if isinstance(log, Games):
        return np.column_stack([log.score_a, log.score_b]).ravel()
    assert isinstance(log, Placings)
    return log.places


def in_standard_order[Kind: Log](log: Kind) -> Kind:
    """The same games, without times of day, shuffled within each day by a hash of what happened in them.

    A sort would put all of a player's wins together, which misleads a filter.
    """
    members = pd.util.hash_array(log.members.astype(np.int64))
    # The first player hashes to 0, so it takes the sizes to tell uneven teams apart.
    extra = (log.side_sizes - log.side_sizes.min()).astype(np.uint64)
    sides: dict[str, Any] = {"team": np.add.reduceat(members, log.side_starts[:-1]) + extra}
    sides["result"] = _results(log)
    content = np.add.reduceat(_hash(pd.DataFrame(sides)), log.game_starts[:-1])
    # The rest only orders games that are otherwise alike, so that it matters not which side is listed first.
    of_game = {f"game {name}": column for name, column in log.game_columns.items()}
    of_game |= {} if log.counts is None else {"count": log.counts}
    sides |= {name: column[row_of_item(log.game_starts)] for name, column in of_game.items()}
    sides |= {f"side {name}": column for name, column in log.side_columns.items()}
    if isinstance(log, Games):
        sides["home"] = np.column_stack([log.at_home, np.full(len(log), -1)]).ravel()
    detail = np.add.reduceat(_hash(pd.DataFrame(sides)), log.game_starts[:-1])
    games = pd.DataFrame({"day": log.days, "content": content})
    games["repeat"] = games.iloc[np.argsort(detail)].groupby(["day", "content"], sort=False).cumcount()
    times = None if log.times is None else log.times.astype("datetime64[D]").astype(log.times.dtype)
    return replace(log, times=times).select(np.lexsort((_hash(games), log.days)))


def _hash(rows: pd.DataFrame) -> Integers:
    return pd.util.hash_pandas_object(rows, index=False).to_numpy()
