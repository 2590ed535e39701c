"""Invented files of the kinds that people have, each of which invites a wrong reading."""

import io
import zipfile
from collections import Counter

import numpy as np
import pytest

import foosrank_pp as fr


@pytest.fixture(scope="module")
def read(samples):
    return lambda name, **options: fr.read(samples / "reading" / name, **options)


@pytest.fixture(scope="module")
def refused(read):
    def message(name, **options):
        with pytest.raises(fr.InputError) as error:
            read(name, **options)
        return str(error.value)

    return message


def totals(games):
    """Wins of side A, draws and wins of side B."""
    return np.bincount(1 - games.result, games.counts, 3).tolist()


def winners(games):
    return Counter(
        games.side_names(2 * g + (result < 0))[0] for g, result in enumerate(games.result) if result
    )


@pytest.mark.parametrize("name", ["low_score_two_players.csv", "golf_two_players.csv"])
def test_low_scores_that_win_are_asked_about(read, refused, name):
    assert "`lowest_wins=True`" in refused(name)
    assert winners(read(name, lowest_wins=True)) == {"Orla": 8}


def test_either_answer_settles_the_direction_unless_the_winners_say_otherwise(read, refused):
    assert winners(read("golf_two_players.csv", lowest_wins=False)) == {"Bram": 8}
    assert "disagree" in refused("low_score_two_players.csv", lowest_wins=False, skip_bad_rows=True)


def test_ranking_points_are_no_score(read, summary):
    log = read("tennis_ranking_points.csv")
    assert (len(set(log.lines)), len(log), len(log.players)) == (15, 30, 6)
    assert summary(log)[2:4] == ["Cleo 6:2 Orla", "Cleo 6:1 Orla"]
    assert {"WPts", "LPts"} <= set(log.game_columns)


@pytest.mark.parametrize(
    "columns", [None, "home=home_team,away=away_team,score_a=home_score,score_b=away_score,neutral=location"]
)
def test_a_schedule_with_margins_and_locations(read, columns):
    log = read("gridiron_schedule.csv", columns=columns)
    assert (totals(log), log.neutral.sum()) == ([11, 2, 3], 3)


def test_place_zero_is_unplaced(read, summary):
    log = read("place_zero.csv")
    assert summary(log)[1] == "Orla=1 Bram=2 Cleo=3 Dov=inf"
    assert "unplaced" in log.warnings[0]


def test_a_dangling_joiner_is_named_by_line(read):
    with pytest.raises(fr.InputError, match='line 10, column Player 1: found "Orla &"'):
        read("dangling_ampersand.csv")


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("error_cell_place.xlsx", 'line 2, column place: found "#N/A"'),
        ("error_cell_partner.xlsx", 'line 2: "#REF!"'),
        ("formula_without_value.xlsx", 'line 3, column place: found "#FORMULA_WITHOUT_VALUE!"'),
        ("36_sets.csv", "at most 35 sets"),
    ],
)
def test_faulty_cells_are_bad_rows(refused, name, fault):
    assert fault in refused(name)


def edited(path, part, old, new):
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        assert old in book.read(part)
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(old, new) if name == part else book.read(name))
    return io.BytesIO(file.getvalue())


def test_a_formula_that_gives_empty_text_is_an_empty_cell(samples, summary):
    path, part = samples / "reading/formula_without_value.xlsx", "xl/worksheets/sheet1.xml"
    book = edited(
        edited(path, part, b'<c r="C4">', b'<c r="C4" t="str">'), part, b"C2+1</f><v />", b"C2+1</f><v>2</v>"
    )
    assert summary(fr.read(book))[0] == "Ann=1 Bo=2 Cy=inf"


def test_merged_cells_in_ods(read, samples, summary):
    assert summary(read("merged_tie.ods"))[0] == "Ann=1 Bo=1 Cy=3"
    header = b'<table:table table:name="S">'
    gap = b'<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    lower = edited(samples / "reading/merged_tie.ods", "content.xml", header, header + gap)
    assert summary(fr.read(lower))[0] == "Ann=1 Bo=1 Cy=3"


def test_a_quoted_cell_may_hold_what_looks_like_a_row(read, summary):
    assert summary(read("quoted_line_break.csv")) == ["Ann 1:0 Bo", "Bo 1:0 Cy"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("counted_rows.csv", [101, 0, 0]), ("pair_wld.csv", [69, 87, 38]), ("arena_battles.jsonl", [3, 6, 3])],
)
def test_totals(read, name, expected):
    assert totals(read(name)) == expected


def test_a_colour_that_no_header_names_is_asked_about(read, refused, proposals):
    blue_first, red_first = proposals(refused("winner_colour.csv"))
    assert totals(read("winner_colour.csv", columns=blue_first)) == [5, 0, 3]
    assert totals(read("winner_colour.csv", columns=red_first)) == [3, 0, 5]
    assert "no winner" in refused("winner_colour.csv", columns=blue_first.replace("Blue", "Green"))


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("winner_and_players.csv", {"Orla=1 Bram=2 Cleo=2 Dov=2": 6, "Bram=1 Cleo=2 Dov=2 Orla=2": 3}),
        ("race_times.csv", {"Orla=1 Bram=2 Cleo=3 Dov=4": 6}),
        ("golf_missed_cut.csv", {"Orla=1 Bram=2 Cleo=3 Dov=inf": 3, "Orla=1 Bram=2 Cleo=inf Dov=inf": 3}),
    ],
)
def test_events(read, summary, name, events):
    assert Counter(summary(read(name))) == events


def test_a_retirement_keeps_its_finished_sets(read, summary):
    log = read("tennis_retired.csv")
    assert Counter(log.lines.tolist()) == {2: 2, 3: 3, 4: 1, 5: 2, 7: 2, 8: 1, 9: 2}
    assert "Cleo 3:6 Dov" in summary(log)
    assert "1 unplayed game: line 6" in log.warnings[0]
    assert "line 4, line 8" in log.warnings[1]


def test_results_from_pgn(read, samples):
    text = (samples / "reading/results_only.pgn").read_text()
    for log in (read("results_only.pgn"), fr.read(io.StringIO(text))):
        points = np.bincount(log.members, np.column_stack([log.score_a, log.score_b]).ravel())
        assert dict(zip(log.players, points, strict=True)) == {"Orla": 2.5, "Bram": 2, "Cleo": 0.5}
        assert (log.marking, "1 unplayed game" in log.warnings[0]) == ("colour", True)


def test_pgn_names_stay_whole_and_dates_may_be_partial(summary):
    game = '[Date "1924.??.??"]\n[White "{}"]\n[Black "{}"]\n\n1. e4 0-1\n\n'
    log = fr.read(io.StringIO(game.format("Lee, Kim", "Kim, Lee") + game.format("Kim", "Lee")))
    assert summary(log) == ["Lee, Kim 0:1 Kim, Lee", "Kim 0:1 Lee"]
    assert str(log.times[0]).startswith("1924-01-01")


def test_a_season_is_the_date_and_the_venue_decides_side_a(read, summary):
    log = read("season_daynum.csv")
    assert summary(log)[:3] == ["901 77:60 902", "903 60:78 901", "903 78:59 902"]
    assert log.neutral[:3].tolist() == [False, False, True]
    assert fr.rate(log).leaderboard()["player"].iloc[0] == "902"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("disc_golf_card.csv", {}),
        ("board_game_app.json", {}),
        ("board_game_app.json", {"sheet": "plays"}),
        ("swiss.trf", {}),
        ("cross_table.csv", {}),
    ],
)
def test_nothing_is_proposed_for_a_layout_that_is_not_read(refused, proposals, name, options):
    message = refused(name, **options)
    assert not proposals(message)
    assert "not read" in message


@pytest.mark.parametrize(
    ("name", "games", "players"), [("baseball", 273, 7), ("citations", 3727, 4), ("rugby", 60, 6)]
)
def test_published_tables(real_data, name, games, players):
    log = fr.read(real_data / "published" / f"{name}.csv")
    assert (log.total_games, len(log.players), log.warnings) == (games, players, ())
    if name == "baseball":
        # Agresti: the home side won 154 of the 273 games.
        assert (totals(log), log.marking) == ([154, 0, 119], "home")


def test_a_handicap_counts_for_side_a_which_is_white(read):
    log = read("go_handicap.csv")
    assert any("side A is white" in note for note in log.notes)
    model = fr.Model(effect=["handicap"], priors={"handicap": "Normal(-100, 20)"})
    ratings = (
        fr.fit(log, model, engine="laplace", draws=200, seed=1).leaderboard().set_index("player")["rating"]
    )
    # Dov, as Black, takes six stones and wins half.
    assert ratings["Orla"] > ratings["Dov"] + 300


def test_undated_games_have_no_order(read):
    assert fr.rate(read("row_order.csv")).leaderboard()["rating"].tolist() == pytest.approx([1500] * 2, abs=1)
