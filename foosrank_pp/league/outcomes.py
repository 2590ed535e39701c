"""What a two-sided game says about side A's lead, and what a lead says about the next game.

The update is the papers' moment matching: the lead's normal prior times the game's likelihood has a mean and
a variance, found here by the trapezoid rule. It is plain Python, so a ladder starts at once, and it shares
nothing with the engines, so their improvements leave published ratings alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from math import asinh, ceil, copysign, cosh, erfc, exp, expm1, lgamma, log, log1p, sqrt, sumprod, tau
from statistics import NormalDist

from foosrank_pp.games.scale import DOUBLING_POINTS, ELO_POINTS, MARGIN_BETA, THURSTONE_BETA
from foosrank_pp.league.scoring import USUAL_TARGET, Scoring

type Chances = tuple[float, float, float]
"""Of a win, a draw and a loss."""

type Likelihood = tuple[Callable[[float], float], float]
"""The log likelihood of a lead, less any constant, and a curvature at least that of its finest feature."""

Q = log(10) / ELO_POINTS
GOAL_RATE = log(2) / DOUBLING_POINTS
# The trapezoid rule's error is about exp(-2π²/step²), with the step in standard deviations.
_STEP, _NEGLIGIBLE = 0.8, 24.0


def _normal_cdf(z: float) -> float:
    return 0.5 * erfc(-z / sqrt(2))


def _log_normal_cdf(z: float) -> float:
    return log(_normal_cdf(z)) if z > -35 else -z * z / 2 - log(-z * sqrt(tau)) - 1 / (z * z)


def _probit_chances(mean: float, sd: float, margin: float) -> Chances:
    win, loss = _normal_cdf((mean - margin) / sd), _normal_cdf((-mean - margin) / sd)
    return win, max(1 - win - loss, 0.0) if margin else 0.0, loss


@cache
def _normal_grid(fineness: int) -> list[tuple[float, float]]:
    """Points 1 / `fineness` apart, with their standard normal weights; for 0, Gauss and Hermite's five."""
    if not fineness:
        nodes = [sign * sqrt(5 + root * sqrt(10)) for sign in (1, -1) for root in (1, -1)]
        return [(z, 4.8 / (z**4 - 6 * z * z + 3) ** 2) for z in (0.0, *nodes)]
    points = [step / fineness for step in range(-5 * fineness, 5 * fineness + 1)]
    heights = [exp(-z * z / 2) for z in points]
    total = sum(heights)
    return [(z, height / total) for z, height in zip(points, heights, strict=True)]


@dataclass(frozen=True)
class LiveOutcome:
    """Each kind gives a `likelihood` to update by, and an `underdog` to forecast by, or a closed form."""

    scoring: Scoring

    def likelihood(self, lead: float, a: float, b: float) -> Likelihood:
        raise NotImplementedError

    def underdog(self, deficit: float) -> tuple[float, float]:
        """The chances that a side so many points behind wins, and that it draws."""
        raise NotImplementedError

    def resolution(self) -> float:
        """A step in the lead over which those chances are smooth."""
        raise NotImplementedError

    def update(self, lead: float, variance: float, a: float, b: float) -> tuple[float, float]:
        """The slope and curvature of the log evidence for these scores, in the lead's mean."""
        log_likelihood, sharpness = self.likelihood(lead, a, b)
        spacing, half_precision = _STEP / sqrt(1 / variance + sharpness), 0.5 / variance
        peak = log_likelihood(lead)
        shifts, heights = [0.0], [peak]
        # The posterior has one mode, so each walk may stop once it has fallen far below the highest point.
        for stride in (spacing, -spacing):
            shift, height = 0.0, peak
            while height > peak - _NEGLIGIBLE:
                shift += stride
                height = log_likelihood(lead + shift) - half_precision * shift * shift
                shifts.append(shift)
                heights.append(height)
                if height > peak:
                    peak = height
        weights = [exp(height - peak) for height in heights]
        mass = sum(weights)
        moved = sumprod(weights, shifts) / mass
        left = sumprod(weights, [(shift - moved) * (shift - moved) for shift in shifts]) / mass
        # Rounding must not move a rating, least of all against the result.
        slope = moved / variance if moved * moved > 1e-20 * variance else 0.0
        return slope, (variance - left) / (variance * variance)

    def forecast(self, lead: float, variance: float) -> Chances:
        sd, underdog = sqrt(variance), self.underdog
        steps = sd / self.resolution()
        win = draw = loss = 0.0
        for z, weight in _normal_grid(0 if steps < 0.6 else min(ceil(1.2 * steps), 128)):
            at = lead + z * sd
            upset, level = underdog(abs(at))
            draw += weight * level
            if at > 0:
                win, loss = win + weight * (1 - upset - level), loss + weight * upset
            else:
                win, loss = win + weight * upset, loss + weight * (1 - upset - level)
        return win, draw, loss


class LiveRace(LiveOutcome):
    """Each goal goes to A with chance 1 / (1 + 2^(-lead / 455))."""

    def likelihood(self, lead: float, a: float, b: float) -> Likelihood:
        goals = a + b

        def at(lead: float) -> float:
            odds = lead * GOAL_RATE
            if odds > 0:
                return -b * odds - goals * log1p(exp(-odds))
            return a * odds - goals * log1p(exp(odds))

        return at, GOAL_RATE**2 * (goals + 8) / 4

    def underdog(self, deficit: float) -> tuple[float, float]:
        odds = exp(-min(deficit * GOAL_RATE, 300.0))
        target, by_two = self.scoring.target or USUAL_TARGET, self.scoring.win_by_two
        # Playing on to a fixed number of goals changes no winner, and makes the chance a binomial tail.
        goals = 2 * target - 1 - by_two
        fewest = target - by_two
        term = exp(_log_choose(goals, fewest) + fewest * log(odds) - goals * log1p(odds))
        chance = term * odds * odds / (1 + odds * odds) if by_two else term
        for scored in range(fewest, goals):
            term *= odds * (goals - scored) / (scored + 1)
            chance += term
        return chance, 0.0

    def resolution(self) -> float:
        return 1.3 / GOAL_RATE / sqrt((self.scoring.target or USUAL_TARGET) + 3)


@cache
def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


class LiveGoals(LiveOutcome):
    """Poisson counts, at rates base × 2^(±lead / 910)."""

    def likelihood(self, lead: float, a: float, b: float) -> Likelihood:
        half, both = GOAL_RATE / 2, 2 * self.scoring.base_rate

        def at(lead: float) -> float:
            return (a - b) * half * lead - both * cosh(min(abs(half * lead), 200.0))

        # The mode lies between the prior's mean and the lead that the score suggests.
        goals = max(both * cosh(min(abs(half * lead), 15.0)), both + abs(a - b))
        return at, half**2 * (8 + 2 * goals)

    def underdog(self, deficit: float) -> tuple[float, float]:
        factor = exp(min(deficit * GOAL_RATE / 2, 12.0))
        weaker, stronger = self.scoring.base_rate / factor, self.scoring.base_rate * factor
        if self.scoring.base_rate > 200:
            return _probit_chances(weaker - stronger, sqrt(weaker + stronger), 0.5)[:2]
        own, theirs, fewer, upset, level = exp(-weaker), exp(-stronger), 0.0, 0.0, 0.0
        for goals in range(1, ceil(weaker + 8 * sqrt(weaker) + 8)):
            upset, level, fewer = upset + own * fewer, level + own * theirs, fewer + theirs
            own, theirs = own * weaker / goals, theirs * stronger / goals
        return upset, level

    def resolution(self) -> float:
        return 1.4 / GOAL_RATE / sqrt(self.scoring.base_rate + 2)


class LiveDavidson(LiveOutcome):
    """win : draw : loss = u : η : 1/u, with u = 10^(lead / 800)."""

    @cached_property
    def draw_weight(self) -> float:
        return 2 * self.scoring.draw_probability / (1 - self.scoring.draw_probability)

    def _log_u(self, lead: float) -> float:
        """For a lead of zero or more."""
        return lead * Q / 2

    def likelihood(self, lead: float, a: float, b: float) -> Likelihood:
        result, weight, log_u = (a > b) - (a < b), self.draw_weight, self._log_u

        def at(lead: float) -> float:
            size = log_u(abs(lead))
            small = exp(-size)
            return result * copysign(size, lead) - size - log1p(small * (weight + small))

        return at, Q**2 * (9 / 4 + min(weight, 40) ** 2 / 2)

    def underdog(self, deficit: float) -> tuple[float, float]:
        small, weight = exp(-self._log_u(deficit)), self.draw_weight
        total = 1 + small * (weight + small)
        return small * small / total, weight * small / total

    def resolution(self) -> float:
        return 200 / max(1.0, self.draw_weight)


class LiveEloScale(LiveDavidson):
    """Davidson's proportions, with the u that keeps the expected score, win + draw / 2, on Elo's curve.

    That is the positive root of u² + (η/2)(1 − r)u − r = 0, where r = 10^(lead / 400).
    """

    def _log_u(self, lead: float) -> float:
        if not self.draw_weight:
            return lead * Q / 2
        inverse = exp(-lead * Q)
        half = self.draw_weight / 4 * (1 - inverse)
        return lead * Q + log(half + sqrt(half * half + inverse))


class LiveThurstone(LiveOutcome):
    """A wins if the lead plus normal noise exceeds the draw margin."""

    beta = THURSTONE_BETA

    @cached_property
    def margin(self) -> float:
        return self.beta * NormalDist().inv_cdf((1 + self.scoring.draw_probability) / 2)

    def likelihood(self, lead: float, a: float, b: float) -> Likelihood:
        result, margin = (a > b) - (a < b), self.margin

        def decided(lead: float) -> float:
            return _log_normal_cdf((result * lead - margin) / THURSTONE_BETA)

        def drawn(lead: float) -> float:
            width = max(margin, 0.1)
            near, far = (_log_normal_cdf((edge - abs(lead)) / THURSTONE_BETA) for edge in (width, -width))
            return near + log(-expm1(far - near))

        return decided if result else drawn, 2 / THURSTONE_BETA**2

    def forecast(self, lead: float, variance: float) -> Chances:
        return _probit_chances(lead, sqrt(variance + self.beta**2), self.margin)


class LiveMargin(LiveThurstone):
    """The margin, squeezed beyond a blowout, is a normal measurement of the lead."""

    beta = MARGIN_BETA

    def update(self, lead: float, variance: float, a: float, b: float) -> tuple[float, float]:
        blowout, precision = self.scoring.blowout, 1 / (variance + self.beta**2)
        points = self.beta * blowout / self.scoring.noise * asinh((a - b) / blowout)
        return (points - lead) * precision, precision


_OUTCOMES: dict[str, type[LiveOutcome]] = {
    "foosrank": LiveRace,
    "goals": LiveGoals,
    "margin": LiveMargin,
    "glicko": LiveEloScale,
    "davidson": LiveDavidson,
    "thurstone": LiveThurstone,
    # Between two entrants, Plackett-Luce is Elo's curve.
    "placings": LiveEloScale,
}


def outcome_of(scoring: Scoring) -> LiveOutcome:
    return _OUTCOMES[scoring.measure](scoring)
