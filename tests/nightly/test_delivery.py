"""Against a real mail server and a real HTTP server, both started here on loopback."""

import base64
import json
import logging
import os
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reportgen.nightly import delivery
from reportgen.nightly.delivery import Address
from tests.mail import mail_server
from tests.projects import contents, write_config, write_scores

# Apprise's mail plugin imports this module where Python still has it.
pytestmark = pytest.mark.filterwarnings("ignore:'imghdr' is deprecated")

TOKEN = "s3cr3t-t0ken"
FIRST = ("run", "--as-of", "2020-01-01")


@pytest.fixture(autouse=True)
def predictions(tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "RETRY_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return write_scores(tmp_path / "in/2020-01-01.csv")


@pytest.fixture
def inbox(monkeypatch):
    monkeypatch.setattr("apprise.plugins.email.NotifyEmail.request_rate_per_sec", 0)
    with mail_server() as (address, mails):
        monkeypatch.setenv("MAIL", address)
        yield mails


@pytest.fixture
def hook(monkeypatch):
    """Answers with its `statuses` in turn, then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            server.paths.append(self.path)
            time.sleep(server.slowness)
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.statuses, server.paths, server.slowness = [], [], [], 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HOOK", f"json://127.0.0.1:{server.server_port}/{TOKEN}")
        yield server
        server.shutdown()


def test_mail_and_webhook_carry_the_verdict_and_the_pdf(cli, tmp_path, inbox, hook):
    write_config(tmp_path, deliver=["${MAIL}", "${HOOK}"], format="pdf")
    said = cli(*FIRST)
    assert said.status == 0
    verdict, pdf = said.out.splitlines()[1], (tmp_path / "reports/fraud/report.pdf").read_bytes()
    ((mail,), (post,)) = inbox, hook.posts
    assert mail["Subject"].startswith("fraud, 2020-01-01")
    assert verdict[:30] in mail.get_body(["plain"]).get_content()
    assert [(part.get_filename(), part.get_content()) for part in mail.iter_attachments()] == [
        ("fraud-2020-01-01.pdf", pdf)
    ]
    assert post["message"].startswith(verdict)
    assert base64.b64decode(post["attachments"][0]["base64"]) == pdf


def test_on_trouble_a_quiet_night_sends_nothing_and_a_failed_load_does(cli, tmp_path, hook):
    write_config(tmp_path, deliver="${HOOK}", deliver_when="trouble", gate="rows>=1000")
    assert (cli(*FIRST).status, hook.posts) == (0, [])
    assert cli("run", "--as-of", "2020-01-02").status == 2
    write_scores(tmp_path / "in/2020-01-03.csv", seed=3, rows=500)
    assert cli("run", "--as-of", "2020-01-03").status == 3
    write_scores(tmp_path / "in/2020-01-04.csv", seed=4, auc=0.7)
    assert cli("run", "--as-of", "2020-01-04").status == 0
    assert [post["type"] for post in hook.posts] == ["failure", "failure", "warning"]
    assert "2020-01-02.csv" in hook.posts[0]["message"]


def test_a_history_that_stops_the_whole_run_is_trouble_too(cli, tmp_path, hook):
    write_config(tmp_path, deliver="${HOOK}", deliver_when="trouble")
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/history.sqlite").write_text("not a database, " * 100)
    assert cli(*FIRST).status == 2
    assert "history.sqlite" in hook.posts[0]["message"]


def test_nothing_is_sent_unless_configured_and_wanted(cli, tmp_path, hook):
    write_config(tmp_path)
    assert [cli(*FIRST).status, cli("send").status] == [0, 2]
    write_config(tmp_path, deliver="${HOOK}")
    assert [cli(*FIRST, "--no-deliver").status, cli("send").status] == [0, 0]
    assert hook.posts == []


def test_a_passing_failure_is_retried(cli, tmp_path, hook):
    write_config(tmp_path, deliver="${HOOK}")
    hook.statuses = [503]
    assert (cli(*FIRST).status, len(hook.posts)) == (0, 2)


def test_a_lasting_failure_exits_4_and_is_sent_again_only_where_it_failed(
    cli, tmp_path, inbox, hook, predictions
):
    write_config(tmp_path, deliver=["${MAIL}", "${HOOK}"])
    hook.statuses = [500] * 3
    said = cli(*FIRST)
    assert (said.status, len(hook.posts), len(inbox)) == (4, 3, 1)
    assert "address 2 (${HOOK}): the server answered 500" in said.err
    assert "answered 500" in (tmp_path / "reports/index.html").read_text()
    predictions.unlink()
    assert (cli("send").status, len(hook.posts), len(inbox)) == (0, 4, 1)
    assert hook.posts[-1] == hook.posts[0]
    assert "answered 500" not in (tmp_path / "reports/index.html").read_text()
    assert "No message" in cli("send").out
    assert (cli("send", "--again").status, len(hook.posts), len(inbox)) == (0, 5, 2)


@pytest.mark.parametrize("spelled_out", [False, True])
def test_no_secret_reaches_a_file_a_message_or_a_log(cli, tmp_path, hook, caplog, spelled_out):
    caplog.set_level(logging.DEBUG)
    address = f"json://me:{TOKEN}@127.0.0.1:{hook.server_port}/{TOKEN}" if spelled_out else "${HOOK}"
    write_config(tmp_path, deliver=[address, f"nonsense://{TOKEN}"], format="md,json")
    hook.statuses = [403] * 3
    said = cli(*FIRST)
    assert said.status == 4
    assert TOKEN not in said.out + said.err + caplog.text + cli("schedule").out
    assert not any(TOKEN.encode() in content for content in contents(tmp_path / "reports").values())


def test_an_unset_variable_is_named_and_the_report_is_kept(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("NOWHERE", raising=False)
    write_config(tmp_path, deliver="${NOWHERE}")
    said = cli(*FIRST)
    assert said.status == 4
    assert "NOWHERE is not set" in said.err
    assert (tmp_path / "reports/fraud/report.json").exists()


def test_users_text_stays_text_in_a_mail(cli, tmp_path, inbox):
    write_config(tmp_path, deliver="${MAIL}", title="不正\r\nBcc: other@example.test", unit="<b>rows</b>")
    cli(*FIRST)
    (mail,) = inbox
    assert mail["Bcc"] is None
    assert mail["Subject"].startswith("不正 Bcc: other@example.test")
    assert mail.get_content_type() == "text/plain"
    assert "<b>rows</b>" in mail.get_content()


def test_a_password_is_quoted_but_a_path_is_not(monkeypatch):
    monkeypatch.setenv("WORD", "p@ss/#1")
    monkeypatch.setenv("PLACE", "a/b")
    assert Address("jsons://me:${WORD}@host/${PLACE}", 1).url() == "jsons://me:p%40ss%2F%231@host/a/b"


def test_a_value_in_a_query_is_quoted_but_a_whole_query_is_not(monkeypatch):
    monkeypatch.setenv("WORD", "a&to=b+c#d")
    monkeypatch.setenv("REST", "x=1&y=2")
    assert (
        Address("mailto://host?pass=${WORD}&${REST}", 1).url()
        == "mailto://host?pass=a%26to%3Db%2Bc%23d&x=1&y=2"
    )


def test_one_dead_recipient_costs_the_others_no_further_copy(cli, tmp_path, inbox, monkeypatch):
    monkeypatch.setenv("MAIL", os.environ["MAIL"] + ",gone@example.test,boss@example.test")
    write_config(tmp_path, deliver="${MAIL}")
    said = cli(*FIRST)
    assert (said.status, cli("send").status, "1 of 3 recipients" in said.err) == (4, 4, True)
    assert sorted(mail["To"] for mail in inbox) == ["boss@example.test", "team@example.test"]


def test_a_webhook_slower_than_apprises_own_limit_gets_one_post(cli, tmp_path, hook, monkeypatch):
    monkeypatch.setattr("apprise.url.URLBase.socket_read_timeout", 0.05)
    write_config(tmp_path, deliver="${HOOK}")
    hook.slowness = 0.2
    assert (cli(*FIRST).status, len(hook.posts)) == (0, 1)


def test_a_rerun_that_sends_nothing_leaves_the_message_owed(cli, tmp_path, hook):
    write_config(tmp_path, deliver="${HOOK}")
    hook.statuses = [500] * 3
    assert [cli(*FIRST).status, cli(*FIRST, "--no-deliver").status, len(hook.posts)] == [4, 0, 3]
    assert "Delivery failed" in (tmp_path / "reports/index.html").read_text()
    assert (cli("send").status, len(hook.posts)) == (0, 4)


def test_teams_gets_neither_backslashes_nor_the_users_markup(cli, tmp_path, hook, monkeypatch):
    monkeypatch.setenv("TEAMS", f"workflow://127.0.0.1:{hook.server_port}/abc/def?image=no")
    posted = []

    def post(url, data, **_):
        posted.append(json.loads(data))
        return type("Answer", (), {"status_code": 200})

    monkeypatch.setattr("apprise.plugins.workflows.requests.post", post)  # it speaks only HTTPS
    write_config(tmp_path, deliver="${TEAMS}", unit="[a](b)")
    assert cli(*FIRST).status == 0
    text = posted[0]["attachments"][0]["content"]["body"][-1]["text"]
    assert "\\" not in text and "［a］(b)" in text


def test_a_lone_evaluation_that_is_killed_is_recorded_and_told(cli, tmp_path, hook, monkeypatch):
    from reportgen.runner import workers

    def doomed(*words, start=subprocess.Popen, **settings):
        (process := start(*words, **settings)).send_signal(signal.SIGKILL)
        return process

    monkeypatch.setattr(workers, "APART", True)
    monkeypatch.setattr(subprocess, "Popen", doomed)
    write_config(tmp_path, deliver="${HOOK}", deliver_when="trouble", language="ja")
    assert cli(*FIRST, "--jobs", 1).status == 1
    assert hook.posts[0]["message"].startswith("処理が途中で停止しました")
    assert "failed" in cli("history").out


def test_copies_get_one_mail_whoever_else_is_tried_again(cli, tmp_path, inbox, monkeypatch):
    more = (
        ",gone@example.test,boss@example.test&cc=copy@example.test,boss@example.test&bcc=blind@example.test"
    )
    monkeypatch.setenv("MAIL", os.environ["MAIL"] + more)
    write_config(tmp_path, deliver="${MAIL}")
    assert (cli(*FIRST).status, cli("send").status) == (4, 4)
    got = sorted(who.partition("@")[0] for mail in inbox for who in mail.recipients)
    assert got == ["blind", "boss", "copy", "team"]
    assert inbox[0]["Cc"] == "boss@example.test, copy@example.test" and "blind" not in str(inbox[0])


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("word", ["a%41&b=c+d#%2541", "100%"])
def test_a_secret_in_a_query_arrives_unchanged(cli, tmp_path, inbox, hook, monkeypatch, word):
    monkeypatch.setenv("PW", word)
    mail = os.environ["MAIL"] + "&user=me&pass=${PW}&mode=insecure"
    write_config(tmp_path, deliver=[mail, os.environ["HOOK"] + "?:key=${PW}"])
    assert cli(*FIRST).status == 0
    assert (inbox[0].login.password.decode(), hook.posts[0]["key"]) == (word, word)


def test_each_run_sends_what_is_owed_and_a_dead_server_is_not_tried_for_every_night(cli, tmp_path, hook):
    write_config(tmp_path, deliver="${HOOK}", deliver_when="trouble")
    hook.statuses = [500] * 99
    assert [cli("run", "--as-of", f"2019-12-0{day}").status for day in (1, 2, 3)] == [2] * 3
    hook.posts.clear()
    assert (cli(*FIRST).status, len(hook.posts)) == (4, 3)
    hook.posts.clear(), hook.statuses.clear()
    said = cli(*FIRST)
    assert [post["title"][7:17] for post in hook.posts] == ["2019-12-01", "2019-12-02", "2019-12-03"]
    assert (said.status, "about 2019-12-02" in said.out) == (0, True)
    assert (cli(*FIRST).status, len(hook.posts)) == (0, 3)


def test_a_killed_runs_message_is_on_the_index_until_it_is_sent(cli, tmp_path, hook):
    write_config(tmp_path, deliver="${HOOK}", deliver_when="trouble")
    (tmp_path / "reports/fraud").mkdir(parents=True)
    (tmp_path / "reports/fraud/.reportgen-under-way-2019-12-31").touch()
    index = tmp_path / "reports/index.html"
    assert (cli(*FIRST, "--no-deliver").status, hook.posts) == (0, [])
    assert "Still to be sent: the message for 31 December 2019" in index.read_text()
    assert (cli(*FIRST).status, len(hook.posts), "Still to be sent" in index.read_text()) == (0, 1, False)
