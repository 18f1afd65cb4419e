"""Who is told what after a run, and sending it again."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen import document
from reportgen.document.text.wording import Words
from reportgen.errors import InputError
from reportgen.nightly.archive import dated_folder, end_killed_swaps
from reportgen.nightly.delivery import Address, Message, Tone, addresses, send
from reportgen.nightly.history import Entry, History
from reportgen.nightly.run import CHANGES, Run
from reportgen.options import Options
from reportgen.options.dates import today
from reportgen.options.file import Config, Evaluation
from reportgen.publishing.lock import writing_in
from reportgen.result.stored import RESULT_FILE, read_result
from reportgen.runner.chronicles import chronicle_of, chronicle_until, look_of
from reportgen.runner.outcome import Outcome
from reportgen.runner.site import attachment_name

_ATTACHMENTS = ("report.pdf", "summary.pdf", "report.html")
"""The first of these that was written is attached."""


def wants_message(options: Options, run: Run | None) -> bool:
    """`run` is None for an evaluation that failed."""
    return bool(options.deliver) and (options.deliver_when == "always" or run is None or _is_trouble(run))


def send_entry(
    outcome: Outcome, evaluation: Evaluation, out: Path, entry: Entry, failed: set[str] | None = None
) -> Outcome:
    history, to = History(out), addresses(evaluation.options.deliver)
    message = _message(entry, evaluation, history)
    return deliver(outcome, message, to, history, entry, set() if failed is None else failed)


def deliver(
    outcome: Outcome,
    message: Message,
    to: Sequence[Address],
    history: History,
    entry: Entry,
    failed: set[str],
) -> Outcome:
    """Send the entry's message to each recipient that has not had it, and note what is still owed.

    A recipient among those that have `failed` is not tried, and one that fails now joins them.
    """
    reached, sent, faults, unnoted = list(entry.delivered or ()), [], [], set[str]()

    def note(reached: Sequence[str] | None, fault: str | None = None) -> None:
        try:
            history.record_delivery(entry.name, entry.date, reached, fault)
        except InputError as error:
            unnoted.add(str(error))

    for address in to:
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
    if not (evaluations or config.digest.deliver):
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


def _message(entry: Entry, evaluation: Evaluation, history: History) -> Message:
    from reportgen.nightly.show.lines import line_of  # it loads the words of every finding

    options, say = evaluation.options, Words(evaluation.options.language)
    try:
        chronicle = chronicle_until(history, entry)
    except InputError:  # a history that cannot be read is itself what there is to tell
        chronicle = chronicle_of([entry], entry.date)
    day, line = chronicle.nights[-1].day, line_of(chronicle, look_of(options), say)
    heading, step = f"{options.title or entry.name}, {day}", say("step.label", action=line.step.action)
    if entry.error or entry.run is None:
        body = "\n\n".join(filter(None, (say(f"failure.{entry.failure or 'other'}"), entry.error, step)))
        return Message(f"{heading}: {say('delivery.failed')}", body, "failure")
    subject, tone = _subject(heading, entry.run, say)
    folder = dated_folder(history.out / entry.name, entry.date)
    try:
        result = read_result(folder / RESULT_FILE)
    except InputError:  # as when keep_days has deleted the documents since
        return Message(subject, say.sentences(step, line.step.reason), tone)
    summary = document.summary(result)
    body = "\n\n".join((summary.verdict, step, *(f"• {finding}" for finding in summary.findings)))
    path = next((folder / name for name in _ATTACHMENTS if (folder / name).is_file()), None)
    attachment = (attachment_name(entry.name, day, path.suffix), path.read_bytes()) if path else None
    return Message(subject, body, tone, attachment)


def _subject(heading: str, run: Run, say: Words) -> tuple[str, Tone]:
    if run.failed_gates:
        return f"{heading}: {say('delivery.gate_failed')}", "failure"
    if _is_trouble(run):
        return f"{heading}: {say('delivery.trouble')}", "warning"
    return heading, "success"
