"""The Word document: its look, page 1, then the sections."""

import datetime

import docx
from docx.document import Document
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.shared import Mm, Pt

from reportgen.characters import one_line
from reportgen.document.blocks import Notes
from reportgen.document.format import Draft
from reportgen.document.outline import Outline, outline
from reportgen.document.output.fonts import missing_glyphs_warning
from reportgen.document.output.pages import ACCENT
from reportgen.document.output.templating import environment
from reportgen.document.text.subject import Subject
from reportgen.document.text.wording import shorten
from reportgen.formats.docx import markup, widths
from reportgen.formats.docx.blocks import Flow
from reportgen.formats.docx.pictures import Painter
from reportgen.plots.style import legible

_PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}

_MARGIN = 17
"""In millimetres, like the papers."""

_LONGEST_PROPERTY = 255


def report(draft: Draft) -> bytes:
    subject, contents, painter = draft.subject, outline(draft.pages), Painter()
    width = Mm(_PAPERS[subject.result.presentation.paper][0] - 2 * _MARGIN).pt
    document = _blank(subject, width)
    flow = Flow(document, width, subject.say, painter, contents.parts)
    _masthead(flow, contents)
    _first_page(flow, contents)
    for number, (name, part) in enumerate(contents.parts.items()):
        markup.add_bookmark(flow.paragraph(part.title, "Heading 1"), name, number)
        for block in part.blocks:
            flow.block(block)
    if painter.missing:
        draft.remarks.append(missing_glyphs_warning(painter.missing))
    return markup.saved(document)


def _blank(subject: Subject, width: float) -> Document:
    look, document = subject.result.presentation, docx.Document()
    accent = look.accent or ACCENT
    styles, settings = (
        environment()
        .get_template(f"word/{name}.xml.j2")
        .render(say=subject.say, accent=accent[1:], accent_text=legible(accent)[1:], table=widths)
        for name in ("styles", "settings")
    )
    markup.restyle(document, styles, settings)

    about = document.core_properties
    about.title = one_line(subject.title)[:_LONGEST_PROPERTY]
    about.author = one_line(look.organisation or "")[:_LONGEST_PROPERTY]
    about.language, about.comments = subject.say.language, ""
    about.created = about.modified = datetime.datetime.combine(subject.result.date, datetime.time())

    (page,) = document.sections
    page.page_width, page.page_height = map(Mm, _PAPERS[look.paper])
    page.left_margin = page.right_margin = page.bottom_margin = Mm(_MARGIN)
    page.top_margin, page.footer_distance = Mm(15), Mm(8)

    (footer,) = page.footer.paragraphs
    told = look.footer or f"{shorten(subject.title, 36)} · {subject.say.date(subject.result.date)}"
    footer.paragraph_format.tab_stops.add_tab_stop(Pt(width), WD_TAB_ALIGNMENT.RIGHT)
    footer.add_run(f"{shorten(told, 100)}\t")
    markup.add_field(footer, "PAGE")
    footer.add_run(" / ")
    markup.add_field(footer, "NUMPAGES")
    return document


def _masthead(flow: Flow, contents: Outline) -> None:
    say, look = flow.say, contents.subject.result.presentation
    if look.logo:
        logo, alt = flow.painter.logo(look.logo), look.organisation or say("first.logo")
        markup.add_picture(flow.paragraph("", "Logo"), logo, alt, flow.width)
    flow.paragraph(" · ".join(filter(None, [say("first.kicker"), look.organisation])), "Kicker")
    flow.paragraph(contents.subject.title, "Title")
    flow.paragraph(" · ".join(contents.first.description), "Subtitle")


def _first_page(flow: Flow, contents: Outline) -> None:
    say, first = flow.say, contents.first
    for gate in contents.gates:
        flow.paragraph(say.sentences(gate.title, gate.body), "Alarm")
    flow.paragraph(first.verdict.headline, "Verdict")
    flow.paragraph(first.verdict.detail, "Detail")
    if contents.headline:
        flow.block(contents.headline)
    if first.since_last_run:
        flow.link(flow.paragraph(first.since_last_run, "Body Text"), "trend")

    flow.paragraph(say("first.what_to_know"), "Heading 1")
    flow.block(Notes(contents.notes))
    if not contents.notes:
        flow.labelled("passed", say("status.passed"), "Finding").add_run(say("first.no_findings"))
    flow.block(first.pictures)

    flow.paragraph(say("first.checks"), "Heading 1")
    for place, (status, texts) in enumerate(first.checks.items(), 1):
        paragraph = flow.labelled(status, say(f"status.{status}"), "Check")
        paragraph.paragraph_format.keep_with_next = place < len(first.checks)
        paragraph.add_run(one_line(" · ".join(texts)))
        flow.link(paragraph, "checks" if status == "passed" else None)
