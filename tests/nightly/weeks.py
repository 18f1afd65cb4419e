"""An evaluation's history in memory, from a setting for each day."""

import datetime
from dataclasses import replace

from reportgen.document.text.wording import Words
from reportgen.nightly.history import Entry
from reportgen.nightly.measure import Tonight, apply_history, run_of
from reportgen.nightly.run import Past
from reportgen.nightly.show.digest import Digest
from reportgen.nightly.show.lines import line_of
from reportgen.records.presentation import Presentation
from reportgen.records.source import Period
from reportgen.runner.chronicles import chronicle_of
from tests.simulations.nightly import START, Setting, pool

GOOD = Setting("binary", 0.92, rows=6000)
BAD, DEAD = replace(GOOD, quality=0.75), replace(GOOD, quality=0.5)
WEEKS = {
    "steady": [GOOD] * 8,
    "released": [GOOD] * 5 + [replace(GOOD, name="v2")] * 3,
    "recovered": [GOOD] * 4 + [DEAD] * 2 + [GOOD] * 2,
    "stopped": [GOOD] * 3 + [None] * 5,
    "once": [GOOD] + [None] * 7,
    "never": ["failed"] * 8,
    "fallen": [GOOD] * 4 + ["failed"] + [replace(BAD, name="v2")] * 3,
}


def day(number):
    return START + datetime.timedelta(number - 1)


def chronicle(days, name="m", *, lag=0, recorded=None, accepted_on=None):
    """From 1 January. A day is a Setting, "failed", or None if no run was tried. Data lags runs by `lag`."""
    entries = []
    for number, setting in enumerate(days, 1):
        date = day(number + lag)
        if setting == "failed":
            entries.append(Entry(name, date, None, "No file.", None, None, "no_input", recorded))
        elif setting:
            result = pool(setting, 16)[number % 16]
            source = result.source.model_copy(update={"fingerprint": str(number)})
            dated = {"date": date, "period": Period.of(day(number)), "source": source, "findings": []}
            since = day(accepted_on[1]) if accepted_on and number >= accepted_on[0] else None
            past = Past(runs=[entry.run for entry in entries if entry.run], baseline_since=since)
            tonight = Tonight(result.model_copy(update=dated), past)
            run = run_of(apply_history(tonight), tonight)
            entries.append(Entry(name, date, run, None, None, None, None, recorded))
    return chronicle_of(entries, day(len(days) + lag))


def digest(stories, language="en", **look):
    say = Words(language)
    lines = [line_of(story, Presentation(), say) for story in stories]
    return Digest(lines, stories[0].date, 7, Presentation(**look), say)
