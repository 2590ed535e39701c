"""What a declaration reads from the log, as named `pm.Data`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import pymc as pm

from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.records.logs import Games, Log
from foosrank_pp.records.timeline import Timeline


class Predictors(NamedTuple):
    """What an outcome depends on, in points: symbols when it is declared, and numbers when it is
    simulated."""

    difference: Any
    """Each game's, or each entrant's strength."""
    total: Any = None


def data(name: str, values: Any, *dims: str) -> Symbolic:
    """The current model's data of this name, made on first use."""
    model = pm.modelcontext(None)
    return model[name] if name in model else pm.Data(name, values, dims=dims)


def row_dim(log: Log) -> str:
    return "game" if isinstance(log, Games) else "entrant"


def a_less_b(log: Log, column: str, values: Any) -> Any:
    """From a column's values, along the first axis, to each row's."""
    return values[::2] - values[1::2] if isinstance(log, Games) and column in log.side_columns else values


@dataclass(frozen=True)
class Nodes:
    """A timeline's data. The players' have no prefix."""

    timeline: Timeline
    prefix: str = ""

    @property
    def dim(self) -> str:
        return f"{self.prefix}node"

    def data(self, name: str, values: Any) -> Symbolic:
        return data(self.prefix + name, values, self.dim)

    @property
    def debut(self) -> Symbolic:
        return self.data("debut", self.timeline.is_first.astype(float))

    @property
    def days_away(self) -> Symbolic:
        return self.data("days_away", self.timeline.gap)

    @property
    def games_before(self) -> Symbolic:
        return self.data("games_before", self.timeline.games_before)

    @property
    def previous(self) -> Symbolic:
        return self.data("previous_node", self.timeline.previous)

    def by_player(self, name: str, given: dict[str, float], otherwise: float) -> Symbolic:
        return self.data(name, self.timeline.by_player(given, otherwise))
