"""What a log's schedule says of its players and sides, before any skill is known."""

import numpy as np
from scipy import sparse

from foosrank_pp.records.groups import group_of_player
from foosrank_pp.records.logs import Games, Log
from foosrank_pp.records.ordering import reduced
from foosrank_pp.specs.design import sign_of_side
from foosrank_pp.support.arrays import Floats

_OPENING_GAMES = 10
_MOST_PLAYERS, _MOST_MODES, _GAMES_FOR_TIERS = 2000, 6, 10
# Of the normalised Laplacian: about twice the share of games that cross the schedule's narrowest place.
_SLOW = 0.1
_TIER_SD = 400.0
_SLOT_ERRORS, _SMALLEST_SLOT, _FEWEST_DECIDED = 2.5, 0.015, 30
_SORTED_SHARE = 0.9


def experience(log: Log) -> dict[str, float]:
    """For those who were there when the log began, the fewest games that they can have played before.

    The opening lasts until those seen so far have ten games each. Their past is taken to be as long,
    and shared out alike; learning lengthens it.
    """
    seen = np.zeros(len(log.members))
    seen[np.unique(log.members, return_index=True)[1]] = 1
    counts = np.ones(len(seen)) if log.counts is None else log.counts[log.game_of_member]
    days = log.days[log.game_of_member]
    full = np.flatnonzero(counts.cumsum() >= _OPENING_GAMES * seen.cumsum())
    opening = days <= min(days[full[0]] if len(full) else days[-1], days[len(days) // 5])
    played = np.bincount(log.members, counts * opening)
    played *= _OPENING_GAMES / played[played > 0].mean()
    return {log.players[player]: round(float(played[player]), 2) for player in np.flatnonzero(played)}


def slow_modes(log: Log) -> list[tuple[float, Floats]]:
    """The directions along which few games connect the players, each with a prior sd and a range of 1.

    They are the lowest eigenvectors of the schedule's Laplacian, after the players' order along the first.
    """
    if len(log.players) > _MOST_PLAYERS or log.typical_games < _GAMES_FOR_TIERS:
        return []
    from scipy.linalg import eigh
    from scipy.sparse.csgraph import shortest_path

    group, counts = group_of_player(log), np.ones(len(log)) if log.counts is None else log.counts
    main, game = np.flatnonzero(group == np.bincount(group).argmax()), log.game_of_member
    played = sparse.csr_array((np.sqrt(counts / np.bincount(game))[game], (game, log.members)))
    met = (played.T @ played).toarray()[np.ix_(main, main)]
    np.fill_diagonal(met, 0)
    if len(main) < 4:
        return []
    scale = met.sum(axis=0) ** -0.5
    _, vectors = eigh(np.eye(len(main)) - met * np.outer(scale, scale), subset_by_value=(-1, _SLOW))
    if not (modes := list((scale * vectors.T)[1 : 1 + _MOST_MODES])):
        return []
    ramp = np.unique(modes[0].round(12), return_inverse=True)[1] * 1.0
    hops = shortest_path(sparse.csr_array(met), unweighted=True, indices=int(ramp.argmax())).max()
    found: list[tuple[float, Floats]] = []
    for order, mode in enumerate([ramp, *modes]):
        column = np.zeros(len(log.players))
        column[main] = (mode - mode.mean()) / np.ptp(mode) * (1 if mode[0] > mode.mean() else -1)
        found.append((float(round(_TIER_SD * hops**0.5 / max(order, 1))), column))
    return found


def first_slot_matters(games: Games) -> bool:
    """Whether side A clearly wins more or less often than its players would, whatever their skills.

    This is a regression of results on players and a constant. Where the same players always have the slot, it
    cannot be told from their skill, and the constant has nothing left to explain.
    """
    from scipy.sparse.linalg import lsqr

    games = reduced(games)
    counts = np.ones(len(games)) if games.counts is None else games.counts
    won, lost = (counts[games.result == result].sum() for result in (1, -1))
    if won + lost < _FEWEST_DECIDED or max(won, lost) > _SORTED_SHARE * (won + lost):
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

    A real advantage also makes that side's wins wider than its defeats: for normal margins, by 0.73 of the
    mean margin. Typing winners first does not.
    """
    from scipy.special import ndtri

    decided = games.result != 0
    margins = np.sqrt(np.abs(games.score_a - games.score_b))
    counts = np.ones(len(games)) if games.counts is None else games.counts
    shift = ndtri(counts[games.result > 0].sum() / counts[decided].sum())
    of_wins, of_losses = (
        np.average(margins[games.result == result], weights=counts[games.result == result])
        for result in (1, -1)
    )
    scatter = np.sqrt(np.cov(margins[decided], aweights=counts[decided], ddof=0))
    # In sds of the absolute margin, that is 1.2 times the shift. The line is drawn half way.
    return bool((of_wins - of_losses) * np.sign(shift) < 0.6 * abs(shift) * scatter)
