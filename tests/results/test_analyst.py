"""A user's own PyMC, and the ArviZ tree."""

import pydoc

import arviz as az
import numpy as np
import pymc as pm
import pytest

import foosrank_pp as fr
from foosrank_pp.results.checks.sensitivity import prior_sensitivity
from tests.pointwise import log_likelihood


def rest_days(games):
    return pm.Normal("per_day", 0, 150) * (games["rest_a"] - games["rest_b"]).to_numpy()


REST = fr.OwnTerm("rest", rest_days, columns="rest")
SETTINGS = {"model": "glicko", "drift": 0, "seed": 1, "chains": 2, "cores": 1}


@pytest.fixture(scope="module")
def games():
    return fr.simulate("glicko", players=8, games=400, drift=0, effect="rest", seed=1).games


@pytest.fixture(scope="module")
def own(games):
    return fr.fit(games, own_terms=REST, **SETTINGS)


def test_an_own_term_gives_what_the_same_built_in_term_does(games, own):
    built_in = fr.fit(games, effect="rest", priors={"rest": "Normal(0, 150)"}, engine="laplace", **SETTINGS)
    ours, theirs = own.draws("per_day"), built_in.draws("rest")
    assert (ours.mean(), ours.std()) == pytest.approx((theirs.mean(), theirs.std()), abs=theirs.std() / 5)
    asked = {"side_a": "Arlo", "side_b": "Bina", "given": {"rest": (2, -1)}}
    assert own.predict(**asked).p_a == pytest.approx(built_in.predict(**asked).p_a, abs=0.015)
    assert log_likelihood(own, 100).sum("game").mean() == pytest.approx(
        log_likelihood(built_in, 100).sum("game").mean(), abs=1.5
    )
    assert own.parameters().loc["per_day", "mean"] == pytest.approx(ours.mean())


def test_it_is_reported_as_unchecked(own):
    (reference,) = [check for check in fr.check(own) if check.name.startswith("reference")]
    assert (reference.ok, reference.advice, "unchecked" in reference.message) == (False, True, True)


def test_it_is_saved_without_its_code(own, tmp_path):
    own.save(tmp_path / "fit.nc")
    loaded, asked = (
        fr.load(tmp_path / "fit.nc"),
        {"side_a": "Arlo", "side_b": "Bina", "given": {"rest": (2, -1)}},
    )
    assert loaded.leaderboard().equals(own.leaderboard())
    assert loaded.history().equals(own.history())
    assert fr.passed(fr.check(loaded))
    with pytest.raises(fr.InputError, match="your own term 'rest'"):
        loaded.predict(**asked)
    assert fr.load(tmp_path / "fit.nc", own_terms=REST).predict(**asked).p_a == own.predict(**asked).p_a


@pytest.mark.study
def test_a_further_observation_is_sampled(games):
    def coach(model):
        pm.Normal("coach", model["rating"][0] - model["rating"][1], 5, observed=777)

    fit = fr.fit(games, extend=coach, **SETTINGS)
    assert fit.draws("rating")[:, :2].mean(axis=0) @ [1, -1] == pytest.approx(777, abs=15)
    assert 0.9 < fit.predict("Arlo", "Bina").p_a < 1


@pytest.mark.parametrize(
    "work", [fr.rate, fr.backtest, lambda *given, **more: fr.fit(*given, engine="laplace", **more)]
)
def test_what_cannot_use_it_says_so(games, work):
    with pytest.raises(fr.InputError, match="no twin of an OwnTerm"):
        work(games, own_terms=REST)


@pytest.fixture(scope="module")
def tree(league_fit):
    return league_fit.to_arviz(draws=200)


def test_arviz_works_on_the_tree(league_fit, tree):
    assert {"observed_data", "posterior_predictive", "prior", "prior_predictive", "log_prior"} < set(
        tree.children
    )
    assert az.plot_ppc_dist(tree, num_samples=5, backend="matplotlib") is not None
    assert az.loo_pit(tree, var_names="outcome")["outcome"].mean() == pytest.approx(0.5, abs=0.08)
    assert set(az.psense_summary(tree, var_names=["spread", "drift"]).index) == {"spread", "drift"}
    _, found = az.diagnose(
        league_fit.idata, var_names=["rating"], show_diagnostics=False, return_diagnostics=True
    )
    assert found["treedepth"]["n_max"] == 0
    assert tree["prior"]["spread"].median() == pytest.approx(300, rel=0.25)


def test_prior_sensitivity_is_arvizs(league_fit):
    names = list(league_fit.specification.learned)
    theirs = az.psense(league_fit.to_arviz("log_prior", draws=None), var_names=names)
    ours = next(check for check in prior_sensitivity(league_fit) if check.name == "prior_settings")
    assert ours.figure == pytest.approx(max(float(theirs[name]) for name in names), rel=0.01)


def test_skill_is_selected_by_player_and_date(league_fit):
    history, arlo = league_fit.history("Arlo"), league_fit.skill().sel(player="Arlo")
    assert arlo.mean(("chain", "draw")).to_numpy() == pytest.approx(history["rating"], abs=0.01)
    assert arlo.sel(date=history["date"][3]).mean() == pytest.approx(history["rating"][3], abs=0.01)
    assert np.abs(league_fit.idata["posterior"]["relative"].mean("player")).max() < 0.01


def test_replays_from_a_laplace_fit_come_from_its_posterior(games):
    fit = fr.fit(games, engine="laplace", draws=40, seed=1, period="month")
    with fit.build():
        replays = pm.sample_posterior_predictive(
            fit.idata, progressbar=False, compile_kwargs={"mode": "FAST_COMPILE"}, random_seed=1
        )
    for tree in (replays, fit.to_arviz("posterior_predictive")):
        assert (tree["posterior_predictive"]["outcome"].to_numpy() == games.result).mean() > 0.6


def test_fits_and_models_are_compared(league_fit):
    static = fr.fit(league_fit.games, "glicko", drift=0, engine="laplace", seed=1)
    found = fr.compare([league_fit, static])
    assert (set(found.table["model"]), found.observation) == ({"foosrank", "glicko"}, "result")
    assert "<table" in found._repr_html_()
    with pytest.raises(fr.InputError, match="same games"):
        fr.compare([league_fit, fr.fit(league_fit.games.select(np.arange(50)), engine="laplace", draws=20)])


def test_settings_show_in_help_and_a_fit_prints_its_formula(league_fit):
    settings = set(fr.Model.__dataclass_fields__) - {"name"}
    assert all(
        name in pydoc.render_doc(work) for name in settings for work in (fr.fit, fr.compare, fr.backtest)
    )
    assert {"spread ~ LogNormal(ln 300, 0.7)", "difference = mean skill of A − mean skill of B"} < set(
        str(league_fit).splitlines()
    )
