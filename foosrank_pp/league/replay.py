"""The log, played through a ladder in order, as a list of changes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER, Games, Log, Placings
from foosrank_pp.league import reasons
from foosrank_pp.league.arguments import Weights, day_number
from foosrank_pp.league.events import par_places
from foosrank_pp.league.live import LiveLadder
from foosrank_pp.league.settings import Season
from foosrank_pp.support.arrays import Flags, Floats
from foosrank_pp.support.threads import single_threaded

NO_GAME = -1

ENTRY_TYPES = {
    "player": "str",
    "date": "datetime64[s]",
    "game": "int64",
    "change": "float64",
    "rating": "float64",
    "sd": "float64",
    "result": "str",
    "score": "str",
    "place": "float64",
    "partners": "str",
    "opponents": "str",
    "reason": "str",
}

type _Said = tuple[str, str, float, str]
"""Of a side: its result, score, place and reason."""

type _Rated = tuple[dict[Any, float], list[_Said]]


def as_entries(rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    """From rows that hold the day's number in place of the date."""
    entries = pd.DataFrame(rows, columns=list(ENTRY_TYPES))
    return entries.assign(date=pd.to_datetime(entries["date"].astype(float), unit="D")).astype(ENTRY_TYPES)


def pulls(ladder: LiveLadder, seasons: Iterable[Season]) -> Iterator[tuple[Any, ...]]:
    """Start these seasons, with a row for each player moved."""
    for season in seasons:
        day, reason = day_number(season.start), reasons.pull_reason(season, ladder.state.scoring)
        for player, change in ladder.new_season(season.pull, date=season.start).items():
            yield player, day, NO_GAME, change, *ladder.rating(player), "", "", math.nan, "", "", reason


def _game(
    ladder: LiveLadder, sides: list[Weights], scores: list[float], day: int | None, home: bool, forfeit: bool
) -> _Rated:
    scoring, both = ladder.state.scoring, (scores, scores[::-1])
    results = ["W" if own > other else "L" if own < other else "D" for own, other in both]
    if forfeit:
        return {}, [(result, "", math.nan, reasons.forfeit_reason(result)) for result in results]
    played = ladder.play(sides, scores, day, home)
    texts = [reasons.score_text(scoring, *pair) for pair in both]
    why = reasons.game_reasons(scoring, played, *scores)
    return played.changes, list(zip(results, texts, (math.nan, math.nan), why, strict=True))


def _event(ladder: LiveLadder, sides: list[Weights], places: Floats, day: int | None) -> _Rated:
    """A win is first place, and a draw a share of it."""
    played, ranked, said = ladder.play_event(sides, places.tolist(), day), np.sort(places), []
    ahead = np.searchsorted(ranked, places)
    shared = np.searchsorted(ranked, places, side="right") - ahead
    facts = (par_places(np.array(played.strengths), places), ahead + 1, shared, np.isfinite(places))
    for par, place, sharing, finished, slope in zip(*facts, played.slopes, strict=True):
        result = "L" if place > 1 or not finished else "W" if sharing == 1 else "D"
        score = f"{reasons.ordinal(place)} of {len(places)}" if finished else "did not finish"
        reason = reasons.event_reason(par, place, sharing, len(places), finished, slope)
        said.append((result, score, place if finished else math.nan, reason))
    return played.changes, said


def replay(
    ladder: LiveLadder, log: Log, forfeits: Flags, seasons: Sequence[Season], shown: Sequence[str]
) -> pd.DataFrame:
    """Add the log's games to the ladder, and list every change. `shown` names players to others."""
    members, rows = log.members.tolist(), list[tuple[Any, ...]]()
    teams = [members[first:last] for first, last in pairwise(log.side_starts.tolist())]
    days = [None] * len(log) if log.times is None else log.days.tolist()
    pending = [season for season in reversed(seasons) if season.pull]
    if isinstance(log, Games):
        scores, homes = np.column_stack([log.score_a, log.score_b]).tolist(), log.at_home.tolist()
    with single_threaded():
        for game, (first, last) in enumerate(pairwise(log.game_starts.tolist())):
            day, playing = days[game], teams[first:last]
            while pending and day is not None and day_number(pending[-1].start) <= day:
                rows += pulls(ladder, [pending.pop()])
            sides: list[Weights] = [{log.players[one]: 1 / len(team) for one in team} for team in playing]
            if isinstance(log, Placings):
                changes, said = _event(ladder, sides, log.places[first:last], day)
                opponents = [""] * len(playing)
            else:
                changes, said = _game(ladder, sides, scores[game], day, homes[game], forfeits[game])
                opponents = [TEAM_JOINER.join(shown[one] for one in team) for team in playing[::-1]]
            for team, against, (*result, reason) in zip(playing, opponents, said, strict=True):
                for one in team:
                    name = log.players[one]
                    skill = ladder.skill(name)
                    now = changes.get(name, 0.0), skill.rating, math.sqrt(skill.variance)
                    partners = TEAM_JOINER.join(shown[other] for other in team if other != one)
                    rows.append((name, day, game, *now, *result, partners, against, reason))
    return as_entries(rows)
