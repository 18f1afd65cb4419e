"""Marks as tools write them."""

import json

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen import InputError

TIME = "2026-01-05T10-11-12.123456"
OLD, NEW = [1, 0, 0, 1, 0, 0, 1, 0, 0, 0], [1, 1, 0, 1, 1, 0, 0, 1, 1, 1]


def means(result):
    return {model.name: round(model.metrics["mean_grade"].value, 9) for model in result.models}


def lines(filter="none", doc="q", **metrics):
    """With the keys that lm-evaluation-harness 0.4.13 writes."""
    return [
        {
            "doc_id": number,
            "doc": {"question": f'{doc} "{number}"', "choices": ["a", "b"]},
            "target": "0",
            "arguments": {"gen_args_0": {"arg_0": "Q:", "arg_1": " a"}},
            "resps": [[["-0.5", "False"]]],
            "filtered_resps": [["-0.5", "False"]],
            "filter": filter,
            "metrics": [*metrics],
            "doc_hash": f"hash of {doc} {number}",
            "prompt_hash": "p",
            "target_hash": "t",
            **dict(zip(metrics, values, strict=True)),
        }
        for number, values in enumerate(zip(*metrics.values(), strict=True))
    ]


@pytest.fixture
def log(tmp_path):
    def write(model, records, name=f"samples_arc_easy_{TIME}.jsonl"):
        (folder := tmp_path / model).mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return folder / name

    return write


@pytest.mark.parametrize("options", [{}, {"grade": "acc", "models_by": "file", "id": "doc_id"}])
def test_logs_are_paired_by_document_and_named_after_their_folders(log, options):
    later = "samples_arc_easy_2026-01-06T00-00-00.jsonl"
    files = [log("org__old", lines(acc=OLD, f1=[[0, 1]] * 10)), log("org__new", lines(acc=NEW)[::-1], later)]
    result = reportgen.evaluate(files, **options)
    (pair,) = result.grades.matchups
    assert (means(result), pair.wins, pair.losses) == ({"org__old": 0.3, "org__new": 0.7}, 5, 1)
    assert result.source.layout == "lm-evaluation-harness"


def test_renamed_logs_and_two_runs_in_one_folder_are_models(log):
    renamed = [log("", lines(acc=own), f"{name}.jsonl") for name, own in (("old", OLD), ("new", NEW))]
    assert means(reportgen.evaluate(renamed)) == {"old": 0.3, "new": 0.7}
    log("m", lines(acc=OLD))
    folder = log("m", lines(acc=NEW), "samples_arc_easy_2026-02-01T00-00-00.jsonl").parent
    assert means(reportgen.evaluate(folder)) == {TIME: 0.3, "2026-02-01T00-00-00": 0.7}


def test_folders_of_several_tasks(log, tmp_path):
    for model, own in (("old", OLD), ("new", NEW)):
        log(model, lines(acc=own))
        log(model, lines(acc=[1] * 10, doc="other"), f"samples_piqa_{TIME}.jsonl")
        log(model, [{"results": {"piqa": {"acc,none": 1}}}], f"results_{TIME}.json")
    result = reportgen.evaluate([tmp_path / "old", tmp_path / "new"], slice="task")
    assert (result.rows, means(result)) == (20, {"old": 0.65, "new": 0.85})
    assert [part.value for part in result.models[0].slices] == ["arc_easy", "piqa"]
    assert "repeated_rows" not in {finding.code for finding in result.findings}
    assert reportgen.evaluate(tmp_path / "old").rows == 20
    assert reportgen.evaluate([tmp_path / "old", tmp_path / "new"], where="task=piqa").rows == 10


def test_filters_are_never_pooled(log):
    file = log("m", lines("strict-match", exact_match=OLD) + lines("flexible-extract", exact_match=NEW))
    with pytest.raises(InputError, match=r"'flexible-extract'.*'strict-match'.*--where 'filter="):
        reportgen.evaluate(file)
    result = reportgen.evaluate(file, where="filter=strict-match")
    assert (result.rows, means(result)) == (10, {"model": 0.3})


def test_one_of_several_metrics_must_be_named(log):
    file = log("m", lines(acc=OLD, acc_norm=[*map(bool, NEW)], mcc=[[0, 1]] * 10, perplexity=[-1.5] * 10))
    with pytest.raises(InputError, match=r"any of 'acc'(,| and) 'acc_norm'\. Name one with --grade"):
        reportgen.evaluate(file)
    with pytest.raises(InputError, match="a mark is one number"):
        reportgen.evaluate(file, grade="mcc")
    assert means(reportgen.evaluate(file, grade="acc_norm")) == {"model": 0.7}


def test_logs_of_other_questions_are_refused_and_a_shorter_one_is_told(log):
    with pytest.raises(InputError, match=r"doc_hash.*disagrees"):
        reportgen.evaluate([log("a", lines(acc=OLD)), log("b", lines(acc=NEW, doc="other"))])
    result = reportgen.evaluate([log("a", lines(acc=OLD)), log("b", lines(acc=NEW[:8]))])
    assert (result.rows, result.source.dropped) == (8, {"no_prediction_for_id": 2})


@pytest.mark.parametrize(
    "words",
    [("False", "True"), ("FAIL", " pass"), ("incorrect", "correct"), ("0%", "1"), ("f", "t"), ("I", "C")],
)
def test_words_are_marks(tmp_path, words):
    (tmp_path / "a.csv").write_text(
        "id,mark\n" + "".join(f"{i},{words[m]}\n" for i, m in enumerate(NEW)) + "x,\n"
    )
    result = reportgen.evaluate(tmp_path / "a.csv", grade="mark")
    assert (means(result), result.source.dropped) == ({"model": 0.7}, {"missing_prediction": 1})


def test_a_long_table_is_the_wide_one():
    wide = pl.DataFrame({"question": range(10), "old": OLD, "new": NEW})
    long = wide.unpivot(index="question", variable_name="prompt", value_name="mark")
    options = {"grade": "mark", "models_by": "prompt", "id": "question"}
    assert reportgen.evaluate(long, **options).grades == reportgen.evaluate(wide, grade=["old", "new"]).grades
    with pytest.raises(InputError, match="--cluster question"):
        reportgen.evaluate(pl.concat([long, long]), **options)
    tries = reportgen.evaluate(pl.concat([long, long]), cluster="question", **options)
    assert (tries.rows, tries.clusters, tries.grades.matchups[0].wins) == (20, 10, 10)


def test_p_is_half_a_mark_only_beside_c_or_i():
    assert means(reportgen.evaluate(grade=[*"CPIN"])) == {"model": 0.375}
    with pytest.raises(InputError, match="'P' is not a number"):
        reportgen.evaluate(grade=[*"PPF"])


@pytest.mark.parametrize(
    ("scale", "marker", "is_doubted"),
    [
        ([1, 3, 5], -999, True),
        ([1, 7, 10], -1, True),
        ([0.1, 0.9], -1, True),
        ([1, 5], 99, True),
        ([0, 1], -1, False),
        ([20, 60], 99, False),
        ([1, 4], 9, False),
    ],
)
def test_a_marker_among_marks_is_doubted(scale, marker, is_doubted):
    result = reportgen.evaluate(grade={"old": np.resize(scale, 31), "new": [*np.resize(scale, 30), marker]})
    doubts = [(doubt.kind, doubt.model, doubt.value) for doubt in result.source.doubts]
    assert doubts == ([("marker", "new", str(marker))] if is_doubted else [])


def runs(log, metric, old, new, higher_is_better):
    """As `--output_path x/old.json` and `x/new.json` leave them."""
    for day, name, marks in ((5, "old", old), (6, "new", new)):
        time = f"2026-01-0{day}T10-11-12.5"
        log("x", lines(**{metric: marks}), f"samples_t_{time}.jsonl")
        summary = log("x", [{"higher_is_better": {"t": {metric: higher_is_better}}}], f"{name}_{time}.json")
    return summary.parent


def test_the_summary_names_the_run_and_says_which_way_is_better(log):
    folder = runs(log, "pct_stereotype", OLD * 9, NEW * 9, higher_is_better=False)
    result = reportgen.evaluate(folder)
    assert (means(result), result.decisions[0].outcome) == ({"old": 0.3, "new": 0.7}, "worse")
    assert reportgen.evaluate(sorted(folder.glob("*.json"))).decisions[0].outcome == "better"
    for summary in folder.glob("*.json"):
        summary.unlink()
    with pytest.raises(InputError, match="--better lower"):
        reportgen.evaluate(folder)


@pytest.mark.parametrize("better", [None, "lower", "higher"])
def test_a_higher_log_likelihood_is_a_lower_perplexity(log, better):
    folder = runs(log, "perplexity", [-3, -2.5] * 20, [-1, -1.2] * 20, higher_is_better=False)
    assert reportgen.evaluate(folder, better=better).decisions[0].outcome == "better"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grade": "old", "truth": "new"}, "--truth does not go with --grade"),
        ({"grade": "old", "task": "binary"}, "--task binary"),
        ({"grade": "old", "threshold": 0.5}, "--threshold is for binary models"),
        ({"task": "graded"}, "name each model's marks with --grade"),
        ({"truth": "old", "prediction": "new", "better": "lower"}, "--better is for marks"),
        ({"grade": "note"}, "'so-so' is not a number"),
        ({}, "name those with --grade"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate({"old": OLD, "new": NEW, "note": ["pass"] * 9 + ["so-so"]}, **options)
