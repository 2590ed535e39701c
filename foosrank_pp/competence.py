"""Chess competence: skill on an absolute scale, from how a player's moves compare with an engine's.

moves = fr.competence.analyse("games.pgn")
fit = fr.competence.fit(moves, by="player", seed=1)
fit.groups()
"""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from foosrank_pp.chess.checks import against_grid
from foosrank_pp.chess.checks import competence_checks as check
from foosrank_pp.chess.coaching import findings, periods
from foosrank_pp.chess.coaching.review import CHECK_DEPTH
from foosrank_pp.chess.engine.options import Engine
from foosrank_pp.chess.evaluation import field, held_out
from foosrank_pp.chess.evaluation.evidence import require_alpha
from foosrank_pp.chess.evaluation.field import FIELD_ALPHA, RATING_SD, FieldScreening
from foosrank_pp.chess.evaluation.permutation import PermutationTest, game_scores, permutation_test
from foosrank_pp.chess.evaluation.screening import Screening, contrast
from foosrank_pp.chess.games.grouping import By, Grouping, require_one_player, seats_in
from foosrank_pp.chess.games.selection import Selection
from foosrank_pp.chess.human.constants import UNIT, Constants, as_constants
from foosrank_pp.chess.human.learning import learn_constants
from foosrank_pp.chess.human.weighing import default_likelihood, weigh
from foosrank_pp.chess.moves import (
    BOOK_MOVES,
    BY_VALUE_ALONE,
    FIVE_SIGMA,
    Choices,
    Likelihood,
    Moves,
    opening_note,
)
from foosrank_pp.chess.posterior import CompetenceFit
from foosrank_pp.chess.reference.grid import single_posterior
from foosrank_pp.chess.reference.likelihood import competence_at
from foosrank_pp.chess.saved import load_analysis, save_analysis
from foosrank_pp.chess.sources import gather, open_source, require_python_chess
from foosrank_pp.inference.mcmc.options import Sampling, fresh_seed
from foosrank_pp.model import chess_defaults
from foosrank_pp.results.checks.convergence import convergence_checks
from foosrank_pp.support.arrays import Flags, Floats
from foosrank_pp.support.errors import ConvergenceWarning, InputError, counted, listing
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.execution import Workers
from foosrank_pp.support.files import PathLike
from foosrank_pp.support.progress import Progress, silent

if TYPE_CHECKING:
    from foosrank_pp.games.logs import Log
    from foosrank_pp.results.fit import Fit

__all__ = [
    "FIVE_SIGMA", "By", "CompetenceFit", "Engine", "Grouping", "Likelihood", "Moves", "Screening",
    "Selection", "Workers", "against_grid", "analyse", "build", "check", "coach", "compare_likelihoods",
    "example", "fit", "grid_posterior", "joint", "learn", "permutation_tests", "save_analysis",
    "screen", "screen_field",
]  # fmt: skip

type Source = PathLike | pd.DataFrame | Moves
type Scale = PathLike | Constants | None
"""The constants of the human likelihood. None takes those learned from Lichess blitz."""

_TARGET_ACCEPT = 0.9
_FEW_GAMES = 50
_LONG_TAIL_DRAWS = 2500
_FEW_MOVES = 50


def analyse(
    *sources: Source,
    selection: Selection | None = None,
    engine: Engine | None = None,
    progress: Progress = silent,
) -> Moves:
    """The selected moves of PGN files, saved analyses or tables of values. Only PGN goes to the engine.

    The result's `warnings` account for the games that could not be used.
    """
    if not sources:
        raise InputError("Give at least one PGN file, saved analysis or table of values.")
    return gather(
        [open_source(source) for source in sources], selection or Selection(), engine or Engine(), progress
    )


def example() -> Moves:
    """The bundled analysis of games that Stockfish played at limited strengths."""
    return load_analysis(example_path("chess_engine_games.parquet"))


def fit(
    moves: Moves,
    by: str | Grouping = "player",
    likelihood: str | None = None,
    *,
    hierarchical: bool = True,
    constants: Scale = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    target_accept: float | None = None,
    progress: Progress = silent,
) -> CompetenceFit:
    """The posterior of each group's c. `hierarchical=False` gives the paper's single c for all its games.

    The "human" likelihood also gives Elo, and is the default for moves that an Elo scale can judge. It skips
    the opening moves that its `constants` were learned without, unless `skip_opening` says otherwise. The
    games' Elo tags set its scale, unless `elo_tags` is false or `constants` are given.
    """
    likelihood = likelihood or default_likelihood(moves.judge, constants)
    choices, notes = _prepare(moves, by, likelihood, constants, skip_opening, elo_tags)
    sampling = _sampling(seed, draws or _draws_for(choices, hierarchical), chains, target_accept)
    return _fit(choices, notes, likelihood, hierarchical, sampling, progress)


def build(
    moves: Moves,
    by: str | Grouping = "player",
    likelihood: str | None = None,
    *,
    hierarchical: bool = True,
    constants: Scale = None,
    elo_tags: bool | None = None,
) -> Any:
    """The plain `pm.Model` that `fit` samples, to extend or to sample by other means."""
    from foosrank_pp.chess import declaration as competence

    likelihood = likelihood or default_likelihood(moves.judge, constants)
    choices = _choices(moves, by, likelihood, constants, elo_tags=elo_tags)
    return competence.build(choices, _likelihood(likelihood), hierarchical)


def grid_posterior(moves: Moves, likelihood: str = "gaussian") -> tuple[Floats, Floats]:
    """The paper's method, with no sampling: values of one c for all the moves, and their probabilities."""
    posterior = single_posterior(_choices(moves, By.all, likelihood), 0, _likelihood(likelihood))
    return competence_at(posterior.nodes, _likelihood(likelihood)), posterior.masses


def compare_likelihoods(
    moves: Moves,
    by: str | Grouping = "all",
    likelihoods: Sequence[str] = BY_VALUE_ALONE,
    *,
    constants: Scale = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """The held-out log probability per move under each likelihood and under random play, best first.

    All are scored on the same moves. "human" is held out only on games that its constants never saw.
    """
    widest = Likelihood.human if Likelihood.human in likelihoods else Likelihood.gaussian
    choices = _choices(moves, by, widest, constants, skip_opening=0)
    return held_out.compare_likelihoods(choices, list(map(_likelihood, likelihoods)), progress)


def screen(
    baseline: Moves,
    suspect: Moves,
    likelihood: str = "gaussian",
    *,
    alpha: float = FIVE_SIGMA,
    constants: Scale = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    target_accept: float | None = None,
    progress: Progress = silent,
) -> Screening:
    """Whether one player followed the engine more closely in the suspect games than in the baseline."""
    require_alpha(alpha)
    scale = _scale(likelihood, constants)
    choices, moves = contrast(*(_judged(some, scale, skip_opening) for some in (baseline, suspect)))
    choices, notes = _weighed(choices, moves, scale, _by_tags(elo_tags, constants))
    sampling = _sampling(seed, draws or _draws_for(choices, True), chains, target_accept)
    test = permutation_test(game_scores(choices, _likelihood(likelihood)), choices.group_of_performance == 1)
    return Screening(_fit(choices, notes, likelihood, True, sampling, progress), test, alpha)


def screen_field(
    moves: Moves,
    *,
    alpha: float = FIELD_ALPHA,
    rating_sd: float = RATING_SD,
    constants: Scale = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
) -> FieldScreening:
    """Whether any player of a tournament played above what their rating predicts. Needs no sampling.

    `alpha` is the chance that an honest field raises any flag, if ratings are off by about `rating_sd`.
    """
    require_alpha(alpha)
    if not 0 <= rating_sd <= 1000:
        raise InputError("`rating_sd` must lie between 0 and 1,000.")
    scale = as_constants(constants)
    moves = _judged(moves, scale, skip_opening)
    choices, notes = _weighed(_arrange(moves, By.player), moves, scale, _by_tags(elo_tags, constants))
    ratings = np.array([seat.elo for seat in seats_in(moves)[1]])
    return field.screen_field(choices, ratings, alpha, rating_sd, notes)


def coach(
    moves: Moves,
    *,
    last: int = 20,
    period: str | None = None,
    drift: float | None = None,
    engine: Engine | None = None,
    check_depth: int = CHECK_DEPTH,
    constants: Scale = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    target_accept: float | None = None,
    progress: Progress = silent,
) -> CompetenceFit:
    """One player's Elo over time: the groups of the fit are dates.

    Its `review` holds each game, the `last` games, the phases, and those of the costliest moves that
    `engine` confirms at `check_depth`.
    """
    require_python_chess("Naming moves")
    require_one_player(moves, "Coaching follows one player.")
    if last < 1:
        raise InputError("`last` must be at least 1.")
    if not 1 <= check_depth <= 100:
        raise InputError("`check_depth` must lie between 1 and 100.")
    scale = as_constants(constants)
    judged = periods.in_order_of_time(_judged(moves, scale, skip_opening))
    by_period = periods.by_period(judged, period, drift)
    choices, notes = _weighed(by_period, judged, scale, _by_tags(elo_tags, constants))
    sampling = _sampling(seed, draws or Sampling.draws, chains, target_accept)

    from foosrank_pp.chess.coaching.mistakes import checked_mistakes

    costliest, checked_by, unchecked = checked_mistakes(moves, engine or Engine(), check_depth, progress)
    fitted = _fit(choices, notes + unchecked, Likelihood.human, True, sampling, progress)
    review = findings.review(fitted, judged, last, costliest, moves.skip_opening + 1, checked_by)
    return replace(fitted, review=review)


def joint(
    games: "Log | pd.DataFrame | PathLike | None",
    moves: Moves,
    *,
    elo_tags: bool = True,
    constants: Scale = None,
    skip_opening: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> "Fit":
    """An ordinary rating fit of the results, with each game's moves as further evidence on the same skill.

    With None for `games`, the results are those that `moves` keep. Players start at their earliest Elo tag.
    `settings` are those of `foosrank_pp.fit`, such as `seed`, `drift` or another `start`.
    """
    from foosrank_pp.chess import joint as both
    from foosrank_pp.results import rating

    log, scale = both.results_of(moves) if games is None else rating.as_log(games), as_constants(constants)
    moves, strangers = both.of_players_in(log, _judged(moves, scale, skip_opening))
    choices, notes = _weighed(_arrange(moves, By.all), moves, scale)
    start = chess_defaults.elo_tags(log) if elo_tags else None
    # A learned spread would draw the sections together, since results see only the spread within them.
    wide = round(UNIT * scale.level_sd)
    settings = {"model": "glicko", "start": start or None, "elo_tags": False, "prior_sd": wide} | settings
    fitted = rating.fit(
        log, extend=both.extension(log, moves, choices, progress), progress=progress, **settings
    )
    offset = fitted.draws("moves_offset").mean()
    basis = (
        f"The moves of {counted(len(choices.performances), 'side')} count too, judged by {moves.judge}. "
        f"{opening_note(moves.skip_opening)} Add {offset:.0f} to a rating for the {choices.human().scale}."
    )
    played_at = dict(zip(log.players, fitted.draws("rating").mean(axis=0) + offset, strict=True))
    if beyond := [name for name, elo in played_at.items() if elo > scale.ceiling]:
        notes += (
            f"Moves cannot tell players apart above {scale.ceiling - offset:.0f} here, so tags and "
            f"results alone place {listing(beyond, len(beyond))}.",
        )
    kept = tuple(note for note in fitted.notes if "only the results are read" not in note)
    warnings = both.linked_by_moves(fitted.warnings, log, moves, fitted.specification.walk.rated)
    return replace(fitted, notes=(*kept, basis), warnings=warnings + notes + strangers)


def learn(
    moves: Moves, pool: str, *, skip_opening: int = BOOK_MOVES, progress: Progress = silent
) -> Constants:
    """Constants for the human likelihood from rated games, to `save`. `pool` says whose ratings they are."""
    if unrated := sum(np.isnan(seat.elo) for seat in seats_in(moves)[1]):
        raise InputError(
            f"Learning needs ratings, but there is no Elo for {counted(unrated, 'side')}. "
            "Selecting games with `min_elo=1` leaves them out."
        )
    return learn_constants(moves.after_move(skip_opening), pool, progress)


def permutation_tests(
    moves: Moves, splits: Sequence[Flags], likelihood: str = "gaussian"
) -> list[PermutationTest]:
    """The test of `screen` alone, for many splits. Each marks the suspect sides, in order of appearance."""
    scores = game_scores(_choices(moves, By.all, likelihood, skip_opening=0), _likelihood(likelihood))
    if any(len(split) != len(scores) or split.all() or not split.any() for split in splits):
        raise InputError(f"A split needs {len(scores)} flags, one for each side: some true and some false.")
    return [permutation_test(scores, split) for split in splits]


def _arrange(moves: Moves, by: str | Grouping) -> Choices:
    return (by if isinstance(by, Grouping) else Grouping(by)).arrange(moves)


def _scale(likelihood: str, constants: Scale) -> Constants | None:
    if _likelihood(likelihood) == Likelihood.human:
        return as_constants(constants)
    if constants is not None:
        raise InputError('`constants` belong to `likelihood="human"`.')
    return None


def _judged(moves: Moves, scale: Constants | None, skip_opening: int | None) -> Moves:
    return moves.after_move(scale.skip_opening if scale and skip_opening is None else skip_opening or 0)


def _by_tags(elo_tags: bool | None, constants: Scale) -> bool:
    """Whoever names constants has chosen a scale already."""
    return constants is None if elo_tags is None else elo_tags


def _weighed(
    choices: Choices, moves: Moves, scale: Constants | None, elo_tags: bool = False
) -> tuple[Choices, tuple[str, ...]]:
    choices, notes = weigh(choices, moves, scale, elo_tags) if scale else (choices, ())
    return choices, moves.warnings + notes


def _prepare(
    moves: Moves,
    by: str | Grouping,
    likelihood: str,
    constants: Scale,
    skip_opening: int | None,
    elo_tags: bool | None,
) -> tuple[Choices, tuple[str, ...]]:
    scale = _scale(likelihood, constants)
    moves = _judged(moves, scale, skip_opening)
    return _weighed(_arrange(moves, by), moves, scale, _by_tags(elo_tags, constants))


def _choices(
    moves: Moves,
    by: str | Grouping,
    likelihood: str,
    constants: Scale = None,
    skip_opening: int | None = None,
    elo_tags: bool | None = False,
) -> Choices:
    """For results that have no place for warnings."""
    choices, notes = _prepare(moves, by, likelihood, constants, skip_opening, elo_tags)
    for note in notes[len(moves.warnings) :]:
        warnings.warn(note, stacklevel=3)
    return choices


def _likelihood(name: str) -> Likelihood:
    if name not in Likelihood:
        raise InputError(f'There is no likelihood "{name}". Choose from {", ".join(Likelihood)}.')
    return Likelihood(name)


def _draws_for(choices: Choices, hierarchical: bool) -> int:
    """More where a long tail mixes slowly: a single c, a c from few moves, or a spread from few games."""
    counts = choices.counts()
    plenty = hierarchical and counts["moves"].min() >= _FEW_MOVES and counts["games"].sum() >= _FEW_GAMES
    return Sampling.draws if plenty else _LONG_TAIL_DRAWS


def _sampling(seed: int | None, draws: int, chains: int | None, target_accept: float | None) -> Sampling:
    return Sampling(
        draws=draws,
        chains=chains or Sampling.chains,
        target_accept=_TARGET_ACCEPT if target_accept is None else target_accept,
        seed=fresh_seed() if seed is None else seed,
    )


def _fit(
    choices: Choices,
    notes: tuple[str, ...],
    likelihood: str,
    hierarchical: bool,
    sampling: Sampling,
    progress: Progress,
) -> CompetenceFit:
    from foosrank_pp.chess.posterior.sampling import fit_competence

    fitted = fit_competence(choices, _likelihood(likelihood), hierarchical, sampling, progress)
    if failures := [check.message for check in convergence_checks(fitted.diagnostics) if not check.ok]:
        warnings.warn(" ".join(failures), ConvergenceWarning, stacklevel=3)
    return replace(fitted, warnings=notes)
