"""The winning margin, at any size of score (after Glickman and Stern, 1998).

Margins are squeezed by g(m) = blowout × asinh(m / blowout), which leaves small ones alone and takes the
logarithm of blow-outs. Then g is Normal(noise × d / 299.6, noise), so 400 points win
10 games in 11. Each possible margin owns a cell one step of the score wide. The cell of a draw has a width
of its own, which is nearly 0 where ties are settled.

To the twin, a margin places the performance gap in an interval: Thurstone's draw about another centre.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foosrank_pp.games.logs import Games
from foosrank_pp.games.scale import MARGIN_BETA
from foosrank_pp.model.outcomes.base import Ending, Outcome, Stated
from foosrank_pp.model.outcomes.probit import Probit, chances, log_normal_cdf
from foosrank_pp.model.parameters import Parameter, Values
from foosrank_pp.model.priors import Prior, log_normal
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers

# Below this half-width, in sds, the two tails would cancel, and a series does not.
_NARROW = 1e-3


def _cell(low: Any, high: Any, values: Values, ending: Ending) -> tuple[Any, Any]:
    """The centre and half-width, in points, of the margins between so many steps."""
    given, blowout = ending.head_start[0] - ending.head_start[1], values["blowout"]
    first, last = (np.arcsinh((edge * ending.step - given) / blowout) for edge in (low, high))
    scale = MARGIN_BETA * blowout / values["noise"] / 2
    return scale * (last + first), scale * (last - first)


@dataclass(frozen=True, kw_only=True)
class Margin(Outcome):
    formula = "blowout × asinh(margin / blowout) ~ Normal(noise × difference / 299.6, noise)"
    observes, takes_head_start = "margin", True
    parameters = (
        Parameter(
            "noise",
            log_normal(1, 0.7),
            "typical luck in a winning margin, in units of the score",
            required=True,
        ),
        Parameter("blowout", log_normal(3, 1), "margins beyond this count for less and less", required=True),
        Parameter(
            "tie_width",
            log_normal(0.3, 1.5),
            "a margin within this many steps of level is a draw",
            required=True,
        ),
    )
    evidence_source = staticmethod(Probit.evidence_source)

    def priors(self, games: Games, stated: Stated) -> dict[str, float | Prior]:
        # The median resists blow-outs; for normal margins it is 0.67 sd.
        typical = max(float(np.median(np.abs(games.score_a - games.score_b))) / 0.75, self.step)
        scaled = {
            p.name: log_normal(float(f"{p.prior.centre * typical:.2g}"), p.prior.width)
            for p in self.parameters[:2]
        }
        return super().priors(games, stated) | scaled

    def conditions(self, games: Games) -> dict[str, Any]:
        given = self.head_starts(games)
        return {"given_to_a": (given[0] - given[1]) / self.step, "score_step": np.full(len(games), self.step)}

    def _in_steps(self, given: Values) -> tuple[Any, ...]:
        noise, blowout = (given[name] / given["score_step"].max() for name in ("noise", "blowout"))
        return given["difference"] / MARGIN_BETA, given["given_to_a"], noise, blowout, given["tie_width"]

    def logp(self, margin: Symbolic, given: Values) -> Symbolic:
        lead, start, noise, blowout, tie = self._in_steps(given)
        lower = pt.where(margin > 0, margin - 1 + tie, margin - tie) - start
        upper = pt.where(margin < 0, margin + 1 - tie, margin + tie) - start
        lower, upper = (blowout * pt.arcsinh(edge / blowout) / noise for edge in (lower, upper))
        half, away = (upper - lower) / 2, pt.abs((upper + lower) / 2 - lead)
        wide = pt.maximum(half, _NARROW)
        near, far = log_normal_cdf(wide - away), log_normal_cdf(-wide - away)
        series = pt.log(half * np.sqrt(2 / np.pi)) - away**2 / 2 + half**2 * (away**2 - 1) / 6
        return pt.where(half > _NARROW, near + pt.log(-pt.expm1(far - near)), series)

    def draw(self, rng: np.random.Generator, given: Values) -> Integers:
        lead, start, noise, blowout, tie = self._in_steps(given)
        exact = start + blowout * np.sinh(np.clip(noise * rng.normal(lead) / blowout, -25, 25))
        return np.asarray(np.sign(exact) * np.maximum(np.ceil(np.abs(exact) - tie), 0), np.int64)

    def arguments(self, games: Games, values: Values) -> tuple[Any, ...]:
        ending, tie = self.ending(games), values["tie_width"]
        beyond = np.maximum(np.rint(np.abs(games.score_a - games.score_b) / ending.step) - 1, 0)
        middle = games.result * (tie + beyond + 0.5)
        reach = np.where(games.result == 0, tie, 0.5)
        centre, half_width = _cell(middle - reach, middle + reach, values, ending)
        return 0.0, MARGIN_BETA, half_width, centre

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        return self.forecast(difference, np.zeros(()), values, ending)

    def forecast(self, mean: Floats, variance: Floats, values: Values, ending: Ending) -> Floats:
        centre, half_width = _cell(-values["tie_width"], values["tie_width"], values, ending)
        return chances(mean - centre, np.sqrt(variance + MARGIN_BETA**2), half_width)

    def median_margin(self, difference: Floats, values: Values) -> float:
        squeezed = difference / MARGIN_BETA * values["noise"] / values["blowout"]
        return float(np.median(values["blowout"] * np.sinh(squeezed)))

    def information(self, difference: float, values: Values, ending: Ending) -> float:
        return float(MARGIN_BETA**-2)
