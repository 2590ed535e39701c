"""The MCMC engine: draw until the convergence checks pass."""

import math
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from foosrank_pp.inference.mcmc.diagnostics import Diagnostics, diagnose, monitored
from foosrank_pp.inference.mcmc.fallback import sample_with_pymc
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.online.fields import LARGEST_FIELD
from foosrank_pp.inference.options import Fitting
from foosrank_pp.inference.work import Work, count_unknowns, learn_settings
from foosrank_pp.model.planning import Plan
from foosrank_pp.model.specification import Specification
from foosrank_pp.support import memory

if TYPE_CHECKING:
    from foosrank_pp.inference.mcmc.sampler import Run
    from foosrank_pp.inference.mcmc.target import Target

# Below this many unknowns the parameters are vague and the posterior curved, but draws cost little.
_SMALL = 1500
# From this many the parameters are sharply known, and the whitened posterior is nearly normal.
_NEAR_NORMAL = 4000
# In all chains together. Fewer seldom pass R-hat over many players, even if they are independent.
_FIRST_DRAWS, _MOST_DRAWS = 1600, 16_000
_RETRIES = 2
_HISTORY_BYTES, _FEWEST_PATHS = 150e6, 200
_LARGE_FILE = 100e6
_ADVICE = 'Use `engine="laplace"`, a longer `period`, or fewer `draws` or `paths`.'


def _settings(engine: Fitting, unknowns: int, whitened: bool) -> Sampling:
    chosen = Sampling(target_accept=0.9 if unknowns < _SMALL else 0.8)
    if whitened and unknowns < _SMALL:
        chosen = replace(chosen, tune=250)
    elif whitened:
        draws = max(100, _FIRST_DRAWS // (engine.chains or chosen.chains))
        chosen = replace(chosen, draws=draws, tune=100, target_accept=0.9)
    if whitened and unknowns >= _NEAR_NORMAL:
        chosen = replace(chosen, tune=60, max_depth=6, near_normal=True, target_accept=0.85)
    return engine.applied_to(chosen)


def _gentler(engine: Fitting, sampling: Sampling, sampler: str) -> Sampling:
    """The checks' own remedies for a rough run, applied to the settings that the user left open."""
    accept = round(1 - (1 - sampling.target_accept) / 5, 3) if sampler == "nuts" else 0.9
    return replace(
        sampling,
        sampler="nuts",
        target_accept=engine.target_accept or accept,
        near_normal=False,
        max_depth=10,
        tune=engine.tune or max(250, 2 * sampling.tune),
    )


def _paths(engine: Fitting, unknowns: int) -> int:
    return engine.paths or max(_FEWEST_PATHS, int(_HISTORY_BYTES / (4 * unknowns)))


def _bytes(plan: Plan, engine: Fitting, unknowns: int, draws: int) -> float:
    return memory.mcmc_bytes(unknowns, len(plan.log.players), draws, _paths(engine, unknowns))


def _forewarning(plan: Plan, engine: Fitting, unknowns: int, sampling: Sampling) -> str:
    """What the fit will take. Refuses one for which there is no room."""
    draws = sampling.chains * sampling.draws
    sentence = memory.require(_bytes(plan, engine, unknowns, draws), _ADVICE)
    saved = 4 * (unknowns * min(draws, _paths(engine, unknowns)) + 2 * draws * len(plan.log.players))
    return sentence + (f", and {saved / 1e6:,.0f} MB if saved" if saved > _LARGE_FILE else "")


def _converge(run: "Run", names: list[str], draws: int, most: int, work: Work) -> Diagnostics:
    """Add to the chains until they mix, go wrong in a way that no length mends, or reach `most` draws."""
    while True:
        label = "Sampling on until the checks pass" if run.draws else "Sampling"
        with work.stage("sample", label):
            run.draw(draws, label)
        with work.stage("diagnose", label):
            tree = run.tree(names)
            for screening in (True, False):
                figures = diagnose(tree, names, screening=screening)
                if more := figures.smooth and not figures.mixed and run.draws < most:
                    break
        if not more:
            return figures
        # The largest of many R-hats is noisy, so short instalments stop sooner than one well-aimed one.
        # NUTS warms up anew for each, and takes longer ones.
        growth = np.clip((figures.shortfall - 1) / 2, 0.125 if run.sampler == "hmc" else 0.5, 1.0)
        draws = min(math.ceil(run.draws * np.nan_to_num(growth, nan=1.0)), most - run.draws)


def run_mcmc(plan: Plan, work: Work) -> tuple[Specification, xr.DataTree, Diagnostics, dict[str, Any]]:
    log, engine, specification = plan.log, work.engine, plan.specification
    whitened = engine.coordinates == "whitened" and np.diff(log.game_starts).max() <= LARGEST_FIELD
    fewest = count_unknowns(log, specification.without(specification.optional))
    _forewarning(plan, engine, fewest, _settings(engine, fewest, whitened))
    estimate = (
        learn_settings(plan, work) if whitened or specification.optional or specification.weight else None
    )
    specification = estimate.specification if estimate else specification
    unknowns = count_unknowns(log, specification)
    # Many games pin even a few players down, and make each draw dear.
    sampling = _settings(engine, max(unknowns, min(len(log) // 2, _SMALL)), whitened)
    label = f"{_forewarning(plan, engine, unknowns, sampling)}. Compiling the model"
    with work.stage("compile", label):
        from foosrank_pp.inference.density.lowering import UnservedError
        from foosrank_pp.inference.mcmc.coordinates import Pilot, non_centred_target, whitened_target
        from foosrank_pp.inference.mcmc.target import double_precision
    with work.stage("prepare", label):
        pilot = Pilot.of(log, estimate) if estimate and whitened else None
    try:
        with work.stage("compile", label), double_precision():
            target = whitened_target(log, pilot) if pilot else non_centred_target(log, specification)
        tree, figures, used = _sample(target, monitored(target.shapes, specification), sampling, work)
    except UnservedError as error:
        return sample_with_pymc(log, specification, work, str(error))
    return specification, tree, figures, used | {"coordinates": "whitened" if whitened else "plain"}


def _sample(
    target: "Target", names: list[str], sampling: Sampling, work: Work
) -> tuple[xr.DataTree, Diagnostics, dict[str, Any]]:
    from foosrank_pp.inference.mcmc.chains import per_node
    from foosrank_pp.inference.mcmc.sampler import Run

    engine = work.engine
    # The limit depends on no machine's memory or speed, so that a seed gives one result everywhere.
    most = engine.draws or max(sampling.draws, _MOST_DRAWS // sampling.chains)
    for retries_left in range(_RETRIES if engine.coordinates == "whitened" else 0, -1, -1):
        with work.stage("sample", "Warming up"):
            run = Run(target, sampling, work.progress, _paths(engine, sum(per_node(target).values())))
        figures = _converge(run, names, sampling.draws, most, work)
        settled = run.sampler == "nuts" and engine.target_accept is not None
        if figures.smooth or settled or not retries_left:
            break
        sampling = _gentler(engine, sampling, run.sampler)
        work.notes.append(
            "A first run failed its checks, so it was repeated by NUTS with a target acceptance of "
            f"{sampling.target_accept:g}."
        )
    tree = run.tree()
    if "paths" in tree.children and not engine.paths:
        work.notes.append(
            f"To keep the fit small, it holds {tree['paths'].sizes['path']:,} draws of the whole history "
            "(`paths` sets this), beside every draw of the current ratings."
        )
    return tree, figures, asdict(sampling) | {"draws": run.draws, "sampler": run.sampler}
