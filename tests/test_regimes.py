"""Ordinary simulated logs of kinds that once gave wrong ratings. Each has known true skills."""

import warnings
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
import pytest

import foosrank_pp as fr
from foosrank_pp.model.slots import order_follows_result
from foosrank_pp.results.checks.adequacy import adequacy
from tests.sweep.leagues import REGIMES, Regime, league

CASES = Path(__file__).parent / "data" / "cases" / "regimes"


@pytest.fixture(params=["rate", "laplace", pytest.param("mcmc", marks=pytest.mark.study)])
def rated(request):
    def run(log, **settings):
        log = CASES / f"{log}.csv" if isinstance(log, str) else log
        if request.param == "rate":
            result = fr.rate(log, **settings)
            parameters = result.parameters
        else:
            result = fr.fit(log, engine=request.param, seed=1, **settings)
            parameters = result.parameters()["mean"].to_dict()
        assert not result.failures
        return result, result.leaderboard().set_index("player").sort_index(), parameters

    return run


def test_weights_of_2_narrow_the_intervals_and_move_little(rated):
    (_, plain, _), (_, weighted, found) = rated("weights_of_2"), rated("weights_of_2", weight="weight")
    assert "form" not in found
    assert ((weighted["rating"] - plain["rating"]).abs() < plain["sd"] / 2).all()
    assert (weighted["relative_sd"] < plain["relative_sd"]).all()


@pytest.mark.parametrize(("name", "spread", "sd"), [("large_counts", 152, 36), ("two_games_each", 196, 27)])
def test_the_spread_is_that_of_mcmc(rated, name, spread, sd):
    assert rated(name)[2]["spread"] == pytest.approx(spread, abs=sd / 2)


def test_a_score_of_55_percent_is_a_lead_of_35(rated):
    assert -np.diff(rated("mostly_draws")[1]["rating"]) == pytest.approx(35, abs=5)
    assert -np.diff(rated("mostly_draws", model="davidson")[1]["rating"]) == pytest.approx(191, abs=10)


def test_the_first_slot_is_reported_and_kept_out_of_ratings_and_forecasts(rated):
    result, board, found = rated("first_slot")
    assert found["side"] == pytest.approx(170, abs=25)
    assert (board["relative"].abs() < 1.65 * board["relative_sd"]).all()
    assert result.predict("alder", "birch").p_a == pytest.approx(0.5, abs=0.04)
    fixture = pd.DataFrame({"side_a": ["alder"], "side_b": ["birch"]})
    assert result.forecast(fixture)["p_a"][0] == pytest.approx(0.5, abs=0.04)
    assert rated("first_slot", side_effect=True)[0].forecast(fixture)["p_a"][0] > 0.68


def test_a_slot_that_wins_19_games_in_20_is_told_from_winners_typed_first():
    real, typed = (
        fr.rate(league(regime, 1)[0]).parameters
        for regime in (Regime(games=2000, slot=650), Regime(games=2000, winner_first=0.95))
    )
    assert real["side"] == pytest.approx(650, abs=80)
    assert "side" not in typed


@pytest.mark.parametrize("outcome", ["goals", "race", "margin"])
@pytest.mark.parametrize("typed", [False, True])
def test_margins_tell_an_advantage_from_winners_typed_first(outcome, typed):
    regime = Regime(outcome=outcome, games=3000, **({"winner_first": 0.65} if typed else {"slot": 150}))
    assert order_follows_result(fr.read(league(regime, 1)[0])) == typed


def test_a_table_of_pairs_in_order_of_rank_has_no_slot():
    pairs = [{"model_a": a, "model_b": b, "wins_a": 210, "wins_b": 90} for a, b in combinations("ABCD", 2)]
    ratings = fr.rate(pairs)
    assert "side" not in ratings.parameters
    assert ratings.leaderboard()["player"].tolist() == list("ABCD")


def test_votes_that_only_repeat_themselves_are_not_taken_as_independent():
    frame = league(Regime(players=8, games=200), 1)[0]
    winner = np.where(frame["score_a"] > frame["score_b"], "model_a", "model_b")
    frame = pd.DataFrame({"model_a": frame["side_a"], "model_b": frame["side_b"], "winner": winner})
    copies = frame.assign(prompt=[f"q{n}" for n in frame.index]).loc[frame.index.repeat(5)]
    with warnings.catch_warnings(action="ignore", category=fr.ConvergenceWarning):
        found = fr.rate(fr.read(copies, accept="copies")).parameters
    assert found["prompt_spread"] > 500


@pytest.mark.parametrize("outcome", ["results", "race"])
def test_a_backtest_gains_nothing_from_winners_typed_first(outcome):
    fair = Regime(outcome=outcome, games=1500, days=50, winner_first=0.5001)
    losses = [
        fr.backtest(league(regime, 1)[0], "glicko" if outcome == "results" else "foosrank", drift=0).table
        for regime in (fair, replace(fair, winner_first=0.8))
    ]
    # Using the order would gain 0.15.
    assert losses[1]["log_loss"][0] == pytest.approx(losses[0]["log_loss"][0], abs=0.01)


def test_matches_of_mixed_length_are_races(rated):
    result = rated("best_of_3_and_5")[0]
    forecast = result.predict("Arlo", "Bina")
    assert (result.specification.rules.targets, forecast.p_draw) == ((2, 3), 0)
    assert forecast.scores[["a", "b"]].max(axis=1).min() >= 2


def test_half_point_scores_keep_their_margins():
    frame = league(REGIMES["margins"], 1)[0]
    halved = frame.assign(score_a=frame["score_a"] / 2, score_b=frame["score_b"] / 2)
    whole, half = (fr.rate(log).leaderboard().set_index("player")["rating"] for log in (frame, halved))
    assert (whole - half).abs().max() < 2


def test_a_chain_of_versions_adds_up(rated):
    rating = rated("chain_of_versions")[1]["rating"]
    assert 3300 < rating["net120"] - rating["net000"] < 3900


def test_anchors_stay_fixed_and_the_rest_find_their_level(rated):
    board = rated("two_anchors", start=CASES / "two_anchors_start.csv")[1]
    rating = board["rating"]
    assert list(rating[["alder", "hazel"]]) == pytest.approx([2400, 2100], abs=0.1)
    assert board.loc["alder", "high"] - board.loc["alder", "low"] < 1
    assert rating.idxmax() == "alder"
    assert rating.min() > 2000


def test_a_fixed_rating_neither_drifts_nor_grows():
    fit = fr.fit(
        fr.example(), engine="laplace", dynamics=("growth", "form"), start={"Arlo": (2000, 0)}, seed=1
    )
    assert list(fit.history("Arlo")["rating"].round()) == [2000] * len(fit.history("Arlo"))


def test_those_who_were_there_at_the_start_do_not_grow_like_the_beginners():
    rng, rows, played = np.random.default_rng(1), [], np.r_[np.full(12, 1000), np.zeros(40)]
    for game in range(6000):
        a, b = rng.choice(12 + max(game - 600, 0) // 140, 2, replace=False)
        skill = 300 * (1 - np.exp(-played[[a, b]] / 20))
        won = rng.logistic(np.diff(-skill)[0] * np.log(10) / 400) > 0
        rows.append((np.datetime64(20_000 + game // 20, "D"), f"P{a}", f"P{b}", 1 * won, 1 - won))
        played[[a, b]] += 1
    frame = pd.DataFrame(rows, columns=["date", "side_a", "side_b", "score_a", "score_b"])
    history = fr.fit(frame, engine="laplace", period="week", seed=1).history().groupby("player")["rating"]
    climbs = history.last() - history.first()
    assert climbs[[f"P{number}" for number in range(12)]].mean() < 100
    assert climbs[[f"P{number}" for number in range(12, 40)]].mean() > 200


WIDE = [
    {"spread": "HalfCauchy(1000000)", "drift": "LogNormal(0, 50)"},
    {"spread": "Uniform(0, 1000000)", "side": "Normal(0, 1000000000)", "drift": "HalfNormal(100000)"},
    {"spread": "Gamma(0.001, 0.001)", "side": "Cauchy(0, 100000)"},
]


@pytest.mark.parametrize("priors", WIDE)
def test_a_very_wide_prior_changes_little(rated, priors):
    frame = league(replace(REGIMES["drift"], games=600, slot=100), 1)[0]
    usual, wide = (
        rated(frame, side_effect=True, dynamics=(), period="month", priors=p)[1] for p in ({}, priors)
    )
    assert ((wide["relative"] - usual["relative"]).abs() < usual["relative_sd"]).all()


@pytest.mark.parametrize("spelling", ["mask", "negative"])
def test_any_spelling_of_a_users_index_gives_one_density(spelling):
    from tests.inference.test_coordinates import learn, target_for

    games = fr.read(CASES.parent / "agreement" / "clean_results.csv")
    mask = np.isin(games.players, ["Emre", "Faye"])
    indices = {"positions": np.flatnonzero(mask), "mask": mask, "negative": np.flatnonzero(mask) - len(mask)}

    def density(index):
        def coach(model):
            weighted = pt.mul(pt.constant(np.array([1.0, 0.9])), model["rating"][index])
            squads = pt.inc_subtensor(pt.zeros(3)[np.array([0, 2])], weighted)
            pm.Normal("coach", squads[0] - squads[2] / 0.9, 30, observed=300.0)

        plan = fr.Model(drift=0, extend=coach).plan(games)
        target = target_for(plan.log, learn(plan.log, plan.specification))
        return np.r_[target.logp_and_gradient(np.linspace(-1, 1, target.size))]

    np.testing.assert_allclose(density(indices[spelling]), density(indices["positions"]), atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "failed"),
    [
        ({"prior_sd": 2}, "total_scores"),
        ({"draw_probability": 0.01}, "share_of_draws"),
        ({"start": {f"P{n:03}": (1500 + 900 * (n % 2), 1) for n in range(16)}}, "favourites"),
        ({"priors": {"spread": "LogNormal(ln 10, 0.3)"}}, "within_priors"),
    ],
)
def test_a_fit_that_misses_the_games_fails(settings, failed):
    frame = league(replace(REGIMES["some draws"], games=2000), 1)[0]
    with pytest.warns(fr.ConvergenceWarning):
        fit = fr.fit(frame, engine="laplace", seed=1, **settings)
    (check,) = (check for check in adequacy(fit) if check.name == failed)
    assert check.message in fit.failures


@pytest.mark.parametrize("engine", ["laplace", pytest.param("mcmc", marks=pytest.mark.study)])
def test_arenas_ratings_are_those_of_maximum_likelihood(real_data, engine):
    games = fr.read(real_data / "arena_pairs.csv")
    (a, b), score, strength = (
        games.members.reshape(-1, 2).T,
        (1 + games.result) / 2,
        np.ones(len(games.players)),
    )
    wins = np.bincount(games.members, np.column_stack([score, 1 - score]).ravel() * games.counts.repeat(2))
    for _ in range(3000):  # Zermelo's iteration
        strength = wins / np.bincount(games.members, (games.counts / (strength[a] + strength[b])).repeat(2))
    expected = pd.Series(400 * np.log10(strength), games.players)
    board = fr.fit(games, engine=engine, seed=1).leaderboard().set_index("player")
    assert (board["relative"] - expected + expected.mean()).abs().max() < 3
