"""When a league's seasons begin, from a column or from the gaps in its calendar."""

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Column, Log
from foosrank_pp.support.arrays import Integers

# A pause is a break between seasons if it is this many times the league's usual one.
_TIMES_THE_USUAL = 5
_YEAR, _EARLY_START = 365.25, 30


def season_starts(log: Log, shortest_break: float, seasons: Column | None = None) -> Integers:
    """The first day of every season but the first."""
    if seasons is not None:
        named: Integers = np.sort(pd.Series(log.days).groupby(seasons).min().to_numpy(np.int64))[1:]
        return named
    days = log.days[np.flatnonzero(np.diff(log.days, prepend=log.days[0] - 1))]
    pauses = np.diff(days)
    if len(pauses) == 0:
        return days[:0]
    return days[1:][pauses >= max(shortest_break, _TIMES_THE_USUAL * np.median(pauses))]


def breaks_ahead(starts: Integers, last_day: int, days: Integers) -> Integers:
    """Seasons that begin after a log's last day and by these days: one a year, about when the last did."""
    if len(starts) == 0:
        return np.zeros(len(days), np.int64)
    years = (np.append(days, last_day) - starts[-1] + _EARLY_START) // _YEAR
    return np.asarray(np.maximum(years[:-1] - years[-1], 0), np.int64)
