import os
import shutil
from importlib.util import find_spec

import pandas as pd
import pytest

import foosrank_pp as fr

if "CI" not in os.environ and find_spec("playwright") is None:
    # These need `uv sync --group browser`.
    collect_ignore = ["test_browser.py", "test_league_page.py", "test_odds.py"]


@pytest.fixture(scope="session")
def hostile_names():
    return [
        "<script>alert(1)</script>", "=1+1", "$x^2$", "[bold]", "李雷", "_under", '"><!--', "{{ 7*7 }}",
    ]  # fmt: skip


@pytest.fixture(scope="session")
def hostile_fit(hostile_names):
    games = fr.simulate("foosrank", seed=3, players=len(hostile_names), games=120, days=60).games
    renamed = games.to_frame().replace(dict(zip(games.players, hostile_names, strict=True)))
    return fr.fit(renamed, engine="laplace", seed=1, dynamics=())


@pytest.fixture(scope="session")
def crowd_fit():
    """More players than the board shows at first. The best of them left a year before the end."""
    games = fr.simulate("glicko", seed=2, players=40, games=600, days=90).games
    veteran = {"date": pd.Timestamp(games.times[0]) - pd.Timedelta(days=300), "side_a": "Zoë Veteran"}
    wins = pd.DataFrame(veteran | {"side_b": games.players, "score_a": 1, "score_b": 0})
    frame = pd.concat([wins, games.to_frame()], ignore_index=True)
    return fr.fit(frame, engine="laplace", seed=1, prior_sd=200, drift=2, dynamics=())


@pytest.fixture(scope="session")
def crowd_page(crowd_fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "crowd.html"
    fr.write_report(crowd_fit, path)
    return path


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A league with a guest, a hidden player, one yet to play and two seasons; its fit; and its page."""
    folder = tmp_path_factory.mktemp("league")
    games = fr.simulate("foosrank", seed=1, players=9, games=120, days=60, doubles=0.6).games.to_frame()
    games.replace("Cato", "Kohlschreiber", regex=True).to_csv(folder / "games.csv", index=False)
    names = {"hidden": ["Bina"], "guests": ["Dara"], "start": {"Arlo": 1600, "Late Starter": 1450}}
    path = fr.League.init(folder / "games.csv", folder / "league.toml", prior_sd=250, drift=5, **names).path
    with path.open("a", encoding="utf-8") as file:
        for name, day in (("First", games["date"][0]), ("Second", games["date"][70])):
            file.write(f'[[seasons]]\nname = "{name}"\nstart = {day.date()}\npull = 0.2\n')
    league = fr.League(path)
    fit = league.fit(prior_sd=250, drift=5, dynamics=(), side_effect=True)
    league.publish(fit=fit)
    return league, fit, league.settings.page


@pytest.fixture(scope="session")
def installed():
    def find(program):
        if (path := shutil.which(program)) is None:
            assert "CI" not in os.environ, f"CI needs Debian's {program} package"
            pytest.skip(f"{program} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def browser(installed):
    from playwright.sync_api import sync_playwright

    chromium = installed("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if that logged an error, raised a dialog or fetched anything."""
    trouble, pages = [], []

    def open_page(path, width=1200, view="", **options):
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(20_000)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url)
        )
        page.goto(path.as_uri() + view)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []
