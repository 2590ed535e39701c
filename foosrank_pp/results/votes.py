"""What a team that ranks models asks of a fit: win rates, a board for each category, and its judges."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import level_codes, member_levels
from foosrank_pp.model.terms.judges import Judges, Leanings
from foosrank_pp.results.fit import Fit
from foosrank_pp.results.forecasts.predicting import chances_by_draw
from foosrank_pp.results.leaderboard import anchor_weights, board, summarise
from foosrank_pp.support.errors import InputError

LEANING, CARELESS = 20.0, 0.7
"""A judge is named if the whole interval lies beyond so many points of leaning, or below this sharpness."""

_DRAWS = 2000


def win_rates(fit: Fit, players: Sequence[str]) -> pd.DataFrame:
    """The share of votes that the row's model can expect against the column's, a tie being half."""
    names, (one, other) = np.array(players, object), np.triu_indices(len(players), 1)
    fixtures = pd.DataFrame({"side_a": names[one], "side_b": names[other], "neutral": True})
    rates = np.full((len(names), len(names)), 0.5)
    if len(fixtures):
        rates[one, other] = chances_by_draw(fit, fixtures, _DRAWS).mean(axis=0) @ [1, 0.5, 0]
        rates[other, one] = 1 - rates[one, other]
    return pd.DataFrame(rates, list(players), list(players))


def category_boards(fit: Fit) -> dict[tuple[str, str], pd.DataFrame]:
    """By a column of `skill_by` and its value: the leaderboard of those who have games with that value."""
    log, boards, overall = fit.games, {}, fit.draws("rating").astype(float)
    number = {player: at for at, player in enumerate(log.players)}
    for chain in fit.design.chains:
        term, column, labels = chain.term, str(chain.term.column), chain.timeline.labels
        if term.keys != "player and level" or term.transient or column not in log.game_columns:
            continue
        key, offsets = {label: at for at, label in enumerate(labels)}, fit.draws(term.current)
        levels = member_levels(log, column)[log.side_starts[log.game_starts[:-1]]]
        for level in sorted({label[1] for label in labels}):
            part = log.select(levels == level)
            draws = overall[:, [number[player] for player in part.players]]
            draws += offsets[:, [key[player, level] for player in part.players]]
            anchor = fit.specification.anchor
            anchor = anchor if anchor is None or anchor in part.players else "league"
            figures = summarise(draws, anchor_weights(part, anchor))
            boards[column, level] = board(part, fit.day(), fit.specification, figures, draws, 0, False)
    return boards


def judges(fit: Fit) -> pd.DataFrame:
    """Each judge's votes, leaning to the first slot in points beyond that of all, and sharpness, with
    intervals. Those who are `careless`, or whose `leans` is "first" or "second", come first."""
    specification, terms = fit.specification, fit.shown().terms()
    if not (found := specification.terms_of(Judges)):
        raise InputError("This fit knows no judges. Fit it with `judge`.")
    term, leanings = found[0], specification.terms_of(Leanings)[0]
    codes = level_codes(fit.games, str(term.column), term.levels)
    votes = np.bincount(codes + 1, fit.games.repeats, len(term.levels) + 1)[1:].astype(np.int64)
    table = pd.DataFrame({"judge": term.levels, "votes": votes})
    for name, own in (("leaning", leanings), ("sharpness", term)):
        figures = terms[own.name].set_index("level").loc[list(term.levels), ["mean", "low", "high"]]
        table[[name, f"{name}_low", f"{name}_high"]] = figures.to_numpy()
    sides = [table["leaning_low"] > LEANING, table["leaning_high"] < -LEANING]
    table["leans"] = np.select(sides, ["first", "second"], "")
    table["careless"] = table["sharpness_high"] < CARELESS
    order = np.lexsort((-votes, table["leans"] == "", ~table["careless"]))
    return table.iloc[order].reset_index(drop=True)
