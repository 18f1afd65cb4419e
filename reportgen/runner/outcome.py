"""What became of an evaluation, and the exit status that says so."""

import os
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Self

from reportgen.errors import InputError, cited, shared
from reportgen.options.declaration import flag

if TYPE_CHECKING:
    from reportgen.nightly.record import Failure
    from reportgen.result import Result


class Status(IntEnum):
    DONE = 0
    BUG = 1
    BAD_INPUT = 2
    GATE_FAILED = 3
    DELIVERY_FAILED = 4


def overall(statuses: Iterable[Status]) -> Status:
    """The lowest status that is not 0."""
    return min(filter(None, statuses), default=Status.DONE)


@dataclass(frozen=True)
class Outcome:
    name: str
    result: "Result | None" = None
    paths: tuple[Path, ...] = ()
    warnings: tuple[str, ...] = ()
    error: str | None = None
    """Why there is no result."""
    cause: "Failure | None" = None
    marked_error: str | None = None
    """The error with the marks that say which of its names may be shared."""
    delivered: tuple[str, ...] = ()
    """The addresses reached, described without their secrets."""
    delivery_error: str | None = None

    @classmethod
    def failure(cls, name: str, error: BaseException) -> Self:
        if isinstance(error, InputError):
            return cls(name, error=str(error), cause="bad_input", marked_error=error.marked)
        if isinstance(error, MemoryError):
            return cls(name, error="It ran out of memory.", cause="crash")
        if os.environ.get("REPORTGEN_DEBUG"):
            traceback.print_exception(error)
        cause = f"{type(error).__name__}: {cited(error)}"
        return cls(name, error=f"A bug in reportgen ({cause}). REPORTGEN_DEBUG=1 shows where.", cause="bug")

    @property
    def shared_error(self) -> str:
        """For the history, the index and the mail."""
        return shared(self.marked_error or self.error or "")

    @property
    def status(self) -> Status:
        if self.error is not None:
            return Status.BUG if self.cause in ("bug", "crash") else Status.BAD_INPUT
        if self.result and not self.result.passed:
            return Status.GATE_FAILED
        if self.result and any(
            (f.code, f.severity) == ("missing_data", "critical") for f in self.result.findings
        ):
            return Status.BAD_INPUT
        return Status.DELIVERY_FAILED if self.delivery_error else Status.DONE

    @property
    def problems(self) -> list[str]:
        return [*self.warnings, *filter(None, (self.error, self.delivery_error))]


def idle_warnings(result: "Result") -> tuple[str, ...]:
    return tuple(
        f"{flag(name)} has no effect, since {reason}." for name, reason in result.idle_options.items()
    )
