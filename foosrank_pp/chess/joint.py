"""Results and moves in one posterior: the moves of each game as further evidence on a rating model's skill.

    Elo of a game's moves ~ Normal(skill on the day + moves_offset + the player's style, spread)

`moves_offset` joins the club's scale to that of the constants. Style is what a player's moves show and their
results do not, such as handling the clock. The moves and the result of one game are taken as independent
given skill. Sections that never meet have one `moves_offset`, and so one scale. Moves past the ceiling
say only that their player is past it.
"""

from collections.abc import Callable
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm

from foosrank_pp.chess.coaching.periods import middle_days
from foosrank_pp.chess.games.grouping import seats_in
from foosrank_pp.chess.games.seats import spelling_key
from foosrank_pp.chess.human.constants import level_at
from foosrank_pp.chess.moves import OFFSET_PRIOR_SD, Choices, Likelihood, Moves
from foosrank_pp.chess.posterior.table import tabulate
from foosrank_pp.games.groups import separate_groups_warning
from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading import read
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import InputError, listing
from foosrank_pp.support.progress import Progress

STYLE_SD = 100.0
"""In points. An assumption: the games that the bundled constants come from name no players."""

_BEND = 50.0
"""In points: how gradually the Elo of the moves levels off at the ceiling."""


def results_of(moves: Moves, skip_bad_rows: bool = False) -> Log:
    """Those that an analysis of PGN keeps."""
    if not moves.results:
        raise InputError(
            "These moves come with no results, as in an analysis that an earlier release saved. Analyse the "
            "PGN again, which is quick from the cache, or give the PGN with `analysis=ANALYSIS.parquet`."
        )
    return read(StringIO("".join(moves.results.values())), skip_bad_rows=skip_bad_rows)


def of_players_in(log: Log, moves: Moves) -> tuple[Moves, tuple[str, ...]]:
    """The moves of those who have a result, and a warning of the others."""
    known = set(map(spelling_key, log.players))
    names = moves.positions["player"]
    strangers = [name for name in names.unique() if spelling_key(name) not in known]
    if len(strangers) == names.nunique():
        raise InputError("None of the players whose moves were analysed has a result. Give the same games.")
    named = listing((f'"{name or "?"}"' for name in strangers), len(strangers))
    return moves.where(~names.isin(strangers)), (f"Left out the moves of {named}, with no result.",) * bool(
        strangers
    )


def linked_by_moves(warnings: tuple[str, ...], log: Log, moves: Moves, rated: list[str]) -> tuple[str, ...]:
    """The warnings of a fit, given that judged moves link their players as starting ratings do."""
    judged = set(map(spelling_key, moves.positions["player"].unique()))
    linked = [*rated, *(name for name in log.players if spelling_key(name) in judged)]
    before, after = (separate_groups_warning(log, names) for names in (rated, linked))
    return tuple(filter(None, (after if text == before else text for text in warnings)))


def extension(log: Log, moves: Moves, choices: Choices, progress: Progress) -> Callable[[Any], None]:
    """For the `extend` of a rating model on `log`. `choices` are `moves`, weighed and in one group."""
    member = _members(log, moves)
    table = tabulate(choices, choices.performance_of_position, Likelihood.human, progress)
    constants = choices.human().constants
    by_level_of_player = table.convolved(constants.spread)

    def extend(model: Any) -> None:
        offset = pm.Normal("moves_offset", 0, OFFSET_PRIOR_SD)
        style = STYLE_SD * pm.Normal("standard_style", dims="player")
        skill = model["skill"][model["member_node"][pm.Data("moves_member", member)]]
        elo = skill + offset + style[pm.Data("moves_player", log.members[member])]
        elo -= _BEND * pm.math.log1pexp((elo - constants.ceiling) / _BEND)
        pm.Potential("moves", by_level_of_player.log_likelihood(level_at(elo)))

    return extend


def _members(log: Log, moves: Moves) -> Integers:
    """For each side of `moves`, its player's appearance in the log that is nearest in time, or else last."""
    seats = seats_in(moves)[1]
    days = (middle_days(pd.Series([seat.date for seat in seats])) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    # Spellings that the log keeps apart stay apart.
    player_of = {key(name): number for key in (spelling_key, str) for number, name in enumerate(log.players)}
    members = []
    for seat, day in zip(seats, days.fillna(log.days[-1]), strict=True):
        own = np.flatnonzero(log.members == player_of.get(seat.player, player_of[spelling_key(seat.player)]))
        members.append(own[np.argmin(abs(log.days[log.game_of_member[own]] - day))])
    return np.array(members)
