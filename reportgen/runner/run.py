"""All the evaluations of a config."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from reportgen import document
from reportgen.engine.gates import parse_gates
from reportgen.errors import InputError
from reportgen.nightly.archive import under_way
from reportgen.nightly.delivery import addresses
from reportgen.nightly.history import History
from reportgen.options.dates import latest_real
from reportgen.options.file import Config, Evaluation, read_config
from reportgen.publishing.lock import writing_in
from reportgen.result import Result
from reportgen.runner.digest import due_date, tonights_digest
from reportgen.runner.failures import failure_entry
from reportgen.runner.outcome import Outcome, Status, overall
from reportgen.runner.recovery import recover
from reportgen.runner.sending import send_backlog, send_entry
from reportgen.runner.site import mark_as_old
from reportgen.runner.workers import BatchProgress, produce_all


@dataclass(frozen=True)
class ConfigRun:
    outcomes: tuple[Outcome, ...]
    """In the config's order."""
    date: datetime.date
    index: Path
    warnings: tuple[str, ...] = ()
    """About the whole batch."""
    digest: Outcome | None = None
    """If one was written or sent."""

    @property
    def results(self) -> dict[str, Result]:
        """By name, the evaluations that made a report."""
        return {outcome.name: outcome.result for outcome in self.outcomes if outcome.result}

    @property
    def errors(self) -> dict[str, str]:
        """By name, why the others made none."""
        return {outcome.name: outcome.error for outcome in self.outcomes if outcome.error}

    @property
    def status(self) -> Status:
        """The exit status of `reportgen run`."""
        return overall(outcome.status for outcome in (*self.outcomes, self.digest) if outcome)


def checked_config(path: Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """The config, with every mistake in its own text found before any work starts.

    A logo or template can go missing any night, so those fail only their own evaluation, and are reported.
    """
    config = read_config(path, overrides)
    for evaluation in config.evaluations:
        options = evaluation.options
        with evaluation.location.faults():
            parse_gates(options.gate, options.task, remembered=True)
            addresses(options.deliver)
            document.check_options(replace(options, logo=None, templates=None))
    try:
        addresses(config.digest.deliver)
    except InputError as error:
        raise InputError(f"{config.path}: In [digest]: {error.marked}") from None
    return config


def run_config(
    path: Path,
    overrides: Mapping[str, Any],
    *,
    only: Sequence[str] = (),
    jobs: int | None = None,
    deliver: bool = True,
    here: bool = False,
    progress: BatchProgress = lambda *_: None,
    finished: Callable[[Outcome], None] = lambda _: None,
) -> ConfigRun:
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs cannot be {jobs}. It must be at least 1.")
    config = checked_config(path, overrides if deliver else {**overrides, "deliver": []})
    evaluations = {evaluation.name: evaluation for evaluation in config.only(only)}
    try:
        _prepare(config.out)
    except InputError as error:
        for name, evaluation in evaluations.items():  # at night, nobody reads standard error
            _concluded(Outcome.failure(name, error), evaluation, config, progress)
        raise
    # What a killed run owes does not depend on whether this one sends.
    as_written = config if deliver else read_config(path, overrides)
    outcomes, earlier, due = {}, {}, due_date(config)
    if due and deliver and config.digest.deliver:
        with suppress(InputError):  # the evaluations will meet the same fault, and tell of it
            History(config.out).owe_digest(due)  # first, so that no kill loses it
    with under_way(config.out, evaluations, config.date):
        for evaluation in as_written.only(only):
            earlier[evaluation.name] = _caught_up(evaluation, config, deliver=deliver)
        refused = [outcome for outcome in earlier.values() if outcome.error]
        ready = [evaluation for name, evaluation in evaluations.items() if not earlier[name].error]
        for outcome in chain(refused, produce_all(ready, config.out, jobs, progress, here=here)):
            name = outcome.name
            outcome = _concluded(outcome, evaluations[name], config, progress)
            outcome = _marked_if_old(outcome, evaluations[name], config)
            outcomes[name] = replace(
                outcome,
                warnings=(*earlier[name].warnings, *outcome.warnings),
                delivered=(*earlier[name].delivered, *outcome.delivered),
                delivery_error=outcome.delivery_error or earlier[name].delivery_error,
            )
            finished(outcomes[name])
    failures = [failure_entry(o, evaluations[o.name], config) for o in outcomes.values() if o.error]
    from reportgen.runner.index import (
        write_index,  # it loads the templates, which the workers need not wait for
    )

    digest = tonights_digest(config, due, sending=deliver)
    index, warnings = write_index(config, failures)
    if config.date > latest_real(config.date):
        forget = f"'reportgen history --forget {config.date}' removes it"
        warnings.append(f"{config.date} is in the future, so this run outranks no real one. {forget}.")
    return ConfigRun(
        tuple(outcomes[name] for name in evaluations), config.date, index, tuple(warnings), digest
    )


def _caught_up(evaluation: Evaluation, config: Config, *, deliver: bool) -> Outcome:
    """Recover, and send what earlier runs owe. This comes first, since tonight's may be killed as well."""
    name = evaluation.name
    try:
        outcome = Outcome(name, warnings=tuple(recover(evaluation, config)))
    except Exception as error:
        return Outcome.failure(name, error)
    try:
        sent = send_backlog(evaluation, config.out) if deliver else []
    except Exception as error:  # whatever stops these messages, tonight's run goes on
        return replace(outcome, delivery_error=Outcome.failure(name, error).error)
    faults = (f"The message of {each.name}: {each.delivery_error}" for each in sent if each.delivery_error)
    return replace(
        outcome,
        delivered=tuple(f"{address}, about {each.name}" for each in sent for address in each.delivered),
        delivery_error=next(faults, None),
    )


def _marked_if_old(outcome: Outcome, evaluation: Evaluation, config: Config) -> Outcome:
    """Also after a success, since that may be the rerun of a date before a failed one."""
    folder, templates = config.out / evaluation.name, evaluation.options.templates
    try:
        latest = History(config.out).entries(evaluation.name, 1, latest_real(config.date))
        if latest and latest[0].error and folder.is_dir():
            with writing_in(folder):
                mark_as_old(folder, config.date, Path(templates) if templates else None)
    except Exception as error:  # whatever stops this, the rest of the batch goes on
        fault = (
            f"The standing report could not be marked as old. {Outcome.failure(outcome.name, error).error}"
        )
        return replace(outcome, warnings=(*outcome.warnings, fault))
    return outcome


def _prepare(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the output folder {out}: {error.strerror}.") from None
    History(out).check()


def _concluded(outcome: Outcome, evaluation: Evaluation, config: Config, progress: BatchProgress) -> Outcome:
    """Record a failure, and send tonight's message. Under the lock, no overlapping run sends it too."""
    with ExitStack() as stack:
        if evaluation.options.deliver:
            with suppress(InputError):  # a folder that cannot be written must still be told of
                stack.enter_context(writing_in(config.out / evaluation.name))
        return _told(outcome, evaluation, config, progress)


def _told(outcome: Outcome, evaluation: Evaluation, config: Config, progress: BatchProgress) -> Outcome:
    history = History(config.out)
    entry = failure_entry(outcome, evaluation, config) if outcome.error else None
    if entry:
        try:
            history.record_failure(entry)
        except InputError as error:
            outcome = replace(outcome, warnings=(*outcome.warnings, f"The failure was not recorded. {error}"))
    if not evaluation.options.deliver:
        return outcome
    try:
        entry = entry or history.entry(evaluation.name, evaluation.date)
        if entry is None or entry.delivered is None:
            return outcome
        progress(evaluation.name, "sending", 0, None)
        return send_entry(outcome, evaluation, config.out, entry)
    except Exception as error:  # whatever stops this message, the rest of the batch goes on
        return replace(outcome, delivery_error=Outcome.failure(evaluation.name, error).error)
