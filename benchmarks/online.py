"""Online updates beside the trueskill and riix packages, and the FFT beside the naive grid.

Run: uv run --group peers python benchmarks/online.py DATA
"""

from timing import arguments, show_ratio, timed  # isort: skip

import numpy as np

import foosrank_pp as fr


def foosrank(_data) -> None:
    import trueskill

    games = fr.simulate("foosrank", players=2500, games=75_000, days=9000, seed=1).games
    winners_first = np.where(
        games.result[:, None] > 0, games.members.reshape(-1, 2), games.members.reshape(-1, 2)[:, ::-1]
    )

    def peer() -> None:
        ratings = [trueskill.Rating() for _ in games.players]
        for winner, loser in winners_first.tolist():
            ratings[winner], ratings[loser] = trueskill.rate_1vs1(ratings[winner], ratings[loser])

    theirs = len(games) / timed(peer, 3)[0]
    for label, settings in (("fixed", {"prior_sd": 350, "drift": 8}), ("learned", {})):
        ours = len(games) / timed(lambda settings=settings: fr.rate(games, "foosrank", **settings), 4)[0]
        show_ratio(
            f"FoosRank, settings {label}, simulated games", ours, "trueskill", theirs, "games/s", more=True
        )


def glicko(data) -> None:
    from riix.models.glicko import Glicko

    games = fr.read(data / "atp.csv")
    days = np.flatnonzero(np.diff(games.days)) + 1
    periods = list(
        zip(
            np.split(games.members.reshape(-1, 2), days),
            np.split(games.score_a, days),
            np.unique(games.days),
            strict=True,
        )
    )

    def peer() -> None:
        model = Glicko(list(games.players))
        for pairs, scores, day in periods:
            model.update(pairs, scores, time_step=day)

    ours = len(games) / timed(lambda: fr.rate(games, "glicko"), 6)[0]
    show_ratio("Glicko on atp.csv", ours, "riix", len(games) / timed(peer, 3)[0], "games/s", more=True)


def fft(_data) -> None:
    game = ([(1500, 350)], [(1600, 200)], (10, 5))
    ours = timed(lambda: [fr.fft_densities(*game, points=4096) for _ in range(100)], 3)[0] / 100
    show_ratio(
        "FFT at 4,096 points", ours, "naive grid", timed(lambda: fr.grid_densities(*game, points=4096), 2)[0]
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (foosrank, glicko, fft)}
    given = arguments(__doc__, list(parts))
    for name in given.only:
        parts[name](given.data)
