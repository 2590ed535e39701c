"""The largest log that is read. Each limit is far above real use and stops a mistake from filling memory."""

from foosrank_pp.support.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,
    "bytes once unpacked": 1_000_000_000,
    "rows": 20_000_000,
    "columns": 2_000,
    "cells": 200_000_000,
    "cells in a sheet": 30_000_000,
    "games": 20_000_000,
    "players": 1_000_000,
}
LARGEST_TEAM = 100
LONGEST_NAME = 200
HIGHEST_SCORE = 1_000_000
"""Unless scores in the thousands are the rule, as in pinball. Those may have 12 digits."""
HIGHEST_COUNT = 1_000_000_000
MOST_SETS = 35


def require_within(name: str, count: int, unit: str) -> None:
    if count > LIMITS[unit]:
        raise InputError(f"{name} is too large: it has more than {LIMITS[unit]:,} {unit}. Give a part of it.")


def require_shape(name: str, rows: int, columns: int) -> None:
    require_within(name, rows, "rows")
    require_within(name, columns, "columns")
    require_within(name, rows * columns, "cells")
