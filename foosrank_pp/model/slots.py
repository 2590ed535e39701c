"""Whether the side that a log lists first has an advantage, where nothing marks it as at home."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from foosrank_pp.games.groups import strong_components
from foosrank_pp.games.logs import Games
from foosrank_pp.model.design import sign_of_side
from foosrank_pp.support.arrays import Floats

_SLOT_ERRORS, _SMALLEST_SLOT, _FEWEST_DECIDED = 2.5, 0.015, 30
_SORTED_SHARE = 0.9
_NEWTON_STEPS = 20


def looks_sorted(games: Games) -> bool:
    """Whether one side nearly always wins, and good players hold that slot far more than chance would have
    it."""
    won, lost = (games.repeats[games.result == result].sum() for result in (1, -1))
    if max(won, lost) <= _SORTED_SHARE * (won + lost):
        return False
    firsts = np.bincount(
        games.members, games.repeats[games.game_of_member] * sign_of_side(games, games.side_of_member)
    )
    chi_square, players = np.sum(firsts**2 / games.games_played), len(games.players)
    return bool(min(won, lost) < _FEWEST_DECIDED / 3 or chi_square > players + 3 * np.sqrt(2 * players))


def _follows_one_list(games: Games) -> bool:
    """Whether pairs are written in some order of the players, as in a table by rank. That is no slot."""
    a, b = games.members[games.side_starts[:-1]].reshape(-1, 2).T
    players = len(games.players)
    return bool(games.side_sizes.max() == 1 and strong_components(a, b, players) == players)


def first_slot_matters(games: Games) -> bool:
    """Whether side A clearly wins more or less often than its players would, whatever their skills.

    This is a regression of results on players and a constant. Where the same players always have the slot, it
    cannot be told from their skill, and the constant has nothing left to explain.
    """
    from scipy.sparse.linalg import lsqr

    games = games.reduced
    counts = games.repeats
    if counts[games.result != 0].sum() < _FEWEST_DECIDED or looks_sorted(games) or _follows_one_list(games):
        return False
    root, side = np.sqrt(counts), games.side_of_member
    loads = root[games.game_of_member] * sign_of_side(games, side) / games.side_sizes[side]
    players = sparse.csr_array(
        (loads / np.sqrt(games.games_played[games.members]), (side // 2, games.members))
    )
    slot, scores = (
        column - players @ lsqr(players, column, atol=1e-10, btol=1e-10, iter_lim=2000)[0]
        for column in (root, root * games.result / 2)
    )
    free = slot @ slot
    if free < _FEWEST_DECIDED / 3:
        return False
    worth, noise = slot @ scores / free, np.sqrt(scores @ scores / max(counts.sum() - len(games.players), 1))
    return bool(abs(worth) > max(_SLOT_ERRORS * noise / np.sqrt(free), _SMALLEST_SLOT))


def order_follows_result(games: Games) -> bool:
    """Whether the side that wins more often is merely typed first.

    A real advantage tilts the margins: the log odds that a game was that side's grow in step with its margin.
    Typing winners first gives the same odds at any margin. The likelier of the two decides.
    """
    decided = games.result != 0
    results, counts = games.result[decided], games.repeats[decided]
    margins = np.abs(games.score_a - games.score_b)[decided]
    # Blowouts are squeezed, as in the margin model.
    squeezed = np.arcsinh(margins / (3 * np.median(margins)))

    def loss(sizes: Floats) -> float:
        """At the best tilt. Newton's method spares a small fit the time of loading `scipy.optimize`."""
        tilt, signed = 0.0, results * sizes
        for _ in range(_NEWTON_STEPS):
            missed = expit(-tilt * signed)
            tilt += counts @ (signed * missed) / (counts @ (signed**2 * missed * (1 - missed)))
        return float(counts @ np.logaddexp(0, -tilt * signed))

    return loss(np.ones(len(results))) < loss(squeezed)
