"""What every comparison of a posterior with its reference comes to."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from foosrank_pp.results.checks.verdict import Check, at_most
from foosrank_pp.support.arrays import Floats

_FALSE_ALARM = 1e-4


@dataclass(frozen=True, eq=False)
class Agreement:
    exact: bool
    """Whether the reference gives the ratings themselves, and not measured from the league's mean."""
    table: pd.DataFrame
    """By player: posterior, posterior_sd, reference, reference_sd, and gap in sds."""
    checks: list[Check]


class Tolerance(NamedTuple):
    """What the reference's own approximation may add to Monte Carlo error."""

    worst_gap: float
    typical_gap: float
    worst_log_ratio: float
    typical_log_ratio: float
    remedy: str


class Gaps(NamedTuple):
    """For each player, with Monte Carlo errors: the gap in sds, and the log ratio of the sds."""

    mean: Floats
    mean_error: Floats
    log_ratio: Floats
    ratio_error: Floats
    typical_ratio_error: float


def standard_errors(columns: Floats, chains: int) -> Floats:
    """Of each column's mean. The rows are chains one after another, or with 0 chains independent draws."""
    if chains == 0 or len(columns) < 8 * chains:
        return np.asarray(columns.std(axis=0) / np.sqrt(len(columns)))
    from arviz_stats.base import array_stats

    shaped = np.ascontiguousarray(columns.T).reshape(columns.shape[1], chains, -1)
    return np.asarray(np.nan_to_num(array_stats.mcse(shaped, method="mean")))


def errors_allowed(tests: int) -> float:
    return float(-ndtri(_FALSE_ALARM / 4 / tests))


def by_player(names: list[str], draws: Floats, mean: Floats, sd: Floats, gaps: Gaps) -> pd.DataFrame:
    posterior = {"player": names, "posterior": draws.mean(axis=0), "posterior_sd": draws.std(axis=0)}
    return pd.DataFrame(posterior | {"reference": mean, "reference_sd": sd, "gap": gaps.mean})


def verdicts(names: list[str], everyone: int, gaps: Gaps, tolerance: Tolerance) -> list[Check]:
    whom = "Every" if len(names) == everyone else f"Among the {len(names):,} players compared, every"
    within = "tolerance" if tolerance.worst_gap else "Monte Carlo error, as theory requires"
    checks = []
    for name, what, unit, figures, errors, allowed in (
        ("reference_mean", "rating", "{:.2f} sd", gaps.mean, gaps.mean_error, tolerance.worst_gap),
        (
            "reference_sd",
            "uncertainty",
            "{:.0%}",
            gaps.log_ratio,
            gaps.ratio_error,
            tolerance.worst_log_ratio,
        ),
    ):
        limits = allowed + errors_allowed(len(names)) * errors
        at = int(np.argmax(np.abs(figures) / limits))
        figure, good = abs(float(figures[at])), f"{whom} {what} matches the reference within {within}."
        bad = f"{names[at]}'s {what} is {unit.format(figure)} from the reference's. {tolerance.remedy}"
        checks.append(at_most(name, figure, float(limits[at]), good, bad))
    if not tolerance.worst_gap:
        return checks

    def typical(name: str, figure: float, limit: float, message: str) -> None:
        checks.append(at_most(name, figure, limit, message, f"{message} {tolerance.remedy}"))

    gap, error = (float(np.sqrt(np.mean(np.square(column)))) for column in (gaps.mean, gaps.mean_error))
    message = f"Ratings typically lie {gap:.2f} sd from the reference's."
    typical("reference_typical", gap, tolerance.typical_gap + 2 * error, message)
    ratio, limit = float(gaps.log_ratio.mean()), tolerance.typical_log_ratio + 3.5 * gaps.typical_ratio_error
    width = f"{abs(np.expm1(ratio)):.1%} {'wider' if ratio > 0 else 'narrower'}"
    typical(
        "reference_typical_sd", abs(ratio), limit, f"Intervals are typically {width} than the reference's."
    )
    return checks
