"""Groups of players whom no chain of games connects."""

from collections.abc import Collection

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from foosrank_pp.games.logs import Log
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import listing


def arrows(tails: Integers, heads: Integers, players: int) -> csr_array:
    """A directed graph of players."""
    return csr_array((np.ones(len(tails), bool), (tails, heads)), shape=(players, players))


def strong_components(tails: Integers, heads: Integers, players: int) -> int:
    """How many sets the players fall into, if two share one when arrows lead from each to the other."""
    return int(connected_components(arrows(tails, heads, players), connection="strong")[0])


def group_of_player(log: Log, rated: Collection[str] = ()) -> Integers:
    """A label for each player; two share one when games link them. The `rated` are linked already."""
    players, first = len(log.players), log.members[log.side_starts[log.game_starts[:-1]]][log.game_of_member]
    labels: Integers = np.arange(players)
    # A sample of the links joins nearly everyone, and leaves few of the rest to be sorted.
    for step in (15, 1):
        tails, heads = labels[log.members[::step]], labels[first[::step]]
        links = arrows(tails[tails != heads], heads[tails != heads], labels.max() + 1)
        labels = connected_components(links, directed=False)[1][labels]
    if rated and len(linked := labels[np.isin(log.players, list(rated))]):
        labels = np.unique(np.where(np.isin(labels, linked), linked[0], labels), return_inverse=True)[1]
    return labels


def separate_groups_warning(log: Log, rated: Collection[str] = ()) -> str | None:
    """A warning that names the groups that never met, if there are several."""
    labels = group_of_player(log, rated)
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return None

    def named(group: int) -> str:
        names = (log.players[player] for player in np.flatnonzero(labels == group))
        quoted = (f'"{name}"' if "," in name else name for name in names)
        return f"({listing(quoted, sizes[group], limit=8)})"

    groups = listing(map(named, np.argsort(-sizes, kind="stable").tolist()), len(sizes), limit=8)
    return (
        f"{len(sizes):,} groups never met: {groups}. "
        "Ratings compare players within a group; across groups they are only a guess."
    )
