"""Both samplers on densities whose answers are known."""

from dataclasses import replace

import arviz as az
import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import stats

from foosrank_pp.inference.mcmc import hmc
from foosrank_pp.inference.mcmc.chains import ChainDraws, as_tree
from foosrank_pp.inference.mcmc.diagnostics import diagnose
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.mcmc.sampler import Run, sample
from foosrank_pp.inference.mcmc.target import compile_posterior
from foosrank_pp.inference.mcmc.trajectories import Stretch
from foosrank_pp.model.kernels import Kernel

SIZE = 6
UNSTRETCHED = Stretch(np.zeros(1), np.ones((1, 1)), np.zeros((1, SIZE - 1)), np.zeros(0))


def _refusing(values, limit, copy):
    if values[0] > limit[0]:
        raise ValueError("beyond the limit")
    copy[:] = values


def funnel(shape=2.0, neck=0.0, limit=np.inf):
    """exp(scale) is Gamma(shape), so it has a wall on one side. The rest is Normal(0, exp(neck × scale))."""
    shape, neck, limit = (pytensor.shared(np.array(value, float)) for value in (shape, neck, [limit]))
    position = pt.dvector("position")
    checked = Kernel(_refusing, 1, lambda _, __, bars: {0: bars[0]})(position, limit)
    scale, rest = checked[0], checked[1:]
    logp = shape * scale - pt.exp(scale) - ((rest * pt.exp(-neck * scale)) ** 2 / 2 + neck * scale).sum()
    with pm.Model() as model:
        pm.Normal("rest", shape=SIZE - 1, dims="node")
    variables = {"scale": scale, "rest": rest}
    target = compile_posterior(model, position, logp, variables, lambda rng: rng.uniform(-1, 0, SIZE))()
    return replace(target, stretch=UNSTRETCHED)


def test_a_move_keeps_the_distribution_even_where_it_must_halve_its_step():
    target, rng, truth = funnel(shape=8.0), np.random.default_rng(1), stats.loggamma(8.0)
    chain = hmc._HmcChain(target, rng, ChainDraws(target, None))
    # The scale is three times too wide, so a single long step is unstable.
    tuning = hmc._Tuning(np.r_[truth.mean(), np.zeros(SIZE - 1)], np.ones(SIZE), np.pi / 2)
    starts = np.c_[truth.rvs(6000, random_state=rng), rng.standard_normal((6000, SIZE - 1))]
    ends, depths = [], []
    for at in starts:
        logp, gradient = target.logp_and_gradient(at)
        chain.state = replace(chain.state, at=at, logp=logp, gradient=gradient)
        depths += [chain.move(tuning).tree_depth for _ in range(3)]
        ends.append(chain.state.at[0])
    assert np.mean(np.array(depths) > 0) > 0.1
    assert np.mean(ends != starts[:, 0]) > 0.5
    assert stats.kstest(ends, truth.cdf).pvalue > 0.001


@pytest.mark.parametrize(("asked", "used"), [("auto", "hmc"), ("nuts", "nuts")])
def test_a_skewed_density_is_right_in_its_bulk_and_tails(asked, used):
    tree = sample(funnel(), Sampling(draws=1500, tune=150, seed=1, sampler=asked, target_accept=0.9))
    assert tree["sample_stats"].attrs["sampler"] == used
    assert diagnose(tree, ["scale", "rest"]).ok
    assert not az.diagnose(tree, show_diagnostics=False)
    assert "treedepth" in az.diagnose(tree, show_diagnostics=False, return_diagnostics=True)[1]
    for share in (0.01, 0.1, 0.5, 0.9, 0.99):
        below = (tree["posterior"]["scale"].to_numpy() < stats.loggamma(2.0).ppf(share)) * 1.0
        assert below.mean() == pytest.approx(share, abs=4 * az.mcse(below))


def test_the_warm_up_hands_a_funnel_to_nuts():
    assert Run(funnel(shape=0.3, neck=1.5), Sampling(seed=1, tune=150)).sampler == "nuts"


def test_steps_that_no_halving_saves_are_reported_as_divergent():
    target = funnel(shape=1e8)
    chain = hmc._HmcChain(target, np.random.default_rng(1), ChainDraws(target, None))
    before = chain.state.at
    moved = chain.move(hmc._Tuning(np.zeros(SIZE), np.ones(SIZE), 1.0))
    assert moved.diverging
    assert moved.reached_max_treedepth
    assert np.array_equal(chain.state.at, before)


@pytest.mark.parametrize("sampler", ["auto", "nuts"])
def test_instalments_add_to_the_chains_on_any_number_of_cores(sampler):
    def drawn(cores):
        run = Run(funnel(), Sampling(seed=3, tune=60, chains=3, cores=cores, sampler=sampler))
        run.draw(30)
        first = run.tree()["posterior"]["scale"].to_numpy()
        run.draw(20)
        return first, run.tree()["posterior"]["scale"].to_numpy()

    first, longer = drawn(1)
    assert longer.shape == (3, 50)
    assert np.array_equal(longer[:, :30], first)
    assert np.array_equal(longer, drawn(3)[1])


@pytest.mark.parametrize("paths", [7, 40, 299])
def test_a_thinned_history_is_the_same_draws_with_their_parameters(paths):
    def tree(kept):
        run = Run(funnel(), Sampling(seed=3, tune=60, chains=3), paths=kept)
        run.draw(100)
        return run.tree()

    whole, thinned = tree(300), tree(paths)
    assert "paths" not in whole.children
    assert "rest" not in thinned["posterior"]
    kept = thinned["paths"]
    where = kept["path_chain"].to_numpy(), kept["path_draw"].to_numpy()
    assert len(set(zip(*where, strict=True))) == paths
    assert np.ptp(np.bincount(where[0])) <= 1
    for name in ("rest", "scale"):
        assert np.array_equal(kept[name], whole["posterior"][name].to_numpy()[where])


@pytest.mark.parametrize("sampler", ["auto", "nuts"])
def test_an_error_inside_the_density_comes_out_as_itself(sampler, capfd):
    with pytest.raises(ValueError, match="beyond the limit"):
        sample(funnel(limit=1.0), Sampling(seed=1, sampler=sampler))
    assert "panic" not in capfd.readouterr().err


def test_a_chain_that_falls_short_is_an_error():
    target = funnel()
    traces = [ChainDraws(target, None) for _ in range(2)]
    for trace, length in zip(traces, (3, 2), strict=True):
        for _ in range(length):
            trace.add(target.variables(np.zeros(SIZE)))
    with pytest.raises(RuntimeError, match="did not fill every row"):
        as_tree(target, traces)
