"""The figures by which a set of chains is judged."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from foosrank_pp.inference.mcmc.mixing import halves, mixing
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats, Integers

if TYPE_CHECKING:
    import xarray as xr

MAX_RHAT = 1.01
MIN_ESS = 400
MAX_SHARE_AT_MAX_DEPTH = 0.05
MIN_BFMI = 0.3
_SUSPECTS, _AT_ONCE = 40, 32
# Among more, the league's mean is so steady that ratings measured from it mix as the ratings do.
_FEW_PLAYERS = 500


@dataclass(frozen=True)
class Diagnostics:
    max_rhat: float
    min_ess_bulk: float
    min_ess_tail: float
    divergences: int
    share_at_max_depth: float
    min_bfmi: float
    """The lowest chain's energy fraction: how well fresh momentum explores the energy levels."""
    slowest: str
    """The quantity with the fewest effective draws."""

    @property
    def mixed(self) -> bool:
        return self.max_rhat <= MAX_RHAT and min(self.min_ess_bulk, self.min_ess_tail) >= MIN_ESS

    @property
    def shortfall(self) -> float:
        """About how many times as long the chains must be to mix. R-hat's excess falls as 1 / draws."""
        return max((self.max_rhat - 1) / (MAX_RHAT - 1), MIN_ESS / min(self.min_ess_bulk, self.min_ess_tail))

    @property
    def smooth(self) -> bool:
        return (
            self.divergences == 0
            and self.share_at_max_depth <= MAX_SHARE_AT_MAX_DEPTH
            and self.min_bfmi >= MIN_BFMI
        )

    @property
    def ok(self) -> bool:
        return self.mixed and self.smooth


def monitored(names: Iterable[str], specification: Specification) -> list[str]:
    """Every variable that is shown, and any of a user's own: all but whole histories and the parts of
    skill."""
    parts = {term.current for term in specification.terms_of(Latent, "skill")[1:]}
    whole = {term.variable for term in specification.terms_of(Latent)}
    raw = {f"{name}_raw" for name in specification.vectors}
    return [name for name in names if name not in {*parts, *whole, "relative", *raw}]


def _columns(tree: "xr.DataTree", names: Iterable[str]) -> tuple[Floats, list[str]]:
    """Every element of the named variables, as (element, chain, draw), and what each is called."""
    columns, labels = [], []
    for name in names:
        variable = tree["posterior"].to_dataset()[name]
        columns.append(variable.to_numpy().reshape(*variable.shape[:2], -1).transpose(2, 0, 1))
        levels = product(*(variable[dim].to_numpy() for dim in variable.dims[2:]))
        labels += [f"{name} of {', '.join(map(str, level))}" if level else name for level in levels]
        if name == "rating" and len(columns[-1]) <= _FEW_PLAYERS:
            columns.append(columns[-1] - columns[-1].mean(axis=0))
            labels += [f"relative {label}" for label in labels[-len(columns[-1]) :]]
    draws = np.concatenate(columns)
    # A user's variable may be a constant. Anything else that never moves is stuck, and fails.
    moves = np.ptp(draws, axis=(1, 2)) != 0
    kept = np.flatnonzero(moves | ~moves.any())
    return draws[kept], [labels[element] for element in kept]


def _suspects(draws: Floats) -> Integers:
    """The elements whose half-chains disagree most, in their means or in their distances from the mean."""
    split = halves(draws)
    found = []
    for values in (split, np.abs(split - split.mean(axis=(1, 2), keepdims=True))):
        disagreement = values.mean(axis=2).var(axis=1) / values.var(axis=2).mean(axis=1)
        found.append(np.argsort(-disagreement)[:_SUSPECTS])
    return np.unique(found)


def diagnose(tree: "xr.DataTree", names: Iterable[str], *, screening: bool = False) -> Diagnostics:
    """Diagnostics over every element of the named variables.

    `screening` looks only at the likeliest to fail: a quick way to learn that chains are still too short.
    """
    draws, labels = _columns(tree, names)
    chosen = _suspects(draws) if screening else np.arange(len(draws))
    batches = np.array_split(chosen, -(-len(chosen) // _AT_ONCE))
    rhat, bulk, tail = np.hstack([mixing(draws[batch].astype(float)) for batch in batches])
    statistics, energy = tree["sample_stats"], tree["sample_stats"]["energy"].to_numpy()
    return Diagnostics(
        max_rhat=float(rhat.max()),
        min_ess_bulk=float(bulk.min()),
        min_ess_tail=float(tail.min()),
        divergences=int(statistics["diverging"].sum()),
        share_at_max_depth=float(statistics["reached_max_treedepth"].mean()),
        min_bfmi=float(np.min(np.mean(np.diff(energy) ** 2, axis=1) / energy.var(axis=1, ddof=1))),
        slowest=labels[chosen[np.argmin(bulk)]],
    )
