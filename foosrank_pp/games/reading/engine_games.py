"""Whether a PGN's players are engines, and which of their games were played in pairs from one opening."""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import islice

from foosrank_pp.games.reading.pgn import GameText, known_elo

OPENING_PAIR = "opening pair"
"""The column that names each game's pair. Only engines' games have it."""

_ENGINE_EVENT = re.compile(r"\b(TCEC|CCRL|CEGT|CCC|WCCC|computer chess|engines?|fastchess|cutechess)\b", re.I)
_ENGINE_NAME = re.compile(
    r"engine|stockfish|lc0|lczero|leela|komodo|ethereal|berserk|rubichess|koivisto|houdini|rybka|crafty", re.I
)
# cutechess and fastchess write each move's value, depth and time.
_SEARCH_COMMENT = re.compile(r"\{\s*[-+]?M?[\d.]+/\d+\s+[\d.]+s")
_SUPERHUMAN = 3400
_MOVE = re.compile(r"[KQRBN]?[a-h]?[1-8]?x?[a-h][1-8]|O-O(?:-O)?")
_BOOK_PLIES = (16, 12, 8, 4)
_SAMPLE = 200


def opening_pairs(games: Sequence[GameText]) -> list[str] | None:
    """For each game, the number of the first game of its pair. None unless most games are between engines.

    A pair is two games of the same players with the colours reversed, from one FEN or with the same first
    moves. Those that share most moves are paired first, in the order of the file.
    """
    sample = games[:: len(games) // _SAMPLE + 1]
    if 2 * sum(map(_is_between_engines, sample)) <= len(sample):
        return None
    moves = [tuple(m[0] for m in islice(_MOVE.finditer(game.movetext), _BOOK_PLIES[0])) for game in games]
    first_of: dict[int, int] = {}
    for plies in (*_BOOK_PLIES, 0):
        waiting: defaultdict[tuple[object, ...], deque[int]] = defaultdict(deque)
        for number, game in enumerate(games):
            if number in first_of or len(moves[number]) < plies or not (plies or game.tag("fen")):
                continue
            opening = game.tag("fen"), moves[number][:plies]
            white, black = game.tag("white"), game.tag("black")
            if partners := waiting[opening, black, white]:
                first_of[number] = first_of[partners[0]] = partners[0]
                partners.popleft()
            else:
                waiting[opening, white, black].append(number)
    return [f"game {first_of.get(number, number) + 1}" for number in range(len(games))]


def _is_between_engines(game: GameText) -> bool:
    types = {game.tag(f"{side}type").lower() for side in ("white", "black")}
    if "human" in types:
        return False
    in_engine_match = (
        _ENGINE_EVENT.search(game.tag("event"))
        or game.tag("gameduration")
        or _SEARCH_COMMENT.search(" ".join(game.lines))
    )
    return bool(in_engine_match) or all(
        game.tag(f"{side}type").lower() == "program"
        or game.tag(f"{side}title") == "BOT"
        or known_elo(game.tag(f"{side}elo")) >= _SUPERHUMAN
        or _ENGINE_NAME.search(game.tag(side))
        for side in ("white", "black")
    )
