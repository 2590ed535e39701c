"""Whether a chess fit can be trusted: convergence, and MCMC against the grid."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.reference.grid import level_of
from foosrank_pp.chess.reference.hierarchy import grid_posteriors
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.verdict import Check

# How often a correct sampler may fail a comparison, over all of its groups together.
_FALSE_ALARMS = 1e-4


def competence_checks(fit: CompetenceFit) -> list[Check]:
    table = against_grid(fit)
    limit = float(-ndtri(_FALSE_ALARMS / (2 * len(table))))
    checks = convergence_checks(fit.diagnostics)
    for moment in ("mean", "sd"):
        errors = (abs(table[f"mcmc_{moment}"] - table[f"grid_{moment}"]) / table[f"mcse_{moment}"]).to_numpy()
        worst = int(np.argmax(errors))
        ok = bool(errors[worst] <= limit)
        message = (
            f"Every {moment} from MCMC agrees with the grid's within Monte Carlo error."
            if ok
            else f"The {moment} for {table['quantity'].iloc[worst]} lies {errors[worst]:.1f} Monte Carlo "
            "errors from the grid's. Fit again with more `draws`; if that does not help, distrust this fit."
        )
        checks.append(Check(f"grid_{moment}", ok, float(errors[worst]), limit, message))
    return checks


def against_grid(fit: CompetenceFit) -> pd.DataFrame:
    """The mean and sd of each group's level, and of the spread or drift, by both routes.

    Level is compared, not c, since c can be too skewed for its Monte Carlo error to mean much.
    """
    from arviz_stats.base import array_stats

    names, posterior = list(fit.choices.groups), fit.idata["posterior"]
    grids, learned = grid_posteriors(fit.choices, fit.hierarchical)
    draws = level_of(posterior["c"].to_numpy(), fit.likelihood).transpose(2, 0, 1)
    if learned:
        grids.append(learned)
        names.append("the log drift" if fit.choices.walk else "the spread between games")
        sampled = np.log(posterior["drift"]) if fit.choices.walk else posterior["spread"]
        draws = np.concatenate([draws, [sampled]])
    return pd.DataFrame(
        {
            "quantity": names,
            "mcmc_mean": draws.mean(axis=(1, 2)),
            "grid_mean": [grid.mean for grid in grids],
            "mcse_mean": array_stats.mcse(draws, method="mean"),
            "mcmc_sd": draws.std(axis=(1, 2), ddof=1),
            "grid_sd": [grid.sd for grid in grids],
            "mcse_sd": array_stats.mcse(draws, method="sd"),
        }
    )
