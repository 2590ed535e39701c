"""The results in a PGN file, as a table of its tags."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from foosrank_pp.games.reading.engine_games import OPENING_PAIR, opening_pairs
from foosrank_pp.games.reading.pgn import RESULT, GameText, split_games
from foosrank_pp.games.reading.structured import read_records
from foosrank_pp.games.reading.table import Table, at_lines, quoted
from foosrank_pp.support.errors import counted

_STANDARD = ("", "standard", "chess", "normal", "from position")
_UNPLAYED = re.compile(r"unplayed|forfeit|default|walk ?over|no.?show|bye", re.IGNORECASE)


def read_pgn(name: str, data: bytes) -> Table:
    """Each game's tags as a row, without the games that were not played or were of another kind."""
    with TemporaryDirectory() as folder:
        # The name tells how the file is compressed, and the source may have been a stream.
        (path := Path(folder, name or "games")).write_bytes(data)
        texts = [game for game in split_games(path) if game.tags]
    games = [(game.line, _tags(game), _is_unplayed(game)) for game in texts]
    for (_, tags, _), pair in zip(games, opening_pairs(texts) or (), strict=False):
        tags[OPENING_PAIR] = pair
    kinds = [own if (own := tags.get("variant", "").lower()) not in _STANDARD else "" for _, tags, _ in games]
    usual = max(Counter(kinds).items(), key=lambda own: (own[1], not own[0]), default=("", 0))[0]
    rows, left_out = [], dict[str, list[int]]()
    for (line, tags, unplayed), kind in zip(games, kinds, strict=True):
        if unplayed or kind != usual:
            reason = "that nobody played" if unplayed else f"of the variant {quoted(kind or 'standard')}"
            left_out.setdefault(reason, []).append(line)
        else:
            rows.append((line, tags))
    warnings = [
        f"passed over {counted(len(lines), 'game')} {reason}: {at_lines(lines)}."
        for reason, lines in left_out.items()
    ]
    notes = ["only the results are read; `foosrank chess fit` judges the moves."]
    if _complete_dates([tags for _, tags in rows]):
        notes.append("a date that lacks its day or month is put as near as it can be to the game before.")
    roles = "date=date,colour_a=white,colour_b=black,result=result"
    return replace(read_records(name, rows), roles=roles, notes=tuple(notes), warnings=tuple(warnings))


def _tags(game: GameText) -> dict[str, str]:
    dates = [date for name in ("date", "utcdate", "eventdate") if (date := game.tag(name))[:4].isdecimal()]
    date = next((own for own in dates if "?" not in own and own[:4] == dates[0][:4]), "".join(dates[:1]))
    result = game.tag("result") or "".join(re.findall(f"{RESULT}$", game.movetext)) or "*"
    tags = {name: game.tag(name) for name in ("white", "black", *game.tags)}
    return tags | {"date": date, "result": result}


def _is_unplayed(game: GameText) -> bool:
    """A file of bare results has no moves either, so there must be a word or a sign for it."""
    if re.fullmatch(r"[-+] ?[-/:]? ?[-+]|0-0|[01]f?-[01]f|[01]f-[01]", game.tags.get("result", "").lower()):
        return True
    remarks = " ".join([game.tag("termination"), *game.lines[:3]])
    said = _UNPLAYED.search(re.sub("(?i)time forfeit|forfeits on time", "", remarks))
    has_moves = re.search(r"[a-h][1-8]", game.movetext)
    return bool(said and not has_moves) or game.tag("termination").lower() == "unplayed"


def _complete_dates(games: list[dict[str, str]]) -> bool:
    """Whether any date was partial."""
    partial = False
    last = next((tags["date"] for tags in games if re.fullmatch(r"\d{4}\.\d\d\.\d\d", tags["date"])), "")
    for tags in games:
        if found := re.fullmatch(r"(\d{4}\.(?:\d\d\.)?)\?\?.*", tags["date"]):
            partial = True
            tags["date"] = last if last.startswith(found[1]) else tags["date"].replace("??", "01")
        last = tags["date"] or last
    return partial
