"""The questions that any set of ratings can answer, whether it came from a fit or an online update."""

import warnings
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from foosrank_pp.model.specification import Scale
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.forecasts import brackets, matchmaking, predicting, seasons
from foosrank_pp.results.leaderboard import on_scale
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import ConvergenceWarning


class Result(Beliefs):
    predict = predicting.predict
    forecast = predicting.forecast
    predict_places = predicting.predict_places
    chance_better = predicting.chance_better
    better_matrix = predicting.better_matrix
    matchmake = matchmaking.matchmake
    bracket = brackets.bracket
    season = seasons.season

    @abstractmethod
    def leaderboard(self, *, min_games: int = 0, hide_idle: bool = False) -> pd.DataFrame:
        """One row per player, best first."""

    @abstractmethod
    def history(self, *players: str) -> pd.DataFrame:
        """Ratings over time with their bands, for these players or for all."""

    def shown(self, anchor: str | None = None, scale: Scale = "points") -> Self:
        """The same result, with its tables measured from "league" or a player, and in points or logits."""
        from foosrank_pp.model.inputs import anchor_in
        from foosrank_pp.model.model import Model

        view: dict[str, Any] = anchor_in(self.games, anchor) | {"scale": Model(scale=scale).scale}
        return replace(self, specification=replace(self.specification, **view))

    def judged_by(self, checks: Iterable[Check]) -> Self:
        """With its failures, old and new, raised as a warning and kept among its own."""
        if failures := (*self.failures, *(check.message for check in checks if not check.ok)):
            warnings.warn(" ".join(failures), ConvergenceWarning, stacklevel=3)
        return replace(self, failures=failures, warnings=self.warnings + failures)

    @property
    def _is_pinned(self) -> bool:
        return not set(self.specification.walk.exempt).isdisjoint(self.games.players)

    def _nodes_of(self, players: tuple[str, ...]) -> Integers:
        """Of these players, or of all."""
        keys = self.key_numbers(0, [(self.player(name),) for name in players])
        return np.flatnonzero(np.isin(self.design.skill.key, keys) | (not players))

    def _history_table(self, nodes: Integers, days: Integers, figures: Iterable[Floats]) -> pd.DataFrame:
        owners = self.design.skill.key[nodes]
        dates = pd.NaT if self.games.times is None else days.astype("datetime64[D]")
        labels = {"player": np.array(self.games.players, object)[owners], "date": dates}
        columns = dict(zip(("rating", "sd", "low", "high"), figures, strict=True))
        table = pd.DataFrame(labels | on_scale(columns, self.specification))
        return table.iloc[np.lexsort((days, owners))].reset_index(drop=True)
