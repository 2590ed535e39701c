"""A PyMC log density, compiled for the samplers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pymc.initial_point import make_initial_point_expression
from pytensor.graph.replace import graph_replace

from foosrank_pp.inference.mcmc.compiling import Density, compile_density, require_continuous
from foosrank_pp.inference.mcmc.compiling import evaluate as evaluate
from foosrank_pp.inference.mcmc.trajectories import Stretch, stretch_position, unstretch_gradient
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats

_NO_RECORD = np.empty(0)


@dataclass(frozen=True, eq=False)
class Target:
    """A compiled posterior over one flat, unconstrained position."""

    size: int
    density: Density
    start: Callable[[np.random.Generator], Floats]
    record_size: int
    """A record holds all the model's named variables at one position, as a flat vector."""
    places: Mapping[str, tuple[slice, tuple[int, ...]]]
    """Each variable's place in a record, and its shape."""
    dims: Mapping[str, Sequence[str]]
    coords: Mapping[str, Any]
    stretch: Stretch | None = None
    """The map to the density's own position, from one in which the posterior is near a standard normal."""

    def logp_and_gradient(self, at: Floats, record: Floats = _NO_RECORD) -> tuple[float, Floats]:
        at, gradient = np.array(at, float), np.empty(self.size)
        if at.shape != gradient.shape:
            raise ValueError(f"A position has {self.size} entries, not {at.shape}.")
        position = stretch_position(at, *self.stretch) if self.stretch else at
        logp, _ = self.density.function(position, gradient, record, self.density.table)
        if self.stretch:
            unstretch_gradient(gradient, *self.stretch[1:])
        return logp, gradient

    def record(self, at: Floats) -> Floats:
        self.logp_and_gradient(at, record := np.empty(self.record_size))
        return record

    def variables(self, at: Floats) -> dict[str, Floats]:
        """The model's named variables at a position."""
        record = self.record(at)
        return {name: record[place].reshape(shape) for name, (place, shape) in self.places.items()}


def compile_posterior(
    model: Any,
    position: Symbolic,
    logp: Symbolic,
    variables: Mapping[str, Symbolic],
    start: Callable[[np.random.Generator], Floats],
) -> Callable[[], Target]:
    """Compile `logp` and the named `variables` of `model`, all of them functions of `position`.

    The result makes a target of the model's current data, and may be called again after changing them.
    """
    bind = compile_density(position, logp, list(variables.values()))
    dims = {name: _dims(model, name, variable.ndim) for name, variable in variables.items()}
    coords = {
        dim: labels for used in dims.values() for dim in used if (labels := model.coords.get(dim)) is not None
    }

    def target() -> Target:
        density, somewhere = bind(), np.array(start(np.random.default_rng(0)), float)
        gradient = np.empty_like(somewhere)
        record = np.empty(density.function(somewhere, gradient, _NO_RECORD, density.table)[1])
        density.function(somewhere, gradient, record, density.table)
        places, end = {}, 0
        for name, variable in variables.items():
            first = end + variable.ndim
            shape = tuple(map(int, record[end:first]))
            places[name] = slice(first, end := first + prod(shape)), shape
        return Target(len(somewhere), density, start, len(record), places, dims, coords)

    return target


def _dims(model: Any, name: str, rank: int) -> tuple[str, ...]:
    given = model.named_vars_to_dims.get(name) or (None,) * rank
    return tuple(dim or f"{name}_dim_{axis}" for axis, dim in enumerate(given))


def named_variables(model: Any) -> dict[str, Symbolic]:
    """The model's free variables and deterministics, as functions of its value variables."""
    wanted = [*model.free_RVs, *model.deterministics]
    return dict(zip((v.name for v in wanted), model.replace_rvs_by_values(wanted), strict=True))


def initial_values(model: Any) -> dict[str, Floats]:
    """Where PyMC would start each value variable."""
    points = make_initial_point_expression(
        free_rvs=model.free_RVs,
        rvs_to_transforms=model.rvs_to_transforms,
        initval_strategies=model.rvs_to_initial_values,
        return_transformed=True,
    )
    return dict(zip((value.name for value in model.value_vars), evaluate(points), strict=True))


def plain_target(model: Any) -> Target:
    """Any continuous PyMC model, in the coordinates in which it is declared."""
    require_continuous(model)
    first = initial_values(model)
    position = pt.dvector("position")
    pieces, offset = {}, 0
    for value in model.value_vars:
        shape = first[value.name].shape
        ends = pytensor.shared(np.array([offset, offset := offset + first[value.name].size]))
        piece = position[ends[0] : ends[1]].reshape(pytensor.shared(np.array(shape, int)), ndim=len(shape))
        pieces[value] = pt.specify_shape(piece, value.type.shape) if shape else position[ends[0]]
    centre = np.concatenate([first[value.name].ravel() for value in model.value_vars])
    variables = named_variables(model)
    logp, *values = graph_replace([model.logp(), *variables.values()], pieces)
    return compile_posterior(
        model,
        position,
        logp,
        dict(zip(variables, values, strict=True)),
        lambda rng: centre + rng.uniform(-1, 1, len(centre)),
    )()
