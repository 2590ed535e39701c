"""One contract for every term: its declaration and its twin are the same model."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytensor
import pytest
from pymc.model.transform.conditioning import remove_value_transforms

import foosrank_pp as fr
from foosrank_pp.inference.gradient import gradient
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.predictors import Predictors
from foosrank_pp.model import planning, schema
from foosrank_pp.model.building import declare
from foosrank_pp.model.design import Design
from foosrank_pp.model.schema import from_json, to_json
from foosrank_pp.model.terms.base import Effect, Latent, Measurement, Sharpness
from foosrank_pp.model.terms.built_in import KINDS, TERMS
from tests.model.cases import CASES, league_for, planned
from tests.pointwise import log_likelihood

REVERSALS = {
    Measurement: ("gaussian", lambda rows: rows * [[1], [-1], [1]]),
    Sharpness: ("factor", lambda factors: 2 - factors),
    Effect: ("columns", lambda columns: [-column for column in columns]),
}
PACKAGE = Path(fr.__file__).parent


@cache
def declared(case):
    """A point, and the declared log density there with its gradient."""
    plan, rng = planned(case), np.random.default_rng(0)
    point = {
        name: float(prior.value(rng.uniform(0.3, 1))) for name, prior in plan.specification.learned.items()
    }
    for chain in Design(plan.log, plan.specification).chains:
        centres = rng.normal(1500 * (chain.term.variable == "skill"), 150, len(chain.timeline.labels))
        point[chain.term.variable] = rng.normal(centres[chain.timeline.key], 20)
    raw = {
        f"{name}_raw": rng.normal(size=len(mean)) for name, (mean, _) in plan.specification.vectors.items()
    }
    model = remove_value_transforms(declare(plan.log, plan.specification, centred=True))
    # The twin takes a term's vectors as given, so their own prior is left out.
    logp, inputs = model.logp([rv for rv in model.basic_RVs if rv.name not in raw]), model.value_vars
    for name in plan.specification.vectors:
        point[name] = model[name].eval({model[f"{name}_raw"]: raw[f"{name}_raw"]}, mode="FAST_COMPILE")
    at = pytensor.function(
        inputs, [logp, *pytensor.grad(logp, inputs)], mode=pytensor.compile.mode.Mode("py", None)
    )
    density, *slopes = at(*((point | raw)[value.name] for value in inputs))
    return point, density, dict(zip((value.name for value in inputs), slopes, strict=True))


def twin_density(case, point):
    plan = planned(case)
    priors = sum(prior.log_density(point[name]) for name, prior in plan.specification.learned.items())
    return gradient(Unknowns(Design(plan.log, plan.specification)), point).log_density + priors


def test_the_cases_cover_every_term_and_parameter():
    specifications = [planned(case).specification for case in CASES]
    assert {type(term) for specification in specifications for term in specification.terms} == set(KINDS)
    assert {term.name for term in TERMS} < {term.name for s in specifications for term in s.terms}
    assert {p.name for term in TERMS for p in term.parameters} < {
        name for specification in specifications for name in specification.parameters
    }


def test_few_files_know_a_term_by_name():
    naming = [
        path.name
        for path in PACKAGE.rglob("*.py")
        if re.search(r"\brust\b|\bRust\(", path.read_text("utf-8"))
    ]
    assert sorted(naming) == ["built_in.py", "rust.py", "upgrading.py"]


@pytest.mark.parametrize("case", CASES)
def test_the_declared_density_equals_the_twins(case):
    point, density, _ = declared(case)
    assert twin_density(case, point) == pytest.approx(density, rel=0, abs=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_gradients_are_right(case):
    (point, _, slopes), plan, rng = declared(case), planned(case), np.random.default_rng(1)
    for name, value in ((name, value) for name, value in point.items() if name in slopes):
        move = 1e-5 * (rng.normal(size=len(value)) * 30 if np.ndim(value) else value)
        above, below = (twin_density(case, point | {name: value + sign * move}) for sign in (1, -1))
        assert np.sum(slopes[name] * move) == pytest.approx((above - below) / 2, rel=1e-5, abs=1e-10), name
    unknowns = Unknowns(Design(plan.log, plan.specification))
    by_node = gradient(unknowns, point).nodes
    for chain, index in zip(unknowns.design.chains, unknowns.index, strict=True):
        # Held with the walk, another part of skill moves the declared whole as well.
        along = slopes["skill"] if chain.term.predictor == "skill" and index is not unknowns.index[0] else 0
        np.testing.assert_allclose(by_node[index], slopes[chain.term.variable] + along, atol=1e-8)


@pytest.mark.parametrize("case", CASES)
def test_a_reversed_sign_in_any_one_term_is_caught(case, monkeypatch):
    (point, density, _), plan = declared(case), planned(case)
    for term in plan.specification.terms:
        with monkeypatch.context() as patch:
            if isinstance(term, Latent):
                design = Design(plan.log, plan.specification)
                pairs = zip(Predictors(design).matrices, design.chains, strict=True)
                patch.setattr(
                    Predictors,
                    "matrices",
                    [-matrix if chain.term is term else matrix for matrix, chain in pairs],
                )
            else:
                name, reverse = next(how for kind, how in REVERSALS.items() if isinstance(term, kind))
                right = getattr(term, name)
                patch.setitem(
                    vars(term), name, lambda *given, right=right, reverse=reverse: reverse(right(*given))
                )
            assert abs(twin_density(case, point) - density) > 1e-3, term.name


@pytest.mark.parametrize("case", CASES)
def test_a_specification_survives_saving(case):
    specification = planned(case).specification
    assert from_json(json.loads(json.dumps(to_json(specification)))) == specification


@pytest.mark.parametrize(
    "case", [pytest.param(case, marks=[pytest.mark.study] if n % 3 else []) for n, case in enumerate(CASES)]
)
def test_a_fit_survives_saving(case, tmp_path):
    model, log = league_for(case)
    fit = fr.fit(log, model, engine="laplace", draws=10, seed=1)
    fit.save(tmp_path / "fit.nc")
    loaded = fr.load(tmp_path / "fit.nc")
    assert loaded.specification == fit.specification
    given = {
        name: (log.game_columns[name][0] if name in log.game_columns else log.side_columns[name][:2])
        for name in fit.conditions
    }

    def answers(of):
        dates = (str(log.times[len(log) // 2])[:10], None, "2027-01-01")
        forecasts = [of.predict("Arlo & Bina", "Cato", date=date, given=given).p_a for date in dates]
        tables = [of.leaderboard(), of.history(), of.parameters(), *of.terms().values()]
        return forecasts, [table.to_csv() for table in tables], log_likelihood(of).to_numpy().tolist()

    assert answers(loaded) == answers(fit)


def test_the_manuals_worked_example_adds_a_term(monkeypatch, tmp_path):
    page = (PACKAGE.parent / "docs" / "architecture.md").read_text(encoding="utf-8")
    (source,) = re.findall(r"^```py\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    exec(source, made := {"__name__": "foosrank_pp.model.terms.nerves"})
    monkeypatch.setattr(planning, "TERMS", (*TERMS, made["Nerves"]()))
    monkeypatch.setitem(schema._KINDS, "nerves", made["Nerves"])
    monkeypatch.setitem(CASES, "nerves", {"name": "glicko", "priors": {"nerves": "Normal(0, 80)"}})
    assert "nerves" in planned("nerves").specification.learned
    assert "nerves" in fr.Model().plan(fr.example()).specification.optional
    test_the_declared_density_equals_the_twins("nerves")
    test_a_reversed_sign_in_any_one_term_is_caught("nerves", monkeypatch)
    test_a_fit_survives_saving("nerves", tmp_path)
