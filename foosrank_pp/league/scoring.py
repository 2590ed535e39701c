"""The settings of a ladder."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Literal

from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.support.errors import InputError, near_matches

SCORE_MODELS = ("foosrank", "goals", "margin")
RESULT_MODELS = ("glicko", "davidson", "thurstone")
LADDER_MODELS = (*SCORE_MODELS, *RESULT_MODELS, "placings")

USUAL_TARGET = 10

LIMITS = {
    "newcomer_rating": (-10_000, 10_000),
    "prior_sd": (0.001, 5000),
    "drift": (0, 1000),
    "home_advantage": (-1000, 1000),
    "draw_probability": (0, 0.999),
    **dict.fromkeys(("base_rate", "noise", "blowout"), (1e-9, 1e12)),
}
TARGETS = (1, 10_000)
CHOICES = {"count": ("score", "result"), "draws": ("elo", "davidson"), "win_by_two": (True, False)}


@dataclass(frozen=True)
class Scoring:
    """All that the ladder's arithmetic depends on besides the games, so that no later game can alter it."""

    model: str = "foosrank"
    count: Literal["score", "result"] = "score"
    draws: Literal["elo", "davidson"] = "elo"
    """The model of results that stands in where a model of scores counts only the result."""
    newcomer_rating: float = NEWCOMER_RATING
    prior_sd: float = 250.0
    drift: float = 5.0
    home_advantage: float = 0.0
    draw_probability: float = 0.0
    base_rate: float = 1.5
    noise: float = 10.0
    blowout: float = 50.0
    target: int | None = None
    """Of a race. No rating depends on it; None follows the games."""
    win_by_two: bool = False

    @property
    def measure(self) -> str:
        """The model by which games are weighed."""
        if self.count == "result" and self.model in SCORE_MODELS:
            return "davidson" if self.draws == "davidson" else "glicko"
        return self.model


def number(name: str, value: Any, low: float, high: float) -> float:
    if (type(value) not in (int, float) and not isinstance(value, Real)) or not low <= value <= high:
        raise InputError(f"`{name}` must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(value)


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    if number(name, value, low, high) % 1:
        raise InputError(f"`{name}` must be a whole number, not {value!r}.")
    return int(value)


def checked_scoring(model: str, settings: Mapping[str, Any]) -> Scoring:
    """From keywords, of which None stands for the default."""
    given = {name: value for name, value in settings.items() if value is not None}
    if model == "bradley-terry":
        model, given = "glicko", {"drift": 0} | given
    if model not in LADDER_MODELS:
        raise InputError(f"A ladder's `model` is one of {', '.join(LADDER_MODELS)}; not {model!r}.")
    known = [part.name for part in fields(Scoring)]
    if unknown := [name for name in settings if name not in known]:
        raise InputError(f"A ladder has no setting called {unknown[0]!r}.{near_matches(unknown[0], known)}")
    scored = model in SCORE_MODELS
    if given.setdefault("count", "score" if scored else "result") == "score" and not scored:
        raise InputError(f"The {model} model knows no scores. Leave out `count`.")
    for name, value in given.items():
        if name in LIMITS:
            given[name] = number(name, value, *LIMITS[name])
        elif name == "target":
            given[name] = whole_number(name, value, *TARGETS)
        elif value not in CHOICES[name]:
            raise InputError(f"`{name}` is {' or '.join(map(str, CHOICES[name]))}, not {value!r}.")
    given["win_by_two"] = bool(given.get("win_by_two"))
    return Scoring(model=model, **given)
