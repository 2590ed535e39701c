"""Who should play whom next: the fairest line-ups, or the most informative."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER, Games, Log
from foosrank_pp.games.rules import commonest
from foosrank_pp.inference.predictors import game_columns, weighted_sum
from foosrank_pp.model.design import Design
from foosrank_pp.model.endings import ending_for
from foosrank_pp.model.parameters import Values
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts.fixtures import typical_fixture
from foosrank_pp.results.forecasts.prospects import prospect_of
from foosrank_pp.results.questions import members_of
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import InputError

_MOST_LINE_UPS, _MOST_CELLS, _TABLE_POINTS = 100_000, 20_000_000, 61
# The search's measure of fairness is approximate, so forecasts choose among a few more than were asked for.
_RUNNERS_UP = 8
_OFTEN = 0.2


def matchmake(
    beliefs: Beliefs,
    present: Sequence[str],
    *,
    team_size: int | None = None,
    goal: str = "fair",
    top: int = 5,
    newcomers: bool = False,
    everyone: bool = False,
) -> pd.DataFrame:
    """Line-ups from those present: the fairest, or with goal="learn" those that would teach the most.

    Teams are of a size that the log usually has, unless `team_size` is given or `everyone` is to play.
    Any columns that the model uses count as blank.
    """
    if goal not in ("fair", "learn"):
        raise InputError(f"`goal` is fair or learn, not {goal!r}.")
    if top < 1:
        raise InputError("`top` must be at least 1.")
    log, outcome = beliefs.games, beliefs.specification.outcome
    typed = [present] if isinstance(present, str) else present
    present = [name for text in typed for name in members_of(text, log.players)]
    if len(present) < 2:
        raise InputError("Name at least two players who are present.")
    names = np.array([side[0] for side in beliefs.sides([[player] for player in present], newcomers)], object)
    size_a, size_b = _side_sizes(log, len(names), team_size, everyone)
    line_ups, ending = _candidates(len(names), size_a, size_b), ending_for(log, beliefs.specification)

    shares, shift, values = _typical_game(beliefs, size_a, size_b)
    weights = np.zeros((len(line_ups), len(names)))
    np.put_along_axis(weights, line_ups, shares[None], axis=1)
    draws, noise = beliefs.skills(list(names), beliefs.day())
    lead = np.abs(weights @ draws.mean(axis=0) + shift)
    variance = np.maximum(((weights @ (np.cov(draws.T, ddof=0) + noise)) * weights).sum(axis=1), 0)
    bits = np.log2(1 + variance * information(beliefs, lead, values)) / 2
    # A result's curve is close to a normal one whose noise has a variance of 1 / slope², so uncertainty
    # flattens a lead by this much.
    win, _, loss = outcome.results(np.ones(1), values, ending)[:, 0]
    imbalance = lead / np.sqrt(2 / np.pi / (win - loss) ** 2 + variance)
    cost, count = (imbalance, top + _RUNNERS_UP) if goal == "fair" else (-bits, top)

    shown, rows = np.where(np.isin(names, log.players), names, np.array(present, object)), []
    for best in np.argsort(cost, kind="stable")[:count]:
        a, b = np.split(line_ups[best], [size_a])
        fixture = typical_fixture(beliefs, [list(names[a]), list(names[b])])
        prospect = prospect_of(beliefs, fixture, own_terms=False).two_sided(log)
        chances = outcome.results(*next(prospect.each()), ending).mean(axis=1)
        rows.append((TEAM_JOINER.join(shown[a]), TEAM_JOINER.join(shown[b]), *chances, bits[best]))
    table = pd.DataFrame(rows, columns=["side_a", "side_b", "p_a", "p_draw", "p_b", "information"])
    if goal == "fair":
        table = table.iloc[np.argsort(np.abs(table["p_a"] - table["p_b"]), kind="stable")]
    return table.head(top).reset_index(drop=True)


def information(beliefs: Beliefs, leads: Floats, values: Values) -> Floats:
    """The Fisher information of one game at each of these leads, none of them negative."""
    outcome, ending = beliefs.specification.outcome, ending_for(beliefs.games, beliefs.specification)
    table = np.linspace(0, leads.max() + 1, _TABLE_POINTS)
    return np.interp(leads, table, [outcome.information(at, values, ending) for at in table])


def _typical_game(beliefs: Beliefs, size_a: int, size_b: int) -> tuple[Floats, float, Values]:
    """Each player's share in the difference, side A's first; what the sides' sizes add; the parameters."""
    names, day = [f"{number:09}" for number in range(size_a + size_b)], beliefs.day()
    fixture = typical_fixture(beliefs, [names[:size_a], names[size_a:]])
    drawn = beliefs.values(day) | beliefs.outcome_values(fixture, day)
    values = {name: float(np.mean(value)) for name, value in drawn.items()}
    shares = beliefs.loadings(fixture, 0).weight
    if not isinstance(fixture, Games):
        return shares * np.repeat([1, -1], [size_a, size_b]), 0.0, values
    shift = weighted_sum(game_columns(Design(fixture, beliefs.specification), "difference"), values, 1)
    return shares, float(shift[0]), values


def usual_team_size(log: Log) -> int:
    return commonest(log.side_sizes)


def _side_sizes(log: Log, present: int, team_size: int | None, everyone: bool) -> tuple[int, int]:
    """Everyone plays if the league often has teams of that size; otherwise teams are of its usual size."""
    half = present // 2
    if everyone and team_size is not None:
        raise InputError("Give `team_size` or `everyone=True`, not both.")
    if team_size is None:
        often = np.mean(log.side_sizes == half) >= _OFTEN
        if everyone or (often and present % 2 == 0):
            return half, present - half
        team_size = min(usual_team_size(log), half)
    if not 1 <= team_size <= half:
        raise InputError(f"With {present} players present, `team_size` must lie between 1 and {half}.")
    return team_size, team_size


def _candidates(present: int, size_a: int, size_b: int) -> Integers:
    """A row of players per line-up, side A's first: all line-ups, or a fixed sample if there are too many."""
    most = min(_MOST_LINE_UPS, _MOST_CELLS // present)
    if math.comb(present, size_a) * math.comb(present - size_a, size_b) <= 2 * most:
        pairs = (
            (a, b)
            for a in combinations(range(present), size_a)
            for b in combinations(sorted(set(range(present)) - set(a)), size_b)
        )
        return np.array([(*a, *b) for a, b in pairs if size_a != size_b or a < b])
    shuffled = np.argsort(np.random.default_rng(0).random((most, present)), axis=1)
    a, b = np.sort(shuffled[:, :size_a]), np.sort(shuffled[:, size_a : size_a + size_b])
    mirrored = (size_a == size_b) & (b[:, :1] < a[:, :1])
    return np.unique(np.where(mirrored, np.hstack([b, a]), np.hstack([a, b])), axis=0)
