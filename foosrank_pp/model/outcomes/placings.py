"""Plackett-Luce: each place goes to one of those left, in proportion to 10^(skill/400).

Entrants who share a place finished in some unknown order; non-finishers share the last. Summing over a
tie's orders equals ∫ exp(-t) ∏ (1 - exp(-odds × t)) dt, where the odds are against all those behind. A
fixed grid takes that integral, so the cost is linear in the field and in the size of a tie.

Its twin is `plackett_luce`. Between two entrants it is Elo's curve, which forecasts their duel.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.scale import ELO_POINTS, NEWCOMER_RATING
from foosrank_pp.model.outcomes.logistic import Logistic
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.symbols import Symbolic, chains, pt
from foosrank_pp.support.arrays import Floats, Integers, row_of_item

_TIE_POINTS = 96


def _log_strength(strength: Any) -> Any:
    return (strength - NEWCOMER_RATING) * (np.log(10) / ELO_POINTS)


def _changes(values: Symbolic) -> Symbolic:
    return pt.concatenate([[True], pt.neq(values[1:], values[:-1])])


def _tie_logp(odds: Symbolic, tie: Symbolic, ties: Symbolic, largest: Symbolic) -> Symbolic:
    # With t = exp(s - exp(-s)), the integrand dies away double-exponentially at both ends.
    spacing = (pt.log(largest + 40.0) + 3.5) / _TIE_POINTS
    s = spacing * np.arange(_TIE_POINTS) - 3.2
    time = pt.exp(s - pt.exp(-s))
    log_weight = pt.log(spacing * time * (1 + pt.exp(-s))) - time
    ahead = pt.zeros((ties, _TIE_POINTS))[tie].inc(pt.log(-pt.expm1(-odds[:, None] * time)))
    return pt.logsumexp(ahead + log_weight, axis=1)


def _places(event: Integers, slowness: Floats) -> Integers:
    """Places from 1 within each event, equal where `slowness` is."""
    order = np.lexsort((slowness, event))
    ranked, index = slowness[order], np.arange(len(event))
    opens = np.concatenate([[True], (ranked[1:] != ranked[:-1]) | (event[1:] != event[:-1])])
    places = np.empty(len(event), np.int64)
    places[order] = np.maximum.accumulate(index * opens) - np.searchsorted(event, event) + 1
    return places


@dataclass(frozen=True, kw_only=True)
class FinishingOrder(Logistic):
    formula = "each place goes to one of those left, in proportion to 10^(strength / 400)"
    observes, draw_parameter = "finishing order", None
    parameters = ()  # type: ignore[assignment]

    def observed(self, events: Any) -> Integers:
        """Places from 1, with ties sharing the best."""
        return np.asarray(
            pd.Series(events.places).groupby(row_of_item(events.event_starts)).rank("min"), np.int64
        )

    def with_observed(self, events: Any, drawn: Integers) -> Any:
        return replace(events, places=drawn.astype(float))

    def conditions(self, events: Any) -> dict[str, Any]:
        return {"entrant_event": row_of_item(events.event_starts)}

    def logp(self, place: Symbolic, given: Values) -> Symbolic:
        """Each entrant's chance of their place given those ahead; a tie's is split evenly among its
        members."""
        count = place.shape[0]
        log_strength = _log_strength(given["difference"])
        event = given["entrant_event"]
        rank = event.astype("int64") * (count + 1) - place
        order = pt.argsort(rank)
        opens_event, opens_group = _changes(event[order]), _changes(rank[order])
        group, group_start = pt.cumsum(opens_group) - 1, pt.nonzero(opens_group)[0]
        group_size, is_last = pt.bincount(group)[group], opens_event[group_start][group]

        strength = pt.exp(log_strength[order])
        from_here_back = chains.accumulate(strength, pt.maximum(pt.arange(count) - 1, 0), 1.0 - opens_event)
        logp = pt.eq(group_size, 1) * (log_strength[order] - pt.log(from_here_back))

        tied = pt.nonzero((group_size > 1) & ~is_last)[0]
        tie = pt.cumsum(opens_group[tied]) - 1
        odds = strength[tied] / from_here_back[group_start[group[tied]] - 1]
        ties = _tie_logp(odds, tie, opens_group[tied].sum(), (group_size * ~is_last).max())
        return logp[tied].inc(ties[tie] / group_size[tied])[pt.argsort(order)]

    def draw(self, rng: np.random.Generator, given: Values) -> Integers:
        return _places(given["entrant_event"], -rng.gumbel(_log_strength(given["difference"])))
