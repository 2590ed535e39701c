"""Options that several commands share, so that each means the same everywhere."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from foosrank_pp.cli.output import Format
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.machine import available_cores


def option(
    description: str,
    metavar: str | None = None,
    *names: str,
    panel: str | None = None,
    least: int | None = None,
) -> Any:
    return typer.Option(*names, help=description, metavar=metavar, rich_help_panel=panel, min=least)


FormatOption = Annotated[Format, option("How to write the result.", None, "--format")]
FitFile = Annotated[Path, typer.Argument(metavar="FIT.nc", help="A fit saved with --out.")]
Seed = Annotated[int | None, option("Seed that makes the run repeatable.", "N", least=0)]
Draws = Annotated[int | None, option("Draws kept per chain.", "N", least=10)]
Chains = Annotated[int | None, option("Independent chains.", "N", least=1)]
Jobs = Annotated[int | None, option("Local processes (default: one per core).", "N", least=1)]
Scheduler = Annotated[str | None, option("Run on the Dask cluster at this address instead.", "ADDRESS")]


def workers(jobs: int | None, scheduler: str | None) -> dict[str, Any]:
    return {"jobs": jobs or available_cores(), "scheduler": scheduler}


def by_name(options: list[str], flag: str, example: str) -> dict[str, str]:
    """From the values of a repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for given in options:
        name, equals, value = (part.strip() for part in given.partition("="))
        if not (name and equals) or name in found:
            raise InputError(f"{flag} takes each NAME=VALUE once, as in {example}; not {given!r}.")
        found[name] = value
    return found


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options, whose fields Typer then sees one by one."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.items() if is_dataclass(p.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [p for name in declared for p in (members[name].values() if name in groups else [declared[name]])]

    @functools.wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{key: values.pop(key) for key in members[name]})
        command(**values)

    signature = inspect.Signature([p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat])
    regrouped.__signature__ = signature  # type: ignore[attr-defined]
    regrouped.__annotations__ = {p.name: p.annotation for p in flat}
    return regrouped
