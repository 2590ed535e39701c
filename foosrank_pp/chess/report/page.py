"""What the page of a chess fit says."""

import base64
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from foosrank_pp.chess.checks import competence_checks
from foosrank_pp.chess.coaching.review import LOSS_UNIT, UNDECIDED, Review, in_pawns
from foosrank_pp.chess.human.constants import UNIT
from foosrank_pp.chess.judge import require_python_chess
from foosrank_pp.chess.moves import opening_note
from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.report.plots import plot_chains, plot_competence, plot_games, plot_progress, quantity
from foosrank_pp.report.drawing import BLUE, GREY, ORANGE
from foosrank_pp.report.page import write_page
from foosrank_pp.report.rating_plots import MATRIX_PLAYERS
from foosrank_pp.report.topics import AGREEMENT, Picture, Topic, sampled_topic
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.results.checks.verdict import Check
from foosrank_pp.results.leaderboard import TAILS
from foosrank_pp.support.files import PathLike


def write_chess(fit: CompetenceFit, path: PathLike, title: str | None) -> list[Check]:
    shared = {
        "fit": fit,
        "groups": _in_words(fit),
        "games": len(np.unique(fit.choices.game_of_performance)),
        "opening": opening_note(fit.choices.skip_opening),
        "topics": _topics(fit),
    }
    if fit.review:
        return write_page("coach.html", shared | _coaching(fit, fit.review), fit.warnings, path, title)
    return write_page("chess.html", shared | _content(fit), fit.warnings, path, title)


def _in_words(fit: CompetenceFit) -> pd.DataFrame:
    """The groups. On the Elo scale their figures are text, and their bars stop at its ends."""
    groups = fit.groups()
    if fit.scale is None:
        return groups
    held = {name: fit.scale.held(groups[name]) for name in ("c", "lower", "upper")}
    return fit.scale.in_words(groups if fit.review else groups.merge(fit.papers_c)).assign(**held)


def _coaching(fit: CompetenceFit, review: Review) -> dict[str, Any]:
    """The variables of the template `coach.html`."""
    require_python_chess("Drawing positions")
    figure = plot_progress(fit)
    figure.set_size_inches(5.6, 3.6)
    figure.axes[0].set_xlabel("" if fit.choices.walk else "Game")
    figure.axes[0].set_ylabel(fill(f"Elo: {fit.choices.human.scale.name}", 30), parse_math=False)
    caption = "One game says little, so each is drawn towards the level of its time."
    return {
        "title": review.player or "One player's games",
        "review": review,
        "progress": Picture.of(figure, caption),
        "undecided": UNDECIDED,
        "in_pawns": in_pawns,
        "loss_unit": LOSS_UNIT,
        "diagrams": [_diagram(*row) for row in review.costliest[["fen", "move_uci", "best_uci"]].to_numpy()],
    }


def _diagram(fen: str, played: str, best: str) -> str:
    """The board from the mover's side, as the address of an image: inline, the pieces' ids would repeat."""
    import chess.pgn
    import chess.svg

    board, moves = chess.Board(fen), map(chess.Move.from_uci, (played, best))
    arrows = [
        chess.pgn.Arrow(move.from_square, move.to_square, color=f"{colour}c0")
        for move, colour in zip(moves, (ORANGE, BLUE), strict=True)
    ]
    squares = {"square light": "#eef1f5", "square dark": "#b4bfcd", "margin": "#ffffff", "coord": GREY}
    svg = chess.svg.board(board, orientation=board.turn, arrows=arrows, colors=squares)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _content(fit: CompetenceFit) -> dict[str, Any]:
    """The variables of the template `chess.html`."""
    names = list(fit.groups().nlargest(MATRIX_PLAYERS, "moves").sort_index()["group"])
    draws = np.transpose([fit.draws_of(name) for name in names])
    higher = (draws[:, :, None] > draws[:, None, :]).mean(axis=0)
    ends = np.array([fit.beyond(name) for name in names])
    higher[(ends[:, None] == ends) & (ends != "")] = np.nan
    curves = f"The taller the curve, the likelier that {quantity(fit)}."
    each_game = "A dot for each game. Few moves say little, so each is drawn towards its group."
    return {
        "title": "Chess competence",
        "quantity": quantity(fit),
        "posteriors": _picture(fit, plot_competence(fit), curves),
        "each_game": _picture(fit, plot_games(fit), each_game) if fit.hierarchical else None,
        "spread": np.quantile(fit.draws("spread"), TAILS) if "spread" in fit.learned else None,
        "elo_spread": fit.scale and UNIT * fit.choices.human.constants.spread,
        "matrix": None if len(names) < 2 or np.isnan(higher).all() else pd.DataFrame(higher, names, names),
    }


def _topics(fit: CompetenceFit) -> list[Topic]:
    settling = convergence_checks(fit.diagnostics)
    grid = "A sum over a fine grid gives the same without sampling."
    return [
        sampled_topic(fit.idata, settling, plot_chains(fit)),
        Topic("grid", AGREEMENT, grid, competence_checks(fit)[len(settling) :]),
    ]


def _picture(fit: CompetenceFit, figure: Figure, caption: str) -> Picture:
    """Narrowed to stay legible on a phone. The page itself names the judge."""
    figure.set_figwidth(5.6)
    figure.axes[0].set_xlabel(f"Elo: {fit.scale.name}" if fit.scale else "c", parse_math=False, wrap=True)
    if not fit.scale:
        figure.axes[0].locator_params(axis="x", nbins=5)
    return Picture.of(figure, caption)
