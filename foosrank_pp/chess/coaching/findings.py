"""Where a player's points go: lately, and by phase against players of the same level."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from foosrank_pp.chess.coaching.review import UNDECIDED_PAWNS, Review
from foosrank_pp.chess.games.grouping import seats_in
from foosrank_pp.chess.human.features import win_chance
from foosrank_pp.chess.moves import PHASES, Choices, Moves
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.support.arrays import Flags, Floats, row_of_item
from foosrank_pp.support.errors import counted

if TYPE_CHECKING:
    from foosrank_pp.chess.posterior import CompetenceFit

_FEWEST_MOVES = 30
_CLEAR_ERRORS = 2.0


def review(
    fit: "CompetenceFit", judged: Moves, last: int, costliest: pd.DataFrame, first_move: int, checked_by: str
) -> Review:
    """`judged` are the moves of the fit, oldest game first."""
    seats, choices = seats_in(judged)[1], fit.choices
    games = fit.games()[["game", "elo", "elo_sd", "beyond", "moves"]]
    games.insert(0, "date", [seat.date for seat in seats])
    # A tag beside a figure on another scale would invite a comparison that means nothing.
    games.insert(2, "rating", [seat.elo if choices.human().tag_scale else np.nan for seat in seats])
    level = fit.draws().mean(axis=0)[choices.group_of_position]
    phases = against_peers(choices, judged.positions["phase"], level)
    return Review(seats[0].player, games, _recent(choices, last), phases, costliest, first_move, checked_by)


def _recent(choices: Choices, last: int) -> pd.DataFrame:
    evidence, moves = GameEvidence.of(choices), np.bincount(choices.performance_of_position)
    is_recent = np.arange(len(moves)) >= len(moves) - last
    rows = []
    for name, games in ((f"last {counted(is_recent.sum(), 'game')}", is_recent), ("before", ~is_recent)):
        if games.any():
            level = evidence.take(games).posterior()
            rows.append((name, level.mean, level.sd, games.sum(), moves[games].sum()))
    table = pd.DataFrame(rows, columns=["group", "c", "sd", "games", "moves"])
    elos = choices.human().scale.columns(table["c"], table["sd"])
    return table[["group"]].assign(**elos).join(table[["games", "moves"]])


def against_peers(choices: Choices, phase: "pd.Series[str]", level: Floats) -> pd.DataFrame:
    """The loss in undecided positions, beside what a player at each position's `level` would lose in them."""
    position, firsts = row_of_item(choices.starts), choices.starts[:-1]
    losses, undecided = option_losses(choices)
    logs = choices.human().base + level[position] * choices.human().slope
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
            error = (
                np.sqrt(np.maximum(by_game @ by_game, np.sum(square[own] - expected[own] ** 2))) / own.sum()
            )
            row |= {"loss": lost[own].mean(), "peers_loss": expected[own].mean(), "se": error}
            if own.sum() >= _FEWEST_MOVES:
                side = "weaker" if excess.mean() > 0 else "stronger"
                row["verdict"] = side if abs(excess.mean()) > _CLEAR_ERRORS * error else "in line"
        if in_phase.any():
            rows.append(row)
    return pd.DataFrame(rows, columns=["phase", "moves", "undecided", "loss", "peers_loss", "se", "verdict"])


def option_losses(moves: Moves | Choices) -> tuple[Floats, Flags]:
    """What each option loses, and whether each position is undecided."""
    best = np.maximum.reduceat(moves.values, moves.starts[:-1])
    losses = 100 * (win_chance(best)[row_of_item(moves.starts)] - win_chance(moves.values))
    return losses, abs(best) <= UNDECIDED_PAWNS
