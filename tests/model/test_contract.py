"""One contract for every named model."""

import itertools
from dataclasses import replace

import arviz as az
import numpy as np
import pytest
import xarray as xr
from scipy.special import logsumexp
from scipy.stats import poisson

import foosrank_pp as fr
from foosrank_pp.games.timeline import Timeline
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.mcmc.hmc import Hmc
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model.building import declare
from foosrank_pp.model.design import Design
from foosrank_pp.model.kernels import interpreted
from foosrank_pp.model.outcomes.built_in import MODELS

TWO_SIDED = [name for name, row in MODELS.items() if name != "placings"]


def simulated(name):
    draws = {"draw_probability": 0.2} if MODELS[name].outcome.draw_parameter else {}
    games = 120 if name == "placings" else 360
    return fr.simulate(name, players=10, games=games, days=70, doubles=0.3, field=4, seed=4, **draws)


# Each model takes its own compiling. Four differ from glicko by a link or a term alone, and two are slow.
STUDIED = ("bradley-terry", "thurstone", "davidson", "graded", "margin", "placings")


@pytest.fixture(
    scope="module",
    params=[pytest.param(name, marks=[pytest.mark.study] * (name in STUDIED)) for name in MODELS],
)
def fitted(request):
    truth = simulated(request.param)
    return truth, fr.fit(truth.games, request.param, seed=1, period="week", chains=2, cores=1)


def planned(name, log, **settings):
    specification = fr.Model(name, **settings).plan(log).specification
    return specification.without(specification.optional)


def differences(log, specification, skill):
    return Predictors(Design(log, specification)).matrices[0] @ skill


def declared_logs(log, specification, skill, **data):
    """The declared log probability of each observation, with these data in place of the log's."""
    values = {name: getattr(setting, "centre", setting) for name, setting in specification.parameters.items()}
    model = declare(log, replace(specification, parameters=values), centred=True)
    for name, value in data.items():
        model[name].set_value(value.astype(model[name].dtype))
    (logp,) = model.logp(vars=[model["outcome"]], sum=False)
    given = {model.rvs_to_values[model["skill"]]: skill}
    return logp.eval(given, mode="FAST_COMPILE"), values


def random_skills(log, specification, sd=300):
    line = Timeline.of(log, specification.skill_period)
    return line, np.random.default_rng(0).normal(1500, sd, len(line))


@pytest.mark.parametrize("sd", [300, 6000])
@pytest.mark.parametrize("name", MODELS)
def test_declaration_equals_its_reference_twin_far_into_the_tails(name, sd):
    log = simulated(name).games
    if name == "placings":
        log = replace(
            log,
            places=np.where(
                log.places == 4, np.inf, np.maximum(log.places, 1 + (np.arange(len(log.places)) // 4) % 3)
            ),
        )
    specification = planned(name, log)
    _, skill = random_skills(log, specification, sd / 4 if name == "placings" else sd)
    logs, values = declared_logs(log, specification, skill)
    by_game = np.add.reduceat(logs, log.event_starts[:-1]) if name == "placings" else logs
    twin = Likelihood(Design(log, specification)).pointwise(differences(log, specification, skill), values)
    np.testing.assert_allclose(by_game, twin, rtol=1e-7, atol=1e-7)


def test_a_scoring_trend_is_declared_as_documented():
    log = simulated("goals").games
    specification = planned("goals", log, priors={"scoring_trend": 0.8})
    _, skill = random_skills(log, specification)
    logs, values = declared_logs(log, specification, skill)
    gap = differences(log, specification, skill)[: len(log)]
    age = (log.days[-1] - log.days) / np.ptp(log.days)
    rate = values["base_rate"] * np.exp(-0.8 * age)
    expected = poisson.logpmf(log.score_a, rate * 2 ** (gap / 910)) + poisson.logpmf(
        log.score_b, rate * 2 ** (-gap / 910)
    )
    np.testing.assert_allclose(logs, expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "rules"),
    [(name, {}) for name in TWO_SIDED]
    + [
        ("foosrank", {"win_by_two": True}),
        ("foosrank", {"cap": 13}),
        ("foosrank", {"target": 1, "win_by_two": True}),
        ("foosrank", {"win_by_two": True, "head_start": "given"}),
        ("goals", {"priors": {"dispersion": 0.2, "draw_excess": 0.3}}),
        ("goals", {"priors": {"dispersion": 0.2, "ties_standing": 0.3}}),
        ("goals", {"priors": {"dispersion": 0.2}, "head_start": "given"}),
        ("margin", {"priors": {"noise": 4, "blowout": 9}, "head_start": "given"}),
    ],
)
def test_outcomes_sum_to_one_and_to_the_forecasts(name, rules):
    row = MODELS[name].outcome
    outcomes = {
        "score": np.array(list(itertools.product(range(70), repeat=2))),
        "margin": np.arange(-300, 301),
        "grade": np.arange(-2, 3),
    }.get(row.observes, np.array([1, 0, -1]))
    settings = {"drift": 0, "scoring": (), **rules} | (
        {"draw_probability": 0.2} if row.draw_parameter else {}
    )
    log = fr.simulate(name, players=2, games=len(outcomes), seed=1, **settings).games
    log = replace(log, members=np.tile([0, 1], len(log)))
    specification, given = planned(name, log, **settings), (0, 0)
    if "head_start" in rules:
        log = replace(log, side_columns={"given": np.tile(given := (0.0, 2.0), len(log))})
    logs, values = declared_logs(log, specification, np.array([1700.0, 1450]), observed=outcomes)
    assert logsumexp(logs) == pytest.approx(0, abs=1e-9)

    ending, outcome = (
        replace(specification.outcome.ending(log).select(0), head_start=given),
        specification.outcome,
    )
    results = np.sign(outcomes @ [1, -1] if outcomes.ndim == 2 else outcomes)
    expected = [np.exp(logs[results == result]).sum() for result in (1, 0, -1)]
    np.testing.assert_allclose(outcome.results(np.array([250.0]), values, ending)[:, 0], expected, atol=1e-9)
    x, y, chances = outcome.scores(np.array([250.0]), values, ending)
    np.testing.assert_allclose(
        chances[np.maximum(x, y) < 70], np.exp(logs[(70 * x + y)[np.maximum(x, y) < 70]]), atol=1e-9
    )
    assert chances.sum() == pytest.approx(float(outcomes.ndim == 2), abs=1e-6)


def test_finishing_orders_sum_to_one_and_a_tie_sums_its_orders():
    orders = np.array(list(itertools.permutations(range(1, 5))))
    log = fr.simulate("placings", players=4, games=25, field=4, seed=1).games
    log = replace(log, members=np.tile(np.arange(4), 25))
    specification = fr.Model("placings", drift=0).plan(log).specification
    places = np.concatenate([orders.ravel(), [1, 1, 1, 4]])
    logs, _ = declared_logs(log, specification, np.array([1700.0, 1450, 1500, 1200]), observed=places)
    *strict, tied = logs.reshape(25, 4).sum(axis=1)
    assert logsumexp(strict) == pytest.approx(0, abs=1e-12)
    assert tied == pytest.approx(logsumexp(np.array(strict)[orders[:, 3] == 4]), abs=1e-8)


@pytest.mark.parametrize("name", TWO_SIDED)
def test_swapping_the_sides_changes_no_likelihood(name):
    log = simulated(name).games
    frame = log.to_frame()
    swapped = fr.read(
        frame.assign(side_a=frame.side_b, side_b=frame.side_a, score_a=frame.score_b, score_b=frame.score_a)
    )
    swapped = replace(swapped, game_columns={column: -grade for column, grade in log.game_columns.items()})
    specification = planned(name, log)
    _, skill = random_skills(log, specification)
    np.testing.assert_allclose(
        declared_logs(log, specification, skill)[0],
        declared_logs(swapped, specification, skill)[0],
        atol=1e-9,
    )


@pytest.mark.parametrize("name", MODELS)
def test_the_outcome_has_a_random_draw(name):
    model = fr.Model(name).build(simulated(name).games)
    drawn, observed = interpreted([], [model["outcome"], model.rvs_to_values[model["outcome"]]])()
    assert drawn.shape == observed.shape
    assert not model.potentials


def test_fit_recovers_skills_passes_check_and_survives_saving(fitted, tmp_path):
    truth, fit = fitted
    board = fit.leaderboard().set_index("player")
    errors = (board["relative"] - (truth.skills - truth.skills.mean())) / board["relative_sd"]
    assert errors.abs().max() < 4
    # Wide intervals would cover any truth, so they must also be far narrower than the prior.
    assert board["relative_sd"].mean() < truth.parameters["spread"] / 2
    assert [check.message for check in fr.check(fit) if not (check.ok or check.advice)] == []

    fit.save(tmp_path / "fit.nc")
    loaded = fr.load(tmp_path / "fit.nc")
    xr.testing.assert_equal(loaded.idata, fit.idata)
    assert loaded.games.to_frame().equals(fit.games.to_frame())
    assert loaded.leaderboard().equals(fit.leaderboard())
    for name in ("specification", "seed", "diagnostics", "notes", "warnings", "sampler_settings"):
        assert getattr(loaded, name) == getattr(fit, name)


def gaps_between(one, other):
    boards = [fit.leaderboard().set_index("player").sort_index() for fit in (one, other)]
    gaps = (boards[0]["relative"] - boards[1]["relative"]) / boards[0]["relative_sd"]
    return gaps.abs().max(), np.abs(np.log(boards[0]["relative_sd"] / boards[1]["relative_sd"])).max()


def test_laplace_is_close_to_mcmc(fitted):
    truth, fit = fitted
    gap, sd_ratio = gaps_between(fit, fr.fit(truth.games, fit.model, engine="laplace", seed=1, period="week"))
    assert gap < 0.2
    assert sd_ratio < 0.15


@pytest.mark.study
def test_plain_coordinates_give_the_same_posterior(fitted):
    truth, fit = fitted
    plain = fr.fit(truth.games, fit.model, seed=2, period="week", coordinates="plain", draws=2000, chains=2)
    error = np.sqrt(1 / fit.diagnostics.min_ess_bulk + 1 / plain.diagnostics.min_ess_bulk)
    assert max(gaps_between(fit, plain)) < 4 * error
    ours, theirs = fit.parameters(), plain.parameters()
    assert ((ours["mean"] - theirs["mean"]).abs() / ours["sd"]).max() < 4 * error


@pytest.mark.study
@pytest.mark.parametrize("name", MODELS)
def test_hmc_and_nuts_agree_in_means_sds_and_tails(name, monkeypatch):
    def figures(seed, sampler):
        """Each rating's and parameter's mean, sd and two tails, and their Monte Carlo errors."""
        fit = fr.fit(simulated(name).games, name, seed=seed, period="week", draws=2500)
        assert (fit.sampler_settings["sampler"], fit.diagnostics.ok) == (sampler, True)
        posterior, tails = fit.idata["posterior"], (0.025, 0.975)
        values, errors = [], []
        for variable in (
            *np.moveaxis(posterior["relative"].values, 2, 0),
            *(posterior[p].values for p in fit.specification.learned),
        ):
            draws = variable.astype(float)
            values += [draws.mean(), draws.std(), *np.quantile(draws, tails)]
            errors += [az.mcse(draws, method=method) for method in ("mean", "sd")]
            errors += [az.mcse(draws, method="quantile", prob=tail) for tail in tails]
        return np.array(values), np.array(errors)

    ours, our_error = figures(1, "hmc")
    monkeypatch.setattr(Hmc, "warmed_up", lambda *_: None)
    theirs, their_error = figures(2, "nuts")
    gaps = np.abs(ours - theirs) / np.hypot(our_error, their_error)
    print(f"{name}: the worst of {len(gaps)} gaps is {gaps.max():.1f} Monte Carlo errors")  # noqa: T201
    assert gaps.max() < 4
