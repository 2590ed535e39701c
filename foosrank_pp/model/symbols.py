"""What a declaration writes with. PyMC is imported only once something is declared."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.timeline import Steps

type Symbolic = Any
"""A PyTensor variable."""


@dataclass(frozen=True)
class _OnFirstUse:
    module: str

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(import_module(self.module), name)


pm, pt = map(_OnFirstUse, ("pymc", "pytensor.tensor"))
chains, kernels = map(_OnFirstUse, ("foosrank_pp.model.chains", "foosrank_pp.model.kernels"))


def data(name: str, values: Any, *dims: str) -> Symbolic:
    """The current model's data of this name, made on first use. Compiled code then serves any log."""
    model = pm.modelcontext(None)
    return model[name] if name in model else pm.Data(name, values, dims=dims)


def row_dim(log: Log) -> str:
    return "game" if isinstance(log, Games) else "entrant"


@dataclass(frozen=True)
class Nodes:
    """`Steps` as the model's data. The players' have no prefix."""

    steps: Steps
    prefix: str = ""

    @property
    def dim(self) -> str:
        return f"{self.prefix}node"

    def data(self, name: str, values: Any) -> Symbolic:
        return data(self.prefix + name, values, self.dim)

    @property
    def is_first(self) -> Symbolic:
        return self.data("debut", self.steps.is_first.astype(float))

    @property
    def gap(self) -> Symbolic:
        return self.data("days_away", self.steps.gap)

    @property
    def breaks(self) -> Symbolic:
        return self.data("season_breaks", self.steps.breaks)

    @property
    def games_before(self) -> Symbolic:
        return self.data("games_before", self.steps.games_before)


def sparse_product(
    weights: Symbolic, rows: Symbolic, columns: Symbolic, values: Symbolic, size: Symbolic
) -> Symbolic:
    """A matrix with `size` rows, given by its entries, times `values`."""
    return pt.zeros((size,))[rows].inc(weights * values[columns])
