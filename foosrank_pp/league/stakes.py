"""What each result of a coming game would do to its players."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from foosrank_pp.league.arguments import Day, Player, Weights, as_sides
from foosrank_pp.league.ladder import Ladder
from foosrank_pp.league.reasons import ordinal
from foosrank_pp.league.roll import Roll
from foosrank_pp.league.scoring import RESULT_MODELS, USUAL_TARGET, Scoring

type Stakes = Iterator[tuple[str, dict[Player, float]]]

_MOST_MARGINS = 11


def stakes_table(roll: Roll, ladder: Ladder, teams: list[list[str]], day: Day, home: bool) -> pd.DataFrame:
    names = [name for team in teams for name in team]
    queue = iter(players := roll.apart(names))
    sides = as_sides([next(queue) for _ in team] for team in teams)
    placings = ladder.scoring.model == "placings"
    rows = dict(_of_event(ladder, sides, day) if placings else _of_game(ladder, sides, day, home))
    changes = [[row[player] for player in players] for row in rows.values()]
    table = pd.DataFrame(changes, pd.Index(list(rows), name="result"), names)
    table.attrs = {"ratings": {name: ladder.rating(name).rating for name in names}}
    return table.loc[:, ~table.columns.duplicated()]


def _results(scoring: Scoring) -> list[tuple[str, float, float]]:
    """From side A's best to its worst: a label, and the two scores."""
    if scoring.measure in RESULT_MODELS:
        return [("win", 1, 0), *[("draw", 0.5, 0.5)] * (scoring.draw_probability > 0), ("loss", 0, 1)]
    if scoring.measure == "foosrank":
        high = scoring.target or USUAL_TARGET
        lows = np.unique(np.linspace(0, max(high - 1 - scoring.win_by_two, 0), _MOST_MARGINS).round())
        wins = [(high, low) for low in lows.tolist()] + [(high + 1, high - 1)] * scoring.win_by_two
        return [(f"{a:.0f}:{b:.0f}", a, b) for a, b in wins + [(b, a) for a, b in reversed(wins)]]
    # Only the margin matters.
    step = max(1, round((scoring.noise if scoring.measure == "margin" else scoring.base_rate**0.5) / 2))
    return [
        (f"{'win' if by > 0 else 'loss'} by {abs(by)}" if by else "draw", max(by, 0), max(-by, 0))
        for by in range(4 * step, -5 * step, -step)
    ]


def _of_game(ladder: Ladder, sides: Sequence[Weights], day: Day, home: bool) -> Stakes:
    for label, a, b in _results(ladder.scoring):
        yield label, ladder.play(sides, (a, b), day, home).changes
        ladder.undo()


def _of_event(ladder: Ladder, sides: Sequence[Weights], day: Day) -> Stakes:
    """Each player's change for each place, if the others finish in order of rating."""
    order = np.argsort([-ladder.strength(side, day)[0] for side in sides], kind="stable")
    for place in range(len(order)):
        changes: dict[Player, float] = {}
        for one, side in enumerate(sides):
            places = np.argsort(np.insert(order[order != one], place, one)).tolist()
            found = ladder.play_event(sides, places, day).changes
            changes |= {player: found[player] for player in side}
            ladder.undo()
        yield ordinal(place + 1), changes
