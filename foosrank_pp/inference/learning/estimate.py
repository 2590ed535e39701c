"""What learning gives, and the search that finds it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from foosrank_pp.model.specification import Specification
from foosrank_pp.support.arrays import Floats

SETTLED = 0.01
"""A gain in log posterior that is not worth another step."""

type Slopes = Callable[[Floats], tuple[Floats, Floats]]
"""From scores to the log posterior's gradient, and an estimate of its covariance there."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A normal approximation to the parameters' posterior, in units of their prior sds."""

    specification: Specification
    scores: Floats
    covariance: Floats
    log_evidence: float
    joint: bool = True
    """Whether the covariance between players was taken into account."""
    support: dict[str, float] = field(default_factory=dict)
    """For each parameter with a `question`, the log Bayes factor for its term."""

    @property
    def values(self) -> dict[str, float]:
        """Every parameter, fixed or learned."""
        return values_at(self.specification, self.scores)


def values_at(specification: Specification, scores: Floats) -> dict[str, float]:
    priors = specification.learned.items()
    return specification.fixed | {
        name: float(p.value(float(z))) for (name, p), z in zip(priors, scores, strict=True)
    }


def bfgs_update(covariance: Floats, step: Floats, fall: Floats) -> Floats:
    """Of an inverse Hessian, after a step over which the gradient fell by `fall`."""
    if not (curvature := step @ fall) > 0:
        return covariance
    turn = np.eye(len(step)) - np.outer(step, fall) / curvature
    updated: Floats = turn @ covariance @ turn.T + np.outer(step, step) / curvature
    return updated


def maximise(
    log_posterior: Callable[[Floats], float],
    slopes: Slopes,
    scores: Floats,
    units: Floats,
    last_gain: float = SETTLED,
) -> tuple[Floats, Floats, float]:
    """The mode, the covariance and the log evidence, by quasi-Newton steps of at most one of `units`.

    A step that gains less than `last_gain` is the last.
    """
    height, moved, gradient = log_posterior(scores), 0 * scores, 0 * scores
    if len(scores) == 0:
        return scores, np.zeros((0, 0)), height
    for _ in range(30):
        before, (gradient, covariance) = gradient, slopes(scores)
        # Where the model does not quite fit, the last step shows the true curvature along its own line.
        step = bfgs_update(covariance, moved, before - gradient) @ gradient
        if step @ gradient < 2 * SETTLED:
            break
        step /= max(1.0, np.abs(step / units).max())
        for halvings in range(8):
            trial = scores + step / 2**halvings
            gain, promised = log_posterior(trial) - height, (trial - scores) @ gradient
            if gain > 0.2 * promised or promised < 4 * SETTLED:
                break
        if not gain > 0:
            break
        moved, scores, height = trial - scores, trial, height + gain
        if gain < last_gain:
            break
    return scores, covariance, float(height + np.linalg.slogdet(covariance)[1] / 2)
