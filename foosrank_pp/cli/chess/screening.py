"""`foosrank chess screen`: a whole field against its ratings, or suspect games against a player's others."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
import typer

import foosrank_pp as fr
from foosrank_pp.chess.evaluation.evidence import require_alpha
from foosrank_pp.chess.games.grouping import By, Grouping
from foosrank_pp.chess.moves import BOOK_MOVES, FIVE_SIGMA, Likelihood
from foosrank_pp.cli import output
from foosrank_pp.cli.chess.options import (
    EngineOptions,
    GameOptions,
    LikelihoodOption,
    SamplerOptions,
    ScaleOptions,
    Sources,
)
from foosrank_pp.cli.chess.reading import human_scale, read_moves, scale_of, warn_further
from foosrank_pp.cli.chess.results import Basis, Results, describe_difference, show_elos
from foosrank_pp.cli.plot_option import save_plot
from foosrank_pp.support.errors import InputError

if TYPE_CHECKING:
    from foosrank_pp.chess.evaluation.field import FieldScreening


def screen(
    context: typer.Context,
    sources: Sources,
    games: GameOptions,
    engine: EngineOptions,
    sampler: SamplerOptions,
    results: Results,
    elo: ScaleOptions,
    likelihood: LikelihoodOption = Likelihood.gaussian,
    suspect: Annotated[
        list[Path] | None, typer.Option(help="The games in question; repeatable.", metavar="PGN")
    ] = None,
    suspect_since: Annotated[
        str | None,
        typer.Option(help="Or: the games in question are those from this date on.", metavar="DATE"),
    ] = None,
    alpha: Annotated[
        float,
        typer.Option(
            help="The false-alarm rate to allow (default: 0.01 for a field, 5σ for a suspect).",
            metavar="P",
            show_default=False,
        ),
    ] = FIVE_SIGMA,
    rating_sd: Annotated[
        float | None,
        typer.Option(help="For a field: how far out of date ratings are (default: 150).", metavar="POINTS"),
    ] = None,
) -> None:
    """Test every player of a tournament against their rating, or suspect games against a player's others.

    Example: foosrank chess screen tournament.pgn

    Example: foosrank chess screen earlier.pgn --suspect tournament.pgn --player "Doe,J"
    """
    from foosrank_pp import competence
    from foosrank_pp.chess.evaluation.screening import LIMITS

    def given(name: str) -> bool:
        return getattr(context.get_parameter_source(name), "name", "") != "DEFAULT"

    results.require_writable(*sources, *suspect or ())
    require_alpha(alpha)
    if not suspect and not suspect_since and len(games.player or ()) != 1:
        if results.out or (given("likelihood") and likelihood != Likelihood.human):
            raise InputError(
                "A field is screened under --likelihood human, and makes no fit to save with --out. "
                "For one player's games, give --suspect or --suspect-since."
            )
        scale = human_scale(elo.constants, sources, engine)
        moves = read_moves(sources, games.selection(Grouping(By.player), scale.skip_opening), engine, scale)
        settings: dict[str, Any] = asdict(elo) | ({"alpha": alpha} if given("alpha") else {})
        settings |= {} if rating_sd is None else {"rating_sd": rating_sd}
        field = competence.screen_field(moves, skip_opening=games.skip_opening, **settings)
        warn_further(field.warnings, moves.warnings)
        return _show_field(field, results)

    if bool(suspect) == bool(suspect_since):
        raise InputError(
            "Say which games are in question, with either --suspect PGN or --suspect-since DATE. "
            "To test the whole field against its ratings, give neither, and no --player."
        )
    if rating_sd is not None:
        raise InputError("Suspect games are held to the player's others, not to a rating. Drop --rating-sd.")
    needs_name = any(".pgn" in source.name.lower() for source in sources)
    if len(games.player or ()) > 1 or (needs_name and not games.player):
        raise InputError("Screening compares a player with themselves. Choose one with --player.")
    chosen = scale_of(likelihood, elo.constants, sources, engine)
    selection = games.selection(Grouping(), chosen.skip_opening if chosen else BOOK_MOVES)
    since = suspect_since or selection.since
    suspects = read_moves(suspect or sources, replace(selection, since=since), engine, chosen)
    if suspect_since:
        # Any start leaves out undated games, which could belong to either set.
        selection = replace(selection, since=selection.since or "0001")
    baseline = read_moves(sources, selection, engine, chosen, already=suspects.warnings)
    with output.progress_display() as progress:
        found = competence.screen(
            baseline,
            suspects,
            likelihood,
            **asdict(sampler),
            alpha=alpha,
            **asdict(elo),
            skip_opening=games.skip_opening,
            progress=progress,
        )
    warn_further(found.fit.warnings, baseline.warnings + suspects.warnings)
    evidence = asdict(found.test) | {"alpha": alpha, "reachable": found.reachable, "flagged": found.flagged}
    difference = asdict(found.difference)
    results.deliver(
        found.fit,
        lambda: fr.plots.plot_games(found.fit),
        rows=pd.DataFrame([evidence | difference]),
        document=evidence | {"difference": difference, "conclusion": found.conclusion, "limits": LIMITS},
        sentences=[describe_difference(found.difference, found.fit), found.conclusion, _bullets(LIMITS)],
    )
    if results.form is output.Format.csv:
        output.tell(found.conclusion, *LIMITS)
    return None


def _show_field(field: "FieldScreening", results: Results) -> None:
    save_plot(results.plot, lambda: fr.plots.plot_field(field))
    document = {
        "players": field.players,
        "alpha": field.alpha,
        "rating_sd": field.rating_sd,
        "conclusion": field.conclusion,
        "limits": field.limits,
        "warnings": field.warnings,
    }
    basis = Basis(field.judge, field.skip_opening, field.constants, field.scale)
    if not basis.show_data(results.form, field.players, document):
        output.say(
            f"The level of each player's moves, against what is expected of their rating here.\n{basis}\n"
        )
        table = field.players
        expected = table["expected_beyond"].mask(
            table["expected"].notna(), table["expected"].map("{:.0f}".format)
        )
        table = table.assign(expected=expected, flagged=table["flagged"].map({True: "yes", False: ""}))
        show_elos(table.drop(columns=["evidence", "expected_beyond"]), field.scale)
        output.say(f"\n{field.conclusion}\n\n{_bullets(field.limits)}")
    elif results.form is output.Format.csv:
        output.tell(field.conclusion, *field.limits)


def _bullets(lines: tuple[str, ...]) -> str:
    return "\n".join(f"- {line}" for line in lines)
