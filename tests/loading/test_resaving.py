"""Saving a table again, in any supported form, leaves the result unchanged."""

import csv
import datetime
import gzip
import io
import json
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.evaluation import evaluate_data
from reportgen.loading import limits
from reportgen.options.validation import parse_options
from tests.loading.seen import load

AWKWARD = ["a,b", "c;d", 'say "x"', "two\nlines", "NA", "犬", "01", "$5", "tab\there"]


@st.composite
def tables(draw):
    rows = draw(st.integers(3, 40))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    task = draw(st.sampled_from(["binary", "multiclass", "regression"]))
    if task == "binary":
        columns = {
            "y_true": random.integers(0, 2, rows),
            "y_score": random.random(rows).round(draw(st.integers(1, 12))),
        }
    elif task == "multiclass":
        labels = ["cat", *draw(st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=4, unique=True))]
        columns = {
            name: [*labels[:3], *random.choice(labels, rows - 3).tolist()] for name in ("y_true", "y_pred")
        }
    else:
        columns = {name: random.integers(-(10**6), 10**6, rows) / 2 + 0.25 for name in ("y_true", "y_pred")}
    columns |= {
        "region": ["EU", *random.choice(["EU", "NA", None], rows - 1).tolist()],
        "amount": random.integers(0, 500, rows),
        "day": [
            datetime.date(2024, 1, 1) + datetime.timedelta(int(day)) for day in random.integers(0, 300, rows)
        ],
        "w": random.integers(1, 9, rows) / 4,
    }
    gaps = pl.Series([False] * 3 + list(random.random(rows - 3) < 0.1))
    return pl.DataFrame(columns).with_columns(y_true=pl.when(~gaps).then("y_true"))


def as_text(frame, separator, comma, line_end, quoting, title, upper, index):
    def spelled(value):
        return repr(value).replace(".", ",") if comma and isinstance(value, float) else value

    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting)
    writer.writerows([["Results for March"], []] if title else [])
    writer.writerow([""] * index + [f" {name.upper()}" if upper else name for name in frame.columns])
    for number, row in enumerate(frame.rows()):
        writer.writerows(
            [[number] * index + list(map(spelled, row)), *([[]] if title and number == 1 else [])]
        )
    return text.getvalue().replace("\n", line_end)


DIALECTS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        **dict.fromkeys(["comma", "title", "upper", "index"], st.booleans()),
    }
)
OPTIONS = {"slice": ["region", "amount", "day"], "weight": "w"}


def essence(seen):
    plan, *rest = seen.content
    slices = [(each.column.lower(), each.kind, each.values) for each in plan.slices]
    return plan.task.name, plan.labels, plan.models, slices, rest, seen.source.fingerprint


@settings(max_examples=60)
@given(
    tables(),
    DIALECTS,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp932"]),
    st.booleans(),
    st.integers(1, 50),
)
def test_any_dialect_and_any_split(frame, dialect, encoding, zipped, batch_rows):
    content = as_text(frame, **dialect).encode(encoding)
    with tempfile.TemporaryDirectory() as folder, mock.patch.object(limits, "BATCH_ROWS", batch_rows):
        path = Path(folder, "in.csv")
        path.write_bytes(gzip.compress(content, mtime=0) if zipped else content)
        saved = load(path, encoding=encoding.removesuffix("-sig"), **OPTIONS)
    assert essence(saved) == essence(load(frame, **OPTIONS))


def in_parts(frame, path):
    path.mkdir()
    frame.head(1).write_parquet(path / "a.parquet")
    frame.slice(1, 1).select(frame.columns[::-1]).write_csv(path / "b.csv")
    frame.slice(2).write_ndjson(path / "c.jsonl")


WRITERS = {
    "in.parquet": pl.DataFrame.write_parquet,
    "in.jsonl": pl.DataFrame.write_ndjson,
    "in.json": pl.DataFrame.write_json,
    "in.xlsx": pl.DataFrame.write_excel,
    "pandas.csv": lambda frame, path: frame.to_pandas().to_csv(path),
    "parts": in_parts,
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(tables())
def test_any_format(name, frame):
    with tempfile.TemporaryDirectory() as folder:
        WRITERS[name](frame, Path(folder, name))
        assert essence(load(Path(folder, name), **OPTIONS)) == essence(load(frame, **OPTIONS))


@settings(max_examples=12)
@given(tables())
def test_the_whole_result_is_the_same_but_for_its_provenance(frame):
    def result(data):
        return json.dumps(evaluate_data(data, parse_options(OPTIONS)).to_dict() | {"source": None})

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.csv")
        frame.write_csv(path, separator=";", decimal_comma=True)
        assert result(path) == result(frame.to_pandas()) == result(frame.to_dict(as_series=False))


def test_the_fingerprint_follows_the_content():
    def fingerprint(truth, scores, **more):
        return load(
            {"y_true": truth, "y_score": scores, **more}, **dict.fromkeys(more, "count")
        ).source.fingerprint

    first = fingerprint([1, 0, 0], [0.9, 0.2, 0.2])
    assert first == fingerprint([0, 1, 0], [0.2, 0.9, 0.2]) == fingerprint([1, 0], [0.9, 0.2], count=[1, 2])
    assert first not in (fingerprint([0, 1, 0], [0.9, 0.2, 0.2]), fingerprint([1, 0, 0], [0.9, 0.2, 0.21]))


def test_two_nights_with_one_confusion_matrix_are_not_the_same_data():
    monday = pd.DataFrame({"y_true": [1, 0, 0, 1], "y_pred": [1, 0, 1, 0]})
    assert load(monday).source.fingerprint != load(monday[::-1]).source.fingerprint
