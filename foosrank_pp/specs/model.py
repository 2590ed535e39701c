"""A model as the user asks for it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, TypedDict, get_args

import pandas as pd

from foosrank_pp.records.logs import Log
from foosrank_pp.records.rules import LogKind, kind_of
from foosrank_pp.records.timeline import Period
from foosrank_pp.specs.priors import Prior
from foosrank_pp.specs.registry import DYNAMICS, SCORING, row_named
from foosrank_pp.specs.specification import Scale
from foosrank_pp.specs.terms import OwnTerm
from foosrank_pp.support.errors import InputError, near_matches
from foosrank_pp.support.files import PathLike

if TYPE_CHECKING:
    from foosrank_pp.specs.planning import Plan

PERIODS: tuple[Period, ...] = get_args(Period.__value__)

type Names = str | Sequence[str]

type Start = PathLike | pd.DataFrame | Mapping[str, float | tuple[float, float]]

_LIMITS = {
    "prior_sd": (0.001, 5000),
    "drift": (0, 1000),
    "draw_probability": (0, 0.999),
    "target": (1, 10_000),
}
_CHOICES = {"period": (None, *PERIODS), "non_finishers": ("last", "omit"), "scale": ("points", "logit")}
_REPEATED = ("effect", "curve", "skill_by", "group", "sharpness", "margin")
_SINGLE = ("weight", "count", "head_start", "season")


@dataclass(frozen=True, repr=False)
class Model:
    """Settings for one of the named models. Whatever is left as None is learned, or read from the log.

    Settings:
        prior_sd: Fix the sd of newcomers' skill.
        drift: Fix the sd that skill gains per √day; 0 makes it static.
        period: Skill is constant within this.
        dynamics: What joins the random walk, such as "form" or "reversion". With a learned drift, None lets
            the games decide; `build` alone adds none.
        side_effect: Whether side A has an advantage, such as playing at home.
        target, win_by_two, cap: How a race ends.
        draw_probability: Fix the chance of a draw between equals.
        non_finishers: Place them "last", or "omit" them.
        scoring: Which of "pace" (attack and defence), "dispersion", "draw_excess" and "ties_standing" join
            the Poisson model of `goals`. None lets the games decide.
        effect: Columns with a linear effect: of each side's own value, or of a single column for side A.
            Text gives one effect for each value. "age" finds a pair such as age_a and age_b, and
            "age=COL,COL" names any other pair.
        curve: The same as smooth curves.
        skill_by: Each player's own offset for each value. "position" and "team-size" need no column.
        group: A skill shared by all who have the same value, with its own drift.
        pairs: An offset for each partnership.
        sharpness: A factor on the difference for each value.
        margin: Pairs of columns that measure a game a second time, such as games won or shots.
        weight: A column of powers on each game's likelihood.
        count: A column of how many games each row stands for.
        head_start: Goals that each side was given, included in its score.
        season: A column that names seasons; without it, they are found from gaps in the calendar.
        start: Starting ratings: a file or frame of player, rating and optionally sd, or {player: rating}.
        elo_tags: Without `start`, the players of a PGN start from their earliest Elo tag.
        priors: By parameter, a prior such as "Normal(50, 20)", or a number that fixes it.
        own_terms: Terms that you declare in PyMC; see `OwnTerm`.
        extend: A function that is called with the `pm.Model`, to add variables and observations.
        anchor: Show ratings measured from "league" (its mean) or from a player, at 1500 or as in "Ann=2300".
        scale: Show them in "points" or on the "logit" scale.
    """

    name: str | None = None
    prior_sd: float | None = None
    drift: float | None = None
    period: Period | None = None
    dynamics: tuple[str, ...] | None = None
    side_effect: bool | None = None
    target: int | None = None
    win_by_two: bool | None = None
    cap: int | None = None
    draw_probability: float | None = None
    non_finishers: Literal["last", "omit"] = "last"
    scoring: tuple[str, ...] | None = None
    effect: Names = ()
    curve: Names = ()
    skill_by: Names = ()
    group: Names = ()
    pairs: bool = False
    sharpness: Names = ()
    margin: Names = ()
    weight: str | None = None
    count: str | None = None
    head_start: str | None = None
    season: str | None = None
    start: Start | None = None
    elo_tags: bool = True
    priors: Mapping[str, str | float | Prior] | None = None
    own_terms: OwnTerm | Sequence[OwnTerm] = ()
    extend: Callable[[Any], object] | None = None
    anchor: str | None = None
    scale: Scale = "points"

    def __post_init__(self) -> None:
        if self.name is not None:
            row_named(self.name)
        for setting, (low, high) in _LIMITS.items():
            if (value := getattr(self, setting)) is not None and not low <= value <= high:
                raise InputError(f"`{setting}` must lie between {low} and {high}, not {value}.")
        for setting, choices in _CHOICES.items():
            if (value := getattr(self, setting)) not in choices:
                raise InputError(f"`{setting}` must be {' or '.join(filter(None, choices))}, not {value!r}.")
        for setting in (*_REPEATED, "own_terms", "dynamics", "scoring"):
            if (value := getattr(self, setting)) is not None:
                listed = (value,) if isinstance(value, str | OwnTerm) else tuple(value)
                object.__setattr__(self, setting, listed)
        for setting, known in (("dynamics", DYNAMICS), ("scoring", SCORING)):
            if unknown := sorted(set(getattr(self, setting) or ()) - set(known)):
                raise InputError(
                    f"`{setting}` takes none, or some of {','.join(known)}; not {unknown[0]!r}."
                    + near_matches(unknown[0], known)
                )
        if not all(isinstance(term, OwnTerm) for term in self.listed("own_terms")):
            raise InputError("Each of `own_terms` must be an OwnTerm(name, declare, columns).")
        if not all(isinstance(name, str) for _, name in self.named_columns()):
            raise InputError(
                "Columns are given by name, as text. Add any values of your own to the log's frame."
            )

    def __repr__(self) -> str:
        given = ((field.name, getattr(self, field.name), field.default) for field in fields(self))
        shown = (
            f"{name}={value!r}"
            for name, value, usual in given
            if value is not usual and repr(value) != repr(usual)
        )
        return f"Model({', '.join(shown)})"

    def __str__(self) -> str:
        from foosrank_pp.specs.invented import outline

        return f"{self!r}\n\n{outline(self)}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def listed(self, setting: str) -> tuple[Any, ...]:
        """A setting that may be repeated."""
        return tuple(getattr(self, setting) or ())

    def named_columns(self) -> list[tuple[str, str]]:
        """Each setting that names a column, with the name as given."""
        return [
            *((setting, name) for setting in _REPEATED for name in self.listed(setting)),
            *((setting, getattr(self, setting)) for setting in _SINGLE if getattr(self, setting)),
            *(("own_terms", name) for term in self.listed("own_terms") for name in term.columns),
        ]

    def build(self, games: Log) -> Any:
        """A plain `pm.Model` of these games, to extend or sample as you like."""
        from foosrank_pp.declarations.build import declare

        if not isinstance(games, Log):
            raise InputError(f"build needs a log, not {type(games).__name__}. Pass it through read first.")
        plan = self.plan(games)
        return declare(plan.log, plan.specification.without(plan.specification.optional))

    def kind_of(self, log: Log) -> tuple[LogKind, str]:
        """The kind of log and the evidence, which names no rules where the user has stated some."""
        stated = (self.target, self.win_by_two, self.cap) != (None, None, None)
        return kind_of(log, name_rules=not stated)

    def plan(self, log: Log) -> "Plan":
        """What these settings come to on a log."""
        from foosrank_pp.specs.planning import plan

        return plan(self, log)


class ModelSettings(TypedDict, total=False):
    """The fields of `Model`, as keywords of the functions that take a model."""

    prior_sd: float | None
    drift: float | None
    period: Period | None
    dynamics: tuple[str, ...] | None
    side_effect: bool | None
    target: int | None
    win_by_two: bool | None
    cap: int | None
    draw_probability: float | None
    non_finishers: Literal["last", "omit"]
    scoring: tuple[str, ...] | None
    effect: Names
    curve: Names
    skill_by: Names
    group: Names
    pairs: bool
    sharpness: Names
    margin: Names
    weight: str | None
    count: str | None
    head_start: str | None
    season: str | None
    start: Start | None
    elo_tags: bool
    priors: Mapping[str, str | float | Prior] | None
    own_terms: OwnTerm | Sequence[OwnTerm]
    extend: Callable[[Any], object] | None
    anchor: str | None
    scale: Scale


def takes_settings[Function: Callable[..., Any]](function: Function) -> Function:
    """List a model's settings in the function's help."""
    listed = inspect.cleandoc(Model.__doc__ or "").partition("\n\n")[2]
    function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{listed}"
    return function
