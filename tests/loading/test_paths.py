"""Nested fields, named by a dotted path."""

import json

import polars as pl
import pytest

from tests.loading.seen import lacking, load, refusal

pytestmark = pytest.mark.usefixtures("any_split")

ROWS = [
    {"gold": {"is.spam": truth}, "out": {"note": 'a "b"\n', "picks": [{"p": 0.0}, {"p": score}]}}
    for truth, score in ((1, 0.8), (0, 0.3))
]
NAMED = {"truth": "gold.is.spam", "score": "out.picks.1.p"}
WRITERS = {
    "a.json": lambda path: path.write_text(json.dumps(ROWS)),
    "deep.json": lambda path: path.write_text(json.dumps({"run": {"tags": [{"a": 1}], "cases": ROWS}})),
    "a.jsonl": lambda path: path.write_text("\n".join(map(json.dumps, ROWS))),
    "a.parquet": pl.DataFrame(ROWS).write_parquet,
    "a.csv": pl.DataFrame([{key: json.dumps(own) for key, own in row.items()} for row in ROWS]).write_csv,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_path_leads_through_objects_and_lists(tmp_path, name):
    WRITERS[name](tmp_path / name)
    seen = load(tmp_path / name, **NAMED)
    assert (seen.truth, seen.scores()) == (["1", "0"], [0.8, 0.3])
    assert "Did you mean 'gold.is.spam'" in refusal(tmp_path / name, **NAMED | {"truth": "gold.is.spa"})


def test_a_message_lists_the_paths():
    assert not lacking(
        refusal(pl.DataFrame([{"x": row} for row in ROWS])), "'x.gold.is.spam'", "'x.out.note'"
    )


def test_of_several_arrays_none_is_guessed(file):
    parts = {"train": [{"y_true": 1, "y_score": 0.9}] * 5, "test": [{"y_true": 0, "y_score": 0.2}]}
    path = file(json.dumps(parts), "a.json")
    assert "'test.y_score'" in refusal(path)
    assert load(path, score="test.y_score").scores() == [0.2]
