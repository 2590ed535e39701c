"""One self-contained HTML page for a fit of either kind."""

import os

import pandas as pd

from foosrank_pp.api import rating
from foosrank_pp.api.quick import quick_fit
from foosrank_pp.chess.posterior import CompetenceFit
from foosrank_pp.chess.report.page import write_chess
from foosrank_pp.games.logs import Log
from foosrank_pp.report.page import write_ratings
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, require_writable


def write_report(
    fit: Fit | CompetenceFit | rating.Source, path: PathLike, *, title: str | None = None
) -> list[Check]:
    """Write the page, and return the checks that it shows. It is written even if one fails, and says so.

    A log in place of `fit` is fitted first: by Laplace's method, or by MCMC where that fails its check.
    """
    require_writable(path, *([fit] if isinstance(fit, str | os.PathLike) else []), kind=".html")
    if isinstance(fit, Log | pd.DataFrame | str | os.PathLike):
        fit = quick_fit(fit, seed=1)
    if not isinstance(fit, Fit | CompetenceFit):
        raise InputError("A report needs a posterior: give it a log or the result of fit, not of rate.")
    return write_ratings(fit, path, title) if isinstance(fit, Fit) else write_chess(fit, path, title)
