"""Why a rating moved, in the players' words."""

import datetime

from foosrank_pp.games.wording import day_text
from foosrank_pp.league.live import Played
from foosrank_pp.league.outcomes import GOAL_RATE, outcome_of, par_margin, par_share
from foosrank_pp.league.scoring import RESULT_MODELS, USUAL_TARGET, Scoring
from foosrank_pp.league.settings import Season

RECENT_GAMES = 10
"""What `change` covers in a log without dates."""

_VERBS = {1: "won", 0: "drew", -1: "lost"}


def ordinal(place: int) -> str:
    return f"{place}{'th' if 10 < place % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def change_span(since: datetime.date | None) -> str:
    return f"since {day_text(since)}" if since else f"over the league's last {RECENT_GAMES} games"


def score_text(scoring: Scoring, own: float, other: float) -> str:
    return "" if scoring.model in RESULT_MODELS else f"{own:.10g}:{other:.10g}"


def _decimals(par: float, actual: float, fewest: int = 0) -> int:
    """Enough of them for two figures to read differently."""
    return next((n for n in range(fewest, 3) if round(par, n) != round(actual, n)), fewest)


def _of_race(scoring: Scoring, lead: float, slope: float, own: float, other: float) -> tuple[str, str]:
    # A game's own winning score is its target, unless extra points were played.
    high, share = max(own, other), par_share(lead)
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
    par = par_margin(scoring, lead)
    if scoring.measure == "goals" and (margin - par) * slope < 0:
        par = margin - 2 * slope / GOAL_RATE
    digits = _decimals(par, margin, 1 if abs(par) < 10 or margin % 1 else 0)
    size = round(abs(par), digits or None)
    return f"to {'win' if par > 0 else 'lose'} by {size:,}" if size else "an even game"


def _of_result(win: float, loss: float, drawn: bool) -> str:
    if abs(win - loss) < (1e-3 if drawn else 0.01):
        return "an even game"
    return f"to {'win' if win > loss else 'lose'} ({min(max(win, 0.01), 0.99):.0%} to win)"


def game_reasons(scoring: Scoring, played: Played, a: float, b: float) -> list[str]:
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
        happened = f"{_VERBS[(own > other) - (own < other)]} {score_text(scoring, own, other)}".strip()
        found.append(f"expected {hope}, {happened}{remark}")
    return found


def forfeit_reason(result: str) -> str:
    happened = {"W": "won by forfeit", "L": "lost by forfeit", "D": "both sides forfeited"}[result]
    return f"{happened}, which moves no rating"


def event_reason(par: int, place: int, sharing: int, field: int, finished: bool, change: float) -> str:
    if sharing == field:
        return "nobody finished ahead of anyone, so nothing was learned"
    # `par` leaves doubt out; the change itself shows on which side of it the place fell.
    if sharing == 1:
        par = max(par, place) if change >= 0 else max(min(par, place - 1), 1)
    hope = f"expected to win in a field of {field}" if par == 1 else f"expected the top {par} of {field}"
    if not finished:
        return f"{hope}, did not finish"
    return f"{hope}, {'finished' if sharing == 1 else 'tied for'} {ordinal(place)}"


def pull_reason(season: Season, scoring: Scoring) -> str:
    return f"new season ({season.name}): moved {season.pull:.0%} of the way to {scoring.newcomer_rating:.0f}"
