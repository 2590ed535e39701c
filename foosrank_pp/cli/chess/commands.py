"""The chess commands that analyse games, fit their competence or a club's ratings, and learn a scale."""

import shlex
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from warnings import catch_warnings

import pandas as pd
import typer

import foosrank_pp as fr
from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.human.constants import UNIT, load_constants
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import BOOK_MOVES, PHASES, Basis, MoveLikelihood, opening_note
from foosrank_pp.cli import output
from foosrank_pp.cli.board import BoardOptions
from foosrank_pp.cli.chess.options import (
    ChainOptions,
    CompetenceOptions,
    ConstantsOption,
    Drift,
    FitOut,
    GameOptions,
    GroupOptions,
    SkipOpening,
    SourceOptions,
)
from foosrank_pp.cli.chess.results import (
    Results,
    describe_difference,
    show_data,
    show_figures,
    show_groups,
    warn_further,
)
from foosrank_pp.cli.displays import show_fit
from foosrank_pp.cli.options import FormatOption
from foosrank_pp.cli.plot_option import save_plot
from foosrank_pp.support.errors import InputError, counted
from foosrank_pp.support.files import require_writable

if TYPE_CHECKING:
    from foosrank_pp.chess.posterior.fit import CompetenceFit


def analyse(
    out: Annotated[Path, typer.Option(help="Where to save the analysis.", metavar="ANALYSIS.parquet")],
    games: GameOptions,
    groups: GroupOptions,
    files: SourceOptions,
    form: FormatOption = output.Format.table,
) -> None:
    """Value every legal move with an engine, and save the values. An interrupted run resumes.

    Example: foosrank chess analyse games.pgn --player "Carlsen,M" --depth 8 --out carlsen.parquet
    """
    from foosrank_pp.chess.sources import save_analysis

    require_writable(out, *files.sources, kind=".parquet")
    grouping = groups.grouping(games, By.all)
    moves = files.read(games.selection(grouping))
    choices = grouping.arrange(moves)
    save_analysis(moves, out)
    output.tell(f"Saved {out}")
    counts = choices.counts()
    if not show_data(form, choices.basis, counts, {"groups": counts, "warnings": moves.warnings}):
        output.say(f"{counted(len(moves), 'position')} valued by {moves.judge}.")
        output.say(f"{opening_note(moves.skip_opening)}\n")
        output.show_table(counts)


def fit(
    games: GameOptions, groups: GroupOptions, files: SourceOptions, model: CompetenceOptions, results: Results
) -> None:
    """The Elo and the competence c of each player (the default), Elo band, era or phase.

    Example: foosrank chess fit games.pgn --by elo-band --max-games 40 --plot bands.png
    """
    results.require_writable(*files.sources)
    fitted, table = _fit(games, groups.grouping(games, By.player), files, model, 0)
    show = partial(show_groups, table, fitted.scale)
    results.deliver(fitted, lambda: fr.plots.plot_competence(fitted), show, table, {"groups": table})


def compare(
    games: GameOptions,
    groups: GroupOptions,
    files: SourceOptions,
    model: CompetenceOptions,
    results: Results,
    likelihoods: Annotated[
        bool, typer.Option("--likelihoods", help="Compare the likelihoods instead, by held-out score.")
    ] = False,
) -> None:
    """The difference in Elo or c between two players, eras or files; or which likelihood predicts best.

    Example: foosrank chess compare games.pgn --player "Carlsen,M" --player "Anand,V"
    """
    results.require_writable(*files.sources)
    grouping = groups.grouping(games, By.all if likelihoods else By.file)
    if likelihoods:
        return _compare_likelihoods(games.selection(grouping), files, model.constants, results)
    named = {
        By.player: len(games.player or ()),
        By.era: len(grouping.eras),
        # A saved analysis can hold the games of several files.
        By.file: sum(2 if source.suffix == ".parquet" else 1 for source in files.sources),
        By.all: 1,
    }
    remedy = "Name two groups to compare: --player twice, --era twice, or two files. Or give --likelihoods."
    if named.get(By(grouping.by), 2) < 2:
        raise InputError(remedy)
    fitted, table = _fit(games, grouping, files, model, BOOK_MOVES)
    names = list(table["group"])
    series = [[name for name in names if name.endswith(end)] for end in (PHASES if grouping.phases else [""])]
    gaps = [fitted.difference(*pair) for alike in series for pair in pairwise(alike)]
    if not gaps:
        raise InputError(f'Only "{names[0]}" has games. {remedy}')

    def figure() -> Any:
        if len(names) == 2:
            return fr.plots.plot_difference(fitted, *names)
        return fr.plots.plot_competence(fitted)

    rows, words = pd.DataFrame(map(asdict, gaps)), "\n".join(describe_difference(gap, fitted) for gap in gaps)
    show = partial(show_groups, table, fitted.scale, words)
    return results.deliver(fitted, figure, show, rows, {"groups": table, "differences": rows})


def _fit(
    games: GameOptions, grouping: Grouping, files: SourceOptions, model: CompetenceOptions, skip_opening: int
) -> tuple["CompetenceFit", pd.DataFrame]:
    """The fit, and its groups with the papers' c. `skip_opening` is the default without an Elo scale."""
    from foosrank_pp.chess.weighing import default_likelihood

    selection = games.selection(grouping, skip_opening)
    likelihood = model.likelihood or (MoveLikelihood.human if model.constants else None)
    if likelihood is None:
        likelihood = default_likelihood(judge := files.judge())
        if likelihood != MoveLikelihood.human and judge.depth:
            output.tell(f"Using the {likelihood} likelihood: an Elo from {judge} would need --constants.")
    if pool := model.pool(files, likelihood):
        selection = games.selection(grouping, pool.skip_opening)
    moves = files.read(selection, pool)
    settings = asdict(replace(model, likelihood=likelihood))
    settings.update(hierarchical=not settings.pop("single_c"), skip_opening=selection.skip_opening)
    with output.progress_display() as progress:
        fitted = fr.competence.fit(moves, grouping, progress=progress, **settings)
    warn_further(fitted.warnings, moves.warnings)
    return fitted, fitted.groups().merge(fitted.papers_c) if pool else fitted.groups()


def _compare_likelihoods(
    selection: Selection, files: SourceOptions, constants: Path | None, results: Results
) -> None:
    if results.out:
        raise InputError("--likelihoods makes no fit to save. Leave out --out.")
    moves = files.read(selection, files.pool(constants) if constants else None)
    likelihoods = list(MoveLikelihood)
    if not load_constants(constants).knows(moves.judge):
        output.tell(f"The human likelihood is left out: it has no --constants for {moves.judge}.")
        likelihoods.remove(MoveLikelihood.human)
    with output.progress_display() as progress, catch_warnings(record=True, action="always") as caught:
        scores = fr.competence.compare_likelihoods(
            moves, selection.grouping, likelihoods, constants=constants, progress=progress
        )
    output.warn(*(notes := [str(warning.message) for warning in caught]))
    save_plot(results.plot, lambda: fr.plots.plot_likelihoods(scores))
    document = {"results": scores, "moves": len(moves), "warnings": [*moves.warnings, *notes]}
    if not show_data(results.form, basis := Basis(moves.judge, moves.skip_opening), scores, document):
        heading = f"Held-out log probability per move, over {counted(len(moves), 'move')}; higher is better."
        output.say(f"{heading}\n{basis}\n")
        show_figures(scores.drop(columns="skip_opening"))


def joint(
    files: SourceOptions,
    sampler: ChainOptions,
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
    from foosrank_pp.chess.joint import results_of

    played = replace(files, sources=[analysis]) if analysis else files
    if out:
        require_writable(out, *files.sources, *played.sources, kind=".nc")
    pool = played.pool(constants)
    is_analysed = not analysis and any(source.suffix.lower() == ".parquet" for source in files.sources)
    log = None if is_analysed else fr.read(files.sources, skip_bad_rows=skip_bad_rows)
    skip = pool.skip_opening if skip_opening is None else skip_opening
    moves = played.read(Selection(skip_opening=skip, grouping=Grouping(By.player)), pool, warn=False)
    results = log or results_of(moves, skip_bad_rows)
    settings = asdict(sampler)
    settings.update(elo_tags=elo_tags, constants=pool, skip_opening=skip, drift=drift)
    with output.progress_display() as progress:
        fitted = fr.competence.joint(results, moves, progress=progress, **settings)
    if out:
        fitted.save(out)
        output.tell(f"Saved {out}")
    show_fit(fitted, shown.board(fitted, form), form)
    if fitted.diagnostics and not fitted.diagnostics.ok:
        raise typer.Exit(output.CHECK_FAILED)


def learn(
    out: Annotated[Path, typer.Option(help="Where to save the constants.", metavar="CONSTANTS.json")],
    games: GameOptions,
    groups: GroupOptions,
    files: SourceOptions,
    pool: Annotated[
        str | None, typer.Option(help="Whose ratings these are (default: the files' names).", metavar="TEXT")
    ] = None,
    form: FormatOption = output.Format.table,
) -> None:
    """Learn an Elo scale from rated games, for another pool, time control, engine or depth.

    Example: foosrank chess learn rated.pgn --pool "FIDE classical" --max-games 150 --out fide.json
    """
    require_writable(out, *files.sources, kind=".json")
    selection = games.selection(groups.grouping(games, By.elo_band), BOOK_MOVES)
    moves = files.read(replace(selection, min_elo=selection.min_elo or 1))
    name = pool or ", ".join(source.name for source in files.sources)
    with output.progress_display() as progress:
        found = fr.competence.learn(moves, name, skip_opening=selection.skip_opening, progress=progress)
    found.save(out)
    output.tell(f"Saved {out}")
    basis = Basis(found.judge, found.skip_opening, found, PoolScale.of(found))
    about = found.label | {"spread": UNIT * found.spread}
    if not show_data(form, basis, pd.DataFrame([about]), about | {"warnings": moves.warnings}):
        output.say(f"Learned from {counted(found.moves, 'move')} of {counted(found.games, 'game')}.\n{basis}")
        output.say(f"A player's level varies by {about['spread']:.0f} points from game to game.")
        output.say(f"To use it, add: --constants {shlex.quote(str(out))}")
