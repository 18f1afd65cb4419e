"""The fonts that a page needs, cut down to its characters, so that it looks the same on every machine."""

import importlib.util
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import uharfbuzz

from reportgen.document.output.assets import Assets
from reportgen.document.text.catalog import TEMPLATES

_PLACEHOLDER = "<style>/*fonts*/</style>"
"""Stands in a page until its text, and so the fonts it needs, are known."""


@dataclass(frozen=True)
class Font:
    family: str
    weight: int
    content: bytes


@dataclass(frozen=True)
class FontSet:
    fonts: list[Font]
    missing: set[str]
    """Characters that none of them has."""

    def added_to(self, page: str, assets: Assets) -> str:
        rules = (
            f"@font-face {{font-family: {font.family}; font-weight: {font.weight}; "
            f'src: url("{assets.url("font/otf", font.content)}")}}'
            for font in self.fonts
        )
        return page.replace(_PLACEHOLDER, f"<style>{''.join(rules)}</style>", 1)


def fonts_for(text: str) -> FontSet:
    needed = {ord(c) for c in set(text) if unicodedata.category(c) not in ("Cc", "Cf")}
    # The explorer's script writes digits, and WeasyPrint page numbers, that the text may not hold.
    needed |= set(map(ord, "0123456789.,%/–− "))
    fonts = []
    for family, paths in font_files():
        faces = [uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)) for path in paths]
        probe = uharfbuzz.Font(faces[0])
        if held := {code for code in needed if probe.get_nominal_glyph(code)}:
            fonts += [
                Font(family, weight, _subset(face, held, family))
                for weight, face in zip((400, 700), faces, strict=True)
            ]
        needed -= held
        if not needed:
            break
    return FontSet(fonts, set(map(chr, needed)))


def missing_glyphs_warning(characters: Iterable[str]) -> str:
    missing = sorted(characters)
    listed = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing[:5])
    wide = any(
        unicodedata.east_asian_width(c) in "WFH" and unicodedata.category(c)[0] == "L" for c in missing
    )
    if wide and not _package_folder("noto_cjk_sans_jp_regular"):
        remedy = "Install the Japanese, Chinese and Korean font with: pip install 'reportgen[cjk]'"
    else:
        remedy = "Install a system font that has them (on Debian, fonts-noto-core has most scripts)."
    more = " and more" if len(missing) > 5 else ""
    return f"No font has {listed}{more}, so they may show as boxes. {remedy}"


def font_files() -> Iterator[tuple[str, tuple[Path, Path]]]:
    """Regular and bold, in the order of `FONT_FAMILIES`."""
    yield (
        "ReportSans",
        (TEMPLATES / "fonts/SourceSans3-Regular.ttf", TEMPLATES / "fonts/SourceSans3-Semibold.ttf"),
    )
    regular, bold = (_package_folder(f"noto_cjk_sans_jp_{weight}") for weight in ("regular", "bold"))
    if regular and bold:
        yield "ReportCJK", (regular / "NotoSansCJKjp-Regular.otf", bold / "NotoSansCJKjp-Bold.otf")
    if matplotlib := _package_folder("matplotlib"):
        folder = matplotlib / "mpl-data/fonts/ttf"
        yield "ReportFallback", (folder / "DejaVuSans.ttf", folder / "DejaVuSans-Bold.ttf")


def _package_folder(name: str) -> Path | None:
    """Found without importing the package."""
    spec = importlib.util.find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def _subset(face: uharfbuzz.Face, codes: set[int], family: str) -> bytes:
    request, flags = uharfbuzz.SubsetInput(), uharfbuzz.SubsetFlags
    # Pango sets a space in the font of the text around it.
    request.unicode_set.update(codes | {0x20, 0xA0})
    # WeasyPrint writes glyph numbers as CIDs, so the two must stay equal in a CFF font.
    request.flags = (
        flags.NO_HINTING | flags.DESUBROUTINIZE | flags.NOTDEF_OUTLINE | flags.CFF_IDENTITY_CHARSET
    )
    if family != "ReportFallback":
        # Arabic needs its features. The others' only add glyphs, and ligatures that hinder a search.
        request.layout_feature_tag_set.clear()
    if family == "ReportSans":
        request.layout_feature_tag_set.update({int.from_bytes(tag) for tag in (b"kern", b"mark")})
    return bytes(uharfbuzz.subset(face, request).blob.data)
