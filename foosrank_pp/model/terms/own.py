"""A term that is any PyMC at all, and so has no twin."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class OwnTerm:
    """A term that you declare in PyMC.

    `declare(games)` runs inside the model. It gets a frame with a row for each game (or each entrant) that
    holds the sides, the date and `columns`; it makes whatever variables it needs, and returns the points
    that each row adds to side A (or to the entrant). A forecast calls it again with the fixtures.
    """

    name: str
    declare: Callable[[pd.DataFrame], Any] | None
    """None in a loaded fit, until `load` is given the term again."""
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        listed = (self.columns,) if isinstance(self.columns, str) else tuple(self.columns)
        object.__setattr__(self, "columns", listed)
