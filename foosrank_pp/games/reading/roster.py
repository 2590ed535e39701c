"""The players of a log: who is named in each cell, and under which spelling."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.limits import LARGEST_TEAM, LONGEST_NAME, require_within
from foosrank_pp.games.reading.sheet import Sheet
from foosrank_pp.games.reading.spellings import name_key, tidy
from foosrank_pp.games.reading.table import Column, quoted
from foosrank_pp.games.reading.teams import split_cells
from foosrank_pp.support.arrays import Flags, Integers, row_of_item, starts_from_sizes, take_rows
from foosrank_pp.support.errors import counted, listing

# A dash stands for nobody, and a joiner at the end for a partner who is not there.
_DANGLING = r"\s+(?:[+/]|and)$|\s*&$|^&\s*|^[+/]\s+"
_NOBODY = re.compile(rf"^[-–—]+$|\s*[,;]+$|{_DANGLING}")
_STAND_INS = ("n/a", "na", "none", "null", "nan", "nobody", "x", "0", "?")
_NO_PARTNER = ("N/A", "n/a", "NA", "None", "none", "NULL", "null", "NaN", "nan", "nobody")
_SPREADSHEET_ERROR = re.compile(r"#(n/a|[a-z/0_]+[!?])")


class Roster:
    """Built from the name columns of all tables at once, so that every file splits and spells alike."""

    def __init__(
        self,
        columns: list[Column],
        separator: str | None,
        aliases: dict[str, str],
        guests: Sequence[str] = (),
    ) -> None:
        cells = Column.of(pa.concat_arrays([column.values for column in columns]))
        places = np.split(cells.codes, np.cumsum([len(column.values) for column in columns]))
        self._places = dict(zip(columns, places, strict=False))
        lineups = split_cells(cells.values, separator, aliases.keys())
        require_within("The log", len(lineups.names.values), "players")
        self.notes, self.warnings = lineups.notes, lineups.warnings
        self._joiners, self._aliases = lineups.joiners, aliases

        cell_of_name = row_of_item(lineups.starts)
        used = (np.bincount(own[c.codes], minlength=len(cells.values)) for c, own in self._places.items())
        spellings = [_NOBODY.sub("", text) for text in lineups.names.texts]
        uses = np.bincount(lineups.names.codes, np.sum([*used], axis=0)[cell_of_name], len(spellings))
        keys = [self._key(spelling) for spelling in spellings]
        shown = self._choose_spellings(keys, spellings, uses.tolist())
        self.players = tuple(sorted(shown.values()))
        position = {name: player for player, name in enumerate(self.players)}
        self._player_of_key = {key: position[name] for key, name in shown.items()}
        self._guests = [self._player_of_key.get(name_key(name), -1) for name in guests]

        members = np.array([self._player_of_key.get(key, -1) for key in keys], np.int64)[lineups.names.codes]
        self._members = members[members >= 0]
        # One more cell, with nobody in it, takes the place of a name typed twice.
        self._sizes = np.bincount(cell_of_name[members >= 0], minlength=len(cells.values) + 1)
        self._starts = starts_from_sizes(self._sizes)
        self._sole = np.where(self._sizes == 1, np.append(self._members, -1)[self._starts[:-1]], -1)
        self._unusable = [
            player
            for player, name in enumerate(self.players)
            if len(name) > LONGEST_NAME or _SPREADSHEET_ERROR.fullmatch(name.lower())
        ]

    def _key(self, spelling: str) -> str:
        key = name_key(spelling)
        return name_key(self._aliases[key]) if key in self._aliases else key

    def _choose_spellings(self, keys: list[str], spellings: list[str], uses: list[float]) -> dict[str, str]:
        """For each key the user's name, or else the commonest spelling."""
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for key, spelling, count in zip(keys, spellings, uses, strict=True):
            if key:
                found[key][spelling] = found[key].get(spelling, 0) + count
        shown, merged, renamed = {}, [], []
        for key, counts in found.items():
            # Ties go to a capitalised spelling, and never depend on the order of the rows.
            best = min((-count, own.islower() or own.isupper(), tidy(own)) for own, count in counts.items())
            shown[key] = self._aliases.get(key) or best[-1]
            if key in self._aliases:
                renamed += [f"{text} as {shown[key]}" for text in counts if name_key(text) != key]
            elif len(counts) > 1:
                merged.append(f"{shown[key]} ({len(counts)} spellings)")
        if merged:
            names = listing(merged, len(merged), limit=20)
            self.warnings.append(
                f"Merged spellings that differ only in case, spacing or Unicode form: {names}."
            )
        if self._aliases:
            names = listing(renamed, len(renamed)) or "none of them occurs in the log"
            self.notes.append(f"Aliases: {names}.")
        return shown

    def find(self, text: str) -> int:
        """The player that a text names, or the first of a team; -1 for nobody."""
        first = re.split("|".join(map(re.escape, self._joiners)), text)[0] if self._joiners else text
        return self._player_of_key.get(self._key(text), self._player_of_key.get(self._key(first), -1))

    def sides(self, sheet: Sheet, sides: list[list[Column]]) -> tuple[Integers, Integers]:
        """The members of each row's sides in turn, and the size of each side, with a row for each row."""
        cells = [self._cells_of_side(sheet, columns) for columns in sides]
        sizes = np.column_stack([self._sizes[side].sum(axis=1) for side in cells])
        for columns, size in zip(sides, sizes.T, strict=True):
            sheet.expect(columns[0], "a player's name", size == 0)
            sheet.expect(columns[0], f"at most {LARGEST_TEAM} players", size > LARGEST_TEAM)
        for column in (column for columns in sides for column in columns):
            sheet.expect(column, "the partner's name too", column.matches(f".*(?:{_DANGLING}).*"))
            lines = sheet.lines[column.matches(shapes.PLACEHOLDER)]
            sheet.doubt("names", lines, "a name such as BYE or TBD is seldom a player's")
        members = self._members[take_rows(self._starts, np.hstack(cells).ravel())[0]]
        if len(at := np.flatnonzero(np.isin(members, self._unusable))):
            fault = f"is a formula's error, or longer than {LONGEST_NAME} characters; write a name"
            lines = np.repeat(sheet.lines, sizes.sum(axis=1))[at]
            sheet.reject(lines, lambda k: f"{quoted(self.players[members[at[k]]])} {fault}")
        return members, sizes

    def _cells_of_side(self, sheet: Sheet, columns: list[Column]) -> Integers:
        cells = np.column_stack([self._places[column][column.codes] for column in columns])
        if len(columns) == 1:
            return cells
        sole = self._sole[cells]
        twice = np.zeros(cells.shape, bool)
        twice[:, 1:] = (sole[:, 1:] == sole[:, :1]) & ~np.isin(sole[:, 1:], [-1, *self._guests])
        # Only a side with no other name is a lone player; anything else is reported as a repeat.
        twice &= (twice | (self._sizes[cells] == 0))[:, 1:].all(axis=1, keepdims=True)
        headers, lone = " and ".join(dict.fromkeys(column.label for column in columns)), twice.any(axis=1)
        if 0 < lone.sum() < len(sheet) / 10:
            sheet.doubt(
                "names", sheet.lines[lone], f"a name is typed twice in {headers}", "reads a lone player"
            )
        elif lone.any():
            sheet.note(f"a name typed twice in {headers} is a lone player ({counted(lone.sum(), 'row')}).")
        for word in _STAND_INS:
            player = self._player_of_key.get(word)
            if player is None or not (sole[:, 1:] == player).any() or (sole[:, 0] == player).any():
                continue
            if self.players[player] in _NO_PARTNER and (sole == player).sum() > 2:
                sheet.note(f"{quoted(self.players[player])} in {headers} is read as no partner.")
                twice |= sole == player
            else:
                unsure = f"{quoted(self.players[player])} may mean nobody; if so, empty the cell"
                sheet.doubt("names", sheet.lines[(sole == player).any(axis=1)], unsure)
        return np.where(twice, len(self._sizes) - 1, cells)

    def repeats(self, members: Integers, games: Integers) -> Flags:
        """The members who have already appeared in their game."""
        keys = games * len(self.players) + members
        repeated = np.zeros(len(keys), bool)
        if (np.diff(np.sort(keys)) == 0).any():
            order = np.argsort(keys, kind="stable")
            repeated[order[1:]] = np.diff(keys[order]) == 0
        return repeated & ~np.isin(members, self._guests)
