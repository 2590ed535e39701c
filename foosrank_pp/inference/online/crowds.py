"""A rough update for a large field, in time linear in its size, for the many passes that learning takes.

Each entrant is measured against so many others that their errors are nearly independent. So the
likelihood's curvature is taken as its diagonal, less the one direction that moves everyone together.
"""

import numpy as np

from foosrank_pp.games.logs import Log, Placings
from foosrank_pp.inference import plackett_luce
from foosrank_pp.support.arrays import Floats, Integers

SMALLEST_CROWD = 64
_MOST_STEPS = 200


def are_crowds(log: Log) -> bool:
    """Whether the typical entrant met so large a field that the covariance between players adds little."""
    sizes = np.diff(log.event_starts) if isinstance(log, Placings) else np.ones(1, int)
    return bool(np.median(np.repeat(sizes, sizes)) >= SMALLEST_CROWD)


def update(mean: Floats, variance: Floats, groups: Integers, power: float) -> tuple[float, Floats, Floats]:
    """The log evidence by Laplace's method, with its slope and curvature in each entrant's prior mean."""

    def expand(pull: Floats) -> tuple[float, Floats, Floats]:
        value, slope, curvature = plackett_luce.derivatives(mean + variance * pull, groups, whole=False)
        return power * value - float(pull @ (variance * pull)) / 2, power * slope - pull, power * curvature

    # Conjugate gradients (Polak-Ribière) on the pull, which is the mode's shift over the prior variance.
    pull: Floats = np.zeros(len(mean))
    direction, previous, size = pull, pull, 1.0
    value, gradient, curvature = expand(pull)
    for _ in range(_MOST_STEPS):
        step = gradient / (1 + curvature * variance)
        direction = step + max(0.0, float((variance * step) @ (gradient - previous)) / size) * direction
        previous, size = gradient, float((variance * step) @ gradient)
        if size < 1e-11:
            break
        if (rise := float((variance * direction) @ gradient)) <= 0:
            direction, rise = step, size
        bend = rise - float((variance * direction) @ expand(pull + direction)[1])
        for halvings in range(30):
            trial = pull + direction * rise / max(bend, rise / 20) / 2**halvings
            found, gradient, curvature = expand(trial)
            if found >= value - 1e-12:
                break
        pull, value = trial, found
    damping = 1 / (1 + curvature * variance)
    together = (curvature @ damping + 1e-300) / (curvature.sum() + 1e-300)
    return value + (np.log(damping).sum() - np.log(together)) / 2, pull, curvature * damping
