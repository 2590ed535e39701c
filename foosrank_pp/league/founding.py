"""The choices made once, when a league is set up, and whether later games bear them out."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.reading.starting import StartingRating
from foosrank_pp.games.rules import commonest
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.league.roll import Roll
from foosrank_pp.league.scoring import USUAL_TARGET, Scoring, checked_scoring
from foosrank_pp.model.model import Model
from foosrank_pp.support.errors import InputError, counted

# With this many starting ratings this far from the usual level, the old sheet had a level of its own.
_PLAYERS_TO_TELL, _OTHER_LEVEL = 5, 150
# On fewer games, which model forecasts best is a matter of luck.
_GAMES_TO_COMPARE = 300
_RECENT_GAMES = 25
# One freak result can suggest far more, and a ladder would keep that for good.
_LIVELIEST = {"prior_sd": 800.0, "drift": 40.0}
_GAMES_TO_TELL, _DRAWS_IN_RACES, _TIMES_OFF = 10, 0.15, 4


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def learn_scoring(log: Log, model: str | None, settings: Mapping[str, Any]) -> tuple[Scoring, list[str]]:
    """What suits these games, rounded as a person would type it; and why that model was chosen."""
    from foosrank_pp.results.online import rate

    given = {name: value for name, value in settings.items() if value is not None}
    checked_scoring(model or "foosrank", given)
    if model == "bradley-terry":
        model, given = "glicko", {"drift": 0.0} | given
    asked = Model(model, given.get("prior_sd"), given.get("drift"), dynamics=(), elo_tags=False)
    notes = list[str]()
    if model is None and len(log) < _GAMES_TO_COMPARE:
        by_kind = asked.plan(log)
        asked, notes = replace(asked, name=by_kind.specification.model), list(by_kind.notes)
    rated = rate(log, "joint", model=asked)
    values, log, rules = rated.parameters, rated.games, rated.specification.rules
    names = {"prior_sd": "spread", "home_advantage": "side"} | {
        name: name for name in ("drift", "base_rate", "noise", "blowout")
    }
    found: dict[str, Any] = {ours: _rounded(values[name]) for ours, name in names.items() if name in values}
    found |= {name: min(found[name], most) for name, most in _LIVELIEST.items() if name in found}
    if rules is not None and isinstance(log, Games):
        reached = rules.target_of(log.score_a, log.score_b)
        recent = reached[reached > 0][-_RECENT_GAMES:]
        found["target"] = commonest(recent) if len(recent) else USUAL_TARGET
        found["win_by_two"] = rules.win_by_two
    elif isinstance(log, Games):
        # One more decided game keeps the share below 1.
        found["draw_probability"] = min(_rounded(np.count_nonzero(log.result == 0) / (len(log) + 1)), 0.999)
    why = [note for note in (*notes, *rated.notes) if note.startswith("Using the")]
    return checked_scoring(rated.specification.model, found | given), why


def level_of(start: Mapping[str, StartingRating]) -> float | None:
    """None if it is the usual one. Newcomers to a league that lies round 1000 must not start at its top."""
    middle = (
        median(rating for rating, _ in start.values()) if len(start) >= _PLAYERS_TO_TELL else NEWCOMER_RATING
    )
    return 50.0 * round(middle / 50) if abs(middle - NEWCOMER_RATING) > _OTHER_LEVEL else None


def require_suitable(roll: Roll) -> None:
    settings, log, file, scoring = roll.settings, roll.log, roll.file, roll.settings.scoring
    if log and isinstance(log, Placings) != (scoring.model == "placings"):
        held = "finishing orders" if isinstance(log, Placings) else "two-sided games"
        raise InputError(
            f"{log.files[0]} holds {held}, which the {scoring.model} model in {file} cannot rate. "
            "Run league init on this log again."
        )
    if log and settings.seasons and log.times is None:
        raise InputError(
            f"{file} has {counted(len(settings.seasons), 'season')}, but {log.files[0]} has no dates. "
            "Give the log a date column, or remove the seasons."
        )
    judged = roll.played if scoring.count == "score" and not settings.keep_model else None
    if isinstance(judged, Games) and (how := _misfit(scoring, judged)):
        raise InputError(
            f"The {scoring.model} model of {file} does not suit the log: {how}. Choose again from the games, "
            "with league init and --overwrite. To go on as it is, write keep_model = true at the top of "
            f"{file.name}."
        )


def _misfit(scoring: Scoring, log: Games) -> str | None:
    """How the scores are not of the model's kind. A league founded before its first game had to guess."""
    high, enough = np.maximum(log.score_a, log.score_b), len(log) >= _GAMES_TO_TELL
    if scoring.model == "foosrank":
        if high.max() <= 1 < (scoring.target or USUAL_TARGET):
            return "it has results but no scores"
        return "many games are drawn" if enough and np.mean(log.result == 0) > _DRAWS_IN_RACES else None
    if not enough:
        return None
    if high.max() <= 1 and np.all(log.score_a + log.score_b == 1):
        return "it has results but no scores"
    if scoring.model == "goals":
        what, usual, set_to = "a side scores", np.mean(log.score_a + log.score_b) / 2, scoring.base_rate
        off = not 1 / _TIMES_OFF < usual / set_to < _TIMES_OFF
    else:
        what, usual, set_to = "a game is won by", np.median(np.abs(log.score_a - log.score_b)), scoring.noise
        off = not 1 / _TIMES_OFF**2 < (usual or set_to) / set_to < _TIMES_OFF**2
    return f"{what} about {usual:.3g}, where it expects {set_to:.3g}" if off else None
