from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr

METHODS = ["foosrank", "joint", "elo", "glicko", "glicko2", "thurstone", "trueskill"]
MODELS = ["foosrank", "goals", "glicko", "bradley-terry", "thurstone"]


@cache
def result(name):
    log = fr.example().select(np.arange(100))
    if name == "placings":
        frame = log.to_frame().reset_index(names="event")
        sides = [frame.assign(player=frame[f"side_{s}"], place=20 - frame[f"score_{s}"]) for s in "ab"]
        log = fr.read(pd.concat(sides).sort_values("event")[["event", "player", "place"]])
    if name.startswith("rate "):
        return fr.rate(log, name[5:], prior_sd=350)
    return fr.fit(log, name, engine="laplace", seed=1, cores=1, prior_sd=350, drift=0, draws=400)


def line_ups(players, size_a, size_b):
    for a in combinations(players, size_a):
        for b in combinations([player for player in players if player not in a], size_b):
            if size_a != size_b or a < b:
                yield a, b


@pytest.mark.parametrize("name", [*(f"rate {method}" for method in METHODS), *MODELS, "placings"])
@pytest.mark.parametrize(("present", "team_size", "sizes"), [(5, 2, (2, 2)), (7, None, (3, 4))])
def test_the_fairest_games_are_those_of_a_full_search(name, present, team_size, sizes):
    rated = result(name)
    players = rated.games.players[:present]
    forecasts = [rated.predict(a, b) for a, b in line_ups(players, *sizes)]
    found = rated.matchmake(players, team_size=team_size, everyone=team_size is None, top=3)
    assert (found["p_a"] - found["p_b"]).abs().tolist() == pytest.approx(
        sorted(abs(forecast.p_a - forecast.p_b) for forecast in forecasts)[:3]
    )


def test_information_is_that_of_a_normal_observation():
    """Under Elo's curve a game has Fisher information q²p(1-p) about the difference."""
    rated = result("rate glicko")
    table, expected = rated.leaderboard().set_index("player"), {}
    for a, b in combinations(rated.games.players[:6], 2):
        p = 1 / (1 + 10 ** ((table["rating"][b] - table["rating"][a]) / 400))
        variance = (table["sd"][[a, b]] ** 2).sum()
        expected[a, b] = np.log2(1 + variance * (np.log(10) / 400) ** 2 * p * (1 - p)) / 2
    found = rated.matchmake(rated.games.players[:6], team_size=1, goal="learn", top=4)
    best = sorted(expected, key=expected.get, reverse=True)[:4]
    assert list(zip(found["side_a"], found["side_b"], strict=True)) == best
    assert found["information"].tolist() == pytest.approx([expected[pair] for pair in best], rel=1e-3)


@pytest.mark.parametrize("name", ["rate foosrank", "rate elo", "rate trueskill", "foosrank", "goals"])
def test_two_newcomers_have_the_most_to_teach(name):
    rated = result(name)
    present = [*rated.games.players[:3], "Xan", "Yara"]
    found = rated.matchmake(present, team_size=1, goal="learn", newcomers=True)
    assert found.loc[0, ["side_a", "side_b"]].tolist() == ["Xan", "Yara"]


def test_a_crowd_gets_distinct_fair_games():
    rated = result("rate glicko")
    crowd = [*rated.games.players, *(f"Guest{n}" for n in range(20 - len(rated.games.players)))]
    found = rated.matchmake(crowd, team_size=3, top=20, newcomers=True)
    assert len({frozenset(sides) for sides in zip(found["side_a"], found["side_b"], strict=True)}) == 20
    assert found["p_a"].to_numpy() == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize(
    "asked", [{"team_size": 0}, {"team_size": 3}, {"top": 0}, {"goal": "fun"}], ids=lambda asked: str(asked)
)
def test_impossible_requests_are_refused(asked):
    rated = result("rate elo")
    with pytest.raises(fr.InputError, match=next(iter(asked))):
        rated.matchmake(rated.games.players[:5], **asked)
