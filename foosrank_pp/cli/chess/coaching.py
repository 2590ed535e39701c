"""`foosrank chess coach`: one player's level over time, and where the points go."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import foosrank_pp as fr
from foosrank_pp.chess.coaching.review import CHECK_DEPTH, LOSS_UNIT, UNDECIDED, Review, in_pawns
from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.options import Drift, EloOptions, GameOptions, SourceOptions
from foosrank_pp.cli.chess.results import ELO_COLUMNS, Results, show_elos, show_figures, warn_further
from foosrank_pp.support.errors import counted
from foosrank_pp.support.files import require_writable

if TYPE_CHECKING:
    from foosrank_pp.chess.posterior.fit import CompetenceFit

_DATES_SHOWN = 8
_GAMES_SHOWN = 10


def coach(
    games: GameOptions,
    files: SourceOptions,
    model: EloOptions,
    results: Results,
    last: Annotated[int, typer.Option(min=1, help="How many games count as recent.", metavar="N")] = 20,
    period: Annotated[
        Literal["day", "week", "month", "year"] | None,
        typer.Option(help="Level is constant within this (default: by the number of dates)."),
    ] = None,
    drift: Drift = None,
    check_depth: Annotated[
        int, typer.Option(min=1, max=100, help="The depth that confirms a costly move.", metavar="N")
    ] = CHECK_DEPTH,
    report: Annotated[
        Path | None, typer.Option(help="Write the page, with diagrams.", metavar="PAGE.html")
    ] = None,
) -> None:
    """One player's Elo over time, each game, the phases against their peers, and the costliest moves.

    Example: foosrank chess coach games.pgn --player "Doe,J" --report doe.html
    """
    results.require_writable(*files.sources)
    if report:
        require_writable(report, *files.sources, *filter(None, (results.out, results.plot)), kind=".html")
    games.require_one_player(files.sources, "Coaching follows one player.")
    moves = files.read(games.selection(Grouping()), files.pool(model.constants))
    with output.progress_display() as progress:
        fit = fr.competence.coach(
            moves,
            last=last,
            period=period,
            drift=drift,
            engine=files.engine(),
            check_depth=check_depth,
            skip_opening=games.skip_opening,
            **asdict(model),
            progress=progress,
        )
    warn_further(fit.warnings, moves.warnings)
    review = fit.review
    assert review is not None
    show, document = partial(_show, fit, review), {"player": review.player, **review.tables}
    results.deliver(fit, lambda: fr.plots.plot_progress(fit), show, review.games, document, report)


def _show(fit: "CompetenceFit", review: Review) -> None:
    scale = fit.choices.human.scale
    periods = fit.groups()[["group", *ELO_COLUMNS]].rename(columns={"group": "date"})
    step = -(-len(periods) // _DATES_SHOWN)
    shown = periods.iloc[sorted({0, *range(len(periods) - 1, 0, -step)})]
    output.say(f"Level of {review.player or 'the player'}, from all {counted(len(review.games), 'game')}:")
    show_elos(shown, scale)
    output.say("\nRecent games, judged by themselves:")
    show_elos(review.recent.rename(columns={"group": ""}), scale)
    output.say("\nThe latest games. One game says little, so each is drawn towards the level of its time:")
    show_elos(review.games.tail(_GAMES_SHOWN), scale)
    output.say(
        f"\nLoss per undecided move, beside that of players of the same level. {UNDECIDED} {LOSS_UNIT}"
    )
    show_figures(review.phases, 1)
    output.say(f"\n{review.costliest_heading}")
    for row in review.costliest.to_dict("records"):
        allows = f", which allows {row['played_line']}" if row["played_line"] else ""
        output.say(
            f"\n{row['game']} {row['date']}\n"
            f"  Played: {row['move']} ({in_pawns(row['after'])}){allows}\n"
            f"  Better: {row['better_line'] or row['best']} ({in_pawns(row['before'])})"
        )
    if len(review.costliest):
        output.say("\nValues are in pawns for the player.")
