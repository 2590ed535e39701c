"""The questions that any set of ratings can answer, whether it came from a fit or an online update."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, Concatenate, Self

import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.model.inputs import anchor_in
from foosrank_pp.model.model import Model
from foosrank_pp.model.specification import Scale, Specification
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts import competitions, line_ups, predicting
from foosrank_pp.results.forecasts.fixtures import conditions


def _asked[**Arguments, Answer](
    question: Callable[Concatenate[Beliefs, Arguments], Answer],
) -> Callable[Concatenate["Result", Arguments], Answer]:
    """A function of beliefs, as a method of the result that holds them."""

    @wraps(question)
    def method(result: "Result", /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Answer:
        return question(result.beliefs, *arguments, **named)

    return method


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result(ABC):
    games: Log
    specification: Specification
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    failures: tuple[str, ...] = ()
    """The message of each check that it failed as it was made."""

    @property
    @abstractmethod
    def beliefs(self) -> Beliefs: ...

    @abstractmethod
    def leaderboard(self, *, min_games: int = 0, hide_idle: bool = False) -> pd.DataFrame:
        """One row per player, best first."""

    @abstractmethod
    def history(self, *players: str) -> pd.DataFrame:
        """Ratings over time with their bands, for these players or for all."""

    @property
    def conditions(self) -> list[str]:
        """The columns that a forecast needs to be given."""
        return conditions(self.specification)

    @property
    def _is_pinned(self) -> bool:
        return not set(self.specification.walk.exempt).isdisjoint(self.games.players)

    def shown(self, anchor: str | None = None, scale: Scale = "points") -> Self:
        """The same result, with its tables measured from "league" or a player, and in points or logits."""
        view: dict[str, Any] = anchor_in(self.games, anchor) | {"scale": Model(scale=scale).scale}
        return replace(self, specification=replace(self.specification, **view))

    predict = _asked(predicting.predict)
    forecast = _asked(predicting.forecast)
    predict_places = _asked(predicting.predict_places)
    chance_better = _asked(predicting.chance_better)
    better_matrix = _asked(predicting.better_matrix)
    matchmake = _asked(line_ups.matchmake)
    bracket = _asked(competitions.bracket)
    season = _asked(competitions.season)
