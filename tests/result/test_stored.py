"""The stored formats are a promise: what format 1 wrote must always open whole."""

import gzip
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import reportgen
from reportgen.cli import execute
from reportgen.result.stored import result_from_dict
from tests.fixtures.freeze import EVALUATIONS, predictions
from tests.projects import write_config

FIXTURES = Path(__file__).parents[1] / "fixtures/format_1"
RESULTS = [path for path in sorted(FIXTURES.rglob("*.json*")) if not path.name.startswith("history")]


def stored(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def lost(old, new, place=""):
    """The places where `new` lacks or has changed something of `old`. It may hold more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [at for key in old for at in lost(old[key], new.get(key, "absent"), f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [at for index, item in enumerate(old) for at in lost(item, new[index], f"{place}/{index}")]
    return [] if old == new else [place]


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.name)
def test_a_format_1_result_opens_whole_and_renders(tmp_path, path):
    content = stored(path)
    assert lost(content, result_from_dict(content).to_dict()) == []
    html, markdown = reportgen.render(content, tmp_path, format="html,md")
    assert content["date"][:4] in html.read_text()
    assert result_from_dict(content).verdict[:8] in markdown.read_text()


@pytest.mark.parametrize("folder", [FIXTURES, FIXTURES / "b8cb742"], ids=["8dee91c", "b8cb742"])
def test_a_format_1_history_opens_whole(tmp_path, capsys, folder):
    shutil.copy(folder / "history.sqlite", tmp_path)
    assert execute(["history", "--out", str(tmp_path), "--format", "json"]) == 0
    assert lost(stored(next(folder.glob("history.json*"))), json.loads(capsys.readouterr().out)) == []


@pytest.mark.parametrize("folder", [FIXTURES, FIXTURES / "b8cb742"], ids=["8dee91c", "b8cb742"])
def test_a_new_run_carries_on_from_a_format_1_history(tmp_path, folder):
    shutil.copy(folder / "history.sqlite", tmp_path)
    predictions(5).write_csv(tmp_path / "in.csv")
    config = write_config(tmp_path, EVALUATIONS[0], data="in.csv", out=".")
    result = reportgen.run(config, as_of="2020-01-05").results["binary"]
    assert len(result.trend.points) == 4
    assert {f.evidence["since"] for f in result.findings if f.code == "degraded"} == {"2020-01-04"}


def test_format_1_nights_count_across_a_release_and_for_rows_without_a_prediction(tmp_path):
    shutil.copy(FIXTURES / "history.sqlite", tmp_path)
    frame = predictions(1)
    (score,) = (text.rpartition("=")[2] for text in EVALUATIONS[0]["score"][:1])
    frame.with_columns(pl.when(pl.int_range(len(frame)) % 2 == 0).then(score).alias(score)).write_csv(
        tmp_path / "in.csv"
    )
    config = write_config(tmp_path, EVALUATIONS[0] | {"threshold": 0.21}, data="in.csv", out=".")
    result = reportgen.run(config, as_of="2020-01-05").results["binary"]
    assert {
        (f.evidence["metric"], f.evidence["runs"] >= 3) for f in result.findings if f.code == "degraded"
    } == {("unscored_share", True)}
    assert {release.change for release in result.trend.releases} == {"threshold"}
