"""Where nothing moves in time, the smoother's answer in the form of a filter's."""

import numpy as np

from foosrank_pp.inference.laplace import skyline
from foosrank_pp.inference.laplace.newton import Smoother
from foosrank_pp.inference.laplace.unknowns import Unknowns
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.inference.online.schedule import Trace
from foosrank_pp.inference.online.state import Filtered
from foosrank_pp.model.design import Design
from foosrank_pp.model.parameters import Values
from foosrank_pp.support.arrays import Floats

_MOST_DENSE = 3000


def _covariance(design: Design, values: Values, centre: Floats) -> Floats:
    """Of the nodes, with the doubt about the linear effects. Each walk takes on that of the effects in
    skill."""
    unknowns = Unknowns(design, design.specification.linear)
    smoother, nodes = Smoother(unknowns, values), unknowns.nodes
    shifts = [values[name] - smoother.values[name] for name in unknowns.effects]
    covariance = np.linalg.inv(smoother.hessian(smoother.expand(np.append(centre, shifts))).toarray())
    loads = np.zeros((nodes, len(shifts)))
    for term, columns in unknowns.predictors.trends:
        for parameter, column in zip(term.parameters, columns, strict=False):
            if parameter.name in unknowns.effects:
                loads[unknowns.index[0], unknowns.effects.index(parameter.name)] = column
    rows = covariance[:nodes] + loads @ covariance[nodes:]
    return np.asarray(rows[:, :nodes] + rows[:, nodes:] @ loads.T)


def smoothed(filter_: Filter, values: Values) -> Filtered:
    """Unlike a filter's, it owes nothing to the order of the games."""
    schedule = filter_.schedule
    design = Design(schedule.log, schedule.design.specification)
    smoother = Smoother(unknowns := Unknowns(design), values)
    at, place = smoother.mean()[0], np.empty(unknowns.size, np.int64)
    for components, index, chain in zip(
        schedule.components, unknowns.index, unknowns.design.chains, strict=True
    ):
        place[components] = index[chain.timeline.current]
    (one, other), players = (place[side] for side in schedule.cells), len(schedule.log.players)
    pooled, tracked = (
        np.arange(count * (unknowns.size <= _MOST_DENSE)) for count in (unknowns.size, players)
    )
    if len(pooled):
        covariance = _covariance(design, values, at.centre)
        own, shared = covariance[one, other], covariance[np.ix_(place, place)]
    else:
        later, earlier = np.maximum(one, other), np.minimum(one, other)
        stored = (earlier >= unknowns.skyline.first[later]) & (
            unknowns.block[later] == unknowns.block[earlier]
        )
        inverse = skyline.selected_inverse(unknowns.skyline, at.factor)
        own, shared = stored * inverse[stored * (unknowns.skyline.origin[later] + earlier)], np.zeros((0, 0))
    layout, mean, whose = schedule.layout, at.centre[place], schedule.design.skill.key[schedule.stops]
    skills = mean[layout.block_starts[whose]] + filter_.predictors.trend(values)[schedule.stops]
    trace = Trace.empty(schedule.log)._replace(mean=skills, variance=own[layout.cell_starts[whose]])
    return Filtered(schedule, trace, mean, own, pooled, shared, tracked)
