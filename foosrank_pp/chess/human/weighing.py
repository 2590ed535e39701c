"""From valued moves to the log weights of the human likelihood, with what should be said of their scale."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from foosrank_pp.chess.games.grouping import Grouping, seats_in
from foosrank_pp.chess.games.seats import Seat
from foosrank_pp.chess.human.anchoring import FEWEST_SIDES, on_scale_of_tags
from foosrank_pp.chess.human.constants import Constants, bundled_constants
from foosrank_pp.chess.human.features import Features, describe
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import Choices, HumanWeights, Likelihood, Moves
from foosrank_pp.support.errors import InputError, counted


def default_likelihood(judge: Judge, constants: object = None) -> Likelihood:
    """`gaussian` where there is no Elo scale to be had: for a table of values, another engine or depth."""
    return Likelihood.human if constants or bundled_constants().fits(judge) else Likelihood.gaussian


def weigh(
    choices: Choices, moves: Moves, constants: Constants, elo_tags: bool = False
) -> tuple[Choices, tuple[str, ...]]:
    """`choices`, which are `moves` arranged, with their weights; and the warnings.

    With `elo_tags`, the scale is that of the games' own ratings where there are enough.
    """
    correction = constants.correction_for(moves.judge)
    names, coefficients = list(constants.weights), np.array(list(constants.weights.values()), np.float32)
    base, slope = np.hstack([coefficients.T @ stacked(features, names) for _, features in describe(moves)])
    weights = HumanWeights(base + correction.shift * slope, correction.gain * slope, constants)
    seats = seats_in(moves)[1]
    if elo_tags:
        weights = on_scale_of_tags(replace(Grouping().arrange(moves), human_weights=weights), seats)
    warnings = _other_conditions(seats, moves.skip_opening, weights)
    if elo_tags and not weights.tag_scale and any(seat.elo > 0 for seat in seats):
        warnings.append(
            f"The Elo tags do not set the scale: that takes {FEWEST_SIDES} tagged sides, among those "
            f"chosen, who play within its range. Every figure is the {weights.scale.name}."
        )
    return replace(choices, human_weights=weights), tuple(warnings)


def stacked(features: Features, names: list[str]) -> NDArray[np.float32]:
    """Features × options."""
    if unknown := [name for name in names if name not in features]:
        raise InputError(
            f'The `constants` weigh "{unknown[0]}", which this version does not know. Upgrade, or learn anew.'
        )
    return np.array([features[name] for name in names], np.float32)


def _other_conditions(seats: list[Seat], skip_opening: int, weights: HumanWeights) -> list[str]:
    warnings, speeds, constants = [], [seat.speed for seat in seats], weights.constants
    others = [speed for speed in speeds if speed not in ("", constants.time_control)]
    if weights.tag_scale:
        if len(mixed := sorted(set(speeds) - {""})) > 1:
            warnings.append(
                f"The games mix {' and '.join(mixed)}, which are rated apart and played at different levels, "
                "but share one offset here. Choose one with `time_control`."
            )
    elif constants.time_control and others:
        warnings.append(
            f"The Elo scale was learned from {constants.time_control}, but {counted(len(others), 'side')} of "
            f"{len(speeds):,} played {' or '.join(sorted(set(others)))}. More time for a move reads as a "
            "higher Elo."
        )
    if skip_opening < constants.skip_opening:
        warnings.append(
            f"The Elo scale was learned without the first {constants.skip_opening} moves, so judging them "
            "can shift every Elo."
        )
    return warnings
