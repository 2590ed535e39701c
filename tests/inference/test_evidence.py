"""Each outcome's update against brute-force integration of SciPy's distributions, far tails included."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, gammaln, log_expit, log_ndtr, logsumexp, softmax
from scipy.stats import nbinom, poisson

import foosrank_pp as fr
from foosrank_pp.inference.observations import each_game
from foosrank_pp.model.outcomes.base import Ending
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.model.outcomes.quadrature import EXACT, ROUGH

MEANS = st.one_of(st.floats(-1000, 1000), st.floats(-30_000, 30_000))
SDS = st.floats(1, 3000)
GOALS = st.integers(0, 30)
POWERS = st.sampled_from([1.0, 1.0, 0.25, 12.0])
RESULTS = st.sampled_from([1, 0, -1])


def brute_force(log_likelihood, mean, sd):
    """The log evidence, posterior mean and posterior sd, on a grid that closes in on the posterior."""
    grid = np.linspace(min(mean, 0) - 12 * sd - 6000, max(mean, 0) + 12 * sd + 6000, 3001)
    for _ in range(3):
        heights = log_likelihood(grid) - ((grid - mean) / sd) ** 2 / 2
        weights, step, last = softmax(heights), grid[1] - grid[0], grid
        inside = grid[heights > heights.max() - 40]
        grid = np.linspace(inside[0] - step, inside[-1] + step, 3001)
    evidence = logsumexp(heights) + np.log(step / sd / np.sqrt(2 * np.pi))
    return evidence, weights @ last, np.sqrt(weights @ (last - weights @ last) ** 2)


def of_difference(outcome, mean, variance, arguments, power=1.0, step=EXACT):
    padded = (*arguments, 0, 0, 0)[:5]
    value, slope, _, curvature, _, _ = OUTCOMES[outcome].evidence(
        padded, mean, 0, variance, 0, 0, power, step
    )
    return value, slope, curvature


def assert_update(outcome, observation, log_likelihood, mean, sd, power=1.0):
    value, slope, curvature = of_difference(outcome, mean, sd**2, observation, power)
    evidence, *moments = brute_force(lambda d: power * log_likelihood(d), mean, sd)
    assert value == pytest.approx(evidence, rel=1e-9, abs=1e-6)
    assert [mean + sd**2 * slope, sd * np.sqrt(1 - sd**2 * curvature)] == pytest.approx(
        moments, abs=1e-6 * sd
    )


@given(MEANS, SDS, GOALS, GOALS, POWERS)
def test_race(mean, sd, x, y, power):
    def log_likelihood(d):
        return x * log_expit(d * np.log(2) / 455) + y * log_expit(-d * np.log(2) / 455)

    assert_update("race", (x, y, 455), log_likelihood, mean, sd, power)


@given(st.floats(-8000, 8000), SDS, GOALS, GOALS, st.floats(0.3, 30))
def test_timed_goals(mean, sd, x, y, base):
    def log_likelihood(d):
        both = poisson.logpmf(x, base * 2 ** (d / 910)) + poisson.logpmf(y, base * 2 ** (-d / 910))
        return both + gammaln(x + 1) + gammaln(y + 1)

    assert_update("goals", (x, y, base), log_likelihood, mean, sd)


@given(st.floats(-2000, 2000), st.floats(300, 3000), st.integers(30, 300), st.integers(30, 300))
def test_a_rough_update_keeps_the_little_variance_that_a_high_score_leaves(mean, sd, x, y):
    def log_likelihood(d):
        return poisson.logpmf(x, 80 * 2 ** (d / 910)) + poisson.logpmf(y, 80 * 2 ** (-d / 910))

    _, _, curvature = of_difference("goals", mean, sd**2, (x, y, 80), step=ROUGH)
    assert sd**2 - sd**4 * curvature == pytest.approx(brute_force(log_likelihood, mean, sd)[2] ** 2, rel=0.01)


@given(MEANS, SDS, RESULTS, st.floats(1e-9, 50), POWERS)
def test_davidson(mean, sd, result, weight, power):
    def log_likelihood(d):
        logs = np.stack([d * np.log(10) / 800, np.full(len(d), np.log(weight)), -d * np.log(10) / 800])
        return logs[1 - result] - np.logaddexp.reduce(logs)

    assert_update("davidson", (result, weight), log_likelihood, mean, sd, power)


def elo_chances(d, weight):
    """Draws on Elo's scale, by the closed form. An underdog's chance follows from Davidson's rule."""
    p, q = expit(np.abs(d) * np.log(10) / 400), expit(-np.abs(d) * np.log(10) / 400)
    draw = 4 * p * q / (1 + np.sqrt((p - q) ** 2 + 16 * p * q / weight**2))
    favourite = p - draw / 2
    upset = (draw / weight) ** 2 / favourite
    return np.array([np.where(d > 0, favourite, upset), draw, np.where(d > 0, upset, favourite)])


@given(st.floats(-3000, 3000), st.floats(1, 1000), RESULTS, st.floats(1e-6, 4), POWERS)
def test_draws_on_elos_scale(mean, sd, result, weight, power):
    def log_likelihood(d):
        return np.log(elo_chances(d, weight)[1 - result])

    assert_update("logistic", (result, weight), log_likelihood, mean, sd, power)


@given(st.floats(-2000, 2000), st.floats(1e-6, 200))
def test_the_expected_score_is_elos_however_many_games_are_drawn(lead, weight):
    win, draw, loss = OUTCOMES["logistic"].results(np.array(lead), {"draw_weight": weight}, Ending())
    assert win + draw / 2 == pytest.approx(1 / (1 + 10 ** (-lead / 400)))
    assert draw**2 == pytest.approx(weight**2 * win * loss)


@given(st.floats(-2000, 2000), st.floats(1, 600), st.integers(-2, 2), st.floats(0.01, 1.2), st.floats(0.1, 3))
def test_grades_are_an_ordered_logit_on_elos_scale(mean, sd, grade, tie, gap):
    cuts, leads = np.array([-1e4, -tie - gap, -tie, tie, tie + gap, 1e4]), np.linspace(-150, 150, 600_001)
    # By search: the difference at which Elo's curve gives each lead's expected result.
    logs = [np.logaddexp(log_expit(sign * leads - tie), log_expit(sign * leads + tie)) for sign in (1, -1)]
    differences = (logs[0] - logs[1]) * 400 / np.log(10)
    low, high = cuts[grade + 2 : grade + 4]

    def log_likelihood(d):
        lead = np.interp(d, differences, leads)
        return log_expit(lead - low) + log_expit(high - lead) + np.log(-np.expm1(low - high))

    assert_update("graded", (low, high, 2 * np.cosh(tie)), log_likelihood, mean, sd)


@given(MEANS, SDS, RESULTS, st.sampled_from([1e-3, 0.3, 40, 900]))
def test_probit(mean, sd, result, margin):
    def log_likelihood(d):
        if result:
            return log_ndtr((result * d - margin) / 300)
        near, far = log_ndtr((margin - np.abs(d)) / 300), log_ndtr((-margin - np.abs(d)) / 300)
        return near + np.log(-np.expm1(far - near))

    assert_update("probit", (result, 300, margin), log_likelihood, mean, sd)


def chance_of_score(x, y, rate_a, rate_b, dispersion, ties):
    """By the story: draw two counts, then move some close or level games."""

    def plain(a, b):
        size = 1 / (dispersion or 1e-9)
        return nbinom.pmf(a, size, size / (size + rate_a)) * nbinom.pmf(b, size, size / (size + rate_b))

    if ties > 0 and x == y:
        return plain(x, y) + ties / 2 * (
            plain(x + 1, y) + plain(x, y + 1) + plain(x - 1, y) + plain(x, y - 1)
        )
    if ties < 0 and abs(x - y) == 1:
        return plain(x, y) - ties * plain(min(x, y), min(x, y)) * (rate_a if x > y else rate_b) / (
            rate_a + rate_b
        )
    return plain(x, y)


@given(
    st.tuples(
        st.floats(-500, 500),
        st.floats(-300, 300),
        st.floats(10, 400),
        st.floats(10, 200),
        st.floats(-0.9, 0.9),
    ),
    st.integers(0, 4),
    st.integers(0, 4),
    st.sampled_from([0.0, 0.3]),
    st.sampled_from([0.0, 0.2, -0.9]),
    st.sampled_from([(1.0, 0.0), (1.4, 2e-5)]),
)
def test_goals_with_a_total_a_sharpness_and_a_second_measurement(prior, x, y, dispersion, ties, more):
    (d, t, sd_d, sd_t, lean), (factor, precision) = prior, more
    mean, covariance = (
        np.array([d, t]),
        np.array([[sd_d**2, lean * sd_d * sd_t], [lean * sd_d * sd_t, sd_t**2]]),
    )
    row = np.array([[1.0, factor, precision, 100 * precision, x, y, 1.4, dispersion, ties]])
    moments = np.array([[d, t, *covariance[np.triu_indices(2)]]]).T.copy()
    each_game(OUTCOMES["goals"].evidence, moments, row, found := np.empty((6, 1)))
    _, *slope, dd, dt, tt = found[:, 0]
    standard = np.mgrid[-7:7:71j, -7:7:71j].reshape(2, -1)
    points = mean[:, None] + np.linalg.cholesky(covariance) @ standard
    lead = factor * points[0]
    rates = (1.4 * 2 ** ((points[1] + sign * lead) / 910) for sign in (1, -1))
    weights = chance_of_score(x, y, *rates, dispersion, ties) * np.exp(
        precision * lead * (100 - lead / 2) - (standard**2).sum(axis=0) / 2
    )
    scale = np.array([sd_d, sd_t])
    assert (mean + covariance @ slope) / scale == pytest.approx(
        points @ weights / weights.sum() / scale, abs=1e-3
    )
    left = covariance - covariance @ [[dd, dt], [dt, tt]] @ covariance
    assert left / np.outer(scale, scale) == pytest.approx(
        np.cov(points / scale[:, None], aweights=weights, ddof=0), abs=2e-3
    )


SIDES = st.lists(st.tuples(st.floats(-3000, 6000), st.floats(0.01, 800)), min_size=1, max_size=3)


@given(SIDES, SIDES, GOALS, GOALS)
def test_fft_matches_the_integral(side_a, side_b, x, y):
    means, sds = np.array(side_a + side_b).T
    weights = np.repeat([1 / len(side_a), -1 / len(side_b)], [len(side_a), len(side_b)])
    value, slope, curvature = of_difference("race", weights @ means, weights**2 @ sds**2, (x, y, 455))
    found, gain = fr.fft_densities(side_a, side_b, (x, y)), weights * sds**2
    assert [density.mean for density in found] == pytest.approx(means + gain * slope, abs=1e-4)
    assert [density.sd for density in found] == pytest.approx(np.sqrt(sds**2 - gain**2 * curvature), abs=1e-4)
    assert [density.log_evidence for density in found] == pytest.approx([value] * len(found), abs=1e-4)


@pytest.mark.parametrize(
    ("side_b", "score"), [([], (10, 5)), ([(1500, 0)], (10, 5)), ([(1500, 350)], (10, -1))]
)
def test_fft_refuses_an_impossible_game(side_b, score):
    with pytest.raises(fr.InputError):
        fr.fft_densities([(1500, 350)], side_b, score)
