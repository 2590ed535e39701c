"""Play the games of a PGN file on a board, to find the positions in which a player had a choice."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import chess
import numpy as np
import pandas as pd

from foosrank_pp.chess.games.seats import seats_of
from foosrank_pp.chess.games.selection import Picker
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import COLUMNS, PHASES, Moves
from foosrank_pp.games.reading.pgn import RESULT, GameText, split_games
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.progress import Progress

_STANDARD = {"", "standard", "chess", "normal", "classical", "from position"}
_LAST_OPENING_MOVE = 10
_MOST_ENDGAME_PIECES = 6
# Different people do play the same short game, so below this length the tags must match too.
_PLIES_OF_A_UNIQUE_GAME = 50

_TYPOGRAPHY = str.maketrans("♔♕♖♗♘♚♛♜♝♞–—‑×", "KQRBNKQRBN---x", "♙♟")
_VARIATION = re.compile(r"\([^()]*\)")
_REMARK = re.compile(r"\$\d+|[!?]+|\be\.p\.|(?<![\w/-])\d+\s*[.…]+|[.…]+")
_JOINED_RESULT = re.compile(rf"(?<=[\w+#])(?=\*)|(?<=[+#])(?={RESULT})")
_NOT_A_MOVE = re.compile(r"\d{1,3}|[-+=/±∓⩲⩱∞#]|[-+=]/?[+=]|\+/?-|=/-|N|ep")
_RESULT_TAGS = (
    "event", "date", "utcdate", "eventdate", "round", "white", "black", "result", "whiteelo", "blackelo",
    "variant", "termination",
)  # fmt: skip


class _UnusableGameError(Exception):
    def __init__(self, detail: str, kind: str = "illegal or unreadable") -> None:
        self.detail, self.kind = detail, kind


def read_positions(path: Path, picker: Picker, judge: Judge, progress: Progress) -> Moves:
    """The positions of the picked sides, with values of 0 for the judge to fill in."""
    rows, results = [], {}
    for count, game in enumerate(split_games(path)):
        if count % 100 == 0:
            progress(f"Reading {path.name}", count)
        both = seats_of(game)
        seats = picker.candidates(both) if game.tags else []
        # Without tags it may be stray text, which is better reported as that than as a nameless player.
        if game.tags and not seats:
            continue
        try:
            identity, decisions, has_result = _replay(game, [seat.side for seat in seats or both])
        except _UnusableGameError as problem:
            detail = f" [{problem.detail}]" if problem.detail else ""
            picker.note(f"Left out {{}} as {problem.kind}", both[0].title + detail)
            if game.tags:
                results[both[0].title] = _result_of(game)
            continue
        results.setdefault(identity, _result_of(game))
        late = [one for one in decisions if one["move_number"] > picker.selection.skip_opening]
        admitted = picker.admit(identity, seats or picker.candidates(both), {one["side"] for one in late})
        if admitted and not has_result:
            picker.note("Kept {} with no result after the last move, possibly cut short", both[0].title)
        for seat in admitted:
            about = {"game": identity} | seat._asdict()
            rows += [about | one for one in late if one["side"] == seat.side]
    positions = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    starts = starts_from_sizes(positions["legal"].str.count(" ").to_numpy(int) + 1)
    return Moves(positions, np.zeros(starts[-1]), starts, judge, results=results)


def _result_of(game: GameText) -> str:
    values = {name: re.sub(r'["\\]', r"\\\g<0>", game.tag(name)) for name in _RESULT_TAGS}
    tags = "".join(f'[{name} "{value}"]\n' for name, value in values.items() if value)
    # The remarks on a game without moves may say that it was not played.
    has_moves = re.search("[a-h][1-8]", game.movetext)
    ending = re.findall(f"{RESULT}$", game.movetext) if has_moves else game.lines
    return "\n".join([tags, *ending, "\n"])


def _replay(game: GameText, sides: Collection[str]) -> tuple[str, list[dict[str, Any]], bool]:
    """The game's identity, the unforced moves of `sides`, and whether a result ends it. All must be legal."""
    board = _first_position(game)
    start, words, decisions = board.epd(), _words(game.movetext), []
    has_result = bool(words and re.fullmatch(RESULT, words[-1]))
    for word in words[:-1] if has_result else words:
        move = _move(board, word)
        side = chess.COLOR_NAMES[board.turn]
        if side in sides and len(legal := sorted(option.uci() for option in board.legal_moves)) > 1:
            where = {
                "side": side,
                "move_number": board.fullmove_number,
                "phase": _phase(board),
                "fen": board.fen(),
            }
            decisions.append(where | {"legal": " ".join(legal), "played": legal.index(move.uci())})
        board.push(move)
    if not board.move_stack:
        raise _UnusableGameError("", "empty")
    facts = [start, *(move.uci() for move in board.move_stack)]
    if len(board.move_stack) < _PLIES_OF_A_UNIQUE_GAME:
        facts += [game.tag(name) for name in ("white", "black", "date", "round", "utctime")]
        facts += [game.tag(f"{side}elo") for side in chess.COLOR_NAMES if not game.tag(side)]
    return hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16], decisions, has_result


def _first_position(game: GameText) -> chess.Board:
    if game.tag("variant").lower() not in _STANDARD:
        raise _UnusableGameError(game.tag("variant"), "of a variant")
    try:
        board = chess.Board(game.tag("fen") or chess.STARTING_FEN)
    except ValueError:
        raise _UnusableGameError("its FEN tag is no position") from None
    if board.castling_rights != board.clean_castling_rights():
        raise _UnusableGameError("the castling rights of its FEN tag are not standard", "of a variant")
    if not board.is_valid():
        raise _UnusableGameError("its FEN tag is an impossible position")
    return board


def _words(movetext: str) -> list[str]:
    """The main line, less only what is known to be numbering or annotation."""
    text, found = movetext.translate(_TYPOGRAPHY), 1
    while found:
        text, found = _VARIATION.subn(" ", text)
    if bracket := re.search(r"[(){}]", text):
        raise _UnusableGameError(f'a "{bracket[0]}" has no partner')
    words = _JOINED_RESULT.sub(" ", _REMARK.sub(" ", text)).split()
    return [word for word in words if not _NOT_A_MOVE.fullmatch(word)]


def _move(board: chess.Board, word: str) -> chess.Move:
    san = word.rstrip("+#")
    try:
        if move := board.parse_san(san.upper() if san.startswith("o-o") else san):
            return move
        problem = "is a null move"
    except chess.AmbiguousMoveError:
        problem = "is ambiguous"
    except chess.IllegalMoveError:
        problem = "is illegal"
    except ValueError:
        foreign = re.fullmatch(r"[^\W\da-h]{1,2}[a-h1-8]?x?[a-h][1-8]", san)
        problem = "does not use the English piece letters KQRBN" if foreign else "is not a move"
    raise _UnusableGameError(f'"{word[:20]}" at move {board.fullmove_number} {problem}')


def _phase(board: chess.Board) -> str:
    opening, middlegame, endgame = PHASES
    if chess.popcount(board.occupied & ~board.pawns & ~board.kings) <= _MOST_ENDGAME_PIECES:
        return endgame
    return opening if board.fullmove_number <= _LAST_OPENING_MOVE else middlegame
