"""Gains with practice."""

import numpy as np

from foosrank_pp.records.timeline import Steps
from foosrank_pp.specs.terms import Term
from foosrank_pp.support.arrays import Floats


def columns(term: Term, steps: Steps) -> list[Floats]:
    return [np.log(1 + steps.games_before + steps.by_player(term.constants.get("experience", {})))]
