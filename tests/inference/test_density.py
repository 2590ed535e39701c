"""Compiled graphs against PyTensor's own interpreter, and the series against NumPy."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytensor.raise_op import Assert
from scipy.special import expit

from foosrank_pp.inference.density.lowering import UnservedError, lowered
from foosrank_pp.inference.mcmc.target import plain_target
from foosrank_pp.model.kernels import interpreted

SIZE = 24
DATA = np.random.default_rng(0).normal(size=(5, SIZE))
PICKS = np.array([3, 3, 0, -1, 7, 3, 20])


def compiled(position, outputs):
    return lowered(position, SIZE, outputs)[0]


SERIES = {
    pt.exp: np.exp,
    pt.expm1: np.expm1,
    pt.log: np.log,
    pt.log1p: np.log1p,
    pt.sigmoid: expit,
    pt.softplus: lambda x: np.logaddexp(0, x),
}


@cache
def series():
    x = pt.dvector()
    return compiled(x, [function(x) for function in SERIES])


@given(st.lists(st.floats() | st.floats(-800, 800) | st.floats(-2, 2), min_size=SIZE, max_size=SIZE))
def test_series_match_the_library_to_rounding(values):
    x = np.array([*values[7:], 0.0, -1.0, np.inf, -np.inf, np.nan, 5e-324, 709.7])
    with np.errstate(all="ignore"):
        for found, expected in zip(series()(x), SERIES.values(), strict=True):
            np.testing.assert_allclose(found, expected(x), rtol=2e-15, atol=1e-307)


GRAPHS = {
    "repeated indices": lambda x: pt.zeros(SIZE)[PICKS].inc(x[PICKS[::-1]] ** 2) * x,
    "overlapping slices": lambda x: x[1:] * x[:-1] + x[::-1][1:] + x[5],
    "set": lambda x: x[2:5].set(x[7] * 3)[PICKS[2:5]].set(1.5) ** 3,
    "broadcast": lambda x: (
        pt.tanh(x[:4, None] * x[None, 4:10]).sum(axis=0) * x.reshape((4, 6)).T.mean(axis=1)
    ),
    "join": lambda x: pt.concatenate([x[:3], [2.0, 3.0], pt.stack([x[9], x.sum()]), pt.zeros(4) + x[1]]) ** 2,
    "join columns": lambda x: (
        pt.concatenate([x.reshape((4, 6)), x[:8].reshape((4, 2))], axis=1) * np.arange(8)
    ),
    "dot": lambda x: pt.sin(DATA @ x) + pt.outer(x[:5], x[5:10]) @ x[:5],
    "softmax": lambda x: (
        pt.special.log_softmax(x.reshape((4, 6)), axis=1) + pt.logsumexp(x) + (-abs(x)).max()
    ),
    "sum of a constant": lambda x: (
        (pt.zeros(7) + x[0]).sum() * x[1] + pt.prod(x[:3]) + pt.cumsum(x) + x.min()
    ),
    "comparisons": lambda x: (
        pt.where((x > 0) & ~(x > 1) | (x < -1), x**2, pt.clip(x, -0.5, 0.2)) * pt.sign(x)
    ),
    "special": lambda x: pt.gammaln(x**2) + pt.erfc(x) + pt.arcsinh(x) + abs(x) ** 1.5 + pt.floor(x),
    "moving index": lambda x: x[pt.argsort(x)] * DATA[0] + x[pt.argmax(x)],
    "empty": lambda x: x + x[:0].sum() + pt.zeros(SIZE)[PICKS[:0]].inc(x[:0] * 2),
    "whole numbers": lambda x: (x > 0).astype("int64") * x / (x > -9).sum() + x.shape[0],
    "cholesky": lambda x: pt.linalg.cholesky(pt.outer(x[:3], x[:3]) + np.eye(3)),
    "assertion": lambda x: Assert()(x, (x**2).sum() > 0) * ((x > 0) + (x > 1)),
    "inner graph": lambda x: pytensor.OpFromGraph([y := pt.dvector()], [y**2 * y.sum()])(x),
}


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_a_graph_and_its_gradient_are_pytensors(graph):
    x = pt.dvector()
    outputs = [value := graph(x), pt.grad(pt.sin(value).sum(), x)]
    ours, theirs = compiled(x, outputs), interpreted([x], outputs)
    for at in DATA[:3]:
        for found, expected in zip(ours(at), theirs(at), strict=True):
            np.testing.assert_allclose(found, expected.ravel(), rtol=1e-11, atol=1e-12)


def test_blanks_in_a_branch_not_taken_leave_the_slope_alone():
    x, column = pt.dvector(), np.where(DATA[0] > 0, 2.0, np.nan)
    slope = pt.grad((pt.where(np.isnan(column), 0, pt.exp(x * column)) ** 2 / 2).sum(), x)
    np.testing.assert_allclose(compiled(x, [slope])(np.zeros(SIZE))[0], np.nan_to_num(column))


def test_threads_do_not_share_storage():
    x = pt.dvector()
    program = compiled(x, [pt.cumsum(x**2)[-1]])
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda size: program(np.full(SIZE, size))[0][0], range(2000)))
    assert found == [SIZE * size**2 for size in range(2000)]


def test_a_graph_whose_size_moves_is_left_to_pymc():
    x = pt.dvector()
    with pytest.raises(UnservedError, match="depends on its variables"):
        compiled(x, [x[pt.nonzero(x > 0)].sum()])(DATA[0])


def test_a_users_distributions_have_pymcs_density():
    with pm.Model() as model:
        scale, shares = pm.HalfStudentT("scale", 3, 1), pm.Dirichlet("shares", np.ones(3))
        level, size = pm.ZeroSumNormal("level", scale, shape=4), pm.Gamma("size", 2, 1)
        free = pm.Normal("free")
        pm.Bernoulli("won", logit_p=60 * level, observed=[1, 0, 0, 1])
        pm.NegativeBinomial("goals", mu=pt.exp(level), alpha=size, observed=[0, 3, 1, 2])
        pm.Categorical("kind", shares, observed=[0, 2, 2])
        pm.TruncatedNormal("time", level[0], free, lower=0, observed=[0.4, 2.0])
    target, theirs = plain_target(model), model.logp_dlogp_function(ravel_inputs=True, mode="FAST_COMPILE")
    theirs.set_extra_values({})
    at = abs(DATA[1, : target.size]) / 5
    np.testing.assert_allclose(np.r_[target.logp_and_gradient(at)], np.r_[*theirs([at])], rtol=1e-7)
    assert np.isfinite(np.r_[target.logp_and_gradient(np.r_[at[:3], 5, -5, 3, at[6:]])]).all()
    assert target.logp_and_gradient(np.r_[at[:-1], -1.0])[0] == -np.inf
