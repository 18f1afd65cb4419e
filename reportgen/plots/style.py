"""One meaning per colour, in every figure and in the style sheet."""

import unicodedata
from dataclasses import dataclass

INK = "#1b2733"
MUTED = "#566270"
GUIDE = "#8a95a1"
GRID = "#e4e8ec"
ADVICE = "#0a7560"
ALARM = "#b3261e"

# Right answers are blue and mistakes orange; the positives' are dark, so all four differ in greyscale.
OUTCOMES = {"tp": "#1f5c9c", "fn": "#d1600f", "fp": "#f3b67c", "tn": "#a3c4e6"}
FONT_FAMILIES = "ReportSans, ReportCJK, ReportFallback, sans-serif"
FONT_SIZE = 9.0


@dataclass(frozen=True)
class Pen:
    colour: str = INK
    dashes: tuple[float, ...] = ()
    width: float = 1.5


BASELINE = Pen(GUIDE, (3, 2.5), 0.9)
CONTEXT = Pen("#c3cad2", (), 0.9)
_SERIES = (
    Pen(),
    Pen("#8447c2", (3.5, 1.2)),
    Pen("#8a6a00", (1, 1.2)),
    Pen("#c0307f", (5, 1.2, 1, 1.2)),
    Pen("#007a94", (7, 1.5)),
    Pen("#6e4b3a", (2, 2)),
)


def series(index: int) -> Pen:
    """The pen of a model or class. Dashes tell them apart where colour cannot."""
    return _SERIES[index % len(_SERIES)]


def blend(colour: str, other: str, part: float) -> str:
    """`colour` moved `part` of the way to `other`."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(start + (end - start) * part) for start, end in pairs).hex()


def tint(colour: str, strength: float) -> str:
    return blend("#ffffff", colour, strength)


def legible(colour: str) -> str:
    """The colour, darkened until it has WCAG's contrast of 4.5 on the palest of our backgrounds."""
    while _luminance(colour) > 0.16:
        colour = blend(colour, "#000000", 0.05)
    return colour


def _luminance(colour: str) -> float:
    red, green, blue = (((value / 255 + 0.055) / 1.055) ** 2.4 for value in bytes.fromhex(colour[1:]))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def widest_word(text: str) -> float:
    """In ems."""
    return max(map(ems, text.split()), default=0.0)


def ems(text: str) -> float:
    """Roughly how wide a text is set, in font sizes."""
    return sum(map(_width, text))


def _width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.66 if character.isupper() or character in "%mw" else 0.48


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
