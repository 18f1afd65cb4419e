"""What a report on graded answers says, and what it shares with every task."""

import datetime
import re

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import mean_pinball_loss

import reportgen
from docs.generate import FOLDER
from reportgen.document.text.catalog import messages
from reportgen.document.text.subject import subject_of
from reportgen.tasks.graded.show.ranks import ranks
from tests.document.test_catalog import placeholders
from tests.projects import write_config
from tests.simulations.graded import HALF, LATENCY, STARS, draw


def models(shape, questions, gains, tries=1, seed=0):
    return dict(
        zip("abcdefgh", draw(np.random.default_rng(seed), shape, questions, gains, tries), strict=False)
    )


def codes(result):
    return {finding.code for finding in result.findings}


def test_one_model_is_neither_praised_nor_set_against_guessing():
    result = reportgen.evaluate(grade=[1] * 150)
    assert result.verdict.startswith(
        "The model gets 100% of the questions right. That is 150 of 150 questions."
    )
    assert not result.findings
    assert "flagged on 25% of" in reportgen.evaluate(grade=[0, 0, 0, 1] * 10, better="lower").verdict


def test_what_would_settle_it_is_more_questions_and_not_more_tries():
    data = models(HALF, 100, [0, 0], tries=5) | {"question": np.arange(500) // 5}
    result = reportgen.evaluate(data, grade=["a", "b"], cluster="question")
    more = re.search(r"about ([\d,]+) questions on top of these, with as many answers each", result.verdict)
    assert int(more[1].replace(",", "")) == pytest.approx(
        result.decisions[0].rows_to_settle / 5 - 100, rel=0.05
    )
    assert "Of 500 answers" in result.verdict


def test_a_better_mean_from_fewer_wins_is_said():
    data = {"a": np.resize([1.0, 1, 1, 9], 200), "b": np.full(200, 1.2)}
    assert (
        "“b” wins less often, but by more" in reportgen.evaluate(data, grade=[*data], better="lower").verdict
    )


def test_the_ranking_shows_which_differences_are_real():
    data = models(STARS, 400, [0, 0.6, 0.6, -0.6])
    result = reportgen.evaluate(data, grade=[*data])
    ahead = {each.name: set(each.ahead_of) for each in ranks(subject_of(result))}
    assert ahead == {"b": {"a", "d"}, "c": {"a", "d"}, "a": {"d"}, "d": set()}
    assert "not clearly ahead of" in result.verdict
    assert "“d” is clearly the best" in reportgen.evaluate(data, grade=[*data], better="lower").verdict


def test_a_difference_too_small_to_matter_gives_no_place():
    marks = np.random.default_rng(0).normal(100, 5, 100)
    result = reportgen.evaluate({"a": marks, "b": marks + 0.01, "c": marks + 0.02}, grade=[*"abc"])
    assert {decision.outcome for decision in result.decisions} == {"equivalent"}
    assert not any(each.ahead_of for each in ranks(subject_of(result)))


@pytest.mark.parametrize("unit", [1e-4, 1, 1e4])
def test_slices_are_judged_alike_in_any_unit(unit):
    topic = np.arange(900) % 3
    data = {name: unit * own for name, own in models(STARS, 900, [0, np.where(topic, 1, -0.5)]).items()}
    result = reportgen.evaluate(data | {"topic": topic}, grade=["a", "b"], slice="topic")
    found = {(finding.code, finding.model, finding.evidence["slice"]) for finding in result.findings}
    assert found == {("weak_slice", "b", "0"), ("slice_regression", "b", "0")}
    assert result.decisions[0].outcome == "trade_off"
    assert result.models[1].slices[0].others == pytest.approx(data["b"][topic > 0].mean())


def test_gates():
    gates = ["b.mean_grade>=55%", "a.mean_grade.low>=0.55", "better", "no worse_than_reference"]
    result = reportgen.evaluate(models(HALF, 500, [0, 0.6]), grade=["a", "b"], gate=gates)
    assert [gate.passed for gate in result.gates] == [True, False, True, True]


@pytest.mark.parametrize(("shape", "better", "fall"), [(HALF, "higher", -1), (LATENCY, "lower", 1)])
def test_a_bad_night_is_found_and_an_equal_mean_is_not_stale(tmp_path, shape, better, fall):
    config = write_config(tmp_path, {"name": "bot", "data": "{date}.csv", "grade": "a", "better": better})
    found = []
    for night in range(4):
        date, marks = datetime.date(2020, 1, 1 + night), models(shape, 600, [fall * (night == 3)])["a"]
        pl.DataFrame({"a": np.roll(marks, night)}).write_csv(tmp_path / f"{date}.csv")
        (outcome,) = reportgen.run(config, as_of=date).outcomes
        found.append(codes(outcome.result) - {"score_shift"})
    assert found == [set(), set(), set(), {"degraded"}]
    assert "has become clearly worse" in outcome.result.verdict


@pytest.mark.parametrize(
    ("data", "language"),
    [
        (models(LATENCY, 50, [0]), "en"),
        (models(HALF, 50, [0, 0]), "ja"),
        (models(STARS, 50, [0] * 8), "en"),
        ({"a": [3], "b": [4], "c": [4]}, "ja"),
        ({"a": [0.5] * 40, "b": [0.5] * 40}, "en"),
    ],
)
def test_a_stored_result_renders_without_words_for_other_tasks(tmp_path, data, language):
    result = reportgen.evaluate(data, grade=[*data], language=language)
    page, summary = (reportgen.render(result.to_dict(), tmp_path, format=f)[0] for f in ("html", "md"))
    assert messages(language)["section.marks"] in page.read_text("utf-8")
    assert not re.search(
        "(?i)without a model|prediction|guessing|モデルなし|予測", summary.read_text("utf-8")
    )


def test_reworded_messages_stand_for_real_ones():
    every, own = placeholders("en"), re.compile(r"task\.graded\.(always|clustered|right|flagged)\.")
    for key in filter(own.match, every):
        assert every[key] <= every[own.sub("", key)] | {"more", "unit", "ones", "rows", "n"}, key


def test_the_manuals_own_metric():
    random = np.random.default_rng(0)
    days = random.gamma(4, 1, 300)
    guesses = {"old": days + random.normal(-0.5, 1, 300), "new": days + random.normal(0.5, 1, 300)}
    orders = pl.DataFrame({"days": days, "region": np.arange(300) % 2, **guesses})
    example = re.search("```python\n(.*?)```", (FOLDER / "graded.md").read_text("utf-8"), re.DOTALL)[1]
    exec(example, names := {"np": np, "reportgen": reportgen, "orders": orders})
    assert names["result"].decisions[0].outcome == "better"
    expected = 4 * mean_pinball_loss(days, guesses["new"], alpha=0.75)
    assert names["result"].models[1].metrics["mean_grade"].value == pytest.approx(expected)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_named_marks_are_no_marks_on_questions(language, tmp_path):
    old = np.random.default_rng(0).normal(27_600, 4_000, 200)
    marks = {"old": old, "new": old + np.resize([900, 1_500], 200)}
    options = {"grade_name": "{profit}", "currency": "usd", "slice": np.arange(200) % 2, "language": language}
    result = reportgen.evaluate(grade=marks, out=tmp_path, format="md", **options)
    text = (tmp_path / "report.md").read_text("utf-8")
    assert "$27,700" in result.verdict and "profit" in result.verdict
    assert not re.search(r"(?i)\b(marks?|questions?|answers?)\b|評点|質問|回答", text)


def test_small_amounts_keep_their_digits():
    result = reportgen.evaluate(grade=np.resize([0.0031, 0.0035], 100), currency="USD", better="lower")
    assert "$0.0033" in result.verdict
