"""The page of a fit, in Chromium."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import foosrank_pp as fr

NAMES = "#leaderboard > table tbody bdi"
RANKS = "#leaderboard > table tbody td:first-child"
CHARTED = "#chart .key bdi"
VETERAN, REGULAR = "Zoë Veteran", "Sim17"


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def pick(page, box, typed):
    page.fill(box, typed)
    page.press(box, "Enter")


def test_hiding_the_idle_ranks_the_rest_among_themselves(visit, crowd_page, crowd_fit):
    page, active = visit(crowd_page), crowd_fit.leaderboard(hide_idle=True)
    assert texts(page, NAMES) == list(active["player"][:25])
    page.click("#more")
    assert texts(page, RANKS) == list(map(str, active["rank"]))
    page.fill("#search", "veteran ZOE")
    assert (texts(page, NAMES), texts(page, RANKS)) == ([VETERAN], ["not ranked"])
    assert "Untick to rank them" in page.inner_text("#count")
    page.uncheck("[value=idle]")
    assert texts(page, RANKS) == ["1"]


def test_a_header_sorts_everyone_and_again_reverses(visit, crowd_page, crowd_fit):
    page, active = visit(crowd_page), crowd_fit.leaderboard(hide_idle=True)
    games = "#leaderboard tbody td:last-child"
    page.click("#leaderboard th:has-text('Games')")
    assert list(map(int, texts(page, games))) == sorted(active["games"], reverse=True)[:25]
    page.press("#leaderboard th:has-text('Games') button", "Enter")
    assert list(map(int, texts(page, games))) == sorted(active["games"])[:25]


def test_coming_back_the_controls_and_the_rows_agree(visit, crowd_page):
    page = visit(crowd_page)
    page.uncheck("[value=idle]")
    page.goto("about:blank")
    page.go_back()
    expect(page.locator("[value=idle]")).not_to_be_checked()
    expect(page.locator(NAMES).first).to_have_text(VETERAN)


def test_on_a_phone_intervals_have_numbers_and_one_scale(visit, crowd_page, crowd_fit):
    page, board, scales = visit(crowd_page, 360), crowd_fit.leaderboard().set_index("player"), []
    for name in (VETERAN, REGULAR):
        page.fill("#search", name)
        low, high = round(board["low"][name]), round(board["high"][name])
        assert page.locator(".bar small").first.inner_text() == f"{low}–{high}"
        assert page.locator(".bar small").first.is_visible()
        width = page.locator(".bar i").first.evaluate("bar => getComputedStyle(bar, '::before').width")
        scales.append(float(width.removesuffix("px")) / (high - low))
    assert scales[0] == pytest.approx(scales[1], rel=0.01)


def test_a_rank_outside_its_range_is_explained(visit, tmp_path):
    """Many newcomers, each a little below Ann at best guess, of whom some are surely above her."""
    games = {"side_a": ["Ann"] * 300, "side_b": ["Bo"] * 300, "score_a": [1, 0] * 140 + [1] * 20}
    rows = [(f"N{number}", "Bo", 0.5) for number in range(30)]
    for column, values in zip(games, zip(*rows, strict=True), strict=True):
        games[column] += values
    frame = pd.DataFrame(games).assign(score_b=lambda log: 1 - log["score_a"])
    fr.write_report(fr.fit(frame, engine="laplace", seed=1, prior_sd=200), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert (texts(page, NAMES)[0], texts(page, ".ranks")[0][-1]) == ("Ann", "†")
    assert page.is_visible("#outside")
    page.check("[value=few]")
    assert not page.is_visible("#outside")


def test_without_scripts_the_active_lead_and_a_still_chart_remains(visit, crowd_page, crowd_fit):
    page = visit(crowd_page, 360, java_script_enabled=False)
    assert texts(page, NAMES) == list(crowd_fit.leaderboard(hide_idle=True)["player"])
    page.click("#others summary")
    assert VETERAN in page.inner_text("#others table")
    assert all(map(page.is_visible, ["#history figure svg", ".matrix", "#upsets", ".answer"]))
    assert page.locator("input:visible, button:visible").count() == 0


def test_the_picker_never_adds_or_drops_a_player_unasked(visit, crowd_page, crowd_fit):
    page = visit(crowd_page, view=f"#history/{REGULAR}")
    pick(page, "#add", REGULAR.lower())
    assert (texts(page, CHARTED), page.inner_text("#history [role=status]")) == (
        [REGULAR],
        f"{REGULAR} is already on the chart.",
    )
    page.fill("#add", "sim2")
    page.locator("#add-offers li").nth(1).dblclick()
    assert len(texts(page, CHARTED)) == 2
    for name in [name for name in crowd_fit.games.players if name not in texts(page, CHARTED)][:7]:
        pick(page, "#add", name)
    assert (len(texts(page, CHARTED)), texts(page, CHARTED)[0]) == (8, REGULAR)
    assert "Remove one first" in page.inner_text("#history [role=status]")
    assert len({line.get_attribute("stroke") for line in page.locator("#chart polyline").all()}) == 8
    for _ in range(8):
        page.locator("#chart .remove").first.press("Enter")
    assert page.locator("#chart svg").count() == 0


def test_the_chart_ends_on_the_boards_interval_and_reads_by_keyboard(visit, crowd_page, crowd_fit):
    page, now = (
        visit(crowd_page, view=f"#history/{REGULAR}"),
        crowd_fit.leaderboard().set_index("player").loc[REGULAR],
    )
    latest = f"{now['rating']:.0f} ({now['low']:.0f}–{now['high']:.0f})"
    assert texts(page, ".reading") == [latest]
    page.press("#chart input", "Home")
    first = crowd_fit.history(REGULAR).iloc[0]
    reading, cursor = texts(page, ".reading"), "#chart .cursor"
    assert reading == [f"{first['rating']:.0f} ({first['low']:.0f}–{first['high']:.0f})"]
    page.set_viewport_size({"width": 360, "height": 800})
    expect(page.locator("#chart svg")).to_have_attribute("width", re.compile(r"^3\d\d$"))
    assert (texts(page, ".reading"), page.get_attribute(cursor, "d")[:4]) == (reading, "M40,")
    page.hover(
        "#chart .canvas", position={"x": page.locator("#chart svg").bounding_box()["width"] - 2, "y": 99}
    )
    assert texts(page, ".reading") == [latest]


def test_any_two_players_can_be_compared(visit, crowd_page, crowd_fit):
    a, b = crowd_fit.leaderboard()["player"].iloc[[20, 33]]
    page = visit(crowd_page, view="#compare")
    pick(page, "#one", a)
    pick(page, "#other", b)
    better, _, win, _ = (float(bar.get_attribute("data-chance")) for bar in page.locator(".split i").all())
    assert better == pytest.approx(crowd_fit.chance_better(a, b), abs=0.02)
    assert win == pytest.approx(crowd_fit.predict(a, b).p_a, abs=0.005)
    page.reload()
    assert texts(page, "#compare .picking bdi") == [a, b]


def test_hostile_names_are_only_text(visit, hostile_fit, hostile_names, tmp_path):
    fr.write_report(hostile_fit, tmp_path / "page.html", title="</title><img src=x>")
    page = visit(tmp_path / "page.html", 360)
    assert page.title() == page.inner_text("h1") == "</title><img src=x>"
    for row, name in enumerate(texts(page, NAMES)):
        page.locator(NAMES).nth(row).click()
        expect(page.locator("#player h2")).to_have_text(name)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.go_back()
    page.click("nav >> text=Over time")
    for name in hostile_names:
        pick(page, "#add", name)
    for place in (NAMES, CHARTED, "#chart polyline", ".matrix thead bdi", ".matrix tbody bdi"):
        assert sorted(texts(page, place)) == sorted(hostile_names)
    assert set() < set(texts(page, "#upsets bdi")) <= set(hostile_names)


def test_a_page_keeps_the_fits_scale_and_anchor_and_a_player_sees_their_own(visit, tmp_path):
    games = fr.simulate("glicko", seed=1, players=6, games=80, days=30).games.to_frame()
    games = games.assign(table=["<b>old", "new"] * 40, heat=range(80))
    terms = {"skill_by": ["table"], "effect": ["heat"], "scale": "logit", "anchor": "league"}
    fit = fr.fit(games, engine="laplace", seed=1, prior_sd=200, drift=0, **terms)
    fr.write_report(fit, tmp_path / "page.html")
    page, in_logits = visit(tmp_path / "page.html", 360, "#terms"), fit.terms()
    assert texts(page, "#terms h3") == [name.capitalize() for name in in_logits]
    assert page.locator("#terms tbody tr").count() == sum(map(len, in_logits.values()))
    page.click("#terms a:has-text('Arlo') >> nth=0")
    own, tiles = in_logits["table"].query("player == 'Arlo'"), "#player .part .tiles"
    expect(page.locator(f"{tiles} dt")).to_have_text(list(own["level"]))
    shown = [float(text.replace("−", "-")) for text in texts(page, f"{tiles} b")]
    assert shown == pytest.approx(own["mean"].tolist(), abs=0.005)
    board = fit.leaderboard()
    assert texts(page, "#leaderboard tbody td b") == [f"{x:.2f}".replace("-", "−") for x in board["rating"]]
    assert "The league's average is 0" in page.text_content("#leaderboard")


def test_print_keeps_names_whole_charts_within_the_paper_and_every_row(visit, crowd_page, crowd_fit):
    page = visit(crowd_page, view=f"#history/{REGULAR}")
    expect(page.locator("#chart svg")).to_be_visible()
    # Printing lays the page out at the paper's width, and does not let the chart draw itself again.
    page.evaluate(
        "const canvas = document.querySelector('.canvas'); canvas.replaceWith(canvas.cloneNode(true))"
    )
    page.emulate_media(media="print")
    page.evaluate("document.body.style.width = '718px'")
    assert page.locator("#chart svg").bounding_box()["width"] <= 718
    page.evaluate("location.hash = 'leaderboard'; dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(NAMES)).to_have_count(len(crowd_fit.leaderboard(hide_idle=True)))
    assert page.locator("#leaderboard tbody th").first.bounding_box()["width"] > 200
