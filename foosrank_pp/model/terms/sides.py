"""What sets the two sides apart, whoever plays: the advantage of side A, and being a player short."""

from dataclasses import dataclass

import numpy as np

from foosrank_pp.games.logs import Games
from foosrank_pp.model.parameters import STRONG, Facts, Parameter, Values
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.symbols import Symbolic, data
from foosrank_pp.model.terms.base import Effect
from foosrank_pp.support.arrays import Floats

_FEWEST_UNEVEN = 5


@dataclass(frozen=True, kw_only=True)
class Side(Effect):
    formula = "side × [A is at home]"
    parameters = (
        Parameter("side", Prior(0, 150), "advantage of the home side (side A)", points=1, evidence=STRONG),
    )

    def declare(self, games: Games, parameters: Values) -> Symbolic:
        return parameters["side"] * data("at_home", games.at_home, "game")

    def columns(self, games: Games) -> list[Floats]:
        return [games.at_home]


def _often_uneven(facts: Facts) -> bool:
    return isinstance(facts.log, Games) and bool(np.count_nonzero(facts.log.short_handed) >= _FEWEST_UNEVEN)


@dataclass(frozen=True, kw_only=True)
class ShortHanded(Effect):
    formula = "− short_handed × [A is short, or −1 if B is]"
    parameters = (
        Parameter(
            "short_handed", Prior(0, 200), "cost of playing a player short", points=1, offered=_often_uneven
        ),
    )

    def declare(self, games: Games, parameters: Values) -> Symbolic:
        return -parameters["short_handed"] * data("a_is_short", games.short_handed, "game")

    def columns(self, games: Games) -> list[Floats]:
        return [-games.short_handed]
