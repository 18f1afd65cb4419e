"""Options that say how the documents look."""

from dataclasses import dataclass
from typing import Literal

from reportgen.options.declaration import option
from reportgen.registry import FormatName


@dataclass(frozen=True, kw_only=True)
class ShowingOptions:
    """Shape the documents

    reportgen evaluate scores.csv --format summary --unit payments
    """

    format: tuple[FormatName, ...] = option(
        ("html", "pdf", "json"),
        "What to write: html, pdf, json, md, docx, xlsx, junit, summary (a one-page PDF).",
        "LIST",
    )
    language: str = option("en", "The report's language: en or ja.", "CODE")
    title: str | None = option(None, "The report's title. The name if not given.", "TEXT")
    unit: str | None = option(None, "The report's word for rows, such as transactions.", "WORD")
    column_names: dict[str, str] = option({}, "The report's name for a column.", "COL=NAME")
    logo: str | None = option(None, "A PNG, JPEG or SVG logo for page 1.", "FILE")
    accent: str | None = option(None, "The accent colour, such as '#1d5fa8'.", "COLOUR")
    organisation: str | None = option(None, "Whose report it is.", "TEXT")
    footer: str | None = option(None, "Text for the foot of every page.", "TEXT")
    paper: Literal["a4", "letter"] = option("a4", "The PDF's page size.")
    notes: str | None = option(None, "The author's own notes, as plain text.", "TEXT")
    sections: tuple[str, ...] = option(
        (), "The sections after page 1, each in full; all for every one, usual for the short report.", "NAME"
    )
    templates: str | None = option(None, "A folder of templates that override ours.", "FOLDER")
