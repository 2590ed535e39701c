"""A parameter of a term or an outcome, and what it may know of a log in deciding whether to join a model."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal

from foosrank_pp.games.logs import Log
from foosrank_pp.model.priors import Prior, parse_prior
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import InputError

HINT, STRONG = 0.7, 3.0
"""Log odds of 2 to 1, which will do for a cheap term that its prior shrinks, and of 20 to 1."""

YEAR = 365

type Values = Mapping[str, Any]
"""Each parameter's value: a symbol, a number, or an array that broadcasts against games or steps."""


@dataclass(frozen=True, eq=False)
class Facts:
    log: Log
    moves: bool
    """Whether skill changes with time."""
    long: bool
    """Whether there are enough games to choose the dynamics, and the user has left that open."""
    season_starts: Integers
    settled: Collection[str]
    """The parameters that are in the model whatever the games say."""
    open_scoring: bool = False

    @cached_property
    def years(self) -> float:
        return float(self.log.days[-1] - self.log.days[0]) / YEAR


@dataclass(frozen=True, init=False)
class Parameter:
    """An unknown number, with its prior: `Parameter("nerves", "Normal(0, 80)", "points lost on a debut")`."""

    name: str
    prior: Prior
    meaning: str = ""
    _: KW_ONLY
    points: int = 0
    """The power of rating points in its unit, by which it is converted to logits."""
    # The rest say when it joins a model. A fit has settled that, so they are neither saved nor compared.
    offered: Callable[[Facts], bool] | None = field(default=None, compare=False)
    """For a built-in one: whether it joins unasked."""
    evidence: float | None = field(default=None, compare=False)
    """The log Bayes factor that it needs to stay in a model that the user left open; None always stays."""
    setting: Literal["dynamics", "scoring"] | None = field(default=None, compare=False)
    """The setting in which it may be asked for by name."""
    required: bool = field(default=False, compare=False)
    """It cannot be taken out by fixing it at 0."""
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

    def __init__(self, name: str, prior: Prior | str, meaning: str = "", **rest: Any) -> None:
        if not isinstance(parsed := parse_prior(name, prior, positive=False), Prior):
            raise InputError(f"The parameter {name} needs a prior such as 'Normal(0, 50)', not {prior!r}.")
        if unknown := rest.keys() - self.__dataclass_fields__.keys():
            raise TypeError(f"A Parameter has no {min(unknown)!r}.")
        vars(self).update(name=name, prior=parsed, meaning=meaning, **rest)


def in_long_logs(facts: Facts) -> bool:
    return facts.long


def over_years(facts: Facts) -> bool:
    return facts.long and facts.years >= 3
