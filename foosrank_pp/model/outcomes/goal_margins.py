"""The chances of close results between two goal counts, where no closed form gives them."""

import math

import numpy as np

from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

MOST_SCORES = 1500


@jit
def margins(weaker: Floats, stronger: Floats, dispersion: Floats, given: Integers) -> Floats:
    """Rows of the chances that the weaker side, `given` goals, wins; wins by one; draws; loses by one."""
    found = np.zeros((4, len(weaker)))
    for game in range(len(weaker)):
        scatter, rate, other = dispersion[game], weaker[game], stronger[game]
        top = min(
            rate + 12 * math.sqrt(rate + scatter * rate * rate) + 40 * scatter * rate + 15,
            20.0 * MOST_SCORES,
        )
        chance, theirs, below, before, scored = 0.0, 0.0, 0.0, 0.0, 0
        # Logarithms carry both counts until their chances are large enough to be held.
        log_own = -math.log1p(scatter * rate) / scatter if scatter else -rate
        log_theirs = -math.log1p(scatter * other) / scatter if scatter else -other
        for goals in range(int(top)):
            chance = (
                math.exp(log_own)
                if chance < 1e-200
                else chance * rate * (1 + scatter * (goals - 1)) / (goals * (1 + scatter * rate))
            )
            if chance < 1e-200:
                log_own += math.log(rate * (1 + scatter * goals) / ((goals + 1) * (1 + scatter * rate)))
            while scored <= goals + given[game]:
                below, before = below + theirs, theirs
                theirs = (
                    math.exp(log_theirs)
                    if theirs < 1e-200
                    else theirs * other * (1 + scatter * (scored - 1)) / (scored * (1 + scatter * other))
                )
                if theirs < 1e-200:
                    log_theirs += math.log(
                        other * (1 + scatter * scored) / ((scored + 1) * (1 + scatter * other))
                    )
                scored += 1
            found[0, game] += chance * below
            found[1, game] += chance * before
            found[2, game] += chance * theirs
            found[3, game] += (
                chance * theirs * other * (1 + scatter * (scored - 1)) / (scored * (1 + scatter * other))
            )
    return found
