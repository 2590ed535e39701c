"""A fit as an ArviZ tree: its labels, and the groups that are made on request."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.model.design import Design
from foosrank_pp.results.saving import label_names
from foosrank_pp.results.storage import Group, as_tree
from foosrank_pp.support.errors import InputError, near_matches

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit

GROUPS = ("log_likelihood", "log_prior", "posterior_predictive", "prior", "prior_predictive")


def by_chain(draws: Any, chains: int, *dims: str) -> xr.DataArray:
    shaped = np.reshape(draws, (chains, -1, *np.shape(draws[0])))
    sizes = zip(("chain", "draw", *dims), shaped.shape, strict=True)
    return xr.DataArray(shaped, {dim: np.arange(size) for dim, size in sizes})


def labelled(stored: Mapping[str, Group], design: Design) -> xr.DataTree:
    """With all that can be derived: ratings from the league's mean, what each node is, and the results."""
    tree, log, line = as_tree(stored), design.log, design.skill
    posterior, paths = tree["posterior"].to_dataset(), tree.children.get("paths")
    if paths is not None and (1, paths.sizes["path"]) == posterior["rating"].shape[:2]:
        for name, array in paths.data_vars.items():
            if name not in posterior:
                posterior[name] = ("chain", "draw", *array.dims[1:]), array.to_numpy()[None]
    tree["posterior"] = posterior.assign(relative=posterior["rating"] - posterior["rating"].mean("player"))

    # Skill that never changes is dated on the log's last day.
    days = line.day if design.specification.skill_period else np.full(len(line), log.days[-1])
    nodes = {
        "node_name": ("node", np.array(log.players, object)[line.key]),
        "node_date": ("node", days.astype("datetime64[D]").astype("datetime64[s]")),
    }
    for name in ("posterior", "paths"):
        if name in tree.children and "node" in tree[name].dims:
            tree[name] = tree[name].to_dataset().assign_coords(nodes)
    labels: dict[str, Any] = {}
    for chain in design.chains:
        (key, day), dim = label_names(chain), chain.term.node_dim
        labels[key] = (dim, chain.timeline.key, {"meaning": f"position in {chain.term.key_dim}"})
        labels[day] = (dim, chain.timeline.day, {"meaning": "days from 1970"})
    tree["constant_data"] = xr.Dataset(labels)
    dims = ("game", "team")[: design.observed.ndim] if isinstance(log, Games) else ("entrant",)
    coords = {dim: ["a", "b"] if dim == "team" else np.arange(len(design.observed)) for dim in dims}
    tree["observed_data"] = xr.Dataset({"outcome": (dims, design.observed)}, coords)
    return tree


def _whole_posterior(fit: "Fit", picked: Any, chains: int) -> xr.Dataset:
    groups = [fit.idata[name] for name in ("paths", "posterior") if name in fit.idata.children]
    per_draw, variables = {"chain", "draw", "path"}, fit.whole_draws(picked)
    dims = {name: [d for d in v.dims if d not in per_draw] for g in groups for name, v in g.data_vars.items()}
    for chain in fit.design.chains:
        if chain.term.variable in variables and not chain.term.transient:
            variables[chain.term.current] = variables[chain.term.variable][:, chain.timeline.current]
    variables["relative"] = variables["rating"] - variables["rating"].mean(axis=1, keepdims=True)
    coords = {name: c for group in groups for name, c in group.coords.items() if per_draw.isdisjoint(c.dims)}
    shaped = {
        name: by_chain(draws, chains, *dims.get(name, ())).variable for name, draws in variables.items()
    }
    return xr.Dataset(shaped, coords | {"chain": np.arange(chains), "draw": np.arange(len(picked) // chains)})


def _with_margins(outcome: xr.DataArray) -> xr.Dataset:
    """ArviZ pairs an observation with a log likelihood of its shape, which a score's two numbers lack."""
    if "team" not in outcome.dims:
        return xr.Dataset({"outcome": outcome})
    a, b = (outcome.sel(team=side, drop=True) for side in "ab")
    return xr.Dataset({"outcome": a - b, "score_a": a, "score_b": b})


def whole_tree(fit: "Fit", groups: Sequence[str], most: int | None) -> xr.DataTree:
    """What `Fit.to_arviz` gives."""
    from foosrank_pp.model.simulation import from_prior, replay

    if unknown := [name for name in groups if name not in GROUPS]:
        hint = near_matches(unknown[0], GROUPS)
        raise InputError(f"There is no group {unknown[0]!r}.{hint} Choose from: {', '.join(GROUPS)}.")
    wanted, rng, specification = set(groups or GROUPS), np.random.default_rng(fit.seed), fit.specification
    most = most and max(1, most // fit.chains_of(0)) * fit.chains_of(0)
    picked, observed = fit.evenly(most), fit.idata["observed_data"].dataset["outcome"]
    chains = fit.chains_of(len(picked))
    posterior = _whole_posterior(fit, picked, chains)

    def outcomes(logs: Sequence[Log], chains: int) -> xr.Dataset:
        drawn = by_chain(
            [Design(log, specification).observed for log in logs], chains, *map(str, observed.dims)
        )
        return _with_margins(drawn.assign_coords(observed.coords))

    found = {"posterior": posterior, "constant_data": fit.idata["constant_data"].to_dataset()}
    found["observed_data"] = _with_margins(observed)
    if "sample_stats" in fit.stored and "paths" not in fit.stored:
        statistics = fit.idata["sample_stats"].to_dataset().isel(draw=picked[: len(picked) // chains])
        found["sample_stats"] = statistics.assign_coords(draw=posterior["draw"])
    if "log_likelihood" in wanted:
        logs = [fit.likelihood.pointwise(draw.rows, draw.values) for draw in fit.replayed(most)]
        dim = "game" if isinstance(fit.games, Games) else "event"
        found["log_likelihood"] = by_chain(logs, chains, dim).to_dataset(name="outcome")
    if "log_prior" in wanted:
        found["log_prior"] = log_prior(posterior, specification.learned)
    if "posterior_predictive" in wanted:
        replays = [replay(fit.design, d.difference, d.total, d.values, rng) for d in fit.replayed(most)]
        found["posterior_predictive"] = outcomes(replays, chains)
    if wanted & {"prior", "prior_predictive"}:
        leagues = list(from_prior(fit.games, specification, len(picked), rng))
        prior = {
            name: by_chain([each.parameters[name] for each in leagues], 1) for name in specification.learned
        }
        ratings = by_chain([league.skills for league in leagues], 1, "player")
        found["prior"] = xr.Dataset(prior | {"rating": ratings.assign_coords(player=list(fit.games.players))})
        found["prior_predictive"] = outcomes([league.games for league in leagues], 1)
    return xr.DataTree.from_dict(found)


def log_prior(posterior: xr.Dataset, priors: Mapping[str, Any]) -> xr.Dataset:
    return xr.Dataset({name: xr.apply_ufunc(p.log_density, posterior[name]) for name, p in priors.items()})
