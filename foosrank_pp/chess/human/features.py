"""What kind of move each option is: how much it loses, and what would draw a person's eye to it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from foosrank_pp.chess.human.board import (
    BISHOP,
    EVERYWHERE,
    KING,
    KNIGHT,
    NOTHING,
    PAWN,
    QUEEN,
    ROOK,
    WORTH,
    Bits,
    Boards,
    Options,
    bit,
    kind_at,
    slide,
    step,
)
from foosrank_pp.chess.moves import UNDECIDED_PAWNS, Choices, Moves
from foosrank_pp.support.arrays import Flags, Floats, Integers, row_of_item
from foosrank_pp.support.errors import InputError

type Features = dict[str, NDArray[Any]]

_POSITIONS_AT_ONCE = 1000
_MATE = 50.0


def win_chance(value: Any) -> Any:
    """The expected score of a side that is `value` pawns ahead, as people convert such leads."""
    return expit(value / 2)


def option_losses(moves: Moves | Choices) -> tuple[Floats, Flags]:
    """What each option loses, and whether each position is undecided."""
    best = np.maximum.reduceat(moves.values, moves.starts[:-1])
    losses = 100 * (win_chance(best)[row_of_item(moves.starts)] - win_chance(moves.values))
    return losses, abs(best) <= UNDECIDED_PAWNS


def describe(moves: Moves) -> Iterator[tuple[Integers, Features]]:
    """Blocks of positions, in order, each with the features of all its options."""
    if (moves.positions["fen"] == "").any():
        raise InputError("The human likelihood needs chess positions, which a table of values lacks.")
    boards, black = Boards.parse(moves.positions["fen"].tolist())
    legal = moves.positions["legal"].tolist()
    history = _history(moves, boards, black)
    # The clock runs down as a game goes on, so late moves say less of a player.
    elapsed = np.log(np.clip(moves.positions["move_number"].to_numpy(), 8, 64) / 20)
    for first in range(0, len(moves), _POSITIONS_AT_ONCE):
        rows = np.arange(first, min(first + _POSITIONS_AT_ONCE, len(moves)))
        starts = moves.starts[first : rows[-1] + 2]
        position = row_of_item(starts)
        options = Options.parse(" ".join(legal[first : rows[-1] + 1]).split(), black[rows][position])
        values = moves.values[starts[0] : starts[-1]]
        past = history[:, rows[position]]
        yield rows, _features(boards.take(rows), options, position, values, past, elapsed[rows[position]])


def _history(moves: Moves, boards: Boards, black: Flags) -> Bits:
    """Four rows, empty where unknown: the side's last origin and target, the reply's target, and its capture.

    They come from the same side's position a move earlier, so that the opponent's moves need not be analysed.
    """
    table = moves.positions.reset_index(drop=True)
    seats = table.assign(row=table.index).groupby(["game", "side"], sort=False)
    known = (seats["move_number"].diff() == 1).to_numpy()
    earlier = np.where(known, seats["row"].shift(fill_value=0), table.index)
    played = [legal.split()[index] for legal, index in zip(table["legal"], table["played"], strict=True)]
    own = Options.parse([played[row] for row in earlier], black)
    between = boards.take(earlier).after(own)
    arrived: Bits = boards.others & ~between.others
    squares = [bit(own.origin), bit(own.target), arrived, arrived & ~between.empty]
    return np.where(known, squares, np.uint64(0))


def _features(
    boards: Boards, options: Options, position: Integers, values: Floats, past: Bits, elapsed: Floats
) -> Features:
    officers = np.bitwise_count(~boards.empty & ~boards.own[PAWN] & ~boards.other[PAWN]).astype(float) - 2
    # 0 with all fourteen pieces on the board, and 1 with none.
    late = (1 - np.minimum(officers, 14) / 14)[position]
    firsts = np.flatnonzero(np.diff(position, prepend=-1))
    best = np.maximum.reduceat(values, firsts)[position]
    next_best = np.maximum.reduceat(np.where(values < best, values, best - 3), firsts)[position]
    settings = {
        "time": elapsed,
        "lead of the best": np.log1p(np.minimum(best - next_best, 3)),
        "options": np.log(np.bincount(position) / 30)[position],
    }
    lead = 2 * win_chance(best) - 1
    value = _value_features(values, best, position, lead, late)
    kind = _kind_features(boards, options, position, past, lead, late)
    # A loss that anyone can see deters more than one that takes calculation.
    seen = ("capture", "check", "retreat", "lands en prise", "leaves en prise", "threat", "pawn")
    products = {f"{name} × log loss": kind[name] * value["log loss"] for name in seen}
    for name in ("log loss", "log rank", "chance lost", "best"):
        products |= {f"{name} × {setting}": value[name] * size for setting, size in settings.items()}
    return value | kind | products


def _value_features(values: Floats, best: Floats, position: Integers, lead: Floats, late: Floats) -> Features:
    loss = np.minimum(best - values, 10)
    log_loss, chance_lost = np.log1p(loss / 0.5), win_chance(best) - win_chance(values)
    # Equal values share a rank, so that the order of the options plays no part.
    keys = position * 1e5 + np.rint(100 * (best - values))
    ordered = np.sort(keys)
    rank = np.searchsorted(ordered, keys) - np.searchsorted(ordered, position * 1e5)
    return {
        "log loss": log_loss,
        "log loss when ahead": log_loss * np.maximum(lead, 0),
        "log loss when behind": log_loss * np.maximum(-lead, 0),
        "log loss late": log_loss * late,
        "log small loss": np.log1p(loss / 0.1),
        "chance lost": 4 * chance_lost,
        "log chance lost": np.log1p(chance_lost / 0.02),
        "log rank": np.log1p(rank),
        "log rank late": np.log1p(rank) * late,
        "best": rank == 0,
        "mates at once": values > 99.985,
        "forces mate": values > _MATE,
        "allows mate": values < -_MATE,
        "allows mate at once": values < -99.985,
    }


def _kind_features(
    boards: Boards, options: Options, position: Integers, past: Bits, lead: Floats, late: Floats
) -> Features:
    last_origin, last_target, reply_target, lost = past
    before = boards.take(position)
    after = before.after(options)
    origin, target = bit(options.origin), bit(options.target)
    piece, taken = kind_at(before.own, origin), kind_at(before.other, before.others & ~after.others)
    pawn, king, minor = piece == PAWN, piece == KING, (piece == KNIGHT) | (piece == BISHOP)
    (from_rank, from_file), (rank, file) = divmod(options.origin, 8), divmod(options.target, 8)
    capture, castles = taken != NOTHING, king & (abs(file - from_file) == 2)
    check = (after.own_attacks.once & after.other[KING]) != 0
    unsafe = (after.own_en_prise & target) != 0
    trade = capture & (WORTH[taken] == WORTH[piece]) & ((after.other_attacks.once & target) != 0)
    was_en_prise = boards.own_en_prise[position]
    flees = (was_en_prise & origin) != 0
    threatened = after.other_en_prise & ~boards.other_en_prise[position]
    threat = _size(kind_at(after.other, threatened))
    newly_attacked = after.own_attacks.once & ~boards.own_attacks.once[position]
    their_king, own_king = _square(before.other[KING]), _square(before.own[KING])
    reply, has_reply = _square(reply_target), reply_target != 0
    ahead = slide(target, EVERYWHERE, 0, 1)
    passed = pawn & (((ahead | step(ahead, 1, 0) | step(ahead, -1, 0)) & after.other[PAWN]) == 0)
    nearer_king = (_distance(options.origin, their_king) - _distance(options.target, their_king)) / 2
    centring = (_off_centre(options.origin) - _off_centre(options.target)) / 2
    own_pawns = after.own[PAWN]
    return {
        "pawn": pawn,
        "knight": piece == KNIGHT,
        "bishop": piece == BISHOP,
        "rook": piece == ROOK,
        "queen": piece == QUEEN,
        "pawn late": pawn * late,
        "king late": king * late,
        "queen late": (piece == QUEEN) * late,
        "castles": castles,
        "promotes to a queen": options.promotion == QUEEN,
        "underpromotes": options.promotion < QUEEN,
        "capture": capture,
        "worth taken": _size(taken),
        "takes what is en prise": (boards.other_en_prise[position] & target) != 0,
        "pawn takes": capture & pawn,
        "trade": trade,
        "trade when ahead": trade * lead,
        "trades queens": trade & (piece == QUEEN),
        "recapture": (lost & target) != 0,
        "takes the piece that moved": (reply_target & target) != 0,
        "check": check,
        "safe check": check & ~unsafe,
        "check late": check * late,
        "lands en prise": unsafe * _size(piece),
        "pawn lands en prise": unsafe & pawn,
        "sacrifice": unsafe & capture & (WORTH[taken] < WORTH[piece]),
        "lands attacked": (after.other_attacks.once & target) != 0,
        "lands defended": ~king & ((after.own_attacks.once & target) != 0),
        "flees": flees * _size(piece),
        "leaves an attacked square": ~king & ((boards.other_attacks.once[position] & origin) != 0),
        "leaves en prise": _size(kind_at(after.own, after.own_en_prise & was_en_prise)),
        "exposes another": _size(kind_at(after.own, after.own_en_prise & ~was_en_prise & ~target)),
        "threat": threat * ~unsafe,
        "threat by a pawn": (threat > 0) & pawn,
        "double threat": ~unsafe & (np.bitwise_count(threatened) + check > 1),
        "attacks a piece": (newly_attacked & after.others & ~after.other[PAWN] & ~after.other[KING]) != 0,
        "attacks the piece that moved": (newly_attacked & reply_target) != 0,
        "lands near the reply": has_reply * _distance(options.target, reply) / -3,
        "starts near the reply": has_reply * _distance(options.origin, reply) / -3,
        "same piece again": (last_target & origin) != 0,
        "goes back": ((last_target & origin) != 0) & ((last_origin & target) != 0),
        "fills the square left": ((last_target & origin) == 0) & ((last_origin & target) != 0),
        "retreat": rank < from_rank,
        "advance": (rank - from_rank) / 2,
        "length": _distance(options.origin, options.target) / 3,
        "to the back rank": (rank == 0) & (from_rank > 0),
        "centring": centring * ~king,
        "king centring late": centring * king * late,
        "king walks early": (king & ~castles & (options.origin == 4)) * (1 - late),
        "nears their king": nearer_king,
        "attacks round their king": np.bitwise_count(newly_attacked & after.other_attacks.by_kind[KING]) / 2,
        "develops": minor & (from_rank == 0),
        "knight to the rim": (piece == KNIGHT) & (file % 7 == 0),
        "rook to a free file": (piece == ROOK) & (file != from_file) & ((ahead & own_pawns) == 0),
        "rook along the back rank": (piece == ROOK) & (rank == 0) & (from_rank == 0),
        "space": np.bitwise_count(after.own_attacks.once) / 5
        - np.bitwise_count(boards.own_attacks.once)[position] / 5,
        "edge pawn": pawn & (from_file % 7 == 0),
        "pawn before the king": (pawn & (_distance(options.origin, own_king) == 1)) * (1 - late),
        "pawn two squares": pawn & (rank - from_rank == 2),
        "passed pawn": passed * rank / 4,
        "doubles pawns": pawn & capture & (((ahead | slide(target, EVERYWHERE, 0, -1)) & own_pawns) != 0),
    }


def _size(kind: Integers) -> Floats:
    """A piece's worth on a scale on which a knight is 1 and a queen less than 2."""
    return np.asarray(np.sqrt(WORTH / 3)[kind])


def _square(bits: Bits) -> Integers:
    """The lowest square that is set."""
    return np.bitwise_count(~bits & (bits - np.uint64(1))).astype(np.int64)


def _distance(one: Integers, other: Integers) -> Integers:
    """In king's moves."""
    return np.asarray(np.maximum(abs(one % 8 - other % 8), abs(one // 8 - other // 8)))


def _off_centre(square: Integers) -> Floats:
    return np.asarray(abs(square % 8 - 3.5) + abs(square // 8 - 3.5))


def stacked(features: Features, names: list[str]) -> NDArray[np.float32]:
    """Features × options."""
    if unknown := [name for name in names if name not in features]:
        raise InputError(
            f'The `constants` weigh "{unknown[0]}", which this version does not know. Upgrade, or learn anew.'
        )
    return np.array([features[name] for name in names], np.float32)
