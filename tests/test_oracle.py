"""Every case of a file of reference values, run through the kernels that rate real logs.

FOOSRANK_ORACLE names another file of the same form.
"""

import json
import math
import os
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from foosrank_pp.games.rules import UNFINISHED
from foosrank_pp.inference import plackett_luce
from foosrank_pp.inference.classical import elo, fft, glicko
from foosrank_pp.inference.classical.fixtures import Fixtures
from foosrank_pp.inference.classical.methods import Tuning, trueskill_noise
from foosrank_pp.inference.classical.trueskill import run_trueskill
from foosrank_pp.inference.online.kalman import Inputs, Pool, State, run_games
from foosrank_pp.inference.online.schedule import Timetable, Trace
from foosrank_pp.model.outcomes import quadrature, race
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.support.arrays import starts_from_sizes

ORACLE = Path(os.environ.get("FOOSRANK_ORACLE") or Path(__file__).parent / "data" / "oracle.json")
CASES = json.loads(ORACLE.read_text(encoding="utf-8"))["cases"]
UPDATES = [case for case in CASES if case["kind"] == "foosrank_update"]
TOLERANCE, GRID_TOLERANCE = 1e-6, 1e-4


def leaves(tree, path=""):
    if not isinstance(tree, dict | list | tuple | np.ndarray):
        return {path: float(tree)}
    branches = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {name: leaf for key, branch in branches for name, leaf in leaves(branch, f"{path}/{key}").items()}


def assert_meets(found, expected, tolerance):
    found, expected = leaves(found), leaves(expected)
    assert expected
    assert {name: found.get(name) for name in expected} == pytest.approx(expected, abs=tolerance, rel=0)


def fixtures(members, weights, x, y=0.0):
    """One day of games, each a row of members with a row of weights."""
    count = len(members)
    return Fixtures(
        np.array([0, count]),
        starts_from_sizes(np.array([len(row) for row in members], np.int64)),
        np.array(members, np.int64).ravel(),
        np.array(weights, float).ravel(),
        *(np.full(count, value, float) for value in (0.0, x, y)),
    )


def blank_trace(games, appearances, players):
    return Trace(np.zeros(games), np.zeros((5, games)), *np.zeros((2, appearances + players)))


def priors(given):
    return [[(player["mu"], player["sigma"]) for player in given[side]] for side in ("side_a", "side_b")]


def averaging(given):
    a, b = len(given["side_a"]), len(given["side_b"])
    return np.repeat([1 / a, -1 / b], [a, b])


def by_side(given, means, sds):
    players = [{"mu": mu, "sigma": sigma} for mu, sigma in zip(means, sds, strict=True)]
    return {"side_a": players[: len(given["side_a"])], "side_b": players[len(given["side_a"]) :]}


def one_game(given, outcome, *arguments, weights=None, added_variance=0.0):
    """The update by both filters: the ratings from the independent one, the covariance from the joint."""
    means, sds = np.concatenate(priors(given), dtype=float).T
    count, weights = len(means), averaging(given) if weights is None else weights
    each, ends, one = np.arange(count), np.arange(count + 1), np.array([0, count])
    layout = Timetable(
        np.array([0, 1]), one, each, weights, 0 * each, each, 0 * each - 1, each, ends, ends, one, each, 1
    )
    row = np.array([[1.0, 1.0, 0.0, 0.0, *arguments, 0.0, 0.0]])
    inputs = Inputs(np.ones(count), sds**2 + added_variance, np.zeros((2, 1)), row, quadrature.EXACT, row[:0])
    trace, joint_trace = blank_trace(1, count, 0), blank_trace(1, count, 0)
    for pool, filled in ((0, trace), (count, joint_trace)):
        state = State.of(layout, pool)
        state.mean[:count] = means
        run_games(OUTCOMES[outcome].evidence, layout, inputs, state, Pool.of(pool, 0 * each - 1), filled)
    assert leaves(joint_trace) == pytest.approx(leaves(trace), rel=1e-9, abs=1e-9)
    return by_side(given, trace.mean, np.sqrt(trace.variance)) | {
        "log_evidence": trace.log_evidence[0],
        "covariance_a0_b0": state.pooled[0, len(given["side_a"])],
    }


def log_paths(score, k, rule):
    target = {"race": k, "win_by_two": k, "fixed_total": UNFINISHED}[rule]
    return float(race.log_paths(*score, target, rule == "win_by_two"))


def foosrank_update(given):
    found = one_game(given, "race", *given["score"], given["doubling_constant"])
    found["log_evidence"] += log_paths(given["score"], given["k"], given["rule"])
    return found


def foosrank_known_opponents(given):
    mean, variance = given["player"]["mu"], given["player"]["sigma"] ** 2
    games, doubling = given["games"], float(given["doubling_constant"])

    def all_games(skill, *_):
        each = [
            race.log_likelihood(float(skill - game["opponent_rating"]), *map(float, game["score"]), doubling)
            for game in games
        ]
        return np.sum(each, axis=0)

    sharpness = (math.log(2) / doubling) ** 2 * (sum(sum(game["score"]) for game in games) + 8) / 4
    # Uncompiled, the integrator takes any function.
    with mock.patch.object(quadrature, "posterior_mode", quadrature.posterior_mode.py_func):
        value, slope, curvature = quadrature.integrate.py_func(
            all_games, sharpness, mean, variance, 0, 0, 0, 1.0, quadrature.EXACT
        )
    return {
        "mu": mean + variance * slope,
        "sigma": math.sqrt(variance - variance**2 * curvature),
        "log_evidence": value + sum(log_paths(game["score"], given["k"], "race") for game in games),
    }


def foosrank_win_probability(given):
    (means, sds), weights = np.concatenate(priors(given)).T, averaging(given)
    lead, variance = np.array([weights @ means]), np.array([weights**2 @ sds**2])
    ending = Ending(given["k"], {"race": False, "win_by_two": True}[given["rule"]], given["cap"])
    game = ({"doubling": given["doubling_constant"]}, ending)
    return {
        "p_a_wins_at_prior_means": OUTCOMES["race"].results(lead, *game)[0, 0],
        "p_a_wins_predictive": OUTCOMES["race"].forecast(lead, variance, *game)[0, 0],
    }


def foosrank_calibration(given):
    by_two = {"race": False, "win_by_two": True}[given["rule"]]
    return {"doubling_constants": [race.doubling_constant(k, win_by_two=by_two) for k in given["k_values"]]}


def thurstone_update(given):
    return one_game(given, "probit", 1 if given["a_wins"] else -1, given["beta_difference"], 0)


def bradley_terry_update(given):
    return one_game(given, "logistic", 1 if given["a_wins"] else -1, 0)


def trueskill_update(given):
    signs, tuning = np.sign(averaging(given)), Tuning(beta=given["beta_player"])
    noise, margin = trueskill_noise(np.array(len(signs)), tuning, given["draw_probability"])
    result = {"a_wins": 1, "draw": 0, "b_wins": -1}[given["outcome"]]
    found = one_game(
        given, "probit", result, noise, margin, weights=signs, added_variance=float(given["tau"]) ** 2
    )
    means, sds = np.concatenate(priors(given), dtype=float).T.copy()
    game, variances = fixtures([range(len(signs))], signs, result, noise), sds**2
    run_trueskill(
        game,
        np.array([margin]),
        float(given["tau"]),
        means,
        variances,
        blank_trace(1, len(means), len(means)),
    )
    return found | by_side(given, means, np.sqrt(variances)) | {"draw_margin": margin}


def three_outcome_probabilities(given):
    lead, margin = float(given["rating_difference"]), given["ordered_logit_margin"]
    davidson = OUTCOMES["davidson"].results(np.array(lead), {"draw_weight": given["davidson_nu"]}, Ending())
    # No model uses the other two, which are built on Elo's curve.
    win, loss, even = (elo.expected_score(at) for at in (lead - margin, -lead - margin, lead))
    return {
        "davidson_win_draw_loss": davidson,
        "ordered_logit_win_draw_loss": [win, 1 - win - loss, loss],
        "glicko_kernel_sum_over_three_outcomes": sum(even**s * (1 - even) ** (1 - s) for s in (0, 0.5, 1)),
    }


def rating_period(given, volatility, waited, tau, stretch=1.0):
    """The player's mean, sd and volatility. Points are multiplied by `stretch` on the way in."""
    games = given["games"]
    players = [(given["player"]["mu"], given["player"]["sigma"])]
    players += [(game["opponent_mu"], game["opponent_sigma"]) for game in games]
    state = np.array([(stretch * mu, (stretch * sigma) ** 2, volatility) for mu, sigma in players])
    pairs = [(0, 1 + game) for game in range(len(games))]
    period = fixtures(pairs, [(1, -1)] * len(games), [game["score"] for game in games])
    waits = np.zeros(2 * len(games) + len(players))
    waits[0] = waited
    trace = blank_trace(len(games), 2 * len(games), len(players))
    glicko.run_glicko(period, waits, glicko.Constants(math.inf, float(tau)), state, trace)
    return {
        "mu": state[0, 0] / stretch,
        "sigma": math.sqrt(state[0, 1]) / stretch,
        "volatility": state[0, 2] * elo.Q,
    }


def glicko_period(given):
    return rating_period(given, given["nu"], given["elapsed"], 0)


def glicko2_period(given):
    return rating_period(given, given["volatility"] / elo.Q, 1, given["tau"], 1 / (elo.Q * given["scale"]))


def elo_sequence(given):
    rating, games = np.array(given["ratings"], float), given["games_i_j_score_of_i"]
    elo.run_elo(
        fixtures([game[:2] for game in games], [(1, -1)] * len(games), [game[2] for game in games]),
        float(given["kappa"]),
        float(given["decay"]),
        {"global": False, "per_player": True}[given["clock"]],
        rating,
        np.ones(len(rating)),
        blank_trace(len(games), 2 * len(games), len(rating)),
    )
    return {"ratings": rating}


def poker_elo(given):
    before, places = np.array(given["ratings"], float), np.array(given["places"], float)
    size, found = len(before), {}
    for rule, pairwise in (("average_opponent", False), ("pairwise", True)):
        found["scores"], expected = elo.table_scores(before, places, pairwise)
        after, table = before.copy(), (np.array([0, size]), np.arange(size + 1), np.arange(size), places)
        trace = blank_trace(1, size, size)
        elo.run_poker_elo(*table, float(given["k_factor"]), pairwise, after, np.ones(size), trace)
        found[rule] = {"expected_scores": expected, "ratings": after, "total_change": (after - before).sum()}
    return found


def finishing_order(given):
    order, groups = plackett_luce.finishing_order(np.array(given["places"], float))
    return {"log_likelihood": plackett_luce.derivatives(np.array(given["ratings"], float)[order], groups)[0]}


KINDS = {
    solver.__name__: solver
    for solver in (
        foosrank_update,
        foosrank_known_opponents,
        foosrank_win_probability,
        foosrank_calibration,
        thurstone_update,
        bradley_terry_update,
        trueskill_update,
        three_outcome_probabilities,
        glicko_period,
        glicko2_period,
        elo_sequence,
        poker_elo,
    )
} | {"plackett_luce": finishing_order}


def by_densities(given, method):
    found = method(*priors(given), tuple(given["score"]), doubling=given["doubling_constant"])
    sds, prior_sds = np.array([density.sd for density in found]), np.concatenate(priors(given))[:, 1]
    # A game takes a rank-one matrix from the covariance, so the variances lost give the rest of it.
    lost = np.abs(prior_sds**2 - sds**2)
    return by_side(given, [density.mean for density in found], sds) | {
        "log_evidence": found[0].log_evidence + log_paths(given["score"], given["k"], given["rule"]),
        "covariance_a0_b0": math.sqrt(lost[0] * lost[len(given["side_a"])]),
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    assert case["kind"] in KINDS, f"unknown kind of case: {case['kind']}"
    assert_meets(KINDS[case["kind"]](case["inputs"]), case["expected"], case.get("tolerance", TOLERANCE))


@pytest.mark.parametrize("method", [fft.fft_densities, fft.grid_densities])
@pytest.mark.parametrize("case", UPDATES, ids=lambda case: case["id"])
def test_update_by_whole_densities(case, method):
    assert_meets(by_densities(case["inputs"], method), case["expected"], GRID_TOLERANCE)
