"""Word-sized charts for table cells, so that users' labels beside them stay ordinary, wrapping text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from reportgen.plots.axis import Axis, unbroken
from reportgen.plots.style import FONT_FAMILIES, FONT_SIZE, GRID, GUIDE, INK, MUTED, ems

_WIDTH, _MARGIN = 116, 9
_SPARK_WIDTH, _SPARK_HEIGHT, _SHADE = 96, 22, "#eef1f5"


@dataclass(frozen=True)
class Dot:
    value: float
    low: float | None = None
    high: float | None = None
    colour: str = INK
    hollow: bool = False
    """A ring has one meaning: too small to judge."""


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


def sparkline(
    dots: Sequence[Dot],
    days: Sequence[int],
    shown: tuple[int, int],
    *,
    releases: Sequence[int] = (),
    gaps: Sequence[int] = (),
    shaded_from: int | None = None,
) -> str:
    """Values on the days from the first `shown` to the last, scaled so that mere noise looks flat.

    A dot is drawn if it is the last, stands alone, or has another colour than ink. A release is an upright
    line, and a gap a break with a cross beneath it.
    """
    ends = [end for dot in dots for end in (dot.value, dot.low, dot.high) if end is not None]
    noise = 0 if dots[-1].high is None or dots[-1].low is None else dots[-1].high - dots[-1].low
    span = max(max(ends) - min(ends), 3 * noise)
    low, (first, last) = (min(ends) + max(ends) - span) / 2, shown

    def across(day: float) -> float:
        return round(4 + (_SPARK_WIDTH - 8) * (day - first) / max(last - first, 1), 1)

    def up(dot: Dot) -> float:
        return round(
            _SPARK_HEIGHT - 2.5 - (_SPARK_HEIGHT - 5) * ((dot.value - low) / span if span else 0.5), 1
        )

    shapes = []
    if shaded_from is not None:
        left = max(across(shaded_from - 0.5), 0)
        shapes.append(f'<path d="M{left} 0H{_SPARK_WIDTH}V{_SPARK_HEIGHT}H{left}" fill="{_SHADE}"/>')
    shapes += [
        _path(f"M{across(day)} 0V{_SPARK_HEIGHT}", MUTED, 0.8, 'stroke-dasharray="2 1.5"')
        for day in releases
        if day > first
    ]
    shapes += [
        _path(f"M{across(day) - 1.6:.1f} {_SPARK_HEIGHT - 4.2}l3.2 3.2m0 -3.2l-3.2 3.2", INK, 0.8)
        for day in gaps
        if day >= first
    ]
    points = [(across(day), up(dot), dot) for day, dot in zip(days, dots, strict=True)]
    for own in unbroken(points, days, gaps):
        shapes.append(_path("M" + "L".join(f"{x} {y}" for x, y, _ in own), INK, 1, 'stroke-linejoin="round"'))
        shapes += [
            f'<circle cx="{x}" cy="{y}" r="{1.4 if dot.colour == INK else 1.9}" fill="{dot.colour}"/>'
            for x, y, dot in own
            if dot.colour != INK or dot is dots[-1] or len(own) == 1
        ]
    return _svg(_SPARK_WIDTH, _SPARK_HEIGHT, shapes)


def _x(axis: Axis, value: float) -> float:
    return round(_MARGIN + axis.fraction(value) * (_WIDTH - 2 * _MARGIN), 1)


def _path(steps: str, colour: str, width: float, more: str = "") -> str:
    return f'<path d="{steps}" fill="none" stroke="{colour}" stroke-width="{width}" {more}/>'


def _svg(width: int, height: int, shapes: Sequence[str]) -> str:
    size = f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(shapes)}</svg>'
