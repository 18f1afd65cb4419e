"""The commands."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.cli.flags import GroupedCommand, with_flags
from reportgen.cli.messages import say, show_failed_gates, show_outcome, show_paths
from reportgen.cli.meter import open_meter

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit status: 0 done, 1 a bug, 2 bad input or config, 3 a gate failed, 4 delivery failed.",
)
command = partial(app.command, cls=GroupedCommand)

Files = Annotated[
    list[str],
    typer.Argument(metavar="FILE...", help="Prediction files, a folder, a glob, or - for standard input."),
]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"reportgen {version('reportgen')}")
        raise typer.Exit


@app.callback()
def reportgen(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Model-evaluation reports that cannot mislead their reader.

    Start with: reportgen evaluate predictions.csv
    """


@command()
@with_flags(out="The folder to write into. Default: reports/NAME.")
def evaluate(files: Files, **values: Any) -> None:
    """Write the report for one set of predictions."""
    with open_meter() as meter:
        meter.update("", "starting", 0, None)
        from reportgen.batch.single import evaluate_once

        outcome = evaluate_once(files, values, partial(meter.update, ""), reports=Path("reports"))
    show_outcome(outcome)
    show_failed_gates(outcome)
    raise typer.Exit(outcome.status)


@command()
@with_flags(
    "out",
    "format",
    "language",
    "templates",
    out="The folder to write into. Default: the result's own.",
    language="The report's language. Default: the one it was made in.",
)
def render(
    result: Annotated[Path, typer.Argument(metavar="RESULT.json", help="A report.json, or its folder.")],
    **values: Any,
) -> None:
    """Write the documents again from a result, without the data."""
    from reportgen.batch.documents import render_again

    with open_meter() as meter:
        outcome = render_again(result, values, partial(meter.update, ""))
    show_paths(outcome)
