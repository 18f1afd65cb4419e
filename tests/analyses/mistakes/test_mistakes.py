import csv
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen import InputError
from reportgen.analyses.mistakes.read import inert
from reportgen.loading import limits

LINES = [
    "id,y_true,y_score,place,remark",
    "007,1,0.9,a,fine",
    "008,1,0.1,b,=1+1",
    "",
    "009,,0.99,c,no truth",
    "010,1,0.02,d,東京",
    "011,0,0.7,e,-3.5",
    "012,1,0.3,f,third miss",
    "013,0,0.2,g,fine",
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("\n".join(LINES), "utf-8")


def read(path="out/mistakes.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def listed(data, *columns, **options):
    reportgen.evaluate(data, out="out", **{"mistakes": 2, "format": "json"} | options)
    return [tuple(row[name] for name in columns) for row in read()]


@pytest.mark.parametrize("batch", [2, 1000])
def test_the_most_confident_of_each_kind_with_their_lines_and_cells(batch, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", batch)
    assert listed(
        "in.csv", "mistake", "file", "place_", "id", "y_score", "place", "remark", features="*"
    ) == [
        ("miss", "in.csv", "line 6", "010", "0.02", "d", "東京"),
        ("miss", "in.csv", "line 3", "008", "0.1", "b", "'=1+1"),
        ("false alarm", "in.csv", "line 7", "011", "0.7", "e", "-3.5"),
    ]


def test_without_features_it_holds_no_other_column_and_the_report_holds_no_row(tmp_path):
    listed("in.csv", format="json,html")
    assert list(read()[0]) == ["model", "mistake", "file", "place", "predicted", "id", "y_true", "y_score"]
    assert "mistakes.csv" in (tmp_path / "out/report.html").read_text("utf-8")
    assert '"010"' not in (tmp_path / "out/report.json").read_text("utf-8")


def test_a_regression_lists_each_models_largest_errors_either_way():
    data = {"y_true": [10.5, 20, 30, 40], "a": [11, 29, 28, 40], "b": [2, 20, 31, 39]}
    assert listed(
        data, "model", "mistake", "place", prediction=["a", "b"], mistakes=1, task="regression"
    ) == [
        ("a", "too low", "row 3"),
        ("a", "too high", "row 2"),
        ("b", "too low", "row 1"),
        ("b", "too high", "row 3"),
    ]


def test_models_in_one_long_table_point_at_their_own_rows():
    data = {"id": [1, 2, 2, 1], "m": list("aabb"), "y_true": [0, 1, 1, 0], "y_score": [0.9, 0.8, 0.1, 0.2]}
    found = listed(data, "model", "place", "id", models_by="m", id="id")
    assert found == [("a", "row 1", "1"), ("b", "row 3", "2")]


def test_many_classes_list_the_answer_and_its_probability():
    shares = np.array([[0.5, 0.4, 0.1], [0.1, 0.1, 0.8], [0.1, 0.8, 0.1], [0.2, 0.2, 0.6]])
    data = {"y_true": list("babc")} | {f"p_{label}": shares[:, at] for at, label in enumerate("abc")}
    assert listed(data, "y_true", "predicted", "probability") == [("a", "c", "0.8"), ("b", "a", "0.5")]


def test_a_row_keeps_its_place_when_the_truth_is_elsewhere_and_training_rows_are_left_out():
    frame = pl.DataFrame(
        {"key": list("abcd"), "y_score": [0.1, 0.2, 0.9, 0.3], "part": ["train", *["test"] * 3]}
    )
    frame.write_csv("scores.csv")
    pl.DataFrame({"key": list("edcba"), "y_true": [1, 0, 1, 1, 1]}).write_csv("truth.csv")
    options = {"truth_file": "truth.csv", "id": "key", "split": "part"}
    assert listed("scores.csv", "file", "place", "key", "y_true", **options) == [
        ("scores.csv", "line 3", "b", "1")
    ]


@pytest.mark.parametrize(
    "cell", ["=A1", "+A1", "-1+A1", "@SUM(A1)", "\tx", "\rx", "  =A1", "＝A1", "-1\n=A1"]
)
def test_a_formula_becomes_text(cell):
    assert inert(cell) == f"'{cell}"


def test_numbers_and_plain_text_stay_but_a_header_can_be_a_formula_too():
    assert all(inert(cell) == cell for cell in ("-1.5e-3", "+3", "-0,5", "a=b", ""))
    data = {"y_true": [0, 1], "y_score": [0.9, 0.1], "=A1": [1, 2]}
    assert listed(data, "'=A1", features="*") == [("2",), ("1",)]


def test_it_needs_a_folder():
    with pytest.raises(InputError, match="mistakes needs out"):
        reportgen.evaluate("in.csv", mistakes=2)


def test_rendering_again_keeps_it_and_a_run_that_does_not_ask_takes_it_away(tmp_path):
    listed("in.csv")
    reportgen.render("out", format="md")
    assert len(read()) == 3
    with pytest.raises(InputError, match="would replace its own input"):
        reportgen.evaluate("out/mistakes.csv", out="out", format="json")
    reportgen.evaluate("in.csv", out="out", format="json")
    assert not (tmp_path / "out/mistakes.csv").exists()


def test_the_users_own_file_of_that_name_is_never_lost(tmp_path):
    (tmp_path / "mistakes.csv").write_text(own := "\n".join(LINES), "utf-8")
    reportgen.evaluate("mistakes.csv", out=".", format="json")
    assert (tmp_path / "mistakes.csv").read_text("utf-8") == own
    with pytest.warns(UserWarning, match="may be yours"):
        reportgen.evaluate("in.csv", out=".", format="json", mistakes=1)
    assert (tmp_path / "mistakes.yours.csv").read_text("utf-8") == own


def test_a_night_writes_it_but_neither_sends_it_nor_links_it(tmp_path, monkeypatch):
    sent = []
    monkeypatch.setattr("reportgen.runner.sending.send", lambda message, *_: sent.append(message) or ())
    settings = 'name = "m"\ndata = "in.csv"\nformat = "json"\nmistakes = 2\ndeliver_when = "always"'
    (tmp_path / "c.toml").write_text(
        f'out = "out"\n[[evaluation]]\n{settings}\ndeliver = ["json://127.0.0.1"]'
    )
    reportgen.run("c.toml", as_of="2026-01-05", jobs=1)
    assert len(read("out/m/mistakes.csv")) == len(read("out/m/2026-01-05/mistakes.csv")) == 3
    assert len(sent) == 1
    assert "mistakes.csv" not in repr(sent) + (tmp_path / "out/index.html").read_text("utf-8")
