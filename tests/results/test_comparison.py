import numpy as np
import pytest

import foosrank_pp as fr
from foosrank_pp.results.evaluation.comparison import leave_one_out
from tests.pointwise import log_likelihood

QUICK = {"seed": 1, "chains": 2, "draws": 400, "period": "month"}


def test_dynamic_beats_static_where_skill_moves():
    games = fr.simulate(players=10, games=390, days=700, drift=30, seed=1).games
    found = fr.compare(games, "foosrank:static,foosrank", **QUICK)
    assert found.table["model"].tolist() == ["foosrank", "foosrank:static"]
    assert (found.observation, "is real" in found.verdict) == ("score", True)
    assert found.table["weight"].sum() == pytest.approx(1)
    assert found.table["weight"][0] > 0.8


def test_a_short_steady_league_cannot_tell():
    games = fr.simulate(players=8, games=80, days=60, drift=0, seed=1).games
    assert "cannot tell" in fr.compare(games, "foosrank,foosrank:static", **QUICK).verdict


@pytest.mark.study
def test_scores_beat_results_when_both_are_scored_on_results():
    games = fr.simulate(players=100, games=500, drift=0, seed=1).games
    found = fr.compare(games, "bradley-terry,foosrank:static", **QUICK)
    assert (found.table["model"][0], found.observation) == ("foosrank:static", "result")
    assert "is real" in found.verdict
    assert -len(games) * np.log(2) < found.table["elpd"].min()


@pytest.mark.study
def test_loo_agrees_with_refitting_without_each_game():
    fixed = {"prior_sd": 350, "drift": 0, "seed": 1, "chains": 2, "cores": 1}
    games = fr.simulate(players=4, games=12, seed=3).games
    found = leave_one_out(fr.fit(games, **fixed), results_only=True)
    refitted = []
    for game in range(len(games)):
        others = fr.fit(games.select(np.arange(len(games)) != game), **fixed)
        forecast = others.predict(games.side_names(2 * game), games.side_names(2 * game + 1))
        refitted.append(np.log(forecast.p_a if games.result[game] > 0 else forecast.p_b))
    assert found.pareto_k.max() < 0.7
    np.testing.assert_allclose(found.elpd_i, refitted, atol=0.1)


def test_loo_of_scores_equals_arviz(league_fit):
    import arviz as az

    tree = league_fit.idata.copy()
    tree["log_likelihood"] = log_likelihood(league_fit).to_dataset()
    np.testing.assert_allclose(
        leave_one_out(league_fit, False).elpd_i, az.loo(tree, reff=1.0).elpd_i, atol=1e-6
    )
