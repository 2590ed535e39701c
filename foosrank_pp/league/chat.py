"""The short board that is pasted into a chat."""

import unicodedata
from collections.abc import Sequence

import pandas as pd

from foosrank_pp.games.wording import day_text
from foosrank_pp.league.reasons import change_span
from foosrank_pp.league.tables import ranked_first

CHAT_ROWS = 15

# Discord's limit. It counts as JavaScript does, in UTF-16.
_LONGEST_MESSAGE = 2000
_LONGEST_NAME, _LONGEST_LINE = 40, 200
_NAME_WIDTH = 16
_FENCE = "```"
_PROVISIONAL = "Provisional:"
_DIRECTION_CODES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def _inert(text: str) -> str:
    """Inside a fence only a backtick has any power. Chats also act on @ there, unless it is parted."""
    visible = "".join(" " if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in text)
    upright = "".join(c for c in visible if unicodedata.bidirectional(c) not in _DIRECTION_CODES)
    return upright.replace("`", "'").replace("@", "@\u200b")


def _width(text: str) -> int:
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _names(players: "pd.Series[str]") -> list[str]:
    """Shortened for a phone, unless two would then look alike."""
    whole = [_cut(_inert(name), _LONGEST_NAME) for name in players]
    short = [_cut(name, _NAME_WIDTH) for name in whole]
    names = [cut if short.count(cut) == 1 else name for cut, name in zip(short, whole, strict=True)]
    width = max(map(_width, names), default=0)
    return [name + " " * (width - _width(name)) for name in names]


def _message(heading: str, active: pd.DataFrame, placings: bool, top: int, remarks: Sequence[str]) -> str:
    shown, draws, lines = active.head(top), bool(active["draws"].any()), [heading]
    for row, name in zip(shown.to_dict("records"), _names(shown["player"]), strict=True):
        counts = ("wins", "games") if placings else ("wins", *["draws"] * draws, "losses")
        record = ("/" if placings else "-").join(str(row[count]) for count in counts)
        change = f"{row['change']:+z.0f}" if row["change"] else ""
        if row["provisional"] and _PROVISIONAL not in lines:
            lines.append(_PROVISIONAL)
        rank = "" if row["provisional"] else f"{row['rank']:.0f}"
        lines.append(f"{rank:>2} {name} {row['rating']:>4.0f} {change:>4} {record}")
    if len(active) > top:
        lines.append(f"and {len(active) - top:,} more")
    key = "wins/events" if placings else "won-drawn-lost" if draws else "won-lost"
    lines.append(f"Rating, change {change_span(active.attrs['since'])}, {key}")
    return "\n".join([_FENCE, *lines, *remarks, _FENCE])


def chat_board(title: str, board: pd.DataFrame, placings: bool, top: int, remarks: Sequence[str]) -> str:
    """As many of a ladder's active players as one message holds, in a code fence.

    There chats keep columns and read no markup.
    """
    active = ranked_first(board)
    active = active[~active["idle"] | bool(active["idle"].all())]
    until, season = board.attrs["until"], board.attrs["season"]
    parts = (
        _cut(_inert(part), _LONGEST_LINE // 2) for part in (title, season, until and day_text(until)) if part
    )
    heading, remarks = ", ".join(parts), [_cut(_inert(remark), _LONGEST_LINE) for remark in remarks]
    for rows in range(min(top, len(active), _LONGEST_MESSAGE // 15), -1, -1):
        message = _message(heading, active, placings, rows, remarks)
        if len(message.encode("utf-16-le", "replace")) // 2 < _LONGEST_MESSAGE:
            break
    return message
