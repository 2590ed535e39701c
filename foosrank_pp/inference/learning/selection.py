"""Learn the parameters, and keep the optional terms for which the games give evidence."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from foosrank_pp.games.columns import numbers_of
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.inference.laplace.newton import Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.learning.estimate import Estimate
from foosrank_pp.inference.learning.evidence import (
    FilterEvidence,
    LaplaceEvidence,
    for_learning,
    suits_laplace,
)
from foosrank_pp.inference.learning.refining import refine
from foosrank_pp.inference.likelihood import Likelihood
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.model.design import Design
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Latent, Sharpness
from foosrank_pp.support.arrays import Floats

_JUDGED, _FIRST_LOOK = 20_000, 80_000
_DOUBT, _HIGH, _TURNS = 1.5, 1.5, 4
# With fewer games each, skills are far from normal, and the smoother would overstate their spread. Games then
# seldom close a circle, so the filter loses little by leaving out the covariance.
_GAMES_TO_REFINE = 12


@dataclass(frozen=True, eq=False)
class _Learner:
    log: Log
    by_laplace: bool
    """One approximation serves all the models that are compared."""

    def estimate(self, specification: Specification, start: Values, joint: bool) -> Estimate:
        if self.by_laplace:
            return LaplaceEvidence(self.log, specification).estimate(specification.scores_near(start))
        return FilterEvidence(self.log, specification, joint).estimate(specification.scores_near(start))

    def without(self, estimate: Estimate, names: Collection[str], joint: bool) -> Estimate:
        """A refit, which keeps the covariance if that is wanted and affordable."""
        simpler = estimate.specification.without(names)
        if not names and (estimate.joint or not (joint and FilterEvidence(self.log, simpler, joint).joint)):
            return estimate
        return self.estimate(simpler, estimate.values, joint)

    def forecast_loss(self, estimate: Estimate) -> float:
        """The log loss of day-ahead forecasts of the latest results."""
        assert isinstance(self.log, Games)
        filter_, latest = Filter.of(self.log, estimate.specification), slice(-_JUDGED, None)
        trace = filter_.run(estimate.values, joint=estimate.joint, exact=False).trace
        results = self.log.result[latest]
        chances = filter_.chances(trace, estimate.values, latest)
        return float(-np.log(chances[1 - results, np.arange(len(results))] + 1e-12).sum())


def _absences(estimate: Estimate) -> Floats:
    """The score at which each parameter vanishes. A positive one's is extrapolated from its estimate, along
    the power of it in which the likelihood is nearest to normal."""
    about, priors = estimate.specification.about, estimate.specification.learned.items()
    return np.array([
        score - 1 / ((1 + about[name].is_sd) * prior.width) if prior.positive else prior.score(0.0)
        for (name, prior), score in zip(priors, estimate.scores, strict=True)
    ])  # fmt: skip


def _savage_dickey(lead: float, variance: float, absent: float) -> float:
    """The log Bayes factor for a parameter that lies `lead` from the score at which it is `absent`."""
    return float(lead**2 / variance + np.log(variance) - absent**2) / 2


def _unsupported(estimate: Estimate, needed: Mapping[str, float]) -> list[str]:
    """Those with less than the evidence needed, weakest first; each is judged without those before it."""
    specification, absent = estimate.specification, _absences(estimate)
    scores, covariance, dropped = estimate.scores, estimate.covariance, list[str]()
    errors = (scores - absent) / np.sqrt(np.diag(covariance))
    clear = {name for name, size in zip(specification.learned, errors, strict=True) if size > 2}
    while True:
        shortfalls = {}
        for index, (name, prior) in enumerate(specification.learned.items()):
            if name in needed and name not in dropped:
                lead = scores[index] - absent[index]
                about = specification.about[name]
                lead = max(lead, 0) if prior.positive or about.one_sided or about.offsets in clear else lead
                shortfalls[index, name] = needed[name] - _savage_dickey(
                    lead, covariance[index, index], absent[index]
                )
        if not shortfalls or not max(shortfalls.values()) > 0:
            return dropped
        index, name = max(shortfalls, key=shortfalls.__getitem__)
        dropped.append(name)
        following = covariance[index] / covariance[index, index]
        scores = scores + following * (absent[index] - scores[index])
        covariance = covariance - np.outer(following, covariance[index])


def _selected(learner: _Learner, best: Estimate, joint: bool) -> Estimate:
    """Without the optional terms that lack evidence, starting from an estimate that kept no covariance."""
    about, optional = best.specification.about, best.specification.optional
    needed = {name: about[name].evidence or 0.0 for name in optional}
    scales = [name for name in optional if about[name].prior.positive]
    # For a scale the ratio at zero is only a guide, so it settles the clear cases and a refit the rest.
    lenient = {name: min(needed[name] - _DOUBT, 0.0) for name in scales}
    for _ in range(2):
        # From high in its prior, the extrapolation to zero fails altogether.
        high = {
            name for name, score in zip(best.specification.learned, best.scores, strict=True) if score > _HIGH
        }
        best = learner.without(
            best, _unsupported(best, {n: v for n, v in lenient.items() if n not in high}), joint
        )
    for name in _unsupported(best, {name: needed[name] + 3 * _DOUBT for name in scales}):
        simpler = learner.without(best, [name], best.joint)
        best = simpler if best.log_evidence - simpler.log_evidence < needed[name] else best
    while dropped := _unsupported(best, {name: needed[name] for name in optional if name not in scales}):
        best = learner.without(best, dropped, joint)
    for name in [name for name in best.specification.optional if about[name].costly]:
        # Such a term can also soak up mere scatter in the scores, so it must earn its place in forecasts too.
        loss, simpler = learner.forecast_loss(best), learner.without(best, [name], best.joint)
        best = simpler if learner.forecast_loss(simpler) <= loss else best
    return learner.without(best, [], joint)


def _with_longer_pasts(learner: _Learner, best: Estimate) -> Estimate:
    """Those who were there when the log began get as much experience as the games bear out."""
    for _ in range(2):
        specification = best.specification
        terms = tuple(term.lengthened() for term in specification.terms)
        if terms == specification.terms:
            break
        longer = learner.estimate(replace(specification, terms=terms), best.values, best.joint)
        if longer.log_evidence <= best.log_evidence:
            break
        best = longer
    return best


def _with_fitted_vectors(log: Log, estimate: Estimate) -> Specification:
    """By turns, the skills given each term's vectors, and those given the skills."""
    specification, values = estimate.specification, estimate.values
    for _ in range(_TURNS):
        smoother = Smoother(Unknowns(Design(log, specification)), values)
        rows, terms = smoother.matrix @ smoother.mean()[0].centre + smoother.offset, list(specification.terms)
        for number, term in enumerate(terms):
            if isinstance(term, Sharpness) and term.vectors:
                others = replace(specification, terms=(*terms[:number], *terms[number + 1 :]))
                scaled = rows.copy()
                scaled[: len(log)] *= term.factor(log, values)
                found = Likelihood(Design(log, others)).expand(scaled, values)
                terms[number] = term.refitted(
                    log, *(part[: len(log)] for part in (rows, found.slope, found.curvature.diagonal()))
                )
        specification = replace(specification, terms=tuple(terms))
    return specification


def _with_light_weights(log: Log, specification: Specification) -> Log | None:
    """The log with its weights scaled to at most 1; None if they are so already."""
    if (name := specification.weight) is None:
        return None
    weights = np.nan_to_num(numbers_of(log, name), nan=1.0)
    if weights.max() <= 1:
        return None
    light = np.minimum(weights / max(float(np.quantile(weights, 0.9)), 1), 1)
    return replace(log, game_columns={**log.game_columns, name: light})


def learn(log: Log, specification: Specification, *, joint: bool = True) -> Estimate:
    """The most probable parameters, for a specification in which no term is optional any more.

    A weight above 1 acts like copies of a game, which always agree, so that any term which can explain a
    single game looks huge. Terms are therefore chosen, and their scales then fixed, under lighter weights.
    """
    if not specification.learned or (light := _with_light_weights(log, specification)) is None:
        return _learn(log, specification, joint)
    first = _learn(light, specification, joint)
    scales = {name: float(f"{first.values[name]:.4g}") for name in first.specification.parameters_of(Latent)}
    held = replace(first.specification, parameters={**first.specification.parameters, **scales})
    return replace(_learn(log, held, joint), support=first.support)


def _learn(log: Log, specification: Specification, joint: bool) -> Estimate:
    if not specification.learned:
        return Estimate(replace(specification, optional=()), np.zeros(0), np.zeros((0, 0)), np.nan)
    by_laplace, about = suits_laplace(log, specification), specification.about
    learner = _Learner(log.reduced if by_laplace else for_learning(log, specification), by_laplace)
    guess = specification.outcome.first_guess(log) if isinstance(log, Games) else {}
    if len(learner.log) > 1.5 * _FIRST_LOOK and not (by_laplace or specification.is_static):
        # The terms that so many games speak against are not worth weighing on all the rest.
        early = _Learner(learner.log.select(np.arange(_FIRST_LOOK)), False).estimate(
            specification, guess, False
        )
        specification = specification.without(
            _unsupported(early, dict.fromkeys(specification.optional, -_DOUBT))
        )
        guess = early.values
    best = _selected(learner, learner.estimate(specification, guess, False), joint)
    # Sides that turn out to be alike should leave no trace, even in where the search stops.
    if "side" in specification.optional and "side" not in best.specification.parameters:
        return _learn(log, specification.without(["side"]), joint)
    # The values of one term stay or go together. Any one of them is evidence for it.
    stems = {name.partition("[")[0] for name in best.specification.parameters}
    whole = specification.without([n for n in specification.optional if n.partition("[")[0] not in stems])
    if len(whole.parameters) > len(best.specification.parameters):
        best = learner.estimate(whole, best.values, joint)
    best = _with_longer_pasts(learner, best)
    if specification.vectors:
        best = learner.estimate(_with_fitted_vectors(log, best), best.values, joint)
    support = {
        name: best.log_evidence - learner.without(best, [name], best.joint).log_evidence
        for name in best.specification.learned
        if about[name].question
    }
    if joint and not by_laplace and len(best.scores):
        sparse = log.typical_games < _GAMES_TO_REFINE
        if best.joint or sparse:
            best = FilterEvidence(learner.log, best.specification, best.joint).measured(best)
        # The pieces of counted rows are only a first approximation.
        if not (sparse or best.specification.cluster) and (not best.joint or learner.log.counts is not None):
            best = refine(log, best)
    return replace(best, specification=replace(best.specification, optional=()), support=support)
