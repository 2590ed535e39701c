"""How long the engine draws, what it keeps, and what it does when a run goes wrong."""

from dataclasses import replace

import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import foosrank_pp as fr
from foosrank_pp.inference.mcmc import converging as mcmc
from foosrank_pp.inference.mcmc.mixing import mixing
from tests.pointwise import log_likelihood

LEAGUE = {"seed": 1, "period": "week", "chains": 2}


@pytest.fixture
def short_start(monkeypatch):
    """Even a small log starts with too few draws to pass."""
    monkeypatch.setattr(mcmc, "_SMALL", 0)
    monkeypatch.setattr(mcmc, "_FIRST_DRAWS", 200)


@pytest.mark.usefixtures("short_start")
def test_chains_grow_until_they_pass_unless_draws_are_given():
    with pytest.warns(fr.ConvergenceWarning):
        short = fr.fit(fr.example(), draws=100, **LEAGUE).idata["posterior"]["rating"]
    grown = fr.fit(fr.example(), **LEAGUE)
    rating = grown.idata["posterior"]["rating"]
    assert grown.diagnostics.ok
    assert short.sizes["draw"] == 100 < rating.sizes["draw"] == grown.sampler_settings["draws"]
    assert np.array_equal(rating[:, :100], short)
    assert grown.sampler_settings["sampler"] == "hmc"


def test_a_run_with_divergences_is_repeated_by_nuts(monkeypatch):
    diagnose = mcmc.diagnose

    def rough_unless_nuts(tree, names, **options):
        return replace(
            diagnose(tree, names, **options), divergences=int(tree["sample_stats"].attrs["sampler"] == "hmc")
        )

    monkeypatch.setattr(mcmc, "diagnose", rough_unless_nuts)
    fit = fr.fit(fr.example(), **LEAGUE)
    assert (fit.sampler_settings["sampler"], fit.diagnostics.ok) == ("nuts", True)
    assert any("repeated by NUTS" in note for note in fit.notes)


def test_fewer_paths_make_a_smaller_file_that_answers_alike(league_fit, league_file, tmp_path):
    fr.fit(fr.example(), paths=200, **LEAGUE).save(path := tmp_path / "thin.nc")
    thin = fr.load(path)
    assert path.stat().st_size < league_file.stat().st_size / 3
    assert thin.leaderboard().equals(league_fit.leaderboard())
    ours, whole = thin.history(), league_fit.history()
    assert ((ours["rating"] - whole["rating"]) / whole["sd"]).abs().max() < 4 / np.sqrt(200)
    for day in np.unique(thin.games.times)[[20, -2]]:
        chances = [fit.predict("Arlo", "Cato", date=str(day)[:10]).p_a for fit in (thin, league_fit)]
        assert chances[0] == pytest.approx(chances[1], abs=0.04)
    kept = thin.idata["paths"]
    paired = log_likelihood(league_fit).to_numpy()[kept["path_chain"], kept["path_draw"]]
    np.testing.assert_allclose(log_likelihood(thin).to_numpy().reshape(200, -1), paired)
    assert fr.passed(fr.check(thin))


def test_a_large_history_is_thinned_with_a_word_before_and_after(monkeypatch):
    monkeypatch.setattr(mcmc, "_HISTORY_BYTES", 1e6)
    monkeypatch.setattr(mcmc, "_LARGE_FILE", 1e6)
    said = []
    fit = fr.fit(fr.example(), progress=lambda stage, *_: said.append(stage), **LEAGUE)
    assert fit.draws("skill").nbytes <= 2e6
    assert any("MB if saved" in stage for stage in said[: said.index("Sampling")])
    assert any("`paths`" in note for note in fit.notes)


def test_too_few_paths_are_refused():
    with pytest.raises(fr.InputError, match="`paths` must be at least 100"):
        fr.fit(fr.example(), paths=3)


@given(st.integers(0, 999), st.integers(2, 4), st.integers(10, 300), st.floats(-0.9, 0.99), st.floats(0, 0.5))
def test_the_figures_of_mixing_are_arvizs(seed, chains, length, memory, rejected):
    rng = np.random.default_rng(seed)
    draws = lfilter([1], [1, -memory], rng.standard_t(4, (3, chains, length)))
    moved = np.maximum.accumulate(np.arange(length) * (rng.random(draws.shape) >= rejected), axis=2)
    draws = np.take_along_axis(draws, moved, axis=2)
    expected = (
        array_stats.rhat(draws),
        array_stats.ess(draws, method="bulk"),
        array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
    )
    np.testing.assert_allclose(mixing(draws), expected, rtol=1e-9)


def test_the_energy_fraction_is_arvizs(league_fit):
    energy = league_fit.idata["sample_stats"]["energy"].to_numpy()
    assert league_fit.diagnostics.min_bfmi == pytest.approx(array_stats.bfmi(energy).min())
