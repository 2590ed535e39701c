"""A layout gives columns their roles. The option `columns` is its written form."""

import csv
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from foosrank_pp.games.logs import SideMarking
from foosrank_pp.games.reading.limits import HIGHEST_SCORE
from foosrank_pp.games.reading.options import Columns
from foosrank_pp.games.reading.table import Column, Table, quoted
from foosrank_pp.support.errors import InputError

SIDE_ROLES: dict[tuple[str, str], SideMarking | None] = {
    ("side_a", "side_b"): None,
    ("home", "away"): "home",
    ("colour_a", "colour_b"): "colour",
    ("winner", "loser"): None,
}
_SCORES_BY_FATE = ("winner_score", "loser_score")
SCORE_ROLES = ("score_a", "score_b", "score", "score_ba", *_SCORES_BY_FATE)
VERDICT_ROLES = ("winner", "beaten", "result", "result_b")
OUTCOME_ROLES = (*SCORE_ROLES, *VERDICT_ROLES[1:], "draw", "wins_a", "wins_b", "draws")
_ENTRANT_ROLES = ("event", "player", "team", "place", "place_of", "points", "time")
_SIDE_NAMES = tuple(role for pair in SIDE_ROLES for role in pair)
_ROLES = ("date", *_ENTRANT_ROLES, *_SIDE_NAMES, *OUTCOME_ROLES, "neutral", "venue", "count")
SINGLE_ROLES = (*_SCORES_BY_FATE, "wins_a", "wins_b", "team", "time", "neutral", "venue", "count")
_ORDINAL = re.compile(r"([1-9]\d{0,3})(?:st|nd|rd|th)")
ROLES_HELP = f"Write ROLE=HEADER with the roles {', '.join(_ROLES)}, target, a_wins, 1st, 2nd and so on."
_UNUSED = ("", "-", "_")

type Roles = dict[str, list[Column]]


def ordinal(place: int) -> str:
    ending = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


@dataclass(frozen=True)
class Layout:
    roles: Roles
    """The columns that hold each role; a role without columns is absent."""
    target: int | None = None
    """The winner's score, where only the loser's is written down."""
    a_wins: str | None = None
    """What the winner's column says when side A won, where the headers do not tell."""
    event_per_line: bool = False
    """Whether the entrants of an event share a line, as they do once a wide table is unfolded."""
    votes: bool = False
    """Whether the sides are models or items that were voted on."""

    def __getitem__(self, role: str) -> list[Column]:
        return self.roles.get(role, [])

    def __contains__(self, role: str) -> bool:
        return bool(self[role])

    def of(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self[role]]

    def on(self, columns: Iterable[Column]) -> Self:
        """With these columns in place of those at the same positions."""
        at = {column.position: column for column in columns}
        return replace(
            self, roles={r: [at.get(c.position, c) for c in own] for r, own in self.roles.items() if own}
        )

    def recast(self, old: str, new: str) -> "Layout":
        return Layout({**self.roles, old: [], new: self[old]})

    def without(self, columns: list[Column]) -> Self:
        roles = {role: [c for c in own if c not in columns] for role, own in self.roles.items()}
        return replace(self, roles=roles, target=self.target if roles.get("loser_score") else None)

    @property
    def measures(self) -> list[Column]:
        """The columns of scores, places, points or times."""
        return self.of(*SCORE_ROLES, "place", "points", "time")

    @property
    def says_who_won(self) -> bool:
        return bool(self.of(*VERDICT_ROLES))

    @property
    def side_roles(self) -> tuple[str, str] | None:
        """The roles of sides A and B, where a row is a two-sided game."""
        return next((pair for pair in SIDE_ROLES if all(role in self for role in pair)), None)

    @property
    def marking(self) -> SideMarking | None:
        return self.side_roles and SIDE_ROLES[self.side_roles]

    @property
    def sides(self) -> list[list[Column]]:
        """The columns of sides A and B; none unless a row is a two-sided game."""
        return [self[role] for role in self.side_roles or ()]

    @property
    def places(self) -> dict[int, list[Column]]:
        """The columns that name who came 1st, 2nd and so on."""
        return {int(found[1]): self[role] for role in self.roles if (found := _ORDINAL.fullmatch(role))}

    @property
    def is_wide(self) -> bool:
        """Whether a row is a whole event of placings."""
        paired = len(self["player"]) == len(self["place"] or self["points"]) > 1
        return not self.side_roles and (paired or len(self.places) > 1 or len(self["place_of"]) > 1)

    @property
    def names(self) -> list[Column]:
        return self.of(*self.side_roles or ["player"]) or [c for own in self.places.values() for c in own]

    @property
    def outcomes(self) -> list[Column]:
        """The columns that are filled in once a game has been played."""
        return self.of(*OUTCOME_ROLES) + ([] if "loser" in self else self["winner"])

    @property
    def used(self) -> list[Column]:
        return self.of(*self.roles)

    def lack(self, fixtures: bool = False) -> str | None:
        """Why these roles do not describe a log, or a list of fixtures, if they do not."""
        if fixtures:
            return None if self.side_roles else "it is not clear which two sides play"
        for role in SINGLE_ROLES:
            if len(self[role]) > 1:
                return f"several columns could be the {role}"
        return self._lack_of_games() if self.side_roles else self._lack_of_entrants()

    def _lack_of_games(self) -> str | None:
        other_sides = {role for pair in SIDE_ROLES if pair != self.side_roles for role in pair} - {"winner"}
        for stray in filter(self.of, (*sorted(other_sides), "player", "place", "points", "time")):
            return f"{stray} does not go with {' and '.join(self.side_roles or ())}"
        if len(self["score_a"]) != len(self["score_b"]):
            return "only one side has a score; where that is the loser's, give loser_score and target"
        if "loser_score" in self and "winner_score" not in self and self.target is None:
            return "only the loser's score is given, so target must say what the winner scored"
        if "winner_score" in self and "loser_score" not in self:
            return "the winner has a score but the loser has none"
        if ("wins_a" in self) != ("wins_b" in self):
            return "only one side's wins are counted"
        if not self.says_who_won and not self.of("score_a", "score", "score_ba", "wins_a"):
            return "no column says who won"
        return None

    def _lack_of_entrants(self) -> str | None:
        if self.is_wide:
            return None
        if "player" not in self:
            return "it is not clear who played"
        if "beaten" in self or "result_b" in self:
            return "beaten and result_b need two sides"
        if len(self.measures) > 1 or len(self["result"]) > 1:
            return "several columns could give a player's result"
        if not self.measures and not self.says_who_won:
            return "no column gives a player's place, score, time or result"
        if not self.of("place", "time", "winner", "event", "date"):
            return "no column says which rows belong to one game"
        return None

    @property
    def spelled(self) -> str:
        """The value of `columns` that gives this layout."""

        def item(role: str, column: Column) -> str:
            is_clear = column.namesakes <= {own.position for own in self[role]}
            usable = is_clear and not re.search(r'[,"`\n]|\s\s|^#?\d+$', column.label)
            return f"{role}={column.label if usable else f'#{column.position + 1}'}"

        order = sorted(self.roles, key=lambda role: _ROLES.index(role) if role in _ROLES else len(_ROLES))
        items = list(dict.fromkeys(item(role, column) for role in order for column in self[role]))
        items += [f"target={self.target}"] * bool(self.target) + [f"a_wins={self.a_wins}"] * bool(self.a_wins)
        return ",".join(items)

    @property
    def setting(self) -> str:
        return f"`columns={json.dumps(self.spelled, ensure_ascii=False)}`"


def column_items(columns: Columns) -> list[tuple[str, str]]:
    """Each role with the header or number of its column. A role alone takes the column in its position."""
    if not isinstance(columns, str):
        listed = {role: [named] if isinstance(named, str | int) else named for role, named in columns.items()}
        return [(role, str(label)) for role, labels in listed.items() for label in labels]
    items = []
    for position, item in enumerate(next(csv.reader([" ".join(columns.split())], skipinitialspace=True))):
        role, equals, label = item.partition("=")
        if role.strip() not in _UNUSED:
            items.append((role.strip().lower(), label.strip() if equals else f"#{position + 1}"))
    return items


def stated_layout(columns: Columns, table: Table, fixtures: bool) -> Layout:
    roles: Roles = {}
    target = a_wins = None
    for role, label in column_items(columns):
        if role == "target":
            if not re.fullmatch(r"[1-9]\d{0,8}", label) or int(label) > HIGHEST_SCORE:
                raise InputError("In `columns`, target is the score that wins a game, as in target=10.")
            target = int(label)
        elif role == "a_wins":
            a_wins = label
        elif role in _ROLES or _ORDINAL.fullmatch(role):
            roles.setdefault(role, []).extend(table.called(label, "columns"))
        else:
            raise InputError(f"`columns` has no role {quoted(role)}. {ROLES_HELP}")
    layout = Layout(roles, target, a_wins)
    if lack := layout.lack(fixtures):
        raise InputError(f"`columns` is incomplete: {lack}.\n{table.outline}")
    return layout
