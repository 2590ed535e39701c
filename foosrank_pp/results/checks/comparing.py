"""What every comparison of a posterior with its reference comes to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.support.arrays import Floats

_FALSE_ALARM = 1e-4


@dataclass(frozen=True, eq=False)
class Agreement:
    exact: bool
    """Whether the reference gives the ratings themselves. If not, they are measured from the league's
    mean."""
    table: pd.DataFrame
    """By player: posterior, posterior_sd, reference, reference_sd, and gap in sds."""
    checks: list[Check]


class Tolerance(NamedTuple):
    """What the reference's own approximation may add to Monte Carlo error."""

    worst_gap: float
    typical_gap: float
    worst_log_ratio: float
    typical_log_ratio: float


class Gaps(NamedTuple):
    """For each player, with Monte Carlo errors: the gap in sds, and the log ratio of the sds."""

    mean: Floats
    mean_error: Floats
    log_ratio: Floats
    ratio_error: Floats
    typical_ratio_error: float


def standard_errors(columns: Floats, chains: int) -> Floats:
    """Of each column's mean, where the rows are chains one after another; 0 chains means independent
    draws."""
    if chains == 0 or len(columns) < 8 * chains:
        return np.asarray(columns.std(axis=0) / np.sqrt(len(columns)))
    from arviz_stats.base import array_stats

    shaped = np.ascontiguousarray(columns.T).reshape(columns.shape[1], chains, -1)
    return np.asarray(np.nan_to_num(array_stats.mcse(shaped, method="mean")))


def errors_allowed(tests: int) -> float:
    return float(-ndtri(_FALSE_ALARM / 4 / tests))


def verdicts(names: list[str], everyone: int, gaps: Gaps, tolerance: Tolerance, remedy: str) -> list[Check]:
    whom = "Every" if len(names) == everyone else f"Among the {len(names):,} players compared, every"

    def worst(name: str, what: str, figures: Floats, allowed: float, errors: Floats, unit: str) -> Check:
        limits = allowed + errors_allowed(len(names)) * errors
        at = int(np.argmax(np.abs(figures) / limits))
        figure, limit = abs(float(figures[at])), float(limits[at])
        good = (
            f"{whom} {what} matches the reference within "
            f"{'tolerance' if allowed else 'Monte Carlo error, as theory requires'}."
        )
        bad = f"{names[at]}'s {what} is {unit.format(figure)} from the reference's. {remedy}"
        return Check(name, figure <= limit, figure, limit, good if figure <= limit else bad)

    def typical(name: str, figure: float, limit: float, message: str) -> Check:
        return Check(
            name, figure <= limit, figure, limit, message if figure <= limit else f"{message} {remedy}"
        )

    checks = [
        worst("reference_mean", "rating", gaps.mean, tolerance.worst_gap, gaps.mean_error, "{:.2f} sd"),
        worst(
            "reference_sd",
            "uncertainty",
            gaps.log_ratio,
            tolerance.worst_log_ratio,
            gaps.ratio_error,
            "{:.0%}",
        ),
    ]
    if not any(tolerance):
        return checks
    gap, error = (float(np.sqrt(np.mean(np.square(column)))) for column in (gaps.mean, gaps.mean_error))
    ratio = float(gaps.log_ratio.mean())
    wording = (
        f"Intervals are typically {abs(np.expm1(ratio)):.1%} {'wider' if ratio > 0 else 'narrower'} "
        "than the reference's."
    )
    return [
        *checks,
        typical(
            "reference_typical",
            gap,
            tolerance.typical_gap + 2 * error,
            f"Ratings typically lie {gap:.2f} sd from the reference's.",
        ),
        typical(
            "reference_typical_sd",
            abs(ratio),
            tolerance.typical_log_ratio + 3.5 * gaps.typical_ratio_error,
            wording,
        ),
    ]
