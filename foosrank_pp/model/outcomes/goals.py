"""Timed goals: FoosRank's Poisson processes, stopped by the clock.

The sides score independent counts with means base × 2^((total ± d) / (2 × 455)), so a lead of 455 points
still doubles one rate against the other. A side's own part in the total makes this Maher's (1982) model of
attack and defence. With dispersion the counts are negative binomial.

With an excess of draws, some games one goal apart end level instead, at the higher or the lower score alike:
Dixon and Coles's (1997) correction, made to suit any size of score. Where ties are settled, a level game
gets one more goal, which goes to each side in proportion to its rate.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chndtr, gammaln, ive, softmax, xlogy

from foosrank_pp.games.logs import Games
from foosrank_pp.games.scale import DOUBLING_POINTS
from foosrank_pp.model.outcomes.base import Ending, Outcome
from foosrank_pp.model.outcomes.goal_evidence import HALF_RATE, evidence
from foosrank_pp.model.outcomes.goal_margins import MOST_SCORES, margins
from foosrank_pp.model.parameters import HINT, STRONG, Facts, Parameter, Values
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers

_PER_POINT = np.log(2) / DOUBLING_POINTS / 2


def _log_rates(given: Values, log_base: Any) -> tuple[Any, Any]:
    level = log_base + _PER_POINT * given["total"] if "total" in given else log_base
    return level + _PER_POINT * given["difference"], level - _PER_POINT * given["difference"]


def _declared_log_pmf(goals: Symbolic, log_rate: Symbolic, dispersion: Symbolic) -> Symbolic:
    shared = pt.where(goals >= 0, -pt.gammaln(goals + 1), -np.inf) + goals * log_rate
    if dispersion is None:
        return shared - pt.exp(log_rate)
    size = 1 / dispersion
    # Scores take few values, and the gamma function is slow.
    counts = pt.arange(pt.maximum(goals.max(), 0) + 1)
    orderings = pt.gammaln(counts + size.max()) - pt.gammaln(size.max()) - counts * pt.log(size.max())
    return shared + orderings[pt.maximum(goals, 0)] - (goals + size) * pt.log1p(dispersion * pt.exp(log_rate))


def _rates(difference: Floats, values: Values) -> tuple[Floats, Floats]:
    base = values["base_rate"] * np.exp(HALF_RATE * values.get("total", 0.0))
    factor = np.exp(np.clip(difference * HALF_RATE, -12, 12))
    return base * factor, base / factor


def _shares(values: Values) -> tuple[Any, Any]:
    """Of close games that end level, and of level games that are settled."""
    excess = values.get("draw_excess", 0.0)
    return excess / (1 + excess), 1 / (1 + values.get("ties_standing", np.inf))


def _log_pmf(goals: Any, rate: Any, size: Any) -> Floats:
    """Negative binomial, or with a `size` of None Poisson."""
    shared = xlogy(goals, rate) - gammaln(goals + 1)
    if size is None:
        return np.asarray(shared - rate)
    return np.asarray(
        shared
        + gammaln(goals + size)
        - gammaln(size)
        - goals * np.log(size)
        - (goals + size) * np.log1p(rate / size)
    )


def _draws_may_be_added(facts: Facts) -> bool:
    return facts.open_scoring and not {"ties_standing", "head_start"} & set(facts.settled)


@dataclass(frozen=True, kw_only=True)
class Goals(Outcome):
    formula = "goals of A, B ~ Poisson(base_rate × 2^((total ± difference) / 910))"
    observes, has_total, takes_head_start = "score", True, True
    parameters = (
        Parameter("base_rate", log_normal(3, 1.5), "a side's usual score between equals", required=True),
        Parameter(
            "dispersion",
            log_normal(0.05, 1.2),
            "extra scatter in goals: their variance is the mean plus this times its square",
            setting="scoring",
            offered=lambda facts: facts.open_scoring,
            evidence=STRONG,
            is_sd=False,
        ),
        Parameter(
            "draw_excess",
            log_normal(0.05, 1),
            "odds that a game one goal apart ends level instead",
            setting="scoring",
            offered=_draws_may_be_added,
            evidence=HINT,
            is_sd=False,
        ),
        Parameter(
            "ties_standing",
            log_normal(0.03, 1.5),
            "odds that a level game is left as a draw, and not settled by one more goal",
            setting="scoring",
        ),
    )
    evidence_source = staticmethod(evidence)

    def conditions(self, games: Games) -> dict[str, Any]:
        return dict(zip(("given_to_a", "given_to_b"), self.head_starts(games).astype(np.int64), strict=True))

    def logp(self, score: Symbolic, given: Values) -> Symbolic:
        x, y = score[0] - given["given_to_a"], score[1] - given["given_to_b"]
        log_a, log_b = _log_rates(given, pt.log(given["base_rate"]))
        dispersion = given.get("dispersion")
        plain = _declared_log_pmf(x, log_a, dispersion) + _declared_log_pmf(y, log_b, dispersion)
        rate_a, rate_b, scatter = pt.exp(log_a), pt.exp(log_b), 0.0 if dispersion is None else dispersion
        pace_a, pace_b = rate_a / (1 + scatter * rate_a), rate_b / (1 + scatter * rate_b)
        low, level, close = pt.minimum(x, y), pt.eq(x, y), pt.eq(pt.abs(x - y), 1)
        # A side's chance of low + 1 goals is its chance of low, times its pace, times this.
        onward = (1 + scatter * low) / (low + 1)
        if "draw_excess" in given:
            share = given["draw_excess"] / (1 + given["draw_excess"])
            backward = low / (1 + scatter * pt.maximum(low - 1, 0))
            neighbours = onward * (pace_a + pace_b) + backward * (1 / pace_a + 1 / pace_b)
            return plain + pt.log1p(share * (level * neighbours / 2 - close))
        if "ties_standing" in given:
            settled = 1 / (1 + given["ties_standing"])
            from_level = pt.where(x > y, rate_a / pace_a, rate_b / pace_b) / (rate_a + rate_b) / onward
            return (
                plain
                + level * pt.log(given["ties_standing"] * settled)
                + pt.log1p(close * settled * from_level)
            )
        return plain

    def draw(self, rng: np.random.Generator, given: Values) -> tuple[Integers, Integers]:
        rates = np.exp(_log_rates(given, np.log(given["base_rate"])))
        luck = (
            rng.gamma(1 / given["dispersion"], given["dispersion"], rates.shape)
            if "dispersion" in given
            else 1
        )
        (x, y), (chance, coin) = rng.poisson(rates * luck), rng.random(rates.shape)
        if "draw_excess" in given:
            levelled = (np.abs(x - y) == 1) & (chance < given["draw_excess"] / (1 + given["draw_excess"]))
            x, y = (np.where(levelled, np.minimum(x, y) + (coin < 0.5), goals) for goals in (x, y))
        if "ties_standing" in given:
            settled = (x == y) & (chance < 1 / (1 + given["ties_standing"]))
            to_a = coin < rates[0] / rates.sum(axis=0)
            x, y = x + (settled & to_a), y + (settled & ~to_a)
        return x + given["given_to_a"], y + given["given_to_b"]

    def _scored(self, games: Games) -> Floats:
        return np.asarray([games.score_a, games.score_b] - self.head_starts(games))

    def arguments(self, games: Games, values: Values) -> tuple[Any, ...]:
        levelled, settled = _shares(values)
        return *self._scored(games), values["base_rate"], values.get("dispersion", 0.0), levelled - settled

    def first_guess(self, games: Games) -> dict[str, float]:
        return {
            "base_rate": float(games.repeats @ (games.score_a + games.score_b) + 1) / (2 * games.total_games)
        }

    def log_constant(self, games: Games, values: Values) -> Floats:
        goals = self._scored(games)
        counts, which = np.unique(goals, return_inverse=True)
        each = -gammaln(counts + 1)
        if "dispersion" in values:
            size = 1 / values["dispersion"]
            each += gammaln(counts + size) - gammaln(size) - counts * math.log(size)
        apart, standing = np.abs(goals[0] - goals[1]), values.get("ties_standing", np.inf)
        left = (apart == 1) * math.log1p(values.get("draw_excess", 0.0)) + (apart == 0) * math.log1p(
            1 / standing
        )
        return np.asarray(each[which].reshape(2, -1).sum(axis=0) - left)

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        ahead, given = difference > 0, ending.head_start[0] - ending.head_start[1]
        (stronger, weaker), (levelled, settled) = _rates(np.abs(difference), values), _shares(values)
        if not (np.any(given) or {"dispersion", "draw_excess", "ties_standing"} & values.keys()):
            # The difference of two Poisson counts has a non-central chi-squared tail.
            both = 2 * np.sqrt(stronger * weaker)
            upset, draw = chndtr(2 * weaker, 2, 2 * stronger), ive(0, both) * np.exp(both - stronger - weaker)
        else:
            inputs = np.broadcast_arrays(
                weaker, stronger, values.get("dispersion", 0.0), np.where(ahead, -given, given)
            )
            flat = [
                np.array(part, kind).ravel()
                for part, kind in zip(inputs, (float, float, float, np.int64), strict=True)
            ]
            upset, narrowly, level, nearly = margins(*flat).reshape(4, *inputs[0].shape)
            upset = upset - levelled * narrowly + settled * level * weaker / (weaker + stronger)
            draw = (1 - settled) * level + levelled * (narrowly + nearly)
        expected = 1 - upset - draw
        return np.stack([np.where(ahead, expected, upset), draw, np.where(ahead, upset, expected)])

    def scores(self, difference: Floats, values: Values, ending: Ending) -> tuple[Integers, Integers, Floats]:
        wholes, chances, so_far = _rates(difference, values), [], np.zeros(len(difference))
        if max(map(np.median, wholes)) > MOST_SCORES / 2:
            return super().scores(difference, values, ending)
        size = 1 / values["dispersion"] + 0 * so_far if "dispersion" in values else None
        for whole, scored in zip(wholes, ending.score, strict=True):
            played, rate, left = whole * (1 - ending.remaining), whole * ending.remaining, size
            if size is None:
                so_far += scored * np.log(whole) - played
            else:
                # The goals so far also tell of this game's own luck.
                so_far += _log_pmf(scored, np.maximum(played, 1e-9 * whole), size)
                rate, left = rate * (size + scored) / (size + played), (size + scored)[:, None]
            top = min(rate.max(), 20 * np.median(rate) + 400)
            reach = top + 7 * math.sqrt(top + top**2 * np.max(values.get("dispersion", 0.0))) + 10
            chances.append(
                np.exp(_log_pmf(np.arange(math.ceil(min(reach, MOST_SCORES))), rate[:, None], left))
            )
        weights, (levelled, settled) = softmax(so_far), _shares(values)
        start = [int(scored + given) for scored, given in zip(ending.score, ending.head_start, strict=True)]

        def table_of(share: Any) -> Floats:
            return np.pad((chances[0].T * (weights * share)) @ chances[1], (0, 1))

        table = table_of(1.0)
        x, y = np.indices(table.shape)
        lead = x + start[0] - y - start[1]
        if np.any(settled):
            to_a = settled * wholes[0] / (wholes[0] + wholes[1])
            for axis, share in enumerate((to_a, settled - to_a)):
                table += np.roll(moved := table_of(share) * (lead == 0), 1, axis) - moved
        if np.any(levelled) and ending.remaining:
            # The excess is spread evenly over the game, so less of it is left as the clock runs down.
            close = table_of(levelled * ending.remaining) / 2
            for axis, goals in enumerate((x, y)):
                moved = close * (lead == 1 - 2 * axis)
                undone = moved * (goals > 0)
                table += np.roll(2 * moved - undone, 1, 1 - axis) + np.roll(undone, -1, axis) - 2 * moved
        a, b = np.nonzero(table > 1e-14)
        return a + start[0], b + start[1], table[a, b]

    def median_margin(self, difference: Floats, values: Values) -> float:
        return float(np.median(np.subtract(*_rates(difference, values))))

    def handicap(self, difference: Floats, values: Values, ending: Ending) -> int | None:
        underdog = -1 if difference.mean() > 0 else 1
        x, y, chance = self.scores(underdog * difference, values, ending)
        if len(chance) == 0:
            return super().handicap(difference, values, ending)
        behind = np.bincount(y - x + x.max(), chance)
        # With g goals, the underdog wins where it is fewer than g behind, and loses where it is more.
        excess = (2 * behind.cumsum() - behind - behind.sum())[x.max() :]
        return underdog * int(np.abs(excess).argmin())

    def styles(self, skill: Floats, pace: Floats) -> dict[str, tuple[str, Floats]]:
        """The log rates at which a side scores and concedes, against the league's average side."""
        rates = {"attack": ("scores", pace + skill), "defence": ("concedes", pace - skill)}
        meaning = "how much more a side {} than the average one; 0.1 is about 10% more"
        return {
            name: (meaning.format(verb), HALF_RATE * (rate - rate.mean(axis=1, keepdims=True)))
            for name, (verb, rate) in rates.items()
        }

    def resolution(self, values: Values, ending: Ending) -> Any:
        return 0.5 / HALF_RATE / np.sqrt(values["base_rate"] + 2)
