"""The log and the players' histories, as the page's scripts read them. A player is a row of the board."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log, Placings
from foosrank_pp.report.highlights import careers, event_names, thinned
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import Floats, Integers

# Points in the histories: of all players together, and the bounds for one.
_ALL_POINTS, _FEWEST_POINTS, _MOST_POINTS = 50_000, 8, 200


@dataclass(frozen=True, eq=False)
class Cast:
    """A log's players as the page knows them."""

    log: Log
    names: list[str]
    unlisted: Mapping[str, str]
    """What to call each player who has no row."""

    @cached_property
    def stand_ins(self) -> list[str]:
        return sorted(set(self.unlisted.values()))

    @cached_property
    def row_of(self) -> dict[str, int]:
        """Those without a row count back from -1, through `stand_ins`."""
        rows = {name: row for row, name in enumerate(self.names)}
        return rows | {name: -1 - self.stand_ins.index(label) for name, label in self.unlisted.items()}

    @cached_property
    def members(self) -> Integers:
        return np.array([self.row_of[name] for name in self.log.players])[self.log.members]

    @property
    def dated(self) -> bool:
        return bool(self.log.days[0] < self.log.days[-1])

    @property
    def times(self) -> Integers:
        """Each game's day, or its number in a log that does not span two dates."""
        return self.log.days if self.dated else np.arange(1, len(self.log) + 1)

    def side(self, side: int) -> list[tuple[str, int]]:
        """Each member's name as shown, and row."""
        return [(self.unlisted.get(name, name), self.row_of[name]) for name in self.log.side_names(side)]


def numbers(values: "Floats | pd.Series[float]", decimals: int = 0) -> list[float | None]:
    """For JSON: rounded, with no ".0" on whole numbers, and null where there is no number."""
    rounded = np.asarray(values, float).round(decimals).tolist()
    return [int(value) if value.is_integer() else value if np.isfinite(value) else None for value in rounded]


def games_data(cast: Cast) -> dict[str, Any]:
    log = cast.log
    return {
        "gameSizes": np.diff(log.game_starts).tolist(),
        "sideSizes": log.side_sizes.tolist(),
        "members": cast.members.tolist(),
        "results": numbers(log.outcomes, 6),
        "times": cast.times.tolist(),
        "counts": None if log.counts is None else log.counts.tolist(),
        "events": event_names(log) if isinstance(log, Placings) else None,
    }


def paths_data(
    fit: Fit, cast: Cast, favoured: "pd.Series[str]", shift: float, digits: int
) -> list[list[Any]]:
    """For each row: points of day, rating, low and high. Only the longest paths are thinned."""
    history = careers(fit, fit.leaderboard())
    points = (history[["rating", "low", "high"]] + shift).round(digits)
    points.insert(0, "day", (history["date"] - pd.Timestamp(0)).dt.days)
    paths = dict(iter(points.groupby(history["player"])))
    lengths = np.array([len(path) for path in paths.values()])
    most = _MOST_POINTS
    while most > _FEWEST_POINTS and np.minimum(lengths, most).sum() > _ALL_POINTS:
        most -= 1
    limits = dict.fromkeys(favoured, _MOST_POINTS)
    return [
        [numbers(point, digits) for point in thinned(paths[name], limits.get(name, most)).to_numpy()]
        if name in paths
        else []
        for name in cast.names
    ]
