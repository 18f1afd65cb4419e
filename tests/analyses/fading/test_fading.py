"""A model that does worse on the newest rows."""

import datetime

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from reportgen import evaluate
from reportgen.document import documents, summary
from tests.arrays import codes

DAY = np.arange(3000) // 10
DATES = {"date": np.datetime64("2025-01-01") + DAY}
IS_NEW = DAY >= 240


def scores(strength):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, 3000)
    return truth, expit(strength * (truth - 0.5) + random.normal(size=3000))


def test_a_model_that_died_leads_the_page_and_fails_its_gate():
    truth, score = scores(np.where(IS_NEW, 0, 3))
    result = evaluate(DATES | {"y_true": truth, "y_score": score}, gate="roc_auc>=0.8")
    fading = result.models[0].course.fading
    assert (fading.column, fading.since) == ("date", datetime.date(2025, 8, 29))
    assert fading.value == pytest.approx(roc_auc_score(truth[IS_NEW], score[IS_NEW]))
    assert fading.earlier == pytest.approx(roc_auc_score(truth[~IS_NEW], score[~IS_NEW]))
    assert result.models[0].metrics["roc_auc"].value > 0.8 and not result.passed
    assert summary(result).verdict.startswith(
        "The model has stopped working: it began to fail around 29 August"
    )
    assert "in periods of about as many rows" in documents(result, ["html"]).files["report.html"].decode()


def test_a_win_that_lies_in_the_past_is_a_trade_off():
    (truth, old), (_, new) = scores(1), scores(np.where(IS_NEW, 0, 3))
    (decision,) = evaluate(DATES | {"y_true": truth, "old": old, "new": new}, score=["old", "new"]).decisions
    assert (decision.by_its_range, decision.outcome) == ("better", "trade_off")


@pytest.mark.parametrize("task", ["multiclass", "ordinal", "regression", "forecast", "graded"])
def test_every_task_can_fade(task):
    random = np.random.default_rng(0)
    truth = random.integers(0, 5, 3000)
    said = np.where(random.random(3000) < np.where(IS_NEW, 0.4, 0.9), truth, random.integers(0, 5, 3000))
    data = DATES | {"y_true": truth, "y_pred": said, "shop": np.arange(3000) % 10, "right": said == truth}
    options = {
        "graded": {"grade": "right"},
        "forecast": {"task": "regression", "time": "date", "series": "shop"},
    }
    assert "fading" in codes(evaluate(data, **options.get(task, {"task": task})))


def test_dates_of_birth_and_of_the_outcome_are_not_the_rows_time():
    truth, score = scores(np.where(IS_NEW, 0, 3))
    dates = {"born": DATES["date"], "closed": np.where(truth, DATES["date"].astype(str), "")}
    assert evaluate(dates | {"y_true": truth, "y_score": score}).models[0].course is None


def test_a_long_file_is_thinned_all_along(monkeypatch):
    monkeypatch.setattr("reportgen.analyses.fading.read._MOST_ROWS", 1000)
    truth, score = scores(np.where(IS_NEW, 0, 3))
    assert "fading" in codes(evaluate(DATES | {"y_true": truth, "y_score": score}))
