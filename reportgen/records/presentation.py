"""How the documents of a Result look, kept in it so that they can be rendered again from it alone."""

import base64
import io
import re
import warnings
from pathlib import Path
from typing import Annotated, Literal
from xml.etree import ElementTree

from pydantic import Field

from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.records.measures import Record

_LOGO_PIXELS = (600, 140)

_LARGEST_SVG = 150_000

_LARGEST_FILE = 20_000_000

_MOST_PIXELS = 16_000_000
"""A small file can hold a huge picture, and each pixel takes several bytes to shrink."""

# A link or a CSS url() that points anywhere but into the file itself.
_OUTSIDE_LINK = re.compile(rb"""(?:href\s*=\s*["']|url\(\s*["']?)(?!["']|#|data:)|@import""")


class Presentation(Record):
    language: str = "en"
    title: str | None = None
    unit: str | None = None
    class_names: dict[str, str] = {}
    """Keyed by the labels in `Result.classes`."""
    column_names: dict[str, str] = {}
    # The patterns keep a stored Result from putting anything else into a style sheet or a link.
    logo: Annotated[str, Field(pattern=r"^data:image/[a-z+]+;base64,[A-Za-z0-9+/=]+$")] | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$")] | None = None
    organisation: str | None = None
    footer: str | None = None
    paper: Literal["a4", "letter"] = "a4"
    notes: str | None = None
    about: dict[str, str] = {}
    sections: list[str] = []
    """The sections after page 1 that were asked for; empty for the usual, short report."""


def presentation(options: Options, class_names: dict[str, str]) -> Presentation:
    """Read the logo and check the colour."""
    return Presentation(
        language=options.language,
        title=options.title,
        unit=options.unit,
        class_names=class_names,
        column_names=options.column_names,
        logo=_logo(Path(options.logo)) if options.logo else None,
        accent=_colour(options.accent) if options.accent else None,
        organisation=options.organisation,
        footer=options.footer,
        paper=options.paper,
        notes=options.notes,
        about=options.about,
        sections=list(options.sections),
    )


def _colour(text: str) -> str:
    from PIL import ImageColor

    try:
        return "#" + bytes(ImageColor.getrgb(text.strip())[:3]).hex()
    except ValueError:
        raise InputError(
            f"--accent cannot be {text!r}. Give a colour such as '#1d5fa8' or 'teal'.", "accent"
        ) from None


def _logo(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"--logo {path} cannot be read: {error.strerror}.", "logo") from None
    if len(content) > _LARGEST_FILE:
        raise InputError(f"--logo {path} is over {_LARGEST_FILE // 10**6} MB, the limit. Shrink it.", "logo")
    kind, content = _vector(path, content) if path.suffix.lower() == ".svg" else _raster(path, content)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _vector(path: Path, content: bytes) -> tuple[str, bytes]:
    try:
        ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise InputError(f"--logo {path} is not valid SVG: {error}.", "logo") from None
    if link := _OUTSIDE_LINK.search(content):
        line = content.count(b"\n", 0, link.start()) + 1
        raise InputError(
            f"--logo {path}, line {line}, links to another file. Embed it, or give a PNG.", "logo"
        )
    if len(content) > _LARGEST_SVG:
        raise InputError(
            f"--logo {path} is over {_LARGEST_SVG // 1000} KB. Simplify it, or give a PNG.", "logo"
        )
    return "svg+xml", content


def _raster(path: Path, content: bytes) -> tuple[str, bytes]:
    """Shrunk to what print needs, so that a large logo does not make every report large."""
    from PIL import Image, ImageOps

    shrunk = io.BytesIO()
    too_large = InputError(
        f"--logo {path} has over {_MOST_PIXELS // 10**6} million pixels, the limit. Shrink it: it is shown "
        f"at no more than {_LOGO_PIXELS[0]} by {_LOGO_PIXELS[1]}.",
        "logo",
    )
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(content)) as image,
        ):
            if image.width * image.height > _MOST_PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError):
        raise InputError(f"--logo {path} is not a PNG, JPEG or SVG image.", "logo") from None
    picture.thumbnail(_LOGO_PIXELS)
    picture.save(shrunk, "png")
    return "png", shrunk.getvalue()
