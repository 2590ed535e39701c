"""The sampler's coordinates change nothing: densities exactly, and gradients by finite differences."""

from dataclasses import replace
from functools import cache

import numpy as np
import pymc as pm
import pytest

import foosrank_pp as fr
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.mcmc import coordinates, stretching
from foosrank_pp.model.building import declare
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.model.settings import DYNAMICS
from tests.model.cases import CASES, league, planned
from tests.released.density import log_densities


def own_term(games):
    return pm.Normal("own", 0, 30) * np.arange(len(games)) / len(games)


def extension(model):
    scatter, many = pm.HalfNormal("scatter", 50), pm.Normal("many", 0, 1, shape=(7, 6))
    pm.Normal("survey", model["rating"], scatter + 50, observed=np.linspace(1200, 1800, 6))
    pm.Potential("pull", -((model["rating"][0] - 1600 + many.sum()) ** 2) / 2e4)


OF_SKILL = ("form", "growth", "plateau", "rust", "reversion", "season_jump", "founders")
MODELS = {
    "logistic": {
        "name": "glicko",
        "dynamics": OF_SKILL,
        "side_effect": True,
        "start": CASES["start"]["start"],
    },
    "davidson": {"name": "davidson", "odds": "odds"},
    "graded": CASES["prompt"],
    "goals": {
        "name": "goals",
        "dynamics": tuple(sorted(set(DYNAMICS) - set(OF_SKILL))),
        "scoring": ("pace", "dispersion", "draw_excess"),
        "side_effect": True,
        "margin": "shots",
    },
    "race": {
        "name": "foosrank",
        "skill_by": "court",
        "pairs": True,
        "head_start": "given",
        "dynamics": ("form",),
    },
    "placings": {
        "name": "placings",
        "group": "club",
        "curve": "age",
        "sharpness": "length",
        "weight": "importance",
    },
    "margin": {
        "name": "margin",
        "effect": ("kit", "rest"),
        "priors": {"rest": "Uniform(-99, 99)", "spread": "Normal(200, 90)"},
    },
    "probit": {"name": "thurstone", "own_terms": fr.OwnTerm("own", own_term), "extend": extension},
}


@cache
def problem_for(outcome):
    model, log = league(MODELS[outcome], games=14 + 16 * (outcome == "logistic"))
    log = replace(log, places=np.ceil(log.places / 1.5 - 0.5)) if outcome == "placings" else log
    plan = model.plan(log)
    return plan.log, learn(plan.log, plan.specification)


def target_for(log, estimate, *, plain=False):
    if plain:
        return coordinates.non_centred_target(log, estimate.specification)
    return coordinates.whitened_target(log, coordinates.Pilot.of(log, estimate))


@pytest.fixture
def problem():
    return problem_for("logistic")


@pytest.fixture(scope="module", params=[*MODELS, "plain"])
def case(request):
    plain = request.param == "plain"
    log, estimate = problem_for("logistic" if plain else request.param)
    return log, estimate, target_for(log, estimate, plain=plain)


def test_the_models_cover_every_term_and_outcome():
    def kinds(specifications):
        return {
            (type(term), term.predictor, getattr(term, "keys", None))
            for s in specifications
            for term in s.terms
        }

    ours = [problem_for(outcome)[1].specification for outcome in MODELS]
    assert {specification.outcome.name for specification in ours} == set(OUTCOMES)
    assert kinds(ours) == kinds(planned(name).specification for name in CASES if name != "tiers")


def jacobian(function, at, step=1e-5):
    return np.array([function(at + step * unit) - function(at - step * unit) for unit in np.eye(len(at))]) / (
        2 * step
    )


def assert_gradient_matches_finite_differences(target):
    """Along random directions, each of which would show an error in any one entry."""
    at = target.start(rng := np.random.default_rng(1))
    ways = rng.standard_normal((8, len(at))) / np.sqrt(len(at))
    numerical = jacobian(
        lambda amounts: target.logp_and_gradient(at + amounts @ ways)[0], np.zeros(len(ways))
    )
    np.testing.assert_allclose(ways @ target.logp_and_gradient(at)[1], numerical, rtol=1e-6, atol=1e-6)


def test_gradient_matches_finite_differences(case):
    assert_gradient_matches_finite_differences(case[2])


def test_density_is_the_declared_one_times_the_jacobian(case):
    log, estimate, target = case
    model = declare(log, estimate.specification, centred=True)
    declared, names = log_densities(model), [variable.name for variable in model.free_RVs]

    def point(position):
        named = target.variables(position)
        return {name: named[name] for name in names}

    def surplus(seed):
        at = target.start(np.random.default_rng(seed))
        flat = jacobian(lambda position: np.concatenate([np.ravel(v) for v in point(position).values()]), at)
        return (
            target.logp_and_gradient(at)[0] - sum(declared(point(at)).values()) - np.linalg.slogdet(flat)[1]
        )

    assert np.ptp([surplus(seed) for seed in range(4)]) < 1e-5


def test_a_poor_pilot_changes_the_coordinates_but_stays_finite(problem):
    log, estimate = problem
    assert_gradient_matches_finite_differences(target_for(log, replace(estimate, scores=estimate.scores + 3)))


def test_the_single_precision_map_of_large_logs_is_the_same_map(problem, monkeypatch):
    double = target_for(*problem)
    monkeypatch.setattr(stretching, "_SINGLE_FROM", 0)
    single = target_for(*problem)
    at = double.start(np.random.default_rng(0))
    for rounded, exact in zip(single.logp_and_gradient(at), double.logp_and_gradient(at), strict=True):
        np.testing.assert_allclose(rounded, exact, atol=1e-4)
