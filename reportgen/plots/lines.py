"""Line charts: curves, sweeps, reliability diagrams and timelines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.plots.axis import Axis
from reportgen.plots.labels import Labeller, along
from reportgen.plots.panel import HEIGHT, Panel, Points, framed
from reportgen.plots.style import BASELINE, INK, MUTED, Pen

if TYPE_CHECKING:
    from reportgen.plots.canvas import Canvas


@dataclass(frozen=True)
class Line:
    x: Sequence[float]
    y: Sequence[float]
    pen: Pen
    label: str = ""
    ranges: Sequence[tuple[float, float]] = ()
    """A low and a high for each point: whiskers, or a band."""
    band: bool = False


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str = ""
    colour: str = INK
    square: bool = False
    """For today's setting beside the one that is described. A ring would say "too small to judge"."""


def line_chart(
    x: Axis, y: Axis, lines: Sequence[Line], marks: Sequence[Mark] = (), height: float = HEIGHT
) -> str:
    canvas, panel = framed(x, y, height)
    labeller = Labeller(canvas, panel.box)
    lines = [line for line in lines if line.x]
    paths = [panel.points(line.x, line.y) for line in lines]
    traces = [along(path, 90) for path in paths]
    for line, path, trace in zip(lines, paths, traces, strict=True):
        canvas.line(path, line.pen)
        labeller.avoid(trace)
        if line.ranges:
            labeller.avoid(_draw_ranges(canvas, panel, line, path))
    spots = panel.points([mark.x for mark in marks], [mark.y for mark in marks])
    labeller.avoid(spots.repeat(5, axis=0))
    for mark, spot in zip(marks, spots, strict=True):
        if mark.label:
            labeller.place(mark.label, mark.colour, spot[None])
    for index, line in enumerate(lines):
        if line.label:
            rivals = np.vstack([spots, *traces[:index], *traces[index + 1 :]])
            colour = MUTED if line.pen == BASELINE else line.pen.colour
            labeller.place(line.label, colour, traces[index][[45, 36, 54, 27, 63, 18, 72, 9, 81]], rivals)
    for mark, spot in zip(marks, spots, strict=True):
        (canvas.square if mark.square else canvas.dot)(spot[0], spot[1], mark.colour, 3.2)
    return canvas.svg()


def _draw_ranges(canvas: "Canvas", panel: Panel, line: Line, path: Points) -> Points:
    lows, highs = (panel.points(line.x, ends) for ends in zip(*line.ranges, strict=True))
    if line.band:
        canvas.area(np.vstack([lows, highs[::-1]]), line.pen.colour, 0.14)
    else:
        canvas.segments(np.hstack([lows, highs]), replace(line.pen, dashes=(), width=0.6))
        for x, y in path:
            canvas.dot(x, y, line.pen.colour, 2.2)
    return np.vstack([lows, highs, (lows + path) / 2, (highs + path) / 2])
