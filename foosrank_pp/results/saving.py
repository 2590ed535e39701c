"""A `Fit` to and from its netCDF file, which holds the draws, the games and every setting.

The keys here are a stored format. Version 1 has no terms, counts or columns, and reads as having none.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics
from foosrank_pp.model.design import Chain, Design
from foosrank_pp.model.schema import from_json, to_json
from foosrank_pp.model.upgrading import upgraded
from foosrank_pp.results.storage import Group, Variable, write_tree
from foosrank_pp.support.files import PathLike, without_folders

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit

KIND, VERSION = "ratings", 3
DERIVED = ("relative", "node_name", "node_date")
"""What a fit's tree has and its file has not."""

_PLAIN = ("engine", "seed", "cpu_seconds", "sampler_settings")
_SHARED_ARRAYS = ("members", "side_starts", "times", "lines", "file_of_game", "counts")
_ARRAYS = (*_SHARED_ARRAYS, "score_a", "score_b", "neutral", "event_starts", "places")
_DESCRIBED = ("players", "files", "notes", "warnings", "marking", "events", "votes")
_COLUMNS = ("game_columns", "side_columns")


def _stored_log(log: Log) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    arrays = {name: array for name in _ARRAYS if (array := getattr(log, name, None)) is not None}
    described = {name: getattr(log, name) for name in _DESCRIBED if hasattr(log, name)}
    if log.times is not None:
        # Whole seconds since 1970 survive any year, where netCDF's dates come back in nanoseconds.
        arrays["times"] = log.times.astype(np.int64)
    for kind in _COLUMNS:
        described[kind] = []
        for number, (name, column) in enumerate(getattr(log, kind).items()):
            stored, levels = pd.factorize(column) if column.dtype == object else (column, None)
            arrays[f"{kind}_{number}"] = stored
            described[kind].append({"name": name, "levels": None if levels is None else list(levels)})
    return arrays, described


def _log_from(group: Group, described: dict[str, Any]) -> Log:
    # netCDF has no booleans, and marks the bytes that stand for them.
    arrays = {
        name: data.astype(attrs.get("dtype", data.dtype))
        for name, (_, data, attrs) in group.variables.items()
    }
    parts: dict[str, Any] = {name: arrays[name] for name in _ARRAYS if name in arrays}
    parts["times"] = arrays["times"].astype("datetime64[s]") if "times" in arrays else None
    for name in described.keys() & _DESCRIBED:
        parts[name] = tuple(described[name]) if isinstance(described[name], list) else described[name]
    for kind in _COLUMNS:
        parts[kind] = {}
        for number, about in enumerate(described.get(kind, ())):
            stored, levels = arrays[f"{kind}_{number}"], about["levels"]
            parts[kind][about["name"]] = (
                stored if levels is None else np.array([*levels, None], object)[stored]
            )
    return Placings(**parts) if "places" in parts else Games(**parts)


def label_names(chain: Chain) -> tuple[str, str]:
    """Of the variables in `constant_data` that give each node's key and its day."""
    dim = chain.term.node_dim
    return f"{dim}_{'player' if dim == 'node' else 'key'}", f"{dim}_day"


def _in_design_order(groups: dict[str, Group], design: Design) -> dict[str, Group]:
    """Put stored keys and nodes where the design has them, going by their labels alone."""
    labels, orders = groups["constant_data"].variables, dict[str, np.ndarray]()
    for chain in design.chains:
        term, line, (key, day) = chain.term, chain.timeline, label_names(chain)
        keys = np.arange(len(line.labels))
        if not term.transient:
            places = {str(name): at for at, name in enumerate(groups["posterior"].coords[term.key_dim].data)}
            keys = np.array([places[name] for name in chain.key_names])
        theirs, ours = (labels[day].data, labels[key].data), (line.day, keys[line.key])
        nodes = np.empty(len(line), np.int64)
        nodes[np.lexsort(ours)] = np.lexsort(theirs)
        if not np.array_equal(np.array(theirs)[:, nodes], ours):
            raise ValueError("The stored nodes are not those of the stored games.")
        orders |= {term.key_dim: keys, term.node_dim: nodes}

    def ordered(variable: Variable) -> Variable:
        for axis, dim in enumerate(variable.dims):
            if dim in orders and (np.diff(orders[dim]) != 1).any():
                variable = variable._replace(data=variable.data.take(orders[dim], axis))
        return variable

    for variables, coords, _ in groups.values():
        for arrays in (variables, coords):
            arrays |= {name: ordered(variable) for name, variable in arrays.items()}
    return groups


def save(fit: "Fit", path: PathLike) -> None:
    """The tree is saved as it stands, with anything that its user has added."""
    import xarray as xr

    def unfiled(texts: tuple[str, ...]) -> list[str]:
        # People send these files round, and a path says more than they mean to.
        return [without_folders(text, fit.games.files) for text in texts]

    tree, (arrays, games) = fit.idata.copy(), _stored_log(fit.games)
    tree["games"] = xr.Dataset({name: (f"{name}_index", array) for name, array in arrays.items()})
    borrowed = set()
    if "paths" in fit.stored:
        borrowed = fit.stored["paths"].variables.keys() - fit.stored["posterior"].variables.keys()
        tree["paths"] = tree["paths"].to_dataset().drop_vars(DERIVED, errors="ignore")
    tree["posterior"] = tree["posterior"].to_dataset().drop_vars([*DERIVED, *borrowed], errors="ignore")
    header = {name: getattr(fit, name) for name in (*_PLAIN, "failures")} | {
        "format_version": VERSION,
        "notes": unfiled(fit.notes),
        "warnings": unfiled(fit.warnings),
        "specification": to_json(fit.specification),
        "diagnostics": fit.diagnostics and vars(fit.diagnostics),
        "games": games | {name: unfiled(games[name]) for name in ("files", "notes", "warnings")},
    }
    write_tree(tree, KIND, header, path)


def saved_fields(groups: dict[str, Group], header: dict[str, Any]) -> dict[str, Any]:
    """Those of the `Fit` that a file holds."""
    read = from_json if header["format_version"] >= 3 else upgraded
    design = Design(_log_from(groups.pop("games"), header["games"]), read(header["specification"]))
    return {
        "games": design.log,
        "specification": design.specification,
        "stored": _in_design_order(groups, design),
        "diagnostics": header["diagnostics"] and Diagnostics(**header["diagnostics"]),
        **{name: header[name] for name in _PLAIN},
        **{name: tuple(header.get(name, ())) for name in ("notes", "warnings", "failures")},
    }
