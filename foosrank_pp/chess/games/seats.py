"""One side of one game, as its tags describe it: all that selecting and grouping look at."""

import math
import re
import unicodedata
from typing import NamedTuple

from foosrank_pp.games.reading.pgn import GameText, known_elo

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


def name_words(name: str) -> list[str]:
    """Lower-case words without accents."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(letter for letter in decomposed if not unicodedata.combining(letter)))
