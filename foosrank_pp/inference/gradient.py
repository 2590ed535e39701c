"""The slope of the log posterior at a draw of the declared variables."""

from typing import Any, NamedTuple

import numpy as np

from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.jit import jit

_NUDGE = 1e-6


class Gradient(NamedTuple):
    log_density: float
    """Of the chains and the games, given the parameters."""
    nodes: Floats
    """By the smoother's unknowns."""
    centred: Floats
    """By each learned parameter's score under its prior, with the chains' values held."""
    non_centred: Floats
    """The same with their standardised steps held."""


@jit
def _by_steps(slope: Floats, previous: Integers, kept: Floats) -> Floats:
    """A step moves its own node and, by the shares kept, all later ones."""
    total = slope.copy()
    for node in range(len(total) - 1, -1, -1):
        total[previous[node]] += kept[node] * total[node]
    return total


def gradient(unknowns: Unknowns, variables: Values) -> Gradient:
    specification = unknowns.design.specification
    predictors = unknowns.predictors
    previous = unknowns.previous
    values = {
        name: variables[name] for name in (*specification.learned, *specification.vectors)
    } | specification.fixed
    point = np.empty(unknowns.size)
    for chain, index in zip(unknowns.design.chains, unknowns.index, strict=True):
        point[index] = variables[chain.term.variable]
        if index is not unknowns.index[0] and chain.term.predictor == "skill":
            point[unknowns.index[0]] -= point[index]
    point[unknowns.index[0]] -= NEWCOMER_RATING + predictors.trend(values)
    rows = unknowns.matrix @ point + predictors.offsets(values)
    kept, variance = unknowns.transitions(values)
    logs, slope = unknowns.likelihood.slope(rows, values)
    step, from_games = point - kept * point[previous], unknowns.transposed @ slope
    pull, by_step = step / variance, _by_steps(from_games, previous, kept)
    of_chains, slopes = specification.parameters_of(Latent), np.empty((2, len(specification.learned)))
    for number, (name, prior) in enumerate(specification.learned.items()):
        score = prior.score(values[name])
        moved = values | {name: values[name] + prior.value(score + _NUDGE) - prior.value(score)}
        change: list[Any]
        if name in of_chains:
            more_kept, more_variance = unknowns.transitions(moved)
            shift, growth = (more_kept - kept) * point[previous], (more_variance / variance - 1) / 2
            change = [pull @ shift + (pull * step - 1) @ growth, by_step @ (shift + step * growth)]
        elif name in predictors.column_of:
            change = [(moved[name] - values[name]) * (predictors.column_of[name] @ slope)] * 2
        else:
            change = [(unknowns.likelihood.slope(rows, moved)[0] - logs).sum()] * 2
        slopes[:, number] = np.array(change) / _NUDGE - score
    density = logs.sum() - (pull @ step + np.log(2 * np.pi * variance).sum()) / 2
    return Gradient(
        float(density), from_games - pull + np.bincount(previous, kept * pull, len(pull)), *slopes
    )
