"""Histograms and densities."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from reportgen.plots.axis import Axis
from reportgen.plots.labels import Labeller, along
from reportgen.plots.lines import Line
from reportgen.plots.panel import HEIGHT, WIDTH, Box, Panel, blank, draw_x_axis, framed
from reportgen.plots.style import FONT_SIZE, GUIDE, INK, MUTED, OUTCOMES, Pen, ems, tint
from reportgen.records.classification import ScoreHistogram
from reportgen.records.measures import Amount, Density, Histogram

if TYPE_CHECKING:
    from reportgen.plots.canvas import Canvas

_BARS = 40
_SHADES = 7


def score_histograms(
    histogram: ScoreHistogram, threshold: float | None, x: Axis, labels: Mapping[str, str]
) -> str:
    """Positives above negatives, each on its own scale, split at the threshold into the four outcomes.

    `labels` has the texts for tp, fn, fp, tn, positives, negatives and threshold.
    """
    canvas = blank()
    tall = (HEIGHT - 26) / 2
    rows = (
        ("positives", histogram.positives, ("fn", "tp"), 26 + tall),
        ("negatives", histogram.negatives, ("tn", "fp"), 26),
    )
    for name, amounts, outcomes, bottom in rows:
        bars = _merged(histogram.edges, amounts, threshold, x)
        y = Axis("", 0, 1.4 * max((height for _, _, height in bars), default=0) or 1, ())
        panel = Panel(x, y, (4, bottom, WIDTH - 6, bottom + tall - 15))
        canvas.text(4, panel.box[3] + 6.5, labels[name], INK)
        if threshold is None:
            canvas.boxes([_bar(panel, *bar) for bar in bars], GUIDE)
        else:
            _draw_split(canvas, panel, bars, threshold, {outcome: labels[outcome] for outcome in outcomes})
        canvas.line([(4, bottom), (WIDTH - 6, bottom)], Pen(GUIDE, width=0.7))
    draw_x_axis(canvas, replace(panel, x=replace(x, title=labels["threshold"])))
    return canvas.svg()


def _draw_split(
    canvas: "Canvas",
    panel: Panel,
    bars: Sequence[tuple[float, float, float]],
    threshold: float,
    labels: dict[str, str],
) -> None:
    left, bottom, right, top = panel.box
    cut = panel.across(threshold)
    (below, below_text), (above, above_text) = labels.items()
    for outcome, start, end, flagged in ((below, left, cut, False), (above, cut, right, True)):
        canvas.boxes(
            [(start, bottom, end, top)], tint(OUTCOMES[outcome], 0.1 if outcome in ("tp", "fn") else 0.2)
        )
        canvas.boxes(
            [_bar(panel, *bar) for bar in bars if (bar[0] >= threshold) == flagged], OUTCOMES[outcome]
        )
    # Where a side is too narrow for its label, both labels move to the other side of the line.
    widths = [ems(text) * FONT_SIZE + 18 for text in (below_text, above_text)]
    meet = cut
    if cut - left < widths[0]:
        meet = min(cut + widths[0], right - widths[1])
    elif right - cut < widths[1]:
        meet = max(cut - widths[1], left + widths[0])
    for outcome, text, start in ((below, below_text, meet - widths[0] + 3), (above, above_text, meet + 5)):
        canvas.boxes([(start, top - 9, start + 6, top - 3)], OUTCOMES[outcome])
        canvas.text(start + 8.5, top - 6, text, INK)
    canvas.line([(cut, bottom), (cut, top)], Pen(INK, width=0.9))


def _merged(
    edges: Sequence[float], amounts: Sequence[Amount], threshold: float | None, x: Axis
) -> list[tuple[float, float, float]]:
    """About 40 bars as (start, end, density), none of which straddles the threshold."""
    if x.logarithmic:  # its steps are that few already
        ends = [*edges[1:], edges[-1]]
        return [
            (start, end, amount) for start, end, amount in zip(edges, ends, amounts, strict=True) if amount
        ]
    width = (x.high - x.low) / _BARS
    origin = x.low if threshold is None else threshold
    # The last entry holds the scores at the very top; it belongs to the bar that ends there.
    last = max(math.ceil((x.high - origin) / width - 1e-6) - 1, 0)
    totals: dict[int, float] = {}
    for edge, amount in zip(edges, amounts, strict=True):
        index = min(math.floor((edge - origin) / width + 1e-6), last)
        index = min(index, -1) if edge < origin else index
        totals[index] = totals.get(index, 0) + amount
    return [(origin + i * width, origin + (i + 1) * width, total) for i, total in totals.items() if total]


def _bar(panel: Panel, start: float, end: float, height: float) -> Box:
    """Never so low that rows would seem absent."""
    floor = panel.box[1]
    return panel.across(start) + 0.25, floor, panel.across(end) - 0.25, max(panel.up(height), floor + 1)


def residual_histogram(histogram: Histogram, x: Axis, y: Axis, sides: tuple[str, str]) -> str:
    """`sides` names the residuals below and above 0."""
    canvas, panel = framed(x, y)
    bars = zip(pairwise(histogram.edges), histogram.amounts, strict=True)
    canvas.boxes(
        [_bar(panel, start, end, amount) for (start, end), amount in bars if amount], tint(INK, 0.55)
    )
    left, bottom, right, top = panel.box
    canvas.line([(panel.across(0), bottom), (panel.across(0), top - 11)], Pen(INK, width=0.9))
    canvas.text(left + 2, top - 6, sides[0], INK)
    canvas.text(right, top - 6, sides[1], INK, "right")
    return canvas.svg()


def density(grid: Density, x: Axis, y: Axis, ideal: Line) -> str:
    """Cells shaded by the square root of their rows, so that a lone row still shows."""
    canvas, panel = framed(x, y)
    labeller = Labeller(canvas, panel.box)
    most = max((amount for _, _, amount in grid.cells), default=0) or 1
    shades: dict[int, list[Box]] = {}
    across, up = [panel.across(edge) for edge in grid.x_edges], [panel.up(edge) for edge in grid.y_edges]
    for i, j, amount in grid.cells:
        shade = math.ceil(_SHADES * math.sqrt(amount / most))
        shades.setdefault(shade, []).append((across[i], up[j], across[i + 1], up[j + 1]))
    for shade, boxes in sorted(shades.items()):
        canvas.boxes(boxes, tint(INK, 0.08 + 0.84 * shade / _SHADES))
    labeller.avoid(
        panel.points([grid.x_edges[c[0]] for c in grid.cells], [grid.y_edges[c[1]] for c in grid.cells])
    )
    path = panel.points(ideal.x, ideal.y)
    canvas.line(path, ideal.pen)
    labeller.avoid(along(path, 60))
    labeller.place(ideal.label, MUTED, along(path, 9)[:0:-1])
    return canvas.svg()
