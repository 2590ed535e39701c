"""All that a ladder remembers, and the file that holds it."""

import datetime
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec

from foosrank_pp.league.arguments import Player, as_player
from foosrank_pp.league.scoring import TARGETS, Scoring, checked_scoring
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing

FORMAT, VERSION = "foosrank ladder", 1

Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Target = Annotated[int, msgspec.Meta(ge=TARGETS[0], le=TARGETS[1])]


class Skill(NamedTuple):
    rating: Annotated[float, msgspec.Meta(ge=-1e300, le=1e300)]
    variance: Annotated[float, msgspec.Meta(ge=1e-300, le=1e300)]
    games: Count
    date: datetime.date | None
    """On which the variance held."""


@dataclass
class Step:
    """What it takes to undo a game."""

    players: dict[Any, Skill | None]
    date: datetime.date | None
    drawn: bool
    target: Target | None


@dataclass
class LadderState:
    settings: Scoring
    date: datetime.date | None = None
    """The latest of any game."""
    games: Count = 0
    draws: Count = 0
    targets: dict[Target, Count] = field(default_factory=dict)
    """How often each score has won a race."""
    numbers_as_text: bool = False
    """Whether 42 is the player "42", as it must be where the players came from a log."""
    players: dict[Any, Skill] = field(default_factory=dict)
    undo: list[Step] = field(default_factory=list)

    def count(self, step: Step, times: int) -> None:
        self.games += times
        self.draws += times * step.drawn
        if step.target and (races := self.targets.pop(step.target, 0) + times):
            self.targets[step.target] = races


def _rows(players: dict[Player, Any]) -> list[list[Any]]:
    """Rows and not an object, whose keys could only be text."""
    return [[player, *(skill or ())] for player, skill in players.items()]


def _player(stored: Any) -> Player:
    return as_player(tuple(map(_player, stored)) if isinstance(stored, list) else stored)


def save(state: LadderState, path: PathLike) -> None:
    document = {"format": FORMAT, "version": VERSION} | vars(state)
    document |= {"targets": sorted(state.targets.items()), "players": _rows(state.players)}
    document["undo"] = [vars(step) | {"players": _rows(step.players)} for step in state.undo]
    with replacing(path) as scratch:
        if Path(path).exists() and (old := Path(path).read_bytes()) and f'"{FORMAT}"'.encode() not in old:
            raise InputError(f"Cannot write {path}: it exists, and is not a ladder. Choose another name.")
        scratch.write_text(
            json.dumps(msgspec.to_builtins(document), allow_nan=False) + "\n", encoding="utf-8"
        )


def load(path: PathLike) -> LadderState:
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != FORMAT:
            raise KeyError("format")
        if document["version"] <= VERSION:
            stored = {key: document[key] for key in LadderState.__annotations__}
            settings = dict(document["settings"])
            stored |= {
                "settings": checked_scoring(settings.pop("model"), settings),
                "targets": dict(stored["targets"]),
            }
            for part in (stored, *stored["undo"]):
                part["players"] = {_player(player): skill or None for player, *skill in part["players"]}
            if (state := msgspec.convert(stored, LadderState)).draws > state.games:
                raise InputError("It has more draws than games.")
            return state
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f" {error}" if isinstance(error, InputError | msgspec.ValidationError) else ""
        raise InputError(f"{path} is not a file that Ladder.save wrote, or it is damaged.{cause}") from None
    raise InputError(f"A newer foosrank-pp wrote {path}. Upgrade foosrank-pp to open it.")
