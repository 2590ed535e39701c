import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from foosrank_pp.chess.sources import save_analysis
from foosrank_pp.cli.chess import chess_app
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.examples import example_path

ANALYSIS, GAMES = (example_path(f"chess_engine_games.{suffix}") for suffix in ("parquet", "pgn"))
WEAK, STRONG = "Stockfish skill 0", "Stockfish skill 12"
SHORT = ("--draws=20", "--chains=1", "--seed=1")

pytestmark = pytest.mark.filterwarnings("ignore::foosrank_pp.support.errors.ConvergenceWarning")


def run(*arguments):
    return CliRunner().invoke(chess_app, list(map(str, arguments)), catch_exceptions=False)


def test_fit_straight_from_pgn(stockfish, tmp_path):
    games = tmp_path / "rated.pgn"
    games.write_text(GAMES.read_text().replace("[Result", '[WhiteElo "2010"]\n[BlackElo "990"]\n[Result'))
    result = run(
        *("fit", games, "--by=elo-band", "--depth=1", "--max-games=1"),
        *("--single-c", "--format=json", "--jobs=1", "--seed=1"),
    )
    document = json.loads(result.stdout)
    assert (result.exit_code, document["likelihood"], document["depth"]) == (0, "gaussian", 1)
    assert "would need --constants" in result.stderr
    assert [(group["group"], group["games"]) for group in document["groups"]] == [
        ("800-999", 1),
        ("2000-2199", 1),
    ]
    assert {"c", "sd", "moves"} <= set(document["groups"][0])


def test_a_short_fit_is_saved_exits_3_and_repeats_with_its_seed(tmp_path):
    first, second = (run("fit", ANALYSIS, "--max-games=2", *SHORT, "--out", tmp_path / n) for n in "ab")
    assert (first.exit_code, first.stdout) == (3, second.stdout)
    assert "more --draws" in first.stderr
    assert (tmp_path / "a").exists()


def test_compare_two_players(tmp_path):
    plot = tmp_path / "gap.svg"
    players, sampler = ("--player", WEAK, "--player", STRONG), ("--chains=2", "--seed=1")
    result = run("compare", ANALYSIS, *players, *sampler, "--format=json", "--plot", plot)
    (difference,) = json.loads(result.stdout)["differences"]
    assert (result.exit_code, difference["first"], difference["second"]) == (0, STRONG, WEAK)
    assert difference["lower"] > 0
    assert b"<svg" in plot.read_bytes()


def test_compare_likelihoods():
    result = run("compare", ANALYSIS, "--likelihoods", "--max-games=5", "--format=csv")
    assert result.stdout.splitlines()[-1].startswith("random,")
    assert "\nhuman," in result.stdout


def test_screen_says_when_there_are_too_few_games(example, tmp_path):
    own = example.where(example.positions["player"] == WEAK)
    save_analysis(own.where(own.positions["game"] == own.positions["game"][0]), tmp_path / "s.parquet")
    result = run("screen", ANALYSIS, "--suspect", tmp_path / "s.parquet", "--player", WEAK, *SHORT)
    assert "too few games to reach the threshold of 2.86e-07 (5.0σ)" in result.stdout
    assert f"below {1 / 12:.3g}" in result.stdout
    assert "cheat" not in result.output
    assert "Opening moves skipped: the first 8 of each side." in result.stdout


@pytest.mark.parametrize(("skip", "words"), [(0, "none"), (5, "the first 5 of each side")])
def test_every_format_states_the_opening_moves_skipped(tmp_path, skip, words):
    command = ("analyse", ANALYSIS, "--out", tmp_path / "a.parquet", "--skip-opening", skip)
    assert f"Opening moves skipped: {words}." in run(*command).stdout
    assert json.loads(run(*command, "--format=json").stdout)["skip_opening"] == skip
    header, row = run(*command, "--format=csv").stdout.splitlines()
    assert (header.split(",")[-1], row.split(",")[-1]) == ("skip_opening", str(skip))
    # A saved analysis cannot give back what it skipped.
    again = run("analyse", tmp_path / "a.parquet", "--out", tmp_path / "b.parquet")
    assert f"Opening moves skipped: {words}." in again.stdout


def test_the_default_gives_elo_with_the_papers_c_and_names_its_scale():
    result = run("fit", ANALYSIS, "--format=json", "--seed=1")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["skip_opening"], document["scale"]["depth"]) == (0, 8, 6)
    assert "Lichess blitz" in document["scale"]["pool"]
    assert (document["groups"][0]["group"], document["groups"][-1]["group"]) == (STRONG, WEAK)
    assert (document["groups"][0]["elo"], document["groups"][0]["beyond"]) == (None, "above 2450")
    for group in document["groups"][-2:]:
        assert (group["elo"], group["elo_sd"]) == pytest.approx((1700 + 550 * group["c"], 550 * group["sd"]))
        assert 0.5 < group["gaussian_c"] < 1


def test_a_field_is_screened_at_one_per_cent_unless_told(people, tmp_path):
    names = [f"Player {number // 7}" for number in range(56)]
    games = people([3000] * 7 + [1500] * 49, seed=1, player=names, elo=1500)
    save_analysis(games, field := tmp_path / "field.parquet")
    document = json.loads(run("screen", field, "--format=json").stdout)
    assert document["alpha"] == 0.01
    assert [row["player"] for row in document["players"] if row["flagged"]] == ["Player 0"]
    strict = run("screen", field, "--alpha=1e-30", "--plot", tmp_path / "field.png").stdout
    assert 'strong evidence that "Player 0"' in strict
    assert "short of the threshold of 1e-30" in strict
    assert "--rating-sd" in strict


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyse", GAMES, "--out", "missing/a.parquet"], "folder does not exist"),
        (["analyse", GAMES, "--out", GAMES], "also the input"),
        (["fit", GAMES, "--plot", "a.doc"], "end its name in .png"),
        (["fit", GAMES, "--since", "last week"], "not a date"),
        (["fit", GAMES, "--time-control", "fast"], "one of bullet"),
        (["fit", GAMES, "--era", "1920-1930", "--era", "1925"], "overlap"),
        (["fit", "missing.pgn"], "Cannot read"),
        (["fit", ANALYSIS, "--by", "elo-band"], "48 sides with no Elo"),
        (["fit", GAMES, "--likelihood=human", "--depth=20"], "at depth 6, but the judge is"),
        (["fit", GAMES, "--likelihood=human", "--constants", GAMES], "holds no constants"),
        (["fit", GAMES, "--likelihood=power", "--constants", "a.json"], "`constants` belong to"),
        (["coach", GAMES], "Choose one with --player"),
        (["coach", ANALYSIS, "--report", "a.html"], "follows one player"),
        (["learn", ANALYSIS, "--out", "a.json"], "48 sides with no Elo"),
        (["screen", GAMES, "--likelihood=power"], "under --likelihood human"),
        (["compare", GAMES], "Name two groups"),
        (["screen", GAMES, "--player", WEAK], "which games are in question"),
        (["screen", GAMES, "--suspect", GAMES], "Choose one with"),
        (["screen", ANALYSIS, "--suspect", ANALYSIS, "--player", WEAK], "as a baseline"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        run(*arguments)
    assert not list(tmp_path.iterdir())


def test_the_commands_load_lightly_and_a_saved_analysis_needs_no_python_chess():
    program = f"""
import sys
sys.modules["chess"] = None
from foosrank_pp.cli.chess import chess_app
assert not {{"pymc", "arviz", "numba", "matplotlib"}} & set(sys.modules)
chess_app(["compare", {str(ANALYSIS)!r}, "--likelihoods", "--max-games=2"])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
