"""The nightly job, spelled for cron, systemd or GitHub Actions. Each has its own way to keep text as text."""

import datetime
import hashlib
import os
import re
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError
from reportgen.options.dates import WEEKDAYS, today

_DAYS_FORESEEN = 3653

_LONGEST_CRON_COMMAND = 990  # Vixie cron allows 1,000 bytes


@dataclass(frozen=True)
class Job:
    """Its paths are absolute."""

    config: Path
    out: Path
    at: datetime.time
    env_file: Path | None = None
    variables: tuple[str, ...] = ()
    """Those that the config's addresses, databases and storage read."""
    extras: tuple[str, ...] = ("cjk",)
    """Those of reportgen's that the config needs."""
    weekday: int | None = None
    """For a weekly job; Monday is 0."""

    def __post_init__(self) -> None:
        for path in (self.config, self.out, self.env_file, sys.executable):
            if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", str(path)):
                raise InputError(f"A schedule cannot hold {str(path)!r}, which has a control character.")

    @property
    def pace(self) -> str:
        return "daily" if self.weekday is None else f"every {WEEKDAYS[self.weekday]}"

    @property
    def cron_time(self) -> str:
        return (
            f"{self.at.minute} {self.at.hour} * * {'*' if self.weekday is None else (self.weekday + 1) % 7}"
        )

    @property
    def command(self) -> list[str]:
        """To run in the config's folder. -P stops a file there from standing in for a module."""
        return [sys.executable, "-P", "-m", "reportgen", "run", f"./{self.config.name}"]


def parse_time(text: str) -> datetime.time:
    clock = re.fullmatch(r"(\d{1,2})(?::(\d\d)(?::00)?)?\s*([ap]m)?", text.strip().lower())
    if clock and (clock[2] or clock[3]):
        hour, minute, half = int(clock[1]), int(clock[2] or 0), clock[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return datetime.time(hour % 12 + 12 * (half == "pm") if half else hour, minute)
    raise InputError(f"--at cannot be {text!r}. Give a time of day, such as 02:00.")


def skipped_days(job: Job) -> list[datetime.date]:
    """The days of the next years on which this machine's clocks jump over the job's time."""
    days = (today() + datetime.timedelta(ahead) for ahead in range(_DAYS_FORESEEN))
    moments = (datetime.datetime.combine(day, job.at) for day in days if job.weekday in (None, day.weekday()))
    return [
        moment.date() for moment in moments if datetime.datetime.fromtimestamp(moment.timestamp()) != moment
    ]


def job_name(config: Path) -> str:
    """What tells this config's job from any other's."""
    return f"reportgen-{hashlib.sha256(os.fsencode(config)).hexdigest()[:10]}"


def cron_line(job: Job) -> str:
    folder = job.config.parent
    out = f"./{job.out.relative_to(folder)}" if job.out.is_relative_to(folder) else str(job.out)
    steps = [f"cd {_for_cron(str(folder))}", f"mkdir -p {_for_cron(out)}"]
    if job.env_file:
        steps += ["set -a", f". {_for_cron(str(job.env_file))}"]
    steps.append(f"{' '.join(map(_for_cron, job.command))} >> {_for_cron(f'{out}/nightly.log')} 2>&1")
    command = f"{' && '.join(steps)} # {job_name(job.config)}"
    if len(command.encode()) > _LONGEST_CRON_COMMAND:
        raise InputError("These paths make the command too long for cron. Use --kind systemd.")
    return f"{job.cron_time} {command}"


def _for_cron(word: str) -> str:
    r"""Quote a word so that it means the same through cron as when pasted into a shell.

    Cron ends the command at a bare %, and some crons halve \\. So % stands escaped outside the quotes, and
    each backslash ends its quoted part.
    """
    parts = re.findall(r"%|[^%\\]*\\|[^%\\]+", word)
    return "".join(r"\%" if part == "%" else shlex.quote(part) for part in parts)


def systemd_units(job: Job) -> dict[str, str]:
    """A service and its timer, by file name."""
    name = job_name(job.config)
    # The leading colon turns off the expansion of $VARIABLE.
    words = [f":{job.command[0]}", *job.command[1:]]
    quoted = ['"' + re.sub(r'(["\\])', r"\\\1", word) + '"' for word in words]
    service = [
        "[Unit]",
        "Description=Nightly model report",
        "",
        "[Service]",
        "Type=oneshot",
        "OOMPolicy=continue",  # or systemd ends the process that would tell of the one that was killed
        f"WorkingDirectory={job.config.parent}/",
        *([f"EnvironmentFile={_without_wildcards(job.env_file)}"] if job.env_file else []),
        f"ExecStart={' '.join(quoted)}",
    ]
    day = "" if job.weekday is None else f"{WEEKDAYS[job.weekday][:3]} "
    # A time that does not exist is read as the same time before the jump.
    later = [
        datetime.datetime.fromtimestamp(datetime.datetime.combine(d, job.at).timestamp())
        for d in skipped_days(job)
    ]
    timer = [
        "[Unit]",
        f"Description=Nightly model report at {job.at:%H:%M}",
        "",
        "[Timer]",
        f"OnCalendar={day}*-*-* {job.at:%H:%M}:00",
        *(["# The clocks skip that time on these days."] if later else []),
        *(f"OnCalendar={moment:%Y-%m-%d %H:%M}:00" for moment in later),
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    return {
        f"{name}.{kind}": "\n".join(lines).replace("%", "%%") + "\n"
        for kind, lines in (("service", service), ("timer", timer))
    }


def _without_wildcards(path: Path) -> str:
    return re.sub(r"([*?\[\\])", r"\\\1", str(path))
