"""Which comparisons to buy next.

The budget is spent a lot at a time on the pair whose result would tell most, and the ratings' covariance is
narrowed as if that lot were in: a sequential D-optimal design (Wynn, 1970).
"""

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.forecasts.matchmaking import information
from foosrank_pp.results.forecasts.predicting import chances_by_draw
from foosrank_pp.support.errors import InputError

_LOTS, _DRAWS, _MOST_PLAYERS = 200, 2000, 2000


def next_comparisons(fit: Fit, budget: int | None = None) -> pd.DataFrame:
    """Pairs from all players, with the `games` that each should get out of `budget` (by default a tenth
    as many as the log has), and the bits of `information` that those give. Each is on a new prompt."""
    log, specification = fit.games, fit.specification
    if not isinstance(log, Games) or log.side_sizes.max() > 1 or len(log.players) > _MOST_PLAYERS:
        raise InputError(
            f"Only games of one against one, among at most {_MOST_PLAYERS:,} players, are planned for "
            "everyone. Name the players who are present."
        )
    budget = max(log.total_games // 10, 10) if budget is None else budget
    if budget < 1:
        raise InputError("`budget` must be at least 1.")
    ratings, values = fit.draws("rating").astype(float), dict(fit.shown().parameters()["mean"])
    covariance, (one, other) = np.cov(ratings.T), np.triu_indices(len(log.players), 1)
    each = information(fit, np.abs(ratings.mean(axis=0)[one] - ratings.mean(axis=0)[other]), values)
    if cluster := specification.cluster:
        each /= 1 + 2 * values[cluster.parameters[0].name] ** 2 * each
    games, bits = np.zeros(len(one), np.int64), np.zeros(len(one))
    for lot in np.diff(np.linspace(0, budget, min(budget, _LOTS) + 1).round().astype(int)):
        own = np.diag(covariance)
        gains = lot * each * (own[one] + own[other] - 2 * covariance[one, other])
        best = int(np.argmax(gains))
        shared = covariance[one[best]] - covariance[other[best]]
        covariance -= np.outer(shared, shared) * lot * each[best] / (1 + gains[best])
        games[best] += lot
        bits[best] += np.log2(1 + gains[best]) / 2
    chosen, names = np.lexsort((-bits, -games))[: np.count_nonzero(games)], np.array(log.players, object)
    pairs = pd.DataFrame({"side_a": names[one[chosen]], "side_b": names[other[chosen]]})
    pairs[["p_a", "p_draw", "p_b"]] = chances_by_draw(fit, pairs.assign(neutral=True), _DRAWS).mean(axis=0)
    return pairs.assign(games=games[chosen], information=bits[chosen])
