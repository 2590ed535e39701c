"""Other columns, counts and fixtures."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import foosrank_pp as fr
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.model_options import ModelOptions
from foosrank_pp.games.reading import read, read_fixtures
from foosrank_pp.results.sources import as_log
from foosrank_pp.support.errors import InputError


def test_columns_follow_their_games_through_sorting_sets_skips_and_files():
    first = """date,p1,p2,score,surface,age_a
2024-03-01,a,b,6-1 6-2,clay,20.5
2024-03-05,a,a,6-1,ice,old
2024-01-01,b,c,6-3,,NA
2024-04-01,b,c,6-4,grass,22
"""
    second = pd.DataFrame({"date": ["2024-02-01"], "winner": ["c"], "loser": ["a"], "age_a": [1.125]})
    log = read(io.StringIO(first), second, skip_bad_rows=True)
    assert log.game_columns["surface"].tolist() == [None, None, "clay", "clay", "grass"]
    assert_array_equal(log.game_columns["age_a"], [np.nan, 1.125, 20.5, 20.5, 22])
    assert not log.side_columns


@pytest.mark.parametrize(
    ("cells", "expected"),
    [(["1,5", "+2"], [1.5, 2]), (["1,200", "950"], [1200, 950]), (["1", "x"], ["1", "x"])],
)
def test_numbers_as_people_write_them(read_text, cells, expected):
    log = read_text("winner;loser;crowd ~ a;b;{} ~ b;a;{}".format(*cells))
    assert log.game_columns["crowd"].tolist() == expected


def test_rows_of_entrants_give_columns_of_sides_and_of_events(read_text):
    log = read_text("race,driver,place,team,weather ~ R,a,2,X,wet ~ S,a,1,X,dry ~ R,b,1,X,wet ~ S,b,2,Y,dry")
    assert log.side_columns["team"].tolist() == ["X", "X", "X", "Y"]
    assert log.game_columns["weather"].tolist() == ["wet", "dry"]


def test_team_mates_who_differ_are_summed_up(read_text):
    log = read_text("game,player,team,score,age,hand ~ 1,c,B,3,40,r ~ 1,a,A,9,20,r ~ 1,b,A,9,30,l")
    assert log.side_columns["age"].tolist() == [25, 40]
    assert log.side_columns["hand"].tolist() == ["l & r", "r"]


def test_a_row_for_each_event_keeps_its_columns_and_count(read_text):
    log = read_text("1st,2nd,3rd,map,count ~ a,b,c,isle,4 ~ b,a,,cave,2")
    assert (log.game_columns["map"].tolist(), log.counts.tolist()) == (["isle", "cave"], [4, 2])


@pytest.mark.parametrize(
    ("text", "games", "counts"),
    [
        ("winner,loser,count ~ a,b,40 ~ a,a,0 ~ b,a,2", ["a 1:0 b", "b 1:0 a"], [40, 2]),
        ("player,opponent,wins,losses,draws ~ a,b,3,0,2", ["a 1:0 b", "a 0.5:0.5 b"], [3, 2]),
        ("p1,p2,W,D,L ~ a,b,3,,2", ["a 1:0 b", "a 0:1 b"], [3, 2]),
        ("away.team,home.team,away.wins,home.wins ~ a,b,4,3", ["b 1:0 a", "b 0:1 a"], [3, 4]),
    ],
)
def test_counted_games_are_never_expanded(read_text, summary, text, games, counts):
    log = read_text(text)
    for each in (log, read(log.to_frame())):
        assert (summary(each), each.counts.tolist()) == (games, counts)


@pytest.mark.parametrize(
    "text",
    ["n,winner,loser ~ 1,a,b ~ 2,a,b", "home,away,score,home wins,away wins ~ a,b,1-0,5,7 ~ a,b,1-0,6,7"],
)
def test_row_numbers_and_season_records_count_nothing(read_text, summary, text):
    log = read_text(text)
    assert (summary(log), log.counts) == (["a 1:0 b"] * 2, None)


def test_a_count_is_whole(refusal):
    assert "line 3, column count" in refusal("winner,loser,count ~ a,b,4 ~ b,a,1.5")


def test_fixtures_are_the_unplayed_rows_of_a_log():
    text = """date,away,home,home_goals,away_goals,neutral,rest
2024-01-01,a,b,1,0,no,1
2024-01-08,a & c,b & c2,,,yes,2
,b,a,,,no,3
"""
    fixtures = read_fixtures(io.StringIO(text))
    assert fixtures.drop(columns="date").to_dict("list") == {
        "side_a": ["b & c2", "a"],
        "side_b": ["a & c", "b"],
        "neutral": [True, False],
        "line": [3, 4],
        "rest": [2, 3],
    }
    assert fixtures["date"].isna().tolist() == [False, True]


def test_fixtures_need_only_two_sides():
    assert len(read_fixtures(pd.DataFrame({"side_a": ["a"], "side_b": ["b"]}))) == 1
    with pytest.raises(InputError, match="stream line 3, column away"):
        read_fixtures(io.StringIO("home,away\na,b\nc,\n"))


@pytest.mark.parametrize("header", ["w", "l", "n", "s", "t", "draw", "result", "count", "points"])
def test_a_column_named_for_a_term_takes_no_role(header, tmp_path):
    frame = pd.DataFrame(
        {"side_a": [*"abca"], "side_b": [*"bcab"], "score_a": [1, 0, 1, 0], header: [1, 1, 2, 1]}
    )
    frame["score_b"] = 1 - frame["score_a"]
    frame.to_csv(path := tmp_path / "log.csv", index=False)
    for log in (
        read(frame, keep_fields=header),
        as_log(frame, fr.Model(weight=header)),
        LogOptions([str(path)]).read(ModelOptions(weight=header).named_columns()),
    ):
        assert log.result.tolist() == [1, -1, 1, -1]
        assert log.counts is None
        assert log.game_columns[header].tolist() == [1, 1, 2, 1]


def test_a_pair_named_for_a_term_is_not_the_score():
    frame = pd.DataFrame(
        {"winner": [*"abc"], "loser": [*"bca"], "winner_games": [12, 9, 13], "loser_games": 10}
    )
    log = as_log(frame, fr.Model(margin="games"))
    assert (log.score_a.tolist(), log.game_columns["winner_games"].tolist()) == ([1, 1, 1], [12, 9, 13])


def test_an_event_or_a_count_that_is_named_does_both_jobs():
    races = pd.DataFrame({"race": [*"xxyy"], "driver": [*"abab"], "position": [1, 2, 2, 1]})
    log = as_log(races, fr.Model(sharpness="race", skill_by="position"))
    assert log.events == tuple(log.game_columns["race"]) == ("x", "y")
    totals = pd.DataFrame({"winner": [*"ab"], "loser": [*"ba"], "n": [3, 5]})
    assert as_log(totals, fr.Model(count="n")).counts.tolist() == [3, 5]
