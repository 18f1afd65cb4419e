"""Charts and logos as PNG. In SVG, their text would be set in whatever fonts the reader has."""

import base64
import io
from dataclasses import dataclass
from xml.etree import ElementTree

import resvg_py
from PIL import Image

from reportgen.characters import printable
from reportgen.document.output.fonts import font_files, fonts_for
from reportgen.errors import InputError, cited

_PIXELS_PER_POINT = 4
"""288 to the inch, enough for print."""

_LOGO_POINTS = (125, 35)


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: float
    """In points."""


class Painter:
    def __init__(self) -> None:
        self._fonts = [str(path) for _, paths in font_files() for path in paths]
        self.missing: set[str] = set()
        """Characters that none of our fonts has."""

    def chart(self, svg: str) -> Picture:
        svg = printable(svg)
        width = float(ElementTree.fromstring(svg).attrib["width"].removesuffix("pt"))
        return Picture(self._png(svg, round(width * _PIXELS_PER_POINT), background="#ffffff"), width)

    def logo(self, url: str) -> Picture:
        kind, _, encoded = url.partition(";base64,")
        most_wide, most_high = _LOGO_POINTS
        try:
            content = base64.b64decode(encoded)
            if kind.endswith("svg+xml"):
                box = most_wide * _PIXELS_PER_POINT, most_high * _PIXELS_PER_POINT
                content = self._png(_self_contained(content), *box)
            with Image.open(io.BytesIO(content), formats=["PNG"]) as image:
                return Picture(content, min(most_wide, most_high * image.width / image.height))
        except (OSError, ValueError, ElementTree.ParseError) as error:
            raise InputError(
                f"The logo cannot be drawn for Word: {cited(error)}. Give a PNG.", "logo"
            ) from None

    def _png(self, svg: str, width: int, height: int | None = None, background: str | None = None) -> bytes:
        missing = fonts_for("".join(ElementTree.fromstring(svg).itertext())).missing
        self.missing |= missing
        return resvg_py.svg_to_bytes(
            svg,
            width=width,
            height=height,
            background=background,
            dpi=96,
            font_files=self._fonts,
            # What a family lacks, resvg takes from the next font that has it.
            font_family="Source Sans 3",
            serif_family="Source Sans 3",
            sans_serif_family="Source Sans 3",
            skip_system_fonts=not missing,
        )


def _self_contained(content: bytes) -> str:
    """resvg would draw any local file that a stored result's logo names."""
    root = ElementTree.fromstring(content)
    links = (link for each in root.iter() for name, link in each.attrib.items() if name.endswith("href"))
    if not all(link.startswith(("#", "data:")) for link in links):
        raise ValueError("it links to another file")
    return ElementTree.tostring(root, "unicode")
