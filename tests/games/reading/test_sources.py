import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from foosrank_pp.games.reading import limits, read
from foosrank_pp.support.errors import InputError

FRAME = pd.DataFrame(
    {"side_a": ["Émile", "Zoë"], "side_b": ["Bo", "Émile"], "score_a": [10, 3], "score_b": [4, 10]}
)
GAMES = ["Émile 10:4 Bo", "Zoë 3:10 Émile"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(sep=";", lineterminator="\r\n").encode("utf-8-sig"),
        FRAME.to_csv(sep="\t").encode("utf-16"),
        FRAME.to_csv(sep="|", lineterminator="\r").encode("cp1252"),
        ("sep=;\nLeague, spring\n\n" + FRAME.to_csv(sep=";") + ";;;;\n").encode(),
        FRAME.to_json(orient="records").encode(),
        FRAME.to_json(orient="columns").encode(),
        FRAME.to_json(orient="index").encode(),
        FRAME.to_json(orient="records", lines=True).encode(),
        FRAME.to_parquet(),
    ],
    ids=range(9),
)
def test_content_tells_the_format(content, summary):
    assert summary(read(io.BytesIO(content))) == GAMES


def test_frames_with_lists_categories_and_gaps(summary):
    assert summary(read(FRAME.astype({"side_a": "category", "score_a": float}))) == GAMES
    teams = pd.DataFrame({"winners": [["a", "b"], ["c"]], "losers": [["c"], ["a"]]})
    for source in (teams, io.BytesIO(teams.to_parquet()), io.StringIO(teams.to_csv())):
        assert summary(read(source)) == ["a+b 1:0 c", "c 1:0 a"]
    with pytest.raises(InputError, match="data frame line 3, column score_a"):
        read(FRAME.assign(score_a=[1, None]))


def test_a_frame_that_took_a_title_for_its_header(samples):
    path = samples / "layouts/workbook.xlsx"
    assert read(pd.read_excel(path, engine="calamine")).to_frame().equals(read(path).to_frame())


def test_other_encodings_are_named_by_the_user():
    content = "winner,loser\nИван,Юля\n".encode("cp1251")
    assert "`encoding`" in read(io.BytesIO(content)).warnings[0]
    assert read(io.BytesIO(content), encoding="windows-1251").players == ("Иван", "Юля")


def test_workbook_cells_have_types_and_may_be_merged(summary):
    book = workbook(
        Log=[["Date", "Winner", "Loser"], [datetime.datetime(2024, 1, 2, 9), 7, 1001], [None, 8, 7]]
    )
    book["Log"].merge_cells("A2:A3")
    log = read(saved(book))
    assert summary(log) == ["7 1:0 1001", "8 1:0 7"]
    assert set(map(str, log.times)) == {"2024-01-02T09:00:00"}


def test_a_sheet_is_chosen_only_where_there_is_no_choice():
    games = [["Winner", "Loser"], ["a", "b"]]
    assert len(read(saved(workbook(Table=[["Rank", "Player"], [1, "a"], [2, "b"]], Games=games)))) == 1
    seasons = workbook(Spring=games, Autumn=[*games, ["b", "a"]])
    with pytest.raises(InputError, match=r'"Spring", "Autumn".*`sheet'):
        read(saved(seasons))
    assert len(read(saved(seasons), sheet="autumn")) == 2
    assert len(read(saved(seasons), sheet=["Spring", "Autumn"])) == 3


def test_several_sources_are_one_log(summary):
    late, early = "date,winner,loser\n2024-02-01,ann,Bo", "Datum;Heim;Gast;Ergebnis\n13.01.2024;Ann;Cy;2:1"
    log = read(io.StringIO(late), io.StringIO(early))
    assert summary(log) == ["Ann 1:0 Cy", "Ann 1:0 Bo"]
    assert (log.file_of_game.tolist(), log.marking) == ([1, 0], None)
    with pytest.raises(InputError, match="has dates and data frame has none"):
        read(io.StringIO(late), FRAME)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"winner,loser\n", "holds no games"),
        (b"winner loser\na b\n", "has one column"),
        (b"\x1f\x8b\x08\x00", "not text"),
        (b"PK\x03\x04 cut short", "not a readable workbook"),
        (b"PAR1 cut short", "not a readable Parquet"),
        (b'[{"winner": "a",\n}]', "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_what_is_no_log_is_refused_by_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(io.BytesIO(content))


def test_missing_files_and_folders(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot read"):
            read(path)


@pytest.mark.parametrize("unit", ["bytes", "rows", "columns", "cells", "games", "players"])
def test_each_limit_is_enforced(monkeypatch, refusal, unit):
    monkeypatch.setitem(limits.LIMITS, unit, 2)
    assert f"more than 2 {unit}" in refusal("winner,loser,note ~ a,b, ~ b,c, ~ c,a,")


def test_team_size_is_limited(refusal):
    crowd = " & ".join(f"P{n}" for n in range(limits.LARGEST_TEAM + 1))
    assert f"at most {limits.LARGEST_TEAM} players" in refusal(f"winner,loser ~ {crowd},x")


def test_a_small_workbook_may_not_become_huge(monkeypatch):
    book = workbook(Log=[["Winner", "Loser"], ["a", "b"]])
    book["Log"]["XFD1048576"] = "far"
    with pytest.raises(InputError, match="Cell limit exceeded"):
        read(saved(book))
    monkeypatch.setitem(limits.LIMITS, "cells in a sheet", 3)
    with pytest.raises(InputError, match="cells in a sheet"):
        read(saved(workbook(Log=[["Winner", "Loser"], ["a", "b"]])))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2_000_000)
    monkeypatch.setitem(limits.LIMITS, "bytes once unpacked", 1_000_000)
    with pytest.raises(InputError, match="once unpacked"):
        read(io.BytesIO(packed.getvalue()))
