"""Telling a team typed in one cell from a name that only looks like one."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foosrank_pp.games.reading.spellings import name_key, tidy
from foosrank_pp.games.reading.table import Column, quoted
from foosrank_pp.support.arrays import Flags, Integers, row_of_item, take_rows
from foosrank_pp.support.errors import InputError, listing

_SPACED = (" & ", " + ")
_SIGNS = (*_SPACED, "&", "+", "/")
# These also stand inside names: "Lau, Adam", "Trinidad and Tobago".
_WORDS = (",", ";", "|", "\n", " and ", " AND ", " And ", " und ", " et ", " y ", " e ", " en ", " - ")
_TYPED_JOINER = re.compile(r"([&+,])")


@dataclass(frozen=True)
class Lineups:
    """Distinct cells as lists of names: cell c holds the rows ``starts[c]:starts[c + 1]`` of `names`."""

    names: Column
    starts: Integers
    joiners: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def whole(cls, cells: Any) -> Self:
        return cls(Column.each(cells), np.arange(len(cells) + 1))

    def split(self, joiner: str, chosen: Flags) -> Self:
        """Split the chosen distinct names at a joiner."""
        values = self.names.values
        parts = pc.split_pattern(values, joiner)
        if not chosen.all():
            whole = pa.ListArray.from_arrays(np.arange(len(values) + 1, dtype=np.int32), values)
            parts = pc.if_else(chosen, parts, whole)
        items, starts = take_rows(parts.offsets.to_numpy(), self.names.codes)
        names = Column.of(parts.values)
        names = replace(names, codes=names.codes[items])
        return replace(self, names=names, starts=starts[self.starts], joiners=(*self.joiners, joiner))


def split_cells(cells: Any, separator: str | None, whole_names: Collection[str]) -> Lineups:
    """Split distinct cells at each joiner that the log shows to stand between players."""
    lineups = Lineups.whole(cells)
    if separator is not None and separator.lower() in ("none", ""):
        return lineups
    for joiner in (*_SIGNS, *_WORDS) if separator is None else [_padded(separator)]:
        values = lineups.names.values
        if (joined := np.array(pc.match_substring(values, joiner), bool)).any():
            joined &= ~Column.each(values).matches("n/a|w/o")
        if whole_names:
            joined[joined] = [name_key(text) not in whole_names for text in values.filter(joined).to_pylist()]
        if not joined.any():
            continue
        trial = lineups.split(joiner, joined)
        if separator is not None or _joins_players(lineups, trial, joiner, joined):
            lineups = trial
    return lineups


def _padded(separator: str) -> str:
    """A word joins only where it stands alone: not the "and" of "Sandra"."""
    return f" {separator} " if separator.isalpha() else separator.replace(r"\n", "\n")


def _joins_players(before: Lineups, after: Lineups, joiner: str, joined: Flags) -> bool:
    """Whether the parts lead lives of their own. Where only their number speaks for it, the user is told."""
    values = before.names.values
    parts = Lineups.whole(values).split(joiner, joined) if before.joiners else after
    keys, owner = parts.names.keys, row_of_item(parts.starts)
    # "Arlo," is Arlo, and no evidence.
    size = np.bincount(owner[~keys.blank], minlength=len(values))
    in_team = (size[owner] > 1) & ~keys.blank
    if not in_team.any():
        return False
    is_first = np.arange(len(owner)) == parts.starts[owner]

    def seen(items: Flags) -> Integers:
        return np.bincount(keys.codes[items], minlength=len(keys.values))

    members, alone = seen(in_team) > 0, seen(size[owner] == 1) > 0
    moves = (seen(in_team & is_first) > 0) & (seen(in_team & ~is_first) > 0)
    recurs = (alone | (seen(in_team) > 1))[members]
    examples = values.filter(size > 1)
    spaced = joiner in _SPACED
    if (spaced and recurs.any()) or (recurs.mean() > 0.5 and (alone | moves)[members].any()):
        return True

    share = len(examples) / np.count_nonzero(size)
    splits = joiner in _SIGNS and bool(share >= 0.5 if spaced else share > 0.5)
    shown = listing(map(quoted, examples[:3].to_pylist()), len(examples), limit=3)
    if not splits and joiner in _SIGNS and (alone & members).any():
        raise InputError(
            f"Cannot tell whether these are teams or single names: {shown}. "
            f'Give `team_separator="{joiner.strip()}"` for teams, or `team_separator="none"` for names.'
        )
    if splits:
        told = before.notes if share == 1 else before.warnings
        told.append(f'Read as teams: {shown}. If each is one name, give `team_separator="none"`.')
    else:
        typed = joiner.strip() or r"\\n"
        told = before.warnings if spaced or share > 0.5 or recurs.any() else before.notes
        remark = f'Read as single names: {shown}. If they are teams, give `team_separator="{typed}"`.'
        if remark not in before.warnings:
            told.append(remark)
    return splits


@lru_cache(maxsize=1)
def _by_key(players: tuple[str, ...]) -> dict[str, str]:
    return {name_key(player): player for player in players}


def split_team(text: str, known_players: Iterable[str]) -> tuple[str, ...]:
    """The members of a team typed as "A & B". Known players stay whole and take their known spelling."""
    known = _by_key(tuple(known_players))
    # Parts and the joiners between them alternate.
    pieces = _TYPED_JOINER.split(text)
    members, start = [], 0
    while start < len(pieces):
        spans = ("".join(pieces[start:end]) for end in range(len(pieces), start, -2))
        member = next((span for span in spans if name_key(span) in known), pieces[start])
        members.append(known.get(name_key(member), tidy(member)))
        start += len(_TYPED_JOINER.split(member)) + 1
    if any(members) and not all(members):
        raise InputError(f"A name is missing in {quoted(text)}. Add it, or remove the sign.")
    return tuple(member for member in members if member)
