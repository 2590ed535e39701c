"""Logs that read without a fault, yet may not mean what they were taken to mean."""

import numpy as np

from foosrank_pp.games.reading.cells import measure
from foosrank_pp.games.reading.draft import Draft
from foosrank_pp.games.reading.findings import Answer, Question
from foosrank_pp.games.reading.layout import Layout, as_setting, columns_found
from foosrank_pp.games.reading.options import Settings
from foosrank_pp.games.reading.spellings import name_key
from foosrank_pp.games.reading.table import Table
from foosrank_pp.games.reading.vocabulary import meaning_of, words_of
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.errors import InputError, listing

_LOW_SCORE_WORDS = {"golf", "course", "strokes", "par", "hole", "holes", "putts", "gross", "faults"}
_HIGH_SCORE_WORDS = {"points", "point", "pts", "goals", "runs", "pins", "punkte", "tore", "puntos", "goles"}
_AMOUNTS = {"amount", "quantity", "qty", "num", "votes", "total", "tally", "value", "games", "occurrences"}
_NO_KIND_OF_GAME = (
    r".*\d|.*(final|group|round|league|cup|friendly|play.?off|regular|singles|doubles| vs?\.? ).*"
)
_KINDS_OF_GAME = (["game"], ["sport"], ["discipline"], ["game", "name"])
# Where the highest score wins, somebody sooner or later scores less than this.
_POOR_SCORE = 6
_GAMES_TO_JUDGE = 8


def raise_doubts(draft: Draft, table: Table, layout: Layout, settings: Settings) -> None:
    """Ask where another reading is likely."""
    unused = [c for c, cells in enumerate(table.columns) if c not in layout.used and cells.sample]
    if settings.on_trial and not _is_plausible(draft, table, layout):
        raise InputError("The proposal does not fit the log.")
    # In the clean layout the scores are the game's, and the highest wins, by definition.
    clean = [table.header(column) for column in layout.measures] == ["score_a", "score_b"]
    if draft.has_scores and not (settings.columns or clean) and _sticks_to_players(draft, table, layout):
        raise InputError(
            f"{table.name}: each player has much the same {' and '.join(map(table.header, layout.measures))} "
            "in every game, as with ranking points. Name the result with `columns`; if these are the scores, "
            f"give {as_setting(layout.spelled(table))}.\n{columns_found(table)}"
        )
    if layout.measures and not (layout.says_who_won or clean) and settings.lowest_wins is None:
        _of_direction(draft, table, layout, settings)
    if not (settings.where or settings.on_trial or layout.votes or "mixed-games" in settings.accept):
        _of_kinds_of_game(table, unused)
    if not settings.columns:
        _of_rankings(draft, table, layout, unused)
        if not layout.measures and "loser" in layout:
            _of_lone_winners(draft, table, layout)
        if not layout.measures and layout.side_roles and not layout.votes:
            _of_counts(draft, table, layout, unused)


def _of_direction(draft: Draft, table: Table, layout: Layout, settings: Settings) -> None:
    if "place" in layout or "time" in layout or ("points" in layout and not settings.on_trial):
        return
    hints = [header for header in table.headers or () if _LOW_SCORE_WORDS.intersection(words_of(header))]
    words = {word for column in layout.measures for word in words_of(table.header(column))}
    doubt = f"given its column {hints[0]}" if hints and draft.outcomes.max() > 1 else None
    # A proposal is about the columns; which way they run is a question for later.
    if draft.events is None and not (doubt or settings.on_trial):
        high = draft.outcomes.reshape(-1, 2).max(axis=1)
        counts_up = draft.marking in ("home", "venue") or words & _HIGH_SCORE_WORDS
        if (
            np.isin(draft.outcomes, (1, 2)).all()
            and high.max() == 2
            and (words & {"result", "place", "rank", "position"} or len(high) >= _GAMES_TO_JUDGE)
        ):
            doubt = "since 1 and 2 could be places, of which the lowest wins, or scores"
        elif (
            not counts_up
            and draft.outcomes.min() >= _POOR_SCORE
            and 2 * np.unique(high, return_counts=True)[1].max() < len(high)
        ):
            doubt = "since none is low and they stop at no target, as in golf"
    if doubt:
        raise InputError(
            f"Cannot tell which way the scores of {table.name} run, {doubt}. "
            "Give `lowest_wins=True` if the lowest wins, or `lowest_wins=False` if the highest does."
        )


def _of_kinds_of_game(table: Table, unused: list[int]) -> None:
    for column in unused:
        cells, header = table.columns[column], table.header(column)
        recur = 1 < len(kinds := {name_key(text): text for text in cells.sample}) <= len(table) / 2
        if words_of(header) in _KINDS_OF_GAME and recur and not cells.mostly(_NO_KIND_OF_GAME):
            options = listing((f"`where={f'{header}={kind}'!r}`" for kind in kinds.values()), len(kinds))
            raise InputError(
                f"{table.name} holds several kinds of game in column {header}, and skill may differ between "
                f"them. Choose one: {options}. To rate them together, give `accept='mixed-games'`."
            )


def _of_rankings(draft: Draft, table: Table, layout: Layout, unused: list[int]) -> None:
    """Beside a score, a time or other places, "rank" may be a standing from before the event."""
    ranks = [table.header(c) for c in layout["place"] if "rank" in table.header(c).lower()]
    others = [c for c in unused if meaning_of(table.header(c)).has("score", "points", "clock")]
    others += [c for c in unused if np.count_nonzero(table.columns[c].equals("1")) >= len(draft)]
    if ranks and others and not _is_plausible(draft, table, layout):
        raise Question(
            f"Cannot tell how to read {table.name}: {ranks[0]} looks like a standing, not a finishing place.",
            otherwise="Name the result's column with `columns`, as place, points or time.",
            after=columns_found(table),
        )


def _of_lone_winners(draft: Draft, table: Table, layout: Layout) -> None:
    winners, losers = draft.side_sizes.reshape(-1, 2).T
    if len(draft) > 2 and np.mean((winners == 1) & (losers > 1)) > 0.8:
        apart = Layout({**layout.without("loser").roles, "player": layout["loser"]})
        raise Question(
            f"Cannot tell how to read {table.name}: in most games one player beats several.",
            [
                Answer("If each played alone:", [apart.spelled(table)]),
                Answer("If the losers were a team:", [layout.spelled(table)]),
            ],
            "Give `columns` the losers as player if each played alone, or as loser if they were a team.",
        )


def _of_counts(draft: Draft, table: Table, layout: Layout, unused: list[int]) -> None:
    """An undated table that has each result once, and a column of whole numbers, is a table of totals."""
    whole = [
        c for c in unused if table.columns[c].matches(r"\d+").all() and not table.columns[c].numbers_rows
    ]
    if len(whole) != 1 or draft.times is not None or draft.counts is not None or draft.side_sizes.max() > 1:
        return
    if len(np.unique(np.c_[draft.members.reshape(-1, 2), draft.outcomes[::2]], axis=0)) == len(draft):
        pairs = np.sort(draft.members.reshape(-1, 2))
        # A table of counts has a row for each way that a pair's games ended.
        if _AMOUNTS.intersection(words_of(header := table.header(whole[0]))) or (
            "loser" in layout and len(pairs) > 4 and len(np.unique(pairs, axis=0)) < 0.6 * len(pairs)
        ):
            raise Question(
                f"Cannot tell whether column {header} of {table.name} counts games.",
                [
                    Answer("If it does:", [Layout({**layout.roles, "count": whole}).spelled(table)]),
                    Answer("If each row is one game:", [layout.spelled(table)]),
                ],
            )


def _sticks_to_players(draft: Draft, table: Table, layout: Layout) -> bool:
    """Whether the outcomes vary between players, but hardly from one of a player's games to the next."""
    values = np.repeat(draft.outcomes, draft.side_sizes)
    for column in layout["points"]:
        values = table.columns[column].map(measure)[draft.rows]
    players, values = draft.members[np.isfinite(values)], values[np.isfinite(values)]
    games = np.bincount(players)
    repeats = len(values) - np.count_nonzero(games)
    if repeats < _GAMES_TO_JUDGE or len(np.unique(values[:1000])) < 4:
        return False
    own_means = np.bincount(players, values) / np.maximum(games, 1)
    return bool(np.sum((values - own_means[players]) ** 2) / repeats < 0.05 * values.var())


def _is_plausible(draft: Draft, table: Table, layout: Layout) -> bool:
    """Whether scores are the game's own, and places run from 1 to the size of the field."""
    if "time" not in layout and _sticks_to_players(draft, table, layout):
        return False
    if draft.events is None:
        return True
    if len(np.unique(draft.rows)) < 0.8 * len(table):
        return False
    starts, places = starts_from_sizes(draft.game_sizes)[:-1], np.nan_to_num(draft.outcomes, posinf=1.5)
    ranked = (np.minimum.reduceat(places, starts) == 1) & (
        np.maximum.reduceat(places, starts) <= draft.game_sizes
    )
    return bool(ranked.mean() >= 0.9)
