"""The levelling off of those gains."""

import numpy as np

from foosrank_pp.records.timeline import Steps
from foosrank_pp.specs.terms import Term
from foosrank_pp.support.arrays import Floats


def columns(term: Term, steps: Steps) -> list[Floats]:
    games = term.constants["games"]
    return [
        np.log(games / (games + steps.games_before + steps.by_player(term.constants.get("experience", {}))))
    ]
