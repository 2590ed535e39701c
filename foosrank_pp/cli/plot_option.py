"""`--plot`: checked before the work starts, and drawn after it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from foosrank_pp.cli import output
from foosrank_pp.cli.options import option
from foosrank_pp.support.errors import InputError
from foosrank_pp.support.files import PLOT_MAKER, PathLike, replacing, require_writable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Plot = Annotated[Path | None, option("Save the plot here, as PNG, SVG or PDF.", "FILE")]


def require_plot(path: Path | None, *inputs: PathLike) -> None:
    if path is not None:
        if path.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"Cannot draw {path}: end its name in .png, .svg or .pdf.")
        require_writable(path, *inputs, kind=path.suffix.lower())


def save_plot(path: Path | None, draw: Callable[[], "Figure"]) -> None:
    if path is not None:
        suffix = path.suffix.lower()
        with replacing(path, suffix) as scratch:
            draw().savefig(scratch, format=suffix[1:], dpi=150, metadata={"Creator": PLOT_MAKER})
        output.tell(f"Saved the plot to {path}.")
