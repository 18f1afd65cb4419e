"""A disk that is really full: a small tmpfs, in a mount namespace of the test's own."""

import subprocess
import sys

import pytest

from reportgen.nightly.history import History
from tests.programs import need
from tests.projects import stored, write_config, write_scores

NIGHTS = """
import os, shutil
from pathlib import Path
from reportgen.cli import execute
from reportgen.runner import workers

workers.APART = False  # a new process for each of these runs would take a minute
for free in range(0, 200_000, 12_288):
    execute(["run", "--as-of=2020-01-01"])
    disk = os.statvfs("disk")
    Path("disk/filler").write_bytes(bytes(disk.f_bavail * disk.f_frsize - free))
    status = execute(["run", "--as-of=2020-01-02"])
    shutil.copytree("disk/reports", f"after/{free}-{status:d}")
    Path("disk/filler").unlink()
    assert execute(["run", "--as-of=2020-01-02"]) == 0
    shutil.rmtree("disk/reports")
"""


def test_however_little_space_is_left_the_report_and_history_stay_whole(tmp_path):
    isolated = [need("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("unshare may not make a mount namespace here")
    write_config(tmp_path, out="disk/reports")
    for day in (1, 2):
        write_scores(tmp_path / f"in/2020-01-0{day}.csv", day, rows=1000 + day)
    script = 'mkdir disk && mount -t tmpfs -o size=1m none disk && "$0" -c "$1"'
    subprocess.run([*isolated, "sh", "-c", script, sys.executable, NIGHTS], cwd=tmp_path, check=True)
    outcomes = set()
    for out in (tmp_path / "after").iterdir():
        recorded = [entry.run.rows for entry in History(out).entries("fraud") if entry.run]
        shown = stored(out / "fraud")["rows"]
        assert recorded[0] == 1001
        assert shown in recorded
        assert (out / "index.html").read_text().rstrip().endswith("</html>")
        outcomes.add((out.name[-1], shown))
    assert {("2", 1001), ("0", 1002)} <= outcomes
    assert ("0", 1001) not in outcomes
