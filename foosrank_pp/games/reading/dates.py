"""Dates as people write them, with one reading for a whole column."""

import datetime
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow.compute as pc

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.options import Day
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.spellings import plain
from foosrank_pp.games.reading.stray_dates import turned
from foosrank_pp.games.reading.table import Column, quoted
from foosrank_pp.support.arrays import Flags, Floats, Integers, Times
from foosrank_pp.support.errors import InputError, counted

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


def read_times(sheet: Sheet) -> Times | None:
    """Each row's local time as written, NaT in a bad row, or None where no row has a date."""
    parts, date_format = sheet.layout["date"], sheet.settings.date_format or ""
    if sheet.blank(parts[:1]).all():
        return None
    cells = Column.joined(parts)
    if len(parts) == 1 and not date_format and cells.matches(f"|{shapes.YEAR}").all():
        cells = cells.rewritten(_first_days(cells.texts, sheet))
    is_count = Column.each(cells.values).matches(r"(\d{5}|\d{9,19})(\.\d+)?") & ("%" not in date_format)

    seconds = np.full(len(cells.values), np.nan)
    if is_count.any():
        seconds[is_count] = _counted_seconds(cells.values.filter(is_count), sheet)
    if not is_count.all():
        lines = np.zeros(len(is_count), np.int64)
        lines[cells.codes[::-1]] = sheet.lines[::-1]
        seconds[~is_count] = _written_seconds(cells.values.filter(~is_count), lines[~is_count], sheet)
    for value in np.flatnonzero(np.isnan(seconds)) if "%" in date_format else ():
        with suppress(ValueError, re.error):
            stamp = datetime.datetime.strptime(cells.texts[value], date_format).replace(tzinfo=None)
            seconds[value] = (stamp - _EPOCH).total_seconds() if stamp.year in _YEARS else np.nan

    if (bad := np.isnan(seconds)[cells.codes]).any():
        first, yearless = parts[0], bad & cells.matches(_WITHOUT_YEAR)
        if not sheet.settings.fixtures:
            sheet.expect(first, f"{_EXPECTED} (`fill_down=True` repeats the one above)", bad & first.blank)
        sheet.expect(first, "a date with its year", yearless)
        sheet.expect(first, f"{_EXPECTED}, or one written like the others", bad & ~first.blank & ~yearless)
    return seconds.astype("datetime64[s]")[cells.codes]


def keep_chosen_days(sheet: Sheet) -> None:
    since, until = sheet.settings.since, sheet.settings.until
    if since is None and until is None:
        return
    if sheet.times is None:
        raise InputError(f"{sheet.name} has no dates, so `since` and `until` cannot select from it.")
    days = sheet.times.astype("datetime64[D]")
    outside = (days < _day_of(since, "since")) | (days > _day_of(until, "until"))
    sheet.note(f"{counted(outside.sum(), 'row')} outside the chosen dates left out.")
    sheet.keep(~outside)


def _first_days(texts: list[str], sheet: Sheet) -> list[str]:
    """The first day of each year, of each season such as 2019/20, or of each month such as 2019-03."""
    by_month = any(len(text) == 7 and int(text[5:]) != (int(text[:4]) + 1) % 100 for text in texts)
    sheet.note(f"only the {'month' if by_month else 'year'} is given, so games are dated to its first day.")
    return [text and f"{text[:4]}-{(by_month and text[5:]) or '01'}-01" for text in texts]


def _day_of(day: Day | None, option: str) -> np.datetime64:
    if day is None:
        return np.datetime64("NaT", "D")
    try:
        date = day if isinstance(day, datetime.date) else datetime.date.fromisoformat(str(day).strip())
        return np.datetime64(datetime.date(date.year, date.month, date.day))
    except (ValueError, TypeError) as error:
        raise InputError(
            f"`{option}` is {quoted(str(day))}, which is not a date. Write it as in 2025-03-31."
        ) from error


def _counted_seconds(values: Any, sheet: Sheet) -> Floats:
    """Spreadsheet day numbers, and Unix times in seconds or any thousandth of them."""
    numbers = values.cast("float64").to_numpy()
    is_serial = numbers < 1e5
    kinds = {"spreadsheet day numbers": is_serial, "Unix times, in UTC": ~is_serial}
    sheet.note(f"dates are read as {' and '.join(kind for kind, own in kinds.items() if own.any())}.")
    seconds = numbers / 1000.0 ** np.digitize(numbers, [3e11, 3e14, 3e17])
    seconds = np.where(is_serial, np.round((numbers - _SPREADSHEET_EPOCH_DAYS) * _DAY), np.floor(seconds))
    return np.where(seconds < (_YEARS.stop - 1970) * 365 * _DAY, seconds, np.nan)


def _written_seconds(values: Any, lines: Integers, sheet: Sheet) -> Floats:
    """Cut at the first colon: there are few distinct days, hours and endings, however many the games."""
    timed = pc.if_else(
        pc.match_substring(values, ":"), values, pc.binary_join_element_wise(values, "0:00", " ")
    )
    halves = pc.split_pattern(timed, ":", max_splits=1)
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
    return seconds + _day_numbers(days, lines, sheet) * _DAY


def _hour(text: str) -> float:
    found = re.search(r"(?<!\d)\d\d?$", text)
    return int(found[0]) if found and int(found[0]) < 24 else np.nan


def _after_hour(text: str) -> tuple[float, float, str]:
    """Seconds into the hour, 0 or 12 for a.m. or p.m., and any part of the date that follows the time."""
    if not (found := _AFTER_HOUR.fullmatch(text)):
        return np.nan, np.nan, ""
    half = {"a": 0, "p": 12}.get((found[3] or "").lower(), np.nan)
    return 60 * int(found[1]) + int(found[2] or 0), half, found[4] or ""


def _day_numbers(days: Column, lines: Integers, sheet: Sheet) -> Floats:
    """Days from 1970, under the one order of day, month and year that reads the most of them."""
    by_order = np.array([_readings(text) for text in days.texts]).T
    readings: dict[str, Floats] = dict(zip(_ORDERS, by_order, strict=True))
    if date_format := sheet.settings.date_format:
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
                f"{sheet.name}: day, month and year cannot be told apart in dates such as {example}. "
                f"Give {options}."
            )
    for rival in _ORDERS.keys() - {*best, "ymd"} if len(best) == 1 else ():
        # One date that was typed the other way round must not turn all the rest.
        both = ~np.isnan(chosen + readings[rival])
        few_against = len(both) >= 8 and (~both).sum() <= max(1, len(both) / 10)
        if few_against and 3 * _path(readings[rival], both, days) < _path(chosen, both, days):
            row = int(np.argmax((np.isnan(readings[rival]) & ~np.isnan(chosen))[days.codes]))
            raise InputError(
                f"{sheet.name}: the dates run in order if read {_ORDERS[rival]}, but {quoted(days[row])} in "
                f"line {lines[row]} can only be {_ORDERS[best[0]]}. Correct it, or give "
                f'`date_format="{rival}"`, which makes it a bad row, or `date_format="{best[0]}"`.'
            )
    if len(best) == 1:
        sheet.note(f"dates are read {_ORDERS[best[0]]}.")
    return _unconverted(chosen, days, sheet)[days.codes]


def _path(numbers: Floats, known: Flags, days: Column) -> float:
    """The days travelled from each row to the next. A wrong reading jumps about."""
    return float(np.abs(np.diff(numbers[days.codes[known[days.codes]]])).sum())


def _unconverted(numbers: Floats, days: Column, sheet: Sheet) -> Floats:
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
        sheet.note(f"{cause}; they are turned back.")
        return other
    raise InputError(
        f"{sheet.name}: {cause}. Correct them, or give `date_format` to read them as they stand."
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
        months = [found.lastindex for found in map(_MONTH.match, re.findall("[a-z]+", plain(text))) if found]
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
    if len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2:
        # Two-digit years run from 1969 to 2068, as in POSIX.
        full_year = int(year) if len(year) == 4 else 1969 + (int(year) - 69) % 100
        with suppress(ValueError):
            if full_year in _YEARS:
                return (datetime.datetime(full_year, int(month), int(day)) - _EPOCH).days
    return np.nan
