"""A posterior over the whole history."""

import html
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.games.wording import worded
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics
from foosrank_pp.results import tables, trees
from foosrank_pp.results.leaderboard import TAILS, anchor_weights, board, on_scale, summarise
from foosrank_pp.results.posterior import Posterior
from foosrank_pp.results.questions import Date
from foosrank_pp.results.result import Result
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.files import PathLike

_HISTORY_DRAWS = 1000
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Fit(Result):
    """What `foosrank_pp.fit` and `foosrank_pp.load` return."""

    idata: xr.DataTree
    """An ArviZ tree. `posterior` has `rating` and `relative` by player, each learned parameter, and `skill`
    at every node. A large fit has fewer draws of the whole history, and keeps them in a group `paths`."""
    engine: str
    seed: int
    diagnostics: Diagnostics | None
    """None for the Laplace engine, which has no chains."""
    cpu_seconds: dict[str, float]
    sampler_settings: dict[str, Any]

    def __repr__(self) -> str:
        return f"<Fit of {self.model} by {self.engine}: {self.games!r}>"

    def __str__(self) -> str:
        return f"{self!r}\n\n{self.formula}"

    def _repr_html_(self) -> str:
        leaders = self.leaderboard().head(10)[["rank", "player", "rating", "low", "high", "games"]]
        frames = (
            self.parameters().to_html(float_format="{:.3g}".format),
            leaders.to_html(index=False, float_format="{:.5g}".format),
        )
        return f"<pre>{html.escape(str(self))}</pre>" + "".join(frames)

    @cached_property
    def beliefs(self) -> Posterior:
        return Posterior(games=self.games, specification=self.specification, idata=self.idata)

    def draws(self, name: str) -> Floats:
        """A posterior variable, with its chains joined along the first axis."""
        return self.beliefs.draws(name)

    @property
    def model(self) -> str:
        return self.specification.model

    @property
    def formula(self) -> str:
        """The fitted model in words and symbols, with its priors."""
        return worded(self.specification.formula(), self.games)

    @property
    def approximate(self) -> bool:
        return self.engine != "mcmc"

    def save(self, path: PathLike) -> None:
        from foosrank_pp.results.saving import save

        save(self, path)

    def build(self) -> Any:
        """The `pm.Model` that was fitted."""
        from foosrank_pp.model.building import declare

        if any(chain.term.variable not in self.idata["posterior"] for chain in self.beliefs.design.chains):
            warnings.warn(
                "This fit's idata holds few draws of the whole history, outside its posterior, so "
                "PyMC would draw "
                "replays from the prior. Give PyMC to_arviz() instead of idata.",
                stacklevel=2,
            )
        return declare(self.games, self.specification)

    def parameters(self) -> pd.DataFrame:
        """Each parameter's mean, sd, interval and meaning. A fixed one has an sd of 0."""
        scalars = (str(name) for name, array in self.idata["posterior"].data_vars.items() if array.ndim == 2)
        own = {name: self.draws(name) for name in scalars if name not in self.specification.parameters}
        table = tables.parameters(self.specification, self.beliefs.values(self.beliefs.day(None)) | own)
        return table.assign(meaning=[worded(meaning, self.games) for meaning in table["meaning"]])

    def terms(self) -> dict[str, pd.DataFrame]:
        """By term: each level's mean, sd and interval in the log's last period, and its player if it has
        one."""
        return tables.terms(self.beliefs.design, self.beliefs.values(self.beliefs.day(None)), self.draws)

    def leaderboard(
        self, *, min_games: int = 0, hide_idle: bool = False, as_of: Date | None = None
    ) -> pd.DataFrame:
        """One row per player, best first. `as_of` gives the board on another date, with hindsight."""
        log, day, draws = self.games, self.beliefs.day(as_of), self.draws("rating")
        if as_of is not None:
            log = log.select(log.days <= day)
            batches = (
                self.beliefs.skills(log.players[first : first + 500], day)
                for first in range(0, len(log.players), 500)
            )
            means, variances = zip(*((mean, np.diag(noise)) for mean, noise in batches), strict=True)
            draws = np.hstack(means)
            noise = np.random.default_rng(0).standard_normal(draws.shape)
            draws = draws + np.sqrt(np.concatenate(variances)) * (noise - noise.mean(axis=0))
        summary = summarise(draws, anchor_weights(log, self.specification.anchor), self._is_pinned)
        return board(log, day, on_scale(summary, self.specification), draws, min_games, hide_idle)

    def history(self, *players: str) -> pd.DataFrame:
        """Each player's skill in every period that they played, and in the last, judged with hindsight.

        The band from `low` to `high` leaves out the uncertainty of the league's level at the time. With an
        anchor, everything is measured from where the anchor stands in the last period.
        """
        line, whole = self.beliefs.design.skill, self.beliefs.whole["skill"]
        thinned, anchor = (
            slice(None, None, max(1, len(whole) // _HISTORY_DRAWS)),
            anchor_weights(self.games, self.specification.anchor),
        )
        origin = ((whole[:, line.current] - NEWCOMER_RATING) @ anchor)[:, None]
        days, period = np.unique(line.day, return_inverse=True)
        index, later = np.arange(len(line)), ~line.is_first
        # Each node replaces its player's previous one in the league's total.
        entries = (np.concatenate([period, period[later]]), np.concatenate([index, line.previous[later]]))
        change = sparse.csr_array((np.repeat([1.0, -1.0], [len(line), int(later.sum())]), entries))
        level = np.array([change @ path for path in whole[thinned]]).cumsum(axis=1)
        level /= np.bincount(period[line.is_first], minlength=len(days)).cumsum()
        level = (level - level.mean(axis=0)) * (not anchor.any())
        nodes, parts = self.beliefs.nodes_of(players), []
        for chunk in np.array_split(nodes, 1 + len(nodes) * len(whole) // _CELLS_AT_ONCE):
            skill = whole[:, chunk] - origin
            parts.append(
                [
                    skill.mean(axis=0),
                    skill.std(axis=0),
                    *np.quantile(skill[thinned] - level[:, period[chunk]], TAILS, axis=0),
                ]
            )
        columns = dict(zip(("rating", "sd", "low", "high"), np.concatenate(parts, axis=1), strict=True))
        dates = (
            line.day[nodes]
            if self.specification.skill_period
            else np.full(len(nodes), self.beliefs.day(None))
        )
        return self.beliefs.history_frame(line.key[nodes], dates, columns)

    def skill(self) -> xr.DataArray:
        """Draws of the whole history, to select as in `.sel(player="Arlo")` and then by `date`."""
        group = self.idata["posterior" if "skill" in self.idata["posterior"] else "paths"]
        values = (
            group["skill"]
            .reset_coords(drop=True)
            .assign_coords(trees.node_labels(self.beliefs.design, "player", "date"))
        )
        return values.set_index(node=["player", "date"]).sortby("node")

    def strengths(self, most: int | None = None) -> Iterator[tuple[Floats, dict[str, float]]]:
        """Draw by draw: each game's difference (or each entrant's strength), and the parameters."""
        for draw in self.beliefs.replayed(most):
            yield draw.difference, draw.values

    def log_likelihood(self, most: int | None = None) -> xr.DataArray:
        """Each game's log probability under each draw, or under at most `most` evenly spaced draws."""
        logs = [
            self.beliefs.likelihood.pointwise(draw.rows, draw.values, measured=False)
            for draw in self.beliefs.replayed(most)
        ]
        return trees.by_chain(np.array(logs), self.beliefs.chains(len(logs)), "game").rename("outcome")

    def to_arviz(self, *groups: str, draws: int | None = 1000) -> xr.DataTree:
        """A tree in which at most `draws` draws are whole, with any of the further groups "log_likelihood",
        "log_prior", "posterior_predictive", "prior" and "prior_predictive". Naming none gives them all."""
        from foosrank_pp.results.arviz_groups import whole_tree

        return whole_tree(self.beliefs, groups, draws, self.seed)
