"""Ordered classes, and the shared mechanisms that serve them with no code of their own."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

import reportgen
from reportgen import InputError, evaluate
from tests.arrays import codes
from tests.projects import write_config

WORDS = np.array(["awful", "poor", "fair", "good", "great"])


def stars(seed=0, rows=3000, spread=0.75):
    """`near` is mostly a step off. `wild` is exact more often, and anywhere when it is not."""
    random = np.random.default_rng(seed)
    truth = random.integers(1, 6, rows)
    near = np.clip(np.round(truth + random.normal(0, spread, rows)), 1, 5).astype(int)
    wild = np.where(random.random(rows) < 0.68, truth, random.integers(1, 6, rows))
    return {"y_true": truth, "near": near, "wild": wild}


def test_the_metrics_agree_with_scikit_learn_also_with_weights():
    data, weight = stars(), np.random.default_rng(1).lognormal(size=3000)
    metrics = evaluate(data, prediction="near", task="ordinal", weight=weight).models[0].metrics
    steps = data["near"] - data["y_true"]
    right = {"mae": abs(steps), "within_one": abs(steps) <= 1, "too_high": steps > 0, "too_low": steps < 0}
    for name, values in right.items():
        assert metrics[name].value == pytest.approx(np.average(values, weights=weight))
    kappa = cohen_kappa_score(data["y_true"], data["near"], weights="quadratic", sample_weight=weight)
    assert metrics["weighted_kappa"].value == pytest.approx(kappa)


def test_a_step_that_no_row_has_still_counts_and_the_baselines_are_the_best_constants():
    metrics = evaluate(truth=[1, 1, 2, 5], prediction=[1, 2, 5, 5], task="ordinal").models[0].metrics
    assert (metrics["mae"].value, metrics["mae"].baseline) == (1, 1.25)
    assert (metrics["within_one"].value, metrics["within_one"].baseline) == (0.75, 0.75)


def test_words_are_shown_in_the_order_given_and_page_1_says_which_way_it_errs(tmp_path):
    data = stars()
    high = np.minimum(data["near"] + (np.arange(3000) % 3 == 0), 5)
    result = evaluate(
        truth=WORDS[data["y_true"] - 1], prediction=WORDS[high - 1], order=",".join(WORDS).title()
    )
    assert (result.task, result.classes, result.models[0].confusion.labels) == ("ordinal", *[list(WORDS)] * 2)
    assert "within one step" in result.verdict and "errs upwards" in result.verdict
    for language in ("en", "ja"):
        html = reportgen.render(result, tmp_path, format="html", language=language)[0].read_text()
        matrix = html[html.index("matrix", html.index('id="confusion"')) :]
        assert sorted(WORDS, key=matrix.index) == list(WORDS)


@pytest.mark.parametrize(
    ("truth", "prediction", "options", "words"),
    [
        ("ab", "ab", {"task": "ordinal"}, "--order"),
        ("abc", "abc", {"order": "a,b"}, "does not place"),
        ("ab", "ab", {"order": "a,b,A"}, "each once"),
        ([1, 2, 3], [1.2, 2, 2.7], {"task": "ordinal"}, "Round"),
    ],
)
def test_an_order_that_cannot_be_known_is_refused(truth, prediction, options, words):
    with pytest.raises(InputError, match=words):
        evaluate(truth=list(truth), prediction=list(prediction), **options)


@pytest.mark.parametrize(("models", "outcome"), [(["near", "wild"], "worse"), (["wild", "near"], "better")])
def test_the_model_that_is_wild_when_wrong_loses_and_without_the_order_it_does_not_win(models, outcome):
    assert evaluate(stars(), prediction=models, task="ordinal").decisions[0].outcome == outcome
    unordered = evaluate(stars(), prediction=models, gate="better")
    assert (unordered.decisions[0].outcome, unordered.passed) == ("trade_off", False)
    assert unordered.verdict.startswith("“wild” wins only if the order")


def test_classes_whose_mistakes_fall_anywhere_are_not_challenged():
    data = stars() | {"near": stars()["wild"], "wild": np.where(np.arange(3000) % 9, stars()["y_true"], 1)}
    assert "loses_on_order" not in {
        check.code for check in evaluate(data, prediction=["near", "wild"]).checks
    }


def test_a_slice_is_weak_for_its_steps_off_and_not_for_a_narrow_spread_of_classes():
    data = stars()
    site = np.where(np.arange(3000) % 4 == 0, "b", "a")
    weak = data | {"near": np.where(site == "b", stars(spread=1.6)["near"], data["near"]), "site": site}
    findings = evaluate(weak, prediction="near", task="ordinal", slice="site").findings
    assert [f.evidence["slice"] for f in findings if f.code == "weak_slice"] == ["b"]
    narrow = data | {"site": np.where((site == "b") & (data["y_true"] >= 4), "b", "a")}
    assert "weak_slice" not in codes(evaluate(narrow, prediction="near", task="ordinal", slice="site"))


def test_copies_that_are_named_as_clusters_do_not_narrow_the_range():
    once = stars(rows=300)
    copies = {name: np.repeat(values, 10) for name, values in (once | {"case": np.arange(300)}).items()}
    results = (
        evaluate(once, prediction="near", task="ordinal"),
        evaluate(copies, prediction="near", task="ordinal", cluster="case"),
    )
    plain, clustered = (
        m.high - m.low for m in (result.models[0].metrics["weighted_kappa"] for result in results)
    )
    assert 0.7 * plain < clustered < 1.4 * plain


def test_a_night_with_more_steps_off_fails_its_gates(tmp_path):
    evaluation = {
        "name": "m",
        "prediction": "near",
        "task": "ordinal",
        "gate": ["no degraded", "within_one>=0.9"],
    }
    config = write_config(tmp_path, evaluation, data="{date}.csv", format="json")
    passed = []
    for day, spread in enumerate((0.75, 0.75, 0.75, 1.5), 1):
        pl.DataFrame(stars(day, spread=spread)).write_csv(tmp_path / f"2020-01-0{day}.csv")
        passed.append(
            [gate.passed for gate in reportgen.run(config, as_of=f"2020-01-0{day}").results["m"].gates]
        )
    assert passed == [[True, True]] * 3 + [[False, False]]
