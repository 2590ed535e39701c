"""What takes a fit of either kind, of ratings or of chess competence: check, load and report."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from foosrank_pp.games.logs import Log
from foosrank_pp.games.wording import worded
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.schema import with_code
from foosrank_pp.model.terms.base import Term
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.results import saving
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.storage import as_tree, interpreting, read_groups
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, require_writable

if TYPE_CHECKING:
    from foosrank_pp.chess.posterior.fit import CompetenceFit
    from foosrank_pp.results.sources import Source


def check(fitted: "Fit | CompetenceFit", *, advice: bool = True) -> list[Check]:
    """Convergence and agreement with the reference, then as advice predictive checks and prior
    sensitivity."""
    from foosrank_pp.inference.mcmc.diagnostics import diagnose, monitored
    from foosrank_pp.results.checks.adequacy import adequacy
    from foosrank_pp.results.checks.agreement import against_results, agreement
    from foosrank_pp.results.checks.convergence import convergence_checks
    from foosrank_pp.results.checks.predictive import predictive
    from foosrank_pp.results.checks.sensitivity import prior_sensitivity

    if not isinstance(fitted, Fit):
        from foosrank_pp.chess.checks import competence_checks
        from foosrank_pp.chess.posterior.fit import CompetenceFit

        if not isinstance(fitted, CompetenceFit):
            raise InputError("A check needs a posterior: give it the result of fit, not of rate or read.")
        return competence_checks(fitted)
    shown = monitored(map(str, fitted.idata["posterior"].data_vars), fitted.specification)
    checks = [] if fitted.approximate else convergence_checks(diagnose(fitted.idata, shown))
    checks += agreement(fitted).checks + adequacy(fitted) + against_results(fitted)
    checks += predictive(fitted).checks + prior_sensitivity(fitted) if advice else []
    return [replace(check, message=worded(check.message, fitted.games)) for check in checks]


def _load(path: PathLike, history: bool = True) -> "Fit | CompetenceFit":
    groups, header = read_groups(path, history)
    with interpreting(path):
        if header["kind"] == saving.KIND:
            return Fit(**saving.saved_fields(groups, header))
        from foosrank_pp.chess.posterior.fit import CompetenceFit

        return CompetenceFit.from_saved(as_tree(groups), header)


def load(
    path: PathLike,
    *,
    own_terms: OwnTerm | Sequence[OwnTerm] = (),
    extend: Callable[[Any], object] | None = None,
    terms: Term | Sequence[Term] = (),
    outcome: Outcome | None = None,
) -> Any:
    """A saved `Fit`, or a saved chess fit. Code is never saved: forecasts need any `terms`, `outcome` or
    `own_terms` again, and `build` needs `extend`."""
    from foosrank_pp.model.model import Model

    given = Model(own_terms=own_terms, terms=terms, outcome=outcome)
    parts = [*given.listed("own_terms"), *given.listed("terms"), *filter(None, [outcome])]
    if not parts and extend is None:
        return _load(path)
    fitted = load_ratings(path)
    return replace(fitted, specification=with_code(fitted.specification, parts, extend, path))


def load_ratings(path: PathLike, history: bool = True) -> Fit:
    """Without `history` it loads sooner, and answers only from the log's last date on."""
    if not isinstance(fitted := _load(path, history), Fit):
        raise InputError(
            f"{path} is a chess competence fit, which has no ratings. Give the --out of `foosrank fit`."
        )
    return fitted


def write_report(
    fit: "Fit | CompetenceFit | Source", path: PathLike, *, title: str | None = None
) -> list[Check]:
    """Write the page, and return the checks that it shows. It is written even if one fails, and says so.

    A log in place of `fit` is fitted first: by Laplace's method, or by MCMC where that fails its check.
    """
    from foosrank_pp.chess.posterior.fit import CompetenceFit
    from foosrank_pp.chess.report.page import write_chess
    from foosrank_pp.report.page import write_ratings
    from foosrank_pp.results.engines import quick_fit

    require_writable(path, *([fit] if isinstance(fit, str | os.PathLike) else []), kind=".html")
    if isinstance(fit, Log | pd.DataFrame | str | os.PathLike):
        fit = quick_fit(fit, seed=1)
    if not isinstance(fit, Fit | CompetenceFit):
        raise InputError("A report needs a posterior: give it a log or the result of fit, not of rate.")
    return write_ratings(fit, path, title) if isinstance(fit, Fit) else write_chess(fit, path, title)
