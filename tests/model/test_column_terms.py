"""Terms from columns, on leagues that are simulated here without the library."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import foosrank_pp as fr

QUICK = {"engine": "laplace", "seed": 1, "draws": 400}
GUILDS = {"north": 150, "south": 0, "east": -150}
TERMS = {
    "effect": ("rest", "wind"),
    "curve": "age",
    "skill_by": "court",
    "group": "guild",
    "sharpness": "sets",
}


def at_age(age):
    return -3.0 * (age - 25) ** 2


@cache
def league(games=5000, players=24, by_court=120):
    rng = np.random.default_rng(1)
    skill, on_clay = rng.normal(0, [[150], [by_court]], (2, players))
    pairs = np.array([rng.choice(players, 2, replace=False) for _ in range(games)]).T
    rest, age = rng.integers(0, 7, (2, games)), rng.uniform(18, 33, (2, games))
    guild, clay = rng.choice(list(GUILDS), (2, games)), rng.random(games) < 0.5
    wind, sets = rng.normal(0, 4, games), rng.choice([3, 3, 5], games)
    worth = (
        skill[pairs]
        + (2 * clay - 1) * on_clay[pairs] / 2**0.5
        + 20 * rest
        + at_age(age)
        + np.vectorize(GUILDS.get)(guild)
    )
    lead = (worth[0] - worth[1] + 10 * wind) * np.where(sets == 5, 1.6, 1)
    won = rng.random(games) < expit(lead * np.log(10) / 400)
    columns = {
        "side_a": [f"P{p}" for p in pairs[0]],
        "side_b": [f"P{p}" for p in pairs[1]],
        "score_a": 1 * won,
        "score_b": 1 - won,
    }
    columns |= {"court": np.where(clay, "Clay", "Hard"), "wind": wind, "sets": sets}
    for name, values in (("rest", rest), ("age", age), ("guild", guild)):
        columns |= {f"{name}_a": values[0], f"{name}_b": values[1]}
    return pd.DataFrame(columns), lead


@pytest.fixture(scope="module")
def fit():
    return fr.fit(league()[0], **TERMS, **QUICK)


def test_simulated_effects_are_recovered(fit):
    parameters, terms = fit.parameters(), fit.terms()
    for name, truth in (("rest", 20), ("wind", 10), ("sets[5]", 1.6)):
        assert abs(parameters.loc[name, "mean"] - truth) < 3 * parameters.loc[name, "sd"] < truth / 2
    curve, middle = terms["age"], fit.specification.terms[-4].middle
    assert (abs(curve["mean"] - at_age(curve["level"]) + at_age(middle)) < 3 * curve["sd"] + 10).all()
    guilds = terms["guild"].set_index("level")
    assert (abs(guilds["mean"] - pd.Series(GUILDS)) < 3 * guilds["sd"]).all()
    assert set(terms["court"].columns) >= {"player", "level", "mean", "sd"}
    assert any("real differences by court" in note for note in fit.notes)


def test_no_real_difference_is_said_where_there_is_none():
    notes = fr.rate(league(2000, by_court=0)[0], skill_by="court").notes
    assert any("no real difference by court" in note for note in notes)


def test_a_table_of_fixtures_is_forecast_with_its_columns(fit):
    frame, lead = league()
    fixtures = frame.drop(columns=["score_a", "score_b"]).head(200)
    table = fit.forecast(fixtures)
    assert table["side_a"].tolist() == fixtures["side_a"].tolist()
    assert np.abs(table["p_a"] - expit(lead[:200] * np.log(10) / 400)).mean() < 0.05
    row = fixtures.iloc[7]
    given = {
        "court": row.court.lower(),
        "wind": row.wind,
        "sets": row.sets,
        "guild_a": row.guild_a,
        "guild_b": row.guild_b,
    }
    given |= {"rest": (row.rest_a, row.rest_b), "age": f"{row.age_a},{row.age_b}"}
    assert fit.predict(row.side_a, row.side_b, given=given).p_a == pytest.approx(table["p_a"][7], abs=1e-9)
    by_draw = fit.forecast(fixtures.head(8), draws=400)
    assert by_draw.groupby("fixture")["p_a"].mean().to_numpy() == pytest.approx(table["p_a"][:8], abs=1e-9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop(columns="court"), "needs court"),
        (lambda frame: frame.drop(columns="age_b"), "needs age for each side"),
        (lambda frame: frame.assign(court="Cley"), "no court called 'Cley'. Did you mean 'Clay'"),
        (lambda frame: frame.assign(rest_a="lots"), "'rest' must hold numbers"),
    ],
)
def test_a_faulty_fixture_names_its_column(fit, change, message):
    with pytest.raises(fr.InputError, match=message):
        fit.forecast(change(league()[0].head(3).drop(columns=["score_a", "score_b"])))


def test_a_saved_fit_holds_only_the_columns_in_use(tmp_path):
    league(300)[0].assign(secret="private note").to_csv(tmp_path / "log.csv", index=False)
    fr.fit(tmp_path / "log.csv", effect="rest", **QUICK).save(tmp_path / "fit.nc")
    games = fr.load(tmp_path / "fit.nc").games
    assert ([*games.game_columns, *games.side_columns], games.files) == (["rest"], ("log.csv",))
    assert not any(
        text.encode() in (tmp_path / "fit.nc").read_bytes() for text in ("private note", str(tmp_path))
    )


def test_priors_scale_with_the_column():
    frame = league(300)[0]
    days, hours = (
        fr.rate(log, effect="rest").parameters["rest"]
        for log in (frame, frame.assign(rest_a=frame.rest_a * 100, rest_b=frame.rest_b * 100))
    )
    assert days == pytest.approx(100 * hours, rel=1e-3)


def test_columns_of_the_winner_and_the_loser_follow_their_players():
    frame = league(300)[0]
    won = frame["score_a"] == 1
    by_result = {
        f"{who}{name}": frame[f"{column}_{first}"].where(won, frame[f"{column}_{second}"])
        for who, first, second in (("winner", "a", "b"), ("loser", "b", "a"))
        for name, column in (("", "side"), ("_rest", "rest"))
    }
    one, other = (fr.rate(log, effect="rest").parameters["rest"] for log in (frame, pd.DataFrame(by_result)))
    assert one == pytest.approx(other, abs=0.3)


def test_blanks_are_counted_and_a_leak_is_refused():
    frame = league(300)[0]
    leaking = frame.assign(
        aces_a=frame.score_a + frame.index % 3 / 4,
        aces_b=frame.score_b,
        wind=frame.wind.mask(frame.index < 7),
    )
    model = fr.Model(effect=("wind", "rest", "aces"))
    with pytest.raises(fr.InputError, match=r"^aces all but gives away the result"):
        model.plan(fr.read(leaking))
    assert "wind has 7 blanks, taken as 0." in model.plan(fr.read(leaking, accept="leaks")).notes


@pytest.mark.parametrize("method", [None, "elo"])
@pytest.mark.parametrize("typed", ["Arlo Fnch", "Finch, Arlo"])
def test_a_misspelt_starting_rating_is_refused(method, typed):
    games = [{"winner": "Arlo Finch", "loser": "Bina"}, {"winner": "Bina", "loser": "Cato"}]
    with pytest.raises(fr.InputError, match="who has no games, but not Arlo Finch"):
        fr.rate(games, method, start={typed: 1900, "Bina": 1500})


def test_a_score_far_past_the_target_is_a_bad_row():
    games = [{"side_a": f"P{n % 5}", "side_b": "Zed", "score_a": 10, "score_b": n % 9} for n in range(30)]
    games[7]["score_a"] = 19
    with pytest.raises(fr.InputError, match="a score of 19 stands out"):
        fr.read(games)
    assert len(fr.read(games, accept="scores")) == 30


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"effect": "rset"}, "`effect` needs the column 'rset'.*Did you mean.* 'rest'"),
        ({"curve": "age=age_a,age_c"}, "'age_c'"),
        ({"curve": "court"}, "must hold numbers, but has '(Clay|Hard)' at .* line 2"),
        ({"weight": "wind"}, "cannot be negative"),
        ({"count": "wind"}, "whole number of games"),
        ({"sharpness": "guild"}, "one value for a whole game"),
        ({"margin": "wind"}, "pair of columns"),
        ({"pairs": True}, "needs teams"),
        ({"skill_by": "position"}, "fewer than two values"),
        ({"head_start": "rest"}, "needs a built-in model of scores"),
        ({"anchor": "P100"}, "no player called 'P100'. Did you mean"),
        ({"start": {"Nobody": 1600}}, "Nobody in `start`"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(fr.InputError, match=message):
        fr.Model(**settings).plan(fr.read(league(300)[0]))


def test_a_count_or_a_weight_of_n_is_n_rows():
    frame = league(60)[0].iloc[:, :4].assign(n=np.arange(60) % 5 + 1)
    logs = ((frame.loc[frame.index.repeat(frame.n)], {}), (frame, {"count": "n"}), (frame, {"weight": "n"}))
    rows, *others = (
        fr.rate(log, prior_sd=200, side_effect=False, **more).leaderboard()[["rating", "sd"]]
        for log, more in logs
    )
    for other in others:
        np.testing.assert_allclose(other, rows, atol=1e-3)


@pytest.mark.parametrize("engine", ["laplace", None])
def test_an_anchor_and_logits(engine):
    frame = league(300)[0]
    plain = fr.fit(frame, **QUICK) if engine else fr.rate(frame)
    before, after = (
        result.leaderboard().set_index("player") for result in (plain, plain.shown("p3", "logit"))
    )
    assert after["rating"].to_numpy() == pytest.approx(
        (before["rating"] - before["rating"]["P3"]) * np.log(10) / 400
    )
    assert after.loc["P3", ["rating", "sd"]].tolist() == pytest.approx([0, 0], abs=1e-6)
    draws, noise = plain.skills(["P3", "P5"], 0)
    assert after["sd"]["P5"] * 400 / np.log(10) == pytest.approx(
        np.sqrt(np.var(draws @ [1, -1]) + noise @ [1, -1] @ [1, -1])
    )
    league_mean = plain.shown("league").leaderboard()
    assert (league_mean["rating"].mean(), league_mean["sd"].tolist()) == (
        pytest.approx(1500),
        pytest.approx(league_mean["relative_sd"].tolist()),
    )


def test_starting_ratings_are_the_prior():
    frame = league(300)[0].head(1).assign(side_a="Arlo", side_b="Bina", score_a=0.5, score_b=0.5)
    start = {"arlo": (1900, 1), "Bina": (1400, 1), "Cato": (2000, 1)}
    ratings = fr.rate(frame, start=start, prior_sd=300, draw_probability=0.2)
    assert ratings.leaderboard()["rating"].tolist() == pytest.approx([1900, 1400], abs=0.1)
    assert "Cato" in ratings.warnings[0]
    found = ratings.predict("Cato", "Arlo", newcomers=True)
    assert found.p_a + found.p_draw / 2 == pytest.approx(1 / (1 + 10 ** (-100 / 400)), abs=1e-3)


def test_playing_a_fair_handicap_costs_the_best_player_nothing():
    frame = (
        fr.simulate(players=6, games=40, drift=0, seed=1)
        .games.to_frame()
        .drop(columns="date")
        .assign(given=0)
    )
    before = fr.rate(frame)
    best, *_, worst = before.leaderboard()["player"]
    goals = before.predict(best, worst).handicap
    played = pd.DataFrame(
        [{"side_a": best, "side_b": worst, "score_a": 10, "score_b": 9, "given": goals}] * 3
    )
    told, untold = (fr.rate(pd.concat([frame, played]), head_start=name) for name in ("given", None))
    lost = [
        before.leaderboard()["relative"][0] - after.leaderboard()["relative"][0] for after in (told, untold)
    ]
    assert lost[0] < 10 < 30 < lost[1]
    assert told.predict(best, worst, given={"given": goals}).p_a == pytest.approx(0.5, abs=0.15)
