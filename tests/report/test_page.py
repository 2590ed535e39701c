import json
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import foosrank_pp as fr
from foosrank_pp.report import odds, page_data
from foosrank_pp.report.words import bound, for_players

EVERY_SECTION = ["leaderboard", "results", "history", "compare", "forecast", "trust"]
NO_HISTORY = [section for section in EVERY_SECTION if section != "history"]


@pytest.fixture
def report(tmp_path):
    def write(fit):
        checks = fr.write_report(fit, tmp_path / "page.html")
        page = BeautifulSoup((tmp_path / "page.html").read_text(encoding="utf-8"), "html.parser")
        assert not re.search(r"\b(nan|NaN|NaT)\b", page.get_text(" "))
        assert all(for_players(check.message) in page.get_text() for check in checks)
        assert not re.search(r"\s--[a-z]|`", page.main.get_text(" ") + page.footer.get_text())
        return page

    return write


def texts(page, selector):
    return [element.get_text() for element in page.select(selector)]


def sections(page):
    found = [section["id"] for section in page("section") if section["id"] != "player"]
    assert [link["href"][1:] for link in page.select("nav a")] == found
    return found


def quick_fit(games, model=None):
    return fr.fit(games, model, engine="laplace", seed=1, prior_sd=200, dynamics=())


def test_an_mcmc_page_shows_the_board_and_every_check(league_fit, report):
    page, board = report(league_fit), league_fit.leaderboard()
    assert sections(page) == EVERY_SECTION
    assert page.h1.get_text() == "Simulated office league"
    assert texts(page, ".board bdi") == list(board["player"])
    assert texts(page, ".board b") == [f"{rating:.0f}" for rating in board["rating"]]
    shown = [figures.split()[0] for figures in texts(page, "#statistics .checks small")]
    assert shown == [check.name for check in fr.check(league_fit)]
    assert len(page.select("#trust figure svg")) == 5
    chance = league_fit.chance_better(*board["player"][:2])
    assert int(texts(page, ".matrix tbody td")[1]) == pytest.approx(100 * chance, abs=1)


@pytest.mark.parametrize("model", ["goals", "thurstone", "bradley-terry", "placings"])
def test_each_model_has_a_page(model, report):
    page = report(quick_fit(fr.simulate(model, seed=1, players=8, games=50, days=30).games, model))
    assert sections(page) == (NO_HISTORY if model == "bradley-terry" else EVERY_SECTION)
    chances = [float(text.strip("<%")) for text in texts(page, ".chance")]
    assert chances == sorted(chances)
    assert 0 < chances[-1] < 50
    assert "approximate" in page.find(id="trust").get_text()


def test_an_undated_log_finds_its_upset_with_hindsight(report):
    results = {"side_a": "Ann", "side_b": "Bo", "score_a": [10] * 9 + [8], "score_b": [*range(9), 10]}
    page = report(quick_fit(pd.DataFrame(results)))
    assert sections(page) == NO_HISTORY
    assert texts(page, ".upsets span") == ["Bo beat Ann"]
    assert texts(page, ".upsets small") == ["10:8"]
    assert "hindsight" in page.find(id="upsets").get_text()


def test_one_game_is_enough(report):
    game = {"date": ["2025-03-01"], "side_a": "Ann", "side_b": "Bo", "score_a": 1, "score_b": 0}
    page = report(quick_fit(pd.DataFrame(game)))
    assert sections(page) == NO_HISTORY
    assert page.select_one(".summary").get_text().split()[:5] == ["1", "game", "·", "2", "players"]
    assert texts(page, ".board th small") == ["few games"] * 2


def test_long_histories_are_thinned_and_idle_ones_stop(crowd_fit, report, monkeypatch):
    monkeypatch.setattr(page_data, "_ALL_POINTS", 10 * len(crowd_fit.games.players))
    paths = json.loads(report(crowd_fit).find(id="data-paths").string)
    veteran, leader, last = paths[0], paths[1], paths[-1]
    assert [point[0] for point in veteran] == [crowd_fit.games.days[0]]
    assert len(last) == 10 < len(leader)
    assert (last[0][0], last[-1][0]) == tuple(crowd_fit.games.days[[0, -1]])


def test_a_chess_page_has_its_own_sections(report, visit, hostile_names, tmp_path):
    moves = fr.competence.example()
    moves = moves.where(moves.positions["move_number"] <= 20)
    renamed = dict(zip(moves.positions["player"].unique(), hostile_names[1:5], strict=True))
    moves = replace(moves, positions=moves.positions.replace({"player": renamed}))
    fit = fr.competence.fit(moves, likelihood="gaussian", seed=1, chains=2)
    page = report(fit)
    assert sections(page) == ["competence", "better", "games", "trust"]
    assert texts(page, ".board b") == [f"{c:.3f}" for c in fit.groups()["c"]]
    assert {f"{name} (12 games)" for name in renamed.values()} <= set(texts(page, "#competence text"))
    assert visit(tmp_path / "page.html", 360).evaluate("document.documentElement.scrollWidth") == 360


def test_online_ratings_have_no_report(tmp_path):
    with pytest.raises(fr.InputError, match="needs a posterior"):
        fr.write_report(fr.rate(fr.example(), "elo"), tmp_path / "page.html")


def test_trust_is_answered_and_a_limit_is_a_floor_or_a_ceiling(league_fit, report):
    page = report(replace(league_fit, warnings=("Ann and Anne look alike. Merge them with `aliases`.",)))
    assert texts(page, ".answer strong") == ["Yes, with some care."]
    assert texts(page, ".warnings li") == ["Ann and Anne look alike."]
    limits = {text.split()[0]: text.split("should be ")[1] for text in texts(page, ".checks small")}
    assert (limits["ess_bulk"], limits["divergences"]) == ("at least 400", "at most 0")
    failed = [fr.Check("", False, figure, 400, "") for figure in (30, 500)]
    assert list(map(bound, failed)) == ["at least", "at most"]


def test_a_leagues_page_never_holds_a_hidden_name(published):
    text = published[2].read_text(encoding="utf-8")
    assert ("Arlo" in text, "(hidden)" in text, "Bina" in text) == (True, True, False)


def test_a_large_leagues_odds_keep_the_tie_between_constant_partners(monkeypatch):
    """Only the sum of two skills is known, which a few factors alone would miss."""
    monkeypatch.setattr(odds, "_MOST_LOADINGS", 0)
    pairs = [f"A{number} & B{number}" for number in range(8)]
    games = pd.DataFrame(list(combinations(pairs, 2)) * 3, columns=["side_a", "side_b"])
    fit = quick_fit(fr.read(games.assign(score_a=10, score_b=7), accept="copies"))
    board = fit.leaderboard()
    found = odds.odds_data(fit, board, 0.0)
    factors, sd = np.array(found["factors"]) / found["unit"], np.array(found["sd"])
    correlation = factors @ factors.T
    for a, b, rest in found["links"]:
        correlation[[a, b], [b, a]] += rest
    np.fill_diagonal(correlation, 1)
    correlation, sd = correlation[: len(board), : len(board)], sd[: len(board)]
    weights = pd.Series({"A0": 0.5, "B0": 0.5, "A1": -0.5, "B1": -0.5})
    by_row, by_draw = (weights.reindex(names, fill_value=0) for names in (board["player"], fit.games.players))
    lead_sd = np.sqrt((by_row * sd) @ correlation @ (by_row * sd))
    assert lead_sd == pytest.approx((fit.draws("rating") @ by_draw.to_numpy()).std(), abs=15)
