"""The one list of a model's settings. `Model`, the keywords of the API and the command line's flags come from
it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

import pandas as pd

from foosrank_pp.games.timeline import Period
from foosrank_pp.model.outcomes.base import Outcome, Stated
from foosrank_pp.model.outcomes.built_in import OUTCOMES, named
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.specification import Scale
from foosrank_pp.model.terms.base import Term
from foosrank_pp.model.terms.built_in import TERMS
from foosrank_pp.model.terms.own import OwnTerm
from foosrank_pp.support.errors import InputError, near_matches
from foosrank_pp.support.files import PathLike

PERIODS: tuple[Period, ...] = get_args(Period.__value__)

DYNAMICS, SCORING = (
    tuple(p.name for part in (*TERMS, *OUTCOMES.values()) for p in part.parameters if p.setting == setting)
    for setting in ("dynamics", "scoring")
)
"""What may change over time beside the random walk, and what may join the Poisson model of goals."""

type Names = str | Sequence[str]

type Starts = PathLike | pd.DataFrame | Mapping[str, float | tuple[float, float]]

type Form = Literal[
    "number", "whole number", "switch", "choice", "some", "column", "columns", "file", "priors", "code"
]


def _setting(form: Form, about: str, default: Any = None, **more: Any) -> Any:
    """`limits` bound a number, `choices` list what is allowed, and `unit` names a value in the help."""
    return field(default=default, metadata={"form": form, "about": about, **more})


@dataclass(frozen=True, repr=False)
class Settings:
    """Whatever is left as None is learned, or read from the log."""

    name: str | None = None
    prior_sd: float | None = _setting(
        "number", "Fix how far newcomers typically are from 1500.", limits=(0.001, 5000), unit="POINTS"
    )
    drift: float | None = _setting(
        "number", "Fix how far skill typically moves in a day; 0 is static.", limits=(0, 1000), unit="POINTS"
    )
    period: Period | None = _setting("choice", "Skill is constant within this.", choices=PERIODS)
    dynamics: tuple[str, ...] | None = _setting("some", "What else changes", choices=DYNAMICS)
    side_effect: bool | None = _setting(
        "switch", "Learn an advantage for side A: home, colour or first move."
    )
    target: int | None = _setting("whole number", "Goals that win a race.", limits=(1, 10_000), unit="K")
    win_by_two: bool | None = _setting("switch", "A race must be won by two.")
    cap: int | None = _setting(
        "whole number", "With win by two, the score that wins regardless.", unit="GOALS"
    )
    draw_probability: float | None = _setting(
        "number", "Fix the chance of a draw between equals.", limits=(0, 0.999), unit="P"
    )
    non_finishers: Literal["last", "omit"] = _setting(
        "choice", "Place them last (default), or leave them out.", "last", choices=("last", "omit")
    )
    scoring: tuple[str, ...] | None = _setting("some", "Beyond Poisson goals", choices=SCORING)
    effect: Names = _setting(
        "columns", "A linear effect of a column, or of a pair such as age_a and age_b.", ()
    )
    curve: Names = _setting("columns", "The same as a smooth curve.", ())
    skill_by: Names = _setting(
        "columns", "Each player's own offset for each value; also position or team-size.", ()
    )
    group: Names = _setting("columns", "A skill shared by all with the same value, such as a car.", ())
    pairs: bool = _setting("switch", "An offset for each partnership.", False)
    sharpness: Names = _setting("columns", "A factor on the skill difference for each value.", ())
    margin: Names = _setting("columns", "A pair of columns that measure the game again, such as shots.", ())
    weight: str | None = _setting("column", "A power on each game's likelihood.")
    count: str | None = _setting("column", "How many games each row stands for.")
    head_start: str | None = _setting("column", "Goals that each side was given, included in its score.")
    season: str | None = _setting("column", "Each game's season (default: from gaps in the calendar).")
    start: Starts | None = _setting(
        "file", "Starting ratings: player,rating and optionally sd; an sd of 0 fixes one."
    )
    priors: Mapping[str, str | float | Prior] | None = _setting(
        "priors", "A prior such as Normal(50, 20) for a parameter. A bare number fixes it."
    )
    own_terms: OwnTerm | Sequence[OwnTerm] = _setting(
        "code", "Terms that are any PyMC at all; see `OwnTerm`.", ()
    )
    extend: Callable[[Any], object] | None = _setting(
        "code", "A function that adds variables and observations to the `pm.Model`."
    )
    anchor: str | None = _setting(
        "code", 'Show ratings with "league" (its mean) or a player at 1500, or as in "Ann=2300".'
    )
    scale: Scale = _setting(
        "code", 'Show them in "points" or on the "logit" scale.', "points", choices=("points", "logit")
    )
    odds: Names = _setting("columns", "Past games' decimal odds, as a second measurement of skill.", ())
    cluster: str | Literal[False] | None = _setting(
        "column", "Games with the same value, such as a prompt, are not independent."
    )
    judge: str | None = _setting("column", "Each judge's own leaning to the first slot, and own sharpness.")
    elo_tags: bool = _setting("switch", "Start a PGN's players from their Elo tags (the default).", True)
    outcome: Outcome | None = _setting("code", "An `Outcome` of your own, in place of a named model.")
    terms: Term | Sequence[Term] = _setting(
        "code", "Your own `Effect`, `Latent` or `Measurement` objects.", ()
    )

    def __post_init__(self) -> None:
        if self.name is not None:
            named(self.name)
        for setting in fields(self)[1:]:
            name, about = setting.name, setting.metadata
            if (value := getattr(self, name)) is None and setting.default is None:
                continue
            if about["form"] == "some" or setting.default == ():
                value = (value,) if isinstance(value, str | OwnTerm | Term | type) else tuple(value or ())
                object.__setattr__(self, name, value)
            if (limits := about.get("limits")) and not limits[0] <= value <= limits[1]:
                raise InputError(f"`{name}` must lie between {limits[0]} and {limits[1]}, not {value}.")
            choices = about.get("choices", ())
            if about["form"] == "some" and (unknown := sorted(set(value) - set(choices))):
                raise InputError(
                    f"`{name}` takes none, or some of {','.join(choices)}; not {unknown[0]!r}."
                    + near_matches(unknown[0], choices)
                )
            if about["form"] != "some" and choices and value not in choices:
                raise InputError(f"`{name}` must be {' or '.join(choices)}, not {value!r}.")
        self._check_code()
        if not all(isinstance(name, str) for _, name in self.named_columns()):
            raise InputError(
                "Columns are given by name, as text. Add any values of your own to the log's frame."
            )

    def _check_code(self) -> None:
        if not all(isinstance(term, OwnTerm) for term in self.listed("own_terms")):
            raise InputError("Each of `own_terms` must be an OwnTerm(name, declare, columns).")
        if not all(isinstance(term, Term) for term in self.listed("terms")):
            raise InputError(
                "Each of `terms` must be an Effect, a Latent or a Measurement, made as in MyTerm()."
            )
        if self.outcome is not None and (self.name or not isinstance(self.outcome, Outcome)):
            raise InputError(
                "`outcome` takes an Outcome, made as in MyOutcome(), in place of a model's name."
            )

    def __repr__(self) -> str:
        given = ((field.name, getattr(self, field.name), field.default) for field in fields(self))
        shown = (
            f"{name}={value!r}"
            for name, value, usual in given
            if value is not usual and repr(value) != repr(usual)
        )
        return f"Model({', '.join(shown)})"

    @property
    def stated(self) -> Stated:
        return Stated(self.target, self.win_by_two, self.cap, self.draw_probability)

    @property
    def states_rules(self) -> bool:
        return self.stated[:3] != (None, None, None)

    def listed(self, setting: str) -> tuple[Any, ...]:
        """A setting that may be repeated."""
        return tuple(getattr(self, setting) or ())

    def named_columns(self) -> list[tuple[str, str]]:
        """Each setting that names a column, with the name as given."""
        forms = {setting.name: setting.metadata.get("form") for setting in fields(self)}
        return [
            *((s, name) for s, form in forms.items() if form == "columns" for name in self.listed(s)),
            *((s, getattr(self, s)) for s, form in forms.items() if form == "column" and getattr(self, s)),
            *(("own_terms", name) for term in self.listed("own_terms") for name in term.columns),
            *(("terms", term.column) for term in self.listed("terms") if term.column),
        ]


def about(name: str) -> str:
    described = Settings.__dataclass_fields__[name].metadata
    listed = f": none, or some of {', '.join(described['choices'])}." if described["form"] == "some" else ""
    return str(described["about"]) + listed


def takes_settings[Function: Callable[..., Any]](function: Function) -> Function:
    """List a model's settings in the function's help."""
    listed = "".join(f"\n    {setting.name}: {about(setting.name)}" for setting in fields(Settings)[1:])
    function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nSettings:{listed}"
    return function
