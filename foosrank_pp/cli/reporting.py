"""The commands that write the HTML page."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import foosrank_pp as fr
from foosrank_pp import fits
from foosrank_pp.cli import output
from foosrank_pp.cli.board import BoardOptions
from foosrank_pp.cli.displays import PageEngine, exit_if_failed, show_checks, show_fit
from foosrank_pp.cli.log_options import LogOptions
from foosrank_pp.cli.model_options import ModelName, ModelOptions
from foosrank_pp.cli.options import FormatOption, Seed
from foosrank_pp.cli.output import Format
from foosrank_pp.games.wording import worded
from foosrank_pp.results.engines import quick_fit
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import replacing, require_writable

_DEMO_FILES = {"log": "league.csv", "fit": "league.nc", "league": "league.toml", "report": "report.html"}
_DEMO_TITLE = "Simulated office league"
# Every netCDF-4 file starts so.
_SAVED_FIT = b"\x89HDF"


@dataclass(frozen=True)
class FitOrLog(LogOptions):
    logs: Annotated[
        list[str], typer.Argument(metavar="FIT.nc | LOG...", help="A saved fit, or a log to fit.")
    ]


def _is_saved_fit(name: str) -> bool:
    path = Path(name)
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(_SAVED_FIT)) == _SAVED_FIT:
                    return True
    return path.suffix.lower() == ".nc"


def report(
    source: FitOrLog,
    settings: ModelOptions,
    out: Annotated[Path, typer.Option(help="Write the page here.", metavar="PAGE.html")],
    title: Annotated[
        str | None, typer.Option(help="The page's heading (default: the log's name).", metavar="TEXT")
    ] = None,
    model: ModelName = None,
    engine: PageEngine = None,
    seed: Seed = None,
) -> None:
    """Write one web page, with the leaderboard, each player's record and forecasts, that works offline.

    Example: foosrank report league.nc --out league.html --title "Office league"
    """
    first = source.logs[0]
    require_writable(out, *source.logs, kind=".html")
    if Path(first).suffix.lower() == ".toml":
        raise InputError(f"{first} is a league's file. Its page is written by foosrank league publish.")
    saved = _is_saved_fit(first)
    if saved and (source, settings, model, engine, seed) != (FitOrLog([first]), ModelOptions(), *[None] * 3):
        raise InputError(f"{first} is fitted already. Give it alone, with only --out and --title.")
    games = None if saved else source.read(settings.named_columns())
    with output.progress_display() as progress:
        if games is None:
            fitted = fits.load(first)
        else:
            how: dict[str, Any] = {"model": model, "engine": engine, "seed": 1 if seed is None else seed}
            fitted = quick_fit(games, progress=progress, **how, **settings.settings())
        progress("Checking the fit and drawing the report")
        from foosrank_pp.fits import write_report

        checks = write_report(fitted, out, title=title)
    if games is not None:
        output.tell(*(worded(note, games) for note in fitted.notes))
        output.warn(*(worded(warning, games) for warning in fitted.warnings))
    output.tell(f"Wrote the report to {out}.")
    exit_if_failed(checks)


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the league's files.", metavar="DIR")] = Path(
        "foosrank-demo"
    ),
    seed: Seed = 1,
    form: FormatOption = Format.table,
) -> None:
    """Do the whole job on a bundled, simulated league: fit, check, leaderboard and the league's page.

    Example: foosrank demo --out foosrank-demo
    """
    from foosrank_pp.league.league import League

    games = fr.example()
    log = output.csv_text(games.to_frame())
    paths = _demo_paths(out, log)
    output.tell("This league is simulated: its players and games are made up.")
    with output.progress_display() as progress:
        fitted = fr.fit(games, seed=seed, progress=progress)
        with replacing(paths["log"]) as scratch:
            scratch.write_text(log, encoding="utf-8")
        fitted.save(paths["fit"])
        progress("Setting the league up")
        league = League.init(
            paths["log"], paths["league"], title=_DEMO_TITLE, page=paths["report"], overwrite=True
        )
        checks = league.publish(fit=fitted, progress=progress)
    board = BoardOptions().board(fitted, form)
    where = (
        f"Open {paths['report']} in a browser. The simulated log, its league.toml and its fit are beside it."
    )
    if form is Format.json:
        output.tell(where)
        about = {"simulated": True, "model": fitted.model, "seed": seed, "games": len(games)}
        show_checks(
            checks, form, about | {"players": board, "files": {key: str(paths[key]) for key in paths}}
        )
    elif form is Format.csv:
        show_fit(fitted, board, form)
        output.tell(where)
        exit_if_failed(checks)
    else:
        show_fit(fitted, board, form)
        output.say()
        try:
            show_checks(checks, form)
        finally:
            output.say(f"\n{where}")


def _demo_paths(folder: Path, log: str) -> dict[str, Path]:
    """Make the folder. An earlier demo there may be replaced, but never someone's own league."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        paths = {name: folder / file for name, file in _DEMO_FILES.items()}
        for path in paths.values():
            require_writable(path)
        ours = paths["log"].exists() and paths["log"].read_text(encoding="utf-8", errors="replace") == log
    except OSError as error:
        raise InputError(
            f"Cannot use {folder} as a folder: {error.strerror}. Choose another --out."
        ) from error
    if not ours and (taken := [path for path in paths.values() if path.exists()]):
        raise InputError(f"The demo would replace {taken[0]}, which is not its own. Choose another --out.")
    return paths
