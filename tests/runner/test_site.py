"""An evaluation's pages stay true as runs come, go and fail."""

import re

import pytest

from tests.projects import write_config, write_scores

NAME = "a b#é"


@pytest.fixture
def night(cli, tmp_path):
    write_config(
        tmp_path, {"name": NAME, "data": "in/{date}.csv"}, format="html,md", sections="checks", keep_days=4
    )

    def run(day, *, fails=False):
        if not fails:
            write_scores(tmp_path / f"in/2020-01-0{day}.csv", day, rows=200)
        return cli("run", "--as-of", f"2020-01-0{day}")

    return run


def linked(folder):
    """By page, the days of the runs that it leads to."""
    pages = sorted(folder.rglob("report.html"))
    hrefs = {page: re.findall(r'href="([^"#]*report\.html)"', page.read_text()) for page in pages}
    assert [href for page, own in hrefs.items() for href in own if not (page.parent / href).is_file()] == []
    return {
        page.parent.name[-1]: "".join(sorted(set(re.findall(r"2020-01-0(\d)", " ".join(own)))))
        for page, own in hrefs.items()
    }


def test_links_follow_a_backfill_a_forgotten_run_and_retention(night, cli, tmp_path):
    folder = tmp_path / "reports" / NAME
    night(1), night(3), night(2)
    assert linked(folder) == {"1": "2", "2": "13", "3": "12", "é": "12"}
    cli("history", "--forget", "2020-01-02")
    assert night(5).err == ""
    assert linked(folder) == {"3": "5", "5": "3", "é": "3"}


def test_the_mark_on_an_old_report_stays_through_a_rerun_and_a_render_and_goes_with_its_cause(
    night, cli, tmp_path
):
    folder = tmp_path / "reports" / NAME

    def marked():
        return ["This report is old" in (folder / name).read_text() for name in ("report.html", "report.md")]

    night(1), night(2, fails=True)
    assert marked() == [True, True]
    night(1)
    assert marked() == [True, True]
    (folder / "report.json").write_bytes((folder / "2020-01-01/report.json").read_bytes())
    assert (cli("render", folder, "--format", "md").status, marked()) == (0, [True, True])
    cli("history", "--forget", "2020-01-02")
    assert marked() == [False, False]


def test_a_page_that_the_user_has_edited_is_never_rewritten(night, tmp_path):
    night(1)
    page = tmp_path / "reports" / NAME / "2020-01-01/report.html"
    page.write_text(edited := page.read_text() + "my notes")
    night(2)
    assert page.read_text() == edited
