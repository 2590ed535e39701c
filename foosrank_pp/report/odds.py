"""What the page needs to forecast any fixture offline, as `predict` would.

Every part of the forecast is an item of one joint distribution, given by means, covariances and each item's
skewness: first the board's players, then their offsets, then what each value of a column adds. The page adds
items up and averages the fit's own curve, tabulated, so it knows no term or outcome by name. The correlations
are exact for a club. A larger league keeps their leading factors, and what those miss where it matters most.
"""

import math
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import levels_of
from foosrank_pp.games.groups import group_of_player
from foosrank_pp.games.logs import Games, Log
from foosrank_pp.games.scale import ELO_POINTS
from foosrank_pp.report.page_data import numbers
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.forecasts.parts import Condition, KeyedDraws, Parts
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.threads import single_threaded

_MOST_LOADINGS, _FEWEST_FACTORS = 40_000, 4
_UNIT = 1000
_MOST_DRAWS, _CELLS = 4000, 10_000_000
# A covariance below this, in squared points, moves no chance by a tenth of a point.
_WEAKEST_LINK = 200.0
_REGULARS, _MOST_LINKS = 400, 30_000
_CURVE_STEPS, _PACE_STEPS = 300, 2


class _Items:
    def __init__(self, draws: int, columns: int) -> None:
        self._kept = slice(None, None, math.ceil(draws / np.clip(_CELLS // columns, 200, _MOST_DRAWS)))
        self.means: list[float] = []
        self.owners: list[int] = []
        self.draws: list[Floats] = []

    def add(self, draws: Floats, owners: Any = -1) -> list[int]:
        first = len(self.means)
        self.means += draws.mean(axis=0, dtype=float).tolist()
        self.owners += np.broadcast_to(owners, draws.shape[1]).tolist()
        self.draws.append(draws[self._kept].astype(float))
        return list(range(first, len(self.means)))

    def add_scatter(self) -> int:
        """How far the items so far lie from their means in each draw, as a share more than usual."""
        squares = sum(((draws - draws.mean(axis=0)) ** 2).sum(axis=1) for draws in self.draws) + 1e-9
        self.means, self.owners = [*self.means, 0.0], [*self.owners, -1]
        self.draws.append(_UNIT * np.reshape(squares / np.mean(squares), (-1, 1)))
        return len(self.means) - 1

    def add_unless(self, draws: Floats, neutral: float = 0.0, unit: float = 1.0) -> list[int] | None:
        return None if np.allclose(draws, neutral, atol=1e-6) else self.add(unit * draws)


def odds_data(fit: Fit, board: pd.DataFrame, shift: float) -> dict[str, Any]:
    """`expected` and `doubt` on the board describe players whom the fit does not know."""
    log, parts = fit.games, Parts(fit)
    players = pd.Index(log.players).get_indexer(pd.Index(board["player"]))
    known, skills, offsets = players >= 0, fit.draws("rating"), parts.offsets()
    items = _Items(len(skills), skills.shape[1] + sum(len(each.labels) for each in offsets))
    # The level of those who play now cancels from every forecast, and would take up a factor.
    regulars = np.lexsort((-log.games_played, log.days[-1] - log.days[log.last_game] > 365))[:_REGULARS]
    level = np.average(skills[:, regulars], axis=1, weights=log.games_played[regulars].astype(float))[:, None]
    items.add((skills[:, players] - (level - level.mean()) + shift) * known, np.arange(len(board)))
    row_of = {name: row for row, name in enumerate(board["player"])}
    found = {
        "offsets": [_offsets(each, items, row_of) for each in offsets],
        "scatter": items.add_scatter(),
        "conditions": [_condition(each, items, log, players) for each in parts.conditions()],
        "doubts": items.add(_UNIT * parts.outcome_doubts),
        "home": isinstance(log, Games) and items.add_unless(parts.home()),
        "shortHanded": isinstance(log, Games) and items.add_unless(parts.short_handed()),
    }
    mean, centred = np.array(items.means), np.hstack(items.draws)
    centred -= centred.mean(axis=0)
    sd = np.maximum(centred.std(axis=0), 1e-3)
    scores = centred / sd / math.sqrt(len(centred))
    if not known.all():
        strangers = np.flatnonzero(~known)
        mean[strangers], sd[strangers] = board.loc[~known, ["expected", "doubt"]].to_numpy().T
    owners, regular_rows = np.array(items.owners), np.flatnonzero(np.isin(players, regulars))
    with single_threaded():
        factors = _factors(scores, np.where(np.isin(owners, [-1, *regular_rows]), 1.0, 0.2))
    pairs = np.vstack([_team_mates(log, players), _kindred(owners, regular_rows)])
    pace = np.where(known, parts.paces.mean(axis=0)[players], 0.0)
    pace_step, others = np.abs(pace).max() * 2 / _PACE_STEPS, np.abs(mean[len(board) :])
    reach = (
        np.ptp(mean[: len(board)])
        + 8 * sd[: len(board)].max()
        + ELO_POINTS
        + min(2 * others.max(initial=0), 2000)
    )
    differences = reach * np.linspace(-1, 1, 2 * _CURVE_STEPS + 1)
    paces = pace_step * np.arange(-_PACE_STEPS, _PACE_STEPS + 1) if pace_step else [0.0]
    curves = [parts.chances(differences, at) for at in paces]
    return found | {
        "mean": mean.round(1).tolist(),
        "sd": sd.round(1).tolist(),
        "skew": numbers((scores**3).sum(axis=0) * math.sqrt(len(scores)), 1),
        "factors": (factors * _UNIT).round().astype(int).tolist(),
        "unit": _UNIT,
        "links": _links(scores, factors, sd, np.unique(pairs, axis=0)),
        "groups": np.where(known, group_of_player(log, fit.specification.walk.rated)[players], -1).tolist(),
        "curves": [chances.round(4).tolist() for chances, _ in curves],
        "twists": (np.gradient(curves[len(curves) // 2][1], differences, axis=-1) * _UNIT).round(3).tolist(),
        "step": float(reach / _CURVE_STEPS),
        "pace": (pace / pace_step).round(3).tolist() if pace_step else None,
        "luck": ELO_POINTS / math.log(10),
    }


def _offsets(offsets: KeyedDraws, items: _Items, row_of: dict[str, int]) -> dict[str, Any]:
    """Keyed by a row and a level, or by the two rows of a partnership."""
    keys, columns = list[tuple[int, Any]](), []
    for column, (player, other) in enumerate(offsets.labels):
        if player in row_of and (offsets.column or other in row_of):
            low, high = (row_of[player], other) if offsets.column else sorted((row_of[player], row_of[other]))
            keys.append((low, high))
            columns.append(column)
    found = items.add(offsets.draws[:, columns], [row for row, _ in keys])
    return {
        "column": offsets.column,
        "first": found[0] if found else 0,
        "keys": [f"{row} {other}" for row, other in keys],
        "unseen": round(offsets.unseen, 1),
    }


def _condition(condition: Condition, items: _Items, log: Log, players: Integers) -> dict[str, Any]:
    """With the value that it last had: in any game, or for each row."""
    numeric = not isinstance(condition.values[0], str)
    seen = (log.side_columns if condition.by_side else log.game_columns)[condition.name]
    cells = pd.to_numeric(pd.Series(seen)) if numeric else pd.Series(levels_of(seen))
    if condition.by_side:
        latest = cells.iloc[log.side_of_member].groupby(log.members).last().reindex(players)
    else:
        latest = cells.dropna().tail(1)
    return {
        "name": condition.name,
        "bySide": condition.by_side,
        "numeric": numeric,
        "values": condition.values,
        "latest": [None if pd.isna(value) else f"{value:.6g}" if numeric else value for value in latest],
        "points": items.add_unless(condition.points),
        "factors": items.add_unless(condition.factors, 1.0, _UNIT),
    }


def _factors(scores: Floats, importance: Floats) -> Floats:
    """Loadings whose products come nearest to the correlations, `scores.T @ scores`, where they matter."""
    (draws, items), weighted = scores.shape, scores * importance
    count = min(draws, items, max(_MOST_LOADINGS // max(items, 1), _FEWEST_FACTORS))
    # A random range finder (Halko, Martinsson and Tropp 2011), which is exact when it keeps every direction.
    basis = np.random.default_rng(0).standard_normal((items, min(count + 10, items)))
    for _ in range(4):
        basis = np.linalg.qr(weighted.T @ (weighted @ basis))[0]
    directions = np.linalg.svd(weighted @ basis, full_matrices=False)[0]
    loadings: Floats = scores.T @ directions[:, :count]
    return loadings


def _team_mates(log: Log, players: Integers) -> Integers:
    """Pairs of rows that have shared a side, or a game of two. Results tie their skills most closely."""
    row = np.full(len(log.players) + 1, -1)
    row[players] = np.arange(len(players))
    duel = np.diff(log.side_starts[log.game_starts])[log.game_of_member] == 2
    party = np.where(duel, -1 - log.game_of_member, log.side_of_member)
    members = pd.DataFrame({"party": party, "row": row[log.members]}).query("row >= 0")
    pairs = members.merge(members, on="party").query("row_x < row_y")
    return pairs[["row_x", "row_y"]].drop_duplicates().to_numpy(np.int64)


def _kindred(owners: Integers, regulars: Integers) -> Integers:
    """Pairs of items with one owner, as a skill and its offsets have, and pairs of regulars."""
    items = pd.DataFrame({"owner": owners, "item": range(len(owners))}).groupby("owner").head(_REGULARS)
    pairs = items.merge(items, on="owner").query("item_x < item_y")[["item_x", "item_y"]].to_numpy(np.int64)
    return np.vstack([pairs, np.array(list(combinations(regulars, 2)), np.int64).reshape(-1, 2)])


def _links(scores: Floats, factors: Floats, sd: Floats, pairs: Integers) -> list[tuple[int, int, float]]:
    """The correlations that the factors miss most."""
    by_item = np.ascontiguousarray(scores.T)
    missed = np.array([by_item[a] @ by_item[b] - factors[a] @ factors[b] for a, b in pairs.tolist()])
    size = np.abs(missed) * sd[pairs].prod(axis=1)
    # Smaller correlations than this are mostly the noise of the draws.
    real = (size > _WEAKEST_LINK) & (np.abs(missed) > 3 / math.sqrt(len(scores)))
    chosen = np.sort(np.flatnonzero(real)[np.argsort(-np.abs(missed[real]))[:_MOST_LINKS]])
    return [(int(pairs[n, 0]), int(pairs[n, 1]), round(float(missed[n]), 3)) for n in chosen]
