"""Learn the constants of the human likelihood from rated games.

The weights come from a conditional logit at each player's rating. They flatter the games that they were
fitted on, so the scale and the spread between games come from weights that never saw the game at hand
(cross-fitting): the level at which a game is played is taken as normal about a line in the rating.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.human.constants import Correction, PoolConstants, elo_at, level_at
from foosrank_pp.chess.human.features import describe, stacked
from foosrank_pp.chess.human.logit import Block, fit_logit
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import BOOK_MOVES, Choices, HumanWeights, MoveLikelihood, Moves
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.chess.weighing import weigh
from foosrank_pp.support.arrays import Floats, Integers, take_rows
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.progress import Progress, silent

FEWEST_GAMES = 100
_FOLDS = 5
_BASE_PRIOR_SD, _SLOPE_PRIOR_SD = 0.5, 0.07
_END_SHARE = 0.1
"""The scale runs from the level at which this share of the lowest rated play to that of the highest."""
_LEAST_GAIN = 0.4
"""Held-out games must show this share of the rise with rating that the weights claim."""
_LEAST_SPREAD = 0.2


def learn(
    moves: Moves, pool: str, *, skip_opening: int = BOOK_MOVES, progress: Progress = silent
) -> PoolConstants:
    """The constants of the human likelihood from rated games, to `save`. `pool` says whose ratings they
    are."""
    if unrated := np.isnan(moves.ratings).sum():
        raise InputError(
            f"Learning needs ratings, but there is no Elo for {counted(unrated, 'side')}. "
            "Selecting games with `min_elo=1` leaves them out."
        )
    moves = moves.after_move(skip_opening)
    choices, ratings = Grouping().arrange(moves), moves.ratings
    games = moves.positions["game"].nunique()
    if games < FEWEST_GAMES:
        raise InputError(
            f"Learning needs at least {FEWEST_GAMES} rated games, and 1,000 are better; found {games}."
        )
    levels, fold = level_at(ratings), choices.game_of_performance % _FOLDS
    names, blocks = _blocks(moves, choices, levels, fold, progress)
    prior_sd = np.repeat([_BASE_PRIOR_SD, _SLOPE_PRIOR_SD], len(names))
    fitted, without_fold = fit_logit(blocks, prior_sd, progress)
    held_out = np.empty((2, len(moves.values)))
    for block in blocks:
        held_out[:, block.items] = block.log_weights(without_fold[block.fold])
    about = PoolConstants(
        pool=pool,
        time_control=Counter(seat.speed for seat in moves.seats).most_common(1)[0][0],
        judge=moves.judge,
        skip_opening=moves.skip_opening,
        games=games,
        moves=len(moves),
        floor=float(ratings.min()),
        ceiling=float(ratings.max()),
        level_mean=round(float(levels.mean()), 3),
        level_sd=round(float(levels.std()), 3),
        spread=0.5,
        weights={},
    )
    progress("Calibrating the scale")
    unseen = HumanWeights(held_out[0], held_out[1], about, PoolScale.of(about))
    evidence = GameEvidence.of(replace(choices, likelihood=MoveLikelihood.human, human_weights=unseen))
    shift, gain, spread = _calibration(evidence, levels)
    if gain < _LEAST_GAIN:
        raise InputError(
            f"The moves of these {counted(games, 'game')} hardly tell their ratings apart, which run from "
            f"{about.floor:.0f} to {about.ceiling:.0f}. Give more games, over a wider range of ratings."
        )
    base, slope = fitted.reshape(2, -1)
    pairs = np.c_[base + shift * slope, gain * slope].round(4).tolist()
    weights = {name: (a, b) for name, (a, b) in zip(names, pairs, strict=True)}
    by_rating, count = np.argsort(ratings, kind="stable"), int(_END_SHARE * len(ratings))
    evidence = replace(evidence, constants=replace(about, spread=spread))
    floor, ceiling = (
        round(elo_at((evidence.take(end).posterior(flat=True).mean - shift) / gain), -1)
        for end in (by_rating[:count], by_rating[-count:])
    )
    spread = round(max(spread / gain, _LEAST_SPREAD), 3)
    return replace(about, floor=floor, ceiling=ceiling, spread=spread, weights=weights)


def learn_correction(constants: PoolConstants, usual: Moves, other: Moves) -> Correction:
    """From the same rated sides, valued by the constants' judge and by another version of its engine.

    Each gives a line of level on rating, and the correction takes one line to the other. The games' own
    luck is common to both, so a few hundred are enough.
    """
    (usual_shift, usual_gain, _), (shift, gain, _) = (
        _calibration(GameEvidence.of(weigh(moves, constants=constants)), level_at(moves.ratings))
        for moves in (usual, replace(other, judge=constants.judge))
    )
    return Correction(round(shift - usual_shift * gain / usual_gain, 3), round(gain / usual_gain, 3))


def _blocks(
    moves: Moves, choices: Choices, levels: Floats, fold: Integers, progress: Progress
) -> tuple[list[str], list[Block]]:
    """The names of the features, and the positions in blocks that each lie within a fold."""
    blocks, names, owner = [], [], choices.performance_of_position
    for rows, features in describe(moves):
        progress("Describing the moves", int(rows[0]), len(moves))
        names, first = list(features), moves.starts[rows[0]]
        matrix = stacked(features, names).T
        for number in np.unique(fold[owner[rows]]):
            own = rows[fold[owner[rows]] == number]
            items, starts = take_rows(moves.starts, own)
            blocks.append(
                Block(matrix[items - first], items, starts, choices.played[own], levels[owner[own]], number)
            )
    return names, blocks


def _calibration(evidence: GameEvidence, levels: Floats) -> tuple[float, float, float]:
    """The shift, gain and spread of game level ~ Normal(shift + gain × level, spread), by likelihood.

    A weak prior at no gain settles a pool whose ratings hardly differ.
    """

    def cost(at: Floats) -> float:
        shift, gain, spread = at
        return float(gain**2 / 8 - evidence.own_logs(shift + gain * levels, spread).sum())

    shift, gain, spread = minimize(cost, [0, 1, 0.7], bounds=[(-3, 3), (0, 3), (0.15, 3)]).x
    return float(shift), float(gain), float(spread)
