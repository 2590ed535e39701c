import warnings

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr
from tests.pointwise import log_likelihood

ONE_GAME = pd.DataFrame({"side_a": ["Arlo"], "side_b": ["Bina"], "score_a": [10], "score_b": [5]})
FIXED = {"prior_sd": 350, "drift": 0}


def test_one_game_matches_the_oracle_within_monte_carlo_error():
    fit = fr.fit(ONE_GAME, seed=1, **FIXED)
    winner, error = fit.leaderboard().iloc[0], 286.57 / np.sqrt(fit.diagnostics.min_ess_tail)
    assert (winner["rating"], winner["sd"]) == pytest.approx((1655.32, 286.57), abs=4 * error)
    assert "static" in " ".join(fit.notes)
    assert "Monte Carlo error, as theory requires" in " ".join(check.message for check in fr.check(fit))


def test_the_seed_alone_decides_the_draws():
    def draws(seed, cores):
        with warnings.catch_warnings(action="ignore", category=fr.ConvergenceWarning):
            return fr.fit(
                fr.example(), seed=seed, cores=cores, period="week", draws=30, tune=30, chains=3
            ).draws("skill")

    first = draws(2**70, 1)
    assert np.array_equal(first, draws(2**70, 2))
    assert not np.array_equal(first, draws(6, 1))


def test_too_few_draws_warn_with_the_remedy():
    with pytest.warns(fr.ConvergenceWarning, match="more --draws"):
        fit = fr.fit(ONE_GAME, seed=1, draws=20, chains=1, **FIXED)
    assert not fit.diagnostics.ok
    assert not fr.passed(fr.check(fit, advice=False))


def test_a_fit_too_large_for_memory_is_refused_with_advice():
    with pytest.raises(fr.InputError, match=r"GB of memory.*laplace"):
        fr.fit(fr.example(), draws=10**9)


def test_a_large_log_gets_a_longer_period_and_says_so():
    plan = fr.Model().plan(fr.simulate("glicko", players=100, games=30_000, days=700, seed=1).games)
    assert plan.specification.period == "week"
    assert any("by week" in note for note in plan.notes)


def test_a_side_effect_is_refused_where_the_winner_comes_first():
    winner_first = pd.concat([ONE_GAME] * 3)
    with pytest.raises(fr.InputError, match="winner first"):
        fr.Model(side_effect=True).plan(fr.read(winner_first))
    plan = fr.Model().plan(fr.read(winner_first.assign(neutral=False)))
    assert "side" not in plan.specification.parameters
    assert "winner first" in plan.warnings[-1]


def test_true_dynamics_and_effects_are_found_and_recovered():
    # All begin together, and so with some experience, which leaves less of the growth to be seen.
    truth = fr.simulate(players=40, games=4000, days=400, priors={"growth": 120}, side_effect=True, seed=1)
    found = fr.fit(truth.games, engine="laplace", period="week", seed=1).parameters()
    assert {"growth", "side"} <= set(found.index)
    assert "form" not in found.index
    assert ((found["mean"] - pd.Series(truth.parameters)) / found["sd"]).abs().max() < 3.5


def test_the_built_model_can_be_extended_and_sampled_by_pymc():
    import pymc as pm

    with fr.Model(**FIXED).build(fr.read(ONE_GAME)) as model:
        pm.Deterministic("gap", model["rating"][0] - model["rating"][1])
        uncompiled = {"nuts_sampler": "pymc", "compile_kwargs": {"mode": "FAST_COMPILE"}}
        tree = pm.sample(800, tune=150, chains=1, random_seed=1, quiet=True, **uncompiled)
    # The oracle's means are 1655.32 and 1344.68, and the gap's sd is 289.
    assert float(tree.posterior["gap"].mean()) == pytest.approx(310.65, abs=40)


def test_log_likelihood_equals_pymcs_own(league_fit):
    import pymc as pm

    few = league_fit.idata.isel(draw=slice(0, 3), missing_dims="ignore")
    theirs = pm.compute_log_likelihood(
        few,
        model=league_fit.build(),
        progressbar=False,
        extend_inferencedata=False,
        compile_kwargs={"mode": "FAST_COMPILE"},
    )
    np.testing.assert_allclose(log_likelihood(league_fit)[:, :3], theirs["outcome"], atol=1e-4)


def test_the_board_on_the_last_date_is_the_board(league_fit):
    last = str(league_fit.games.times[-1])[:10]
    pd.testing.assert_frame_equal(league_fit.leaderboard(as_of=last), league_fit.leaderboard())
    assert league_fit.leaderboard()["p_best"].sum() == pytest.approx(1)


def test_an_earlier_board_follows_the_history(league_fit):
    then = league_fit.history("Arlo").iloc[5]
    row = league_fit.leaderboard(as_of=then["date"]).set_index("player").loc["Arlo"]
    assert (row["rating"], row["sd"]) == pytest.approx((then["rating"], then["sd"]), abs=0.01)
    assert then["low"] < then["rating"] < then["high"]
    assert row["games"] < league_fit.games.games_played[0]


def test_idle_and_barely_seen_players_are_marked_and_can_be_hidden():
    rows = [("2024-04-01", "Gone", "Arlo", 10, 3)] + [("2025-01-01", "Arlo", "Bina", 10, 7)] * 12
    fit = fr.fit(
        pd.DataFrame(rows, columns=["date", "side_a", "side_b", "score_a", "score_b"]),
        engine="laplace",
        seed=1,
    )
    board = fit.leaderboard().set_index("player")
    assert board.index[board["idle"]].tolist() == board.index[board["few_games"]].tolist() == ["Gone"]
    assert (
        fit.leaderboard(hide_idle=True)["player"].tolist()
        == fit.leaderboard(min_games=2)["player"].tolist()
        == ["Arlo", "Bina"]
    )
