import io
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pypdf
import pytest

import reportgen
from reportgen.document import documents
from reportgen.document.text.catalog import messages
from tests.document.examples import (
    EVERY_GOAL,
    compared,
    counted,
    evaluate,
    multiclass,
    page_texts,
    rare_event,
    regression,
    restyled,
    scored,
    with_history,
)
from tests.programs import need

pytestmark = pytest.mark.usefixtures("pango")
SAMPLES = Path(__file__).parents[2] / "sample_data/reportgen.toml"
LONG = "Wide Words and More of Them " * 7


@cache
def everything():
    """All that one model without slices can have."""
    gates = ["recall>=0.9", "rows>=10", "no accuracy_paradox", "precision>=0.99", "f1>=0.9"]
    return with_history(evaluate(scored(), gate=gates, notes="Checked by the risk team.", **EVERY_GOAL))


def crowded():
    data = scored(rows=600)
    models = {f"m{i}": scored(i, rows=600)["y_score"] for i in range(6)}
    labels = [f"{LONG}{truth}" for truth in data["y_true"]]
    return evaluate(
        {"y_true": labels, **models},
        positive=f"{LONG}1",
        score=[f"{LONG}{name}={name}" for name in models],
        gate=[f"{metric}>=0.99" for metric in ("recall", "f1", "mcc", "kappa")],
        **dict.fromkeys(("title", "unit", "footer", "organisation"), LONG),
        paper="letter",
    )


def pdf(result, **settings):
    made = documents(result, ["pdf"], **settings)
    assert made.warnings == []
    return made.files["report.pdf"]


@pytest.mark.parametrize(("language", "paper"), [("en", "letter"), ("ja", "a4")])
def test_one_model_with_every_extra_fits_six_pages(language, paper):
    content = pdf(restyled(everything(), paper=paper), language=language)
    pages = page_texts(content)
    assert len(pages) <= 6
    assert len(content) < 400_000
    assert min(map(len, pages)) > 400
    assert "90%" in pages[0][:250], "the first failed gate"
    assert messages(language)["skipped.no_slices"] in pages[0], "the last words of page 1"


@pytest.mark.parametrize(("language", "paper"), [("en", "letter"), ("ja", "a4")])
def test_one_model_without_extras_fits_three_pages(language, paper):
    """A rare class and a moved threshold make the longest such report."""
    assert len(page_texts(pdf(restyled(rare_event(), paper=paper), language=language))) == 3


def test_no_line_ends_within_a_word_or_a_number():
    names = ["airplane", "automobile", "motorcycle", "helicopter", "submarine", "skateboard", "locomotive"]
    names += ["tram", "bus", "ship"]
    text = pypdf.PdfReader(io.BytesIO(pdf(multiclass(names)))).pages[1].extract_text()
    assert "B: automobile" in text
    assert not set(re.findall(r"\w+", text)) & {name[:end] for name in names for end in range(4, len(name))}
    assert not re.search(r"\d–\n", text)


def test_two_models_with_two_slice_columns_fit_eight_pages():
    pages = page_texts(pdf(compared(**EVERY_GOAL)))
    assert len(pages) <= 8
    assert "APAC" in pages[0]
    assert "Passed" in pages[0], "the last words of page 1"


def test_thirty_models_keep_page_one_at_nine_points():
    models = {f"m{i}": scored(i, rows=300)["y_score"] for i in range(30)}
    result = evaluate({"y_true": scored(rows=300)["y_true"], **models}, score=list(models))
    (page,) = pypdf.PdfReader(io.BytesIO(documents(result, ["summary"]).files["summary.pdf"])).pages
    points = {}
    page.extract_text(visitor_text=lambda text, cm, _, __, size: points.update({text: size * abs(cm[0])}))
    assert min(size for text, size in points.items() if "m1" in text or "Passed" in text) >= 8.99


def test_sixty_classes_are_folded():
    pages = page_texts(pdf(multiclass([f"kind {i}" for i in range(60)], rows=1200)))
    assert len(pages) == 3
    assert "Others" in " ".join(pages)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_summary_is_one_page_however_crowded(language):
    assert len(page_texts(documents(crowded(), ["summary"], language=language).files["summary.pdf"])) == 1


def test_a_stored_result_gives_the_same_bytes_in_another_process(tmp_path):
    result = multiclass(["犬", "猫", "bird"])
    (tmp_path / "report.json").write_text(result.model_dump_json(), "utf-8")
    subprocess.run(
        [sys.executable, "-m", "reportgen", "render", tmp_path / "report.json", "--out", tmp_path / "again"],
        check=True,
    )
    for name, content in documents(result, ["html", "pdf"]).files.items():
        assert (tmp_path / "again" / name).read_bytes() == content


def test_the_bytes_do_not_depend_on_the_time_without_harfbuzz_subset(monkeypatch):
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    result, made = counted(5, 1, 1, 5), []
    for now in (1e9, 2e9):
        monkeypatch.setattr("time.time", lambda now=now: now)
        made.append(documents(result, ["summary"]))
    assert made[0] == made[1]


def test_labels_in_any_script_are_text_and_cost_no_figure():
    labels = ["犬", "한국어", "简体", "$a_b_c$", "bell\x07", "שלום"]
    text = " ".join(page_texts(pdf(multiclass(labels, sections="classes"))))
    assert all(label in text for label in labels[:4])
    assert "True positive rate (recall)" in text


def test_a_glyph_that_no_font_has_is_reported():
    (warning,) = documents(counted(5, 1, 1, 5, title="\U0010fff0"), ["summary"]).warnings
    assert "U+10FFF0" in warning
    assert "Install" in warning


def test_bookmarks_page_numbers_title_and_paper():
    content = pdf(regression(title="Rents", paper="letter", footer="</style> Internal"))
    reader = pypdf.PdfReader(io.BytesIO(content))
    assert reader.metadata.title == "Rents"
    assert "Residuals" in [entry.title for entry in reader.outline[1]]
    assert (reader.pages[0].mediabox.width, reader.pages[0].mediabox.height) == (612, 792)
    assert all(told in page_texts(content)[1] for told in ("</style> Internal", f"2 / {len(reader.pages)}"))


def test_without_pango_the_html_is_still_made():
    script = (
        "import sys, cffi\n"
        "def absent(*_): raise OSError('cannot load library')\n"
        "cffi.FFI.dlopen = absent\n"
        "import reportgen; from reportgen.document import documents\n"
        "made = documents(reportgen.evaluate({'y_true': [0, 1], 'y_pred': [0, 1]}), ['html', 'pdf'])\n"
        "print(*made.files, *made.warnings)"
    )
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.startswith("report.html No PDF was written")
    assert "pango" in said.partition("Install it with:")[2]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    reportgen.run(SAMPLES, out=folder, format="pdf", jobs=1)
    return {path.parent.name: path for path in folder.glob("*/report.pdf")}


@pytest.mark.xdist_group("samples")
def test_the_samples_keep_their_lengths(samples):
    with_extras = {"loans": 6, "applicants": 6, "liver-visits": 4, "ridership": 4}
    pages = {name: len(pypdf.PdfReader(samples[name]).pages) for name in {*samples, *with_extras}}
    assert {name: count for name, count in pages.items() if count > with_extras.get(name, 3)} == {}


@pytest.mark.xdist_group("samples")
def test_every_sample_is_accessible_pdf(samples, tmp_path):
    verapdf = need("verapdf")
    (tmp_path / "summary.pdf").write_bytes(
        documents(rare_event(), ["summary"], language="ja").files["summary.pdf"]
    )
    files = [*samples.values(), tmp_path / "summary.pdf"]
    checked = subprocess.run(
        [verapdf, "-f", "ua1", "--format", "text", "-v", *files], capture_output=True, text=True
    )
    assert checked.stdout.count("PASS") == len(files) > 5, checked.stdout
    assert max(path.stat().st_size for path in files) < 400_000


def test_the_thresholds_chart_and_table_share_a_page():
    (page,) = [text for text in page_texts(pdf(evaluate(scored(), sections="all"))) if "Rows flagged" in text]
    assert "Highest F1" in page
