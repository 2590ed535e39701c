"""A user's PyMC that has no twin: an `OwnTerm`, and further variables and observations."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from pytensor.graph.replace import graph_replace

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.model.kernels import interpreted
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError


def frame_for(term: OwnTerm, log: Log) -> pd.DataFrame:
    """What was known before each game, with a row for each game or entrant."""
    frame = log.to_frame().drop(columns=["score_a", "score_b", "place"], errors="ignore")
    for name in (given.partition("=")[0].strip() for given in term.columns):
        if name in log.game_columns:
            frame[name] = np.repeat(
                log.game_columns[name], 1 if isinstance(log, Games) else np.diff(log.game_starts)
            )
        elif isinstance(log, Games):
            frame[f"{name}_a"], frame[f"{name}_b"] = log.side_columns[name][::2], log.side_columns[name][1::2]
        else:
            frame[name] = log.side_columns[name]
    return frame


def _points(term: OwnTerm, frame: pd.DataFrame) -> Symbolic:
    if term.declare is None:
        raise InputError(
            f"This needs your own term {term.name!r}, and code is never saved. Give it again, as in "
            "load(path, own_terms=[...])."
        )
    made = term.declare(frame)
    points = None if made is None else pt.as_tensor(made.to_numpy() if isinstance(made, pd.Series) else made)
    if points is None or points.ndim > 1 or points.type.shape not in ((), (None,), (1,), (len(frame),)):
        raise InputError(
            f"Your term {term.name!r} must return one number of points for each of its {len(frame):,} rows."
        )
    return points + pt.zeros(len(frame))


def declare(term: OwnTerm, log: Log) -> Symbolic:
    return _points(term, frame_for(term, log))


def extend(specification: Specification, model: Any) -> None:
    if specification.extend is not None:
        specification.extend(model)
    elif specification.extended:
        raise InputError(
            "This needs the function that extended the model. Give it again, as in load(path, extend=...)."
        )


def evaluate(terms: Sequence[OwnTerm], log: Log, fixtures: Log | None, draws: Mapping[str, Floats]) -> Floats:
    """The points that the terms add to each fixture (columns), or to each row of the log, under each draw.

    The fixtures follow the log in one frame, so a term that centres a column, numbers its values or counts
    days since the last game treats them as it treated the log.
    """
    frames = [[frame_for(term, part) for part in (log, fixtures) if part is not None] for term in terms]
    with pm.Model() as model:
        points = sum(
            _points(term, pd.concat(parts, ignore_index=True))
            for term, parts in zip(terms, frames, strict=True)
        )
    variables = model.free_RVs
    for variable in variables:
        if (
            variable.name not in draws
            or tuple(variable.shape.eval(mode=Mode("py", None))) != draws[variable.name].shape[1:]
        ):
            raise InputError(
                f"Your term now declares {variable.name!r}, which was not fitted in that shape. Give the "
                "term that was fitted, and fixtures with no values that are new to it."
            )
    inputs = [variable.type() for variable in variables]
    given = {
        variable: variable.type.filter_variable(model.rvs_to_values[variable])
        for variable in model.observed_RVs
    }
    given |= dict(zip(variables, inputs, strict=True))
    wanted = graph_replace(pt.as_tensor(points)[-len(frames[0][-1]) :], given, strict=False)
    at = interpreted(inputs, [wanted])
    found = np.array(
        [
            at(*(draws[v.name][draw].astype(v.dtype) for v in variables))[0]
            for draw in range(len(draws["rating"]))
        ]
    )
    if not np.isfinite(found).all():
        raise InputError("Your own term gives no number for some rows. Fill in the blanks in its columns.")
    return found
