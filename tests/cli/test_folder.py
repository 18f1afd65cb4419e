"""The output folder: its index, the user's own files, and runs that should not be there."""

import datetime
import re

import pytest

from reportgen.nightly.archive import killed_runs, under_way
from reportgen.nightly.history import History
from tests.projects import contents, stored, write_config, write_scores


@pytest.fixture
def night(cli, tmp_path):
    write_config(tmp_path, gate="no degraded", threshold=0.2)

    def run(date, *words, **model):
        write_scores(tmp_path / f"in/{date}.csv", int(date[-2:]) + int(date[:4]), **model)
        return cli("run", "--as-of", date, *words)

    return run


def index(tmp_path):
    return (tmp_path / "reports/index.html").read_text().partition("<main>")[2]


def test_the_strip_has_every_run_with_its_status_and_a_link(cli, night, tmp_path):
    (
        night("2020-01-01"),
        night("2020-01-02", auc=0.7),
        cli("run", "--as-of", "2020-01-03"),
        night("2020-01-04"),
    )
    squares = re.findall(
        r'class="square (\w+)" (?:href="(.*?)"|role="img") aria-label="(.*?)"', index(tmp_path)
    )
    assert [status for status, _, _ in squares[1:]] == ["gate_failed", "failed", "fine"]
    assert squares[1][1:] == ("fraud/2020-01-02/report.json", "2 January 2020: Gate failed")
    assert squares[2][1:] == ("", "3 January 2020: Failed")
    assert re.search(r"No report on <span[^>]*>3 Jan</span>\.</b> Its data was not there", index(tmp_path))
    assert "1 of them clearly worse than usual" in index(tmp_path)


def test_a_mistyped_year_outranks_nothing_and_can_be_forgotten(cli, night, tmp_path):
    night("2020-01-01")
    assert "--forget 2999-01-01" in night("2999-01-01").err
    assert cli("run", "--as-of", "2999-01-02").status == 2
    assert stored(tmp_path / "reports/fraud")["date"] == "2020-01-01"
    night("2020-01-02")
    assert stored(tmp_path / "reports/fraud")["date"] == "2020-01-02"
    assert '<p class="kicker">2 January 2020' in index(tmp_path) and "made no report" not in index(tmp_path)
    assert "--forget 2999-01-01" in index(tmp_path)
    assert [cli("history", "--forget", f"2999-01-0{day}").status for day in (1, 2, 2)] == [0, 0, 2]
    assert "2999" not in index(tmp_path) + cli("history").out + str(list(contents(tmp_path / "reports")))


def test_a_future_run_that_came_first_gives_way_and_a_run_for_tomorrow_is_real(night, tmp_path, monkeypatch):
    for module in ("options.dates", "runner.nightly"):
        monkeypatch.setattr(f"reportgen.{module}.today", lambda: datetime.date(2020, 1, 1))
    for date in ("2062-06-01", "2020-01-01", "2020-01-02"):
        night(date)
        assert stored(tmp_path / "reports/fraud")["date"] == date


def test_forgetting_the_newest_run_brings_back_the_one_before(cli, night, tmp_path):
    night("2020-01-01"), night("2020-01-02", auc=0.6)
    assert cli("history", "--out", "reports", "--forget", "2020-01-02").status == 0
    assert stored(tmp_path / "reports/fraud")["date"] == "2020-01-01"
    assert "Gate failed" not in index(tmp_path)
    assert "2026-01-31" in cli("history", "--forget", "yesterday").err


def test_the_users_own_files_are_moved_aside_and_that_is_said(night, tmp_path):
    folder = tmp_path / "reports/fraud"
    folder.mkdir(parents=True)
    (folder.parent / "index.html").write_text("my page")
    (folder / "report.md").write_text("my notes")
    said = night("2020-01-01", "--format", "md")
    assert "index.yours.html" in said.err and "report.yours.md" in said.err
    assert night("2020-01-02", "--format", "md").err == ""
    (folder / "report.md").write_text("their notes, which I edited")
    assert "report.yours-2.md" in night("2020-01-03").err
    kept = {name: text for name, text in contents(folder.parent).items() if "yours" in name}
    assert kept == {
        "index.yours.html": b"my page",
        "fraud/report.yours.md": b"my notes",
        "fraud/report.yours-2.md": b"their notes, which I edited",
    }
    assert not (folder / "report.md").exists()


def test_evaluate_and_render_leave_a_nightly_evaluations_reports_alone(cli, night, tmp_path):
    night("2020-01-01")
    before = contents(tmp_path / "reports/fraud")
    write_scores(tmp_path / "fraud.csv", rows=500)
    said = cli("evaluate", "fraud.csv", "--format", "json")
    assert (said.status, stored(tmp_path / "reports/fraud/evaluated")["rows"]) == (0, 500)
    assert "reports/fraud/evaluated" in said.err
    for out in ("reports/fraud", "reports/fraud/2020-01-01"):
        assert "nightly evaluation" in cli("evaluate", "fraud.csv", "--out", out).err
        assert cli("render", "reports/fraud/evaluated", "--format", "json", "--out", out).status == 2
    assert before.items() <= contents(tmp_path / "reports/fraud").items()


def test_evaluate_gives_the_date_that_its_path_names(cli, tmp_path):
    write_scores(tmp_path / "2020-01-01.csv")
    cli("evaluate", "{date-1}.csv", "--as-of", "2020-01-02", "--out", "out", "--format", "json")
    assert stored(tmp_path / "out")["period"] == {"first": "2020-01-01", "last": "2020-01-01"}


def test_a_run_that_was_killed_outright_is_recorded_by_the_next(night, tmp_path):
    night("2020-01-01")
    (tmp_path / "reports/fraud/.reportgen-under-way-2020-01-02").touch()
    assert "The run of 2020-01-02 was killed" in night("2020-01-03").err
    assert [entry.failure for entry in History(tmp_path / "reports").entries("fraud")] == [
        None,
        "crash",
        None,
    ]
    assert night("2020-01-04").err == ""


def test_a_run_that_only_waits_for_its_turn_is_not_taken_for_killed(night, tmp_path):
    night("2020-01-01")
    with under_way(tmp_path / "reports", ["fraud"], datetime.date(2020, 1, 2)):
        assert (night("2020-01-03").err, killed_runs(tmp_path / "reports/fraud")) == ("", {})


@pytest.mark.parametrize("loss", ["emptied", "deleted", "an old copy"])
def test_a_lost_history_is_rebuilt_from_the_dated_results(night, tmp_path, loss):
    history = History(tmp_path / "reports")
    night("2020-01-01")
    old = history.path.read_bytes()
    night("2020-01-02"), night("2020-01-03", auc=0.7)
    before = history.entries("fraud")
    history.path.unlink()
    if loss != "deleted":
        history.path.write_bytes(b"" if loss == "emptied" else old)
    said = night("2020-01-04", auc=0.7)
    assert (said.status, "got them back" in said.err) == (3, True)
    assert history.entries("fraud")[:3] == before


def test_a_lost_history_that_cannot_be_rebuilt_is_no_first_night(night, tmp_path):
    night("2020-01-01")
    (tmp_path / "reports/history.sqlite").unlink()
    (tmp_path / "reports/fraud/2020-01-01/report.json").write_text("{")
    for said in (night("2020-01-02"), night("2020-01-03")):
        assert (said.status, "cannot be rebuilt" in said.err) == (2, True)


def test_a_small_part_of_the_usual_rows_fails_until_it_is_accepted(night, tmp_path):
    assert [night(f"2020-01-0{day}").status for day in (6, 7, 8)] == [0] * 3
    said = night("2020-01-09", "--format", "html", rows=100)
    assert (said.status, "has only 100 rows, against a usual 2,000" in said.out) == (3, True)
    page = (tmp_path / "reports/fraud/report.html").read_text()
    assert "baseline_since = 2020-01-09" in re.sub("<.*?>", "", page)
    write_config(tmp_path, threshold=0.2)
    assert night("2020-01-10", rows=100).status == 2
    write_config(tmp_path, threshold=0.2, gate="no degraded", baseline_since="2020-01-09")
    assert night("2020-01-13", rows=100).status == 0
