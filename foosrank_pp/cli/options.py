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

FormatOption = Annotated[Format, typer.Option("--format", help="How to write the result.")]
FitFile = Annotated[Path, typer.Argument(metavar="FIT.nc", help="A fit saved with --out.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Seed that makes the run repeatable.", metavar="N")]
Draws = Annotated[int | None, typer.Option(min=10, help="Draws kept per chain.", metavar="N")]
Chains = Annotated[int | None, typer.Option(min=1, help="Independent chains.", metavar="N")]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Local processes (default: one per core).", metavar="N")
]
Scheduler = Annotated[
    str | None, typer.Option(help="Run on the Dask cluster at this address instead.", metavar="ADDRESS")
]


def workers(jobs: int | None, scheduler: str | None) -> dict[str, Any]:
    return {"jobs": jobs or available_cores(), "scheduler": scheduler}


def by_name(options: list[str], flag: str, example: str) -> dict[str, str]:
    """From the values of a repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for option in options:
        name, equals, value = (part.strip() for part in option.partition("="))
        if not (name and equals) or name in found:
            raise InputError(f"{flag} takes each NAME=VALUE once, as in {example}; not {option!r}.")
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
