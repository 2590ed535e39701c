"""The commands that turn a log into ratings, and those that check and simulate them."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import foosrank_pp as fr
from foosrank_pp.cli import output
from foosrank_pp.cli.board import BoardOptions, ViewOptions
from foosrank_pp.cli.displays import show_checks, show_fit, show_history, show_result
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.model_options import ModelName, ModelOptions, given
from foosrank_pp.cli.options import Chains, Draws, FitFile, FormatOption, Seed, option
from foosrank_pp.cli.output import Format
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import replacing, require_writable

_METHODS = "foosrank, foosrank-fft, joint, elo, glicko, glicko2, thurstone, trueskill or poker-elo"
_constant = partial(option, panel="Classical methods")


@dataclass(frozen=True)
class EngineOptions:
    engine: Annotated[Literal["mcmc", "laplace"], option("Exact, or approximate and quick.")] = "mcmc"
    seed: Seed = None
    draws: Draws = None
    chains: Chains = None
    tune: Annotated[int | None, option("Warm-up steps per chain.", "N")] = None
    target_accept: Annotated[float | None, option("Nearer 1 takes smaller, safer steps.", "P")] = None
    coordinates: Annotated[Literal["whitened", "plain"], option("Plain is the slower baseline.")] = "whitened"
    paths: Annotated[
        int | None, option("Draws of the whole history to keep; fewer make a smaller file.", "N")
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
    sampler: EngineOptions,
    settings: ModelOptions,
    shown: BoardOptions,
    unit: ViewOptions,
    model: ModelName = None,
    out: Annotated[Path | None, option("Save the fit here.", "FIT.nc")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Estimate everyone's skill over the whole history, with its uncertainty.

    Example: foosrank fit league.csv --out league.nc
    """
    if out is not None:
        require_writable(out, *log.logs, kind=".nc")
    games = log.read(settings.named_columns())
    if shown.min_games > games.games_played.max():
        raise InputError(f"Nobody has played {shown.min_games} games. Lower --min-games.")
    how = given(sampler) | unit.settings() | settings.settings()
    with output.progress_display() as progress:
        fitted = fr.fit(games, model, progress=progress, **how)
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
    unit: ViewOptions,
    method: Annotated[str | None, option(f"One of {_METHODS}.", "NAME")] = None,
    model: ModelName = None,
    history: Annotated[bool, option("Show ratings over time instead.", None, "--history")] = False,
    form: FormatOption = Format.table,
) -> None:
    """Rate at once, game by game, with no sampling.

    Example: foosrank rate league.csv --method glicko --period week
    """
    games = log.read(settings.named_columns())
    ratings = fr.rate(games, method, model=model, **settings.settings(), **unit.settings(), **given(tuning))
    head: dict[str, Any] = {"method": ratings.method, "parameters": ratings.parameters}
    if history:
        head["history"] = ratings.history()
    if history and form is not Format.json:
        output.tell(*ratings.notes)
        output.warn(*ratings.warnings)
        show_history(head["history"], form, digits=2 * (unit.scale == "logit"))
    elif show_result(ratings, shown.board(ratings, form), form, head):
        used = (f"{name.replace('_', ' ')} {value:.4g}" for name, value in ratings.parameters.items())
        output.say(f"Rated by {ratings.method}, with {', '.join(used)}.")
    if ratings.failures:
        raise typer.Exit(output.CHECK_FAILED)


def check(
    path: FitFile,
    advice: Annotated[bool, option("Add predictive checks and prior sensitivity.")] = True,
    form: FormatOption = Format.table,
) -> None:
    """Check a saved fit: convergence, and agreement with the independent reference.

    Example: foosrank check league.nc
    """
    with output.progress_display() as progress:
        progress("Checking")
        checks = fr.check(fr.load(path), advice=advice)
    show_checks(checks, form)


def simulate(
    settings: ModelOptions,
    model: ModelName = None,
    out: Annotated[Path | None, option("Write the log here (default: print it).", "LOG.csv")] = None,
    truth: Annotated[Path | None, option("Write the true skills here.", "SKILLS.csv")] = None,
    players: Annotated[int, option("Players in the league.", "N")] = 12,
    games: Annotated[int, option("Games, or events.", "N")] = 300,
    days: Annotated[int, option("Days that they span.", "N")] = 180,
    doubles: Annotated[float, option("Share of games played in pairs.", "SHARE")] = 0.0,
    field: Annotated[int, option("Entrants in each placings event.", "N")] = 6,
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
    simulated = fr.simulate(model, seed=seed, **league, **settings.settings())
    frame, skills = simulated.games.to_frame(), simulated.skills.sort_values(ascending=False).reset_index()
    for path, table in ((out, frame), (truth, skills)):
        if path is not None:
            with replacing(path, ".csv") as scratch:
                scratch.write_text(output.csv_text(table), encoding="utf-8")
    truths = simulated.parameters
    output.tell(f"Simulated with {', '.join(f'{name} {value:g}' for name, value in truths.items())}.")
    document = {"simulated": True, "games": len(simulated.games), "parameters": truths, "players": skills}
    if out is None:
        output.show_data(Format.json if form is Format.json else Format.csv, frame, document | {"log": frame})
    elif not output.show_data(form, skills, document):
        output.show_table(skills, {"skill": ".0f"})
