"""Simple charts as data, and as SVG for the page, which then need not wait for Matplotlib to load."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from foosrank_pp.support.arrays import Floats

PANEL = (4.6, 3.3)
"""Inches: legible on a phone, and two abreast on a desktop."""

_POINTS_IN_AN_INCH, _MOST_TICKS = 72, 7
_DATE_TICKS = {
    "D": "%d %b",
    "W": "%d %b",
    "MS": "%b %Y",
    "QS": "%b %Y",
    "YS": "%Y",
    "3YS": "%Y",
    "20YS": "%Y",
}


class Mark(NamedTuple):
    kind: Literal["dots", "line", "bars", "band"]
    x: Any
    y: Any
    """For bars and a band, a row of lows and a row of highs."""
    colour: str
    width: float = 5
    """In points."""
    opacity: float = 1
    label: str = ""


@dataclass(frozen=True)
class Chart:
    panels: Sequence[tuple[str, Sequence[Mark]]]
    """From the top down, each with its title."""
    x_label: str = ""
    y_label: str = ""
    scale: Literal["numbers", "counts", "shares", "dates", "density"] = "numbers"
    """Counts and shares are on both axes, dates along the bottom, and a density has no figures."""
    size: tuple[float, float] = PANEL


def as_svg(chart: Chart) -> Markup:
    """The legend is HTML, so that the browser wraps long names."""
    width, height = (_POINTS_IN_AN_INCH * inches for inches in chart.size)
    left = 10 if chart.scale == "density" else 42 + 10 * bool(chart.y_label)
    floor = height - 16 * bool(chart.x_label)
    parts, tall = [], floor / len(chart.panels)
    for row, (title, marks) in enumerate(chart.panels):
        top = row * tall + (16 if title else 6)
        parts += [_text(title, left, top - 4, "start")]
        parts += _panel(marks, chart.scale, (left, width - 16), ((row + 1) * tall - 18, top))
    parts += [_text(chart.x_label, (left + width) / 2, height - 4)]
    parts += [f'<g transform="rotate(-90)">{_text(chart.y_label, -floor / 2, 10)}</g>']
    labels = {mark.colour: mark.label for _, marks in chart.panels for mark in marks if mark.label}
    legend = (f'<bdi style="--colour:{colour}">{escape(label)}</bdi>' for colour, label in labels.items())
    return Markup(
        f'<p class="legend">{" ".join(legend)}</p>'
        f'<svg viewBox="0 0 {width:.0f} {height:.0f}" font-size="9.5">{"".join(parts)}</svg>'
    )


def _text(text: str, x: float, y: float, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>' if text else ""


def _panel(
    marks: Sequence[Mark], scale: str, across: tuple[float, float], up: tuple[float, float]
) -> Iterator[str]:
    """`across` and `up` are the page's coordinates at the ends of the two axes."""
    xs = [np.asarray(mark.x, "datetime64[D]" if scale == "dates" else float).astype(float) for mark in marks]
    x_range, y_range = _range(xs), _range([mark.y for mark in marks])
    axes = f"M{across[0]},{up[1]:.1f}V{up[0]:.1f}H{across[1]:.1f}"
    for value, label in _date_ticks(x_range) if scale == "dates" else _ticks(x_range, scale):
        at = float(np.interp(value, x_range, across))
        axes += f"M{at:.1f},{up[0]:.1f}v3"
        yield _text(label, at, up[0] + 13)
    for value, label in [] if scale == "density" else _ticks(y_range, scale, (up[0] - up[1]) / 18):
        at = float(np.interp(value, y_range, up))
        axes += f"M{across[0]},{at:.1f}h-3"
        yield _text(label, across[0] - 5, at + 3, "end")
    yield f'<path d="{axes}" fill="none" stroke="#b3b3b3" stroke-width="0.8"/>'
    for mark, x in zip(marks, xs, strict=True):
        yield _path(mark, np.interp(x, x_range, across).round(1), np.interp(mark.y, y_range, up).round(1))


def _path(mark: Mark, x: Floats, y: Floats) -> str:
    paint = f'fill="none" stroke="{mark.colour}" stroke-width="{mark.width:g}"'
    if mark.kind == "band":
        x, y, paint = np.append(x, x[::-1]), np.append(y[0], y[1][::-1]), f'fill="{mark.colour}"'
    if mark.kind == "bars":
        route = "".join(map("M{},{}V{}".format, x, *y))
    elif mark.kind == "dots":
        route, paint = "".join(map("M{},{}h0".format, x, y)), f'{paint} stroke-linecap="round"'
    else:
        route = "M" + " ".join(map("{},{}".format, x, y))
    return f'<path d="{route}" {paint} opacity="{mark.opacity}"/>'


def _range(columns: Sequence[Any]) -> Floats:
    values = np.concatenate(columns, axis=None)
    margin = (np.ptp(values) or 1) / 20
    return np.array([values.min() - margin, values.max() + margin])


def _ticks(ends: Floats, scale: str, room: float = _MOST_TICKS) -> list[tuple[float, str]]:
    """At multiples of 1, 2 or 5 times a power of ten."""
    least = max(np.ptp(ends) / np.clip(room, 3, _MOST_TICKS), {"counts": 1, "shares": 0.01}.get(scale, 0))
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
    step = steps[steps >= least][0]
    values = step * np.arange(np.ceil(ends[0] / step), ends[1] / step)
    return [(at, format(at, "z.0%" if scale == "shares" else "z.10g").replace("-", "−")) for at in values]


def _date_ticks(ends: Floats) -> list[tuple[float, str]]:
    first, last = pd.to_datetime([np.ceil(ends[0]), np.floor(ends[1])], unit="D")
    for frequency, form in _DATE_TICKS.items():  # noqa: B007
        if len(dates := pd.date_range(first, last, freq=frequency)) <= 2 * _MOST_TICKS:
            break
    return [((date - pd.Timestamp(0)).days, date.strftime(form)) for date in dates[:: 1 + len(dates) // 10]]
