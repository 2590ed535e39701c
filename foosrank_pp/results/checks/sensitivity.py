"""How much the answer leans on the priors, by ArviZ's power-scaling."""

import warnings

import numpy as np

from foosrank_pp.results.checks.verdict import Check, at_most
from foosrank_pp.results.fit import Fit

LIMIT = 0.05
"""The threshold that Kallioinen, Paananen, Bürkner and Vehtari suggest for their distance."""

_PLAYERS = 20


def prior_sensitivity(fit: Fit) -> list[Check]:
    """Reweight the draws as if the learned parameters' priors were a little stronger or weaker."""
    learned = fit.specification.learned
    if not learned or fit.approximate:
        return []
    import xarray as xr
    from arviz_stats import psense

    from foosrank_pp.results.trees import log_prior

    posterior = fit.idata["posterior"].to_dataset()
    leaders = posterior["relative"].isel(player=np.argsort(-fit.draws("rating").mean(axis=0))[:_PLAYERS])
    groups = {
        "posterior": posterior[list(learned)].assign(leaders=leaders),
        "log_prior": log_prior(posterior, learned),
    }
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # ArviZ's own use of xarray
        found = psense(xr.DataTree.from_dict(groups), group="prior")
    name = max(learned, key=lambda parameter: float(found[parameter]))
    from_games = "The learned settings come from the games, not the priors."
    leaning = f"The estimate of {name} would shift somewhat under another prior than {learned[name]}."
    steady = "The leaders' ratings hardly depend on the priors."
    unsteady = "The leaders' ratings would move with another prior. More games would settle them."
    return [
        at_most("prior_settings", float(found[name]), LIMIT, from_games, leaning, advice=True),
        at_most("prior_ratings", float(found["leaders"].max()), LIMIT, steady, unsteady, advice=True),
    ]
