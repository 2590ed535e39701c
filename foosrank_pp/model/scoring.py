"""What a log's scores ask of an outcome: goals or margins, and whether ties are settled."""

from collections.abc import Collection

import numpy as np

from foosrank_pp.games.logs import Games
from foosrank_pp.model.settings import Settings
from foosrank_pp.support.errors import InputError

LOW_SCORING = 8.0
"""Up to this mean score, scores are usually counts of single goals."""

_GAMES_FOR_SCORING = 8
_LARGEST_COUNTS = 300
# Standard errors by which draws must fall short.
_TOO_FEW_DRAWS = 2.5


def mean_score(games: Games) -> float:
    return float(np.average(games.score_a + games.score_b, weights=games.counts)) / 2


def ties_are_settled(games: Games) -> bool:
    """Whether there are far fewer draws than chance would bring, judged by games one or two goals apart."""
    apart = np.abs(games.score_a - games.score_b)
    level, two = (
        float(np.sum((apart == gap) * (1 if games.counts is None else games.counts))) for gap in (0, 2)
    )
    # Left alone, a margin of 0 is at least half as common as one of 2 either way.
    expected = (level + two) / 3
    return bool(level < expected / 3 and (expected - level) > _TOO_FEW_DRAWS * np.sqrt(expected * 2 / 3))


def scoring_choices(
    model: Settings, games: Games, asked: Collection[str], notes: list[str]
) -> tuple[list[str], bool]:
    """Those parameters of `goals` that join whatever the games say, and whether the games decide on the
    rest."""
    chosen = [name for name in ("ties_standing", "draw_excess") if name in asked]
    if len(chosen) > 1 or (chosen and model.head_start):
        raise InputError(
            "Use only one of draw_excess, ties_standing and `head_start`: each changes how draws arise."
        )
    open_ = model.scoring is None and mean_score(games) <= _LARGEST_COUNTS
    if open_ and not chosen and not model.head_start and ties_are_settled(games):
        notes.append(
            "Draws are far rarer than chance would make them, so level games are taken to be settled."
        )
        chosen = ["ties_standing"]
    return chosen, open_ and games.total_games >= _GAMES_FOR_SCORING
