"""FoosRank: a race to k goals.

Each side scores as a Poisson process, and a lead of 455 points doubles the rate. Integrating over the
Erlang-distributed length of the game leaves a negative binomial: each goal is A's with chance
p = logistic(d ln 2 / 455), and the score x:y has probability (paths to it) × pˣ (1 - p)ʸ.
A game that was cut short is taken given its total of goals, and a head start is where the race begins.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import betainc, expit, gammaln, log_expit, softmax, xlogy

from foosrank_pp.games.logs import Games
from foosrank_pp.games.rules import UNFINISHED, read_rules
from foosrank_pp.games.scale import DOUBLING_POINTS, ELO_POINTS
from foosrank_pp.model.outcomes.base import Ending, Outcome, Stated
from foosrank_pp.model.outcomes.quadrature import Derivatives, Row, Slopes, integrate
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.symbols import Symbolic, pt
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.jit import jit

_NO_CAP = 10**9
_ENDING = ("target", "winning_margin", "cap", "total_if_unfinished", "given_to_a", "given_to_b")
_LN2 = math.log(2)
# Each further round of an uncapped deuce is at most half as likely as the last.
_DEUCE_ROUNDS = 45
_SCORES_AT_ONCE = 500


@jit
def log_likelihood(difference: float, goals_a: float, goals_b: float, doubling: float) -> Derivatives:
    rate = _LN2 / doubling
    odds = difference * rate
    weaker_odds = math.exp(-abs(odds))
    stronger = 1 / (1 + weaker_odds)
    total = goals_a + goals_b
    share_a = stronger if odds > 0 else weaker_odds * stronger
    value = total * math.log(stronger) - (goals_b if odds > 0 else goals_a) * abs(odds)
    return value, rate * (goals_a - total * share_a), rate * rate * total * weaker_odds * stronger * stronger


def _evidence(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    x, y, doubling = row[0], row[1], row[2]
    sharpness = (_LN2 / doubling) ** 2 * (x + y + 8) / 4
    value, slope, curvature = integrate(log_likelihood, sharpness, d, dd, x, y, doubling, power, step)
    return value, slope, 0.0, curvature, 0.0, 0.0


def _log_choose(n: Any, k: Any) -> Any:
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)


def log_paths(x: Any, y: Any, target: Any, win_by_two: bool, start: tuple[Any, Any] = (0, 0)) -> Floats:
    """The log number of goal sequences that lead from `start` to the final score x:y."""
    gained_a, gained_b = x - start[0], y - start[1]
    finished = _log_choose(np.maximum(gained_a + gained_b - 1, 0), np.where(x > y, gained_b, gained_a))
    if win_by_two:
        low, level = np.minimum(x, y), np.maximum(target - 1, np.maximum(*start))
        after_deuce = _log_choose(2 * level - sum(start), level - start[0]) + (low - level) * _LN2
        finished = np.where(low >= level, after_deuce, finished)
    if np.any(target == UNFINISHED):
        finished = np.where(target == UNFINISHED, _log_choose(gained_a + gained_b, gained_a), finished)
    return np.asarray(finished)


def win_chance(share: Floats, ending: Ending, goals_a: Any = 0, goals_b: Any = 0) -> Floats:
    """The chance that A wins from a score in progress, taking each goal with chance `share`."""
    target = np.asarray(ending.target)
    if not ending.win_by_two:
        chance: Floats = betainc(target - goals_a, target - goals_b, share)
        return chance
    # Play on to the next level score from which two goals in a row win.
    level = np.maximum(target - 1, np.maximum(goals_a, goals_b))
    need_a, need_b = level - goals_a, level - goals_b
    to_deuce = np.exp(_log_choose(need_a + need_b, need_a) + xlogy(need_a, share) + xlogy(need_b, 1 - share))
    outright = np.where(need_b > 0, betainc(need_a + 1, np.maximum(need_b, 1), share), 0.0)
    split = 2 * share * (1 - share)
    reaches_cap = 0.0 if ending.cap is None else split ** (ending.cap - 1 - level)
    from_deuce = (1 - reaches_cap) * share**2 / (1 - split) + reaches_cap * share
    return np.asarray(outright + to_deuce * from_deuce)


def race_chance(
    lead: float, target: int, *, win_by_two: bool = False, doubling: float = DOUBLING_POINTS
) -> float:
    """The chance that a side with a known lead, in points, wins a race."""
    return float(win_chance(expit(lead * _LN2 / doubling), Ending(target, win_by_two)))


def doubling_constant(target: int, *, win_by_two: bool = False) -> float:
    """The points that double a scoring rate, if a 400-point lead is to win 10 races in 11."""
    from scipy.optimize import brentq

    if target < 1:
        raise InputError("The target must be at least 1.")
    ending = Ending(target, win_by_two)
    share = brentq(lambda p: win_chance(np.array(p), ending) - 10 / 11, 0.5, 0.95, xtol=1e-15)
    return ELO_POINTS * _LN2 / math.log(share / (1 - share))


def _rate(values: Values) -> Any:
    """Log odds of a goal for each point."""
    return _LN2 / values.get("doubling", DOUBLING_POINTS)


@dataclass(frozen=True, kw_only=True)
class Race(Outcome):
    formula = "each goal is A's with chance 1 / (1 + 2^(−difference / 455))"
    observes, takes_head_start = "score", True
    evidence_source = staticmethod(_evidence)

    def on(self, games: Games, stated: Stated, notes: list[str]) -> Self:
        bound = super().on(games, stated, notes)
        rules = read_rules(games, stated.target, stated.win_by_two, stated.cap)
        if len(unfinished := np.flatnonzero(rules.target_of(games.score_a, games.score_b) == UNFINISHED)):
            notes.append(
                f"Kept as unfinished, since the score fits no rule ({rules}): {games.locate(unfinished)}. "
                "The scores still count; `target`, `win_by_two` and `cap` state the rules."
            )
        return replace(bound, rules=rules)

    def ending(self, games: Games) -> Ending:
        ending, rules = super().ending(games), self.rules
        assert rules is not None
        if not rules.win_by_two:
            return replace(
                ending, target=np.maximum(np.maximum(games.score_a, games.score_b), 1).astype(np.int64)
            )
        targets = rules.target_of(games.score_a, games.score_b)
        targets = np.where(targets > 0, targets, max(rules.targets, default=1))
        return replace(ending, target=targets, win_by_two=True, cap=rules.cap)

    def conditions(self, games: Games) -> dict[str, Any]:
        rules, given = self.rules, self.head_starts(games).astype(np.int64)
        assert rules is not None
        return {
            "target": rules.target_of(games.score_a, games.score_b),
            "winning_margin": np.full(len(games), 1 + rules.win_by_two),
            "cap": np.full(len(games), rules.cap or _NO_CAP),
            "total_if_unfinished": (games.score_a + games.score_b).astype(int),
            "given_to_a": given[0],
            "given_to_b": given[1],
        }

    def logp(self, score: Symbolic, given: Values) -> Symbolic:
        from pymc.distributions.dist_math import binomln

        (x, y), odds = score, given["difference"] * (np.log(2) / DOUBLING_POINTS)
        target, margin, cap, total, start_a, start_b = (given[name] for name in _ENDING)
        high, low, gained_a, gained_b = pt.maximum(x, y), pt.minimum(x, y), x - start_a, y - start_b
        goals = gained_a + gained_b
        deuce = pt.eq(margin, 2) & (low >= target - 1)
        paths = pt.where(
            deuce,
            binomln(2 * target - 2 - start_a - start_b, target - 1 - start_a)
            + (low - target + 1) * np.log(2),
            binomln(goals - 1, pt.where(x > y, gained_b, gained_a)),
        )
        final = pt.eq(high, pt.clip(low + margin, target, cap)) & (high > low) & (deuce | (low < target))
        unfinished = pt.eq(target, UNFINISHED)
        possible = pt.where(unfinished, pt.eq(x + y, total), final) & (pt.minimum(gained_a, gained_b) >= 0)
        log_paths = pt.where(possible, pt.where(unfinished, binomln(goals, gained_a), paths), -np.inf)
        return log_paths + gained_a * odds - goals * pt.softplus(odds)

    def draw(self, rng: np.random.Generator, given: Values) -> tuple[Integers, Integers]:
        target, margin, cap, total, x, y = (given[name] for name in _ENDING)
        share = expit(given["difference"] * (np.log(2) / DOUBLING_POINTS))
        # Checks replay every game hundreds of times, so integers are narrow and unused rules are passed over.
        target, x, y = (np.asarray(each, np.int32) for each in (target, x, y))
        by_two, any_unfinished = np.any(margin > 1), np.any(target == UNFINISHED)
        while True:
            playing = (high := np.maximum(x, y)) < target
            if by_two:
                playing |= (np.abs(x - y) < margin) & (high != cap)
            if any_unfinished:
                playing = np.where(target == UNFINISHED, x + y < total, playing)
            if not playing.any():
                return x.astype(np.int64), y.astype(np.int64)
            to_a = rng.random(share.shape) < share
            x, y = x + (playing & to_a), y + (playing & ~to_a)

    def arguments(self, games: Games, values: Values) -> tuple[Any, ...]:
        return *([games.score_a, games.score_b] - self.head_starts(games)), DOUBLING_POINTS

    def log_constant(self, games: Games, values: Values) -> Floats:
        assert self.rules is not None
        targets = self.rules.target_of(games.score_a, games.score_b)
        return log_paths(
            games.score_a, games.score_b, targets, self.rules.win_by_two, self.ending(games).head_start
        )

    def results(self, difference: Floats, values: Values, ending: Ending) -> Floats:
        # The underdog's small chance is the one that must keep its precision.
        ahead, (a, b) = difference > 0, ending.head_start
        given = np.where(ahead, b, a), np.where(ahead, a, b)
        upset = win_chance(expit(-np.abs(difference) * _rate(values)), ending, *given)
        return np.stack([np.where(ahead, 1 - upset, upset), 0 * upset, np.where(ahead, upset, 1 - upset)])

    def scores(self, difference: Floats, values: Values, ending: Ending) -> tuple[Integers, Integers, Floats]:
        target, (scored_a, scored_b) = int(ending.target), ending.score
        start = scored_a + int(ending.head_start[0]), scored_b + int(ending.head_start[1])
        low = np.arange((ending.cap or max(target, *start) + _DEUCE_ROUNDS) if ending.win_by_two else target)
        high = np.clip(low + 1 + ending.win_by_two, target, ending.cap)
        x, y = np.concatenate([high, low[::-1]]), np.concatenate([low, high[::-1]])
        reachable = (x >= start[0]) & (y >= start[1])
        x, y = x[reachable], y[reachable]
        to_a, to_b = (log_expit(sign * difference[:, None] * _rate(values)) for sign in (1, -1))
        weights = softmax(scored_a * to_a + scored_b * to_b)[:, 0]
        paths = log_paths(x, y, target, ending.win_by_two, start)
        chances = [
            weights @ np.exp(paths[some] + (x[some] - start[0]) * to_a + (y[some] - start[1]) * to_b)
            for some in np.array_split(np.arange(len(x)), 1 + len(x) // _SCORES_AT_ONCE)
        ]
        return x, y, np.concatenate(chances)

    def handicap(self, difference: Floats, values: Values, ending: Ending) -> int:
        underdog = -1 if difference.mean() > 0 else 1
        share = expit(underdog * difference * _rate(values))

        def excess(goals: int) -> float:
            return float(win_chance(share, ending, goals).mean()) - 0.5

        enough = min(bisect_left(range(int(ending.target)), 0.0, key=excess), int(ending.target) - 1)
        return underdog * min((max(enough - 1, 0), enough), key=lambda goals: abs(excess(goals)))

    def resolution(self, values: Values, ending: Ending) -> Any:
        return 0.9 / _rate(values) / np.sqrt(ending.target + 3)
