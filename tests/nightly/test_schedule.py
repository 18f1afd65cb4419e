import datetime
import os
import re
import shlex
import subprocess
import time
from types import SimpleNamespace

import pytest
import yaml

from tests.programs import need
from tests.projects import stored, write_config, write_scores

AWKWARD = 'it\'s 100% "done" $HOME `id` \\%d [a] é'


@pytest.fixture
def config(tmp_path):
    write_scores(tmp_path / AWKWARD / "fraud.csv")
    return write_config(tmp_path / AWKWARD, {"data": "fraud*.csv"}, out="50% out")


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """The file behind a stand-in for the crontab program, which is all that is on the PATH."""
    table, program = tmp_path / "table", tmp_path / "bin/crontab"
    program.parent.mkdir()
    program.write_text(
        f"#!/bin/sh\nPATH=/usr/bin:/bin table={shlex.quote(str(table))}\n"
        'if [ "$1" = - ]; then cat > "$table"\n'
        'elif [ -e "$table" ]; then cat "$table"\n'
        "else echo 'no crontab for you' >&2; exit 1; fi\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    return table


def as_cron_reads(line):
    """crontab(5): an unescaped % ends the command, and an escaped one loses its backslash."""
    return re.split(r"(?<!\\)%", line.split(" ", 5)[5])[0].replace(r"\%", "%")


@pytest.mark.parametrize(
    "reading", [as_cron_reads, lambda line: line.split(" ", 5)[5]], ids=["cron", "pasted"]
)
def test_the_cron_line_runs_in_an_empty_environment(cli, config, reading):
    line = cli("schedule", config, "--at", "2:05").out.strip()
    assert line.startswith("5 2 * * * ")
    subprocess.run(["/bin/sh", "-c", reading(line)], env={}, cwd="/", check=True)
    assert stored(config.parent / "50% out/fraud")["rows"] == 2000
    assert "1 of 1 reports" in (config.parent / "50% out/nightly.log").read_text()


def test_the_cron_line_reads_its_variables_from_a_file(cli, tmp_path):
    write_scores(tmp_path / "fraud.csv")
    write_config(tmp_path, {"data": "fraud.csv"}, deliver="${HOOK}")
    assert "--env-file" in cli("schedule").err
    (tmp_path / "secrets.env").write_text("HOOK='no such scheme'\n")
    line = cli("schedule", "--env-file", "secrets.env").out
    assert subprocess.run(["/bin/sh", "-c", as_cron_reads(line)], env={}).returncode == 4
    assert "does not understand" in (tmp_path / "reports/nightly.log").read_text()


def test_install_and_remove_touch_only_their_own_line(cli, tmp_path, config, crontab):
    other = write_config(tmp_path / "other")
    assert cli("schedule", other, "--install").status == 0
    crontab.write_bytes(b"MAILTO=me\n# caf\xe9\n\n" + crontab.read_bytes() + b"0 1 * * * backup\n")
    before = crontab.read_bytes()
    cli("schedule", config, "--install", "--at", "02:00")
    line = cli("schedule", config, "--install", "--at", "11:30pm").out
    assert line.startswith("30 23 ")
    assert crontab.read_bytes() == before + line.encode()
    config.unlink()
    assert "Removed" in cli("schedule", config, "--remove").out
    assert crontab.read_bytes() == before
    assert "no job" in cli("schedule", config, "--remove").out


def test_an_unreadable_crontab_is_not_taken_for_an_empty_one(cli, config, crontab):
    crontab.mkdir()
    said = cli("schedule", config, "--install")
    assert said.status == 2
    assert "left alone" in said.err


@pytest.mark.parametrize("at", ["24:00", "2", "02:60", "13pm", "* * * * *"])
def test_an_impossible_time_is_refused(cli, config, at):
    assert "02:00" in cli("schedule", config, "--at", at).err


def test_a_line_break_in_a_path_is_refused(cli, tmp_path):
    said = cli("schedule", write_config(tmp_path / "a\n* * * * * b"))
    assert (said.status, said.out) == (2, "")


def test_systemd_accepts_the_units_and_reads_the_folder_as_it_is(cli, tmp_path, config):
    analyze = need("systemd-analyze")
    (config.parent / "secrets.env").touch()
    said = cli(
        "schedule",
        config,
        "--kind",
        "systemd",
        "--into",
        "units",
        "--env-file",
        config.parent / "secrets.env",
    )
    units = said.out.splitlines()
    assert [unit.rsplit(".")[-1] for unit in units] == ["service", "timer"]
    done = subprocess.run([analyze, "verify", *units], capture_output=True, text=True)
    assert done.returncode == 0
    assert "reportgen" not in done.stderr
    debug = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run([analyze, "verify", units[0]], capture_output=True, text=True, env=debug).stdout
    assert f"WorkingDirectory: {config.parent}\n" in dump


def test_actionlint_accepts_the_workflow_which_keeps_the_history(cli, tmp_path):
    (tmp_path / ".git").mkdir()
    config = write_config(
        tmp_path / "it's 100% $(here): #1", deliver=["${SLACK_URL}", "mailtos://me:${WORD}@x.test"]
    )
    text = cli("schedule", config, "--kind", "github", "--at", "03:15").out
    done = subprocess.run([need("actionlint"), "-"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    steps = {
        step.get("uses", step.get("id")): step for step in yaml.safe_load(text)["jobs"]["report"]["steps"]
    }
    restore, save = steps["actions/cache/restore@v5"]["with"], steps["actions/cache/save@v5"]["with"]
    assert restore["path"] == save["path"] == f"{config.parent.name}/reports"
    assert save["key"].startswith(restore["restore-keys"])
    assert steps["reports"]["env"] == {
        "REPORTGEN_CONFIG": f"{config.parent.name}/reportgen.toml",
        "SLACK_URL": "${{ secrets.SLACK_URL }}",
        "WORD": "${{ secrets.WORD }}",
    }
    assert '"15 3 * * *"' in text
    assert str(tmp_path) not in text


def test_the_workflows_history_outlasts_its_cache(cli, tmp_path):
    def git(*words):
        subprocess.run([need("git"), *map(str, words)], check=True, capture_output=True)

    (tmp_path / ".git").mkdir()
    config = write_config(tmp_path / "it's $(here)")
    job = yaml.safe_load(cli("schedule", config, "--kind", "github").out)["jobs"]["report"]
    scripts = {step.get("id"): step.get("run") for step in job["steps"]}
    git("init", "--bare", origin := tmp_path / "origin")

    def ran(step, runner):
        shell, env = ["bash", "-eo", "pipefail", "-c", scripts[step]], os.environ | job["env"]
        return subprocess.run(shell, cwd=runner, env=env, capture_output=True).returncode == 0

    for week in range(3):
        git("clone", origin, runner := tmp_path / f"runner{week}")
        history = runner / config.parent.name / "reports/history.sqlite"
        assert ran("restore", runner)
        history.parent.mkdir(parents=True, exist_ok=True)
        with history.open("a") as file:
            file.write(str(week))
        assert ran("keep", runner)
    assert history.read_text() == "012"
    origin.rename(tmp_path / "unreachable")
    assert not ran("restore", runner)


def test_a_weekly_job_in_each_kind(cli, tmp_path):
    write_config(tmp_path)
    assert cli("schedule", "--weekly", "Sunday").out.startswith("0 2 * * 0 ")
    assert "OnCalendar=Mon *-*-* 02:00:00" in cli("schedule", "--weekly", "mon", "--kind", "systemd").out
    assert '"0 2 * * 6"' in cli("schedule", "--weekly", "sat", "--kind", "github").out
    assert "monday" in cli("schedule", "--weekly", "s").err


def test_a_job_is_given_the_variables_and_extras_that_its_config_needs(cli, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("AWS_PROFILE", "mine")
    write_config(tmp_path, {"name": "a", "data": "s3://bucket/{date}.parquet", "engine": "spark"})
    text = cli("schedule", "--kind", "github").out
    assert re.findall(r"secrets\.AWS_(\w+)", text) == [
        "ACCESS_KEY_ID",
        "SECRET_ACCESS_KEY",
        "REGION",
        "ENDPOINT_URL",
    ]
    assert "reportgen[cjk,spark]" in text and "setup-java" in text
    assert subprocess.run([need("actionlint"), "-"], input=text, text=True).returncode == 0
    (tmp_path / "job.env").write_text("export AWS_PROFILE=mine\n")
    assert "will not see AWS_ENDPOINT_URL" in cli("schedule", "--env-file", "job.env").err
    assert (
        "ignores a line that starts with 'export'"
        in cli("schedule", "--env-file", "job.env", "--kind", "systemd").err
    )


@pytest.mark.parametrize(
    ("evaluation", "extras", "secrets"),
    [
        ({"data": "postgresql://me:${WORD}@db/prod", "query": "select 1"}, "cjk,sql", ["WORD"]),
        ({"data": "${WAREHOUSE}", "query": "select 1"}, "cjk,sql", ["WAREHOUSE"]),
        ({"data": "scores.sqlite", "query": "select 1"}, "cjk", []),
        ({"data": "lake"}, "cjk,delta", []),
        ({"data": "scores.csv", "format": ["html", "xlsx"]}, "cjk,office", []),
        ({"data": "gs://bucket/lake"}, "cjk,delta", []),
    ],
)
def test_a_job_is_ready_for_its_database_or_table(cli, tmp_path, monkeypatch, evaluation, extras, secrets):
    for name in [name for name in os.environ if name.startswith("GOOGLE_")]:
        monkeypatch.delenv(name)
    (tmp_path / "lake/_delta_log").mkdir(parents=True)
    write_config(tmp_path, {"name": "a"} | evaluation)
    text = cli("schedule", "--kind", "github").out
    assert f"reportgen[{extras}]" in text
    assert re.findall(r"secrets\.(\w+)", text) == secrets


def test_cron_on_macos_warns_of_sleep(cli, tmp_path, monkeypatch):
    write_config(tmp_path)
    monkeypatch.setattr("reportgen.cli.scheduling.sys", SimpleNamespace(platform="darwin"))
    assert "while the machine sleeps" in cli("schedule").err


def test_the_night_on_which_the_clocks_go_forward_is_not_skipped(cli, tmp_path, monkeypatch):
    write_config(tmp_path)
    monkeypatch.setattr("reportgen.nightly.schedule.today", lambda: datetime.date(2026, 1, 1))
    try:
        with monkeypatch.context() as berlin:
            berlin.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
            time.tzset()
            assert "OnCalendar=2026-03-29 03:00:00" in cli("schedule", "--kind", "systemd").out
            assert "2026-03-29" in cli("schedule").err
            assert cli("schedule", "--at", "04:00").err == ""
    finally:
        time.tzset()


def test_a_workflow_that_was_edited_is_kept(cli, tmp_path):
    write_config(tmp_path)
    path = tmp_path / cli("schedule", "--kind", "github", "--into", "flows").out.strip()
    path.write_text("my steps")
    assert ".yml.old" in cli("schedule", "--kind", "github", "--into", "flows").err
    assert path.with_suffix(".yml.old").read_text() == "my steps"
