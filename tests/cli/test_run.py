import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest

from tests.projects import contents, stored, write_config, write_scores


@pytest.fixture
def night(cli, tmp_path):
    """Writes a day of January 2020's predictions, and runs the config for it."""

    def run(day, *words, seed=None, **model):
        write_scores(tmp_path / f"in/2020-01-{day:02}.csv", day if seed is None else seed, **model)
        return cli("run", "--as-of", f"2020-01-{day:02}", *words)

    return run


@pytest.fixture
def index_entries(monkeypatch):
    """By name, what the latest index was made from."""
    from reportgen.runner import index

    shown, index_page = {}, index.index_page

    def recording(entries, *arguments):
        shown.clear()
        shown.update({entry.chronicle.name: entry for entry in entries})
        return index_page(entries, *arguments)

    monkeypatch.setattr(index, "index_page", recording)
    return shown


def history(cli, *words):
    return json.loads(cli("history", "--format", "json", *words).out)


def found(folder):
    return {finding["code"]: finding["evidence"] for finding in stored(folder)["findings"]}


def test_each_run_is_kept_by_date_and_the_newest_is_on_top(night, tmp_path):
    write_config(tmp_path)
    assert [night(day).status for day in (1, 2)] == [0, 0]
    folder = tmp_path / "reports/fraud"
    assert stored(folder) == stored(folder / "2020-01-02")
    assert stored(folder / "2020-01-01")["trend"]["points"] == []
    assert [point["date"] for point in stored(folder)["trend"]["points"]] == ["2020-01-01"]
    assert "fraud/report.json" in (tmp_path / "reports/index.html").read_text()


def test_a_backfill_sees_only_earlier_dates_and_leaves_the_newest(night, tmp_path):
    write_config(tmp_path)
    night(1), night(9)
    assert "reports/fraud/2020-01-05/report.json" in night(5, seed=9).out
    folder = tmp_path / "reports/fraud"
    assert stored(folder)["date"] == "2020-01-09"
    assert [point["date"] for point in stored(folder / "2020-01-05")["trend"]["points"]] == ["2020-01-01"]
    assert "stale_data" not in found(folder / "2020-01-05")


def test_a_rerun_replaces_its_date_and_is_not_stale(cli, night, tmp_path):
    write_config(tmp_path)
    night(1, rows=500), night(1, rows=700), night(1, rows=700)
    assert [(run["date"], run["rows"]) for run in history(cli)] == [("2020-01-01", 700)]
    assert "stale_data" not in found(tmp_path / "reports/fraud")


def test_the_same_content_on_a_later_date_is_stale(night, tmp_path):
    write_config(tmp_path, gate="no stale_data")
    assert [night(day, seed=seed).status for day, seed in [(1, 7), (2, 8), (3, 7)]] == [0, 0, 3]
    assert found(tmp_path / "reports/fraud")["stale_data"]["same_as"] == "2020-01-01"


def test_a_decline_fails_its_gate_until_it_is_accepted(night, tmp_path):
    write_config(tmp_path, gate="no degraded")
    statuses = [night(day, auc=0.92 if day < 4 else 0.75).status for day in range(1, 7)]
    assert statuses == [0, 0, 0, 3, 3, 3]
    assert found(tmp_path / "reports/fraud")["degraded"]["since"] == "2020-01-04"
    write_config(tmp_path, gate="no degraded", baseline_since="2020-01-04")
    assert [night(7, auc=0.75).status, night(8, auc=0.55).status] == [0, 3]


def test_a_missing_input_is_loud_and_the_old_documents_are_marked(cli, night, tmp_path, index_entries):
    config = write_config(tmp_path)
    night(1)
    before = contents(tmp_path / "reports/fraud")
    (tmp_path / "in/b2020-01-02.csv").touch()  # another evaluation's
    said = cli("run", config, "--as-of", "2020-01-02")
    assert said.status == 2
    assert "2020-01-02.csv" in said.err and "Did you mean" not in said.err
    entry = index_entries["fraud"]
    assert (entry.old, str(entry.result.date), entry.documents) == (True, "2020-01-01", ["fraud/report.json"])
    page = (tmp_path / "reports/index.html").read_text()
    assert "2020-01-02.csv" in page
    assert str(tmp_path) not in page
    assert contents(tmp_path / "reports/fraud") == before
    assert [run["status"] for run in history(cli)] == ["done", "failed"]
    night(2)
    assert (index_entries["fraud"].old, index_entries["fraud"].latest.error) == (False, None)


def test_the_index_knows_the_kind_of_failure_so_that_it_can_be_told_in_any_language(
    cli, night, tmp_path, index_entries, monkeypatch
):
    monkeypatch.delenv("WAREHOUSE", raising=False)
    queried = {"name": "queried", "data": "${WAREHOUSE}", "query": "select 1"}
    write_config(tmp_path, {"name": "fraud", "data": "in/{date}.csv"})
    night(1)
    for path in (tmp_path / "reports/fraud").rglob("report.json"):
        path.unlink()
    write_config(tmp_path, {"name": "fraud", "data": "in/{date}.csv"}, queried, {"data": "absent.csv"})
    cli("run", "--only=queried", "--only=absent", "--as-of=2020-01-01")
    assert {name: entry.latest.failure for name, entry in index_entries.items()} == {
        "fraud": "lost",
        "queried": "bad_input",
        "absent": "no_input",
    }


def test_the_index_shows_no_folder_of_this_machine(cli, tmp_path, index_entries):
    write_config(tmp_path / "config", {"data": str(tmp_path / "shared drive/absent.csv")})
    assert "shared drive" in cli("run", "config/reportgen.toml").err
    assert "absent.csv" in index_entries["absent"].latest.error
    assert "/" not in index_entries["absent"].latest.error


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_batch_goes_on_and_exits_with_the_lowest_status(cli, tmp_path, index_entries, jobs):
    write_scores(tmp_path / "good.csv")
    gated = {"name": "gated", "data": "good.csv", "gate": "roc_auc>0.999"}
    no_logo = {"name": "no logo", "data": "good.csv", "logo": "absent.png"}
    write_config(tmp_path, gated, {"data": "absent.csv"}, no_logo, {"data": "good.csv"})
    said = cli("run", "--jobs", jobs)
    assert said.status == 2
    assert "2 of 4 reports" in said.out
    assert {name: bool(entry.latest.error) for name, entry in index_entries.items()} == {
        "gated": False,
        "absent": True,
        "no logo": True,
        "good": False,
    }
    assert cli("run", "--only", "gated", "--only", "good", "--jobs", 1).status == 3


def test_only_keeps_the_others_on_the_index_as_old(night, tmp_path, index_entries):
    write_config(tmp_path, {"name": "a"}, {"name": "b"}, data="in/{date}.csv", format="md")
    night(1, "--jobs", 1), night(2, "--only", "b")
    assert {name: entry.old for name, entry in index_entries.items()} == {"a": True, "b": False}
    assert index_entries["a"].documents == ["a/report.md"]


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"treshold": 0.2}, "'threshold'"),
        ({"gate": "no degrade"}, "'degraded'"),
        ({"language": "xx"}, "'en'"),
        ({"deliver": "team@example.com"}, "deliver"),
        ({"name": "../escape"}, "slash"),
    ],
)
def test_a_mistake_anywhere_in_the_config_stops_it_before_any_work(cli, tmp_path, mistake, named):
    write_scores(tmp_path / "good.csv")
    write_config(tmp_path, {"data": "good.csv"}, {"name": "second", "data": "good.csv"} | mistake)
    said = cli("run")
    assert said.status == 2
    assert named in said.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["good.csv", "reportgen.toml"]


def test_retention_deletes_old_documents_but_no_history_and_no_other_file(cli, night, tmp_path):
    write_config(tmp_path, keep_days=2)
    night(1), night(2)
    folder = tmp_path / "reports/fraud"
    (folder / "2020-01-02/minutes.txt").write_text("mine")
    night(3), night(4)
    kept = {path.name: sorted(file.name for file in path.glob("[!.]*")) for path in folder.glob("2020-*")}
    assert kept == {
        "2020-01-02": ["minutes.txt"],
        "2020-01-03": ["report.json"],
        "2020-01-04": ["report.json"],
    }
    assert len(history(cli)) == 4


def test_history_prints_the_same_runs_in_each_form(cli, night, tmp_path):
    write_config(tmp_path)
    night(1), night(2), night(3)
    auc = stored(tmp_path / "reports/fraud")["models"][0]["metrics"]["roc_auc"]
    assert history(cli)[-1]["models"][0]["metrics"]["roc_auc"] == auc
    rows = list(csv.DictReader(io.StringIO(cli("history", "--format", "csv", "--last", 2).out)))
    assert [row["date"] for row in rows] == ["2020-01-02", "2020-01-03"]
    assert (float(rows[-1]["roc_auc"]), float(rows[-1]["roc_auc_low"])) == (auc["value"], auc["low"])
    assert cli("history", "--out", "reports").out.count("2020-01-0") == 3
    assert "'fraud'" in cli("history", "--only", "frod").err


def test_history_keeps_names_as_text(cli, night, tmp_path):
    write_config(tmp_path, {"name": "=1+1", "data": "in/{date}.csv", "score": "[bold]@x=y_score"})
    night(1)
    (row,) = csv.DictReader(io.StringIO(cli("history", "--format", "csv").out))
    assert row["name"] == "'=1+1"
    assert "[bold]@x" in cli("history").out


@pytest.mark.parametrize(
    ("change", "named"),
    [("PRAGMA user_version = 2", "format 2"), ("PRAGMA application_id = 7", "another program")],
)
def test_a_newer_or_foreign_history_is_refused_untouched(cli, night, tmp_path, change, named):
    write_config(tmp_path)
    night(1)
    with closing(sqlite3.connect(tmp_path / "reports/history.sqlite")) as connection:
        connection.execute(change)
    before = contents(tmp_path / "reports")
    for said in (night(2), cli("history")):
        assert said.status == 2
        assert named in said.err
    assert contents(tmp_path / "reports") == before


def test_a_damaged_history_is_refused_untouched(night, tmp_path):
    write_config(tmp_path)
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/history.sqlite").write_text("not a database, " * 100)
    before = contents(tmp_path / "reports")
    assert "backup" in night(1).err
    assert contents(tmp_path / "reports") == before


@pytest.mark.parametrize("change", [{"positive": "0"}, {"task": "regression", "prediction": "y_score"}])
def test_a_run_that_cannot_be_compared_fails_its_gate_until_that_is_accepted(night, tmp_path, change):
    write_config(tmp_path, gate="no degraded")
    night(1)
    write_config(tmp_path, gate="no degraded", **change)
    assert night(2).status == 3
    said = night(3)
    assert (said.status, "baseline_since = 2020-01-02" in said.err) == (3, True)
    assert stored(tmp_path / "reports/fraud")["trend"]["not_comparable"] == 1
    assert found(tmp_path / "reports/fraud")["not_comparable"]["change"] in change
    write_config(tmp_path, gate="no degraded", baseline_since="2020-01-02", **change)
    assert night(4).status == 0
    assert {"code": "degraded", "status": "passed", "reason": None} in stored(tmp_path / "reports/fraud")[
        "checks"
    ]
