"""What a model takes from its log and from the user, checked: columns, counts, starts and the anchor."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.reading import name_key
from foosrank_pp.reading.starting import read_start
from foosrank_pp.reading.table import cell_text
from foosrank_pp.records.columns import find, no_such_column, numbers_of
from foosrank_pp.records.logs import Games, Log, Placings
from foosrank_pp.records.outliers import acceptance, accepted, wild_values
from foosrank_pp.records.scale import NEWCOMER_RATING
from foosrank_pp.specs.column_terms import keep_columns, split_name
from foosrank_pp.specs.design import Design
from foosrank_pp.specs.model import Model, Start
from foosrank_pp.specs.priors import Prior
from foosrank_pp.specs.registry import WALK
from foosrank_pp.specs.terms import FIXED_SD, Effect, Latent, Parameter, Term
from foosrank_pp.support.arrays import row_of_item
from foosrank_pp.support.errors import InputError, counted, listing, near_matches

_LEVEL_SD = 250.0
_NUMERIC = ("effect", "curve", "margin", "weight", "own_terms")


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
            f"{log.locate(wrong[:5])}. "
            "For a fractional one, use `weight`."
        )
    return replace(log, counts=counts.astype(np.int64) * (1 if log.counts is None else log.counts)).select(
        counts > 0
    )


def without_wild_values[Kind: Log](log: Kind, *models: Model) -> Kind:
    """Refuse, or skip as the reader was told to, the rows with a wild number in a column that a term uses."""
    if log.unvetted is None:
        return log
    skip, accept = log.unvetted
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


def used_part(model: Model, log: Log, notes: list[str]) -> tuple[Log, dict[str, tuple[str, ...]]]:
    """The log with its counts, the entrants who count and the model's columns; and those columns' headers."""
    named = [(setting, *split_name(given)) for setting, given in model.named_columns()]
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
    log, specification = design.log, design.specification
    for setting, rule in (
        ("weight", "taken as 1"),
        ("head_start", "taken as 0"),
        ("season", "which start none"),
    ):
        if (name := getattr(specification, setting)) is None:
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
    if (given := design.head_starts) is None:
        return
    if not isinstance(log, Games) or specification.outcome_row.observes not in ("score", "margin"):
        raise InputError(f"`head_start` needs a model of scores, which {specification.model} is not.")
    scores = np.array([log.score_a, log.score_b])
    unfit = (
        (given < 0)
        | (given > scores)
        | (given % specification.score_step > 1e-9) & specification.outcome_row.counts_goals
    )
    if specification.rules:
        unfit |= (given >= scores.max(axis=0)) & (given > 0)
    if len(wrong := np.flatnonzero(unfit.any(axis=0))):
        raise InputError(
            f"The head start at {log.locate(wrong[:5])} does not fit the score. Give the whole "
            "goals that a "
            "side was given, and include them in its score."
        )


def starting_terms(
    source: Start, log: Log, notes: list[str], warnings: list[str]
) -> tuple[Latent, Effect, Effect]:
    """The walk with each starting rating's sd, 0 where none is stated; the ratings as an offset; and the
    level of those who have none."""
    if isinstance(source, Mapping):
        rows = [(name, *(*np.atleast_1d(given), None)[:2]) for name, given in source.items()]
        source = pd.DataFrame(rows, columns=["player", "rating", "sd"])
    start = {name_key(name): (name, *given) for name, given in read_start(source, math.nan).items()}
    playing = {name_key(name): name for name in log.players}
    if absent := [name for key, (name, *_) in start.items() if key not in playing]:
        if len(absent) == len(start):
            hint = near_matches(absent[0], log.players)
            raise InputError(f"Nobody in `start` is in the log, {absent[0]} for one.{hint}")
        warnings.append(f"These have a starting rating but no games: {listing(absent, len(absent))}.")
    if unrated := len(playing.keys() - start.keys()):
        notes.append(
            f"{counted(unrated, 'player')} without a starting rating began at a common level, which is "
            f"learned."
        )
    spelled = {playing.get(key, name): (rating, sd) for key, (name, rating, sd) in start.items()}
    sds = {name: 0.0 if math.isnan(sd) else max(sd, FIXED_SD) for name, (_, sd) in spelled.items()}
    fixed = [name for name, (_, sd) in spelled.items() if sd == 0]
    lead = round(float(np.mean([start[key][1] for key in start.keys() & playing.keys()])) - NEWCOMER_RATING)
    meaning = "points by which those without a starting rating begin above 1500"
    level = Effect(
        name="newcomers",
        kind="newcomers",
        predictor="skill",
        formula="newcomers × [no starting rating]",
        parameters=(Parameter("newcomers", Prior(lead, max(_LEVEL_SD, abs(lead) / 2)), meaning),),
        constants={"exempt": list(spelled)},
    )
    offset = Effect(
        name="start",
        kind="start",
        predictor="skill",
        formula="(starting rating − 1500)",
        parameters=(),
        constants={"leads": {name: rating - NEWCOMER_RATING for name, (rating, _) in spelled.items()}},
    )
    return replace(WALK, constants={**WALK.constants, "start_sds": sds, "exempt": fixed}), offset, level


def sparing_starters(walk: Latent, others: list[Term]) -> list[Term]:
    """A starting rating takes the place of what describes a newcomer, and nothing moves a fixed one."""
    rated, fixed = list(walk.constants.get("start_sds", ())), walk.constants.get("exempt")
    spared = [
        replace(
            term, constants={**term.constants, "exempt": fixed if term.kind in ("form", "rust") else rated}
        )
        if rated and term.predictor == "skill"
        else term
        for term in others
    ]
    return [walk, *spared]


def anchor_in(log: Log, anchor: str | None) -> dict[str, Any]:
    """`anchor`, as "league" or the player as the log spells them, and `anchor_rating`."""
    anchor = None if anchor is None else cell_text(anchor)
    spelled = {name_key(name): name for name in log.players} | {"league": "league"}
    rating = float(NEWCOMER_RATING)
    if (
        anchor
        and name_key(anchor) not in spelled
        and (at := re.fullmatch(r"(.*)=\s*([-+]?\d{1,5}(\.\d*)?)\s*", anchor))
    ):
        anchor, rating = at[1].strip(), float(at[2])
    if anchor is not None and name_key(anchor) not in spelled:
        hint = near_matches(anchor, spelled.values())
        raise InputError(f"`anchor` is league or a player, and there is no player called {anchor!r}.{hint}")
    return {"anchor": anchor and spelled[name_key(anchor)], "anchor_rating": rating}
