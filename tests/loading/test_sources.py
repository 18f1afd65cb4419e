"""Tables with a log, workbooks that hide something, odd types and names, what is too large or not read."""

import gzip
import json
import os
import pickle
import sys
import zipfile

import deltalake
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from PIL import Image

import reportgen
from reportgen.errors import InputError
from reportgen.loading import limits
from reportgen.runner.single import evaluate_once
from tests.loading.seen import lacking, load, refusal

ROWS = pl.DataFrame({"y_true": [1, 0], "y_score": [0.8, 0.3]})
DEAD = ROWS.with_columns(y_score=0.5)


@pytest.fixture
def delta(tmp_path):
    for frame in (ROWS, DEAD):
        rows = frame.with_columns(region=pl.Series(["EU", "US"]))
        rows.write_delta(
            tmp_path / "lake/t", mode="overwrite", delta_write_options={"partition_by": "region"}
        )
    return tmp_path / "lake/t"


def test_a_delta_table_is_read_without_its_deleted_parts(delta):
    seen = load(delta, slice="region")
    assert (seen.scores(), sorted(seen.slices()), seen.source.files) == ([0.5, 0.5], ["EU", "US"], ["t"])
    for parts in (delta / "**/*.parquet", delta / "region=EU", delta.parent):
        assert "parts of the Delta table t" in refusal(str(parts))


def test_a_commit_between_passes_changes_nothing(delta, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 0)
    with reportgen.loading.open_dataset(delta, reportgen.options.Options()) as dataset:
        ROWS.with_columns(region=pl.lit("EU")).write_delta(delta, mode="overwrite")
        assert dataset.fold(lambda batch: batch.outputs[0].score.tolist()) == [0.5, 0.5]


def test_a_delta_table_that_cannot_be_read_says_why(delta, monkeypatch):
    next(delta.glob("_delta_log/*1.json")).write_text("{broken")
    assert "The Delta table t cannot be read" in refusal(delta)
    monkeypatch.setitem(sys.modules, "deltalake.exceptions", None)
    assert "delta extra" in refusal(delta)


def test_a_delta_log_may_hold_only_a_checkpoint(delta):
    deltalake.DeltaTable(delta).create_checkpoint()
    for commit in delta.glob("_delta_log/*.json"):
        commit.unlink()
    assert load(delta).scores() == [0.5, 0.5]


@pytest.mark.parametrize("feature", ["columnMapping", "v2Checkpoint", "typeWidening", "yetToCome"])
def test_a_delta_feature_that_is_not_read_has_a_remedy(delta, feature):
    protocol = {
        "minReaderVersion": 3,
        "minWriterVersion": 7,
        "readerFeatures": [feature],
        "writerFeatures": [feature],
    }
    (delta / f"_delta_log/{2:020}.json").write_text(json.dumps({"protocol": protocol}))
    assert not lacking(refusal(delta), feature, "Spark frame", "Parquet")


def test_a_stream_s_log_says_which_files_count(file, tmp_path):
    for name, frame in (("day=1/a b.csv", ROWS), ("day=2/a b.csv", DEAD), ("day=2/c.csv", ROWS)):
        file(frame.write_csv(), f"sink/{name}")
    for batch, name in (
        ("9.compact", "day=1/a%20b.csv"),
        ("10", "day=2/c.csv"),
        (".11.tmp", "day=2/a%20b.csv"),
    ):
        entry = {"path": f"file:///moved/from/here/{name}", "action": "add"}
        file(f"v1\n{json.dumps(entry)}", f"sink/_spark_metadata/{batch}")
    for data, files in (("sink", 2), ("sink/*/*.csv", 2), ("sink/day=2", 1), (".", 2)):
        assert load(str(tmp_path / data)).scores() == [0.8, 0.3] * files
    assert "_spark_metadata" in refusal(str(tmp_path / "sink/day=2/a*"))
    file("v1\n{", "sink/_spark_metadata/11")
    assert not lacking(refusal(tmp_path / "sink"), "_spark_metadata", "cannot be read")


def test_parquet_parts_need_no_suffix(file, tmp_path):
    ROWS.write_parquet(file("", "out/000000_0"))
    DEAD.write_parquet(file("", "out/000000_0.bak"))
    file("Scores by night", "out/README")
    assert load(tmp_path / "out").scores() == [0.8, 0.3]


@pytest.mark.parametrize(
    "stage", ["reading", "counting", "reading the features", "finding the worst mistakes"]
)
@pytest.mark.parametrize("changed", ["in.csv", "truth.csv"])
def test_a_file_that_changes_in_any_pass_is_refused(file, tmp_path, stage, changed):
    """Its size and its time of writing stay the same."""
    text = "id,y_true,y_score,x\n" + "".join(f"{at},{at % 2},0.{at % 7},{at % 3}\n" for at in range(99))
    paths = {name: file(text, name) for name in ("in.csv", "truth.csv")}
    before = paths[changed].stat()

    def change(now, *_):
        while now == stage and paths[changed].stat().st_ctime_ns == before.st_ctime_ns:
            os.utime(file(text.replace("0.3", "0.4"), changed), ns=(before.st_atime_ns, before.st_mtime_ns))

    options = {"truth_file": paths["truth.csv"], "id": "id", "features": "x", "mistakes": 1, "format": "json"}
    with pytest.raises(InputError, match=f"{changed} changed while"):
        evaluate_once(paths["in.csv"], options | {"out": tmp_path / "out"}, change)


@pytest.mark.parametrize("depth", [limits.JSON_DEPTH, limits.JSON_DEPTH + 1, 100_000])
def test_json_has_a_limit_on_its_nesting(file, depth):
    plain = json.dumps({"y_true": 1, "y_score": 0.8, "x": '"' + "[" * 200 + "\\"})

    def deep(levels):
        return f'{{"y_true": 0, "y_score": 0.3, "x": {"[" * levels}{"]" * levels}}}'

    lines = file(f"{plain}\n" * 1500 + deep(depth - 1), "in.jsonl")
    for data, line in ((lines, 1501), (file(f"[{plain},\n{deep(depth - 2)}]", "in.json"), 2)):
        if depth > limits.JSON_DEPTH:
            assert not lacking(refusal(data), f"line {line}:", "the limit is 100")
        else:
            assert load(data).scores()[-1] == 0.3
    cell = {"y_true": ["a"], "p": ['{"a":' * (depth + 1) + "1" + "}" * (depth + 1)]}
    assert "the limit is 100" in refusal(cell, probabilities="p")


@pytest.mark.parametrize(
    ("log", "kind"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")]
)
def test_other_tables_with_a_log_are_refused(file, log, kind):
    table = file("{}", f"t/{log}").parents[1]
    ROWS.write_parquet(file("", "t/data/a.parquet"))
    for data in (table, table / "data", table / "**/*.parquet"):
        assert kind in refusal(str(data))


def test_a_glob_leaves_out_uncommitted_parts_unless_it_names_them(file, tmp_path):
    for name, frame in (
        ("out/part-0.csv", ROWS),
        ("out/_temporary/0/part-1.csv", DEAD),
        ("out/_day=1/a.csv", ROWS),
    ):
        file(frame.write_csv(), name)
    for name in ("_SUCCESS", "_committed_7"):
        file("{}", f"out/{name}")
    for pattern in ("out/**/*.csv", "out/**"):
        assert load(str(tmp_path / pattern)).scores() == [0.8, 0.3] * 2
    assert load(str(tmp_path / "out/_temp*/*/*.csv")).scores() == [0.5, 0.5]


def sheet(book, frame, name=None):
    added = book.add_worksheet(name)
    for at, cells in enumerate(frame):
        added.write_column(0, at, [cells.name, *cells])
    return added


def test_a_hidden_sheet_is_read_only_when_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        hidden = sheet(book, DEAD, "Draft")
        sheet(book, ROWS).activate()
        hidden.hide()
    assert load(tmp_path / "in.xlsx").scores() == [0.8, 0.3]
    assert load(tmp_path / "in.xlsx", sheet="Draft").scores() == [0.5, 0.5]


def test_formulas_that_were_never_calculated_are_refused_if_they_are_used(tmp_path):
    def with_results(results):
        with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
            own = sheet(book, ROWS.rename({"y_score": "raw"}).with_columns(y_score=0))
            for row, result in enumerate(results, 1):
                own.write_formula(row, 2, f"=B{row + 1}", None, result)
        return tmp_path / "in.xlsx"

    assert not lacking(refusal(with_results([0, 0])), "'y_score'", "never been calculated")
    assert load(with_results([0, 0]), score="raw").scores() == [0.8, 0.3]
    assert load(with_results([0.8, 0])).scores() == [0.8, 0]


@pytest.mark.parametrize("cell", ["XFD1048576", "Z1048576"])
def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(tmp_path, cell):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet(book, ROWS).write(cell, " ")
        sheet(book, ROWS, "Formatted").write_blank(cell, None, book.add_format({"bold": True}))
    assert not lacking(refusal(tmp_path / "in.xlsx"), "row 1,048,576", "stray cells", "the limit")
    assert load(tmp_path / "in.xlsx", sheet="Formatted").scores() == [0.8, 0.3]


def test_a_stray_cell_in_an_ods_file(tmp_path):
    def with_last_row(cells):
        def row(*texts):
            own = (f'<table:table-cell office:value-type="string" office:string-value="{t}"/>' for t in texts)
            return f"<table:table-row>{''.join(own)}</table:table-row>"

        gap = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
        rows = row(*ROWS.columns) + row(1, 0.8) + row(0, 0.3) + gap + row(*cells)
        with zipfile.ZipFile(tmp_path / "in.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            table = f'<table:table table:name="S">{rows}</table:table>'
            archive.writestr(
                "content.xml", f'<office:body xmlns:office="o" xmlns:table="t">{table}</office:body>'
            )
        return tmp_path / "in.ods"

    assert "stray cells" in refusal(with_last_row("x" * 60))
    assert load(with_last_row("")).scores() == [0.8, 0.3]


def test_limits_on_what_is_held_whole(file, tmp_path, monkeypatch):
    document = file(gzip.compress(pl.concat([ROWS] * 50).write_json().encode()), "in.json.gz")
    ROWS.write_excel(tmp_path / "in.xlsx")
    np.savez_compressed(tmp_path / "in.npz", **ROWS.to_dict())
    for limit, path in [
        ("JSON_BYTES", document),
        ("JSON_VALUES", document),
        ("SHEET_CELLS", tmp_path / "in.xlsx"),
        ("UNPACKED_BYTES", tmp_path / "in.xlsx"),
        ("UNPACKED_BYTES", tmp_path / "in.npz"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(limits, limit, 5)
            assert "limit" in refusal(path)


@pytest.mark.parametrize("side", [4_100, 10_000, 14_000])
def test_a_huge_logo_is_refused_by_its_size(tmp_path, side):
    Image.new("1", (side, side)).save(tmp_path / "logo.png", compress_level=1)
    with pytest.raises(InputError, match="16 million pixels, the limit"):
        reportgen.evaluate(ROWS, logo=tmp_path / "logo.png")


def test_npz(tmp_path):
    arrays = {"y_true": np.array(["0", "1"]), "probs": np.array([[0.7, 0.3], [0.2, 0.8]], np.float32)}
    np.savez(tmp_path / "in.npz", seed=7, notes=np.array([{}]), images=np.zeros((2, 3, 3)), **arrays)
    assert load(tmp_path / "in.npz").scores() == [0.3, 0.8]
    assert "Python objects" in refusal(tmp_path / "in.npz", slice="notes")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("in.arff", b"@relation x\n", "ARFF"),
        ("in.txt", b"% Title\n\n@RELATION x\n@attribute y {a,b}\n", "ARFF"),
        ("in.db", b"\xe9checksmDUCK@\0\0\0", "DuckDB"),
        ("in.dat", pickle.dumps([1]), "pickle"),
        ("in.csv", b"\x89HDF\r\n\x1a\n", "HDF5"),
        ("in.csv", b"<!DOCTYPE html>\n<html>", "web page"),
        ("in.csv", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("in.rds", gzip.compress(b"X\n\0\0", mtime=0), "R data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_named_for_what_it_is(file, name, content, words):
    message = refusal(file(content, name))
    assert words in message and "--encoding" not in message


@pytest.mark.parametrize("zone", ["+05:30", "-03:30"])
def test_a_timestamp_with_an_offset_falls_on_its_own_date(tmp_path, zone):
    times = pd.to_datetime([f"2026-01-01T00:10{zone}", f"2026-01-02T23:50{zone}"])
    ROWS.to_pandas().assign(at=times).to_parquet(tmp_path / "in.parquet")
    assert load(tmp_path / "in.parquet").scores() == [0.8, 0.3]
    assert load(tmp_path / "in.parquet", slice="at").slices() == ["2026-01-01", "2026-01-02"]


@pytest.mark.parametrize("frequency", ["h", "D", "W", "W-WED", "W-SAT", "M", "Q", "Y"])
def test_pandas_periods_are_slices(tmp_path, frequency):
    periods = pd.PeriodIndex(["1969-11-05", "2026-03-18"], freq=frequency)
    ROWS.to_pandas().assign(at=periods).to_parquet(tmp_path / "in.parquet")
    names = periods.astype(str) if frequency in "QY" else periods.start_time.strftime("%Y-%m-%d")
    assert load(tmp_path / "in.parquet", slice="at").slices() == list(names)
    assert len(set(load(ROWS.to_pandas().assign(at=periods), slice="at").slices())) == 2


def test_pandas_intervals_are_slices(tmp_path):
    ROWS.to_pandas().assign(age=pd.interval_range(0, 20, 2)).to_parquet(tmp_path / "in.parquet")
    assert load(tmp_path / "in.parquet", slice="age").slices() == ["0 – 10", "10 – 20"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("kind", ["csv", "parquet", "excel"])
def test_a_file_name_in_latin_1(tmp_path, kind):
    getattr(ROWS, f"write_{kind}")(tmp_path / "plain.xlsx")
    path = (tmp_path / "plain.xlsx").rename(tmp_path / os.fsdecode(b"pr\xe9dictions." + kind.encode()))
    result = reportgen.evaluate(path, out=tmp_path / "out", format="json,md")
    assert (result.name, result.rows) == ("pr\ufffddictions", 2)
