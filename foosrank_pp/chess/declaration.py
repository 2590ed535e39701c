"""Chess competence: a player picks each legal move with a probability proportional to a weight.

With values v in pawns, the loss d = v_max - v and σ(c) = 1 / (c - ½) - 2, the weights are

    gaussian         N(d; 0, σ(c)²) + 0.01       ½ < c < 1
    gaussian-paper   N(v; c·v_max, σ(c)²)        ½ < c < 1     Pedrosa (2024), as printed
    power            (min(d, 10) + 0.5)^-c       0 < c < 20    Di Fatta, Haworth and Regan (2009)

The parameter is *level*, the logit of c within its range. In the hierarchy each game has a level of its
own, normal about its group's, and the group's c is that of its median game.

    human            exp(Σ (aₖ + bₖ c) fₖ)       Elo = 1700 + 550 c

is a conditional logit (McFadden 1974) in features fₖ of the move. Its c is its own level. The coefficients,
the spread between games and the prior come from a rated pool. A player's level may follow a random walk.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

from foosrank_pp.chess.human.constants import UNIT
from foosrank_pp.chess.moves import (
    BLUNDER_DENSITY,
    DRIFT_PRIOR,
    POWER_LOSS_CAP,
    POWER_OFFSET,
    SPREAD_PRIOR_SD,
    Choices,
    MoveLikelihood,
)
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats


def option_data(choices: Choices) -> dict[str, Floats]:
    """What the likelihood knows of each option."""
    if choices.is_human:
        return {"base": choices.human.base, "slope": choices.human.slope}
    return {"values": choices.values}


def log_weights(data: Mapping[str, Symbolic], level: Symbolic, likelihood: MoveLikelihood) -> Symbolic:
    """The options lie along the last axis. Factors that all of them share are left out."""
    if likelihood == MoveLikelihood.human:
        return data["base"] + level * data["slope"]
    values = data["values"]
    best = values.max(axis=-1, keepdims=True)
    low, high = likelihood.bounds
    c = low + (high - low) / (1 + pt.exp(-level))
    if likelihood == MoveLikelihood.power:
        return -c * pt.log1p(pt.minimum(best - values, POWER_LOSS_CAP) / POWER_OFFSET)
    # This is σ(c), free of the cancellation that the printed form suffers near c = 1.
    sigma = 2 * pt.exp(-level)
    if likelihood == MoveLikelihood.gaussian_paper:
        return pt.sqr(values - c * best) * (-0.5 / sigma**2)
    bell = pt.exp(pt.sqr(best - values) * (-0.5 / sigma**2))
    return pt.log(bell + BLUNDER_DENSITY * np.sqrt(2 * np.pi) * sigma)


def move_logp(played: Symbolic, weights: Symbolic) -> Symbolic:
    """The normalised log probability of the played options, given log weights."""
    shifted = weights - weights.max(axis=-1, keepdims=True)
    chosen = pt.take_along_axis(shifted, played[..., None], axis=-1)[..., 0]
    return chosen - pt.log(pt.exp(shifted).sum(axis=-1))


def declare_priors(choices: Choices, hierarchical: bool) -> Any:
    """The model without its observations."""
    with pm.Model(coords={"group": choices.groups, "game": choices.performances}) as model:
        if choices.is_human:
            level = c = _human_level(choices)
        else:
            bounds = pm.Data("c_bounds", np.array(choices.likelihood.bounds))
            # A standard logistic level is the paper's uniform prior on c.
            level = pm.Logistic("level", 0, 1, dims="group")
            c = bounds[0] + (bounds[1] - bounds[0]) * pt.sigmoid(level)
        pm.Deterministic("c", c, dims="group")
        if hierarchical:
            group = pm.Data("game_group", choices.group_of_performance, dims="game")
            if choices.is_human:
                spread = pm.Data("spread", choices.human.constants.spread)
            else:
                spread = pm.HalfNormal("spread", SPREAD_PRIOR_SD)
            pm.Normal("game_level", level[group], spread, dims="game")
    return model


def _human_level(choices: Choices) -> Symbolic:
    pool, walk = choices.human.constants, choices.walk
    mean, sd = pm.Data("pool_mean", pool.level_mean), pm.Data("pool_sd", pool.level_sd)
    if walk is None:
        return pm.Normal("level", mean, sd, dims="group")
    first = pm.Normal("first_level", mean, sd)
    if walk.drift is None:
        drift = pm.LogNormal("drift", np.log(DRIFT_PRIOR[0]), DRIFT_PRIOR[1])
    else:
        drift = pm.Data("drift", float(walk.drift))
    gaps = pm.Data("gap_days", np.array(walk.gaps, float), dims="gap")
    changes = drift / UNIT * pt.sqrt(gaps) * pm.Normal("step", dims="gap")
    return pm.Deterministic("level", first + pt.concatenate([[0.0], pt.cumsum(changes)]), dims="group")


def declare(choices: Choices, hierarchical: bool) -> Any:
    """The whole `pm.Model`, whose observed variable is `move`."""
    sizes = np.diff(choices.starts)
    is_legal = np.arange(sizes.max()) < sizes[:, None]

    def padded(options: Floats) -> Floats:
        rows = np.full(is_legal.shape, options.min(), float)
        rows[is_legal] = options
        return rows

    with declare_priors(choices, hierarchical) as model:
        owner = choices.performance_of_position if hierarchical else choices.group_of_position
        level = model["game_level" if hierarchical else "level"][pm.Data("owner", owner, dims="position")]
        data = {name: pm.Data(name, padded(each)) for name, each in option_data(choices).items()}
        weights = log_weights(data, level[:, None], choices.likelihood)
        pm.CustomDist(
            "move",
            pt.where(pm.Data("is_legal", is_legal), weights, -np.inf),
            logp=move_logp,
            dist=lambda weights, size: pm.Categorical.dist(logit_p=weights, size=size),
            signature="(n)->()",
            dtype="int64",
            observed=pm.Data("played", choices.played, dims="position"),
            dims="position",
        )
    return model
