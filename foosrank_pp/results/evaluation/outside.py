"""Other people's forecasts, from columns of probabilities or decimal odds."""

import numpy as np

from foosrank_pp.games import columns
from foosrank_pp.games.columns import find, keep_columns, numbers_of
from foosrank_pp.games.logs import Games
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError


def outside_chances(games: Games, given: str) -> tuple[str, Floats]:
    """Its name, and rows of the chances of a win, a draw and a loss; NaN where a game has none.

    `given` is one column for side A, a stem such as "odds" for odds_home, odds_draw and odds_away, or
    "name=COL,COL[,COL]" for side A, any draw, and side B. The bookmaker's margin is divided out.
    """
    name, headers = columns.split_name(given if "=" in given or "," not in given else f"outside={given}")
    if len(headers) > 3:
        raise InputError(f"`against` takes one, two or three columns, not {len(headers)}.")
    sides = (headers[0], headers[-1]) if len(headers) > 1 else headers
    if find(games, name, sides) is None:
        raise columns.no_such_column(games, name, headers, "`against`")
    usual = [] if headers else [header for header in (f"{name}_draw", f"draw_{name}") if find(games, header)]
    drawn = headers[1:2] if len(headers) == 3 else usual
    log = keep_columns(games, {name: sides} | dict.fromkeys(drawn, ()), {})
    figures = numbers_of(log, name).reshape(len(games), -1).T
    figures = np.vstack([figures, *(numbers_of(log, column) for column in drawn[:1])])
    are_odds = columns.are_decimal_odds(games, name, figures, certain=True)
    a, *others = 1 / figures if are_odds else figures
    b = others[0] if others else 1 - figures[0]
    draw = others[1] if len(others) > 1 else 0 * a
    if not are_odds and len(figures) == 2:
        draw = np.where(a + b < 0.99, 1 - a - b, draw)
    return name, np.array([a, draw, b]) / (a + draw + b)
