"""A season's fixture list, matched to the rated players, with the results so far."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from foosrank_pp.games.logs import TEAM_JOINER, Games, Log
from foosrank_pp.games.reading import name_key, split_team
from foosrank_pp.games.reading.fixtures import read_fixtures, read_results_so_far
from foosrank_pp.games.reading.sources import Source
from foosrank_pp.results.questions import Date, as_date, unknown_player
from foosrank_pp.support.arrays import Integers
from foosrank_pp.support.errors import InputError, counted

_LONGEST_SEASON = np.timedelta64(366, "D")
_MOST_SIDES = 1000


@dataclass(frozen=True, eq=False)
class Schedule:
    fixtures: pd.DataFrame
    sides: list[str]
    """The rows of the table."""
    home: sparse.csr_array
    away: sparse.csr_array
    """For each fixture, 1 for the sides that take the points of side A, and of side B."""
    record: Integers
    """Each side's wins, draws and losses so far."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def read_schedule(
    source: Source,
    rated: Log,
    since: Date | None,
    by_player: bool,
    newcomers: bool,
    reading: Mapping[str, Any],
) -> Schedule:
    fixtures = read_fixtures(source, **reading)
    if since is not None and "date" in fixtures:
        fixtures = read_fixtures(source, since=since, **reading)
    found, known = fixtures.attrs, {name_key(name): name for name in rated.players}
    coming = []
    for line, *labels in zip(fixtures["line"], fixtures["side_a"], fixtures["side_b"], strict=True):
        teams = [split_team(label, rated.players) for label in labels]
        for name in (name for team in teams for name in team if not newcomers):
            if name_key(name) not in known:
                raise InputError(f"{found['file']} line {line}: {unknown_player(name, known, True)}")
        coming += teams
    played = None if found["played"] else read_results_so_far(source, **reading)
    if since is not None and not found["played"]:
        played = _since(played or rated, since)
    past = [played.side_names(side) for side in range(2 * len(played))] if played else []
    sides, taking = _table_rows([*coming, *past], known, by_player)
    record = np.zeros((len(sides), 3), np.int64)
    if played:
        results = np.column_stack([1 - played.result, 1 + played.result]).ravel()
        record += taking[len(coming) :].T @ np.eye(3, dtype=np.int64)[results]
    to_come = taking[: len(coming)]
    note = f"The table counts {counted(len(fixtures), 'game')} to come, and {_span(played)}."
    if since is None and played and played.times is not None and np.ptp(played.times) > _LONGEST_SEASON:
        raise InputError("The games played span over a year. Give the season's first day as `since`.")
    fixtures = _not_in_the_past(fixtures, rated)
    return Schedule(
        fixtures, sides, to_come[::2], to_come[1::2], record, (*found["notes"], note), found["warnings"]
    )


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
