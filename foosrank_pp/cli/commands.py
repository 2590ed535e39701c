"""The table of commands. Each is imported only when it is run, so `--help` waits for none of them."""

from collections.abc import Iterator, Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

import lazy_loader
import typer
from typer.core import TyperCommand, TyperGroup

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


@cache
def _load(name: str) -> Any:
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
    return typer.main.get_group(holder).commands[name]


class _OnDemand(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        return _load(name)

    def get(self, name: str, default: Any = None) -> Any:
        return _load(name) if name in _COMMANDS else default

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


class Commands(TyperGroup):
    commands: Any

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _OnDemand()

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.commands = {name: TyperCommand(name, help=line) for name, (_, line) in _COMMANDS.items()}
        try:
            super().format_help(ctx, formatter)
        finally:
            self.commands = _OnDemand()
