"""What organisers leave in a sheet: fixtures, merged headers, typing slips and the wrong file."""

import datetime

import openpyxl
import pytest

import foosrank_pp as fr

HEADER = "date,side_a,side_b,score_a,score_b"
SEASON = [f"{datetime.date(2025, 1, 1) + datetime.timedelta(day)},Ann,Bo,10,{day % 9}" for day in range(30)]


@pytest.mark.parametrize(
    ("row", "at", "kind"),
    [
        ("2025-02-01,Ann,Bo,100,4", 30, "scores"),
        ("2025-01-10,Ann,Bo,10,44", 10, "scores"),
        ("2052-02-01,Ann,Bo,10,4", 30, "dates"),
        ("2024-02-01,Ann,Bo,10,4", 30, "dates"),
        ("2026-02-01,Ann,Bo,10,4", 30, "dates"),
        ("2015-01-01,Ann,Bo,10,4", 0, "dates"),
        ("2024-01-10,Ann,Bo,10,4", 10, "dates"),
        ("2025-06-01,Ann,Bo,10,4", 6, "dates"),
        ("2025-02-01,Bye,Ann,10,4", 30, "names"),
    ],
)
def test_a_likely_slip_is_a_bad_row_that_an_option_keeps(read_text, refusal, row, at, kind):
    text, line = " ~ ".join([HEADER, *SEASON[:at], row, *SEASON[at:]]), at + 2
    assert f"`accept=['{kind}:{line}']`" in refusal(text)
    assert len(read_text(text, accept=[f"{kind}:{line}"])) == 31
    assert sorted({*range(2, 33)} - {*read_text(text, skip_bad_rows=True).lines}) == [line]


def test_an_ordinary_season_draws_no_warning(read_text):
    assert not read_text(" ~ ".join([HEADER, *SEASON, "2025-06-01,Ann,Bo,21,19"])).warnings


def test_a_winning_score_seen_once_is_no_target(read_text):
    plan = fr.Model().plan(
        read_text(" ~ ".join([HEADER, *SEASON, "2025-02-01,Ann,Bo,19,4"]), accept="scores")
    )
    assert plan.specification.rules.targets == (10,)
    assert "line 32" in plan.warnings[0]


def test_unplayed_games_are_passed_over_by_line(read_text, summary):
    log = read_text("date,home,away,score ~ 2025-01-01,x,y,P - P ~ 2025-01-02,x,y,2-1 ~ 2025-01-09,y,x,")
    assert summary(log) == ["x 2:1 y"]
    assert "2 unplayed games: line 2, line 4" in log.warnings[0]


@pytest.mark.parametrize("row", ["2025-01-15,Ann,Bo,,", "2025-01-30,Ann,Bo,,", "2025-03-01,Ann,Bo,,4"])
def test_a_score_that_is_merely_missing_is_refused(refusal, row):
    assert "line 32" in refusal(" ~ ".join([HEADER, *SEASON, row]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Red,,Blue,,Score, ~ a,b,c,d,10,4 ~ b,c,d,a,7,10", ["a+b 10:4 c+d", "b+c 7:10 d+a"]),
        ("Winner,,Loser, ~ a,1510,b,1490 ~ b,1500,a,1500", ["a 1:0 b", "b 1:0 a"]),
        ("Winner,,Loser, ~ a,elves,b,orcs ~ b,orcs,a,elves", ["a 1:0 b", "b 1:0 a"]),
        ("Challenger,Defender,Winner ~ x,y,x ~ y,z,z", ["x 1:0 y", "y 0:1 z"]),
    ],
)
def test_merged_headers_and_ladders(read_text, summary, text, expected):
    assert summary(read_text(text)) == expected


def test_a_sheet_of_standings_is_not_taken_for_the_log(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Player", "Played", "Points"], ["Ann", 30, 90], ["Bo", 30, 0]):
        book.active.append(row)
    games = book.create_sheet("Games")
    for line in (HEADER, *SEASON):
        games.append(line.split(","))
    book.save(tmp_path / "league.xlsx")
    assert len(fr.read(tmp_path / "league.xlsx")) == 30


def test_a_saved_fit_is_not_taken_for_a_log(samples):
    with pytest.raises(fr.InputError, match="is a saved fit"):
        fr.read(next(samples.rglob("*.nc")))
