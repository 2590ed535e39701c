"""The Laplace engine's arithmetic: draws of the whole history, given learned parameters."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri, softmax

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.inference.laplace import skyline
from foosrank_pp.inference.laplace.newton import Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.learning.estimate import Estimate
from foosrank_pp.inference.learning.evidence import evidence_for
from foosrank_pp.inference.predictors import weighted_sum
from foosrank_pp.model.design import Design
from foosrank_pp.support.arrays import Floats, Integers

_BATCH = 16
# From this many unknowns, narrower batches keep the working arrays small.
_HUGE = 300_000
_FEWEST_PATHS = 48
# Unknowns times exact draws: what a second or two of conjugate gradients can deliver.
_PATH_BUDGET = 3e6
_MIXED_APPEARANCES, _MIXED_POINTS, _WIDER = 4000, 32, 1.4


@dataclass(frozen=True, eq=False)
class Draws:
    """The declared variables by name, with draws along the first axis."""

    current: dict[str, Floats]
    """The learned parameters, and every key's value in the last period."""
    paths: dict[str, Floats]
    """Whole histories, with the parameters that go with them. A large log gets fewer of these."""
    mixed: bool = False
    """Whether each draw of the skills was made under its own draw of spread and drift."""


def _mixture(log: Log, estimate: Estimate, count: int, rng: np.random.Generator) -> list[tuple[Floats, int]]:
    """Parameter values that stand for their posterior, each with its number of draws.

    Evenly spread points are weighted by the marginal likelihood. Linear effects follow along at
    their conditional means, since the smoother draws those itself.
    """
    from scipy.stats import qmc

    specification, evidence = estimate.specification, evidence_for(log, estimate.specification)
    scales = np.flatnonzero([name not in specification.linear for name in specification.learned])
    standard = ndtri(qmc.Sobol(len(scales), rng=rng).random(_MIXED_POINTS))
    root = np.linalg.cholesky(estimate.covariance[np.ix_(scales, scales)])
    points = estimate.scores + _WIDER * standard @ np.linalg.solve(root, estimate.covariance[scales])
    weights = softmax([evidence.log_posterior(at) for at in points] + (standard**2).sum(axis=1) / 2)
    counts = 2 * np.diff(np.round(weights.cumsum() * ((count + 1) // 2)).astype(int), prepend=0)
    return [(at, int(share)) for at, share in zip(points, counts, strict=True) if share]


def draw(log: Log, estimate: Estimate, count: int, rng: np.random.Generator) -> Draws:
    """Posterior draws. Few games leave the parameters vague, so a small log mixes over their values."""
    specification = estimate.specification
    unknowns = Unknowns(Design(log, specification), specification.linear)
    small = len(log.members) <= _MIXED_APPEARANCES / (1 if isinstance(log, Games) else 5)
    if mixed := small and len(specification.learned) > len(unknowns.effects):
        certain = 1e-30 * estimate.covariance
        parts = [
            _draw_given(unknowns, replace(estimate, scores=at, covariance=certain), share, rng)
            for at, share in _mixture(log, estimate, count, rng)
        ]
    else:
        parts = [_draw_given(unknowns, estimate, count, rng)]
    current, paths = _joined([part.current for part in parts]), _joined([part.paths for part in parts])
    for name, (mean, sd) in specification.vectors.items():
        # The skills were drawn under the means.
        current[name] = rng.normal(mean, sd, (len(current["rating"]), len(mean)))
        paths[name] = np.tile(np.float32(mean), (len(paths["skill"]), 1))
    return Draws(current, paths, mixed)


def _joined(parts: list[dict[str, Floats]]) -> dict[str, Floats]:
    return (
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0]} if parts[1:] else parts[0]
    )


def _variables(smoother: Smoother, columns: Floats, ends: Integers | None) -> dict[str, Floats]:
    """From columns of all unknowns, the whole histories; from columns of the `ends`, the current values."""
    unknowns, count = smoother.unknowns, columns.shape[1]
    found = {name: np.full(count, smoother.values[name]) for name in unknowns.design.specification.learned}
    for name, shifts in zip(unknowns.effects, columns[len(columns) - len(unknowns.effects) :], strict=True):
        found[name] = found[name] + shifts
    values = smoother.values | {name: found[name][:, None] for name in unknowns.effects}
    line = unknowns.design.skill
    nodes = np.arange(len(line)) if ends is None else line.current
    trends = [(term, [column[nodes] for column in own]) for term, own in unknowns.predictors.trends]
    skill = NEWCOMER_RATING + weighted_sum(trends, values, len(nodes))
    for chain, index in reversed(list(zip(unknowns.design.chains, unknowns.index, strict=True))):
        if (term := chain.term).transient and ends is not None:
            continue
        drawn = columns[index if ends is None else np.searchsorted(ends, index[chain.timeline.current])].T
        if term.predictor == "skill":
            skill = skill + drawn
            drawn = skill if chain is unknowns.design.chains[0] else drawn
        found |= (
            {term.variable: drawn.astype(np.float32, order="C")}
            if ends is None
            else {term.current: np.ascontiguousarray(drawn)}
        )
    return found


def _draw_given(unknowns: Unknowns, estimate: Estimate, count: int, rng: np.random.Generator) -> Draws:
    smoother, ends, pairs = Smoother(unknowns, estimate.values), unknowns.ends, (count + 1) // 2
    at = smoother.assembled(smoother.mean()[0])
    solves = min(pairs, max(_FEWEST_PATHS, int(_PATH_BUDGET / smoother.size)))
    halves: list[list[dict[str, Floats]]] = [[], []]
    shared: Floats = np.empty((len(ends), solves))
    width = _BATCH if smoother.size < _HUGE else _BATCH // 4
    for first in range(0, solves, width):
        batch = slice(first, min(first + width, solves))
        deviations = smoother.deviations(at, batch.stop - first, rng)
        for half, sign in zip(halves, (1, -1), strict=True):
            half.append(_variables(smoother, at.centre[:, None] + sign * deviations, None))
        if solves < pairs:
            deviations -= smoother.within_blocks(at, smoother.times_hessian(at, deviations))
        shared[:, batch] = deviations[ends]
    if solves < pairs:
        # Most of a player's uncertainty is their own, given everyone else. That part is cheap to draw
        # afresh, so a few exact draws of the rest are enough.
        own = skyline.colour(
            *unknowns.skyline.trailing(at.factor, ends), rng.standard_normal((len(ends), pairs))
        )
        shared = own + shared[:, np.arange(pairs) % solves]
    # Mirrored pairs make the draws' mean exact.
    current = _variables(smoother, at.centre[ends, None] + np.hstack([shared, -shared]), ends)
    noise = rng.standard_normal((2 * pairs, len(estimate.scores))) @ np.linalg.cholesky(estimate.covariance).T
    for (name, prior), scores in zip(
        estimate.specification.learned.items(), (estimate.scores + noise).T, strict=True
    ):
        if name not in unknowns.effects:
            current[name] = prior.value(scores)
    return Draws(current, _joined([*halves[0], *halves[1]]))
