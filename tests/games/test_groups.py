import pandas as pd
import pytest

import foosrank_pp as fr
from foosrank_pp.games.groups import separate_groups_warning


def warning_for(pairs):
    games = pd.DataFrame(pairs, columns=["side_a", "side_b"]).assign(score_a=1, score_b=0)
    return separate_groups_warning(fr.read(games))


def test_a_teammate_links_groups():
    apart = [("Arlo", "Bina"), ("Cato", "Dara"), ("Dara", "Emre")]
    assert warning_for(apart).startswith("2 groups never met: (Cato, Dara, Emre), (Arlo, Bina).")
    assert warning_for([*apart, ("Faye & Arlo & Cato", "Gil")]) is None


@pytest.mark.parametrize(
    ("start", "apart"),
    [
        ({"Ash, Jo": 2000, "C": 1600, "E": 1200}, None),
        ({"Ash, Jo": 2000, "C": 1600}, '2 groups never met: ("Ash, Jo", B, C, D), (E, F).'),
        ({"Ash, Jo": (2000, 50), "C": (1600, 1000), "E": (1200, 1000)}, "3 groups never met"),
    ],
)
def test_starting_ratings_link_groups(start, apart):
    games = pd.DataFrame(
        {"white": ["Ash, Jo", "C", "E"], "black": list("BDF"), "result": ["1-0", "0-1", "1-0"]}
    )
    rated = fr.rate(games, start=start)
    for warnings in (rated.warnings, rated.predict(["B"], ["F"]).warnings):
        assert [text.startswith(apart or "") for text in warnings if "never met" in text] == [True] * bool(
            apart
        )


def test_many_groups_make_a_short_warning():
    warning = warning_for([(f"A{pair}", f"B{pair}") for pair in range(1200)])
    assert warning.startswith("1,200 groups never met")
    assert len(warning) < 300
