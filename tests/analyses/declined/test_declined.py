"""Classifiers that leave some cases to a person."""

import numpy as np
import pytest

import reportgen
from reportgen import InputError, evaluate
from tests.simulations.declined import advised, draw, uninformed


def declining():
    """It never answers class 3 and half of class 2, and is wrong on a tenth of the rest."""
    truth = np.arange(800) % 4
    said = np.where(np.arange(800) % 40 < 4, (truth + 1) % 3, truth).astype(float)
    said[(truth == 3) | (np.arange(800) % 8 == 6)] = np.nan
    return {"y_true": truth, "y_pred": said}


def test_the_headline_opens_with_the_share_answered():
    result = evaluate(declining())
    answers = result.models[0].answers
    assert answers.share.value == pytest.approx(0.625)
    assert {own.label: own.share.value for own in answers.per_class} == {"3": 0, "2": 0.5, "0": 1, "1": 1}
    assert result.verdict.startswith("The model answers 62")


def test_the_share_answered_is_weighted():
    data = declining()
    weight = np.where(data["y_true"] == 3, 5.0, 1.0)
    assert evaluate(data, weight=weight).models[0].answers.share.value == pytest.approx(500 / 1600)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_the_advised_threshold_meets_the_goal_and_is_shown(language, tmp_path):
    truth, score = draw(np.random.default_rng(0), 2000, 2)
    data = {"y_true": truth} | {f"p_{at}": score[:, at] for at in range(4)}
    result = evaluate(data, min_accuracy=0.95, language=language)
    answered = score.max(axis=1) >= result.advice.threshold
    accuracy, there = (score.argmax(axis=1) == truth)[answered].mean(), result.as_advised.models[0].metrics
    assert result.advice.action == "retune"
    assert 0.95 < accuracy < 0.97
    assert (there["answered"].value, there["answered_accuracy"].value) == pytest.approx(
        (answered.mean(), accuracy)
    )
    reportgen.render(result, tmp_path / "out", format="html")
    assert str(result.advice.threshold) in (tmp_path / "out/report.html").read_text()


def test_models_are_compared_on_the_share_that_they_can_answer():
    (decision,) = advised(*draw(np.random.default_rng(0), 2000, 1.7, 2.2)).decisions
    assert (decision.criterion, decision.outcome) == ("answered", "better")


def test_a_goal_out_of_reach_gets_no_threshold():
    assert advised(*uninformed(np.random.default_rng(0), 2000, 0.8)).advice.action == "withheld"


def test_a_goal_needs_probabilities():
    with pytest.raises(InputError, match="probability for each class"):
        evaluate(declining(), min_accuracy=0.9)
