"""What league.toml holds, and how it is read."""

import datetime
import inspect
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin

from foosrank_pp.games.reading import name_key, read
from foosrank_pp.games.reading.spellings import tidy
from foosrank_pp.games.reading.starting import RATING_RANGE, SD_RANGE, StartingRating
from foosrank_pp.league.document import DATE, SWITCH, TEXT, TEXTS, Kind, Section, number, one_of
from foosrank_pp.league.scoring import (
    CHOICES,
    LADDER_MODELS,
    LIMITS,
    SCORE_MODELS,
    TARGETS,
    USUAL_TARGET,
    Scoring,
)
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
class LeagueSettings:
    title: str
    logs: tuple[Path, ...]
    page: Path
    reading: Mapping[str, Any] = field(default_factory=dict)
    scoring: Scoring = field(default_factory=Scoring)
    start: Mapping[str, StartingRating] = field(default_factory=dict)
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


def _types(annotation: Any) -> set[type]:
    """The types of TOML value that an option of this type takes."""
    if isinstance(annotation, TypeAliasType):
        return _types(annotation.__value__)
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType):
        return {kind for part in get_args(annotation) for kind in _types(part)}
    if origin is Literal:
        return set(map(type, get_args(annotation)))
    return {{Sequence: list, tuple: list, Mapping: dict}.get(origin, origin)}


def is_a_path(option: str, value: Any) -> bool:
    return isinstance(value, str | os.PathLike) and os.PathLike in _types(READING_OPTIONS[option].annotation)


def _reading_kind(annotation: Any) -> Kind:
    if datetime.date in (types := _types(annotation)):
        return DATE
    items = str if str in types and int not in types else str | int
    known = {
        bool: SWITCH,
        int: number(0, 10**9, int),
        str: TEXT,
        list: Kind(list[items], 'a list such as ["one", "two"]'),  # type: ignore[valid-type]
        dict: Kind(dict, 'pairs in braces, like { "one" = "other" }'),
    }
    schemas, expected, _ = zip(*(known[each] for each in known if each in types), strict=True)
    return Kind(Union[schemas], " or ".join(expected))  # noqa: UP007


_TOP = {
    "version": number(1, 1000, int),
    "title": TEXT,
    "page": Kind(str, "a file's name in quotes"),
    **dict.fromkeys(("hidden", "not_hidden", "guests", "forfeits"), TEXTS),
    "keep_model": SWITCH,
    **{
        key: Kind(dict, f"a heading, [{key}], with its settings on the lines below")
        for key in ("log", "ladder", "start")
    },
    "seasons": Kind(list[dict[str, Any]], "a heading in double brackets, [[seasons]], repeated for each"),
}
_LOG = {
    "path": TEXTS,
    "leave_out": Kind(tuple[int | str, ...], "a list of the lines of bad rows, like [12, 40]"),
    **{key: _reading_kind(option.annotation) for key, option in READING_OPTIONS.items()},
}
_LADDER = {
    "model": one_of(LADDER_MODELS),
    **{key: one_of(CHOICES[key]) for key in ("count", "draws")},
    **{key: number(*limits) for key, limits in LIMITS.items()},
    "target": number(*TARGETS, int),
    "win_by_two": SWITCH,
}
_START = {"rating": number(*RATING_RANGE), "sd": number(*SD_RANGE), "yet_to_play": SWITCH}
_SEASON = {
    "name": Kind(str | int, TEXT.expected),
    "start": DATE,
    "end": DATE,
    "pull": number(0, 1),
    "min_games": number(1, 100_000, int),
    "points": Kind(tuple[int | float, ...], "a win's, draw's and loss's: [3, 1, 0]"),
}
# A default that a later release changed would rewrite the ladder, so a file states all that its model uses.
_ALWAYS_STATED = {"model": '"foosrank"', "prior_sd": "250", "drift": "5"}
_STATED_FOR = {
    "goals": {"base_rate": "1.5, the goals that a side scores in an even game."},
    "margin": {
        "noise": "10, the typical luck in a winning margin.",
        "blowout": "50, beyond which a margin counts for less and less.",
    },
}
HOMES = {
    key: home
    for keys, home in (
        (_SEASON, "under a [[seasons]] heading"),
        (_LOG, "under [log]"),
        (_LADDER, "under [ladder]"),
        (_TOP, "at the top, above the first [heading]"),
    )
    for key in keys
}


def read_settings(path: Path) -> LeagueSettings:
    if path.suffix.lower() in TABLE_SUFFIXES:
        raise InputError(f"{path} is a log, not a league's file. Give it to league init, which writes one.")
    top = Section.read(path, HOMES)
    if "version" in top.values and top.value("version", _TOP["version"]) > VERSION:
        raise top.error("version", "a newer foosrank-pp wrote this file. Upgrade foosrank-pp to open it.")
    given = top.checked(_TOP, version=str(VERSION))
    scoring, log = _scoring(top.section("ladder")), top.section("log")
    reading = log.checked(_LOG, path='"games.csv", under [log].')
    logs = tuple(path.parent / Path(name).expanduser() for name in reading.pop("path"))
    if missing := [file for file in logs or [path.parent] if not file.is_file()]:
        raise log.error(
            "path", f"there is no file {missing[0]}. Give the log's path from this file's folder."
        )
    given["leave_out"] = reading.pop("leave_out", ())
    reading |= {key: path.parent / value for key, value in reading.items() if is_a_path(key, value)}
    given["start"], given["yet_to_play"] = _start(top.section("start"))
    given["seasons"] = _seasons(
        [top.section("seasons", n) for n in range(len(given.get("seasons", ())))], scoring.model == "placings"
    )
    given["page"] = path.parent / given.get("page", f"{path.stem}.html")
    given.setdefault("title", path.stem)
    if given["version"] == 1:
        # It had only Davidson's draws, rated forfeits as games, and let anyone in [start] be still to play.
        scoring = replace(scoring, model=scoring.model.replace("glicko", "davidson"), draws="davidson")
        given = {"forfeits": ()} | given | {"yet_to_play": tuple(given["start"])}
    own = {key: value for key, value in given.items() if key in LeagueSettings.__annotations__}
    return LeagueSettings(logs=logs, reading=reading, scoring=scoring, **own)


def _scoring(ladder: Section) -> Scoring:
    stated = {key: f"{example}, under [ladder]." for key, example in _ALWAYS_STATED.items()}
    given = ladder.checked(_LADDER, **stated, **_STATED_FOR.get(str(ladder.values.get("model")), {}))
    scored = given["model"] in SCORE_MODELS
    if given.setdefault("count", "score" if scored else "result") == "score" and not scored:
        raise ladder.error("count", f'the {given["model"]} model knows no scores. Write count = "result".')
    return Scoring(target=given.pop("target", USUAL_TARGET), **given)


def _start(section: Section) -> tuple[dict[str, StartingRating], tuple[str, ...]]:
    """The starting ratings, and those among them who are yet to play."""
    start: dict[str, StartingRating] = {}
    seen, yet_to_play = set(), []
    for name, value in section.values.items():
        if name in HOMES:
            raise section.error(name, f"{name} belongs {HOMES[name]}. If it is a player, give it a capital.")
        if name_key(name) in seen:
            raise section.error(name, f"{name} has a starting rating already. Keep one of the two.")
        seen.add(name_key(name))
        if isinstance(value, dict):
            given = replace(section.section(name), homes={}).checked(_START, rating="1500")
        else:
            given = {"rating": section.value(name, _START["rating"])}
        if given.pop("yet_to_play", False):
            yet_to_play.append(tidy(name))
        start[tidy(name)] = StartingRating(**given)
    return start, tuple(yet_to_play)


def _season(section: Section, placings: bool) -> Season:
    by_place = _SEASON["points"]._replace(expected="those for each place, like [10, 6, 3]")
    given = section.checked(_SEASON | {"points": by_place} if placings else _SEASON, start="2025-09-01")
    season = Season(str(given.pop("name", f"From {given['start']}")), **given)
    if season.end and season.end < season.start:
        raise section.error(
            "end", f"the season ends before its start, {season.start}. Correct one of the dates."
        )
    if not placings and len(season.points) not in (0, 3):
        raise section.error("points", f"points must be {_SEASON['points'].expected}.")
    return season


def _seasons(sections: list[Section], placings: bool) -> tuple[Season, ...]:
    stated = sorted(((_season(part, placings), part) for part in sections), key=lambda pair: pair[0].start)
    seasons = []
    for (season, _), (following, section) in pairwise(stated):
        if following.start <= (season.end or season.start):
            raise section.error("start", f"this season starts within {season.name}. Give it a later start.")
        seasons.append(replace(season, end=season.end or following.start - datetime.timedelta(1)))
    return (*seasons, *(season for season, _ in stated[-1:]))
