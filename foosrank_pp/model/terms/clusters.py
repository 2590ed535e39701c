"""Games that share a value, such as votes on one prompt, are not independent.

Each player has an offset on each value, and is rated by the mean about which those scatter: their skill on a
new one. This is a crossed random effect (Baayen, Davidson and Bates, 2008).
"""

import re
from dataclasses import dataclass

import pandas as pd

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.reading.engine_games import OPENING_PAIR
from foosrank_pp.model.parameters import Parameter
from foosrank_pp.model.priors import log_normal
from foosrank_pp.model.terms.base import Term
from foosrank_pp.model.terms.columns import TermColumn
from foosrank_pp.model.terms.offsets import Offsets
from foosrank_pp.support.errors import InputError

_GROUPING = (
    OPENING_PAIR,
    "prompt",
    "question",
    "instruction",
    "query",
    "task",
    "problem",
    "item",
    "example",
    "topic",
)
_FEWEST_VALUES, _FEWEST_REPEATS = 4, 30


@dataclass(frozen=True, kw_only=True)
class Clusters(Offsets):
    transient, in_forecasts = True, False

    @classmethod
    def of(cls, column: TermColumn) -> Term:
        name, header = column.name, column.header
        if column.by_side or not isinstance(column.log, Games):
            raise InputError(f"`cluster` needs two-sided games, and one value of {header!r} for each game.")
        column.note_blanks("so those games stand alone")
        meaning = f"how far a player's skill typically differs from one {header} to the next"
        return cls(
            name=name,
            column=header,
            formula=f"{name}[player, value]",
            parameters=(Parameter(f"{name}_spread", log_normal(60, 0.9), meaning, points=1, evidence=0.0),),
            keys="player and level",
            static=True,
        )


def grouping_column(log: Log) -> str | None:
    """A column that names what was voted on, or engines' opening, if players often meet a value again."""
    if not (isinstance(log, Games) and (log.votes or OPENING_PAIR in log.game_columns)):
        return None
    for word in _GROUPING:
        for header, values in log.game_columns.items():
            if re.fullmatch(
                rf"{word}s?[ _.-]?(id|ids|idx|index|no|number|name|key|hash)?", header, re.IGNORECASE
            ):
                codes, distinct = pd.factorize(values)
                cells = (codes[log.game_of_member] * len(log.players) + log.members)[
                    codes[log.game_of_member] >= 0
                ]
                repeats = 2 * log.repeats[codes >= 0].sum() - len(pd.unique(cells))
                if len(distinct) >= _FEWEST_VALUES and repeats >= _FEWEST_REPEATS:
                    return header
    return None
