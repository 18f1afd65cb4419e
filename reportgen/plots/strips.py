"""Word-sized charts for table cells, so that users' labels beside them stay ordinary, wrapping text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from reportgen.plots.axis import Axis
from reportgen.plots.style import FONT_FAMILIES, FONT_SIZE, GRID, GUIDE, INK, MUTED, ems

_WIDTH, _MARGIN = 116, 9


@dataclass(frozen=True)
class Dot:
    value: float
    low: float | None = None
    high: float | None = None
    colour: str = INK
    hollow: bool = False


def dots(axis: Axis, marks: Sequence[Dot | None], reference: float | None) -> str:
    """One dot and its range per line, against a dashed reference."""
    height = 7 + 5 * len(marks)
    shapes = [_path(f"M{_MARGIN} {height / 2}H{_WIDTH - _MARGIN}", GRID, 0.6)]
    if reference is not None:
        shapes.append(_path(f"M{_x(axis, reference)} 0V{height}", GUIDE, 0.9, 'stroke-dasharray="2 1.5"'))
    for line, dot in enumerate(marks):
        if dot is None:
            continue
        y = 6 + 5 * line
        if dot.low is not None and dot.high is not None:
            extent = f"M{_x(axis, dot.low)} {y}H{_x(axis, dot.high)}"
            shapes.append(_path(extent, dot.colour, 0.6 if dot.hollow else 1.4))
        fill = "#fff" if dot.hollow else dot.colour
        shapes.append(
            f'<circle cx="{_x(axis, dot.value)}" cy="{y}" r="1.9" fill="{fill}" stroke="{dot.colour}"/>'
        )
    return _svg(_WIDTH, height, shapes)


def ruler(axis: Axis) -> str:
    """The scale above a column of `dots`."""
    widest = max(ems(text) for _, text in axis.ticks) * FONT_SIZE + 4
    stride = max(math.ceil(widest * (len(axis.ticks) - 1) / (_WIDTH - 2 * _MARGIN)), 1)
    shapes = []
    for value, text in axis.ticks[::stride]:
        x, half = _x(axis, value), ems(text) * FONT_SIZE / 2
        shapes += [
            _path(f"M{x} 10V13", GUIDE, 0.6),
            f'<text x="{min(max(x, half), _WIDTH - half):.1f}" y="8" text-anchor="middle" '
            f'font-size="{FONT_SIZE:g}" font-family="{FONT_FAMILIES}" fill="{MUTED}">{escape(text)}</text>',
        ]
    return _svg(_WIDTH, 13, shapes)


def sparkline(dots: Sequence[Dot], days: Sequence[int], releases: Sequence[int] = ()) -> str:
    """Values by day, scaled to their ranges so that mere noise looks flat.

    The last is marked, and so is each of another colour than ink. A release is an upright line.
    """
    ends = [end for dot in dots for end in (dot.value, dot.low, dot.high) if end is not None]
    span, last = max(ends) - min(ends), dots[-1]
    if last.low is not None and last.high is not None:
        span = max(span, 3 * (last.high - last.low))
    low, first, length = (min(ends) + max(ends) - span) / 2, min(days), max(max(days) - min(days), 1)

    def across(day: int) -> float:
        return round(3 + 124 * (day - first) / length, 1)

    points = [
        (across(day), round(37 - 34 * ((dot.value - low) / span if span else 0.5), 1))
        for day, dot in zip(days, dots, strict=True)
    ]
    shapes = [
        _path(f"M{across(day)} 0V40", GUIDE, 0.9, 'stroke-dasharray="2 1.5"')
        for day in releases
        if day > first
    ]
    shapes.append(_path("M" + "L".join(f"{x} {y}" for x, y in points), INK, 1.2, 'stroke-linejoin="round"'))
    shapes += [
        f'<circle cx="{x}" cy="{y}" r="{1.6 if dot.colour == INK else 2.4}" fill="{dot.colour}"/>'
        for (x, y), dot in zip(points, dots, strict=True)
        if dot.colour != INK or dot is last
    ]
    return _svg(130, 40, shapes)


def _x(axis: Axis, value: float) -> float:
    return round(_MARGIN + axis.fraction(value) * (_WIDTH - 2 * _MARGIN), 1)


def _path(steps: str, colour: str, width: float, more: str = "") -> str:
    return f'<path d="{steps}" fill="none" stroke="{colour}" stroke-width="{width}" {more}/>'


def _svg(width: int, height: int, shapes: Sequence[str]) -> str:
    size = f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'
