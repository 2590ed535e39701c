"""Saved fits: one netCDF file that ArviZ opens, whose root attribute describes it as JSON."""

import io
import json
import mmap
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xarray as xr

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing
from foosrank_pp.support.interrupts import abrupt_interrupt

FORMAT_VERSION = 3
"""The newest that any kind of fit has. A header states its own, or is at version 1."""
# Earlier releases stored these under nutpie's names.
_OLD_STATISTICS = {"logp": "lp", "depth": "tree_depth", "maxdepth_reached": "reached_max_treedepth"}
_HEADER = "foosrank_pp"
_HEAP_MARK = b"GCOL\x01\0\0\0"


def write_tree(tree: xr.DataTree, kind: str, header: Mapping[str, Any], path: PathLike) -> None:
    """Save atomically. `kind` says what was fitted: "ratings" or "chess"."""
    described = tree.copy()
    stamp = {"format_version": 1, "kind": kind, "written_by": version("foosrank-pp")}
    described.attrs = {_HEADER: json.dumps(stamp | dict(header))}
    # A checksum on every numeric array turns silent corruption into an error on loading.
    encoding = {
        node.path: {
            name: {"fletcher32": True}
            for name, v in node.data_vars.items()
            if v.ndim and v.dtype.kind in "fiu"
        }
        for node in described.subtree
    }
    # HDF5 cannot recover from a failed write, so it writes to memory and only plain I/O meets the disk.
    image = io.BytesIO()
    described.to_netcdf(image, engine="h5netcdf", encoding=encoding)
    with replacing(path, ".nc") as scratch:
        # Not `getbuffer`: Python crashes on collecting such a view from an error's traceback.
        scratch.write_bytes(image.getvalue())


@contextmanager
def interpreting(path: PathLike) -> Iterator[None]:
    """Report any failure to make sense of a saved fit as a damaged file."""
    try:
        yield
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, IndexError, RuntimeError, struct.error) as error:
        raise InputError(
            f"{path} is not a saved fit, or it is truncated or damaged. "
            "Make one with: foosrank fit LOG --out FIT.nc"
        ) from error


def _opened(path: Path) -> xr.DataTree:
    """HDF5 keeps texts in heaps that have no checksum, and loops for ever on an entry of no length."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        start = -1
        while (start := data.find(_HEAP_MARK, start + 1)) >= 0:
            entry, end = start + 16, start + struct.unpack_from("<Q", data, start + 8)[0]
            while entry + 16 <= end:
                index, size = struct.unpack_from("<H6xQ", data, entry)
                # Entry 0 is the free space, whose size includes its own header.
                length = 16 + (size + 7) // 8 * 8 if index else size
                if not 0 < length <= end - entry:
                    raise ValueError(f"the heap at byte {start} is damaged")
                entry += length
    return xr.open_datatree(path, engine="h5netcdf")


def read_tree(path: PathLike) -> tuple[xr.DataTree, dict[str, Any]]:
    """The whole tree, with the file closed again, and its header."""
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Make a saved fit with: foosrank fit LOG --out FIT.nc")
    with abrupt_interrupt(), interpreting(path), _opened(Path(path)) as tree:
        if _HEADER not in tree.attrs:
            raise InputError(
                f"{path} is a netCDF file, but foosrank did not save it. Give the --out of a fit."
            )
        header: dict[str, Any] = json.loads(tree.attrs[_HEADER])
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} was saved by a newer foosrank-pp (format {header['format_version']}; "
                f"this one reads up to {FORMAT_VERSION}). Upgrade to open it."
            )
        tree.load()
    if "sample_stats" in tree.children:
        stored = tree["sample_stats"].to_dataset()
        old = {name: new for name, new in _OLD_STATISTICS.items() if name in stored}
        tree["sample_stats"] = stored.drop_vars(old.values(), errors="ignore").rename(old)
    return tree, header
