"""The digest's page 1, and how the nightly job sends it."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from reportgen.nightly import delivery
from reportgen.nightly.show.digest import DigestPages
from tests.document.conftest import pango  # noqa: F401
from tests.document.examples import page_texts
from tests.mail import mail_server
from tests.nightly.weeks import WEEKS, chronicle, digest
from tests.programs import need
from tests.projects import write_config, write_scores

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")


def test_each_model_is_told_once_under_what_it_needs():
    week = digest([chronicle(days, name) for name, days in WEEKS.items()])
    assert [(group, [line.title for line in lines]) for group, lines in week.groups.items()] == [
        ("decide", ["fallen"]),
        ("unchecked", ["never", "stopped", "once"]),
        ("recovered", ["recovered"]),
        ("changed", ["released"]),
        ("steady", ["steady"]),
    ]
    assert week.headlines == ["“fallen” needs a decision.", "3 models are going unchecked."]
    assert "• recovered: Nothing to do now. No better than guessing from 5 Jan to 6 Jan." in week.message
    further = DigestPages(week, None).html({}, None).partition('id="end-of-first-page"')[2]
    assert [name for name in WEEKS if f"<h2>{name} " in further] == ["released", "recovered", "fallen"]


@pytest.mark.usefixtures("pango")
def test_page_1_holds_twenty_troubled_models_on_small_paper_and_is_accessible(tmp_path):
    stories = [chronicle(days) for days in WEEKS.values()]
    stories += stories[-1:] * 13
    named = [replace(story, name=f"M{n:02} {'<b>long</b> ' * 9}") for n, story in enumerate(stories)]
    for language in ("en", "ja"):
        pages = DigestPages(digest(named, language, paper="letter", organisation="Northwind"), None)
        pages._stories = pages._stories[:1]  # the others are alike, and slow
        (tmp_path / f"{language}.pdf").write_bytes(content := pages.pdf())
        first, _ = page_texts(content)
        assert [n for n in range(20) if f"M{n:02} <b>" not in first] == [] and "Northwind" in first
    checked = subprocess.run(
        [need("verapdf"), "-f", "ua1", "--format", "text", *tmp_path.iterdir()],
        capture_output=True,
        text=True,
    )
    assert checked.stdout.count("PASS") == 2, checked.stdout


@pytest.fixture
def night(cli, tmp_path, monkeypatch):
    """Runs a day of January 2020, whose Mondays are the 6th and the 13th. Gives the status and new mails."""
    monkeypatch.setattr(delivery, "RETRY_SECONDS", 0)
    monkeypatch.setattr("apprise.plugins.email.NotifyEmail.request_rate_per_sec", 0)
    monkeypatch.setattr(DigestPages, "pdf", lambda pages: f"%PDF {pages.digest.date}".encode())
    monkeypatch.setattr("reportgen.runner.digest.printing_fault", lambda: None)
    config = write_config(tmp_path, {"name": "a"}, {"name": "b"}, data="in/{date}.csv")
    config.write_text(config.read_text() + '[digest]\nweekday = "Monday"\ndeliver = "${MAIL}"\n')

    def run(day, *words):
        write_scores(tmp_path / f"in/2020-01-{day:02}.csv", day, rows=300)
        return sent("run", "--jobs=1", "--as-of", f"2020-01-{day:02}", *words)

    def sent(*words):
        mails.clear()
        status = cli(*words).status
        return status, [
            (part.get_filename(), part.get_content()) for m in mails for part in m.iter_attachments()
        ]

    with mail_server() as (address, mails):
        monkeypatch.setenv("MAIL", address)
        run.command = sent
        yield run


NONE, MONDAYS = (0, []), (0, [("digest-2020-01-06.pdf", b"%PDF 2020-01-06")])


def test_the_job_sends_it_on_its_weekday_once_and_the_command_never_does(night, tmp_path):
    assert [night(5), night(6), night(6), night(7), night.command("send")] == [
        NONE,
        MONDAYS,
        NONE,
        NONE,
        NONE,
    ]
    assert 'href="digest.html"' in (tmp_path / "reports/index.html").read_text()
    assert [night(13, "--no-deliver"), night(14), night.command("digest", "--as-of=2020-01-13")] == [NONE] * 3


def test_it_waits_for_every_evaluation_and_makes_up_for_a_night_without_a_run(night):
    assert [night(6, "--only=a"), night(6, "--only=b")] == [NONE, MONDAYS]
    assert night(15)[1][0][0] == "digest-2020-01-13.pdf"


def test_it_stays_owed_through_a_kill_and_a_failed_delivery(night, tmp_path, monkeypatch):
    def killed(*_, **__):
        raise KeyboardInterrupt

    night(5)
    with monkeypatch.context() as patch:
        patch.setattr("reportgen.runner.run.produce_all", killed)
        assert night(6) == (130, [])
    with monkeypatch.context() as patch:
        patch.delenv("MAIL")
        assert night(7) == (4, [])
    assert "Still to be sent: the digest of 6 January 2020" in (tmp_path / "reports/index.html").read_text()
    assert [night.command("send"), night(8)] == [MONDAYS, NONE]


def test_it_needs_only_the_history_and_moves_the_users_files_aside(night, cli, tmp_path):
    night(2)
    for folder in ("in", "reports/a", "reports/b"):
        shutil.rmtree(tmp_path / folder)
    (tmp_path / "reports/digest.pdf").write_text("mine")
    said = [cli("digest", "--as-of", f"2020-01-0{day}", "--days", 3, "--language", "ja") for day in (2, 3)]
    assert [(each.status, "digest.yours.pdf" in each.err) for each in said] == [(0, True), (0, False)]
    assert "2020年1月1日〜1月3日" in (tmp_path / "reports/digest.html").read_text()


@pytest.mark.parametrize(
    ("table", "words", "named"),
    [
        ('weekday = "someday"', (), "line 5: In [digest]: weekday cannot be 'someday'"),
        ("dayz = 7", (), "'days'"),
        ('deliver = "boss@example.com"', (), "neither a URL nor a variable"),
        ("", ("--days", "0"), "from 1 to 366"),
        ("", (), "There is no run"),
    ],
)
def test_a_mistake_is_named(cli, tmp_path, table, words, named):
    config = write_config(tmp_path)
    config.write_text(f"{config.read_text()}[digest]\n{table}\n")
    said = cli("digest", *words)
    assert (said.status, named in said.err) == (2, True), said.err


def test_a_schedule_knows_the_digests_variables(cli, night):
    assert "MAIL" in cli("schedule").err
