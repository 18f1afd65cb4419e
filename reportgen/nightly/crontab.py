"""One config's line in the user's crontab. Every other line is kept byte for byte."""

import os
import subprocess

from reportgen.errors import InputError


def set_entry(name: str, line: str | None) -> bool:
    """Put the line in place of the one marked with this name, or just remove that. True if there was one."""
    lines = _current().splitlines(keepends=True)
    others = [other for other in lines if not other.rstrip().endswith(f" # {name}".encode())]
    found = len(others) < len(lines)
    if line is None and not found:
        return False
    if others and not others[-1].endswith(b"\n"):
        others[-1] += b"\n"
    done = _crontab("-", b"".join(others) + (f"{line}\n".encode() if line else b""))
    if done.returncode:
        raise InputError(f"crontab refused the change: {os.fsdecode(done.stderr).strip()}")
    return found


def _current() -> bytes:
    done = _crontab("-l")
    if done.returncode == 0:
        return done.stdout
    # Any other failure must not pass for an empty crontab, which would then replace the real one.
    if b"no crontab" in done.stderr or b"No such file" in done.stderr:  # Vixie's words, and BusyBox's
        return b""
    raise InputError(f"The crontab cannot be read, so it was left alone: {os.fsdecode(done.stderr).strip()}")


def _crontab(argument: str, content: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            ["crontab", argument], input=content, capture_output=True, env={**os.environ, "LC_ALL": "C"}
        )
    except FileNotFoundError:
        raise InputError("There is no crontab program. Install cron, or use --kind systemd.") from None
