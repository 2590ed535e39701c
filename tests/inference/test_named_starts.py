"""Starting ratings for the named methods."""

import pandas as pd
import pytest

import foosrank_pp as fr

GAMES = pd.DataFrame(
    {
        "date": "2025-01-06",
        "side_a": "Ann",
        "side_b": ["Bo", "Cy", "Di"],
        "score_a": [1, 0, 0],
        "score_b": [0, 1, 1],
    }
)
START = {"Ann": (1500, 200), "Bo": (1400, 30), "Cy": (1550, 100), "Di": (1700, 300)}


@pytest.mark.parametrize(
    ("method", "expected"), [("glicko", (1464.1065, 151.3989)), ("glicko2", (1464.0507, 151.5165))]
)
def test_glickmans_examples(tmp_path, method, expected):
    rows = [f"{name},{rating},{sd},0.06\n" for name, (rating, sd) in START.items()]
    (path := tmp_path / "start.csv").write_text("player,rating,sd,volatility\n" + "".join(rows))
    board = fr.rate(GAMES, method, start=path).leaderboard().set_index("player")
    assert board.loc["Ann", ["rating", "sd"]].tolist() == pytest.approx(expected, abs=1e-3)


def test_a_stated_volatility_is_used():
    calm, wild = (
        fr.rate(GAMES, "glicko2", start=START | {"Ann": (1500, 200, volatility)})
        .leaderboard()
        .set_index("player")
        for volatility in (0.06, 0.6)
    )
    assert wild["sd"]["Ann"] > calm["sd"]["Ann"] + 5


@pytest.mark.parametrize("method", ["elo", "poker-elo"])
def test_elo_starts_from_the_old_sheet(method):
    event = pd.DataFrame({"event": "Night", "player": ["Ann", "Bo"], "place": [1, 2]})
    board = fr.rate(GAMES[:1] if method == "elo" else event, method, start={"Ann": 1900}).leaderboard()
    assert board["rating"].tolist() == pytest.approx([1900 + 32 / 11, 1500 - 32 / 11])


@pytest.mark.parametrize(("method", "model"), [("trueskill", "thurstone"), ("foosrank-fft", "foosrank")])
def test_one_game_moves_starting_ratings_as_on_the_ladder(method, model):
    ladder, game = fr.Ladder(model, start=START), GAMES[:1].assign(score_a=10, score_b=3)
    ladder.add("Ann", "Bo", 10, 3)
    rated = fr.rate(game, method, start=START, **({"tau": 0} if method == "trueskill" else {"prior_sd": 350}))
    ann = rated.leaderboard().set_index("player").loc["Ann"]
    assert (ann["rating"], ann["sd"]) == pytest.approx(ladder.rating("Ann"), abs=0.05)
    assert "Cy, Di" in rated.warnings[-1]
