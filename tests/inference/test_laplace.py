"""The smoother against dense linear algebra."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import foosrank_pp as fr
from foosrank_pp.inference.laplace import laplace, skyline
from foosrank_pp.inference.laplace.newton import Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.learning.refining import refine
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.model.design import Design

DYNAMICS = {"dynamics": ("form", "growth")}


def estimated(log, dynamics=DYNAMICS["dynamics"], joint=True, **more):
    specification = fr.Model(period="week", dynamics=dynamics, **more).plan(log).specification
    return learn(log, specification, joint=joint)


def test_deviations_have_the_inverse_hessian_as_covariance():
    terms = {"name": "goals", "scoring": ("pace",), "skill_by": "pitch", "pairs": True}
    log = fr.simulate(players=5, games=40, days=40, doubles=0.5, seed=1, **terms, **DYNAMICS).games
    estimate = estimated(log, **terms)
    smoother = Smoother(Unknowns(Design(log, estimate.specification), ["growth"]), estimate.values)
    mode = smoother.mode()
    root = np.linalg.cholesky(smoother.times_hessian(mode, np.eye(smoother.size)))
    factorised = smoother.assembled(mode)
    assert factorised.sparse_factor is not None
    for at in (mode, factorised):
        standard = root.T @ smoother.deviations(at, 20_000, np.random.default_rng(0))
        np.testing.assert_allclose(np.cov(standard), np.eye(smoother.size), atol=0.05)


@pytest.mark.parametrize("prior_sd", [350, 5000])
@pytest.mark.parametrize("links", [0, 3])
def test_conjugate_gradients_draw_what_only_the_prior_holds(prior_sd, links):
    """Two busy clubs, which never or hardly meet: neither one's level is measured by its own games."""
    rng = np.random.default_rng(1)
    pairs = [rng.choice(4, 2, replace=False) + 4 * (game % 2) for game in range(3000)] + [(0, 4)] * links
    won, days = rng.integers(2, size=len(pairs)), np.sort(rng.integers(20, size=len(pairs)))
    frame = pd.DataFrame([[f"P{a}", f"P{b}"] for a, b in pairs], columns=["side_a", "side_b"])
    log = fr.read(frame.assign(date=np.datetime64("2025-01-01") + days, score_a=won, score_b=1 - won))
    specification = fr.Model("glicko", prior_sd, 3, side_effect=False).plan(log).specification
    specification = specification.without(specification.optional)
    smoother = Smoother(Unknowns(Design(log, specification)), specification.fixed)
    mode = smoother.mode()
    exact = np.diag(np.linalg.inv(smoother.hessian(mode.expansion).toarray())) ** 0.5
    assert smoother.deviations(mode, 4000, rng).std(axis=1) == pytest.approx(exact, rel=0.05)


@given(st.integers(0, 99), st.integers(3, 12))
def test_a_skyline_is_solved_and_inverted_like_a_dense_matrix(seed, size):
    rng, index = np.random.default_rng(seed), np.arange(size)
    shape = skyline.Skyline.of(rng.integers(index + 1))
    inside = (index >= shape.first[:, None]) & (index <= index[:, None])
    root = inside * rng.normal(size=(size, size)) + 4 * np.eye(size)
    matrix = root @ root.T
    skyline.factorise(shape, factor := matrix[inside])
    np.testing.assert_allclose(
        skyline.selected_inverse(shape, factor), np.linalg.inv(matrix)[inside], atol=1e-10
    )
    np.testing.assert_allclose(skyline.solve(shape, factor, matrix), np.eye(size), atol=1e-10)
    last = skyline.colour(*shape.trailing(factor, index[-3:]), np.eye(3))
    np.testing.assert_allclose(last @ last.T, np.linalg.inv(matrix)[-3:, -3:], atol=1e-10)


def test_few_exact_draws_give_the_same_sds_as_many(monkeypatch):
    log = fr.simulate(players=150, games=3000, days=100, seed=1, **DYNAMICS).games
    estimate = estimated(log)

    def relative_sds(budget):
        monkeypatch.setattr(laplace, "_PATH_BUDGET", budget)
        drawn = laplace.draw(log, estimate, 2000, np.random.default_rng(0))
        rating = drawn.current["rating"]
        return len(drawn.paths["skill"]), (rating - rating.mean(axis=1, keepdims=True)).std(axis=0)

    (few, cheap), (many, exact) = relative_sds(0), relative_sds(1e9)
    assert few < many / 10
    assert np.abs(cheap / exact - 1).max() < 0.15
    assert np.mean(cheap / exact) == pytest.approx(1, abs=0.02)


def test_refining_reaches_the_full_covariance_estimate():
    terms, more = ("form", "growth", "scoring_trend", "reversion"), {"name": "goals", "scoring": ("pace",)}
    league = fr.simulate(
        players=30, games=3000, days=900, seed=1, dynamics=terms, priors={"reversion": 1.0}, **more
    )
    joint, rough = (estimated(league.games, terms, joint, **more) for joint in (True, False))
    sds, truth = (
        np.sqrt(np.diag(joint.covariance)),
        [p.score(league.parameters[n]) for n, p in joint.specification.learned.items()],
    )
    assert np.abs((joint.scores - truth) / sds).max() < 3.5
    assert np.abs((refine(league.games, rough).scores - joint.scores) / sds).max() < 0.75


def test_a_tiny_drift_gives_the_static_ratings():
    moving, still = (
        fr.fit(fr.example(), engine="laplace", prior_sd=5000, drift=drift, seed=1).leaderboard()
        for drift in (1e-6, 0)
    )
    assert moving["relative"].to_numpy() == pytest.approx(still["relative"].to_numpy(), abs=1)
