"""MCMC and the Laplace engine beside plain coordinates, kickscore and whr.

Run: uv run --group peers python benchmarks/whole_history.py DATA
"""

from timing import arguments, show_ratio, timed  # isort: skip

import resource
import warnings

import foosrank_pp as fr

YEAR = 365.25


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
    seconds, tuned = timed(lambda: fr.fit(games, period="month", seed=1, chains=2, draws=600, cores=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    label = f"MCMC on atp.csv to ESS {tuned.diagnostics.min_ess_bulk:.0f} in {peak:.1f} GB"
    show_ratio(label, seconds, "kickscore", kickscore_seconds(games))
    laplace_accuracy("atp.csv", games, tuned, 20)
    against_plain("atp.csv", games, tuned, period="month", chains=1, tune=150, draws=300)


def laplace(data) -> None:
    import whr

    games = fr.read(data / "atp.csv")

    def peer() -> None:
        model = whr.Base(config={"w2": 14})
        for (a, b), result, day in zip(
            games.members.reshape(-1, 2).tolist(), games.result, games.days.tolist(), strict=True
        ):
            model.create_game(games.players[a], games.players[b], "B" if result > 0 else "W", day)
        model.iterate(50)

    theirs = timed(peer)[0]
    for period in ("month", "day"):
        ours = timed(
            lambda period=period: fr.fit(
                games, engine="laplace", prior_sd=120, drift=14**0.5, period=period, seed=1
            ),
            3,
        )[0]
        show_ratio(f"Laplace on atp.csv by {period}", ours, "whr, 50 sweeps", theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore", fr.ConvergenceWarning)
    parts = {part.__name__: part for part in (tennis, foosey, laplace)}
    given = arguments(__doc__, list(parts))
    for name in given.only:
        parts[name](given.data)
