"""The result of every online method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from foosrank_pp.games.logs import Log
from foosrank_pp.games.scale import NEWCOMER_RATING, THURSTONE_BETA
from foosrank_pp.inference.classical.methods import Tuning, trueskill_noise
from foosrank_pp.inference.online.state import Filtered
from foosrank_pp.model.design import Design, Loadings
from foosrank_pp.results.beliefs import Belief, Wanted
from foosrank_pp.results.leaderboard import TAILS, anchor_weights, board
from foosrank_pp.results.result import Result
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_HALF_WIDTH = float(ndtri(TAILS[1]))
_CELLS_FOR_RANKS = 4_000_000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Ratings(Result):
    """Ratings that were updated game by game: a Gaussian over the present, read as its method reads it."""

    method: str
    parameters: dict[str, float]
    """The settings used, whether given, learned or customary."""
    _filtered: Filtered

    def __repr__(self) -> str:
        size = f"{self.games.total_games:,} games, {len(self.games.players):,} players"
        return f"<Ratings by {self.method}: {size}>"

    @property
    def design(self) -> Design:
        return self._filtered.schedule.design

    def values(self, day: int) -> dict[str, Any]:
        return self.parameters

    def present(self, parts: Sequence[tuple[int, Integers]]) -> Belief:
        components = np.concatenate(
            [self._filtered.schedule.components[chain][keys] for chain, keys in parts]
        )
        return self._filtered.mean[None, components], self._filtered.covariance_of(components)

    def is_past(self, day: int) -> bool:
        return bool(day < self.games.days[-1])

    def past(self, wanted: Wanted, day: int) -> Belief:
        raise InputError("Online ratings forecast from the log's last date on. For earlier ones, use a fit.")

    def state(self, wanted: Wanted, day: int) -> Belief:
        means, noise = super().state(wanted, day)
        # In Glicko, no deviation exceeds a newcomer's.
        cap = self.parameters["spread"] ** 2 if self.method in ("glicko", "glicko2") else np.inf
        return means, np.minimum(noise, cap)

    def playing_state(self, wanted: Wanted, day: int) -> Belief:
        # Elo forecasts from its ratings alone; its error estimate is no part of the method.
        means, noise = self.state(wanted, day)
        return means, noise * (self.method not in ("elo", "poker-elo"))

    def _trueskill(self, fixtures: Log) -> tuple[Floats, Floats]:
        """TrueSkill sums its sides and has noise of its own. With each game's scale and draw margin, it is
        Thurstone's outcome."""
        players = np.bincount(fixtures.game_of_member).astype(float)
        tuning = Tuning(beta=self.parameters["beta"])
        noise, margin = trueskill_noise(players, tuning, self.parameters["draw_probability"])
        return THURSTONE_BETA / noise, THURSTONE_BETA / noise * margin

    def loadings(self, fixtures: Log, chain: int) -> Loadings:
        uses = super().loadings(fixtures, chain)
        if self.method != "trueskill":
            return uses
        scale = self._trueskill(fixtures)[0][fixtures.game_of_member]
        return uses._replace(weight=np.sign(uses.weight) * scale)

    def outcome_values(self, fixtures: Log, day: int) -> dict[str, Any]:
        if self.method == "trueskill":
            return {"draw_margin": self._trueskill(fixtures)[1]}
        return super().outcome_values(fixtures, day)

    @property
    def _rating(self) -> Floats:
        return NEWCOMER_RATING + self._filtered.trace.mean[-len(self.games.players) :]

    @property
    def _variance(self) -> Floats:
        return self._filtered.trace.variance[-len(self.games.players) :]

    def leaderboard(self, *, min_games: int = 0, hide_idle: bool = False) -> pd.DataFrame:
        rating, variance, tracked = self._rating, self._variance, self._filtered.tracked
        anchor = anchor_weights(self.games, self.specification.anchor)
        relative_sd = self._sds_from(anchor_weights(self.games, "league"))
        sd, shown = self._sds_from(anchor), rating - anchor @ (rating - NEWCOMER_RATING)
        reach = _HALF_WIDTH * (sd if anchor.any() or self._is_pinned else relative_sd)
        count = np.clip(_CELLS_FOR_RANKS // len(rating), 40, 4000)
        noise = np.random.default_rng(0).standard_normal((count, len(rating)))
        draws = rating + noise * np.sqrt(variance)
        values, vectors = np.linalg.eigh(self._filtered.covariance)
        draws[:, tracked] = rating[tracked] + noise[:, tracked] @ (vectors * np.sqrt(np.maximum(values, 0))).T
        figures = shown, sd, rating - rating.mean(), relative_sd, shown - reach, shown + reach
        return board(self.games, self.day(), self.specification, figures, draws, min_games, hide_idle)

    def _sds_from(self, weights: Floats) -> Floats:
        """Of each player's lead over a weighted sum of all."""
        shared, tracked = self._variance * weights, self._filtered.tracked
        shared[tracked] = self._filtered.covariance @ weights[tracked]
        return np.asarray(np.sqrt(np.maximum(self._variance - 2 * shared + weights @ shared, 0)))

    def history(self, *players: str) -> pd.DataFrame:
        """Each player's rating after their last game of each period, and on the log's last date."""
        line, trace, nodes = self.design.skill, self._filtered.trace, self._nodes_of(players)
        stop = np.zeros(len(line), np.int64)
        np.maximum.at(stop, self._filtered.schedule.stops, np.arange(len(trace.mean)))
        anchor = anchor_weights(self.games, self.specification.anchor)
        rating = NEWCOMER_RATING - anchor @ (self._rating - NEWCOMER_RATING) + trace.mean[stop[nodes]]
        sd = np.sqrt(trace.variance[stop[nodes]])
        figures = rating, sd, rating - _HALF_WIDTH * sd, rating + _HALF_WIDTH * sd
        return self._history_table(nodes, line.day[nodes], figures)
