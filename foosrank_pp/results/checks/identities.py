"""Hold MCMC draws to Stein's identities, which the true posterior obeys exactly, whatever its shape.

For any direction v, the slope u = v·∇ ln p has mean 0, and its covariance with a rating r is −v·∇r. The slope
comes from the reference, which shares no arithmetic with the declaration. Along v = H⁻¹∇r it is about r's
distance from its mean, so the two identities give a reference mean and sd. The slope in each parameter has
mean 0 as well, which tests its prior.
"""

import numpy as np
import pandas as pd

from foosrank_pp.inference.gradient import gradient
from foosrank_pp.inference.laplace.newton import Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.work import arranged
from foosrank_pp.model.design import Design
from foosrank_pp.results.checks import comparing
from foosrank_pp.results.checks.comparing import Agreement, Gaps, Tolerance, standard_errors
from foosrank_pp.results.checks.verdict import Check, at_most
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import Floats, Integers

_PRIOR_TOLERANCE = 0.25
# In unknowns and rows: all draws together, and all directions together.
_DRAW_BUDGET, _DIRECTION_BUDGET = 2e7, 3e6
_FEWEST_DRAWS, _FEWEST_PLAYERS, _AT_ONCE = 400, 32, 16


def _players(fit: Fit, count: int) -> Integers:
    """The best and the busiest, by turns."""
    orders = np.argsort(-fit.draws("rating").mean(axis=0)), np.argsort(-fit.games.games_played, kind="stable")
    return np.sort(pd.unique(np.column_stack(orders).ravel())[:count])


def _directions(fit: Fit, unknowns: Unknowns, players: Integers) -> tuple[Floats, Floats, Floats]:
    """For each player v and v·∇r; for each parameter, how the nodes follow it if it is an effect."""
    specification, current = fit.specification, unknowns.design.skill.current
    medians = {name: float(np.median(fit.draws(name))) for name in specification.learned}
    smoother = Smoother(unknowns, specification.fixed | medians)
    at, ratings = smoother.mode(), np.zeros((unknowns.size, len(players)))
    for chain, index in zip(unknowns.design.chains, unknowns.index, strict=True):
        if chain.term.predictor == "skill":
            ratings[index[current]] = np.equal.outer(np.arange(len(current)), players) - 1 / len(current)
    pushes = np.zeros((unknowns.size, len(specification.learned)))
    for number, (name, prior) in enumerate(specification.learned.items()):
        if (column := unknowns.predictors.column_of.get(name)) is not None and prior.is_normal:
            pushes[:, number] = -prior.width * (unknowns.transposed @ (at.expansion.curvature @ column))
    columns = np.hstack([ratings, pushes])
    batches = np.hsplit(columns, range(_AT_ONCE, columns.shape[1], _AT_ONCE))
    solved = np.hstack([smoother.solve(at, batch, 0.001) for batch in batches])
    directions, following = np.hsplit(solved, [len(players)])
    return directions, (ratings * directions).sum(axis=0), following


def _prior_check(fit: Fit, centred: Floats, non_centred: Floats, chains: int, remedy: str) -> Check:
    # The two slopes differ by a term of mean 0, so the steadiest blend of them will do.
    apart = centred - non_centred
    apart_from_mean = apart - apart.mean(axis=0)
    blend = (apart_from_mean * non_centred).sum(axis=0) / np.maximum((apart_from_mean**2).sum(axis=0), 1e-12)
    slopes = non_centred - apart * blend
    shifts = np.abs(slopes.mean(axis=0))
    limits = _PRIOR_TOLERANCE + comparing.errors_allowed(len(shifts)) * standard_errors(slopes, chains)
    at = int(np.argmax(shifts / limits))
    name, prior = list(fit.specification.learned.items())[at]
    good = "Every learned parameter was drawn under its stated prior, as far as these draws can show."
    bad = f"The draws of {name} are those of a prior {shifts[at]:.1f} sd from the stated {prior}. {remedy}"
    return at_most("reference_priors", float(shifts[at]), float(limits[at]), good, bad)


def by_identities(fit: Fit, tolerance: Tolerance) -> Agreement:
    unknowns = Unknowns(Design(arranged(fit.games, fit.specification), fit.specification))
    cost, all_chains = unknowns.size + unknowns.matrix.shape[0], fit.chains
    players = _players(fit, max(_FEWEST_PLAYERS, int(_DIRECTION_BUDGET / cost)))
    directions, variances, following = _directions(fit, unknowns, players)
    whole = fit.whole_draws(
        fit.evenly(max(_FEWEST_DRAWS, int(_DRAW_BUDGET / cost)) // all_chains * all_chains)
    )
    count = len(whole["skill"])
    chains = all_chains if count % all_chains == 0 else 1
    slopes, by_parameter = np.empty((count, len(players))), np.empty((2, count, following.shape[1]))
    for draw in range(count):
        found = gradient(unknowns, {name: values[draw].astype(float) for name, values in whole.items()})
        slopes[draw] = found.nodes @ directions
        by_parameter[:, draw] = np.array([found.centred, found.non_centred]) + found.nodes @ following

    shown, paired = (
        (ratings - ratings.mean(axis=1, keepdims=True, dtype=float))[:, players]
        for ratings in (fit.draws("rating"), whole["skill"][:, unknowns.design.skill.current])
    )
    squares, paired_squares = ((ratings - ratings.mean(axis=0)) ** 2 for ratings in (shown, paired))
    products = -slopes * (paired - paired.mean(axis=0)) / variances
    ratios = np.maximum(products.mean(axis=0), 1e-6)
    reference, reference_sd = (paired + slopes).mean(axis=0), np.sqrt(paired_squares.mean(axis=0) / ratios)

    def errors(of_shown: Floats, of_reference: Floats) -> Floats:
        # Laplace's draws are independent, but come in mirrored pairs.
        shown_in, reference_in, doubling = (0, 0, np.sqrt(2)) if fit.approximate else (all_chains, chains, 1)
        both = standard_errors(of_shown, shown_in), standard_errors(of_reference, reference_in)
        return np.asarray(doubling * np.hypot(*both))

    # What each draw adds to the two log sds.
    influences = (
        squares / squares.mean(axis=0) / 2,
        (paired_squares / paired_squares.mean(axis=0) - products / np.maximum(ratios, 0.5)) / 2,
    )
    gaps = Gaps(
        (shown.mean(axis=0) - reference) / shown.std(axis=0),
        errors(shown, paired + slopes) / shown.std(axis=0),
        np.log(shown.std(axis=0) / reference_sd),
        errors(*influences),
        float(errors(*(influence.mean(axis=1, keepdims=True) for influence in influences))[0]),
    )
    names = [fit.games.players[player] for player in players]
    checks = comparing.verdicts(names, len(fit.games.players), gaps, tolerance)
    if fit.specification.learned and not fit.approximate:
        checks.append(_prior_check(fit, by_parameter[0], by_parameter[1], chains, tolerance.remedy))
    return Agreement(False, comparing.by_player(names, shown, reference, reference_sd, gaps), checks)
