"""What both engines share: their notes and timings, and the settings learned before they start."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from foosrank_pp.games.logs import Log
from foosrank_pp.games.ordering import in_standard_order
from foosrank_pp.inference.learning.estimate import Estimate
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.options import Fitting
from foosrank_pp.model.design import Design, loadings
from foosrank_pp.model.endings import ending_for
from foosrank_pp.model.planning import Plan
from foosrank_pp.model.specification import Specification
from foosrank_pp.support.progress import Progress
from foosrank_pp.support.threads import single_threaded

_CONVINCING = math.log(20)


@dataclass
class Work:
    engine: Fitting
    progress: Progress
    notes: list[str]
    cpu_seconds: dict[str, float] = field(
        default_factory=lambda: {"prepare": 0.0, "compile": 0.0, "sample": 0.0}
    )

    @contextmanager
    def stage(self, name: str, label: str) -> Iterator[None]:
        self.progress(label)
        began = time.process_time()
        with single_threaded():
            yield
        self.cpu_seconds[name] = self.cpu_seconds.get(name, 0.0) + time.process_time() - began


def arranged(log: Log, specification: Specification) -> Log:
    """In one order, any order of the rows gives the same answer. A static model needs only their counts."""
    return log.reduced if specification.is_static else in_standard_order(log)


def count_unknowns(log: Log, specification: Specification) -> int:
    return Design(log, specification).unknowns


def learn_settings(plan: Plan, work: Work) -> Estimate:
    with work.stage("prepare", "Learning the settings"):
        # A filter would otherwise feel the order of the rows.
        log = in_standard_order(plan.log) if plan.specification.has_own_code else plan.log
        estimate = learn(log, plan.specification)
    work.notes += findings(plan.log, plan.specification, estimate)
    return estimate


def _cluster_note(log: Log, asked: Specification, estimate: Estimate) -> list[str]:
    """By the design effect: what a player's games on one value can tell is capped by its offset's
    variance."""
    if (term := asked.cluster) is None:
        return []
    column, spread = term.column, estimate.values.get(term.parameters[0].name)
    if spread is None:
        return [f"Games that share a value of {column} turn out to be as good as independent."]
    uses = loadings(log, term)
    each = estimate.specification.outcome.information(
        0.0, estimate.values, ending_for(log, estimate.specification)
    )
    information = each * np.bincount(uses.key, log.repeats[uses.side // 2] * uses.weight**2)
    alone, together = (
        np.bincount(uses.player, part) for part in (information, information / (1 + spread**2 * information))
    )
    ratio = np.median(np.sqrt(alone[alone > 0] / together[alone > 0]))
    return [
        f"Ratings and intervals are for a new {column}. Games that share one are alike, so intervals are "
        f"about {ratio:.1f} times as wide as if each stood alone (`cluster=False` takes them so)."
    ]


def findings(log: Log, asked: Specification, estimate: Estimate) -> list[str]:
    """What the games decided of the optional terms, and whether they bear out those that were asked for."""
    kept = estimate.specification
    found = {name.partition("[")[0]: kept.about[name] for name in asked.optional if name in kept.parameters}
    notes = [
        f"The games give evidence of {name} ({about.meaning}), so it is in the model."
        for name, about in found.items()
    ]
    if held := [name for name in asked.learned if name in kept.fixed]:
        notes.append(
            f"A weight above 1 would make one game look like a pattern, so {', '.join(held)} "
            f"{'were' if len(held) > 1 else 'was'} learned with lighter weights, and then fixed."
        )
    if kept.hides_side:
        notes.append(
            "The order of the sides may be known only after a game, so forecasts leave side out. If it is "
            "known before, give `side_effect=True`."
        )
    if "side" in asked.optional and "side" not in kept.parameters and asked.side_known:
        notes.append("The sides show no clear advantage, so none is modelled (`side_effect=True` adds it).")
    for name, support in estimate.support.items():
        odds = "over a million to 1" if support > 14 else f"{math.exp(support):,.{int(support < 3)}f} to 1"
        question = kept.about[name].question
        notes.append(
            f"There are real differences {question}: the games favour them by {odds}."
            if support >= _CONVINCING
            else (
                f"There is no real difference {question} in these games (odds of {odds}, where 20 to 1 "
                "would convince)."
            )
        )
    return notes + _cluster_note(log, asked, estimate)
