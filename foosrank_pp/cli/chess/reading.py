"""From the command line's files to valued moves."""

from dataclasses import replace
from pathlib import Path

from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.human.constants import Constants, as_constants
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import Likelihood, Moves
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.options import EngineOptions
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import TABLE_SUFFIXES


def judge_for(sources: list[Path], engine: EngineOptions) -> Judge:
    from foosrank_pp.chess.sources import judge_of, open_source

    return judge_of(list(map(open_source, sources)), engine.engine())


def usual_likelihood(sources: list[Path], engine: EngineOptions, constants: Path | None) -> Likelihood:
    from foosrank_pp.chess.human.weighing import default_likelihood

    if constants:
        return Likelihood.human
    judge = judge_for(sources, engine)
    if (likelihood := default_likelihood(judge)) != Likelihood.human and judge.depth:
        output.tell(f"Using the {likelihood} likelihood: an Elo from {judge} would need --constants.")
    return likelihood


def scale_of(
    likelihood: Likelihood, constants: Path | None, sources: list[Path], engine: EngineOptions
) -> Constants | None:
    if likelihood != Likelihood.human:
        if constants:
            raise InputError("--constants belong to --likelihood human.")
        return None
    return human_scale(constants, sources, engine)


def human_scale(constants: Path | None, sources: list[Path], engine: EngineOptions) -> Constants:
    """The constants in use, read and held against the judge before the engine spends any time."""
    scale = as_constants(constants)
    scale.correction_for(judge_for(sources, _at_depth_of(scale, sources, engine)))
    return scale


def _at_depth_of(scale: Constants | None, sources: list[Path], engine: EngineOptions) -> EngineOptions:
    if scale and all(source.suffix.lower() not in {".parquet", *TABLE_SUFFIXES} for source in sources):
        return replace(engine, depth=engine.depth or scale.judge.depth)
    return engine


def read_moves(
    sources: list[Path],
    selection: Selection,
    engine: EngineOptions,
    scale: Constants | None = None,
    already: tuple[str, ...] | None = (),
) -> Moves:
    """Warns of all but what was said `already`; None leaves the warnings to the caller."""
    from foosrank_pp import competence

    engine = _at_depth_of(scale, sources, engine)
    with output.progress_display() as progress:
        moves = competence.analyse(*sources, selection=selection, engine=engine.engine(), progress=progress)
    if already is not None:
        warn_further(moves.warnings, already)
    return moves


def warn_further(warnings: tuple[str, ...], already: tuple[str, ...]) -> None:
    output.warn(*(text for text in warnings if text not in already))
