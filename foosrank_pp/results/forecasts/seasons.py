"""The rest of a season's fixture list, played out many times. One draw of skill serves a whole season."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from foosrank_pp.games.logs import TEAM_JOINER, Games, Log
from foosrank_pp.games.reading import name_key, split_team
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts.predicting import chances_by_draw
from foosrank_pp.results.questions import Date, as_date, unknown_player
from foosrank_pp.support.arrays import Floats
from foosrank_pp.support.errors import InputError, counted

if TYPE_CHECKING:
    from foosrank_pp.games.reading.sources import Source

_LONGEST_SEASON = np.timedelta64(366, "D")
_SEASONS, _MOST_GAMES, _MOST_SIDES = 40_000, 30_000_000, 1000


def season(
    beliefs: Beliefs,
    /,
    fixtures: "Source",
    *,
    points: Sequence[float] = (3, 1, 0),
    since: Date | None = None,
    by_player: bool = False,
    newcomers: bool = False,
    seed: int = 0,
    **reading: Any,
) -> pd.DataFrame:
    """The final table: points so far, expected points, and in `p_place` the chance of each place.

    `points` are those of a win, a draw and a loss. Rows of `fixtures` that have a result count as played,
    from `since` on; where none has, the rated games from `since` on do. `by_player` gives a team's points
    to each member. Sides level on points draw lots. `reading` are options of `read`.
    """
    from foosrank_pp.games.reading.fixtures import read_fixtures, read_results_so_far

    worth, rated = np.array(points, float), beliefs.games
    if worth.shape != (3,) or not np.isfinite(worth).all():
        raise InputError("Give `points` three numbers, for a win, a draw and a loss, such as 3,1,0.")
    to_come = read_fixtures(fixtures, **reading)
    if since is not None and "date" in to_come:
        to_come = read_fixtures(fixtures, since=since, **reading)
    found, coming = to_come.attrs, _teams(beliefs, to_come, newcomers)
    played = None if found["played"] else read_results_so_far(fixtures, **reading)
    if since is not None and not found["played"]:
        played = _since(played or rated, since)
    past = [played.side_names(side) for side in range(2 * len(played))] if played else []
    sides, taking = _table_rows([*coming, *past], beliefs.spellings, by_player)
    if since is None and played and played.times is not None and np.ptp(played.times) > _LONGEST_SEASON:
        raise InputError("The games played span over a year. Give the season's first day as `since`.")

    # For each team in `past`: 0 for a win, 1 for a draw and 2 for a loss.
    results = np.column_stack([1 - played.result, 1 + played.result]).ravel() if played else np.zeros(0, int)
    before, ahead, rng = taking[len(coming) :], taking[: len(coming)], np.random.default_rng(seed)
    earned = worth[results] @ before
    chances = chances_by_draw(
        beliefs, _not_in_the_past(to_come, rated), newcomers=newcomers, strict=True, seed=rng
    )
    expected, places = _final_table(chances, ahead, earned, worth, rng)
    table = pd.DataFrame({"side": sides, "played": before.sum(axis=0), "points": earned})
    table = table.assign(to_play=ahead.sum(axis=0), expected_points=expected, p_place=places.tolist())
    table = table.sort_values("expected_points", ascending=False, kind="stable", ignore_index=True)
    note = f"The table counts {counted(len(to_come), 'game')} to come, and {_span(played)}."
    apart = beliefs.never_met([[name for side in sides for name in split_team(side, rated.players)]])
    table.attrs = {"notes": (*found["notes"], note), "warnings": (*found["warnings"], *apart)}
    return table


def _teams(beliefs: Beliefs, fixtures: pd.DataFrame, newcomers: bool) -> list[tuple[str, ...]]:
    """Each fixture's two sides, one after another."""
    teams, known = [], beliefs.spellings
    for line, a, b in zip(fixtures["line"], fixtures["side_a"], fixtures["side_b"], strict=True):
        teams += [split_team(label, beliefs.games.players) for label in (a, b)]
        for name in (*teams[-2], *teams[-1]):
            if not newcomers and name_key(name) not in known:
                raise InputError(f"{fixtures.attrs['file']} line {line}: {unknown_player(name, known, True)}")
    return teams


def _since(log: Log, since: Date) -> Games | None:
    if not isinstance(log, Games) or log.times is None:
        raise InputError("`since` needs two-sided games with dates. Leave it out.")
    recent = log.times >= np.datetime64(as_date(since))
    return log.select(recent).expanded() if recent.any() else None


def _table_rows(
    teams: Sequence[Sequence[str]], known: Mapping[str, str], by_player: bool
) -> tuple[list[str], sparse.csr_array]:
    """The table's sides, and which of them each team stands for. A team is the same in any order."""
    rows: dict[frozenset[str], tuple[int, str]] = {}
    cells = []
    for number, team in enumerate(teams):
        for members in [[name] for name in team] if by_player else [team]:
            label = TEAM_JOINER.join(known.get(name_key(name), name) for name in members)
            cells.append((number, rows.setdefault(frozenset(map(name_key, members)), (len(rows), label))[0]))
    if len(rows) > _MOST_SIDES:
        raise InputError(
            f"The table would have {len(rows):,} sides, and can have {_MOST_SIDES:,}. "
            "Give the season's first day as `since`, or rank players with `by_player=True`."
        )
    taking = sparse.csr_array((np.ones(len(cells), np.int64), tuple(np.transpose(cells))))
    return [label for _, label in rows.values()], taking


def _span(played: Games | None) -> str:
    if played is None:
        return "none played: `since=DATE` adds the rated games from that day on"
    days = "" if played.times is None else f" since {played.times[0].astype('datetime64[D]')}"
    return f"{len(played):,} played{days}"


def _not_in_the_past(fixtures: pd.DataFrame, rated: Log) -> pd.DataFrame:
    """A postponed game will be played with today's skill, not that of its first date."""
    if "date" not in fixtures or rated.times is None:
        return fixtures.drop(columns="date", errors="ignore")
    last = pd.Timestamp(rated.times[-1])
    return fixtures.assign(date=fixtures["date"].fillna(last).clip(lower=last))


def _final_table(
    chances: Floats, taking: sparse.csr_array, earned: Floats, points: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each side's expected points, and its chance (rows) of each final place.

    `chances` has each fixture's win, draw and loss for side A, for each draw of skill. `taking` marks who
    takes each fixture's points, as side A and then as side B.
    """
    draws, fixtures, _ = chances.shape
    sides, mean, home, away = len(earned), chances.mean(axis=0), taking[::2], taking[1::2]
    expected = earned + (mean @ points) @ home + (mean @ points[::-1]) @ away
    counts = np.zeros(sides * sides)
    for _ in range(max(1, min(_SEASONS, _MOST_GAMES // fixtures) // draws)):
        luck = rng.random((draws, fixtures))
        result = (luck >= chances[..., 0]).astype(np.intp) + (luck >= 1 - chances[..., 2])
        totals = (earned + points[result] @ home + points[::-1][result] @ away).round(9)
        order = np.lexsort((rng.random(totals.shape), -totals))
        counts += np.bincount((order * sides + np.arange(sides)).ravel(), minlength=sides * sides)
    return expected, counts.reshape(sides, sides) * sides / counts.sum()
