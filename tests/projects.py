"""A user's folder, with predictions and a config, for tests of whole commands."""

import json
import subprocess
import sys

import numpy as np
import polars as pl

from tests.simulations.nightly import binary_scores

COMMAND = [sys.executable, "-m", "reportgen"]


def write_scores(path, seed=0, *, rows=2000, auc=0.92, prevalence=0.2):
    truth, scores = binary_scores(np.random.default_rng(seed), rows, auc, prevalence)
    path.parent.mkdir(parents=True, exist_ok=True)
    pl.DataFrame({"y_true": truth, "y_score": scores}).write_csv(path)
    return path


def write_config(folder, *evaluations, **defaults):
    """JSON alone unless a format is given, since documents are slow to make."""

    def lines(table):
        return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())

    tables = evaluations or [{"name": "fraud", "data": "in/{date}.csv"}]
    text = lines({"format": "json"} | defaults) + "".join(f"[[evaluation]]\n{lines(t)}" for t in tables)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "reportgen.toml").write_text(text, "utf-8")
    return folder / "reportgen.toml"


def in_new_process(*arguments, **settings):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **settings)


def contents(folder):
    """Every file below a folder, hidden ones too."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stored(folder):
    return json.loads((folder / "report.json").read_bytes())
