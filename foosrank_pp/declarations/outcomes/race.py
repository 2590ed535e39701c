"""FoosRank: a race to k goals.

Each side scores as a Poisson process, and a lead of 455 points doubles the rate. Integrating over the
Erlang-distributed length of the game leaves a negative binomial: each goal is A's with chance
p = logistic(d ln 2 / 455), and the score x:y has probability (paths to it) × pˣ (1 - p)ʸ.
A game that was cut short is taken given its total of goals, and a head start is where the race begins.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pymc.distributions.dist_math import binomln
from scipy.special import expit

from foosrank_pp.declarations.data import Predictors, data
from foosrank_pp.declarations.ops import Symbolic
from foosrank_pp.declarations.outcomes.shapes import head_starts_of, observe_outcome, two_sided, with_scores
from foosrank_pp.declarations.quick import softplus
from foosrank_pp.records.logs import Log
from foosrank_pp.records.rules import UNFINISHED
from foosrank_pp.records.scale import DOUBLING_POINTS
from foosrank_pp.specs.design import Design
from foosrank_pp.specs.specification import Values
from foosrank_pp.support.arrays import Floats, Integers

_NO_CAP = 10**9


def _log_odds(difference: Any) -> Any:
    return difference * (np.log(2) / DOUBLING_POINTS)


def _logp(
    x: Symbolic,
    y: Symbolic,
    odds: Symbolic,
    target: Symbolic,
    margin: Symbolic,
    cap: Symbolic,
    total: Symbolic,
    start_a: Symbolic,
    start_b: Symbolic,
) -> Symbolic:
    high, low, gained_a, gained_b = pt.maximum(x, y), pt.minimum(x, y), x - start_a, y - start_b
    goals = gained_a + gained_b
    deuce = pt.eq(margin, 2) & (low >= target - 1)
    paths = pt.where(
        deuce,
        binomln(2 * target - 2 - start_a - start_b, target - 1 - start_a) + (low - target + 1) * np.log(2),
        binomln(goals - 1, pt.where(x > y, gained_b, gained_a)),
    )
    final = pt.eq(high, pt.clip(low + margin, target, cap)) & (high > low) & (deuce | (low < target))
    unfinished = pt.eq(target, UNFINISHED)
    possible = pt.where(unfinished, pt.eq(x + y, total), final) & (pt.minimum(gained_a, gained_b) >= 0)
    log_paths = pt.where(possible, pt.where(unfinished, binomln(goals, gained_a), paths), -np.inf)
    return log_paths + gained_a * odds - goals * softplus(odds)


def _draw(
    rng: np.random.Generator,
    odds: Floats,
    target: Integers,
    margin: Integers,
    cap: Integers,
    total: Integers,
    x: Integers,
    y: Integers,
) -> Integers:
    share = expit(odds)
    while True:
        high = np.maximum(x, y)
        won = (high >= target) & ((np.abs(x - y) >= margin) | (high == cap))
        playing = np.where(target == UNFINISHED, x + y < total, ~won)
        if not playing.any():
            return np.stack([x, y], axis=-1)
        to_a = rng.random(odds.shape) < share
        x, y = x + (playing & to_a), y + (playing & ~to_a)


def _endings(design: Design) -> dict[str, Integers]:
    games, rules, given = two_sided(design.log), design.specification.rules, head_starts_of(design)
    assert rules is not None
    return {
        "target": rules.target_of(games.score_a, games.score_b),
        "winning_margin": np.full(len(games), 1 + rules.win_by_two),
        "cap": np.full(len(games), rules.cap or _NO_CAP),
        "total_if_unfinished": (games.score_a + games.score_b).astype(int),
        "given_to_a": given[0],
        "given_to_b": given[1],
    }


def observe(design: Design, predictors: Predictors, parameters: Values) -> None:
    endings = [data(name, values, "game") for name, values in _endings(design).items()]
    observe_outcome(design, _logp, _draw, _log_odds(predictors.difference), *endings)


def simulate(design: Design, predictors: Predictors, values: Values, rng: np.random.Generator) -> Log:
    return with_scores(design.log, _draw(rng, _log_odds(predictors.difference), *_endings(design).values()))
