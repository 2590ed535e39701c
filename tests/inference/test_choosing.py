"""The default is never clearly worse than a model of results, whatever the kind of score."""

import numpy as np
import pandas as pd
import pytest

import foosrank_pp as fr
from foosrank_pp.games.seasons import season_starts


def settled(rng, scores):
    level = scores[0] == scores[1]
    return scores + level * np.eye(2)[rng.integers(2, size=len(level))].T


def races(rng, form):
    to_a = rng.random((19, form.shape[1])) < 1 / (1 + np.exp(form[1] - form[0]))
    goals = np.stack([to_a.cumsum(axis=0), (~to_a).cumsum(axis=0)])
    return goals[:, (goals.max(axis=0) < 10).sum(axis=0), np.arange(form.shape[1])]


SCORES = {
    "football": lambda rng, s: rng.poisson(1.4 * np.exp(0.3 * s)),
    "hockey": lambda rng, s: settled(rng, rng.poisson(2.8 * np.exp(0.2 * s))),
    "baseball": lambda rng, s: settled(rng, rng.poisson(rng.gamma(2, 2.2 * np.exp(0.2 * s)))),
    "gridiron": lambda rng, s: 7 * rng.poisson(2.4 * np.exp(0.2 * s)) + 3 * rng.poisson(1.7, s.shape),
    "threes": lambda rng, s: 3 * rng.poisson(1.2 * np.exp(0.3 * s)),
    "basketball": lambda rng, s: settled(
        rng, np.round(rng.normal(100 + 4 * s, 9) + rng.normal(0, 8, s.shape[1]))
    ),
    "cauchy": lambda rng, s: np.round(np.clip(500 + 20 * (s + rng.standard_cauchy(s.shape)), 0, 1e6)),
    "pinball": lambda rng, s: 10 * np.round(np.exp(rng.normal(10 + 0.7 * s, 1.5))),
    "timed runs": lambda rng, s: np.round(rng.normal(30 + s, 2), 2),
    "lucky routs": lambda rng, s: np.where(
        np.argsort(rng.gumbel(s), axis=0) == 1, 1 + rng.geometric(0.15, s.shape), 0
    ),
    "streaky races": lambda rng, s: races(rng, 0.4 * s + rng.normal(0, 1, s.shape)),
}


def league(kind, seed, games=600, players=12):
    rng = np.random.default_rng(seed)
    pairs = np.array([rng.choice(players, 2, replace=False) for _ in range(games)]).T
    a, b = SCORES[kind](rng, rng.normal(size=players)[pairs])
    dates = np.datetime64("2024-01-01") + np.arange(games) // 6 * np.timedelta64(2, "D")
    names = np.char.add("P", pairs.astype(str))
    frame = pd.DataFrame({"date": dates, "side_a": names[0], "side_b": names[1], "score_a": a, "score_b": b})
    return fr.read(frame, lowest_wins=False)


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.study) for seed in range(2, 9))])
@pytest.mark.parametrize("kind", SCORES)
def test_the_default_is_never_clearly_worse_than_results_alone(kind, seed):
    found = fr.backtest(league(kind, seed), {"default": fr.Model(), "results": fr.Model("glicko")}, cut=0.4)
    results = found.table.set_index("model").loc["results"]
    assert -results["vs_default"] < max(2.5 * results["paired_se"], 0.015)


@pytest.mark.parametrize(
    ("kind", "model"),
    [("football", "goals"), ("hockey", "goals"), ("gridiron", "margin"), ("timed runs", "margin")],
)
def test_the_choice_is_explained(kind, model):
    ratings = fr.rate(league(kind, 1, games=300))
    assert ratings.specification.model == model
    assert any(note.startswith(f"Using the {model} model: the scores") for note in ratings.notes)


def test_no_draws_are_forecast_where_ties_are_settled():
    for kind in ("hockey", "basketball"):
        assert fr.rate(league(kind, 1, games=400)).predict("P1", "P2").p_draw < 0.01


def test_a_named_model_that_misleads_fails():
    with pytest.warns(fr.ConvergenceWarning):
        fit = fr.fit(league("pinball", 1, games=200), "goals", engine="laplace", draws=100, seed=1)
    assert 'Use `model="glicko"`' in fit.failures[0]
    assert "against_results" in {check.name for check in fr.check(fit, advice=False) if not check.ok}
    assert fit.predict("P1", "P2").scores.empty


def test_400_points_win_10_games_in_11_by_the_margin():
    ratings = fr.rate(league("basketball", 1), start={"Ace": (1900, 0), "Rook": (1500, 0), "P0": 1500})
    assert ratings.predict("Ace", "Rook", newcomers=True).p_a == pytest.approx(10 / 11, abs=0.002)


def test_totals_follow_attack_and_defence():
    rng = np.random.default_rng(1)
    (attack, defence), pairs = (
        rng.normal(0, 0.3, (2, 8)),
        np.array([rng.choice(8, 2, replace=False) for _ in range(900)]).T,
    )
    scores = rng.poisson(1.5 * np.exp(attack[pairs] + defence[pairs[::-1]]))
    fit = fr.fit(
        pd.DataFrame(
            dict(
                zip(
                    ("side_a", "side_b", "score_a", "score_b"),
                    [*np.char.add("P", pairs.astype(str)), *scores],
                    strict=True,
                )
            )
        ),
        engine="laplace",
        seed=1,
        draws=400,
    )
    for name, truth in (("attack", attack), ("defence", defence)):
        assert (abs(fit.terms()[name]["mean"] - truth + truth.mean()) < 3.5 * fit.terms()[name]["sd"]).all()
    totals = fit.predict("P0", "P1").totals
    assert totals["total"] @ totals["p"] == pytest.approx(
        1.5 * np.exp(attack[[0, 1]] + defence[[1, 0]]).sum(), rel=0.15
    )
    assert totals["p_over"][2] == pytest.approx(1 - totals["p"][:3].sum())


def test_seasons_are_found_from_the_calendar_and_widen_a_later_forecast():
    frame = league("football", 1).to_frame()
    log = fr.read(frame.assign(date=frame["date"] + pd.to_timedelta(frame.index // 150 * 315, "D")))
    assert season_starts(log, 50).tolist() == log.days[[150, 300, 450]].tolist()
    ratings = fr.rate(log, "joint", dynamics=(), priors={"season_jump": 300, "drift": 0.01})
    soon, next_season = (ratings.skills(["P1"], log.days[-1] + days)[1].item() for days in (30, 330))
    assert next_season - soon == pytest.approx(300**2, rel=1e-3)


def test_a_log_of_sets_says_that_its_odds_are_for_one_set():
    frame = pd.DataFrame(
        {"side_a": "Arlo", "side_b": ["Bina", "Cato"], "score": ["11-7 9-11 11-5", "11-3 11-9"]}
    )
    ratings = fr.rate(frame)
    assert "one set" in ratings.predict("Arlo", "Bina").warnings[0]
    assert not ratings.predict("Arlo", "Bina", best_of=3).warnings
