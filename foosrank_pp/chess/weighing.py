"""From valued moves to choices under a likelihood, with what should be said of their Elo scale.

Elo tags move the scale to the pool whose ratings the games carry:

    the level of a side's moves ~ Normal(level of (its Elo tag - offset), spread)

One offset serves all the sides, so it does not depend on how they are grouped.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from warnings import warn

import numpy as np

from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.games.seats import Seat
from foosrank_pp.chess.human.constants import UNIT, ConstantsSource, PoolConstants, level_at, load_constants
from foosrank_pp.chess.human.features import describe, stacked
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import Choices, HumanWeights, MoveLikelihood, Moves
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.support.errors import InputError, counted, listing

FEWEST_SIDES = 5
"""With fewer, a figure would do little but repeat the tags."""


def default_likelihood(judge: Judge, constants: ConstantsSource = None) -> MoveLikelihood:
    """`gaussian` where there is no Elo scale to be had: for a table of values, another engine or depth."""
    return MoveLikelihood.human if constants or load_constants().fits(judge) else MoveLikelihood.gaussian


def constants_for(likelihood: str, constants: ConstantsSource) -> PoolConstants | None:
    """Only the human likelihood has any."""
    if named_likelihood(likelihood) == MoveLikelihood.human:
        return load_constants(constants)
    if constants is not None:
        raise InputError('`constants` belong to `likelihood="human"`.')
    return None


def named_likelihood(name: str) -> MoveLikelihood:
    if name not in MoveLikelihood:
        raise InputError(f'There is no likelihood "{name}". Choose from {", ".join(MoveLikelihood)}.')
    return MoveLikelihood(name)


def past_opening(
    moves: Moves, skip: int | None, constants: ConstantsSource, likelihood: str = "human"
) -> Moves:
    """By default without the opening moves that the constants were learned without."""
    pool = constants_for(likelihood, constants)
    return moves.after_move(pool.skip_opening if pool and skip is None else skip or 0)


def weigh(
    moves: Moves,
    by: str | Grouping | Choices = "all",
    likelihood: str = "human",
    constants: ConstantsSource = None,
    elo_tags: bool | None = False,
) -> Choices:
    """The moves in groups, under a likelihood. `by` may be these moves as they are already arranged.

    With `elo_tags`, the scale is that of the games' own ratings where there are enough. None means so unless
    `constants` are given, since whoever names them has chosen a scale already.
    """
    by = Grouping(by) if isinstance(by, str) else by
    choices = by.arrange(moves) if isinstance(by, Grouping) else by
    choices = replace(choices, likelihood=named_likelihood(likelihood))
    if (pool := constants_for(likelihood, constants)) is None:
        return choices
    correction = pool.correction_for(moves.judge)
    names, coefficients = list(pool.weights), np.array(list(pool.weights.values()), np.float32)
    base, slope = np.hstack([coefficients.T @ stacked(features, names) for _, features in describe(moves)])
    weights = HumanWeights(base + correction.shift * slope, correction.gain * slope, pool, PoolScale.of(pool))
    by_tags = constants is None if elo_tags is None else elo_tags
    if by_tags:
        weights = _on_scale_of_tags(moves, weights)
    warnings = (*choices.warnings, *_doubts(moves, weights, by_tags))
    return replace(choices, human_weights=weights, warnings=warnings)


def warned(choices: Choices, moves: Moves) -> Choices:
    """For results that have no place for warnings: issue those that the choices add to the moves' own."""
    for text in choices.warnings[len(moves.warnings) :]:
        warn(text, stacklevel=3)
    return choices


def _on_scale_of_tags(moves: Moves, weights: HumanWeights) -> HumanWeights:
    """Unchanged if too few tags can serve. A side expected past an end of the scale says nothing of the
    offset."""
    pool, tags = weights.constants, moves.ratings
    serving = tags <= pool.ceiling
    if serving.sum() < FEWEST_SIDES:
        return weights
    by_side = replace(Grouping().arrange(moves), likelihood=MoveLikelihood.human, human_weights=weights)
    evidence = GameEvidence.of(by_side)
    while True:
        lead = evidence.take(serving).lead_over(level_at(tags[serving]))
        offset = -10 * round(UNIT * lead.mean / 10)
        within = serving & (pool.floor <= tags - offset) & (tags - offset <= pool.ceiling)
        if within.sum() < FEWEST_SIDES:
            return weights
        if within.sum() == serving.sum():
            break
        serving = within
    # A chance offset must not lift the ceiling.
    ends = max(pool.floor + offset, 0), pool.ceiling + min(offset, 0)
    seats = list(compress(moves.seats, serving))
    scale = PoolScale(_pool_name(seats), *ends, offset, round(UNIT * lead.sd), len(seats))
    # A player of whom little is known is drawn towards this pool's mean.
    pool = replace(pool, level_mean=float(level_at(np.nanmean(tags) - offset)))
    return weights._replace(constants=pool, scale=scale)


def _pool_name(seats: Sequence[Seat]) -> str:
    files = list(dict.fromkeys(filter(None, (seat.source for seat in seats))))
    speeds = [speed for speed, _ in Counter(seat.speed for seat in seats).most_common() if speed]
    named = listing(files, len(files), 2) if files else "the games"
    return named + (f" ({', '.join(speeds)})" if speeds else "")


def _doubts(moves: Moves, weights: HumanWeights, by_tags: bool) -> Iterator[str]:
    """Where the games differ from those that the scale stands on."""
    speeds, pool, scale = [seat.speed for seat in moves.seats], weights.constants, weights.scale
    others = [speed for speed in speeds if speed not in ("", pool.time_control)]
    if scale.tagged_sides and len(mixed := sorted(set(speeds) - {""})) > 1:
        yield (
            f"The games mix {' and '.join(mixed)}, which are rated apart and played at different levels, "
            "but share one offset here. Choose one with `time_control`."
        )
    if not scale.tagged_sides and pool.time_control and others:
        yield (
            f"The Elo scale was learned from {pool.time_control}, but {counted(len(others), 'side')} of "
            f"{len(speeds):,} played {' or '.join(sorted(set(others)))}. More time for a move reads as a "
            "higher Elo."
        )
    if moves.skip_opening < pool.skip_opening:
        yield (
            f"The Elo scale was learned without the first {pool.skip_opening} moves, so judging them "
            "can shift every Elo."
        )
    if by_tags and not scale.tagged_sides and any(moves.ratings > 0):
        yield (
            f"The Elo tags do not set the scale: that takes {FEWEST_SIDES} tagged sides, among those "
            f"chosen, who play within its range. Every figure is the {scale.name}."
        )
