"""Practice: skill rises with the logarithm of the games played, and after some dozens part of that stops."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from foosrank_pp.games.timeline import Steps
from foosrank_pp.model.parameters import HINT, Facts, Parameter, Values, in_long_logs
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Nodes, Symbolic, pt
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats

_OPENING_GAMES = 10


@dataclass(frozen=True, kw_only=True)
class Practice(Effect):
    experience: Mapping[str, float] = field(default_factory=dict)
    """The games that those who were there when the log began are taken to have played before it."""

    predictor, describes_newcomers = "skill", True

    def on(self, facts: Facts) -> Self:
        """The opening lasts until those seen so far have ten games each. Their past is taken to be as long,
        and shared out alike; learning lengthens it."""
        log = facts.log
        seen = np.zeros(len(log.members))
        seen[np.unique(log.members, return_index=True)[1]] = 1
        counts, days = log.repeats[log.game_of_member], log.days[log.game_of_member]
        full = np.flatnonzero(counts.cumsum() >= _OPENING_GAMES * seen.cumsum())
        opening = days <= min(days[full[0]] if len(full) else days[-1], days[len(days) // 5])
        played = np.bincount(log.members, counts * opening)
        played *= _OPENING_GAMES / played[played > 0].mean()
        return replace(
            self, experience={log.players[p]: round(float(played[p]), 2) for p in np.flatnonzero(played)}
        )

    def lengthened(self) -> Self:
        return replace(self, experience={player: 4 * games for player, games in self.experience.items()})

    def _played(self, nodes: Nodes) -> Symbolic:
        return nodes.games_before + nodes.data("experience", nodes.steps.by_player(self.experience))


@dataclass(frozen=True, kw_only=True)
class Growth(Practice):
    formula = "growth × ln(1 + games played)"
    parameters = (
        Parameter(
            "growth",
            Prior(30, 60),
            "points gained with practice: 70% of this each time a player's games double",
            points=1,
            setting="dynamics",
            offered=in_long_logs,
            evidence=HINT,
            one_sided=True,
        ),
    )

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return parameters["growth"] * pt.log1p(self._played(nodes))

    def columns(self, steps: Steps) -> list[Floats]:
        return [np.log(1 + steps.games_before + steps.by_player(self.experience))]


@dataclass(frozen=True, kw_only=True)
class Plateau(Practice):
    games: float = 30.0

    formula = "− plateau × ln(1 + games played / 30)"
    parameters = (
        Parameter(
            "plateau",
            Prior(0, 60),
            "how much of that gain ends after some 30 games",
            points=1,
            setting="dynamics",
            offered=in_long_logs,
            evidence=HINT,
            one_sided=True,
        ),
    )

    def declare(self, nodes: Nodes, parameters: Values) -> Symbolic:
        return -parameters["plateau"] * pt.log1p(self._played(nodes) / self.games)

    def columns(self, steps: Steps) -> list[Floats]:
        return [np.log(self.games / (self.games + steps.games_before + steps.by_player(self.experience)))]
