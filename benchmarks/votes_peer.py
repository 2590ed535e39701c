"""A peer's centred ratings for files of votes, as JSON. It needs only pandas and that peer.

Run: python benchmarks/votes_peer.py arena-rank|evalica estimate|interval FILE...
"""

import json
import sys

import numpy as np
import pandas as pd

POINTS, RESAMPLES = 400 / np.log(10), 200


def by_arena_rank(votes: pd.DataFrame, interval: bool) -> pd.DataFrame:
    from arena_rank.models.bradley_terry import BradleyTerry
    from arena_rank.utils.data_utils import PairDataset

    pairs = PairDataset.from_pandas(votes)
    model = BradleyTerry(n_competitors=len(pairs.competitors))
    if not interval:
        model.fit(pairs)
        return pd.DataFrame({"rating": POINTS * np.asarray(model.params["ratings"])}, pairs.competitors)
    found = model.compute_ratings_and_cis(pairs, significance_level=0.1)
    names = {"rating": "ratings", "low": "rating_lower", "high": "rating_upper"}
    return pd.DataFrame(
        {ours: np.asarray(found[theirs]) for ours, theirs in names.items()}, pairs.competitors
    )


def by_evalica(votes: pd.DataFrame, interval: bool) -> pd.DataFrame:
    import evalica

    sides = {"model_a": evalica.Winner.X, "model_b": evalica.Winner.Y}
    winners = [sides.get(winner, evalica.Winner.Draw) for winner in votes["winner"].tolist()]
    given = votes["model_a"].tolist(), votes["model_b"].tolist(), winners
    table = pd.DataFrame({"rating": POINTS * np.log(evalica.bradley_terry(*given).scores)})
    if interval:
        again = evalica.bootstrap(
            evalica.bradley_terry,
            *given,
            n_resamples=RESAMPLES,
            bootstrap_method="percentile",
            random_state=1,
        )
        draws = POINTS * np.log(again.distribution)
        draws = draws.sub(draws.mean(axis=1), axis=0) + table["rating"].mean()
        table["low"], table["high"] = draws.quantile(0.05), draws.quantile(0.95)
    return table


if __name__ == "__main__":
    peer, goal, *files = sys.argv[1:]
    rate = {"arena-rank": by_arena_rank, "evalica": by_evalica}[peer]
    tables = [rate(pd.read_csv(file), goal == "interval") for file in files]
    print(json.dumps([(table - table["rating"].mean()).to_dict() for table in tables]))
