"""Drawing in a second process changes nothing but the time."""

import signal
import subprocess

import pytest

import reportgen
from reportgen.document import documents
from reportgen.runner import drawing
from tests.document.examples import counted


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(drawing, "usable_cores", lambda: 2)


@pytest.fixture
def started(monkeypatch):
    processes, start = [], subprocess.Popen

    def remembered(*words, **settings):
        processes.append(start(*words, **settings))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", remembered)
    return processes


def test_the_documents_are_the_same_bytes(monkeypatch, started):
    result = counted(5, 1, 1, 5)
    monkeypatch.setattr(drawing, "draw_here", None)
    with drawing.drawing_ahead(["pdf"]) as draw:
        made = draw(result, ["html", "pdf"], language="ja")
    assert made == documents(result, ["html", "pdf"], language="ja")
    assert started[0].returncode is not None


def test_if_that_process_is_killed_they_are_drawn_here(started):
    with drawing.drawing_ahead(["pdf"]) as draw:
        started[0].send_signal(signal.SIGKILL)
        assert list(draw(counted(5, 1, 1, 5), ["md"]).files) == ["report.md"]


def test_a_faulty_template_is_told_as_usual(tmp_path):
    (tmp_path / "report.html.j2").write_text("{{ unknown }}")
    with drawing.drawing_ahead(["pdf"]) as draw, pytest.raises(reportgen.InputError, match="line 1"):
        draw(counted(5, 1, 1, 5), ["html"], templates=tmp_path)


def test_no_process_starts_without_a_pdf(started):
    with drawing.drawing_ahead(["html", "json"]):
        assert started == []
