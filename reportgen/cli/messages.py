"""What the commands print: results on standard output, problems on standard error."""

import re
import shutil
import sys
import textwrap

import typer

from reportgen.batch.outcome import Outcome

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """A label with an escape sequence in it must not steer the terminal."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def say(
    text: str = "", *, colour: str | None = None, bold: bool | None = None, problem: bool = False
) -> None:
    encoding = (sys.stderr if problem else sys.stdout).encoding or "utf-8"
    text = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    typer.secho(text, fg=colour, bold=bold, err=problem)


def show_outcome(outcome: Outcome, language: str | None = None) -> None:
    """The verdict, the findings and the paths."""
    if outcome.result:
        from reportgen import rendering

        summary = rendering.summary(outcome.result, language)
        say(summary.title, bold=True)
        say(_wrapped(summary.verdict))
        for finding in summary.findings:
            say(_wrapped(finding, "  - "))
    show_paths(outcome)


def show_paths(outcome: Outcome, prefix: str = "") -> None:
    for path in outcome.paths:
        say(str(path), colour="cyan")
    for address in outcome.delivered:
        say(f"{prefix}Sent to {address}.")
    show_problems(outcome, prefix)


def show_problems(outcome: Outcome, prefix: str = "") -> None:
    for warning in outcome.warnings:
        say(f"Warning: {prefix}{warning}", colour="yellow", problem=True)
    for error in filter(None, (outcome.error, outcome.delivery_error)):
        say(f"Error: {prefix}{error}", colour="red", problem=True)


def show_failed_gates(outcome: Outcome, prefix: str = "") -> None:
    """Standard error says why the exit status is 3, for a log that keeps nothing else."""
    for gate in outcome.result.gates if outcome.result else []:
        if not gate.passed:
            say(f"Gate failed: {prefix}{gate.rule}", colour="red", problem=True)


def _wrapped(text: str, bullet: str = "") -> str:
    """Lines are broken for a terminal, and left whole for a log."""
    if not sys.stdout.isatty():
        return bullet + text
    width = min(shutil.get_terminal_size().columns, 110)
    return textwrap.fill(
        text, width, initial_indent=bullet, subsequent_indent=" " * len(bullet), break_on_hyphens=False
    )
