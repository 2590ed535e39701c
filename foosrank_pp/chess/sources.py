"""Where valued moves come from: PGN files, saved analyses and tables of values, under one selection.

A saved analysis is a Parquet file with a row for each position, which names its engine and depth.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foosrank_pp.chess.games.grouping import Grouping
from foosrank_pp.chess.games.selection import Picker, Selection
from foosrank_pp.chess.games.value_table import read_values
from foosrank_pp.chess.judge import DEFAULT_DEPTH, Engine, Judge, common_judge, require_python_chess
from foosrank_pp.chess.moves import COLUMNS, Moves, join_moves
from foosrank_pp.support.arrays import take_rows
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.examples import example_path
from foosrank_pp.support.files import TABLE_SUFFIXES, PathLike, replacing
from foosrank_pp.support.progress import Progress, silent

FORMAT_VERSION = 2
"""Version 1 kept no results."""
_HEADER = b"foosrank_pp"

type Source = PathLike | pd.DataFrame | Moves


def analyse(
    *sources: Source,
    selection: Selection | None = None,
    engine: Engine | None = None,
    progress: Progress = silent,
) -> Moves:
    """The selected moves of PGN files, saved analyses or tables of values. Only PGN goes to the engine.

    The result's `warnings` account for the games that could not be used.
    """
    if not sources:
        raise InputError("Give at least one PGN file, saved analysis or table of values.")
    opened, engine = list(map(open_source, sources)), engine or Engine()
    judge, picker = judge_of(opened, engine), Picker(selection or Selection())
    is_pgn = [isinstance(source, Path) for source in opened]
    if any(is_pgn):
        from foosrank_pp.chess.engine.searching import option_values
        from foosrank_pp.chess.games.replay import read_positions

    parts = [
        read_positions(source, picker, judge, progress) if isinstance(source, Path) else _pick(source, picker)
        for source in opened
    ]
    moves = join_moves(parts).noting(*picker.finish())
    if any(is_pgn):
        unvalued = np.flatnonzero(np.repeat(is_pgn, list(map(len, parts))))
        options, _ = take_rows(moves.starts, unvalued)
        moves.values[options] = option_values(moves.positions["fen"].iloc[unvalued], judge, engine, progress)
    if len(skips := {part.skip_opening for part in parts if len(part)}) > 1:
        return moves.noting(
            f"The sources start after different opening moves, from {min(skips)} to {max(skips)}. "
            f"To judge them alike, give `skip_opening={max(skips)}`."
        )
    return moves


def example() -> Moves:
    """The bundled analysis of games that Stockfish played at limited strengths."""
    return load_analysis(example_path("chess_engine_games.parquet"))


def open_source(source: Source) -> Path | Moves:
    """PGN stays a path, to be streamed."""
    if isinstance(source, Moves | pd.DataFrame):
        return source if isinstance(source, Moves) else read_values(source)
    path = Path(source)
    try:
        with path.open("rb") as file:
            is_parquet = file.read(4) == b"PAR1"
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if is_parquet or path.suffix.lower() == ".parquet":
        return load_analysis(path)
    return read_values(path) if path.suffix.lower() in TABLE_SUFFIXES else path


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


def _pick(moves: Moves, picker: Picker) -> Moves:
    seat_of_position, seats = moves.seat_of_position, moves.seats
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


def save_analysis(moves: Moves, path: PathLike) -> None:
    """Write atomically. The same moves give the same bytes."""
    table = pa.Table.from_pandas(moves.positions[list(COLUMNS)], preserve_index=False)
    table = table.append_column("values", pa.LargeListArray.from_arrays(moves.starts, moves.values))
    header = {"format_version": FORMAT_VERSION, "kind": "analysis"} | asdict(moves.judge)
    header["results"] = moves.results
    table = table.replace_schema_metadata({_HEADER: json.dumps(header)}).combine_chunks()
    with replacing(path, ".parquet") as scratch:
        pq.write_table(table, scratch, compression="zstd", write_page_checksum=True)


def load_analysis(path: PathLike) -> Moves:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            header = json.loads(file.schema_arrow.metadata[_HEADER])
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} was saved by a newer foosrank-pp (format {header['format_version']}; "
                    f"this one reads up to {FORMAT_VERSION}). Upgrade to open it."
                )
            table = file.read()
        values = table["values"].combine_chunks()
        positions = table.select(list(COLUMNS)).to_pandas().astype(COLUMNS)
        judge, results = Judge(header["engine"], header["depth"]), dict(header.get("results", {}))
    except InputError:
        raise
    except (OSError, KeyError, TypeError, ValueError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is not a saved analysis, or it is truncated or damaged. "
            "Make one with: foosrank chess analyse GAMES.pgn --out ANALYSIS.parquet"
        ) from error
    return Moves(positions, values.flatten().to_numpy(), values.offsets.to_numpy(), judge, results=results)
