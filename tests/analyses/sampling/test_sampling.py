"""Splits, rows without a prediction or a truth, and what a file gives away unasked."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import mean_squared_error, roc_auc_score
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.document import documents, summary
from reportgen.errors import InputError
from reportgen.evaluation import evaluate_data
from reportgen.options import Options
from tests.arrays import codes
from tests.simulations.gathered import (
    SITUATIONS,
    audit,
    blanked,
    evaluated,
    fired,
    labelled,
    parts,
    patients,
    scored,
    unscored,
)
from tests.simulations.signs import SIGNS


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def small_sample(monkeypatch):
    for module in ("sample", "repeats", "copies"):
        monkeypatch.setattr(f"reportgen.analyses.sampling.read.{module}.SAMPLE_ROWS", 500)


def evidence(result, code):
    (found,) = (finding.evidence for finding in result.findings if finding.code == code)
    return found


@pytest.mark.parametrize("situation", SITUATIONS, ids=lambda each: f"{each.code}: {each.title}")
def test_each_rule_fires_where_it_should(situation):
    assert fired(situation, draws=1) == situation.is_there


def test_a_plain_file_stays_silent(random):
    beside = {
        "order_id": np.arange(2000),
        "model_id": random.integers(0, 3, 2000),
        "fold": random.integers(0, 5, 2000),
        "group": random.choice(["Training", "Dev", "Sales", "Legal"], 2000),
        "split": ["test"] * 2000,
    }
    assert not codes(evaluated(scored(random) | beside))


def test_the_held_out_rows_lead_and_the_parts_stand_side_by_side(random):
    data = parts(random, separation=1)
    result = evaluated(data, split="split")
    aucs = {
        part: roc_auc_score(data["y_true"][data["split"] == part], data["y_score"][data["split"] == part])
        for part in ("train", "test")
    }
    assert (result.rows, result.rows_dropped) == (1000, 0)
    assert {
        part.name: part.metrics["model"]["roc_auc"].value for part in result.split.parts
    } == pytest.approx(aucs)
    found = evidence(result, "overfit")
    assert (found["training"], found["value"]) == pytest.approx((aucs["train"], aucs["test"]))
    assert "training_rows" not in codes(result)


def test_holdout_names_the_part_that_leads(random):
    data = scored(random, 600) | {"part": np.repeat(["Train", "valid", "test"], [300, 200, 100])}
    assert [evaluated(data, split="part", **more).rows for more in ({}, {"holdout": "valid"})] == [100, 200]
    with pytest.raises(InputError, match="Did you mean 'test'"):
        evaluated(data, split="part", holdout="tset")


def test_a_regression_overfits_and_its_truth_shifts(random):
    test = np.arange(1000) >= 600
    truth = 100 + random.normal(0, 5, 1000) + 3 * test
    data = {
        "y_true": truth,
        "y_pred": truth + random.normal(0, 1 + test),
        "s": np.where(test, "test", "train"),
    }
    result = evaluated(data, split="s")
    assert evidence(result, "overfit")["value"] ** 2 == pytest.approx(
        mean_squared_error(truth[test], data["y_pred"][test])
    )
    shift = evidence(result, "split_shift")
    assert shift["of_truth"]
    assert (shift["value"], shift["training"]) == pytest.approx((truth[test].mean(), truth[~test].mean()))


def test_scores_that_shift_while_the_truth_does_not(random):
    data = parts(random)
    data["y_score"] = data["y_score"] ** np.where(data["split"] == "test", 0.5, 1)
    result = evaluated(data, split="split")
    assert not evidence(result, "split_shift")["of_truth"] and "overfit" not in codes(result)


def test_unscored_positives_count_as_misses_in_the_verdict(random):
    data = unscored(random, 0.4, 0.005)
    positive, result = data["y_true"] == 1, reportgen.evaluate(data)
    caught = np.count_nonzero(data["y_score"][positive] >= 0.5)
    recall = result.unscored.recalls["model"]
    assert evidence(result, "unscored_positives")["positives"] == np.isnan(data["y_score"][positive]).sum()
    assert (recall.low, recall.high) == pytest.approx(
        proportion_confint(caught, positive.sum(), method="wilson")
    )
    assert f"counting those as misses, it catches {caught / positive.sum():.0%}" in summary(result).verdict


def test_misses_that_come_in_whole_clusters_widen_the_range(random):
    data = patients(random, 40)
    data["y_score"] = data["y_true"] * 0.8 + 0.1
    failed, ill = data["patient_id"] % 2 == 0, data["y_true"] == 1
    recall = evaluated(blanked(data, "y_score", failed), cluster="patient_id").unscored.recalls["model"]
    low, high = proportion_confint((ill & ~failed).sum() / 20, ill.sum() / 20, method="wilson")
    assert 1 < (recall.high - recall.low) / (high - low) < 2


def test_labels_alone_are_reweighted_by_what_the_model_said():
    """All 100 alerts are labelled, 80 truly; of the other 1,000, 100 are, and 12 of those stand for 120."""
    truth = [1] * 80 + [0] * 20 + [1] * 12 + [0] * 88 + [None] * 900
    result = evaluated({"y_true": truth, "y_pred": [1] * 100 + [0] * 1000})
    found = evidence(result, "selective_truth")
    assert (found["flagged_share"], found["unflagged_share"], found["recall"]) == pytest.approx((1, 0.1, 0.4))


def test_selective_truth_leads_the_verdict_and_withdraws_the_threshold(random):
    result = reportgen.evaluate(labelled(random, audit))
    found, told = evidence(result, "selective_truth"), summary(result)
    assert found["recall"] == pytest.approx(0.55, abs=0.1)
    assert found["high"] < result.models[0].metrics["recall"].low
    assert told.verdict.startswith("These numbers are not the real ones")
    assert f"it catches about {found['recall']:.0%} (95% range" in told.verdict
    page = documents(result, ["html"]).files["report.html"].decode()
    assert "of 5,000 that have a truth" in page and "Expect that on new data" not in page


@pytest.mark.parametrize("chance", [lambda s: s >= 0.5, lambda s: s >= 0.2, lambda s: (s >= 0.5) | (s < 0.1)])
def test_a_band_without_labels_allows_no_estimate(random, chance):
    result = reportgen.evaluate(labelled(random, chance))
    assert evidence(result, "selective_truth")["recall"] is None
    told = summary(result)
    assert "cannot be estimated" in told.verdict and "flags every row" not in str(told.findings)


def test_labels_of_other_days_are_not_left_out(random, tmp_path):
    (tmp_path / "labels").mkdir()
    for day in (1, 2, 3):
        rows = pl.DataFrame(scored(random, 100) | {"id": np.arange(100) + 100 * day})
        rows.drop("y_score").write_csv(tmp_path / f"labels/2026-01-0{day}.csv")
    rows.drop("y_true").write_csv(tmp_path / "scores.csv")
    result = evaluated(tmp_path / "scores.csv", truth_file=str(tmp_path / "labels"), id="id")
    assert (result.rows, result.rows_dropped) == (100, 0)


@pytest.mark.parametrize(
    ("name", "options"),
    [("patient_id", {}), ("PatientID", {}), ("ref", {"id": "ref"}), ("patient", {"slice": "patient"})],
)
def test_an_id_that_repeats_is_the_cluster(random, name, options):
    data = scored(random, 100) | {name: np.arange(100) // 20 + np.arange(100) % 4 * 5}
    result, asked = evaluated(data, **options), evaluated(data, cluster=name, **options)
    assert (result.repeats.column, result.repeats.rows_each, result.clusters) == (name, 5, 20)
    assert result.models[0].metrics == asked.models[0].metrics and result.undermined("advice") is None
    refused = evaluated(data, cluster="none", **options)
    assert (refused.repeats, refused.clusters) == (None, None)


def test_repeats_that_begin_beyond_the_first_rows(random, small_sample):
    data = scored(random, 5000) | {"user_id": np.arange(5000) % 2500}
    assert evaluated(data).repeats.rows_each == 2


def test_copies_that_were_added_at_the_end(random, small_sample):
    data = scored(random, 4000)
    rows = np.r_[:4000, np.flatnonzero(data["y_true"]).repeat(3)]
    result = evaluated({name: values[rows] for name, values in data.items()})
    assert (result.clusters, result.repeats.oversampled) == (4000, True)
    assert result.prevalence == pytest.approx(data["y_true"].mean(), rel=0.3)


def test_a_night_keeps_last_nights_reading_of_a_borderline_sign(random):
    def clustered(rows, last):
        data = scored(random, rows) | {"user_id": np.arange(rows) % 1000}
        return evaluate_data(data, Options(), last_cluster=last).inferred_cluster

    assert [clustered(rows, None) for rows in (1200, 1300)] == ["", "user_id"]
    assert [clustered(rows, "") for rows in (1200, 1300, 1500)] == ["", "", "user_id"]
    assert [clustered(rows, "user_id") for rows in (1050, 1200, 1300)] == ["", "user_id", "user_id"]


@pytest.mark.parametrize("sign", SIGNS)
def test_each_sign_is_acted_on_and_its_look_alike_is_not(sign):
    should, fires = SIGNS[sign]
    assert fires(np.random.default_rng(0)) == should


def test_a_leak_withholds_the_verdict_and_fails_a_gate_on_a_number(random):
    data = patients(random, 100) | {"split": random.choice(["train", "test"], 2000)}
    result = reportgen.evaluate(data, gate="roc_auc>=0.5")
    assert (evidence(result, "leaky_split")["share"], result.passed) == (1, False)
    assert summary(result).verdict.startswith("These numbers probably flatter the model")
    assert reportgen.evaluate(data, gate="roc_auc>=0.5", cluster="none").passed


def test_unsure_answers_stand_for_their_band(random):
    """Of 1,000 sure answers 100 are labelled, 90 rightly; all 1,000 unsure ones are, and half are right."""
    truth = np.r_[[0] * 90, [1] * 5, [2] * 5, [np.nan] * 900, [0] * 500, [1, 2] * 250]
    first = np.repeat([0.9, 0.4], 1000)
    result = reportgen.evaluate(
        {"y_true": truth, "p_0": first, "p_1": (1 - first) / 2, "p_2": (1 - first) / 2}
    )
    assert result.models[0].selection.accuracy.value == pytest.approx(0.7)
    assert "on all rows, it is right about 70%" in summary(result).verdict


def test_tagged_tokens_are_scored_by_token(random):
    tags = random.choice(["O", "B-PER", "I-PER"], 300)
    result = reportgen.evaluate({"y_true": tags, "y_pred": np.where(random.random(300) < 0.9, tags, "O")})
    assert "by token; by whole entity" in summary(result).verdict


def test_a_survival_model_is_not_told_that_it_is_reversed(random):
    data = scored(random) | {"duration": random.exponential(size=2000), "event": random.integers(0, 2, 2000)}
    result = reportgen.evaluate(data | {"y_score": 1 - data["y_score"]}, truth="y_true")
    assert evidence(result, "doubtful_input")["kind"] == "survival" and "worse_than_chance" not in codes(
        result
    )
    assert "not supported" in str(summary(result).findings)


def test_one_placeholder_among_unique_ids_is_no_repeat(random, small_sample):
    ids = np.where(random.random(5000) < 0.05, -1, np.arange(5000))
    assert evaluated(scored(random, 5000) | {"user_id": ids}).repeats is None


def test_ids_repeat_across_files_but_not_across_parts(random, tmp_path):
    days = [
        pl.DataFrame(scored(random, 100) | {"user_id": range(100), "s": [s] * 100}) for s in ("train", "test")
    ]
    for index, day in enumerate(days):
        day.write_csv(tmp_path / f"{index}.csv")
    assert evaluated(tmp_path).repeats.rows_each == 2
    assert evaluated(tmp_path, split="s").repeats is None


def test_a_table_of_counts_written_out_in_order_is_no_join(random):
    frame = pl.DataFrame(scored(random, 5000, decimals=1) | {"shop": random.integers(0, 40, 5000)})
    assert evaluated(frame.sort("shop", "y_true", "y_score")).repeats is None


@pytest.mark.parametrize(
    ("name", "values"),
    [("Set", ["Test", "Train"]), ("role", ["test", "unused", "training"]), ("is_train", [False, True])],
)
def test_training_rows_are_left_out(random, name, values):
    result = evaluated(scored(random, 120) | {name: np.resize(values, 120)})
    assert evidence(result, "training_rows")["column"] == name and result.undermined("advice") is None
    assert result.rows == 120 - 120 // len(values)


def test_training_rows_alone_pass_no_gate(random):
    result = reportgen.evaluate(scored(random, 300) | {"split": ["train"] * 300}, gate="roc_auc>=0.5")
    assert result.undermined("numbers").code == "training_rows" and not result.passed


def test_training_rows_beyond_the_sample_count_only_if_they_have_a_prediction(random, small_sample):
    data = scored(random, 1000) | {"split": np.repeat(["test", "train"], [600, 400])}
    assert "training_rows" in codes(evaluated(data))
    assert "training_rows" not in codes(evaluated(blanked(data, "y_score", data["split"] == "train")))
    assert "training_rows" not in codes(evaluated(data, where="split=test"))


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("loans", {"truth": "outcome", "positive": "bad", "score": ["p_logistic", "p_forest"]}),
        ("answers", {"grade": ["small", "base"]}),
    ],
)
def test_real_amounts_and_answers_that_recur_are_no_repeats(file, options):
    assert evaluated(Path(__file__).parents[3] / f"sample_data/{file}.csv", **options).repeats is None
