"""The live ladder, as a bot uses it."""

import datetime
import json
import math
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foosrank_pp as fr
from foosrank_pp.games.scale import DOUBLING_POINTS, THURSTONE_BETA
from foosrank_pp.inference import plackett_luce
from foosrank_pp.inference.online import fields
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.model.outcomes.quadrature import EXACT

DATA = Path(__file__).parents[1] / "data"
# A fifth of games are drawn between equals.
ETA, DRAW_MARGIN = 0.5, THURSTONE_BETA * 0.2533471031357997
RESULTS = [(1, 0), (0.5, 0.5), (0, 1)]
TWINS = {
    "foosrank": ("race", {}, [(10, 0), (3, 10), (21, 19)], lambda a, b: (a, b, DOUBLING_POINTS)),
    "goals": ("goals", {"base_rate": 1.5}, [(0, 0), (7, 1), (1, 2)], lambda a, b: (a, b, 1.5)),
    "glicko": ("logistic", {"draw_weight": ETA}, RESULTS, lambda a, b: (a - b, ETA, 0)),
    "davidson": ("davidson", {"draw_weight": ETA}, RESULTS, lambda a, b: (a - b, ETA, 0)),
    "thurstone": (
        "probit",
        {"draw_margin": DRAW_MARGIN},
        RESULTS,
        lambda a, b: (a - b, THURSTONE_BETA, DRAW_MARGIN),
    ),
}
PAIRS = [((1500, 350), (1500, 350)), ((1400, 60), (1650, 20)), ((2600, 900), (1300, 50))]


@pytest.mark.parametrize("model", TWINS)
@pytest.mark.parametrize(("ann", "bo"), PAIRS)
def test_updates_and_forecasts_are_the_reference_twins(model, ann, bo):
    name, values, scores, arguments = TWINS[model]
    twin, lead, variance = OUTCOMES[name], float(ann[0] - bo[0]), float(ann[1] ** 2 + bo[1] ** 2)
    ladder = fr.Ladder(model, draw_probability=0.2, start={"Ann": ann, "Bo": bo})
    chances = twin.forecast(np.array([lead]), np.array([variance]), values, Ending(10))
    assert ladder.predict("Ann", "Bo") == pytest.approx(chances[:, 0], abs=1e-4)
    for a, b in scores:
        game = (*map(float, arguments(a, b)), 0.0, 0.0)
        _, slope, _, curvature, _, _ = twin.evidence_source(game, lead, 0.0, variance, 0.0, 0.0, 1.0, EXACT)
        assert ladder.add("Ann", "Bo", a, b)["Bo"] == pytest.approx(-(bo[1] ** 2) * slope, abs=1e-3)
        assert ladder.rating("Ann").sd == pytest.approx(
            math.sqrt(ann[1] ** 2 - ann[1] ** 4 * curvature), abs=1e-3
        )
        ladder.undo()


@pytest.mark.parametrize("places", [[2, 1], [1, 1, 3, 4], [3, 1, 2, 3, 6, 3, 7, 7]])
def test_an_events_update_is_the_reference_twins(places):
    rng = np.random.default_rng(len(places))
    mean, sd = rng.normal(1500, 200, len(places)), rng.uniform(40, 300, len(places))
    order, groups = plackett_luce.finishing_order(np.array(places, float))
    _, slope, _ = fields.update(mean[order], np.diag(sd[order] ** 2), groups, True)
    ladder = fr.Ladder("placings", start=dict(enumerate(zip(mean, sd, strict=True))))
    changes = ladder.add_event(range(len(places)), places=places)
    assert [changes[entrant] for entrant in order] == pytest.approx(sd[order] ** 2 * slope, abs=1e-4)


def test_a_race_forecast_follows_the_games_target_and_rules():
    ladder = fr.Ladder("foosrank", win_by_two=True, drift=0, start={"Ann": (1700, 0.01), "Bo": (1500, 0.01)})
    ladder.add("Cy", "Di", 3, 1)
    assert ladder.predict("Ann", "Bo").p_a == pytest.approx(fr.race_chance(200, 3, win_by_two=True))
    assert ladder.predict("Ann", "Bo", target=21).p_a == pytest.approx(
        fr.race_chance(200, 21, win_by_two=True)
    )


def test_part_of_a_game_counts_in_proportion():
    changes = fr.Ladder().add({"Ann": 1, "Bo": 0.25}, ["Cy", "Di"], 1, 0)
    assert changes["Ann"] == pytest.approx(4 * changes["Bo"])
    assert changes["Ann"] + changes["Bo"] == pytest.approx(-2 * changes["Cy"])


def test_doubt_grows_with_absence():
    ladder = fr.Ladder(drift=4)
    ladder.add("Ann", "Bo", 1, 0, date="2026-01-01")
    rating, sd = ladder.rating("Ann")
    ladder.add("Cy", "Bo", 1, 0, date="2026-04-11")
    assert ladder.rating("Ann") == pytest.approx((rating, math.hypot(sd, 4 * 10)))


IDS = ["Ann", "1", 1, 2**70, 2.5, ("guild", 7), "李雷"]
GAMES = st.tuples(
    st.permutations(IDS), st.integers(0, 5), st.integers(0, 5), st.sampled_from(["game", "event", "undo"])
)


@settings(max_examples=10)
@given(st.sampled_from(["foosrank", "glicko", "margin"]), st.lists(GAMES, max_size=8))
def test_saving_and_undoing_leave_no_trace(tmp_path_factory, model, games):
    plain, other, path = fr.Ladder(model), fr.Ladder(model), tmp_path_factory.mktemp("bot") / "ladder.json"
    for day, (order, a, b, kind) in enumerate(games, 1):
        for ladder in (plain, other)[kind == "undo" :]:
            if kind == "event":
                ladder.add_event([[player] for player in order[:3]])
            else:
                ladder.add(order[:2], order[2:3], a, b, date=f"2026-01-{day:02}")
        other.save(path)
        other = fr.Ladder.load(path)
        if kind == "undo":
            other.undo()
        assert other.predict(IDS[:2], IDS[2:]) == plain.predict(IDS[:2], IDS[2:])
        assert list(map(other.rating, IDS)) == list(map(plain.rating, IDS))
    assert other.state.players == plain.state.players


def test_a_file_of_version_1_opens():
    path = DATA / "formats/ladder_v1.json"
    ladder = fr.Ladder.load(path)
    assert ladder.rating(42).rating == {row[0]: row[1] for row in json.loads(path.read_text())["players"]}[42]
    ladder.undo(2)
    assert ladder.leaderboard()[["player", "rating", "sd"]].to_numpy().tolist() == [["Ann", 1620, 80]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ladder: ladder.add("Ann", ["Cy", "Ann"], 1, 0), "named twice"),
        (lambda ladder: ladder.add("Cy", [], 1, 0), "needs a player"),
        (lambda ladder: ladder.add("Cy", None, 1, 0), "cannot stand for a player"),
        (lambda ladder: ladder.add("Cy", "Bo", math.nan, 0), "score_a"),
        (lambda ladder: ladder.add("Cy", "Bo", 1, "0"), "score_b"),
        (lambda ladder: ladder.add("Cy", {"Bo": 2}, 1, 0), "from 0 to 1"),
        (lambda ladder: ladder.add("Cy", "Bo", 1, 0, date="5/1/26"), "year-month-day"),
        (lambda ladder: ladder.add("Cy", "Bo", 1, 0, date="2026-01-04"), "in order of play"),
        (lambda ladder: ladder.add("Cy", "Bo", 1, 0, date="2206-01-06"), "check the year"),
        (lambda ladder: ladder.add("Cy", "Di", 1, 0, date="2006-01-06"), "check the year"),
        (lambda ladder: ladder.add_event(["Cy", "Bo"], date="2206-01-06"), "check the year"),
        (lambda ladder: ladder.new_season(0.5, date="2206-01-06"), "check the year"),
        (lambda ladder: ladder.add_event("Ann"), "list of 2"),
        (lambda ladder: ladder.add_event(["Ann", "Cy"], places=[1]), "one place for each"),
        (lambda ladder: ladder.add_event([1, 2], places={1: 2, 2: 1}), "in a list"),
        (lambda ladder: ladder.add("Ann", "Bo", 1, 0, home="Bo"), "home side first"),
        (lambda ladder: ladder.predict("Ann", "Bo", home="Bo"), "home side first"),
        (lambda ladder: ladder.leaderboard(min_games="3"), "min_games"),
        (lambda ladder: ladder.undo(2), "Only 1 game"),
        (lambda ladder: ladder.set_rating("Ann", 1500, -1), "`sd`"),
        (lambda ladder: ladder.matchmake(["Ann"]), "from 2"),
        (lambda _: fr.Ladder("elo"), "glicko"),
        (lambda _: fr.Ladder(drfit=3), "Did you mean 'drift'"),
    ],
)
def test_bad_input_changes_nothing(call, message):
    ladder, untouched = fr.Ladder(), fr.Ladder()
    for each in (ladder, untouched):
        each.add("Ann", "Bo", 1, 0, date="2026-01-05")
    with pytest.raises(fr.InputError, match=message):
        call(ladder)
    assert ladder.state == untouched.state


@pytest.mark.parametrize(
    ("model", "settings", "games"), [("foosrank", {"target": 10}, 0), ("foosrank", {}, 12), ("goals", {}, 0)]
)
def test_a_score_typed_ten_times_too_high_needs_vouching_for(model, settings, games):
    ladder = fr.Ladder(model, **settings)
    for _ in range(games):
        ladder.add("Ann", "Bo", 10, 4)
    with pytest.raises(fr.InputError, match="accept=True"):
        ladder.add("Cy", "Bo", 100, 4)
    assert "Cy" not in ladder
    assert ladder.add("Cy", "Bo", 100, 4, accept=True)["Cy"] > 0


def test_a_leap_into_the_future_needs_vouching_for_once():
    def add(days, **more):
        ladder.add("Ann", "Bo", 1, 0, date=datetime.date.today() + datetime.timedelta(days), **more)

    ladder = fr.Ladder()
    for earlier in ([], [-9000, -4000, 0]):
        for days in earlier:
            add(days)
        with pytest.raises(fr.InputError, match="accept=True"):
            add(365)
    add(13_000, accept=True)
    add(13_400)
    with pytest.raises(fr.InputError, match="accept=True"):
        add(26_000)
    assert ladder.leaderboard()["games"].tolist() == [5, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [("[1]", "damaged"), ('{"format": "foosrank ladder", "version": 2}', "Upgrade"), ("{", "damaged")],
)
def test_another_file_is_not_loaded(tmp_path, text, message):
    (path := tmp_path / "other.json").write_text(text)
    with pytest.raises(fr.InputError, match=message):
        fr.Ladder.load(path)


def test_another_file_is_not_replaced(tmp_path):
    (path := tmp_path / "games.json").write_text("[1]")
    with pytest.raises(fr.InputError, match="not a ladder"):
        fr.Ladder().save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["[1]"]


def test_teams_are_the_fairest():
    ratings = np.random.default_rng(0).normal(1500, 200, 40)
    ladder = fr.Ladder(start=dict(enumerate(ratings)))
    fairest = min(abs(ladder.predict(a, {*range(7)} - {*a}).p_a - 0.5) for a in combinations(range(7), 3))
    assert abs(ladder.matchmake(range(7)).p_a - 0.5) == pytest.approx(fairest)
    match = ladder.matchmake(range(40), team_size=15)
    assert sorted(match.side_a + match.side_b + match.resting) == list(range(40))
    assert (len(match.side_b), match.p_a) == (15, pytest.approx(0.5, abs=0.001))


def test_a_learned_ladder_is_the_leagues_and_knows_numbered_players(tmp_path):
    games = pd.read_csv(DATA / "league/games.csv").replace({"Arlo": "42"})
    games.to_csv(tmp_path / "games.csv", index=False)
    ladder, league = fr.Ladder.learn(games), fr.League.init(tmp_path / "games.csv", tmp_path / "league.toml")
    again = fr.Ladder(**ladder.settings)
    for date, *game in games.itertuples(index=False):
        again.add(*game, date=date)
    for each in (ladder, again):
        assert each.leaderboard()["rating"].tolist() == league.board()["rating"].tolist()
    assert ladder.add(42, "Bina", 10, 3)[42] == again.add("42", "Bina", 10, 3)["42"]


def test_a_first_game_loads_no_heavy_library():
    script = """
import sys, foosrank_pp as fr
ladder = fr.Ladder("foosrank")
ladder.add("Ann", "Bo", 10, 3), ladder.matchmake(["Ann", "Bo"])
assert "numpy" not in sys.modules
ladder.add_event(["Ann", "Bo", "Cy"])
assert not {"pandas", "scipy", "numba", "pymc"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
