"""What a model's settings come to on a given log."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from foosrank_pp.games.columns import split_name
from foosrank_pp.games.groups import separate_groups_warning
from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.reading.engine_games import OPENING_PAIR
from foosrank_pp.games.rules import kind_of
from foosrank_pp.games.timeline import Period, period_start
from foosrank_pp.model import inputs, scoring, slots
from foosrank_pp.model.chess_defaults import with_chess_defaults
from foosrank_pp.model.design import Design
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.outcomes.built_in import OUTCOMES, Named, models_for, named
from foosrank_pp.model.parameters import Facts
from foosrank_pp.model.priors import Prior, parse_prior
from foosrank_pp.model.settings import DYNAMICS, PERIODS, Settings
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.base import Latent, Term
from foosrank_pp.model.terms.built_in import FROM_COLUMNS, TERMS
from foosrank_pp.model.terms.clusters import grouping_column
from foosrank_pp.model.terms.columns import TermColumn
from foosrank_pp.model.terms.offsets import Offsets
from foosrank_pp.model.terms.tiers import Tier
from foosrank_pp.support.errors import InputError, counted, near_matches

COMFORTABLE_NODES = 20_000
"""A fit's default period is the shortest that needs no more skill values than this."""

_GAMES_FOR_DYNAMICS = 400
_BUILT_IN = {p.name: p for part in (*TERMS, *OUTCOMES.values()) for p in part.parameters}
_TERM_NAMES = {*(term.name for term in TERMS), "pairs", "start", "newcomers", "tiers"}
_TAKEN = {
    *_BUILT_IN, *_TERM_NAMES, "skill", "rating", "relative", "outcome", "observed", "player", "node", "game",
    "member", "entrant", "team", "chain", "draw", "path", "debut", "days_away", "games_before", "experience",
    "at_home", "target", "cap", "winning_margin", "power", "difference", "total", "length",
}  # fmt: skip


@dataclass(frozen=True)
class Plan:
    """The games that a model sees, its specification, and what the user should know about both."""

    log: Log
    specification: Specification
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    failures: tuple[str, ...] = ()


def default_period(log: Log) -> Period:
    for period in PERIODS:
        start = period_start(log.days, period)[log.game_of_member]
        nodes = np.sort((start - start[0]) * len(log.players) + log.members)
        if np.count_nonzero(np.diff(nodes)) < COMFORTABLE_NODES:
            break
    return period


def usual_model(model: Settings, log: Log) -> tuple[str, str]:
    """The model that this kind of log usually calls for, and why."""
    kind, reason = kind_of(log, name_rules=not model.states_rules)
    if kind == "timed" and isinstance(log, Games) and not model.scoring:
        if (log.score_a % 1 + log.score_b % 1).any():
            return "margin", reason
        if (mean := scoring.mean_score(log)) > scoring.LOW_SCORING:
            return (
                "margin",
                f"the scores stop at no common target, and at {mean:,.0f} a side are too high for "
                "counts of goals",
            )
    return models_for(kind)[0], reason


def plan(model: Settings, log: Log) -> Plan:
    log, notes = inputs.without_wild_values(log, model), []
    if model.name is None and model.outcome is None:
        name, reason = usual_model(model, log)
        model, notes = replace(model, name=name), [f"Using the {name} model: {reason}."]
    row = Named(model.outcome, ()) if model.outcome else named(str(model.name))
    name = model.name or row.outcome.name
    if isinstance(log, Placings) != (row.outcome.observes == "finishing order"):
        suitable = ", ".join(models_for(kind_of(log)[0]))
        raise InputError(f"The {name} model cannot rate this kind of log. Use `model` with: {suitable}.")
    priors = dict(model.priors or {})
    if "drift" in priors and not isinstance(drift := parse_prior("drift", priors["drift"], True), Prior):
        model = replace(model, drift=drift)
        del priors["drift"]
    model = with_chess_defaults(model, log, notes)
    return _Planner(model, name, row, log, priors, list(log.warnings), notes).plan()


@dataclass
class _Planner:
    model: Settings
    name: str
    row: Named
    log: Log
    priors: dict[str, str | float | Prior]
    warnings: list[str]
    notes: list[str]
    parameters: dict[str, float | Prior] = field(default_factory=dict)
    optional: list[str] = field(default_factory=list)
    side_known: bool = True

    def plan(self) -> Plan:
        tried, engines = self._try_cluster(), OPENING_PAIR in self.log.game_columns
        model = self.model
        log, headers = inputs.used_part(self.model, self.row.outcome, self.log, self.notes)
        self.log, (first, last) = log, period_start(log.days[[0, -1]], model.period or "day")
        self._decide_drift(first < last)
        walk, start = inputs.starting_terms(model.start, log, self.parameters, self.notes, self.warnings)
        weight, head_start, season = (
            split_name(given or "")[0] or None for given in (model.weight, model.head_start, model.season)
        )
        outcome = self.row.outcome.changed(head_start=head_start)
        if isinstance(log, Games):
            outcome = outcome.on(log, model.stated, self.warnings)
            self.parameters |= outcome.priors(log, model.stated)
            self._sides(log, engines)
        specification = Specification(
            self.name,
            outcome,
            {},
            terms=(walk,),
            headers=headers,
            weight=weight,
            season=season,
            own_terms=model.listed("own_terms"),
            extend=model.extend,
            extended=model.extend is not None,
            side_known=self.side_known,
            scale=model.scale,
            **inputs.anchor_in(log, model.anchor),
        )
        inputs.check_columns(design := Design(log, specification), self.notes)
        facts, asked = self._facts(design)
        built_in, from_columns = self._built_in(facts, asked, outcome), self._from_columns(first < last)
        own = self._own(facts, outcome, [*from_columns, *start])
        self.parameters |= {p.name: p.prior for term in (*from_columns, *own) for p in term.parameters}
        self.optional += [p.name for term in own for p in term.parameters if p.evidence is not None]
        self.optional += [term.parameters[0].name for term in from_columns if tried and term.column == tried]
        self.warnings += filter(None, [separate_groups_warning(log, walk.rated)])
        specification = self._with_priors(
            replace(
                specification,
                parameters=self.parameters,
                optional=tuple(name for name in self.optional if name not in self.priors),
                terms=(walk, *inputs.sparing_starters(walk, [*built_in, *own]), *start, *from_columns),
            )
        )
        return Plan(
            log,
            replace(specification, period=self._period(specification)),
            tuple(self.notes),
            tuple(self.warnings),
        )

    @property
    def _asks_for_drift(self) -> bool:
        return bool(self.model.drift or self.model.dynamics or "drift" in self.priors)

    def _try_cluster(self) -> str | None:
        """The column that is tried unasked."""
        model = self.model
        if model.cluster and self._asks_for_drift:
            raise InputError(
                "`cluster` needs static skill. Leave out `drift` and `dynamics`, or use `skill_by`."
            )
        if model.cluster is not None or self._asks_for_drift or (found := grouping_column(self.log)) is None:
            return None
        if found in (split_name(given)[0] for _, given in model.named_columns()):
            return None
        self.model = replace(model, cluster=found)
        return found

    def _decide_drift(self, spans_periods: bool) -> None:
        model, log = self.model, self.log
        self.parameters["spread"] = float(model.prior_sd or 0) or _BUILT_IN["spread"].prior
        if not self.row.dynamic and model.drift:
            raise InputError(
                f'The {self.name} model has static skill. Leave out `drift`, or use `model="glicko"`.'
            )
        if not self.row.dynamic or model.drift == 0 or log.times is None:
            if model.dynamics:
                raise InputError("`dynamics` needs skill that moves: a log with dates, and a drift above 0.")
            if log.times is None:
                self.notes.append("The log has no dates, so skill is treated as static.")
        elif model.cluster or (isinstance(log, Games) and log.votes and not self._asks_for_drift):
            self.notes.append(
                "Those compared are taken not to change, so skill is static whatever the dates."
            )
        elif not spans_periods and not model.dynamics:
            self.notes.append(
                f"All games fall in one {model.period or 'day'}, so skill is treated as static."
            )
        else:
            self.parameters["drift"] = float(model.drift or 0) or _BUILT_IN["drift"].prior

    def _sides(self, games: Games, engines: bool) -> None:
        model = self.model
        if uneven := np.count_nonzero(games.short_handed):
            self.notes.append(
                f"Sides were uneven in {counted(uneven, 'game')}; a side's strength is its members' average."
            )
        asked = True if "side" in self.priors else model.side_effect
        if asked is None and games.marking is None:
            if not (model.judge or self._first_slot_counts(games)):
                return
            self.side_known = False
        elif not (games.at_home.any() if asked is None else asked):
            return
        # From unbalanced openings, Black may never win.
        if games.result.min() < 0 < games.result.max() or (engines and asked):
            self.parameters["side"] = _BUILT_IN["side"].prior
            # A colour may mean nothing; home is never without effect, and selecting it would bias it upwards.
            if asked is None and games.marking in (None, "colour") and not model.judge:
                self.optional.append("side")
            return
        leak = "one side never loses, so the log probably lists the winner first"
        if asked or model.judge:
            raise InputError(
                f"A side effect cannot be learned: {leak}. Leave out "
                f"`{'judge' if model.judge else 'side_effect'}`."
            )
        self.warnings.append(f"No side effect is learned: {leak}.")

    def _first_slot_counts(self, games: Games) -> bool:
        """In a model of results, typing winners first has just the form of an advantage. In one of scores it
        has not, and does no harm."""
        if not slots.first_slot_matters(games):
            if games.result.min() < 0 < games.result.max() and slots.looks_sorted(games):
                self.notes.append(
                    "One side nearly always wins, which is taken for a habit of listing the winner there. If "
                    "it is a real advantage, give `side_effect=True`."
                )
            return False
        if leaks := self.row.outcome.observes in ("score", "margin") and slots.order_follows_result(games):
            self.notes.append(
                "One side wins more often but by no more, as when winners are typed first. That is no "
                "advantage."
            )
        return not leaks

    def _facts(self, design: Design) -> tuple[Facts, set[str]]:
        """What the log offers, and the optional parameters that were asked for."""
        model, log, moves = self.model, self.log, "drift" in self.parameters
        asked = {
            *(model.dynamics or ()),
            *(model.scoring or ()),
            *self.priors,
            *(["season_jump"] if model.season else []),
        }
        open_scoring = False
        if isinstance(log, Games) and self.row.outcome.has_total:
            ties, open_scoring = scoring.scoring_choices(model, log, asked, self.notes)
            asked |= set(ties)
        settled = {*self.parameters, *asked, *(["head_start"] if model.head_start else [])} - set(
            self.optional
        )
        long = isinstance(log, Games) and len(log) >= _GAMES_FOR_DYNAMICS and moves
        long = long and model.dynamics is None and model.drift is None
        facts = Facts(log, moves, long, design.season_starts, settled, open_scoring)
        return facts, asked - {"drift", "start_spread"} - set(() if moves else DYNAMICS)

    def _fits(self, term: Term, outcome: Outcome) -> bool:
        return term.predictor == "skill" or (
            isinstance(self.log, Games) and (term.predictor != "total" or outcome.has_total)
        )

    def _built_in(self, facts: Facts, asked: set[str], outcome: Outcome) -> list[Term]:
        """Add each built-in parameter that was asked for, or that the log offers."""
        terms = [
            term for term in (*TERMS, *Tier.all_of(facts)) if self._fits(term, outcome) and term.suits(facts)
        ]
        for p in (p for part in (*terms, outcome) for p in part.parameters if p.name not in self.parameters):
            if p.name in asked or (p.offered and p.offered(facts)):
                self.parameters[p.name] = p.prior
                if p.name not in asked and p.evidence is not None:
                    self.optional.append(p.name)
        for name in (*(self.model.dynamics or ()), *(self.model.scoring or ())):
            if name not in self.parameters:
                self.notes.append(f"The {self.name} model has no {name} on this log.")
        return [_on(term, facts) for term in terms[1:] if term.parameters[0].name in self.parameters]

    def _from_columns(self, spans_time: bool) -> list[Term]:
        names = {term.name for term in (*self.model.listed("own_terms"), *self.model.listed("terms"))}
        terms = []
        for setting, header in dict.fromkeys(
            (s, split_name(given)[0]) for s, given in self.model.named_columns()
        ):
            if setting in FROM_COLUMNS:
                name = re.sub(r"[/:\s]+", "_", header)
                if name in names or name in (_TAKEN if setting == "effect" else _TERM_NAMES):
                    name = f"{name}_{setting}"
                names.add(name)
                column = TermColumn(self.log, header, name, spans_time, self.notes)
                terms += [make(column) for make in FROM_COLUMNS[setting]]
        return terms + ([Offsets.pairs(self.log)] if self.model.pairs else [])

    def _own(self, facts: Facts, outcome: Outcome, others: list[Term]) -> list[Term]:
        terms = [
            _on(term.changed(column=term.column and split_name(term.column)[0]), facts)
            for term in self.model.listed("terms")
        ]
        taken = {
            *self.parameters,
            *(name for t in others for name in (t.name, *(p.name for p in t.parameters))),
        }
        taken |= _TAKEN - _BUILT_IN.keys()
        for term in terms:
            if clash := (names := {term.name, *(p.name for p in term.parameters)}) & taken:
                raise InputError(
                    f"The model already has something called {min(clash)!r}. Give yours another name."
                )
            taken |= names
            if problem := term.objection(facts, outcome.has_total):
                raise InputError(f"Your term {term.name!r} {problem}.")
        return terms

    def _with_priors(self, specification: Specification) -> Specification:
        parameters, removed = dict(specification.parameters), []
        for name, text in self.priors.items():
            # "surface" stands for every surface[level].
            if not (
                meant := [name] if name in parameters else [n for n in parameters if n.startswith(f"{name}[")]
            ):
                raise InputError(
                    f"`priors` names {name!r}, which this model does not "
                    f"have.{near_matches(str(name), parameters)} Its parameters are: {', '.join(parameters)}."
                )
            for one in meant:
                about = specification.about[one]
                parameters[one] = parse_prior(one, text, about.prior.positive)
                if about.prior.positive and parameters[one] == 0:
                    if about.required:
                        raise InputError(f"{one} cannot be fixed at 0. Give a small number instead.")
                    parameters[one] = 1e-12
                    # Odds of 0 that a tie stands are a rule, and a user's code expects all its parameters.
                    if one != "ties_standing" and not any(
                        part.is_own and about in part.parameters
                        for part in (*specification.terms, specification.outcome)
                    ):
                        removed.append(one)
        kept = replace(specification, parameters=parameters).without(removed)
        if self.model.draw_probability is None and (lost := kept.outcome.draw_parameter) in removed:
            assert isinstance(self.log, Games)
            kept.outcome.on(self.log, self.model.stated._replace(draw_probability=0), [])
            self.notes.append(f"With {lost} at 0, no game is drawn.")
        still = (
            term.changed(static=True)
            if isinstance(term, Offsets) and term.parameters[-1].name in removed
            else term
            for term in kept.terms
        )
        return replace(kept, terms=tuple(still))

    def _period(self, specification: Specification) -> Period:
        moving = [
            t for t in specification.terms_of(Latent, "difference", "total") if not (t.static or t.slow)
        ]
        if self.model.period or not (moving or "drift" in self.parameters):
            return self.model.period or "day"
        period = default_period(self.log)
        reason = "" if period == "day" else ", because the log is large (`period` changes this)"
        self.notes.append(f"Skill is estimated by {period}{reason}.")
        return period


def _on(term: Term, facts: Facts) -> Term:
    return (
        term.on(facts).changed(static=True)
        if isinstance(term, Latent) and not facts.moves
        else term.on(facts)
    )
