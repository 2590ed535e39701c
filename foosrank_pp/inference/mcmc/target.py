"""A PyMC log density, compiled for the samplers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pymc.initial_point import make_initial_point_expression
from pymc.pytensorf import rewrite_pregrad
from pytensor.gradient import NullTypeGradError
from pytensor.graph.replace import graph_replace

from foosrank_pp.inference.density.lowering import UnservedError, lowered
from foosrank_pp.inference.density.program import Program
from foosrank_pp.inference.mcmc.trajectories import Stretch
from foosrank_pp.model.kernels import interpreted
from foosrank_pp.model.symbols import Symbolic
from foosrank_pp.support.arrays import Floats


def require_continuous(model: Any) -> None:
    if discrete := [variable.name for variable in model.discrete_value_vars]:
        raise UnservedError(f"{discrete[0]!r} is discrete")


def double_precision() -> AbstractContextManager[Any]:
    """Declare and compile within this: under a user's `floatX=float32`, energies would be mere rounding."""
    flags: AbstractContextManager[Any] = pytensor.config.change_flags(floatX="float64")
    return flags


@dataclass(frozen=True, eq=False)
class Target:
    """A compiled posterior over one flat, unconstrained position."""

    size: int
    program: Program
    """From a position to the log density, its gradient and the model's named variables."""
    start: Callable[[np.random.Generator], Floats]
    shapes: Mapping[str, tuple[int, ...]]
    dims: Mapping[str, Sequence[str]]
    coords: Mapping[str, Any]
    stretch: Stretch | None = None
    """The map to the density's own position, from one in which the posterior is near a standard normal."""

    def logp_and_gradient(self, at: Floats) -> tuple[float, Floats]:
        logp, gradient, *_ = self.program(self.stretch.position(at) if self.stretch else at)
        return float(logp[0]), self.stretch.pulled_back(gradient) if self.stretch else gradient.copy()

    def latest_variables(self) -> dict[str, Floats]:
        """At the position that this thread evaluated last."""
        found = zip(self.shapes.items(), self.program.outputs[2:], strict=True)
        return {name: values.reshape(shape).copy() for (name, shape), values in found}

    def variables(self, at: Floats) -> dict[str, Floats]:
        self.logp_and_gradient(at)
        return self.latest_variables()


def compile_posterior(
    model: Any,
    position: Symbolic,
    logp: Symbolic,
    variables: Mapping[str, Symbolic],
    start: Callable[[np.random.Generator], Floats],
    stabilise: bool = False,
) -> Callable[[], Target]:
    """Compile `logp` and the named `variables` of `model`, all of them functions of `position`.

    The result makes a target of the model's current data, and may be called again after changing them.
    `stabilise` is for a user's graph, which may count on PyTensor to rewrite log(1 + x) and the like.
    """
    try:
        with double_precision():
            logp = rewrite_pregrad(logp) if stabilise else logp
            outputs = [logp, pt.grad(logp, position), *variables.values()]
    except (NotImplementedError, NullTypeGradError) as error:
        raise UnservedError(f"it has no gradient ({type(error).__name__})") from error
    dims = {name: _dims(model, name, variable.ndim) for name, variable in variables.items()}
    coords = {
        dim: labels for used in dims.values() for dim in used if (labels := model.coords.get(dim)) is not None
    }

    def target() -> Target:
        size = len(start(np.random.default_rng(0)))
        program, shapes = lowered(position, size, outputs)
        return Target(size, program, start, dict(zip(variables, shapes[2:], strict=True)), dims, coords)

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
    return dict(zip((value.name for value in model.value_vars), interpreted([], points)(), strict=True))


def plain_target(model: Any) -> Target:
    """Any continuous PyMC model, in the coordinates in which it is declared."""
    require_continuous(model)
    first = initial_values(model)
    position = pt.dvector("position")
    pieces, offset = {}, 0
    for value in model.value_vars:
        shape = first[value.name].shape
        piece = position[offset : (offset := offset + first[value.name].size)].reshape(shape)
        pieces[value] = pt.specify_shape(piece, value.type.shape)
    centre = np.concatenate([first[value.name].ravel() for value in model.value_vars])
    variables = named_variables(model)
    logp, *values = graph_replace([model.logp(), *variables.values()], pieces)
    return compile_posterior(
        model,
        position,
        logp,
        dict(zip(variables, values, strict=True)),
        lambda rng: centre + rng.uniform(-1, 1, len(centre)),
        stabilise=True,
    )()
