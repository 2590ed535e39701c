from dataclasses import replace

import numpy as np
import pytest

import foosrank_pp as fr
from foosrank_pp import competence, plots
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.moves import MoveLikelihood, join_moves
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.support.errors import InputError

NAMES = ("$x^2$ <b>", "_=1+1 $\\oops$")


@pytest.fixture(scope="module")
def pair(simulate):
    """Two players whose games vary, at levels 1 and 2 with a spread of 0.4."""
    rng = np.random.default_rng(4)
    cs = [0.5 + 0.5 / (1 + np.exp(-rng.normal(level, 0.4, 20))) for level in (1, 2)]
    moves = join_moves([simulate(c, "gaussian", 5, player=name) for c, name in zip(cs, NAMES, strict=True)])
    return competence.fit(moves, seed=1, chains=2)


@pytest.mark.parametrize(("likelihood", "c"), [("gaussian", 0.9), ("gaussian-paper", 0.8), ("power", 2.0)])
def test_a_single_c_is_recovered_and_agrees_with_the_grid(simulate, likelihood, c):
    fit = competence.fit(
        simulate([c] * 20, likelihood, seed=6),
        "all",
        likelihood,
        hierarchical=False,
        seed=1,
        draws=1000,
        chains=2,
    )
    (row,) = fit.groups().itertuples()
    assert abs(row.c - c) < 3 * row.sd < 0.2 * c
    assert (row.games, row.moves) == (20, 600)
    assert passed(fr.check(fit))


def test_the_hierarchy_recovers_levels_and_spread(pair):
    assert passed(fr.check(pair))
    for name, truth in (("level", [1, 2]), ("spread", 0.4)):
        assert np.all(abs(pair.draws(name).mean(axis=0) - truth) < 3 * pair.draws(name).std(axis=0))
    assert list(pair.groups()["group"]) == list(reversed(NAMES))
    assert pair.difference(*NAMES).p_first_higher < 0.01
    assert len(pair.games()) == 40


def test_the_check_fails_when_the_model_is_wrong(pair):
    checks = fr.check(replace(pair, choices=replace(pair.choices, likelihood=MoveLikelihood.gaussian_paper)))
    assert "grid_mean" in [check.name for check in checks if not check.ok]


def test_a_saved_fit_opens_unchanged(pair, tmp_path):
    pair.save(tmp_path / "fit.nc")
    opened = fr.load(tmp_path / "fit.nc")
    assert opened.groups().equals(pair.groups())
    assert opened.games().equals(pair.games())
    assert (opened.sampling, opened.choices.judge) == (pair.sampling, pair.choices.judge)
    opened.save(tmp_path / "fit.nc")


def test_plots_keep_names_as_text(pair, tmp_path):
    from matplotlib.text import Text

    figures = (
        plots.plot_competence(pair),
        plots.plot_games(pair),
        plots.plot_difference(pair, *NAMES),
    )
    for figure in figures:
        figure.savefig(tmp_path / "plot.png", dpi=30)
        for name in NAMES:
            assert any(name in text.get_text() and not text.get_parse_math() for text in figure.findobj(Text))


@pytest.mark.parametrize(("likelihood", "c"), [("gaussian", 0.9), ("power", 2.5)])
def test_the_true_likelihood_predicts_best(simulate, likelihood, c):
    moves = simulate([c] * 30, likelihood, seed=7)
    scores = competence.compare_likelihoods(moves).set_index("likelihood")["score"]
    assert scores.index[0] == likelihood
    assert scores["random"] == pytest.approx(-np.log(np.diff(moves.starts)).mean())


def test_a_held_out_game_is_predicted_from_the_others_alone(make_moves):
    # The chance of the worse move has the posterior Beta(worse, better) of the other game.
    played = [1] * 20 + [0] * 80 + [1] * 5 + [0] * 95
    moves = make_moves([np.array([0.0, -1.0])] * 200, played, np.repeat([0, 1], 100))
    expected = np.log([0.05, 0.95, 0.2, 0.8]) @ [20, 80, 5, 95] / 200
    scores = competence.compare_likelihoods(moves, likelihoods=["power"])
    assert scores["score"][0] == pytest.approx(expected, abs=1e-4)


def test_groups_come_in_their_own_order(example):
    positions = example.positions.assign(
        elo=example.positions["player"].map(lambda name: 900.0 if name.endswith(" 3") else 1250.0),
        date=np.where(example.positions["side"] == "white", "2010-05", "1925"),
    )
    moves = replace(example, positions=positions)
    assert Grouping("elo-band").arrange(moves).groups == ("800-999", "1200-1399")
    assert Grouping("era", eras=("2010", "1920-1927")).arrange(moves).groups == ("2010", "1920-1927")
    assert Grouping("phase").arrange(moves).groups == ("opening", "middlegame", "endgame")
    assert Grouping("elo-band", phases=True).arrange(moves).groups[1] == "800-999: middlegame"
    with pytest.raises(InputError, match="no Elo"):
        Grouping("elo-band").arrange(example)
