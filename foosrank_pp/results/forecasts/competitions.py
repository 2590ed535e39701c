"""Knockouts and seasons. One draw of every skill serves a whole run, so doubt carries through it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.groups import separate_groups_warning
from foosrank_pp.games.logs import TEAM_JOINER
from foosrank_pp.games.reading import name_key
from foosrank_pp.games.reading.sources import Source
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts.brackets import round_chances, round_names, seed_order
from foosrank_pp.results.forecasts.fixtures import Given, conditions
from foosrank_pp.results.forecasts.predicting import chances_by_draw
from foosrank_pp.results.forecasts.schedule import read_schedule
from foosrank_pp.results.forecasts.seasons import final_table
from foosrank_pp.results.forecasts.series import wins_needed
from foosrank_pp.results.questions import Date, Team, members_of
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_DRAWS, _FEWEST_DRAWS, _CELLS = 200_000, 200, 2_000_000
_LARGEST_BRACKET = 256


def bracket(
    beliefs: Beliefs,
    sides: Sequence[Team],
    *,
    best_of: int | Sequence[int] = 1,
    keep_order: bool = False,
    target: int | None = None,
    date: Date | None = None,
    given: Given | None = None,
    newcomers: bool = False,
) -> pd.DataFrame:
    """Each side's chance of reaching each round of a knockout on neutral ground, and of winning it.

    Seeds go by rating, or with `keep_order` as given, and the best get any byes. `best_of` is one
    number, or one for each round. Drawn games are replayed. `attrs["first_round"]` holds the pairings.
    `given` holds every column that the model uses: one value for all, as in {"surface": "Clay"}, or for a
    column such as age, one for each of `sides`.
    """
    if isinstance(sides, str) or not 2 <= len(sides) <= _LARGEST_BRACKET:
        raise InputError(f"A bracket takes from 2 to {_LARGEST_BRACKET} sides.")
    rounds = round_names(len(sides))
    lengths = _series_lengths(best_of, len(rounds))
    teams = [_team(beliefs, side) for side in sides]
    order = list(range(len(teams)))
    if not keep_order:
        order.sort(key=lambda at: -beliefs.skills(teams[at], beliefs.day(None))[0].mean())
    names = np.array([TEAM_JOINER.join(teams[at]) for at in order], object)
    one, other = np.triu_indices(len(names), 1)
    shared: dict[str, Any] = {"neutral": True, "target": target, "date": date}
    for name, values in _columns_of(beliefs, given or {}, len(teams)).items():
        if name in beliefs.games.side_columns:
            shared |= {f"{name}_a": values[order][one], f"{name}_b": values[order][other]}
        else:
            shared[name] = values[0]
    fixtures = pd.DataFrame({"side_a": names[one], "side_b": names[other], **shared})
    chances = _chances(beliefs, fixtures, np.random.default_rng(0), newcomers)
    columns = [f"p_{name}" for name in (*rounds[1:], "win")]
    table = pd.DataFrame(round_chances(chances, len(names), lengths), columns=columns)
    table.insert(0, "side", names)
    table.insert(1, "seed", np.arange(1, len(names) + 1))
    sheet = seed_order(len(names)).reshape(-1, 2)
    table.attrs = {
        "first_round": [(names[a], names[b] if b < len(names) else None) for a, b in sheet],
        "warnings": _never_met(beliefs, teams),
    }
    return table


def season(
    beliefs: Beliefs,
    /,
    fixtures: Source,
    *,
    points: Sequence[float] = (3, 1, 0),
    since: Date | None = None,
    by_player: bool = False,
    newcomers: bool = False,
    seed: int = 0,
    **reading: Any,
) -> pd.DataFrame:
    """The final table: points so far, expected points, and in `p_place` the chance of each place.

    `points` are those of a win, a draw and a loss. Rows of `fixtures` that have a result count as played,
    from `since` on; where none has, the rated games from `since` on do. `by_player` gives a team's points
    to each member. Sides level on points draw lots. `reading` are options of `read`.
    """
    worth = np.array(points, float)
    if worth.shape != (3,) or not np.isfinite(worth).all():
        raise InputError("Give `points` three numbers, for a win, a draw and a loss, such as 3,1,0.")
    schedule = read_schedule(fixtures, beliefs.games, since, by_player, newcomers, reading)
    rng = np.random.default_rng(seed)
    chances = _chances(beliefs, schedule.fixtures, rng, newcomers)
    earned = schedule.record @ worth
    expected, places = final_table(chances, schedule.home, schedule.away, earned, worth, rng)
    table = pd.DataFrame(
        {
            "side": schedule.sides,
            "played": schedule.record.sum(axis=1),
            "points": earned,
            "to_play": (schedule.home + schedule.away).sum(axis=0).astype(np.int64),
            "expected_points": expected,
            "p_place": places.tolist(),
        }
    ).sort_values("expected_points", ascending=False, kind="stable", ignore_index=True)
    warnings = (*schedule.warnings, *_never_met(beliefs, [_team(beliefs, side) for side in schedule.sides]))
    table.attrs = {"notes": schedule.notes, "warnings": warnings}
    return table


def _team(beliefs: Beliefs, side: Team) -> tuple[str, ...]:
    """A side's members as the log spells them."""
    names = members_of(side, beliefs.games.players)
    if not names:
        raise InputError("Every side needs a player.")
    spelled = {name_key(name): name for name in beliefs.games.players}
    return tuple(spelled.get(name_key(name), name) for name in names)


def _chances(beliefs: Beliefs, fixtures: pd.DataFrame, rng: np.random.Generator, newcomers: bool) -> Floats:
    draws = int(np.clip(_CELLS // len(fixtures), _FEWEST_DRAWS, _DRAWS))
    return chances_by_draw(beliefs, fixtures, draws, rng, newcomers, strict=True)


def _columns_of(beliefs: Beliefs, given: Given, sides: int) -> dict[str, np.ndarray]:
    """A value for each side of a bracket, in each column that a forecast needs."""
    used, columns = conditions(beliefs.specification), {}
    for name in given.keys() - set(used):
        raise InputError(
            f"`given` takes the columns that the model uses ({', '.join(used) or 'none'}); not {name}."
        )
    for name in used:
        by_side = name in beliefs.games.side_columns
        value = given.get(name, [])
        values = np.ravel(np.array(value.split(",") if isinstance(value, str) else value, object))
        if len(values) not in (1, sides if by_side else 1):
            raise InputError(
                f"These chances need {name}. Give `given={{{name!r}: 'VALUE'}}` with one value for all"
                f"{f', or {sides} with commas between, in the order of the sides' * by_side}."
            )
        columns[name] = np.resize(values, sides)
    return columns


def _never_met(beliefs: Beliefs, teams: Sequence[Sequence[str]]) -> tuple[str, ...]:
    playing = np.isin(beliefs.games.players, [name for team in teams for name in team])
    apart = len(set(beliefs.groups[playing])) > 1
    return (separate_groups_warning(beliefs.games, beliefs.specification.walk.rated) or "",) if apart else ()


def _series_lengths(best_of: int | Sequence[int], rounds: int) -> list[int]:
    lengths: list[int] = np.ravel(best_of).tolist()
    if len(lengths) not in (1, rounds):
        raise InputError(f"Give `best_of` one number, or one for each of the {rounds} rounds.")
    for length in lengths:
        wins_needed(length)
    return lengths * (rounds // len(lengths))
