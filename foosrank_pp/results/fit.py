"""A posterior over the whole history, held as draws."""

import html
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import batched
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.games.timeline import Label, period_start
from foosrank_pp.games.wording import worded
from foosrank_pp.inference.mcmc.diagnostics import Diagnostics
from foosrank_pp.inference.predictors import Predictors, transition, weighted_sum
from foosrank_pp.model.design import Design
from foosrank_pp.model.outcomes.base import Ending, Outcome
from foosrank_pp.results import saving, tables
from foosrank_pp.results.beliefs import Belief, Wanted, as_columns
from foosrank_pp.results.leaderboard import TAILS, anchor_weights, board, summarise
from foosrank_pp.results.questions import Date
from foosrank_pp.results.result import Result
from foosrank_pp.results.storage import Group
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.files import PathLike

if TYPE_CHECKING:
    import xarray as xr

    from foosrank_pp.inference.likelihood import Likelihood

_HISTORY_DRAWS, _PLAYERS_AT_ONCE, _CELLS_AT_ONCE = 1000, 500, 4_000_000


class Draw(NamedTuple):
    """One draw of the whole history, as the games see it."""

    rows: Floats
    """As the reference's `Likelihood` takes them."""
    difference: Floats
    """With its sharpness; or each entrant's strength."""
    total: Floats | None
    values: dict[str, Any]

    def chances(self, outcome: Outcome, ending: Ending) -> Floats:
        """Rows of each game's chance of a win, a draw and a loss."""
        values = self.values | {"total": 0.0 if self.total is None else self.total}
        return outcome.results(self.difference, values, ending)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Fit(Result):
    """What `foosrank_pp.fit` and `foosrank_pp.load` return."""

    stored: dict[str, Group]
    """The groups of `idata` as plain arrays, so that a question need not wait for xarray."""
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
        return (
            f"<pre>{html.escape(str(self))}</pre>"
            + self.parameters().to_html(float_format="{:.3g}".format)
            + leaders.to_html(index=False, float_format="{:.5g}".format)
        )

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
        saving.save(self, path)

    def parameters(self) -> pd.DataFrame:
        """Each parameter's mean, sd, interval and meaning. A fixed one has an sd of 0."""
        known = self.specification.parameters
        own = {name: draws for name, draws in self._latest.items() if draws.ndim == 1 and name not in known}
        return tables.parameters(self.design, self.values(self.day()) | own)

    def terms(self) -> dict[str, pd.DataFrame]:
        """By term: each level's mean, sd and interval in the last period, and its player if it has one."""
        return tables.terms(self.design, self.values(self.day()), self.draws)

    def leaderboard(
        self, *, min_games: int = 0, hide_idle: bool = False, as_of: Date | None = None
    ) -> pd.DataFrame:
        """One row per player, best first. `as_of` gives the board on another date, with hindsight."""
        log, day, draws = self.games, self.day(as_of), self.draws("rating")
        if as_of is not None:
            log = log.select(log.days <= day)
            batches = (self.skills(names, day) for names in batched(log.players, _PLAYERS_AT_ONCE))
            means, variances = zip(*((mean, np.diag(noise)) for mean, noise in batches), strict=True)
            draws = np.hstack(means)
            noise = np.random.default_rng(0).standard_normal(draws.shape)
            draws = draws + np.sqrt(np.concatenate(variances)) * (noise - noise.mean(axis=0))
        figures = summarise(draws, anchor_weights(log, self.specification.anchor), self._is_pinned)
        return board(log, day, self.specification, figures, draws, min_games, hide_idle)

    def history(self, *players: str) -> pd.DataFrame:
        """Each player's skill in every period that they played, and in the last, judged with hindsight.

        The band from `low` to `high` leaves out the uncertainty of the league's level at the time. With an
        anchor, everything is measured from where the anchor stands in the last period.
        """
        line, whole = self.design.skill, self.whole["skill"]
        thinned = slice(None, None, max(1, len(whole) // _HISTORY_DRAWS))
        anchor = anchor_weights(self.games, self.specification.anchor)
        origin = ((whole[:, line.current] - NEWCOMER_RATING) @ anchor)[:, None]
        days, period = np.unique(line.day, return_inverse=True)
        index, later = np.arange(len(line)), ~line.is_first
        # Each node replaces its player's previous one in the league's total.
        entries = (np.concatenate([period, period[later]]), np.concatenate([index, line.previous[later]]))
        change = sparse.csr_array((np.repeat([1.0, -1.0], [len(line), int(later.sum())]), entries))
        level = np.array([change @ path for path in whole[thinned]]).cumsum(axis=1)
        level /= np.bincount(period[line.is_first], minlength=len(days)).cumsum()
        level = (level - level.mean(axis=0)) * (not anchor.any())
        nodes, parts = self._nodes_of(players), []
        for chunk in np.array_split(nodes, 1 + len(nodes) * len(whole) // _CELLS_AT_ONCE):
            skill = whole[:, chunk] - origin
            # Sorted rows are quicker to take quantiles of.
            band = np.quantile(np.sort((skill[thinned] - level[:, period[chunk]]).T), TAILS, axis=1)
            parts.append([skill.mean(axis=0), skill.std(axis=0), *band])
        dates = line.day[nodes] if self.specification.skill_period else np.full(len(nodes), self.day())
        return self._history_table(nodes, dates, np.concatenate(parts, axis=1))

    # For ArviZ and PyMC

    @cached_property
    def idata(self) -> "xr.DataTree":
        """An ArviZ tree. `posterior` has `rating` and `relative` by player, each learned parameter, and
        `skill` at every node. A large fit has fewer draws of the whole history, and keeps them in a group
        `paths`."""
        from foosrank_pp.results import trees

        return trees.labelled(self.stored, self.design)

    def build(self) -> Any:
        """The `pm.Model` that was fitted."""
        from foosrank_pp.model.building import declare

        if any(chain.term.variable not in self.idata["posterior"] for chain in self.design.chains):
            warnings.warn(
                "This fit's idata holds few draws of the whole history, outside its posterior, so PyMC would "
                "draw replays from the prior. Give PyMC to_arviz() instead of idata.",
                stacklevel=2,
            )
        return declare(self.games, self.specification)

    def skill(self) -> "xr.DataArray":
        """Draws of the whole history, to select as in `.sel(player="Arlo")` and then by `date`."""
        values = self.idata["posterior" if "skill" in self.idata["posterior"] else "paths"]["skill"]
        labels = {"player": values["node_name"].variable, "date": values["node_date"].variable}
        return values.reset_coords(drop=True).assign_coords(labels).set_index(node=[*labels]).sortby("node")

    def to_arviz(self, *groups: str, draws: int | None = 1000) -> "xr.DataTree":
        """A tree in which at most `draws` draws are whole, with any of the further groups "log_likelihood",
        "log_prior", "posterior_predictive", "prior" and "prior_predictive". Naming none gives them all."""
        from foosrank_pp.results.trees import whole_tree

        return whole_tree(self, groups, draws)

    # The draws

    def draws(self, name: str) -> Floats:
        """A posterior variable, with its chains joined along the first axis."""
        if name == "relative":
            return np.asarray(self.draws("rating") - self.draws("rating").mean(axis=1, keepdims=True))
        return self._latest[name] if name in self._latest else self.whole[name]

    @cached_property
    def _latest(self) -> dict[str, Floats]:
        """Every draw of the parameters and of the log's last period."""
        return self.stored["posterior"].draws()

    @cached_property
    def whole(self) -> dict[str, Floats]:
        """The draws that hold the whole history. A parameter not kept with them stays at its mean."""
        whole = self.stored.get("paths", self.stored["posterior"]).draws()
        absent = (name for name in self.specification.learned if name not in whole)
        return whole | {name: np.full(len(whole["skill"]), np.mean(self.draws(name))) for name in absent}

    @property
    def chains(self) -> int:
        return len(self.stored["posterior"].variables["rating"].data)

    def chains_of(self, draws: int) -> int:
        """How many chains so many evenly spaced whole draws fall into."""
        return self.chains if draws % self.chains == len(self.whole["skill"]) % self.chains == 0 else 1

    def evenly(self, most: int | None) -> Integers:
        """The positions of at most so many evenly spaced whole draws."""
        count = len(self.whole["skill"])
        return np.linspace(0, count, min(most or count, count), False).astype(int)

    def whole_draws(self, picked: Any) -> dict[str, Floats]:
        return {name: draws[picked] for name, draws in self.whole.items()}

    @cached_property
    def design(self) -> Design:
        return Design(self.games, self.specification)

    @cached_property
    def predictors(self) -> Predictors:
        return Predictors(self.design)

    @cached_property
    def likelihood(self) -> "Likelihood":
        from foosrank_pp.inference.likelihood import Likelihood

        return Likelihood(self.design)

    def replayed(self, most: int | None = None) -> Iterator[Draw]:
        """At most so many evenly spaced draws."""
        specification, picked, games = self.specification, self.evenly(most), self.predictors.rows
        level = 0.0 if isinstance(self.games, Games) else NEWCOMER_RATING
        for batch in np.array_split(picked, 1 + len(picked) * games // _CELLS_AT_ONCE):
            own = self._own_points(None, self.whole_draws(batch)) if specification.own_terms else 0.0
            for draw, points in zip(batch, np.broadcast_to(own, (len(batch), games)), strict=True):
                drawn = self.whole_draws(draw)
                values: dict[str, Any] = {name: float(drawn[name]) for name in specification.learned}
                values |= specification.fixed | {n: drawn[n].astype(float) for n in specification.vectors}
                rows = self.predictors.from_variables(drawn | values)
                rows[:games] += points
                difference = self.likelihood.factor(values) * (rows[:games] + level)
                yield Draw(rows, difference, rows[games:] if len(rows) > games else None, values)

    # What forecasts ask of them

    def _draws_for(self, day: int) -> dict[str, Floats]:
        return self.whole if self.is_past(day) else self._latest

    def values(self, day: int) -> dict[str, Any]:
        drawn = self._draws_for(day)
        learned = {name: drawn[name].astype(float) for name in self.specification.learned}
        return {**self.specification.parameters, **learned}

    def _own_points(self, fixtures: Log | None, draws: dict[str, Floats]) -> Any:
        from foosrank_pp.model.opaque import evaluate

        return evaluate(self.specification.own_terms, self.games, fixtures, draws)

    def own_points(self, fixtures: Log, day: int) -> Any:
        return self._own_points(fixtures, self._draws_for(day)) if self.specification.own_terms else 0.0

    def present(self, parts: Sequence[tuple[int, Integers]]) -> Belief:
        present = np.hstack([self._present(chain, keys) for chain, keys in parts])
        return present, np.zeros((present.shape[1],) * 2)

    def _present(self, chain: int, keys: Integers) -> Floats:
        terms = [each.term for each in self.design.chains]
        if terms[chain].transient:
            return np.zeros((len(self.draws("rating")), len(keys)))
        drawn = self.draws(terms[chain].current)[:, keys].astype(float)
        if chain == 0:
            # The declared variable is the whole of skill, of which the walk is what the rest leaves.
            nodes = self.design.skill.current[keys]
            trends = [(term, [column[nodes] for column in own]) for term, own in self.predictors.trends]
            drawn -= NEWCOMER_RATING + weighted_sum(trends, as_columns(self.values(self.day())), len(keys))
            drawn -= sum(self.draws(term.current)[:, keys] for term in terms[1:] if term.predictor == "skill")
        return drawn

    def past(self, wanted: Wanted, day: int) -> Belief:
        draws, variances = zip(*(self._bridge(chain, labels, day) for chain, labels in wanted), strict=True)
        return np.hstack(draws), np.diag(np.concatenate(variances))

    def _bridge(self, chain: int, labels: Sequence[Label], day: int) -> tuple[Floats, Floats]:
        """A straight line between the nodes on either side of the day; before a debut, the first node."""
        chains, keys = self.design.chains, self.key_numbers(chain, labels)
        term, line, steps = chains[chain].term, chains[chain].timeline, self._steps(chain, labels, day)
        start = period_start(np.array([day]), self.design.period_of(term))[0]
        values = as_columns(self.values(day))
        later, next_node = np.flatnonzero(line.day >= start), line.current.copy()
        np.minimum.at(next_node, line.key[later], later)
        after = next_node[keys]
        gap = line.gap[after] * (keys >= 0)
        until = np.clip(line.day[after] - start, 0, gap)
        share, paths = until / np.maximum(gap, 1), self.whole[term.variable]
        draws = share * paths[:, line.previous[after]] + (1 - share) * paths[:, after]
        breaks_a_day, variance = line.breaks[after] / np.maximum(gap, 1), np.zeros(len(keys))
        halves = [replace(steps, gap=days, breaks=breaks_a_day * days) for days in (gap - until, until)]
        for part in [term] if chain else [other.term for other in chains if other.term.predictor == "skill"]:
            (early, before), (late, beyond) = (transition(part, half, values) for half in halves)
            # A walk is pinned from both sides; a chain that forgets is judged from the nearer alone.
            bridge = before * beyond / np.maximum(before + beyond, 1e-300)
            added = np.where(early * late < 1, np.minimum(before, beyond), bridge)
            variance += np.atleast_2d(added).mean(axis=0)
        debut = NEWCOMER_RATING + self._trend(steps, day) if chain == 0 else 0.0
        return np.where(keys >= 0, draws, debut), variance
