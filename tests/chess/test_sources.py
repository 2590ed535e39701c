"""Stored formats and tables of values."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import foosrank_pp as fr
from foosrank_pp import competence
from foosrank_pp.chess.engine.searching import CACHE_FILE, option_values
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.games.replay import read_positions
from foosrank_pp.chess.games.selection import Picker, Selection
from foosrank_pp.chess.judge import Engine, Judge
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.progress import silent

FORMATS = Path(__file__).parent.parent / "data" / "formats"
JUDGE = Judge("Stockfish 15.1", 2)
TABLE = """game,player,position,value,played
1,Ann,1,0.5,0
1,Ann,1,-1.25,1
1,NA,2,3,1
1,NA,2,2,0
1,NA,2,1,0
"""


def test_a_version_1_analysis_opens():
    moves = competence.analyse(FORMATS / "analysis_v1.parquet")
    assert (moves.judge, len(moves), moves.starts[1]) == (JUDGE, 7, 20)
    assert list(moves.positions["player"].unique()) == ["Zoë", "李雷"]


def test_a_version_2_analysis_opens_with_its_results():
    moves = competence.analyse(FORMATS / "analysis_v2.parquet")
    assert (moves.judge, len(moves), len(moves.results)) == (JUDGE, 4, 2)


def test_a_version_1_fit_opens():
    fit = fr.load(FORMATS / "chess_fit_v1.nc")
    assert (fit.choices.judge, fit.choices.groups) == (JUDGE, ("Zoë", "李雷"))
    assert passed(check for check in fr.check(fit) if check.name == "grid_mean")


def test_a_version_1_cache_opens(tmp_path):
    shutil.copy(FORMATS / "chess_cache_v1.sqlite", tmp_path / CACHE_FILE)
    start, no_engine = (
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        Engine(uci="missing", cache=tmp_path),
    )
    assert len(option_values([start], JUDGE, no_engine, silent)) == 20


def test_newer_foreign_and_damaged_analyses_are_refused(tmp_path):
    path, table = tmp_path / "a.parquet", pq.read_table(FORMATS / "analysis_v1.parquet")
    for metadata, cause in (
        ({"foosrank_pp": json.dumps({"format_version": 99})}, "newer"),
        (None, "not a saved"),
    ):
        pq.write_table(table.replace_schema_metadata(metadata), path)
        with pytest.raises(InputError, match=cause):
            competence.analyse(path)
    path.write_bytes((FORMATS / "analysis_v1.parquet").read_bytes()[:-40])
    with pytest.raises(InputError, match="truncated"):
        competence.analyse(path)


def test_a_selection_takes_the_same_moves_from_pgn_and_from_its_analysis(example):
    selection = Selection(("stockfish skill 3",), skip_opening=8, max_games=3, grouping=Grouping("player"))
    from_pgn = read_positions(
        example_path("chess_engine_games.pgn"), Picker(selection), JUDGE, silent
    ).positions
    pd.testing.assert_frame_equal(competence.analyse(example, selection=selection).positions, from_pgn)


def test_an_analysis_given_twice_counts_once(example):
    moves = competence.analyse(example, example)
    assert len(moves) == len(example)
    assert "24 games as duplicated" in moves.warnings[0]


@pytest.mark.parametrize(
    "text", [TABLE, "My games\n\n" + TABLE.replace(",", ";").replace(".", ",").replace("played", "Played")]
)
def test_values_can_come_as_a_table(tmp_path, text):
    (tmp_path / "go.csv").write_text(text)
    moves = competence.analyse(tmp_path / "go.csv")
    assert list(moves.values) == [0.5, -1.25, 3, 2, 1]
    assert moves.positions[["player", "played"]].to_numpy().tolist() == [["Ann", 1], ["NA", 0]]


def test_values_can_come_as_a_frame():
    frame = pd.DataFrame(
        {"game": 1, "position": [1, 2, 1, 2, 3], "value": range(5), "played": [0, 1, 1, 0, 1]}
    )
    moves = competence.analyse(frame)
    assert (list(moves.values), list(moves.positions["played"])) == ([0, 2, 1, 3], [1, 0])
    assert "1 position" in moves.warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.5,0", "0.5,1", "line 2, 3: .* exactly one played"),
        ("0.5", "high", "line 2: the value is not a number"),
        ("0.5", '"1,250"', "decimals or thousands"),
        ("player", "date", "does not start with its year"),
        ("value", "score", "needs the columns"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, old, new, cause):
    (tmp_path / "go.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(InputError, match=cause):
        competence.analyse(tmp_path / "go.csv")
