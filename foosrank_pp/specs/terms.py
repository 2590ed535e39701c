"""The kinds of term, as plain values that can be printed and saved.

A term's `kind` names two files: its declaration in `declarations/terms` and its twin in `reference/terms`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from foosrank_pp.records.timeline import Interval
from foosrank_pp.specs.priors import Prior

type Predictor = Literal["skill", "difference", "total"]
"""Where a term acts: in a player's rating, on a game's difference (or an entrant's strength) without being
part of any rating, or on a game's total."""

type Keys = Literal["player", "player and level", "level", "pair", "home", "league"]

type Joins = Literal[
    "skill", "long log", "years", "seasons", "late joiners", "home", "uneven", "goals", "schedule"
]
"""What a log must offer before a built-in parameter joins its model; see `planning`."""

FIXED_SD = 0.01
"""Of each step in a rating that is fixed. A density needs some width."""

HINT, STRONG = 0.7, 3.0
"""Log odds of 2 to 1, which will do for a cheap term that its prior shrinks, and of 20 to 1."""


@dataclass(frozen=True)
class Parameter:
    name: str
    prior: Prior
    meaning: str
    role: str = ""
    """What the term's own files call it."""
    points: int = 1
    """The power of rating points in its unit."""
    # The rest say when it joins a model. A fit has settled that, so they are neither saved nor compared.
    joins: Joins | None = field(default=None, compare=False)
    evidence: float | None = field(default=None, compare=False)
    """The log Bayes factor that it needs to stay in a model that the user left open; None always stays."""
    one_sided: bool = field(default=False, compare=False)
    """A negative estimate is no evidence: getting better with absence only reflects who plays whom."""
    offsets: str | None = field(default=None, compare=False)
    """While that parameter is clearly positive, a negative estimate only corrects it, and is no evidence."""
    is_sd: bool = field(default=True, compare=False)
    """For a positive parameter: whether it acts through its square."""
    costly: bool = field(default=False, compare=False)
    """It doubles a fit's size, so it must also improve forecasts."""
    question: str | None = field(default=None, compare=False)
    """What a term that was asked for would show, if the games bear it out."""


@dataclass(frozen=True, kw_only=True)
class Term:
    name: str
    kind: str
    formula: str
    parameters: tuple[Parameter, ...]
    """The term is in a model when the first of these is."""
    predictor: Predictor = "difference"
    column: str | None = None
    constants: Mapping[str, Any] = field(default_factory=dict)
    """Among them, "exempt" may list the players to whom a term in skill does not apply."""

    def view[Value](self, values: Mapping[str, Value]) -> dict[str, Value]:
        """The values of those parameters that are in the model, by role."""
        return {p.role: values[p.name] for p in self.parameters if p.name in values}

    def coefficients(self, values: Mapping[str, Any]) -> list[Any]:
        """The values of all its parameters in order. A term without any is an offset, with coefficient 1."""
        return [values[parameter.name] for parameter in self.parameters] or [1.0]


@dataclass(frozen=True, kw_only=True)
class Effect(Term):
    """Columns of data times coefficients."""


@dataclass(frozen=True, kw_only=True)
class Latent(Term):
    """A Gaussian chain for each key: x = kept × previous + Normal(0, variance)."""

    keys: Keys = "player"
    variable: str
    """Its name in PyMC, with a value at every node."""
    current: str
    """The name of its value for each key in the log's last period."""
    period: Interval | Literal["as skill"] | None = "as skill"
    """None makes it static, with one node for each key."""

    @property
    def key_dim(self) -> str:
        return "player" if self.keys == "player" else f"{self.name}_key"

    @property
    def node_dim(self) -> str:
        return "node" if self.predictor == "skill" else f"{self.name}_node"


@dataclass(frozen=True, kw_only=True)
class Sharpness(Term):
    """A factor on a game's whole difference."""


@dataclass(frozen=True, kw_only=True)
class Measurement(Term):
    """A second observation of a game's difference."""


@dataclass(frozen=True)
class OwnTerm:
    """A term that you declare in PyMC.

    `declare(games)` runs inside the model. It gets a frame with a row for each game (or each entrant) that
    holds the sides, the date and `columns`; it makes whatever variables it needs, and returns the points
    that each row adds to side A (or to the entrant). A forecast calls it again with the fixtures.
    """

    name: str
    declare: Callable[[pd.DataFrame], Any] | None
    """None in a loaded fit, until `load` is given the term again."""
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        listed = (self.columns,) if isinstance(self.columns, str) else tuple(self.columns)
        object.__setattr__(self, "columns", listed)
