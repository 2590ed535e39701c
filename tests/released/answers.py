"""Questions put through the public interface, and the record of the released answers.

An answer is a dict of columns. Where the released code simulates noise, a column is recorded as its mean
and sd over reseedings of that noise; every other column is recorded as it is.
"""

import warnings
from functools import cache, partial
from unittest import mock

import numpy as np
import pandas as pd

import foosrank_pp as fr
from tests.released.density import chains_of, log_densities
from tests.released.fits import FORMATS, MODELS, RULES, path_of

RESEEDINGS = 40
DAY = np.timedelta64(1, "D")
SUMMARY = ["rating", "sd", "relative", "relative_sd", "low", "high"]


@cache
def saved(name):
    return fr.load(path_of(name))


def columns_of(frame):
    dates = frame.select_dtypes("datetime").columns
    frame = frame.assign(**{name: frame[name].dt.strftime("%Y-%m-%d").fillna("") for name in dates})
    return {str(name): column.tolist() for name, column in frame.items()}


def board(result, columns=None, **options):
    """By name, so that each figure is compared with the same player's."""
    table = result.leaderboard(**options).sort_values("player")
    return columns_of(table if columns is None else table[["player", *columns, "games", "last_played"]])


def forecast(result, *sides, **options):
    found = result.predict(*sides, **options)
    answer = {"p_results": [found.p_a, found.p_draw, found.p_b]}
    if len(found.scores):
        chances = found.scores.set_index(["a", "b"])["p"]
        scores = [(1, 1), (3, 1), (3, 2), (5, 3), (4, 6), (7, 6), (10, 6)]
        answer |= {"p_scores": [chances.get(score, 0.0) for score in scores], "handicap": [found.handicap]}
    return answer


def places(result, entrants, **options):
    return {"p_places": result.predict_places(entrants, **options).to_numpy().ravel().tolist()}


def better(result, pairs, **options):
    return {"p_better": [result.chance_better(*pair, **options) for pair in pairs]}


def log_likelihood(fit):
    # The releases that recorded these answers had a method for it.
    if hasattr(fit, "log_likelihood"):
        values = fit.log_likelihood().to_numpy()
    else:
        from tests import pointwise

        values = pointwise.log_likelihood(fit).to_numpy()
    return {
        "shape": list(values.shape),
        "log_p_last_draw": values[-1, -1].tolist(),
        "log_p_by_game": values.mean(axis=(0, 1)).tolist(),
        "log_p_by_draw": values.mean(axis=2).ravel()[:12].tolist(),
    }


def questions_for(fit):
    """Each question by name, to be asked by calling it."""
    a, b, c, d, *_ = players = fit.games.players
    asked = {
        "games": lambda: columns_of(fit.games.to_frame().astype(str).fillna("")),
        "board": partial(board, fit),
        "history": lambda: columns_of(fit.history()),
        "parameters": lambda: columns_of(fit.parameters().sort_index().reset_index()),
        "log likelihood": partial(log_likelihood, fit),
        "better matrix": lambda: {"p_better": fit.better_matrix(players).to_numpy().ravel().tolist()},
    }
    dates = {"last": None}
    if fit.games.times is not None:
        days = fit.games.times.astype("datetime64[D]")
        # A fifth of the way in, one player has yet to join; the other two fall on and between playing days.
        dates |= {"early": days[len(days) // 5], "earlier": days[len(days) * 2 // 3] - 9 * DAY}
        dates |= {"later": days[-1] + 75 * DAY}
    matches = {
        "singles": (a, players[-1], {}),
        "doubles": ([a, d], [b, "Emre" if "Emre" in players else c], {}),
        "uneven": ([c], [a, b], {}),
        "newcomer": (b, "Someone New", {"newcomers": True}),
    }
    if "side" in fit.parameters().index:
        matches["home"] = (c, a, {"home": True})
    if fit.model in ("foosrank", "goals"):
        matches["in progress"] = (a, b, {"score": (1, 2), "remaining": 0.4 if fit.model == "goals" else None})
    if fit.model == "foosrank":
        matches["to three"] = (a, b, {"target": 3})
    for when, day in dates.items():
        date = day and str(day)
        if date:
            asked[f"board, {when}"] = partial(board, fit, [*SUMMARY, "idle"], as_of=date)
        asked[f"better, {when}"] = partial(better, fit, [(a, b), (c, d), ([a, d], [b, c])], date=date)
        for match, (first, second, options) in matches.items():
            if when != "early" or match == "singles":
                asked[f"{match}, {when}"] = partial(forecast, fit, first, second, date=date, **options)
        if fit.model == "placings":
            entrants = [a, [b, c], d, "Someone New"]
            asked[f"places, {when}"] = partial(places, fit, entrants, date=date, newcomers=True)
    return asked


def chess_questions():
    fit = fr.load(FORMATS / "chess_fit_v1.nc")
    return {"groups": lambda: columns_of(fit.groups()), "games": lambda: columns_of(fit.games())}


# Every setting is fixed: a learned one depends on where an optimiser stops, which is no promise.
FIXED = {"prior_sd": 300, "drift": 7}
RATINGS = {
    "foosrank": ("foosrank", "foosrank", FIXED | RULES),
    "foosrank-fft": ("foosrank", "foosrank-fft", FIXED | RULES),
    "joint, races": ("mcmc", "joint", FIXED | {"period": "week"}),
    "joint, results": ("thurstone", "joint", FIXED | {"model": "davidson", "draw_probability": 0.2}),
    "joint, placings": ("placings", "joint", FIXED),
    "joint, finishers": ("placings", "joint", FIXED | {"non_finishers": "omit", "period": "month"}),
    "elo": ("glicko", "elo", {}),
    "elo, decaying": ("undated", "elo", {"k_factor": 60, "decay": 0.5, "clock": "player"}),
    "glicko": ("glicko", "glicko", FIXED | {"period": "month"}),
    "glicko, by game": ("thurstone", "glicko", {"game_by_game": True}),
    "glicko2": ("thurstone", "glicko2", {"period": "week", "tau": 0.8}),
    "thurstone": ("glicko", "thurstone", FIXED | {"draw_probability": 0.2}),
    "trueskill": ("glicko", "trueskill", {"beta": 200, "tau": 5}),
    "poker-elo": ("placings", "poker-elo", {}),
    "poker-elo, average": ("placings", "poker-elo", {"poker_rule": "average", "k_factor": 50}),
}
"""The file whose log is rated, the method and its settings."""


def rating_questions(case):
    name, method, settings = RATINGS[case]
    ratings = fr.rate(saved(name).games, method, **settings)
    a, b, c, d, *_ = ratings.games.players
    later = None if name == "undated" else str(ratings.games.times[-1].astype("datetime64[D]") + 75 * DAY)
    return {
        "board": partial(board, ratings, [*SUMMARY, "rank", "p_best"]),
        "history": lambda: columns_of(ratings.history(a, d)),
        "parameters": lambda: {name: [value] for name, value in ratings.parameters.items()},
        "singles": partial(forecast, ratings, a, b),
        "doubles, later": partial(forecast, ratings, [a, d], [b, c], date=later),
        "newcomer": partial(forecast, ratings, a, "Someone New", newcomers=True),
        "better": partial(better, ratings, [(a, b), (c, d)]),
    }


POINT = {
    "spread": 240.0, "drift": 6.5, "form": 45.0, "growth": 25.0, "plateau": 15.0, "rust": 20.0, "side": 70.0,
    "short_handed": 110.0, "base_rate": 1.7, "scoring_trend": -0.3, "draw_weight": 0.6, "draw_margin": 80.0,
}  # fmt: skip


def built(name):
    if name in ("mcmc", "laplace"):
        return fr.Model(**MODELS[name]).build(saved(name).games)
    with warnings.catch_warnings(action="ignore"):  # That a Laplace fit holds few whole draws.
        return saved(name).build()


def log_density(name):
    model = built(name)
    chains = chains_of(model)
    skill, form = np.zeros((2, sum(map(len, chains))))
    for player, chain in enumerate(chains):
        step = np.arange(len(chain))
        form[chain] = 30 * np.cos(2 * player + 3 * step)
        skill[chain] = 1700 - 90 * player + 40 * np.sin(player + step)
    found = log_densities(model)(POINT | {"skill": skill, "short_term": form})
    return {"total": [sum(found.values())], "outcome": [found["outcome"]]}


def rounded(values, digits=12):
    return [float(f"{v:.{digits}g}") if isinstance(v, float) else v for v in values]


def recorded(ask):
    generator = np.random.default_rng

    def reseeded(seed):
        with mock.patch("numpy.random.default_rng", side_effect=lambda *_: generator(seed)):
            return ask()

    answers = [reseeded(seed) for seed in range(3)]
    if answers[0] != answers[1] or answers[0] != answers[2]:
        answers += [reseeded(seed) for seed in range(3, RESEEDINGS)]
    columns = {}
    for name, first in answers[0].items():
        runs = pd.DataFrame([answer[name] for answer in answers])
        if (runs.nunique() == 1).all() or runs.std().max() < 1e-9:
            columns[name] = rounded(first, 12 if name in ("total", "outcome") else 8)
        else:
            columns[name] = {"mean": rounded(runs.mean().tolist(), 6), "sd": rounded(runs.std().tolist(), 2)}
    return columns


def record():
    sections = {f"fit {name}": questions_for(saved(name)) for name in MODELS}
    sections |= {f"rate {case}": rating_questions(case) for case in RATINGS}
    sections |= {"chess": chess_questions(), "log density": {n: partial(log_density, n) for n in MODELS}}
    return {
        section: {question: recorded(ask) for question, ask in asked.items()}
        for section, asked in sections.items()
    }
