"""One selection over any mix of PGN files and moves that are already valued."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from foosrank_pp.chess.engine.options import DEFAULT_DEPTH, Engine
from foosrank_pp.chess.games.grouping import Grouping, seats_in
from foosrank_pp.chess.games.selection import Picker, Selection
from foosrank_pp.chess.games.value_table import moves_from_cells
from foosrank_pp.chess.judge import Judge, common_judge
from foosrank_pp.chess.moves import Moves, join_moves
from foosrank_pp.chess.saved import load_analysis
from foosrank_pp.games.reading.sources import tables_of
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import TABLE_SUFFIXES, PathLike
from foosrank_pp.support.progress import Progress


def open_source(source: PathLike | pd.DataFrame | Moves) -> Path | Moves:
    """PGN stays a path, to be streamed."""
    if isinstance(source, Moves):
        return source
    if not isinstance(source, pd.DataFrame):
        source = Path(source)
        try:
            with source.open("rb") as file:
                is_parquet = file.read(4) == b"PAR1"
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from error
        if is_parquet or source.suffix.lower() == ".parquet":
            return load_analysis(source)
        if source.suffix.lower() not in TABLE_SUFFIXES:
            return source
    table, *others = tables_of(source)
    if others or table.faults:
        problem = "has several sheets" if others else f"line {table.faults[0][0]}: {table.faults[0][1]}"
        raise InputError(f"{table.name} {problem}. Save the values as one plain table.")
    cells = pd.DataFrame({n: column.cells.to_pandas() for n, column in enumerate(table.columns)})
    cells = cells.set_axis(table.lines)
    if table.headers:
        cells = pd.concat([pd.DataFrame([table.headers], index=[-1]), cells])
    return moves_from_cells(Path(table.name).name, cells)


def judge_of(sources: Sequence[Path | Moves], engine: Engine) -> Judge:
    """What valued the sources, or will."""
    judges = [source.judge for source in sources if isinstance(source, Moves)]
    depth = engine.depth or (judges[0].depth if judges else None) or DEFAULT_DEPTH
    if len(judges) < len(sources):
        require_python_chess("Reading PGN")
        from foosrank_pp.chess.engine.uci import engine_name

        judges.append(Judge(engine_name(engine.uci), depth))
    judge = common_judge(judges)
    if engine.depth not in (None, judge.depth):
        raise InputError(f"These moves were valued by {judge}. Leave out `depth`, or analyse the PGN again.")
    return judge


def gather(
    sources: Sequence[Path | Moves], selection: Selection, engine: Engine, progress: Progress
) -> Moves:
    """The selected moves in the order of their sources. Only PGN needs python-chess and an engine."""
    judge = judge_of(sources, engine)
    has_pgn = not all(isinstance(source, Moves) for source in sources)
    if has_pgn:
        from foosrank_pp.chess.engine.analysis import read_positions, value_positions

    picker = Picker(selection)
    picked = [
        _pick(source, picker) if isinstance(source, Moves) else read_positions(source, picker, progress)
        for source in sources
    ]
    warnings = picker.finish()
    unvalued = [part[0] for part in picked if isinstance(part, tuple)]
    valued = iter(value_positions(unvalued, judge, engine, progress) if has_pgn else [])
    parts = [part if isinstance(part, Moves) else replace(next(valued), results=part[1]) for part in picked]
    if len(skips := {part.skip_opening for part in parts if len(part)}) > 1:
        warnings.append(
            f"The sources start after different opening moves, from {min(skips)} to {max(skips)}. "
            f"To judge them alike, give `skip_opening={max(skips)}`."
        )
    moves = join_moves(parts)
    return replace(moves, warnings=(*moves.warnings, *warnings))


def require_python_chess(purpose: str) -> None:
    if find_spec("chess") is None:
        raise InputError(f'{purpose} needs python-chess. In the checkout, run: pip install ".[chess]"')


def _pick(moves: Moves, picker: Picker) -> Moves:
    seat_of_position, seats = seats_in(moves)
    late = moves.positions["move_number"].to_numpy() > picker.selection.skip_opening
    has_moves = np.bincount(seat_of_position, late) > 0
    games = moves.positions.drop_duplicates(["game", "side"])["game"].tolist()
    player = np.full(len(seats), None, object)
    for game, numbers in groupby(range(len(seats)), games.__getitem__):
        number_of_side = {seats[number].side: number for number in numbers}
        candidates = picker.candidates([seats[number] for number in number_of_side.values()])
        with_moves = {side for side, number in number_of_side.items() if has_moves[number]}
        for seat in picker.admit(game, candidates, with_moves):
            player[number_of_side[seat.side]] = seat.player
    renamed = moves.positions.assign(player=pd.array(player[seat_of_position], dtype="str"))
    picked = replace(moves, positions=renamed).where(late & pd.notna(player)[seat_of_position])
    if replace(picker.selection, skip_opening=0, grouping=Grouping()) == Selection():
        return picked
    kept = set(picked.positions["game"])
    return replace(picked, results={game: text for game, text in moves.results.items() if game in kept})
