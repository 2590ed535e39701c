"""From PGN to valued moves: replay the selected games, then share out what the cache does not hold."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foosrank_pp.chess.engine.cache import open_cache
from foosrank_pp.chess.engine.options import Engine
from foosrank_pp.chess.engine.uci import Batch, value_batch
from foosrank_pp.chess.games.replay import UnusableGameError, replay
from foosrank_pp.chess.games.seats import seats_of
from foosrank_pp.chess.games.selection import Picker
from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import COLUMNS, Moves
from foosrank_pp.games.reading.pgn import RESULT, GameText, split_games
from foosrank_pp.support.arrays import starts_from_sizes
from foosrank_pp.support.errors import counted
from foosrank_pp.support.progress import Progress

_SMALLEST_BATCH = 25
_RESULT_TAGS = (
    "event", "date", "utcdate", "eventdate", "round", "white", "black", "result", "whiteelo", "blackelo",
    "variant", "termination",
)  # fmt: skip


def read_positions(path: Path, picker: Picker, progress: Progress) -> tuple[pd.DataFrame, dict[str, str]]:
    """The positions of the picked sides, not yet valued; and the results, as `Moves` holds them."""
    rows, results = [], {}
    for count, game in enumerate(split_games(path)):
        if count % 100 == 0:
            progress(f"Reading {path.name}", count)
        both = seats_of(game)
        seats = picker.candidates(both) if game.tags else []
        # Without tags it may be stray text, which is better reported as that than as a nameless player.
        if game.tags and not seats:
            continue
        try:
            played = replay(game, [seat.side for seat in seats or both])
        except UnusableGameError as problem:
            detail = f" [{problem.detail}]" if problem.detail else ""
            picker.note(f"Left out {{}} as {problem.kind}", both[0].title + detail)
            if game.tags:
                results[both[0].title] = _result_of(game)
            continue
        results.setdefault(played.identity, _result_of(game))
        decisions = [one for one in played.decisions if one.move_number > picker.selection.skip_opening]
        admitted = picker.admit(
            played.identity, seats or picker.candidates(both), {d.side for d in decisions}
        )
        if admitted and not played.has_result:
            picker.note("Kept {} with no result after the last move, possibly cut short", both[0].title)
        for seat in admitted:
            about = {"game": played.identity} | seat._asdict()
            rows += [about | decision._asdict() for decision in decisions if decision.side == seat.side]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS), results


def _result_of(game: GameText) -> str:
    values = {name: re.sub(r'["\\]', r"\\\g<0>", game.tag(name)) for name in _RESULT_TAGS}
    tags = "".join(f'[{name} "{value}"]\n' for name, value in values.items() if value)
    # The remarks on a game without moves may say that it was not played.
    has_moves = re.search("[a-h][1-8]", game.movetext)
    ending = re.findall(f"{RESULT}$", game.movetext) if has_moves else game.lines
    return "\n".join([tags, *ending, "\n"])


def value_positions(
    tables: list[pd.DataFrame], judge: Judge, engine: Engine, progress: Progress
) -> list[Moves]:
    """Each table of positions with its values. The result does not depend on the cache or the workers."""
    keys = [list(map(without_move_number, table["fen"])) for table in tables]
    wanted = (key for some in keys for key in some)
    known = searched(
        wanted, value_batch, "move_values", judge.depth or 0, judge, engine, "Analysing {}", progress
    )
    return [
        Moves(
            table,
            np.array([value for key in some for value in known[key]]) / 100,
            starts_from_sizes(np.array([len(known[key]) for key in some], int)),
            judge,
        )
        for table, some in zip(tables, keys, strict=True)
    ]


def without_move_number(fen: str) -> str:
    """The move number changes no value; the clock of the fifty-move rule can."""
    return fen.rpartition(" ")[0] + " 1"


def searched(
    positions: Iterable[str],
    work: Callable[[Batch], list[list[Any]]],
    table: str,
    effort: int,
    judge: Judge,
    engine: Engine,
    stage: str,
    progress: Progress,
) -> dict[str, list[Any]]:
    """Each position's result, from the cache's `table` or else from `work`.

    `effort` is the depth at which valuing every move would take as long. `stage` has {} for the count.
    """
    with open_cache(engine.cache_folder, judge, table) as cache:
        wanted = dict.fromkeys(positions)
        known = {key: values for key in wanted if (values := cache.get(key))}
        missing = [key for key in wanted if key not in known]
        batches = _batches(missing, effort, judge, engine)
        stage = f"{stage.format(counted(len(missing), 'position'))} ({len(known):,} more are cached)"
        progress(stage, done := 0, len(missing))
        for index, results in engine.workers.completed(work, batches):
            valued = dict(zip(batches[index].fens, results, strict=True))
            cache.put(valued.items())
            known |= valued
            progress(stage, done := done + len(valued), len(missing))
    return known


def _batches(fens: list[str], effort: int, judge: Judge, engine: Engine) -> list[Batch]:
    """A few seconds of work each: long beside an engine's start, and little to lose to an interrupt."""
    extra_depth = max(effort - 6, 0)
    timeout = engine.timeout or 30.0 * 2 ** min(extra_depth, 12)
    largest = max(200 >> extra_depth, 1)
    batches, start = [], 0
    while start < len(fens):
        # They shrink towards the end, so that the workers finish together.
        size = min(largest, max((len(fens) - start) // (2 * engine.workers.jobs), _SMALLEST_BATCH))
        batches.append(Batch(tuple(fens[start : start + size]), engine.uci, judge, timeout))
        start += size
    return batches
