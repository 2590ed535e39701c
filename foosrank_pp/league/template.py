"""league.toml as it is first written, with comments for the person who will edit it."""

import datetime
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from foosrank_pp.games.reading.starting import CARRIED_SD, StartingRating
from foosrank_pp.league.scoring import SCORE_MODELS, Scoring
from foosrank_pp.league.settings import HOMES, VERSION, LeagueSettings, is_a_path

_MODELS = {
    "foosrank": "races to a target",
    "goals": "scoring until the clock stops",
    "margin": "winning margins",
    "glicko": "wins, draws and losses",
    "davidson": "wins, draws and losses, with ratings that tell of decisive games",
    "thurstone": "wins, draws and losses, with normally distributed luck",
    "placings": "finishing orders",
}


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(str(key))} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # JSON's strings, numbers and truth values are TOML's, but for this one control code.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _from(folder: Path, path: Any) -> str:
    try:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # On another drive.
        return Path(path).resolve().as_posix()


def _ladder(scoring: Scoring) -> str:
    model, month = scoring.model, scoring.drift * math.sqrt(30)
    remarks = {
        "model": _MODELS[model],
        "count": '"score": a narrow win can cost points. "result": a winner never loses any.'
        if model in SCORE_MODELS
        else "a winner never loses points",
        "newcomer_rating": "where a new player starts",
        "prior_sd": "the doubt about a new player, in points; more makes their first games count for more",
        "drift": f"a month away adds about {month:.0f} points of doubt; more makes ratings move faster",
        "home_advantage": scoring.home_advantage and "points, for the first side unless the game is neutral",
        "draw_probability": scoring.draw_probability and "between equal sides, where results are counted",
        "base_rate": model == "goals" and "what a side scores in an even game",
        "noise": model == "margin" and "the typical luck in a winning margin",
        "blowout": model == "margin" and "margins beyond this count for less and less",
        "target": model == "foosrank" and "the usual winning score; no rating depends on it",
        "win_by_two": model == "foosrank" and "nor on this",
    }
    lines = {f"{key} = {_toml(getattr(scoring, key))}": remark for key, remark in remarks.items() if remark}
    return "\n".join(f"{line:<26}# {remark}" for line, remark in lines.items())


def _start(name: str, start: StartingRating, yet_to_play: bool) -> str:
    more: dict[str, Any] = {} if start.sd == CARRIED_SD else {"sd": start.sd}
    more |= {"yet_to_play": True} if yet_to_play else {}
    # A capital tells a player from a misplaced setting.
    key = name.capitalize() if name in HOMES else name
    return f"{_toml(key)} = {_toml({'rating': start.rating} | more if more else start.rating)}\n"


def written(settings: LeagueSettings, folder: Path) -> str:
    today, logs = datetime.date.today(), [_from(folder, path) for path in settings.logs]
    reading = {"path": logs if len(logs) > 1 else logs[0], **settings.reading}
    reading |= {key: _from(folder, value) for key, value in settings.reading.items() if is_a_path(key, value)}
    log = "\n".join(f"{key} = {_toml(value)}" for key, value in reading.items())
    start = "".join(_start(name, own, name in settings.yet_to_play) for name, own in settings.start.items())
    points = (
        "[10, 6, 3]     # rank the table by points for each place"
        if settings.scoring.model == "placings"
        else "[3, 1, 0]      # rank the table by points for a win, a draw and a loss"
    )
    return f"""\
# A league for foosrank. Each week, add the games to the log and run: foosrank league publish
# Edit this file freely. A line that starts with # is a comment; remove the # to use an example.
version = {VERSION}
title = {_toml(settings.title)}
page = {_toml(_from(folder, settings.page))}

# Rated as usual, but never shown: hidden = ["Arlo", "Bina"]
hidden = {_toml(settings.hidden)}
# Names that stand for any visitor. A guest is a newcomer in every game, and is never listed.
guests = {_toml(settings.guests)}
# A game with one of these remarks, in a column of notes, counts in the table and moves no rating.
forfeits = {_toml(settings.forfeits)}

# The games, which are only ever read. Paths are from this file's folder.
[log]
{log}
# aliases = {{ "Bobby" = "Robert" }}   # two names for one player
# where = {{ "office" = "Leeds" }}     # only the rows with this value in this column
# date_format = "dmy"
# leave_out = []                     # the lines of rows that cannot be read or mended, such as [12, 40]

# Chosen once, so that published ratings stay put. Changing one of these recomputes the whole ladder.
[ladder]
{_ladder(settings.scoring)}

# Ratings that players bring with them, such as those of an old Elo sheet.
[start]
# "Arlo" = 1620
# "Bina" = {{ rating = 1480, sd = 60 }}   # sd is the doubt about it; {CARRIED_SD:.0f} if left out
{start}
# Repeat this block for each season. Wins and losses start again, and the table's leader becomes champion.
# [[seasons]]
# name = "Season 1"
# start = {today}
# end = {today + datetime.timedelta(90)}        # if left out, the day before the next season
# pull = 0.25             # on its first day, move everyone this share of the way to newcomer_rating
# min_games = 5           # to be champion; if left out, a third of a regular's games
# points = {points}, not by rating
"""
