"""Every option that a message or a finding offers is typed as it stands, or filled in, and must help."""

import json
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from reportgen import Result
from reportgen.document.findings import tell
from reportgen.document.text.subject import subject_of
from tests.tasks.graded.logs import inspect_log
from tests.tasks.graded.test_reading import TIME, lines

ROWS = 40
Y = np.random.default_rng(0).integers(0, 2, ROWS)
P = np.where(np.arange(ROWS) % 8 == 0, 0.5, np.linspace(0.1, 0.4, ROWS) + Y / 2).round(3)
IDS = np.arange(ROWS)
WORDS = np.array(["fail", "pass"])[Y]


def spoilt(values, cell):
    return [cell, *map(str, values[1:])]


@dataclass
class Case:
    data: object
    """Columns or text for in.csv; or by file name, those or a function that writes the file."""
    right: str
    """What a user would add who knows the data. It must be offered, and give a clean report on `rows`."""
    rows: int = ROWS
    given: str = ""
    others: dict = field(default_factory=dict)
    """For each other option that is named: what to type, or None if it needs other data or is only cited."""
    instead: bool = False
    """The remedy replaces the options that were given."""


def harness(*runs):
    return {
        f"m/samples_{task}_{TIME}.jsonl": "".join(json.dumps(line) + "\n" for line in own)
        for task, own in runs
    }


STACK = {
    "y_true": np.r_[np.sort(Y), np.sort(Y)],
    "y_score": np.r_[P, P],
    "Model name": ["a b"] * ROWS + ["c"] * ROWS,
}
CASES = {
    "draws in the truth": Case(
        {"y_true": spoilt(Y, "0.5"), "y_score": P},
        "--missing 'y_true=0.5'",
        ROWS - 1,
        "--task binary",
        {"--task": None, "--probabilities": None, "--prediction": None},
    ),
    "a word among scores": Case(
        {"y_true": Y, "my score": spoilt(P, "won't say")},
        """--missing "my score=won't say\"""",
        ROWS - 1,
        "--score 'my score'",
    ),
    "a marker among scores, beside a class of that code": Case(
        {"y_true": 2 * Y - 1, "y_score": spoilt(P, "-1.0")},
        "--missing 'y_score=-1'",
        ROWS - 1,
        others={"--score-kind": "--score-kind margin"},
    ),
    "a placeholder among classes": Case(
        {"y_true": spoilt(Y, "?"), "y_pred": Y},
        "--missing 'y_true=?'",
        ROWS - 1,
        others={"--task": "--task multiclass"},
    ),
    "a marker among classes": Case(
        {"true label": spoilt(IDS % 3, "-100"), "y_pred": IDS % 3},
        "--missing 'true label=-100'",
        ROWS - 1,
        others={"--class-names": "--class-names=-100=other"},
    ),
    "a word among class codes": Case(
        {"y_true": spoilt(Y, "x"), "y_pred": Y},
        "--missing 'y_true=x'",
        ROWS - 1,
        others={"--class-names": "--class-names x=other"},
    ),
    "a marker among amounts": Case(
        {"y_true": spoilt(P + 5, "-999"), "y_pred": P + 5.1}, "--missing y_true=-999", ROWS - 1
    ),
    "a marker among marks": Case(
        {"a judge's mark, from 1 to 10": spoilt(IDS % 10 + 1, "-1")},
        "--missing",
        ROWS - 1,
        '--grade "a judge\'s mark, from 1 to 10"',
    ),
    "a real -1 among marks": Case({"mark": spoilt(IDS % 4, "-1")}, "--missing mark=", given="--grade mark"),
    "a word among marks": Case(
        {"mark": spoilt(WORDS, "skipped")}, "--missing 'mark=skipped'", ROWS - 1, "--grade mark"
    ),
    "a word in a slice of numbers": Case(
        {"y_true": Y, "y_score": P, "x": spoilt(IDS / 3, "n.a.")}, "--missing 'x=n.a.'", given="--slice x"
    ),
    "marks taken for scores": Case(
        {"response": [f"text {n}" for n in IDS], "score": WORDS},
        "--grade 'score'",
        others={"--prediction": None},
    ),
    "labels taken for scores": Case(
        {"y_true": WORDS, "s": WORDS},
        "--prediction 's'",
        given="--score s",
        others={"--grade": "--grade 's'"},
        instead=True,
    ),
    "no truth": Case(
        {"left": Y, "y_score": P}, "--truth left", others={"--grade": "--grade left", "--truth-file": None}
    ),
    "two truths": Case({"label": Y, "target": Y, "y_score": P}, "--truth label"),
    "a one-hot truth": Case(
        {"true_a": Y, "true_b": 1 - Y, "y_pred": np.array(["b", "a"])[Y]}, "--truth 'true_{class}'"
    ),
    "no model": Case(
        {"y_true": Y, "risk": P},
        "--score risk",
        others={"--prediction": "--prediction risk", "--probabilities": None},
    ),
    "logits": Case({"y_true": Y, "logit": 8 * P - 4}, "--score-kind margin"),
    "no positive class": Case({"y_true": np.array(["a", "b"])[Y], "y_score": P}, "--positive b"),
    "no header": Case("".join(f"{y},{y}\n" for y in Y), "--columns y_true,y_pred"),
    "a confusion matrix": Case(",a,b\na,15,5\nb,5,15\n", "--truth rows"),
    "two codings": Case(
        {"y_true": Y, "y_pred": Y + 1},
        "--map-prediction=1=0 --map-prediction=2=1",
        others={"--task": "--task multiclass"},
    ),
    "codes and names": Case(
        {"y_true": Y, "y_pred": WORDS},
        "--class-names 0=fail --class-names 1=pass",
        others={
            "--map-prediction": "--map-prediction fail=0 --map-prediction pass=1",
            "--truth": None,
            "--prediction": None,
        },
    ),
    "whole numbers of either kind": Case(
        {"y_true": IDS * 7 + 100, "y_pred": [200] * ROWS}, "--task regression"
    ),
    "an ambiguous decimal mark": Case(
        {"y_true": [f"1,{n + 100}" for n in IDS], "y_pred": [f"1,{n + 101}" for n in IDS]}, "--decimal comma"
    ),
    "an ambiguous date": Case(
        {"y_true": Y, "y_score": P, "day": ["01/02/2026", "03/04/2026"] * 20},
        "--date-order dmy",
        given="--slice day",
    ),
    "another encoding": Case(
        {"in.csv": lambda path: path.write_text("y_true,y_pred\n" + "是,是\n否,否\n" * 20, "cp932")},
        "--encoding cp932",
    ),
    "weights as counts": Case(
        {"y_true": Y, "y_score": P, "w": P}, "--weight w", given="--count w", instead=True
    ),
    "a table of counts": Case(
        {"y_true": [0, 0, 1, 1], "y_pred": [0, 1, 0, 1], "n": [15, 5, 5, 15]}, "--count n"
    ),
    "a score of 0 and 1": Case({"y_true": Y, "y_score": Y}, "--prediction y_score"),
    "stacked models": Case(STACK, "--models-by 'Model name'", others={"--slice": "--slice 'Model name'"}),
    "stacked models in any order": Case(
        {
            "y_true": np.r_[Y, Y, Y[::-1], Y],
            "y_score": np.tile(P, 4),
            "model": ["a b"] * 80 + ["c"] * 80,
            "case": np.r_[0:80, 39:-1:-1, 40:80],
        },
        "--where 'model=a b'",
        80,
        others={"--models-by": "--models-by model --id case", "--id": None, "--slice": "--slice model"},
    ),
    "tuning candidates": Case(
        {
            "pred": np.r_[Y, Y],
            "obs": np.r_[Y, Y],
            "rowIndex": np.r_[IDS, IDS],
            "Resample": ["Fold1"] * 80,
            "tree depth": [1] * ROWS + [2] * ROWS,
        },
        "--models-by 'tree depth'",
        others={"--where": "--where 'tree depth=1'"},
    ),
    "tries at a question": Case(
        {"q": np.tile(IDS[:20], 4), "by": np.repeat(["a", "b"], ROWS), "mark": np.r_[Y, 1 - Y]},
        "--cluster q",
        given="--grade mark --models-by by --id q",
        others={"--id": None, "--where": None},
    ),
    "a key of two columns": Case(
        {
            "in.csv": {"a": IDS // 2, "b": IDS % 2, "y_score": P},
            "t.csv": {"a": IDS // 2, "b": IDS % 2, "y_true": Y},
        },
        "--id b",
        given="--truth-file t.csv --id a",
        others={"--where": "--where b=0"},
    ),
    "several filters": Case(
        harness(("a", lines("x", acc=Y.tolist()) + lines("y", acc=Y.tolist()))), "--where 'filter=x'"
    ),
    "several metrics": Case(harness(("a", lines(acc=Y.tolist(), acc_norm=Y.tolist()))), "--grade acc"),
    "a metric without its direction": Case(
        harness(("a", lines(pct_stereotype=Y.tolist()))), "--better lower"
    ),
    "a task without the metric": Case(
        harness(("a", lines(acc=Y.tolist())), ("b", lines(em=Y.tolist()))),
        "--where task=a",
        others={"--grade": None},
    ),
    "tasks on different scales": Case(
        {
            "m/a.eval": lambda path: inspect_log(path, Y.tolist()),
            "m/b.eval": lambda path: inspect_log(path, [7, 9], task="essay"),
        },
        "--where 'task=sums'",
    ),
    "models on different tasks": Case(
        {
            "m/a.eval": lambda path: inspect_log(path, Y.tolist()),
            "m/b.eval": lambda path: inspect_log(path, [1, 0], task="other", model="n"),
        },
        "--where 'model=m'",
    ),
}


def written(data):
    is_files = isinstance(data, dict) and all(re.search(r"\.(csv|eval|jsonl)$", name) for name in data)
    files = data if is_files else {"in.csv": data}
    for name, content in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        if callable(content):
            content(Path(name))
        else:
            Path(name).write_text(content if isinstance(content, str) else pl.DataFrame(content).write_csv())
    return Path(next(iter(files))).parts[0]


@pytest.fixture
def run(cli):
    """What is wrong, in the words that the user reads, or nothing; and the rows that were used."""

    def evaluate(source, options):
        said = cli("evaluate", source, *shlex.split(options), "--format=json", "--out=out")
        if said.status:
            assert said.status == 2, said.err
            return " ".join(said.err.split()), None
        result = Result.model_validate_json(Path("out/report.json").read_text())
        doubts = (
            tell(subject_of(result), own).body for own in result.findings if own.code == "doubtful_input"
        )
        return " ".join(doubts), result.rows

    return evaluate


@pytest.mark.parametrize("name", CASES)
def test_each_remedy_works_when_followed(name, run):
    case = CASES[name]
    source = written(case.data)
    complaint, _ = run(source, case.given)
    flag, *value = re.split("[ =]", case.right, maxsplit=1)
    offered = set(re.findall(r"--[a-z-]+[a-z]", complaint))
    assert offered == {flag, *case.others}, complaint
    right = case.right
    if not value:  # too awkward to spell out here, so it is copied
        right = re.search(rf".*({flag} .*)\.$", complaint)[1]
    elif flag == "--missing" or right.endswith("'"):
        assert right in complaint
    before = "" if case.instead else case.given
    assert run(source, f"{before} {right}") == ("", case.rows)
    for other in filter(None, case.others.values()):
        assert run(source, f"{before} {other}")[0] != complaint


def test_a_headerless_truth_file_is_told_to_get_a_header(run):
    truth = "".join(f"{at},{y}\n" for at, y in zip(IDS, Y, strict=True))
    source = written({"in.csv": "".join(f"{at},{p}\n" for at, p in zip(IDS, P, strict=True)), "t.csv": truth})
    options = "--columns id,y_score --truth-file t.csv --id id"
    complaint, _ = run(source, options)
    assert "--columns" not in complaint
    Path("t.csv").write_text(re.search(r"such as (\S+)\.", complaint)[1] + "\n" + truth)
    assert run(source, options) == ("", ROWS)
