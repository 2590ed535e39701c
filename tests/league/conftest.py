import itertools

import pandas as pd
import pytest

import foosrank_pp as fr

SETTINGS = """\
version = 2
{top}
[log]
path = "games.csv"
{log}
[ladder]
model = "{model}"
prior_sd = 300
drift = 6
base_rate = 1.4
noise = 2
blowout = 6
{ladder}
{rest}
"""


@pytest.fixture(scope="session")
def league_of(tmp_path_factory):
    """Makes a league from rows, a frame or CSV text, and further lines for its file."""
    root, numbers = tmp_path_factory.mktemp("leagues"), itertools.count()

    def make(games, model="foosrank", top="", ladder="", rest="", log=""):
        (folder := root / str(next(numbers))).mkdir()
        if isinstance(games, list):
            games = pd.DataFrame(games, columns=["date", "side_a", "side_b", "score_a", "score_b"])
        text = games if isinstance(games, str) else games.to_csv(index=False)
        (folder / "games.csv").write_text(text, encoding="utf-8")
        settings = SETTINGS.format(model=model, top=top, ladder=ladder, rest=rest, log=log)
        (folder / "league.toml").write_text(settings, encoding="utf-8")
        return fr.League(folder / "league.toml")

    return make
