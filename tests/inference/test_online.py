"""The online methods from a log to ratings, against other implementations and worked examples."""

import numpy as np
import pandas as pd
import pytest
import trueskill
from scipy.optimize import brentq
from scipy.special import ndtr

import foosrank_pp as fr

Q = np.log(10) / 400


def games(rows, dates=None):
    frame = pd.DataFrame(rows, columns=["side_a", "side_b", "score_a", "score_b"])
    return fr.read(frame if dates is None else frame.assign(date=dates), accept="dates")


def board(result):
    return result.leaderboard().set_index("player").sort_index()


def random_games(seed, largest_team=1, count=80):
    """Wins, draws and losses among eight players, with days on which several are played."""
    rng, rows = np.random.default_rng(seed), []
    for _ in range(count):
        names, (a, b) = rng.permutation(list("ABCDEFGH")), rng.integers(1, largest_team + 1, 2)
        score = rng.choice([1, 0.5, 0], p=[0.45, 0.1, 0.45])
        rows.append((" & ".join(names[:a]), " & ".join(names[a : a + b]), score, 1 - score))
    return games(rows, np.datetime64("2024-01-01") + 3 * np.sort(rng.integers(60, size=count)))


@pytest.mark.parametrize("method", ["foosrank", "foosrank-fft", "joint"])
def test_one_game_between_newcomers(method):
    table = board(fr.rate(games([("Arlo", "Bina", 10, 5)]), method, prior_sd=350, drift=0))
    assert table.loc["Arlo", ["rating", "sd"]].tolist() == pytest.approx(
        [1655.3235069, 286.5736402], abs=1e-4
    )


def test_the_fft_and_the_integral_rate_a_league_alike():
    log = fr.example().select(np.arange(120))
    by_fft, by_integral = (
        fr.rate(log, m, prior_sd=350, drift=8).history() for m in ("foosrank-fft", "foosrank")
    )
    pd.testing.assert_frame_equal(by_fft, by_integral, rtol=0, atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_trueskill_matches_the_package(seed):
    log, beta, tau, chance = (
        random_games(seed, largest_team=3),
        400 + 100 * seed,
        2.0 * seed,
        0.05 + 0.1 * seed,
    )
    package = trueskill.TrueSkill(1500, 350, beta, tau, chance, backend="scipy")
    expected = dict.fromkeys(log.players, package.create_rating())
    for game, result in enumerate(log.result):
        teams = [{name: expected[name] for name in log.side_names(2 * game + side)} for side in (0, 1)]
        for team in package.rate(teams, ranks=[-result, result]):
            expected |= team
    found = board(fr.rate(log, "trueskill", beta=beta, tau=tau, draw_probability=chance))
    for name, rating in expected.items():
        assert found.loc[name, ["rating", "sd"]].tolist() == pytest.approx(
            [rating.mu, rating.sigma], abs=1e-6
        )


def test_elo_moves_by_half_its_step_between_equals():
    log = games([("Arlo", "Bina", 1, 0), ("Cato", "Dara", 1, 0)])
    for clock, second_step in (("global", 20), ("player", 40)):
        rating = board(fr.rate(log, "elo", k_factor=40, decay=1, clock=clock))["rating"]
        assert rating.tolist() == pytest.approx([1520, 1480, 1500 + second_step / 2, 1500 - second_step / 2])


def glickman_volatility(phi, sigma, v, delta, tau):
    def f(x):
        fit = np.exp(x) * (delta**2 - phi**2 - v - np.exp(x)) / (2 * (phi**2 + v + np.exp(x)) ** 2)
        return fit - (x - np.log(sigma**2)) / tau**2

    return np.exp(brentq(f, -30, 10, xtol=1e-13) / 2)


def glickman(log, second, volatility):
    """Weekly Glicko or Glicko-2 on the natural scale, updating every player in every period."""
    ceiling, weeks, pairs = 350 * Q, (log.days - 4) // 7, log.members.reshape(-1, 2)
    mu, phi, sigma = np.zeros(8), np.full(8, ceiling), np.full(8, volatility)
    for week in range(weeks[0], weeks[-1] + 1):
        phi = phi if second else np.minimum(np.hypot(phi, sigma), ceiling)
        pull, information = np.zeros((2, 8))
        for (a, b), score in zip(pairs[weeks == week], log.score_a[weeks == week], strict=True):
            for player, other, s in ((a, b, score), (b, a, 1 - score)):
                g = (1 + 3 * phi[other] ** 2 / np.pi**2) ** -0.5
                e = 1 / (1 + np.exp(-g * (mu[player] - mu[other])))
                pull[player] += g * (s - e)
                information[player] += g * g * e * (1 - e)
        if second:
            for p in np.flatnonzero(information):
                sigma[p] = glickman_volatility(
                    phi[p], sigma[p], 1 / information[p], pull[p] / information[p], 0.5
                )
            phi = np.minimum(np.hypot(phi, sigma), ceiling)
        phi = (phi**-2 + information) ** -0.5
        mu += phi**2 * pull
    return np.column_stack([1500 + mu / Q, phi / Q])


@pytest.mark.parametrize("method", ["glicko", "glicko2"])
def test_glicko_follows_glickmans_steps_through_idle_periods(method):
    log = random_games(5)
    found = board(fr.rate(log, method, period="week", drift=15))[["rating", "sd"]]
    assert found.to_numpy() == pytest.approx(glickman(log, method == "glicko2", 15 * 7**0.5 * Q), abs=1e-6)


@pytest.mark.parametrize("method", ["glicko", "glicko2"])
def test_a_period_that_overshoots_is_named(method):
    log = games([("Arlo", "Bina", *score) for score in [(1, 0), (1, 0), (0, 1)] * 100], "2024-01-01")
    fair_gap = 400 * np.log10(2)
    in_one_step, by_game = fr.rate(log, method), fr.rate(log, method, game_by_game=True)
    assert np.ptp(board(in_one_step)["rating"]) > 2 * fair_gap
    [warning] = in_one_step.warnings
    assert all(part in warning for part in ("overshot", "line 2:", "game_by_game"))
    assert np.ptp(board(by_game)["rating"]) == pytest.approx(fair_gap, abs=40)
    assert by_game.warnings == ()


@pytest.mark.parametrize("period", ["day", "week", "month"])
def test_an_ordinary_league_does_not_overshoot(period):
    assert fr.rate(fr.example(), "glicko2", period=period).warnings == ()


@pytest.mark.parametrize("name", ["foosey", "bwf_ms"])
def test_real_leagues_do_not_overshoot(real_data, name):
    assert not any("overshot" in text for text in fr.rate(real_data / f"{name}.csv", "glicko2").warnings)


def test_only_the_pairwise_poker_rule_is_zero_sum():
    rows = [
        (event, name, place)
        for event in range(20)
        for place, name in enumerate("ABCD", 1)
        if event < 15 or place > 1
    ]
    log = fr.read(pd.DataFrame(rows, columns=["event", "player", "place"]).astype({"event": str}))
    pairwise, average = (
        board(fr.rate(log, "poker-elo", poker_rule=rule)) for rule in ("pairwise", "average")
    )
    assert pairwise["rating"].mean() == pytest.approx(1500, abs=1e-9)
    assert average["rating"].mean() != pytest.approx(1500, abs=1e-6)


def test_history_holds_the_ratings_as_they_stood():
    log, settings = random_games(6), {"prior_sd": 300, "drift": 8, "draw_probability": 0.1}
    history, day = fr.rate(log, "thurstone", **settings).history(), log.times[40]
    earlier = board(fr.rate(log.select(log.times <= day), "thurstone", **settings))
    then = history[history["date"] == day].set_index("player")[["rating", "sd"]]
    assert len(then) >= 2
    assert then.to_numpy() == pytest.approx(earlier.loc[then.index, ["rating", "sd"]].to_numpy())


def test_the_board_measures_uncertainty_from_the_league_mean():
    """Two players' distances from their mean are half their difference, whose variance the oracle gives."""
    table = board(fr.rate(games([("Arlo", "Bina", 10, 5)]), "joint", prior_sd=350))
    half_gap_sd = np.sqrt((286.5736402**2 - 40375.54877) / 2)
    assert table["relative_sd"].tolist() == pytest.approx([half_gap_sd] * 2)
    assert (table["high"] - table["rating"]).tolist() == pytest.approx([1.6448536 * half_gap_sd] * 2)
    assert table["p_best"]["Arlo"] == pytest.approx(ndtr(155.3235 / half_gap_sd), abs=0.02)


def test_idle_and_barely_seen_players_can_be_hidden():
    rows = [("Arlo", "Bina", 1, 0)] * 10 + [("Bina", "Cato", 1, 0)]
    result = fr.rate(games(rows, ["2020-01-01"] * 10 + ["2024-01-01"]), "elo")
    assert board(result)[["idle", "few_games"]].to_numpy().tolist() == [[1, 0], [0, 0], [0, 1]]
    assert set(result.leaderboard(hide_idle=True)["player"]) == {"Bina", "Cato"}
    assert result.leaderboard(min_games=2)[["rank", "player"]].to_numpy().tolist() == [
        [1, "Arlo"],
        [2, "Bina"],
    ]
    with pytest.raises(fr.InputError, match="min_games"):
        result.leaderboard(min_games=12)


@pytest.mark.parametrize("base_rate", [2, 25, 100])
def test_a_timed_league_learns_its_base_rate(base_rate):
    frame = random_games(7, count=300).to_frame()
    frame[["score_a", "score_b"]] = np.random.default_rng(0).poisson(base_rate, (300, 2))
    learned = fr.rate(frame, "joint", model="goals", drift=0).parameters["base_rate"]
    assert learned == pytest.approx(base_rate, rel=0.1)


def test_an_option_of_another_method_is_reported():
    assert fr.rate(random_games(0), "glicko", k_factor=10).warnings == (
        "`k_factor` has no effect on the glicko method.",
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "glico"}, "no method called"),
        ({"method": "poker-elo"}, "cannot rate this kind of log"),
        ({"method": "elo", "model": "thurstone"}, "model of its own"),
        ({"method": "elo", "k_factor": float("nan")}, "`k_factor`"),
        ({"method": "foosrank"}, "not whole"),
    ],
)
def test_unusable_requests_are_refused(settings, message):
    with pytest.raises(fr.InputError, match=message):
        fr.rate(random_games(0), **settings)
