import subprocess
import sys

import pytest

import reportgen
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
