"""Split a PGN file of any size into games, without yet reading their moves.

python-chess's own reader passes over what it cannot parse and ends a game at any blank line, so it
would shorten games silently. Here every character belongs to some game.
"""

import io
import math
import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import chain, islice, tee
from pathlib import Path

import pyarrow as pa

from foosrank_pp.support.errors import InputError

RESULT = r"(?:1-0|0-1|1/2-1/2|½-½|\*)"
COMMENT = re.compile(r"\{[^}]*\}|;.*")

# A value may hold bare quotes and brackets, so a tag ends only before what can follow one.
_AFTER_TAG = r"\s*(?:$|[\[{;$\d*]|[KQRBN]?[a-h1-8]?x?[a-h][1-8]|O-O)"
_TAG = re.compile(rf"""\[\s*(\w+)\s*["“](.*?)["”]\s*\](?={_AFTER_TAG})""")
_BRACE = re.compile("[{}]")
_COMMENT_OR_BRACE = re.compile(COMMENT.pattern + r"|\{")
_LONGEST_COMMENT_LINES = 2000
_GAME_END = re.compile(RESULT + "$")
# Joining files that lack a last newline leaves a game's first tag behind the result of the one before.
_JOINT = re.compile(rf'({RESULT})[\s\ufeff]*(?=\[\w+ ")')


@dataclass
class GameText:
    file: str
    line: int
    tags: dict[str, str] = field(default_factory=dict)
    """By lower-case name."""
    lines: list[str] = field(default_factory=list)

    @property
    def movetext(self) -> str:
        """Moves and variations, without comments."""
        return COMMENT.sub(" ", "\n".join(self.lines)).strip()

    def tag(self, name: str) -> str:
        """A tag's value; empty where it is missing or marked unknown."""
        value = " ".join(self.tags.get(name, "").split())
        return value if value.strip("?-") else ""


def known_elo(text: str) -> float:
    # A question mark after the number marks a provisional rating, and 0 an unrated player.
    rating = re.fullmatch(r"([1-9]\d{1,3})(?:\.\d{1,2})?\??", text)
    return float(rating[1]) if rating else math.nan


def split_games(path: Path) -> Iterator[GameText]:
    """The games of a plain, .gz, .bz2 or .zst file. Stray text comes as a game without tags."""
    return (game for game in _stretches(path) if game.tags or game.movetext)


def _stretches(path: Path) -> Iterator[GameText]:
    game, in_comment = GameText(path.name, 1), False
    # A copy of a tee looks ahead without using its lines up.
    (lines,) = tee(_lines(path), 1)
    for number, line in lines:
        if in_comment and line.startswith("[") and _TAG.match(line):
            # Either the comment quotes a tag, or it was never closed and the next game starts here.
            in_comment = _closes_next(chain([(number, line)], copy(lines)))
        while not in_comment and line.startswith("[") and (tag := _TAG.match(line)):
            name = tag[1].lower()
            if game.lines or not game.tags or (name in game.tags and name in ("event", "white")):
                yield game
                game = GameText(path.name, number)
            game.tags[name] = re.sub(r'\\(["\\])', r"\1", tag[2]) if "\\" in tag[2] else tag[2]
            line = line[tag.end() :].lstrip()
        if not line or (line.startswith(("%", ";")) and not in_comment):
            continue
        # Wrapping can put a comment's own % first on a line, so its brace counts unless another follows.
        if line.startswith("%") and "}" in line and "{" not in line and _closes_next(copy(lines)):
            continue
        if not game.tags and not game.lines:
            game.line = number
        game.lines.append(line)
        if in_comment or "{" in line:
            in_comment = "{" in _COMMENT_OR_BRACE.findall("{" * in_comment + line)
        if not in_comment and _GAME_END.search(line[-7:]) and _is_finished(game.movetext):
            yield game
            game = GameText(path.name, number)
    yield game


def _closes_next(lines: Iterator[tuple[int, str]]) -> bool:
    """Whether the next brace is a closing one."""
    braces = (_BRACE.search(line) for _, line in islice(lines, _LONGEST_COMMENT_LINES))
    return next((brace[0] == "}" for brace in braces if brace), False)


def _is_finished(movetext: str) -> bool:
    """Whether a result at the end of a line was the game's, not part of a comment or a variation."""
    closed = "{" not in movetext and movetext.count("(") <= movetext.count(")")
    return closed and _GAME_END.search(movetext[-7:]) is not None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with io.BufferedReader(pa.input_stream(path, compression="detect")) as stream:
            for number, raw in enumerate(_byte_lines(stream), 1):
                if b"\0" in raw:
                    raise InputError(
                        f"{path}, line {number}: this is binary data or unmarked UTF-16, not PGN text. Save "
                        "it as UTF-8, unpack it, or end its name in .gz, .bz2 or .zst if it is compressed so."
                    )
                line = _text(raw).strip("\ufeff\x1a \t\xa0")
                for part in _JOINT.sub("\\1\n", line).split("\n") if "[" in line[1:] else [line]:
                    yield number, part
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} to its end: {error}. Copy or download it again.") from error


def _byte_lines(stream: "io.BufferedReader[pa.NativeFile]") -> Iterator[bytes]:
    from bs4.dammit import EncodingDetector

    _, marked = EncodingDetector.strip_byte_order_mark(stream.peek(4)[:4])
    if marked not in (None, "utf-8"):
        return (line.rstrip("\n").encode() for line in io.TextIOWrapper(stream, marked))
    return (part for piece in stream for part in piece.splitlines())


def _text(line: bytes) -> str:
    # Line by line, since collections are joined from files in UTF-8 and in the standard's Latin-1.
    if line.isascii():
        return line.decode()
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(line, ["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
