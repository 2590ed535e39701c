"""Everything seen of one game, joined into one likelihood of its difference and total."""

import math

from foosrank_pp.model.outcomes.quadrature import EXACT, Evidence, Row, Slopes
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


def linearised(
    row: Row, d: float, t: float, dd: float, dt: float, tt: float, power: float, step: float
) -> Slopes:
    """The `Evidence` of a game close to the moments at which it was last taken, as if it were Gaussian.

    Its row holds those moments and what they gave.
    """
    d, t, dd, dt, tt = d - row[0], t - row[1], dd - row[2], dt - row[3], tt - row[4]
    value, by_d, by_t, cdd, cdt, ctt = row[5], row[6], row[7], row[8], row[9], row[10]
    # With C the curvature and S the change in covariance: the change in the posterior's mean, and C S.
    to_d, to_t = d + dd * by_d + dt * by_t, t + dt * by_d + tt * by_t
    a, b, c, e = cdd * dd + cdt * dt, cdd * dt + cdt * tt, cdt * dd + ctt * dt, cdt * dt + ctt * tt
    return (
        value + (by_d * (d + to_d) + by_t * (t + to_t) - a - e) / 2,
        by_d - cdd * to_d - cdt * to_t,
        by_t - cdt * to_d - ctt * to_t,
        cdd - a * cdd - b * cdt,
        cdt - a * cdt - b * ctt,
        ctt - c * cdt - e * ctt,
    )


@in_place
def each_game(evidence: Evidence, moments: Floats, table: Floats, slopes: Floats) -> None:
    """`assimilate` for each game on its own, from five rows of `moments` to six of `slopes`."""
    for game in range(len(table)):
        own = moments[0, game], moments[1, game], moments[2, game], moments[3, game], moments[4, game]
        found = assimilate(evidence, EXACT, table, game, own)
        for row in range(6):
            slopes[row, game] = found[row]
