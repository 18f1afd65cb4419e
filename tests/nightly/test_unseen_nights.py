"""Bad nights that a mean over fresh rows does not show."""

import datetime
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen import document
from reportgen.nightly.history import History
from reportgen.nightly.measure.signs import tally_pairing
from tests.arrays import rows_of
from tests.nightly.test_decline import decline
from tests.projects import write_config
from tests.simulations.nightly import intents, judged, on_the_same_rows, questions, retrained, short_nights

MONDAY = datetime.date(2026, 1, 5)
WEEK, WORKING_WEEK = [1000] * 7, [1000] * 5 + [100] * 2


@pytest.mark.parametrize(
    ("rows", "short"),
    [
        ([*WEEK, 50, 1000], [7]),
        ([*WEEK, 300], []),
        ([*WEEK, *[50] * 60], list(range(7, 67))),
        ([*WEEK, 50, 1000, 50], [7, 9]),
        (WORKING_WEEK * 3, []),
        ([*WORKING_WEEK, 1000, 90, 1000, 30], [10]),
        ([*WORKING_WEEK, *[1000] * 5, 5], [12]),
        ([100_000, *WEEK, *WEEK], []),
        ([round(10_000 * 0.97**day) for day in range(120)], []),
        ([10, 900, 60, 4000, 300, 20, 2000, 500, 30], []),
    ],
)
def test_a_small_part_of_the_usual_rows_is_told_from_a_day_off(rows, short):
    assert np.flatnonzero(short_nights(rows, MONDAY)).tolist() == short


def test_a_holiday_does_not_last_for_a_week():
    assert short_nights([*WORKING_WEEK, *[100] * 8], MONDAY)[-1]


def test_with_late_truth_a_short_file_is_told_on_the_night_it_comes(tmp_path):
    config = write_config(tmp_path, truth_file="labels/{date}.csv", id="id", score="p", truth_after=30)
    (tmp_path / "in").mkdir()
    for day, rows in ((6, 400), (7, 400), (8, 400), (9, 20)):
        scores = np.random.default_rng(day).random(rows)
        pl.DataFrame({"id": range(rows), "p": scores}).write_csv(tmp_path / f"in/2020-01-0{day}.csv")
        batch = reportgen.run(config, as_of=f"2020-01-0{day}", jobs=1)
        assert batch.status == (0 if rows == 400 else 2)
    assert "only 20 rows, against a usual 400" in document.summary(batch.results["fraud"]).findings[0]


@pytest.fixture(scope="module")
def good_classes():
    random = np.random.default_rng(0)
    return [intents(random) for _ in range(8)]


@pytest.mark.parametrize(("language", "words"), [("en", "recall for “7”"), ("ja", "「7」の再現率")])
def test_one_dead_class_of_forty_is_named_until_it_recovers(good_classes, language, words):
    dead = [intents(np.random.default_rng(seed), dead=7) for seed in (1, 2)]
    *quiet, first, second, mended = judged([*good_classes[:7], *dead, good_classes[7]])
    assert not any(map(decline, [*quiet, mended]))
    assert [(decline(each).label, decline(each).since) for each in (first, second)] == [("7", first.date)] * 2
    assert words in document.documents(second, ["md"], language=language).files["report.md"].decode()


@pytest.mark.parametrize("task", ["graded", "binary", "regression"])
def test_on_the_same_rows_a_small_fall_is_clear_and_ends_when_it_is_mended(task):
    random = np.random.default_rng(0)
    night = questions(random) if task == "graded" else retrained(random, task)
    nights = [night(day, day in (4, 5)) for day in range(8)]
    assert [day for day, found in enumerate(on_the_same_rows(nights)) if "degraded" in found] == [4, 5]
    assert not any("degraded" in found for found in on_the_same_rows(nights, paired=False))


def test_signed_means_follow_the_ids_and_not_the_order_or_the_batches():
    random = np.random.default_rng(0)
    truth, output, ids = *random.normal(size=(2, 200)), np.arange(1, 201, dtype=np.uint64)

    def means(*parts, keys=ids):
        rows = rows_of("regression", truth, output, parts=parts)
        first, *others = (
            tally_pairing(rows.plan, replace(batch, columns={"cluster": keys[part]}))
            for batch, part in zip(rows.batches, parts, strict=True)
        )
        return sum(others, first).signed_means(clustered=False)

    assert means(np.arange(200)) == means(*np.split(random.permutation(200), 4)) != {}
    assert means(np.arange(200), keys=ids % 50) == {}


@pytest.mark.parametrize(
    ("column", "options", "same", "status"),
    [
        ("question", {"id": "question"}, True, 3),
        ("question", {"cluster": "question"}, True, 3),
        ("doc_id", {}, True, 3),
        ("doc_id", {}, False, 0),
    ],
)
def test_nights_pair_by_their_ids_which_are_not_stored(tmp_path, column, options, same, status):
    random = np.random.default_rng(0)
    right = random.random(500) < 0.7
    config = write_config(tmp_path, {"name": "qa", "data": "{date}.parquet", "grade": "mark", **options})
    for day in (1, 2, 3):
        marks = right ^ (random.random(500) < 0.01)
        marks[np.flatnonzero(right)[: 25 if day == 3 else 0]] = False
        ids = [f"secret-{0 if same else day}-{place}" for place in range(500)]
        frame = pl.DataFrame({"trace_id": [[1]] * 500, column: ids, "mark": marks.astype(int)})
        frame.sample(fraction=1, shuffle=True, seed=day).write_parquet(tmp_path / f"2020-01-0{day}.parquet")
        batch = reportgen.run(config, as_of=f"2020-01-0{day}", gate="no degraded", jobs=1)
    assert batch.status == status
    assert ("ranges overlap" in " ".join(document.summary(batch.results["qa"]).findings)) == same
    assert b"secret" not in History(tmp_path / "reports").path.read_bytes()
