"""Does the model play the way the league does? These checks are advice: no model is exactly right."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.wording import is_votes
from foosrank_pp.inference.online.passes import Filter
from foosrank_pp.model.design import Design
from foosrank_pp.model.simulation import replay
from foosrank_pp.results.checks.circles import strongest_circle
from foosrank_pp.results.checks.reliability import forecast_bands
from foosrank_pp.results.checks.verdict import Check, at_least
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.leaderboard import TAILS
from foosrank_pp.support.arrays import Floats, row_of_item, take_rows
from foosrank_pp.support.errors import counted

SURPRISING = 0.01
"""A check speaks up below this two-sided p-value."""

_REPLICATES = 400
_MOST_GAMES_REPLAYED, _MOST_SCORES = 4_000_000, 5000
# Replays take votes one by one, and would cost far more than a fit of their counts.
_MOST_VOTES_REPLAYED = 100_000


@dataclass(frozen=True, eq=False)
class Predictive:
    counts: pd.DataFrame
    """By event (shut-outs, draws, upsets): observed, expected, low, high and p."""
    losers: pd.DataFrame
    """By the loser's score: observed, expected, low and high. Empty unless the model has scores."""
    bands: pd.DataFrame
    """Day-ahead forecasts by band; see `forecast_bands`. Empty for placings."""
    forecasts: pd.DataFrame
    """Every game, with its day-ahead p_a, p_draw, p_b and p_result. Empty for placings."""
    checks: list[Check]


def _losers_scores(games: Log) -> Floats:
    assert isinstance(games, Games)
    return np.minimum(games.score_a, games.score_b)


def _events(fit: Fit, log: Log, strength: Floats) -> dict[str, Any]:
    """How often each kind of event that is checked occurs in the log, or in a replay of it."""
    if isinstance(log, Placings):
        starts = log.event_starts[:-1]
        favourites = np.lexsort((-strength, row_of_item(log.event_starts)))[starts]
        return {"upsets": np.sum(log.places[favourites] > np.minimum.reduceat(log.places, starts))}
    assert isinstance(log, Games)
    events = {"upsets": np.sum(log.result * strength < 0)}
    if fit.specification.outcome.observes == "score":
        events["shut-outs"] = np.sum((_losers_scores(log) == 0) & (log.result != 0))
    if fit.specification.outcome.has_total or (fit.design.games.result == 0).any():
        events["draws"] = np.sum(log.result == 0)
    return events


def _summary(observed: Any, replayed: Floats) -> dict[str, Floats]:
    low, high = np.quantile(replayed, TAILS, axis=0)
    return {"observed": observed, "expected": replayed.mean(axis=0), "low": low, "high": high}


def _advice(name: str, p: float, good: str, bad: str) -> Check:
    return at_least(name, float(p), SURPRISING, good, bad, advice=True)


def _count_check(event: str, row: "pd.Series[float]") -> Check:
    expected = " to ".join(dict.fromkeys(f"{row[end]:,.0f}" for end in ("low", "high")))
    seen = f"{counted(round(row['observed']), event.removesuffix('s'))}, where the model expects {expected}"
    lean = "under" if row["observed"] > row["expected"] else "over"
    bad = f"The log has {seen}: its forecasts {lean}state them."
    return _advice(event.replace("-", "_"), row["p"], f"The log has {seen}.", bad)


def _losers(scores: Floats, replays: list[Floats]) -> tuple[pd.DataFrame, Check]:
    top = int(np.quantile(scores, 0.999)) + 1
    observed, *rest = (
        np.bincount(np.minimum(s, top).astype(int), minlength=top + 1) for s in (scores, *replays)
    )
    table = pd.DataFrame({"score": np.arange(top + 1)} | _summary(observed, np.array(rest)))
    expected = table["expected"].to_numpy()
    distances = ((np.sqrt([observed, *rest]) - np.sqrt(expected)) ** 2).sum(axis=1)
    odd = table.iloc[int(np.argmax(np.abs(np.sqrt(observed) - np.sqrt(expected))))]
    bad = (
        f"Losers scored {odd['score']:.0f} in {odd['observed']:,.0f} games, where the model expects "
        f"{odd['expected']:,.0f}. Trust its chances of winning more than its chances of exact scores."
    )
    good = "Losers' scores are spread as the model expects."
    check = _advice("losers_scores", np.mean(distances >= distances[0]), good, bad)
    return table[(table["observed"] > 0) | (table["expected"] > 0)], check


def _day_ahead(fit: Fit, games: Games) -> tuple[pd.DataFrame, pd.DataFrame, list[Check]]:
    means = {name: float(fit.draws(name).mean()) for name in fit.specification.learned}
    chances = Filter.of(games, fit.specification).forecasts(fit.specification.fixed | means)
    columns = dict(zip(("p_a", "p_draw", "p_b"), chances, strict=True))
    forecasts = games.to_frame().assign(**columns, p_result=chances[1 - games.result, np.arange(len(games))])
    bands = forecast_bands(chances, games.result)
    # Below a few expected upsets, a band's error is far from normal.
    judged = bands[(bands["se"] * bands["games"]) ** 2 >= 3]
    # On a log's only day, nothing is known of anyone.
    if judged.empty or games.days[0] == games.days[-1]:
        return forecasts, bands, []
    errors = (judged["observed"] - judged["forecast"]) / judged["se"]
    odd = judged.iloc[int(errors.abs().argmax())]
    bad = f"Favourites given {odd['forecast']:.0%} won {odd['observed']:.0%} of {odd['games']:,} games."
    good = "Favourites win about as often as forecast the day before."
    return forecasts, bands, [_advice("forecast_bands", chdtrc(len(errors), (errors**2).sum()), good, bad)]


def _circles(fit: Fit) -> list[Check]:
    if not fit.specification.has_its_code or (circle := strongest_circle(fit)) is None:
        return []
    bad = (
        f"Results run in a circle: {' beats '.join(circle.players + circle.players[:1])}, with "
        f"{', '.join(f'{share:.0%}' for share in circle.shares)} of the score. No one ranking describes "
        "these players, so go by their results against each other."
    )
    return [_advice("circles", circle.p, "One ranking is enough: no circle of wins is beyond chance.", bad)]


def predictive(fit: Fit) -> Predictive:
    """Replay the league's fixtures under posterior draws, and set the replays beside the log."""
    specification, rng = fit.specification, np.random.default_rng(fit.seed)
    most = _MOST_VOTES_REPLAYED if is_votes(fit.games) else _MOST_GAMES_REPLAYED
    if fit.games.total_games > most or not specification.has_its_code:
        nothing = pd.DataFrame()
        return Predictive(nothing, nothing, nothing, nothing, _circles(fit))
    entries = np.repeat(np.arange(len(fit.games)), 1 if fit.games.counts is None else fit.games.counts)
    log = replace(fit.games.select(entries), counts=None)
    rows = entries if isinstance(log, Games) else take_rows(fit.games.game_starts, entries)[0]
    design, has_scores = Design(log, specification), specification.outcome.observes == "score"
    scored = has_scores and isinstance(log, Games) and _losers_scores(log).max() < _MOST_SCORES
    observed, replayed, losers_replayed = [], [], []
    for draw in fit.replayed(int(np.clip(_MOST_GAMES_REPLAYED // len(log), 40, _REPLICATES))):
        strength = draw.difference[rows]
        other = replay(design, strength, None if draw.total is None else draw.total[rows], draw.values, rng)
        observed.append(_events(fit, log, strength))
        replayed.append(_events(fit, other, strength))
        losers_replayed += [_losers_scores(other).astype(np.float32)] if scored else []
    seen, again = pd.DataFrame(observed).to_numpy(), pd.DataFrame(replayed).to_numpy()
    p = np.minimum(2 * np.minimum((again >= seen).mean(axis=0), (again <= seen).mean(axis=0)), 1)
    counts = pd.DataFrame(
        _summary(seen.mean(axis=0), again) | {"p": p}, pd.Index(list(observed[0]), name="event")
    )
    checks = [_count_check(str(event), row) for event, row in counts.iterrows()]
    losers = forecasts = bands = pd.DataFrame()
    if scored:
        losers, check = _losers(_losers_scores(log), losers_replayed)
        checks.append(check)
    if isinstance(log, Games) and not specification.own_terms:
        forecasts, bands, reliability = _day_ahead(fit, log)
        checks += reliability
    return Predictive(counts, losers, bands, forecasts, checks + _circles(fit))
