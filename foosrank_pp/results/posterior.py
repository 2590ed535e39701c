"""Beliefs that are held as draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.games.timeline import Label, period_start
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.predictors import Predictors, transition, weighted_sum
from foosrank_pp.model.design import Design
from foosrank_pp.results.beliefs import Belief, Beliefs, Wanted, as_columns
from foosrank_pp.support.arrays import Floats, Integers


class Draw(NamedTuple):
    """One draw of the whole history, as the games see it."""

    rows: Floats
    """As the reference's `Likelihood` takes them."""
    difference: Floats
    """With its sharpness; or each entrant's strength."""
    total: Floats | None
    values: dict[str, Any]


def _joined(group: Any) -> dict[str, Floats]:
    leading = 2 if "chain" in group.dims else 1
    return {
        str(name): array.to_numpy().reshape(-1, *array.shape[leading:])
        for name, array in group.data_vars.items()
    }


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Posterior(Beliefs):
    idata: xr.DataTree

    def draws(self, name: str) -> Floats:
        """A posterior variable, with its chains joined along the first axis."""
        if name not in self.idata["posterior"]:
            return self.whole[name]
        values = self.idata["posterior"][name].to_numpy()
        return values.reshape(-1, *values.shape[2:])

    @cached_property
    def design(self) -> Design:
        return Design(self.games, self.specification)

    @cached_property
    def _predictors(self) -> Predictors:
        return Predictors(self.design)

    @cached_property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.design)

    @cached_property
    def whole(self) -> dict[str, Floats]:
        """The draws that hold the whole history. A parameter that was not kept with them stays at its
        mean."""
        whole = _joined(self.idata["paths" if "paths" in self.idata.children else "posterior"])
        absent = (name for name in self.specification.learned if name not in whole)
        return whole | {name: np.full(len(whole["skill"]), np.mean(self.draws(name))) for name in absent}

    def chains(self, draws: int) -> int:
        """How many chains so many evenly spaced whole draws fall into."""
        chains = int(self.idata["posterior"].sizes["chain"])
        return chains if draws % chains == len(self.whole["skill"]) % chains == 0 else 1

    def evenly(self, most: int | None) -> Integers:
        count = len(self.whole["skill"])
        return np.linspace(0, count, min(most or count, count), False).astype(int)

    def values(self, day: int) -> dict[str, Any]:
        source = self.whole if self.is_past(day) else _joined(self.idata["posterior"])
        learned = self.specification.learned
        return {
            name: source[name].astype(float) if name in learned else value
            for name, value in self.specification.parameters.items()
        }

    def whole_draws(self, most: int | None = None) -> dict[str, Floats]:
        """At most so many evenly spaced draws that hold the whole history, by variable."""
        picked = self.evenly(most)
        return {name: draws[picked] for name, draws in self.whole.items()}

    def replayed(self, most: int | None = None) -> Iterator[Draw]:
        """At most so many evenly spaced draws."""
        picked, games = self.evenly(most), self._predictors.rows
        for batch in np.array_split(picked, 1 + len(picked) * games // 5_000_000):
            own = np.broadcast_to(
                self._own(
                    None,
                    {name: draws[batch] for name, draws in self.whole.items()}
                    if self.specification.own_terms
                    else {},
                ),
                (len(batch), games),
            )
            for draw, points in zip(batch, own, strict=True):
                values: dict[str, Any] = self.specification.fixed | {
                    name: float(self.whole[name][draw]) for name in self.specification.learned
                }
                values |= {name: self.whole[name][draw].astype(float) for name in self.specification.vectors}
                rows = self._predictors.from_variables(
                    {name: draws[draw] for name, draws in self.whole.items()} | values
                )
                rows[:games] += points
                level = 0.0 if isinstance(self.games, Games) else NEWCOMER_RATING
                yield Draw(
                    rows,
                    self.likelihood.factor(values) * (rows[:games] + level),
                    rows[games:] if len(rows) > games else None,
                    values,
                )

    def _own(self, fixtures: Log | None, draws: dict[str, Floats]) -> Any:
        if not self.specification.own_terms:
            return 0.0
        from foosrank_pp.model.opaque import evaluate

        return evaluate(self.specification.own_terms, self.games, fixtures, draws)

    def own_points(self, fixtures: Log, day: int) -> Any:
        return self._own(fixtures, self.whole if self.is_past(day) else _joined(self.idata["posterior"]))

    def present(self, parts: Sequence[tuple[int, Integers]]) -> Belief:
        chains, columns = self.design.chains, []
        for chain, keys in parts:
            if chains[chain].term.transient:
                columns.append(np.zeros((len(self.draws("rating")), len(keys))))
                continue
            drawn = self.draws(chains[chain].term.current)[:, keys].astype(float)
            if chain == 0:
                # The declared variable is the whole of skill, of which the walk is what the rest leaves.
                nodes = chains[0].timeline.current[keys]
                trends = [(term, [column[nodes] for column in own]) for term, own in self._predictors.trends]
                drawn -= NEWCOMER_RATING + weighted_sum(
                    trends, as_columns(self.values(self.day(None))), len(keys)
                )
                drawn -= sum(
                    self.draws(other.term.current)[:, keys]
                    for other in chains[1:]
                    if other.term.predictor == "skill"
                )
            columns.append(drawn)
        present = np.hstack(columns)
        return present, np.zeros((present.shape[1],) * 2)

    def past(self, wanted: Wanted, day: int) -> Belief:
        draws, variances = zip(*(self._bridge(chain, labels, day) for chain, labels in wanted), strict=True)
        return np.hstack(draws), np.diag(np.concatenate(variances))

    def _bridge(self, chain: int, labels: Sequence[Label], day: int) -> tuple[Floats, Floats]:
        """A straight line between the nodes on either side of the day; before a debut, the first node."""
        chains, keys, values = self.design.chains, self.keys(chain, labels), as_columns(self.values(day))
        term, line, steps = chains[chain].term, chains[chain].timeline, self._steps(chain, labels, day)
        start = period_start(np.array([day]), self.design.period_of(term))[0]
        later, next_node = np.flatnonzero(line.day >= start), line.current.copy()
        np.minimum.at(next_node, line.key[later], later)
        after = next_node[keys]
        gap = line.gap[after] * (keys >= 0)
        until = np.clip(line.day[after] - start, 0, gap)
        share, paths = until / np.maximum(gap, 1), self.whole[term.variable]
        draws, variance = (
            share * paths[:, line.previous[after]] + (1 - share) * paths[:, after],
            np.zeros(len(keys)),
        )
        for part in (
            [other.term for other in chains if other.term.predictor == "skill"] if chain == 0 else [term]
        ):
            (early, before), (late, beyond) = (
                transition(
                    part,
                    replace(steps, gap=days, breaks=line.breaks[after] * days / np.maximum(gap, 1)),
                    values,
                )
                for days in (gap - until, until)
            )
            # A walk is pinned from both sides; a chain that forgets is judged from the nearer alone.
            bridge = before * beyond / np.maximum(before + beyond, 1e-300)
            variance += np.atleast_2d(np.where(early * late < 1, np.minimum(before, beyond), bridge)).mean(
                axis=0
            )
        debut = NEWCOMER_RATING + self._trend(steps, day) if chain == 0 else 0.0
        return np.where(keys >= 0, draws, debut), variance
