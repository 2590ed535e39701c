"""Simulated leagues with known skills. Nothing here uses the package, and much of it breaks its assumptions.

Skills may be uniform or long-tailed, schedules may follow skill, draws have another shape than the model's,
and drifting skills move in jumps.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

LOGIT = np.log(10) / 400


@dataclass(frozen=True)
class Regime:
    players: int = 16
    games: int = 400
    spread: float = 200
    skills: str = "normal"
    schedule: str = "random"
    outcome: str = "results"
    team: int = 1
    draws: float = 0.0
    """The share of games drawn between equals."""
    count: int = 1
    """Games in each row."""
    slot: float = 0.0
    winner_first: float = 0.5
    weights: tuple = ()
    column: float = 0.0
    """The sd of a column, one sd of which is worth 60 points."""
    days: int = 0
    drift: float = 0.0
    truths: tuple = ("spread",)
    """The settings whose true value this regime defines."""
    options: dict = field(default_factory=dict)


REGIMES = {
    "small": Regime(players=6, games=30),
    "ordinary": Regime(),
    "large": Regime(players=200, games=6000, skills="uniform"),
    "near equals": Regime(spread=40, games=3000),
    "far apart": Regime(spread=500),
    "long tails": Regime(players=60, games=1500, skills="long tails"),
    "two games each": Regime(players=600, games=600, schedule="ring"),
    "three games each, dated": Regime(players=600, games=900, days=60),
    "knockouts": Regime(players=128, games=381, schedule="knockouts"),
    "one dominant pair": Regime(games=2000, schedule="dominant pair"),
    "divisions": Regime(players=30, games=1500, skills="divisions", schedule="divisions", truths=()),
    "chain": Regime(players=40, games=39, count=300, skills="rising", schedule="chain", truths=()),
    "ring of counts": Regime(players=30, games=30, count=100, schedule="ring", spread=100),
    "large counts": Regime(games=120, count=20_000),
    "some draws": Regime(draws=0.25),
    "mostly draws": Regime(draws=0.8, spread=50, games=1500),
    "first slot": Regime(games=1500, slot=150, schedule="hosts", truths=("spread", "side")),
    "winner often first": Regime(games=800, winner_first=0.75),
    "winner often first, races": Regime(outcome="race", winner_first=0.75),
    "weights": Regime(weights=(0.6, 1.0, 1.3), options={"weight": "weight"}),
    "doubles": Regime(team=2, outcome="race"),
    "fives": Regime(players=40, games=1000, team=5),
    "drift": Regime(games=1500, days=365, drift=6, truths=("spread", "drift")),
    "goals": Regime(outcome="goals", games=1500, slot=120, truths=("spread", "side")),
    "margins": Regime(outcome="margin"),
    "placings": Regime(outcome="placings", games=40),
    "tiny column": Regime(column=1e-4, truths=("spread", "size"), options={"effect": "size"}),
    "huge column": Regime(column=1e6, truths=("spread", "size"), options={"effect": "size"}),
}


def _skills(regime, rng):
    size = regime.players
    standard = {
        "normal": lambda: rng.normal(size=size),
        "uniform": lambda: rng.uniform(-1, 1, size) * np.sqrt(3),
        "long tails": lambda: rng.standard_t(5, size) * np.sqrt(0.6),
        "divisions": lambda: 1.5 * (np.arange(size) * 3 // size) + rng.normal(0, 0.5, size),
        "rising": lambda: rng.normal(0.15, 0.1, size).cumsum(),
    }
    return regime.spread * standard[regime.skills]()


def _line_ups(regime, skills, rng):
    size, games = regime.players, regime.games
    index, seats = np.arange(games), 6 if regime.outcome == "placings" else 2 * regime.team
    if regime.schedule in ("ring", "chain"):
        return np.column_stack([index + 1, index]) % size
    keenness = np.broadcast_to(rng.uniform(1, 3, size), (games, size))
    if regime.schedule == "divisions":
        own = np.arange(size) * 3 // size == rng.integers(3, size=(games, 1))
        keenness = np.where(own | (rng.random((games, 1)) < 0.03), keenness, 1e-9)
    chosen = np.argsort(rng.exponential(size=(games, size)) / keenness, axis=1)[:, :seats]
    if regime.schedule == "dominant pair":
        chosen[index % 10 > 0] = 0, 1
    if regime.schedule == "hosts":
        return np.where(rng.random((games, 1)) < 0.8, np.sort(chosen, axis=1), chosen)
    return rng.permuted(chosen, axis=1)


def _knockouts(regime, skills, rng):
    rows = []
    for _ in range(regime.games // (regime.players - 1)):
        left = rng.permutation(regime.players)
        while len(left) > 1:
            a, b = left[::2], left[1::2]
            won = rng.logistic(LOGIT * (skills[a] - skills[b])) > 0
            rows += zip(a, b, 1 * won, 1 - won, strict=True)
            left = np.where(won, a, b)
    table = np.array(rows)
    return table[:, :2], table[:, 2:]


def _scores(regime, lead, rng):
    if regime.outcome == "race":
        to_a = rng.random((len(lead), 19)) < expit(lead * np.log(2) / 455)[:, None]
        tallies = np.stack([to_a.cumsum(axis=1), (~to_a).cumsum(axis=1)], axis=2)
        return tallies[np.arange(len(lead)), (tallies.max(axis=2) == 10).argmax(axis=1)]
    if regime.outcome == "goals":
        return rng.poisson(1.4 * 2 ** (np.outer(lead, [1, -1]) / 910))
    if regime.outcome == "margin":
        margin = np.round(13 * rng.normal(lead / 299.6))
        return rng.poisson(17, (len(lead), 1)) + np.maximum(np.outer(margin, [1, -1]), 0)
    p = expit(LOGIT * lead)
    drawn = regime.draws * 2 * np.minimum(p, 1 - p) * (1.5 - np.minimum(p, 1 - p)) ** (regime.draws < 0.6)
    counts = rng.multinomial(regime.count, np.column_stack([p - drawn / 2, 1 - p - drawn / 2, drawn]))
    return counts if regime.count > 1 else counts[:, :2] + counts[:, 2:] / 2


def league(regime, seed):
    """The log as a frame, each player's skill on its last day, and the true settings."""
    rng = np.random.default_rng(seed)
    skills, names = _skills(regime, rng), np.array([f"P{number:03}" for number in range(regime.players)])
    truths = {"spread": skills.std(ddof=1), "side": regime.slot, "drift": regime.drift}
    truths["size"] = 60 / (regime.column or 1)
    days = np.sort(rng.integers(max(regime.days, 1), size=regime.games))
    jumps = rng.normal(size=(days[-1] + 1, regime.players)) * (
        rng.random((days[-1] + 1, regime.players)) < 0.1
    )
    history = skills + regime.drift * np.sqrt(10) * jumps.cumsum(axis=0)
    seated, columns = _line_ups(regime, skills, rng), {}
    playing = history[days[:, None], seated]
    if regime.outcome == "placings":
        places = np.argsort(np.argsort(-rng.gumbel(LOGIT * playing), axis=1), axis=1) + 1
        events = np.repeat(np.arange(regime.games), seated.shape[1])
        frame = pd.DataFrame({"event": events, "player": names[seated.ravel()], "place": places.ravel()})
    else:
        lead = playing[:, : regime.team].mean(axis=1) - playing[:, regime.team :].mean(axis=1) + regime.slot
        if regime.column:
            columns["size_a"], columns["size_b"] = regime.column * rng.normal(3, 1, (2, regime.games))
            lead += truths["size"] * (columns["size_a"] - columns["size_b"])
        scores = _scores(regime, lead, rng)
        if regime.schedule == "knockouts":
            seated, scores = _knockouts(regime, skills, rng)
        if regime.winner_first != 0.5:
            turned = (scores[:, 0] > scores[:, 1]) != (rng.random(regime.games) < regime.winner_first)
            seated[turned], scores[turned] = seated[turned, ::-1], scores[turned, ::-1]
        for side, members in zip("ab", np.hsplit(names[seated], 2), strict=True):
            columns[f"side_{side}"] = [" & ".join(team) for team in members]
        headers = ("wins_a", "wins_b", "draws") if regime.count > 1 else ("score_a", "score_b")
        frame = pd.DataFrame(columns | dict(zip(headers, scores.T, strict=True)))
    if regime.weights:
        frame["weight"] = rng.choice(regime.weights, len(frame))
    if regime.days:
        frame["date"] = (20_000 + days).astype("datetime64[D]")
    return frame, pd.Series(history[-1], names), {name: truths[name] for name in regime.truths}
