"""Results and moves in one posterior: the moves of each game as further evidence on a rating model's skill.

    Elo of a game's moves ~ Normal(skill on the day + moves_offset + the player's style, spread)

`moves_offset` joins the club's scale to that of the constants. Style is what a player's moves show and their
results do not, such as handling the clock. The moves and the result of one game are taken as independent
given skill. Sections that never meet have one `moves_offset`, and so one scale. Moves past the ceiling
say only that their player is past it.
"""

from collections.abc import Callable
from dataclasses import replace
from io import StringIO
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.chess.games.seats import middle_days, spelling_key
from foosrank_pp.chess.human.constants import UNIT, ConstantsSource, level_at, load_constants
from foosrank_pp.chess.moves import OFFSET_PRIOR_SD, Choices, Moves, opening_note
from foosrank_pp.chess.weighing import past_opening, weigh
from foosrank_pp.games.groups import separate_groups_warning
from foosrank_pp.games.logs import Log
from foosrank_pp.games.reading import read
from foosrank_pp.model import chess_defaults
from foosrank_pp.results import engines
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.sources import as_log
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import InputError, counted, listing
from foosrank_pp.support.files import PathLike
from foosrank_pp.support.progress import Progress, silent

STYLE_SD = 100.0
"""In points. An assumption: the games that the bundled constants come from name no players."""

_BEND = 50.0
"""In points: how gradually the Elo of the moves levels off at the ceiling."""


def joint(
    games: Log | pd.DataFrame | PathLike | None,
    moves: Moves,
    *,
    elo_tags: bool = True,
    constants: ConstantsSource = None,
    skip_opening: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Fit:
    """An ordinary rating fit of the results, with each game's moves as further evidence on the same skill.

    With None for `games`, the results are those that `moves` keep. Players start at their earliest Elo tag.
    `settings` are those of `foosrank_pp.fit`, such as `seed`, `drift` or another `start`.
    """
    log, pool = results_of(moves) if games is None else as_log(games), load_constants(constants)
    moves = of_players_in(log, past_opening(moves, skip_opening, pool))
    choices = weigh(moves, constants=pool)
    start = chess_defaults.elo_tags(log) if elo_tags else None
    # A learned spread would draw the sections together, since results see only the spread within them.
    wide = round(UNIT * pool.level_sd)
    settings = {"model": "glicko", "start": start or None, "elo_tags": False, "prior_sd": wide} | settings
    fitted = engines.fit(log, extend=_extension(log, moves, choices, progress), progress=progress, **settings)
    offset = fitted.draws("moves_offset").mean()
    notes = [note for note in fitted.notes if "only the results are read" not in note]
    notes.append(
        f"The moves of {counted(len(choices.performances), 'side')} count too, judged by {moves.judge}. "
        f"{opening_note(moves.skip_opening)} Add {offset:.0f} to a rating for the {choices.human.scale}."
    )
    # Judged moves link their players as starting ratings do.
    judged, rated = {spelling_key(seat.player) for seat in moves.seats}, fitted.specification.walk.rated
    linked = [*rated, *(name for name in log.players if spelling_key(name) in judged)]
    before, after = (separate_groups_warning(log, names) for names in (rated, linked))
    warnings = [
        *filter(None, (after if text == before else text for text in fitted.warnings)),
        *choices.warnings,
    ]
    if beyond := list(compress(log.players, fitted.draws("rating").mean(axis=0) + offset > pool.ceiling)):
        warnings.append(
            f"Moves cannot tell players apart above {pool.ceiling - offset:.0f} here, so tags and "
            f"results alone place {listing(beyond, len(beyond))}."
        )
    return replace(fitted, notes=tuple(notes), warnings=tuple(warnings))


def results_of(moves: Moves, skip_bad_rows: bool = False) -> Log:
    """Those that an analysis of PGN keeps."""
    if not moves.results:
        raise InputError(
            "These moves come with no results, as in an analysis that an earlier release saved. Analyse the "
            "PGN again, which is quick from the cache, or give the PGN with `analysis=ANALYSIS.parquet`."
        )
    return read(StringIO("".join(moves.results.values())), skip_bad_rows=skip_bad_rows)


def of_players_in(log: Log, moves: Moves) -> Moves:
    """The moves of those who have a result, with a warning of the others."""
    known = set(map(spelling_key, log.players))
    names = moves.positions["player"]
    strangers = [name for name in names.unique() if spelling_key(name) not in known]
    if len(strangers) == names.nunique():
        raise InputError("None of the players whose moves were analysed has a result. Give the same games.")
    named = listing((f'"{name or "?"}"' for name in strangers), len(strangers))
    kept = moves.where(~names.isin(strangers))
    return kept.noting(f"Left out the moves of {named}, with no result.") if strangers else kept


def _extension(log: Log, moves: Moves, choices: Choices, progress: Progress) -> Callable[[Any], None]:
    """For the `extend` of a rating model on `log`. `choices` are `moves`, weighed and in one group."""
    import pymc as pm

    from foosrank_pp.chess.posterior.table import tabulate

    member = _members(log, moves)
    table = tabulate(choices, choices.performance_of_position, progress)
    constants = choices.human.constants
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
    seats = moves.seats
    days = (middle_days(pd.Series([seat.date for seat in seats])) - pd.Timestamp(0)) / pd.Timedelta(days=1)
    # Spellings that the log keeps apart stay apart.
    player_of = {key(name): number for key in (spelling_key, str) for number, name in enumerate(log.players)}
    members = []
    for seat, day in zip(seats, days.fillna(log.days[-1]), strict=True):
        own = np.flatnonzero(log.members == player_of.get(seat.player, player_of[spelling_key(seat.player)]))
        members.append(own[np.argmin(abs(log.days[log.game_of_member[own]] - day))])
    return np.array(members)
