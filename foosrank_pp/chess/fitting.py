"""The competence of groups of moves: by sampling, on the paper's grid, and as a score for each likelihood."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.human.constants import ConstantsSource
from foosrank_pp.chess.moves import BY_VALUE_ALONE, Choices, Moves
from foosrank_pp.chess.posterior.fit import CompetenceFit
from foosrank_pp.chess.reference.grid import (
    LEVEL_LIMIT,
    competence_at,
    log_likelihoods,
    log_prior,
    log_probabilities,
    resolve,
    single_posterior,
)
from foosrank_pp.chess.weighing import default_likelihood, named_likelihood, past_opening, warned, weigh
from foosrank_pp.inference.mcmc.options import Sampling, fresh_seed
from foosrank_pp.support.arrays import Floats, Integers
from foosrank_pp.support.errors import ConvergenceWarning, InputError
from foosrank_pp.support.progress import Progress, silent

_TARGET_ACCEPT = 0.9
_FEW_GAMES = _FEW_MOVES = 50
_LONG_TAIL_DRAWS = 2500
_FOLDS = 5


def fit(
    moves: Moves,
    by: str | Grouping = "player",
    likelihood: str | None = None,
    *,
    hierarchical: bool = True,
    constants: ConstantsSource = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
    **sampler: Any,
) -> CompetenceFit:
    """The posterior of each group's c. `hierarchical=False` gives the paper's single c for all its games.

    The "human" likelihood also gives Elo, and is the default for moves that an Elo scale can judge. It skips
    the opening moves that its `constants` were learned without, unless `skip_opening` says otherwise. The
    games' Elo tags set its scale, unless `elo_tags` is false or `constants` are given. `sampler` takes
    `seed`, `draws`, `chains`, `target_accept` and `progress`.
    """
    likelihood = likelihood or default_likelihood(moves.judge, constants)
    judged = past_opening(moves, skip_opening, constants, likelihood)
    return sampled(weigh(judged, by, likelihood, constants, elo_tags), hierarchical, **sampler)


def sampled(
    choices: Choices,
    hierarchical: bool,
    *,
    seed: int | None = None,
    draws: int | None = None,
    chains: int | None = None,
    target_accept: float | None = None,
    progress: Progress = silent,
) -> CompetenceFit:
    from foosrank_pp.chess.posterior.target import competence_target
    from foosrank_pp.inference.mcmc.sampler import sample

    # A long tail mixes slowly: that of a single c, of a c from few moves, or of a spread from few games.
    counts = choices.counts()
    plenty = hierarchical and counts["moves"].min() >= _FEW_MOVES and counts["games"].sum() >= _FEW_GAMES
    sampling = Sampling(
        draws=draws or (Sampling.draws if plenty else _LONG_TAIL_DRAWS),
        chains=chains or Sampling.chains,
        target_accept=_TARGET_ACCEPT if target_accept is None else target_accept,
        seed=fresh_seed() if seed is None else seed,
    )
    target = competence_target(choices, hierarchical, progress)
    fitted = CompetenceFit(sample(target, sampling, progress), choices, sampling)
    if fitted.failures:
        warn(" ".join(fitted.failures), ConvergenceWarning, stacklevel=3)
    return fitted


def build(
    moves: Moves,
    by: str | Grouping = "player",
    likelihood: str | None = None,
    *,
    hierarchical: bool = True,
    constants: ConstantsSource = None,
    elo_tags: bool | None = None,
) -> Any:
    """The plain `pm.Model` that `fit` samples, to extend or to sample by other means."""
    from foosrank_pp.chess.declaration import declare

    likelihood = likelihood or default_likelihood(moves.judge, constants)
    choices = weigh(past_opening(moves, None, constants, likelihood), by, likelihood, constants, elo_tags)
    return declare(warned(choices, moves), hierarchical)


def grid_posterior(moves: Moves, likelihood: str = "gaussian") -> tuple[Floats, Floats]:
    """The paper's method, with no sampling: values of one c for all the moves, and their probabilities."""
    choices = warned(weigh(past_opening(moves, None, None, likelihood), likelihood=likelihood), moves)
    levels, masses = single_posterior(choices)
    return competence_at(levels, choices.likelihood), masses


def compare_likelihoods(
    moves: Moves,
    by: str | Grouping = "all",
    likelihoods: Sequence[str] = BY_VALUE_ALONE,
    *,
    constants: ConstantsSource = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """likelihood, score, se, behind_best, se_behind: held-out log probability per move, best first.

    All are scored on the same moves, beside random play. Games are dealt to five folds in turn, and standard
    errors treat games as independent. "human" is held out only on games that its constants never saw.
    """
    choices = warned(weigh(moves, by, "human" if "human" in likelihoods else "gaussian", constants), moves)
    game = choices.game_of_performance[choices.performance_of_position]
    if game.max() < 1:
        raise InputError("A held-out score needs at least two games.")
    logs = {"random": -np.log(np.diff(choices.starts))}
    for likelihood in map(named_likelihood, likelihoods):
        logs[likelihood.value] = np.empty(len(game))
        for group in range(len(choices.groups)):
            progress(f"Scoring {likelihood}", group, len(choices.groups))
            rows = np.flatnonzero(choices.group_of_position == group)
            logs[likelihood][rows] = _held_out(replace(choices, likelihood=likelihood), rows, game % _FOLDS)

    def per_move(values: Floats) -> tuple[float, float]:
        residuals = np.bincount(game, values - values.mean())
        return float(values.mean()), np.sqrt(residuals.var(ddof=1) * len(residuals)) / len(game)

    ranked = sorted(logs, key=lambda name: -logs[name].mean())
    table = [(name, *per_move(logs[name]), *per_move(logs[ranked[0]] - logs[name])) for name in ranked]
    scores = pd.DataFrame(table, columns=["likelihood", "score", "se", "behind_best", "se_behind"])
    return scores.assign(skip_opening=choices.skip_opening)


def _held_out(choices: Choices, rows: Integers, fold: Integers) -> Floats:
    """Each move's log probability, averaged over the posterior of a single c from the other folds."""

    def without_each_fold(levels: Floats) -> Floats:
        by_fold = log_likelihoods(choices, levels, fold, rows)
        return log_prior(levels, choices) + (1 - np.eye(len(by_fold))) @ by_fold

    posteriors = resolve(without_each_fold, -LEVEL_LIMIT, LEVEL_LIMIT)
    with np.errstate(divide="ignore"):
        log_masses = np.log([posterior.masses for posterior in posteriors]).T
    blocks = log_probabilities(choices, posteriors[0].nodes, rows)
    return np.concatenate([logsumexp(logs + log_masses[:, fold[block]], axis=0) for block, logs in blocks])
