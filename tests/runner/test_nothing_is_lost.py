"""Whole runs that are really killed, really cannot write, or really overlap."""

import datetime
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest

import reportgen
from reportgen.nightly import delivery
from reportgen.nightly.history import History
from reportgen.options.file import read_config
from reportgen.publishing.lock import writing_in
from reportgen.runner import night
from reportgen.runner.workers import produce_all
from tests.projects import COMMAND, contents, in_new_process, stored, write_config, write_scores

# The work is done once. A fork is then killed at its n-th file operation, transaction or mail.
KILLED_AT_STEP = """
import itertools, os, shutil, sqlite3, sys
from pathlib import Path
from reportgen.nightly import delivery
from reportgen.runner import night, workers
from reportgen.runner.run import run_config

workers.APART = False
config = Path("reportgen.toml")
work, done = night._evaluated, []
night._evaluated = lambda *arguments: done.append(work(*arguments)) or done[0]
delivery._notify = lambda *_: None
assert run_config(config, {"as_of": sys.argv[1], "out": "warm"}).status == 3
night._evaluated = lambda *_: done[0]

def step(*_):
    if next(steps) == last:
        os.kill(os.getpid(), 9)

def connect(*arguments, real=sqlite3.connect, **settings):
    connection = real(*arguments, **settings)
    connection.set_trace_callback(lambda text: text == "COMMIT" and connection.total_changes and step())
    return connection

def notify(service, message):
    step()
    with open(f"killed/{last}/mails", "a") as mails:
        print(service.targets[0][1], message.subject, file=mails)

for last in itertools.count():
    shutil.copytree("reports", f"killed/{last}")
    if not os.fork():
        steps, sqlite3.connect, delivery._notify = itertools.count(), connect, notify
        sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove", "os.rmdir") and step())
        os._exit(run_config(config, {"as_of": sys.argv[1], "out": f"killed/{last}"}, here=True).status)
    if os.wait()[1] != 9:
        break
"""


@pytest.fixture
def config(tmp_path):
    """One night has run, and the next one's predictions are there."""
    for day in (1, 2):
        write_scores(tmp_path / f"in/2020-01-0{day}.csv", day, rows=1000 + day)
    path = write_config(tmp_path, format="md,json")
    assert reportgen.run(path, as_of="2020-01-01").status == 0
    return path


def shown(folder):
    return {name: (folder / name).read_bytes() for name in ("report.md", "report.json")}


def recorded(out):
    return [entry.run.rows for entry in History(out).entries("fraud") if entry.run]


@pytest.mark.filterwarnings("ignore:.*was killed", "ignore:'imghdr' is deprecated")
@pytest.mark.parametrize("date", ["2020-01-02", "2020-01-01"], ids=["a new date", "a rerun"])
def test_killed_at_any_step_all_is_whole_and_the_next_run_sends_the_alert(
    tmp_path, config, monkeypatch, date
):
    people = ["a@example.test", "b@example.test"]
    deliver = f"mailto://127.0.0.1?from=me@example.test&to={','.join(people)}"  # nothing connects to it
    write_config(tmp_path, format="md,json", gate="rows>=1000", deliver=deliver, deliver_when="trouble")
    write_scores(tmp_path / f"in/{date}.csv", rows=900)
    write_scores(tmp_path / "in/2019-12-31.csv")
    subprocess.run([sys.executable, "-c", KILLED_AT_STEP, date], cwd=tmp_path, check=True)
    outs = sorted((tmp_path / "killed").iterdir(), key=lambda path: int(path.name))
    old, new = shown(tmp_path / "reports/fraud"), shown(outs[-1] / "fraud")
    assert old != new and len(outs) > 20
    mails, repeated, done, work = [], 0, [], night._evaluated
    monkeypatch.setattr(
        delivery, "_notify", lambda to, mail: mails.append(f"{to.targets[0][1]} {mail.subject}")
    )
    monkeypatch.setattr(night, "_evaluated", lambda *given: (done or done.append(work(*given)) or done)[0])
    for out in outs:
        assert shown(out / "fraud") in (old, new)
        assert all(shown(out / f"fraud/{e.date}") in (old, new) for e in History(out).entries("fraud"))
        assert 900 in recorded(out) or shown(out / "fraud") == shown(out / "fraud/2020-01-01") == old
        assert (out / "index.html").read_text().rstrip().endswith("</html>")
        mails[:] = (out / "mails").read_text().splitlines() if (out / "mails").exists() else []
        # An earlier date, so that its own documents do not hide what it has put on top.
        assert reportgen.run(config, as_of="2019-12-31", out=out, format="json").status == 0
        assert list(out.rglob(".reportgen-*")) == []
        if 900 in recorded(out):
            assert shown(out / "fraud") == shown(out / f"fraud/{date}") == new
            assert set(mails) == {f"{who} fraud, {date}: a gate failed" for who in people}
        elif date == "2020-01-02":
            assert mails == [f"{who} fraud, {date}: no report could be made" for who in people]
        else:
            assert (shown(out / "fraud"), mails) == (old, [])
        repeated += len(mails) - len(set(mails))
    assert repeated == len(people)  # each was once killed between its mail and the note of that


@pytest.mark.parametrize("full_at", ["the documents", "the history"])
def test_out_of_space_leaves_the_report_and_history_whole(tmp_path, config, full_at):
    out = tmp_path / "reports"
    if full_at == "the history":  # make it the one file that is past the limit
        (entry,) = History(out).entries("fraud")
        for day in range(1, 60):
            History(out).record(
                "other", entry.run.model_copy(update={"date": datetime.date.fromordinal(day)})
            )
    limit = 4096 if full_at == "the documents" else (out / "history.sqlite").stat().st_size // 2
    before = contents(out / "fraud")
    done = in_new_process(
        "run",
        config,
        "--as-of=2020-01-02",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert done.returncode == 2
    assert ("Cannot write in" if full_at == "the documents" else "Cannot use the history") in done.stderr
    assert (contents(out / "fraud"), recorded(out)) == (before, [1001])
    assert reportgen.run(config, as_of="2020-01-02").status == 0
    assert recorded(out) == [1001, 1002]


def test_a_failure_that_the_history_cannot_take_is_still_on_the_index(tmp_path, config, monkeypatch):
    def refuse(*_):
        raise reportgen.InputError("The database is full")

    monkeypatch.setattr(History, "_write", refuse)
    with pytest.warns(UserWarning, match="The database is full"):
        batch = reportgen.run(config, as_of="2020-01-02")
    assert "The database is full" in batch.index.read_text()


def test_overlapping_runs_do_not_mix(tmp_path, config):
    rival = write_config(tmp_path / "rival", format="md,json", out="../reports")
    write_scores(tmp_path / "rival/in/2020-01-02.csv", rows=3000)
    runs = [
        subprocess.Popen([*COMMAND, "run", path, "--as-of", "2020-01-02"], stdout=subprocess.DEVNULL)
        for path in (config, rival, config, rival)
    ]
    assert [run.wait() for run in runs] == [0] * 4
    folder = tmp_path / "reports/fraud"
    reportgen.render(folder, tmp_path / "again", format="md,json")
    assert shown(folder) == shown(folder / "2020-01-02") == shown(tmp_path / "again")
    assert recorded(folder.parent) == [1001, stored(folder)["rows"]]


def test_a_run_waits_for_the_one_before_it(tmp_path, config):
    waiting = threading.Event()
    evaluations = read_config(config, {"as_of": "2020-01-02"}).evaluations
    outcomes = produce_all(
        evaluations, tmp_path / "reports", 1, lambda _, stage, *__: "waiting" in stage and waiting.set()
    )
    second = threading.Thread(target=list, args=[outcomes])
    with writing_in(tmp_path / "reports/fraud"):
        second.start()
        assert waiting.wait(60)
        assert recorded(tmp_path / "reports") == [1001]
    second.join()
    assert recorded(tmp_path / "reports") == [1001, 1002]


def test_a_worker_that_is_killed_fails_only_its_own_evaluation(tmp_path, config, monkeypatch):
    started, start = [], subprocess.Popen

    def doomed_at_first(*words, **settings):
        started.append(process := start(*words, **settings))
        if started[0] is process:
            process.send_signal(signal.SIGKILL)
        return process

    monkeypatch.setattr(subprocess, "Popen", doomed_at_first)
    shutil.rmtree(tmp_path / "reports")
    write_config(tmp_path, *({"name": name} for name in "abc"), data="in/2020-01-01.csv")
    with pytest.warns(UserWarning, match="was killed"):
        batch = reportgen.run(config, jobs=2)
    assert (batch.status, len(batch.results), len(batch.errors)) == (1, 2, 1)
