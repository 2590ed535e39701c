"""Play a game's moves on a board, to find the positions in which a player had a choice."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import chess

from foosrank_pp.chess.moves import PHASES
from foosrank_pp.games.reading.pgn import RESULT, GameText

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


class UnusableGameError(Exception):
    def __init__(self, kind: str, detail: str = "") -> None:
        super().__init__(kind, detail)
        self.kind, self.detail = kind, detail


class Decision(NamedTuple):
    side: str
    move_number: int
    phase: str
    fen: str
    legal: str
    played: int


@dataclass(frozen=True)
class Replay:
    identity: str
    decisions: list[Decision]
    has_result: bool


def replay(game: GameText, sides: Collection[str]) -> Replay:
    """The unforced moves of `sides`, once the whole main line has proved legal."""
    board = _first_position(game)
    start = board.epd()
    words = list(_words(game.movetext))
    has_result = bool(words and re.fullmatch(RESULT, words[-1]))
    decisions = []
    for word in words[:-1] if has_result else words:
        move = _move(board, word)
        side = chess.COLOR_NAMES[board.turn]
        if side in sides and len(legal := sorted(option.uci() for option in board.legal_moves)) > 1:
            where = (side, board.fullmove_number, _phase(board), board.fen())
            decisions.append(Decision(*where, " ".join(legal), legal.index(move.uci())))
        board.push(move)
    if not board.move_stack:
        raise UnusableGameError("empty")
    facts = [start, *(move.uci() for move in board.move_stack)]
    if len(board.move_stack) < _PLIES_OF_A_UNIQUE_GAME:
        facts += [game.tag(name) for name in ("white", "black", "date", "round", "utctime")]
        facts += [game.tag(f"{side}elo") for side in chess.COLOR_NAMES if not game.tag(side)]
    return Replay(hashlib.sha256("\n".join(facts).encode()).hexdigest()[:16], decisions, has_result)


def _first_position(game: GameText) -> chess.Board:
    if game.tag("variant").lower() not in _STANDARD:
        raise UnusableGameError("of a variant", game.tag("variant"))
    try:
        board = chess.Board(game.tag("fen") or chess.STARTING_FEN)
    except ValueError:
        raise UnusableGameError("illegal or unreadable", "its FEN tag is no position") from None
    if board.castling_rights != board.clean_castling_rights():
        raise UnusableGameError("of a variant", "the castling rights of its FEN tag are not standard")
    if not board.is_valid():
        raise UnusableGameError("illegal or unreadable", "its FEN tag is an impossible position")
    return board


def _words(movetext: str) -> Iterator[str]:
    """The main line, less only what is known to be numbering or annotation."""
    text, found = movetext.translate(_TYPOGRAPHY), 1
    while found:
        text, found = _VARIATION.subn(" ", text)
    if bracket := re.search(r"[(){}]", text):
        raise UnusableGameError("illegal or unreadable", f'a "{bracket[0]}" has no partner')
    words = _JOINED_RESULT.sub(" ", _REMARK.sub(" ", text)).split()
    return (word for word in words if not _NOT_A_MOVE.fullmatch(word))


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
    raise UnusableGameError(
        "illegal or unreadable", f'"{word[:20]}" at move {board.fullmove_number} {problem}'
    )


def _phase(board: chess.Board) -> str:
    opening, middlegame, endgame = PHASES
    if chess.popcount(board.occupied & ~board.pawns & ~board.kings) <= _MOST_ENDGAME_PIECES:
        return endgame
    return opening if board.fullmove_number <= _LAST_OPENING_MOVE else middlegame
