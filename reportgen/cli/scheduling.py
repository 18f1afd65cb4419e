"""What `reportgen schedule` prints, writes or installs."""

import os
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from reportgen.cli.messages import say, show_warnings
from reportgen.errors import InputError
from reportgen.nightly import crontab
from reportgen.nightly.schedule import (
    Job,
    cron_line,
    job_name,
    parse_time,
    skipped_days,
    systemd_units,
)
from reportgen.nightly.workflow import github_workflow
from reportgen.options.dates import parse_weekday
from reportgen.options.names import typed_path
from reportgen.publishing.aside import keeping
from reportgen.publishing.lock import writing_in
from reportgen.publishing.swap import replace_file
from reportgen.runner.needs import EXTRAS, extras_of, variables_of
from reportgen.runner.run import checked_config


def nightly_job(config_path: Path, kind: str, at: str, weekly: str | None, env_file: Path | None) -> Job:
    """The config is checked now, when someone is there to read the error."""
    time, weekday = parse_time(at), None if weekly is None else parse_weekday(weekly, "--weekly")
    config = checked_config(config_path)
    if env_file and not env_file.is_file():
        raise InputError(f"There is no file {env_file} for --env-file.")
    if (
        env_file
        and kind == "systemd"
        and (exported := [name for word, name in _assignments(env_file) if word])
    ):
        raise InputError(
            f"systemd ignores a line that starts with 'export'. In {env_file}, write {exported[0]}=... alone."
        )
    return Job(
        config=_absolute(config.path),
        out=Path(os.path.realpath(config.out)),
        at=time,
        env_file=env_file and _absolute(env_file),
        variables=variables_of(config, elsewhere=kind == "github"),
        extras=extras_of(config, elsewhere=kind == "github"),
        weekday=weekday,
    )


def _assignments(env_file: Path) -> list[tuple[str, str]]:
    """For each variable that the file sets: any `export` before it, and its name."""
    try:
        return re.findall(r"(?m)^[ \t]*(export[ \t]+)?(\w+)=", env_file.read_text("utf-8", "replace"))
    except OSError as error:
        raise InputError(f"Cannot read {env_file}: {error.strerror}.") from None


def _local_warnings(job: Job, kind: str) -> Iterator[str]:
    given = [name for _, name in _assignments(job.env_file)] if job.env_file else []
    if names := ", ".join(name for name in job.variables if name not in given):
        remedy = (
            f"Add them to {job.env_file.name}." if job.env_file else "Name a file of them with --env-file."
        )
        yield f"the job will not see {names} from your shell. {remedy}"
    for extra in (extra for extra in job.extras if extra in EXTRAS and not find_spec(EXTRAS[extra])):
        yield f"the config needs reportgen's {extra!r} extra, which is not installed here."
    if kind == "cron" and sys.platform == "darwin":
        yield "cron on macOS skips the job while the machine sleeps."
    if kind == "cron" and (days := skipped_days(job)):
        yield f"the clocks skip {job.at:%H:%M} on {days[0]}, and some crons then skip the job. 04:00 is safe."


def show_job(job: Job, kind: str, into: Path | None, *, install: bool) -> None:
    """The job alone goes to standard output, and advice to standard error."""
    if kind == "cron":
        _show_cron(job, install)
    elif kind == "systemd":
        units = systemd_units(job)
        _show_files(units, into, "~/.config/systemd/user")
        say(f"Start it with: systemctl --user enable --now {job_name(job.config)}.timer", problem=True)
        say("To run while you are logged out: loginctl enable-linger", problem=True)
    else:
        workflow = github_workflow(job)
        _show_files(workflow, into, ".github/workflows")
        if any("vars.REPORTGEN_SOURCE" in text for text in workflow.values()):
            say("Set the repository's variable REPORTGEN_SOURCE to git+URL of reportgen.", problem=True)
        if job.variables:
            say(f"Add {', '.join(job.variables)} to the repository's secrets.", problem=True)
        return
    show_warnings(_local_warnings(job, kind))


def remove_job(config_path: Path) -> None:
    """This works even if the config has been deleted."""
    removed = crontab.set_entry(job_name(_absolute(config_path)), None)
    say(f"Removed the job for {config_path}." if removed else f"The crontab has no job for {config_path}.")


def _absolute(path: Path) -> Path:
    """A config that is a link keeps its own folder, since its paths are relative to that."""
    return typed_path(path).parent.resolve() / path.name


def _show_cron(job: Job, install: bool) -> None:
    line = cron_line(job)
    if install:
        replaced = crontab.set_entry(job_name(job.config), line)
        say(f"{'Replaced' if replaced else 'Installed'} the job, {job.pace} at {job.at:%H:%M}:", problem=True)
    say(line)


def _show_files(files: dict[str, str], into: Path | None, usual_folder: str) -> None:
    if into is None:
        say("\n".join(f"# {usual_folder}/{name}\n{text}" for name, text in files.items()).rstrip())
        say(f"Save with: --into {usual_folder}", problem=True)
        return
    with writing_in(into):
        for name, text in files.items():
            path, content = into / name, text.encode()
            # It may hold steps of the user's. The copy must not end as a workflow or a unit does.
            changed = [path] if path.is_file() and path.read_bytes() != content else []
            with keeping(changed, "{stem}{suffix}.old{number}") as notices:
                replace_file(path, content)
            show_warnings(notices)
            say(str(path))
