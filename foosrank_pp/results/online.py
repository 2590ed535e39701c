"""The online methods, by name."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.ordering import in_pieces, on_last_day
from foosrank_pp.games.reading.engine_games import OPENING_PAIR
from foosrank_pp.games.reading.starting import start_of_each, yet_to_play
from foosrank_pp.games.scale import NEWCOMER_SD
from foosrank_pp.inference.classical import methods as classical
from foosrank_pp.inference.classical.fixtures import Fixtures, at_each_stop
from foosrank_pp.inference.classical.methods import Tuning
from foosrank_pp.inference.learning.choosing import choose
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.inference.online.state import Filtered
from foosrank_pp.inference.predictors import transition
from foosrank_pp.inference.work import arranged, findings
from foosrank_pp.model.chess_defaults import starting_from_tags
from foosrank_pp.model.design import Design
from foosrank_pp.model.model import Model, as_model, taken
from foosrank_pp.model.planning import Plan
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.checks.priors import within_priors
from foosrank_pp.results.questions import Source, as_log
from foosrank_pp.results.ratings import Ratings
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_LEARNING_GAMES = 100_000
_MOST_EXPANDED = 20_000_000


@dataclass
class _Run:
    """One method's work on one log."""

    model: Model
    tuning: Tuning
    log: Log
    specification: Specification
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    start: Floats | None = None
    """Starting ratings, for a method that takes them as its first state and not as a term."""

    @property
    def prior_sd(self) -> float:
        return self.model.prior_sd or NEWCOMER_SD

    @property
    def filter(self) -> Filter:
        games, cluster = in_pieces(self.log), self.specification.cluster
        if cluster and self.specification.is_static:
            games = on_last_day(games).select(
                np.argsort(pd.factorize(games.game_columns[str(cluster.column)])[0], kind="stable")
            )
        return Filter.of(games, self.specification)

    @cached_property
    def schedule(self) -> Schedule:
        """For a method that knows only the players' skills."""
        walk = {p.name for p in self.specification.terms[0].parameters}
        self.specification = self.specification.without(
            {p.name for term in self.specification.terms for p in term.parameters} - walk
        )
        return Schedule(Design(self.log, self.specification, stepwise=True))

    def learned(self, *, joint: bool) -> dict[str, float]:
        early, asked = self.log, self.specification if joint else self.specification.without(["short_handed"])
        if len(early) > _LEARNING_GAMES and asked.learned and not asked.is_static:
            self.notes.append(f"Settings are learned from the first {_LEARNING_GAMES:,} games.")
            early = early.select(np.arange(_LEARNING_GAMES))
        estimate = learn(early, asked, joint=joint)
        self.specification = estimate.specification
        self.notes += findings(early, asked, estimate)
        return estimate.values


type _Outcome = tuple[Filtered | Trace, dict[str, float]]


def _independent(run: _Run) -> _Outcome:
    values = run.learned(joint=False)
    return run.filter.run(values, joint=False), values


def _joint(run: _Run, like_fit: bool = False) -> _Outcome:
    values, log = run.learned(joint=True), run.log
    if (
        like_fit
        and log.games_played.max() > 1
        and run.specification.is_static
        and not run.specification.cluster
    ):
        from foosrank_pp.inference.laplace.static import smoothed

        return smoothed(Filter.of(log, run.specification), values), values
    filtered = run.filter.run(values, joint=True)
    if len(filtered.tracked) < len(log.players):
        run.notes.append("The players are too many for all the covariance between them to be kept.")
    return filtered, values


def _fft(run: _Run) -> _Outcome:
    from foosrank_pp.inference.classical.fft import run_fft

    values, schedule, games = run.learned(joint=False), run.schedule, run.log
    assert isinstance(games, Games)
    trace, (mean, variance) = Trace.empty(games), classical.initial(games, values["spread"], run.start)
    # A debut adds a newcomer's variance.
    variance -= values["spread"] ** 2
    added = at_each_stop(
        schedule, transition(schedule.design.chains[0].term, schedule.design.skill, values)[1]
    )
    run_fft(
        Fixtures.of(schedule, np.zeros(len(games)), games.score_a, games.score_b),
        added,
        mean,
        variance,
        trace,
    )
    return trace, values


def _draw_share(run: _Run) -> float:
    """As given, or the log's own share, kept below 1 by counting one more decided game."""
    log = run.log
    assert isinstance(log, Games)
    given = run.model.draw_probability
    return float(np.count_nonzero(log.result == 0) / (len(log) + 1) if given is None else given)


def _logistic_values(run: _Run) -> dict[str, float]:
    share = _draw_share(run)
    return {"spread": run.prior_sd} | ({"draw_weight": 2 * share / (1 - share)} if share else {})


def _elo(run: _Run) -> _Outcome:
    trace = classical.elo(run.schedule, run.tuning, run.prior_sd, start=run.start)
    return trace, _logistic_values(run) | {
        "k_factor": run.tuning.k_factor,
        "decay": run.tuning.decay,
    }


def _poker_elo(run: _Run) -> _Outcome:
    log = run.log
    assert isinstance(log, Placings)
    trace = classical.poker_elo(log, run.tuning, run.prior_sd, run.start)
    return trace, {"spread": run.prior_sd, "k_factor": run.tuning.k_factor}


def _glicko(run: _Run, second: bool = False) -> _Outcome:
    trace, drift, warnings = classical.glicko(
        run.schedule,
        run.tuning,
        run.prior_sd,
        run.model.drift,
        run.specification.period,
        second=second,
        start=run.start,
    )
    run.warnings += warnings
    return trace, _logistic_values(run) | {"drift": float(drift.mean())}


def _trueskill(run: _Run) -> _Outcome:
    share = _draw_share(run)
    trace = classical.trueskill(run.schedule, run.tuning, run.prior_sd, share, start=run.start)
    return trace, {"spread": run.prior_sd, "beta": run.tuning.beta, "draw_probability": share}


@dataclass(frozen=True)
class _Method:
    update: Callable[[_Run], _Outcome]
    model: str | None
    """The model whose outcome it uses; None for any."""
    options: tuple[str, ...] = ()


_RULES = ("drift", "target", "win_by_two", "cap")
METHODS = {
    "foosrank": _Method(_independent, "foosrank", (*_RULES, "dynamics", "side_effect")),
    "foosrank-fft": _Method(_fft, "foosrank", _RULES),
    "joint": _Method(_joint, None, (*_RULES, "dynamics", "side_effect")),
    "elo": _Method(_elo, "glicko", ("k_factor", "decay", "clock")),
    "glicko": _Method(_glicko, "glicko", ("drift", "game_by_game")),
    "glicko2": _Method(lambda run: _glicko(run, second=True), "glicko", ("drift", "game_by_game", "tau")),
    "thurstone": _Method(_independent, "thurstone", ("drift", "dynamics", "side_effect")),
    "trueskill": _Method(_trueskill, "thurstone", ("tau", "beta")),
    "poker-elo": _Method(_poker_elo, "placings", ("k_factor", "poker_rule")),
}
_SPECIFIC = {option for method in METHODS.values() for option in method.options}
# The other methods cannot use these, and to ignore them would change what the ratings mean.
_TERMS = (
    "effect",
    "curve",
    "skill_by",
    "group",
    "pairs",
    "sharpness",
    "margin",
    "weight",
    "head_start",
    "season",
    "priors",
    "scoring",
    "odds",
    "cluster",
    "judge",
    "terms",
    "outcome",
)


def _is_given(value: Any, default: Any) -> bool:
    return value is not None if default is None else bool(value != default)


def _plan(log: Log, name: str, model: Model, tuning: Tuning) -> tuple[Model, Plan]:
    if name not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from: {', '.join(METHODS)}.")
    method = METHODS[name]
    if method.model is not None and isinstance(log, Placings) != (method.model == "placings"):
        suitable = "joint or poker-elo" if isinstance(log, Placings) else "any other method"
        raise InputError(f"The {name} method cannot rate this kind of log. Use {suitable}.")
    if method.model is not None and (model.outcome or model.name not in (None, method.model)):
        raise InputError(
            f'The {name} method has a model of its own. Leave out `model`, or use `method="joint"`.'
        )
    given = [
        f.name
        for group in (model, tuning)
        for f in fields(group)
        if _is_given(getattr(group, f.name), f.default)
    ]
    if method.update not in (_joint, _independent) and (
        terms := [option for option in given if option in _TERMS]
    ):
        raise InputError(f'The {name} method has no `{terms[0]}`. Use `method="joint"`, or name no method.')
    unused = [option for option in given if option in _SPECIFIC and option not in method.options]
    if method.model is not None:
        model = replace(
            model,
            name=method.model,
            dynamics=model.dynamics or (),
            side_effect=bool(model.side_effect),
            cluster=model.cluster or False,
        )
    cleared: dict[str, Any] = {option: None for option in unused if hasattr(model, option)}
    model = replace(model, period=model.period or "day", **cleared)
    plan = choose(model, log) if method.update in (_joint, _independent, _fft) else model.plan(log)
    notes = tuple(note.replace("average", "sum") if name == "trueskill" else note for note in plan.notes)
    ignored = tuple(f"`{option}` has no effect on the {name} method." for option in unused)
    return model, replace(plan, notes=notes, warnings=plan.warnings + ignored)


@takes_settings
def rate(
    games: Source, method: str | None = None, *, model: str | Model | None = None, **settings: Any
) -> Ratings:
    """Instant ratings from a game-by-game update, without PyMC.

    `settings` are the fields of `Model`, and the classical methods' constants: `k_factor`, `decay`, `clock`,
    `poker_rule`, `game_by_game`, `tau` and `beta`. `model` chooses the outcome of the "joint" method.
    """
    tuning, model = taken(settings, Tuning), as_model(model, settings)
    log = as_log(games, model)
    if model.own_terms or model.extend:
        raise InputError("Instant ratings have no twin of an OwnTerm or an extension. Use fit.")
    name, start, said = method or "joint", None, list[str]()
    if name in METHODS and METHODS[name].update not in (_joint, _independent):
        start = starting_from_tags(model, log, said).start
        # These methods keep their own rules of change, for engines too.
        columns = {name: column for name, column in log.game_columns.items() if name != OPENING_PAIR}
        model, log = replace(model, start=None, elo_tags=False), replace(log, game_columns=columns)
    model, plan = _plan(log, name, model, tuning)
    update, games, notes = METHODS[name].update, plan.log, [*said, *plan.notes]
    if method is None:
        notes.insert(0, "Using the joint method, which comes closest to a full fit.")
        games = arranged(games, plan.specification)
    if update not in (_joint, _independent) and games.total_games > _MOST_EXPANDED:
        raise InputError(
            f"The {name} method takes counted games one by one, and these are too many. Name no method."
        )
    run = _Run(
        model,
        tuning,
        games if update in (_joint, _independent) else games.expanded(),
        plan.specification,
    )
    if start is not None:
        run.start, absent = start_of_each(start, games.players)
        if absent:
            unrated = [name for name, own in zip(games.players, run.start, strict=True) if np.isnan(own[0])]
            run.warnings.append(yet_to_play(absent, unrated))
    found, values = _joint(run, like_fit=True) if method is None else update(run)
    filtered = found if isinstance(found, Filtered) else Filtered.of_skills(run.schedule, found)
    ratings = Ratings(
        games=plan.log,
        specification=run.specification,
        notes=(*notes, *run.notes),
        warnings=(*plan.warnings, *run.warnings),
        failures=plan.failures,
        method=name,
        parameters=values,
        _filtered=filtered,
    )
    return ratings.judged_by(within_priors(ratings.specification, values) if name == "joint" else [])
