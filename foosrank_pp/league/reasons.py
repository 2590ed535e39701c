"""Why a rating moved, in the players' words."""

import datetime
import math
from typing import NamedTuple

import numpy as np

from foosrank_pp.games.scale import MARGIN_BETA
from foosrank_pp.games.wording import day_text
from foosrank_pp.league.events import par_places
from foosrank_pp.league.ladder import Played
from foosrank_pp.league.outcomes import GOAL_RATE, outcome_of
from foosrank_pp.league.scoring import RESULT_MODELS, USUAL_TARGET, Scoring

RECENT_GAMES = 10
"""What `change` covers in a log without dates."""

_VERBS = {"W": "won", "D": "drew", "L": "lost"}
_FORFEITS = {"W": "won by forfeit", "D": "both sides forfeited", "L": "lost by forfeit"}


class Account(NamedTuple):
    """Of one side's game."""

    result: str
    reason: str
    score: str = ""
    place: float = math.nan


def ordinal(place: int) -> str:
    return f"{place}{'th' if 10 < place % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def change_span(since: datetime.date | None) -> str:
    return f"since {day_text(since)}" if since else f"over the league's last {RECENT_GAMES} games"


def _result(own: float, other: float) -> str:
    return "W" if own > other else "L" if own < other else "D"


def _decimals(par: float, actual: float, fewest: int = 0) -> int:
    """Enough of them for two figures to read differently."""
    return next((n for n in range(fewest, 3) if round(par, n) != round(actual, n)), fewest)


def _of_race(scoring: Scoring, lead: float, slope: float, own: float, other: float) -> tuple[str, str]:
    # A game's own winning score is its target, unless extra points were played.
    high, share = max(own, other), (1 + math.tanh(lead * GOAL_RATE / 2)) / 2
    many = max(round(min(high, scoring.target or USUAL_TARGET) if scoring.win_by_two else high), 1)
    few = round(many * min(share, 1 - share) / max(share, 1 - share))
    a, b = (many, few) if lead > 0 else (few, many)
    if not slope or (own * b - other * a) * slope > 0:
        return "an even game" if a == b else f"to {'win' if a > b else 'lose'} {a}:{b}", ""
    taken = own / (own + other)
    if (taken - share) * slope <= 0:
        # Close to par the doubt decides, and the change itself tells what share it was measured against.
        share = taken - slope / GOAL_RATE / (own + other)
    digits = _decimals(100 * share, 100 * taken)
    return f"{share:.{digits}%} of the goals", f" with {taken:.{digits}%}"


def _of_margin(scoring: Scoring, lead: float, slope: float, margin: float) -> str:
    """Par is the winning margin at which nobody's rating moves."""
    if scoring.measure == "margin":
        squeezed = lead / MARGIN_BETA * scoring.noise / scoring.blowout
        par = scoring.blowout * math.sinh(max(-300.0, min(squeezed, 300.0)))
    elif (margin - (par := 2 * scoring.base_rate * math.sinh(lead * GOAL_RATE / 2))) * slope < 0:
        par = margin - 2 * slope / GOAL_RATE
    digits = _decimals(par, margin, 1 if abs(par) < 10 or margin % 1 else 0)
    size = round(abs(par), digits or None)
    return f"to {'win' if par > 0 else 'lose'} by {size:,}" if size else "an even game"


def _of_result(win: float, loss: float, drawn: bool) -> str:
    if abs(win - loss) < (1e-3 if drawn else 0.01):
        return "an even game"
    return f"to {'win' if win > loss else 'lose'} ({min(max(win, 0.01), 0.99):.0%} to win)"


def of_game(scoring: Scoring, played: Played, a: float, b: float) -> list[Account]:
    """For each side, what was expected and what happened, which together bear out the sign of its change."""
    lead, found = played.strengths[0] - played.strengths[1], []
    if scoring.measure in RESULT_MODELS:
        chances = outcome_of(scoring).forecast(lead, sum(played.variances))
    for sign, slope, own, other in zip((1, -1), played.slopes, (a, b), (b, a), strict=True):
        if scoring.measure == "foosrank":
            hope, remark = _of_race(scoring, sign * lead, slope, own, other)
        elif scoring.measure in RESULT_MODELS:
            hope, remark = _of_result(chances[1 - sign], chances[1 + sign], a == b), ""
        else:
            hope, remark = _of_margin(scoring, sign * lead, slope, own - other), ""
        result = _result(own, other)
        score = "" if scoring.model in RESULT_MODELS else f"{own:.10g}:{other:.10g}"
        found.append(Account(result, f"expected {hope}, {_VERBS[result]} {score}{remark}".strip(), score))
    return found


def of_forfeit(a: float, b: float) -> list[Account]:
    return [
        Account(result, f"{_FORFEITS[result]}, which moves no rating")
        for result in (_result(a, b), _result(b, a))
    ]


def of_event(played: Played, given: list[float]) -> list[Account]:
    """A win is first place, and a draw a share of it."""
    places, field, found = np.array(given), len(given), []
    ahead, through = (np.searchsorted(np.sort(places), places, side) for side in ("left", "right"))
    facts = par_places(np.array(played.strengths), places), ahead + 1, through - ahead, np.isfinite(places)
    for par, place, sharing, finished, slope in zip(*facts, played.slopes, strict=True):
        # `par` leaves doubt out; the change itself shows on which side of it the place fell.
        if sharing == 1:
            par = max(par, place) if slope >= 0 else max(min(par, place - 1), 1)
        hope = f"to win in a field of {field}" if par == 1 else f"the top {par} of {field}"
        happened = (
            f"{'finished' if sharing == 1 else 'tied for'} {ordinal(place)}" if finished else "did not finish"
        )
        reason = f"expected {hope}, {happened}"
        if sharing == field:
            reason = "nobody finished ahead of anyone, so nothing was learned"
        result = "L" if place > 1 or not finished else "W" if sharing == 1 else "D"
        standing = Account(result, reason, f"{ordinal(place)} of {field}", place)
        found.append(standing if finished else Account(result, reason, happened))
    return found
