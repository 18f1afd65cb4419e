"""The command line: flags in, messages out.

A command imports what it needs only when it runs, so that --help is quick.
"""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence

from reportgen.cli import commands
from reportgen.cli.arguments import overview, parse
from reportgen.cli.messages import say, show_problems
from reportgen.runner.outcome import Outcome, Status
from reportgen.runner.subprocesses import collect_seldom

_M_ARENA_MAX = -8
"""From malloc.h."""


def main() -> int:
    """The program's entry point."""
    _share_memory_between_threads()
    collect_seldom()
    # Our matrices are small, and BLAS's threads would spin on the cores that read and draw.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = execute(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # nobody is reading, and Python would complain of it once more on leaving
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # the process is ending, and collecting a rendered report's objects takes long
    return status


def _share_memory_between_threads() -> None:
    """glibc otherwise keeps what one thread has freed from the others, which adds a third to the peak."""
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_M_ARENA_MAX, 1)


def execute(words: Sequence[str]) -> int:
    """Run a command line and return its exit status. No error leaves as a traceback."""
    try:
        return _dispatch(words)
    except KeyboardInterrupt:
        say("Interrupted.", problem=True)
        return 128 + signal.SIGINT
    except SystemExit:  # argparse has printed a command's help
        return Status.DONE
    except BaseException as error:  # a panic in Polars is no Exception
        failure = Outcome.failure("", error)
        show_problems(failure)
        return failure.status


def _dispatch(words: Sequence[str]) -> Status:
    match words:
        case []:
            say(overview(), problem=True)
            return Status.BAD_INPUT
        case ["-h" | "--help", *_] | ["help"]:
            say(overview())
            return Status.DONE
        case ["--version", *_]:
            from importlib.metadata import version

            say(f"reportgen {version('reportgen')}")
            return Status.DONE
        case ["help", name]:
            return _dispatch([name, "--help"])
    values = parse(words[0], words[1:])
    status: Status = getattr(commands, words[0])(**values)
    return status
