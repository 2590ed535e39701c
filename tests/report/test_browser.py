import pytest

import foosrank_pp as fr

NAMES = "#leaderboard tbody bdi"


@pytest.fixture(scope="module")
def crowd_page(crowd_fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "crowd.html"
    fr.write_report(crowd_fit, path)
    return path


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.mark.parametrize("width", [360, 1200])
def test_the_picker_adds_and_removes_players(visit, crowd_page, width):
    page = visit(crowd_page, width)
    first, *others = texts(page, "#picked bdi")
    assert texts(page, "#chart polyline") == [first, *others] == texts(page, NAMES)[:4]
    page.fill("#picker", "zoe")
    page.press("#picker", "Enter")
    page.locator("#picked button").first.click()
    assert texts(page, "#chart polyline") == [*others, "Zoë Veteran"]
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_chart_survives_no_players_and_too_many(visit, crowd_page):
    page = visit(crowd_page)
    for _ in range(4):
        page.locator("#picked button").first.dispatch_event("click")
    assert page.locator("#chart svg").count() == 0
    for _ in range(10):
        page.locator("#offers button").last.dispatch_event("click")
    colours = [line.get_attribute("stroke") for line in page.locator("#chart polyline").all()]
    assert len(colours) == len(set(colours)) == 8


def test_pointing_at_the_chart_reads_off_ratings(visit, crowd_page, crowd_fit):
    page = visit(crowd_page)
    chart = page.locator("#chart svg")
    chart.hover(position={"x": chart.bounding_box()["width"] - 2, "y": 100})
    leader = crowd_fit.leaderboard(hide_idle=True).iloc[0]
    name, rating = texts(page, "#picked button")[0].rsplit(" ", 1)
    assert name == leader["player"]
    assert int(rating) == pytest.approx(leader["rating"], abs=15)


def test_hiding_the_idle_ranks_the_rest_among_themselves(visit, crowd_page, crowd_fit):
    page, active = visit(crowd_page), crowd_fit.leaderboard(hide_idle=True)
    assert texts(page, NAMES) == list(active["player"][:25])
    page.click("#more")
    assert texts(page, "#leaderboard tbody td:first-child") == list(map(str, active["rank"]))
    page.fill("#search", "ZOE")
    assert texts(page, "#leaderboard tbody td:first-child") == ["–"]
    page.uncheck("[value=idle]")
    assert texts(page, "#leaderboard tbody td:first-child") == ["1"]
    assert "idle since" in page.inner_text("#leaderboard tbody")


def test_without_scripts_the_whole_board_and_a_still_chart_remain(visit, crowd_page, crowd_fit):
    page = visit(crowd_page, java_script_enabled=False)
    assert texts(page, NAMES) == list(crowd_fit.leaderboard()["player"])
    assert page.locator("#history figure svg").is_visible()
    assert not page.locator("#picker").is_visible()


def test_hostile_names_are_only_text(visit, hostile_fit, hostile_names, tmp_path):
    fr.write_report(hostile_fit, tmp_path / "page.html", title="</title><img src=x>")
    page = visit(tmp_path / "page.html", 360)
    assert page.title() == page.inner_text("h1") == "</title><img src=x>"
    for name in set(hostile_names) - set(texts(page, "#picked bdi")):
        page.fill("#picker", name)
        page.press("#picker", "Enter")
    for place in (NAMES, "#picked bdi", "#chart polyline", ".matrix thead bdi", ".matrix tbody bdi"):
        assert sorted(texts(page, place)) == sorted(hostile_names)
    assert set() < set(texts(page, "#upsets bdi")) <= set(hostile_names)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
