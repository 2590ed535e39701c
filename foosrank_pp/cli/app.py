"""The application: its table of commands, and the one place where errors become exit codes.

A command is imported only when it is run, so `--help` waits for none of them.
"""

import errno
import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pkgutil import resolve_name
from typing import Annotated, Any, NoReturn

import lazy_loader
import typer
from typer.core import TyperCommand, TyperGroup

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.interrupts import was_interrupted

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EPIPE)

# Name: the function or group of commands under `cli`, and its line in the list.
_COMMANDS = {
    "demo": ("reporting:demo", "Do the whole job on a simulated league."),
    "inspect": ("inspect_log:inspect_log", "Show how a log is read."),
    "fit": ("rating:fit", "Estimate everyone's skill over the whole history."),
    "rate": ("rating:rate", "Rate at once, game by game, with no sampling."),
    "check": ("rating:check", "Check that a saved fit can be trusted."),
    "standings": ("questions:standings", "Show a saved fit's leaderboard."),
    "history": ("questions:history", "Show players' skill over time."),
    "predict": ("predicting:predict", "Forecast a game: chances, scores and a fair handicap."),
    "matchmake": ("questions:matchmake", "Pick the fairest teams from those present."),
    "bracket": ("predicting:bracket", "Seed a knockout, with each side's chances."),
    "season": ("predicting:season", "Forecast the final table from a fixture list."),
    "report": ("reporting:report", "Write one web page that works offline and on a phone."),
    "compare": ("evaluating:compare", "Rank several models by cross-validation."),
    "backtest": ("evaluating:backtest", "Score day-ahead forecasts of the latest games."),
    "calibrate": ("evaluating:calibrate", "Test a model and its sampler on simulated leagues."),
    "simulate": ("rating:simulate", "Make a league with known true skills."),
    "league": ("league:league_app", "Run a league week by week, with a rating to publish."),
    "chess": ("chess:chess_app", "Measure chess skill against an engine's moves."),
}


_loaded: dict[str, Any] = {}


def _load(name: str) -> Any:
    if name in _loaded:
        return _loaded[name]
    import numpy

    # SciPy reads every attribute of NumPy, and so would load its Fortran compiler and its test tools.
    for unused in {"f2py", "testing"} - vars(numpy).keys():
        setattr(numpy, unused, lazy_loader.load(f"numpy.{unused}", suppress_warning=True))
    from foosrank_pp.cli.options import with_option_groups

    found, holder = resolve_name(f"foosrank_pp.cli.{_COMMANDS[name][0]}"), typer.Typer(add_completion=False)
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name)
    else:
        holder.command(name)(with_option_groups(found))
    return _loaded.setdefault(name, typer.main.get_group(holder).commands[name])


def every_command() -> Iterator[Any]:
    """Those that are running come first, and the others are loaded only if they are reached."""
    for command in map(_load, _loaded | _COMMANDS):
        yield from getattr(command, "commands", {"": command}).values()


class Commands(TyperGroup):
    """It lists stand-ins, and loads the one that is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name, help=line) for name, (_, line) in _COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and _load(name), rest


app = typer.Typer(cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"foosrank-pp {version('foosrank-pp')}")
        raise typer.Exit


@app.callback(epilog="Example: foosrank fit league.csv --out league.nc")
def foosrank(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Bayesian skill ratings from a log of games."""


def _fail(message: str) -> NoReturn:
    from foosrank_pp.cli import output

    if not was_interrupted():
        with suppress(OSError):
            output.tell(message, prefix="Error: ", style="red")
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would try again on leaving, complain, and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(output.BAD_INPUT)


def run() -> None:
    # What users need to know arrives as notes and checks; libraries' own warnings would only alarm them.
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    # Names can hold any character, which a redirected stream's local encoding may not.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        try:
            app()
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        target = error.filename or "the output"
        _fail(f"Cannot write {target}: {error.strerror}. Make room, or write elsewhere.")
    except MemoryError:
        _fail("Out of memory. Try --engine laplace, a longer --period or fewer --draws.")
