"""Making a config's digest from its history, and sending it on its weekday."""

import datetime
import hashlib
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.document.format import printing_fault
from reportgen.document.text.wording import Words
from reportgen.errors import InputError
from reportgen.nightly.delivery import Message, Tone, addresses
from reportgen.nightly.history import DIGEST, History
from reportgen.nightly.record import TREND_RUNS
from reportgen.options.dates import latest_real
from reportgen.options.file import Config
from reportgen.publishing.aside import is_our_page, keeping
from reportgen.publishing.lock import writing_in
from reportgen.publishing.swap import settle, swapping
from reportgen.records.presentation import presentation
from reportgen.runner.chronicles import chronicle_of, kept_reports, look_of
from reportgen.runner.outcome import Outcome
from reportgen.runner.sending import deliver

if TYPE_CHECKING:
    from reportgen.nightly.show.digest import Digest

PAGE, PDF = "digest.html", "digest.pdf"


def write_digest(config: Config, days: int | None = None) -> Outcome:
    """For the days up to the config's date."""
    History(config.out).check()
    _, files, warnings = _made(config, config.date, days or config.digest.days)
    with writing_in(config.out):
        return _published(config.out, files, warnings)


def due_date(config: Config) -> datetime.date | None:
    """The date of the digest that this run answers for: tonight's, or one whose night had no run at all."""
    if config.digest.weekday is None or config.date > latest_real(config.date):
        return None
    date = config.date - datetime.timedelta((config.date.weekday() - config.digest.weekday) % 7)
    if date == config.date:
        return date
    history, yesterday = History(config.out), config.date - datetime.timedelta(1)
    last = [entry.date for each in config.evaluations for entry in history.entries(each.name, 1, yesterday)]
    return date if last and max(last) < date else None


def tonights_digest(config: Config, due: datetime.date | None, *, sending: bool) -> Outcome | None:
    """Write the one that is due, and send each that is owed. It waits for what --only has left out."""
    history = History(config.out)
    try:
        complete = all(history.entry(each.name, config.date) for each in config.evaluations)
        owed = _owed(config) if sending else []
        dates = sorted(date for date in {*owed, due} if date and (complete or date != config.date))
        return _send(config, dates, sending=sending) if dates else None
    except Exception as error:  # the reports are out, and the index is still to be written
        return Outcome.failure("digest", error)


def send_owed_digests(config: Config) -> Outcome | None:
    return _send(config, dates, sending=True) if (dates := _owed(config)) else None


def _owed(config: Config) -> list[datetime.date]:
    return [entry.date for entry in History(config.out).undelivered(DIGEST)] if config.digest.deliver else []


def _send(config: Config, dates: list[datetime.date], *, sending: bool) -> Outcome:
    """Oldest first, so that the newest stays in the folder."""
    history, failed, outcomes = History(config.out), set[str](), []
    with writing_in(config.out):  # so that of two runs only one sends it
        for date in dates:
            digest, files, warnings = _made(config, date, config.digest.days)
            outcome = _published(config.out, files, warnings)
            for entry in history.undelivered(DIGEST):
                if sending and config.digest.deliver and entry.date == date:
                    to = addresses(config.digest.deliver)
                    outcome = deliver(outcome, _message(digest, files), to, history, entry, failed)
            outcomes.append(outcome)
    return replace(
        outcomes[-1],
        delivered=tuple(address for outcome in outcomes for address in outcome.delivered),
        delivery_error=next(filter(None, (outcome.delivery_error for outcome in outcomes)), None),
    )


def _made(config: Config, date: datetime.date, days: int) -> tuple["Digest", dict[str, bytes], list[str]]:
    from reportgen.nightly.show.digest import Digest, DigestPages  # it loads Matplotlib
    from reportgen.nightly.show.lines import line_of

    history, say, lines, reports = History(config.out), Words(config.language), [], {}
    for evaluation in config.evaluations:
        name = evaluation.name
        if entries := history.entries(name, TREND_RUNS + days, date):
            chronicle = chronicle_of(entries, date, days)
            lines.append(line_of(chronicle, look_of(evaluation.options), say))
            reports[name] = kept_reports(config.out / name, chronicle.nights, config.out)
    if not lines:
        raise InputError(f"There is no run up to {date} in {config.out}. 'reportgen run' makes one.")
    digest = Digest(lines, date, days, presentation(config.shared, {}), say)
    pages = DigestPages(digest, Path(config.shared.templates) if config.shared.templates else None)
    fault = printing_fault()
    files = {} if fault else {PDF: pages.pdf()}
    files[PAGE] = pages.html(reports, _sha256(files[PDF]) if files else None).encode()
    return digest, files, [*filter(None, [fault]), *pages.warnings]


def _published(out: Path, files: dict[str, bytes], warnings: list[str]) -> Outcome:
    """The page names its PDF by a hash, which tells that from a file of the user's."""
    settle(out)
    page, pdf = out / PAGE, out / PDF
    ours = page.read_bytes() if is_our_page(page) else b""
    theirs = [page] if page.is_file() and not ours else []
    if pdf.is_file() and _sha256(pdf.read_bytes()).encode() not in ours:
        theirs.append(pdf)
    with keeping(theirs) as notices, swapping(out, files, {PDF} - files.keys()):
        return Outcome("digest", paths=tuple(out / name for name in files), warnings=(*warnings, *notices))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _message(digest: "Digest", files: dict[str, bytes]) -> Message:
    name = next(iter(files))
    tone: Tone = "warning" if digest.groups.keys() & {"decide", "unchecked"} else "success"
    subject = digest.say(
        "format.of_model", model=f"{digest.say('digest.title')}, {digest.period}", text=digest.headlines[0]
    )
    return Message(subject, digest.message, tone, (name.replace(".", f"-{digest.date}."), files[name]))
