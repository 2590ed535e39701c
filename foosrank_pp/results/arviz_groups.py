"""The groups of an ArviZ tree that are made on request."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.model.design import Design
from foosrank_pp.model.simulation import from_prior, replay
from foosrank_pp.results import trees
from foosrank_pp.results.posterior import Posterior
from foosrank_pp.support.errors import InputError, near_matches

GROUPS = ("log_likelihood", "log_prior", "posterior_predictive", "prior", "prior_predictive")


def _whole_posterior(beliefs: Posterior, picked: Any, chains: int) -> xr.Dataset:
    stored, line = (
        beliefs.idata["paths" if "paths" in beliefs.idata.children else "posterior"],
        beliefs.design.skill,
    )
    variables, posterior = (
        {name: draws[picked] for name, draws in beliefs.whole.items()},
        beliefs.idata["posterior"],
    )
    dims = {name: array.dims[2:] for name, array in posterior.data_vars.items()}
    for chain in beliefs.design.chains:
        if chain.term.variable in variables:
            dims[chain.term.variable] = (chain.term.node_dim,)
        if chain.term.variable in variables and not chain.term.transient:
            variables[chain.term.current] = variables[chain.term.variable][:, chain.timeline.current]
    rating = variables["skill"][:, line.current]
    variables["relative"] = rating - rating.mean(axis=1, keepdims=True)
    coords = {
        name: coord
        for group in (stored, posterior)
        for name, coord in group.coords.items()
        if not {"chain", "draw", "path"} & set(coord.dims)
    }
    shaped = {
        name: (
            ("chain", "draw", *dims.get(name, stored[name].dims[1:] if name in stored else ())),
            draws.reshape(chains, -1, *draws.shape[1:]),
        )
        for name, draws in variables.items()
    }
    return xr.Dataset(shaped, coords | {"chain": np.arange(chains), "draw": np.arange(len(picked) // chains)})


def _outcomes(beliefs: Posterior, logs: Sequence[Log], chains: int) -> xr.Dataset:
    drawn = np.array([Design(log, beliefs.specification).observed for log in logs])
    outcome = trees.by_chain(drawn, chains, *trees.observed_dims(beliefs.design))
    return outcome.assign_coords(beliefs.idata["observed_data"].coords).to_dataset(name="outcome")


def _with_margins(dataset: xr.Dataset) -> xr.Dataset:
    """ArviZ pairs an observation with a log likelihood of the same shape, which a score's two numbers
    lack."""
    if "team" not in dataset.dims:
        return dataset
    a, b = (dataset["outcome"].sel(team=side, drop=True) for side in "ab")
    return xr.Dataset({"outcome": a - b, "score_a": a, "score_b": b})


def whole_tree(beliefs: Posterior, groups: Sequence[str], most: int | None, seed: int) -> xr.DataTree:
    if unknown := [name for name in groups if name not in GROUPS]:
        raise InputError(
            f"There is no group {unknown[0]!r}.{near_matches(unknown[0], GROUPS)} Choose from: "
            f"{', '.join(GROUPS)}."
        )
    wanted, rng, specification = set(groups or GROUPS), np.random.default_rng(seed), beliefs.specification
    most = most and max(1, most // beliefs.chains(0)) * beliefs.chains(0)
    picked = beliefs.evenly(most)
    chains = beliefs.chains(len(picked))
    posterior = _whole_posterior(beliefs, picked, chains)
    found = {"posterior": posterior, "constant_data": beliefs.idata["constant_data"].to_dataset()}
    found["observed_data"] = _with_margins(beliefs.idata["observed_data"].to_dataset())
    if "sample_stats" in beliefs.idata.children and "paths" not in beliefs.idata.children:
        stats = beliefs.idata["sample_stats"].to_dataset()
        found["sample_stats"] = stats.isel(draw=picked[: len(picked) // chains]).assign_coords(
            draw=posterior["draw"]
        )
    if "log_likelihood" in wanted:
        logs = np.array(
            [beliefs.likelihood.pointwise(draw.rows, draw.values) for draw in beliefs.replayed(most)]
        )
        found["log_likelihood"] = trees.by_chain(
            logs, chains, "game" if isinstance(beliefs.games, Games) else "event"
        ).to_dataset(name="outcome")
    if "log_prior" in wanted:
        densities = {
            name: posterior[name].copy(data=prior.log_density(posterior[name].to_numpy()))
            for name, prior in specification.learned.items()
        }
        found["log_prior"] = xr.Dataset(densities)
    if "posterior_predictive" in wanted:
        replays = [
            replay(beliefs.design, draw.difference, draw.total, draw.values, rng)
            for draw in beliefs.replayed(most)
        ]
        found["posterior_predictive"] = _with_margins(_outcomes(beliefs, replays, chains))
    if wanted & {"prior", "prior_predictive"}:
        leagues = list(from_prior(beliefs.games, specification, len(picked), rng))
        prior = {
            name: trees.by_chain(np.array([league.parameters[name] for league in leagues]), 1)
            for name in specification.learned
        }
        ratings = trees.by_chain(np.array([league.skills for league in leagues]), 1, "player")
        found["prior"] = xr.Dataset(
            prior | {"rating": ratings.assign_coords(player=list(beliefs.games.players))}
        )
        found["prior_predictive"] = _with_margins(_outcomes(beliefs, [league.games for league in leagues], 1))
    return xr.DataTree.from_dict(found)
