"""Everything seen of one game, joined into one likelihood of its difference and total."""

import math

from foosrank_pp.model.outcomes.quadrature import EXACT, Evidence, Slopes
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.jit import in_place, inner

# A game's row holds these, then from ARGUMENTS on the outcome's. PRECISION and LINEAR are second
# measurements, which multiply the likelihood by exp(−PRECISION d² / 2 + LINEAR d).
POWER, FACTOR, PRECISION, LINEAR, ARGUMENTS = range(5)


@inner
def assimilate(
    evidence: Evidence, step: float, table: Floats, game: int, moments: tuple[float, ...]
) -> Slopes:
    """The log evidence of a game whose difference and total are normal, with its derivatives in their means.

    `moments` are those means, then the covariances dd, dt and tt.
    """
    d, t, dd, dt, tt = moments
    power, factor = table[game, POWER], table[game, FACTOR]
    if power == 0:
        return 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    d, dd, dt = factor * d, factor * factor * dd, factor * dt
    precision, linear = power * table[game, PRECISION], power * table[game, LINEAR]
    # The measurement comes first, since its update is exact.
    left, measured, pull = 1 / (1 + precision * dd), 0.0, 0.0
    if precision:
        pull = (linear - precision * d) * left
        measured = d * (linear - precision * d / 2) + (pull * pull * dd / left + math.log(left)) / 2
    lean = precision * left * dt
    value, by_d, by_t, bend_dd, bend_dt, bend_tt = evidence(
        table[game, ARGUMENTS:].ctypes,
        d + dd * pull, t + dt * pull, dd * left, dt * left, tt - lean * dt, power, step,
    )  # fmt: skip
    across = left * bend_dt - lean * bend_tt
    return (
        measured + value,
        factor * (pull + left * by_d - lean * by_t),
        by_t,
        factor * factor * (precision * left + left * (left * bend_dd - lean * bend_dt) - lean * across),
        factor * across,
        bend_tt,
    )


@in_place
def each_game(evidence: Evidence, moments: Floats, table: Floats, slopes: Floats) -> None:
    """`assimilate` for each game on its own, from five rows of `moments` to six of `slopes`."""
    for game in range(len(table)):
        own = moments[0, game], moments[1, game], moments[2, game], moments[3, game], moments[4, game]
        found = assimilate(evidence, EXACT, table, game, own)
        for row in range(6):
            slopes[row, game] = found[row]
