"""Saved fits: one netCDF file that ArviZ opens, whose root attribute describes it as JSON."""

import io
import json
import mmap
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PathLike, replacing
from foosrank_pp.support.interrupts import abrupt_interrupt

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 3
"""The newest that any kind of fit has. A header states its own, or is at version 1."""
# Earlier releases stored these under nutpie's names.
_OLD_STATISTICS = {"logp": "lp", "depth": "tree_depth", "maxdepth_reached": "reached_max_treedepth"}
_PRESENT = ("posterior", "constant_data", "games")
_HEADER = "foosrank_pp"
_HEAP_MARK = b"GCOL\x01\0\0\0"


class Variable(NamedTuple):
    dims: tuple[str, ...]
    data: np.ndarray
    attrs: Mapping[str, Any] = {}


class Group(NamedTuple):
    """A group of a tree as plain arrays. Loading xarray would take longer than most questions."""

    variables: dict[str, Variable]
    coords: dict[str, Variable]
    attrs: dict[Any, Any]

    def draws(self) -> dict[str, np.ndarray]:
        """Each variable, with any chains joined along the first axis."""
        return {
            name: data.reshape(-1, *data.shape[2:]) if "chain" in dims else data
            for name, (dims, data, _) in self.variables.items()
        }


def as_groups(tree: "xr.DataTree") -> dict[str, Group]:
    def plain(arrays: Any) -> dict[str, Variable]:
        return {name: Variable(array.dims, array.to_numpy(), array.attrs) for name, array in arrays.items()}

    return {name: Group(plain(g.data_vars), plain(g.coords), g.attrs) for name, g in tree.children.items()}


def as_tree(groups: Mapping[str, Group]) -> "xr.DataTree":
    import xarray as xr

    return xr.DataTree.from_dict({name: xr.decode_cf(xr.Dataset(*g)).load() for name, g in groups.items()})


def write_tree(tree: "xr.DataTree", kind: str, header: Mapping[str, Any], path: PathLike) -> None:
    """Save atomically. `kind` says what was fitted: "ratings" or "chess"."""
    from importlib.metadata import version

    described = tree.copy()
    stamp = {"format_version": 1, "kind": kind, "written_by": version("foosrank-pp")}
    described.attrs = {_HEADER: json.dumps(stamp | dict(header))}
    # A checksum on every numeric array turns silent corruption into an error on loading.
    numeric = {
        node.path: [name for name, v in node.data_vars.items() if v.ndim and v.dtype.kind in "fiu"]
        for node in described.subtree
    }
    encoding = {node: {name: {"fletcher32": True} for name in names} for node, names in numeric.items()}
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


def _check_heaps(path: Path) -> None:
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


def _attributes(item: Any) -> dict[str, Any]:
    """Without HDF5's own, which are in capitals, and netCDF's, which start with an underscore."""
    names = (name for name in item.attrs if not name.isupper() and not name.startswith("_"))
    return {name: item.attrs[name] for name in names}


def _group(source: Any, history: bool) -> Group:
    """netCDF keeps each dimension as an HDF5 scale, which is also its coordinate where it has one."""
    found = {}
    for name, item in source.items():
        if item.is_scale and b"not a netCDF variable" in item.attrs["NAME"]:
            continue
        dims = (name,) if item.is_scale else tuple(dim[0].name.rpartition("/")[2] for dim in item.dims)
        if history or len(dims) < 2 or not dims[-1].endswith("node"):
            data = item.asstr()[...].astype(str) if item.dtype == object else item[...]
            found[name] = Variable(dims, data, _attributes(item))
    coords: dict[str, Variable] = {}
    for dims, _, attrs in list(found.values()):
        coords |= {
            name: found.pop(name) for name in (*dims, *attrs.get("coordinates", "").split()) if name in found
        }
    return Group(found, coords, _attributes(source))


def read_groups(path: PathLike, history: bool = True) -> tuple[dict[str, Group], dict[str, Any]]:
    """A file's groups and its header. Without `history`, only what the last period needs is read."""
    import h5py

    if not Path(path).is_file():
        raise InputError(f"There is no file {path}. Make a saved fit with: foosrank fit LOG --out FIT.nc")
    with abrupt_interrupt(), interpreting(path):
        _check_heaps(Path(path))
        with h5py.File(path) as file:
            if _HEADER not in file.attrs:
                raise InputError(
                    f"{path} is a netCDF file, but foosrank did not save it. Give the --out of a fit."
                )
            header: dict[str, Any] = json.loads(file.attrs[_HEADER])
            if header["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path} was saved by a newer foosrank-pp (format {header['format_version']}; "
                    f"this one reads up to {FORMAT_VERSION}). Upgrade to open it."
                )
            groups = {
                name: _group(group, history) for name, group in file.items() if history or name in _PRESENT
            }
    if "sample_stats" in groups:
        statistics = groups["sample_stats"].variables
        statistics |= {new: statistics.pop(old) for old, new in _OLD_STATISTICS.items() if old in statistics}
    return groups, header
