"""The declaration, its table and the grid, each against formulas written out here."""

from dataclasses import replace

import numpy as np
import pymc as pm
import pytensor
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytensor.compile.mode import Mode
from scipy.integrate import quad
from scipy.optimize import check_grad
from scipy.special import digamma, expit, polygamma, softmax
from scipy.stats import halfnorm, logistic, norm

from foosrank_pp import competence
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.moves import BY_VALUE_ALONE, MoveLikelihood
from foosrank_pp.chess.posterior.table import tabulate
from foosrank_pp.chess.posterior.target import competence_target
from foosrank_pp.chess.reference.grid import log_likelihoods, log_probabilities
from foosrank_pp.chess.reference.hierarchy import grid_posteriors
from foosrank_pp.chess.weighing import weigh

UNCOMPILED = Mode("py", None)
each_likelihood = pytest.mark.parametrize("likelihood", BY_VALUE_ALONE)
positions = st.lists(st.integers(-10_000, 10_000) | st.integers(-300, 300), min_size=2, max_size=12).map(
    lambda centipawns: np.array(centipawns) / 100
)
quick = settings(max_examples=30, deadline=None, derandomize=True)


def c_at(level, likelihood):
    return 20 * expit(level) if likelihood == "power" else 0.5 + expit(level) / 2


def log_chance(moves, c, likelihood, chances):
    options = np.split(moves.values, moves.starts[1:-1])
    return sum(
        np.log(chances(v, c, likelihood)[k]) for v, k in zip(options, moves.positions["played"], strict=True)
    )


@pytest.fixture(scope="module")
def reference(make_moves):
    any_choices = Grouping().arrange(make_moves([np.zeros(2)], [0]))

    def of(values, level, likelihood):
        """The same position once for each option, with that option played."""
        each = np.arange(count := len(values))
        positions = {"values": np.tile(values, count), "starts": count * np.arange(count + 1), "played": each}
        choices = replace(any_choices, likelihood=likelihood, **positions)
        ((_, logs),) = log_probabilities(choices, np.array([level]), each)
        return np.exp(logs[0])

    return of


@each_likelihood
@quick
@given(values=positions, level=st.floats(-8, 5))
def test_the_reference_follows_the_formulas(reference, chances, likelihood, values, level):
    expected = chances(values, c_at(level, likelihood), likelihood)
    assert reference(values, level, likelihood) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("likelihood", [MoveLikelihood.gaussian, MoveLikelihood.power])
@quick
@given(values=positions, level=st.floats(-8, 8))
def test_the_papers_axioms_hold(reference, likelihood, values, level):
    assert np.all(np.diff(reference(np.sort(values), level, likelihood)) >= -1e-12)
    assert reference(values, -25, likelihood) == pytest.approx(1 / len(values), abs=1e-6)


def test_the_repaired_gaussian_tends_to_perfect_play(reference):
    assert reference(np.array([1.0, 0.99, -5]), 15, MoveLikelihood.gaussian)[0] == pytest.approx(1)


def test_the_printed_gaussian_prefers_a_worse_move(reference):
    # At c = 0.75, σ is 2 and the mean is 3.
    expected = softmax([-1 / 8, 0])
    assert reference(np.array([4.0, 3.0]), 0, MoveLikelihood.gaussian_paper) == pytest.approx(expected)


@each_likelihood
@pytensor.config.change_flags(mode="FAST_COMPILE")
def test_the_declaration_is_normalised_and_can_be_drawn_from(make_moves, chances, likelihood):
    options = [np.array([0.5, 0.1, -2.0])] * 3 + [np.array([3.0, -1.0, 2.5, 2.9, 0])]
    model = competence.build(make_moves(options, [0, 1, 2, 3]), "all", likelihood, hierarchical=False)
    assert not model.potentials
    expected = [chances(values, c_at(-1, likelihood), likelihood) for values in options[2:]]
    (logs,) = model.compile_logp(model["move"], sum=False, mode=UNCOMPILED)({"level": np.array([-1.0])})
    assert np.exp(logs) == pytest.approx([*expected[0], expected[1][3]])
    fixed = pm.do(model, {"level": np.array([-1.0])})
    drawn = pm.draw(fixed["move"], 500, random_seed=1, mode=UNCOMPILED)[:, :3].ravel()
    assert np.bincount(drawn, minlength=3) / 1500 == pytest.approx(expected[0], abs=4 * 0.5 / 1500**0.5)


@each_likelihood
def test_the_table_matches_the_reference_on_engine_games(example, likelihood):
    choices = weigh(example.take(np.arange(400)), likelihood=likelihood)
    levels, owner = np.random.default_rng(0).uniform(-12, 9, 60), choices.performance_of_position
    exact = log_likelihoods(choices, levels, owner)
    # An error of 0.001 in a game's log likelihood is a tenth of a percent of its density.
    assert tabulate(choices, owner).at(levels) == pytest.approx(exact, abs=1e-3, rel=1e-4)


def test_the_sampler_sees_the_declared_posterior(simulate):
    moves = simulate([0.85, 0.9, 0.95], "gaussian", seed=1)
    target = competence_target(weigh(moves, likelihood="gaussian"), hierarchical=True)
    declared = competence.build(moves, "all").compile_logp(mode=UNCOMPILED)

    def point(position):
        named = target.variables(position)
        return np.r_[named["level"], np.log(named["spread"]), named["game_level"]]

    for position in map(target.start, map(np.random.default_rng, range(3))):
        at = point(position)
        jacobian = [(point(position + step) - at) / 1e-7 for step in 1e-7 * np.eye(target.size)]
        expected = declared({"level": at[:1], "spread_log__": at[1], "game_level": at[2:]})
        expected += np.linalg.slogdet(jacobian)[1]
        assert target.logp_and_gradient(position)[0] == pytest.approx(expected, abs=1e-3)
        logp, gradient = (lambda x, part=part: target.logp_and_gradient(x)[part] for part in (0, 1))
        assert check_grad(logp, gradient, position) < 1e-4


@each_likelihood
def test_the_grid_matches_quadrature_in_c(simulate, chances, likelihood):
    moves = simulate([2 if likelihood == "power" else 0.8], likelihood, seed=2, moves=6)
    low, high = likelihood.bounds

    def moment(order):
        def density(c):
            with np.errstate(divide="ignore"):
                return c**order * np.exp(log_chance(moves, c, likelihood, chances))

        return quad(density, low, high, epsabs=0, epsrel=1e-5)[0]

    c, masses = competence.grid_posterior(moves, likelihood)
    assert [masses @ c, masses @ c**2] == pytest.approx(
        [moment(1) / moment(0), moment(2) / moment(0)], rel=1e-3
    )


def test_the_grid_resolves_a_narrow_posterior(make_moves):
    # Two moves whose weights are 1 : 3^-c, so the chance of the worse is Beta(1000, 9000) a posteriori.
    moves = make_moves([np.array([0.0, -1.0])] * 10_000, [1] * 1000 + [0] * 9000)
    c, masses = competence.grid_posterior(moves, "power")
    assert masses @ c == pytest.approx((digamma(9000) - digamma(1000)) / np.log(3), abs=1e-6)
    assert masses @ (c - masses @ c) ** 2 == pytest.approx(
        polygamma(1, [9000, 1000]).sum() / np.log(3) ** 2, 1e-4
    )


def test_the_hierarchical_grid_matches_importance_sampling(make_moves):
    worse, rng, count = np.array([1, 4, 6]), np.random.default_rng(3), 400_000
    played = (np.arange(12) < worse[:, None]).ravel().astype(int)
    moves = make_moves([np.array([0.0, -1.0])] * 36, played, np.repeat([0, 1, 2], 12))
    level, spread = logistic.rvs(size=count, random_state=rng), halfnorm.rvs(size=count, random_state=rng)
    odds = 3.0 ** -c_at(norm.rvs(level[:, None], spread[:, None], (count, 3), random_state=rng), "power")
    weights = softmax(np.sum(worse * np.log(odds) - 12 * np.log1p(odds), axis=1))
    (group,), between = grid_posteriors(weigh(moves, likelihood="power"), hierarchical=True)
    for grid, draws in ((group, level), (between, spread)):
        error = np.sqrt(weights**2 @ (draws - weights @ draws) ** 2)
        assert grid.mean == pytest.approx(weights @ draws, abs=4 * error)
