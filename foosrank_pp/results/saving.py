"""A `Fit` to and from its netCDF file, which holds the draws, the games and every setting.

The keys here are a stored format. Version 1 has no terms, counts or columns, and reads as having none.
"""

from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from foosrank_pp.games.logs import Column, Games, Log, Placings
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics
from foosrank_pp.model.design import Design
from foosrank_pp.model.schema import from_json, to_json
from foosrank_pp.model.upgrading import upgraded
from foosrank_pp.results import trees
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.storage import write_tree
from foosrank_pp.support.files import PathLike

KIND, VERSION = "ratings", 3
_PLAIN = ("engine", "seed", "cpu_seconds", "sampler_settings")
_ARRAYS = (
    "members",
    "side_starts",
    "times",
    "lines",
    "file_of_game",
    "counts",
    "score_a",
    "score_b",
    "neutral",
    "event_starts",
    "places",
)
_DESCRIBED = ("players", "files", "notes", "warnings", "marking", "events", "votes")
_COLUMNS = ("game_columns", "side_columns")


def _games_group(log: Log) -> tuple[xr.Dataset, dict[str, Any]]:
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
    return xr.Dataset({name: (f"{name}_index", array) for name, array in arrays.items()}), described


def _log_from(group: Any, described: dict[str, Any]) -> Log:
    parts: dict[str, Any] = {"times": None} | {
        name: group[name].to_numpy() for name in _ARRAYS if name in group
    }
    parts |= {
        name: tuple(value) if isinstance(value := described[name], list) else value
        for name in _DESCRIBED
        if name in described
    }
    if parts["times"] is not None:
        parts["times"] = parts["times"].astype("datetime64[s]")

    def column(stored: Column, levels: list[str] | None) -> Column:
        return stored if levels is None else np.array([*levels, None], object)[stored]

    for kind in _COLUMNS:
        listed = enumerate(described.get(kind, ()))
        parts[kind] = {
            about["name"]: column(group[f"{kind}_{number}"].to_numpy(), about["levels"])
            for number, about in listed
        }
    return Placings(**parts) if "places" in parts else Games(**parts)


def _without_folders(header: Any, files: tuple[str, ...]) -> Any:
    """People send these files round, and a path says more than they mean to."""
    if isinstance(header, str):
        for file in sorted(files, key=len, reverse=True):
            header = header.replace(file, PureWindowsPath(file).name)
        return header
    return [_without_folders(text, files) for text in header]


def save(fit: Fit, path: PathLike) -> None:
    tree, files = trees.stripped(fit.idata), fit.games.files
    tree["games"], games = _games_group(fit.games)
    header = {name: getattr(fit, name) for name in _PLAIN} | {
        "format_version": VERSION,
        "notes": _without_folders(fit.notes, files),
        "warnings": _without_folders(fit.warnings, files),
        "failures": fit.failures,
        "specification": to_json(fit.specification),
        "diagnostics": fit.diagnostics and vars(fit.diagnostics),
        "games": games
        | {name: _without_folders(games[name], files) for name in ("files", "notes", "warnings")},
    }
    write_tree(tree, KIND, header, path)


def from_saved(tree: xr.DataTree, header: dict[str, Any]) -> Fit:
    read = from_json if header["format_version"] >= 3 else upgraded
    design = Design(_log_from(tree["games"], header["games"]), read(header["specification"]))
    idata = tree.drop_nodes("games")
    idata.attrs = {}
    return Fit(
        games=design.log,
        specification=design.specification,
        idata=trees.completed(trees.in_design_order(idata, design), design),
        diagnostics=header["diagnostics"] and Diagnostics(**header["diagnostics"]),
        **{name: header[name] for name in _PLAIN},
        failures=tuple(header.get("failures", ())),
        notes=tuple(header["notes"]),
        warnings=tuple(header["warnings"]),
    )
