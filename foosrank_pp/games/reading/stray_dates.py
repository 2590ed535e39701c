"""Dates that can be read, but that the games round them contradict."""

import datetime
import operator
from functools import partial

import numpy as np

from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.table import quoted
from foosrank_pp.support.arrays import Flags, Integers

_FEWEST_ROWS, _FEWEST_IN_ORDER = 11, 5
_YEAR = 365.2425
_LEAP = 300
"""Days from one row to the next that a wrong year might explain."""
_SLACK = 31


def doubt_dates(sheet: Sheet) -> None:
    if sheet.times is None or sheet.layout.votes:
        return
    if len(rows := np.flatnonzero(~np.isnat(sheet.times))) <= _FEWEST_IN_ORDER:
        return
    days = sheet.times[rows].astype("datetime64[D]").astype(np.int64)
    far, swapped = _at_the_newest_end(days)
    if len(rows) >= _FEWEST_ROWS:
        far, swapped = far | _far_from_all(days) | _in_the_wrong_year(days), swapped | _turned_round(days)
    for stray, doubt in (
        (swapped, "would fit the games round it with day and month changed over"),
        (far, "is far from the games round it; check the year"),
    ):
        own = rows[stray & sheet.sound[rows]]
        sheet.doubt("dates", sheet.lines[own], partial(_described, sheet, own, doubt))


def _described(sheet: Sheet, rows: Integers, doubt: str, k: int) -> str:
    return f"the date {quoted(' '.join(column[rows[k]] for column in sheet.layout['date']))} {doubt}"


def _today() -> int:
    return int(np.datetime64(datetime.date.today(), "D").astype(np.int64))


def _at_the_newest_end(days: Integers) -> tuple[Flags, Flags]:
    """The last entries of a file in date order, if they lie months back; and if they are turned round.

    No later row can contradict these, and a league publishes them first.
    """
    far, swapped = np.zeros((2, len(days)), bool)
    order = -1 if np.sign(np.diff(days)).sum() < 0 else 1
    days = days[::order]
    steps = np.diff(days)
    start = 1 + np.flatnonzero(np.abs(steps) > _SLACK).max(initial=0)
    before, last, earlier = days[start - 1], days[start:], steps[: start - 1]
    is_short = len(last) <= max(3, len(days) // (10 if np.ptp(last) else 3)) and np.ptp(last) <= _SLACK
    is_orderly = np.count_nonzero(earlier > 0) > 1 and _in_order(earlier) and earlier.min() > -_LEAP / 2
    if start >= _FEWEST_IN_ORDER and is_short and is_orderly:
        far[start:] = last.max() < max(before - _LEAP / 2, days[:start].min() - _SLACK)
        wait = turned(last) - before
        swapped[start:] = ((last < before) | (last > _today())) & (wait >= 0) & (wait <= _SLACK / 2)
    return far[::order], swapped[::order]


def _far_from_all(days: Integers) -> Flags:
    """A few that lie in the future, or years before a log that spans less."""
    ordered, today = np.sort(days), _today()
    stray, few = np.zeros(len(days), bool), max(3, len(days) // 10)
    first, last = ordered[few], ordered[-few - 1]
    for at in np.flatnonzero(np.diff(ordered) > _LEAP):
        before, after = ordered[at : at + 2]
        is_long = after - before > max(5 * _YEAR, 2 * (last - first))
        in_future = after - _SLACK > today
        leaves_today = before <= today and (before >= last or after - before > 5 * _YEAR)
        if in_future and (leaves_today or (is_long and before >= last)):
            stray |= days >= after
        elif after <= first and is_long:
            stray |= days <= before
    return stray


def _in_the_wrong_year(days: Integers) -> Flags:
    """Short runs of a file in date order, which another year would put between their neighbours."""
    stray = np.zeros(len(days), bool)
    steps = np.diff(days)
    leaps = np.abs(steps) > _LEAP
    if not leaps.any() or leaps.sum() > max(2, len(days) / 5) or not _in_order(steps[~leaps]):
        return stray
    starts = np.r_[0, np.flatnonzero(leaps) + 1, len(days)]
    sizes, few = np.diff(starts), max(3, len(days) // 10)
    for run in np.flatnonzero(sizes <= few):
        start, end = starts[run : run + 2]
        near = [days[row] for row in (start - 1, end) if 0 <= row < len(days)]
        years = round((days[start] - near[0]) / _YEAR)
        moved = days[[start, end - 1]] - years * _YEAR
        fits = min(near) - _SLACK <= moved.min() and moved.max() <= max(near) + _SLACK
        if len(near) == 2:
            likely = np.ptp(near) < _LEAP / 2 and sizes[run] <= sizes[[run - 1, run + 1]].max()
        else:
            # An annual event has such leaps as a rule, and a league may just have begun again.
            typed, meant = (str(np.datetime64(int(day), "D"))[:4] for day in (days[start], moved[0]))
            slipped = sum(map(operator.ne, typed, meant)) == 1 or sorted(typed) == sorted(meant)
            backwards = steps[leaps][0] * steps[~leaps].sum() < 0
            likely = len(sizes) == 2 and (backwards or (slipped and (sizes[run] <= 3 or abs(years) > 2)))
        stray[start:end] = fits and likely
    return stray if stray.sum() <= few else np.zeros(len(days), bool)


def _in_order(steps: Integers) -> bool:
    back, forward = np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)
    return bool(min(back, forward) <= max(back, forward) / 10)


def _turned_round(days: Integers) -> Flags:
    """The rows that alone break a file's order, and would not with their day as their month."""
    stray, steps = np.zeros(len(days), bool), np.diff(days)
    leaps = abs(steps) > 20
    spikes = np.flatnonzero((steps[:-1] * steps[1:] < 0) & leaps[:-1] & leaps[1:]) + 1
    if not 0 < len(spikes) <= 6 or not _in_order(np.diff(np.delete(days, spikes)).astype(np.int64)):
        return stray
    for row in spikes:
        low, high = np.sort(days[[row - 1, row + 1]])
        stray[row] = high - low < _SLACK and low <= turned(days[row : row + 1])[0] <= high
    return stray


def turned(days: np.ndarray) -> np.ndarray:
    """With day and month changed over, where the day could be a month."""
    dates = days.astype(np.int64).astype("datetime64[D]")
    year, month = dates.astype("datetime64[Y]"), dates.astype("datetime64[M]")
    day = (dates - month).astype(np.int64)
    other = (year.astype("datetime64[M]") + day).astype("datetime64[D]") + (month - year).astype(np.int64)
    return np.where(day < 12, other.astype(np.int64), days)
