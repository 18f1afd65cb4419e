"""The Matplotlib figure that every chart is drawn on, measured in points.

Artists go straight onto the Figure: Axes and their Ticks would be most of a figure's cost, and the ticks
are written in the report's language anyway.
"""

import contextlib
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

from reportgen.plots.panel import HEIGHT, WIDTH, Alignment, Box, Points
from reportgen.plots.style import FONT_FAMILIES, FONT_SIZE, MUTED, Pen, is_right_to_left


@contextlib.contextmanager
def own_settings() -> Iterator[None]:
    """Draw within this, so that neither the caller's Matplotlib settings nor ours reach the other."""
    drawing = ("figure.", "font.", "lines.", "patch.", "path.", "svg.", "text.")
    settings = {key: value for key, value in matplotlib.rcParamsDefault.items() if key.startswith(drawing)}
    ours: dict[Any, Any] = {
        "svg.fonttype": "none",
        "svg.hashsalt": "reportgen",
        "path.simplify_threshold": 0.2,
    }
    with matplotlib.rc_context(settings | ours):
        yield


class Canvas:
    def __init__(self, height: float = HEIGHT) -> None:
        self._figure = Figure(figsize=(WIDTH / 72, height / 72), dpi=72, frameon=False)

    def line(self, points: Points | Sequence[tuple[float, float]], pen: Pen) -> None:
        x, y = np.asarray(points).T
        line = Line2D(x, y, color=pen.colour, linewidth=pen.width)
        if pen.dashes:
            line.set_dashes(pen.dashes)
        self._add(line)

    def segments(self, ends: Iterable[Box], pen: Pen) -> None:
        """Many separate lines as one path."""
        points = [point for x0, y0, x1, y1 in ends for point in ((x0, y0), (x1, y1), (np.nan, np.nan))]
        if points:
            self.line(points, pen)

    def area(self, outline: Points, colour: str, opacity: float = 1) -> None:
        self._add(PathPatch(Path(outline), facecolor=colour, linewidth=0, alpha=opacity))

    def boxes(self, boxes: Sequence[Box], colour: str) -> None:
        if boxes:
            corners = np.array(boxes)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
            self._add(PathPatch(Path.make_compound_path_from_polys(corners), facecolor=colour, linewidth=0))

    def dot(self, x: float, y: float, colour: str, radius: float = 3) -> None:
        self._add(Circle((x, y), radius, facecolor=colour, edgecolor="#ffffff", linewidth=0.9))

    def square(self, x: float, y: float, colour: str, radius: float = 3) -> None:
        corner, side = (x - radius, y - radius), 2 * radius
        self._add(Rectangle(corner, side, side, facecolor=colour, edgecolor="#ffffff", linewidth=0.9))

    def text(self, x: float, y: float, text: str, colour: str = MUTED, align: Alignment = "left") -> None:
        """One line of text, whose middle is at y."""
        label = Text(x, y - FONT_SIZE * 0.33, text, color=colour, horizontalalignment=align, parse_math=False)
        label.set_fontproperties(FontProperties(family=["DejaVu Sans"], size=FONT_SIZE))
        if is_right_to_left(text):
            # WeasyPrint garbles right-to-left text in SVG; a path effect turns it into outlines.
            label.set_path_effects([Normal()])
        self._add(label)

    def svg(self) -> str:
        out = io.StringIO()
        with warnings.catch_warnings():
            # Text stays text and is set in the document's fonts; Matplotlib's font only measures it.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            FigureCanvasSVG(self._figure).print_svg(out)  # type: ignore[no-untyped-call]
        return _compact(out.getvalue())

    def _add(self, artist: Line2D | PathPatch | Circle | Rectangle | Text) -> None:
        artist.set_transform(IdentityTransform())
        artist.set_zorder(1)
        self._figure.add_artist(artist)


def _compact(svg: str) -> str:
    """Without what would leak into the page around it or slow WeasyPrint, and in the document's fonts."""
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r"<metadata>.*?</defs>|<!--.*?-->|</?g\b[^>]*>", "", svg, flags=re.DOTALL)
    return re.sub(r"<[^>]+>\s*", _compact_tag, svg)


def _compact_tag(match: re.Match[str]) -> str:
    tag = re.sub(r"(\.\d\d)\d+", r"\1", " ".join(match[0].split())).replace(" L ", "L")
    return re.sub(r' transform="rotate\(-0 [^"]*"', "", tag).replace("'DejaVu Sans'", FONT_FAMILIES)
