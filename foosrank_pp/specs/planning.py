"""What a model's settings come to on a given log."""

from dataclasses import dataclass, field, replace

import numpy as np

from foosrank_pp.records.groups import separate_groups_warning
from foosrank_pp.records.logs import Games, Log, Placings
from foosrank_pp.records.rules import kind_of
from foosrank_pp.records.timeline import Period, period_start
from foosrank_pp.specs import inputs, schedules, scoring
from foosrank_pp.specs.chess_defaults import with_chess_defaults
from foosrank_pp.specs.column_terms import ColumnTerms, split_name
from foosrank_pp.specs.design import Design
from foosrank_pp.specs.model import PERIODS, Model
from foosrank_pp.specs.outcome_rows import OUTCOME_ROWS
from foosrank_pp.specs.priors import Prior, parse_prior
from foosrank_pp.specs.registry import (
    DYNAMICS,
    PARAMETERS,
    TERMS,
    WALK,
    Row,
    models_for,
    parameters_of,
    row_named,
)
from foosrank_pp.specs.specification import Specification
from foosrank_pp.specs.terms import Effect, Latent, Parameter, Term
from foosrank_pp.support.errors import InputError, counted, near_matches

COMFORTABLE_NODES = 20_000
"""A fit's default period is the shortest that needs no more skill values than this."""

_GAMES_FOR_DYNAMICS = 400
_GAMES_FOR_SHORT_HANDED = 5
_YEAR, _FEWEST_JOINERS = 365, 5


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
        if len(np.unique((start - start[0]) * len(log.players) + log.members)) <= COMFORTABLE_NODES:
            break
    return period


def usual_model(model: Model, log: Log) -> tuple[str, str]:
    """The model that this kind of log usually calls for, and why."""
    kind, reason = model.kind_of(log)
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


def plan(model: Model, log: Log) -> Plan:
    log = inputs.without_wild_values(log, model)
    if model.name is None:
        name, reason = usual_model(model, log)
        named = plan(replace(model, name=name), log)
        return replace(named, notes=(f"Using the {name} model: {reason}.", *named.notes))
    row = row_named(model.name)
    if isinstance(log, Placings) != (row.outcome == "placings"):
        suitable = ", ".join(models_for(kind_of(log)[0]))
        raise InputError(f"The {row.name} model cannot rate this kind of log. Use `model` with: {suitable}.")
    priors = dict(model.priors or {})
    if "drift" in priors and not isinstance(drift := parse_prior("drift", priors["drift"], True), Prior):
        model = replace(model, drift=drift)
        del priors["drift"]
    notes: list[str] = []
    model = with_chess_defaults(model, log, notes)
    return _Planner(model, row, log, priors, list(log.warnings), notes).plan()


@dataclass
class _Planner:
    model: Model
    row: Row
    log: Log
    priors: dict[str, str | float | Prior]
    warnings: list[str]
    notes: list[str] = field(default_factory=list)
    parameters: dict[str, float | Prior] = field(default_factory=dict)
    optional: list[str] = field(default_factory=list)
    side_known: bool = True

    def plan(self) -> Plan:
        model, (log, headers) = self.model, inputs.used_part(self.model, self.log, self.notes)
        self.log = log
        first, last = period_start(log.days[[0, -1]], model.period or "day")
        walk, start = self._walk(first < last)
        columns = {
            name: split_name(getattr(model, name) or "")[0] or None
            for name in ("weight", "head_start", "season")
        }
        games = log if isinstance(log, Games) else None
        specification = Specification(
            self.row.name,
            self.row.outcome,
            {},
            rules=scoring.rules_for(model, self.row, games, self.warnings) if games else None,
            span=(int(log.days[0]), int(log.days[-1])),
            headers=headers,
            weight=columns["weight"],
            head_start=columns["head_start"],
            season=columns["season"],
            score_step=scoring.score_step(games) if games and self.row.outcome == "margin" else 1.0,
            own_terms=model.listed("own_terms"),
            extend=model.extend,
            extended=model.extend is not None,
            **inputs.anchor_in(log, model.anchor),
            scale=model.scale,
        )
        design = Design(log, specification)
        inputs.check_columns(design, self.notes)
        if games:
            self.parameters |= scoring.outcome_parameters(model, self.row, games)
            self._sides(games)
        built_in = self._built_in(design)
        built_in += self._tiers()
        own = ColumnTerms(log, first < last, self.notes, self.warnings).of(model)
        self.parameters |= {p.name: p.prior for term in own for p in term.parameters}
        self.warnings += filter(None, [separate_groups_warning(log)])
        specification = self._with_priors(
            replace(
                specification,
                parameters=self.parameters,
                optional=tuple(name for name in self.optional if name not in self.priors),
                terms=(*inputs.sparing_starters(walk, built_in), *start, *own),
                side_known=self.side_known,
            )
        )
        return Plan(
            log,
            replace(specification, period=self._period(specification)),
            tuple(self.notes),
            tuple(self.warnings),
        )

    def _walk(self, spans_periods: bool) -> tuple[Latent, list[Term]]:
        model, row, log = self.model, self.row, self.log
        self.parameters["spread"] = float(model.prior_sd or 0) or PARAMETERS["spread"].prior
        if not row.dynamic and model.drift:
            raise InputError(
                f'The {row.name} model has static skill. Leave out `drift`, or use `model="glicko"`.'
            )
        if (
            isinstance(log, Games)
            and log.votes
            and not (model.drift or model.dynamics or "drift" in self.priors)
        ):
            self.notes += ["What is voted on does not change, so skill is static whatever the dates."] * (
                log.times is not None
            )
        elif not row.dynamic or model.drift == 0 or log.times is None:
            if model.dynamics:
                raise InputError("`dynamics` needs skill that moves: a log with dates, and a drift above 0.")
            self.notes += ["The log has no dates, so skill is treated as static."] * (log.times is None)
        elif not spans_periods and not model.dynamics:
            self.notes.append(
                f"All games fall in one {model.period or 'day'}, so skill is treated as static."
            )
        else:
            self.parameters["drift"] = float(model.drift or 0) or PARAMETERS["drift"].prior
        if model.start is None:
            return WALK, []
        walk, offset, level = inputs.starting_terms(model.start, log, self.notes, self.warnings)
        if not all(walk.constants["start_sds"].values()):
            self.parameters["start_spread"] = PARAMETERS["start_spread"].prior
        prior = level.parameters[0].prior
        everyone_rated = set(log.players) <= set(walk.constants["start_sds"])
        self.parameters["newcomers"] = prior.centre if everyone_rated else prior
        return walk, [offset, level]

    def _sides(self, games: Games) -> None:
        model = self.model
        if uneven := np.count_nonzero(games.short_handed):
            self.notes.append(
                f"Sides were uneven in {counted(uneven, 'game')}; a side's strength is its members' average."
            )
        asked = True if "side" in self.priors else model.side_effect
        if asked is None and games.marking is None:
            self._first_slot(games)
            return
        if not (games.at_home.any() if asked is None else asked):
            return
        if games.result.min() < 0 < games.result.max():
            self.parameters["side"] = PARAMETERS["side"].prior
            # A colour may mean nothing; home is never without effect, and selecting it would bias it upwards.
            self.optional += ["side"] * (asked is None and games.marking == "colour")
            return
        leak = "one side never loses, so the log probably lists the winner first"
        if asked:
            raise InputError(f"A side effect cannot be learned: {leak}. Leave out `side_effect`.")
        self.warnings.append(f"No side effect is learned: {leak}.")

    def _first_slot(self, games: Games) -> None:
        """In a model of results, typing winners first has just the form of an advantage. In one of scores it
        has not, and does no harm."""
        if not schedules.first_slot_matters(games):
            return
        if OUTCOME_ROWS[self.row.outcome].observes != "result" and schedules.order_follows_result(games):
            self.notes.append(
                "One side wins more often but by no more, as when winners are typed first. That is no "
                "advantage."
            )
            return
        self.parameters["side"], self.side_known = PARAMETERS["side"].prior, False
        self.optional.append("side")

    def _tiers(self) -> list[Term]:
        """Over years, the schedule's slowest directions are only its eras, which the dynamics describe."""
        log = self.log
        if "drift" in self.parameters and log.days[-1] - log.days[0] >= 2 * _YEAR:
            return []
        terms: list[Term] = []
        for number, (sd, column) in enumerate(schedules.slow_modes(log), 1):
            name, prior = f"tiers[{number}]", Prior(0, sd)
            meaning = "points between parts of the league that seldom or never meet"
            self.parameters[name] = prior
            self.optional.append(name)
            terms.append(
                Effect(
                    name=f"tier_{number}",
                    kind="start",
                    predictor="skill",
                    formula=f"{name} × (place in the schedule)",
                    parameters=(Parameter(name, prior, meaning, joins="schedule", evidence=0.0),),
                    constants={"leads": dict(zip(log.players, column.round(6).tolist(), strict=True))},
                )
            )
        return terms

    def _built_in(self, design: Design) -> list[Term]:
        """Add each registered parameter that was asked for, or that the log offers."""
        model, log, outcome = self.model, self.log, OUTCOME_ROWS[self.row.outcome]
        asked = {
            *(model.dynamics or ()),
            *(model.scoring or ()),
            *self.priors,
            *["season_jump"] * bool(model.season),
        }
        moves, starts = "drift" in self.parameters, design.season_starts
        years = (log.days[-1] - log.days[0]) / _YEAR
        founded = int(starts[0] if len(starts) else log.days[0] + _YEAR)
        debuts = log.days[log.game_of_member[np.unique(log.members, return_index=True)[1]]]
        joiners = np.count_nonzero(debuts >= founded)
        long = isinstance(log, Games) and len(log) >= _GAMES_FOR_DYNAMICS and moves
        long = long and model.dynamics is None and model.drift is None
        offered = {
            "long log": long,
            "years": long and years >= 3,
            "seasons": long and len(starts) >= 2,
            "late joiners": long
            and years >= 2
            and min(joiners, len(log.players) - joiners) >= _FEWEST_JOINERS,
            "home": long and years >= 3 and "side" not in self.optional,
            "uneven": isinstance(log, Games)
            and np.count_nonzero(log.short_handed) >= _GAMES_FOR_SHORT_HANDED,
        }
        if isinstance(log, Games) and "total" in outcome.predictors:
            ties, offered["goals"] = scoring.scoring_choices(model, log, asked, self.notes)
            asked |= set(ties)
        terms = [
            term
            for term in TERMS
            if term.predictor in ("skill", *outcome.predictors)
            and (isinstance(log, Games) or term.predictor == "skill")
            and (getattr(term, "keys", None) != "home" or "side" in self.parameters)
        ]
        excluded = {"draw_excess"} if model.head_start or "ties_standing" in asked else set()
        for p in (p for p in parameters_of(*terms, outcome).values() if p.name not in self.parameters):
            if (
                p.name in asked
                and p.name not in ("drift", "start_spread")
                and (moves or p.name not in DYNAMICS)
            ):
                self.parameters[p.name] = p.prior
            elif p.joins and offered.get(p.joins) and p.name not in excluded:
                self.parameters[p.name] = p.prior
                self.optional += [p.name] * (p.evidence is not None)
        for name in (*(model.dynamics or ()), *(model.scoring or ())):
            self.notes += [f"The {self.row.name} model has no {name} on this log."] * (
                name not in self.parameters
            )
        dated = {"founded": founded, "experience": schedules.experience(log) if moves else {}}
        return [
            replace(
                term, constants={**term.constants, **{k: v for k, v in dated.items() if k in term.constants}}
            )
            if moves or not isinstance(term, Latent)
            else replace(term, period=None)
            for term in terms[1:]
            if term.parameters[0].name in self.parameters
        ]

    def _with_priors(self, specification: Specification) -> Specification:
        parameters, removed = dict(specification.parameters), []
        for name, text in self.priors.items():
            # "surface" stands for every surface[level].
            meant = (
                [name]
                if name in parameters
                else [other for other in parameters if other.startswith(f"{name}[")]
            )
            if not meant:
                raise InputError(
                    f"`priors` names {name!r}, which this model does not "
                    f"have.{near_matches(str(name), parameters)} "
                    f"Its parameters are: {', '.join(parameters)}."
                )
            for one in meant:
                about = specification.about[one]
                parameters[one] = parse_prior(one, text, about.prior.positive)
                if about.prior.positive and parameters[one] == 0:
                    if about.role in ("always", "noise", "start_spread") or one == "spread" or "[" in one:
                        raise InputError(f"{one} cannot be fixed at 0. Give a small number instead.")
                    # Odds of 0 that a tie stands are a rule, not the absence of one.
                    parameters[one] = 1e-12
                    removed += [one] * (one != "ties_standing")
        kept = replace(specification, parameters=parameters).without(removed)
        if self.model.draw_probability is None and (lost := kept.outcome_row.draw_parameter) in removed:
            assert isinstance(self.log, Games)
            scoring.outcome_parameters(replace(self.model, draw_probability=0), self.row, self.log)
            self.notes.append(f"With {lost} at 0, no game is drawn.")
        static = [
            replace(t, period=None) if isinstance(t, Latent) and _stands_still(t, kept) else t
            for t in kept.terms[1:]
        ]
        return replace(kept, terms=(kept.terms[0], *static))

    def _period(self, specification: Specification) -> Period:
        moving = [
            t for t in specification.terms_of(Latent)[1:] if t.predictor != "skill" and t.period == "as skill"
        ]
        if self.model.period or not (moving or "drift" in self.parameters):
            return self.model.period or "day"
        period = default_period(self.log)
        reason = "" if period == "day" else ", because the log is large (`period` changes this)"
        self.notes.append(f"Skill is estimated by {period}{reason}.")
        return period


def _stands_still(term: Term, specification: Specification) -> bool:
    """A walk whose drift has been removed."""
    return any(p.role == "drift" and p.name not in specification.parameters for p in term.parameters)
