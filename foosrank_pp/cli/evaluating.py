"""The commands that say which model to trust."""

import re
from typing import Annotated, Literal

import typer

import foosrank_pp as fr
from foosrank_pp.cli import output
from foosrank_pp.cli.displays import show_checks
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.model_options import ModelName, ModelOptions
from foosrank_pp.cli.options import Chains, Draws, FormatOption, Jobs, Scheduler, Seed, option, workers
from foosrank_pp.cli.output import Format
from foosrank_pp.cli.plot_option import Plot, require_plot, save_plot

Models = Annotated[
    str | None, option("Models to try, such as foosrank,glicko:static (default: all that suit).", "A,B")
]


def compare(
    log: LogOptions,
    settings: ModelOptions,
    models: Models = None,
    seed: Seed = None,
    draws: Draws = None,
    chains: Chains = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """Fit several models and rank them by leave-one-out cross-validation.

    Example: foosrank compare league.csv --models foosrank,foosrank:static,glicko
    """
    games, how = log.read(settings.named_columns()), settings.settings()
    how |= {"seed": seed, "draws": draws, "chains": chains}
    with output.progress_display() as progress:
        found = fr.compare(games, models, progress=progress, **workers(jobs, scheduler), **how)
    output.warn(*found.warnings)
    remarks = {"observation": found.observation, "verdict": found.verdict, "warnings": found.warnings}
    if not output.show_data(form, found.table, {"results": found.table} | remarks):
        formats = dict.fromkeys(("elpd", "se", "elpd_diff", "diff_se"), ".1f") | {"weight": ".2f"}
        output.show_table(found.table, formats)
        meaning = f"the log probability of each game's {found.observation} given all other games"
        output.say(f"elpd is {meaning}; higher is better.\n{found.verdict}")
    if not found.table["converged"].all():
        raise typer.Exit(output.CHECK_FAILED)


def backtest(
    log: LogOptions,
    settings: ModelOptions,
    models: Models = None,
    cut: Annotated[
        str, option("The first test day, or the share of games to learn from.", "DATE|SHARE")
    ] = "0.7",
    against: Annotated[
        list[str] | None,
        option("Columns of outside chances or odds, such as odds or NAME=COL,COL,COL.", "NAME"),
    ] = None,
    engine: Annotated[
        Literal["filter", "mcmc"], option("mcmc also refits before a few test days.")
    ] = "filter",
    plot: Plot = None,
    seed: Seed = None,
    draws: Draws = None,
    chains: Chains = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """Score day-ahead forecasts of the last 30% of games, beside tuned elo, glicko-classic and trueskill.

    Example: foosrank backtest league.csv --plot calibration.png
    """
    require_plot(plot, *log.logs)
    games, how = log.read(settings.named_columns()), settings.settings()
    how |= {"seed": seed, "draws": draws, "chains": chains}
    # On a small log, starting processes would take longer than the work.
    small = len(games) < 10_000 and engine == "filter"
    how |= workers(jobs or (1 if small else None), scheduler) | {"engine": engine}
    day_or_share = float(cut) if re.fullmatch(r"\d*\.?\d+", cut) else cut
    with output.progress_display() as progress:
        found = fr.backtest(games, models, cut=day_or_share, against=against or (), progress=progress, **how)
    output.warn(*found.warnings)
    save_plot(plot, lambda: fr.plots.plot_backtest(found))
    results = [
        row | {"parameters": found.parameters[row["model"]], "calibration": found.calibration[row["model"]]}
        for row in found.table.to_dict("records")
    ]
    document = {
        key: getattr(found, key) for key in ("test_games", "first_day", "default", "refits", "warnings")
    }
    if output.show_data(form, found.table, document | {"results": results}):
        return
    standard = found.default if found.default in found.calibration else next(iter(found.calibration))
    output.say(f"{found.caption} Lower loss is better.")
    formats = dict.fromkeys(("log_loss", "se", "brier", "paired_se", "score_log_loss"), ".4f")
    formats |= {"accuracy": ".1%", f"vs {standard}": "+.4f"}
    output.show_table(found.table.rename(columns={"vs_default": f"vs {standard}"}), formats)
    output.say(f"\nHow often {standard}'s favourites won:")
    output.show_table(found.calibration[standard], dict.fromkeys(("forecast", "observed", "se"), ".1%"))
    if found.refits is not None:
        output.say("\nThe filter beside the full posterior:")
        output.show_table(found.refits, dict.fromkeys(found.refits.select_dtypes(float).columns, ".4f"))


def calibrate(
    settings: ModelOptions,
    model: ModelName = None,
    simulations: Annotated[int, option("Leagues to simulate and refit.", "N")] = 200,
    plot: Plot = None,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """Test a model and its sampler by simulation-based calibration.

    Example: foosrank calibrate --model glicko --plot ranks.png
    """
    require_plot(plot)
    how = settings.settings() | workers(jobs, scheduler)
    with output.progress_display() as progress:
        found = fr.calibrate(model, simulations=simulations, seed=seed, progress=progress, **how)
    save_plot(plot, lambda: fr.plots.plot_ranks(found))
    show_checks(found.checks, form, {"model": found.model, "simulations": simulations, "seed": found.seed})
