"""Truth that comes days later, corrections, and several dates in one report."""

import datetime

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen import document
from tests.projects import write_config
from tests.simulations.nightly import binary_scores

ROWS = 600
LATE = {"truth_file": "truth", "id": "id", "truth_after": 2}


def day(number):
    return datetime.date(2020, 1, 1) + datetime.timedelta(number - 1)


def rows(number):
    random = np.random.default_rng(number)
    truth, score = binary_scores(random, ROWS, 0.92, 0.3)
    ids = np.arange(ROWS) + ROWS * number
    return pl.DataFrame({"id": ids, "y_true": truth, "y_score": score, "age": random.normal(40, 9, ROWS)})


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "reportgen.runner.index.index_page", lambda *_: '<meta name="generator" content="reportgen">'
    )

    class Project:
        def save(self, name, frame):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            frame.write_parquet(tmp_path / f"{name}.parquet")

        def predict(self, *numbers, change=lambda frame: frame):
            for number in numbers:
                self.save(f"in/{day(number)}", change(rows(number)).drop("y_true"))

        def label(self, *numbers):
            for number in numbers:
                self.save(f"truth/{day(number)}", rows(number).select("id", "y_true"))

        def run(self, number, **options):
            evaluation = {"name": "m", "data": "in/{date}.parquet", "gate": ["no degraded", "recall>=0.1"]}
            batch = reportgen.run(write_config(tmp_path, evaluation | options), as_of=day(number))
            self.status = batch.status
            return batch.results.get("m")

    return Project()


def found(result, code):
    return [finding.typed for finding in result.findings if finding.code == code]


def page(result):
    return document.documents(result, ["md"]).files["report.md"].decode()


def test_before_any_truth_a_report_gives_just_the_early_signs(project):
    project.predict(1, 2)
    project.predict(
        3, change=lambda frame: frame.with_columns(pl.col("y_score") ** 0.2, age=pl.col("age") * 12)
    )
    first, _, third = (
        project.run(number, **LATE | {"truth_after": 5, "features": "*"}) for number in (1, 2, 3)
    )
    assert (first.rows, first.gates, first.findings, project.status) == (0, [], [], 0)
    assert "cannot be judged" in first.verdict and "from 6 January 2020" in first.verdict
    assert [(each.column, each.early) for each in found(third, "input_shift")] == [("age", True)]
    assert found(third, "score_shift") and "already looks different" in third.verdict
    for language in ("en", "ja"):
        files = document.documents(third, ["html", "md"], language=language).files
        assert b"age" in files["report.md"] and b"ROC" not in files["report.html"].partition(b"<main>")[2]


def test_the_newest_complete_date_is_judged_and_tonight_is_watched(project):
    project.predict(1, 2, 3, 4)
    project.predict(
        5, change=lambda frame: frame.with_columns(y_score=pl.when(pl.col("age") < 40).then("y_score"))
    )
    project.label(1, 2, 3)
    result = [project.run(number, **LATE) for number in (3, 4, 5)][-1]
    assert (result.period.first, result.period.last, result.rows, result.rows_dropped) == (
        day(3),
        day(3),
        ROWS,
        0,
    )
    assert [point.period.last for point in result.trend.points] == [day(1), day(2)]
    assert [(each.move, each.date) for each in found(result, "score_shift")] == [("missing", day(5))]
    assert "Data of 3 January 2020 (run on 5 Jan)" in page(result)
    assert "Since the data of 2 January 2020" in page(result)


def test_truth_may_be_filled_into_the_predictions_own_file(project):
    project.save(f"in/{day(1)}", rows(1))
    project.save(f"in/{day(3)}", rows(3).with_columns(y_true=None))
    result = project.run(3, truth_after=2, features="age")
    assert (result.rows, result.trend.early.rows, result.trend.early.features) == (ROWS, ROWS, ["age"])


def test_truth_that_never_came_is_a_warning_and_truth_that_stops_fails_the_gates(project):
    project.predict(1, 2, 3, 4, 5)
    assert [each.lacking for each in found(project.run(3, **LATE), "missing_data")] == ["first_truth"]
    assert project.status == 0
    project.label(2)
    assert project.run(4, **LATE).rows == ROWS
    result = project.run(5, **LATE)
    assert (project.status, [gate.passed for gate in result.gates]) == (3, [False, False])
    assert "outcomes for 3 Jan 2020 are overdue" in page(result)


def test_missing_predictions_tonight_are_loud_but_the_complete_date_is_still_judged(project):
    project.predict(1)
    project.label(1)
    result = project.run(3, **LATE)
    assert (result.rows, project.status) == (ROWS, 2)
    assert "predictions for 3 Jan 2020 have not come" in page(result)


def test_a_later_file_corrects_a_label_and_that_is_counted_and_shown(project, tmp_path):
    project.predict(1)
    labels = rows(1).select("id", "y_true")
    project.save("truth/a", labels)
    project.save("truth/b", pl.concat([labels[:7].with_columns(y_true=1 - pl.col("y_true")), labels[7:20]]))
    result = project.run(1, truth_file="truth", id="id")
    right = np.r_[1 - labels["y_true"][:7], labels["y_true"][7:]]
    assert (result.source.corrected_truths, result.rows, result.truth.classes[1].rows) == (
        7,
        ROWS,
        right.sum(),
    )
    assert b"The truth of 7 rows was changed" in document.documents(result, ["html"]).files["report.html"]
    (tmp_path / "truth/b.parquet").rename(tmp_path / "truth/0.parquet")
    assert project.run(1, truth_file="truth", id="id").truth.classes[1].rows == labels["y_true"].sum()


@pytest.mark.parametrize(
    "files",
    [
        {"2020-01-01": [1], "2020-01-02": [2], "2020-01-03": [3]},
        {"2019-12": [0], "2020-01": [1, 2, 3]},
        {"2019-12-25": [0], "2020-01-01": [1, 2, 3]},
        {"2020-01-01": [1, 2, 3]},
        {"labels": [0, 1, 2, 3]},
    ],
    ids=["daily", "monthly", "weekly", "first week", "one file"],
)
def test_the_labels_of_other_days_are_not_left_out(project, files):
    project.predict(2)
    for name, numbers in files.items():
        project.save(f"truth/{name}", pl.concat(rows(number).select("id", "y_true") for number in numbers))
    result = project.run(2, truth_file="truth", id="id")
    assert (result.rows, result.rows_dropped, found(result, "rows_dropped")) == (ROWS, 0, [])
    assert result.source.truth_of_other_days == ROWS * (sum(map(len, files.values())) - 1)


@pytest.mark.parametrize("truth", ["truth", "truth/{date}.parquet"])
def test_the_days_own_labels_without_a_prediction_are_a_decline(project, truth):
    project.predict(1)
    project.predict(2, change=lambda frame: frame.head(200))
    project.label(1, 2, 3)
    result = [project.run(number, truth_file=truth, id="id") for number in (1, 2)][-1]
    assert [(each.metric, each.value) for each in found(result, "degraded")] == [
        ("unscored_share", 400 / ROWS)
    ]


def test_predictions_that_repeat_are_stale_before_their_truth_comes(project):
    project.predict(1, 2)
    project.predict(3, change=lambda _: rows(2))
    _, fresh, copy = (project.run(number, **LATE | {"truth_after": 30}) for number in (1, 2, 3))
    assert (found(fresh, "stale_data"), [each.same_as for each in found(copy, "stale_data")]) == (
        [],
        [day(2)],
    )
    assert "The newest predictions repeat those of 2 January 2020" in page(copy)


@pytest.mark.parametrize(
    "options",
    [
        {"where": "shop=a"},
        {"where": "checked=yes"},
        {"split": "part"},
        {"cluster": "customer", "slice": "checked"},
        {"models_by": "shop"},
    ],
    ids=str,
)
def test_tonights_rows_are_picked_and_shaped_as_the_judged_ones_are(project, options):
    def in_two_shops(frame):
        part = pl.when(pl.col("id") % 2 == 0).then(pl.lit("test")).otherwise(pl.lit("train"))
        frame = frame.with_columns(part=part, customer=pl.col("id") // 12)
        moved = 0 if "models_by" in options else 10**6
        return pl.concat(
            [
                frame.with_columns(shop=pl.lit("a")),
                frame.with_columns(pl.col("id") + moved, shop=pl.lit("b")),
            ]
        )

    project.predict(1, 3, change=in_two_shops)
    labels = in_two_shops(rows(1)).select("id", "y_true", checked=pl.lit("yes")).unique("id")
    project.save("truth/labels", labels)
    result = project.run(3, **LATE, **options, features="*")
    assert result.trend.early.rows == result.rows
    assert result.trend.early.features == result.trend.watch.features


def test_a_window_judges_its_dates_together_and_says_which_are_missing(project):
    for number in (1, 2, 4):
        project.save(f"in/{day(number)}", rows(number))
    start, gap = project.run(2, window=4), project.run(4, window=4)
    assert (start.rows, start.period.first, found(start, "missing_data")) == (2 * ROWS, day(1), [])
    assert (gap.rows, [each.dates for each in found(gap, "missing_data")], project.status) == (
        3 * ROWS,
        [[day(3)]],
        0,
    )
    assert "Data of 1 Jan 2020 to 4 Jan 2020" in page(gap)
    with pytest.warns(UserWarning, match="2020-01-05.parquet does not exist"):
        project.run(5, window=4)


def test_days_that_are_off_every_week_are_not_missing(project):
    for number in (n for n in range(1, 13) if day(n).weekday() < 5):
        project.save(f"in/{day(number)}", rows(number))
    sunday = project.run(12, window=7)
    assert (sunday.rows, found(sunday, "missing_data"), sunday.period.last) == (5 * ROWS, [], day(10))


def test_each_date_of_a_window_may_have_its_own_truth_file_and_the_same_ids(project):
    for number in (1, 2, 3):
        own = rows(number).with_columns(id=pl.int_range(ROWS))
        project.save(f"in/{day(number)}", own.drop("y_true"))
        project.save(f"truth/{day(number)}", own.select("id", "y_true"))
    result = project.run(3, truth_file="truth/{date}.parquet", id="id", truth_after=1, window=2)
    assert result.truth.classes[1].rows == rows(1)["y_true"].sum() + rows(2)["y_true"].sum()


@pytest.mark.parametrize("option", ["truth_after", "window"])
def test_both_need_a_file_for_each_date(project, option):
    with pytest.raises(reportgen.InputError, match=f"line .*{option} needs a file for each date"):
        project.run(1, data="in/{date:%Y-%m}.parquet", **{option: 3})


def test_a_feature_that_is_gone_is_a_finding_and_no_row_reaches_the_history(project, tmp_path):
    for number in (1, 2):
        project.save(f"in/{day(number)}", rows(number).with_columns(mail=pl.format("user{}@x.test", "id")))
    project.save(f"in/{day(3)}", rows(3).drop("age").with_columns(mail=pl.format("user{}@x.test", "id")))
    result = [project.run(number, features=["age", "mail"]) for number in (1, 2, 3)][-1]
    assert [(each.column, each.move) for each in found(result, "input_shift")] == [("age", "absent")]
    assert b"@x.test" not in (tmp_path / "reports/history.sqlite").read_bytes()
