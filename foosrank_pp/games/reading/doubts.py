"""Logs that read without a fault, yet may not mean what they were taken to mean."""

import numpy as np

from foosrank_pp.games.reading.cells import measure
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.layout import Layout
from foosrank_pp.games.reading.sheet import Question, Sheet
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import labels
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.errors import InputError, listing

_LOW_SCORE_WORDS = "golf|course|strokes|par|holes?|putts|gross|faults"
_HIGH_SCORE_WORDS = "points?|pts|goals|runs|pins|punkte|tore|puntos|goles"
_AMOUNTS = "amount|quantity|qty|num|votes|total|tally|value|games|occurrences"
_NO_KIND_OF_GAME = (
    r".*\d|.*(final|group|round|league|cup|friendly|play.?off|regular|singles|doubles| vs?\.? ).*"
)
_KINDS_OF_GAME = "game|sport|discipline|game name"
# Where the highest score wins, somebody sooner or later scores less than this.
_POOR_SCORE = 6
_GAMES_TO_JUDGE = 8


def raise_doubts(draft: Draft, sheet: Sheet) -> None:
    """Ask where another reading is likely."""
    layout, settings = sheet.layout, sheet.settings
    if settings.on_trial and not _is_plausible(draft, sheet):
        raise InputError("The proposal does not fit the log.")
    # In the clean layout the scores are the game's, and the highest wins, by definition.
    clean = labels(layout.measures) == "score_a, score_b"
    if draft.has_scores and not (settings.columns or clean) and _sticks_to_players(draft, sheet):
        raise InputError(
            f"{sheet.name}: each player has much the same {labels(layout.measures, ' and ')} "
            "in every game, as with ranking points. Name the result with `columns`; if these are the scores, "
            f"give {layout.setting}.\n{sheet.outline}"
        )
    runs_either_way = layout.measures and not (layout.says_who_won or clean) and settings.lowest_wins is None
    if runs_either_way and (sign := _sign_that_lowest_wins(draft, sheet)):
        raise InputError(
            f"Cannot tell which way the scores of {sheet.name} run, {sign}. "
            "Give `lowest_wins=True` if the lowest wins, or `lowest_wins=False` if the highest does."
        )
    if not (settings.where or settings.on_trial or layout.votes or "mixed-games" in settings.accept):
        _of_kinds_of_game(sheet)
    if not settings.columns:
        _of_rankings(draft, sheet)
        if not layout.measures and "loser" in layout:
            _of_lone_winners(draft, sheet)
        if not layout.measures and layout.sides and not layout.votes:
            _of_counts(draft, sheet)


def _sign_that_lowest_wins(draft: Draft, sheet: Sheet) -> str | None:
    layout, on_trial = sheet.layout, sheet.settings.on_trial
    if layout.of("place", "time") or ("points" in layout and not on_trial):
        return None
    if (
        hints := [own for own in sheet.columns if own.has_word(_LOW_SCORE_WORDS)]
    ) and draft.outcomes.max() > 1:
        return f"given its column {hints[0].header}"
    # A proposal is about the columns; which way they run is a question for later.
    if draft.events is not None or on_trial:
        return None
    high = draft.outcomes.reshape(-1, 2).max(axis=1)
    ranked = any(column.has_word("result|place|rank|position") for column in layout.measures)
    if high.max() == 2 and np.isin(draft.outcomes, (1, 2)).all() and (ranked or len(high) >= _GAMES_TO_JUDGE):
        return "since 1 and 2 could be places, of which the lowest wins, or scores"
    if draft.marking in ("home", "venue") or any(own.has_word(_HIGH_SCORE_WORDS) for own in layout.measures):
        return None
    if draft.outcomes.min() >= _POOR_SCORE and 2 * np.unique(high, return_counts=True)[1].max() < len(high):
        return "since none is low and they stop at no target, as in golf"
    return None


def _of_kinds_of_game(sheet: Sheet) -> None:
    for column in (column for column in sheet.unused if column.is_called(_KINDS_OF_GAME)):
        kinds = {name_key(text): f"{column.label}={text}" for text in column.sample}
        if 1 < len(kinds) <= len(sheet) / 2 and not column.mostly(_NO_KIND_OF_GAME):
            options = listing((f"`where={kind!r}`" for kind in kinds.values()), len(kinds))
            raise InputError(
                f"{sheet.name} holds several kinds of game in column {column.label}, and skill may differ "
                f"between them. Choose one: {options}. To rate them together, give `accept='mixed-games'`."
            )


def _of_rankings(draft: Draft, sheet: Sheet) -> None:
    """Beside a score, a time or other places, "rank" may be a standing from before the event."""
    ranks = [column.label for column in sheet.layout["place"] if "rank" in column.label.lower()]
    others = (
        c.meaning.has("score", "points", "clock") or c.equals("1").sum() >= len(draft) for c in sheet.unused
    )
    if ranks and any(others) and not _is_plausible(draft, sheet):
        raise InputError(
            f"Cannot tell how to read {sheet.name}: {ranks[0]} looks like a standing, not a finishing "
            f"place.\nName the result's column with `columns`, as place, points or time.\n{sheet.outline}"
        )


def _of_lone_winners(draft: Draft, sheet: Sheet) -> None:
    winners, losers = draft.side_sizes.reshape(-1, 2).T
    if len(draft) > 2 and np.mean((winners == 1) & (losers > 1)) > 0.8:
        raise Question(
            f"Cannot tell how to read {sheet.name}: in most games one player beats several.",
            ("If each played alone:", [sheet.layout.recast("loser", "player")]),
            ("If the losers were a team:", [sheet.layout]),
            otherwise="Give `columns` the losers as player if each played alone, "
            "or as loser if they were a team.",
        )


def _of_counts(draft: Draft, sheet: Sheet) -> None:
    """An undated table that has each result once, and a column of whole numbers, is a table of totals."""
    whole = [column for column in sheet.unused if column.matches(r"\d+").all() and not column.numbers_rows]
    if len(whole) != 1 or draft.times is not None or draft.counts is not None or draft.side_sizes.max() > 1:
        return
    pairs, layout = draft.members.reshape(-1, 2), sheet.layout
    if len(np.unique(np.c_[pairs, draft.outcomes[::2]], axis=0)) < len(draft):
        return
    # A table of counts has a row for each way that a pair's games ended.
    both_ways = len(pairs) > 4 and len(np.unique(np.sort(pairs), axis=0)) < 0.6 * len(pairs)
    if whole[0].has_word(_AMOUNTS) or ("loser" in layout and both_ways):
        raise Question(
            f"Cannot tell whether column {whole[0].label} of {sheet.name} counts games.",
            ("If it does:", [Layout({**layout.roles, "count": whole})]),
            ("If each row is one game:", [layout]),
        )


def _sticks_to_players(draft: Draft, sheet: Sheet) -> bool:
    """Whether the outcomes vary between players, but hardly from one of a player's games to the next."""
    values = np.repeat(draft.outcomes, draft.side_sizes)
    for column in sheet.layout["points"]:
        values = column.map(measure)[draft.rows]
    players, values = draft.members[np.isfinite(values)], values[np.isfinite(values)]
    games = np.bincount(players)
    repeats = len(values) - np.count_nonzero(games)
    if repeats < _GAMES_TO_JUDGE or len(np.unique(values[:1000])) < 4:
        return False
    own_means = np.bincount(players, values) / np.maximum(games, 1)
    return bool(np.sum((values - own_means[players]) ** 2) / repeats < 0.05 * values.var())


def _is_plausible(draft: Draft, sheet: Sheet) -> bool:
    """Whether scores are the game's own, and places run from 1 to the size of the field."""
    if "time" not in sheet.layout and _sticks_to_players(draft, sheet):
        return False
    if draft.events is None:
        return True
    if len(np.unique(draft.rows)) < 0.8 * len(sheet):
        return False
    starts, places = starts_from_sizes(draft.game_sizes)[:-1], np.nan_to_num(draft.outcomes, posinf=1.5)
    best, worst = np.minimum.reduceat(places, starts), np.maximum.reduceat(places, starts)
    return bool(np.mean((best == 1) & (worst <= draft.game_sizes)) >= 0.9)
