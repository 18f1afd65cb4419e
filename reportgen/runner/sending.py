"""Who is told what after a run, and sending it again."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen import document
from reportgen.document.text.catalog import known_language, messages
from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folder, end_killed_swaps
from reportgen.nightly.delivery import Message, Tone, addresses, send
from reportgen.nightly.history import Entry, History
from reportgen.nightly.run import Run
from reportgen.nightly.status import CHANGES
from reportgen.options import Options
from reportgen.options.dates import today
from reportgen.options.file import Config, Evaluation
from reportgen.publishing.lock import writing_in
from reportgen.result.stored import RESULT_FILE, read_result
from reportgen.runner.outcome import Outcome

_ATTACHMENTS = ("report.pdf", "summary.pdf", "report.html")
"""The first of these that was written is attached."""


def wants_message(options: Options, run: Run | None) -> bool:
    """`run` is None for an evaluation that failed."""
    return bool(options.deliver) and (options.deliver_when == "always" or run is None or _is_trouble(run))


def send_entry(
    outcome: Outcome, evaluation: Evaluation, out: Path, entry: Entry, failed: set[str] | None = None
) -> Outcome:
    """Send the entry's message to each recipient that has not had it, and note what is still owed.

    A recipient among those that have `failed` is not tried, and one that fails now joins them.
    """
    reached, sent, faults, unnoted = list(entry.delivered or ()), [], [], set[str]()
    failed = set() if failed is None else failed
    message = _message(entry, evaluation, out)

    def note(reached: Sequence[str] | None, fault: str | None = None) -> None:
        try:
            History(out).record_delivery(entry.name, entry.date, reached, fault)
        except InputError as error:
            unnoted.add(str(error))

    for address in addresses(evaluation.options.deliver):
        if address.digest in reached:
            continue
        causes = []
        for recipient, cause in send(message, address, reached, failed):
            causes.append(cause)
            if cause:
                failed.add(recipient)
            else:
                reached.append(recipient)
                note(reached)  # at once, so that a kill can repeat only the mail that is on its way
        if missed := [cause for cause in causes if cause]:
            some = f"{len(missed)} of {len(causes)} recipients: " if len(missed) < len(causes) else ""
            faults.append(f"{address}: {some}{missed[0]}")
        else:
            reached.append(address.digest)
            sent.append(str(address))
    remedy = "The next run, or 'reportgen send', tries again."
    fault = f"Not delivered to {'; '.join(faults)}. {remedy}" if faults else None
    note(reached if fault else None, fault)
    return replace(
        outcome, delivered=tuple(sent), delivery_error=fault, warnings=(*outcome.warnings, *unnoted)
    )


def send_backlog(evaluation: Evaluation, out: Path) -> list[Outcome]:
    """Send what other dates still owe, oldest first. A dead server costs one message's tries, not each's."""
    history, name, failed = History(out), evaluation.name, set[str]()
    if not (evaluation.options.deliver and history.undelivered(name)):
        return []
    with writing_in(out / name):  # so that of two runs only one sends it
        return [
            send_entry(Outcome(str(entry.date)), evaluation, out, entry, failed)
            for entry in history.undelivered(name)
            if entry.date != evaluation.date
        ]


def send_again(
    config: Config, only: Sequence[str], *, again: bool, date: datetime.date | None
) -> Iterator[Outcome]:
    """Send the messages still owed or, with `again` or a date, one run's message to every address."""
    history = History(config.out)
    evaluations = [evaluation for evaluation in config.only(only) if evaluation.options.deliver]
    if not evaluations:
        raise InputError(f'{config.path} names no address. Add one, as in deliver = ["${{SLACK_URL}}"].')
    if not history.names():
        raise InputError(f"There is no run to send in {config.out}. 'reportgen run' makes one.")
    for evaluation in evaluations:
        try:
            with writing_in(config.out / evaluation.name):
                end_killed_swaps(config.out / evaluation.name, history)
                for entry in _wanted(history, evaluation.name, again, date):
                    yield send_entry(Outcome(f"{entry.name} {entry.date}"), evaluation, config.out, entry)
        except InputError as error:
            yield Outcome.failure(evaluation.name, error)


def _wanted(history: History, name: str, again: bool, date: datetime.date | None) -> list[Entry]:
    if not (again or date):
        return history.undelivered(name)
    entry = history.entry(name, date) if date else next(iter(history.entries(name, 1, today())), None)
    if entry is None:
        raise InputError(f"There is no run{f' of {date}' if date else ''}. 'reportgen history' lists them.")
    return [replace(entry, delivered=())]


def _is_trouble(run: Run) -> bool:
    return bool(CHANGES & run.findings.keys() or run.failed_gates) or "critical" in run.findings.values()


def _message(entry: Entry, evaluation: Evaluation, out: Path) -> Message:
    words = messages(known_language(evaluation.options.language))
    heading = f"{evaluation.options.title or entry.name}, {entry.date}"
    if entry.error or entry.run is None:
        body = "\n\n".join(filter(None, (words[f"failure.{entry.failure or 'other'}"], entry.error)))
        return Message(f"{heading}: {words['delivery.failed']}", body, "failure")
    if entry.run.failed_gates:
        subject = f"{heading}: {words['delivery.gate_failed']}"
    else:
        subject = f"{heading}: {words['delivery.trouble']}" if _is_trouble(entry.run) else heading
    tone: Tone = "failure" if entry.run.failed_gates else "warning" if _is_trouble(entry.run) else "success"
    folder = dated_folder(out / entry.name, entry.date)
    try:
        result = read_result(folder / RESULT_FILE)
    except InputError:  # as when keep_days has deleted the documents since
        return Message(subject, ", ".join((*entry.run.failed_gates, *entry.run.findings)) or heading, tone)
    summary = document.summary(result)
    body = "\n\n".join((summary.verdict, *(f"• {finding}" for finding in summary.findings)))
    path = next((folder / name for name in _ATTACHMENTS if (folder / name).is_file()), None)
    return Message(subject, body, tone, (f"{entry.name}-{entry.date}{path.suffix}", path) if path else None)
