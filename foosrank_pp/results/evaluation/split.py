"""The backtest's division of a log into games to learn from and games to forecast."""

import datetime
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from foosrank_pp.games.logs import Games, Log
from foosrank_pp.results.questions import as_date
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_DRAWS_THAT_COUNT = 0.02


@dataclass(frozen=True, eq=False)
class Split[Kind: Log]:
    games: Kind
    cut: int
    """The first test game, which is the first of its day."""
    draws: bool
    """Whether a draw is a third outcome. Where under 2% of games are drawn, those games are left out."""

    @classmethod
    def of(cls, log: Kind, cut: float | str | datetime.date = 0.7) -> Self:
        """`cut` is the first test day, or the share of the games that come before that day's."""
        if log.times is None:
            raise InputError(
                "The backtest forecasts day by day, and this log has no dates. Use `foosrank compare`."
            )
        draws = isinstance(log, Games) and bool(np.mean(log.result == 0) >= _DRAWS_THAT_COUNT)
        games = log.select(log.result != 0) if isinstance(log, Games) and not draws else log
        if not isinstance(cut, float | int):
            day = np.datetime64(as_date(cut), "D").astype(np.int64)
        elif 0 < cut < 1:
            day = games.days[int(len(games) * Fraction(str(cut)))]
        else:
            raise InputError(f"`cut` is a date, or a share of the games between 0 and 1; not {cut}.")
        first = int(np.searchsorted(games.days, day))
        if not 0 < first < len(games):
            date, lacking = day.astype("datetime64[D]"), "forecast" if first else "learn from"
            raise InputError(f"A test from {date} on leaves no games to {lacking}. Choose another `cut`.")
        return cls(games, first, draws)

    @cached_property
    def early(self) -> Kind:
        return self.games.select(np.arange(self.cut))

    @cached_property
    def test(self) -> Kind:
        return self.games.select(np.arange(self.cut, len(self.games)))

    def over_outcomes(self: "Split[Games]", chances: Floats) -> Floats:
        """Chances over the outcomes that are scored. A model without draws gets the early games' rate."""
        if self.draws and chances[1].any():
            return chances
        share = (np.count_nonzero(self.early.result == 0) + 0.5) / (self.cut + 1) if self.draws else 0.0
        decided = (1 - share) * chances / (chances[0] + chances[2])
        return np.stack([decided[0], np.full(chances.shape[1], share), decided[2]])


def log_losses(chances: Floats, games: Games) -> Floats:
    losses: Floats = -np.log(np.maximum(chances[1 - games.result, np.arange(len(games))], 1e-12))
    return losses
