"""`foosrank chess screen`: a whole field against its ratings, or suspect games against a player's others."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

import foosrank_pp as fr
from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.moves import BOOK_MOVES, FIVE_SIGMA, MoveLikelihood
from foosrank_pp.chess.screening.evidence import require_alpha
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.options import EloOptions, GameOptions, SourceOptions, model_option
from foosrank_pp.cli.chess.results import (
    Results,
    describe_difference,
    show_data,
    show_elos,
    show_groups,
    warn_further,
)
from foosrank_pp.cli.plot_option import save_plot
from foosrank_pp.support.errors import InputError


def screen(
    games: GameOptions,
    files: SourceOptions,
    model: EloOptions,
    results: Results,
    likelihood: Annotated[
        MoveLikelihood | None,
        model_option(
            "How a move's chance follows from its value (default: gaussian for a suspect; human gives Elo)."
        ),
    ] = None,
    suspect: Annotated[
        list[Path] | None, typer.Option(help="The games in question; repeatable.", metavar="PGN")
    ] = None,
    suspect_since: Annotated[
        str | None,
        typer.Option(help="Or: the games in question are those from this date on.", metavar="DATE"),
    ] = None,
    alpha: Annotated[
        float | None,
        typer.Option(
            help="The false-alarm rate to allow (default: 0.01 for a field, 5σ for a suspect).", metavar="P"
        ),
    ] = None,
    rating_sd: Annotated[
        float | None,
        typer.Option(help="For a field: how far out of date ratings are (default: 150).", metavar="POINTS"),
    ] = None,
) -> None:
    """Test every player of a tournament against their rating, or suspect games against a player's others.

    Example: foosrank chess screen tournament.pgn

    Example: foosrank chess screen earlier.pgn --suspect tournament.pgn --player "Doe,J"
    """
    results.require_writable(*files.sources, *suspect or ())
    given = {name: value for name, value in (("alpha", alpha), ("rating_sd", rating_sd)) if value is not None}
    require_alpha(given.get("alpha", FIVE_SIGMA))
    if not suspect and not suspect_since and len(games.player or ()) != 1:
        if results.out or likelihood not in (None, MoveLikelihood.human):
            raise InputError(
                "A field is screened under --likelihood human, and makes no fit to save with --out. "
                "For one player's games, give --suspect or --suspect-since."
            )
        return _screen_field(games, files, model, results, **given)
    if bool(suspect) == bool(suspect_since):
        raise InputError(
            "Say which games are in question, with either --suspect PGN or --suspect-since DATE. "
            "To test the whole field against its ratings, give neither, and no --player."
        )
    if rating_sd is not None:
        raise InputError("Suspect games are held to the player's others, not to a rating. Drop --rating-sd.")
    games.require_one_player(files.sources, "Screening compares a player with themselves.")
    likelihood = likelihood or MoveLikelihood.gaussian
    pool = model.pool(files, likelihood)
    selection = games.selection(Grouping(), pool.skip_opening if pool else BOOK_MOVES)
    in_question = replace(files, sources=suspect or files.sources)
    suspects = in_question.read(replace(selection, since=suspect_since or selection.since), pool)
    if suspect_since:
        # Any start leaves out undated games, which could belong to either set.
        selection = replace(selection, since=selection.since or "0001")
    baseline = files.read(selection, pool, warn=False)
    warn_further(baseline.warnings, suspects.warnings)
    settings: dict[str, Any] = asdict(model) | given | {"skip_opening": games.skip_opening}
    with output.progress_display() as progress:
        found = fr.competence.screen(baseline, suspects, likelihood, progress=progress, **settings)
    fit, gap = found.fit, found.difference
    warn_further(fit.warnings, baseline.warnings + suspects.warnings)
    evidence = asdict(found.test) | {name: getattr(found, name) for name in ("alpha", "reachable", "flagged")}
    document = evidence | {"difference": asdict(gap), "conclusion": found.conclusion, "limits": found.limits}
    show = partial(show_groups, fit.groups(), fit.scale, describe_difference(gap, fit), _verdict(found))
    row = pd.DataFrame([evidence | asdict(gap)])
    results.deliver(fit, lambda: fr.plots.plot_games(fit), show, row, document)
    if results.form is output.Format.csv:
        output.tell(found.conclusion, *found.limits)
    return None


def _screen_field(
    games: GameOptions, files: SourceOptions, model: EloOptions, results: Results, **given: float
) -> None:
    pool = files.pool(model.constants)
    moves = files.read(games.selection(Grouping(By.player), pool.skip_opening), pool)
    field = fr.competence.screen_field(
        moves, constants=model.constants, elo_tags=model.elo_tags, skip_opening=games.skip_opening, **given
    )
    warn_further(field.warnings, moves.warnings)
    save_plot(results.plot, lambda: fr.plots.plot_field(field))
    names = ("players", "alpha", "rating_sd", "conclusion", "limits", "warnings")
    document = {name: getattr(field, name) for name in names}
    if not show_data(results.form, field.basis, field.players, document):
        output.say("The level of each player's moves, against what is expected of their rating here.")
        output.say(f"{field.basis}\n")
        flagged = field.players["flagged"].map({True: "yes", False: ""})
        show_elos(field.players.assign(flagged=flagged).drop(columns="evidence"), field.scale)
        output.say(f"\n{_verdict(field)}")
    elif results.form is output.Format.csv:
        output.tell(field.conclusion, *field.limits)


def _verdict(found: Any) -> str:
    return f"{found.conclusion}\n\n" + "\n".join(f"- {limit}" for limit in found.limits)
