"""A model's marginal likelihood, from whichever approximation can be trusted on the log.

The filter's is good where games come one at a time, however few each player has. Laplace's is good where
every player has many, and takes a counted row at the cost of one game.
"""

from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.ordering import in_pieces, in_standard_order, on_last_day
from foosrank_pp.inference.laplace.newton import MOST_DENSE, Approximation, Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.learning.estimate import SETTLED, Estimate, maximise, values_at
from foosrank_pp.inference.online.crowds import are_crowds
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.model.design import Design
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Effect, Latent
from foosrank_pp.support.arrays import Floats

# Learning takes some dozens of passes, so it keeps the covariance only where a pass is this cheap.
_JOINT_BUDGET = 1e9
_MANY_GAMES, _MOST_NONLINEAR = 50, 8
# On fewer games the filter is quicker, and as good.
_WORTH_IT = 4000
_WORTH_LINEARISING = 6000
_CLUSTERED_GAMES, _FEWEST_CLUSTERS = 20_000, 25


def suits_laplace(log: Log, specification: Specification) -> bool:
    """Whether skill is static, and each of not too many unknowns is typically seen in many games."""
    nonlinear = len(specification.learned) - len(specification.linear)
    if not specification.is_static or nonlinear > _MOST_NONLINEAR or log.total_games < _WORTH_IT:
        return False
    chains = Design(log, specification).chains
    well_seen = all(
        log.repeats[chain.game].sum() >= _MANY_GAMES / 5 * len(chain.timeline) for chain in chains[1:]
    )
    return (
        log.typical_games >= _MANY_GAMES
        and well_seen
        and sum(len(chain.timeline) for chain in chains) <= MOST_DENSE
    )


def for_learning(log: Log, specification: Specification) -> Log:
    """Games one at a time. With clusters, the fullest of them one after another, as many as are
    affordable."""
    games = in_standard_order(in_pieces(log)) if specification.is_static else in_pieces(log)
    if (cluster := specification.cluster) is None:
        return games
    codes = pd.factorize(games.game_columns[str(cluster.column)], sort=True, use_na_sentinel=False)[0]
    sizes = np.bincount(codes)
    order = np.lexsort((codes, -sizes[codes]))
    place = pd.Series(codes[order]).groupby(codes[order]).cumcount().to_numpy()
    kept = order[place < _CLUSTERED_GAMES / min(len(sizes), _FEWEST_CLUSTERS)][:_CLUSTERED_GAMES]
    return on_last_day(games).select(kept)


class FilterEvidence:
    def __init__(self, log: Log, specification: Specification, joint: bool) -> None:
        self.specification, self.filter = specification, Filter.of(log, specification)
        affordable = self.filter.covariance_cost <= _JOINT_BUDGET and not are_crowds(log)
        # Without the covariance, a player's offsets could not be told from their skill.
        self.joint = bool(specification.cluster) or (joint and affordable)
        self._latest: tuple[Floats, Floats] | None = None
        self._tangents: Floats = np.zeros((0, 0))
        if isinstance(log, Games) and len(log) >= _WORTH_LINEARISING:
            self._tangents = self.filter.new_tangents()

    def _each_game(self, scores: Floats) -> Floats:
        if self._latest is None or not np.array_equal(self._latest[0], scores):
            values = values_at(self.specification, scores)
            self._latest = scores, self.filter.log_evidence(values, self.joint, self._tangents)
        return self._latest[1]

    def _nudged(self, scores: Floats, name: str) -> Floats:
        """A parameter of a chain or an effect only moves a game's moments, so its integral need not be
        redone."""
        specification, values = self.specification, values_at(self.specification, scores)
        if len(self._tangents) and name in specification.parameters_of(Latent) | specification.parameters_of(
            Effect
        ):
            return self.filter.log_evidence(values, self.joint, self._tangents, near=True)
        return self.filter.log_evidence(values, self.joint)

    def log_posterior(self, scores: Floats) -> float:
        return float(self._each_game(scores).sum() - scores @ scores / 2)

    def _slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """Games' slopes are uncorrelated under the model, so their outer product stands in for the Hessian
        (Berndt, Hall, Hall and Hausman), and a step costs only one pass per parameter."""
        here, nudges = self._each_game(scores), 1e-3 * self.specification.units
        slopes = np.array([*map(self._nudged, scores + np.diag(nudges), self.specification.learned)]) - here
        slopes /= nudges[:, None]
        # Centring matters far from the optimum, where the common slope would pass for curvature.
        centred = slopes - slopes.mean(axis=1, keepdims=True)
        return slopes.sum(axis=1) - scores, np.linalg.inv(centred @ centred.T + np.eye(len(scores)))

    def estimate(self, start: Floats) -> Estimate:
        # Linearised slopes are not exact enough to be worth following to the end.
        last_gain = 0.5 if len(self._tangents) else SETTLED
        found = maximise(self.log_posterior, self._slopes, start, self.specification.units, last_gain)
        return Estimate(self.specification, *found, self.joint)

    def measured(self, estimate: Estimate) -> Estimate:
        """With the covariance rescaled so that, along each axis, the log posterior falls by ½ in one sd."""
        scores, axes = estimate.scores, np.linalg.cholesky(estimate.covariance).T
        reach = 1 / np.maximum(np.abs(axes / self.specification.units).max(axis=1, initial=0), 1)
        falls = [
            2 * self.log_posterior(scores)
            - self.log_posterior(scores + step)
            - self.log_posterior(scores - step)
            for step in axes * reach[:, None]
        ]
        return replace(estimate, covariance=(axes.T / np.clip(falls / reach**2, 0.1, 10)) @ axes)


class LaplaceEvidence:
    """Linear effects are integrated out with the skills, so only the other parameters are searched."""

    def __init__(self, log: Log, specification: Specification) -> None:
        self.specification = specification
        self.unknowns = Unknowns(Design(log, specification), specification.linear)
        self._searched = ~np.isin(list(specification.learned), specification.linear)
        self._units = specification.units[self._searched]
        self._start: Floats = np.zeros(self.unknowns.size)

    @cached_property
    def _widths(self) -> Floats:
        return np.array([self.specification.learned[name].width for name in self.unknowns.effects])

    def _all(self, searched: Floats) -> Floats:
        scores = np.zeros(len(self._searched))
        scores[self._searched] = searched
        return scores

    def _mode(self, searched: Floats) -> tuple[Smoother, Approximation]:
        smoother = Smoother(self.unknowns, values_at(self.specification, self._all(searched)))
        self._start = smoother.mode(self._start).centre
        return smoother, smoother.at(self._start)

    def _height(self, searched: Floats) -> float:
        smoother, at = self._mode(searched)
        assert at.cholesky is not None
        prior = at.centre**2 @ (1 / smoother.variance) + np.log(smoother.variance).sum() + searched @ searched
        return float(at.expansion.value - prior / 2 - np.log(np.diag(at.cholesky)).sum())

    def log_posterior(self, scores: Floats) -> float:
        return self._height(scores[self._searched])

    def _slopes(self, searched: Floats) -> tuple[Floats, Floats]:
        sizes = 0.02 * self._units
        steps, here = np.diag(sizes), self._height(searched)
        up, down = (np.array([self._height(searched + sign * step) for step in steps]) for sign in (1, -1))
        hessian = np.diag(2 * here - up - down)
        for i, j in combinations(range(len(steps)), 2):
            hessian[i, j] = hessian[j, i] = (
                up[i] + up[j] - here - self._height(searched + steps[i] + steps[j])
            )
        values, vectors = np.linalg.eigh(hessian / np.outer(sizes, sizes))
        return (up - down) / (2 * sizes), (vectors / np.maximum(np.abs(values), 0.5)) @ vectors.T

    def estimate(self, start: Floats) -> Estimate:
        searched, own, log_evidence = maximise(self._height, self._slopes, start[self._searched], self._units)
        (smoother, at), nodes = self._mode(searched), self.unknowns.nodes
        scores, covariance = self._all(searched), np.zeros((len(start),) * 2)
        scores[~self._searched] = at.centre[nodes:] / self._widths
        of_effects = smoother.solve(at, np.eye(smoother.size, len(self._widths), -nodes), 0)[nodes:]
        covariance[np.ix_(self._searched, self._searched)] = own
        covariance[np.ix_(~self._searched, ~self._searched)] = of_effects / np.outer(
            self._widths, self._widths
        )
        return Estimate(self.specification, scores, covariance, log_evidence)


def evidence_for(log: Log, specification: Specification) -> FilterEvidence | LaplaceEvidence:
    if suits_laplace(log, specification):
        return LaplaceEvidence(log, specification)
    return FilterEvidence(for_learning(log, specification), specification, joint=True)
