"""The credit appendix: discrimination, the decile table and stability."""

from reportgen.analyses.credit.record import ScoreBand, Stability
from reportgen.analyses.sampling.record import Split
from reportgen.document.blocks import Block, Cell, Prose, Table, cells, with_range_columns
from reportgen.document.sections.comparison import p_value_text
from reportgen.document.sections.metrics import chosen_metrics
from reportgen.document.sections.tables import metric_column, number_column, omitted, rows_column, table_of
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.records.measures import Metric
from reportgen.result import ModelResult

_SOME_SHIFT, _LARGE_SHIFT = 0.1, 0.25
_MOST_PARTS = 12
_OFF = ("above", "below")


def credit(subject: Subject) -> list[Block]:
    if "credit" not in subject.result.appendices:
        return []
    say, split = subject.say, subject.result.split
    blocks = chosen_metrics(subject, ["gini", "ks"])
    for model in subject.leading:
        if model.bands:
            blocks.append(_deciles(subject, model))
        if split and (parts := [part for part in split.stability if part.model == model.name]):
            blocks.append(_stability(subject, model, split, parts))
    return blocks if split and split.stability else [*blocks, Prose([say("credit.no_split")])]


def _deciles(subject: Subject, model: ModelResult) -> Table:
    say, bands = subject.say, model.bands
    tested = bands[0].verdict is not None
    # Side by side, observed and expected need the same digits.
    rates = [band.observed.model_copy(update={"baseline": band.expected}) for band in bands]
    columns = [
        cells(say("credit.band"), *(str(at + 1) for at in range(len(bands)))),
        number_column(say("credit.lowest"), _scores(subject, [band.lowest for band in bands])),
        rows_column(subject, (band.rows for band in bands)),
        metric_column(subject, "lift", [band.lift for band in bands], say("column.lift")),
        metric_column(subject, "recall", [band.caught for band in bands], say("credit.caught")),
        metric_column(subject, "recall", rates, say("credit.observed")),
    ]
    off, key = [str(at) for at, band in enumerate(bands, 1) if band.verdict in _OFF], "untested_title"
    if tested:
        expected = (rate.baseline for rate in say.show_all("recall", rates, rivals=False))
        p_values = [Cell(say("column.p_value"), style="number"), *(_p_value(subject, band) for band in bands)]
        columns += [number_column(say("credit.expected"), expected), p_values]
        key = "off_title" if off else "fine_title"
    title = say(f"credit.{key}", n=len(off), bands=say.listed(off, 10))
    note = say.sentences(
        say("credit.note"),
        say("credit.test_note" if tested else "credit.no_test_note"),
        say("credit.ties") if len(bands) < 10 else "",
        subject.weighting,
    )
    return with_range_columns(table_of(subject.of_model(model, title), columns, note), say("column.range"))


def _p_value(subject: Subject, band: ScoreBand) -> Cell:
    text = p_value_text(subject, band.p_value)
    return (
        Cell(f"▲\u00a0{text}", style="number worse") if band.verdict in _OFF else Cell(text, style="number")
    )


def _scores(subject: Subject, scores: list[float]) -> list[str]:
    """Points and grades are whole."""
    numbers = subject.say.numbers
    whole = all(score.is_integer() for score in scores)
    return list(map(numbers.count, scores)) if whole else numbers.apart("quantity", scores)


def _shift(psi: Metric) -> str:
    """By the whole range, so that a small part is called neither stable nor shifted."""
    if psi.low is not None and psi.low >= _SOME_SHIFT:
        return "large" if psi.low >= _LARGE_SHIFT else "some"
    return "stable" if psi.high is not None and psi.high < _SOME_SHIFT else "unclear"


def _stability(subject: Subject, model: ModelResult, split: Split, parts: list[Stability]) -> Table:
    say, measured = subject.say, {part.name: part for part in split.parts}
    shifts = {part.part: _shift(part.psi) for part in parts if part.psi}
    worst = min(shifts.values(), key=("large", "some", "unclear", "stable").index)
    shown = parts[:_MOST_PARTS]
    columns = [
        cells(subject.column(split.column), *(subject.name(part.part) for part in shown)),
        rows_column(subject, (measured[part.part].rows for part in shown)),
        metric_column(subject, "gini", [part.gini for part in shown]),
        metric_column(subject, "ks", [measured[part.part].metrics[model.name].get("ks") for part in shown]),
        metric_column(subject, "psi", [part.psi for part in shown], say("credit.psi")),
    ]
    title = say(
        f"credit.{worst}_title",
        parts=subject.quoted_list(name for name, shift in shifts.items() if shift == worst),
        training=subject.quoted(parts[0].part),
    )
    note = say.sentences(
        say("credit.psi_note", training=subject.quoted(parts[0].part)),
        omitted(subject, "credit.omitted", len(shown), len(parts)),
    )
    return with_range_columns(table_of(subject.of_model(model, title), columns, note), say("column.range"))


SHOW = Contribution(sections={"credit": credit})
