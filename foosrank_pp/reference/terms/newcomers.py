"""The level of those who have no starting rating."""

import numpy as np

from foosrank_pp.records.timeline import Steps
from foosrank_pp.specs.terms import Term
from foosrank_pp.support.arrays import Floats


def columns(term: Term, steps: Steps) -> list[Floats]:
    return [np.ones(len(steps))]
