"""What league.toml holds, and how it is read."""

import datetime
import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

from foosrank_pp.games.reading import name_key, read
from foosrank_pp.games.reading.spellings import tidy
from foosrank_pp.games.reading.starting import CARRIED_SD, RATING_RANGE, SD_RANGE, Start
from foosrank_pp.league.document import Section
from foosrank_pp.league.scoring import LADDER_MODELS, LIMITS, SCORE_MODELS, TARGETS, USUAL_TARGET, Scoring
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import TABLE_SUFFIXES

VERSION = 2

FORFEITS = ("forfeit", "forfeited", "walkover", "w/o")

READING_OPTIONS = {
    name: option
    for name, option in inspect.signature(read, eval_str=True).parameters.items()
    if option.kind is option.KEYWORD_ONLY
}
"""Whatever `read` takes, a league keeps under [log]."""

_KINDS = {
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    str: "text in quotes",
    list: "a list in square brackets",
    dict: 'pairs in braces, like { "one" = "other" }',
}


@dataclass(frozen=True)
class Season:
    name: str
    start: datetime.date
    end: datetime.date | None = None
    """Its last day: as stated, or the day before the next season."""
    pull: float = 0.0
    min_games: int | None = None
    """To be champion; by default a fair share."""
    points: tuple[float, ...] = ()


@dataclass(frozen=True)
class Settings:
    title: str
    logs: tuple[Path, ...]
    page: Path
    reading: Mapping[str, Any] = field(default_factory=dict)
    scoring: Scoring = field(default_factory=Scoring)
    start: Mapping[str, Start] = field(default_factory=dict)
    seasons: tuple[Season, ...] = ()
    hidden: tuple[str, ...] = ()
    guests: tuple[str, ...] = ()
    not_hidden: tuple[str, ...] = ()
    """Names that are like a hidden player's, but somebody else's."""
    yet_to_play: tuple[str, ...] = ()
    """Those in `start` who need not be in the log."""
    forfeits: tuple[str, ...] = FORFEITS
    """The remarks that mark a game as not played."""
    leave_out: tuple[int | str, ...] | None = None
    """The lines of bad rows. None until there is a file to list them in."""
    keep_model: bool = False
    """Whether the model stands, though the scores are not of its kind."""


_TOP = ("version", "title", "page", "hidden", "not_hidden", "guests", "forfeits", "keep_model")
_HEADINGS = ("log", "ladder", "start", "seasons")
_LOG = ("path", "leave_out", *READING_OPTIONS)
_LADDER = tuple(part.name for part in fields(Scoring))
_SEASON = tuple(part.name for part in fields(Season))
HOMES = {
    key: home
    for keys, home in (
        (_SEASON, "under a [[seasons]] heading"),
        (_LOG, "under [log]"),
        (_LADDER, "under [ladder]"),
        ((*_TOP, *_HEADINGS), "at the top, above the first [heading]"),
    )
    for key in keys
}


def read_settings(path: Path) -> Settings:
    if path.suffix.lower() in TABLE_SUFFIXES:
        raise InputError(f"{path} is a log, not a league's file. Give it to league init, which writes one.")
    top = Section.read(path)
    top.require("version", str(VERSION))
    if (version := top.number("version", 1, 1000, whole=True)) > VERSION:
        raise top.error("version", "a newer foosrank-pp wrote this file. Upgrade foosrank-pp to open it.")
    top.allow((*_TOP, *_HEADINGS), HOMES)
    log, scoring = top.section("log"), _scoring(top.section("ladder"))
    log.allow(_LOG, HOMES)
    log.require("path", '"games.csv", under [log].')
    logs = tuple(path.parent / Path(name).expanduser() for name in log.texts("path"))
    if missing := [file for file in logs or [path.parent] if not file.is_file()]:
        raise log.error(
            "path", f"there is no file {missing[0]}. Give the log's path from this file's folder."
        )
    start, yet_to_play = _start(top.section("start"))
    lines = "a list of the lines of bad rows, like [12, 40]"
    if not all(type(line) in (int, str) for line in log.get("leave_out", list, lines, [])):
        raise log.error("leave_out", f"leave_out must be {lines}.")
    settings = Settings(
        title=top.get("title", str, "text in quotes", path.stem),
        logs=logs,
        page=path.parent / top.get("page", str, "a file's name in quotes", f"{path.stem}.html"),
        reading={key: _reading_option(log, key, path.parent) for key in log.values if key in READING_OPTIONS},
        scoring=scoring,
        start=start,
        seasons=_seasons(top.sections("seasons"), scoring),
        hidden=top.texts("hidden"),
        guests=top.texts("guests"),
        not_hidden=top.texts("not_hidden"),
        yet_to_play=yet_to_play,
        forfeits=top.texts("forfeits") if "forfeits" in top.values else FORFEITS,
        leave_out=tuple(log.values.get("leave_out", ())),
        keep_model=top.get("keep_model", bool, _KINDS[bool], False),
    )
    return _from_version_1(settings, top) if version == 1 else settings


def _from_version_1(settings: Settings, top: Section) -> Settings:
    """It had only Davidson's draws, rated forfeits as games, and let anyone in [start] be still to play."""
    scoring = settings.scoring
    return replace(
        settings,
        scoring=replace(scoring, model=scoring.model.replace("glicko", "davidson"), draws="davidson"),
        yet_to_play=tuple(settings.start),
        forfeits=top.texts("forfeits"),
    )


def _kinds(annotation: Any) -> set[type]:
    """The kinds of TOML value that an option of this type takes."""
    if isinstance(annotation, TypeAliasType):
        return _kinds(annotation.__value__)
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType):
        return {kind for part in get_args(annotation) for kind in _kinds(part)}
    if origin is Literal:
        return set(map(type, get_args(annotation)))
    return {{Sequence: list, tuple: list, Mapping: dict}.get(origin, origin)}


def is_a_path(option: str) -> bool:
    return os.PathLike in _kinds(READING_OPTIONS[option].annotation)


def _reading_option(log: Section, key: str, folder: Path) -> Any:
    value, kinds = log.values[key], _kinds(READING_OPTIONS[key].annotation)
    if datetime.date in kinds:
        return log.date(key)
    if not (type(value) in kinds or (type(value) is int and float in kinds)):
        expected = " or ".join(text for kind, text in _KINDS.items() if kind in kinds) or "a number"
        raise log.error(key, f"{key} must be {expected}.")
    if type(value) is list and not all(isinstance(item, str | int) for item in value):
        raise log.error(key, f'{key} must be a list such as ["one", "two"].')
    if type(value) is int:
        return log.number(key, 0, 10**9, whole=True)
    if type(value) is list and str in kinds and int not in kinds:
        return list(log.texts(key))
    return folder / value if isinstance(value, str) and is_a_path(key) else value


def _scoring(ladder: Section) -> Scoring:
    ladder.allow(_LADDER, HOMES)
    # A default that a later release changed would rewrite the ladder, so these are always stated.
    for key, example in (("model", '"foosrank"'), ("prior_sd", "250"), ("drift", "5")):
        ladder.require(key, f"{example}, under [ladder].")
    model = ladder.choice("model", LADDER_MODELS)
    count = ladder.choice("count", ("score", "result"), "score" if model in SCORE_MODELS else "result")
    if count == "score" and model not in SCORE_MODELS:
        raise ladder.error("count", f'the {model} model knows no scores. Write count = "result".')
    if model == "goals":
        ladder.require("base_rate", "1.5, the goals that a side scores in an even game.")
    if model == "margin":
        ladder.require("noise", "10, the typical luck in a winning margin.")
        ladder.require("blowout", "50, beyond which a margin counts for less and less.")
    return Scoring(
        model=model,
        count=count,
        draws=ladder.choice("draws", ("elo", "davidson"), Scoring.draws),
        target=ladder.number("target", *TARGETS, USUAL_TARGET, whole=True),
        win_by_two=ladder.get("win_by_two", bool, "true or false, without quotes", False),
        **{key: ladder.number(key, low, high, getattr(Scoring, key)) for key, (low, high) in LIMITS.items()},
    )


def _start(section: Section) -> tuple[dict[str, Start], tuple[str, ...]]:
    """The starting ratings, and those among them who are yet to play."""
    start: dict[str, Start] = {}
    seen, yet_to_play = set(), []
    for name, value in section.values.items():
        if name in HOMES:
            raise section.error(name, f"{name} belongs {HOMES[name]}. If it is a player, give it a capital.")
        if name_key(name) in seen:
            raise section.error(name, f"{name} has a starting rating already. Keep one of the two.")
        seen.add(name_key(name))
        if isinstance(value, dict):
            both = section.section(name)
            both.allow(("rating", "sd", "yet_to_play"), {})
            both.require("rating", "1500")
            start[tidy(name)] = Start(
                both.number("rating", *RATING_RANGE), both.number("sd", *SD_RANGE, CARRIED_SD)
            )
            yet_to_play += [tidy(name)] * both.get("yet_to_play", bool, _KINDS[bool], False)
        else:
            start[tidy(name)] = Start(section.number(name, *RATING_RANGE))
    return start, tuple(yet_to_play)


def _season(section: Section, scoring: Scoring) -> Season:
    section.allow(_SEASON, HOMES)
    section.require("start", "2025-09-01")
    start, end = section.date("start"), section.date("end")
    assert start is not None
    if end is not None and end < start:
        raise section.error("end", f"the season ends before its start, {start}. Correct one of the dates.")
    placings = scoring.model == "placings"
    expected = (
        "those for each place, like [10, 6, 3]" if placings else "a win's, draw's and loss's: [3, 1, 0]"
    )
    points = section.get("points", list, expected, [])
    if not all(type(p) in (int, float) for p in points) or not (placings or len(points) in (0, 3)):
        raise section.error("points", f"points must be {expected}.")
    return Season(
        name=str(section.get("name", str | int, "text in quotes", f"From {start}")),
        start=start,
        end=end,
        pull=section.number("pull", 0, 1, 0.0),
        min_games=section.number("min_games", 1, 100_000, whole=True),
        points=tuple(points),
    )


def _seasons(sections: list[Section], scoring: Scoring) -> tuple[Season, ...]:
    stated = sorted(((_season(part, scoring), part) for part in sections), key=lambda pair: pair[0].start)
    seasons = []
    for (season, _), (following, section) in pairwise(stated):
        if following.start <= (season.end or season.start):
            raise section.error("start", f"this season starts within {season.name}. Give it a later start.")
        seasons.append(replace(season, end=season.end or following.start - datetime.timedelta(1)))
    return (*seasons, *(season for season, _ in stated[-1:]))
