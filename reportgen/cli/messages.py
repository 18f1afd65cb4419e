"""What the commands print: results on standard output, problems on standard error."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable
from contextlib import suppress

from reportgen.characters import printable
from reportgen.runner.outcome import Outcome

_STYLES = {"bold": 1, "red": 31, "yellow": 33, "cyan": 36}


def say(text: str = "", *, style: str | None = None, problem: bool = False) -> None:
    """Print a line. A closed pipe or a full log must not stop the reports that are still to be written."""
    stream = sys.stderr if problem else sys.stdout
    encoding = stream.encoding or "utf-8"
    text = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    if style and stream.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    with suppress(OSError):
        print(text, file=stream, flush=True)


def show_outcome(outcome: Outcome, prefix: str = "") -> None:
    """The verdict, the findings and the paths."""
    if outcome.result:
        from reportgen import document

        summary = document.summary(outcome.result)
        say(summary.title, style="bold")
        say(_wrapped(summary.verdict))
        for finding in summary.findings:
            say(_wrapped(finding, "  - "))
    show_paths(outcome, prefix)
    _show_failed_gates(outcome, prefix)


def show_paths(outcome: Outcome, prefix: str = "") -> None:
    for path in outcome.paths:
        say(str(path), style="cyan")
    for address in outcome.delivered:
        say(f"{prefix}Sent to {address}.")
    show_problems(outcome, prefix)


def show_problems(outcome: Outcome, prefix: str = "") -> None:
    show_warnings(outcome.warnings, prefix)
    for error in filter(None, (outcome.error, outcome.delivery_error)):
        say(f"Error: {prefix}{error}", style="red", problem=True)


def show_warnings(warnings: Iterable[str], prefix: str = "") -> None:
    for warning in warnings:
        say(f"Warning: {prefix}{warning}", style="yellow", problem=True)


def _show_failed_gates(outcome: Outcome, prefix: str) -> None:
    """Standard error says why the exit status is not 0, for a log that keeps nothing else."""
    if outcome.result is None:
        return
    for gate in outcome.result.gates:
        if not gate.passed:
            say(f"Gate failed: {prefix}{gate.rule}", style="red", problem=True)
    for finding in outcome.result.findings:
        evidence = finding.evidence
        if finding.code == "not_comparable":
            say(f"{prefix}If the change is meant, set baseline_since = {evidence['since']}.", problem=True)
        elif (finding.code, finding.severity) == ("missing_data", "critical"):
            what = "truth" if evidence["lacking"] == "truth" else "predictions"
            late = f"A date's {what} should have come by now."
            fault = "Most of a date's usual rows are missing." if evidence["lacking"] == "rows" else late
            say(f"Error: {prefix}{fault}", style="red", problem=True)


def _wrapped(text: str, bullet: str = "") -> str:
    """Lines are broken for a terminal, and left whole for a log."""
    if not sys.stdout.isatty():
        return bullet + text
    width = min(shutil.get_terminal_size().columns, 110)
    return textwrap.fill(
        text, width, initial_indent=bullet, subsequent_indent=" " * len(bullet), break_on_hyphens=False
    )
