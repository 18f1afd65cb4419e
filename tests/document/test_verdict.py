"""What page 1 leaves a reader believing."""

import subprocess
import sys

import numpy as np
import pytest

from reportgen.document import summary
from tests.document.examples import (
    compared,
    counted,
    evaluate,
    multiclass,
    rare_event,
    regression,
    scored,
    with_history,
)


def test_a_model_that_always_says_no():
    told = summary(counted(0, 3, 0, 97))
    assert told.verdict.startswith("The model finds none of the 3 positive cases.")
    paradox, few = told.findings
    assert paradox.startswith("Critical: An accuracy of 97% hides")
    assert "always answering “negative” scores 97%" in paradox
    assert "only 3 positive cases" in few


def test_a_good_model_on_balanced_data_gets_no_warning():
    told = summary(counted(40, 1, 2, 71))
    assert "it catches 40 of 41 positive cases and raises 2 false alarms." in told.verdict
    assert told.findings == []


def test_good_useless_and_badly_thresholded_models_are_told_apart():
    good, useless = (summary(evaluate(scored(gap=gap))) for gap in (4, 0.01))
    assert good.verdict.startswith("The model tells cases apart very well: it catches 83% of positive ones")
    assert "no better than having no model" in useless.verdict
    retuned = summary(rare_event()).verdict
    assert retuned.startswith("Set the threshold to flag the highest-scoring 2.6% of payments.")
    assert "At the default threshold it catches" in retuned and "oday" not in retuned


def test_reversed_scores_are_one_finding():
    data = scored(prevalence=0.5)
    told = summary(evaluate(data | {"y_score": 1 - data["y_score"]}))
    assert "the wrong way round" in told.verdict
    (finding,) = told.findings
    assert "--positive" in finding


def test_scores_out_of_a_hundred_are_one_finding_and_get_a_threshold():
    data = scored(prevalence=0.5)
    result = evaluate(data | {"y_score": 1 + 99 * data["y_score"]})
    (finding,) = summary(result).findings
    assert "At the default threshold: The threshold of 0 flags every row." in finding
    assert result.advice.action == "retune" and 40 < result.advice.threshold < 60


def test_one_class_proves_nothing():
    told = summary(counted(0, 0, 0, 4))
    assert told.verdict.startswith("This data cannot show whether a model works")
    assert len(told.findings) == 1


def test_counts_of_one_are_grammatical():
    assert summary(counted(0, 1, 1, 50, unit="payments")).verdict.startswith(
        "The model misses the only positive case. It only raises 1 false alarm."
    )


@pytest.mark.parametrize(
    ("priority", "mistake", "advice"),
    [
        ("recall", "A miss is the worse", "chosen for fewer misses"),
        ("precision", "A false alarm is the", "chosen for fewer false alarms"),
    ],
)
def test_the_priority_changes_the_verdict_and_the_advice(priority, mistake, advice):
    told = summary(evaluate(scored(prevalence=0.4), priority=priority))
    assert mistake in told.verdict
    assert advice in told.verdict


def test_an_unreachable_goal_is_said_to_be_so():
    data = {"y_true": [0, 1] * 50, "y_score": [0.9, 0.8] + [0.1, 0.7] * 49}
    result = evaluate(data, min_precision=0.995)
    assert result.verdict.startswith("No threshold gives at least 99.5% precision.")
    assert (result.advice.action, result.advice.obstacle) == ("withheld", "goals")


def test_a_better_model_s_regression_is_in_the_verdict():
    verdict = "“challenger” ranks better than “champion” overall, but is worse for region “APAC”."
    assert summary(compared()).verdict.startswith(verdict)


def test_twins_show_no_clear_difference():
    data = scored()
    twin = np.clip(data["y_score"] + np.random.default_rng(0).normal(0, 1e-6, 4000), 0, 1)
    told = summary(evaluate(data | {"twin": twin}, score=["a=y_score", "b=twin"]))
    assert (
        told.verdict.startswith("Keep “a”") and "cannot tell whether “b” is better than “a”." in told.verdict
    )


@pytest.mark.parametrize(("offset", "way"), [(2, "high"), (-2, "low")])
def test_a_regression_says_which_way_it_leans(offset, way):
    assert f"Predictions run {way} by " in summary(regression(offset=offset)).verdict


def test_a_regression_worse_than_the_average_is_called_worse():
    assert summary(regression(offset=30)).verdict.startswith("The model does worse than always predicting")


def test_long_names_that_differ_only_in_the_middle_are_told_apart():
    data, names = (
        scored(),
        [f"boosting_with_calibration_depth{depth}_learning_rate_0.1" for depth in (6, 8)],
    )
    verdict = summary(
        evaluate(data | {"weak": scored(1)["y_score"]}, score=[f"{names[0]}=weak", f"{names[1]}=y_score"])
    ).verdict
    assert verdict.index("pth8") < verdict.index("against") < verdict.index("pth6")


def test_multiclass_is_set_against_always_answering_one_class():
    assert "of 600 rows right" in (verdict := summary(multiclass(["a", "b", "c"])).verdict)
    assert "always answering “a” would get 33%" in verdict


def test_failed_gates_come_first_with_digits_that_show_the_miss():
    told = summary(counted(7999, 2001, 100, 9900, gate=["recall>=0.8", "precision>=50%", "roc_auc>=0.5"]))
    assert told.findings[:2] == [
        "Critical: Requirement not met: Recall at least 80%. It is 79.99%.",
        "Critical: Requirement not met: ROC AUC at least 0.5. "
        "The input that this metric needs was not given.",
    ]


def test_a_decline_is_the_verdict():
    told = summary(with_history(evaluate(scored(gap=1), threshold=0.5)))
    assert "against a usual 0.9" in told.findings[0]


def test_summaries_markdown_and_the_index_need_neither_matplotlib_nor_weasyprint():
    script = (
        "import sys, reportgen; from reportgen import document\n"
        "from reportgen.nightly.history import Entry; from reportgen.nightly.run import Run\n"
        "from reportgen.runner.index import IndexEntry, chronicle_of, index_page\n"
        "result = reportgen.evaluate({'y_true': [0, 1], 'y_score': [0.1, 0.9]})\n"
        "document.summary(result); document.documents(result, ['md', 'json'])\n"
        "chronicle = chronicle_of([Entry('a', result.date, Run.of(result), None, None, None)], result.date)\n"
        "index_page([IndexEntry(chronicle, result)], result.date, 'ja')\n"
        "print({'matplotlib', 'weasyprint'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_gate_gives_each_failing_model_its_value():
    data = {"y_true": [1, 1, 1, 1, 0], "a": [1, 0, 0, 0, 0], "b": [1, 1, 0, 0, 0], "c": [1, 1, 1, 1, 0]}
    told = summary(evaluate(data, prediction=["a", "b", "c"], gate="recall>=0.8"))
    assert told.findings[0] == "Critical: Requirement not met: Recall at least 80%. a: 25%; b: 50%."


def test_false_alarms_are_set_against_rare_negatives():
    assert (
        "raises 85 false alarms. That is 98% of the 87 negative cases."
        in summary(counted(2913, 0, 85, 2)).verdict
    )


def test_scores_that_are_noise_are_not_sent_to_be_recalibrated():
    random = np.random.default_rng(0)
    result = evaluate({"y_true": random.integers(0, 2, 2000), "y_score": random.random(2000)})
    assert {"no_skill", "miscalibrated"} <= {finding.code for finding in result.findings}
    assert "Recalibrate" not in " ".join(summary(result).findings)
