import io
import re
from functools import cache

import numpy as np
import openpyxl
import pytest

from reportgen.document import documents
from reportgen.document.outline import outline
from reportgen.document.output.pages import Pages
from reportgen.document.text.subject import subject_of
from reportgen.formats.xlsx.ledger import with_ledger
from reportgen.formats.xlsx.workbook import tables_of
from tests.document.examples import counted, evaluate, regression, scored
from tests.laws.worlds import result_in

# The last is the character that would otherwise stand for the first number.
LABELS = ["=1+1", "{=1+1}", "https://example.org", "007", "<r>a</r>", "\U000f0000"]


def opened(result, **settings):
    return openpyxl.load_workbook(io.BytesIO(documents(result, ["xlsx"], **settings).files["report.xlsx"]))


def rows_of(book, section):
    """Of the section's first sheet: by each row's name, its cells by their heads."""
    sheet = next(sheet for sheet in book if sheet.title.endswith(section))
    head, *rows = sheet.iter_rows(min_row=2)
    return {row[0].value: {top.value: cell for top, cell in zip(head, row, strict=True)} for row in rows}


def span_in(row, column):
    return [row[column + end].value for end in ("", ": 95% low", ": 95% high")]


def exactly(*values):
    return pytest.approx(values, rel=1e-14)


@cache
def compared():
    data, random = scored(rows=1200, prevalence=0.3), np.random.default_rng(0)
    data |= {"old": data["y_score"] ** random.uniform(0.2, 3, 1200), "shop": np.tile(LABELS, 200)}
    options = {"cost_fp": 1234.5, "cost_fn": 4321, "currency": "USD", "title": "=A1", "notes": "@SUM(1)"}
    sections = ["comparison", "metrics", "slices", "thresholds"]
    result = evaluate(data, score=["old", "new=y_score"], slice="shop", sections=sections, **options)
    return result, opened(result)


def test_values_and_ranges_are_numbers_at_full_precision():
    result, book = compared()
    rows, metrics = rows_of(book, "All metrics"), result.as_advised.models[1].metrics
    for title, name, shown in [
        ("ROC AUC", "roc_auc", r"#,##0\.00+"),
        ("Recall", "recall", r"#,##0(\.0)?%"),
        ("Cost of mistakes", "cost", r"\\\$#,##0"),
    ]:
        assert span_in(rows[title], "new") == exactly(
            metrics[name].value, metrics[name].low, metrics[name].high
        )
        assert re.fullmatch(shown, rows[title]["new"].number_format)
    assert next(iter(rows_of(book, "Choosing a threshold").values()))["Threshold"].value == 0.5


def test_a_difference_is_the_true_one_and_not_that_of_the_printed_values():
    result, book = compared()
    gap = next(gap for gap in result.comparisons if (gap.metric, gap.slice_column) == ("roc_auc", None))
    row = rows_of(book, "Model comparison")["ROC AUC"]
    assert span_in(row, "Difference") == exactly(gap.difference, gap.low, gap.high)
    assert row["p-value"].value == "< 0.001"


def test_models_that_share_a_cell_get_a_column_each_with_the_range_that_the_pdf_only_draws():
    result, book = compared()
    row = rows_of(book, "Group by group")["007"]
    for place, model in enumerate(result.models, 1):
        metric = next(part for part in model.slices if part.value == "007").metrics["roc_auc"]
        assert span_in(row, f"ROC AUC ({place})") == exactly(metric.value, metric.low, metric.high)


def test_users_text_stays_text():
    _, book = compared()
    assert set(LABELS) <= set(rows_of(book, "Group by group"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]
    assert {"=A1", "@SUM(1)"} <= {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not [cell for cell in cells if cell.hyperlink and cell.hyperlink.target]


def test_what_is_undefined_is_no_zero_and_the_first_sheet_says_what_failed():
    result = counted(0, 3, 0, 97, gate="recall>=0.5")
    book = opened(result)
    assert span_in(rows_of(book, "All metrics")["Precision"], "Value") == ["undefined", None, None]
    told = " ".join(cell.value for row in book["Summary"].iter_rows() for cell in row if cell.value)
    assert "Requirement not met" in told and result.verdict in told


def test_a_short_form_of_millions_keeps_its_size_in_japanese():
    result = regression(1e8, sections=["metrics"])
    cell = rows_of(opened(result, language="ja"), "評価指標の一覧")["MAE"]["値"]
    assert (cell.value,) == exactly(result.models[0].metrics["mae"].value)
    assert cell.number_format == "#,##0"


@pytest.mark.parametrize("seed", range(12))
def test_in_any_evaluation_the_cells_in_tokens_read_as_the_pdfs_do(seed):
    """A section that edits a number's text, or writes one without the number writer, fails here."""
    subject = subject_of(result_in(seed))
    in_tokens, ledger = with_ledger(subject)
    plain, valued = (
        [cell for _, table in tables_of(outline(Pages(each, None, {}))) for row in table.rows for cell in row]
        for each in (subject, in_tokens)
    )
    numbers = [(ours, theirs) for ours, theirs in zip(valued, plain, strict=True) if "number" in ours.style]
    assert numbers
    for ours, theirs in numbers:
        # Baselines that differ only past the printed digits are one in the PDF.
        if ours.text != subject.say("format.varies"):
            assert set(ledger.printed(ours.text).split(" / ")) == set(theirs.text.split(" / "))
        assert not re.search(r"\d[%×]|\d,\d", ours.text)
