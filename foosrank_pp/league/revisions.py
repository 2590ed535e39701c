"""Whose past entries have changed, because a game was entered late or corrected.

A league stores nothing but its log and its page, and each can tell. The log shows a late game that was added
at its end. The last page shows any change to what it published.
"""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.league.arguments import Day
from foosrank_pp.league.replay import NO_GAME, replay
from foosrank_pp.league.roll import Roll
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import counted, listing

_STAMP = re.compile(r'<script type="application/json" id="data-stamp">(.*?)</script>')
_STAMP_VERSION = 1
# A log with more of its rows out of order than this is not kept in order of entry.
_MOSTLY_IN_ORDER = 0.25
_VISIBLE = 0.05


def notice(roll: Roll, entries: pd.DataFrame, moved: set[str], since: Day, until: Day) -> list[str]:
    """A sentence on those `moved` since the last page, or by games entered late between these days."""
    late = set[int]()
    if roll.log and since and until:
        late.update(np.flatnonzero(_entered_late(roll.log, since, until)).tolist())
    if late:
        kept, without = entries[~entries["game"].isin([*late, NO_GAME])], replay(roll, late)[1]
        gaps = kept["rating"] - without["rating"][without["game"] != NO_GAME].to_numpy()
        moved = moved | set(kept["player"][gaps.abs() >= _VISIBLE])
    players = sorted(moved & set(roll.listed))
    cause = f"{counted(len(late), 'game')} entered late" if late else "A late game or a correction"
    return [f"{cause} changed earlier ratings of {listing(players, len(players), 12)}."] if players else []


def _entered_late(log: Log, since: Day, until: Day) -> Flags:
    """The games that stand below a later day's, and were entered between these days."""
    late, (first, last) = np.zeros(len(log), bool), np.array([since, until], "datetime64[D]").astype(int)
    for file in np.unique(log.file_of_game):
        own = np.flatnonzero(log.file_of_game == file)
        own = own[np.argsort(log.lines[own], kind="stable")]
        # A sheet may have its newest game at the top.
        own = max(own, own[::-1], key=lambda rows: np.count_nonzero(np.diff(log.days[rows]) > 0))
        entered = np.maximum.accumulate(log.days[own])
        behind = log.days[own] < entered
        if behind.mean() <= _MOSTLY_IN_ORDER:
            # It was entered no sooner than the rows above it, nor later than the next game below.
            following = np.minimum.accumulate(np.where(behind, entered[-1], entered)[::-1])[::-1]
            late[own] = behind & (log.days[own] <= first) & (following > first) & (entered <= last)
    return late


def _digest(ratings: "pd.Series[float]") -> str:
    return hashlib.sha256(ratings.to_numpy().round(1).astype("<f8").tobytes()).hexdigest()[:8]


def stamp(page: Path, entries: pd.DataFrame) -> dict[str, Any]:
    """What a page keeps: a mark of each player's entries, and who is "revised" since the last `page`.

    A page that is written again, with nothing new, keeps its notice.
    """
    ratings = dict(iter(entries[entries["game"] != NO_GAME].groupby("player")["rating"]))
    now, moved = {name: [len(own), _digest(own)] for name, own in ratings.items()}, set[Any]()
    # With no earlier page, or somebody else's, there is nothing to compare.
    with suppress(OSError, ValueError, LookupError, TypeError):
        before = json.loads(_STAMP.findall(page.read_text(encoding="utf-8"))[0])
        if before["version"] == _STAMP_VERSION:
            then = {name: own for name, own in dict(before["entries"]).items() if name in now}
            moved = {name for name, (count, mark) in then.items() if _digest(ratings[name][:count]) != mark}
            moved = set(before["revised"]) & set(now) if then == now else moved
    return {"version": _STAMP_VERSION, "entries": list(now.items()), "revised": sorted(moved)}
