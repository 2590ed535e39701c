from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln, logsumexp, softmax

from foosrank_pp.inference import plackett_luce
from foosrank_pp.inference.online import fields as field_filter

Q = np.log(10) / 400


def fields(most, widest):
    """Skills in finishing order, with the places that they took."""
    entrants = st.tuples(st.floats(-widest, widest), st.integers(1, most))
    return st.lists(entrants, min_size=2, max_size=most).map(
        lambda rows: np.array(sorted(rows, key=lambda row: row[1])).T.copy()
    )


def derivatives(skills, places):
    return plackett_luce.derivatives(skills, plackett_luce.finishing_order(places)[1])


def log_chance_of_order(skills):
    return (Q * skills - np.logaddexp.accumulate(Q * skills[..., ::-1], axis=-1)[..., ::-1]).sum(axis=-1)


@given(st.one_of(fields(6, 600), fields(5, 20_000)))
def test_a_tie_is_the_sum_over_its_orders(field):
    skills, places = field
    orders = np.array(list(permutations(range(len(skills)))))
    compatible = orders[(np.diff(places[orders]) >= 0).all(axis=1)]
    expected = logsumexp(log_chance_of_order(skills[compatible]))
    assert derivatives(skills, places)[0] == pytest.approx(expected, abs=1e-8)


@given(fields(9, 1500))
def test_slope_and_curvature_match_finite_differences(field):
    skills, places = field
    _, slope, curvature = derivatives(skills, places)
    groups = plackett_luce.finishing_order(places)[1]
    assert np.array_equal(plackett_luce.derivatives(skills, groups, whole=False)[2], np.diag(curvature))
    for entrant, nudge in enumerate(np.eye(len(skills)) / 20):
        above, below = derivatives(skills + nudge, places), derivatives(skills - nudge, places)
        assert 10 * (above[0] - below[0]) == pytest.approx(slope[entrant], abs=1e-6 * Q)
        assert 10 * (below[1] - above[1]) == pytest.approx(curvature[entrant], abs=1e-6 * Q * Q)


@pytest.mark.parametrize(("tied", "behind"), [(30, 1), (200, 300), (3, 1000)])
def test_a_large_tie_among_equals_is_one_subset_of_many(tied, behind):
    places = np.repeat([1.0, 2.0], [tied, behind])
    subsets = gammaln(tied + behind + 1) - gammaln(tied + 1) - gammaln(behind + 1)
    assert derivatives(np.zeros(len(places)), places)[0] == pytest.approx(-subsets, abs=1e-8)


def test_place_chances_match_enumeration():
    skills, expected = np.array([300.0, 0.0, -50.0, 120.0]), np.zeros((4, 4))
    for order in map(list, permutations(range(4))):
        expected[order, range(4)] += np.exp(log_chance_of_order(skills[order]))
    found = plackett_luce.place_chances(skills[None], np.random.default_rng(0))
    assert found == pytest.approx(expected, abs=0.003)


def updated(mean, sd):
    covariance = np.diag(sd**2)
    _, slope, curvature = field_filter.update(mean, covariance, np.arange(len(mean) + 1), True)
    return mean + covariance @ slope, np.sqrt(np.diag(covariance - covariance @ curvature @ covariance))


@pytest.mark.parametrize(
    ("size", "typical_sd", "tolerance"), [(3, 350, 0.015), (5, 350, 0.015), (4, 50, 0.015), (7, 250, 0.08)]
)
def test_field_update_matches_importance_sampling(size, typical_sd, tolerance):
    """The tolerance is in prior sds: sampling error, and beyond five entrants Laplace's error as well."""
    rng = np.random.default_rng(size)
    mean, sd = rng.normal(0, 150, size), typical_sd * rng.uniform(0.6, 1.2, size)
    draws = rng.normal(mean, sd, (400_000, size))
    weights = softmax(log_chance_of_order(draws))
    expected = weights @ draws, np.sqrt(weights @ (draws - weights @ draws) ** 2)
    assert np.abs(np.subtract(updated(mean, sd), expected) / sd).max() < tolerance


def test_a_vast_prior_is_not_overcorrected():
    """An order of n draws puts the first within sqrt(2 ln n) sds of the centre, on average."""
    mean, _ = updated(np.zeros(8), np.full(8, 50_000.0))
    assert (np.diff(mean) < 0).all()
    assert np.abs(mean).max() < 50_000 * np.sqrt(2 * np.log(8))
