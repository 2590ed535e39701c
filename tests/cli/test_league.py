"""The league's week, and the questions about many games, as typed."""

import csv
import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

HEADER = "date,side_a,side_b,score_a,score_b\n"
PRESENT = ["Arlo", "Bina", "Cato", "Dara", "Emre"]


def answers(run, *words):
    """The table, the CSV's rows and the JSON."""
    rows = list(csv.DictReader(io.StringIO(run(*words, "--format", "csv").out)))
    return run(*words).out, rows, json.loads(run(*words, "--format", "json").out)


@pytest.fixture
def league(run):
    shutil.copy(Path(__file__).parents[1] / "data/layouts/clean.csv", "games.csv")
    assert "foosrank league publish" in run("league", "init", "games.csv").out


@pytest.mark.usefixtures("league")
def test_the_leagues_questions_answer_in_every_format(run):
    table, rows, board = answers(run, "league", "board", "league.toml", "--until", "2025-03-31")
    best = board["players"][0]
    assert {"player", "rating", "change", "wins", "draws", "losses", "streak"} <= best.keys()
    assert (board["since"], rows[0]["player"]) == ("2025-03-24", best["player"])
    assert table.splitlines()[3].split()[:3] == ["1", best["player"], f"{best['rating']:.0f}"]

    table, rows, record = answers(run, "league", "player", "arlo")
    assert record["start"] + sum(e["change"] for e in record["entries"]) == pytest.approx(record["rating"])
    assert {"date", "change", "rating", "reason"} <= record["entries"][0].keys()
    assert record["opponents"][0]["games"] > 0
    assert rows[-1]["reason"] in table

    table, rows, stakes = answers(run, "league", "stakes", "league.toml", "Arlo & Bina", "Cato")
    assert (rows[0]["result"], float(rows[0]["change"])) == ("10:0", stakes["results"][0]["changes"]["Arlo"])
    assert "Results are those of Arlo & Bina" in table
    assert run("league", "board", "--chat", "--top", 2).out.count("\n") == 7


@pytest.mark.usefixtures("league")
def test_a_rota_and_seasons(run):
    rota = json.loads(
        run("league", "rota", *PRESENT, "--newcomers", "--team-size", 2, "--format", "json").out
    )
    assert sorted(turn["resting"][0] for turn in rota["rounds"]) == PRESENT
    assert {"side_a", "side_b", "p_a"} <= rota["rounds"][0]["games"][0].keys()
    assert "has no seasons" in run("league", "seasons", code=2).err
    with Path("league.toml").open("a", encoding="utf-8") as file:
        file.write('[[seasons]]\nname = "March"\nstart = 2025-03-01\nend = 2025-03-31\n')
    table, rows, document = answers(run, "league", "seasons")
    assert f"champion {rows[0]['player']}" in table
    assert document["seasons"][0]["champions"] == [rows[0]["player"]]


def test_a_league_can_start_before_its_first_game(run):
    Path("old.csv").write_text("Name;Elo\nArlo;1620\nBina;1400\n")
    assert "--model goals" in run("league", "init", code=2).err
    assert not Path("games.csv").exists()
    run("league", "init", "--start", "old.csv", "--title", "Tuesdays", "--model", "foosrank")
    assert Path("games.csv").read_text() == HEADER
    assert "1620" in run("league", "board").out
    assert "Zed" in run("league", "rota", "Arlo", "Bina", "Zed").out
    Path("games.csv").write_text(HEADER + "2025-03-31,Arlo,Bina,10,7\n")
    assert "of the goals, won 10:7 with 59%" in run("league", "player", "Arlo").out


@pytest.mark.usefixtures("league")
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["init", "games.csv"], "--overwrite"),
        (["board", "games.csv"], "not a league's file"),
        (["board", "other.toml"], "run league init"),
        (["board", "--since", "last week"], "year-month-day"),
        (["board", "--since", "2030-01-01"], "--since (2030-01-01) is after"),
        (["player", "league.toml"], "Name the player"),
        (["player", "Arloo"], "Did you mean Arlo?"),
        (["stakes", "Arlo", "Zed"], "--newcomers"),
        (["stakes", "Arlo"], "two sides"),
        (["rota", "Arlo", "Bina", "arlo"], "named twice"),
        (["rota", "Arlo", "Bina", "--rounds", 0], "--rounds"),
    ],
)
def test_a_mistake_exits_2_with_its_remedy(run, words, message):
    streams = run("league", *words, code=2)
    assert (message in streams.err, streams.out) == (True, "")


def test_names_stay_text_in_a_league(run):
    Path("games.csv").write_text(HEADER + "2025-01-01,=1+1 & a_b,[bold]x & result,10,5\n")
    run("league", "init", "games.csv", "--team-separator", "&")
    table, rows, _ = answers(run, "league", "stakes", "=1+1 & a_b", "[bold]x & result")
    assert table.splitlines()[1].split() == ["=1+1", "a_b", "[bold]x", "result"]
    assert rows[0]["player"] == "'=1+1"


def test_a_bracket_a_season_and_a_series(run, league_file):
    table, rows, bracket = answers(run, "bracket", league_file, *PRESENT, "--best-of", "1,3,5")
    assert [entrant["seed"] for entrant in bracket["entrants"]] == [1, 2, 3, 4, 5]
    assert sum(float(row["p_win"]) for row in rows) == pytest.approx(1)
    assert table.count("has a bye") == 3

    Path("fixtures.csv").write_text("side_a,side_b\nArlo,Bina\nBina,Cato\nCato,Arlo\n")
    table, rows, season = answers(run, "season", league_file, "fixtures.csv", "--points", "2,1,0")
    assert sum(side["expected_points"] for side in season["table"]) == pytest.approx(6)
    assert [float(rows[0][f"p_{place}"]) for place in (1, 2, 3)] == season["table"][0]["p_place"]
    assert "3rd" in table

    game, series = (
        answers(run, "predict", league_file, "Kofi", "Arlo", *n)[2] for n in ([], ["--best-of", 5])
    )
    assert 0.5 < game["p_a"] < series["p_a"]
    assert {max(score["a"], score["b"]) for score in series["scores"]} == {3}


def test_the_table_is_led_by_the_active_and_stops_unasked(run):
    names = [f"P{number}" for number in range(60)]
    old = pd.DataFrame({"date": "2020-01-01", "side_a": "Veteran", "side_b": names[:20]})
    new = pd.DataFrame({"date": "2025-01-01", "side_a": names[1:], "side_b": names[:-1]})
    pd.concat([old, new]).assign(score_a=1, score_b=0).to_csv("log.csv", index=False)
    table, rows, document = answers(run, "rate", "log.csv", "--method", "elo")
    assert (len(rows), rows[0]["player"], document["players"][0]["player"]) == (61, "Veteran", "Veteran")
    assert ("Veteran" in table, "11 more are not shown" in table) == (False, True)
    assert run("rate", "log.csv", "--method", "elo", "--top", 61).out.splitlines()[62].split()[0] == "Veteran"


@pytest.mark.usefixtures("league")
def test_forecasts_take_a_leagues_file(run):
    Path("league.toml").write_text(
        Path("league.toml").read_text().replace("hidden = []", 'hidden = ["Arlo"]')
    )
    Path("fixtures.csv").write_text("side_a,side_b\nArlo,Bina\n")
    game, bracket, season = (
        json.loads(run(command, "league.toml", *words, "--format", "json").out)
        for command, *words in (
            ("predict", "Arlo", "Bina"),
            ("bracket", "Arlo", "Bina"),
            ("season", "fixtures.csv"),
        )
    )
    assert {row["side"]: row["p_win"] for row in bracket["entrants"]}["Arlo"] == pytest.approx(
        game["p_a"], abs=0.02
    )
    assert {row["side"]: row["p_place"][0] for row in season["table"]}["Arlo"] == pytest.approx(
        game["p_a"], abs=0.02
    )


@pytest.mark.usefixtures("league")
def test_watching_publishes_each_change_and_survives_a_bad_row(run, monkeypatch):
    games, published = Path("games.csv").read_text(), []
    monkeypatch.setattr("foosrank_pp.league.league.League.fit", lambda league, **_: league.games)
    monkeypatch.setattr(
        "foosrank_pp.league.league.League.publish", lambda _, out, fit, **__: published.append(len(fit)) or []
    )
    edits = iter(["", "2025-04-28,Arlo,Bina,ten,5\n", "2025-04-28,Arlo,Bina,10,5\n"])

    def wait(_):
        if (row := next(edits, None)) is None:
            raise SystemExit(0)
        if row:
            Path("games.csv").write_text(games + row)

    monkeypatch.setattr("foosrank_pp.cli.league.sleep", wait)
    assert "The page was left as it was" in run("league", "publish", "--watch").err
    assert published == [games.count("\n") - 1, games.count("\n")]
