"""All that a ladder remembers, and the file that holds it."""

import json
from collections import Counter, deque
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from foosrank_pp.league.arguments import Player, as_player, date_of, day_number
from foosrank_pp.league.scoring import TARGETS, Scoring, checked_scoring, number, whole_number
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing

FORMAT, VERSION = "foosrank ladder", 1
UNDO_DEPTH = 50


class Skill(NamedTuple):
    rating: float
    variance: float
    games: int = 0
    day: int | None = None
    """On which the variance held."""


class Step(NamedTuple):
    """What it takes to undo a game."""

    skills: dict[Player, Skill | None]
    day: int | None
    drawn: bool = False
    target: int | None = None


@dataclass
class State:
    scoring: Scoring
    skills: dict[Player, Skill] = field(default_factory=dict)
    day: int | None = None
    """The latest of any game."""
    games: int = 0
    draws: int = 0
    targets: Counter[int] = field(default_factory=Counter)
    """How often each score has won a race."""
    steps: deque[Step] = field(default_factory=lambda: deque(maxlen=UNDO_DEPTH))
    numbers_as_text: bool = False
    """Whether 42 is the player "42", as it must be where the players came from a log."""


def _date(day: int | None) -> str | None:
    return None if day is None else date_of(day).isoformat()


def _day(date: str | None) -> int | None:
    return None if date is None else day_number(date)


def _row(player: Player, skill: Skill | None) -> list[Any]:
    # Rows and not an object, whose keys could only be text.
    return [player] if skill is None else [player, *skill[:3], _date(skill.day)]


def _player(stored: Any) -> Player:
    return as_player(tuple(map(_player, stored)) if isinstance(stored, list) else stored)


def _skill(rating: Any, variance: Any, games: Any, date: Any) -> Skill:
    return Skill(
        number("rating", rating, -1e300, 1e300),
        number("variance", variance, 1e-300, 1e300),
        whole_number("games", games, 0, 2**53),
        _day(date),
    )


def _step(stored: dict[str, Any]) -> Step:
    skills = {_player(player): _skill(*rest) if rest else None for player, *rest in stored["players"]}
    target = stored["target"] and whole_number("target", stored["target"], *TARGETS)
    return Step(skills, _day(stored["date"]), bool(stored["drawn"]), target)


def save(state: State, path: PathLike) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "settings": asdict(state.scoring),
        "date": _date(state.day),
        "games": state.games,
        "draws": state.draws,
        "targets": sorted((+state.targets).items()),
        "numbers_as_text": state.numbers_as_text,
        "players": [_row(*pair) for pair in state.skills.items()],
        "undo": [
            {"players": [_row(*pair) for pair in skills.items()], "date": _date(day), "drawn": drawn}
            | {"target": target}
            for skills, day, drawn, target in state.steps
        ],
    }
    with replacing(path) as scratch:
        if Path(path).exists() and (old := Path(path).read_bytes()) and f'"{FORMAT}"'.encode() not in old:
            raise InputError(f"Cannot write {path}: it exists, and is not a ladder. Choose another name.")
        scratch.write_text(json.dumps(document, allow_nan=False) + "\n", encoding="utf-8")


def load(path: PathLike) -> State:
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != FORMAT:
            raise KeyError("format")
        if document["version"] <= VERSION:
            settings = dict(document["settings"])
            return State(
                checked_scoring(settings.pop("model"), settings),
                {_player(player): _skill(*rest) for player, *rest in document["players"]},
                _day(document["date"]),
                whole_number("games", document["games"], 0, 2**53),
                whole_number("draws", document["draws"], 0, document["games"]),
                Counter({whole_number("target", one, *TARGETS): int(n) for one, n in document["targets"]}),
                deque(map(_step, document["undo"]), UNDO_DEPTH),
                bool(document["numbers_as_text"]),
            )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f" {error}" if isinstance(error, InputError) else ""
        raise InputError(f"{path} is not a file that Ladder.save wrote, or it is damaged.{cause}") from None
    raise InputError(f"A newer foosrank-pp wrote {path}. Upgrade foosrank-pp to open it.")
