"""The options that describe a model."""

from dataclasses import Field, asdict, dataclass, fields, make_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from foosrank_pp.cli.options import by_name, option
from foosrank_pp.model.outcomes.built_in import MODELS
from foosrank_pp.model.settings import Settings, about
from foosrank_pp.support.errors import InputError

_TERMS = "Terms and priors"


def given(options: Any) -> dict[str, Any]:
    """The fields of a group of options that the user set."""
    return {name: value for name, value in asdict(options).items() if value is not None}


ModelName = Annotated[str | None, option(f"One of {', '.join(MODELS)}.", "NAME", "--model")]


def _flag(setting: Field[Any]) -> tuple[str, Any, None]:
    name, form, unit = setting.name, setting.metadata["form"], setting.metadata.get("unit")
    kind, metavar = _FORMS[form] if form != "choice" else (Literal[setting.metadata["choices"]], None)
    of_terms = form in ("column", "columns", "file", "priors") or (
        form == "switch" and setting.default is not None
    )
    spelled = [f"--{name}"] if setting.default is False else []
    flag = option(about(name), unit or metavar, *spelled, panel=_TERMS if of_terms else "The model")
    return "prior" if form == "priors" else name, Annotated[kind | None, flag], None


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
        bool | None, option("Take all votes as independent.", None, "--no-cluster", panel=_TERMS)
    ] = None

    def named_columns(self) -> list[tuple[str, str]]:
        return Settings(**self.settings()).named_columns()

    def settings(self) -> dict[str, Any]:
        settings = given(self)
        for name in settings.keys() & {"dynamics", "scoring"}:
            listed = map(str.strip, settings[name].split(","))
            settings[name] = tuple(term for term in listed if term != "none")
        if priors := settings.pop("prior", None):
            settings["priors"] = by_name(priors, "--prior", "'side=Normal(50, 20)'")
        if settings.pop("no_cluster", None) and settings.setdefault("cluster", False):
            raise InputError("Give --cluster or --no-cluster, not both.")
        return settings
