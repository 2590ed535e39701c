"""One player's level over time, and where their points go: lately, and by phase against their peers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.chess.coaching.review import CHECK_DEPTH, Review
from foosrank_pp.chess.fitting import sampled
from foosrank_pp.chess.games.grouping import Grouping, choices_by_label, require_one_player
from foosrank_pp.chess.games.seats import middle_days
from foosrank_pp.chess.human.constants import ConstantsSource
from foosrank_pp.chess.human.features import option_losses
from foosrank_pp.chess.judge import Engine, require_python_chess
from foosrank_pp.chess.moves import PHASES, Choices, Moves, PeriodWalk
from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.chess.weighing import past_opening, weigh
from foosrank_pp.inference.mcmc.options import Sampling
from foosrank_pp.support.arrays import Floats, row_of_item
from foosrank_pp.support.errors import InputError, counted, listing
from foosrank_pp.support.progress import Progress, silent

_PERIODS = {"day": "D", "week": "W", "month": "M", "year": "Y"}
_MOST_PERIODS = 60
"""The default period is the shortest that gives no more than this."""

_FEWEST_MOVES = 30
_CLEAR_ERRORS = 2.0


def coach(
    moves: Moves,
    *,
    last: int = 20,
    period: str | None = None,
    drift: float | None = None,
    engine: Engine | None = None,
    check_depth: int = CHECK_DEPTH,
    constants: ConstantsSource = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
    draws: int | None = None,
    progress: Progress = silent,
    **sampler: Any,
) -> CompetenceFit:
    """One player's Elo over time: the groups of the fit are dates. Settings are otherwise those of `fit`.

    Its `review` holds each game, the `last` games, the phases, and those of the costliest moves that
    `engine` confirms at `check_depth`.
    """
    require_python_chess("Naming moves")
    from foosrank_pp.chess.coaching.mistakes import checked_mistakes

    require_one_player(moves, "Coaching follows one player.")
    if last < 1:
        raise InputError("`last` must be at least 1.")
    if not 1 <= check_depth <= 100:
        raise InputError("`check_depth` must lie between 1 and 100.")
    judged = in_order_of_time(past_opening(moves, skip_opening, constants))
    choices = weigh(judged, by_period(judged, period, drift), constants=constants, elo_tags=elo_tags)
    costliest, checked_by, unchecked = checked_mistakes(moves, engine or Engine(), check_depth, progress)
    choices = replace(choices, warnings=choices.warnings + unchecked)
    fit = sampled(choices, hierarchical=True, draws=draws or Sampling.draws, progress=progress, **sampler)
    games = fit.games()[["game", "elo", "elo_sd", "beyond", "moves"]]
    games.insert(0, "date", [seat.date for seat in judged.seats])
    # A tag beside a figure on another scale would invite a comparison that means nothing.
    games.insert(2, "rating", judged.ratings if choices.human.scale.tagged_sides else np.nan)
    level = fit.draws().mean(axis=0)[choices.group_of_position]
    tables = (
        games,
        _recent(choices, last),
        against_peers(choices, judged.positions["phase"], level),
        costliest,
    )
    return replace(fit, review=Review(judged.seats[0].player, *tables, moves.skip_opening + 1, checked_by))


def in_order_of_time(moves: Moves) -> Moves:
    """Oldest game first. Games of one day keep the order of the file, read backwards if its dates fall."""
    seats = moves.seats
    dates = middle_days(pd.Series([seat.date for seat in seats]))
    if dates.isna().all():
        note = "The games have no dates, so the level does not drift, and the last games are the file's last."
        return moves.noting(note)
    notes = []
    if undated := [seat.title for seat in seats if not seat.date]:
        notes.append(
            f"Left out {counted(len(undated), 'game')} with no date: {listing(undated, len(undated))}."
        )
    if vague := sum(0 < len(seat.date) < len("YYYY-MM-DD") for seat in seats):
        notes.append(f"Placed {counted(vague, 'game')} with no exact day in the middle of the month or year.")
    known = dates.dropna()
    changes = known.diff() / pd.Timedelta(days=1)
    newest_first = (changes < 0).sum() > (changes > 0).sum()
    order = known[:: -1 if newest_first else 1].sort_values(kind="stable").index
    place = order.get_indexer(pd.Index(moves.seat_of_position))
    rows = np.argsort(place, kind="stable")[np.sum(place < 0) :]
    return moves.take(rows).noting(*notes)


def by_period(moves: Moves, period: str | None, drift: float | None) -> Choices:
    """Of moves in order of time. A period is named by, and placed at, the date of its last game."""
    if period not in (None, *_PERIODS):
        raise InputError(f"`period` is one of {', '.join(_PERIODS)}.")
    if drift is not None and not 0 <= drift <= 1000:
        raise InputError("`drift` must lie between 0 and 1,000.")
    dates = middle_days(moves.positions["date"])
    if dates.isna().all():
        return Grouping().arrange(moves)
    for frequency in [_PERIODS[period]] if period else _PERIODS.values():
        ends = dates.groupby(dates.dt.to_period(frequency)).transform("max")
        if ends.nunique() <= _MOST_PERIODS:
            break
    labels = ends.dt.strftime("%Y-%m-%d")
    gaps = tuple(int(days) for days in ends.drop_duplicates().diff().dt.days[1:])
    choices = choices_by_label(moves, labels, list(labels.unique()))
    return replace(choices, walk=PeriodWalk(gaps, drift) if gaps else None)


def _recent(choices: Choices, last: int) -> pd.DataFrame:
    evidence, moves = GameEvidence.of(choices), np.bincount(choices.performance_of_position)
    is_recent = np.arange(len(moves)) >= len(moves) - last
    rows = []
    for name, games in ((f"last {counted(is_recent.sum(), 'game')}", is_recent), ("before", ~is_recent)):
        if games.any():
            level = evidence.take(games).posterior()
            rows.append((name, level.mean, level.sd, games.sum(), moves[games].sum()))
    table = pd.DataFrame(rows, columns=["group", "c", "sd", "games", "moves"])
    elos = choices.human.scale.columns(table["c"], table["sd"])
    return table[["group"]].assign(**elos).join(table[["games", "moves"]])


def against_peers(choices: Choices, phase: "pd.Series[str]", level: Floats) -> pd.DataFrame:
    """The loss in undecided positions, beside what a player at each position's `level` would lose in them."""
    position, firsts = row_of_item(choices.starts), choices.starts[:-1]
    losses, undecided = option_losses(choices)
    logs = choices.human.base + level[position] * choices.human.slope
    weights = np.exp(logs - np.maximum.reduceat(logs, firsts)[position])
    expected, square = (
        np.add.reduceat(weights * losses**power, firsts) / np.add.reduceat(weights, firsts)
        for power in (1, 2)
    )
    lost, rows = losses[firsts + choices.played], []
    for name in PHASES:
        in_phase = (phase == name).to_numpy()
        own = in_phase & undecided
        row = {"phase": name, "moves": in_phase.sum(), "undecided": own.sum(), "verdict": "too few moves"}
        if own.any():
            excess = lost[own] - expected[own]
            # Mistakes cluster within games, but a few games cannot show by how much.
            by_game = np.bincount(choices.performance_of_position[own], excess - excess.mean())
            error = np.sqrt(np.max([by_game @ by_game, np.sum(square[own] - expected[own] ** 2)])) / own.sum()
            row |= {"loss": lost[own].mean(), "peers_loss": expected[own].mean(), "se": error}
            if own.sum() >= _FEWEST_MOVES:
                side = "weaker" if excess.mean() > 0 else "stronger"
                row["verdict"] = side if abs(excess.mean()) > _CLEAR_ERRORS * error else "in line"
        if in_phase.any():
            rows.append(row)
    return pd.DataFrame(rows, columns=["phase", "moves", "undecided", "loss", "peers_loss", "se", "verdict"])
