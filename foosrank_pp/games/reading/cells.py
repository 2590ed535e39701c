"""Single cells as numbers: scores, sets, results and places. NaN is a cell that cannot be read."""

import math
import re

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.limits import HIGHEST_COUNT, HIGHEST_SCORE, MOST_SETS
from foosrank_pp.games.reading.spellings import name_key, plain
from foosrank_pp.games.reading.table import Column
from foosrank_pp.games.reading.vocabulary import LOSER, WINNER, meaning_of
from foosrank_pp.support.arrays import Floats

EXPECTED_SCORE = f"a whole or half score from 0 to {HIGHEST_SCORE:,}"
EXPECTED_COUNT = "a whole number of games"

_SCORE = r"1/2(?=\s*[-–—−:])|(?<=[-–—−: ])1/2|\d*½|\d+(?:\.\d+|(?<=\b0),5(?![\d:-]))?"
_PAIR = re.compile(rf"({_SCORE})\s*(?:[-–—−:/x]|to)\s*({_SCORE})")
# Tie-breaks, half-time scores and the like stand in brackets.
_ASIDE = re.compile(rf"(?i)\([^()]*\)|\[[^\[\]]*\]|\b(?:a\.?e\.?t|ot|n\.?v)\b\.?|\b{shapes.BROKEN_OFF}")
_NON_FINISHER = re.compile(
    r"[-–—]*|dn[fsqc]|dsq|dq|nc|wd|w/d|out|cut|mc|mdf|withdrawn|disqualified|did not \w+|"
    f"{shapes.RETIRED}|{shapes.MISSING}"
)
_PLACE = re.compile(r"[t=#]?\s?(\d{1,9}(?:\.\d+)?)\s?(?:st|nd|rd|th|e|er|[.=°oa])?")


def number(text: str) -> float:
    """A plain number with a decimal point or comma. 1,000 and 1.000 could mean two things, so are neither."""
    text = name_key(text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return math.nan
    readable = re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", text) and len(text) < 40
    return float(text.replace(",", ".")) if readable else math.nan


def score(text: str) -> float:
    value = 0.5 if text == "1/2" else number(text.replace("½", ".5"))
    return abs(value) if 0 <= value <= HIGHEST_SCORE and (2 * value).is_integer() else math.nan


def scores(column: Column) -> Floats:
    """A fraction or a huge number is a slip, unless the column is full of them."""
    values = column.map(score)
    if not (unread := np.isnan(values) & ~column.blank).any():
        return values
    if np.count_nonzero(unread & column.matches(r"\d+[.,](\d\d?|\d{4,})")) > max(2, len(values) / 4):
        form, point = r"\d{1,12}([.,]\d+)?", "."
    elif column.matches(r"\d{1,3}(,\d{3}){2,3}").any() or (column.mostly(r"\d{4,}") and len(values) > 2):
        form, point = r"\d{1,12}|\d{1,3}(,\d{3}){1,3}", ""
    else:
        return values
    return column.map(lambda own: float(own.replace(",", point)) if re.fullmatch(form, own) else score(own))


def measure(text: str) -> float:
    """Any number, or a time such as 19:49 in seconds; infinity for an entrant who has none."""
    if _NON_FINISHER.fullmatch(name_key(text)):
        return math.inf
    if not (time := re.fullmatch(shapes.DURATION, text)):
        return number(text)
    parts = (float(part.replace(",", ".")) for part in time.groups("0"))
    return sum(part * unit for part, unit in zip(parts, (86_400, 3600, 60, 1), strict=True))


def time_taken(text: str) -> float:
    """Unlike points, 9.581 is seconds, and +5.2 is a gap to somebody else."""
    if re.fullmatch(r"\d{1,9}[.,]\d{3}", text):
        text += "0"
    return (measure(text) or math.nan) if not re.match(r"[+-].*\d", text) else math.nan


def count(text: str) -> float:
    value = number(text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text) else text)
    return value if 0 <= value <= HIGHEST_COUNT and value.is_integer() else math.nan


def sets(text: str) -> list[tuple[float, float]]:
    """The scores in "10:7" or "21-12, 21-16"; none if the cell holds anything else."""
    text = _ASIDE.sub(" ", text)
    pairs = [(score(a), score(b)) for a, b in _PAIR.findall(text)]
    readable = not _PAIR.sub("", text).strip(" ,;/|") and not any(math.isnan(a + b) for a, b in pairs)
    return pairs if readable and len(pairs) <= MOST_SETS else []


def result(text: str) -> float:
    """+1, 0 or -1 for a win, draw or loss from one side's point of view."""
    text = _ASIDE.sub(" ", text).strip()
    meaning, word, value = meaning_of(text), plain(text), score(text)
    if (meaning.known and meaning.kinds == {"draw"}) or re.fullmatch("[dx=]", word) or value == 0.5:
        return 0
    if (meaning.only() and meaning.tags == (WINNER,)) or word == "won" or re.fullmatch(shapes.YES, word):
        return 0 if word == "t" else 1
    if (meaning.only() and meaning.tags == (LOSER,)) or word == "-1" or re.fullmatch(shapes.NO, word):
        return -1
    return math.nan


def place(text: str) -> float:
    """A finishing place; infinity for an entrant who has none."""
    word = name_key(text)
    if _NON_FINISHER.fullmatch(word):
        return math.inf
    found = _PLACE.fullmatch(word)
    if (value := number(found[1] if found else word)) >= 0:
        return value
    meaning = meaning_of(text)
    in_words = meaning.has("ordinal") and meaning.only("ordinal", "place")
    return (in_words and meaning.rank("number")) or math.nan
