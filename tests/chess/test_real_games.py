"""The claims of docs/chess.md on Lichess games. The engine's work goes to the user's cache."""

# ruff: noqa: T201
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

import foosrank_pp as fr
from foosrank_pp import competence
from foosrank_pp.chess.moves import MoveLikelihood
from foosrank_pp.results.checks.verdict import passed

LICHESS = Path(__file__).parents[3] / "shared" / "data" / "chess" / "lichess_blitz_2018-06.pgn"

pytestmark = [pytest.mark.study, pytest.mark.skipif(not LICHESS.exists(), reason="../shared/data is absent")]


@pytest.fixture(scope="module")
def bands(stockfish):
    selection = competence.Selection(max_games=40, grouping=competence.Grouping("elo-band"))
    return competence.analyse(LICHESS, selection=selection)


@pytest.fixture(scope="module")
def each_band(bands):
    """A band stands in for one player, as `screen` would see them: without the first eight moves."""
    late, band = bands.positions["move_number"] > 8, bands.positions["elo"] // 200
    return [bands.where(late & (band == value)) for value in sorted(band.unique())]


@pytest.mark.parametrize(("likelihood", "least"), [("gaussian", -2.45), ("power", -2.38)])
def test_c_rises_with_elo_and_predicts_held_out_moves(bands, likelihood, least):
    fit = competence.fit(bands, "elo-band", likelihood, seed=1)
    correlation = spearmanr(fit.groups()["c"], range(len(fit.groups()))).statistic
    score = competence.compare_likelihoods(bands, "elo-band", [likelihood])["score"][0]
    print(f"{likelihood}: rank correlation {correlation:.3f}, held-out score {score:.3f}")
    assert passed(fr.check(fit))
    assert correlation >= 0.9
    assert score >= least


@pytest.mark.parametrize("likelihood", list(MoveLikelihood))
def test_a_single_c_agrees_with_the_grid(bands, likelihood):
    checks = fr.check(competence.fit(bands, "elo-band", likelihood, hierarchical=False, seed=1))
    print(likelihood, {check.name: round(check.figure, 3) for check in checks})
    assert passed(checks)


def test_honest_splits_raise_few_alarms(each_band):
    rng, tests = np.random.default_rng(1), []
    for moves in each_band:
        games = moves.positions["game"].nunique()
        tests += competence.permutation_tests(moves, [rng.permutation(games) < 10 for _ in range(200)])
    rate = np.mean([test.p_value <= 0.01 for test in tests])
    print(f"false alarms in {len(tests)} splits: {rate:.2%}")
    assert rate <= 0.02


def test_engine_moves_in_half_of_ten_games_are_caught(each_band):
    rng, rates = np.random.default_rng(2), []
    for moves in each_band:
        game, caught = moves.positions["game"].factorize()[0], []
        best = [values.argmax() for values in np.split(moves.values, moves.starts[1:-1])]
        for _ in range(30):
            suspect = rng.permutation(game.max() + 1) < 10
            helped = suspect[game] & (rng.random(len(game)) < 0.5)
            positions = moves.positions.assign(played=np.where(helped, best, moves.positions["played"]))
            (test,) = competence.permutation_tests(replace(moves, positions=positions), [suspect])
            caught.append(test.p_value <= 0.01)
        rates.append(np.mean(caught))
    print(f"caught {np.mean(rates):.1%}; by band {np.round(rates, 2)}")
    assert np.mean(rates) >= 0.95
