"""What each command takes."""

import re
from argparse import SUPPRESS, Action, ArgumentParser, HelpFormatter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from reportgen.cli.flags import add_common_options, add_every_option, add_options
from reportgen.errors import InputError, nearest_option, suggestion

_CONFIG = Path("reportgen.toml")
_OUT = "The output folder, in place of the config's."
_OVERVIEW = """\
usage: reportgen COMMAND [options]

Model-evaluation reports that cannot mislead their reader.

{commands}

Start with 'reportgen evaluate predictions.csv'. 'reportgen evaluate --help' lists the common
options, and '--help-all' every one by job. 'reportgen --version' shows the version.

Exit status: 0 done, 1 a bug, 2 bad input or config, 3 a gate failed, 4 delivery failed."""
_MORE = (
    "For example: reportgen {command} scores.csv --truth fraud --score p. "
    "--help-all has the options for other files and databases, goals, fairness, forecasts and branding."
)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


class _ShortHelp(Action):
    """Prints the help of the parser that is its `const`."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        self.const.print_help()
        parser.exit()


def _every_option(parser: ArgumentParser, own: Callable[[ArgumentParser], None], out: str) -> None:
    """There are too many for --help, which keeps the common ones."""
    short = _parser(parser.prog.split()[-1])
    short.epilog = _MORE.format(command=parser.prog.split()[-1])
    for each in (parser, short):
        own(each)
        each.add_argument(
            "-h",
            "--help",
            action=_ShortHelp,
            const=short,
            nargs=0,
            default=SUPPRESS,
            help="The common options.",
        )
        each.add_argument("--help-all", action="help", help="Every option, by job, with examples.")
    add_common_options(short, out=out)
    add_every_option(parser, out=out)


def _files(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help="Prediction files, a folder, a glob, or - for standard input.",
    )


def _config(parser: ArgumentParser, *, only: bool = True) -> None:
    parser.add_argument(
        "config", metavar="CONFIG", nargs="?", type=Path, default=_CONFIG, help=f"Default: {_CONFIG}."
    )
    if only:
        parser.add_argument(
            "--only", metavar="NAME", action="append", default=[], help="Just this evaluation. Repeatable."
        )


def _evaluate(parser: ArgumentParser) -> None:
    _every_option(parser, _files, out="The folder to write into. Default: reports/NAME.")


def _run(parser: ArgumentParser) -> None:
    _config(parser)
    add_options(
        parser,
        out=_OUT,
        format="What to write, in place of the config's: html, pdf, json, md, summary.",
        language="The reports' language, in place of the config's.",
        as_of="Run for this date, compared only with earlier ones. Default: today.",
    )
    parser.add_argument(
        "--jobs", metavar="N", type=int, help="Evaluations at once. Default: the cores, up to 4."
    )
    parser.add_argument("--no-deliver", action="store_true", help="Send nothing, as when backfilling.")


def _render(parser: ArgumentParser) -> None:
    parser.add_argument("result", metavar="RESULT.json", type=Path, help="A report.json, or its folder.")
    add_options(
        parser,
        out="The folder to write into. Default: the result's own.",
        format=None,
        language="The report's language. Default: the one it was made in.",
        sections=None,
        templates=None,
    )


def _files_and_config(parser: ArgumentParser) -> None:
    _files(parser)
    parser.add_argument(
        "--config", metavar="FILE", type=Path, default=_CONFIG, help=f"What to write. Default: {_CONFIG}."
    )


def _init(parser: ArgumentParser) -> None:
    _every_option(parser, _files_and_config, out="The config's output folder.")


def _history(parser: ArgumentParser) -> None:
    _config(parser)
    parser.add_argument("--out", metavar="FOLDER", type=Path, help=_OUT)
    parser.add_argument("--last", metavar="N", type=int, help="Just the latest runs of each evaluation.")
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("table", "csv", "json"),
        default="table",
        help="CSV and JSON hold every metric with its range. Default: table.",
    )
    parser.add_argument("--forget", metavar="DATE", help="Delete this date's runs and their documents.")


def _schedule(parser: ArgumentParser) -> None:
    _config(parser, only=False)
    parser.add_argument(
        "--at", metavar="HH:MM", default="02:00", help="Local time; UTC for GitHub. Default: 02:00."
    )
    parser.add_argument("--weekly", metavar="DAY", help="Run only on this day of the week, such as monday.")
    parser.add_argument(
        "--kind",
        type=str.lower,
        choices=("cron", "systemd", "github"),
        default="cron",
        help="What runs the job. Default: cron.",
    )
    parser.add_argument(
        "--env-file",
        metavar="FILE",
        type=Path,
        help="NAME='value' lines for the variables that the config needs.",
    )
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--install", action="store_true", help="Add or update its line in your crontab.")
    change.add_argument("--remove", action="store_true", help="Take its line out of your crontab.")
    change.add_argument("--into", metavar="FOLDER", type=Path, help="Write the units or the workflow here.")


def _send(parser: ArgumentParser) -> None:
    _config(parser)
    parser.add_argument("--again", action="store_true", help="Send the latest report, to every address.")
    add_options(parser, as_of="Send this date's report, to every address.", out=_OUT)


def _digest(parser: ArgumentParser) -> None:
    _config(parser, only=False)
    parser.add_argument("--days", metavar="N", type=int, help="How many days it covers. Default: 7.")
    add_options(
        parser,
        as_of="Its last day. Default: today.",
        out=_OUT,
        language="Its language, in place of the config's.",
    )


_COMMANDS: dict[str, tuple[str, str, Callable[[ArgumentParser], None]]] = {
    "evaluate": ("FILE...", "Write the report for one set of predictions.", _evaluate),
    "run": ("[CONFIG]", "Run a config's evaluations, record them, and write the index.", _run),
    "render": ("RESULT.json", "Write the documents again from a result, without the data.", _render),
    "init": ("FILE...", "Write a commented config for these files.", _init),
    "history": ("[CONFIG]", "Print past runs, or forget one.", _history),
    "digest": ("[CONFIG]", "Write one page on the week of all a config's models.", _digest),
    "schedule": ("[CONFIG]", "Print or install the job that runs a config every night or week.", _schedule),
    "send": ("[CONFIG]", "Send the messages that did not arrive, without recomputing.", _send),
}


def overview() -> str:
    rows = (f"  {f'{name} {takes}':<20}{purpose}" for name, (takes, purpose, _) in _COMMANDS.items())
    return _OVERVIEW.format(commands="\n".join(rows))


def _parser(command: str) -> _Parser:
    takes, purpose, _ = _COMMANDS[command]
    return _Parser(
        prog=f"reportgen {command}",
        usage=f"reportgen {command} {takes} [options]",
        description=purpose,
        allow_abbrev=False,
        conflict_handler="resolve",  # so that a command can replace --help
        formatter_class=partial(HelpFormatter, max_help_position=28),
    )


def parse(command: str, words: Sequence[str]) -> dict[str, Any]:
    """The command's arguments by name."""
    if command not in _COMMANDS:
        remedy = f"Did you mean 'reportgen evaluate {command}'?" if Path(command).is_file() else ""
        raise InputError(f"There is no command {command!r}. {remedy or suggestion(command, _COMMANDS)}")
    parser, (*_, declare) = _parser(command), _COMMANDS[command]
    declare(parser)
    values, unknown = parser.parse_known_intermixed_args(_with_negatives_joined(words))
    for word in unknown:
        if not word.startswith("-"):
            parser.error(f"unexpected argument {word!r}")
        name, flags = word.partition("=")[0], re.findall(r"(?m)^  (--[\w-]+)", parser.format_help())
        raise InputError(f"'reportgen {command}' has no option {name}. {nearest_option(name, flags)}")
    return vars(values)


def _with_negatives_joined(words: Sequence[str]) -> list[str]:
    """argparse takes the value in `--threshold -1e-05` for a flag, but not in `--threshold=-1e-05`."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-[^-]", word) and word != "-h":
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
