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

_LONGEST_CRON_COMMAND = 990  # Vixie cron allows 1,000 bytes


@dataclass(frozen=True)
class Job:
    """Its paths are absolute."""

    config: Path
    out: Path
    at: datetime.time
    env_file: Path | None = None
    variables: tuple[str, ...] = ()
    """Those that the config's addresses read."""

    def __post_init__(self) -> None:
        for path in (self.config, self.out, self.env_file, sys.executable):
            if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", str(path)):
                raise InputError(f"A schedule cannot hold {str(path)!r}, which has a control character.")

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
    return f"{job.at.minute} {job.at.hour} * * * {command}"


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
        f"WorkingDirectory={job.config.parent}/",
        *([f"EnvironmentFile={_without_wildcards(job.env_file)}"] if job.env_file else []),
        f"ExecStart={' '.join(quoted)}",
    ]
    timer = [
        "[Unit]",
        f"Description=Nightly model report at {job.at:%H:%M}",
        "",
        "[Timer]",
        f"OnCalendar=*-*-* {job.at:%H:%M}:00",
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
