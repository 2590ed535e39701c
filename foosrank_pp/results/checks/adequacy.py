"""Does the posterior fit the games? Every fit is held to this, however well it was computed.

No model is exactly right, and a large log shows it. So a gap fails only if it is both far beyond chance and
large enough to mislead.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.inference.plackett_luce import Q
from foosrank_pp.inference.work import arranged
from foosrank_pp.results.checks.priors import within_priors
from foosrank_pp.results.checks.reliability import EDGES
from foosrank_pp.results.checks.verdict import Check, at_most
from foosrank_pp.results.fit import Fit
from foosrank_pp.support.arrays import Floats, Integers, row_of_item

_ERRORS, _REGULAR = 5.0, 30
_GAMES_REPLAYED, _FEWEST_DRAWS, _MOST_DRAWS = 400_000, 8, 100
_HELD_AWAY = "A starting rating, a prior or the model holds that rating away from the games."
_UNSUITED = "The model does not suit these games; `compare` tries others."
# The smallest gap that fails, what is said if none does, and the remedy.
_CHECKS = {
    "total_scores": (0.08, "Every regular scored about what the fit expects.", _HELD_AWAY),
    "share_of_draws": (0.05, "About as many games were drawn as the fit expects.", _UNSUITED),
    "favourites": (0.1, "Favourites won about as often as the fit expects.", _UNSUITED),
}


def contests(fit: Fit) -> tuple[Log, Integers, Floats, Floats, Floats]:
    """Two-sided games, or in each event pairs of entrants picked without regard to their places.

    Gives the log, each contest's two sides, its power, its result, and by draw its win, draw and loss
    chances.
    """
    specification = fit.specification
    if specification.is_static and not specification.own_terms:
        fit = replace(fit, games=arranged(fit.games, specification))
    log, count = fit.games, np.clip(_GAMES_REPLAYED // len(fit.games.members), _FEWEST_DRAWS, _MOST_DRAWS)
    power, draws = log.repeats if fit.design.power is None else fit.design.power, fit.replayed(count)
    if isinstance(log, Games):
        ending = specification.outcome.ending(log)
        chances = [draw.chances(specification.outcome, ending) for draw in draws]
        # A race cannot end level, so a game that did was cut short.
        power = power * ((log.result != 0) | (specification.rules is None))
        return log, np.arange(2 * len(log)).reshape(-1, 2), power, log.result * 1.0, np.array(chances)
    assert isinstance(log, Placings)
    event = row_of_item(log.event_starts)
    order = np.lexsort((np.random.default_rng(0).random(len(event)), event))
    pairs = order[: len(order) // 2 * 2].reshape(-1, 2)
    one, other = pairs.T
    pairs = pairs[(event[one] == event[other]) & (log.places[one] != log.places[other])]
    one, other = pairs.T
    wins = np.array([expit(Q * (draw.difference[one] - draw.difference[other])) for draw in draws])
    result = np.sign(log.places[other] - log.places[one]) * 1.0
    return log, pairs, power[event[one]], result, np.stack([wins, 0 * wins, 1 - wins], axis=1)


def _worst(name: str, sums: Floats, labels: Sequence[str]) -> list[Check]:
    """`sums` has rows of each group's games, observed total, expected total and the variance of their gap."""
    (games, observed, expected, variance), (tolerance, good, remedy) = sums, _CHECKS[name]
    if not (judged := games >= _REGULAR).any():
        return []
    games = np.maximum(games, 1e-9)
    gaps = judged * np.abs(observed - expected) / games
    limits = np.maximum(_ERRORS * np.sqrt(variance) / games, tolerance)
    at = int(np.argmax(gaps / limits))
    seen, due = observed[at] / games[at], expected[at] / games[at]
    bad = f"{labels[at]} {seen:.0%}, where the fit expects {due:.0%}. {remedy}"
    return [at_most(name, float(gaps[at]), float(limits[at]), good, bad)]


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

    bands = np.zeros((4, len(EDGES) + 1))
    for drawn_win, _, drawn_loss in chances:
        chance, favourite = np.maximum(drawn_win, drawn_loss), np.sign(drawn_win - drawn_loss)
        band, sums = np.searchsorted(EDGES, chance), rows(result == favourite, chance, chance * (1 - chance))
        bands += [np.bincount(band, row * (favourite != 0), bands.shape[1]) / len(chances) for row in sums]

    drawn = rows(result == 0, draw, draw * (1 - draw)).sum(axis=1, keepdims=True)
    return [
        *_worst("total_scores", by_player, [f"{player} scored" for player in log.players]),
        *_worst("share_of_draws", drawn, ["The share of games drawn is"]),
        *_worst("favourites", bands, ["One band of favourites won"] * bands.shape[1]),
        *priors,
    ]
