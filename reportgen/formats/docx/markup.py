"""What python-docx has no call for."""

import io
import zipfile

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement, parse_xml
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Pt
from docx.text.paragraph import Paragraph

from reportgen.characters import one_line
from reportgen.formats.docx.pictures import Picture


def element(tag: str, **attributes: object) -> BaseOxmlElement:
    made: BaseOxmlElement = OxmlElement(
        f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()}
    )
    return made


def restyle(document: Document, styles: str, settings: str) -> None:
    """Replace the look of python-docx's own template, and drop its picture and its unused parts."""
    document.styles.element[:] = parse_xml(styles)[:]
    document.settings.element[:] = parse_xml(settings)[:]
    kept = (
        RELATIONSHIP_TYPE.STYLES,
        RELATIONSHIP_TYPE.SETTINGS,
        RELATIONSHIP_TYPE.THEME,
        RELATIONSHIP_TYPE.FONT_TABLE,
    )
    kept_above = (RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.CORE_PROPERTIES)
    for links, wanted in ((document.part.rels, kept), (document.part.package.rels, kept_above)):
        for name in [name for name, link in links.items() if link.reltype not in wanted]:
            del links[name]


def add_picture(paragraph: Paragraph, picture: Picture, alt: str, widest: float) -> None:
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), Pt(min(picture.width, widest)))
    shape._inline.docPr.set("descr", one_line(alt))
    for side in "TBLR":  # LibreOffice would add a margin, and cut the picture at its cell's edge
        shape._inline.set(f"dist{side}", "0")


def add_field(paragraph: Paragraph, instruction: str) -> None:
    field = element("fldSimple", instr=instruction)
    field.append(paragraph.add_run("1")._r)
    paragraph._p.append(field)


def add_bookmark(paragraph: Paragraph, name: str, number: int) -> None:
    paragraph.runs[0]._r.addprevious(element("bookmarkStart", id=number, name=name))
    paragraph._p.append(element("bookmarkEnd", id=number))


def add_link(paragraph: Paragraph, text: str, bookmark: str) -> None:
    link = element("hyperlink", anchor=bookmark)
    link.append(paragraph.add_run(text, "Hyperlink")._r)
    paragraph._p.append(link)


def saved(document: Document) -> bytes:
    """Without the time of day that python-docx gives each part, so that equal results give equal bytes."""
    stamped, content = io.BytesIO(), io.BytesIO()
    document.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(content, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return content.getvalue()
