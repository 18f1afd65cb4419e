"""Inspect's and promptfoo's logs need no options."""

import pytest

import reportgen
from reportgen import InputError
from reportgen.loading import limits
from tests.tasks.graded.logs import ERROR, inspect_log, promptfoo_log

OLD, NEW = list("CIIPCIINII"), [*"CCICCICCC", ERROR]
FAILS, PASSES = [1, 0, 0, 0] * 3, [1, 1, 1, ERROR] * 3


def means(result):
    return [(model.name, round(model.metrics["mean_grade"].value, 9)) for model in result.models]


@pytest.mark.parametrize("suffix", [".eval", ".json"])
def test_inspect_s_models_pair_its_epochs_cluster_and_an_error_is_a_failure(tmp_path, suffix):
    for name, marks in (("old", OLD), ("new", NEW)):
        inspect_log(tmp_path / f"{name}{suffix}", marks * 2, model=f"org/{name}", epochs=2)
    result = reportgen.evaluate([tmp_path / f"old{suffix}", tmp_path / f"new{suffix}"], slice="topic")
    assert means(result) == [("org/old", 0.25), ("org/new", 0.7)]
    assert (result.source.layout, result.rows, result.clusters) == ("Inspect", 20, 10)
    assert (result.grades.matchups[0].wins, result.slice_columns[0].column) == (10, "topic")
    failed = [(own.model, own.evidence) for own in result.findings if own.code == "failed_answers"]
    assert failed == [("org/new", {"rows": 2, "share": 0.1})]


@pytest.mark.parametrize(
    ("marks", "options", "mean"),
    [
        ([9, 3, ERROR], {}, 5),
        ([9, 3, ERROR], {"better": "lower"}, 7),
        ([0.5, 1, ERROR], {}, 0.5),
        (["P"], {}, 0.5),
        ([{"a": "C", "b": 0.5}, ERROR], {"grade": "scores.match.value.b"}, 0.25),
        ([1, float("nan")], {}, 1),
    ],
)
def test_an_error_gets_the_worst_mark_and_an_unmarked_answer_none(tmp_path, marks, options, mean):
    assert means(reportgen.evaluate(inspect_log(tmp_path / "a.eval", marks), **options)) == [("model", mean)]


def test_a_set_s_folder_has_its_last_attempts_and_a_lasting_reference(tmp_path):
    inspect_log(tmp_path / "1.eval", [ERROR], model="b", status="error", task_id="retried", run_id="first")
    inspect_log(tmp_path / "2.eval", NEW, model="b", task_id="retried", run_id="second")
    inspect_log(tmp_path / "3.eval", OLD, model="a", run_id="second")
    (tmp_path / "logs.json").write_text("{}")
    assert means(reportgen.evaluate(tmp_path)) == [("a", 0.25), ("b", 0.7)]
    assert means(reportgen.evaluate(tmp_path, where=["model=b", "model=a"]))[0][0] == "b"


def test_a_run_that_stopped_early_is_doubted(tmp_path):
    def read(planned):
        log = inspect_log(tmp_path / "a.eval", NEW, status="error", dataset={"sample_ids": [*range(planned)]})
        result = reportgen.evaluate(log)
        return means(result)[0][1], [doubt.kind for doubt in result.source.doubts]

    assert (read(40), read(10)) == ((0.7, ["unfinished"]), (0.7, []))


def test_tasks_pool_unless_they_ask_the_same_or_mark_otherwise(tmp_path):
    texts = [f"q{number}" for number in range(10)]
    plain = inspect_log(tmp_path / "a.eval", OLD, task="plain", text=texts)
    other = inspect_log(tmp_path / "b.eval", NEW, task="other", scorer="includes")
    assert means(reportgen.evaluate([plain, other])) == [("model", 0.475)]
    shuffled = inspect_log(tmp_path / "c.eval", OLD[::-1], task="careful", text=texts[::-1])
    result = reportgen.evaluate([plain, shuffled])
    assert (means(result), result.grades.matchups[0].ties) == ([("plain", 0.25), ("careful", 0.25)], 10)
    judged = inspect_log(tmp_path / "d.eval", [7, 9], task="essay")
    with pytest.raises(InputError, match="different scales"):
        reportgen.evaluate([plain, judged])
    assert means(reportgen.evaluate([plain, judged], where="task=essay")) == [("model", 8)]


def test_runs_of_one_model_are_named_by_what_differs(tmp_path):
    logs = [inspect_log(tmp_path / f"{n}.eval", OLD, task_args={"shots": n, "seed": 1}) for n in (0, 5)]
    assert [name for name, _ in means(reportgen.evaluate(logs))] == ["shots=0", "shots=5"]


def test_a_broken_or_huge_archive_is_refused(tmp_path, monkeypatch):
    log = inspect_log(tmp_path / "a.eval", OLD)
    whole = log.read_bytes()
    for content, says in ((whole[:500], "cut off"), (whole[:70] + bytes(30) + whole[100:], "cannot be read")):
        log.write_bytes(content)
        with pytest.raises(InputError, match=says):
            reportgen.evaluate(log)
    log.write_bytes(whole)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="the limit"):
        reportgen.evaluate(log)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.csv", "early.csv"])
def test_promptfoo_s_prompts_pair_and_its_repeats_cluster(tmp_path, name):
    long = 'Think; then | answer, "briefly".\n' * 150
    columns = {("x", "Answer"): FAILS, ("x", long): PASSES, ("y", "Answer"): PASSES}
    result = reportgen.evaluate(promptfoo_log(tmp_path / name, columns, repeat=2))
    assert means(result) == [("x, prompt 1", 0.25), ("x, prompt 2", 0.75), ("y, prompt 1", 0.75)]
    assert (result.source.layout, result.rows, result.clusters) == ("promptfoo", 12, 6)
    assert [*result.source.failures.values()] == [0, 3, 3]
    assert means(reportgen.evaluate(tmp_path / name, grade="score", slice="question"))[1][1] == 0.375


def test_promptfoo_s_files_pair_by_their_variables(tmp_path):
    old = promptfoo_log(tmp_path / "old.json", {("x", "p"): FAILS})
    new = promptfoo_log(tmp_path / "new.csv", {("x", "p"): PASSES[:8]})
    result = reportgen.evaluate([old, new])
    assert (means(result), result.rows_dropped) == ([("old", 0.25), ("new", 0.75)], 4)
