"""A series of games between the same two sides."""

import numpy as np
from scipy.special import betainc

from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

LONGEST_SERIES = 999


def wins_needed(best_of: int) -> int:
    if best_of % 2 != 1 or not 1 <= best_of <= LONGEST_SERIES:
        raise InputError(f"`best_of` must be an odd number from 1 to {LONGEST_SERIES}, not {best_of}.")
    return int(best_of) // 2 + 1


def _decisive(chances: Floats) -> Floats:
    """A's chance of a game that is replayed until somebody wins it."""
    win, decided = chances[..., 0], chances[..., 0] + chances[..., 2]
    share: Floats = np.divide(win, decided, out=np.full(win.shape, 0.5), where=decided > 0)
    return share


def series_chance(chances: Floats, best_of: int) -> Floats:
    """A's chance of the series, for each set of a game's chances (win, draw and loss along the last axis).

    Average the result over draws of skill, never the chances: a side that is better than thought is so in
    every game. Drawn games are replayed.
    """
    needed, share = wins_needed(best_of), _decisive(chances)
    return share if needed == 1 else np.asarray(betainc(needed, needed, share))


def series_scores(chances: Floats, best_of: int) -> tuple[list[int], list[int], list[float]]:
    """The games won by A and by B in each possible ending, and its chance over equally likely rows."""
    needed, share = wins_needed(best_of), _decisive(chances)
    endings = []
    for own, swapped in ((share, False), (1 - share, True)):
        chance = own**needed
        for lost in range(needed):
            endings.append((*((lost, needed) if swapped else (needed, lost)), float(chance.mean())))
            chance = chance * (1 - own) * (needed + lost) / (lost + 1)
    a, b, p = zip(*endings, strict=True)
    return list(a), list(b), list(p)
