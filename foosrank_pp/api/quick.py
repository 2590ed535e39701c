"""A fit for those who asked for a page or a rota, and not for an engine."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from foosrank_pp.api import rating
from foosrank_pp.results.checks.verdict import passed
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.results.fit import Fit

_MOST_GAMES_TO_SAMPLE = 5000


def quick_fit(
    games: rating.Source,
    *,
    engine: Literal["mcmc", "laplace"] | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> "Fit":
    """By Laplace's method, unless that fails its check. It does so on small logs, where MCMC is quick."""
    from foosrank_pp.results.checks.agreement import agreement

    log = rating.as_log(games)
    if engine is None and len(log) <= _MOST_GAMES_TO_SAMPLE:
        engine = "mcmc"
        with suppress(ArithmeticError):
            fit = rating.fit(log, engine="laplace", progress=progress, **settings)
            if passed(agreement(fit).checks):
                return fit
        progress("The quick method is not accurate enough for these games, so the exact one is used")
    return rating.fit(log, engine=engine or "laplace", progress=progress, **settings)
