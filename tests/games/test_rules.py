import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr
from foosrank_pp.games.rules import UNFINISHED, Rules, kind_of, read_rules


def log_of(scores):
    return fr.read(pd.DataFrame(scores, columns=["score_a", "score_b"]).assign(side_a="Arlo", side_b="Bina"))


def races(targets, win_by_two=False, cap=None):
    """Final scores of races played goal by goal, and so legal by construction."""
    rng, scores = np.random.default_rng(0), []
    for target in targets:
        goals, share = [0, 0], rng.uniform(0.35, 0.65)
        while max(goals) != cap and (max(goals) < target or abs(goals[0] - goals[1]) <= win_by_two):
            goals[int(rng.random() < share)] += 1
        scores.append(tuple(goals))
    return scores


@pytest.mark.parametrize(
    ("targets", "win_by_two", "cap"),
    [
        ([10] * 200, False, None),
        ([10] * 150 + [5] * 50, False, None),
        ([3, 4, 5, 6] * 50 + [7], False, None),
        ([10] * 200, True, None),
        ([5] * 300, True, 8),
        ([21] * 200 + [11] * 100, True, None),
        ([11] * 200 + [21] * 100, True, None),
    ],
)
def test_rules_are_recovered_from_the_scores(targets, win_by_two, cap):
    log = log_of(races(targets, win_by_two, cap))
    rules = read_rules(log)
    assert rules == Rules(tuple(sorted(set(targets))), win_by_two, cap)
    assert rules.target_of(log.score_a, log.score_b).tolist() == targets
    # Many equally common targets could as well be a timed game with overtime.
    assert kind_of(log)[0] == "race" or len(rules.targets) > 3


@pytest.mark.parametrize(
    "rules", [Rules((4,)), Rules((4,), True), Rules((4,), True, 7), Rules((1,), True, 2)]
)
def test_exactly_the_scores_at_which_play_stops_are_finished(rules):
    [target], finals, live = rules.targets, set(), {(0, 0)}
    for _ in range(24):
        live = {(a + goal, b + 1 - goal) for a, b in live for goal in (0, 1)}
        finals |= {
            s for s in live if max(s) == rules.cap or (max(s) >= target and np.ptp(s) > rules.win_by_two)
        }
        live -= finals
    a, b = np.indices((12, 12)).reshape(2, -1)
    assert rules.target_of(a, b).tolist() == [
        target if s in finals else UNFINISHED for s in zip(a, b, strict=True)
    ]


@pytest.mark.parametrize("win_by_two", [False, True])
def test_stoppages_are_kept_with_a_warning_that_names_their_lines(win_by_two):
    result = fr.rate(log_of([(6, 3), (4, 4), *races([10] * 300, win_by_two)]))
    assert result.specification.rules == Rules((10,), win_by_two)
    assert len(result.games) == 302
    [warning] = result.warnings
    assert "line 2, line 3." in warning


def test_stated_rules_are_kept():
    log = log_of(races([10] * 100, True))
    assert read_rules(log, target=7, win_by_two=False) == Rules((7,))
    assert read_rules(log, cap=40) == Rules((10,), True, 40)


@pytest.mark.parametrize("stated", [((0,),), ((10,), False, 15), ((10,), True, 10)])
def test_impossible_rules_are_refused(stated):
    with pytest.raises(fr.InputError):
        Rules(*stated)


@pytest.mark.parametrize("mean_goals", [1.3, 3, 27, 100])
def test_poisson_scores_are_timed(mean_goals):
    assert kind_of(log_of(np.random.default_rng(0).poisson(mean_goals, (300, 2))))[0] == "timed"


@pytest.mark.parametrize("scores", [[(1, 0), (0, 1)], [(0.5, 0.5), (1, 0)]])
def test_results_without_goals(scores):
    assert kind_of(log_of(scores))[0] == "results"
