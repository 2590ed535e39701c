"""The page's forecasts are `predict`'s, over every outcome and kind of term. All games are simulated."""

from types import SimpleNamespace
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr

NAMES = np.array(["Arlo", "Bina", "Cato", "Dara", "Emre", "Faye"])
FIXED = {"engine": "laplace", "seed": 1, "prior_sd": 200, "drift": 0}
TERMS = {
    "skill_by": ["surface", "position"],
    "effect": ["wind", "hand"],
    "curve": ["age"],
    "group": ["club"],
    "sharpness": ["round"],
    "pairs": True,
}
CASES = {"glicko": TERMS, "goals": {"priors": {"pace": 150}}, "foosrank": {"skill_by": ["team-size"]}}
CASES |= {model: {} for model in ("davidson", "thurstone", "margin")}
LINE_UPS = [(["Arlo"], ["Bina"]), (["Faye", "Arlo"], ["Cato", "Dara"]), (["Emre"], ["Bina", "Faye"])]


def games_of(model, count=80):
    rng = np.random.default_rng(0)
    order, sizes = rng.permuted(np.tile(np.arange(6), (count, 1)), axis=1), rng.integers(1, 3, (count, 2))
    sides = [(row[:a], row[2 : 2 + b]) for row, (a, b) in zip(order, sizes, strict=True)]
    games = pd.DataFrame(
        [[" & ".join(NAMES[side]) for side in pair] for pair in sides], columns=["side_a", "side_b"]
    )
    options = {
        "surface": ["Clay", "Hard"],
        "round": ["early", "final"],
        "wind": [-2, 0, 1, 3],
        "neutral": [0, 1],
    }
    for name, values in {
        "hand": ["left", "right"],
        "club": ["Ox", "Elk", "Yak"],
        "age": range(18, 40),
    }.items():
        options |= {f"{name}_a": values, f"{name}_b": values}
    games = games.assign(**{name: rng.choice(values, count) for name, values in options.items()})
    lead = np.array([b.mean() - a.mean() for a, b in sides]) / 4 + 0.3 * (1 - games["neutral"])
    pace = np.array([a.mean() + b.mean() for a, b in sides]) / 6
    if model == "foosrank":
        won, low = rng.logistic(lead) > 0, rng.integers(2, 10, count)
        return games.assign(score_a=np.where(won, 10, low), score_b=np.where(won, low, 10))
    return games.assign(
        score_a=rng.poisson(np.exp(pace + lead / 2) / 2), score_b=rng.poisson(np.exp(pace - lead / 2) / 2)
    )


@pytest.fixture
def open_fit(visit, tmp_path, monkeypatch):
    """The page without its checks and their plots, which take most of the time."""
    monkeypatch.setattr("foosrank_pp.report.rating_page.rating_topics", lambda *_: [])
    monkeypatch.setattr(
        "foosrank_pp.report.rating_page.predictive", lambda _: SimpleNamespace(forecasts=pd.DataFrame())
    )

    def opened(fit):
        fr.write_report(fit, tmp_path / "page.html")
        return visit(tmp_path / "page.html")

    return opened


def go(page, view):
    page.evaluate(
        "view => new Promise(done => { onhashchange = () => setTimeout(done); location.hash = view })", view
    )


def shown(page, within="#chances"):
    return page.locator(f"{within} [data-chance]").evaluate_all(
        "bars => bars.map(bar => Number(bar.dataset.chance))"
    )


@pytest.mark.parametrize("model", CASES)
def test_a_games_forecast_is_predicts(open_fit, model):
    fit = fr.fit(games_of(model), model, side_effect=True, **FIXED, **CASES[model])
    page = open_fit(fit)
    for number, (a, b) in enumerate(LINE_UPS):
        given = {
            "surface": ["Clay", "Hard"][number % 2],
            "round": ["final", "early"][number % 2],
            "wind": 2.5 - number,
        }
        given |= {"hand": ("left", "right"), "club": ("Ox", "Yak"), "age": (19.5 + 12 * number, 27)}
        given, asked = {name: given[name] for name in fit.conditions}, {"home": ""} if number % 2 else {}
        for name, value in given.items():
            by_side = isinstance(value, tuple)
            asked |= {f"{name}:{a[0]}": value[0], f"{name}:{b[0]}": value[1]} if by_side else {name: value}
        go(page, f"#forecast/{'&'.join(a)}/{'&'.join(b)}?{urlencode(asked)}")
        forecast = fit.predict(a, b, home="home" in asked, given=given)
        chances = [chance for chance in (forecast.p_a, forecast.p_draw, forecast.p_b) if chance]
        assert shown(page) == pytest.approx(chances, abs=0.005), (a, b)


def test_an_events_forecast_is_predicts_and_its_result_is_whole(open_fit):
    games = fr.simulate("placings", seed=1, players=8, games=30, days=30).games.to_frame()
    games = games.assign(grid=np.random.default_rng(0).integers(1, 9, len(games)))
    fit = fr.fit(games, effect=["grid"], **FIXED)
    page, grid = open_fit(fit), {"Arlo": 1, "Bina": 8, "Cato": 3, "Dara": 5}
    go(page, f"#forecast/{'/'.join(grid)}?{urlencode({f'grid:{name}': at for name, at in grid.items()})}")
    places = fit.predict_places(list(grid), given={"grid": list(grid.values())})
    for name, row in places.iterrows():
        cells = page.locator(f"#chances tr:has-text('{name}') [data-sort]").all()
        assert [float(cell.get_attribute("data-sort")) for cell in cells] == pytest.approx(
            [row[1], 1 - row[4]], abs=0.005
        )
    go(page, "#results")
    assert (
        page.locator("#latest li >> nth=0").locator("bdi").count() == np.diff(fit.games.event_starts)[-1] > 3
    )


def test_conditions_have_controls_a_link_and_a_ranking(open_fit):
    fit = fr.fit(games_of("glicko"), "glicko", side_effect=True, skill_by=["surface"], curve=["age"], **FIXED)
    page = open_fit(fit)
    assert "leave out surface and age" in page.inner_text("#leaderboard")
    page.click("nav >> text=Forecast")
    for box, name in (("#first", "Arlo"), ("#second", "Faye")):
        page.fill(box, name)
        page.press(box, "Enter")
    assert page.locator("#forecast .chips bdi").all_text_contents() == ["Arlo", "Faye"]
    page.check("#home")
    page.select_option("#forecast select", "Clay")
    page.reload()
    ages = [float(box.input_value()) for box in page.locator("#forecast [type=number]").all()]
    given = {"surface": "Clay", "age": ages}
    assert page.is_checked("#home")
    assert shown(page)[0] == pytest.approx(fit.predict("Arlo", "Faye", home=True, given=given).p_a, abs=0.005)
    go(page, "#compare/Arlo/Faye?surface=Clay")
    assert shown(page, "#compare")[2] == pytest.approx(
        fit.predict("Arlo", "Faye", given=given).p_a, abs=0.005
    )

    offsets = fit.terms()["surface"].set_index(["player", "level"])["mean"]
    strengths = []
    for surface in ("Clay", "Hard"):
        go(page, f"#ranking?surface={surface}")
        strengths.append(float(page.inner_text("#ranking tr:has-text('Arlo') b")))
    assert strengths[0] - strengths[1] == pytest.approx(
        offsets["Arlo", "Clay"] - offsets["Arlo", "Hard"], abs=1.1
    )
