"""Whose ratings a level is shown as, and the two ends past which no figure is given."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from foosrank_pp.chess.human.constants import UNIT, PoolConstants, elo_at, level_at


@dataclass(frozen=True)
class PoolScale:
    pool: str
    floor: float
    ceiling: float
    """Moves do not tell players apart beyond these."""
    offset: float = 0.0
    """Added to an Elo of the constants' own pool."""
    offset_sd: float = 0.0
    tagged_sides: int = 0
    """How many sides' Elo tags set the offset; 0 on the constants' own scale."""

    @classmethod
    def of(cls, constants: PoolConstants) -> Self:
        speed = f" ({constants.time_control})" if constants.time_control not in constants.pool.lower() else ""
        return cls(constants.pool + speed, constants.floor, constants.ceiling)

    def __str__(self) -> str:
        return f"{self.name}, from {self.floor:.0f} to {self.ceiling:.0f}"

    @property
    def name(self) -> str:
        return f"{'as rated' if self.tagged_sides else 'equivalent'} in {self.pool}"

    @property
    def origin(self) -> str:
        """Empty on the constants' own scale."""
        if not self.tagged_sides:
            return ""
        return (
            f"The tags of {self.tagged_sides:,} sides set its offset ({self.offset:+.0f} ± "
            f"{self.offset_sd:.0f}), so it shows differences and change, not whether the tags are right on "
            "average."
        )

    @property
    def above(self) -> str:
        return f"above {self.ceiling:.0f}"

    @property
    def below(self) -> str:
        return f"below {self.floor:.0f}"

    def elo(self, level: Any) -> Any:
        """Of a number, an array or a column. It may lie past an end, and so is not for showing."""
        return elo_at(level) + self.offset

    def held(self, level: Any) -> Any:
        """The level, or that of the end which it is past."""
        return np.clip(level, level_at(self.floor - self.offset), level_at(self.ceiling - self.offset))

    def beyond(self, elo: float) -> str:
        """Empty within the scale."""
        return self.above if elo > self.ceiling else self.below if elo < self.floor else ""

    def columns(self, level: Any, sd: Any, **ends: Any) -> dict[str, Any]:
        """elo, elo_sd, an elo_NAME for each of `ends`, and `beyond`, which has words where `elo` is NaN."""

        def within(level: Any) -> Any:
            elo = np.asarray(self.elo(level), float)
            return np.where((elo > self.ceiling) | (elo < self.floor), np.nan, elo)

        elos = {"elo": within(level), "elo_sd": np.where(np.isnan(within(level)), np.nan, UNIT * sd)}
        elos |= {f"elo_{name}": within(end) for name, end in ends.items()}
        return elos | {"beyond": list(map(self.beyond, self.elo(level)))}

    def in_words(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table that has `columns`, with its Elos as text for people."""
        instead: dict[str, Any] = {
            "elo": table["beyond"],
            "elo_sd": "",
            "elo_lower": table["beyond"].replace("", self.below),
            "elo_upper": table["beyond"].replace("", self.above),
            "expected": table.get("expected_beyond"),
        }
        shown = table.copy()
        for name in instead.keys() & set(table):
            shown[name] = table[name].map("{:.0f}".format).mask(table[name].isna(), instead[name])
        return shown
