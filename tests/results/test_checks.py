"""Every check must be able to fail."""

from dataclasses import replace

import numpy as np
import pytest

import foosrank_pp as fr
from foosrank_pp.model import building as declaring
from foosrank_pp.model.outcomes import race
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.sensitivity import prior_sensitivity
from foosrank_pp.results.storage import as_groups


def failures(checks):
    return {check.name for check in checks if not check.ok}


def refit(league_fit):
    return fr.fit(league_fit.games, seed=1, period="week", chains=2, cores=1)


def test_a_sound_fit_passes(league_fit):
    assert fr.passed(fr.check(league_fit))


def test_a_wrong_scale_constant_fails(league_fit, monkeypatch):
    right = race.Race.logp
    monkeypatch.setattr(
        race.Race,
        "logp",
        lambda *given: right(*given[:2], given[2] | {"difference": 1.2 * given[2]["difference"]}),
    )
    assert "reference_typical" in failures(fr.check(refit(league_fit), advice=False))


@pytest.mark.filterwarnings("ignore::foosrank_pp.ConvergenceWarning")
@pytest.mark.study
def test_swapped_sides_fail(league_fit, monkeypatch):
    right = declaring._rows
    monkeypatch.setattr(declaring, "_rows", lambda *arguments: -right(*arguments))
    fit = fr.fit(league_fit.games, seed=1, period="week", chains=2, cores=1, draws=200, target_accept=0.8)
    assert "reference_mean" in failures(fr.check(fit, advice=False))


def shrunk(fit, names):
    tree = fit.idata.copy()
    for name in names:
        draws = tree["posterior"][name]
        tree["posterior"][name] = draws - 0.15 * (draws - draws.mean(("chain", "draw")))
    return replace(fit, stored=as_groups(tree))


@pytest.mark.parametrize("names", [["rating"], ["rating", "skill"]])
def test_draws_shrunk_by_15_percent_fail(league_fit, names):
    assert "reference_typical_sd" in failures(fr.check(shrunk(league_fit, names), advice=False))


def test_laplace_draws_shrunk_by_15_percent_fail():
    fit = fr.fit(fr.example(), engine="laplace", seed=1)
    assert fr.passed(fr.check(fit, advice=False))
    assert "reference_typical_sd" in failures(fr.check(shrunk(fit, ["rating"]), advice=False))


@pytest.mark.parametrize("name", ["spread", "drift"])
@pytest.mark.parametrize("shift", [2, -2])
def test_a_hyperprior_shifted_by_two_sds_fails(league_fit, name, shift):
    parameters = dict(league_fit.specification.parameters)
    parameters[name] = replace(parameters[name], centre=parameters[name].value(shift))
    stated = replace(league_fit, specification=replace(league_fit.specification, parameters=parameters))
    (failed,) = [check for check in fr.check(stated, advice=False) if not check.ok]
    assert (failed.name, failed.figure) == ("reference_priors", pytest.approx(2, abs=0.6))
    assert name in failed.message


@pytest.mark.parametrize("engine", ["mcmc", "laplace"])
def test_rows_sorted_by_winner_pass_under_a_wide_prior(engine):
    frame = fr.simulate("bradley-terry", players=4, games=1500, seed=1).games.to_frame().drop(columns="date")
    ordered = frame.sort_values(["score_a", "side_a", "side_b"])
    assert fr.passed(fr.check(fr.fit(ordered, prior_sd=1000, engine=engine, seed=1, cores=1), advice=False))


@pytest.mark.parametrize(
    ("figure", "value", "name"),
    [
        ("max_rhat", 1.02, "rhat"),
        ("max_rhat", np.nan, "rhat"),
        ("min_ess_bulk", 399, "ess_bulk"),
        ("min_ess_tail", 399, "ess_tail"),
        ("divergences", 1, "divergences"),
        ("share_at_max_depth", 0.5, "tree_depth"),
        ("min_bfmi", 0.1, "energy"),
    ],
)
def test_each_convergence_failure_names_a_remedy(league_fit, figure, value, name):
    figures = replace(league_fit.diagnostics, **{figure: value})
    (failed,) = [check for check in convergence_checks(figures) if not check.ok]
    assert (failed.name, figures.ok) == (name, False)
    assert "Fit again with" in failed.message


def test_diagnostics_equal_arviz(league_fit):
    import arviz as az

    table = az.summary(
        league_fit.idata, var_names=["rating", "relative", *league_fit.specification.learned], round_to="none"
    )
    figures = league_fit.diagnostics
    assert (figures.max_rhat, figures.min_ess_bulk) == pytest.approx(
        (table["r_hat"].max(), table["ess_bulk"].min())
    )


def test_predictive_checks_notice_games_closer_than_the_model_allows():
    frame = fr.example().to_frame()
    close = frame.assign(**{name: frame[name].clip(lower=8) for name in ("score_a", "score_b")})
    fit = fr.fit(close, "foosrank", engine="laplace", seed=1)
    checks = fr.check(fit)
    assert {"losers_scores", "forecast_bands"} <= failures(checks)
    assert [check.name for check in checks if not (check.ok or check.advice)] == [
        "total_scores",
        "against_results",
    ]
    assert 'model="glicko"' in fit.failures[0]


def test_prior_sensitivity_notices_a_spread_learned_from_two_games(league_fit):
    assert "prior_ratings" not in failures(prior_sensitivity(league_fit))
    fit = fr.fit(league_fit.games.select(np.array([0, 40])), seed=1, period="week", cores=1)
    assert "prior_settings" in failures(prior_sensitivity(fit))


def test_calibration_fails_when_the_likelihood_is_wrong(monkeypatch):
    right = race.Race.draw
    # The games are played under three times the skill difference that the likelihood assumes.
    monkeypatch.setattr(
        race.Race,
        "draw",
        lambda *given: right(*given[:2], given[2] | {"difference": 3 * given[2]["difference"]}),
    )
    assert "log_likelihood" in failures(fr.calibrate("foosrank", simulations=15, seed=1, dynamics=()).checks)


@pytest.mark.study
def test_calibration_passes_when_it_is_right():
    calibration = fr.calibrate("foosrank", simulations=15, seed=1)
    assert {"form", "growth", "plateau", "rust", "reversion"} < set(calibration.ranks)
    assert calibration.ok
    assert len(fr.plots.plot_ranks(calibration).axes) >= calibration.ranks.shape[1]


@pytest.mark.study
@pytest.mark.parametrize(
    "model", ["foosrank", "goals", "margin", "glicko", "bradley-terry", "thurstone", "placings"]
)
def test_every_model_is_calibrated(model):
    assert fr.calibrate(model, simulations=200, seed=1, jobs=2).ok


@pytest.mark.study
def test_a_model_with_one_term_of_each_kind_is_calibrated():
    terms = {"effect": "rest", "curve": "age", "skill_by": "court", "group": "club", "sharpness": "length"}
    assert fr.calibrate("glicko", simulations=200, seed=1, jobs=2, pairs=True, margin="shots", **terms).ok
