import json
import os
import pty
import subprocess
import time
from contextlib import suppress
from dataclasses import fields

import pytest

from reportgen.cli import meter
from reportgen.options import every_option
from reportgen.options.declaration import flag
from reportgen.options.operating import NightlyOptions
from tests.projects import COMMAND, contents, in_new_process, stored, write_config, write_scores

JSON = ("--format", "json")


@pytest.fixture(autouse=True)
def predictions(tmp_path):
    return write_scores(tmp_path / "fraud.csv")


def listing(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_writes_three_documents_under_the_files_stem_and_prints_their_paths(cli, tmp_path):
    said = cli("evaluate", "fraud.csv")
    assert (said.status, said.err) == (0, "")
    assert listing(tmp_path / "reports/fraud") == ["report.html", "report.json", "report.pdf"]
    assert said.out.splitlines()[-3:] == [f"reports/fraud/report.{kind}" for kind in ("html", "pdf", "json")]


@pytest.mark.parametrize("columns", ["80", "100"])
@pytest.mark.parametrize("command", ["evaluate", "init"])
def test_help_fits_sixty_lines_and_leads_to_the_rest(cli, monkeypatch, command, columns):
    monkeypatch.setenv("COLUMNS", columns)
    said = cli(command, "--help")
    assert said.status == 0
    assert len(said.out.splitlines()) <= 60
    assert all(f"\n  {name} " in said.out for name in ("--truth", "--out", "--help-all"))


def test_help_all_has_a_flag_for_every_option_under_its_group(cli):
    said = cli("evaluate", "--help-all")
    flags = {line.split()[0] for line in said.out.splitlines() if line.startswith("  --")} - {"--help-all"}
    assert flags == {flag(field.name) for field in set(every_option().values()) - set(fields(NightlyOptions))}
    assert said.out.index("Choose between") < said.out.index("--priority") < said.out.index("Watch a model")


@pytest.mark.parametrize("command", ["run", "render", "init", "history", "schedule", "send"])
def test_every_command_is_listed_and_has_help(cli, command):
    assert f"\n  {command} " in cli("--help").out
    said = cli(command, "--help")
    assert said.status == 0
    assert said.out.startswith(f"usage: reportgen {command}")


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["evalute", "fraud.csv"], "'evaluate'"),
        (["fraud.csv"], "reportgen evaluate fraud.csv"),
        (["evaluate"], "FILE"),
        (["evaluate", "absent.csv"], "absent.csv"),
        (["evaluate", "fraud.csv", "--min-recal", "0.8"], "--min-recall"),
        (["evaluate", "fraud.csv", "--min_recall=0.8"], "--min-recall"),
        (["evaluate", "fraud.csv", "--min-recall", "80"], "--min-recall"),
        (["evaluate", "fraud.csv", "--priority", "recal"], "'recall'"),
        (["evaluate", "fraud.csv", "--truth", "y_ture"], "y_true"),
        (["evaluate", "fraud.csv", "--as-of", "2026-02-30"], "--as-of"),
        (["evaluate", "fraud.csv", "--name", "../up"], "slash"),
        (["evaluate", "fraud.csv", "--out", "fraud.csv"], "is a file"),
        (["evaluate", "absent.csv", "--gate", "recal>=0.8"], "'recall'"),
        (["evaluate", "fraud.csv", "--gate", "no degraded"], "reportgen run"),
        (["render", "fraud.csv"], "not a reportgen result"),
        (["run"], "reportgen init"),
        (["run", "fraud.csv"], "reportgen evaluate"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(cli, tmp_path, words, named):
    said = cli(*words)
    assert (said.status, said.out) == (2, "")
    assert named in said.err
    assert said.err.count("Error:") == 1
    assert listing(tmp_path) == ["fraud.csv"]


def test_a_bug_exits_1_without_a_traceback(cli, monkeypatch):
    monkeypatch.setattr("reportgen.runner.single.evaluate_data", lambda *_: 1 / 0)
    said = cli("evaluate", "fraud.csv")
    assert said.status == 1
    assert "ZeroDivisionError" in said.err
    assert "Traceback" not in said.err


def test_a_failed_gate_exits_3_with_the_report_written(cli, tmp_path):
    said = cli("evaluate", "fraud.csv", *JSON, "--gate", "roc_auc>=0.99", "--gate", "rows>=10")
    assert (said.status, said.err) == (3, "Gate failed: roc_auc>=0.99\n")
    assert [gate["passed"] for gate in stored(tmp_path / "reports/fraud")["gates"]] == [False, True]


def test_a_negative_threshold_in_e_notation_is_a_value(cli, tmp_path):
    (tmp_path / "margins.csv").write_text("y_true,y_score\n1,2.5\n0,-3\n1,-0.000001\n")
    assert cli("evaluate", "--threshold", "-1e-05", "margins.csv", *JSON).status == 0
    assert stored(tmp_path / "reports/margins")["models"][0]["confusion"] == {
        "tp": 2,
        "fp": 0,
        "tn": 1,
        "fn": 0,
    }


def test_a_failure_leaves_the_earlier_report(cli, tmp_path):
    cli("evaluate", "fraud.csv", "--format", "md,json")
    before = contents(tmp_path / "reports")
    (tmp_path / "fraud.csv").write_text("y_true,y_score\n1,oops\n0,0.1\n")
    assert cli("evaluate", "fraud.csv").status == 2
    assert contents(tmp_path / "reports") == before


def test_fewer_formats_remove_our_old_documents_but_not_the_users_own(cli, tmp_path):
    (tmp_path / "summary.pdf").write_text("mine")
    cli("evaluate", "fraud.csv", "--out", ".", "--format", "md,json")
    cli("evaluate", "fraud.csv", "--out", ".", *JSON, "--threshold", "0.1")
    assert listing(tmp_path) == ["fraud.csv", "report.json", "summary.pdf"]


def test_the_input_is_never_replaced_by_its_report(cli, tmp_path):
    rows = '[{"y_true": 1, "y_score": 0.9}, {"y_true": 0, "y_score": 0.2}]'
    (tmp_path / "report.json").write_text(rows)
    assert "its own input" in cli("evaluate", "report.json", "--out", ".").err
    assert (tmp_path / "report.json").read_text() == rows


def test_render_makes_the_same_documents_without_the_data(cli, tmp_path, predictions):
    cli("evaluate", "fraud.csv", "--format", "html,md,json", "--language", "ja")
    predictions.unlink()
    assert (
        cli("render", "reports/fraud/report.json", "--out", "again", "--format", "html,md,json").status == 0
    )
    assert contents(tmp_path / "again") == contents(tmp_path / "reports/fraud")


def test_render_in_place_adds_to_the_folder_and_keeps_its_input(cli, tmp_path):
    cli("evaluate", "fraud.csv", *JSON)
    before = stored(tmp_path / "reports/fraud")
    assert cli("render", "reports/fraud", "--format", "md").status == 0
    assert listing(tmp_path / "reports/fraud") == ["report.json", "report.md"]
    assert stored(tmp_path / "reports/fraud") == before


def test_a_result_of_a_newer_format_is_neither_rendered_nor_replaced(cli, tmp_path):
    cli("evaluate", "fraud.csv", *JSON)
    path = tmp_path / "reports/fraud/report.json"
    path.write_text(json.dumps(stored(path.parent) | {"format": 2}))
    before = contents(tmp_path)
    for words in (["render", path], ["evaluate", "fraud.csv"]):
        said = cli(*words)
        assert said.status == 2
        assert "format 2" in said.err
    assert contents(tmp_path) == before


def test_init_writes_a_config_that_runs_and_never_overwrites_it(cli, tmp_path):
    assert cli("init", "fraud.csv", "--config", "nightly/mine.toml").status == 0
    text = (tmp_path / "nightly/mine.toml").read_text()
    assert cli("run", "nightly/mine.toml", *JSON).status == 0
    assert stored(tmp_path / "nightly/reports/fraud")["rows"] == 2000
    assert cli("init", "fraud.csv", "--config", "nightly/mine.toml", "--threshold", "0.1").status == 2
    assert (tmp_path / "nightly/mine.toml").read_text() == text


def test_init_says_when_its_config_cannot_run_yet(cli, tmp_path):
    (tmp_path / "odd.csv").write_text("a,b\n1,0.9\n0,0.2\n")
    assert "cannot run yet" in cli("init", "odd.csv").out
    assert "cannot run yet" not in cli("init", "fraud.csv", "--config", "ready.toml").out


def test_a_label_cannot_steer_the_terminal(cli):
    said = cli("evaluate", "fraud.csv", *JSON, "--truth", "\x1b[2J", "--title", "\x1b[2J")
    assert "\x1b" not in said.out + said.err + cli("evaluate", "fraud.csv", *JSON, "--title", "a\x1b[2J").out


def imported_by(tmp_path, *words):
    traced = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done = in_new_process(*words, cwd=tmp_path, env=traced)
    assert done.returncode == 0, done.stderr[-500:]
    return {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}


def test_help_imports_no_library(tmp_path):
    assert not imported_by(tmp_path, "evaluate", "--help") & {"numpy", "polars", "pydantic", "rich", "jinja2"}


@pytest.mark.parametrize("words", [["evaluate", "fraud.csv"], ["run"]])
def test_json_alone_imports_neither_matplotlib_nor_weasyprint(tmp_path, words):
    write_config(tmp_path, {"data": "fraud.csv"})
    if words == ["run"]:  # with an earlier run, so that the index has a trend to draw
        in_new_process("run", "--as-of", "2020-01-01", cwd=tmp_path)
    modules = imported_by(tmp_path, *words, *JSON)
    assert "polars" in modules
    assert not modules & {"matplotlib", "weasyprint"}


def test_a_terminal_shows_progress_and_then_the_verdict(tmp_path):
    ours, theirs = pty.openpty()
    terminal = {**os.environ, "TERM": "xterm"}
    shown = b""
    with subprocess.Popen(
        [*COMMAND, "evaluate", "fraud.csv", "--format", "md"],
        cwd=tmp_path,
        stdout=theirs,
        stderr=theirs,
        env=terminal,
    ) as process:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other side has closed
            while part := os.read(ours, 4096):
                shown += part
    os.close(ours)
    assert process.returncode == 0
    assert shown.index(b"writing the documents") < shown.index(b"reports/fraud/report.md")


def test_a_log_gets_plain_lines_for_long_work(monkeypatch, capsys):
    monkeypatch.setattr(meter, "FIRST_LINE_SECONDS", 0.01)
    logged = ""
    log = meter.LogMeter()
    log.update("fraud", "counting", 1500, 3000)
    with log:
        while not logged.endswith("\n"):
            time.sleep(0.01)
            logged += capsys.readouterr().err
    assert logged.endswith(" s] fraud: counting, 1,500 of 3,000 rows\n")


def test_a_closed_pipe_does_not_change_the_outcome(tmp_path):
    command = [*COMMAND, "evaluate", "fraud.csv", *JSON]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0
