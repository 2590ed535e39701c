"""The errors and warnings that users are meant to read."""

import difflib
from collections.abc import Iterable
from itertools import islice
from typing import SupportsInt


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the place and the remedy."""


class ConvergenceWarning(UserWarning):
    """A fit finished, but it failed a check."""


def listing(items: Iterable[object], total: int, limit: int = 10) -> str:
    """The first few of `total` items, and how many more there are."""
    shown = ", ".join(str(item) for item in islice(items, limit))
    return shown if total <= limit else f"{shown} and {total - limit:,} more"


def counted(count: SupportsInt, noun: str) -> str:
    """'1 game', '1,200 games'."""
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def near_matches(name: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the names most like this one, or nothing."""
    by_key, key = {other.casefold(): other for other in known}, name.casefold()
    alike = difflib.get_close_matches(key, by_key) or [other for other in by_key if key and key in other][:3]
    return f" Did you mean {' or '.join(repr(by_key[other]) for other in alike)}?" if alike else ""
