"""`foosrank chess`: competence on an absolute scale, from games and an engine."""

import shlex
from dataclasses import asdict, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from warnings import catch_warnings

import pandas as pd
import typer

import foosrank_pp as fr
from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.human.constants import UNIT, bundled_constants
from foosrank_pp.chess.moves import BOOK_MOVES, BY_VALUE_ALONE, PHASES, Likelihood, opening_note
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.coaching import coach
from foosrank_pp.cli.chess.joint import joint
from foosrank_pp.cli.chess.options import (
    EngineOptions,
    GameOptions,
    GroupOptions,
    SamplerOptions,
    ScaleOptions,
    SingleC,
    Sources,
    UsualLikelihood,
)
from foosrank_pp.cli.chess.reading import human_scale, read_moves, scale_of, usual_likelihood, warn_further
from foosrank_pp.cli.chess.results import Basis, Results, describe_difference, show_figures
from foosrank_pp.cli.chess.screening import screen
from foosrank_pp.cli.options import FormatOption, with_option_groups
from foosrank_pp.cli.plot_option import save_plot
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.files import require_writable

if TYPE_CHECKING:
    from foosrank_pp.chess.posterior.fit import CompetenceFit

chess_app = typer.Typer(
    no_args_is_help=True,
    help="Chess skill on an absolute scale, from how moves compare with an engine's.",
    epilog="Example: foosrank chess fit games.pgn --by elo-band --max-games 40",
)


def analyse(
    sources: Sources,
    out: Annotated[Path, typer.Option(help="Where to save the analysis.", metavar="ANALYSIS.parquet")],
    games: GameOptions,
    groups: GroupOptions,
    engine: EngineOptions,
    form: FormatOption = output.Format.table,
) -> None:
    """Value every legal move with an engine, and save the values. An interrupted run resumes.

    Example: foosrank chess analyse games.pgn --player "Carlsen,M" --depth 8 --out carlsen.parquet
    """
    from foosrank_pp import competence

    require_writable(out, *sources, kind=".parquet")
    grouping = groups.grouping(games, By.all)
    moves = read_moves(sources, games.selection(grouping), engine)
    counts = grouping.arrange(moves).counts()
    competence.save_analysis(moves, out)
    output.tell(f"Saved {out}")
    if not Basis.of(moves).show_data(form, counts, {"groups": counts, "warnings": moves.warnings}):
        output.say(f"{counted(len(moves), 'position')} valued by {moves.judge}.")
        output.say(f"{opening_note(moves.skip_opening)}\n")
        output.show_table(counts)


def fit(
    sources: Sources,
    games: GameOptions,
    groups: GroupOptions,
    engine: EngineOptions,
    sampler: SamplerOptions,
    results: Results,
    elo: ScaleOptions,
    likelihood: UsualLikelihood = None,
    single_c: SingleC = False,
) -> None:
    """The Elo and the competence c of each player (the default), Elo band, era or phase.

    Example: foosrank chess fit games.pgn --by elo-band --max-games 40 --plot bands.png
    """
    results.require_writable(*sources)
    grouping = groups.grouping(games, By.player)
    fitted = _fit(sources, games, grouping, 0, engine, likelihood, elo, sampler, single_c)
    results.deliver(fitted, lambda: fr.plots.plot_competence(fitted), papers_c=True)


def compare(
    sources: Sources,
    games: GameOptions,
    groups: GroupOptions,
    engine: EngineOptions,
    sampler: SamplerOptions,
    results: Results,
    elo: ScaleOptions,
    likelihood: UsualLikelihood = None,
    single_c: SingleC = False,
    likelihoods: Annotated[
        bool, typer.Option("--likelihoods", help="Compare the likelihoods instead, by held-out score.")
    ] = False,
) -> None:
    """The difference in Elo or c between two players, eras or files; or which likelihood predicts best.

    Example: foosrank chess compare games.pgn --player "Carlsen,M" --player "Anand,V"
    """
    results.require_writable(*sources)
    if likelihoods:
        selection = games.selection(groups.grouping(games, By.all))
        return _compare_likelihoods(sources, selection, engine, elo.constants, results)
    grouping = groups.grouping(games, By.file)
    named = {
        By.player: len(games.player or ()),
        By.era: len(grouping.eras),
        # A saved analysis can hold the games of several files.
        By.file: sum(2 if source.suffix == ".parquet" else 1 for source in sources),
        By.all: 1,
    }
    too_few = InputError(
        "Name two groups to compare: --player twice, --era twice, or two files. Or give --likelihoods."
    )
    if named.get(By(grouping.by), 2) < 2:
        raise too_few
    fitted = _fit(sources, games, grouping, BOOK_MOVES, engine, likelihood, elo, sampler, single_c)
    names = list(fitted.groups()["group"])
    series = (
        [[name for name in names if name.endswith(phase)] for phase in PHASES] if grouping.phases else [names]
    )
    differences = [fitted.difference(*pair) for alike in series for pair in pairwise(alike)]
    if not differences:
        raise InputError(f'Only "{names[0]}" has games. {too_few}')
    rows = pd.DataFrame(map(asdict, differences))
    return results.deliver(
        fitted,
        lambda: (
            fr.plots.plot_difference(fitted, *names) if len(names) == 2 else fr.plots.plot_competence(fitted)
        ),
        papers_c=True,
        rows=rows,
        document={"differences": rows},
        sentences=["\n".join(describe_difference(gap, fitted) for gap in differences)],
    )


def learn(
    sources: Sources,
    out: Annotated[Path, typer.Option(help="Where to save the constants.", metavar="CONSTANTS.json")],
    games: GameOptions,
    groups: GroupOptions,
    engine: EngineOptions,
    pool: Annotated[
        str | None, typer.Option(help="Whose ratings these are (default: the files' names).", metavar="TEXT")
    ] = None,
    form: FormatOption = output.Format.table,
) -> None:
    """Learn an Elo scale from rated games, for another pool, time control, engine or depth.

    Example: foosrank chess learn rated.pgn --pool "FIDE classical" --max-games 150 --out fide.json
    """
    from foosrank_pp import competence

    require_writable(out, *sources, kind=".json")
    selection = games.selection(groups.grouping(games, By.elo_band), BOOK_MOVES)
    moves = read_moves(sources, replace(selection, min_elo=selection.min_elo or 1), engine)
    name = pool or ", ".join(source.name for source in sources)
    with output.progress_display() as progress:
        scale = competence.learn(moves, name, skip_opening=selection.skip_opening, progress=progress)
    scale.save(out)
    output.tell(f"Saved {out}")
    basis, about = Basis.of(moves, scale), scale.label | {"spread": UNIT * scale.spread}
    if not basis.show_data(form, pd.DataFrame([about]), about | {"warnings": moves.warnings}):
        output.say(f"Learned from {counted(scale.moves, 'move')} of {counted(scale.games, 'game')}.\n{basis}")
        output.say(f"A player's level varies by {about['spread']:.0f} points from game to game.")
        output.say(f"To use it, add: --constants {shlex.quote(str(out))}")


def _fit(
    sources: list[Path],
    games: GameOptions,
    grouping: Grouping,
    skip_opening: int,
    engine: EngineOptions,
    likelihood: Likelihood | None,
    elo: ScaleOptions,
    sampler: SamplerOptions,
    single_c: bool,
) -> "CompetenceFit":
    """`skip_opening` is the default where no Elo scale has its own."""
    from foosrank_pp import competence

    selection = games.selection(grouping, skip_opening)
    likelihood = likelihood or usual_likelihood(sources, engine, elo.constants)
    if scale := scale_of(likelihood, elo.constants, sources, engine):
        selection = games.selection(grouping, scale.skip_opening)
    moves = read_moves(sources, selection, engine, scale)
    with output.progress_display() as progress:
        fitted = competence.fit(
            moves,
            grouping,
            likelihood,
            **asdict(sampler),
            hierarchical=not single_c,
            **asdict(elo),
            # The selection has done the skipping.
            skip_opening=0,
            progress=progress,
        )
    warn_further(fitted.warnings, moves.warnings)
    return fitted


def _compare_likelihoods(
    sources: list[Path], selection: Selection, engine: EngineOptions, constants: Path | None, results: Results
) -> None:
    from foosrank_pp import competence

    if results.out:
        raise InputError("--likelihoods makes no fit to save. Leave out --out.")
    scale = human_scale(constants, sources, engine) if constants else bundled_constants()
    moves = read_moves(sources, selection, engine, scale if constants else None)
    with_human = scale.knows(moves.judge)
    if not with_human:
        output.tell(f"The human likelihood is left out: it has no --constants for {moves.judge}.")
    with output.progress_display() as progress, catch_warnings(record=True, action="always") as caught:
        scores = competence.compare_likelihoods(
            moves,
            selection.grouping,
            tuple(Likelihood) if with_human else BY_VALUE_ALONE,
            constants=scale if with_human else None,
            progress=progress,
        )
    output.warn(*(notes := [str(warning.message) for warning in caught]))
    save_plot(results.plot, lambda: fr.plots.plot_likelihoods(scores))
    document = {"results": scores, "moves": len(moves), "warnings": [*moves.warnings, *notes]}
    if not (basis := Basis.of(moves)).show_data(results.form, scores, document):
        output.say(
            f"Held-out log probability per move, over {counted(len(moves), 'move')}; higher is better."
        )
        output.say(f"{basis}\n")
        show_figures(scores.drop(columns="skip_opening"))


for command in (analyse, fit, compare, coach, screen, joint, learn):
    chess_app.command()(with_option_groups(command))
