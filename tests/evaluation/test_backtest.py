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
