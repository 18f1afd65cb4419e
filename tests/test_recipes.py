"""The recipes of docs/architecture.md, followed to the letter in a copy of the project."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

pytestmark = pytest.mark.xdist_group("recipes")
ROOT = Path(__file__).parents[1]
LINES = {"TaskName = Literal[": "agreement", "ANALYSES = (": "wrong_rows", "FormatName = Literal[": "txt"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """tests/recipes holds each recipe's folder and words, where the project would."""
    copy = tmp_path_factory.mktemp("project")
    for folder in ("reportgen", "templates"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copytree(ROOT / "tests/recipes", copy, dirs_exist_ok=True)
    registry = copy / "reportgen/registry.py"
    for opening, name in LINES.items():
        registry.write_text(registry.read_text().replace(opening, f'{opening}"{name}", '))
    random = np.random.default_rng(0)
    truth, site = random.integers(0, 3, 3000), random.choice(["north", "south"], 3000)
    old, new = (
        np.where(random.random(3000) < right, truth, random.integers(0, 3, 3000))
        for right in (np.where(site == "north", 0.6, 0.2), 0.9)
    )
    pl.DataFrame({"y_true": truth, "old": old, "new": new, "site": site}).write_csv(copy / "in.csv")
    words = "in.csv --task agreement --prediction old --prediction new --slice site --format html,json,txt"
    command = [sys.executable, "-m", "reportgen", "evaluate", *words.split(), "--gate", "better"]
    subprocess.run(
        [*command, "--out", "out"], cwd=copy, env=os.environ | {"PYTHONPATH": str(copy)}, check=True
    )
    return copy / "out"


def test_a_task_gets_comparisons_slices_and_gates(out):
    result = json.loads((out / "report.json").read_text())
    assert (result["task"], result["decisions"][0]["criterion"]) == ("agreement", "kappa")
    assert result["gates"][0]["passed"]
    assert [f["evidence"]["slice"] for f in result["findings"] if f["code"] == "weak_slice"] == ["south"]


def test_an_analysis_gets_its_finding_told_and_its_section_shown(out):
    html = (out / "report.html").read_text()
    assert "of its answers are wrong" in html and 'id="wrong_rows"' in html


def test_a_format_is_written_and_published(out):
    assert "“new”" in (out / "report.txt").read_text("utf-8")
