"""Page 1, which stands alone."""

import math
from dataclasses import dataclass

from reportgen.plots.style import ems
from reportgen.rendering import headline, story
from reportgen.rendering.blocks import Block, Note, Pair, Table
from reportgen.rendering.sections import classes, comparison, confusion, metrics, residuals, scores
from reportgen.rendering.subject import Subject
from reportgen.rendering.verdict import Verdict, verdict

_MOST_NOTES, _MOST_GATES = 5, 3
_EMS_PER_LINE = 45
_LINES_FOR_NOTES = 19


@dataclass(frozen=True)
class FirstPage:
    description: list[str]
    gates: list[Note]
    more_gates: int
    verdict: Verdict
    tiles: list[headline.Tile]
    models: Table | None
    since_last_run: str
    notes: list[Note]
    later_notes: list[Note]
    """Those for which there is no room."""
    pictures: Pair
    checks: dict[str, list[str]]


def first_page(subject: Subject) -> FirstPage:
    gates, notes, since = story.failed_gates(subject), story.story(subject), headline.since_last_run(subject)
    taken = 2 * len(gates[:_MOST_GATES]) + 2 * bool(since) + 2 * (len(subject.result.models) - 1)
    fitting = _fitting(notes, _LINES_FOR_NOTES - taken)
    return FirstPage(
        description=headline.description(subject),
        gates=gates[:_MOST_GATES],
        more_gates=len(gates[_MOST_GATES:]),
        verdict=verdict(subject),
        tiles=headline.tiles(subject),
        models=headline.models_table(subject) if subject.several else None,
        since_last_run=since,
        notes=notes[:fitting],
        later_notes=notes[fitting:],
        pictures=Pair(_pictures(subject)),
        checks=story.checks(subject),
    )


def _fitting(notes: list[Note], lines: float) -> int:
    """How many notes there is room for. The two worst always stay; the PDF shrinks the page if it must."""
    for count, note in enumerate(notes):
        lines -= math.ceil(ems(note.title + note.body) / _EMS_PER_LINE) + 0.7
        if count == _MOST_NOTES or (count >= 2 and lines < 0):
            return count
    return len(notes)


def _pictures(subject: Subject) -> list[Block]:
    model, task = subject.focus, subject.result.task
    pictures: list[Block]
    if task == "binary":
        second = (
            scores.trade_off(subject, model)
            if model.precision_recall
            else metrics.against_baseline(subject, model)
        )
        pictures = [confusion.four_outcomes(subject, model, plain=True), second]
    elif task == "multiclass":
        pictures = [classes.recall_chart(subject, model), *confusion.commonest(subject, model, 6)]
    else:
        pictures = residuals.overview(subject, model)
    return [*pictures[:1], comparison.overview(subject)] if subject.decisive else pictures
