"""The posterior against its reference, player by player."""

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games
from foosrank_pp.games.ordering import in_pieces, in_standard_order
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.inference.learning.choosing import lead_of_results
from foosrank_pp.inference.learning.estimate import values_at
from foosrank_pp.inference.online.fields import LARGEST_FIELD, QUADRATURE_NODES
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.results.checks.comparing import Agreement as Agreement
from foosrank_pp.results.checks.comparing import Gaps, Tolerance, by_player, standard_errors, verdicts
from foosrank_pp.results.checks.identities import by_identities
from foosrank_pp.results.checks.verdict import Check, at_most, passed
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.threads import single_threaded

_REPORT_IT = "If the chains converged, the model or its reference is wrong here; please report it."
_USE_MCMC = 'The approximation is poor on this log. Fit with `engine="mcmc"`.'
_EXACT = Tolerance(0, 0, 0, 0, _REPORT_IT)
# The identities are exact. This much is left for standard errors that long tails make too small.
_SAMPLED = Tolerance(0.1, 0.05, 0.08, 0.03, _REPORT_IT)
# Taking the posterior for normal costs this much.
_APPROXIMATE = Tolerance(0.5, 0.15, 0.25, 0.08, _USE_MCMC)
_MOST_PASSES = 150
# In units of one covariance multiplication: all passes together, and a game's or an event's fixed cost.
_BUDGET, _GAME_COST, _EVENT_COST = 2e10, 2e4, 5e6


def _parameter_cells(fit: Fit, filter_: Filter) -> tuple[Floats, Integers]:
    """Parameter values that stand for the posterior, and the one nearest to each draw."""
    learned, count = fit.specification.learned, len(fit.draws("rating"))
    scores = np.array([prior.score(fit.draws(name)) for name, prior in learned.items()]).reshape(-1, count).T
    each = _GAME_COST if isinstance(fit.games, Games) else _EVENT_COST
    cost = filter_.covariance_cost + each * len(fit.games)
    cells = int(min(_BUDGET / cost, _MOST_PASSES, count / 10))
    # A large Laplace fit draws all its skills under one spread and drift.
    paired = fit.sampler_settings.get("mixed")
    cells = min(cells, len(np.unique(scores.round(9), axis=0))) if paired and learned else 1
    if cells < 2:
        return scores.mean(axis=0, keepdims=True), np.zeros(count, np.int64)
    from scipy.cluster.vq import kmeans2

    centres, cell = kmeans2(scores, cells, minit="++", rng=0)
    return centres, cell


def _is_exact(fit: Fit) -> bool:
    """No player meets two likelihoods, so the filter never has to forget a posterior's shape."""
    small = np.diff(fit.games.game_starts).max() <= max(QUADRATURE_NODES)
    plain = len(fit.specification.terms) == 1 and not fit.specification.learned
    return bool(small and plain and not fit.approximate and fit.games.games_played.max() == 1)


def agreement(fit: Fit) -> Agreement:
    """MCMC is held to exact identities. The Laplace engine, which is the smoother, is set beside the filter;
    where those two approximations disagree, the identities say whether the fault is the filter's."""
    specification = fit.specification
    derived = [repr(part.name) for part in (*specification.terms, specification.outcome) if not part.has_twin]
    if specification.is_opaque or not specification.has_its_code:
        parts = [repr(term.name) for term in specification.own_terms] + [
            "the extension"
        ] * specification.extended
        return _unchecked(f"Your own PyMC ({', '.join(parts or derived)}) has no twin here")
    if np.diff(fit.games.game_starts).max() > LARGEST_FIELD or len(fit.games.players) < 2:
        return _unchecked(f"The reference handles fields of 2 to {LARGEST_FIELD:,}")
    with single_threaded():
        found = _compared(fit)
    if derived:
        message = (
            f"Your own {', '.join(derived)} has no independent reference: its twin is derived from its "
            "declaration, so these checks test only the sampler."
        )
        found.checks.append(Check("own_reference", False, np.nan, np.nan, message, advice=True))
    return found


def _compared(fit: Fit) -> Agreement:
    if not fit.approximate:
        return _by_filter(fit, exact=True) if _is_exact(fit) else by_identities(fit, _SAMPLED)
    # A fit saved at version 1 kept no parameters with its histories.
    paired = fit.specification.learned.keys() <= fit.stored["paths"].variables.keys()
    # The filter would take counted rows and clusters only roughly.
    if paired and (fit.games.counts is not None or fit.specification.cluster):
        return by_identities(fit, _APPROXIMATE)
    found = _by_filter(fit, exact=False)
    return by_identities(fit, _APPROXIMATE) if paired and not passed(found.checks) else found


def _by_filter(fit: Fit, exact: bool) -> Agreement:
    """Each draw is standardised by the filter at that draw's parameters, and should then be Normal(0, 1)."""
    filter_ = Filter.of(in_standard_order(in_pieces(fit.games)), fit.specification)
    centres, cell = _parameter_cells(fit, filter_)
    runs = [filter_.run(values_at(fit.specification, centre), joint=True) for centre in centres]
    players, everyone = runs[0].tracked, len(fit.games.players)
    if len(players) < 2:
        return _unchecked("The pool is too large for the reference to keep any players' covariance")
    draws = fit.draws("rating")[:, players].astype(float)
    means = NEWCOMER_RATING + np.array([run.trace.mean[players - everyone] for run in runs])
    variances = np.array([np.diag(run.covariance) for run in runs])
    if not exact:
        draws, means = draws - draws.mean(axis=1, keepdims=True), means - means.mean(axis=1, keepdims=True)
        variances += [run.covariance.mean() - 2 * run.covariance.mean(axis=1) for run in runs]
    scores = (draws - means[cell]) / np.sqrt(variances[cell])
    # Laplace's draws come in mirrored pairs, so their mean is exact and only half of them tell of the sd.
    chains, doubling = (0, np.sqrt(2)) if fit.approximate else (fit.chains, 1.0)
    influence = doubling * (scores - scores.mean(axis=0)) ** 2 / scores.var(axis=0) / 2
    gaps = Gaps(
        scores.mean(axis=0),
        standard_errors(scores, chains) * (not fit.approximate),
        np.log(scores.std(axis=0)),
        standard_errors(influence, chains),
        float(standard_errors(influence.mean(axis=1, keepdims=True), chains)[0]),
    )
    names = [fit.games.players[player] for player in players]
    sds = np.sqrt(variances[cell].mean(axis=0) + means[cell].var(axis=0))
    table = by_player(names, draws, means[cell].mean(axis=0), sds, gaps)
    return Agreement(exact, table, verdicts(names, everyone, gaps, _EXACT if exact else _APPROXIMATE))


def _unchecked(reason: str) -> Agreement:
    message = f"{reason}, so this fit is unchecked against the reference."
    return Agreement(False, pd.DataFrame(), [Check("reference", False, np.nan, np.nan, message, advice=True)])


def against_results(fit: Fit) -> list[Check]:
    """A model of scores can be sampled rightly and still be the wrong model."""
    if not fit.specification.has_its_code or (lead := lead_of_results(fit.games, fit.specification)) is None:
        return []
    good = "It forecasts no worse than a model of results alone."
    return [at_most("against_results", lead.size, lead.limit, good, lead.warning(fit.model))]
