"""A TOML file that people edit, read so that every complaint names its line."""

import datetime
import difflib
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

import msgspec

from foosrank_pp.support.errors import InputError

_SYNTAX_REMEDIES = {
    "overwrite": "Each setting may stand once; remove one of the two.",
    "declare": "Each [heading] may stand once; put the settings of both under one.",
    "escape": "Write a path with / in place of \\.",
    "hex": "Write a path with / in place of \\.",
}
_SYNTAX = (
    'Write name = value, with straight quotes round text ("Spring") and round any name with a space or '
    'an accent, lists as ["Arlo", "Bina"], dates as 2025-03-31, and true or false in lower case.'
)


class Kind(NamedTuple):
    """What a key takes: a type that msgspec knows, and the same in words."""

    schema: Any
    expected: str
    prepared: Callable[[Any], Any] = lambda value: value


def number(low: float, high: float, schema: type = float) -> Kind:
    expected = f"a {'whole ' * (schema is int)}number from {low:g} to {high:g}, without quotes"
    return Kind(Annotated[schema, msgspec.Meta(ge=low, le=high)], expected)


def one_of(choices: tuple[Any, ...]) -> Kind:
    return Kind(Literal[choices], " or ".join(f'"{choice}"' for choice in choices))


TEXT = Kind(str, "text in quotes")
SWITCH = Kind(bool, "true or false, without quotes")
DATE = Kind(datetime.date, "a date written as year-month-day, like 2025-03-31", lambda date: str(date)[:10])
TEXTS = Kind(
    tuple[str, ...],
    'text in quotes, or a list such as ["one", "two"]',
    lambda texts: [texts] if isinstance(texts, str) else texts,
)


@dataclass(frozen=True)
class Section:
    """One table of the file, whose values are fetched by kind."""

    file: str
    text: str
    values: Mapping[str, Any]
    homes: Mapping[str, str]
    """Where each key of the whole file belongs."""
    keys: tuple[str | int, ...] = ()

    @classmethod
    def read(cls, path: Path, homes: Mapping[str, str]) -> Self:
        try:
            text = path.read_text(encoding="utf-8-sig")
            return cls(str(path), text, tomllib.loads(text), homes)
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. Name the league's file, or run league init."
            ) from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"{path} line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            fault, _, place = str(error).partition(" (at ")
            line = int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(text.splitlines())
            remedy = next((cure for word, cure in _SYNTAX_REMEDIES.items() if word in fault.lower()), _SYNTAX)
            raise InputError(f"{path} line {line}: {fault}. {remedy}") from None

    def error(self, key: str, message: str) -> InputError:
        """About a key's line, or the section's heading if the key is absent."""
        keys = (*self.keys, key) if key in self.values else self.keys
        return InputError(f"{self.file} line {self._line(keys)}: {message}")

    def _line(self, keys: tuple[str | int, ...]) -> int:
        """The parser keeps no positions, so this parses one line more each time until the key shows."""
        lines, without = self.text.split("\n"), 0
        for count in range(1, len(lines) + 1):
            with suppress(tomllib.TOMLDecodeError):
                found: Any = tomllib.loads("\n".join(lines[:count]))
                with suppress(LookupError):
                    for key in keys:
                        found = found[key]
                    break
                without = count
        return without + 1

    def checked(self, kinds: Mapping[str, Kind], **required: str) -> dict[str, Any]:
        """The values that are given. Any other key is refused. `required` has an example of each that is."""
        for key in self.values:
            if key not in kinds:
                raise self.error(key, f"there is no setting {key} here. {self._remedy(key, kinds)}")
        for key, example in required.items():
            if key not in self.values:
                raise self.error(key, f"{key} is missing. Add a line such as {key} = {example}")
        return {key: self.value(key, kinds[key]) for key in self.values}

    def _remedy(self, key: str, known: Collection[str]) -> str:
        spelled = key.lower().replace("-", "_").replace(" ", "_")
        if key not in self.homes and (near := difflib.get_close_matches(spelled, known, 1)):
            return f"Did you mean {near[0]}?"
        if near := difflib.get_close_matches(spelled, self.homes, 1, 0.8):
            return f"{near[0]} belongs {self.homes[near[0]]}."
        return f"The settings here are {', '.join(known)}."

    def value(self, key: str, kind: Kind) -> Any:
        try:
            return msgspec.convert(kind.prepared(given := self.values[key]), kind.schema)
        except msgspec.ValidationError:
            instead = f", not {given}" if type(given) in (int, float) else ""
            raise self.error(key, f"{key} must be {kind.expected}{instead}.") from None

    def section(self, key: str, index: int | None = None) -> Self:
        """The table under a heading, or one of those under a repeated heading."""
        if index is not None:
            return replace(self, values=self.values[key][index], keys=(*self.keys, key, index))
        keys = (*self.keys, key) if key in self.values else self.keys
        return replace(self, values=self.values.get(key, {}), keys=keys)
