"""The log, played through a ladder in order, as a list of changes."""

import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER
from foosrank_pp.league import reasons
from foosrank_pp.league.games import contests
from foosrank_pp.league.ladder import Ladder
from foosrank_pp.league.roll import HIDDEN, Roll
from foosrank_pp.league.scoring import LIMITS
from foosrank_pp.league.settings import Season
from foosrank_pp.support.threads import single_threaded

NO_GAME = -1

_COLUMNS = {"player": "str", "date": "datetime64[s]", "game": "int64"}
_COLUMNS |= dict.fromkeys(("change", "rating", "sd"), "float64") | dict.fromkeys(("result", "score"), "str")
_COLUMNS |= {"place": "float64"} | dict.fromkeys(("partners", "opponents", "reason"), "str")


def as_entries(rows: Iterable[tuple[Any, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def pulls(ladder: Ladder, season: Season) -> Iterator[tuple[Any, ...]]:
    """Start a season, with a row for each player moved."""
    middle = ladder.scoring.newcomer_rating
    reason = f"new season ({season.name}): moved {season.pull:.0%} of the way to {middle:.0f}"
    for player, change in ladder.new_season(season.pull, date=season.start, accept=True).items():
        yield player, season.start, NO_GAME, change, *ladder.rating(player), "", "", math.nan, "", "", reason


def replay(roll: Roll, skipped: Container[int] = ()) -> tuple[Ladder, pd.DataFrame]:
    """The ladder after the league's games, and every change that they made."""
    start = {name: (own.rating, max(own.sd, LIMITS["prior_sd"][0])) for name, own in roll.start.items()}
    scoring, rows = roll.settings.scoring, list[tuple[Any, ...]]()
    ladder, placings = Ladder(start=start, **asdict(scoring)), scoring.model == "placings"
    pending = [season for season in reversed(roll.settings.seasons) if season.pull]
    unlisted: dict[Any, str] = roll.visitors | dict.fromkeys(roll.hidden, HIDDEN)

    def shown(team: Iterable[Any], but: Any = None) -> str:
        return TEAM_JOINER.join([unlisted.get(name, name) for name in team if name != but])

    with single_threaded():
        for game, (sides, results, day, home) in enumerate(contests(roll.log) if roll.log else ()):
            while pending and day and pending[-1].start <= day:
                rows += pulls(ladder, pending.pop())
            if game in skipped:
                continue
            if roll.forfeits[game]:
                changes, accounts = dict[Any, float](), reasons.of_forfeit(*results)
            else:
                changes = (played := ladder.play(sides, results, day, home)).changes
                accounts = (
                    reasons.of_event(played, results)
                    if placings
                    else reasons.of_game(scoring, played, *results)
                )
            for team, other, (result, reason, score, place) in zip(sides, sides[::-1], accounts, strict=True):
                against = "" if placings else shown(other)
                for name in team:
                    rating, variance, _, _ = ladder.skill(name)
                    now = changes.get(name, 0.0), rating, math.sqrt(variance)
                    rows.append(
                        (name, day, game, *now, result, score, place, shown(team, name), against, reason)
                    )
    return ladder, as_entries(rows)
