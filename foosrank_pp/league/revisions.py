"""Whose past entries have changed, because a game was entered late or corrected.

A league stores nothing but its log and its page, and each can tell. The log shows a late game that was added
at its end. The last page shows any change to what it published.
"""

import datetime
import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.league.arguments import day_number
from foosrank_pp.league.replay import NO_GAME
from foosrank_pp.support.arrays import Flags
from foosrank_pp.support.errors import counted, listing

_STAMP = re.compile(r'<script type="application/json" id="data-stamp">(.*?)</script>')
_STAMP_VERSION = 1
# A log with more of its rows out of order than this is not kept in order of entry.
_MOSTLY_IN_ORDER = 0.25
_VISIBLE = 0.05


def entered_late(log: Log, since: datetime.date | None, until: datetime.date | None) -> Flags:
    """The games that stand below a later day's, and were entered between these days."""
    late = np.zeros(len(log), bool)
    if since is None or until is None:
        return late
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
            published = log.days[own] <= day_number(since)
            late[own] = behind & published & (following > day_number(since)) & (entered <= day_number(until))
    return late


def differing(entries: pd.DataFrame, others: pd.DataFrame) -> set[str]:
    """The players whose ratings differ, in two lists of entries for the same games."""
    gaps = np.abs(entries["rating"].to_numpy() - others["rating"].to_numpy())
    return set(entries["player"][gaps >= _VISIBLE])


def _digest(ratings: "pd.Series[float]") -> str:
    return hashlib.sha256(ratings.to_numpy().round(1).astype("<f8").tobytes()).hexdigest()[:8]


class Revision(NamedTuple):
    players: set[str]
    stamp: dict[str, Any]

    @classmethod
    def since_page(cls, page: Path, entries: pd.DataFrame) -> Self:
        """A page that is written again, with nothing new, keeps its notice."""
        ratings = {
            str(name): own["rating"] for name, own in entries[entries["game"] != NO_GAME].groupby("player")
        }
        now, moved = {name: [len(own), _digest(own)] for name, own in ratings.items()}, set[str]()
        # With no earlier page, or somebody else's, there is nothing to compare.
        with suppress(OSError, ValueError, LookupError, TypeError):
            before = json.loads(_STAMP.findall(page.read_text(encoding="utf-8"))[0])
            if before["version"] == _STAMP_VERSION:
                then = {name: own for name, own in dict(before["entries"]).items() if name in now}
                moved = {
                    name for name, (count, mark) in then.items() if _digest(ratings[name][:count]) != mark
                }
                moved = set(before["revised"]) & set(now) if then == now else moved
        return cls(moved, {"version": _STAMP_VERSION, "entries": list(now.items()), "revised": sorted(moved)})


def notice(players: list[str], late: int) -> list[str]:
    cause = f"{counted(late, 'game')} entered late" if late else "A late game or a correction"
    return [f"{cause} changed earlier ratings of {listing(players, len(players), 12)}."] * bool(players)
