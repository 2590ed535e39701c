"""A posterior of competence with the moves that it rests on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, get_type_hints

import msgspec
import numpy as np
import pandas as pd
import xarray as xr

from foosrank_pp.chess.coaching.review import Review
from foosrank_pp.chess.human.constants import PoolConstants
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import Choices, HumanWeights, MoveLikelihood
from foosrank_pp.chess.reference.grid import GridPosterior, competence_at
from foosrank_pp.chess.reference.hierarchy import grid_posteriors
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics, diagnose
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.storage import write_tree
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError, listing
from foosrank_pp.support.files import PathLike

FORMAT_VERSION = 2
"""Version 1 had no scale but that of its constants."""

_STORED = {
    "values": "option",
    "starts": "boundary",
    "played": "position",
    "performance_of_position": "position",
    "group_of_performance": "game",
    "game_of_performance": "game",
}
_DESCRIBED = ("likelihood", "judge", "ordered", "warnings", "skip_opening", "walk")
"""The fields of the choices that are saved as arrays, with their dimensions; and those in the header."""


def _summary(draws: Floats, name: str) -> dict[str, Any]:
    lower, upper = np.quantile(draws, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2], axis=0)
    return {name: draws.mean(axis=0), "sd": draws.std(axis=0, ddof=1), "lower": lower, "upper": upper}


@dataclass(frozen=True)
class Difference:
    """The posterior of c of `first` less c of `second`.

    Where a group is past an end of the Elo scale, only a bound is known, or nothing: the rest is NaN.
    """

    first: str
    second: str
    mean: float
    sd: float
    lower: float
    upper: float
    p_first_higher: float


@dataclass(frozen=True, eq=False)
class CompetenceFit:
    idata: xr.DataTree
    """`c` and `level` by group; in the hierarchy also `game_level`; `spread` and `drift` where learned."""
    choices: Choices
    sampling: Sampling
    review: Review | None = None
    """What `coach` adds."""

    @property
    def hierarchical(self) -> bool:
        return "game_level" in self.idata["posterior"]

    @property
    def likelihood(self) -> MoveLikelihood:
        return self.choices.likelihood

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.choices.warnings

    @property
    def scale(self) -> PoolScale | None:
        """Under the human likelihood, what shows c as an Elo."""
        return self.choices.basis.scale

    @property
    def learned(self) -> list[str]:
        return [name for name in ("spread", "drift") if name in self.idata["posterior"]]

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.idata, ["c", *self.learned])

    @property
    def failures(self) -> list[str]:
        return [check.message for check in convergence_checks(self.diagnostics) if not check.ok]

    def draws(self, name: str = "c") -> Floats:
        """A variable with its chains joined along the first axis."""
        values = self.idata["posterior"][name].to_numpy()
        return values.reshape(-1, *values.shape[2:])

    def groups(self) -> pd.DataFrame:
        """group, c, sd, lower, upper, games, moves.

        The human likelihood adds elo, elo_sd, elo_lower and elo_upper. Past an end of the scale they are NaN,
        and `beyond` has words such as "above 2450".
        """
        counts = self.choices.counts()
        table = counts[["group"]].assign(**_summary(self.draws(), "c")).join(counts[["games", "moves"]])
        if self.scale:
            table = self._with_elo(table)
            table["past_ceiling"] = table["beyond"] == self.scale.above
        return table if self.choices.ordered else table.sort_values("c", ascending=False, ignore_index=True)

    @cached_property
    def papers_c(self) -> pd.DataFrame:
        """group, gaussian_c, gaussian_sd: the papers' competence from the same moves, on a grid."""
        choices = replace(self.choices, likelihood=MoveLikelihood.gaussian)
        levels, _ = grid_posteriors(choices, self.hierarchical)
        cs = [GridPosterior(competence_at(nodes, choices.likelihood), masses) for nodes, masses in levels]
        return pd.DataFrame(
            {"group": choices.groups, "gaussian_c": [c.mean for c in cs], "gaussian_sd": [c.sd for c in cs]}
        )

    def games(self) -> pd.DataFrame:
        """game, group, c, sd, lower, upper, moves: a row for each side of each game."""
        if not self.hierarchical:
            raise InputError("A fit with a single c has no c for each game. Fit the hierarchy instead.")
        c = competence_at(self.draws("game_level").astype(float), self.likelihood)
        groups = np.array(self.choices.groups, object)[self.choices.group_of_performance]
        moves = np.bincount(self.choices.performance_of_position)
        table = pd.DataFrame({"game": self.choices.performances, "group": groups})
        return self._with_elo(table.assign(**_summary(c, "c"), moves=moves))

    def _with_elo(self, table: pd.DataFrame) -> pd.DataFrame:
        ends = {"lower": table["lower"], "upper": table["upper"]}
        return table.assign(**self.scale.columns(table["c"], table["sd"], **ends)) if self.scale else table

    def draws_of(self, group: str) -> Floats:
        if group not in (names := self.choices.groups):
            raise InputError(f'There is no group "{group}". The groups are {listing(names, len(names))}.')
        return self.draws()[:, names.index(group)]

    def beyond(self, group: str) -> str:
        """Words such as "above 2450" for a group that is past an end of the Elo scale; otherwise empty."""
        return self.scale.beyond(self.scale.elo(self.draws_of(group).mean())) if self.scale else ""

    def difference(self, first: str, second: str) -> Difference:
        one, other = self.draws_of(first), self.draws_of(second)
        summary = _summary(one - other, "mean") | {"p_first_higher": np.mean(one > other)}
        if self.scale and any(ends := (self.beyond(first), self.beyond(second))):
            bound = "lower" if summary["mean"] > 0 else "upper"
            summary[bound] = _summary(self.scale.held(one) - self.scale.held(other), "mean")[bound]
            known = (bound, "p_first_higher") if ends[0] != ends[1] else ()
            summary = {key: value if key in known else np.nan for key, value in summary.items()}
        return Difference(first, second, **{key: float(value) for key, value in summary.items()})

    def save(self, path: PathLike) -> None:
        tree, choices, weights = self.idata.copy(), self.choices, self.choices.human_weights
        arrays = {name: (dimension, getattr(choices, name)) for name, dimension in _STORED.items()}
        header = {name: getattr(choices, name) for name in _DESCRIBED}
        header |= {"format_version": FORMAT_VERSION, "sampling": self.sampling}
        if weights:
            arrays |= {"base": ("option", weights.base), "slope": ("option", weights.slope)}
            header |= {"constants": weights.constants, "tag_scale": weights.scale}
        if self.review:
            header["review"] = self.review.to_fields()
        tree["constant_data"] = xr.Dataset(arrays, coords={"game": list(choices.performances)})
        write_tree(tree, "chess", msgspec.to_builtins(header, enc_hook=np.generic.item), path)

    @classmethod
    def from_saved(cls, tree: xr.DataTree, header: Mapping[str, Any]) -> Self:
        """From a saved file's tree and header."""
        stored, kinds = tree["constant_data"], get_type_hints(Choices)
        weights = review = None
        if header.get("constants"):
            constants = msgspec.convert(header["constants"], PoolConstants)
            scale = PoolScale(**header["tag_scale"]) if header.get("tag_scale") else PoolScale.of(constants)
            weights = HumanWeights(stored["base"].to_numpy(), stored["slope"].to_numpy(), constants, scale)
            review = Review.from_fields(header["review"], scale) if header.get("review") else None
        fields = {name: msgspec.convert(header.get(name), kinds[name]) for name in _DESCRIBED}
        fields |= {name: stored[name].to_numpy() for name in _STORED}
        choices = Choices(
            **fields,
            performances=tuple(map(str, stored["game"].to_numpy())),
            groups=tuple(map(str, tree["posterior"]["group"].to_numpy())),
            human_weights=weights,
        )
        return cls(tree, choices, msgspec.convert(header["sampling"], Sampling), review)
