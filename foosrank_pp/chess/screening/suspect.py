"""Suspect games against the same player's baseline, by an exact permutation test over whole games."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from foosrank_pp.chess.fitting import sampled
from foosrank_pp.chess.games.grouping import choices_by_label, require_one_player
from foosrank_pp.chess.human.constants import ConstantsSource
from foosrank_pp.chess.moves import FIVE_SIGMA, Choices, Moves, join_moves
from foosrank_pp.chess.posterior.fit import CompetenceFit, Difference
from foosrank_pp.chess.reference.grid import log_likelihoods, single_posterior
from foosrank_pp.chess.screening.evidence import NO_ACQUITTAL, NOT_THE_CAUSE, require_alpha, strength
from foosrank_pp.chess.weighing import past_opening, warned, weigh
from foosrank_pp.support.arrays import Flags, Floats
from foosrank_pp.support.errors import InputError, counted

BASELINE, SUSPECT = "baseline", "suspect"

_STEP = 1e-4
# Scores are rounded to as many grades as keep the count of subsets to about a second.
_OPERATIONS = 3e8
_FEWEST_GRADES, _MOST_GRADES = 16, 1000


@dataclass(frozen=True)
class PermutationTest:
    p_value: float
    """The share of all ways to label the games in which the suspect ones score at least as high."""
    smallest_p: float
    """What the p-value would be if every suspect game beat every other."""


@dataclass(frozen=True, eq=False)
class Screening:
    fit: CompetenceFit
    """The hierarchy, with the groups "baseline" and "suspect"."""
    test: PermutationTest
    alpha: float
    limits = (
        NOT_THE_CAUSE,
        "The p-value holds only if the suspect games were chosen before anyone looked at how well they were "
        "played, and for one test. Screening many players needs a smaller `alpha`.",
        NO_ACQUITTAL,
    )

    @property
    def difference(self) -> Difference:
        return self.fit.difference(SUSPECT, BASELINE)

    @property
    def flagged(self) -> bool:
        return self.test.p_value <= self.alpha

    @property
    def reachable(self) -> bool:
        """Whether any play at all could have been flagged in so many games."""
        return self.test.smallest_p <= self.alpha

    @property
    def conclusion(self) -> str:
        threshold = f"the threshold of {self.alpha:.3g} ({-ndtri(self.alpha):.1f}σ)"
        found = (
            f"There is {strength(self.test.p_value)} evidence that the suspect games were played better than "
            f"the baseline: permutation p = {self.test.p_value:.3g}."
        )
        if not self.reachable:
            return (
                f"{found} There are too few games to reach {threshold}: p could not fall below "
                f"{self.test.smallest_p:.3g} whatever was played. Add games, choose a larger `alpha`, or "
                "screen the whole tournament against its ratings by naming no suspect."
            )
        if self.flagged:
            return f"{found} That is beyond {threshold}: a reason to look closer, not a verdict."
        return f"{found} That is short of {threshold}, so the games are neither flagged nor cleared."


def screen(
    baseline: Moves,
    suspect: Moves,
    likelihood: str = "gaussian",
    *,
    alpha: float = FIVE_SIGMA,
    constants: ConstantsSource = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
    **sampler: Any,
) -> Screening:
    """Whether one player followed the engine more closely in the suspect games than in the baseline.

    A game that is in both counts as suspect. The other settings are those of `fit`.
    """
    require_alpha(alpha)
    baseline, suspect = (
        past_opening(some, skip_opening, constants, likelihood) for some in (baseline, suspect)
    )
    shared = baseline.positions["game"].isin(suspect.positions["game"])
    own = baseline.where(~shared)
    if not len(own) or not len(suspect):
        cause = " Every baseline game here is also a suspect game." if len(baseline) and shared.all() else ""
        raise InputError(
            f"Screening needs both suspect games and other games of the player as a baseline.{cause}"
        )
    moves = join_moves([own, suspect])
    require_one_player(moves, "Screening compares a player with themselves.")
    if count := baseline.positions["game"][shared].nunique():
        moves = moves.noting(f"Took {counted(count, 'suspect game')} out of the baseline.")
    labels = pd.Series([BASELINE] * len(own) + [SUSPECT] * len(suspect))
    contrast = choices_by_label(moves, labels, [BASELINE, SUSPECT])
    choices = weigh(moves, contrast, likelihood, constants, elo_tags)
    test = permutation_test(_game_scores(choices), choices.group_of_performance == 1)
    return Screening(sampled(choices, hierarchical=True, **sampler), test, alpha)


def permutation_tests(
    moves: Moves, splits: Sequence[Flags], likelihood: str = "gaussian"
) -> list[PermutationTest]:
    """The test of `screen` alone, for many splits. Each marks the suspect sides, in order of appearance."""
    scores = _game_scores(warned(weigh(moves, likelihood=likelihood), moves))
    if any(len(split) != len(scores) or split.all() or not split.any() for split in splits):
        raise InputError(f"A split needs {len(scores)} flags, one for each side: some true and some false.")
    return [permutation_test(scores, split) for split in splits]


def _game_scores(choices: Choices) -> Floats:
    """For each performance, the slope of its log likelihood at the c of all of them together.

    The groups play no part, so honest games stay exchangeable whatever the likelihood gets wrong.
    """
    levels = single_posterior(choices).mean + np.array([-_STEP, _STEP])
    below, above = log_likelihoods(choices, levels, choices.performance_of_position).T
    return np.asarray((above - below) / (2 * _STEP))


def permutation_test(scores: Floats, suspect: Flags) -> PermutationTest:
    """One-sided. Every labelling is counted, since random ones could not reach 5σ."""
    if 2 * suspect.sum() > len(scores):
        return permutation_test(-scores, ~suspect)
    total, chosen = len(scores), int(suspect.sum())
    top = np.clip(_OPERATIONS // (total * chosen**2), _FEWEST_GRADES, _MOST_GRADES)
    grades = np.rint((scores - scores.min()) / (np.ptp(scores) or 1) * top).astype(int)
    # chance[k, s]: that k games are drawn and their grades sum to s, each being drawn independently.
    # Given k every subset is as likely as any other, and unlike counts these numbers cannot overflow.
    ordered, share = np.sort(grades), chosen / total
    chance = np.zeros((chosen + 1, ordered[-chosen:].sum() + 1))
    chance[0, 0] = 1
    for seen, grade in enumerate(ordered):
        reached = chance[: seen + 2, : chosen * grade + 1]
        drawn = share * reached[:-1, : reached.shape[1] - grade]
        reached *= 1 - share
        reached[1:, grade:] += drawn
    p_value = chance[chosen, grades[suspect].sum() :].sum() / chance[chosen].sum()
    smallest = 1 / math.comb(total, chosen)
    return PermutationTest(min(max(float(p_value), smallest), 1.0), smallest)
