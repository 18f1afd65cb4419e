import re
import shlex
from pathlib import Path

import pytest

from docs.generate import pages
from reportgen.cli import execute
from tests.simulations import __main__ as rates

ROOT = Path(__file__).parents[1]
JOBS = dict(part.split("\n", 1) for part in (ROOT / "docs/jobs.md").read_text("utf-8").split("\n## ")[1:])


@pytest.mark.parametrize("job", JOBS)
def test_each_job_runs_and_says_what_the_manual_quotes(job, tmp_path, monkeypatch, capsys):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    commands, quoted = re.search(r"```sh\n(.+?)\n```\n\n> (.+?)\n\n", JOBS[job], re.DOTALL).groups()
    for line in commands.replace("\\\n", " ").splitlines():
        assert execute([*shlex.split(line)[1:], "--format", "json"]) == 0
    assert " ".join(quoted.split()) in " ".join(capsys.readouterr().out.split())


def test_the_reference_pages_match_the_declarations():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_links_lead_to_files():
    broken = [
        (page.name, target)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
        if not (page.parent / target).exists()
    ]
    assert not broken


def test_the_page_of_rates_has_every_simulation():
    page = rates.PAGE.read_text("utf-8")
    assert list(rates.figures(page)) == list(rates.SECTIONS), "run `make simulate`"


def test_links_lead_to_headings():
    def headings(page):
        titles = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = [
        (page.name, target, heading)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text("utf-8"))
        if heading not in headings(page.parent / target if target else page)
    ]
    assert not broken
