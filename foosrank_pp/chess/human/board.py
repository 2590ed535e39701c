"""Many chess positions at once, as arrays of bitboards, seen from the side to move.

A saved analysis is fitted without python-chess, and a board object for each of millions of options would
take minutes. Square 0 is a1, and Black's positions are mirrored, so that the mover always plays up the board.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from foosrank_pp.support.arrays import Flags, Integers

type Bits = NDArray[np.uint64]

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
NOTHING = 6
WORTH = np.array([1, 3, 3, 5, 9, 0, 0])
"""In pawns, by kind of piece."""

EVERYWHERE = np.uint64(2**64 - 1)
_FILE_A = 0x0101010101010101
# Where a step of so many files to the right can land without having wrapped round the board.
_LANDING = {
    files: np.uint64(sum(_FILE_A << file for file in range(8) if 0 <= file - files < 8))
    for files in range(-7, 8)
}
_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (-1, 1), (1, -1), (-1, -1))
_JUMPS = ((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1))
_EMPTY_RUNS = str.maketrans({"/": "", **{str(run): "." * run for run in range(1, 9)}})


def bit(square: Integers) -> Bits:
    return np.uint64(1) << square.astype(np.uint64)


def step(bits: Bits, files: int, ranks: int) -> Bits:
    shift = 8 * ranks + files
    moved = bits << np.uint64(shift) if shift > 0 else bits >> np.uint64(-shift)
    return moved & _LANDING[files] if files else moved


def slide(bits: Bits, empty: Bits | np.uint64, files: int, ranks: int) -> Bits:
    """The squares along a ray, up to and including the first that is taken (a Kogge-Stone fill)."""
    empty = empty & _LANDING[files]
    for doubling in (1, 2, 4):
        shift = np.uint64(abs(8 * ranks + files) * doubling)
        along = np.left_shift if 8 * ranks + files > 0 else np.right_shift
        bits = bits | (empty & along(bits, shift))
        empty = empty & along(empty, shift)
    return step(bits, files, ranks)


def _reaches(pieces: Bits, kind: int, empty: Bits, forward: int) -> Iterable[Bits]:
    """The squares attacked in each direction. No square is attacked twice from one direction."""
    if kind == PAWN:
        return (step(pieces, files, forward) for files in (-1, 1))
    if kind in (KNIGHT, KING):
        return (step(pieces, *way) for way in (_JUMPS if kind == KNIGHT else _STRAIGHT + _DIAGONAL))
    ways = {BISHOP: _DIAGONAL, ROOK: _STRAIGHT, QUEEN: _STRAIGHT + _DIAGONAL}[kind]
    return (slide(pieces, empty, *way) for way in ways)


class Attacks(NamedTuple):
    """The squares that one side attacks."""

    by_kind: Bits
    once: Bits
    twice: Bits

    @classmethod
    def of(cls, pieces: Bits, empty: Bits, forward: int) -> Self:
        by_kind, once, twice = np.zeros_like(pieces), np.zeros_like(empty), np.zeros_like(empty)
        for kind in range(6):
            for reach in _reaches(pieces[kind], kind, empty, forward):
                by_kind[kind] |= reach
                twice |= once & reach
                once |= reach
        return cls(by_kind, once, twice)


def _en_prise(pieces: Bits, attacks: Attacks, defence: Attacks) -> Bits:
    """Pieces attacked by a lesser one, or attacked and undefended, or outnumbered and worth the exchange."""
    by_pawn = attacks.by_kind[PAWN]
    by_minor = by_pawn | attacks.by_kind[KNIGHT] | attacks.by_kind[BISHOP]
    by_rook = by_minor | attacks.by_kind[ROOK]
    loose, outnumbered = attacks.once & ~defence.once, attacks.twice & ~defence.twice
    return np.asarray(
        pieces[PAWN] & (loose | (outnumbered & (by_pawn | ~defence.by_kind[PAWN])))
        | (pieces[KNIGHT] | pieces[BISHOP]) & (loose | by_pawn | (outnumbered & by_minor))
        | pieces[ROOK] & (loose | by_minor | (outnumbered & by_rook))
        | pieces[QUEEN] & (loose | by_rook)
    )


def kind_at(pieces: Bits, square: Bits) -> Integers:
    """The most valuable kind among `square`'s bits, or NOTHING."""
    kinds = np.full(len(square), NOTHING)
    for kind in range(6):
        kinds[(pieces[kind] & square) != 0] = kind
    return kinds


class Options(NamedTuple):
    """Moves, mirrored like their boards."""

    origin: Integers
    target: Integers
    promotion: Integers

    @classmethod
    def parse(cls, uci: Sequence[str], black: Flags) -> Self:
        letters = np.array(uci, "S5").view(np.uint8).reshape(-1, 5).astype(np.int64)
        origin, target = (letters[:, at] - ord("a") + 8 * (letters[:, at + 1] - ord("1")) for at in (0, 2))
        promotion = np.full(len(letters), NOTHING)
        for kind, letter in enumerate(b"nbrq", KNIGHT):
            promotion[letters[:, 4] == letter] = kind
        return cls(origin ^ (56 * black), target ^ (56 * black), promotion)


@dataclass(frozen=True, eq=False)
class Boards:
    own: Bits
    """Kinds × boards."""
    other: Bits

    @classmethod
    def parse(cls, fens: Sequence[str]) -> tuple[Self, Flags]:
        """The boards, and whether Black is to move on each."""
        fields = [fen.split(" ", 2) for fen in fens]
        black = np.array([field[1] == "b" for field in fields])
        text = "".join(field[0] for field in fields).translate(_EMPTY_RUNS).encode()
        ranks = np.frombuffer(text, np.uint8).reshape(len(fens), 8, 8)
        squares = np.where(black[:, None, None], ranks, ranks[:, ::-1]).reshape(-1, 64)
        letters = np.frombuffer(b"PNBRQKpnbrqk", np.uint8)[:, None, None]
        bits = np.packbits(squares == letters, axis=2, bitorder="little").view("<u8")[..., 0]
        return cls(np.where(black, bits[6:], bits[:6]), np.where(black, bits[:6], bits[6:])), black

    def take(self, rows: Integers) -> "Boards":
        return Boards(self.own[:, rows], self.other[:, rows])

    def after(self, moves: Options) -> "Boards":
        """Each board once its move is made, still seen from the side that made it."""
        origin, target = bit(moves.origin), bit(moves.target)
        kind, files = kind_at(self.own, origin), moves.target % 8 - moves.origin % 8
        en_passant = (kind == PAWN) & (files != 0) & ((self.empty & target) != 0)
        own = self.own & ~origin
        own[np.where(moves.promotion == NOTHING, kind, moves.promotion), np.arange(len(kind))] |= target
        for king_files, rook_squares in ((2, 0b1010_0000), (-2, 0b0000_1001)):
            own[ROOK, (kind == KING) & (files == king_files)] ^= np.uint64(rook_squares)
        return Boards(own, self.other & ~np.where(en_passant, step(target, 0, -1), target))

    @cached_property
    def others(self) -> Bits:
        return np.asarray(np.bitwise_or.reduce(self.other))

    @cached_property
    def empty(self) -> Bits:
        return np.asarray(~(np.bitwise_or.reduce(self.own) | self.others))

    @cached_property
    def own_attacks(self) -> Attacks:
        return Attacks.of(self.own, self.empty, 1)

    @cached_property
    def other_attacks(self) -> Attacks:
        return Attacks.of(self.other, self.empty, -1)

    @cached_property
    def own_en_prise(self) -> Bits:
        return _en_prise(self.own, self.other_attacks, self.own_attacks)

    @cached_property
    def other_en_prise(self) -> Bits:
        return _en_prise(self.other, self.own_attacks, self.other_attacks)
