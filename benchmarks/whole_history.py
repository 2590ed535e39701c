"""MCMC and the Laplace engine beside plain coordinates, kickscore and whr.

Run: uv run --group peers python benchmarks/whole_history.py DATA
"""

from timing import arguments, show_ratio, timed  # isort: skip

import os
import resource
import tempfile
import warnings

import numpy as np

# Empty caches, so that the first fit pays for all its compiling.
CACHES = tempfile.TemporaryDirectory()
os.environ |= {"NUMBA_CACHE_DIR": CACHES.name, "PYTENSOR_FLAGS": f"base_compiledir={CACHES.name}"}

import foosrank_pp as fr  # noqa: E402

YEAR = 365.25
WHR_SWEEPS, WHR_STEP = 600, 10


def ess_per_second(fit: fr.Fit) -> float:
    """Warm-up counts; compiling and learning the coordinates are shown beside it."""
    figures, seconds = fit.diagnostics, {stage: round(spent) for stage, spent in fit.cpu_seconds.items()}
    print(
        f"  {fit.sampler_settings['coordinates']}: ESS {figures.min_ess_bulk:.0f}, R-hat "
        f"{figures.max_rhat:.3f}, {seconds}"
    )
    return figures.min_ess_bulk / fit.cpu_seconds["sample"]


def against_plain(name: str, games: fr.Games, tuned: fr.Fit, **sampling: float) -> None:
    plain = fr.fit(games, coordinates="plain", seed=1, cores=1, **sampling)
    show_ratio(f"MCMC on {name}", ess_per_second(tuned), "plain", ess_per_second(plain), "ESS/s", more=True)


def laplace_accuracy(name: str, games: fr.Games, exact: fr.Fit, min_games: int) -> None:
    boards = [
        fit.leaderboard(min_games=min_games).set_index("player").sort_index()
        for fit in (exact, fr.fit(games, engine="laplace", seed=1))
    ]
    gap = ((boards[1]["rating"] - boards[0]["rating"]) / boards[0]["sd"]).abs()
    ratio = (boards[1]["sd"] / boards[0]["sd"] - 1).abs()
    print(
        f"Laplace on {name}, {len(gap)} players: worst gap {gap.max():.2f} sd, worst sd error "
        f"{ratio.max():.0%}",
        flush=True,
    )


def foosey(data) -> None:
    games = fr.read(data / "foosey.csv")
    tuned = fr.fit(games, seed=1, cores=1)
    laplace_accuracy("foosey.csv", games, tuned, 0)
    against_plain("foosey.csv", games, tuned)


def kickscore_seconds(games: fr.Games) -> float:
    import kickscore

    def fit() -> None:
        model, years = kickscore.BinaryModel(), (games.days - games.days[0]) / YEAR
        debut = {}
        for pair, result, year in zip(
            games.members.reshape(-1, 2).tolist(), games.result, years, strict=True
        ):
            for player in pair:
                if debut.setdefault(player, year) == year and player not in model.item:
                    model.add_item(
                        player,
                        kickscore.kernel.Wiener(0.02, year, 0.25)
                        + kickscore.kernel.Exponential(0.06, 42 / YEAR),
                    )
            model.observe(*([player] for player in pair[::result]), t=year)
        print(f"  kickscore converged: {model.fit()}")

    return timed(fit)[0]


def tennis(data) -> None:
    games = fr.read(data / "atp.csv")
    seconds, tuned = timed(lambda: fr.fit(games, period="month", seed=1, chains=2, draws=400, cores=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    label = f"MCMC on atp.csv to ESS {tuned.diagnostics.min_ess_bulk:.0f} in {peak:.1f} GB"
    show_ratio(label, seconds, "kickscore", kickscore_seconds(games))
    against_plain("atp.csv", games, tuned, period="month", chains=2, tune=200, draws=700)


def tennis_accuracy(data) -> None:
    """A default fit has enough draws to measure an sd to a few percent."""
    games = fr.read(data / "atp.csv")
    exact = fr.fit(games, seed=1, cores=1)
    print(f"  default fit: {exact.diagnostics}, {sum(exact.cpu_seconds.values()):.0f} s")
    laplace_accuracy("atp.csv", games, exact, 20)


def laplace(data) -> None:
    import whr

    games = fr.read(data / "atp.csv")

    def peer() -> whr.Base:
        model = whr.Base(config={"w2": 14})
        for (a, b), result, day in zip(
            games.members.reshape(-1, 2).tolist(), games.result, games.days.tolist(), strict=True
        ):
            model.create_game(games.players[a], games.players[b], "B" if result > 0 else "W", day)
        return model

    def latest(model: whr.Base) -> np.ndarray:
        return np.array([model.ratings_for_player(player)[-1][1] for player in games.players])

    # whr leaves the number of sweeps to its user, so its time depends on how near its answer should be.
    seconds, model = timed(peer)
    path = []
    for _ in range(WHR_SWEEPS // WHR_STEP):
        seconds += timed(lambda: model.iterate(WHR_STEP))[0]
        path.append((seconds, latest(model)))
    errors = [np.abs(ratings - path[-1][1]).max() for _, ratings in path]
    stops = [50 // WHR_STEP - 1, next(step for step, error in enumerate(errors) if error <= 1)]
    for period in ("month", "day"):
        ours = timed(
            lambda period=period: fr.fit(
                games, engine="laplace", prior_sd=120, drift=14**0.5, period=period, seed=1
            ),
            3,
        )[0]
        for step in stops:
            label = f"whr, {WHR_STEP * (step + 1)} sweeps, {errors[step]:.1f} points from its limit"
            show_ratio(f"Laplace on atp.csv by {period}", ours, label, path[step][0])


if __name__ == "__main__":
    warnings.simplefilter("ignore", fr.ConvergenceWarning)
    parts = {part.__name__: part for part in (tennis, tennis_accuracy, foosey, laplace)}
    given = arguments(__doc__, list(parts))
    for name in given.only:
        parts[name](given.data)
