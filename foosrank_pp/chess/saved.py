"""Saved analyses: a Parquet file with a row for each position, which names its engine and depth."""

import json
from dataclasses import asdict

import pyarrow as pa
import pyarrow.parquet as pq

from foosrank_pp.chess.judge import Judge
from foosrank_pp.chess.moves import COLUMNS, Moves
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing

FORMAT_VERSION = 2
"""Version 1 kept no results."""
_HEADER = b"foosrank_pp"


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
