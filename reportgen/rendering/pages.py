"""The report as HTML and as PDF, from one set of templates and figures that are drawn once."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.plots.canvas import own_settings
from reportgen.plots.style import legible
from reportgen.rendering import pdf
from reportgen.rendering.assets import Inline, Referenced
from reportgen.rendering.contents import contents
from reportgen.rendering.first_page import first_page
from reportgen.rendering.fonts import FontSet, fonts_for, missing_glyphs_warning
from reportgen.rendering.subject import Subject
from reportgen.rendering.templating import check_folder, custom_style, environment, fill, verbatim
from reportgen.rendering.wording import shorten

ACCENT = "#1d5fa8"
_SHRINKAGES = (0.94, 0.88, 0.82, 0.75, 0.68, 0.6, 0.5, 0.4)


def pages(subject: Subject, formats: set[str], folder: Path | None) -> tuple[dict[str, bytes], list[str]]:
    """The files and the warnings."""
    if folder:
        check_folder(folder)
    with own_settings():
        page = _page_maker(subject, folder, whole=bool(formats & {"html", "pdf"}))
        inline = Inline()
        html = page(assets=inline, medium="screen")
        fonts = fonts_for(html)
        files = {"report.html": fonts.added_to(html, inline).encode()} if "html" in formats else {}
        warnings, missing = [], fonts.missing
        if formats & {"pdf", "summary"}:
            if reason := pdf.why_unavailable():
                warnings.append(reason)
            else:
                # The machine's own fonts may have what ours lack; WeasyPrint finds out.
                missing = set()
                with pdf.watched(missing, customised=bool(folder or subject.result.presentation.logo)):
                    files |= _printed(page, fonts, formats)
    return files, warnings + ([missing_glyphs_warning(missing)] if missing else [])


def _page_maker(subject: Subject, folder: Path | None, *, whole: bool) -> Callable[..., str]:
    look, first = subject.result.presentation, first_page(subject)
    return partial(
        fill,
        environment(folder),
        "report.html.j2",
        folder,
        result=subject.result,
        say=subject.say,
        title=subject.title,
        look=look,
        accent=look.accent or ACCENT,
        accent_text=legible(look.accent or ACCENT),
        footer=shorten(
            look.footer or f"{shorten(subject.title, 36)} · {subject.say.date(subject.result.date)}", 110
        ),
        first=first,
        sections=contents(subject, first.later_notes) if whole else {},
        shrinkage=1,
        shorten=shorten,
        verbatim=verbatim,
        custom_style=custom_style(folder),
    )


def _printed(page: Callable[..., str], fonts: FontSet, formats: set[str]) -> dict[str, bytes]:
    def laid_out(**context: Any) -> Any:
        assets = Referenced()
        return pdf.lay_out(
            fonts.added_to(page(assets=assets, medium="print", **context), assets), assets.files
        )

    def fitted(**context: Any) -> Any:
        """With page 1 shrunk until it fits. Sizes are tried on that page alone, which is quick."""
        document = laid_out(**context)
        if pdf.first_page_fits(document):
            return document
        fitting = (s for s in _SHRINKAGES if pdf.first_page_fits(laid_out(shrinkage=s, sections={})))
        return laid_out(shrinkage=next(fitting, _SHRINKAGES[-1]), **context)

    files = {"report.pdf": pdf.write(fitted())} if "pdf" in formats else {}
    return files | ({"summary.pdf": pdf.write(fitted(sections={}))} if "summary" in formats else {})
