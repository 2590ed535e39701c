"""league.toml: how it is written, and how mistakes in it are answered."""

import inspect
import re
from pathlib import Path

import pytest

import foosrank_pp as fr

DATA = Path(__file__).parents[1] / "data"
LOG = "date,side_a,side_b,score_a,score_b\n2025-01-06,Arlo,Bina,10,5\n"
FILE = 'version = 1\n[log]\npath = "games.csv"\n[ladder]\nmodel = "foosrank"\nprior_sd = 300\ndrift = 6\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("games.csv").write_text(LOG)


def test_a_file_of_version_1_opens():
    league = fr.League(DATA / "formats/league_v1.toml")
    assert league.warnings == ()
    assert {"Robina", "Arlo"} <= set(league.listed)
    assert not {"Bina", "Dara", "Faye"} & set(league.listed)
    assert [league.player(name).start for name in ("Arlo", "Cato", "Robina")] == [1120, 980, 1000]
    assert [(season.name, season.finished) for season in league.seasons()] == [
        ("March", True),
        ("April", False),
    ]


@pytest.mark.parametrize(
    ("text", "line", "remedy"),
    [
        (FILE.replace("version = 1", "version = 3"), 1, "Upgrade"),
        (FILE.replace("version = 1", ""), 1, "version = 2"),
        (FILE.replace("drift", "drfit"), 7, "Did you mean drift?"),
        (FILE.replace("6", '"6"'), 7, "without quotes"),
        (FILE.replace("6", "nan"), 7, "from 0 to"),
        (FILE.replace("games.csv", "gone.csv"), 3, "no file gone.csv"),
        (FILE.replace('"games.csv"', r'"C:\Users\games.csv"'), 3, "with /"),
        (FILE.replace('"foosrank"', "“foosrank”"), 5, "straight quotes"),
        (FILE.replace("foosrank", "elo"), 5, '"glicko"'),
        (FILE + 'hidden = ["Arlo"]', 8, "belongs at the top"),
        (FILE + "drift = 7", 8, "remove one"),
        (FILE + '[start]\nArlo = "high"', 9, "a number"),
        (FILE + "[start]\nArlo = 1600\narlo = 1500", 10, "Keep one"),
        (FILE + "[seasons]\nstart = 2025-01-01", 8, "[[seasons]]"),
        (FILE + '[[seasons]]\nstart = "1/2/2025"', 9, "year-month-day"),
        (FILE + "[[seasons]]\nstart = 2025-01-01\npull = 25", 10, "from 0 to 1"),
        (FILE + "[[seasons]]\nstart = 2025-01-01\n[[seasons]]\nstart = 2025-01-01", 11, "later start"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_mistake_gets_its_line_and_remedy(text, line, remedy, newline):
    Path("league.toml").write_text(text, encoding="utf-8-sig", newline=newline)
    with pytest.raises(fr.InputError, match=f"^league.toml line {line}: .*{re.escape(remedy)}"):
        fr.League()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player,rating\nArlo,1600\nBina,strong\n", "line 3: .*Write a number"),
        ("player,rating\nArlo,1600\narlo,1500\n", "line 3: .*Keep one"),
        ("player,rating,sd\nArlo,1600,-5\n", "line 2: .*as the sd"),
        ("who,how good\nArlo,1600\n", "line 1: head the columns"),
    ],
)
def test_a_bad_starting_file_gets_its_line_and_nothing_is_written(text, message):
    Path("old.csv").write_text(text)
    with pytest.raises(fr.InputError, match=f"old.csv {message}"):
        fr.League.init("games.csv", start="old.csv")
    assert not Path("league.toml").exists()


def test_any_name_survives_the_file_and_the_folder_can_move(tmp_path):
    names = ['O"Neil \\', "李雷", "[log]", "a = 1 # b", "page"]
    start = dict(zip(names, [900, 950, 1000, 1050, 1100], strict=True))
    fr.League.init("games.csv", title='"\n[x]', start=start, hidden=names[:2])
    (moved := tmp_path / "moved").mkdir()
    for name in ("games.csv", "league.toml"):
        Path(name).rename(moved / name)
    league = fr.League(moved / "league.toml")
    assert {
        name.replace("Page", "page"): start.rating for name, start in league.settings.start.items()
    } == start
    assert (league.title, league.settings.hidden) == ('"\n[x]', tuple(names[:2]))
    assert league.player("Arlo").start == 1000


def test_every_commented_example_works_once_uncommented():
    Path("games.csv").write_text(LOG.replace("_b\n", "_b,office\n").replace("5\n", "5,Leeds\n"))
    fr.League.init("games.csv")
    text = Path("league.toml").read_text(encoding="utf-8").replace('"dmy"', '"ymd"')
    Path("league.toml").write_text(re.sub(r'(?m)^# (?=\[\[|"?\w+"? = )', "", text), encoding="utf-8")
    settings = fr.League().settings
    assert (len(settings.start), settings.seasons[0].pull) == (2, 0.25)
    assert {"aliases", "date_format", "where"} <= settings.reading.keys()


def test_init_replaces_neither_a_league_nor_its_log():
    fr.League.init("games.csv")
    with pytest.raises(fr.InputError, match="every published rating"):
        fr.League.init("games.csv")
    with pytest.raises(fr.InputError, match="also the input"):
        fr.League.init("games.csv", "games.csv", overwrite=True)
    with pytest.raises(fr.InputError, match="also the input"):
        fr.League().publish("games.csv")
    assert Path("games.csv").read_text() == LOG


def test_init_writes_no_file_that_it_could_not_open():
    with pytest.raises(fr.InputError, match="`drift` must be"):
        fr.League.init("games.csv", drift=1500)
    assert not Path("league.toml").exists()
    assert fr.League.init(DATA / "cases/huge_upset.csv").settings.scoring.drift <= 40


def test_all_bad_rows_are_reported_at_once_and_can_be_listed():
    Path("league.toml").write_text(FILE)
    bad = ["2025-01-07,Arlo,Bina,ten,5\n", "2025-01-07,Arlo,Arlo,10,5\n", "2025-01-77,Arlo,Bina,10,5\n"]
    Path("games.csv").write_text(LOG + "".join(bad) + "2025-01-08,Bina,Arlo,10,5\n")
    with pytest.raises(
        fr.InputError, match=r"(?s)leave_out = \[3, 4, 5\] \(under \[log\].*line 3.*line 4.*line 5"
    ):
        fr.League()
    Path("league.toml").write_text(FILE.replace("[ladder]", "leave_out = [3, 4]\n[ladder]"))
    with pytest.raises(fr.InputError, match=r"(?s)^1 row cannot.*leave_out = \[3, 4, 5\]"):
        fr.League()
    Path("league.toml").write_text(FILE.replace("[ladder]", "leave_out = [3, 4, 5]\n[ladder]"))
    assert (len(fr.League().games), "left out 3 bad rows" in fr.League().warnings[0]) == (2, True)
    Path("games.csv").write_text(LOG + "2025-01-06,Bina,Arlo,10,5\n" + "".join(bad))
    with pytest.raises(fr.InputError, match="line 3 is not a bad row"):
        fr.League()


def test_every_reading_option_is_remembered():
    """Each option of `read` that is a switch, whichever those are."""
    switches = [
        name for name, option in inspect.signature(fr.read).parameters.items() if option.default is False
    ]
    given = dict.fromkeys(switches, True) | {
        "lowest_wins": False,
        "header_line": 1,
        "accept": ["scores:2"],
        "where": ["side_a=Arlo"],
    }
    fr.League.init("games.csv", **given)
    assert fr.League().settings.reading == given
