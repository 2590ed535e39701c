"""Ratings from the results in a PGN: Elo tags, and what an engine tester needs. Games are invented."""

import json
from io import StringIO
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit
from typer.testing import CliRunner

import foosrank_pp as fr
from foosrank_pp.cli.app import app
from foosrank_pp.games.reading.engine_games import OPENING_PAIR

SECTIONS = Path(__file__).parents[1] / "data" / "reading" / "two_sections.pgn"
RESULTS = {1: "1-0", 0.5: "1/2-1/2", 0: "0-1"}


def pgn(white, black, score, moves="", **tags):
    tags = {"White": white, "Black": black, "Result": RESULTS[score]} | tags
    return (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {RESULTS[score]}\n\n"
    )


def read(games):
    return fr.read(StringIO("".join(games)))


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    """+150 =800 -50 for Dev, over ten days, with the colours alternating."""
    scores = np.random.default_rng(1).permutation([1] * 150 + [0.5] * 800 + [0] * 50)
    games = [
        pgn(
            *(("Dev", "Base", score) if n % 2 else ("Base", "Dev", 1 - score)),
            Round=n,
            Date=f"2025.01.{10 + n // 100}",
            GameDuration="00:00:20",
        )
        for n, score in enumerate(scores)
    ]
    (path := tmp_path_factory.mktemp("match") / "match.pgn").write_text("".join(games))
    return path


@pytest.mark.parametrize("method", [None, "elo"])
def test_sections_that_never_meet_start_from_their_tags(method):
    ratings = fr.rate(SECTIONS, method).leaderboard()["rating"].to_numpy()
    assert ratings[:6].mean() == pytest.approx(2000, abs=15)
    assert ratings[:6].mean() - ratings[6:].mean() == pytest.approx(740, abs=20)
    assert fr.rate(SECTIONS, method, elo_tags=False).leaderboard()["rating"].between(1200, 1800).all()


def test_a_start_of_the_users_own_replaces_the_tags():
    board = fr.rate(SECTIONS, start={"Arlo": (1000, 0)}).leaderboard().set_index("player")
    assert board["rating"]["Arlo"] == pytest.approx(1000, abs=1)
    assert board["rating"].max() < 1500


def test_a_match_gives_elos_lead_from_any_anchor_with_the_matrix(match):
    result = CliRunner().invoke(app, ["rate", str(match), "--anchor=base=3000", "--matrix", "--format=json"])
    document = json.loads(result.stdout)
    ratings = [row["rating"] for row in document["players"]]
    assert ratings == pytest.approx([3000 + 400 * np.log10(0.55 / 0.45), 3000], abs=1)
    assert document["better"]["Dev"] == pytest.approx({"Dev": 0.5, "Base": 1}, abs=0.001)
    assert ("side" in document["parameters"], "drift" in document["parameters"]) == (True, False)


@pytest.mark.parametrize("command", ["rate", "fit"])
def test_a_second_anchor_is_refused_with_the_way_to_fix_several(command):
    arguments = [command, str(SECTIONS), "--anchor=Arlo=2000", "--anchor=league=1500"]
    with pytest.raises(fr.InputError, match=r"only one.*--start"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_with_a_wide_prior_engines_get_the_ratings_of_maximum_likelihood_whatever_their_tags():
    rng, skill, rows = np.random.default_rng(2), np.array([0, 60, 150, 220]), []
    for white, black in list(permutations(range(4), 2)) * 40:
        expected = 1 / (1 + 10 ** ((skill[black] - skill[white] - 50) / 400))
        rows.append((white, black, rng.binomial(2, expected) / 2))
    white, black, score = np.array(rows).T

    def cost(at):
        elos = np.r_[0, at[:3]]
        logit = (elos[white.astype(int)] - elos[black.astype(int)] + at[3]) * np.log(10) / 400
        return -(score @ log_expit(logit) + (1 - score) @ log_expit(-logit))

    best = minimize(cost, np.zeros(4)).x
    tags = [
        {"Round": n, "WhiteElo": 3600 - 50 * w, "BlackElo": 3600 - 50 * b} for n, (w, b, _) in enumerate(rows)
    ]
    games = read(
        pgn(f"E{w}", f"E{b}", s, Event="TCEC", **own) for (w, b, s), own in zip(rows, tags, strict=True)
    )
    found = fr.rate(games, prior_sd=1000, anchor="E0=0")
    board = found.leaderboard().set_index("player").loc[["E1", "E2", "E3"]]
    assert np.all(abs(board["rating"] - best[:3]) < board["sd"] / 2)
    assert found.parameters["side"] == pytest.approx(best[3], abs=5)


@pytest.mark.parametrize(
    ("tags", "moves", "engines"),
    [
        ({"WhiteType": "program", "BlackType": "program"}, "", True),
        ({"WhiteTitle": "BOT", "BlackElo": 3600}, "", True),
        ({}, "1. e4 {+0.31/18 0.52s}", True),
        ({"Event": "CCRL 40/15"}, "", True),
        ({"WhiteTitle": "BOT"}, "", False),
        ({"Event": "Computer Science Open", "WhiteElo": 1700, "BlackElo": 1500}, "", False),
        ({"WhiteElo": 2850, "BlackElo": 2800}, "1. e4 {[%eval 0.3] [%clk 0:03:00]}", False),
    ],
)
def test_engines_are_told_from_people(tags, moves, engines):
    assert (OPENING_PAIR in read([pgn("A", "B", 1, moves, **tags)]).game_columns) == engines


def test_pairs_that_one_engine_sweeps_count_as_one_game_and_black_need_never_win():
    def pairs(outcomes):
        for n, (first, second) in enumerate(outcomes):
            yield pgn("A", "B", first, Event="Engines", FEN=f"position {n}")
            yield pgn("B", "A", second, Event="Engines", FEN=f"position {n}")

    swept = read(pairs([(1, 0), (0, 1), (0.5, 0.5)] * 40))
    paired, alone = (fr.rate(swept, anchor="B", cluster=c).leaderboard()["sd"].max() for c in (None, False))
    assert paired > 1.3 * alone
    unbalanced = fr.rate(read(pairs([(1, 1), (0.5, 0.5)] * 50)))
    assert unbalanced.parameters["side"] == pytest.approx(400 * np.log10(3), abs=15)


def test_games_are_paired_by_opening_in_whatever_order_they_finish():
    spanish, french, fen = (
        "1. e4 e5 2. Nf3 Nc6 3. Bb5",
        "1. e4 e6 2. d4 d5",
        "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1",
    )
    played = [
        ("A", "B", f"{spanish} a6", ""),
        ("A", "B", french, ""),
        ("C", "A", french, ""),
        ("B", "A", "1. e4", fen),
        ("B", "A", f"{french} 3. e5", ""),
        ("B", "A", f"{spanish} Nf6", ""),
        ("A", "B", "1. e3", fen),
        ("A", "B", spanish, ""),
    ]
    log = read(
        pgn(w, b, 0.5, moves, FEN=start, Event="Engines", Round=n)
        for n, (w, b, moves, start) in enumerate(played)
    )
    pairs = list(log.game_columns[OPENING_PAIR])
    assert [pairs.index(pair) for pair in pairs] == [0, 1, 2, 3, 1, 0, 3, 7]
