"""Formats other than delimited text, and several files as one."""

import datetime
import gzip
import io
import json
import sys
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

from tests.loading.seen import lacking, load, refusal

pytestmark = pytest.mark.usefixtures("any_split")

COLUMNS = {"y_true": [1, 0, None], "y_score": [0.8, 1e-12, 0.5]}
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
LINES = "\n".join(map(json.dumps, RECORDS))


def is_the_sample(seen):
    return (seen.truth, seen.scores(), seen.source.dropped) == (
        ["1", "0"],
        [0.8, 1e-12],
        {"missing_truth": 1},
    )


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


@pytest.mark.parametrize(
    "data",
    [
        COLUMNS,
        {"y_true": np.array([1, 0, np.nan]), "y_score": np.array([[0.8], [1e-12], [0.5]])},
        {"y_true": np.ma.masked_equal([1, 0, 9], 9), "y_score": (0.8, "1e-12", 0.5)},
        {"y_true": [np.True_, "0", pd.NA], "y_score": pl.Series(COLUMNS["y_score"])},
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS).with_columns(pl.col("y_true").cast(pl.Boolean)),
        pl.DataFrame(COLUMNS).with_columns(pl.col("y_true").cast(pl.String).cast(pl.Categorical)),
        pl.DataFrame(
            {"y_true": [1, None, 0, None], "y_score": [0.8, None, 1e-12, None], "id": [1, None, 2, 3]}
        ),
        pa.table(COLUMNS),
        pd.DataFrame(COLUMNS, index=[5, 3, 5]),
        pd.DataFrame(COLUMNS).set_index("y_true"),
        *(
            pd.DataFrame(COLUMNS).astype({"y_true": kind})
            for kind in ("Int64", "boolean", "category", "string")
        ),
    ],
)
def test_frames_and_arrays(data):
    assert is_the_sample(load(data))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"y_true": [1, 0], "y_score": [0.5]}, ["differ in length", "'y_score' has 1"]),
        ({"y_true": 1, "y_score": 0.5}, ["array"]),
        ({"y_true": [], "y_score": []}, ["no usable rows"]),
        ({"y_true": [1, 0], "y_score": [0.5, "oops"]}, ["row 2", "oops"]),
        (pl.DataFrame({"y_true": [[1, 0], [0]], "y_score": [0.5, 0.5]}), ["each label"]),
        (pd.DataFrame([[1, 0.5, 0.5]], columns=["y_true", "y_score", "y_score"]), ["duplicate"]),
        (pl.DataFrame({"y_true": [1], "y_score": [datetime.timedelta(1)]}), ["row 1", "not a number"]),
        (pl.DataFrame({"y_true": [1], "y_score": [b"\xff"]}), ["row 1", "not a number"]),
        (np.zeros((2, 2)), ["ndarray", "dict of arrays"]),
        ([], ["No file"]),
    ],
)
def test_bad_frames_are_refused(data, words):
    assert not lacking(refusal(data), *words)


def test_pandas_columns_are_never_paired_by_position_against_their_index():
    truth, scores = pd.Series([1, 0], index=[0, 1]), pd.Series([0.2, 0.9], index=[1, 0])
    assert "index" in refusal({"y_true": truth, "y_score": scores})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.jsonl", LINES),
        ("in.json", LINES.replace("\n", "\r\n\r\n")),
        ("in.ndjson.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("in.jsonl", LINES.replace("null", "NaN").replace(": 1,", ': "True",')),
        ("in.jsonl", LINES.replace('"y_true": null, ', "") + "\n{}"),
        ("in.json", "\ufeff" + json.dumps(RECORDS, indent=2)),
        ("in.json", json.dumps({"model": "a", "rows": RECORDS}, indent=2)),
        ("in.json", json.dumps({"model": "a", "rows": RECORDS})),
        ("in.json", json.dumps(COLUMNS)),
        ("in.json", pd.DataFrame(COLUMNS).to_json(double_precision=15)),
        ("no extension", json.dumps(RECORDS)),
    ],
)
def test_json(file, name, content):
    assert is_the_sample(load(file(content, name)))


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("in.jsonl", LINES + '\n\n{"y_true": 1, "y_score": "oops"}', ["line 5", "oops"]),
        ("in.jsonl", LINES + '\n{"y_true": 1, "y_sc', ["line 4", "not JSON"]),
        ("in.jsonl", LINES + "\n[1, 0.5]", ["line 4", "object"]),
        ("in.json", json.dumps([*RECORDS, {"y_true": 1, "y_score": "oops"}]), ["record 4", "oops"]),
        ("in.json", "[1, 2]", ["array of objects"]),
        ("in.json", "[]", ["no rows"]),
        ("in.parquet", "y_true,y_score\n1,0.5\n", ["Parquet"]),
        ("in.parquet", b"PAR1 cut short", ["Parquet"]),
        ("in.xlsx", b"PK\x03\x04 cut short", ["workbook"]),
    ],
)
def test_broken_files_are_refused(file, name, content, words):
    assert not lacking(refusal(file(content, name)), name, *words)


def test_a_workbook_keeps_every_digit_and_finds_its_header(tmp_path):
    rows = [
        [],
        [None, "March"],
        [None, *COLUMNS],
        [None, True, 0.8],
        [],
        [None, "0", 1e-12],
        [None, "#N/A", 0.5],
    ]
    assert is_the_sample(load(workbook(tmp_path / "in.xlsx", data=rows)))


def test_a_workbook_s_sheets_rows_and_dates(tmp_path):
    rows = [
        [],
        [*COLUMNS, "day"],
        [1, 0.8, datetime.date(2024, 2, 1)],
        [0, "oops", datetime.date(2024, 1, 2)],
    ]
    path = workbook(tmp_path / "in.xlsx", Notes=[["Read me"]], Data=rows)
    assert not lacking(refusal(path), "'Notes'", "--sheet")
    assert "Did you mean 'Data'" in refusal(path, sheet="Dta")
    assert not lacking(refusal(path, sheet="data"), "in.xlsx", "row 4", "oops")
    assert load(path, sheet="Data", missing="oops", slice="day").slices() == ["2024-02-01"]


def test_a_formula_s_error_is_unreadable_but_its_na_is_missing(tmp_path):
    def with_error(error):
        with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
            book.add_worksheet("Notes")
            sheet = book.add_worksheet("Data")
            for index, row in enumerate([COLUMNS, [1, 0.8], [0]], 1):
                sheet.write_row(index, 1, row)
            sheet.write_formula(3, 2, "=1/0", None, error)
        return tmp_path / "in.xlsx"

    assert not lacking(refusal(with_error("#DIV/0!"), sheet="Data"), "row 4", "y_score", "#DIV/0!")
    assert load(with_error("#N/A"), sheet="Data").source.dropped == {"missing_prediction": 1}


def test_several_files_match_columns_by_name_whatever_their_format(file, tmp_path):
    pl.DataFrame({"y_score": [1e-12], "y_true": [False]}).write_parquet(tmp_path / "b.parquet")
    paths = [
        file("y_true,y_score\n1,0.8\n", "a.csv"),
        tmp_path / "b.parquet",
        file("Y_Score;x;Y_True\n0,5;;\n", "c.csv"),
    ]
    file("y_true,y_score\n", "d.csv")
    for data in (paths, tmp_path, str(tmp_path / "*.*")):
        assert is_the_sample(load(data))
    assert (load(paths).source.files, load(tmp_path).source.file_count) == (
        ["a.csv", "b.parquet", "c.csv"],
        4,
    )


def test_a_fault_in_a_later_file_names_that_file(file):
    first = file("y_true,y_score\n1,0.8\n", "monday/in.csv")
    assert "tuesday/in.csv has no column 'y_score'" in refusal(
        [first, file("y_true,p\n1,0.8\n", "tuesday/in.csv")]
    )
    assert "b.csv, line 2" in refusal([first, file("y_true,y_score\n1,oops\n", "b.csv")])


def test_folders_named_key_equals_value_are_columns(file, tmp_path):
    for region in ("EU", "North%20America", "__HIVE_DEFAULT_PARTITION__"):
        file("y_true,y_score\n1,0.8\n", f"out/region={region}/part-0.csv")
    assert load(tmp_path / "out", slice="region").slices() == ["EU", "North America", "(missing)"]


def test_paths(file, tmp_path):
    assert load(file("y_true,y_score\n1,0.8\n", "run [1].csv")).scores() == [0.8]
    assert "Did you mean 'run [1].csv'" in refusal(tmp_path / "run 1.csv")
    file("", "2026-06-23.csv")
    assert refusal(tmp_path / "2026-06-30.csv").endswith("does not exist.")
    assert "No file matches" in refusal(str(tmp_path / "*.tsv"))
    (tmp_path / "empty").mkdir()
    assert "holds no" in refusal(tmp_path / "empty")


@pytest.mark.parametrize("write", ["write_csv", "write_ndjson", "write_json", "write_parquet"])
def test_standard_input_is_spooled_and_then_removed(write, monkeypatch, tmp_path):
    piped = io.BytesIO()
    getattr(pl.DataFrame(COLUMNS), write)(piped)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.getvalue())))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    seen = load("-")
    assert is_the_sample(seen)
    assert (seen.source.files, list(tmp_path.iterdir())) == ([], [])
