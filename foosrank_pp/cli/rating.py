"""The commands that turn a log into ratings, and those that check and simulate them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from foosrank_pp import fits
from foosrank_pp.cli import output
from foosrank_pp.cli.board import BoardOptions
from foosrank_pp.cli.displays import show_checks, show_fit, show_history, show_result
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.model_options import ModelName, ModelOptions, ScaleOptions, given, panel_option
from foosrank_pp.cli.options import Chains, Draws, FitFile, FormatOption, Seed
from foosrank_pp.cli.output import Format
from foosrank_pp.results import rating
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import replacing, require_writable

_METHODS = "foosrank, foosrank-fft, joint, elo, glicko, glicko2, thurstone, trueskill or poker-elo"


def _constant(description: str, metavar: str | None = None, *names: str) -> Any:
    return panel_option("Classical methods", description, metavar, *names)


@dataclass(frozen=True)
class SamplerOptions:
    engine: Annotated[Literal["mcmc", "laplace"], typer.Option(help="Exact, or approximate and quick.")] = (
        "mcmc"
    )
    seed: Seed = None
    draws: Draws = None
    chains: Chains = None
    tune: Annotated[int | None, typer.Option(help="Warm-up steps per chain.", metavar="N")] = None
    target_accept: Annotated[
        float | None, typer.Option(help="Nearer 1 takes smaller, safer steps.", metavar="P")
    ] = None
    coordinates: Annotated[
        Literal["whitened", "plain"], typer.Option(help="Plain is the slower baseline.")
    ] = "whitened"
    paths: Annotated[
        int | None,
        typer.Option(help="Draws of the whole history to keep; fewer make a smaller file.", metavar="N"),
    ] = None


@dataclass(frozen=True)
class TuningOptions:
    k_factor: Annotated[float | None, _constant("Elo's step (default 32).", "POINTS")] = None
    decay: Annotated[float | None, _constant("Elo's step at game t is divided by t to this power.", "D")] = (
        None
    )
    clock: Annotated[
        Literal["global", "player"] | None, _constant("Whose games t counts (default global).")
    ] = None
    poker_rule: Annotated[
        Literal["pairwise", "average"] | None, _constant("Expected score (default pairwise).")
    ] = None
    game_by_game: Annotated[bool, _constant("Make each game a Glicko period.", None, "--game-by-game")] = (
        False
    )
    tau: Annotated[
        float | None, _constant("Glicko-2's τ (default 0.5), or TrueSkill's (default 3.5).", "T")
    ] = None
    beta: Annotated[float | None, _constant("TrueSkill's performance sd (default 222.8).", "POINTS")] = None


def fit(
    log: LogOptions,
    sampler: SamplerOptions,
    settings: ModelOptions,
    shown: BoardOptions,
    unit: ScaleOptions,
    model: ModelName = None,
    out: Annotated[Path | None, typer.Option(help="Save the fit here.", metavar="FIT.nc")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Estimate everyone's skill over the whole history, with its uncertainty.

    Example: foosrank fit league.csv --out league.nc
    """
    if out is not None:
        require_writable(out, *log.logs, kind=".nc")
    games = log.read()
    if shown.min_games > games.games_played.max():
        raise InputError(f"Nobody has played {shown.min_games} games. Lower --min-games.")
    with output.progress_display() as progress:
        fitted = rating.fit(
            games, model, progress=progress, **given(sampler), **unit.settings(), **settings.settings()
        )
    board = shown.board(fitted, form)
    if out is not None:
        fitted.save(out)
        output.tell(f"Saved the fit to {out}.")
    show_fit(fitted, board, form)
    if fitted.failures:
        raise typer.Exit(output.CHECK_FAILED)


def rate(
    log: LogOptions,
    settings: ModelOptions,
    tuning: TuningOptions,
    shown: BoardOptions,
    unit: ScaleOptions,
    method: Annotated[str | None, typer.Option(help=f"One of {_METHODS}.", metavar="NAME")] = None,
    model: ModelName = None,
    history: Annotated[bool, typer.Option("--history", help="Show ratings over time instead.")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Rate at once, game by game, with no sampling.

    Example: foosrank rate league.csv --method glicko --period week
    """
    ratings = rating.rate(
        log.read(), method, model=model, **settings.settings(), **unit.settings(), **given(tuning)
    )
    head = {"method": ratings.method, "parameters": ratings.parameters}
    if history and form is not Format.json:
        output.tell(*ratings.notes)
        output.warn(*ratings.warnings)
        show_history(ratings.history(), form, digits=2 * (unit.scale == "logit"))
    elif show_result(
        ratings, shown.board(ratings, form), form, head | ({"history": ratings.history()} if history else {})
    ):
        used = ", ".join(
            f"{name.replace('_', ' ')} {value:.4g}" for name, value in ratings.parameters.items()
        )
        output.say(f"Rated by {ratings.method}, with {used}.")
    if ratings.failures:
        raise typer.Exit(output.CHECK_FAILED)


def check(
    path: FitFile,
    advice: Annotated[bool, typer.Option(help="Add predictive checks and prior sensitivity.")] = True,
    form: FormatOption = Format.table,
) -> None:
    """Check a saved fit: convergence, and agreement with the independent reference.

    Example: foosrank check league.nc
    """
    with output.progress_display() as progress:
        progress("Checking")
        checks = fits.check(fits.load(path), advice=advice)
    show_checks(checks, form)


def simulate(
    settings: ModelOptions,
    model: ModelName = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the log here (default: print it).", metavar="LOG.csv")
    ] = None,
    truth: Annotated[
        Path | None, typer.Option(help="Write the true skills here.", metavar="SKILLS.csv")
    ] = None,
    players: Annotated[int, typer.Option(metavar="N", help="Players in the league.")] = 12,
    games: Annotated[int, typer.Option(metavar="N", help="Games, or events.")] = 300,
    days: Annotated[int, typer.Option(metavar="N", help="Days that they span.")] = 180,
    doubles: Annotated[float, typer.Option(metavar="SHARE", help="Share of games played in pairs.")] = 0.0,
    field: Annotated[int, typer.Option(metavar="N", help="Entrants in each placings event.")] = 6,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Make a league with known true skills. With --out, the skills are printed.

    Example: foosrank simulate --model foosrank --games 500 --doubles 0.5 --out simulated.csv
    """
    if out and truth and out.resolve() == truth.resolve():
        raise InputError("--out and --truth name the same file. Give each its own.")
    for wanted in filter(None, (out, truth)):
        require_writable(wanted, kind=".csv")
    league = {"players": players, "games": games, "days": days, "doubles": doubles, "field": field}
    simulated = rating.simulate(model, seed=seed, **league, **settings.settings())
    frame, skills = simulated.games.to_frame(), simulated.skills.sort_values(ascending=False).reset_index()
    for path, table in ((out, frame), (truth, skills)):
        if path is not None:
            with replacing(path, ".csv") as scratch:
                scratch.write_text(output.csv_text(table), encoding="utf-8")
    output.tell(
        "Simulated with "
        + ", ".join(f"{name} {value:g}" for name, value in simulated.parameters.items())
        + "."
    )
    document = {
        "simulated": True,
        "games": len(simulated.games),
        "parameters": simulated.parameters,
        "players": skills,
    }
    if out is None:
        output.show_data(Format.json if form is Format.json else Format.csv, frame, document | {"log": frame})
    elif not output.show_data(form, skills, document):
        output.show_table(skills, {"skill": ".0f"})
