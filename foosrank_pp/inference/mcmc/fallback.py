"""`pm.sample`, for a model that the quick sampler cannot serve."""

from dataclasses import asdict
from typing import Any

import xarray as xr

from foosrank_pp.games.logs import Log
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics, diagnose, monitored
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.inference.work import Work
from foosrank_pp.model.specification import Specification

_STATISTICS = ("diverging", "energy", "lp", "n_steps", "tree_depth", "reached_max_treedepth")


def sample_with_pymc(
    log: Log, specification: Specification, work: Work, reason: str
) -> tuple[Specification, xr.DataTree, Diagnostics, dict[str, Any]]:
    import pymc as pm

    from foosrank_pp.inference.mcmc.target import double_precision
    from foosrank_pp.model.building import declare

    work.notes.append(f"The quick sampler cannot serve this model, as {reason}. It was sampled by pm.sample.")
    sampling = work.engine.applied_to(Sampling(tune=1000, target_accept=0.9))
    with work.stage("sample", "Sampling with pm.sample"), double_precision(), declare(log, specification):
        drawn = pm.sample(
            sampling.draws,
            tune=sampling.tune,
            chains=sampling.chains,
            cores=1,
            random_seed=sampling.seed,
            nuts_sampler="pymc",
            nuts={"target_accept": sampling.target_accept},
            quiet=True,
            compute_convergence_checks=False,
        )
    posterior = drawn["posterior"].to_dataset()
    tree = xr.DataTree.from_dict(
        {
            "posterior": posterior.drop_vars(
                [dim for dim in posterior.coords if str(dim).endswith("node")]
            ).drop_attrs(),
            "sample_stats": drawn["sample_stats"].to_dataset()[list(_STATISTICS)].drop_attrs(),
        }
    )
    figures = diagnose(tree, monitored(map(str, posterior.data_vars), specification))
    return specification, tree, figures, asdict(sampling) | {"sampler": "pm.sample", "coordinates": "plain"}
