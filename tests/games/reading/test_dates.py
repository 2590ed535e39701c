import datetime

import pandas as pd
import pytest

from foosrank_pp.games.reading import read


def dated(*dates):
    return "\n".join(["date\twinner\tloser", *(f"{date}\tP{n}\tQ" for n, date in enumerate(dates))])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2025-03-14", "2025-03-14T00:00:00"),
        ("2025-03-14T23:30:05.25-05:00", "2025-03-14T23:30:05"),
        ("2025/3/14 7:05", "2025-03-14T07:05:00"),
        ("20250314", "2025-03-14T00:00:00"),
        ("14.03.2025", "2025-03-14T00:00:00"),
        ("3/14/25 12:10 AM", "2025-03-14T00:10:00"),
        ("March 14th, 2025 at 7:05 pm", "2025-03-14T19:05:00"),
        ("mardi 14 février 2023", "2023-02-14T00:00:00"),
        ("Fri Mar 14 12:30:00 UTC 2025", "2025-03-14T12:30:00"),
        ("Fri, 14 Mar 2025 12:30:00 +0100", "2025-03-14T12:30:00"),
        # A billion seconds after 1970, and day 36526 of a spreadsheet, which is 2000-01-01.
        ("1000000000", "2001-09-09T01:46:40"),
        ("1000000000000", "2001-09-09T01:46:40"),
        ("36526.75", "2000-01-01T18:00:00"),
    ],
)
def test_dates_as_people_write_them(read_text, written, expected):
    assert str(read_text(dated(written)).times[0]) == expected


def test_one_telling_date_decides_the_whole_column(read_text):
    assert str(read_text(dated("01/02/2024", "13/02/2024")).times[0]).startswith("2024-02-01")
    assert str(read_text(dated("01/02/2024", "02/13/2024")).times[0]).startswith("2024-01-02")
    assert str(read_text(dated("14-Mar-25", "15-Mar-25", "18-Mar-25")).times[0]).startswith("2025-03-14")


@pytest.mark.parametrize(
    ("date_format", "expected"),
    [("dmy", "2003-02-01"), ("MM/DD/YY", "2003-01-02"), ("%y/%m/%d", "2001-02-03")],
)
def test_an_ambiguous_column_needs_a_format(read_text, refusal, date_format, expected):
    assert "`date_format=" in refusal(dated("01/02/03"))
    assert str(read_text(dated("01/02/03"), date_format=date_format).times[0]).startswith(expected)


def test_a_pattern_reads_what_nothing_else_does(read_text):
    assert str(read_text(dated("2503141230"), date_format="%y%m%d%H%M").times[0]) == "2025-03-14T12:30:00"


@pytest.mark.parametrize("bad", ["02/15/2024", "30/02/2024", "soon", "", "14/02/2024 25:00", "14/02/0024"])
def test_a_date_that_does_not_fit_is_a_bad_row(refusal, bad):
    assert "line 4, column date" in refusal(dated("13/02/2024", "14/02/2024", bad))


def test_blank_dates(read_text):
    assert read_text(dated("", "")).times is None
    log = read_text("date,winner,loser ~ 2024-01-01,a,b ~ ,b,c ~ 2024-01-05,, ~ ,c,a", fill_down=True)
    assert (log.days - log.days[0]).tolist() == [0, 0, 4]


def test_dates_in_several_columns(read_text):
    assert str(read_text("Date,Time,Winner,Loser ~ 2024-01-02,9:30,a,b").times[0]) == "2024-01-02T09:30:00"
    assert str(read_text("Day,Month,Year,Winner,Loser ~ 2,1,2024,a,b").times[0]) == "2024-01-02T00:00:00"


def test_a_frame_keeps_its_local_day():
    played = pd.to_datetime(["2024-01-01 23:30"]).tz_localize("America/New_York")
    log = read(pd.DataFrame({"winner": ["a"], "loser": ["b"]}, index=played))
    assert str(log.times[0]) == "2024-01-01T23:30:00"


def test_unsorted_dates_give_the_sorted_log(samples):
    shuffled, ordered = (read(samples / f"cases/unsorted_dates{end}.csv") for end in ("", "_sorted"))
    assert shuffled.to_frame().equals(ordered.to_frame())
    assert ["sorted." in note for note in shuffled.notes] == [False, True]
    assert len(ordered.notes) == 1


def test_newest_first_is_reversed_within_a_day_but_not_within_a_row(read_text, summary):
    log = read_text("date,p1,p2,score ~ 2024-01-02,a,b,3-0 4-0 ~ 2024-01-01,a,b,2-0 ~ 2024-01-01,a,b,1-0")
    assert summary(log) == ["a 1:0 b", "a 2:0 b", "a 3:0 b", "a 4:0 b"]


def test_since_and_until_include_their_days(read_text, refusal):
    text = dated("2024-01-01 23:59", "2024-01-02", "2024-01-03 23:59", "2024-01-04")
    assert read_text(text, since="2024-01-02", until=datetime.date(2024, 1, 3)).players == ("P1", "P2", "Q")
    assert "No games are left" in refusal(text, since="2030-01-01")
    assert "`until`" in refusal(text, until="tomorrow")
    assert "no dates" in refusal("winner,loser ~ a,b", since="2024-01-01")
