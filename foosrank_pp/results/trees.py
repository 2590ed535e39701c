"""The labels and derived variables of a fit's ArviZ tree."""

from typing import Any

import numpy as np
import xarray as xr

from foosrank_pp.games.logs import Games
from foosrank_pp.model.design import Chain, Design
from foosrank_pp.support.arrays import Floats, Integers

_DERIVED = ("relative", "node_name", "node_date")


def by_chain(draws: Floats | Integers, chains: int, *dims: str) -> xr.DataArray:
    shaped = draws.reshape(chains, -1, *draws.shape[1:])
    return xr.DataArray(
        shaped,
        {dim: np.arange(size) for dim, size in zip(("chain", "draw", *dims), shaped.shape, strict=True)},
    )


def node_labels(design: Design, player: str, date: str) -> dict[str, Any]:
    """Coordinates under these names. Skill that never changes is dated on the log's last day."""
    line = design.skill
    days = line.day if design.specification.skill_period else np.full(len(line), design.log.days[-1])
    dates = days.astype("datetime64[D]").astype("datetime64[s]")
    return {player: ("node", np.array(design.log.players, object)[line.key]), date: ("node", dates)}


def observed_dims(design: Design) -> tuple[str, ...]:
    return ("game", "team")[: design.observed.ndim] if isinstance(design.log, Games) else ("entrant",)


def _label_names(chain: Chain) -> tuple[str, str]:
    dim = chain.term.node_dim
    return f"{dim}_{'player' if dim == 'node' else 'key'}", f"{dim}_day"


def labelled(tree: xr.DataTree, design: Design) -> xr.DataTree:
    """With what each node stands for, which is how a saved fit is read."""
    labels: dict[str, Any] = {}
    for chain in design.chains:
        (key, day), dim = _label_names(chain), chain.term.node_dim
        labels[key] = (dim, chain.timeline.key, {"meaning": f"position in {chain.term.key_dim}"})
        labels[day] = (dim, chain.timeline.day, {"meaning": "days from 1970"})
    tree["constant_data"] = xr.Dataset(labels)
    return tree


def in_design_order(tree: xr.DataTree, design: Design) -> xr.DataTree:
    """Put stored keys and nodes where the design has them, going by their labels alone."""
    stored, orders = tree["constant_data"], dict[str, Any]()
    for chain in design.chains:
        term, line, (key, day) = chain.term, chain.timeline, _label_names(chain)
        keys = np.arange(len(line.labels))
        if not term.transient:
            places = {str(name): at for at, name in enumerate(tree["posterior"][term.key_dim].to_numpy())}
            keys = np.array([places[name] for name in chain.key_names])
        theirs, ours = (stored[day].to_numpy(), stored[key].to_numpy()), (line.day, keys[line.key])
        nodes = np.empty(len(line), np.int64)
        nodes[np.lexsort(ours)] = np.lexsort(theirs)
        if not np.array_equal(np.array(theirs)[:, nodes], ours):
            raise ValueError("The stored nodes are not those of the stored games.")
        orders |= {
            dim: order
            for dim, order in ((term.key_dim, keys), (term.node_dim, nodes))
            if (np.diff(order) != 1).any()
        }
    for name, group in tree.children.items():
        tree[name] = group.to_dataset().isel(orders, missing_dims="ignore")
    return labelled(tree, design)


def completed(tree: xr.DataTree, design: Design) -> xr.DataTree:
    """With all that can be derived: ratings from the league's mean, nodes' names and dates, and the
    results."""
    posterior = tree["posterior"].to_dataset()
    if (
        "paths" in tree.children
        and posterior.sizes["chain"] == 1
        and tree["paths"].sizes["path"] == posterior.sizes["draw"]
    ):
        for name, array in tree["paths"].data_vars.items():
            if name not in posterior:
                posterior[name] = ("chain", "draw", *array.dims[1:]), array.to_numpy()[None]
    posterior["relative"] = posterior["rating"] - posterior["rating"].mean("player")
    tree["posterior"] = posterior
    for name in ("posterior", "paths"):
        if name in tree.children and "node" in tree[name].dims:
            tree[name] = tree[name].to_dataset().assign_coords(node_labels(design, *_DERIVED[1:]))
    dims = observed_dims(design)
    coords = {dim: ["a", "b"] if dim == "team" else np.arange(len(design.observed)) for dim in dims}
    tree["observed_data"] = xr.Dataset({"outcome": (dims, design.observed)}, coords)
    return tree


def stripped(tree: xr.DataTree) -> xr.DataTree:
    """A copy without what `completed` would put back at no cost."""
    tree, paths = tree.copy(), tree.children.get("paths")
    twice = (
        []
        if paths is None
        else [name for name, array in paths.data_vars.items() if str(array.dims[-1]).endswith("node")]
    )
    tree["posterior"] = tree["posterior"].to_dataset().drop_vars([*_DERIVED, *twice], errors="ignore")
    if paths is not None:
        tree["paths"] = paths.to_dataset().drop_vars(_DERIVED, errors="ignore")
    return tree
