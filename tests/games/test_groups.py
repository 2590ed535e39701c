import pandas as pd

import foosrank_pp as fr
from foosrank_pp.games.groups import separate_groups_warning


def warning_for(pairs):
    games = pd.DataFrame(pairs, columns=["side_a", "side_b"]).assign(score_a=1, score_b=0)
    return separate_groups_warning(fr.read(games))


def test_a_teammate_links_groups():
    apart = [("Arlo", "Bina"), ("Cato", "Dara"), ("Dara", "Emre")]
    assert warning_for(apart).startswith("2 groups never met: (Cato, Dara, Emre), (Arlo, Bina).")
    assert warning_for([*apart, ("Faye & Arlo & Cato", "Gil")]) is None


def test_many_groups_make_a_short_warning():
    warning = warning_for([(f"A{pair}", f"B{pair}") for pair in range(1200)])
    assert warning.startswith("1,200 groups never met")
    assert len(warning) < 300
