"""What each command does with its arguments. `values` are options, still as they were typed."""

import shlex
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.cli.messages import say, show_outcome, show_paths, show_warnings
from reportgen.cli.meter import open_meter
from reportgen.errors import InputError
from reportgen.options import Options
from reportgen.runner.outcome import Outcome, Status, overall


def evaluate(files: list[str], **values: Any) -> Status:
    from reportgen.runner.drawing import drawing_ahead

    with drawing_ahead(_formats(values)) as draw, open_meter() as meter:
        from reportgen.runner.single import evaluate_once

        outcome = evaluate_once(files, values, partial(meter.update, ""), reports=Path("reports"), draw=draw)
    show_outcome(outcome)
    return outcome.status


def _formats(values: dict[str, Any]) -> tuple[str, ...]:
    """Validation takes a while to load, and the second core need not wait for it without a --format."""
    if values.get("format") is None:
        return Options.format
    from reportgen.options.validation import parse_options

    return parse_options(values).format


def run(config: Path, only: list[str], jobs: int | None, no_deliver: bool, **values: Any) -> Status:
    from reportgen.runner.run import run_config

    def finished(outcome: Outcome) -> None:
        with meter.finishing(outcome.name):
            show_outcome(outcome, f"{outcome.name}: ")
            say()

    with open_meter() as meter:
        batch = run_config(
            config,
            values,
            only=only,
            jobs=jobs,
            deliver=not no_deliver,
            progress=meter.update,
            finished=finished,
        )
    if batch.digest:
        show_paths(batch.digest, "digest: ")
    show_warnings(batch.warnings)
    say(f"{len(batch.results)} of {len(batch.outcomes)} reports written for {batch.date}.", style="bold")
    say(str(batch.index), style="cyan")
    return batch.status


def render(result: Path, **values: Any) -> Status:
    from reportgen.runner.documents import render_again

    with open_meter() as meter:
        outcome = render_again(result, values, partial(meter.update, ""))
    show_paths(outcome)
    return Status.DONE


def init(files: list[str], config: Path, **values: Any) -> Status:
    from reportgen.runner.starter import write_starter

    ready = write_starter(files, values, config)
    step = "Check it" if ready else "It cannot run yet: fill in what its comments ask for"
    say(f"Wrote {config}. {step}, then: {shlex.join(['reportgen', 'run', str(config)])}")
    return Status.DONE


def history(
    config: Path, only: list[str], out: Path | None, last: int | None, format: str, forget: str | None
) -> Status:
    from reportgen.cli import listing

    if forget is not None:
        listing.forget(config, out, only, forget)
        return Status.DONE
    if last is not None and last < 1:
        raise InputError(f"--last cannot be {last}. It must be at least 1.")
    layout = {"table": listing.as_table, "csv": listing.as_csv, "json": listing.as_json}[format]
    say(layout(listing.past_runs(config, out, only, last)).rstrip("\n"))
    return Status.DONE


def digest(config: Path, days: int | None, **values: Any) -> Status:
    from reportgen.options.file import checked_days
    from reportgen.runner.digest import write_digest
    from reportgen.runner.run import checked_config

    span = None if days is None else checked_days(days, "--days")
    show_paths(write_digest(checked_config(config, values), span))
    return Status.DONE


def schedule(
    config: Path,
    at: str,
    weekly: str | None,
    kind: str,
    env_file: Path | None,
    install: bool,
    remove: bool,
    into: Path | None,
) -> Status:
    from reportgen.cli import scheduling

    if (install or remove) and kind != "cron":
        raise InputError(f"--install and --remove manage only the crontab. For {kind}, use --into FOLDER.")
    if into and kind == "cron":
        raise InputError("--into is for --kind systemd or github. For cron, use --install.")
    if remove:
        scheduling.remove_job(config)
    else:
        scheduling.show_job(
            scheduling.nightly_job(config, kind, at, weekly, env_file), kind, into, install=install
        )
    return Status.DONE


def send(config: Path, only: list[str], again: bool, **values: Any) -> Status:
    from reportgen.runner.digest import send_owed_digests
    from reportgen.runner.index import write_index
    from reportgen.runner.run import checked_config
    from reportgen.runner.sending import send_again

    checked = checked_config(config, values)
    statuses = []
    for outcome in send_again(checked, only, again=again, date=checked.date if values["as_of"] else None):
        show_paths(outcome, f"{outcome.name}: ")
        statuses.append(outcome.status)
    if not only and (sent := send_owed_digests(checked)):
        show_paths(sent, "digest: ")
        statuses.append(sent.status)
    if statuses:
        show_warnings(write_index(checked)[1])
    else:
        say("No message is waiting. --again sends the latest report once more.")
    return overall(statuses)
