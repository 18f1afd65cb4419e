import gc
import os
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from reportgen.cli import execute
from reportgen.runner.subprocesses import collect_seldom

# The tests already fill every core, and no Java program among them runs long enough to repay optimising.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
collect_seldom()


def pytest_collection_finish():
    """The tests and their libraries are millions of objects that stay alive, and need not be searched."""
    gc.freeze()


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    """A slow machine would otherwise add them to what a command prints."""
    monkeypatch.setattr("reportgen.cli.meter.FIRST_LINE_SECONDS", 1e6)


@pytest.fixture(autouse=True)
def lone_evaluations_run_here(monkeypatch):
    """Starting a process for each would take most of a second. Those processes' tests turn this back."""
    monkeypatch.setattr("reportgen.runner.workers.APART", False)
    monkeypatch.setattr("reportgen.runner.drawing.usable_cores", lambda: 1)


@dataclass(frozen=True)
class Said:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = execute(list(map(str, words)))
        return Said(status, *capsys.readouterr())

    return run
