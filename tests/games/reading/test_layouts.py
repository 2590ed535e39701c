import csv
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from foosrank_pp.cli.flags import as_flags
from foosrank_pp.games.reading import read

REAL_DATA = Path(__file__).parents[4] / "shared" / "data"


def winner_first(day, a, b, score_a, score_b):
    return (day, a, b, score_a, score_b) if score_a > score_b else (day, b, a, score_b, score_a)


@pytest.mark.parametrize(
    ("name", "marking"),
    [
        ("clean.csv", None),
        ("colours_and_positions.csv", "colour"),
        ("column_per_player.csv", None),
        ("games.jsonl", None),
        ("newest_first.csv", None),
        ("row_per_player.csv", None),
        ("score_as_text.csv", "home"),
        ("winner_first.csv", None),
        ("workbook.xlsx", None),
    ],
)
def test_each_sample_holds_the_games_of_the_clean_file(samples, name, marking):
    with (samples / "layouts/clean.csv").open(encoding="utf-8") as file:
        expected = [(day, a, b, int(x), int(y)) for day, a, b, x, y in list(csv.reader(file))[1:]]
    if name == "winner_first.csv":
        expected = [winner_first(*game) for game in expected]
    log = read(samples / "layouts" / name)
    assert [(str(day)[:10], *rest) for day, *rest in log.to_frame().itertuples(index=False)] == expected
    assert (log.marking, log.warnings) == (marking, ())


def test_wide_placings_are_the_long_ones(samples):
    expected = pd.read_csv(samples / "layouts/placings_clean.csv")
    for name in ("placings_clean.csv", "placings_wide.csv"):
        log = read(samples / "layouts" / name)
        assert len(log) == expected["event"].nunique()
        found = log.to_frame().astype({"date": str, "place": int})
        assert found[["date", "player", "place"]].equals(expected[["date", "player", "place"]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Player1,Player2,Player3,Player4,Score1,Score2 ~ a,b,c,d,10.0,5", ["a+b 10:5 c+d"]),
        ("Player1,Player2,Player3,Player4,Score1,Score2 ~ a,a,c,-,10,5", ["a 10:5 c"]),
        (",date,p1,p2,s1,s2 ~ 0,'2024-01-01',11,12,10,5", ["11 10:5 12"]),
        ("winner,loser ~ a,b", ["a 1:0 b"]),
        ("Winner 1,Winner 2,Loser 1,Loser 2,Score ~ a,b,x,d,4-10", ["a+b 10:4 x+d"]),
        ("winner,loser,draw ~ a,b,yes ~ a,b,", ["a 0.5:0.5 b", "a 1:0 b"]),
        ("winner_id,winner_name,winner_elo,loser_id,loser_name ~ 1,a,1500,2,b", ["a 1:0 b"]),
        ("Datum;Spieler 1;Spieler 2;Ergebnis ~ 13.01.2024;a;b;3:10", ["a 3:10 b"]),
        ("Joueur 1,Joueur 2,Buts 1,Buts 2 ~ a,b,3,10", ["a 3:10 b"]),
        ("HOMETEAM,AWAYTEAM,HOMEGOALS,AWAYGOALS ~ a,b,1,2", ["a 1:2 b"]),
        ("Away,Home,Score 1,Score 2 ~ a,b,1,2", ["b 2:1 a"]),
        ("Blue,Red,Score ~ a,b,10-2", ["b 2:10 a"]),
        ("Blue,Red,Result ~ a,b,W ~ a,b,red", ["b 0:1 a", "b 1:0 a"]),
        ("Black,White,Result ~ a,b,1-0", ["b 1:0 a"]),
        ("White,Black,Result ~ a,b,1-0 ~ a,b,0-1 ~ a,b,1/2-1/2", ["a 1:0 b", "a 0:1 b", "a 0.5:0.5 b"]),
        ("Team 1,Score,Team 2,Score ~ a,10,b,4", ["a 10:4 b"]),
        ("Player,Opponent,Result ~ a,b,W ~ a,b,loss ~ a,b,D", ["a 1:0 b", "a 0:1 b", "a 0.5:0.5 b"]),
        ("Player,Partner,Opponent 1,Opponent 2,Goals for,Goals against ~ a,b,c,d,10,3", ["a+b 10:3 c+d"]),
        ("Player 1A,Player 1B,Player 2A,Player 2B,Score 1,Score 2 ~ a,b,c,d,10,4", ["a+b 10:4 c+d"]),
        ("A1,A2,B1,B2,ScoreA,ScoreB ~ a,b,c,d,10,4", ["a+b 10:4 c+d"]),
        ("player1_team1,player1_team2,player2_team1,player2_team2,score ~ a,c,b,d,1:0", ["a+b 1:0 c+d"]),
        ("Home Team,Home Player,Away Team,Away Player,Home Goals,Away Goals ~ X,a,Y,b,1,2", ["a 1:2 b"]),
        ("P1,P1 Team,P1 Colour,P2,P2 Team,P2 Colour,Score ~ a,X,red,b,Y,blue,1-2", ["a 1:2 b"]),
        ("player a,player b,winner ~ ann,bo,Bo ~ ann,bo,draw", ["ann 0:1 bo", "ann 0.5:0.5 bo"]),
        ("player 1,player 2,winner ~ 2,1,1 ~ 2,3,2", ["2 0:1 1", "2 1:0 3"]),
        ("team1,team2,winner ~ x,y,2 ~ x,y,Team 1", ["x 0:1 y", "x 1:0 y"]),
        ("home,away,result ~ x,y,A ~ x,y,H ~ x,y,D", ["x 0:1 y", "x 1:0 y", "x 0.5:0.5 y"]),
        ("team1,team2,team2_won ~ a,b,true ~ a,b,0", ["a 0:1 b", "a 1:0 b"]),
        ("p1,p2,winner,winner_score,loser_score ~ x,y,y,10,3", ["x 3:10 y"]),
        ('p1,p2,score ~ a,b,"21-12, 19-21" ~ a,b,7-6(5)', ["a 21:12 b", "a 19:21 b", "a 7:6 b"]),
        ("p1,p2,Set 1,Set 2,Set 3 ~ a,b,11-3,11-9,", ["a 11:3 b", "a 11:9 b"]),
        (",Red,,,Blue,, ~ No,Front,Back,Score,Front,Back,Score ~ 1,a,b,10,c,d,3", ["a+b 10:3 c+d"]),
        ("match,player,result ~ 1,a,win ~ 1,c,loss ~ 1,b,win ~ 1,d,loss", ["a+b 1:0 c+d"]),
        ("game,player,side,goals ~ 1,a,away,1 ~ 1,b,home,2", ["b 2:1 a"]),
        ("game,player,colour,goals ~ 1,a,blue,1 ~ 1,b,red,2", ["b 2:1 a"]),
        ("race,driver,team,position ~ R,c,Y,DNF ~ R,b,X,2nd ~ R,a,X,1", ["a=1 b=2 c=inf"]),
        ("event,player,team,place ~ E,a,X,2 ~ E,b,Y,1 ~ E,c,X,2", ["b=1 a+c=2"]),
        ("Players,Winner,Runner-up,Third ~ 9,a,b,c", ["a=1 b=2 c=3"]),
        ("event,1,2,3 ~ E,a,b,c ~ E,c,a,", ["a=1 b=2 c=3", "c=1 a=2"]),
        ('[{"teams": [{"players": ["a", "b"], "score": 10}, {"players": ["c"], "score": 3}]}]',
         ["a+b 10:3 c"]),
        ('{"by": "x", "games": [{"red": {"name": 7.0, "score": 1}, "blue": {"name": 7, "score": 3}}]}',
         ["7.0 1:3 7"]),
    ],
)  # fmt: skip
def test_headers_tell_the_roles(read_text, summary, text, expected):
    assert summary(read_text(text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-01-01,a,b,10,5 ~ 2024-01-02,b,c,10,7", ["a 10:5 b", "b 10:7 c"]),
        ("a,b,c,d,10,5 ~ a,c,b,d,4,10", ["a+b 10:5 c+d", "a+c 4:10 b+d"]),
        ("Away,Home,Score ~ a,b,1-2", ["b 2:1 a"]),
        ("Away,Home,Score,Winner ~ a,b,1-2,a ~ a,b,3-0,b", ["b 1:2 a", "b 3:0 a"]),
        ("winner,loser,score ~ a,b,3 ~ b,a,7", ["a 1:0 b", "b 1:0 a"]),
        ('winner,losers ~ a,"b, c" ~ b,"a, c" ~ c,"a, b"', ["a=1 b=2 c=2", "b=1 a=2 c=2", "c=1 a=2 b=2"]),
        ("race,player,rank,position ~ R,a,12,1 ~ R,b,3,2", ["a=1 b=2"]),
        ("Champ,Chump ~ a,b ~ b,c", ["a 1:0 b", "b 1:0 c"]),
        ("winner,loser,loser's score ~ a,b,9 ~ b,a,3", ["a 10:9 b", "b 10:3 a"]),
        ("game,player,points ~ 1,a,50 ~ 1,b,40 ~ 1,c,60", ["c=1 a=2 b=3"]),
        ("p1,place 1,p2,place 2,p3,place 3 ~ a,3,b,1,c,2", ["b=1 c=2 a=3"]),
        ("date,Ann,Bo,Cy ~ 2024-01-01,1,2,3 ~ 2024-01-02,2,,1", ["Ann=1 Bo=2 Cy=3", "Cy=1 Ann=2"]),
    ],
)
def test_an_open_layout_is_refused_with_the_option_that_settles_it(
    read_text, refusal, summary, text, expected
):
    option = re.search(r"--columns (.*)", as_flags(refusal(text)))[1]
    assert summary(read_text(text, columns=shlex.split(option)[0])) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p1,p2,p3,p4,winner ~ a,b,c,d,a", "which side"),
        ("first name,last name,place ~ a,x,1 ~ a,y,2", "who played"),
        ("p1,p2,score ~ a,b,4", "whose score"),
        ("date,winner,loser ~ 3 Feb,a,b ~ Mar 4,a,b", "a date with its year"),
        ("home,away,result ~ x,y,2025-02-02 ~ x,y,H", "line 2, column result"),
        ("side_a,score_a,score_b ~ a,10,4", "Add a column of opponents"),
        ("date,played,winner,loser ~ 2024-01-01,2024-02-02,a,b", "could be the date"),
        ("team1,team2,winner ~ x,y,0 ~ x,y,1", "line 2, column winner"),
        ("p1,p2,score1,score2,winner ~ x,y,10,3,y", "line 2: the columns disagree about who won"),
        ("game,player,team,score ~ 1,a,A,4 ~ 1,b,A,6 ~ 1,c,B,3", "line 3: team mates differ"),
    ],
)
def test_doubt_is_never_settled_by_a_guess(refusal, text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    "columns",
    ["-,side_a,side_b,score", "side_a=L,side_b=r,score=#4", {"side_a": "L", "side_b": [3], "score": "X"}],
)
def test_columns_go_by_position_header_or_number(read_text, summary, columns):
    assert summary(read_text("n,L,R,X ~ 1,a,b,3-4", columns=columns)) == ["a 3:4 b"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [("champ=L", "no role"), ("winner=Z", "no column"), ("side_a=L,side_b=R", "who won")],
)
def test_a_wrong_columns_option_is_explained(refusal, columns, cause):
    assert cause in refusal("L,R ~ a,b", columns=columns)


def test_unused_columns_are_named_and_lost_players_asked_about(read_text, refusal):
    assert "buddy holds players" in refusal("winner,buddy,loser ~ a,b,c ~ b,c,a")
    log = read_text("winner,referee,loser,mood ~ a,b,c,glad ~ b,c,a,sad")
    assert "other columns: referee, mood" in log.notes[0]


def test_a_neutral_column_marks_the_venue(read_text):
    log = read_text("side_a,side_b,score_a,score_b,neutral ~ a,b,1,0,TRUE ~ a,b,1,0,no")
    assert (log.marking, log.neutral.tolist()) == ("venue", [True, False])


@pytest.mark.skipif(not REAL_DATA.is_dir(), reason="the real logs are not part of the project")
@pytest.mark.parametrize("name", ["foosey", "fooscore", "bwf_ms", "football", "f1db"])
def test_real_logs_keep_every_game_and_player(name):
    rows = pd.read_csv(REAL_DATA / f"{name}.csv", dtype=str, na_filter=False)
    cells = rows["player"] if "event" in rows else pd.concat([rows["side_a"], rows["side_b"]])
    players = {" ".join(name.lower().split()) for cell in set(cells) for name in cell.split(" & ")}
    log = read(REAL_DATA / f"{name}.csv")
    assert len(log) == (rows["event"].nunique() if "event" in rows else len(rows))
    assert {player.lower() for player in log.players} == players
