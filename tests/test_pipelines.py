"""The recipes of docs/pipelines.md, run as they are printed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
import yaml
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from tests.programs import need

PAGE = (Path(__file__).parents[1] / "docs/pipelines.md").read_text("utf-8")
PREDICT, WORKFLOW, CROSS_VALIDATION, MLFLOW = re.findall(r"```\w+\n(.+?)```", PAGE, re.DOTALL)

X = np.random.default_rng(0).normal(size=(2000, 2))
Y = (X[:, 0] + np.random.default_rng(1).normal(size=2000) > 0).astype(int)


def training(noises):
    """Each seed gives a fit with that much of a useless feature."""

    def train(seed):
        def predict_proba(rows):
            p = 1 / (1 + np.exp(-rows @ [1, noises[seed]]))
            return np.column_stack([1 - p, p])

        return SimpleNamespace(predict_proba=predict_proba)

    return train


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [([0, 1.5] * 5, [1.5, 0] * 5, 0), ([0] * 10, [1.5] * 10, 3)],
    ids=["an unlucky first seed", "worse with every seed"],
)
def test_the_pull_request_fails_only_for_a_loss_beyond_the_seeds(cli, monkeypatch, old, new, status):
    models = SimpleNamespace(X_test=X, y_test=Y, train_old=training(old), train_new=training(new))
    monkeypatch.setitem(sys.modules, "my_models", models)
    exec(PREDICT, {})
    *_, gate, comment = (shlex.split(step.get("run", "")) for step in steps())
    assert cli(*gate[1:]).status == status
    told = Path(comment[comment.index("--body-file") + 1]).read_text("utf-8")
    assert ("A required check failed" in told) == bool(status)
    assert ("<failure" in Path("comparison/report.junit.xml").read_text("utf-8")) == bool(status)


def steps():
    return yaml.safe_load(WORKFLOW)["jobs"]["compare"]["steps"]


def test_actionlint_accepts_the_workflow():
    done = subprocess.run([need("actionlint"), "-"], input=WORKFLOW, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_cross_validation_counts_each_row_once_and_shows_each_fold():
    names = {"model": LogisticRegression(), "X": X, "y": Y}
    exec(CROSS_VALIDATION, names)
    (model,) = names["result"].models
    assert model.metrics["roc_auc"].value == pytest.approx(roc_auc_score(Y, names["p"][:, 1]))
    assert [part.rows for part in model.slices] == [400] * 5


def test_mlflow_is_given_numbers_and_the_documents(monkeypatch):
    mlflow, logged = MagicMock(), []
    mlflow.log_artifacts = lambda folder, _: logged.extend(
        path.name for path in Path(folder).glob("report.*")
    )
    monkeypatch.setitem(sys.modules, "mlflow", mlflow)
    exec(MLFLOW, {"y": Y, "p": 1 / (1 + np.exp(-X[:, 0]))})
    (metrics,) = mlflow.log_metrics.call_args.args
    assert metrics["recall_low"] < metrics["recall"] < metrics["recall_high"]
    assert sorted(logged) == ["report.html", "report.json"]
