import datetime
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest

from reportgen import InputError
from reportgen.loading import limits, open_dataset
from reportgen.loading.features import feature_columns
from reportgen.nightly.read.unlabelled import profile_unlabelled
from reportgen.options.validation import parse_options
from reportgen.tallies.rows import Categories

ROWS = 120
DATE = datetime.date(2026, 1, 1)


@dataclass(frozen=True)
class Collected:
    rows: list

    def __add__(self, other):
        return Collected(self.rows + other.rows)


def collect(batch):
    """Each row's features, after its score if it has one."""
    columns = [
        [column.names[code] for code in column.codes] if isinstance(column, Categories) else column.tolist()
        for column in batch.features.values()
    ]
    return Collected(list(zip(*(output.score.tolist() for output in batch.outputs), *columns, strict=True)))


def table():
    random, index = np.random.default_rng(0), np.arange(ROWS)
    return pl.DataFrame(
        {
            "y_true": index % 2,
            "y_score": index / ROWS,
            "x_age": random.integers(18, 90, ROWS),
            "x_plan": random.choice(["free", "paid"], ROWS),
            "zip": random.choice(["01234", "20095"], ROWS),
            "region": random.choice(["EU", "US"], ROWS),
            "customerId": random.permutation(ROWS),
            "line": index + 7,
            "email": [f"{number}@example.test" for number in index],
            "comment": [f"It was the {number}th time" for number in index],
            "seen": [DATE] * ROWS,
        }
    )


def read(data, left_out=(), **options):
    options = parse_options({"features": "*"} | options)
    with open_dataset(data, options) as dataset:
        given = replace(dataset.input, roles=dataset.recipe.reading.roles)
        recipe = replace(dataset.recipe, rows=("held_out", *left_out))
        rows = replace(dataset, recipe=recipe, features=feature_columns(given, options)).with_features()
        return rows.features, rows.fold(collect).rows


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_star_takes_every_column_with_no_other_part_and_lists_those_that_cannot_serve(tmp_path, suffix):
    getattr(table(), f"write_{suffix}")(tmp_path / f"in.{suffix}")
    columns, rows = read(str(tmp_path / f"in.{suffix}"), slice="region")
    assert columns.kinds == {"x_age": "numbers", "x_plan": "categories", "zip": "categories"}
    assert columns.skipped == {
        "customerId": "id",
        "line": "id",
        "email": "id",
        "comment": "free_text",
        "seen": "date",
    }
    assert rows == table().select("y_score", "x_age", "x_plan", "zip").rows()


def test_patterns_and_names():
    data = table().with_columns(vector=pl.concat_list("x_age", "x_age"))
    columns, _ = read(data, features=["X_*", "Region", "y_score", "vector"], slice="region")
    assert list(columns.kinds) == ["x_age", "x_plan", "region"]
    assert columns.skipped == {"y_score": "other_part", "vector": "unreadable"}
    with pytest.raises(InputError, match="Did you mean 'x_age'") as refusal:
        read(data, features="x_agee")
    assert refusal.value.options == ("features",)


def test_features_stay_with_their_rows_through_batches_gaps_and_splits(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 25)
    index = pl.int_range(ROWS)
    data = table().select(
        y_true=pl.when(index % 5 > 0).then("y_true"),
        y_score="y_score",
        part=pl.when(index % 3 > 0).then(pl.lit("test")).otherwise(pl.lit("train")),
        twin="y_score",
    )
    _, rows = read(data, split="part")
    assert rows == [(n / ROWS, n / ROWS) for n in range(ROWS) if n % 5 and n % 3]
    _, rows = read(data, ("unlabelled",), split="part")
    assert sorted(rows) == [(n / ROWS, n / ROWS) for n in range(ROWS) if n % 3]


def test_cells_are_read_as_people_write_them_and_a_bad_one_is_only_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PREVIEW_ROWS", 3)
    lines = [
        "y_true;y_score;price;late",
        "0;0,1;1.200,5;",
        "1;0,9;7;",
        "0;0,2;8;",
        "1;0,8;oops;a",
        "0;0,3;inf;b",
    ]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    columns, rows = read(str(tmp_path / "in.csv"))
    assert columns.kinds == {"price": "numbers", "late": "categories"}
    np.testing.assert_array_equal([row[1] for row in rows], [1200.5, 7, 8, np.nan, np.nan])


@pytest.mark.parametrize(
    ("outputs", "task", "parts"),
    [
        ({"y_score": np.linspace(0, 1, ROWS)}, "binary", {"score"}),
        ({"y_pred": np.arange(ROWS) * 3}, "regression", {"prediction"}),
        ({"y_pred": list("abc") * 40}, "multiclass", {"prediction"}),
        (
            {f"p_{c}": np.roll([0.6, 0.3, 0.1] * 40, n) for n, c in enumerate("abc")},
            "multiclass",
            {"prediction", "confidence"},
        ),
    ],
)
def test_rows_without_any_truth_are_profiled_for_every_task(outputs, task, parts):
    data = outputs | {"label": [None] * ROWS, "age": np.arange(ROWS) % 40 + 20}
    found = profile_unlabelled(data, parse_options({"features": "*"}), DATE, [], [])
    assert (found.task, set(found.profile.scores["model"]), list(found.profile.features)) == (
        task,
        parts,
        ["age"],
    )
