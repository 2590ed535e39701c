"""Elo, Glicko, Glicko-2, TrueSkill and poker Elo over a whole log, with their usual constants."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import ndtri

from foosrank_pp.games.scale import NEWCOMER_RATING, THURSTONE_BETA
from foosrank_pp.games.timeline import Period, period_start
from foosrank_pp.inference.classical.elo import Q, run_elo, run_poker_elo
from foosrank_pp.inference.classical.fixtures import Fixtures, days_idle
from foosrank_pp.inference.classical.glicko import Constants, run_glicko
from foosrank_pp.inference.classical.trueskill import run_trueskill
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.support.arrays import Floats, run_starts
from foosrank_pp.support.errors import InputError

GLICKO_DRIFT = 34.6 / math.sqrt(30)
"""Glickman's example: a deviation of 50 returns to 350 in a hundred idle months."""

_GLICKO2_VOLATILITY = 0.06 / Q
# One step often carries a newcomer two or three sds too far, and their next games undo it.
_OVERSHOOT_SDS = 5.0
_PERIOD_DAYS = {"day": 1.0, "week": 7.0, "month": 365.25 / 12}


@dataclass(frozen=True)
class Tuning:
    """The constants of the classical methods. Each method reads only its own."""

    k_factor: float = 32.0
    decay: float = 0.0
    clock: Literal["global", "player"] = "global"
    poker_rule: Literal["pairwise", "average"] = "pairwise"
    game_by_game: bool = False
    """Make each game a rating period of Glicko's."""
    tau: float | None = None
    """Glicko-2's constraint on volatility (0.5), or the sd that TrueSkill adds each game (prior sd / 100)."""
    beta: float = THURSTONE_BETA / math.sqrt(2)
    """TrueSkill's sd of one player's performance."""

    def __post_init__(self) -> None:
        for name, low, high in (
            ("k_factor", 0.001, 5000),
            ("decay", 0, 2),
            ("tau", 0, 1000),
            ("beta", 0.001, 1e5),
        ):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InputError(f"`{name}` must lie between {low} and {high:g}, not {value}.")
        if self.clock not in ("global", "player") or self.poker_rule not in ("pairwise", "average"):
            raise InputError("`clock` is global or player, and `poker_rule` is pairwise or average.")


def trueskill_noise(players: Floats, tuning: Tuning, draw_probability: float) -> tuple[Floats, Floats]:
    """The sd of the performance gap and the draw margin, in games with so many players in all."""
    noise = np.sqrt(players) * tuning.beta
    return noise, noise * ndtri((1 + max(draw_probability, 1e-15)) / 2)


@dataclass(frozen=True, eq=False)
class Classical:
    """Each method gives the trace of its ratings, as leads over a newcomer's."""

    log: Any
    tuning: Tuning
    prior_sd: float
    start: Floats | None = None
    """A row of rating, sd and volatility for each player, or of NaN."""
    home: float = 0.0

    def _initial(self) -> tuple[Floats, Floats]:
        """Each player's lead and variance."""
        rating, sd = (
            np.full((len(self.log.players), 2), np.nan) if self.start is None else self.start[:, :2]
        ).T
        return np.nan_to_num(rating - NEWCOMER_RATING), np.maximum(
            np.nan_to_num(sd, nan=self.prior_sd), 1e-3
        ) ** 2

    def elo(self) -> Trace:
        tuning, trace = self.tuning, Trace.empty(self.log)
        steps = float(tuning.k_factor), float(tuning.decay), tuning.clock == "player"
        run_elo(Fixtures.of(self.log, self.home), *steps, *self._initial(), trace)
        return trace

    def poker_elo(self) -> Trace:
        log, tuning, trace = self.log, self.tuning, Trace.empty(self.log)
        events, sides, members = (
            part.astype(np.int64) for part in (log.event_starts, log.side_starts, log.members)
        )
        rule = float(tuning.k_factor), tuning.poker_rule == "pairwise"
        run_poker_elo(events, sides, members, log.places.copy(), *rule, *self._initial(), trace)
        return trace

    def glicko(
        self, drift: float | None, period: Period, second: bool = False
    ) -> tuple[Trace, Floats, list[str]]:
        """The trace, each player's final drift, and warnings. No deviation grows past a newcomer's."""
        games, tuning, trace = self.log, self.tuning, Trace.empty(self.log)
        by_game = tuning.game_by_game or games.times is None
        waited = days_idle(games, period)
        days = _PERIOD_DAYS[period]
        periods = np.arange(len(games) + 1) if by_game else run_starts(period_start(games.days, period))
        volatility = np.full(len(games.players), GLICKO_DRIFT if drift is None else float(drift))
        constants = Constants(float(self.prior_sd) ** 2)
        if second:
            usual = _GLICKO2_VOLATILITY if drift is None else max(drift * math.sqrt(days), 1e-9)
            volatility[:] = usual if self.start is None else np.nan_to_num(self.start[:, 2] / Q, nan=usual)
            tau, waited = max(0.5 if tuning.tau is None else float(tuning.tau), 1e-6), np.round(waited / days)
            # Left alone, the volatility of two equals who alternate wins climbs without limit.
            constants = Constants(constants.most_variance, tau, 2 * float(volatility.max(initial=usual)))
        elif games.times is None:
            volatility[:] = 0
        fixtures = Fixtures.of(games, self.home)._replace(day_starts=periods)
        state = np.column_stack([*self._initial(), volatility])
        overshot = np.flatnonzero(run_glicko(fixtures, waited, constants, state, trace) > _OVERSHOOT_SDS)
        warning = (
            f"{'Glicko-2' if second else 'Glicko'} overshot in the periods that start at "
            f"{games.locate(periods[overshot])}: too many games were taken in one step. "
            f"Use {'' if period == 'day' else 'a shorter `period`, or '}`game_by_game=True`."
        )
        drifts = state[:, 2] / math.sqrt(days if second else 1)
        return trace, drifts, [warning] if len(overshot) and not by_game else []

    def trueskill(self, draw_probability: float) -> Trace:
        """Two-sided TrueSkill, in which a side's skill is the sum of its members'."""
        games, fixtures, trace = self.log, Fixtures.of(self.log, self.home), Trace.empty(self.log)
        noise, margin = trueskill_noise(1.0 * np.diff(fixtures.member_starts), self.tuning, draw_probability)
        offsets = fixtures.offsets + NEWCOMER_RATING * (games.side_sizes[::2] - games.side_sizes[1::2])
        fixtures = fixtures._replace(
            weights=np.sign(fixtures.weights), offsets=offsets, x=1.0 * games.result, y=noise
        )
        tau = self.prior_sd / 100 if self.tuning.tau is None else self.tuning.tau
        run_trueskill(fixtures, margin, float(tau), *self._initial(), trace)
        return trace

    def fft(self, drift: float, period: Period) -> Trace:
        from foosrank_pp.inference.classical.fft import run_fft

        games, trace = self.log, Trace.empty(self.log)
        fixtures = Fixtures.of(games)._replace(x=games.score_a, y=games.score_b)
        run_fft(fixtures, drift**2 * days_idle(games, period), *self._initial(), trace)
        return trace
