"""The constants of the human likelihood, with the games and the judge that they were learned from."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from foosrank_pp.chess.judge import Judge
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing

FORMAT_VERSION = 2
"""Version 1 had no corrections."""
CENTRE, UNIT = 1700.0, 550.0
"""Level is (Elo - CENTRE) / UNIT."""

_LEARN = "foosrank chess learn RATED.pgn --out CONSTANTS.json"

type Finite = Annotated[float, msgspec.Meta(gt=-1e9, lt=1e9)]
type Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e9)]
type ConstantsSource = PathLike | PoolConstants | None
"""None takes those learned from Lichess blitz."""


def elo_at(level: Any) -> Any:
    """Of a number, an array or a column."""
    return CENTRE + UNIT * level


def level_at(elo: Any) -> Any:
    return (elo - CENTRE) / UNIT


@dataclass(frozen=True)
class Correction:
    """Another version of the engine reads a level z as ``shift + gain * z``."""

    shift: Finite
    gain: Positive


@dataclass(frozen=True)
class PoolConstants:
    pool: str
    """Whose ratings the scale reads as."""
    time_control: str
    """The commonest speed of the pool's games; empty if unknown."""
    judge: Judge
    skip_opening: int
    games: int
    moves: int
    floor: Finite
    ceiling: Finite
    """The Elos at which the pool's lowest and highest rated tenths play. Beyond them it extrapolates."""
    level_mean: Finite
    level_sd: Positive
    """The pool's levels, which are the prior for a player of whom nothing is known."""
    spread: Positive
    """The sd of one player's level from game to game."""
    weights: Annotated[dict[str, tuple[Finite, Finite]], msgspec.Meta(min_length=1)]
    """For each feature, its coefficient at level 0 and the change in that per unit of level."""
    corrections: dict[str, Correction] = field(default_factory=dict)
    """By the name of another version of the judge's engine."""

    @property
    def label(self) -> dict[str, Any]:
        names = ("pool", "time_control", "skip_opening", "games", "moves", "floor", "ceiling")
        return {name: getattr(self, name) for name in names} | asdict(self.judge)

    def fits(self, judge: Judge) -> bool:
        """Whether it is any version of the same engine, at the same depth."""
        family = self.judge.engine.partition(" ")[0]
        return judge.depth == self.judge.depth and judge.engine.partition(" ")[0] == family

    def knows(self, judge: Judge) -> bool:
        return judge.depth == self.judge.depth and judge.engine in (self.judge.engine, *self.corrections)

    def correction_for(self, judge: Judge) -> Correction:
        """A judge that has none is refused, since its Elo would be shifted by an unknown amount."""
        if self.knows(judge):
            return self.corrections.get(judge.engine, Correction(0.0, 1.0))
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


def load_constants(source: ConstantsSource = None) -> PoolConstants:
    if isinstance(source, PoolConstants):
        return source
    path = Path(__file__).with_name("lichess_blitz.json") if source is None else source
    try:
        fields = json.loads(Path(path).read_bytes())
        if (version := fields["format_version"]) <= FORMAT_VERSION:
            return msgspec.convert(fields, PoolConstants, strict=False)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} holds no constants, or it is damaged. Make them with: {_LEARN}") from error
    raise InputError(f"{path} was saved by a newer foosrank-pp (format {version}). Upgrade to open it.")
