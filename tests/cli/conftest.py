from dataclasses import dataclass

import pytest

from reportgen.cli import execute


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
