"""What the page of a rating fit says."""

from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.scale import INTERVAL, LOGITS_PER_POINT
from foosrank_pp.report.drawing import COLOURS
from foosrank_pp.report.highlights import careers, leaders, upsets
from foosrank_pp.report.odds import odds_data
from foosrank_pp.report.page_data import Cast, games_data, numbers, paths_data
from foosrank_pp.report.rating_plots import HISTORY_PLAYERS, MATRIX_PLAYERS, paths_chart
from foosrank_pp.report.terms import shown_terms, terms_data
from foosrank_pp.report.topics import Picture, rating_topics
from foosrank_pp.results.checks.predictive import predictive
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.leaderboard import FEW_EVENTS, FEW_GAMES, IDLE_DAYS

type Standing = list[list[float]]
"""For each player shown: their row and rank, and from a fit their range of ranks and chance of first."""

_FIRST_ROWS = 25
_UPSETS = 10
_IDLE_LINES = (
    "With hindsight a line can rise or fall while a player is away, because it runs towards how well they "
    "played on their return. After their last game it follows what is usual for players in this league."
)


def rating_page(fit: Fit) -> dict[str, Any]:
    """The variables of the template `ratings.html`."""
    board = fit.leaderboard()
    cast = Cast(fit.games, board["player"].tolist(), {})

    def standing(hide_idle: bool, hide_few: bool) -> Standing:
        shown = fit.leaderboard(hide_idle=hide_idle, min_games=hide_few * _few(fit.games))
        columns = shown[["player", "rank", "rank_low", "rank_high", "p_best"]].itertuples(index=False)
        return [[cast.row_of[name], *ranks, round(best, 3)] for name, *ranks, best in columns]

    content = shared_content(fit, board, cast, standing)
    if content["moving"]:
        history = careers(fit, leaders(board, HISTORY_PLAYERS))
        content["still_history"] = Picture.of(paths_chart(history), "The leaders' skill over time.")
    return content


def shared_content(
    fit: Fit, board: pd.DataFrame, cast: Cast, standing: Callable[[bool, bool], Standing], shift: float = 0.0
) -> dict[str, Any]:
    """What a league's page has too. `board` gives the rows, with the fit's ratings plus `shift`."""
    content = fit_content(fit)
    log, in_points, digits = fit.games, content["fit"], content["digits"]
    replays = predictive(in_points)
    rated = board[board["rating"].notna()]
    front, noun = leaders(rated, MATRIX_PLAYERS), "event" if isinstance(log, Placings) else "game"
    surprises, hindsight = upsets(in_points, replays.forecasts, _UPSETS)
    moving = fit.specification.skill_period is not None and cast.dated
    views, odds = dict(_views(board, standing)), odds_data(in_points, board, shift)
    matrix = _better_matrix(fit, list(front["player"])) if len(front) > 1 else None
    about = {
        "names": cast.names,
        "standIns": cast.stand_ins,
        **{column: numbers(board[column], digits) for column in ("rating", "low", "high")},
        "idle": board["idle"].astype(int).tolist(),
        "few": board["few_games"].astype(int).tolist(),
        "views": views,
        "leaders": front.index[:HISTORY_PLAYERS].tolist(),
        "titles": [],
        "digits": digits,
        "perPoint": content["per_point"],
        "noun": noun,
        "placings": isinstance(log, Placings),
        "draws": isinstance(log, Games) and bool((log.result == 0).any()),
        "scored": isinstance(log, Games) and bool(max(log.score_a.max(), log.score_b.max()) > 1),
        "dated": cast.dated,
        "moving": moving,
        "idleLines": _IDLE_LINES,
        "matrix": {"rows": front.index.tolist(), "chances": [] if matrix is None else matrix.values.tolist()},
        "lastTime": int(cast.times[-1]),
        "interval": f"{INTERVAL:.0%}",
        "firstRows": _FIRST_ROWS,
        "colours": COLOURS,
    }
    paths = paths_data(fit, cast, leaders(rated, _FIRST_ROWS)["player"], shift, digits) if moving else []
    terms = shown_terms(fit, cast)
    ranked_by = [each["column"] for each in odds["offsets"] if each["column"]]
    ranked_by += [each["name"] for each in odds["conditions"] if each["bySide"]]
    return content | {
        "cast": cast,
        "noun": noun,
        "span": None if log.times is None else pd.to_datetime(log.times[[0, -1]]),
        "board": board,
        "rows": list(board.itertuples()),
        "views": views,
        "limits": {"few": _few(log), "idle": IDLE_DAYS},
        "moving": moving,
        "idle_lines": _IDLE_LINES,
        "still_history": None,
        "matrix": matrix,
        "played": Cast(log, cast.names, cast.unlisted),
        "upsets": surprises,
        "hindsight": hindsight,
        "topics": rating_topics(in_points, replays),
        "terms": terms,
        "ranked_by": list(dict.fromkeys(ranked_by)),
        "data": {
            "board": about,
            "games": games_data(cast),
            "paths": paths,
            "odds": odds,
            "terms": terms_data(terms),
        },
    }


def _better_matrix(fit: Fit, players: list[str]) -> pd.DataFrame:
    """In whole per cent, so that the table and a comparison of two of its players cannot round apart."""
    chances = fit.better_matrix(players)
    above = np.triu(np.floor(100 * chances.to_numpy() + 0.5), 1)
    percents = above + np.tril(100 - above.T, -1) + 50 * np.eye(len(players))
    return pd.DataFrame(percents / 100, chances.index, chances.columns)


def fit_content(fit: Fit) -> dict[str, Any]:
    """What the page of any fit of ratings has. Its title is the log's name, without the folders."""
    specification = fit.specification
    in_points = fit.shown()
    first, *others = map(PurePath, fit.games.files)
    name = first.stem.replace("_", " ") if first.suffix and not others else "league ratings"
    anchor, in_logits = specification.anchor, specification.scale == "logit"
    who = {None: "Newcomers start at", "league": "The league's average is"}.get(
        anchor, f"{anchor} is held at"
    )
    return {
        "title": name[:1].upper() + name[1:],
        "fit": in_points,
        "parameters": in_points.parameters(),
        "digits": 2 * in_logits,
        "shown": f"{{:z.{2 * in_logits}f}}".format,
        "per_point": LOGITS_PER_POINT if in_logits else 1,
        "origin": f"Ratings are in logits. {who} 0."
        if in_logits
        else f"{who} {specification.anchor_rating:g}.",
    }


def _few(log: Log) -> int:
    return FEW_EVENTS if isinstance(log, Placings) else FEW_GAMES


def _views(board: pd.DataFrame, standing: Callable[[bool, bool], Standing]) -> Iterator[tuple[str, Standing]]:
    """The standing under each choice of whom to hide."""
    marks = {"idle": board["idle"], "few": board["few_games"]}
    hideable = [name for name, marked in marks.items() if marked.any() and not marked.all()]
    for hidden in [[], *([name] for name in hideable), *([hideable] if len(hideable) == 2 else [])]:
        nobody_left = np.any([marks[name] for name in hidden], axis=0).all()
        yield " ".join(hidden), [] if nobody_left else standing("idle" in hidden, "few" in hidden)
