"""`foosrank chess joint`: a club's ratings from its results and its moves together."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import foosrank_pp as fr
from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.cli import output
from foosrank_pp.cli.board import BoardOptions
from foosrank_pp.cli.chess.options import (
    ConstantsOption,
    Drift,
    EngineOptions,
    FitOut,
    SamplerOptions,
    SkipOpening,
)
from foosrank_pp.cli.chess.reading import human_scale, read_moves
from foosrank_pp.cli.displays import show_fit
from foosrank_pp.cli.options import FormatOption
from foosrank_pp.support.files import require_writable


def joint(
    sources: Annotated[
        list[Path], typer.Argument(help="The club's games, or a saved analysis of them.", metavar="PGN...")
    ],
    engine: EngineOptions,
    sampler: SamplerOptions,
    shown: BoardOptions,
    analysis: Annotated[
        Path | None, typer.Option(help="Take the moves from this saved analysis.", metavar="ANALYSIS.parquet")
    ] = None,
    elo_tags: Annotated[bool, typer.Option(help="Start each player at their earliest Elo tag.")] = True,
    constants: ConstantsOption = None,
    skip_opening: SkipOpening = None,
    drift: Drift = None,
    skip_bad_rows: Annotated[
        bool, typer.Option("--skip-bad-rows", help="Leave out games whose result cannot be read.")
    ] = False,
    out: FitOut = None,
    form: FormatOption = output.Format.table,
) -> None:
    """Rate players by results and moves together, so that sections that never meet share a scale.

    Example: foosrank chess joint club.pgn --out club.nc
    """
    from foosrank_pp import competence
    from foosrank_pp.chess.joint import results_of

    if out:
        require_writable(out, *sources, *filter(None, [analysis]), kind=".nc")
    scale = human_scale(constants, [analysis] if analysis else sources, engine)
    is_analysed = not analysis and any(source.suffix.lower() == ".parquet" for source in sources)
    log = None if is_analysed else fr.read(sources, skip_bad_rows=skip_bad_rows)
    skip = scale.skip_opening if skip_opening is None else skip_opening
    selection = Selection(skip_opening=skip, grouping=Grouping(By.player))
    moves = read_moves([analysis] if analysis else sources, selection, engine, scale, already=None)
    with output.progress_display() as progress:
        fitted = competence.joint(
            log or results_of(moves, skip_bad_rows),
            moves,
            elo_tags=elo_tags,
            constants=scale,
            skip_opening=skip,
            drift=drift,
            progress=progress,
            **asdict(sampler),
        )
    if out:
        fitted.save(out)
        output.tell(f"Saved {out}")
    show_fit(fitted, shown.board(fitted, form), form)
    if fitted.diagnostics and not fitted.diagnostics.ok:
        raise typer.Exit(output.CHECK_FAILED)
