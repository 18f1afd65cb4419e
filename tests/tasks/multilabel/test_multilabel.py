"""Sets of labels: how they are read, their numbers, and the shared mechanisms on them."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk

import reportgen
from reportgen import InputError, evaluate
from reportgen.loading import limits
from tests.arrays import codes
from tests.projects import write_config
from tests.simulations.multilabel import draw, evaluated

NAMES = np.array(["art", "big data", "café", "dog's", "eel", "fox"])
WIDE = {"truth": "{class}_true", "probabilities": "{class}_p"}


def tags(rows=400, *noises, seed=0, together=1):
    return draw(np.random.default_rng(seed), rows, 6, *(noises or [1]), together=together)


def wide(marks, suffix):
    return {f"{name}_{suffix}": marks[:, at] for at, name in enumerate(NAMES)}


def listed(marks, write="|".join):
    return [write(NAMES[row == 1].tolist()) for row in marks]


def values(result):
    return {name: metric.value for name, metric in result.models[0].metrics.items()}


def by_scikit_learn(truth, given, weight=None):
    return {
        "macro_f1": sk.f1_score(truth, given, average="macro", sample_weight=weight),
        "micro_f1": sk.f1_score(truth, given, average="micro", sample_weight=weight),
        "micro_recall": sk.recall_score(truth, given, average="micro", sample_weight=weight),
        "micro_precision": sk.precision_score(truth, given, average="micro", sample_weight=weight),
        "exact_match": sk.accuracy_score(truth, given, sample_weight=weight),
        "hamming_loss": sk.hamming_loss(truth, given, sample_weight=weight),
    }


def test_the_metrics_agree_with_scikit_learn_with_weights_ties_and_a_threshold():
    truth, score = tags()
    score, weight = score.round(2), np.random.default_rng(1).lognormal(size=400)
    result = evaluate(wide(truth, "true") | wide(score, "p"), weight=weight, threshold=0.3, **WIDE)
    precision = sk.average_precision_score(truth, score, sample_weight=weight)
    right = by_scikit_learn(truth, score >= 0.3, weight) | {"macro_average_precision": precision}
    assert (result.task, values(result)) == ("multilabel", pytest.approx(right))
    recalls = sk.recall_score(truth, score >= 0.3, average=None, sample_weight=weight)
    found = {own.label: own.metrics["recall"].value for own in result.models[0].per_class}
    assert found == pytest.approx(dict(zip(NAMES, recalls, strict=True)))


@pytest.mark.parametrize(
    "write",
    [
        listed,
        lambda marks: listed(marks, " | ".join),
        lambda marks: listed(marks, list),
        lambda marks: listed(marks, str),
        lambda marks: listed(marks, json.dumps),
        lambda marks: listed(marks, lambda names: str(np.array(names))),
        lambda marks: listed(marks, lambda names: f"[{', '.join(names)}]"),
        lambda marks: marks.tolist(),
        lambda marks: [str(row) for row in marks.astype(float)],
        lambda marks: [str(np.flatnonzero(row).tolist()) for row in marks],
    ],
)
def test_every_spelling_of_a_set_gives_the_same_numbers(write, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_ROWS", 70)
    truth, score = tags(200)
    given = (score >= 0.5).astype(int)
    result = evaluate(pl.DataFrame({"id": range(200), "y_true": write(truth), "y_pred": write(given)}))
    assert values(result) == pytest.approx(by_scikit_learn(truth, given))
    assert len(result.models[0].per_class) == 6


def test_a_truth_file_counts_and_margins(tmp_path):
    truth, score = tags(100)
    count, odds = np.arange(100) % 3 + 1, np.log(score / (1 - score))
    pl.DataFrame({"id": range(100), **wide(truth, "true")})[5:].write_csv(tmp_path / "truth.csv")
    pl.DataFrame({"id": range(100), "n": count, **wide(odds, "p")}).write_csv(tmp_path / "said.csv")
    options = {"truth_file": tmp_path / "truth.csv", "id": "id", "count": "n", "score_kind": "margin"}
    result = evaluate(tmp_path / "said.csv", **options, **WIDE)
    repeated = evaluated(*(np.repeat(own[5:], count[5:], axis=0) for own in (truth, score)))
    assert values(result) == pytest.approx(values(repeated))
    assert result.source.dropped == {"no_truth_for_id": count[:5].sum()}


def test_a_marker_is_missing_and_an_empty_cell_is_no_label():
    result = evaluate({"y_true": ["a|b", "?", "", "b"], "y_pred": ["a", "a", "b", "?"]}, missing="?")
    assert result.source.dropped == {"missing_truth": 1, "missing_prediction": 1}
    assert (values(result)["micro_recall"], values(result)["micro_precision"]) == (0.5, 0.5)


@pytest.mark.parametrize("classes", [["[0,1]", "[1,5]", "[5,9]"], ["cat|big", "cat|small", "dog|big"]])
def test_classes_that_look_like_sets_stay_classes(classes):
    assert evaluate({"y_true": classes * 9, "y_pred": classes[::-1] * 9}).task == "multiclass"


def test_what_cannot_be_judged_is_refused():
    late = ["a", "b", "c"] * 400 + ["a|b"]
    with pytest.raises(InputError, match="--task multilabel"):
        evaluate({"y_true": late, "y_pred": late})
    with pytest.raises(InputError, match="each label needs its own"):
        evaluate({"y_true": ["a|b", "a"], "s": [0.1, 0.2]}, score="s")
    with pytest.raises(InputError, match="not the true labels"):
        evaluate({"y_true": ["a|b", "a"], "y_pred": ["0|1", "0"]})


def test_a_tagger_that_never_tags_is_not_praised():
    random = np.random.default_rng(0)
    result = evaluated((random.random((1000, 6)) < 0.03).astype(int), random.uniform(0, 0.1, (1000, 6)))
    assert {"accuracy_paradox", "no_skill", "labels_never_found"} <= codes(result)
    assert result.verdict.startswith("The model finds none of the true labels.")
    assert not codes(evaluated(*tags(1000))) & {"accuracy_paradox", "no_skill", "labels_never_found"}


def test_swapped_and_unknown_labels_are_named():
    said = ["cat|pet", "dog|pet", "DOG", "emu"]
    result = evaluate({"y_true": ["cat|pet", "cat|pet", "dog", "dog"] * 9, "y_pred": said * 9})
    tagging = result.models[0].tagging
    assert [(own.missed, own.given, own.amount) for own in tagging.swaps] == [
        ("cat", "dog", 9),
        ("dog", "emu", 9),
    ]
    assert tagging.unknown == {"emu": 9}
    assert "unknown_labels" in codes(result)


def test_a_thousand_rare_labels_show_no_skill_in_noise():
    random = np.random.default_rng(0)
    result = evaluated((random.random((300, 1000)) < 0.02).astype(int), random.random((300, 1000)) ** 30)
    assert len(result.models[0].per_class) > 990
    assert {"no_skill", "rare_labels"} <= codes(result)


def test_copies_in_clusters_add_no_evidence():
    truth, score = tags(200)
    once = evaluated(truth, score).models[0].metrics
    copied = evaluated(np.repeat(truth, 4, axis=0), np.repeat(score, 4, axis=0), together=4).models[0].metrics
    for name, metric in once.items():
        assert 0.75 < (copied[name].high - copied[name].low) / (metric.high - metric.low) < 1.4, name


@pytest.mark.parametrize("language", ["en", "ja"])
def test_a_comparison_with_a_weak_group_a_split_and_gates_is_told(language, tmp_path):
    truth, old, new = tags(900, 2.5, 0.5)
    region = np.arange(900) % 3
    for score in (old, new):
        score[region == 2] = score[region == 2][::-1]
    data = {
        "y_true": listed(truth),
        "region": region,
        "x": region + 0.5,
        **wide(old, "old"),
        **wide(new, "new"),
    }
    result = evaluate(
        data | {"part": np.where(np.arange(900) < 150, "train", "test")},
        probabilities=["old={class}_old", "new={class}_new"],
        protected="region",
        features="x",
        split="part",
        gate=["better", "micro_f1>=0.99"],
        language=language,
    )
    assert (result.advice.action, result.decisions[0].criterion) == ("switch", "macro_average_precision")
    assert [gate.passed for gate in result.gates] == [True, False]
    assert "weak_slice" in codes(result)
    reportgen.render(result, tmp_path / "out", format=["html", "md"])
    assert "big data" in (tmp_path / "out/report.html").read_text()


def test_nights_show_a_decline(tmp_path):
    table = {"name": "tags", "data": "night.csv", "format": ["json", "md"], "mistakes": 3}
    config, results = write_config(tmp_path, table), []
    for day in range(1, 5):
        truth, score = tags(500, 1 if day < 4 else 5, seed=day)
        rows = {"id": range(500), "y_true": listed(truth), "y_pred": listed(score >= 0.5)}
        pl.DataFrame(rows).write_csv(tmp_path / "night.csv")
        results.append(reportgen.run(config, as_of=f"2026-03-0{day}").results["tags"])
    assert ["degraded" in codes(result) for result in results[-2:]] == [False, True]
