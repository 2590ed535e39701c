"""Columns together with the meaning of their headers, and the questions asked of each."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foosrank_pp.games.reading import shapes
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.table import Column
from foosrank_pp.games.reading.vocabulary import Meaning, words_of

PEOPLE = ("player", "partner", "name", "id", "team")


@dataclass(frozen=True, eq=False)
class Field:
    position: int
    header: str
    meaning: Meaning
    cells: Column

    def is_called(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, " ".join(words_of(self.header))))

    def has_word(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words_of(self.header))

    @property
    def holds_flags(self) -> bool:
        """Ones and zeros, or yes and no, but for a slip."""
        yes, no = self.cells.matches(shapes.YES), self.cells.matches(f"|{shapes.NO}")
        return bool(np.mean(yes | no) > 0.9)

    def meets(self, other: "Field") -> bool:
        """Whether two columns draw on the same names, yet differ within a row, as those of two sides do."""
        shared = np.isin(self.head, other.cells.sample).mean()
        same = ((self.head == other.head) & (self.head != "")).mean()
        return bool((shared >= 0.2 or len(self.head) < 5) and same <= 0.1)

    @cached_property
    def head(self) -> np.ndarray:
        return np.array(self.cells.values.take(self.cells.codes[:200]).to_pylist(), object)

    @property
    def is_numeric(self) -> bool:
        return self.cells.mostly(shapes.NUMBER)


type Roles = dict[str, list[Field]]


def layout_of(roles: Roles) -> Layout:
    return Layout({role: [field.position for field in fields] for role, fields in roles.items() if fields})


def preferring(fields: list[Field], *tests: Callable[[Meaning], object]) -> list[Field]:
    """Narrow the fields by each test in turn, unless none would be left."""
    for test in tests:
        fields = [field for field in fields if test(field.meaning)] or fields
    return fields


def is_result(field: Field) -> bool:
    """Whether a column is a result: "Result" and "home_win" say how it went, "Winner" says who."""
    meaning = field.meaning
    if meaning.has("result") and meaning.only("result", "event", "team", "player"):
        return True
    flags = field.cells.mostly(shapes.VERDICT)
    return meaning.rank("outcome") is not None and meaning.only("team", "player") and flags


def names_people(field: Field) -> bool:
    meaning = field.meaning
    if not meaning.only(*PEOPLE, "ordinal") or (meaning.has("ordinal") and not meaning.has(*PEOPLE)):
        return False
    if not meaning.kinds and all(family == "number" for family, _ in meaning.tags):
        return False
    return bool(meaning.tags or meaning.has("player", "partner", "team", "name"))


def best_names(fields: list[Field]) -> list[Field]:
    """Players rather than their club, and names rather than ids."""
    partners = [field for field in fields if field.meaning.has("partner")]
    leads = [field for field in fields if field not in partners]
    leads = preferring(
        leads,
        lambda m: not m.has("id"),
        lambda m: m.has("player") or not m.has("team"),
        lambda m: not m.has("team"),
        lambda m: not m.has("team") or "side" in m.stem,
        lambda m: "club" not in m.stem,
    )
    return leads + preferring(partners, lambda m: not m.has("id"))
