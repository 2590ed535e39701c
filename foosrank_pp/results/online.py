"""The online methods, by name."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Log, Placings
from foosrank_pp.games.ordering import in_pieces, on_last_day
from foosrank_pp.games.reading.engine_games import OPENING_PAIR
from foosrank_pp.games.reading.starting import start_of_each, yet_to_play
from foosrank_pp.games.scale import NEWCOMER_SD
from foosrank_pp.inference.classical.methods import Classical, Tuning
from foosrank_pp.inference.learning.choosing import choose
from foosrank_pp.inference.learning.estimate import Estimate
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.inference.online.schedule import Schedule, Trace
from foosrank_pp.inference.online.state import Filtered
from foosrank_pp.inference.work import arranged, findings
from foosrank_pp.model.chess_defaults import starting_from_tags
from foosrank_pp.model.design import Design
from foosrank_pp.model.model import Model, as_model, taken
from foosrank_pp.model.planning import Plan
from foosrank_pp.model.settings import takes_settings
from foosrank_pp.model.specification import Specification
from foosrank_pp.model.terms.built_in import FROM_COLUMNS
from foosrank_pp.results.checks.priors import within_priors
from foosrank_pp.results.ratings import Ratings
from foosrank_pp.results.sources import Source, as_log
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_LEARNING_GAMES = 100_000
_MOST_EXPANDED = 20_000_000


class _Method(NamedTuple):
    model: str | None
    """The model whose outcome it uses; None for any."""
    options: tuple[str, ...]
    is_filter: bool = False
    """Whether it is the general filter, which takes any terms. The others know only each player's skill."""


_RULES = ("drift", "target", "win_by_two", "cap")
METHODS = {
    "foosrank": _Method("foosrank", (*_RULES, "dynamics", "side_effect"), is_filter=True),
    "foosrank-fft": _Method("foosrank", _RULES),
    "joint": _Method(None, (*_RULES, "dynamics", "side_effect"), is_filter=True),
    "elo": _Method("glicko", ("k_factor", "decay", "clock")),
    "glicko": _Method("glicko", ("drift", "game_by_game")),
    "glicko2": _Method("glicko", ("drift", "game_by_game", "tau")),
    "thurstone": _Method("thurstone", ("drift", "dynamics", "side_effect"), is_filter=True),
    "trueskill": _Method("thurstone", ("tau", "beta")),
    "poker-elo": _Method("placings", ("k_factor", "poker_rule")),
}
_SPECIFIC = {option for method in METHODS.values() for option in method.options}
# Only the filter can use these, and to ignore them would change what the ratings mean.
_TERMS = {*FROM_COLUMNS, "pairs", "weight", "head_start", "season", "priors", "scoring", "terms", "outcome"}


def _learned(log: Log, asked: Specification, joint: bool, notes: list[str]) -> Estimate:
    asked = asked if joint else asked.without(["short_handed"])
    if len(log) > _LEARNING_GAMES and asked.learned and not asked.is_static:
        notes.append(f"Settings are learned from the first {_LEARNING_GAMES:,} games.")
        log = log.select(np.arange(_LEARNING_GAMES))
    estimate = learn(log, asked, joint=joint)
    notes += findings(log, asked, estimate)
    return estimate


def _by_filter(method: str | None, plan: Plan, notes: list[str]) -> tuple[Filtered, dict[str, float]]:
    log = plan.log if method else arranged(plan.log, plan.specification)
    estimate = _learned(log, plan.specification, joint := method in (None, "joint"), notes)
    specification, values, games = estimate.specification, estimate.values, in_pieces(log)
    if specification.is_static and specification.cluster:
        codes = pd.factorize(games.game_columns[str(specification.cluster.column)])[0]
        games = on_last_day(games).select(np.argsort(codes, kind="stable"))
    elif specification.is_static and method is None and log.games_played.max() > 1:
        from foosrank_pp.inference.laplace.static import smoothed

        return smoothed(Filter.of(log, specification), values), values
    filtered = Filter.of(games, specification).run(values, joint=joint, forecasts=False)
    if joint and len(filtered.tracked) < len(log.players):
        notes.append(
            "The pool is large, so covariance is kept only among the players who played most recently."
        )
    return filtered, values


def _by_classical(
    name: str,
    method: Classical,
    model: Model,
    specification: Specification,
    notes: list[str],
    warnings: list[str],
) -> tuple[Trace, dict[str, float]]:
    log, tuning, values = method.log, method.tuning, {"spread": method.prior_sd}
    if name == "poker-elo":
        return method.poker_elo(), values | {"k_factor": tuning.k_factor}
    if name == "foosrank-fft":
        values = _learned(log, specification, False, notes).values
        return replace(method, prior_sd=values["spread"]).fft(
            values.get("drift", 0.0), specification.period
        ), values
    # The log's own share of draws is kept below 1 by counting one more decided game.
    share = float(
        np.sum(log.result == 0) / (len(log) + 1) if model.draw_probability is None else model.draw_probability
    )
    if name == "trueskill":
        return method.trueskill(share), values | {"beta": tuning.beta, "draw_probability": share}
    values |= {"draw_weight": 2 * share / (1 - share)} if share else {}
    if name == "elo":
        return method.elo(), values | {"k_factor": tuning.k_factor, "decay": tuning.decay}
    trace, drift, overshoots = method.glicko(model.drift, specification.period, second=name == "glicko2")
    warnings += overshoots
    return trace, values | {"drift": float(drift.mean())}


def _is_given(value: Any, default: Any) -> bool:
    return value is not None if default is None else bool(value != default)


def _plan(log: Log, name: str, model: Model, tuning: Tuning) -> tuple[Model, Plan]:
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
    if not method.is_filter and (terms := [option for option in given if option in _TERMS]):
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
    plan = choose(model, log) if method.is_filter or name == "foosrank-fft" else model.plan(log)
    notes = tuple(note.replace("average", "sum") if name == "trueskill" else note for note in plan.notes)
    ignored = tuple(f"`{option}` has no effect on the {name} method." for option in unused)
    return model, replace(plan, notes=notes, warnings=plan.warnings + ignored)


def _starts(start: Any, players: Sequence[str], warnings: list[str]) -> Floats:
    rows, absent = start_of_each(start, players)
    if absent:
        warnings.append(
            yet_to_play(absent, [name for name, row in zip(players, rows, strict=True) if np.isnan(row[0])])
        )
    return rows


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
    if (name := method or "joint") not in METHODS:
        raise InputError(f"There is no method called {name!r}. Choose from: {', '.join(METHODS)}.")
    start, notes = None, [] if method else ["Using the joint method, which comes closest to a full fit."]
    if not METHODS[name].is_filter:
        # These take starting ratings as their first state, and keep their own rules of change, for engines
        # too.
        start = starting_from_tags(model, log, notes).start
        columns = {name: column for name, column in log.game_columns.items() if name != OPENING_PAIR}
        model, log = replace(model, start=None, elo_tags=False), replace(log, game_columns=columns)
    model, plan = _plan(log, name, model, tuning)
    notes, warnings, specification = [*notes, *plan.notes], [*plan.warnings], plan.specification
    if METHODS[name].is_filter:
        filtered, values = _by_filter(method, plan, notes)
    elif plan.log.total_games > _MOST_EXPANDED:
        raise InputError(
            f"The {name} method takes counted games one by one, and these are too many. Name no method."
        )
    else:
        starts = None if start is None else _starts(start, plan.log.players, warnings)
        classical = Classical(plan.log.expanded(), tuning, model.prior_sd or NEWCOMER_SD, starts)
        trace, values = _by_classical(name, classical, model, specification, notes, warnings)
        walk = specification.without({term.parameters[0].name for term in specification.terms[1:]})
        filtered = Filtered.of_skills(
            Schedule(Design(classical.log, replace(walk, optional=()), stepwise=True)), trace
        )
    ratings = Ratings(
        games=plan.log,
        specification=filtered.schedule.design.specification,
        notes=tuple(notes),
        warnings=tuple(warnings),
        failures=plan.failures,
        method=name,
        parameters=values,
        _filtered=filtered,
    )
    return ratings.judged_by(within_priors(ratings.specification, values) if name == "joint" else [])
