"""Who should play whom next."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foosrank_pp.games.logs import TEAM_JOINER, Games
from foosrank_pp.inference.predictors import game_columns, weighted_sum
from foosrank_pp.model.design import Design
from foosrank_pp.model.endings import ending_for
from foosrank_pp.results.beliefs import Beliefs
from foosrank_pp.results.forecasts.games import Matchup
from foosrank_pp.results.forecasts.prospects import prospect_of, two_sided, typical_fixture
from foosrank_pp.results.questions import members_of
from foosrank_pp.support.errors import InputError


def matchmake(
    beliefs: Beliefs,
    present: Sequence[str],
    *,
    team_size: int | None = None,
    goal: str = "fair",
    top: int = 5,
    newcomers: bool = False,
    everyone: bool = False,
) -> pd.DataFrame:
    """Line-ups from those present: the fairest, or with goal="learn" those that would teach the most.

    Teams are of a size that the log usually has, unless `team_size` is given or `everyone` is to play.
    Any columns that the model uses count as blank.
    """
    from foosrank_pp.results.forecasts.matchmaking import shortlist, side_sizes

    typed = [present] if isinstance(present, str) else present
    present = [name for text in typed for name in members_of(text, beliefs.games.players)]
    if len(present) < 2:
        raise InputError("Name at least two players who are present.")
    names = np.array([side[0] for side in beliefs.sides([[player] for player in present], newcomers)], object)
    draws, noise = beliefs.skills(list(names), beliefs.day(None))
    ending, matchup = (
        ending_for(beliefs.games, beliefs.specification),
        _matchup(beliefs, *side_sizes(beliefs.games, len(names), team_size, everyone)),
    )
    line_ups = shortlist(
        draws.mean(axis=0),
        np.cov(draws.T, ddof=0) + noise,
        beliefs.specification.outcome,
        matchup,
        ending,
        goal,
        top,
    )
    shown, rows = np.where(np.isin(names, beliefs.games.players), names, np.array(present, object)), []
    for a, b, information in line_ups:
        prospect = prospect_of(
            beliefs, typical_fixture(beliefs, [list(names[a]), list(names[b])]), own_terms=False
        )
        chances = beliefs.specification.outcome.results(
            *next(two_sided(beliefs, prospect).each()), ending
        ).mean(axis=1)
        rows.append((TEAM_JOINER.join(shown[a]), TEAM_JOINER.join(shown[b]), *chances, information))
    table = pd.DataFrame(rows, columns=["side_a", "side_b", "p_a", "p_draw", "p_b", "information"])
    if goal == "fair":
        table = table.iloc[np.argsort(np.abs(table["p_a"] - table["p_b"]), kind="stable")]
    return table.head(top).reset_index(drop=True)


def _matchup(beliefs: Beliefs, size_a: int, size_b: int) -> Matchup:
    names, day = [f"{number:09}" for number in range(size_a + size_b)], beliefs.day(None)
    fixture = typical_fixture(beliefs, [names[:size_a], names[size_a:]])
    values = {
        name: float(np.mean(value))
        for name, value in (beliefs.values(day) | beliefs.outcome_values(fixture, day)).items()
    }
    weights = beliefs.loadings(fixture, 0).weight
    if not isinstance(fixture, Games):
        return Matchup(weights * np.repeat([1, -1], [size_a, size_b]), 0.0, values)
    shift = weighted_sum(game_columns(Design(fixture, beliefs.specification), "difference"), values, 1)
    return Matchup(weights, float(shift[0]), values)
