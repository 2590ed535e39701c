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
        ("2024-11-01,Ann,Bo,10,4", 30, "dates"),
        ("2024-04-20,Ann,Bo,10,4", 30, "dates"),
        ("2022-09-13,Ann,Bo,10,4", 30, "dates"),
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


def weekly(first, weeks):
    start = datetime.date.fromisoformat(first)
    return [f"{start + datetime.timedelta(7 * week)},Ann,Bo,10,{week % 9}" for week in range(weeks)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("before", "right", "typed", "games"),
    [
        (weekly("2025-01-06", 6), "2025-02-17", "2024-02-17", 1),
        (weekly("2023-01-02", 125), "2025-09-15", "2024-09-15", 1),
        (weekly("2021-01-04", 9) + weekly("2024-01-01", 20), "2024-05-20", "2023-05-20", 8),
        (weekly("2025-06-02", 18), "2025-10-06", "2025-06-10", 1),
    ],
)
def test_the_newest_entries_are_doubted_if_dated_months_back(read_text, order, before, right, typed, games):
    def log(date):
        rows = [*before, *(f"{date},Cy,Bo,10,{goals}" for goals in range(games))]
        return " ~ ".join([HEADER, *rows[::order]])

    assert len(read_text(log(right))) == len(before) + games
    assert read_text(log(typed), skip_bad_rows=True).players == ("Ann", "Bo")


def test_a_game_entered_weeks_late_is_no_slip(read_text):
    assert len(read_text(" ~ ".join([HEADER, *weekly("2025-01-06", 20), "2025-02-18,Cy,Bo,10,3"]))) == 21


@pytest.mark.parametrize("bye", ["Bye week", "-- BYE --", "[bye]", "BYE 2", "no opponent"])
def test_a_bye_is_no_player_however_it_is_dressed(read_text, bye):
    assert read_text(" ~ ".join([HEADER, *SEASON, f"2025-01-30,Ann,{bye},10,0"])).players == ("Ann", "Bo")


def test_two_exports_that_overlap_by_two_days_are_asked_about(refusal):
    assert "2 games repeat" in refusal(" ~ ".join([HEADER, *SEASON[:20], *SEASON[18:]]))


@pytest.mark.parametrize(
    ("header", "first", "second"), [("Outcome", "Ann won", "Bo wins by 3"), ("Winning side", "1", "2")]
)
def test_a_second_column_of_winners_is_held_to_the_first(read_text, refusal, header, first, second):
    rows = [f"Player 1,Player 2,Winner,{header}", *[f"Ann,Bo,Ann,{first}", f"Ann,Bo,Bo,{second}"] * 2]
    assert list(read_text(" ~ ".join(rows)).result) == [1, -1, 1, -1]
    assert "line 6: the columns disagree" in refusal(" ~ ".join([*rows, f"Ann,Bo,Bo,{first}"]))


def test_scores_against_par_are_told_their_option(read_text, refusal):
    text = "Player 1,Player 2,Score 1,Score 2 ~ a,b,-2,3 ~ b,c,-1,-4 ~ c,a,-3,0 ~ a,c,-5,1"
    assert "`lowest_wins=True`" in refusal(text)
    assert list(read_text(text, lowest_wins=True).result) == [1, -1, 1, 1]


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
