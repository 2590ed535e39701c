"""Players, sides and dates, as a program gives them to a ladder."""

import datetime
import math
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

from foosrank_pp.league.scoring import number
from foosrank_pp.support.errors import InputError

type Player = Hashable
"""Text, a number, or inside a team's list a tuple of those."""

type Side = Player | Iterable[Player] | Mapping[Player, float]
"""A player, a team, or each of a team's players with the share of the game that they played."""

type Weights = dict[Player, float]
"""Each player's part in a side's strength. They add up to 1."""

type Date = str | datetime.date

type Day = datetime.date | None
"""None where games have no dates."""


def as_player(given: Any) -> Player:
    """As JSON would give it back."""
    if isinstance(given, str) and given.strip():
        return str.__str__(given)
    if isinstance(given, int | Integral) and not isinstance(given, bool):
        return int(given)
    if isinstance(given, float) and math.isfinite(given):
        return float(given)
    if isinstance(given, tuple) and given:
        return tuple(map(as_player, given))
    raise InputError(f"{given!r} cannot stand for a player. Give a name or a number, such as a user's id.")


def is_many(given: Any) -> bool:
    return not isinstance(given, str | bytes) and hasattr(given, "__iter__")


def is_listed(given: Any) -> bool:
    """Whether it has items in an order. A mapping would give its keys, and a set any order."""
    return is_many(given) and not isinstance(given, Mapping | set | frozenset)


def at_home(given: Any) -> bool:
    if given not in (True, False, None):
        raise InputError(f"`home` is True or False, not {given!r}. Give the home side first.")
    return bool(given)


def as_sides(sides: Iterable[Any]) -> list[Weights]:
    found: list[Weights] = []
    seen = set()
    for side in sides:
        players = [as_player(player) for player in side] if is_many(side) else [as_player(side)]
        for player in players:
            if player in seen:
                raise InputError(f"{player!r} is named twice. A player can take only one place in a game.")
            seen.add(player)
        if not players:
            raise InputError("Every side needs a player.")
        if type(side) is list or not isinstance(side, Mapping):
            found.append(dict.fromkeys(players, 1 / len(players)))
            continue
        shares = [number("share of the game", share, 0, 1) for share in side.values()]
        if not (total := sum(shares)):
            raise InputError("Every side needs a player whose share of the game is above 0.")
        found.append({player: share / total for player, share in zip(players, shares, strict=True)})
    return found


def as_day(date: Date | None) -> Day:
    try:
        return None if date is None else datetime.date.fromisoformat(str(date)[:10])
    except ValueError:
        raise InputError(
            f"Cannot read the date {date!r}. Write it as year-month-day, like 2025-03-31."
        ) from None
