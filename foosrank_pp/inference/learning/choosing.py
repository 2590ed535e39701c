"""Let the games choose between outcomes, by how well each forecasts the next result."""

from dataclasses import dataclass, replace

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.ordering import in_pieces, in_standard_order
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.model.model import Model
from foosrank_pp.model.outcomes.built_in import OUTCOMES
from foosrank_pp.model.planning import Plan, usual_model
from foosrank_pp.model.settings import DYNAMICS
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Latent
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.threads import single_threaded

OF_RESULTS = "glicko"
CLEARLY_WORSE = 0.015
"""In log loss a game, when it is also more than two and a half standard errors."""

_LATEST, _FEWEST = 3000, 20
_DRAWS_THAT_COUNT = 0.02
# Standard errors by which a rival must lead to replace the usual model, and by which it must to condemn one.
_TO_REPLACE, _TO_CONDEMN = 1.5, 2.5
_WORTH_A_CHANGE = 0.01
_COUNTABLE = 30


@dataclass(frozen=True)
class Lead:
    """How much lower a rival's log loss is than a model's, on the same games."""

    rival: str
    loss: float
    """The model's own."""
    size: float
    se: float

    @property
    def limit(self) -> float:
        return max(CLEARLY_WORSE, _TO_CONDEMN * self.se)

    def warning(self, model: str) -> str:
        return (
            f"The {model} model forecasts these games clearly worse than a model of results alone (log loss "
            f"{self.loss:.3f} against {self.loss - self.size:.3f}), so its ratings and odds mislead. "
            f'Use `model="{self.rival}"`, or name no model.'
        )


class Contest:
    """Each game among a log's latest, forecast from those before it with skill and the sides alone."""

    def __init__(self, log: Games, specification: Specification) -> None:
        recent = log.select(log.days >= log.days[-min(_LATEST, len(log))]) if log.counts is None else log
        ordered = in_pieces(in_standard_order(recent))
        self._games = ordered.select(np.arange(len(ordered))[-_LATEST:])
        extras = {
            p.name
            for term in specification.terms[1:]
            if term.column or term.is_own or isinstance(term, Latent)
            for p in term.parameters
        }
        plain = specification.without({*extras, *DYNAMICS})
        plain = replace(plain, terms=tuple(term for term in plain.terms if not term.vectors))
        self._plain = replace(plain, optional=(), own_terms=(), weight=None, period="day")
        self._losses = self._losses_of(self._plain)

    def _losses_of(self, specification: Specification) -> Floats:
        games = self._games
        with single_threaded():
            estimate = learn(games, specification, joint=False)
            filter_ = Filter.of(games, specification, by_game=True)
            trace = filter_.run(estimate.values, joint=len(games.players) <= 200, exact=False).trace
            chances = filter_.chances(trace, estimate.values)
        happened, drawn = chances[1 - games.result, np.arange(len(games))], games.result == 0
        if drawn.mean() < _DRAWS_THAT_COUNT or self._plain.rules:
            happened = (happened / np.maximum(chances[0] + chances[2], 1e-300))[~drawn]
        return np.asarray(-np.log(np.maximum(happened, 1e-12)))

    def lead_of(self, rival: str) -> Lead:
        plain = self._plain
        scored = rival != OF_RESULTS and plain.outcome.head_start
        theirs = (
            Model(rival, drift=0, head_start=scored or None, side_effect=False)
            .plan(self._games)
            .specification
        )
        own = {p.name for p in plain.outcome.parameters}
        parameters = {name: setting for name, setting in plain.parameters.items() if name not in own}
        parameters |= {
            p.name: theirs.parameters[p.name]
            for p in theirs.outcome.parameters
            if p.name in theirs.parameters
        }
        same = replace(theirs, parameters=parameters, terms=plain.terms, optional=(), period="day")
        gains = self._losses - self._losses_of(same)
        return Lead(
            rival, float(self._losses.mean()), float(gains.mean()), float(gains.std() / np.sqrt(len(gains)))
        )


def _worth_a_contest(log: Log, specification: Specification) -> bool:
    decided = np.count_nonzero(log.result) if isinstance(log, Games) else 0
    return bool(decided >= _FEWEST) and specification.outcome.observes in ("score", "margin")


def lead_of_results(log: Log, specification: Specification) -> Lead | None:
    """None where there is nothing to judge: few games, or a model that is itself one of results."""
    if not _worth_a_contest(log, specification):
        return None
    assert isinstance(log, Games)
    return Contest(log, specification).lead_of(OF_RESULTS)


def _warned(plan: Plan, lead: Lead | None) -> Plan:
    if lead is None or lead.size <= lead.limit:
        return plan
    return replace(plan, failures=(lead.warning(plan.specification.model),))


def choose(model: Model, log: Log) -> Plan:
    """The model's plan, with a failure if it forecasts badly. With no model named, the plan of the usual
    one, unless a rival forecasts clearly better."""
    plan = model.plan(log)
    games, usual = plan.log, plan.specification
    # Settings that only one outcome has are as good as its name.
    outcome_priors = {p.name for row in OUTCOMES.values() for p in row.parameters} & set(model.priors or ())
    named = model.name or model.outcome or model.scoring or outcome_priors or model.states_rules
    if named or not _worth_a_contest(games, usual):
        return _warned(plan, lead_of_results(games, usual))
    assert isinstance(games, Games)
    contest = Contest(games, usual)
    of_results = contest.lead_of(OF_RESULTS)
    counts = (
        not (games.score_a % 1 + games.score_b % 1).any()
        and np.mean(games.score_a + games.score_b) <= _COUNTABLE
    )
    rivals = ["margin"] * (usual.model == "goals" or (usual.model != "margin" and of_results.size > 0))
    rivals += ["goals"] * bool(usual.model == "margin" and counts)
    leads = [*map(contest.lead_of, rivals), *[of_results] * (model.head_start is None)]
    leads = [lead for lead in leads if lead.size > max(_TO_REPLACE * lead.se, _WORTH_A_CHANGE)]
    for best in sorted(leads, key=lambda lead: -lead.size):
        try:
            better = replace(model, name=best.rival).plan(log)
        except InputError:
            continue
        note = (
            f"Using the {best.rival} model: {usual_model(model, games)[1]}, but it forecast these games "
            f"better than {usual.model} did (log loss {best.loss - best.size:.3f} against {best.loss:.3f})."
        )
        return replace(better, notes=(note, *better.notes))
    return _warned(plan, of_results)
