from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr

CHANCES = ["p_a", "p_draw", "p_b"]
SWAP = {"side_a": "side_b", "side_b": "side_a", "score_a": "score_b", "score_b": "score_a"}


@pytest.fixture(scope="module", params=["foosrank", "goals"])
def tested(request):
    growing = {"dynamics": ("growth", "rust")}
    frame = fr.simulate(
        request.param, players=16, games=700, days=150, doubles=0.3, seed=2, **growing
    ).games.to_frame()
    return frame, fr.backtest(frame)


def test_the_split_and_the_scores_follow_their_definitions(tested):
    frame, backtest = tested
    test = frame[frame["date"] >= frame["date"].iloc[int(0.7 * len(frame))]]
    happened = np.eye(3)[(1 - np.sign(test["score_a"] - test["score_b"])).astype(int)]
    assert backtest.test_games == len(test)
    assert backtest.default == ("goals" if happened[:, 1].any() else "foosrank")
    for row in backtest.table.itertuples():
        chances = backtest.forecasts[row.model][CHANCES].to_numpy()
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        assert row.log_loss == pytest.approx(-np.log((chances * happened).sum(axis=1)).mean())
        assert row.brier == pytest.approx(
            ((chances - happened) ** 2).sum(axis=1).mean() / (2 - happened[:, 1].any())
        )
    assert len(fr.plots.plot_backtest(backtest).axes[0].get_legend().texts) == len(backtest.table)


@pytest.mark.parametrize("model", ["foosrank", "goals"])
def test_the_generating_model_beats_elo_given_enough_games_to_tell(model):
    games = fr.simulate(model, players=200, games=8000, days=400, seed=2).games
    elo = fr.backtest(games, models=f"{model}:walk,elo").table.set_index("model").loc["elo"]
    assert elo["vs_default"] > 2 * elo["paired_se"]


def test_no_result_of_the_day_or_later_reaches_a_forecast(tested):
    frame, backtest = tested
    day = frame["date"].iloc[-80]
    changed = frame.copy()
    later = frame["date"] >= day
    changed.loc[later, ["score_a", "score_b"]] = frame.loc[later, ["score_b", "score_a"]].to_numpy()
    until_that_day = backtest.test_games - (frame["date"] > day).sum()
    for model, forecasts in fr.backtest(changed).forecasts.items():
        before, after = backtest.forecasts[model][CHANCES], forecasts[CHANCES]
        pd.testing.assert_frame_equal(after[:until_that_day], before[:until_that_day], check_exact=True)
        assert not np.allclose(after[until_that_day:], before[until_that_day:])


def test_swapping_sides_at_random_leaves_every_score(tested):
    frame, backtest = tested
    flipped = np.random.default_rng(0).random(len(frame)) < 0.5
    shuffled = pd.concat([frame[~flipped], frame[flipped].rename(columns=SWAP)]).sort_index()
    losses = [
        found.table.set_index("model")["log_loss"].to_dict() for found in (backtest, fr.backtest(shuffled))
    ]
    assert losses[1] == pytest.approx(losses[0], abs=1e-6)


def test_rare_draws_are_left_out_and_counted():
    frame = (
        fr.simulate("glicko", games=200, seed=1).games.to_frame().astype({"score_a": float, "score_b": float})
    )
    frame.loc[199, ["score_a", "score_b"]] = 0.5
    backtest = fr.backtest(frame, "glicko")
    assert "1 draw" in backtest.warnings[-1]
    assert not backtest.forecasts["glicko"]["p_draw"].any()


def test_the_filter_stands_in_for_the_posterior():
    backtest = fr.backtest(fr.example(), "foosrank:walk", engine="mcmc", seed=1, draws=300, chains=1)
    assert len(backtest.refits) == 4
    assert backtest.refits["mean_gap"].max() < 0.02


def test_a_few_test_days_have_errors_and_a_warning():
    log = fr.simulate("glicko", seed=1, games=30, days=4, players=4).games
    found = fr.backtest(log, ["glicko", "elo"])
    losses = found.forecasts["elo"]["log_loss"]
    assert found.table.set_index("model").loc["elo", "se"] == pytest.approx(losses.sem(ddof=0))
    assert "say little" in found.warnings[-1]


def test_a_log_without_dates_is_refused():
    with pytest.raises(fr.InputError, match="no dates"):
        fr.backtest(fr.example().to_frame().drop(columns="date"))


def test_models_keep_their_own_settings_and_the_cut_is_chosen():
    models = {"fixed": fr.Model("glicko", prior_sd=10, drift=0), "free": fr.Model("glicko")}
    found = fr.backtest(fr.example(), models, cut="2025-06-01")
    assert (found.parameters["fixed"], found.table["model"][0]) == ({"spread": 10}, "free")
    assert found.test_games == (fr.example().times >= np.datetime64("2025-06-01")).sum()
    with pytest.raises(fr.InputError, match="no games to forecast"):
        fr.backtest(fr.example(), cut="2030-01-01")


def test_exact_scores_are_scored_as_predict_gives_them():
    log = fr.simulate("goals", players=6, games=120, days=100, scoring=("pace", "dispersion"), seed=1).games
    fixed = {
        "model": "goals",
        "prior_sd": 300,
        "drift": 0,
        "scoring": (),
        "priors": {"base_rate": 1.5, "pace": 100, "dispersion": 0.1},
    }
    found = fr.backtest(log, {"goals": fr.Model(fixed.pop("model"), **fixed)})
    first = len(log) - found.test_games
    before = fr.rate(log.select(np.arange(first)), "joint", model="goals", **fixed)
    scores = before.predict(log.side_names(2 * first), log.side_names(2 * first + 1)).scores.set_index(
        ["a", "b"]
    )["p"]
    assert found.forecasts["goals"]["score_log_loss"][0] == pytest.approx(
        -np.log(scores[log.score_a[first], log.score_b[first]]), abs=0.01
    )


def test_outside_chances_and_odds_are_set_beside_ours():
    league = fr.simulate("glicko", games=300, seed=1)
    true = 1 / (1 + 10 ** (-league.strength / 400))
    frame = league.games.to_frame().assign(oracle=true)
    frame = frame.assign(odds_a=np.maximum(0.98 / true, 1), odds_b=np.maximum(0.98 / (1 - true), 1))
    frame.loc[299, "odds_a"] = np.nan
    found = fr.backtest(frame, "glicko", against=["oracle", "odds"])
    table, losses = (
        found.table.set_index("model"),
        -np.log(np.where(frame["score_a"] == 1, true, 1 - true))[-found.test_games :],
    )
    assert table["log_loss"]["oracle"] == pytest.approx(losses.mean())
    assert table["log_loss"]["odds"] == pytest.approx(losses[:-1].mean(), abs=0.005)
    assert table["vs_default"]["oracle"] == pytest.approx(losses.mean() - table["log_loss"]["glicko"])
    assert "odds has no forecast of 1 test game" in found.warnings[0]


def test_placings_are_forecast_before_their_day():
    log = fr.simulate("placings", players=8, games=120, days=30, field=4, seed=1).games
    found = fr.backtest(log, "placings")
    assert found.table["log_loss"][0] < np.log(4) - 0.2
    # With the last day's orders reversed, its chances are those of the same forecast for the last instead.
    last = np.repeat(log.days == log.days[-1], 4)
    again = fr.backtest(replace(log, places=np.where(last, 5 - log.places, log.places)), "placings")
    chances = [run.forecasts["placings"]["p_winner"] for run in (found, again)]
    assert chances[0][: -last.sum() // 4].equals(chances[1][: -last.sum() // 4])
    assert (chances[0] + chances[1])[-last.sum() // 4 :].max() < 1
