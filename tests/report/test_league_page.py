"""A league's page, in Chromium, and the accessibility of every view."""

from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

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
    [("league", 360), ("report", 360), pytest.param("league", 1200, marks=pytest.mark.study)],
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
        # Matplotlib's thousands of shapes are one labelled image, and would take most of the time.
        found = page.evaluate("axe.run({exclude: ['figure svg']}, {resultTypes: ['violations']})")
        faults = {fault["id"]: [node["html"] for node in fault["nodes"]][:3] for fault in found["violations"]}
        assert faults == {}, view
