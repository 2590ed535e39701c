"""How much the answer leans on the priors, by ArviZ's power-scaling."""

import warnings

import numpy as np
import xarray as xr

from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.fit import Fit

LIMIT = 0.05
"""The threshold that Kallioinen, Paananen, Bürkner and Vehtari suggest for their distance."""

_PLAYERS = 20


def prior_sensitivity(fit: Fit) -> list[Check]:
    """Reweight the draws as if the learned parameters' priors were a little stronger or weaker."""
    learned = fit.specification.learned
    if not learned or fit.approximate:
        return []
    from arviz_stats import psense

    posterior = fit.idata["posterior"].to_dataset()
    densities = {name: xr.apply_ufunc(prior.log_density, posterior[name]) for name, prior in learned.items()}
    best = np.argsort(-fit.draws("rating").mean(axis=0))[:_PLAYERS]
    leaders = (posterior["rating"] - posterior["rating"].mean("player")).isel(player=best)
    groups = {
        "posterior": posterior[list(learned)].assign(leaders=leaders),
        "log_prior": xr.Dataset(densities),
    }
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # ArviZ's own use of xarray
        found = psense(xr.DataTree.from_dict(groups), group="prior")
    name = max(learned, key=lambda parameter: float(found[parameter]))
    setting, board = float(found[name]), float(found["leaders"].max())
    leaning = f"The estimate of {name} would shift somewhat under another prior than {learned[name]}."
    unsteady = "The leaders' ratings would move with another prior. More games would settle them."
    return [
        Check(
            "prior_settings",
            setting <= LIMIT,
            setting,
            LIMIT,
            leaning if setting > LIMIT else "The learned settings come from the games, not the priors.",
            advice=True,
        ),
        Check(
            "prior_ratings",
            board <= LIMIT,
            board,
            LIMIT,
            unsteady if board > LIMIT else "The leaders' ratings hardly depend on the priors.",
            advice=True,
        ),
    ]
