import base64
import io
import zipfile
from functools import cache

import docx
import numpy as np
import pytest
from docx.oxml.ns import qn
from docx.table import Table as WordTable
from PIL import Image

from reportgen.document import documents
from reportgen.document.blocks import Figure, Pair, Table
from reportgen.document.format import Draft
from reportgen.document.outline import outline
from reportgen.errors import InputError
from reportgen.formats.docx.pictures import Painter
from reportgen.plots.canvas import Canvas, own_settings
from tests.document.examples import counted, evaluate, restyled, scored

LABELS = ["<w:p>&amp;", "bell\x07"]


@cache
def result():
    data = scored(rows=600, prevalence=0.3) | {"shop": np.tile(LABELS, 300)}
    return evaluate(data, slice="shop", gate="recall>=0.99", sections=["metrics", "slices", "explorer"])


def written(result, **settings):
    return documents(result, ["docx"], **settings).files["report.docx"]


def small(**look):
    return restyled(counted(5, 1, 1, 5), **{"sections": ["data"]} | look)


def logo(svg):
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def flat(blocks):
    return [half for block in blocks for half in (block.halves if isinstance(block, Pair) else [block])]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_it_holds_the_blocks_of_the_pdf_as_headings_tables_and_described_pictures(language):
    document = docx.Document(io.BytesIO(written(result(), language=language)))
    report = outline(Draft(result(), [], language).pages)
    sections = [block for part in report.parts.values() for block in part.blocks]
    blocks = flat([report.headline, report.first.pictures, *sections])

    headings = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert headings[2:] == [report.subject.say(f"section.{name}") for name in ("metrics", "slices")]
    (alarm,) = (each.text for each in document.paragraphs if each.style.name == "Alarm")
    assert "99%" in alarm

    grids = [WordTable(each, document._body) for each in document.element.iter(qn("w:tbl"))]
    grids = [grid for grid in grids if grid.style.name == "Report Table"]
    tables = [block for block in blocks if isinstance(block, Table)]
    assert len(tables) == 4
    for grid, table in zip(grids, tables, strict=True):
        assert grid._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader")
        assert [[cell.text.split() for cell in row.cells] for row in grid.rows] == [
            [[] if cell.svg else f"{cell.text} {cell.note}".split() for cell in row]
            for row in (table.head, *table.rows)
        ]
    assert {row.cells[0].text for row in grids[-1].rows[1:]} == {"<w:p>&amp;", "bell\ufffd"}

    told = document.element.xpath("//wp:docPr/@descr")
    (figure,) = (block for block in blocks if isinstance(block, Figure))
    assert len(told) == len(document.inline_shapes) == 4 and all(told)
    assert told[0].startswith(figure.title)
    assert set(document.element.xpath("//w:hyperlink/@w:anchor")) <= set(report.parts)
    # Word refuses a file in which a cell does not end in a paragraph.
    assert not document.element.xpath("//w:tc[not(*[last()][self::w:p])]")


def test_it_carries_the_branding():
    mark = logo(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0H4V2H0Z" fill="red"/></svg>'
    )
    look = {"accent": "#0b6e4f", "organisation": "A & B", "footer": "Secret", "paper": "letter"}
    document = docx.Document(io.BytesIO(written(small(logo=mark, title="x" * 300, **look))))
    (page,), shown = document.sections, document.inline_shapes[0]
    assert str(document.styles["Heading 1"].font.color.rgb) == "0B6E4F"
    assert (document.core_properties.author, page.page_width.inches) == ("A & B", 8.5)
    assert page.footer.paragraphs[0].text.startswith("Secret\t")
    assert (shown.width.pt, shown.height.pt, shown._inline.docPr.get("descr")) == (70, 35, "A & B")
    with Image.open(io.BytesIO(Painter().logo(mark).png)) as picture:
        assert picture.getpixel((9, 9)) == (255, 0, 0, 255)


def test_a_stored_logo_cannot_bring_in_a_local_file(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "private.png")
    svg = f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{tmp_path}/private.png"/></svg>'
    with pytest.raises(InputError, match="links to another file"):
        written(small(logo=logo(svg)))


def test_a_chart_has_its_letters_in_either_language_and_a_missing_one_is_noticed():
    def drawn(text):
        with own_settings():
            canvas = Canvas(20)
            canvas.text(5, 10, text)
            return painter.chart(canvas.svg()).png

    painter = Painter()
    assert len({drawn(text) for text in ("", "a", "b", "悪", "良")}) == 5
    assert not painter.missing
    drawn("ก")
    assert painter.missing == {"ก"}


def test_the_same_result_gives_the_same_bytes():
    first, second = (documents(small(), ["docx", "xlsx", "junit"]).files for _ in range(2))
    assert first == second
    for name in ("report.docx", "report.xlsx"):
        with zipfile.ZipFile(io.BytesIO(first[name])) as package:
            assert {part.date_time[0] for part in package.infolist()} == {1980}
            assert b"2026-01-01T00:00:00Z" in package.read("docProps/core.xml")
