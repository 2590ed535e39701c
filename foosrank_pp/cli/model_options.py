"""The options that describe a model."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from foosrank_pp.specs.registry import DYNAMICS, MODELS, SCORING
from foosrank_pp.support.errors import InputError


def panel_option(panel: str, description: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=description, metavar=metavar, rich_help_panel=panel)


def _option(description: str, metavar: str | None = None, *names: str) -> Any:
    return panel_option("The model", description, metavar, *names)


def _term(description: str, metavar: str | None = "NAME", *names: str) -> Any:
    return panel_option("Terms and priors", description, metavar, *names)


def given(options: Any) -> dict[str, Any]:
    """The fields of a group of options that the user set."""
    return {name: value for name, value in asdict(options).items() if value is not None}


ModelName = Annotated[
    str | None, typer.Option("--model", help=f"One of {', '.join(MODELS)}.", metavar="NAME")
]


@dataclass(frozen=True)
class ModelOptions:
    prior_sd: Annotated[float | None, _option("Fix how far newcomers typically are from 1500.", "POINTS")] = (
        None
    )
    drift: Annotated[
        float | None, _option("Fix how far skill typically moves in a day; 0 is static.", "POINTS")
    ] = None
    period: Annotated[Literal["day", "week", "month"] | None, _option("Skill is constant within this.")] = (
        None
    )
    dynamics: Annotated[
        str | None,
        _option(
            f"What else changes: none, or some of {', '.join(DYNAMICS)}.",
            "TERMS",
        ),
    ] = None
    side_effect: Annotated[
        bool | None, _option("Learn an advantage for side A: home, colour or first move.")
    ] = None
    target: Annotated[int | None, _option("Goals that win a race.", "K")] = None
    win_by_two: Annotated[bool | None, _option("A race must be won by two.")] = None
    cap: Annotated[int | None, _option("With win by two, the score that wins regardless.", "GOALS")] = None
    draw_probability: Annotated[float | None, _option("Fix the chance of a draw between equals.", "P")] = None
    non_finishers: Annotated[
        Literal["last", "omit"] | None, _option("Place them last (default), or leave them out.")
    ] = None
    scoring: Annotated[
        str | None, _option(f"Beyond Poisson goals: none, or some of {', '.join(SCORING)}.", "TERMS")
    ] = None
    effect: Annotated[
        list[str] | None, _term("A linear effect of a column, or of a pair such as age_a and age_b.")
    ] = None
    curve: Annotated[list[str] | None, _term("The same as a smooth curve.")] = None
    skill_by: Annotated[
        list[str] | None, _term("Each player's own offset for each value; also position or team-size.")
    ] = None
    group: Annotated[list[str] | None, _term("A skill shared by all with the same value, such as a car.")] = (
        None
    )
    pairs: Annotated[bool | None, _term("An offset for each partnership.", None, "--pairs")] = None
    sharpness: Annotated[list[str] | None, _term("A factor on the skill difference for each value.")] = None
    margin: Annotated[
        list[str] | None, _term("A pair of columns that measure the game again, such as shots.")
    ] = None
    weight: Annotated[str | None, _term("A power on each game's likelihood.")] = None
    count: Annotated[str | None, _term("How many games each row stands for.")] = None
    head_start: Annotated[str | None, _term("Goals that each side was given, included in its score.")] = None
    season: Annotated[str | None, _term("Each game's season (default: from gaps in the calendar).")] = None
    start: Annotated[Path | None, _term("Starting ratings: player,rating and optionally sd.", "FILE")] = None
    elo_tags: Annotated[
        bool | None, _term("Start a PGN's players from their Elo tags (the default).", None)
    ] = None
    prior: Annotated[
        list[str] | None, _term("Such as 'side=Normal(50, 20)'. A bare number fixes it.", "NAME=PRIOR")
    ] = None

    def settings(self) -> dict[str, Any]:
        settings = given(self)
        for name in settings.keys() & {"dynamics", "scoring"}:
            settings[name] = tuple(
                term.strip() for term in settings[name].split(",") if term.strip() != "none"
            )
        if priors := settings.pop("prior", None):
            settings["priors"] = by_name(priors, "--prior", "'side=Normal(50, 20)'")
        return settings


@dataclass(frozen=True)
class ScaleOptions:
    anchor: Annotated[
        str | None,
        panel_option(
            "The board", "Put the league's mean, or a player, at 1500 or at RATING.", "league|PLAYER[=RATING]"
        ),
    ] = None
    scale: Annotated[
        Literal["points", "logit"] | None, panel_option("The board", "The unit of ratings and effects.")
    ] = None


def by_name(options: list[str], flag: str, example: str) -> dict[str, str]:
    """From the values of a repeated NAME=VALUE option."""
    found: dict[str, str] = {}
    for option in options:
        name, equals, value = (part.strip() for part in option.partition("="))
        if not (name and equals) or name in found:
            raise InputError(f"{flag} takes each NAME=VALUE once, as in {example}; not {option!r}.")
        found[name] = value
    return found
