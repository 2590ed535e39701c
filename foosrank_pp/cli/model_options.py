"""The options that describe a model."""

from dataclasses import Field, asdict, dataclass, fields, make_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from foosrank_pp.cli.options import by_name
from foosrank_pp.model.outcomes.built_in import MODELS
from foosrank_pp.model.settings import Settings, about
from foosrank_pp.support.errors import InputError


def panel_option(panel: str, description: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=description, metavar=metavar, rich_help_panel=panel)


def given(options: Any) -> dict[str, Any]:
    """The fields of a group of options that the user set."""
    return {name: value for name, value in asdict(options).items() if value is not None}


ModelName = Annotated[
    str | None, typer.Option("--model", help=f"One of {', '.join(MODELS)}.", metavar="NAME")
]


def _flag(setting: Field[Any]) -> tuple[str, Any, None]:
    name, form, unit = setting.name, setting.metadata["form"], setting.metadata.get("unit")
    kind, metavar = _FORMS[form] if form != "choice" else (Literal[setting.metadata["choices"]], None)
    of_terms = form in ("column", "columns", "file", "priors") or (
        setting.default is not None and form == "switch"
    )
    spelled = [f"--{name}"] if setting.default is False else []
    option = panel_option(
        "Terms and priors" if of_terms else "The model", about(name), unit or metavar, *spelled
    )
    return "prior" if form == "priors" else name, Annotated[kind | None, option], None


_FORMS: dict[str, tuple[Any, str | None]] = {
    "number": (float, None),
    "whole number": (int, None),
    "switch": (bool, None),
    "some": (str, "TERMS"),
    "column": (str, "NAME"),
    "columns": (list[str], "NAME"),
    "file": (Path, "FILE"),
    "priors": (list[str], "NAME=PRIOR"),
}
_Flags: Any = make_dataclass(
    "Flags",
    [_flag(setting) for setting in fields(Settings)[1:] if setting.metadata["form"] != "code"],
    frozen=True,
)


@dataclass(frozen=True)
class ModelOptions(_Flags):  # type: ignore[misc]
    no_cluster: Annotated[
        bool | None, panel_option("Terms and priors", "Take all votes as independent.", None, "--no-cluster")
    ] = None

    def settings(self) -> dict[str, Any]:
        settings = given(self)
        for name in settings.keys() & {"dynamics", "scoring"}:
            settings[name] = tuple(
                term.strip() for term in settings[name].split(",") if term.strip() != "none"
            )
        if priors := settings.pop("prior", None):
            settings["priors"] = by_name(priors, "--prior", "'side=Normal(50, 20)'")
        if settings.pop("no_cluster", None) and settings.setdefault("cluster", False):
            raise InputError("Give --cluster or --no-cluster, not both.")
        return settings


@dataclass(frozen=True)
class ScaleOptions:
    anchor: Annotated[
        list[str] | None,
        panel_option(
            "The board", "Put the league's mean, or a player, at 1500 or at RATING.", "league|PLAYER[=RATING]"
        ),
    ] = None
    scale: Annotated[
        Literal["points", "logit"] | None, panel_option("The board", "The unit of ratings and effects.")
    ] = None

    def settings(self) -> dict[str, Any]:
        if len(anchors := set(self.anchor or ())) > 1:
            raise InputError(
                "--anchor shifts every rating alike, so it can hold only one. To fix several, give --start "
                "FILE with the columns player, rating and sd, and an sd of 0."
            )
        return given(self) | ({"anchor": anchors.pop()} if anchors else {})
