import html
import inspect
import re
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import fields

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import reportgen
from reportgen.cli import execute
from reportgen.options import every_option
from reportgen.options.operating import NightlyOptions
from tests.projects import contents, stored, write_config, write_scores

DATA = {"y_true": [1, 1, 0, 0], "y_score": [0.9, 0.4, 0.6, 0.1]}


def test_evaluate_writes_only_when_given_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = reportgen.evaluate(DATA, gate="recall>=0.9")
    assert isinstance(result, reportgen.Result)
    assert (result.models[0].metrics["roc_auc"].value, result.gates[0].passed) == (0.75, False)
    assert contents(tmp_path) == {}
    reportgen.evaluate(DATA, gate="recall>=0.9", out=tmp_path / "out", format="json")
    assert stored(tmp_path / "out") == result.to_dict()


def test_render_takes_a_result_its_dict_or_its_file(tmp_path):
    result = reportgen.evaluate(DATA, out=tmp_path / "first", format="md,json")
    for number, source in enumerate([result, result.to_dict(), tmp_path / "first/report.json"]):
        out = tmp_path / str(number)
        assert reportgen.render(source, out, format=["md", "json"]) == [
            out / "report.md",
            out / "report.json",
        ]
        assert contents(out) == contents(tmp_path / "first")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: reportgen.evaluate(DATA, treshold=0.2), "'threshold'"),
        (lambda: reportgen.evaluate(DATA, deliver="${HOOK}"), "config"),
        (lambda: reportgen.render({"format": 1}, "out"), "At name"),
        (lambda: reportgen.render({"format": 2}, "out"), "Upgrade"),
        (lambda: reportgen.render(reportgen.evaluate(DATA)), "needs `out`"),
        (lambda: reportgen.render({}, "out", threshold=0.2), "no option 'threshold'"),
        (lambda: reportgen.run("absent.toml"), "no config"),
    ],
)
def test_bad_input_raises_input_error(call, said):
    with pytest.raises(reportgen.InputError, match=said):
        call()


def test_run_is_safe_in_a_script_with_no_main_guard_that_has_used_polars(tmp_path):
    write_scores(tmp_path / "in.csv")
    write_config(tmp_path, {"name": "a"}, {"name": "b"}, {"name": "c"}, data="in.csv")
    (tmp_path / "script.py").write_text(
        "import reportgen\n"
        "print(reportgen.evaluate('in.csv').rows)\n"
        "batch = reportgen.run('reportgen.toml', jobs=2)\n"
        "print(list(batch.results), int(batch.status))\n"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert (done.stdout, done.stderr) == ("2000\n['a', 'b', 'c'] 0\n", "")


def test_every_option_is_a_documented_keyword():
    keywords = set(inspect.signature(reportgen.evaluate).parameters) - {"data", "classes", "unknown"}
    assert keywords == set(every_option()) - {f.name for f in fields(NightlyOptions)}
    for function in (reportgen.evaluate, reportgen.render, reportgen.run):
        names = set(inspect.signature(function).parameters) - {"unknown"}
        assert names == set(re.findall(r"(?m)^        (\w+): ", function.__doc__))


def test_an_unknown_option_names_the_nearest_alone():
    with pytest.raises(reportgen.InputError) as caught:
        reportgen.evaluate(DATA, treshold=0.2)
    assert re.fullmatch(r"Unknown option 'treshold'. Did you mean '\w+'\?", str(caught.value))


def test_an_error_carries_its_options():
    with pytest.raises(reportgen.InputError) as caught:
        reportgen.evaluate(DATA, cost_fp=1)
    assert caught.value.options == ("cost_fp", "cost_fn")


@pytest.mark.parametrize("array", [list, np.array, pd.Series, pl.Series])
def test_arrays_need_no_frame(array):
    result = reportgen.evaluate(truth=array(DATA["y_true"]), score=array(DATA["y_score"]))
    assert result.models == reportgen.evaluate(DATA).models


def test_arrays_go_by_name_and_beside_a_frame():
    scores = {"old": "y_score", "new": np.array([0.9, 0.8, 0.2, 0.1])}
    result = reportgen.evaluate(pd.DataFrame(DATA), score=scores, slice=pd.Series(list("aabb"), name="shop"))
    assert [(m.name, m.metrics["roc_auc"].value) for m in result.models] == [("old", 0.75), ("new", 1)]
    assert result.slice_columns[0].column == "shop"


@pytest.mark.parametrize(("classes", "task"), [(["ham", "spam"], "binary"), ([3, 5, 7], "multiclass")])
def test_a_classifiers_probabilities_go_with_its_classes(classes, task):
    random = np.random.default_rng(0)
    codes = random.integers(0, len(classes), 300)
    inputs, truth = random.normal(size=(300, 2)) + codes[:, None], np.array(classes)[codes]
    model = LogisticRegression().fit(inputs, truth)
    result = reportgen.evaluate(
        truth=truth, probabilities=model.predict_proba(inputs), classes=model.classes_
    )
    assert result.task == task
    assert result.flat_metrics()["accuracy"] == pytest.approx(model.score(inputs, truth))
    assert result.flat_metrics()["log_loss"] == pytest.approx(log_loss(truth, model.predict_proba(inputs)))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({}, "Give the data"),
        ({"truth": [0, 1], "score": [0.1]}, "differ in length"),
        ({"truth": [0, 1], "probabilities": np.eye(2), "classes": "abc"}, "2 columns"),
        ({"truth": [0, 1], "probabilities": [0.1, 0.9]}, "One column is a score"),
        ({"truth": [0, 1], "score": [0.1, 0.9], "classes": [0, 1]}, "none was given"),
        ({"data": "in.csv", "score": np.ones(2)}, "Name columns"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(arguments, said):
    with pytest.raises(reportgen.InputError, match=said):
        reportgen.evaluate(**arguments)


def test_a_result_is_brief_in_a_terminal_and_page_1_in_a_notebook():
    result = reportgen.evaluate(DATA, gate="recall>=0.9", name="<b>")
    assert result.verdict in repr(result) and len(repr(result)) < 400 and not result.passed
    page = html.unescape(result._repr_html_())
    assert page.startswith("<iframe") and 'class="verdict"' in page and "<section" not in page
    assert "<b>" not in result._repr_html_()


def test_metrics_come_as_a_frame_and_flat_without_the_undefined():
    result = reportgen.evaluate(truth=[1, 0, 0], prediction={"never": [0, 0, 0], "right": [1, 0, 0]})
    recalls = result.to_frame().filter(metric="recall")
    assert recalls.select("model", "value").rows() == [("never", 0), ("right", 1)]
    flat = result.flat_metrics()
    assert flat["right/precision"] == 1 and "right/precision_low" in flat and "never/precision" not in flat


def test_it_works_where_there_is_no_fcntl(tmp_path):
    script = (
        f"import sys; sys.modules['fcntl'] = None; import reportgen; print(reportgen.evaluate({DATA}).rows)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "4\n"


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_mask_holds_and_changes_no_number(kind):
    scores = np.ma.array([0.7, 0.4, 0.6, 0.1], kind, mask=[0, 1, 0, 0])
    for given in (
        {"score": scores},
        {"probabilities": np.ma.column_stack([1 - scores, scores]).astype(kind)},
    ):
        result = reportgen.evaluate(truth=DATA["y_true"], threshold=0.7, **given)
        assert (result.rows, result.models[0].metrics["recall"].value) == (3, 1)
    both = np.ma.array(np.c_[1 - scores.data, scores.data], mask=np.c_[scores.mask, scores.mask])
    assert reportgen.evaluate({"y_true": DATA["y_true"], "p": both}, probabilities="p").rows == 3


@pytest.mark.parametrize(
    ("indexes", "refused"),
    [
        (([5, 6, 7, 8], [0, 1, 2, 3], [8, 7, 6, 5]), True),
        (([5, 6, 7, 8], [6, 7, 8, 9], [5, 6, 7, 8]), True),
        (([3, 1, 2, 0], [3, 1, 2, 0], [0, 1, 2, 3]), True),
        (([9, 1, 7, 0], [0, 1, 2, 3], [9, 1, 7, 0]), False),
    ],
)
def test_series_are_not_paired_against_their_indexes(indexes, refused):
    columns = zip(("truth", "score", "slice"), (*DATA.values(), [*"aabb"]), indexes, strict=True)
    given = {name: pd.Series(values, index) for name, values, index in columns}
    with pytest.raises(reportgen.InputError, match="index") if refused else nullcontext():
        assert reportgen.evaluate(**given).rows == 4


def test_a_named_index_stays_a_column_beside_an_array():
    frame = pd.DataFrame(DATA).set_index("y_true")
    assert reportgen.evaluate(frame, score=np.array(DATA["y_score"])).rows == 4


def test_a_model_s_name_may_hold_an_equals_sign(tmp_path):
    names, scores = ["C=0.1", "C=1,k=2"], np.array(DATA["y_score"])
    pl.DataFrame(DATA | {"a=b": scores, "low": scores - 1}).write_csv(tmp_path / "in.csv")
    common = {"threshold": ["C=0.1=0.3"], "gate": ["C=0.1.recall>=1", "no C=1,k=2.worse_than_chance"]}
    typed = {"score": ["C=0.1=Y Score", "C=1,k=2=a=b"], **common}
    flags = [f"--{option}={text}" for option, texts in typed.items() for text in texts]
    assert (
        execute(["evaluate", str(tmp_path / "in.csv"), *flags, "--format=json", f"--out={tmp_path}/o"]) == 0
    )
    for result in (
        reportgen.evaluate(truth=DATA["y_true"], score=dict.fromkeys(names, scores), **common).to_dict(),
        reportgen.run(write_config(tmp_path, {"data": "in.csv", **typed}), jobs=1).results["in"].to_dict(),
        stored(tmp_path / "o"),
    ):
        assert [(m["name"], m["threshold"]) for m in result["models"]] == [(names[0], 0.3), (names[1], 0.5)]
        assert [gate["passed"] for gate in result["gates"]] == [True, True]
    matrices = dict.fromkeys(names, np.c_[1 - scores, scores])
    assert [m.name for m in reportgen.evaluate(truth=DATA["y_true"], probabilities=matrices).models] == names
    ranged = {
        "truth": "y_score",
        "prediction": {"C=0.1": "a=b", "b": "low"},
        "interval": {"C=0.1": "low,y_true"},
    }
    assert "coverage" in str(reportgen.evaluate(tmp_path / "in.csv", **ranged).models[0].metrics)


def test_arrays_without_names_are_told_how_to_call():
    with pytest.raises(reportgen.InputError, match=r"evaluate\(truth=y, prediction="):
        reportgen.evaluate([0, 1], [0, 1])
