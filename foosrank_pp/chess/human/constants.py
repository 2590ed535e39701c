"""The constants of the human likelihood, with the games and the judge that they were learned from."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing

FORMAT_VERSION = 2
"""Version 1 had no corrections."""
CENTRE, UNIT = 1700.0, 550.0
"""Level is (Elo - CENTRE) / UNIT."""

_LEARN = "foosrank chess learn RATED.pgn --out CONSTANTS.json"


def elo_at(level: Any) -> Any:
    """Of a number, an array or a column."""
    return CENTRE + UNIT * level


def level_at(elo: Any) -> Any:
    return (elo - CENTRE) / UNIT


@dataclass(frozen=True)
class Correction:
    """Another version of the engine reads a level z as ``shift + gain * z``."""

    shift: float = 0.0
    gain: float = 1.0


@dataclass(frozen=True)
class Constants:
    pool: str
    """Whose ratings the scale reads as."""
    time_control: str
    """The commonest speed of the pool's games; empty if unknown."""
    judge: Judge
    skip_opening: int
    games: int
    moves: int
    floor: float
    ceiling: float
    """The Elos at which the pool's lowest and highest rated tenths play. Beyond them it extrapolates."""
    level_mean: float
    level_sd: float
    """The pool's levels, which are the prior for a player of whom nothing is known."""
    spread: float
    """The sd of one player's level from game to game."""
    weights: Mapping[str, tuple[float, float]]
    """For each feature, its coefficient at level 0 and the change in that per unit of level."""
    corrections: Mapping[str, Correction] = field(default_factory=dict)
    """By the name of another version of the judge's engine."""

    @property
    def label(self) -> dict[str, Any]:
        names = ("pool", "time_control", "skip_opening", "games", "moves", "floor", "ceiling")
        return {name: getattr(self, name) for name in names} | asdict(self.judge)

    def fits(self, judge: Judge) -> bool:
        return judge.depth == self.judge.depth and _family(judge) == _family(self.judge)

    def knows(self, judge: Judge) -> bool:
        return judge.depth == self.judge.depth and judge.engine in (self.judge.engine, *self.corrections)

    def correction_for(self, judge: Judge) -> Correction:
        """A judge that has none is refused, since its Elo would be shifted by an unknown amount."""
        if self.knows(judge):
            return self.corrections.get(judge.engine, Correction())
        known = " or ".join(sorted([self.judge.engine, *self.corrections]))
        raise InputError(
            f"The Elo scale needs {known} at depth {self.judge.depth}, but the judge is {judge}. Analyse the "
            'PGN with one of those (`uci=PATH`); or give `likelihood="gaussian"`, for c with no Elo; or '
            f"learn `constants` for this judge: {_LEARN}"
        )

    def save(self, path: PathLike) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION} | asdict(self), indent=1, ensure_ascii=False)
        one_line_each = re.sub(r"\[\n\s*(\S+)\n\s*(\S+)\n\s*\]", r"[\1 \2]", text)
        with replacing(path, ".json") as scratch:
            scratch.write_text(one_line_each + "\n", encoding="utf-8")

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        """From what `asdict` gives."""
        weights = {name: (float(base), float(slope)) for name, (base, slope) in fields["weights"].items()}
        numbers = {
            name: float(fields[name]) for name in ("floor", "ceiling", "level_mean", "level_sd", "spread")
        }
        if not (numbers["spread"] > 0 and numbers["level_sd"] > 0):
            raise ValueError("an sd is not positive")
        if not (weights and math.isfinite(sum(map(sum, weights.values())) + sum(numbers.values()))):
            raise ValueError("a number is missing")
        numbers |= {name: int(fields[name]) for name in ("skip_opening", "games", "moves")}
        corrections = {
            name: Correction(float(each["shift"]), float(each["gain"]))
            for name, each in fields.get("corrections", {}).items()
        }
        if not all(math.isfinite(each.shift) and 0 < each.gain < math.inf for each in corrections.values()):
            raise ValueError("a correction is out of range")
        parts = {"judge": Judge(**fields["judge"]), "weights": weights, "corrections": corrections}
        return cls(**{**fields, **numbers, **parts})


def load_constants(path: PathLike) -> Constants:
    try:
        fields = json.loads(Path(path).read_bytes())
        if (version := fields.pop("format_version")) <= FORMAT_VERSION:
            return Constants.from_fields(fields)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} holds no constants, or it is damaged. Make them with: {_LEARN}") from error
    raise InputError(f"{path} was saved by a newer foosrank-pp (format {version}). Upgrade to open it.")


def as_constants(constants: "PathLike | Constants | None") -> Constants:
    if constants is None:
        return bundled_constants()
    return constants if isinstance(constants, Constants) else load_constants(constants)


@cache
def bundled_constants() -> Constants:
    return load_constants(str(files("foosrank_pp.chess.human") / "lichess_blitz.json"))


def _family(judge: Judge) -> str:
    return judge.engine.partition(" ")[0]
