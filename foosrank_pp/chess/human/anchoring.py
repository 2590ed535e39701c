"""Move the Elo scale to the pool whose ratings the games carry.

    the level of a side's moves ~ Normal(level of (its Elo tag - offset), spread)

One offset serves all the sides, so it does not depend on how they are grouped.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foosrank_pp.chess.games.seats import Seat
from foosrank_pp.chess.human.constants import UNIT, level_at
from foosrank_pp.chess.human.scale import EloScale
from foosrank_pp.chess.moves import Choices, HumanWeights
from foosrank_pp.chess.reference.grid import Posterior, resolve
from foosrank_pp.chess.reference.human import LEVEL_REACH, GameEvidence
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import listing

FEWEST_SIDES = 5
"""With fewer, a figure would do little but repeat the tags."""


def on_scale_of_tags(by_side: Choices, seats: Sequence[Seat]) -> HumanWeights:
    """The weights of `by_side`, which has a performance for each seat; unchanged if too few tags can serve.

    A side that is expected to play past an end of the scale says nothing of the offset.
    """
    weights, tags = by_side.human(), np.array([seat.elo for seat in seats])
    constants, serving = weights.constants, tags <= weights.constants.ceiling
    if serving.sum() < FEWEST_SIDES:
        return weights
    evidence = GameEvidence.of(by_side)
    while serving.sum() >= FEWEST_SIDES:
        lead = _lead_of_moves(evidence.take(serving), level_at(tags[serving]))
        offset = -10 * round(UNIT * lead.mean / 10)
        within = serving & (constants.floor <= tags - offset) & (tags - offset <= constants.ceiling)
        if within.sum() == serving.sum():
            break
        serving = within
    else:
        return weights
    scale = EloScale(
        _pool([seat for seat, serves in zip(seats, serving, strict=True) if serves]),
        max(constants.floor + offset, 0),
        # A chance offset must not lift the ceiling.
        constants.ceiling + min(offset, 0),
        offset,
        round(UNIT * lead.sd),
        int(serving.sum()),
    )
    # A player of whom little is known is drawn towards this pool's mean.
    pool_mean = float(level_at(np.nanmean(tags) - offset))
    return replace(weights, constants=replace(constants, level_mean=pool_mean), tag_scale=scale)


def _lead_of_moves(evidence: GameEvidence, claimed: Floats) -> Posterior:
    """How far the level of the moves lies above the levels that are claimed, under a flat prior."""

    def log_density(leads: Floats) -> Floats:
        spread = evidence.constants.spread
        return np.array([[evidence.own_logs(claimed + lead, spread).sum() for lead in leads]])

    return resolve(log_density, -LEVEL_REACH, LEVEL_REACH)[0]


def _pool(seats: Sequence[Seat]) -> str:
    files = list(dict.fromkeys(filter(None, (seat.source for seat in seats))))
    speeds = [speed for speed, _ in Counter(seat.speed for seat in seats).most_common() if speed]
    named = listing(files, len(files), 2) if files else "the games"
    return named + (f" ({', '.join(speeds)})" if speeds else "")
