"""Every player of a tournament against what their rating predicts.

    a player's level = rating + offset + tilt × (rating - the field's mean) + error

Offset and tilt carry the event's ratings and time control over to the scale of the constants, and come from
the other players. The error stands for a rating that is out of date, and for style. A p-value is the chance
of a level as far above the prediction, and Holm's (1979) method corrects it for the number of players.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from foosrank_pp.chess.human.constants import UNIT, ConstantsSource, PoolConstants, level_at
from foosrank_pp.chess.human.scale import PoolScale
from foosrank_pp.chess.moves import OFFSET_PRIOR_SD, Basis, Moves
from foosrank_pp.chess.reference.grid import GridPosterior
from foosrank_pp.chess.reference.human import GameEvidence
from foosrank_pp.chess.screening.evidence import LITTLE, NO_ACQUITTAL, NOT_THE_CAUSE, require_alpha, strength
from foosrank_pp.chess.weighing import past_opening, weigh
from foosrank_pp.support.arrays import Flags, Floats
from foosrank_pp.support.errors import InputError, counted, listing

FIELD_ALPHA = 0.01
RATING_SD = 150.0
"""Elo points by which an honest player's level may be expected to differ from their rating."""

FEWEST_GAMES = 3
"""One or two honest games look like an engine's more often than the model allows."""

_OFFSET_SD, _TILT_SD = OFFSET_PRIOR_SD / UNIT, 0.2
_OUTLIER = 0.05
"""A player with an adjusted p below this is no yardstick for the others."""


@dataclass(frozen=True, eq=False)
class FieldScreening:
    players: pd.DataFrame
    """player, rating, games, moves, expected, elo, elo_sd, beyond, p, p_adjusted, flagged, evidence.

    The least p comes first. `elo` is the level of the moves alone, with no prior. Past an end of `scale`, it
    and `expected` are NaN, and `beyond` and `expected_beyond` have words. With too few games, p is NaN.
    """
    alpha: float
    rating_sd: float
    scale: PoolScale
    basis: Basis
    warnings: tuple[str, ...] = ()

    @property
    def conclusion(self) -> str:
        table = self.players.dropna(subset="p")
        standing_out = table[table["flagged"] | (table["evidence"] != LITTLE)]
        lines = [
            f'There is {row.evidence} evidence that "{row.player}" played above what '
            f"{'the field' if pd.isna(row.rating) else 'their rating'} predicts: "
            f"p = {row.p_adjusted:.2g} after adjusting for {counted(len(table), 'player')}, "
            f"{'beyond' if row.flagged else 'short of'} the threshold of {self.alpha:.3g}."
            for row in standing_out.itertuples()
        ]
        if table["flagged"].any():
            lines.append("A flag is a reason to look closer, and no finding of cheating.")
        return "\n".join(lines) or (
            f"There is {LITTLE} evidence that any of {counted(len(table), 'player')} played above what their "
            f"rating predicts: the least adjusted p is {table['p_adjusted'].min():.2g}."
        )

    @property
    def limits(self) -> tuple[str, ...]:
        allowance = (
            f"Ratings are taken to be off by about {self.rating_sd:.0f} points. For juniors who improve "
            "quickly, give a larger `rating_sd`."
        )
        ceiling = (
            f"The scale tops out at {self.scale.ceiling:.0f}, so help to a player who is expected to "
            "play near that level will go unseen. So will help that most of the field had."
        )
        return NOT_THE_CAUSE, allowance, NO_ACQUITTAL, ceiling


def screen_field(
    moves: Moves,
    *,
    alpha: float = FIELD_ALPHA,
    rating_sd: float = RATING_SD,
    constants: ConstantsSource = None,
    elo_tags: bool | None = None,
    skip_opening: int | None = None,
) -> FieldScreening:
    """Whether any player of a tournament played above what their mean rating predicts. Needs no sampling.

    `alpha` is the chance that an honest field raises any flag, if ratings are off by about `rating_sd`.
    """
    require_alpha(alpha)
    if not 0 <= rating_sd <= 1000:
        raise InputError("`rating_sd` must lie between 0 and 1,000.")
    moves = past_opening(moves, skip_opening, constants)
    choices = weigh(moves, "player", constants=constants, elo_tags=elo_tags)
    evidence, group, warnings = GameEvidence.of(choices), choices.group_of_performance, list(choices.warnings)
    ratings = pd.Series(moves.ratings).groupby(group).mean().to_numpy()
    levels = [evidence.take(group == player).posterior(flat=True) for player in range(len(ratings))]
    expected, p = field_p_values(levels, ratings, rating_sd, evidence.constants)
    table = choices.counts().rename(columns={"group": "player"})
    if (few := table["games"].to_numpy() < FEWEST_GAMES).all():
        raise InputError(f"No player has the {FEWEST_GAMES} games that a test needs. Give more games.")
    if untested := [f'"{name}"' for name in table["player"][few]]:
        warnings += [f"Not tested, with fewer than {FEWEST_GAMES} games: {listing(untested, len(untested))}."]
    p[few], adjusted, scale = np.nan, np.full(len(p), np.nan), choices.human.scale
    adjusted[~few] = holm(p[~few])
    predicted = scale.columns(expected, 0)
    table.insert(1, "rating", ratings)
    table = table.assign(
        expected=predicted["elo"],
        expected_beyond=predicted["beyond"],
        **scale.columns(*np.array([(level.mean, level.sd) for level in levels]).T),
        p=p,
        p_adjusted=adjusted,
        flagged=adjusted <= alpha,
        evidence=list(map(strength, adjusted)),
    )
    if unrated := [f'"{name}"' for name in table["player"][np.isnan(ratings) & ~few]]:
        warnings.append(
            f"With no Elo tag, {listing(unrated, len(unrated))} could be held only to the field as a whole, "
            "which is a much weaker test."
        )
    ranked = table.sort_values("p", ignore_index=True, kind="stable")
    return FieldScreening(ranked, alpha, rating_sd, scale, choices.basis, tuple(warnings))


def field_p_values(
    levels: list[GridPosterior], ratings: Floats, rating_sd: float, pool: PoolConstants
) -> tuple[Floats, Floats]:
    """Each player's predicted level and one-sided p-value, given the likelihood of each level."""
    rated = ~np.isnan(ratings)
    centre = float(level_at(ratings[rated]).mean()) if rated.any() else pool.level_mean
    claimed = np.where(rated, level_at(ratings), centre)
    error_variance = np.where(rated, rating_sd / UNIT, max(pool.level_sd, rating_sd / UNIT)) ** 2
    excess = np.array([level.mean for level in levels]) - claimed
    precision = 1 / (error_variance + np.array([level.sd for level in levels]) ** 2)
    design = np.c_[np.ones(len(levels)), claimed - centre]

    def against(yardsticks: Flags) -> tuple[Floats, Floats]:
        weighted = design * (precision * yardsticks)[:, None]
        each, pulls = weighted[:, :, None] * design[:, None, :], weighted * excess[:, None]
        # The regression without the player in question.
        covariance = np.linalg.inv(np.diag([_OFFSET_SD**-2, _TILT_SD**-2]) + each.sum(axis=0) - each)
        predicted = claimed + np.einsum("pi,pij,pj->p", design, covariance, pulls.sum(axis=0) - pulls)
        sds = np.sqrt(error_variance + np.einsum("pi,pij,pj->p", design, covariance, design))
        tails = [
            level.masses @ ndtr((mean - level.nodes) / sd)
            for level, mean, sd in zip(levels, predicted, sds, strict=True)
        ]
        return predicted, np.array(tails)

    yardsticks = np.ones(len(levels), bool)
    while True:
        predicted, p = against(yardsticks)
        worst = int(np.argmin(np.where(yardsticks, p, np.inf)))
        if p[worst] * len(p) > _OUTLIER or 2 * (yardsticks.sum() - 1) < len(p):
            return predicted, p
        yardsticks[worst] = False


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
