"""A posterior of competence with the moves that it rests on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from foosrank_pp.chess.coaching.review import Review
from foosrank_pp.chess.human.constants import Constants
from foosrank_pp.chess.human.scale import EloScale
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import Choices, HumanWeights, Likelihood, Walk
from foosrank_pp.chess.reference.grid import single_posterior
from foosrank_pp.chess.reference.hierarchy import hierarchical_posteriors
from foosrank_pp.chess.reference.likelihood import competence_at
from foosrank_pp.games.scale import INTERVAL
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics, diagnose
from foosrank_pp.inference.mcmc.options import Sampling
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


def _summary(draws: Floats, name: str) -> dict[str, Any]:
    lower, upper = np.quantile(draws, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2], axis=0)
    return {name: draws.mean(axis=0), "sd": draws.std(axis=0, ddof=1), "lower": lower, "upper": upper}


def _with_elo(table: pd.DataFrame, scale: EloScale) -> pd.DataFrame:
    return table.assign(**scale.columns(table["c"], table["sd"], lower=table["lower"], upper=table["upper"]))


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
    likelihood: Likelihood
    sampling: Sampling
    warnings: tuple[str, ...] = ()
    review: Review | None = None
    """What `coach` adds."""

    @property
    def hierarchical(self) -> bool:
        return "game_level" in self.idata["posterior"]

    @property
    def constants(self) -> Constants | None:
        """Those of the human likelihood, which put c on the Elo scale."""
        return self.choices.human().constants if self.likelihood == Likelihood.human else None

    @property
    def scale(self) -> EloScale | None:
        return self.choices.human().scale if self.constants else None

    @property
    def learned(self) -> list[str]:
        return [name for name in ("spread", "drift") if name in self.idata["posterior"]]

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.idata, ["c", *self.learned])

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
        if scale := self.scale:
            table = _with_elo(table, scale)
            table["past_ceiling"] = table["beyond"] == scale.above
        return table if self.choices.ordered else table.sort_values("c", ascending=False, ignore_index=True)

    @cached_property
    def papers_c(self) -> pd.DataFrame:
        """group, gaussian_c, gaussian_sd: the papers' competence from the same moves, on a grid."""
        choices, likelihood = self.choices, Likelihood.gaussian
        if self.hierarchical:
            levels = hierarchical_posteriors(choices, likelihood)[0]
        else:
            levels = [single_posterior(choices, group, likelihood) for group in range(len(choices.groups))]
        cs = [replace(level, nodes=competence_at(level.nodes, likelihood)) for level in levels]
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
        table = pd.DataFrame(
            {"game": self.choices.performances, "group": groups, **_summary(c, "c"), "moves": moves}
        )
        return _with_elo(table, self.scale) if self.scale else table

    def _draws_of(self, group: str) -> Floats:
        if group not in (names := self.choices.groups):
            raise InputError(f'There is no group "{group}". The groups are {listing(names, len(names))}.')
        return self.draws()[:, names.index(group)]

    def beyond(self, group: str) -> str:
        """Words such as "above 2450" for a group that is past an end of the Elo scale; otherwise empty."""
        return self.scale.beyond(self.scale.elo(self._draws_of(group).mean())) if self.scale else ""

    def difference_draws(self, first: str, second: str) -> Floats:
        return self._draws_of(first) - self._draws_of(second)

    def difference(self, first: str, second: str) -> Difference:
        draws, ends = self.difference_draws(first, second), (self.beyond(first), self.beyond(second))
        summary = _summary(draws, "mean") | {"p_first_higher": np.mean(draws > 0)}
        if self.scale and any(ends):
            held = _summary(
                self.scale.held(self._draws_of(first)) - self.scale.held(self._draws_of(second)), "mean"
            )
            bound = "lower" if summary["mean"] > 0 else "upper"
            known = (
                {bound: held[bound], "p_first_higher": summary["p_first_higher"]}
                if ends[0] != ends[1]
                else {}
            )
            summary = dict.fromkeys(summary, np.nan) | known
        return Difference(first, second, **{key: float(value) for key, value in summary.items()})

    def save(self, path: PathLike) -> None:
        tree = self.idata.copy()
        arrays = {name: (dimension, getattr(self.choices, name)) for name, dimension in _STORED.items()}
        if self.constants:
            arrays |= {name: ("option", getattr(self.choices.human(), name)) for name in ("base", "slope")}
        tree["constant_data"] = xr.Dataset(arrays, coords={"game": list(self.choices.performances)})
        tag_scale = self.constants and self.choices.human().tag_scale
        header = {
            "format_version": FORMAT_VERSION,
            "likelihood": self.likelihood,
            "judge": asdict(self.choices.judge),
            "ordered": self.choices.ordered,
            "sampling": asdict(self.sampling),
            "warnings": self.warnings,
            "skip_opening": self.choices.skip_opening,
            "constants": self.constants and asdict(self.constants),
            "tag_scale": tag_scale and asdict(tag_scale),
            "walk": self.choices.walk and asdict(self.choices.walk),
            "review": self.review and self.review.to_fields(),
        }
        write_tree(tree, "chess", header, path)

    @classmethod
    def from_saved(cls, tree: xr.DataTree, header: Mapping[str, Any]) -> Self:
        """From what `read_tree` returns."""
        stored, weights = tree["constant_data"], None
        constants, walk, review = (header.get(name) for name in ("constants", "walk", "review"))
        if constants:
            base, slope = stored["base"].to_numpy(), stored["slope"].to_numpy()
            tag_scale = EloScale(**header["tag_scale"]) if header.get("tag_scale") else None
            weights = HumanWeights(base, slope, Constants.from_fields(constants), tag_scale)
        choices = Choices(
            **{name: stored[name].to_numpy() for name in _STORED},
            performances=tuple(map(str, stored["game"].to_numpy())),
            groups=tuple(map(str, tree["posterior"]["group"].to_numpy())),
            judge=Judge(**header["judge"]),
            ordered=header["ordered"],
            skip_opening=header.get("skip_opening"),
            human_weights=weights,
            walk=Walk(tuple(walk["gaps"]), walk["drift"]) if walk else None,
        )
        settings = Likelihood(header["likelihood"]), Sampling(**header["sampling"])
        return cls(
            tree,
            choices,
            *settings,
            tuple(header["warnings"]),
            Review.from_fields(review, weights.scale) if review and weights else None,
        )
