"""The many ways to say who won, and the doubts that a readable log can raise."""

import io

import pytest
from numpy.testing import assert_array_equal

import foosrank_pp as fr
from foosrank_pp.games.reading import read_fixtures


def rows(header, *lines):
    return " ~ ".join([header, *lines])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie ~ x,y,0,1,0 ~ y,z,0,0,1",
         ["x 0:1 y", "y 0.5:0.5 z"]),
        ("winner,loser,score ~ x,y,10-5 ~ x,y,", ["x 1:0 y", "x 1:0 y"]),
        ("deck_a,deck_b,wins_a,wins_b ~ x,y,3,0 ~ y,x,0,2", ["x 1:0 y", "y 0:1 x"]),
        ("p1,p2,won,lost ~ a,b,x, ~ a,b,,x", ["a 1:0 b", "a 0:1 b"]),
        ("my deck,opp deck,win,loss ~ a,b,1,0 ~ b,a,0,1", ["a 1:0 b", "b 0:1 a"]),
        ("Local,Mandante,Visitante,Placar ~ Rio,a,b,2-1", ["a 2:1 b"]),
        ("home,away,score,home points,away points ~ a,b,2-1,3,0", ["a 2:1 b"]),
        (rows("p1,p2,winner,result", *["a,b,a,Win", "a,b,b,Win"] * 3), ["a 1:0 b", "a 0:1 b"] * 3),
        ("deck 1,deck 2,winner ~ x,y,Deck 2 ~ y,z,both_bad", ["x 0:1 y", "y 0.5:0.5 z"]),
        ("home,away,result ~ x,y,-3 ~ y,z,2 ~ z,x,0", ["x 0:1 y", "y 1:0 z", "z 0.5:0.5 x"]),
        ("side_a,side_b,club_a,club_b,team_a,team_b,score ~ x,y,P,Q,R,S,1-0", ["x 1:0 y"]),
        ("team,opponent,H/A,gf,ga ~ x,y,H,2,1 ~ x,z,A,0,3", ["x 2:1 y", "z 3:0 x"]),
        ("team,opponent,home,gf,ga ~ x,y,1,2,1 ~ x,z,0,0,3", ["x 2:1 y", "z 3:0 x"]),
        ("Winner,,Loser,PtsW,PtsL ~ x,@,y,20,10 ~ x,,z,20,3", ["y 10:20 x", "x 20:3 z"]),
        ("game,team,venue,goals ~ 1,x,away,1 ~ 1,y,home,2", ["y 2:1 x"]),
        ("home,away,hg,ag,FTR ~ x,y,1,0,H ~ x,y,0,2,A", ["x 1:0 y", "x 0:2 y"]),
        ("game,player,won ~ 1,a,x ~ 1,b, ~ 1,c,", ["a=1 b=2 c=2"]),
        ("game,player,winner ~ 1,a,b ~ 1,b,b ~ 1,c,b", ["b=1 a=2 c=2"]),
        ("game,player,score,winner ~ 1,a,10,0 ~ 1,b,40,1 ~ 1,c,30,0", ["b=1 c=2 a=3"]),
        ("p1,p2,p3,winner ~ a,b,c,c ~ a,b,,b", ["c=1 a=2 b=2", "b=1 a=2"]),
        ("players,winner,map ~ a; b; c; d,a & d, ~ a; b,draw,", ["a=1 d=1 b=2 c=2", "a=1 b=1"]),
        ("date,name,time ~ 2024-01-01,a,19:49 ~ 2024-01-01,b,18:02 ~ 2024-01-01,c,DNF", ["b=1 a=2 c=inf"]),
        ("race,runner,chip time ~ R,a,1:02:03 ~ R,b,59:10.5 ~ R,c,59:10.5", ["b=1 c=1 a=3"]),
        ("heat,swimmer,time ~ R,a,1:00.10 ~ R,b,59.581", ["b=1 a=2"]),
        ("year,race,driver,pos ~ 2019,M,a,1 ~ 2019,M,b,2 ~ 2020,M,b,1 ~ 2020,M,a,2", ["a=1 b=2", "b=1 a=2"]),
        ("race,driver,year,pos ~ M,a,1990,1 ~ M,b,1991,2 ~ M,c,1992,3", ["a=1 b=2 c=3"]),
        ("p1;p2;score1;score2 ~ x;y;31,27;30,1 ~ x;y;29,125;3,3 ~ x;y;1,01;2,2 ~ x;y;1,1;2",
         ["x 31.27:30.1 y", "x 29.125:3.3 y", "x 1.01:2.2 y", "x 1.1:2 y"]),
        ('p1,p2,score1,score2 ~ x,y,"2,500,000",7 ~ x,y,"900,000",1', ["x 2.5e+06:7 y", "x 900000:1 y"]),
    ],
)  # fmt: skip
def test_read_without_a_warning(read_text, summary, text, expected):
    log = read_text(text)
    assert (summary(log), log.warnings) == (expected, ())


@pytest.mark.parametrize(
    ("text", "expected", "warning"),
    [
        ("p1,p2,s1,s2 ~ x,y,NA,NA ~ x,y,1,0", ["x 1:0 y"], "1 unplayed game: line 2"),
        ("Winner,Loser,W1,L1,W2,L2,Comment ~ x,y,6,3,6,4, ~ y,x,3,6,1,0,Retired",
         ["x 6:3 y", "x 6:4 y", "y 3:6 x"], "retirement"),
        ("Winner,Loser,W1,L1,Comment ~ x,y,6,3, ~ y,x,,,Walkover", ["x 6:3 y"], "1 unplayed game: line 3"),
    ],
)  # fmt: skip
def test_read_with_a_warning(read_text, summary, text, expected, warning):
    log = read_text(text)
    assert summary(log) == expected
    assert [warning in told for told in log.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p1,p2,score,winner ~ x,y,2-1,z ~ x,z,0-1,z", 'line 2, column winner: found "z"'),
        ("p1,p2,score,winner ~ x,y,2-2,x ~ x,z,0-1,z", "line 2: both a draw and a winner"),
        ("race,player,place ~ 1,a,0 ~ 1,b,1 ~ 2,b,0 ~ 2,a,1", "place 0 could be the best or none"),
        ("winner,loser,amount ~ x,y,40 ~ y,x,2", "count=amount"),
        (rows("winner,loser,score", *["x,y,10-5"] * 5, "x,y,"), "line 7: a winner has no score"),
        ("x,y,1,0 ~ p1,p2,s1,s2 ~ y,x,1,0", "above the header looks like games"),
        ("p1,p2,score ~ ann,bo,1-0 ~ ann/cy,bo,1-0", "teams or single names"),
        ('p1,p2,s1,s2,note ~ a,b,1,0,"x ~ b,a,1,0,y" ~ b,a,1,0,', "line 2: a quoted cell runs on"),
        ("model_1,model_2,label ~ x,y,0 ~ x,y,1", "which side is"),
        ("players,winner ~ a; b,a ~ a; b,z", 'line 3, column winner: found "z"'),
        ("race,name,time ~ R,a,19:49 ~ R,b,+5.2 ~ R,c,20:00", 'line 3, column time: found "+5.2"'),
        ("race,player,rank,score ~ 1,a,12,50 ~ 1,b,3,40", "rank looks like a standing"),
        ("p1,p2,s1,s2,winner ~ x,y,10,5,x ~ x,y,10,,x", "line 3, column s2"),
        (rows("p1,p2,p1_win,p2_win", *["x,y,1,0"] * 9, "x,y,1,1"), "line 11: the columns disagree"),
        (rows("p1,p2,p1_pts,p2_pts", *["a,b,900,500", "c,d,300,100"] * 3), "ranking points"),
        (rows("p1,p2,s1,s2", *["x,y,10,4"] * 9, "x,y,10,2.3", "x,y,10000000,1"), "2 rows cannot"),
    ],
)
def test_refused(refusal, text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "p1,p2,s1,s2,winner ~ x,y,-1,2,x ~ x,y,77,72,y ~ x,y,70,70,draw",
            ["x 1:0 y", "x 0:1 y", "x 0.5:0.5 y"],
        ),
        ("p1,p2,score ~ x,y,72-75 ~ x,y,80-71", ["x 1:0 y", "x 0:1 y"]),
        ("game,player,score ~ 1,a,5 ~ 1,b,-4 ~ 1,c,CUT", ["b=1 a=2 c=inf"]),
    ],
)
def test_lowest_wins(read_text, summary, text, expected):
    assert summary(read_text(text, lowest_wins=True)) == expected


@pytest.mark.parametrize("skip", [False, True])
def test_upsets_are_never_skipped_for_ranking_points(read_text, refusal, proposals, skip):
    text = rows("winner,loser,winner_points,loser_points", *["x,y,900,500", "x,y,900,500", "y,x,500,900"] * 4)
    message = refusal(text, skip_bad_rows=skip)
    assert "winner_points, loser_points" in message
    assert "skip_bad_rows" not in message
    assert [len(read_text(text, columns=columns)) for columns in proposals(message)] == [12]


def test_many_like_faults_point_at_their_column_in_a_few_lines(read_text, refusal):
    text = rows("p1,p2,result", *["x,y,W", "x,y,L", "x,y,late", "x,y,"] * 50)
    first, *rest = refusal(text).splitlines()
    assert "50 rows fail in one way, so column result" in first
    assert "`columns`" in first
    assert len(rest) < 10
    assert "skip_bad_rows" not in "".join([first, *rest])
    assert "fail in one way" in read_text(text, skip_bad_rows=True).warnings[0]


def test_a_few_slips_get_the_remedy_first(refusal):
    message = refusal(rows("p1,p2,score", *["x,y,1-0"] * 100, *["x,y,?"] * 5))
    assert "`skip_bad_rows=True`" in message.splitlines()[0]
    assert message.endswith("Like line 102: line 105, line 106.")


@pytest.mark.parametrize(
    ("where", "lines"),
    [
        ("Game=POOL", [2, 5]),
        (["game=pool", "game=darts"], [2, 3, 5]),
        (["game=pool", "table=2"], [5]),
        ({"game": ["pool", "darts"], "table": 1}, [2, 3]),
    ],
)
def test_where_picks_rows(read_text, where, lines):
    text = "game,table,p1,p2,score ~ pool,1,x,y,1-0 ~ darts,1,x,y,0-3 ~ chess,1,x,y,? ~ pool,2,x,y,2-1"
    assert read_text(text, where=where).lines.tolist() == lines


@pytest.mark.parametrize(
    ("where", "cause"),
    [("game=go", 'one of "pool", "darts"'), ("sport=go", 'no column "sport"'), ("pool", "COLUMN=VALUE")],
)
def test_a_wrong_where_is_explained(refusal, where, cause):
    assert cause in refusal("game,winner,loser ~ pool,x,y ~ darts,x,y", where=where)


def test_where_keeps_a_date_that_is_filled_down_from_another_game(read_text):
    text = "date,game,winner,loser ~ 2024-01-01,pool,x,y ~ 2024-01-05,darts,x,y ~ ,pool,y,x"
    log = read_text(text, where="game=pool", fill_down=True)
    assert (log.days - log.days[0]).tolist() == [0, 4]


def test_a_sides_own_columns_follow_it_to_the_home_side():
    text = "team,opponent,venue,gf,ga,rest,opponent_rest\nx,y,Home,2,1,3,7\nx,z,Away,0,3,4,9\n"
    log = fr.read(io.StringIO(text))
    assert_array_equal([log.game_columns["rest"], log.game_columns["opponent_rest"]], [[3, 9], [7, 4]])
    fixtures = read_fixtures(io.StringIO(text))
    assert fixtures[["side_a", "rest"]].to_numpy().tolist() == [["x", 3], ["z", 9]]


@pytest.mark.parametrize(
    ("written", "days"),
    [
        (["2019", "2020"], ["2019-01-01", "2020-01-01"]),
        (["2011/12", "2012-2013"], ["2011-01-01", "2012-01-01"]),
        (["2011-12", "2012-03"], ["2011-12-01", "2012-03-01"]),
    ],
)
def test_years_seasons_and_months_as_dates(read_text, written, days):
    log = read_text(rows("date,winner,loser", *(f"{date},x,y" for date in written)))
    assert [str(time)[:10] for time in log.times] == days


@pytest.mark.parametrize("order", ["be", "le"])
def test_utf_16_in_either_byte_order(order):
    log = fr.read(io.BytesIO("\ufeffwinner,loser\nZoë,李\n".encode(f"utf-16-{order}")), encoding="utf-16")
    assert (log.players, log.warnings) == (("Zoë", "李"), ())


def test_utf_16_without_a_mark_in_the_other_order_names_the_cause():
    with pytest.raises(fr.InputError, match="utf-16-be"):
        fr.read(io.BytesIO("winner,loser\nx,y\n".encode("utf-16-be")), encoding="utf-16")
