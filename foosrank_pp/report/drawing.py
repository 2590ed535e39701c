"""What the plots share: colours, axes, names drawn as plain text, and SVG for the page."""

import io
import re
import warnings
from functools import cache
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

COLOURS = ("#2b6cb0", "#c05621", "#2f855a", "#9f3f9f", "#b7950b", "#0f97a8", "#c53060", "#4a5568")
BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], COLOURS[-1]

PANEL = (4.6, 3.3)
"""Inches: legible on a phone, and two abreast on a desktop."""

_LONGEST_NAME = 28
_EAST_ASIAN_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
)


def blank_figure(size: tuple[float, float] = PANEL, rows: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    panels = list(figure.subplots(rows, squeeze=False).ravel())
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color("0.7")
        axes.tick_params(color="0.7", labelsize=9)
        axes.set_axisbelow(True)
    return figure, panels


def shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


@cache
def name_style() -> dict[str, Any]:
    """Text properties under which `$x^2$` is no formula, and 李雷 finds a font if one is installed."""
    installed = set(fontManager.get_font_names())
    return {
        "parse_math": False,
        "fontfamily": ["sans-serif", *(f for f in _EAST_ASIAN_FONTS if f in installed)],
    }


def inline_svg(figure: Figure, name: str) -> Markup:
    """The figure with its text left for the browser to draw. `name` keeps its ids its own."""
    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = buffer.getvalue()
    # Matplotlib escapes all text. Its group ids would repeat, and its style sheet would affect the page.
    svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])
    return Markup(svg)
