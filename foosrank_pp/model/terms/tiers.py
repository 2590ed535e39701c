"""Parts of a league that seldom meet may lie far further apart than neighbours do.

Divisions, or a chain of versions that each play the last, would be pulled together by a prior that takes
players as exchangeable. So each direction along which few games connect them gets a coefficient with a wide
prior. These are the lowest eigenvectors of the schedule's Laplacian, after the players' order along the
first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from foosrank_pp.games.groups import group_of_player, strong_components
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import (
    Facts,
    Parameter,
    Values,
)
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Nodes, Symbolic
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats

_MOST_PLAYERS, _MOST_MODES, _FEWEST_GAMES = 2000, 6, 10
# Of the normalised Laplacian: about twice the share of games that cross the schedule's narrowest place.
_SLOW = 0.1
_SD_FOR_ONE_HOP = 400.0


def _is_a_pecking_order(games: Games) -> bool:
    """Whether wins seldom lead round a circle, or repeated meetings nearly all go one way."""
    a, b = games.members[games.side_starts[:-1]].reshape(-1, 2).T
    unbeaten = np.r_[a[games.result >= 0], b[games.result <= 0]]
    against = np.r_[b[games.result >= 0], a[games.result <= 0]]
    _, pair = np.unique(np.minimum(a, b) * len(games.players) + np.maximum(a, b), return_inverse=True)
    met, lead = (np.bincount(pair, games.repeats * part) for part in (1, games.result * np.sign(a - b)))
    one_way = met[(met >= 4) & (np.abs(lead) == met)].sum() > 0.9 * met.sum()
    return bool(one_way or strong_components(unbeaten, against, len(games.players)) > len(games.players) / 2)


def _slow_modes(log: Log) -> tuple[list[Floats], float]:
    """Each with a mean of 0 and a range of 1; and the most games that it takes to link two players."""
    from scipy.linalg import eigh
    from scipy.sparse.csgraph import shortest_path

    group, game = group_of_player(log), log.game_of_member
    if len(main := np.flatnonzero(group == np.bincount(group).argmax())) < 4:
        return [], 0
    played = sparse.csr_array((np.sqrt(log.repeats / np.bincount(game))[game], (game, log.members)))
    met = (played.T @ played).toarray()[np.ix_(main, main)]
    np.fill_diagonal(met, 0)
    scale = met.sum(axis=0) ** -0.5
    _, vectors = eigh(np.eye(len(main)) - met * np.outer(scale, scale), subset_by_value=(-1, _SLOW))
    if not (modes := list((scale * vectors.T)[1 : 1 + _MOST_MODES])):
        return [], 0
    ramp = np.unique(modes[0].round(12), return_inverse=True)[1] * 1.0
    columns = np.zeros((1 + len(modes), len(log.players)))
    for column, mode in zip(columns, [ramp, *modes], strict=True):
        column[main] = (mode - mode.mean()) / np.ptp(mode) * (1 if mode[0] > mode.mean() else -1)
    return list(columns), float(
        shortest_path(sparse.csr_array(met), unweighted=True, indices=int(ramp.argmax())).max()
    )


@dataclass(frozen=True, kw_only=True)
class Tier(Effect):
    order: int
    sd: float
    places: Mapping[str, float]

    predictor, describes_newcomers = "skill", True

    @classmethod
    def all_of(cls, facts: Facts) -> list[Self]:
        """Over years, the schedule's slowest directions are only its eras, which the dynamics describe."""
        log = facts.log
        if (
            (facts.moves and facts.years >= 2)
            or len(log.players) > _MOST_PLAYERS
            or log.typical_games < _FEWEST_GAMES
        ):
            return []
        log = log.reduced
        # Where the higher always beats the lower, nothing but the prior would bound the distance.
        if isinstance(log, Games) and _is_a_pecking_order(log):
            return []
        modes, hops = _slow_modes(log)
        return [
            cls(
                order=order,
                sd=round(_SD_FOR_ONE_HOP * hops**0.5 / max(order, 1)),
                places=dict(zip(log.players, mode.round(6).tolist(), strict=True)),
            )
            for order, mode in enumerate(modes)
        ]

    @property
    def name(self) -> str:
        return f"tier_{self.order}"

    @property
    def formula(self) -> str:
        return f"tiers[{self.order}] × (place in the schedule)"

    @property
    def parameters(self) -> Sequence[Parameter]:
        meaning = "points between parts of the league that seldom or never meet"
        return (
            Parameter(
                f"tiers[{self.order}]",
                Prior(0, self.sd),
                meaning,
                points=1,
                offered=lambda _: True,
                evidence=0.0,
            ),
        )

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return self.coefficients(parameters)[0] * nodes.data(
            f"{self.name}_place", nodes.steps.by_player(self.places)
        )

    def columns(self, steps: Steps) -> list[Floats]:
        return [steps.by_player(self.places)]
