import re
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import hypergeom, kstest

from foosrank_pp import competence
from foosrank_pp.chess.human.constants import load_constants
from foosrank_pp.chess.moves import join_moves
from foosrank_pp.chess.reference.grid import GridPosterior
from foosrank_pp.chess.screening.field import field_p_values, holm
from foosrank_pp.chess.screening.suspect import PermutationTest, Screening, permutation_test
from foosrank_pp.support.errors import InputError


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 10), max_size=8), st.data())
def test_the_p_value_is_the_share_of_all_labellings(others, data):
    # A range of 10 divides the grades, so rounding changes nothing.
    scores = np.array(data.draw(st.permutations([0, 10, *others])), float)
    chosen = data.draw(st.integers(1, len(scores) - 1))
    expected = np.mean([sum(subset) >= scores[:chosen].sum() for subset in combinations(scores, chosen)])
    assert permutation_test(scores, np.arange(len(scores)) < chosen).p_value == pytest.approx(expected)


def test_far_tails_are_exact():
    scores = np.r_[np.ones(35), np.zeros(5), np.ones(25), np.zeros(235)]
    test = permutation_test(scores, np.arange(300) < 40)
    assert test.p_value == pytest.approx(hypergeom.sf(34, 300, 60, 40), rel=1e-9, abs=0)
    assert test.smallest_p == 1 / comb(300, 40)


def test_honest_splits_raise_few_alarms_though_games_vary(simulate):
    rng = np.random.default_rng(8)
    moves = simulate(rng.uniform(0.8, 0.95, 30), "gaussian", seed=8)
    tests = competence.permutation_tests(moves, [rng.permutation(30) < 6 for _ in range(1000)])
    assert np.mean([test.p_value <= 0.01 for test in tests]) <= 0.02


@pytest.mark.filterwarnings("ignore::foosrank_pp.support.errors.ConvergenceWarning")
def test_strong_evidence_reaches_five_sigma(simulate):
    baseline, suspect = simulate([0.85] * 30, "gaussian", seed=9), simulate([0.98] * 10, "gaussian", seed=10)
    found = competence.screen(join_moves([baseline, suspect]), suspect, seed=1, draws=200, chains=1)
    assert found.flagged
    assert found.difference.lower > 0
    assert "cheat" not in found.conclusion
    assert found.fit.warnings == ("Took 10 suspect games out of the baseline.",)


@pytest.mark.parametrize(
    ("p_value", "smallest", "words"),
    [
        (3.6e-7, 1e-9, "very strong evidence.*neither flagged nor cleared"),
        (1e-4, 1e-4, "is strong evidence.*too few games"),
        (1e-8, 1e-9, "very strong evidence.*not a verdict"),
        (0.4, 1e-9, "little or no evidence.*neither flagged nor cleared"),
    ],
)
def test_the_words_follow_the_evidence(p_value, smallest, words):
    found = Screening(None, PermutationTest(p_value, smallest), competence.FIVE_SIGMA)
    assert re.search(words, found.conclusion)


def test_holm_adjusts_step_by_step():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6])) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


def measured(means, sd):
    nodes = np.linspace(-6, 6, 61)
    return [GridPosterior(mean + sd * nodes, softmax(-(nodes**2) / 2)) for mean in means]


def test_honest_p_values_are_uniform_though_ratings_are_stale_and_on_another_scale():
    rng, p = np.random.default_rng(1), []
    for _ in range(200):
        ratings = rng.uniform(1000, 2200, 12)
        true = ratings + 450 - 0.15 * (ratings - 1600) + rng.normal(0, 150, 12)
        levels = measured(rng.normal((true - 1700) / 550, 0.3), 0.3)
        p.append(field_p_values(levels, ratings, 150, load_constants())[1])
    assert kstest(np.ravel(p), "uniform").statistic < 0.05
    assert np.mean([holm(each).min() <= 0.01 for each in p]) <= 0.025


def test_one_assisted_player_does_not_hide_another():
    ratings = np.full(8, 1700.0)
    alone, both = (
        field_p_values(measured([other, 2, 0, 0, 0, 0, 0, 0], 0.3), ratings, 150, load_constants())[1][1]
        for other in (0, 3)
    )
    assert both == pytest.approx(alone, abs=alone)
    assert both < 1e-4


def test_an_unrated_player_is_held_to_the_field_with_a_warning(people):
    games = people([1500] * 9, seed=2, player=list("AAABBBCCC"), elo=[np.nan] * 3 + [1500] * 6)
    found = competence.screen_field(games)
    assert not found.players["flagged"].any()
    assert found.players["p"].notna().all()
    assert 'With no Elo tag, "A"' in found.warnings[0]
    assert found.conclusion.startswith("There is little or no evidence")


def test_two_games_raise_no_flag(people):
    games = people([3500] * 2 + [1500] * 9, seed=2, player=list("AABBBCCCDDD"), elo=[1500] * 11)
    found = competence.screen_field(games)
    table = found.players.set_index("player")
    assert table["p_adjusted"].isna().to_dict() == {"A": True, "B": False, "C": False, "D": False}
    assert not table["flagged"].any()
    assert 'fewer than 3 games: "A"' in found.warnings[-1]
    assert "any of 3 players" in found.conclusion
    with pytest.raises(InputError, match="Give more games"):
        competence.screen_field(people([1500] * 3, seed=2, player=list("ABC")))


def test_two_players_are_not_screened_against_each_other(simulate):
    with pytest.raises(InputError, match="with themselves"):
        competence.screen(simulate([0.9], "gaussian", 1), simulate([0.9], "gaussian", 1, player="Bob"))
