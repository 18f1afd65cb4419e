"""The report as HTML and as PDF, from one set of templates and figures that are drawn once."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from reportgen.document.contents import Section, contents, with_findings
from reportgen.document.first_page import FirstPage, first_page
from reportgen.document.output import pdf
from reportgen.document.output.assets import Inline, Referenced
from reportgen.document.output.fonts import FontSet, fonts_for, missing_glyphs_warning
from reportgen.document.output.templating import check_folder, custom_style, environment, fill, verbatim
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.plots.canvas import own_settings
from reportgen.plots.style import legible

ACCENT = "#1d5fa8"

Sections = dict[str, Section]


class Pages:
    """One report, laid out once for all the formats that have pages."""

    def __init__(self, subject: Subject, folder: Path | None, links: dict[str, bool]) -> None:
        if folder:
            check_folder(folder)
        self.subject, self._page = subject, _page_maker(subject, folder, links)
        self._customised = bool(folder or subject.result.presentation.logo)
        self._inline = Inline()
        self._missing: set[str] | None = None

    @cached_property
    def first(self) -> FirstPage:
        with own_settings():
            return first_page(self.subject)

    @cached_property
    def sections(self) -> Sections:
        with own_settings():
            return contents(self.subject)

    @cached_property
    def _screen(self) -> str:
        return self._page(self.first, self.sections, assets=self._inline, medium="screen")

    @cached_property
    def _fonts(self) -> FontSet:
        return self._fonts_for(self._screen)

    def _fonts_for(self, html: str) -> FontSet:
        """What moves from page 1 in print needs the words that lead to it."""
        return fonts_for(
            html + self._page(list(self.first.shorter())[-1], {}, assets=Inline(), medium="screen")
        )

    def html(self) -> bytes:
        if self._missing is None:
            self._missing = set(self._fonts.missing)
        return self._fonts.added_to(self._screen, self._inline).encode()

    def pdf(self, *, whole: bool) -> bytes:
        """The whole report, or page 1 alone."""
        fonts = (
            self._fonts
            if whole
            else self._fonts_for(self._page(self.first, None, assets=Inline(), medium="screen"))
        )
        self._missing = set()  # the machine's own fonts may have what ours lack; WeasyPrint finds out
        with pdf.watched(self._missing, customised=self._customised):
            lay_out = partial(_laid_out, self._page, fonts)
            return pdf.write(_fitted(lay_out, self.first, self.sections if whole else None))

    @property
    def warnings(self) -> list[str]:
        return [missing_glyphs_warning(self._missing)] if self._missing else []


def warm_up() -> None:
    """Do now what the libraries do on first use."""
    for name in ("report", "reportgen/base", "blocks", "sections/first_page", "sections/explorer"):
        environment().get_template(f"{name}.html.j2")
    if not pdf.why_unavailable():
        pdf.write(pdf.lay_out('<html lang="en"><title>a</title>a', {}))


def first_page_alone(subject: Subject) -> str:
    with own_settings():
        first, inline = first_page(subject), Inline()
    html = _page_maker(subject, None, {"pdf": False, "index": False})(
        first, None, assets=inline, medium="screen"
    )
    return fonts_for(html).added_to(html, inline)


def _page_maker(subject: Subject, folder: Path | None, links: dict[str, bool]) -> Callable[..., str]:
    look, templates = subject.result.presentation, environment(folder)
    footer = look.footer or f"{shorten(subject.title, 36)} · {subject.say.date(subject.result.date)}"
    fixed = {
        "result": subject.result,
        "say": subject.say,
        "title": subject.title,
        "look": look,
        "accent": look.accent or ACCENT,
        "accent_text": legible(look.accent or ACCENT),
        "footer": shorten(footer, 100),
        "links": links,
        "shorten": shorten,
        "verbatim": verbatim,
        "custom_style": custom_style(folder),
    }

    def page(first: FirstPage, sections: Sections | None, **context: Any) -> str:
        """Without sections, page 1 alone."""
        shown = {} if sections is None else with_findings(subject, sections, first.overflow)
        return fill(templates, "report.html.j2", folder, first=first, sections=shown, **fixed, **context)

    return page


def _laid_out(page: Callable[..., str], fonts: FontSet, first: FirstPage, sections: Sections | None) -> Any:
    assets = Referenced()
    return pdf.lay_out(
        fonts.added_to(page(first, sections, assets=assets, medium="print"), assets), assets.files
    )


def _fitted(
    lay_out: Callable[[FirstPage, Sections | None], Any], first: FirstPage, sections: Sections | None
) -> Any:
    """Laid out once as a rule, and again with less on page 1 if that runs over."""
    document = lay_out(first, sections)
    if pdf.first_page_fits(document):
        return document
    # Empty sections make the trials quick, and keep page 1's links to them.
    headings = sections and {name: replace(section, blocks=()) for name, section in sections.items()}
    trials = list(first.shorter())
    fitting = (trial for trial in trials if pdf.first_page_fits(lay_out(trial, headings)))
    return lay_out(next(fitting, trials[-1]), sections)
