"""Nightly runs that are killed at random moments, and the mails that still arrive.

    python -m tests.simulations.kills [KILLS]

Each killed night fails its gate, and four people are to be told. A quiet night follows one or two.
Half the moments lie anywhere after the run has marked its folder, and half after its documents are ready.
Those are on a logarithmic scale, since publishing takes milliseconds and mailing seconds.
"""

import datetime
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from reportgen.nightly.history import History
from tests.mail import mail_server
from tests.projects import COMMAND, stored, write_config, write_scores

PEOPLE = [f"{name}@example.test" for name in ("team", "boss", "copy", "blind")]
START = datetime.date(2020, 1, 1)


def started(folder, day, *, bad):
    date = START + datetime.timedelta(day)
    write_scores(folder / f"in/{date}.csv", day, rows=900 if bad else 1100)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return date, subprocess.Popen([*COMMAND, "run", f"--as-of={date}"], cwd=folder, process_group=0, **quiet)


def wait_for(run, folder, pattern):
    while run.poll() is None and not any(folder.glob(pattern)):
        time.sleep(0.001)
    return time.monotonic()


def signs(date):
    """That the run has begun, and that it is publishing."""
    return f".reportgen-under-way-{date}*", str(date)


def play(folder, mails, kills):
    random, out, tally = np.random.default_rng(0), folder / "reports", Counter()
    own, alerts, on_their_way = out / "fraud", [], []
    started(folder, 0, bad=False)[1].wait()
    date, run = started(folder, 1, bad=True)
    begun, ready = (wait_for(run, own, sign) for sign in signs(date))
    indexed = (out / "index.html").stat().st_mtime_ns
    while run.poll() is None and (out / "index.html").stat().st_mtime_ns == indexed:
        time.sleep(0.001)
    spans, day = (time.monotonic() - begun, time.monotonic() - ready), 2
    run.wait()
    while tally["Kills"] < kills:
        for _ in range(min(random.choice([1, 1, 2]), kills - tally["Kills"])):
            (date, run), late, before = started(folder, day, bad=True), int(random.integers(2)), len(mails)
            wait_for(run, own, signs(date)[late])
            time.sleep(spans[late] * (1000 ** -random.random() if late else random.random()))
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
            killed, day = run.wait() == -signal.SIGKILL, day + 1
            time.sleep(0.1)  # for the server to finish with what it has been handed
            alerts.append(date)
            on_their_way += mails[before:][-1:]
            entry = History(out).entry("fraud", date)
            state = (
                "before the record"
                if not entry
                else "with mail owed"
                if entry.delivered is not None
                else "later"
            )
            tally.update(["Kills", f"  {state}"] if killed else [])
            tally["Recorded without documents"] += bool(entry and not (own / f"{date}/report.json").exists())
        (date, run), day = started(folder, day, bad=False), day + 1
        tally["Next runs that failed"] += run.wait() != 0 or stored(own)["date"] != str(date)
        tally["Leftovers after them"] += len(list(out.rglob(".reportgen-*")))

    def counted(mails):
        return Counter((mail["Subject"].split()[1][:10], who) for mail in mails for who in mail.recipients)

    got, excused = counted(mails), counted(on_their_way)
    due = [(str(date), who) for date in alerts for who in PEOPLE]
    tally["Mails due"] = len(due)
    tally["Lost"] = sum(not got[each] for each in due)
    tally["Repeated, being on its way at the kill"] = sum(1 < got[each] <= 1 + excused[each] for each in due)
    tally["Repeated without cause"] = sum(got[each] > 1 + excused[each] for each in due)
    return tally


def main(kills=50):
    with tempfile.TemporaryDirectory() as folder, mail_server() as (address, mails):
        deliver = f"{address},{PEOPLE[1]}&cc={PEOPLE[2]}&bcc={PEOPLE[3]}"
        write_config(Path(folder), deliver=deliver, deliver_when="trouble", gate="rows>=1000")
        tally = play(Path(folder), mails, int(kills))
    for name in sorted(tally, key=lambda name: name != "Kills" and not name.startswith(" ")):
        print(f"{name}: {tally[name]}")
    faults = ("Lost", "Repeated without cause", "Recorded without documents", "Next runs that failed")
    return any(tally[name] for name in (*faults, "Leftovers after them"))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
