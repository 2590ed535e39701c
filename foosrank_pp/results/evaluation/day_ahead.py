"""One model's forecasts of a split's test games, each made before its day."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
from scipy.special import softmax

from foosrank_pp.games.columns import keep_columns
from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.inference import plackett_luce
from foosrank_pp.inference.learning.choosing import choose
from foosrank_pp.inference.learning.selection import learn
from foosrank_pp.inference.online import fields
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.model.model import Model
from foosrank_pp.model.parameters import Values
from foosrank_pp.model.specification import Specification
from foosrank_pp.results.evaluation.split import Split, log_losses
from foosrank_pp.support.arrays import Floats, symmetric_root
from foosrank_pp.support.errors import InputError

_WINNER_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Forecasts:
    games: pd.DataFrame
    """For each test game: its chances, log_loss, brier, accuracy, and perhaps score_log_loss."""
    parameters: dict[str, float]
    specification: Specification | None = None


def specification_for(split: Split[Log], model: Model) -> Specification:
    """From the early games alone."""
    if model.own_terms or model.extend:
        raise InputError(
            "The backtest's filter has no twin of an OwnTerm or an extension. Use compare, or write yours "
            "as an Effect."
        )
    model = replace(model, period=model.period or "day")
    early = split.early
    specification = (model.plan(early) if model.name or model.outcome else choose(model, early)).specification
    first_draws_come_late = split.draws and isinstance(early, Games) and not (early.result == 0).any()
    if first_draws_come_late and model.draw_probability is None and model.outcome is None:
        model = replace(model, name=specification.model, draw_probability=1 / (split.cut + 2))
        return specification_for(split, model)
    return specification


def scored(split: Split[Games], chances: Floats) -> pd.DataFrame:
    """From rows of the test games' chances."""
    truth = np.eye(3)[1 - split.test.result].T
    picks = np.isclose(chances, chances.max(axis=0), rtol=0, atol=1e-6)
    table = pd.DataFrame(
        {"line": split.test.lines, "p_a": chances[0], "p_draw": chances[1], "p_b": chances[2]}
    )
    return table.assign(
        log_loss=log_losses(chances, split.test),
        brier=((chances - truth) ** 2).sum(axis=0) / (1 if split.draws else 2),
        accuracy=(picks * truth).sum(axis=0) / np.where(picks.any(axis=0), picks.sum(axis=0), np.nan),
    )


def _events(filter_: Filter, values: Values, first: int) -> pd.DataFrame:
    """The winner's chance is scored, and the whole order as the exact score."""
    rows, rng = [], np.random.default_rng(0)
    events = zip(
        filter_.schedule.log.lines, filter_.likelihood.events, filter_.field_forecasts(values), strict=True
    )
    for line, (_, groups, _), (mean, covariance) in islice(events, first, None):
        noise = rng.standard_normal((_WINNER_DRAWS // 2, len(mean))) @ symmetric_root(covariance)
        chances = softmax(plackett_luce.Q * (mean + np.vstack([noise, -noise])), axis=1).mean(axis=0)
        truth = (np.arange(len(mean)) < groups[1]) / groups[1]
        picks = np.isclose(mean, mean.max(), rtol=0, atol=1e-6)
        rows.append(
            {
                "line": line,
                "p_winner": truth @ chances,
                "p_favourite": chances.max(),
                "log_loss": -truth @ np.log(chances),
                "brier": ((chances - truth) ** 2).sum(),
                "accuracy": (truth[picks] > 0).mean(),
                "score_log_loss": -fields.update(mean, covariance, groups, exact=False)[0],
            }
        )
    return pd.DataFrame(rows)


def forecast(split: Split[Log], asked: Specification) -> Forecasts:
    early, whole = (keep_columns(log, asked.headers, {}) for log in (split.early, split.games))
    estimate = learn(early, asked)
    filter_, values, test = Filter.of(whole, estimate.specification), estimate.values, slice(split.cut, None)
    if isinstance(whole, Placings):
        return Forecasts(_events(filter_, values, split.cut), values, estimate.specification)
    assert isinstance(whole, Games)
    trace, games = filter_.run(values, joint=True).trace, Split(whole, split.cut, split.draws)
    trace.forecast[0] -= filter_.predictors.unforeseen(values)[: len(whole)]
    table = scored(games, games.over_outcomes(filter_.chances(trace, values, test)))
    if asked.outcome.observes == "score":
        unweighted = Filter.of(whole, replace(estimate.specification, weight=None)).likelihood
        table["score_log_loss"] = -unweighted.pointwise(trace.forecast, values, measured=False)[test]
    return Forecasts(table, values, estimate.specification)
