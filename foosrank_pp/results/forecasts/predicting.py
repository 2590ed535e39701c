"""The chances in games that have yet to be played, and of one player being the better."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER, Games
from foosrank_pp.model.endings import ending_for
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts.fixtures import Given, fixture_of
from foosrank_pp.results.forecasts.games import (
    Forecast,
    forecast_game,
    forecast_series,
    spread_out,
    typical_margin,
)
from foosrank_pp.results.forecasts.prospects import by_day, head_start_of, prospect_of, sides_of_table
from foosrank_pp.results.questions import Date, Team, members_of
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

if TYPE_CHECKING:
    from foosrank_pp.games.reading.sources import Source

_SAMPLES = 4000
_FEWEST_DRAWS, _MOST_DRAWS, _CELLS = 200, 200_000, 2_000_000
_CHANCES = ["p_a", "p_draw", "p_b"]


def predict(
    beliefs: Beliefs,
    side_a: Team,
    side_b: Team,
    *,
    target: int | None = None,
    date: Date | None = None,
    home: bool = False,
    score: tuple[int, int] | None = None,
    remaining: float | None = None,
    newcomers: bool = False,
    given: Given | None = None,
    best_of: int | None = None,
) -> Forecast:
    """The chances in a game on `date` (by default the log's last), from the start or from `score`.

    `home` gives A the side effect. `remaining` is the share of a timed game left. With `newcomers`,
    an unknown name is played as a debutant instead of being refused. `given` holds the game's columns,
    as in {"surface": "Clay", "age": (24, 31)}. With `best_of`, the forecast is of a series, in which a
    drawn game is replayed, and its scores are games won.
    """
    if home and "side" not in beliefs.specification.parameters:
        raise InputError(
            "These ratings have no side effect, so `home` means nothing. Fit with `side_effect=True`."
        )
    log = beliefs.games
    specification = beliefs.specification
    a, b = beliefs.sides([side_a, side_b], newcomers)
    fixture = fixture_of(beliefs, [a, b], date, home, given, newcomers)
    ending = ending_for(log, specification, target, score, remaining, head_start_of(beliefs, fixture, 0))
    differences, values = next(prospect_of(beliefs, fixture).two_sided(log).each())
    warnings = beliefs.never_met([a + b])
    if best_of is not None:
        found = forecast_series(specification.outcome, differences, values, ending, best_of)
        return replace(found, warnings=warnings)
    found = forecast_game(specification.outcome, differences, values, ending)
    return replace(found, warnings=warnings + _of_one_set(beliefs))


def forecast(
    beliefs: Beliefs,
    /,
    fixtures: "Source",
    *,
    newcomers: bool = False,
    draws: int | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """A row of p_a, p_draw and p_b for each row of a file or frame of fixtures, in its order.

    It has the sides, any columns that the model uses, and optionally date, neutral and target. As in a
    log, side A is at home unless the game is neutral. With `draws`, each fixture gets that many rows, and
    those with one `draw` share all skills. `reading` are options of `read`.
    """
    from foosrank_pp.games.reading import read_fixtures

    table, outcome = read_fixtures(fixtures, **reading), beliefs.specification.outcome
    shown = table[[name for name in ("date", "side_a", "side_b", *beliefs.conditions) if name in table]]
    if draws is None:
        figures: Any = np.empty((len(table), 4))
        for rows, prospect, endings in by_day(beliefs, table, newcomers, strict=True):
            for row, (differences, values), ending in zip(rows, prospect.each(), endings, strict=True):
                figures[row, :3] = outcome.results(differences, values, ending).mean(axis=1)
                figures[row, 3] = typical_margin(outcome, differences, values, ending)
        added = pd.DataFrame(figures, columns=[*_CHANCES, "margin"]).dropna(axis=1, how="all")
    elif draws < 1:
        raise InputError("`draws` must be at least 1.")
    else:
        chances = chances_by_draw(beliefs, table, draws, newcomers=newcomers, strict=True)
        shown = shown.iloc[np.tile(np.arange(len(table)), draws)].reset_index(names="fixture")
        shown["draw"] = np.arange(draws).repeat(len(table))
        added = pd.DataFrame(chances.reshape(-1, 3), columns=_CHANCES)
    found = pd.concat([shown, added], axis=1)
    apart = beliefs.never_met(a + b for a, b in sides_of_table(beliefs, table, newcomers))
    warnings = (*table.attrs["warnings"], *apart, *_of_one_set(beliefs))
    found.attrs = {"notes": table.attrs["notes"], "warnings": warnings}
    return found


def chances_by_draw(
    beliefs: Beliefs,
    fixtures: pd.DataFrame,
    draws: int | None = None,
    *,
    newcomers: bool = False,
    strict: bool = False,
    seed: int | np.random.Generator = 0,
) -> Floats:
    """Side A's win, draw and loss (last axis) in each fixture, for each of `draws` draws of all skills.

    `fixtures` is as `forecast` takes it, under the clean names. Unless `strict`, a column that it lacks
    counts as blank. A newcomer's name stands for one person throughout.
    """
    draws = draws or int(np.clip(_CELLS // len(fixtures), _FEWEST_DRAWS, _MOST_DRAWS))
    chances, noise = np.empty((draws, len(fixtures), 3)), dict[Any, Floats]()
    outcome, rng = beliefs.specification.outcome, np.random.default_rng(seed)
    for rows, prospect, endings in by_day(beliefs, fixtures, newcomers, strict):
        noise |= {key: rng.standard_normal(draws) for key in prospect.keys if key not in noise}
        picked, differences, totals = prospect.drawn(np.column_stack([noise[key] for key in prospect.keys]))
        for game, row in enumerate(rows):
            values = prospect.values_of(game, picked) | {"total": totals[:, game]}
            chances[:, row] = outcome.results(differences[:, game], values, endings[game]).T
    return chances


def predict_places(
    beliefs: Beliefs,
    entrants: Sequence[Team],
    *,
    date: Date | None = None,
    newcomers: bool = False,
    given: Given | None = None,
) -> pd.DataFrame:
    """Each entrant's chance of each place (columns from 1), by simulation. `given` is as for `predict`."""
    from foosrank_pp.inference.plackett_luce import place_chances

    if isinstance(beliefs.games, Games):
        raise InputError("This model knows two-sided games only. Give exactly two sides.")
    sides, rng = beliefs.sides(entrants, newcomers), np.random.default_rng(0)
    prospect = prospect_of(beliefs, fixture_of(beliefs, sides, date, False, given, newcomers))
    standard = rng.standard_normal((max(len(prospect.draws), _SAMPLES), len(prospect.keys)))
    names = [own if isinstance(own, str) else TEAM_JOINER.join(members_of(own, ())) for own in entrants]
    labels = pd.Index(names, name="entrant"), pd.RangeIndex(1, len(sides) + 1, name="place")
    table = pd.DataFrame(place_chances(prospect.drawn(standard)[1], rng), *labels)
    table.attrs["warnings"] = beliefs.never_met([chain.from_iterable(sides)])
    return table


def chance_better(beliefs: Beliefs, player: Team, other: Team, *, date: Date | None = None) -> float:
    """The chance that the first really has more skill, which is not their chance of winning a game."""
    a, b = beliefs.sides([player, other])
    draws, noise = beliefs.skills(a + b, beliefs.day(date))
    weights = np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)])
    return float(np.mean(spread_out(draws @ weights, np.sqrt(max(weights @ noise @ weights, 0.0))) > 0))


def better_matrix(beliefs: Beliefs, players: Sequence[str]) -> pd.DataFrame:
    """The chance that the row's player is better than the column's."""
    names = [side[0] for side in beliefs.sides([[player] for player in players])]
    draws, noise = beliefs.skills(names, beliefs.day())
    count = max(len(draws), _SAMPLES)
    skills = np.resize(draws, (count, len(names)))
    skills += np.random.default_rng(0).multivariate_normal(np.zeros(len(names)), noise, count)
    chances = np.array([(skills[:, [row]] > skills).mean(axis=0) for row in range(len(names))])
    return pd.DataFrame(chances + np.eye(len(names)) / 2, names, names)


def _of_one_set(beliefs: Beliefs) -> tuple[str, ...]:
    """The sets of a match share its line in the file."""
    log = beliefs.games
    shared = pd.DataFrame({"file": log.file_of_game, "line": log.lines}).duplicated().any()
    scored = isinstance(log, Games) and bool((log.score_a + log.score_b > 1).any())
    if shared and scored and log.counts is None:
        return ("The log holds sets, so these chances are for one set. For a match, give `best_of`.",)
    return ()
