"""Elo, Glicko, Glicko-2, TrueSkill and poker Elo over a whole log, with their usual constants."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.scale import NEWCOMER_RATING, THURSTONE_BETA
from foosrank_pp.games.timeline import Period, period_start
from foosrank_pp.inference.classical.elo import Q, run_elo, run_poker_elo
from foosrank_pp.inference.classical.fixtures import Fixtures, at_each_stop
from foosrank_pp.inference.classical.glicko import Constants, run_glicko
from foosrank_pp.inference.classical.trueskill import run_trueskill
from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.support.arrays import Floats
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


def _start(schedule: Schedule, home: float) -> tuple[Games, Fixtures, Trace]:
    games = schedule.log
    assert isinstance(games, Games)
    fixtures = Fixtures.of(schedule, home * games.at_home, (1 + games.result) / 2, np.zeros(len(games)))
    return games, fixtures, Trace.empty(games)


def initial(log: Log, prior_sd: float, start: Floats | None) -> tuple[Floats, Floats]:
    """Each player's lead and variance. `start` has a row of rating, sd and volatility for each, or of NaN."""
    rating, sd = (np.full((len(log.players), 2), np.nan) if start is None else start[:, :2]).T
    return np.nan_to_num(rating - NEWCOMER_RATING), np.maximum(np.nan_to_num(sd, nan=prior_sd), 1e-3) ** 2


def elo(
    schedule: Schedule, tuning: Tuning, prior_sd: float, home: float = 0.0, start: Floats | None = None
) -> Trace:
    games, fixtures, trace = _start(schedule, home)
    state = initial(games, prior_sd, start)
    run_elo(fixtures, float(tuning.k_factor), float(tuning.decay), tuning.clock == "player", *state, trace)
    return trace


def poker_elo(log: Placings, tuning: Tuning, prior_sd: float, start: Floats | None = None) -> Trace:
    trace, state = Trace.empty(log), initial(log, prior_sd, start)
    layout = (
        log.event_starts.astype(np.int64),
        log.side_starts.astype(np.int64),
        log.members.astype(np.int64),
    )
    run_poker_elo(
        *layout, log.places.copy(), float(tuning.k_factor), tuning.poker_rule == "pairwise", *state, trace
    )
    return trace


def glicko(
    schedule: Schedule,
    tuning: Tuning,
    prior_sd: float,
    drift: float | None,
    period: Period,
    *,
    second: bool = False,
    home: float = 0.0,
    start: Floats | None = None,
) -> tuple[Trace, Floats, list[str]]:
    """The trace, each player's final drift, and warnings. No deviation grows past a newcomer's."""
    games, fixtures, trace = _start(schedule, home)
    by_game, waited = (
        tuning.game_by_game or games.times is None,
        at_each_stop(schedule, schedule.design.skill.gap),
    )
    opens = (
        np.arange(1, len(games)) if by_game else np.flatnonzero(np.diff(period_start(games.days, period))) + 1
    )
    fixtures = fixtures._replace(day_starts=np.concatenate([[0], opens, [len(games)]]))
    volatility, constants = GLICKO_DRIFT if drift is None else float(drift), Constants(float(prior_sd) ** 2)
    if second:
        waited = np.round(waited / _PERIOD_DAYS[period])
        volatility = (
            _GLICKO2_VOLATILITY if drift is None else max(drift * math.sqrt(_PERIOD_DAYS[period]), 1e-9)
        )
        # Left alone, the volatility of two equals who alternate wins climbs without limit.
        constants = Constants(
            constants.most_variance,
            max(0.5 if tuning.tau is None else float(tuning.tau), 1e-6),
            2 * volatility,
        )
    elif games.times is None:
        volatility = 0.0
    state = np.column_stack([*initial(games, prior_sd, start), np.full(len(games.players), volatility)])
    if second and start is not None:
        state[:, 2] = np.nan_to_num(start[:, 2] / Q, nan=volatility)
        constants = constants._replace(most_volatility=max(constants.most_volatility, 2 * state[:, 2].max()))
    overshot = np.flatnonzero(run_glicko(fixtures, waited, constants, state, trace) > _OVERSHOOT_SDS)
    warning = (
        f"{'Glicko-2' if second else 'Glicko'} overshot in the periods that start at "
        f"{games.locate(fixtures.day_starts[overshot])}: too many games were taken in one step. "
        f"Use {'' if period == 'day' else 'a shorter `period`, or '}`game_by_game=True`."
    )
    return (
        trace,
        state[:, 2] / math.sqrt(_PERIOD_DAYS[period] if second else 1),
        [warning] if len(overshot) and not by_game else [],
    )


def trueskill_noise(players: Floats, tuning: Tuning, draw_probability: float) -> tuple[Floats, Floats]:
    """The sd of the performance gap and the draw margin, in games with so many players in all."""
    noise = np.sqrt(players) * tuning.beta
    return noise, noise * ndtri((1 + max(draw_probability, 1e-15)) / 2)


def trueskill(
    schedule: Schedule,
    tuning: Tuning,
    prior_sd: float,
    draw_probability: float,
    home: float = 0.0,
    start: Floats | None = None,
) -> Trace:
    """Two-sided TrueSkill, in which a side's skill is the sum of its members'."""
    games, fixtures, trace = _start(schedule, home)
    noise, margin = trueskill_noise(np.diff(schedule.member_starts).astype(float), tuning, draw_probability)
    head_start = NEWCOMER_RATING * (games.side_sizes[::2] - games.side_sizes[1::2])
    fixtures = fixtures._replace(
        weights=np.sign(fixtures.weights),
        offsets=fixtures.offsets + head_start,
        x=games.result.astype(float),
        y=noise,
    )
    tau = prior_sd / 100 if tuning.tau is None else tuning.tau
    state = initial(games, prior_sd, start)
    run_trueskill(fixtures, margin, float(tau), *state, trace)
    return trace
