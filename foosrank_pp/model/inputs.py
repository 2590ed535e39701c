"""What a model takes from its log and from the user, checked: columns, counts, starts and the anchor."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.games.columns import find, keep_columns, no_such_column, numbers_of, split_name
from foosrank_pp.games.logs import Games, Log, Placings
from foosrank_pp.games.outliers import acceptance, accepted, wild_values
from foosrank_pp.games.reading import name_key
from foosrank_pp.games.reading.starting import read_start, yet_to_play
from foosrank_pp.games.reading.table import cell_text
from foosrank_pp.games.scale import NEWCOMER_RATING
from foosrank_pp.model.design import Design
from foosrank_pp.model.outcomes.base import Outcome
from foosrank_pp.model.priors import Prior
from foosrank_pp.model.settings import Settings, Starts
from foosrank_pp.model.terms.base import FIXED_SD, Term
from foosrank_pp.model.terms.start import Newcomers, Start
from foosrank_pp.model.terms.walk import Walk
from foosrank_pp.support.arrays import row_of_item
from foosrank_pp.support.errors import InputError, counted, near_matches

_LEAKING = 0.9
_NUMERIC = ("effect", "curve", "margin", "weight", "own_terms", "terms")


def with_counts[Kind: Log](log: Kind, column: str) -> Kind:
    """A row with a count of 0 stands for no games. The reader may have taken these counts already."""
    name, listed = split_name(column)
    if (found := find(log, name, listed)) is None:
        if name_key(name) != "count" or log.counts is None:
            raise no_such_column(log, name, listed, "`count`")
        return log
    if found[1]:
        raise InputError(f"`count` needs one value for a whole game, but {name!r} has one for each side.")
    counts = numbers_of(keep_columns(log, {name: listed}, {}), name)
    if log.counts is not None and np.array_equal(counts, log.counts):
        return log
    if len(wrong := np.flatnonzero(~(counts >= 0) | (counts % 1 != 0) | (counts > 1e12))):
        raise InputError(
            f"{name!r} must give a whole number of games, zero or more, but does not at "
            f"{log.locate(wrong[:5])}. For a fractional one, use `weight`."
        )
    return replace(log, counts=counts.astype(np.int64) * (1 if log.counts is None else log.counts)).select(
        counts > 0
    )


def _refuse_leaks(model: Settings, log: Log) -> None:
    for name, listed in (
        split_name(given) for role, given in model.named_columns() if role in ("effect", "curve")
    ):
        if (column := find(log, name, listed)) and (share := _tells_winners(log, *column[:2])) >= _LEAKING:
            raise InputError(
                f"{name} all but gives away the result: it tells winners from losers {share:.0%} of the "
                "time. If it is known only after the game, use it as a `margin` instead. If it is known "
                "before, read the log with `accept=['leaks']`."
            )


def _tells_winners(log: Log, values: Any, by_side: bool) -> float:
    """The area under the ROC curve, read whichever way round is better."""
    contrast = np.array(pd.factorize(values, sort=True)[0] if values.dtype == object else values, float)
    blank = np.isnan(contrast)
    contrast[blank] = 0.0 if blank.all() else np.median(contrast[~blank])
    if isinstance(log, Placings):
        if not by_side:
            return 0.5
        event = row_of_item(log.game_starts)
        places = pd.Series(log.places, dtype=float).groupby(event)
        result = (places.rank(ascending=False) - places.rank()).to_numpy(float)
        contrast = contrast - (np.bincount(event, contrast) / np.bincount(event))[event]
    else:
        assert isinstance(log, Games)
        result = log.result.astype(float)
        if by_side:
            # Both ways round, so that a log which lists the winner first is judged like any other.
            lead = contrast[::2] - contrast[1::2]
            contrast, result = np.append(lead, -lead), np.append(result, -result)
    ranks, won = pd.Series(contrast[result != 0]).rank().to_numpy(), result[result != 0] > 0
    if min(won.sum(), (~won).sum()) < 10 * (1 + by_side):
        return 0.5
    area = float((ranks[won].mean() - (won.sum() + 1) / 2) / (~won).sum())
    return max(area, 1 - area)


def without_wild_values[Kind: Log](log: Kind, *models: Settings) -> Kind:
    """Refuse, or skip as the reader was told to, the rows with a wild number in a column that a term uses."""
    if log.unvetted is None:
        return log
    skip, accept = log.unvetted
    for model in models * ("leaks" not in accept):
        _refuse_leaks(model, log)
    bad, found = np.zeros(len(log), bool), []
    named = (given for model in models for setting, given in model.named_columns() if setting in _NUMERIC)
    for name, listed in dict.fromkeys(map(split_name, named)):
        if (column := find(log, name, listed)) is None or (values := column[0]).dtype == object:
            continue
        games = row_of_item(log.game_starts) if column[1] else np.arange(len(log))
        # The sets of a match, or a pair's wins and losses, all repeat one row of the file.
        first = np.r_[True, np.diff(log.lines) != 0][games]
        wild = np.isin(values, values[first][wild_values(values[first])])
        if (doubted := wild & ~accepted("values", log.lines[games], accept)).any():
            bad[games[doubted]] = True
            low, high = np.nanmin(values[~wild]), np.nanmax(values[~wild])
            found.append(
                f"{log.locate(games[doubted])}: {name} is {values[doubted][0]:.12g} where the rest run from "
                f"{low:.12g} to {high:.12g}."
            )
    log, rows = replace(log, unvetted=None), counted(len(set(log.lines[bad])), "bad row")
    if found and not skip:
        raise InputError(
            f"Found {rows}. Correct the value, leave the row out with `skip_bad_rows=True`, or if it is "
            f"true, read the log with {acceptance('values', log.lines[bad])}:\n  " + "\n  ".join(found)
        )
    return (
        replace(log.select(~bad), warnings=(*log.warnings, f"Skipped {rows}. {' '.join(found)}"))
        if found
        else log
    )


def used_part(
    model: Settings, outcome: Outcome, log: Log, notes: list[str]
) -> tuple[Log, dict[str, tuple[str, ...]]]:
    """The log with its counts, the entrants who count and the model's columns; and those columns' headers."""
    named = [(setting, *split_name(given)) for setting, given in model.named_columns()]
    # Of the odds on A, a draw and B, only the two sides' are used.
    named = [
        (s, name, listed[::2] if s == "odds" and len(listed) == 3 else listed) for s, name, listed in named
    ]
    named += [("model", name, ()) for name in outcome.needs if find(log, name)]
    if model.count:
        log = with_counts(log, model.count)
    headers: dict[str, tuple[str, ...]] = {}
    for setting, name, listed in named:
        if setting != "count":
            headers[name] = listed or headers.get(name, ())
        # Headers that are spelled out must be there, unless the log already has the column under its name.
        exactly = "" if listed and name not in {*log.game_columns, *log.side_columns} else name
        if setting != "count" and (listed or setting != "skill_by") and find(log, exactly, listed) is None:
            raise no_such_column(log, name, listed, f"`{setting}`")
    log = keep_columns(log, headers, dict.fromkeys(headers, "`skill_by`"))
    if isinstance(log, Placings) and (unplaced := np.count_nonzero(np.isinf(log.places))):
        omit = model.non_finishers == "omit"
        notes.append(
            f"{counted(unplaced, 'non-finisher')} {'left out' if omit else 'placed below all finishers'}."
        )
        log = log.finishers_only() if omit else log
    return log, {name: listed for name, listed in headers.items() if find(log, name)}


def check_columns(design: Design, notes: list[str]) -> None:
    log, specification, outcome = design.log, design.specification, design.specification.outcome
    for setting, rule in (
        ("weight", "taken as 1"),
        ("head_start", "taken as 0"),
        ("season", "which start none"),
    ):
        if (name := getattr(outcome if setting == "head_start" else specification, setting)) is None:
            continue
        if setting != "head_start" and name in log.side_columns:
            raise InputError(
                f"`{setting}` needs one value for a whole game, but {name!r} has one for each side."
            )
        if blanks := np.count_nonzero(pd.isna({**log.game_columns, **log.side_columns}[name])):
            notes.append(f"{name} has {counted(blanks, 'blank')}, {rule}.")
    if design.power is not None and len(wrong := np.flatnonzero(design.power < 0)):
        raise InputError(
            f"A weight cannot be negative, but {specification.weight!r} is at {log.locate(wrong[:5])}."
        )
    if outcome.head_start is None:
        return
    if not isinstance(log, Games) or not outcome.takes_head_start:
        raise InputError(
            f"`head_start` needs a built-in model of scores, which {specification.model} is not."
        )
    scores, given = np.array([log.score_a, log.score_b]), outcome.head_starts(log)
    unfit = (given < 0) | (given > scores) | (given % 1 > 1e-9) & (outcome.observes == "score")
    if specification.rules:
        unfit |= (given >= scores.max(axis=0)) & (given > 0)
    if len(wrong := np.flatnonzero(unfit.any(axis=0))):
        raise InputError(
            f"The head start at {log.locate(wrong[:5])} does not fit the score. Give the whole goals that a "
            "side was given, and include them in its score."
        )


def starting_terms(
    source: Starts | None,
    log: Log,
    parameters: dict[str, float | Prior],
    notes: list[str],
    warnings: list[str],
) -> tuple[Walk, list[Term]]:
    """The walk, and the terms that starting ratings add; their parameters go into `parameters`."""
    if source is None:
        return Walk(), []
    if isinstance(source, Mapping):
        rows = [(name, *(*np.atleast_1d(given), None)[:2]) for name, given in source.items()]
        source = pd.DataFrame(rows, columns=["player", "rating", "sd"])
    start = {name_key(name): (name, *given) for name, given in read_start(source, math.nan).items()}
    playing = {name_key(name): name for name in log.players}
    if absent := [name for key, (name, *_) in start.items() if key not in playing]:
        if len(absent) == len(start):
            hint = near_matches(absent[0], log.players)
            raise InputError(f"Nobody in `start` is in the log, {absent[0]} for one.{hint}")
        warnings.append(yet_to_play(absent, [name for key, name in playing.items() if key not in start]))
    if unrated := len(playing.keys() - start.keys()):
        notes.append(
            f"{counted(unrated, 'player')} without a starting rating began at a common level, which is "
            f"learned."
        )
    spelled = {playing.get(key, name): (rating, sd) for key, (name, rating, sd) in start.items()}
    sds = {name: 0.0 if math.isnan(sd) else max(sd, FIXED_SD) for name, (_, sd) in spelled.items()}
    walk = Walk(start_sds=sds, exempt=tuple(name for name, (_, sd) in spelled.items() if sd == 0))
    mean = np.mean([given[1] for key, given in start.items() if key in playing])
    level = Newcomers(lead=round(float(mean) - NEWCOMER_RATING), exempt=tuple(spelled))
    parameters["newcomers"] = level.parameters[0].prior if unrated else level.lead
    if not all(sds.values()):
        parameters["start_spread"] = walk.parameters[-1].prior
    return walk, [
        Start(leads={name: rating - NEWCOMER_RATING for name, (rating, _) in spelled.items()}),
        level,
    ]


def sparing_starters(walk: Walk, terms: list[Term]) -> list[Term]:
    """A starting rating takes the place of what describes a newcomer, and nothing moves a fixed one."""
    return [
        term.changed(exempt=tuple(walk.start_sds) if term.describes_newcomers else walk.exempt)
        if term.predictor == "skill"
        else term
        for term in terms
    ]


def anchor_in(log: Log, anchor: str | None) -> dict[str, Any]:
    """`anchor`, as "league" or the player as the log spells them, and `anchor_rating`."""
    if anchor is None:
        return {}
    anchor = cell_text(anchor)
    spelled = {name_key(name): name for name in log.players} | {"league": "league"}
    rating = float(NEWCOMER_RATING)
    if name_key(anchor) not in spelled and (at := re.fullmatch(r"(.*)=\s*([-+]?\d{1,5}(\.\d*)?)\s*", anchor)):
        anchor, rating = at[1].strip(), float(at[2])
    if name_key(anchor) not in spelled:
        hint = near_matches(anchor, spelled.values())
        raise InputError(f"`anchor` is league or a player, and there is no player called {anchor!r}.{hint}")
    return {"anchor": spelled[name_key(anchor)], "anchor_rating": rating}
