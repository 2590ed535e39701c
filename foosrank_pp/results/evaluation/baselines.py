"""Elo, Glicko and TrueSkill as rivals in the backtest, each tuned on the early games."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from foosrank_pp.games.logs import Games
from foosrank_pp.inference.classical.elo import Q
from foosrank_pp.inference.classical.methods import Classical, Tuning, trueskill_noise
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.model.outcomes import probit
from foosrank_pp.model.parameters import Values
from foosrank_pp.results.evaluation.split import Split, log_losses
from foosrank_pp.support.arrays import Floats

_WIDEST_FACTOR = 16


def _ordered_logit(trace: Trace, values: Values) -> Floats:
    """Glickman's forecast, with a band of draws where there are any."""
    lead = Q * trace.forecast[0] / np.sqrt(1 + 3 * (Q / np.pi) ** 2 * trace.forecast[2])
    lead, band = lead * values.get("slope", 1.0), values.get("draw_band", 0.0)
    win, loss = expit(lead - band), expit(-lead - band)
    return np.stack([win, np.maximum(1 - win - loss, 0), loss])


def _elo(games: Games, values: Values) -> Floats:
    trace = Classical(games, Tuning(values["k_factor"]), 350, home=values.get("side", 0.0)).elo()
    return _ordered_logit(trace, values)


def _glicko(games: Games, values: Values) -> Floats:
    method = Classical(games, Tuning(), values["spread"], home=values.get("side", 0.0))
    trace, _, _ = method.glicko(values["drift"], "day")
    return _ordered_logit(trace, values)


def _trueskill(games: Games, values: Values) -> Floats:
    tuning, odds = Tuning(tau=values["tau"]), values.get("draw_odds", 0.0)
    draws, players = odds / (1 + odds), 1.0 * np.diff(games.side_starts[::2])
    trace = Classical(games, tuning, values["spread"], home=values.get("side", 0.0)).trueskill(draws)
    noise, margin = trueskill_noise(players, tuning, draws)
    return probit.chances(trace.forecast[0], np.sqrt(trace.forecast[2] + noise**2), margin)


@dataclass(frozen=True)
class Baseline:
    forecast: Callable[[Games, Values], Floats]
    start: Values
    start_with_draws: Values

    def tuned_forecasts(self, split: Split[Games], side_effect: bool) -> tuple[Floats, dict[str, float]]:
        """Day-ahead chances for every game, and the settings that do best late in the early games."""
        start = {**self.start, **(self.start_with_draws if split.draws else {})}
        start |= {"side": 80.0} if side_effect else {}
        warm = split.games.days[min(len(split.games) * 35 // 100, split.cut * 6 // 10)]
        burn_in = min(int(np.searchsorted(split.games.days, warm)), split.cut - 1)

        def settings(steps: Floats) -> dict[str, float]:
            factors = np.where([name == "side" for name in start], 1 + steps, np.exp(steps))
            return {name: float(start[name] * factor) for name, factor in zip(start, factors, strict=True)}

        def loss(steps: Floats) -> float:
            return float(
                log_losses(self.forecast(split.early, settings(steps)), split.early)[burn_in:].mean()
            )

        bounds = [(-np.log(_WIDEST_FACTOR), np.log(_WIDEST_FACTOR))] * len(start)
        options = {"eps": 1e-5, "ftol": 1e-8}
        found = minimize(loss, np.zeros(len(start)), method="L-BFGS-B", bounds=bounds, options=options)
        return self.forecast(split.games, settings(found.x)), settings(found.x)


_LINK = {"slope": 1.0, "draw_band": 0.6}
BASELINES = {
    "elo": Baseline(_elo, {"k_factor": 32.0}, _LINK),
    "glicko-classic": Baseline(_glicko, {"spread": 200.0, "drift": 4.0}, _LINK),
    "trueskill": Baseline(_trueskill, {"spread": 200.0, "tau": 15.0}, {"draw_odds": 0.3}),
}
