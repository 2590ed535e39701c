"""A league's page, in Chromium, and the accessibility of every view."""

import re
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import foosrank_pp as fr

BROKEN_WORDS = """() => [...document.querySelectorAll("section:not([hidden]) bdi")]
  .filter((name) => !name.textContent.includes(" ") && name.getClientRects().length > 1)
  .map((name) => name.textContent)"""


def rows(page, selector):
    return page.locator(selector).evaluate_all(
        "rows => rows.map(r => [...r.children].map(c => c.textContent))"
    )


def number(text):
    return float(text.replace("−", "-") or 0)


def chances(page):
    return [float(bar.get_attribute("data-chance")) for bar in page.locator("#chances .split i").all()]


@pytest.mark.parametrize("scripts", [True, False])
def test_the_board_and_the_seasons_are_the_ladders(visit, published, scripts):
    league, _, path = published
    page, board = (
        visit(path, view="#seasons", java_script_enabled=scripts),
        league.board().sort_values("rank"),
    )
    assert page.locator("#leaderboard tbody bdi").all_text_contents() == list(board["player"])
    shown = [list(map(number, row[2:6])) for row in rows(page, "#leaderboard tbody tr")]
    assert shown == board[["rating", "change", "wins", "losses"]].round().to_numpy().tolist()
    assert f"Champion: {league.seasons()[0].champions[0]}." in page.inner_text("#seasons")


def test_a_link_opens_a_players_changes_reasons_and_records(visit, published):
    league, _, path = published
    page, record = visit(path, view="#player/arlo"), league.player("Arlo")
    assert page.inner_text("#player .tiles b >> nth=0") == f"{record.rating:.0f}"
    page.click("#player .games + button")
    *entries, start = rows(page, "#player .games li")
    assert start[1:] == ["Starting rating", "1600.0"]
    for (_, what, moved), entry in zip(entries, record.entries[::-1].itertuples(), strict=True):
        assert what.endswith(entry.reason)
        assert moved.replace("−", "-").lstrip("+") == f"{entry.change:z.1f}{entry.rating:.1f}"
    for heading, met in (("Head to head", record.opponents), ("Partners", record.partners)):
        shown = {
            row[0]: list(map(int, row[1:4]))
            for row in rows(page, f".part:has(h3:text('{heading}')) tbody tr")
        }
        assert shown == {row.player: [row.games, row.wins, row.losses] for row in met.itertuples()}


def test_a_link_to_nobody_says_so(visit, published):
    page = visit(published[2], view="#player/Bina")
    assert page.inner_text("#unknown") == "Nobody on this page is called Bina."


def test_any_line_up_is_forecast_as_the_fit_would(visit, published):
    _, fit, path = published
    a, b = ["Arlo", "Emre"], ["Kohlschreiber", "Faye"]
    page = visit(path, 360, "#forecast/Arlo&Emre/Kohlschreiber")
    page.fill("#second", "fay")
    page.click("#second-offers li")
    assert chances(page)[0] == pytest.approx(fit.predict(a, b).p_a, abs=0.005)
    page.check("#home")
    assert chances(page)[0] == pytest.approx(fit.predict(a, b, home=True).p_a, abs=0.005)
    page.uncheck("#home")
    page.click("#even")
    splits = [fit.predict(pair, sorted({*a, *b} - {*pair})).p_a for pair in combinations(a + b, 2)]
    assert abs(chances(page)[0] - 0.5) == pytest.approx(min(abs(p - 0.5) for p in splits), abs=0.005)


@pytest.mark.parametrize(
    ("which", "width"),
    [
        ("league", 360),
        pytest.param("report", 360, marks=pytest.mark.study),
        pytest.param("league", 1200, marks=pytest.mark.study),
    ],
)
def test_every_view_fits_the_screen_and_passes_the_accessibility_check(
    visit, published, crowd_page, which, width
):
    path, axe = published[2] if which == "league" else crowd_page, Axe()
    page = visit(path, width)
    page.evaluate("document.querySelector('#statistics').open = true")
    views = page.locator("nav a").evaluate_all("links => links.map(link => link.hash)")
    views += ["#player/Arlo", *["#player/Late Starter", "#compare/Late Starter/Arlo"] * (which == "league")]
    page.evaluate(axe.axe_script)
    for view in views:
        page.evaluate("hash => { location.hash = hash }", view)
        expect(page.locator(view.split("/")[0])).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width, view
        assert page.evaluate(BROKEN_WORDS) == [], view
        found = page.evaluate("axe.run({resultTypes: ['violations']})")
        faults = {fault["id"]: [node["html"] for node in fault["nodes"]][:3] for fault in found["violations"]}
        assert faults == {}, view


@pytest.fixture(scope="module")
def second_week(tmp_path_factory):
    """A page published again after a correction, with a forfeit, a newcomer, a new season and a hidden
    champion, whom the log spells in three ways."""
    folder, games = (
        tmp_path_factory.mktemp("private folder"),
        pd.read_csv(Path(__file__).parents[1] / "data/league/games.csv"),
    )
    games.loc[len(games)] = ["2025-05-05", "Faye", "Beeny", 10, 0]
    games.loc[len(games)] = ["2025-05-05", "Cato", "BINA", 10, 0]
    games["note"] = [""] * 241 + ["forfeit", "Bina was tired"]
    games.to_csv(log := folder / "games.csv", index=False)
    path = fr.League.init(log, folder / "league.toml", hidden="bina", aliases={"Beeny": "Bina"}).path
    seasons = "[[seasons]]\nstart = 2025-01-01\n[[seasons]]\nstart = 2025-05-05\npull = 0.5\n"
    text = path.read_text(encoding="utf-8").replace("# leave_out = []", "leave_out = [245]")
    path.write_text(text + seasons, encoding="utf-8")
    games.loc[len(games)] = ["2025-05-05", "Bina", "bina", 10, 0, ""]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("foosrank_pp.report.rating_page.rating_topics", lambda *_: [])
        patch.setattr(
            "foosrank_pp.report.rating_page.predictive", lambda _: SimpleNamespace(forecasts=pd.DataFrame())
        )
        for loser in (0, 9):
            games.loc[240, "score_b"] = loser
            games.to_csv(log, index=False)
            league = fr.League(path)
            league.publish(fit=league.fit(engine="laplace", prior_sd=250, drift=5, dynamics=()))
    return league, league.settings.page


def test_the_page_holds_no_hidden_name_and_no_folder(second_week):
    league, path = second_week
    assert not re.search(
        r"(?i)\bbina\b|beeny|private folder", path.read_text(encoding="utf-8") + league.chat()
    )


def test_the_page_explains_the_week(visit, second_week):
    league, path = second_week
    page = visit(path)
    assert "changed earlier ratings of Arlo, Juno." in page.inner_text("#revised")
    assert "changed earlier ratings of Arlo, Juno." in fr.League(league.path).chat()
    assert rows(page, "#leaderboard tbody tr")[-1][:2] == ["–", "Juno provisionalwon\xa01, lost\xa00"]
    assert "from games alone" in page.inner_text("#leaderboard")
    assert "Champion: (hidden)." in page.text_content("#seasons")
    assert "left out 1 bad row" in page.text_content("#trust")
    assert "note" in page.text_content("#reading")
    page = visit(path, view="#player/Faye")
    assert "won by forfeit" in page.inner_text("#player .games li >> nth=0")
    assert "while a player is away" in page.inner_text("#player")


def test_compare_gives_one_figure_and_ranges_that_hold_their_ratings(visit, second_week):
    page = visit(second_week[1], view="#compare/Arlo/Cato")
    names = page.locator(".matrix thead bdi").all_text_contents()
    cell = rows(page, ".matrix tbody tr")[names.index("Arlo")][1 + names.index("Cato")]
    assert page.inner_text("#comparison .chances b >> nth=0") == f"{cell}%"
    page = visit(second_week[1], view="#compare/Juno/Arlo")
    ranged = [
        re.findall(r"\d{3,}", tile)
        for tile in page.locator("#comparison dd:has-text('likely')").all_inner_texts()
    ]
    assert [int(low) < int(rating) < int(high) for rating, low, high in ranged] == [True, True]
