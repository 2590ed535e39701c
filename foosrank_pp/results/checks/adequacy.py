"""Does the posterior fit the games? Every fit is held to this, however well it was computed.

No model is exactly right, and a large log shows it. So a gap fails only if it is both far beyond chance and
large enough to mislead.
"""

from dataclasses import replace

import numpy as np

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.inference.plackett_luce import Q
from foosrank_pp.inference.work import arranged
from foosrank_pp.model.design import Design
from foosrank_pp.results.checks.priors import within_priors
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import Floats, Integers, row_of_item

_ERRORS, _REGULAR = 5.0, 30
_GAMES_REPLAYED, _FEWEST_DRAWS, _MOST_DRAWS = 400_000, 8, 100
_BANDS = (0.6, 0.7, 0.8, 0.9)


def contests(fit: Fit) -> tuple[Log, Integers, Floats, Floats, Floats]:
    """Two-sided games, or in each event pairs of entrants picked without regard to their places.

    Gives the log, each contest's two sides, its power, its result, and by draw its win, draw and loss
    chances.
    """
    specification, static = fit.specification, fit.specification.is_static and not fit.specification.own_terms
    log = arranged(fit.games, specification) if static else fit.games
    design, count = (
        Design(log, specification),
        np.clip(_GAMES_REPLAYED // len(log.members), _FEWEST_DRAWS, _MOST_DRAWS),
    )
    power, draws = (
        log.repeats if design.power is None else design.power,
        replace(fit, games=log).replayed(count),
    )
    if isinstance(log, Games):
        outcome, ending = specification.outcome, specification.outcome.ending(log)
        chances = [
            outcome.results(d.difference, d.values | {"total": 0.0 if d.total is None else d.total}, ending)
            for d in draws
        ]
        # A race cannot end level, so a game that did was cut short.
        power = power * ((log.result != 0) | (specification.rules is None))
        return log, np.arange(2 * len(log)).reshape(-1, 2), power, log.result * 1.0, np.array(chances)
    assert isinstance(log, Placings)
    event = row_of_item(log.event_starts)
    order = np.lexsort((np.random.default_rng(0).random(len(event)), event))
    pairs = order[: len(order) // 2 * 2].reshape(-1, 2)
    pairs = pairs[
        (event[pairs[:, 0]] == event[pairs[:, 1]]) & (log.places[pairs[:, 0]] != log.places[pairs[:, 1]])
    ]
    wins = np.array(
        [1 / (1 + np.exp(np.clip(Q * np.diff(d.difference[pairs])[:, 0], -50, 50))) for d in draws]
    )
    result = np.where(log.places[pairs[:, 0]] < log.places[pairs[:, 1]], 1.0, -1.0)
    return log, pairs, power[event[pairs[:, 0]]], result, np.stack([wins, 0 * wins, 1 - wins], axis=1)


def _worst(
    name: str, sums: Floats, labels: list[str], tolerance: float, good: str, remedy: str
) -> list[Check]:
    """`sums` has rows of each group's games, observed total, expected total and the variance of their gap."""
    games, observed, expected, variance = sums
    if not (judged := games >= _REGULAR).any():
        return []
    games = np.maximum(games, 1e-9)
    gaps, limits = (
        judged * np.abs(observed - expected) / games,
        np.maximum(_ERRORS * np.sqrt(variance) / games, tolerance),
    )
    at = int(np.argmax(gaps / limits))
    ok = bool(gaps[at] <= limits[at])
    seen, due = observed[at] / games[at], expected[at] / games[at]
    bad = f"{labels[at]} {seen:.0%}, where the fit expects {due:.0%}. {remedy}"
    return [Check(name, ok, float(gaps[at]), float(limits[at]), good if ok else bad)]


def adequacy(fit: Fit) -> list[Check]:
    priors = within_priors(fit.specification, {name: fit.draws(name) for name in fit.specification.learned})
    if not fit.specification.has_its_code:
        return priors
    log, sides, power, result, chances = contests(fit)
    if len(result) == 0:
        return priors
    # A weight is no evidence that a result was repeated, as a count is.
    repeats = 1 if log.counts is None else log.counts[row_of_item(log.game_starts)[sides[:, 0]]]
    win, draw, _ = chances.mean(axis=0)

    def rows(observed: Floats, expected: Floats, variance: Floats) -> Floats:
        return np.array([power, power * observed, power * expected, power**2 / repeats * variance])

    score, noise = win + draw / 2, np.maximum(win + draw / 4 - (win + draw / 2) ** 2, 0)
    by_side = np.zeros((4, len(log.side_sizes)))
    by_side[:, sides[:, 0]] = rows((1 + result) / 2, score, noise)
    by_side[:, sides[:, 1]] = rows((1 - result) / 2, 1 - score, noise)
    by_player = np.array([np.bincount(log.members, row[log.side_of_member]) for row in by_side])

    bands = np.zeros((4, len(_BANDS) + 1))
    for drawn_win, _, drawn_loss in chances:
        chance, favourite = np.maximum(drawn_win, drawn_loss), np.sign(drawn_win - drawn_loss)
        band, sums = np.searchsorted(_BANDS, chance), rows(result == favourite, chance, chance * (1 - chance))
        bands += [np.bincount(band, row * (favourite != 0), bands.shape[1]) / len(chances) for row in sums]

    another = "The model does not suit these games; `compare` tries others."
    return [
        *_worst(
            "total_scores",
            by_player,
            [f"{player} scored" for player in log.players],
            0.08,
            "Every regular scored about what the fit expects.",
            "A starting rating, a prior or the model holds that rating away from the games.",
        ),
        *_worst(
            "share_of_draws",
            rows(result == 0, draw, draw * (1 - draw)).sum(axis=1, keepdims=True),
            ["The share of games drawn is"],
            0.05,
            "About as many games were drawn as the fit expects.",
            another,
        ),
        *_worst(
            "favourites",
            bands,
            ["One band of favourites won"] * bands.shape[1],
            0.1,
            "Favourites won about as often as the fit expects.",
            another,
        ),
        *priors,
    ]
