"""Output files that are either whole or untouched."""

import glob
import hashlib
import mmap
import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from platformdirs import user_cache_path

from foosrank_pp.support.errors import InputError

type PathLike = str | os.PathLike[str]

TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".jsonl"}
PLOT_MAKER = "Drawn with foosrank-pp"
# What each kind of file that we write holds.
_MARKS = {
    ".html": rb"Made with foosrank-pp",
    ".nc": rb'\A\x89HDF.*"written_by"',
    ".parquet": rb"\APAR1.*foosrank_pp",
    ".json": rb'\A\{\s*"format_version".*"judge"',
    **dict.fromkeys((".png", ".svg", ".pdf"), PLOT_MAKER.encode()),
}


def _receipt(content: Any) -> Path:
    """A CSV file has no room for a mark, so its digest is kept among the user's caches."""
    return user_cache_path("foosrank-pp") / "written" / hashlib.sha256(content).hexdigest()


def _is_ours(target: Path, kind: str) -> bool:
    with target.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return (
            bool(re.search(_MARKS[kind], content, re.DOTALL))
            if kind in _MARKS
            else _receipt(content).exists()
        )


def without_folders(text: str, files: Iterable[str]) -> str:
    """Text in which these files go by their names alone, whichever system's paths they are."""
    for file in sorted(files, key=len, reverse=True):
        text = text.replace(file, PureWindowsPath(file).name or file)
    return text


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")


def _claim(scratch: BinaryIO) -> None:
    """Mark a scratch file as in use until it is closed or its process ends; fails if it is in use.

    Windows needs no mark, since it refuses to delete an open file.
    """
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(scratch, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _clear_abandoned(target: Path) -> None:
    """Remove what killed writers of this file left behind."""
    for scratch in target.parent.glob(f".{glob.escape(target.name[:100])}.{'[0-9a-f]' * 8}.part"):
        with suppress(OSError):
            with scratch.open("r+b") as file:
                _claim(file)
            scratch.unlink()


def require_writable(path: PathLike, *inputs: PathLike, kind: str | None = None) -> None:
    """Refuse an output path before the work that would fill it.

    With a `kind`, the output's usual suffix, only an earlier output of that kind may be replaced.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: its folder does not exist. Create it or choose another.")
        if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise InputError(f"Cannot write {path}: it is also the input. Choose another name.")
        if kind and target.exists() and target.stat().st_size and not _is_ours(target, kind):
            raise InputError(
                f"Cannot write {path}: it would replace a file of another kind, or one that foosrank did not "
                "make. Choose another name, or delete that file."
            )
        _clear_abandoned(target)
        scratch = _scratch_beside(target)
        scratch.touch(exist_ok=False)
        scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


@contextmanager
def replacing(path: PathLike, kind: str | None = None) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once the block has finished."""
    require_writable(path, kind=kind)
    target = Path(os.path.realpath(path))
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as held:
            # Some network file systems have no locks.
            with suppress(OSError):
                _claim(held)
            yield scratch
            os.fsync(held.fileno())
            if target.exists():
                scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
        if kind and kind not in _MARKS:
            with suppress(OSError):
                (receipt := _receipt(target.read_bytes())).parent.mkdir(parents=True, exist_ok=True)
                receipt.touch()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else str(error)
        raise InputError(f"Cannot write {path}: {reason}. Any earlier file there is unchanged.") from error
    finally:
        scratch.unlink(missing_ok=True)
