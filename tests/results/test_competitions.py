"""Series, brackets and seasons, against the enumeration of every way that they can go."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

import foosrank_pp as fr
from foosrank_pp.results.forecasts.brackets import round_chances, seed_order
from foosrank_pp.results.forecasts.games import series_chance, series_scores

SIDES = ["Arlo", "Bina", "Cato", "Dara"]


@pytest.fixture(scope="module")
def rated():
    """Glicko's players are independent and normal, so that the tests can integrate over them."""
    rows = [("Arlo", "Bina"), ("Arlo", "Cato"), ("Bina", "Dara"), ("Cato", "Dara"), ("Bina", "Cato")]
    games = pd.DataFrame(rows, columns=["side_a", "side_b"]).assign(score_a=1, score_b=0, date="2025-01-06")
    return fr.rate(games, "glicko", prior_sd=300)


def beats(rated):
    """The chance that i beats j at each point of a Gauss-Hermite grid of skills, and the points' weights."""
    board = rated.leaderboard().set_index("player").loc[SIDES]
    nodes, weights = np.polynomial.hermite_e.hermegauss(12)
    grid = np.array(list(product(range(12), repeat=4))).T
    skill = board[["rating"]].to_numpy() + board[["sd"]].to_numpy() * nodes[grid]
    return 1 / (1 + 10 ** ((skill[None] - skill[:, None]) / 400)), (weights / weights.sum())[grid].prod(
        axis=0
    )


def title_chances(win):
    """Seeds 1 v 4 and 2 v 3, then the final: all eight ways."""
    titles = np.zeros_like(win[0])
    for upper, lower in product([(0, 3), (3, 0)], [(1, 2), (2, 1)]):
        for final in ((upper[0], lower[0]), (lower[0], upper[0])):
            titles[final[0]] += win[upper] * win[lower] * win[final]
    return titles


@pytest.mark.parametrize("best_of", [1, 5])
def test_given_the_skills_a_bracket_is_exact(best_of):
    one, other = np.triu_indices(4, 1)
    chances = np.random.default_rng(1).dirichlet([2, 1, 2], (3, 6))
    game = np.zeros((4, 4, 3))
    game[one, other] = (chances[..., 0] / (1 - chances[..., 1])).T
    game[other, one] = 1 - game[one, other]
    expected = title_chances(binom.sf(best_of // 2, best_of, game)).mean(axis=1)
    assert round_chances(chances, 4, [best_of] * 2)[:, -1] == pytest.approx(expected, abs=1e-12)


def test_a_four_side_bracket_matches_enumeration_over_the_posterior(rated):
    win, weights = beats(rated)
    table = rated.bracket(SIDES[::-1])
    assert table["side"].tolist() == SIDES
    assert table["p_win"].tolist() == pytest.approx(title_chances(win) @ weights, abs=0.004)


def test_the_best_seeds_get_the_byes_and_meet_last(rated):
    assert (seed_order(8) + 1).tolist() == [1, 8, 4, 5, 2, 7, 3, 6]
    table = rated.bracket(["Dara", "Arlo", "Bina"], keep_order=True)
    assert table.attrs["first_round"] == [("Dara", None), ("Arlo", "Bina")]
    assert (table["p_final"][0], table["p_final"].sum(), table["p_win"].sum()) == pytest.approx((1, 2, 1))


def test_doubt_carries_through_a_series(rated):
    board = rated.leaderboard().set_index("player").loc[["Arlo", "Dara"]]
    lead = norm.ppf((np.arange(4000) + 0.5) / 4000, -board["rating"].diff().iloc[1], np.hypot(*board["sd"]))
    game = 1 / (1 + 10 ** (-lead / 400))
    series = rated.predict("Arlo", "Dara", best_of=7)
    assert series.p_a == pytest.approx(binom.sf(3, 7, game).mean(), abs=0.002)
    assert series.p_a < binom.sf(3, 7, game.mean()) - 0.03
    assert series.scores.query("a == 4 and b == 0")["p"].item() == pytest.approx((game**4).mean(), abs=0.002)


def test_a_series_scores_add_up_to_its_chance():
    chances = np.array([[0.5, 0.2, 0.3], [0.1, 0.0, 0.9]])
    a, _, p = map(np.array, series_scores(chances, 5))
    assert (p.sum(), p[a == 3].sum()) == pytest.approx((1, series_chance(chances, 5).mean()))


def test_a_season_matches_enumeration_and_counts_the_games_played(rated, tmp_path):
    fixtures = [(0, 1), (2, 3), (3, 0)]
    rows = "".join(f"2025-01-06,{SIDES[a]},{SIDES[b]},,\n" for a, b in fixtures)
    (path := tmp_path / "log.csv").write_text(
        "date,side_a,side_b,score_a,score_b\n2025-01-06,Dara,Bina,1,0\n" + rows
    )
    win, weights = beats(rated)
    points, places = np.zeros(4), np.zeros((4, 4))
    for games in product(*((game, game[::-1]) for game in fixtures)):
        chance = np.prod([win[game] for game in games], axis=0) @ weights
        total = 2 * np.bincount([3, *(winner for winner, _ in games)], minlength=4)
        points += chance * total
        for side, own in enumerate(total):
            places[side, np.sum(total > own) : np.sum(total >= own)] += chance / np.sum(total == own)
    table = rated.season(path, points=(2, 1, 0)).set_index("side").loc[SIDES]
    assert table["points"].tolist() == [0, 0, 0, 2]
    assert table["expected_points"].tolist() == pytest.approx(points, abs=0.01)
    assert np.array(table["p_place"].tolist()) == pytest.approx(places, abs=0.01)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Arlo,Bina\nArlo,Binna\n", "line 3: .*Did you mean Bina.*newcomers"),
        ("Arlo,Bina\nCato,Cato\n", "(?s)line 3.*named twice"),
        ("Arlo,Bina\nCato,\n", "(?s)line 3.*a player's name"),
    ],
)
def test_a_bad_fixture_gets_its_line(rated, tmp_path, rows, message):
    (path := tmp_path / "fixtures.csv").write_text("side_a,side_b\n" + rows)
    with pytest.raises(fr.InputError, match=message):
        rated.season(path)


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        (["Arlo"], {}, "from 2 to"),
        (["Arlo", "Bina", "arlo"], {}, "named twice"),
        (["Arlo & Bina", "Cato & Arlo"], {}, "named twice"),
        (SIDES, {"best_of": 4}, "odd number"),
        (SIDES, {"best_of": [1, 3, 5]}, "each of the 2 rounds"),
    ],
)
def test_a_bad_bracket_is_refused(rated, sides, options, message):
    with pytest.raises(fr.InputError, match=message):
        rated.bracket(sides, **options)


def test_a_bracket_uses_the_columns_given_and_needs_them():
    games = pd.DataFrame({"side_a": "Arlo", "side_b": "Bina", "surface": ["Clay", "Grass"] * 15})
    games = games.assign(score_a=[1, 0] * 15, score_b=[0, 1] * 15)
    fixed = {"prior_sd": 200, "priors": {"surface_spread": 200}}
    fit = fr.fit(games, engine="laplace", seed=1, skill_by=["surface"], **fixed)
    on_clay = fit.bracket(["Arlo", "Bina"], keep_order=True, given={"surface": "Clay"})
    expected = fit.predict("Arlo", "Bina", given={"surface": "Clay"}).p_a
    assert (on_clay["p_win"][0], on_clay.attrs["warnings"]) == (pytest.approx(expected, abs=0.002), ())
    with pytest.raises(fr.InputError, match="need surface"):
        fit.bracket(["Arlo", "Bina"])
    with pytest.raises(fr.InputError, match=r"model uses .surface."):
        fit.bracket(["Arlo", "Bina"], given={"court": "Clay"})
