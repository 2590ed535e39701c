"""Dates as people write them, with one reading for a whole column."""

import datetime
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.findings import Findings, quoted
from foosrank_pp.games.reading.options import Day, Settings
from foosrank_pp.games.reading.spellings import plain
from foosrank_pp.games.reading.stray_dates import turned
from foosrank_pp.games.reading.table import Column, Table
from foosrank_pp.support.arrays import Flags, Floats, Integers, Times
from foosrank_pp.support.errors import InputError

_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_MONTHS = (
    "jan|ene|gen",
    "feb|fev",
    "mar|maa|mrt|mrz",
    "apr|avr|abr",
    "may|mai|mei|mag|maj",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aou|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|dic",
)
_MONTH = re.compile("|".join(f"({starts})" for starts in _MONTHS))
_AFTER_HOUR = re.compile(
    r"([0-5]\d)(?::([0-5]\d))?\s*(?:([ap])\.?\s?m\b\.?)?\s*(?:z|[a-z]{1,5})?\s*(?:[+-]\d\d?(?::?\d\d)?)?"
    r"(?:\s*\(.*\)|\[.*\])?(,?\s.*)?",
    re.IGNORECASE,
)
_WITHOUT_YEAR = r"\d\d?[-/.]\d\d?\.?|\D*\d\d?\D*\pL{3}\D*|\D*\pL{3}\D+\d\d?\D*"
_YEARS = range(1400, 2200)
_DAY = 86_400
_EPOCH = datetime.datetime(1970, 1, 1)
_SPREADSHEET_EPOCH_DAYS = 25_569
_EXPECTED = "a date such as 2025-03-31"


def read_times(table: Table, columns: list[int], settings: Settings, findings: Findings) -> Times | None:
    """Each row's local time as written, NaT in a bad row, or None where no row has a date."""
    if table.blank(columns[:1]).all():
        return None
    date_format = settings.date_format
    parts = [table.columns[column] for column in columns]
    cells = Column.joined(parts)
    if len(parts) == 1 and not date_format and (cells.blank | cells.matches(shapes.YEAR)).all():
        cells = cells.rewritten(_first_days(cells.texts, findings))
    pattern = date_format if "%" in (date_format or "") else None
    counted = np.asarray(pc.match_substring_regex(cells.values, r"^(\d{5}|\d{9,19})(\.\d+)?$")) & (
        not pattern
    )

    seconds = np.full(len(cells.values), np.nan)
    if counted.any():
        seconds[counted] = _counted_seconds(cells.values.filter(counted), findings)
    if not counted.all():
        lines = np.zeros(len(counted), np.int64)
        lines[cells.codes[::-1]] = table.lines[::-1]
        seconds[~counted] = _written_seconds(
            cells.values.filter(~counted), lines[~counted], date_format, findings
        )
    if pattern:
        for value in np.flatnonzero(np.isnan(seconds)):
            with suppress(ValueError, re.error):
                stamp = datetime.datetime.strptime(cells.texts[value], pattern).replace(tzinfo=None)
                seconds[value] = (stamp - _EPOCH).total_seconds() if stamp.year in _YEARS else np.nan

    seconds = seconds[cells.codes]
    bad, blank = np.isnan(seconds), parts[0].blank
    if not settings.fixtures:
        findings.reject_cells(
            table, bad & blank, columns[0], f"{_EXPECTED} (`fill_down=True` repeats the one above)"
        )
    yearless = bad & cells.matches(_WITHOUT_YEAR) if bad.any() else bad
    findings.reject_cells(table, yearless, columns[0], "a date with its year")
    unlike = bad & ~blank & ~yearless
    findings.reject_cells(table, unlike, columns[0], f"{_EXPECTED}, or one written like the others")
    times = np.where(bad, 0, seconds).astype(np.int64).astype("datetime64[s]")
    times[bad] = np.datetime64("NaT", "s")
    return times


def _first_days(texts: list[str], findings: Findings) -> list[str]:
    """The first day of each year, of each season such as 2019/20, or of each month such as 2019-03."""
    by_month = any(len(text) == 7 and int(text[5:]) != (int(text[:4]) + 1) % 100 for text in texts)
    findings.note(
        f"only the {'month' if by_month else 'year'} is given, so games are dated to its first day."
    )
    return [text and f"{text[:4]}-{(by_month and text[5:]) or '01'}-01" for text in texts]


def day_of(day: Day, option: str) -> np.datetime64:
    try:
        date = day if isinstance(day, datetime.date) else datetime.date.fromisoformat(str(day).strip())
        return np.datetime64(datetime.date(date.year, date.month, date.day))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"`{option}` is {quoted(str(day))}, which is not a date. Write it as in 2025-03-31."
        ) from error


def _counted_seconds(values: Any, findings: Findings) -> Floats:
    """Spreadsheet day numbers, and Unix times in seconds or any thousandth of them."""
    numbers = values.cast("float64").to_numpy()
    is_serial = numbers < 1e5
    kinds = ["spreadsheet day numbers"] * bool(is_serial.any()) + ["Unix times, in UTC"] * (
        not is_serial.all()
    )
    findings.note(f"dates are read as {' and '.join(kinds)}.")
    seconds = numbers / 1000.0 ** np.digitize(numbers, [3e11, 3e14, 3e17])
    seconds = np.where(is_serial, np.round((numbers - _SPREADSHEET_EPOCH_DAYS) * _DAY), np.floor(seconds))
    return np.where(seconds < (_YEARS.stop - 1970) * 365 * _DAY, seconds, np.nan)


def _written_seconds(values: Any, lines: Integers, date_format: str | None, findings: Findings) -> Floats:
    """Cut at the first colon: there are few distinct days, hours and endings, however many the games."""
    timed = pc.match_substring(values, ":")
    halves = pc.split_pattern(
        pc.if_else(timed, values, pc.binary_join_element_wise(values, " 0:00", "")), ":", max_splits=1
    )
    head, tail = pc.list_element(halves, 0), pc.list_element(halves, 1)
    if pc.any(pc.match_substring_regex(tail, r"[.,]\d")).as_py():
        tail = pc.replace_substring_regex(tail, r"(:\d\d)[.,]\d+", r"\1")
    hour = Column.of(pc.utf8_slice_codeunits(head, -3)).map(_hour)
    endings = Column.of(tail)
    within_hour, half_of_day, rest = zip(*map(_after_hour, endings.texts), strict=True)
    half = np.array(half_of_day)[endings.codes]
    hour = np.where(np.isnan(half) | (hour > 12), hour, hour % 12 + half)

    days = Column.of(pc.utf8_rtrim(head, "0123456789"))
    if any(rest):
        days = Column.joined([days, endings.rewritten(list(rest))])
    seconds: Floats = hour * 3600 + np.array(within_hour)[endings.codes]
    return seconds + _day_numbers(days, lines, date_format, findings) * _DAY


def _hour(text: str) -> float:
    found = re.search(r"(?<!\d)\d\d?$", text)
    return int(found[0]) if found and int(found[0]) < 24 else np.nan


def _after_hour(text: str) -> tuple[float, float, str]:
    """Seconds into the hour, 0 or 12 for a.m. or p.m., and any part of the date that follows the time."""
    if not (found := _AFTER_HOUR.fullmatch(text)):
        return np.nan, np.nan, ""
    half = {"a": 0, "p": 12}.get((found[3] or "").lower(), np.nan)
    return 60 * int(found[1]) + int(found[2] or 0), half, found[4] or ""


def _day_numbers(days: Column, lines: Integers, date_format: str | None, findings: Findings) -> Floats:
    """Days from 1970, under the one order of day, month and year that reads the most of them."""
    by_order = np.array([_readings(text) for text in days.texts]).T
    readings: dict[str, Floats] = dict(zip(_ORDERS, by_order, strict=True))
    if date_format:
        return readings[_stated_order(date_format)][days.codes]

    failures = {order: np.isnan(numbers).sum() for order, numbers in readings.items()}
    best = [order for order in _ORDERS if failures[order] == min(failures.values())]
    if len(best) > 1 and "ymd" in best and _year_first_is_absurd(readings):
        best.remove("ymd")
    chosen = readings[best[0]]
    for rival in best[1:]:
        differ = np.nan_to_num(chosen, nan=np.inf) != np.nan_to_num(readings[rival], nan=np.inf)
        if differ.any():
            example = quoted(days.texts[int(differ.argmax())])
            options = " or ".join(f'`date_format="{order}"` ({_ORDERS[order]})' for order in best)
            raise InputError(
                f"{findings.name}: day, month and year cannot be told apart in dates such as {example}. "
                f"Give {options}."
            )
    for rival in _ORDERS.keys() - {*best, "ymd"} if len(best) == 1 else ():
        # One date that was typed the other way round must not turn all the rest.
        both = ~np.isnan(chosen + readings[rival])
        if (
            len(both) >= 8
            and (~both).sum() <= max(1, len(both) / 10)
            and 3 * _path(readings[rival], both, days) < _path(chosen, both, days)
        ):
            row = int(np.argmax((np.isnan(readings[rival]) & ~np.isnan(chosen))[days.codes]))
            example = quoted(days[row])
            raise InputError(
                f"{findings.name}: the dates run in order if read {_ORDERS[rival]}, but {example} in line "
                f"{lines[row]} can only be {_ORDERS[best[0]]}. Correct it, or give "
                f'`date_format="{rival}"`, which makes it a bad row, or `date_format="{best[0]}"`.'
            )
    if len(best) == 1:
        findings.note(f"dates are read {_ORDERS[best[0]]}.")
    return _unconverted(chosen, days, findings)[days.codes]


def _path(numbers: Floats, known: Flags, days: Column) -> float:
    """The days travelled from each row to the next. A wrong reading jumps about."""
    return float(np.abs(np.diff(numbers[days.codes[known[days.codes]]])).sum())


def _unconverted(numbers: Floats, days: Column, findings: Findings) -> Floats:
    """A spreadsheet that expects the other order makes months of days up to 12, and leaves the rest text."""
    known = ~np.isnan(numbers)
    converted = known & np.array([bool(re.match(r"\d{4}-", text)) for text in days.texts])
    if min(converted.sum(), (known & ~converted).sum()) < 2:
        return numbers
    dates = np.nan_to_num(numbers).astype(np.int64).astype("datetime64[D]")
    early = (dates - dates.astype("datetime64[M]")).astype(np.int64) < 12
    other = np.where(converted, turned(np.nan_to_num(numbers)), numbers)
    if (early != converted)[known].any() or _path(other, known, days) >= _path(numbers, known, days):
        return numbers
    cause = "a spreadsheet seems to have taken the days up to 12 for months, and left the other dates as text"
    if 2 * _path(other, known, days) < _path(numbers, known, days):
        findings.note(f"{cause}; they are turned back.")
        return other
    raise InputError(
        f"{findings.name}: {cause}. Correct them, or give `date_format` to read them as they stand."
    )


def _year_first_is_absurd(readings: dict[str, Floats]) -> bool:
    """14/03/25, 15/03/25 and 18/03/25 are three days of one week, not one day of three years."""
    read = {order: np.unique(days[~np.isnan(days)]) for order, days in readings.items()}
    spans = {order: float(np.ptp(days)) for order, days in read.items() if len(days) > 2}
    return "ymd" in spans and spans["ymd"] > max(3 * min(spans.values()), 365)


def _stated_order(date_format: str) -> str:
    """The order in "dmy", "DD/MM/YYYY" or "%d %b %Y"."""
    if "%" in date_format:
        letters = "".join(re.findall("%-?([dmbByY])", date_format.replace("%F", "%Y%m%d")))
    else:
        letters = "".join(re.findall("[dmy]", date_format, re.IGNORECASE))
    order = "".join(dict.fromkeys(letters.lower().replace("b", "m")))
    if order not in _ORDERS:
        raise InputError(f"`date_format` {date_format} is not understood. Give dmy, mdy, ymd or %d/%m/%Y.")
    return order


def _readings(text: str) -> tuple[float, float, float]:
    """The day that a text names when read day first, month first and year first; NaN where it names none."""
    numbers = re.findall(r"[0-9]+", text)
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:
        if not np.isnan(iso := _day_number(digits[:4], digits[4:6], digits[6:])):
            return iso, iso, iso
        numbers = [digits[:2], digits[2:4], digits[4:]]
    if len(numbers) == 2:
        # The last month word, since a weekday such as "mardi" comes before it.
        months = [
            found.lastindex for word in re.findall("[a-z]+", plain(text)) if (found := _MONTH.match(word))
        ]
        if not months:
            return np.nan, np.nan, np.nan
        (first, last), month = numbers, str(months[-1])
        day_first, year_first = _day_number(last, month, first), _day_number(first, month, last)
        if len(first) == 4 or len(last) == 4 or not text[0].isdecimal():
            return (year_first,) * 3 if len(first) == 4 else (day_first,) * 3
        return day_first, np.nan, year_first
    if len(numbers) != 3:
        return np.nan, np.nan, np.nan
    first, middle, last = numbers
    year_first = _day_number(first, middle, last)
    if len(first) == 4:
        return year_first, year_first, year_first
    return _day_number(last, middle, first), _day_number(last, first, middle), year_first


def _day_number(year: str, month: str, day: str) -> float:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return np.nan
    # Two-digit years run from 1969 to 2068, as in POSIX.
    full_year = int(year) if len(year) == 4 else 1969 + (int(year) - 69) % 100
    try:
        return (
            (datetime.datetime(full_year, int(month), int(day)) - _EPOCH).days
            if full_year in _YEARS
            else np.nan
        )
    except ValueError:
        return np.nan
