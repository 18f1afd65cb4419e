"""Tables that are built column by column, and the small parts that several sections share."""

from collections.abc import Iterable, Sequence

from reportgen.document.blocks import Cell, Prose, Table, cells
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.records.measures import Amount, Metric

Column = list[Cell]
"""The heading, then a cell for each row."""


def table_of(title: str, columns: Iterable[Column], note: str, style: str = "") -> Table:
    head, *rows = map(list, zip(*columns, strict=True))
    return Table(title, head, rows, note, style)


def number_column(heading: str, texts: Iterable[str]) -> Column:
    return cells(heading, *texts, style="number")


def rows_column(subject: Subject, rows: Iterable[Amount]) -> Column:
    return number_column(subject.say("column.rows"), map(subject.say.numbers.count, rows))


def metric_column(subject: Subject, name: str, metrics: Sequence[Metric | None], heading: str = "") -> Column:
    """Its values are not rivals, so two may look equal."""
    values = metric_cells(subject, name, list(metrics), rivals=False)
    return [Cell(heading or subject.say.metric(name), style="number"), *values]


def omitted(subject: Subject, key: str, shown: int, total: int) -> str:
    """The sentence that says so, if not all are shown."""
    return subject.say(key, shown=shown, n=total) if shown < total else ""


def how_to_read(subject: Subject, *paragraphs: str) -> Prose:
    return Prose([text for text in paragraphs if text], subject.say("format.how_to_read"))
