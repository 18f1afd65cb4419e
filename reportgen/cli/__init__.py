"""The command line: flags in, messages out.

Each command imports what it needs only when it runs, so that --help is quick.
"""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from reportgen.batch.outcome import Outcome
from reportgen.cli.commands import app
from reportgen.cli.messages import show_problems


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    try:
        app(arguments, prog_name="reportgen")
    except Exception as error:
        failure = Outcome.failure("", error)
        show_problems(failure)
        sys.exit(failure.status)
    finally:
        if arguments is None:
            gc.freeze()  # the process is ending, and collecting a rendered report's objects takes long
    sys.exit()
