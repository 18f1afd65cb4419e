"""Real PySpark, with two executor processes on loopback."""

import datetime
import os
import shlex
import sys

import numpy as np
import polars as pl
import pytest

from reportgen.errors import InputError, shared
from reportgen.evaluation import evaluate_data
from reportgen.loading.sources.spark import _session
from reportgen.options.validation import parse_options
from tests.loading.seen import lacking, load, refusal
from tests.programs import need

# PySpark leaves the sockets of finished jobs to the garbage collector.
pytestmark = [
    pytest.mark.xdist_group("spark"),
    pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas:FutureWarning"),
]

ROWS = 600
SLICES = ["region", "amount", "day"]
OPTIONS = {
    "binary": {"truth": "ill", "score": ["old", "new"], "weight": "w"},
    "multiclass": {"truth": "pet", "probabilities": ["a=a.{class}", "b=b.{class}"]},
    "ordinal": {"truth": "pet", "probabilities": ["a=a.{class}", "b=b.{class}"], "order": "eel,cat,dog"},
    "multilabel": {"truth": "pets", "probabilities": ["a=a.{class}", "b=b.{class}"]},
    "regression": {"truth": "price", "prediction": ["old", "new"]},
    "graded": {"grade": ["old", "new", "price"], "better": "lower"},
}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    need("java")
    import pyspark

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", pyspark.__path__[0])
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        # As when the venv is not activated: reportgen starts the session, and must find its own Python.
        patch.setenv("PYSPARK_PYTHON", "")
        patch.delenv("PYSPARK_PYTHON")
        folders = os.environ["PATH"].split(os.pathsep)
        patch.setenv("PATH", os.pathsep.join(own for own in folders if not own.startswith(sys.prefix)))
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        words = [word for pair in settings.items() for word in ("--conf", "=".join(pair))]
        patch.setenv(
            "PYSPARK_SUBMIT_ARGS",
            shlex.join(["--master", "local-cluster[2,1,1024]", *words, "pyspark-shell"]),
        )
        session = _session()
        yield session
        session.stop()


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    random = np.random.default_rng(0)
    signal = random.random(ROWS)
    columns = {
        "ill": np.where(random.random(ROWS) < 0.02, np.nan, random.random(ROWS) < signal),
        "pet": random.choice(["cat", "dog", "eel"], ROWS),
        "price": signal + random.normal(0, 0.1, ROWS),
        "old": random.random(ROWS),
        "new": signal,
        "w": random.uniform(0.5, 2, ROWS),
        "region": random.choice(["EU", "NA", ""], ROWS),
        "amount": random.lognormal(3, 1, ROWS),
        "day": [
            datetime.date(2024, 1, 1) + datetime.timedelta(int(day)) for day in random.integers(0, 60, ROWS)
        ],
    }
    for model in "ab":
        shares = random.dirichlet([1, 1, 1], ROWS).T
        columns |= {f"{model}.{pet}": own for pet, own in zip(["cat", "dog", "eel"], shares, strict=True)}
    columns["pets"] = random.choice(["cat|dog", "dog", "cat|eel", ""], ROWS)
    folder = tmp_path_factory.mktemp("parts")
    for index, part in enumerate(pl.DataFrame(columns).iter_slices(ROWS // 2)):
        part.write_parquet(folder / f"part-{index}.parquet")
    return folder


def leaves(node, path=""):
    if not isinstance(node, dict | list):
        return {path: node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {key: leaf for name, child in children for key, leaf in leaves(child, f"{path}/{name}").items()}


def result(data, **options):
    found = evaluate_data(data, parse_options({**options, "slice": SLICES})).to_dict()
    found["source"] |= {"files": None, "file_count": None}
    return leaves(found)


@pytest.mark.parametrize("task", OPTIONS)
def test_files_and_frames_give_the_local_result(spark, parts, task):
    local = {
        path: pytest.approx(leaf, rel=1e-9, abs=1e-9) if isinstance(leaf, float) else leaf
        for path, leaf in result(parts, **OPTIONS[task]).items()
    }
    assert result(parts, engine="spark", **OPTIONS[task]) == local
    assert result(spark.read.parquet(str(parts)), **OPTIONS[task]) == local


def test_lists_that_span_partitions_give_the_local_ranking(spark, parts):
    options = {"rank_within": "day", "truth": "ill", "score": ["old", "new"], "top": 3}
    here, *there = (
        leaves({key: found[key] for key in ("rows", "models", "lists", "decisions")})
        for data, engine in ((parts, "local"), (parts, "spark"), (spark.read.parquet(str(parts)), "local"))
        for found in [evaluate_data(data, parse_options(options | {"engine": engine})).to_dict()]
    )
    assert there == [pytest.approx(here)] * 2


@pytest.mark.parametrize("row", ["1,oops", "oops,0.5"])
def test_a_bad_cell_in_a_file_gives_the_local_error(spark, file, row):
    clean = "y_true,y_score\n1,0.8\n0,0.3\n"
    paths = [file(clean, "a.csv"), file(f"{clean}{row}\n", "b.csv")]
    assert "b.csv, line 4" in refusal(paths)
    assert refusal(paths, engine="spark") == refusal(paths)
    with pytest.raises(InputError) as caught:
        load(paths, engine="spark")
    assert "line 4, column 'y_" in shared(caught.value.marked) and "oops" not in shared(caught.value.marked)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "GMT+08:00"])
def test_hourly_times_and_their_features_are_read(spark, zone, request):
    """Berlin's clocks go back on the second day."""
    request.addfinalizer(lambda: spark.conf.unset("spark.sql.session.timeZone"))
    spark.conf.set("spark.sql.session.timeZone", zone)
    cells = [
        "timestamp_seconds(1792800000 + 3600 * id) as at",
        "sin(id) as y_true",
        "cos(id) as y_pred",
        "id % 3 as x",
    ]
    frame = spark.range(100, numPartitions=2).selectExpr(*cells)
    result = evaluate_data(frame, parse_options({"time": "at", "features": "x"}))
    assert (result.rows, result.baseline.unit, result.segment_search.features) == (99, "hour", ["x"])


def test_a_bad_cell_in_a_frame_is_named(spark):
    cells = ["cast(id % 2 as int) as y_true", "if(id = 1500, 'oops', '0.5') as y_score"]
    message = refusal(spark.range(2000, numPartitions=2).selectExpr(*cells))
    assert not lacking(message, "partition 1, row 501", "column 'y_score': 'oops' is not a number")


def test_spark_ml_s_vectors_as_a_frame_and_as_spark_writes_them(spark, tmp_path):
    from pyspark.ml.linalg import Vectors

    rows = [
        (1.0, Vectors.dense(0.25, 0.75), 1.0),
        (0.0, Vectors.sparse(2, [0], [1.0]), 0.0),
        (None, None, None),
    ]
    frame = spark.createDataFrame(rows, ["label", "probability", "prediction"])
    frame.write.parquet(str(tmp_path / "out"))
    for data in (frame, tmp_path / "out"):
        seen = load(data)
        assert (seen.source.layout, seen.scores(), seen.source.dropped) == ("Spark ML", [0.75, 0], {})


def test_picked_rows_and_doubts_are_as_on_the_local_engine(spark, tmp_path):
    prices = np.exp(np.linspace(10, 13, 40))
    frame = pl.DataFrame({"y_true": prices, "y_pred": np.log(prices), "shop": ["a", "b"] * 20})
    frame.write_parquet(tmp_path / "rows.parquet")
    there, here = (
        load(tmp_path / "rows.parquet", where="shop=a", engine=each) for each in ("spark", "local")
    )
    assert (there.content, there.source) == (here.content, here.source) and there.source.doubts


def test_clusters_a_split_and_missing_truth_are_as_on_the_local_engine(spark, parts, tmp_path):
    frame = pl.read_parquet(parts).with_columns(
        patient=pl.int_range(pl.len()) % 16, part=pl.Series(["train", "test", "test"] * (ROWS // 3))
    )
    frame.write_parquet(tmp_path / "rows.parquet")
    options = parse_options({"truth": "ill", "score": "new", "cluster": "patient", "split": "part"})
    there, here = (
        {key: found[key] for key in ("clusters", "models", "split")}
        for data in (spark.read.parquet(str(tmp_path / "rows.parquet")).repartition(2), frame)
        for found in [evaluate_data(data, options).to_dict()]
    )
    assert here["clusters"] == 16 and leaves(there) == pytest.approx(leaves(here))
