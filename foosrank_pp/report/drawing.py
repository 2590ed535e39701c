"""What the plots share: colours, axes, names drawn as plain text, and SVG for the page.

Matplotlib is loaded only for a figure, since a page of ratings needs none.
"""

import io
import re
import warnings
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from foosrank_pp.report.charts import PANEL, Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLOURS = ("#2b6cb0", "#c05621", "#2f855a", "#9f3f9f", "#b7950b", "#0f97a8", "#c53060", "#4a5568")
BLUE, ORANGE, GREY = COLOURS[0], COLOURS[1], COLOURS[-1]

_LONGEST_NAME = 28
_EAST_ASIAN_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
)


def blank_figure(size: tuple[float, float] = PANEL, rows: int = 1) -> "tuple[Figure, list[Axes]]":
    from matplotlib.figure import Figure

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
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    fonts = [font for font in _EAST_ASIAN_FONTS if font in installed]
    return {"parse_math": False, "fontfamily": ["sans-serif", *fonts]}


def as_figure(chart: Chart) -> "Figure":
    from matplotlib import dates, ticker

    (figure, panels), legend = blank_figure(chart.size, len(chart.panels)), {}
    for axes, (title, marks) in zip(panels, chart.panels, strict=True):
        for kind, x, y, colour, width, opacity, label in marks:
            style: dict[str, Any] = {"color": colour, "alpha": opacity, "linewidth": width}
            if kind == "bars":
                drawn: Any = axes.vlines(x, *y, **style)
            elif kind == "band":
                drawn = axes.fill_between(x, *y, color=colour, alpha=opacity, linewidth=0)
            else:
                drawn = axes.plot(x, y, "o" if kind == "dots" else "-", ms=width, mew=0, **style)[0]
            if label:
                legend[label, colour] = drawn
        axes.set_title(title, loc="left", fontsize=9, pad=2, **name_style())
        for axis in (axes.xaxis, axes.yaxis):
            if chart.scale == "shares":
                axis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
            elif chart.scale == "counts":
                axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        if chart.scale == "dates":
            axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(axes.xaxis.get_major_locator()))  # type: ignore[no-untyped-call]
        axes.yaxis.set_visible(chart.scale != "density")
    panels[-1].set(xlabel=chart.x_label, ylabel=chart.y_label)
    if legend:
        shown = figure.legend(
            legend.values(), ["name"] * len(legend), loc="outside upper right", ncols=4, frameon=False
        )
        # Set afterwards, since some versions of Matplotlib drop a label that starts with an underscore.
        for text, (label, _) in zip(shown.get_texts(), legend, strict=True):
            text.set(text=label, fontsize=9, **name_style())
    return figure


def inline_svg(figure: "Figure", name: str) -> Markup:
    """The figure with its text left for the browser to draw. `name` keeps its ids its own."""
    import matplotlib

    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    svg = buffer.getvalue()
    # Matplotlib escapes all text. Its group ids would repeat, and its style sheet would affect the page.
    svg = re.sub(r'(?<=<g) id="[^"]*"|<style.*?</style>', "", svg[svg.index("<svg") :])
    return Markup(svg)
