"""A user's own term or outcome, written without a twin, gives what the same built-in one does."""

from dataclasses import replace

import numpy as np
import pymc as pm
import pytest

import foosrank_pp as fr
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.model import opaque


class Poissons(fr.Outcome):
    observes = "score"
    parameters = (fr.Parameter("base_rate", "LogNormal(ln 3, 1.5)"),)

    def means(self, given):
        return [given["base_rate"] * 2 ** (sign * given["difference"] / 910) for sign in (1, -1)]

    def logp(self, score, given):
        return sum(
            pm.logp(pm.Poisson.dist(mean), goals)
            for mean, goals in zip(self.means(given), score, strict=True)
        )

    def draw(self, rng, given):
        return rng.poisson(self.means(given))


class Streaks(fr.Latent):
    parameters = (fr.Parameter("streak", "LogNormal(ln 60, 0.8)"),)

    def declare(self, nodes, parameters):
        kept = (1 - nodes.is_first) * pm.math.exp(-nodes.gap / 42)
        return kept, parameters["streak"] ** 2 * (1 - kept**2)


class Rested(fr.Effect):
    column = "rest"
    parameters = (fr.Parameter("per_day", "Normal(0, 100)"),)

    def declare(self, games, parameters):
        return parameters["per_day"] * (self.numbers(games) @ [1, -1])


class Market(fr.Measurement):
    column = "odds"
    parameters = (
        fr.Parameter("slope", "LogNormal(ln 0.005, 0.5)"),
        fr.Parameter("stray", "LogNormal(ln 0.2, 0.8)"),
    )

    def observed(self, games):
        return np.log(self.numbers(games)) @ [-1, 1]

    def logp(self, observed, given):
        return pm.logp(pm.Normal.dist(given["slope"] * given["difference"], given["stray"]), observed)

    def draw(self, rng, given):
        return rng.normal(given["slope"] * given["difference"], given["stray"])


PAIRS = {
    "outcome": ({"name": "goals", "scoring": ()}, {"outcome": Poissons()}),
    "dynamics": ({"name": "glicko", "dynamics": ("form",)}, {"name": "glicko", "terms": Streaks()}),
    "effect": (
        {"name": "glicko", "effect": "rest", "priors": {"rest": "Normal(0, 100)"}},
        {"name": "glicko", "terms": Rested()},
    ),
    "measurement": ({"name": "glicko", "odds": "odds"}, {"name": "glicko", "terms": Market()}),
}


@pytest.fixture(scope="module", params=PAIRS)
def pair(request):
    ours, theirs = (fr.Model(**settings, period="month") for settings in PAIRS[request.param])
    return fr.simulate(ours, games=200, players=8, seed=1).games, ours, theirs


def test_it_is_backtested_alike(pair):
    games, ours, theirs = pair
    found = fr.backtest(games, {"ours": ours, "theirs": theirs}).forecasts
    np.testing.assert_allclose(found["theirs"]["p_a"], found["ours"]["p_a"], atol=0.003)


def test_it_is_fitted_saved_and_forecast_alike(pair, tmp_path):
    games, *models = pair
    ours, theirs = (fr.fit(games, model, engine="laplace", draws=400, seed=1) for model in models)
    boards = [fit.leaderboard().set_index("player").sort_index() for fit in (ours, theirs)]
    assert ((boards[0]["relative"] - boards[1]["relative"]).abs() < 0.1 * boards[0]["relative_sd"]).all()
    assert "no independent reference" in " ".join(check.message for check in fr.check(theirs, advice=False))

    theirs.save(tmp_path / "own.nc")
    game = {"side_a": "Arlo", "side_b": "Bina", "given": dict.fromkeys(ours.conditions, (1, 0))}
    assert fr.load(tmp_path / "own.nc").leaderboard().equals(theirs.leaderboard())
    if not isinstance(theirs.specification.terms[-1], fr.Measurement):
        with pytest.raises(fr.InputError, match="code is never saved"):
            fr.load(tmp_path / "own.nc").predict(**game)
    again = fr.load(tmp_path / "own.nc", terms=models[1].terms, outcome=models[1].outcome).predict(**game)
    assert again.p_a == theirs.predict(**game).p_a == pytest.approx(ours.predict(**game).p_a, abs=0.01)


def test_a_games_own_odds_never_enter_its_forecast():
    games = fr.simulate("glicko", odds="odds", games=200, seed=1).games
    turned = games.side_columns["odds"].copy()
    turned[-2:] = turned[-2:][::-1]
    before, after = (
        fr.backtest(log, "glicko", odds="odds").forecasts["glicko"]["p_a"]
        for log in (games, replace(games, side_columns={"odds": turned}))
    )
    assert before.equals(after)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        (lambda rest, worth: worth**2 * rest, "sum of parameters times data"),
        (lambda rest, worth: worth * (rest - rest.mean()), "depends on other rows"),
        (lambda rest, worth: None, "returns nothing"),
    ],
)
def test_an_effect_that_would_mislead_is_refused(points, message):
    class Wrong(Rested):
        def declare(self, games, parameters):
            return points(self.numbers(games)[:, 0], parameters["per_day"])

    with pytest.raises(fr.InputError, match=message):
        fr.rate(fr.simulate("glicko", effect="rest", seed=1).games, terms=Wrong())


def test_a_typical_game_needs_no_value_in_its_column():
    ratings = fr.rate(fr.simulate("glicko", effect="rest", seed=1).games, terms=Rested())
    assert ratings.matchmake(["Arlo", "Bina"], team_size=1)["p_a"].between(0, 1).all()


@pytest.mark.study
def test_it_is_sampled_compared_calibrated_and_reported(pair, tmp_path):
    games, *models = pair
    fits = {
        label: fr.fit(games, model, seed=1) for label, model in zip(("ours", "theirs"), models, strict=True)
    }
    assert fr.passed(fr.check(fits["theirs"]))
    assert fr.compare(fits).table["elpd_diff"].min() > -1
    fr.write_report(fits["theirs"], tmp_path / "page.html")
    assert (
        isinstance(models[1].listed("terms")[:1] and models[1].terms[0], Market)
        or fr.calibrate(models[1], simulations=40, seed=1).ok
    )


@pytest.mark.study
def test_a_discrete_variable_is_sampled_by_pymc():
    def doped(model):
        pm.Normal("test", 2 * pm.Bernoulli("doped", 0.5), 1, observed=2.0)

    fit = fr.fit(fr.example().select(np.arange(60)), drift=0, extend=doped, seed=1, chains=2)
    assert any("pm.sample" in note for note in fit.notes)
    # The odds are those of the two normal densities, e² to 1.
    assert fit.draws("doped").mean() == pytest.approx(1 / (1 + np.exp(-2)), abs=0.04)


def test_an_outcomes_parameter_is_found_far_from_its_priors_centre():
    games = fr.simulate("goals", games=80, players=6, priors={"base_rate": 44}, seed=1).games
    estimate = learn(games, fr.Model(outcome=Poissons()).plan(games).specification)
    assert estimate.values["base_rate"] == pytest.approx(44, rel=0.1)


def test_an_observed_variable_in_a_term_is_its_column_and_not_a_fresh_draw():
    games = fr.simulate("glicko", games=20, effect="rest", seed=1).games
    term = fr.OwnTerm(
        "seen", lambda frame: pm.Normal("b") * pm.Normal("x", observed=frame["rest_a"].to_numpy()), "rest"
    )
    found = opaque.evaluate([term], games, None, {"b": np.array([2.0]), "rating": np.zeros(1)})
    np.testing.assert_allclose(found[0], 2 * games.side_columns["rest"][::2])
