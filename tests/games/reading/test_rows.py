import io
import re

import pytest

from foosrank_pp.games.reading import read
from foosrank_pp.support.errors import InputError

HEADER = "side_a,side_b,score_a,score_b"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bad_scores", ["line 4, column score_a", "line 6, column score_b", "line 7, column score_a"]),
        ("same_player_both_sides", ["line 4: Arlo"]),
        ("same_player_in_teams", ["line 4: Arlo", "line 6: Dara"]),
    ],
)
def test_bad_rows_are_reported_together(samples, name, expected):
    with pytest.raises(InputError) as refused:
        read(samples / f"cases/{name}.csv")
    assert re.findall(r"line \d+(?:, column \w+|: \w+)", str(refused.value)) == expected


def test_skipped_rows_are_counted(samples):
    log = read(samples / "cases/bad_scores.csv", skip_bad_rows=True)
    assert log.lines.tolist() == [2, 3, 5]
    assert "3 bad rows (line 4, line 6, line 7)" in log.warnings[0]


@pytest.mark.parametrize("score", ["-1", "2.3", "1e9", "1.000", "ten"])
def test_what_is_no_score(refusal, score):
    assert "line 2, column score_a" in refusal(f"{HEADER} ~ a,b,{score},0")


def test_lines_count_blank_ones_and_breaks_in_cells(refusal):
    assert "line 7," in refusal(f'Title ~  ~ {HEADER},notes ~ a,b,1,0,"two\nlines" ~  ~ a,b,x,0,')


def test_no_row_is_lost_to_a_quote_or_shifted_by_a_separator(refusal):
    assert "line 2: a quote is not closed" in refusal(f'{HEADER},notes ~ a,b,1,0,"oops ~ a,b,1,0,')
    assert "line 3: more cells" in refusal(f"{HEADER} ~ a,b,1,0 ~ a,b,0,5,0,5")


def test_rows_without_a_game_are_passed_over_aloud(read_text):
    log = read_text(f"{HEADER} ~ a,b,1,0 ~ Week 2 ~ {HEADER} ~ Total,b,1,0 ~ Total,,2,0")
    assert log.lines.tolist() == [2, 5]
    assert "line 3, line 4, line 6" in log.warnings[0]


def test_a_bad_row_takes_its_whole_two_sided_game_along(read_text, summary):
    text = "game,player,team,score ~ 1,a,A,x ~ 1,b,A,1 ~ 1,c,B,0 ~ 2,a,A,1 ~ 2,c,B,0"
    assert summary(read_text(text, skip_bad_rows=True)) == ["a 1:0 c"]


def test_placings_do_not_depend_on_row_order(samples, read_text, summary):
    header, *rows = (samples / "cases/placings_ties.csv").read_text().splitlines()
    expected = ["Arlo=1 Bina=1 Cato=3 Dara=4 Emre=4 Faye=4 Gil=7 Hana=8"]
    assert summary(read_text("\n".join([header, *rows[::-1]]))) == expected


def test_rematches_count(samples):
    log = read(samples / "cases/even_rivalry.csv")
    assert (len(log), log.warnings) == (20, ())


@pytest.mark.parametrize(
    "tripled", [lambda rows: rows * 3, lambda rows: [row for row in rows for _ in range(3)]]
)
def test_copies_are_dropped_on_request_and_true_rematches_kept(read_text, refusal, tripled):
    rows = [f"a,b,10,{goals}" for goals in (1, 2, 3, 3, 4, 5)]
    text = "\n".join([HEADER, *tripled(rows)])
    assert "`drop_duplicates=True`" in refusal(text)
    assert len(read_text(text, accept="copies")) == 18
    assert sorted(read_text(text, drop_duplicates=True).score_b) == [1, 2, 3, 3, 4, 5]


def test_overlapping_exports_are_noticed(samples):
    header, *rows = (samples / "layouts/clean.csv").read_text(encoding="utf-8").splitlines()

    def halves():
        return [io.StringIO("\n".join([header, *part])) for part in (rows[:25], rows[15:])]

    with pytest.raises(InputError, match="10 games repeat"):
        read(halves())
    assert len(read(*halves(), drop_duplicates=True)) == 40


def test_games_listed_from_both_sides_are_noticed(read_text, refusal):
    text = "\n".join([HEADER, *(f"a,b,10,{goals}\nb,a,{goals},10" for goals in range(6))])
    assert "`drop_duplicates=True`" in refusal(text)
    assert len(read_text(text, drop_duplicates=True)) == 6


def test_repeated_entrants(read_text, refusal, summary):
    text = "event,player,place ~ E,a,1 ~ E,b,2 ~ E,a,1 ~ E,b,2"
    assert "line 4: a is named twice in one event; `drop_duplicates=True`" in refusal(text)
    assert summary(read_text(text, drop_duplicates=True)) == ["a=1 b=2"]
    assert "line 4: a is named twice" in refusal(text.replace("E,a,1", "E,a,3", 1), drop_duplicates=True)
