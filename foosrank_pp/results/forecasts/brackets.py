"""A seeded knockout, solved exactly for each draw of skill, so that doubt carries through its rounds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER
from foosrank_pp.games.reading import name_key
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts.fixtures import Given
from foosrank_pp.results.forecasts.games import series_chance, wins_needed
from foosrank_pp.results.forecasts.predicting import chances_by_draw
from foosrank_pp.results.questions import Date, Team, members_of
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_LARGEST_BRACKET = 256
_REACHING = {1: "p_win", 2: "p_final", 4: "p_semi_final", 8: "p_quarter_final"}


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
    # How many are left after each round.
    left = [2**power for power in reversed(range((len(sides) - 1).bit_length()))]
    lengths: list[int] = np.ravel(best_of).tolist()
    if len(lengths) not in (1, len(left)):
        raise InputError(f"Give `best_of` one number, or one for each of the {len(left)} rounds.")
    for length in lengths:
        wins_needed(length)
    members = [members_of(side, beliefs.games.players) for side in sides]
    if not all(members):
        raise InputError("Every side needs a player.")
    teams = [[beliefs.spellings.get(name_key(name), name) for name in team] for team in members]
    order = list(range(len(teams)))
    if not keep_order:
        order.sort(key=lambda at: -beliefs.skills(teams[at], beliefs.day())[0].mean())
    names = np.array([TEAM_JOINER.join(teams[at]) for at in order], object)
    one, other = np.triu_indices(len(names), 1)
    shared: dict[str, Any] = {"neutral": True, "target": target, "date": date}
    for name, values in _columns_of(beliefs, given or {}, len(teams)).items():
        if name in beliefs.games.side_columns:
            shared |= {f"{name}_a": values[order][one], f"{name}_b": values[order][other]}
        else:
            shared[name] = values[0]
    fixtures = pd.DataFrame({"side_a": names[one], "side_b": names[other], **shared})
    chances = chances_by_draw(beliefs, fixtures, newcomers=newcomers, strict=True)
    through = round_chances(chances, len(names), lengths * (len(left) // len(lengths)))
    table = pd.DataFrame({"side": names, "seed": np.arange(1, len(names) + 1)})
    table[[_REACHING.get(size, f"p_last_{size}") for size in left]] = through
    sheet = seed_order(len(names)).reshape(-1, 2)
    table.attrs = {
        "first_round": [(names[a], names[b] if b < len(names) else None) for a, b in sheet],
        "warnings": beliefs.never_met([[name for team in teams for name in team]]),
    }
    return table


def _columns_of(beliefs: Beliefs, given: Given, sides: int) -> dict[str, np.ndarray]:
    """A value for each side of a bracket, in each column that a forecast needs."""
    used, columns = beliefs.conditions, {}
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


def seed_order(entrants: int) -> Integers:
    """The seeds, from 0, down the sheet, so that the best meet last. A seed beyond the entrants is a bye."""
    order = np.zeros(1, np.int64)
    while len(order) < entrants:
        order = np.column_stack([order, 2 * len(order) - 1 - order]).ravel()
    return order


def round_chances(chances: Floats, entrants: int, best_of: Sequence[int]) -> Floats:
    """Each seed's chance (rows) of coming through each round.

    `chances` has the win, draw and loss of every pair in `np.triu_indices` order, for each draw of skill.
    Given a draw, games are independent, so the rounds multiply; only then are the draws averaged.
    """
    order = seed_order(entrants)
    pair = np.zeros((entrants, entrants), np.int64)
    pair[np.triu_indices(entrants, 1)] = np.arange(chances.shape[1])
    alive, through = np.ones((len(chances), entrants)), []
    for stage, length in enumerate(best_of):
        for upper, lower in order.reshape(-1, 2, 2**stage):
            upper, lower = upper[upper < entrants], lower[lower < entrants]
            if len(lower) == 0:
                continue
            one, other = np.meshgrid(upper, lower, indexing="ij")
            better = series_chance(chances[:, pair[np.minimum(one, other), np.maximum(one, other)]], length)
            wins = np.where(one < other, better, 1 - better)
            meet = alive[:, upper, None] * alive[:, None, lower]
            alive[:, upper], alive[:, lower] = (meet * wins).sum(axis=2), (meet * (1 - wins)).sum(axis=1)
        through.append(alive.mean(axis=0))
    return np.column_stack(through)
