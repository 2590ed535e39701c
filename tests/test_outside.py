"""What passes between the user's own files, programs and ours."""

import pandas as pd
import pytest

import foosrank_pp as fr
from foosrank_pp.support import files

GAMES = [
    {
        "winner": 1 + k % 3,
        "loser": 1 + (k + 1 + k // 9 % 2) % 3,
        "surface": "ab"[k % 2],
        "age_winner": k % 7,
        "age_loser": k % 5,
    }
    for k in range(40)
]


@pytest.fixture(scope="module")
def ratings():
    return fr.rate(GAMES, "elo")


def test_integer_ids_serve_as_names(ratings):
    assert ratings.predict(1, [2, 3]).p_a == ratings.predict("1", "2 & 3").p_a
    assert set(ratings.bracket([1, 2, 3])["side"]) == {"1", "2", "3"}
    assert set(ratings.history(2)["player"]) == {"2"}
    assert ratings.shown(anchor=3).leaderboard().set_index("player")["rating"]["3"] == 1500
    assert len(ratings.matchmake([1, 2, 3])) == 3


def test_columns_and_half_typed_teams_are_no_sides(ratings):
    with pytest.raises(fr.InputError, match=r"forecast\(frame\)"):
        ratings.predict(pd.Series(["1", "2"]), pd.Series(["3", "1"]))
    with pytest.raises(fr.InputError, match="name is missing"):
        ratings.predict("1 &", "2")


def test_competitions_need_the_columns_of_the_model():
    rated = fr.rate(GAMES, "joint", effect=["age"], skill_by="surface", priors={"age": 50})
    with pytest.raises(fr.InputError, match="need"):
        rated.bracket([1, 2], given={"surface": "a"})
    fixture = pd.DataFrame({"side_a": [2], "side_b": [1], "surface": "a", "age_a": 6, "age_b": 0})
    table = rated.bracket([1, 2], given={"surface": "a", "age": "0,6"}).set_index("side")
    assert table["p_win"]["2"] == pytest.approx(rated.forecast(fixture)["p_a"][0], abs=0.01)
    with pytest.raises(fr.InputError, match="needs surface"):
        rated.season(fixture.rename(columns={"surface": "surfase"}))


def test_no_remark_names_a_folder(tmp_path):
    paths = [tmp_path / folder / "games.csv" for folder in ("secret", "private")]
    for path in paths:
        path.parent.mkdir()
        path.write_text("winner,loser\nx,y\nx,BYE\n")
    log = fr.read(paths)
    assert log.files == ("games.csv (file 1)", "games.csv (file 2)")
    assert tmp_path.name not in repr((log.notes, log.warnings))


@pytest.mark.parametrize("kind", [".csv", ".html", ".nc", ".parquet", ".json", ".png"])
def test_only_our_own_files_are_replaced(tmp_path, kind):
    (path := tmp_path / f"mine{kind}").write_text("date,side_a,side_b,score_a,score_b\n")
    with pytest.raises(fr.InputError, match="did not make"), files.replacing(path, kind) as scratch:
        scratch.write_text("lost")
    assert path.read_text().startswith("date")


def test_a_simulated_log_is_ours_until_it_is_edited(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "user_cache_path", lambda name: tmp_path / name)
    for text in ("first", "second"):
        with files.replacing(path := tmp_path / "log.csv", ".csv") as scratch:
            scratch.write_text(text)
    path.write_text("second, and a real game")
    with pytest.raises(fr.InputError, match="did not make"):
        files.require_writable(path, kind=".csv")
