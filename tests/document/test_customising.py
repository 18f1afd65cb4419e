import io
import re
from pathlib import Path

import pydantic
import pytest
from PIL import Image

from reportgen.document import check_options, documents
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.records.presentation import Presentation
from tests.document.examples import counted, html, page_texts

GUIDE = Path(__file__).parents[2] / "docs/customising.md"
EXTENDS = '{% extends "reportgen/report.html.j2" %}\n'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">\n{}</svg>'


def test_the_documented_example_works_in_html_and_pdf(tmp_path, pango):
    for name, kind in (("report.html.j2", "jinja"), ("custom.css", "css")):
        (tmp_path / name).write_text(
            re.search(rf"```{kind}\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)[1]
        )
    check_options(Options(templates=str(tmp_path)))
    files = documents(counted(40, 1, 2, 71), ["html", "pdf"], templates=tmp_path).files
    pages = page_texts(files["report.pdf"])
    assert "Draft: not yet approved" in pages[0]
    assert "Sign-off" in pages[-1]
    assert "114 rows" in pages[-1]
    assert b".draft {" in files["report.html"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "report.html.j2",
            EXTENDS + "\n{% block footer %}{{ 1 + }}{% endblock %}",
            r"report.html.j2, line 3",
        ),
        (
            "report.html.j2",
            EXTENDS + "{% block footer %}\n{{ nobody }}{% endblock %}",
            r"j2, line 3.*'nobody'",
        ),
        (
            "report.html.j2",
            EXTENDS + '{% block footer %}{% include "gone" %}{% endblock %}',
            r"j2, line 2.*gone",
        ),
        (
            "report.html.j2",
            EXTENDS + '{% block header %}<img src="logo.png">{% endblock %}',
            r"j2, line 2.*no other file",
        ),
        ("custom.css", "h1 { color: red }\nh2 { color red }", r"custom.css, line 2"),
        ("custom.css", "\nh1 { background: url(paper.png) }", r"custom.css, line 2.*no other file"),
        ("report.html", "", "holds neither"),
    ],
)
def test_a_broken_template_is_refused_by_file_and_line(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        html(counted(4, 1, 2, 7), templates=tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"language": "jp"}, "'ja'"),
        ({"accent": "#12"}, "--accent cannot be '#12'"),
        ({"accent": "red}body{display:none"}, "--accent"),
        ({"logo": "absent.png"}, "absent.png cannot be read"),
        ({"sections": ("metric",)}, "Did you mean 'metrics'"),
        ({"templates": "absent"}, "not a folder"),
    ],
)
def test_bad_options_are_refused_before_any_data_is_read(options, message):
    with pytest.raises(InputError, match=message):
        check_options(Options(**options))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("logo.png", "not a picture", "not a PNG"),
        ("logo.svg", SVG.format("<g>"), "line 2"),
        ("logo.svg", SVG.format('<image href="other.png"/>'), "line 2, links to another file"),
    ],
)
def test_a_broken_logo_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        check_options(Options(logo=str(tmp_path / name)))


@pytest.mark.parametrize("name", ["logo.jpg", "logo.svg"])
def test_the_look_travels_in_the_result(tmp_path, name, pango):
    photo = io.BytesIO()
    Image.effect_noise((2000, 2000), 80).save(photo, "jpeg")
    (tmp_path / name).write_bytes(
        photo.getvalue() if "jpg" in name else SVG.format('<circle r="9"/>').encode()
    )
    result = counted(
        40, 1, 2, 71, logo=tmp_path / name, accent="Gold", organisation="Acme", notes="Our view."
    )
    (tmp_path / name).unlink()
    files = documents(result, ["html", "summary"]).files
    page = files["report.html"].decode()
    assert re.search(r'<img class="logo" src="data:image/[^"]+" alt="Acme">', page)
    assert "border-color: #ffd700" in page
    assert "{ color: #ffd700" not in page, "text in so pale a colour must be darkened"
    assert "Our view." in page
    assert len(files["summary.pdf"]) < 150_000
    assert str(tmp_path) not in result.model_dump_json()


@pytest.mark.parametrize("look", [{"accent": "red}"}, {"logo": "logo.png"}])
def test_a_stored_result_cannot_bring_its_own_style_or_link(look):
    with pytest.raises(pydantic.ValidationError):
        Presentation(**look)
