"""One side of one game, as its tags describe it: all that selecting and grouping look at."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

from foosrank_pp.games.reading.pgn import GameText, known_elo
from foosrank_pp.support.errors import InputError

SPEEDS = {"bullet": 180, "blitz": 480, "rapid": 1500, "classical": 86_400, "correspondence": math.inf}
"""Each speed gives a player less than this many seconds for 40 moves."""


class Seat(NamedTuple):
    title: str
    source: str
    side: str
    player: str
    elo: float
    date: str
    event: str
    time_control: str

    @property
    def speed(self) -> str:
        """From the time control or, failing that, from the name of the event; empty if neither tells."""
        if control := re.match(r"(?:\d+/)?(\d+)(?:\+(\d+))?", self.time_control):
            seconds = float(control[1]) + 40 * float(control[2] or 0)
            return next((speed for speed, limit in SPEEDS.items() if seconds < limit), "")
        return next((speed for speed in SPEEDS if speed in self.event.lower()), "")


def seats_of(game: GameText) -> list[Seat]:
    date = known_date(game.tag("date")) or known_date(game.tag("utcdate"))
    players = f"{game.tag('white') or '?'} - {game.tag('black') or '?'}"
    title = f"{game.file} line {game.line}" + ("" if players == "? - ?" else f" ({players})")
    rest = (date, game.tag("event"), game.tag("timecontrol"))
    return [
        Seat(title, game.file, side, game.tag(side), known_elo(game.tag(f"{side}elo")), *rest)
        for side in ("white", "black")
    ]


def known_date(text: str) -> str:
    """YYYY-MM-DD as far as it is certain. Where the year comes last, day and month could be either way."""
    if parts := re.match(r"(\d{4})(?:[./-]?(1[0-2]|0?[1-9])(?:[./-]?([12]\d|3[01]|0?[1-9]))?)?(?!\d)", text):
        return "-".join(part.zfill(2) for part in parts.groups() if part)
    year = re.search(r"\b\d{4}\b", text)
    return year[0] if year else ""


def spelling_key(name: str) -> str:
    """The same for 'Carlsen,M' and 'carlsen, M.'."""
    return re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", name).casefold())


def middle_days(texts: "pd.Series[str]") -> "pd.Series[pd.Timestamp]":
    """A month or a year stands for its middle, and 30 February for the start of March."""
    filled = texts + texts.str.len().map({4: "-07-01", 7: "-15"}).fillna("")
    months = pd.to_datetime(filled.str[:7], format="%Y-%m", errors="coerce")
    return months + pd.to_timedelta(pd.to_numeric(filled.str[8:], errors="coerce") - 1, unit="D")


@dataclass(frozen=True)
class Period:
    """From `first` to `last` inclusive, both YYYY-MM-DD."""

    first: str
    last: str

    @classmethod
    def between(cls, since: str | None, until: str | None) -> Self:
        """Each end is a year, a month or a day; None leaves it open."""
        for end in filter(None, (since, until)):
            if known_date(end).split("-") != [part.zfill(2) for part in re.split("[./-]", end)]:
                raise InputError(f'"{end}" is not a date. Write YYYY, YYYY-MM or YYYY-MM-DD.')
        period = cls(_first_day(known_date(since or "0000")), _last_day(known_date(until or "9999")))
        if period.first > period.last:
            raise InputError(f"The period from {since} to {until} ends before it starts.")
        return period

    @classmethod
    def parse(cls, era: str) -> Self:
        if not (ends := re.fullmatch(r"(\d{4})[-–](\d{4})", era) or re.fullmatch(r"(.*?)(?:\.\.(.*))?", era)):
            raise InputError(f'"{era}" is not an era. Write 1920-1927 or 2012-01..2012-06.')
        return cls.between(ends[1], ends[1] if ends[2] is None else ends[2])

    def holds(self, date: str) -> bool:
        return bool(date) and self.first <= _first_day(date) and _last_day(date) <= self.last

    def cannot_place(self, date: str) -> bool:
        """Whether a date is missing, or so vague that it could lie inside or outside."""
        overlaps = not date or (self.first <= _last_day(date) and _first_day(date) <= self.last)
        return overlaps and not self.holds(date)


def _first_day(date: str) -> str:
    return (date + "-01-01")[:10]


def _last_day(date: str) -> str:
    return date + "-12-31"[len(date) - 4 :]
