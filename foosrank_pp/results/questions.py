"""The names and dates in which questions are asked."""

import datetime
import difflib
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from foosrank_pp.games.reading import name_key, split_team
from foosrank_pp.games.reading.table import cell_text
from foosrank_pp.support.errors import InputError

type Team = str | int | Sequence[str | int]
"""Names or ids, or one string such as "Arlo & Bina"."""

type Date = str | datetime.date


def members_of(team: Team, players: Sequence[str]) -> tuple[str, ...]:
    if isinstance(team, pd.Series | pd.DataFrame) and len(team) > 1:
        raise InputError(
            "A column of a table is not one side. For a forecast of each row, use forecast(frame); "
            "for a team, give a list of names."
        )
    if isinstance(team, str):
        return split_team(team, players)
    return tuple(map(cell_text, team if isinstance(team, Iterable) else [team]))


def as_date(date: Date) -> datetime.date:
    try:
        return datetime.date.fromisoformat(str(date)[:10])
    except ValueError:
        raise InputError(
            f"Cannot read the date {date!r}. Write it as year-month-day, like 2025-03-31."
        ) from None


def unknown_player(name: str, known: Mapping[str, str], playing: bool) -> InputError:
    """`known` gives each name by its key. Someone who is `playing` might be a newcomer."""
    key = name_key(name)
    alike = difflib.get_close_matches(key, known) or [other for other in known if key and key in other][:3]
    hint = f" Did you mean {' or '.join(known[other] for other in alike)}?" if alike else ""
    debut = " For someone new, give `newcomers=True`." if playing else ""
    return InputError(f"There is no player called {name!r}.{hint}{debut}")
