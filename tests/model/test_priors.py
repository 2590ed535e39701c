import numpy as np
import pymc as pm
import pytest
from hypothesis import given
from hypothesis import strategies as st

import foosrank_pp as fr
from foosrank_pp.model.priors import FAMILIES, parse_prior

WRITTEN = {
    "Normal": (50, 20), "LogNormal": (4, 0.5), "HalfNormal": (80,), "Exponential": (0.02,), "Gamma": (3, 0.1),
    "HalfCauchy": (40,), "Cauchy": (5, 30), "StudentT": (4, 10, 30), "Laplace": (5, 30), "Uniform": (-10, 90),
    "TruncatedNormal": (50, 40, 10),
}  # fmt: skip


def written(family):
    return parse_prior("side", f"{family}({', '.join(map(str, WRITTEN[family]))})", False)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_prior_means_what_it_does_in_pymc(family):
    values = written(family).value(np.array([-1.5, 0.0, 2.0]))
    theirs = getattr(pm, family).dist(
        **dict(zip(FAMILIES[family], map(np.float64, WRITTEN[family]), strict=True))
    )
    assert written(family).log_density(values) == pytest.approx(
        pm.logp(theirs, values).eval(mode="FAST_COMPILE")
    )


@given(st.sampled_from(list(FAMILIES)), st.floats(-4, 4))
def test_scores_and_values_are_inverses(family, score):
    assert written(family).score(written(family).value(score)) == pytest.approx(score, abs=1e-6)


def test_a_number_fixes_a_parameter_and_a_prior_brings_its_term():
    priors = {"spread": 200, "side": "Normal(mu=50, sigma=20)", "form": "HalfNormal(50)"}
    printed = fr.Model(priors=priors).plan(fr.example()).specification.formula()
    assert {"spread = 200", "side ~ Normal(50, 20)", "form ~ HalfNormal(50)"} <= set(printed.splitlines())
    assert "side ~ Normal(50, 20)" in str(fr.Model("glicko", priors=priors))


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"spred": 100}, "'spred'.*Did you mean 'spread'"),
        ({"side": "Norml(0, 1)"}, "'Norml'.*Did you mean 'Normal'"),
        ({"side": "Normal(0)"}, r"Write Normal\(mu, sigma\)"),
        ({"side": "Normal(0, -1)"}, "above zero"),
        ({"side": "__import__('os')"}, "unknown family"),
        ({"spread": "Cauchy(0, 100)"}, "cannot be negative"),
        ({"spread": "LogNormal(300, 0.7)"}, "logarithm of its median"),
        ({"spread": 0}, "cannot be fixed at 0"),
        ({"drift": -1}, "zero or more"),
    ],
)
def test_a_wrong_prior_is_named(priors, message):
    with pytest.raises(fr.InputError, match=message):
        fr.Model(priors=priors).plan(fr.example())
