"""Forecasts of a game or a series, with the uncertainty about skill integrated out."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc, ndtri

from foosrank_pp.model.outcomes.base import Ending, Outcome
from foosrank_pp.model.parameters import Values
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError

_NORMAL_POINTS, _LONGEST_SERIES = 4000, 999


@dataclass(frozen=True, eq=False)
class Forecast:
    p_a: float
    p_draw: float
    p_b: float
    scores: pd.DataFrame
    """Columns a, b and p, likeliest first; empty for a model without exact scores."""
    handicap: int | None
    """The head start in goals that brings the game closest to even: positive for A, negative for B."""
    warnings: tuple[str, ...] = ()
    margin: float | None = None
    """A's typical winning margin, negative if B is ahead, from a model of margins or of timed goals."""

    @property
    def totals(self) -> pd.DataFrame:
        """Each `total` of both scores, its chance `p`, and the chance `p_over` of a higher one."""
        chances = self.scores.groupby(self.scores["a"] + self.scores["b"])["p"].sum()
        table = chances.rename_axis("total").reset_index()
        return table.assign(p_over=(table["p"].sum() - table["p"].cumsum()).clip(lower=0))


def spread_out(draws: Floats, sd: float, seed: int = 0, sign: int = -1) -> Floats:
    """Equally likely values of a draw plus normal noise: two or more copies of `draws`, one after another.

    The noise is a fixed set of quantiles whose second half is `sign` times its first, so that swapping the
    sides mirrors a forecast exactly.
    """
    half = len(draws) * max(1, _NORMAL_POINTS // (2 * len(draws)))
    shares = (np.arange(half) + 0.5) / half
    noise = sd * np.random.default_rng(seed).permutation(ndtri((1 + shares) / 2 if sign < 0 else shares))
    spread: Floats = np.resize(draws, 2 * half) + np.concatenate([noise, sign * noise])
    return spread


def _likeliest_first(a: Any, b: Any, chances: Any) -> pd.DataFrame:
    table = pd.DataFrame({"a": a, "b": b, "p": chances})
    return table.sort_values("p", ascending=False, kind="stable", ignore_index=True)


def typical_margin(outcome: Outcome, differences: Floats, values: Values, ending: Ending) -> float | None:
    margin = outcome.median_margin(differences, values)
    return None if margin is None else margin + ending.head_start[0] - ending.head_start[1]


def forecast_game(outcome: Outcome, differences: Floats, values: Values, ending: Ending) -> Forecast:
    x, y, chance = outcome.scores(differences, values, ending)
    fresh = replace(ending, score=(0, 0), remaining=1.0)
    if ending == fresh:
        p_a, p_draw, p_b = outcome.results(differences, values, ending).mean(axis=1)
    elif len(chance):
        p_a, p_draw, p_b = (chance[np.sign(x - y) == result].sum() for result in (1, 0, -1))
    else:
        raise InputError("These scores are too high to forecast from a game in progress. Leave out `score`.")
    handicap = outcome.handicap(differences, values, replace(fresh, head_start=(0, 0)))
    margin = typical_margin(outcome, differences, values, ending) if ending == fresh else None
    scores = _likeliest_first(x, y, chance)
    return Forecast(float(p_a), float(p_draw), float(p_b), scores, handicap, margin=margin)


def wins_needed(best_of: int) -> int:
    if best_of % 2 != 1 or not 1 <= best_of <= _LONGEST_SERIES:
        raise InputError(f"`best_of` must be an odd number from 1 to {_LONGEST_SERIES}, not {best_of}.")
    return int(best_of) // 2 + 1


def _decisive(chances: Floats) -> Floats:
    """A's chance of a game that is replayed until somebody wins it."""
    win, decided = chances[..., 0], chances[..., 0] + chances[..., 2]
    share: Floats = np.divide(win, decided, out=np.full(win.shape, 0.5), where=decided > 0)
    return share


def series_chance(chances: Floats, best_of: int) -> Floats:
    """A's chance of the series, for each set of a game's chances (win, draw and loss along the last axis).

    Average the result over draws of skill, never the chances: a side that is better than thought is so in
    every game. Drawn games are replayed.
    """
    needed, share = wins_needed(best_of), _decisive(chances)
    return share if needed == 1 else np.asarray(betainc(needed, needed, share))


def series_scores(chances: Floats, best_of: int) -> tuple[list[int], list[int], list[float]]:
    """The games won by A and by B in each possible ending, and its chance over equally likely rows."""
    needed, share = wins_needed(best_of), _decisive(chances)
    endings = []
    for own, swapped in ((share, False), (1 - share, True)):
        chance = own**needed
        for lost in range(needed):
            endings.append((*((lost, needed) if swapped else (needed, lost)), float(chance.mean())))
            chance = chance * (1 - own) * (needed + lost) / (lost + 1)
    a, b, p = zip(*endings, strict=True)
    return list(a), list(b), list(p)


def forecast_series(
    outcome: Outcome, differences: Floats, values: Values, ending: Ending, best_of: int
) -> Forecast:
    """Its scores are games won. Every game shares one value of the skills."""
    if ending.score != (0, 0) or ending.remaining != 1:
        raise InputError("A series is forecast from its start. Give `best_of` or `score`, not both.")
    scores = _likeliest_first(*series_scores(outcome.results(differences, values, ending).T, best_of))
    p_a = float(scores["p"][scores["a"] > scores["b"]].sum())
    return Forecast(p_a, 0.0, 1 - p_a, scores, None)
