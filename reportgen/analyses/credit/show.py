"""The credit appendix: discrimination, the decile table and stability."""

from reportgen.analyses.credit.record import Stability
from reportgen.analyses.sampling.record import Split
from reportgen.document.blocks import Block, Cell, Prose, Table, cells, with_range_columns
from reportgen.document.sections.comparison import p_value_text
from reportgen.document.sections.metrics import chosen_metrics
from reportgen.document.text.headline import metric_cells
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.records.measures import Metric
from reportgen.result import ModelResult

_SOME_SHIFT, _LARGE_SHIFT = 0.1, 0.25

_MOST_PARTS = 12


def credit(subject: Subject) -> list[Block]:
    if "credit" not in subject.result.appendices:
        return []
    say, split, at_rate = subject.say, subject.result.split, subject.at_rate
    blocks = chosen_metrics(subject, ["gini", "ks"])
    for model in at_rate.leading:
        blocks += [_deciles(at_rate, model)] if model.bands else []
        if split and (parts := [part for part in split.stability if part.model == model.name]):
            blocks.append(_stability(subject, model, split, parts))
    return blocks if split and split.stability else [*blocks, Prose([say("credit.no_split")])]


def _deciles(subject: Subject, model: ModelResult) -> Table:
    say, bands = subject.say, model.bands
    tested = bands[0].verdict is not None
    # Side by side, observed and expected need the same digits.
    rates = [band.observed.model_copy(update={"baseline": band.expected}) for band in bands]
    shown = say.show_all("recall", rates, rivals=False)
    columns = {
        say("credit.lowest"): cells(*_scores(subject, [band.lowest for band in bands]), style="number"),
        say("column.rows"): cells(*(say.numbers.count(band.rows) for band in bands), style="number"),
        say("column.lift"): metric_cells(subject, "lift", [band.lift for band in bands], rivals=False),
        say("credit.caught"): metric_cells(subject, "recall", [band.caught for band in bands], rivals=False),
        say("credit.observed"): [Cell(each.value, each.range, "number") for each in shown],
    }
    off = [str(at) for at, band in enumerate(bands, 1) if band.verdict in ("above", "below")]
    if tested:
        columns[say("credit.expected")] = cells(*(each.baseline for each in shown), style="number")
        columns[say("column.p_value")] = [
            Cell(f"▲\u00a0{p_value_text(subject, band.p_value)}", style="number worse")
            if band.verdict in ("above", "below")
            else Cell(p_value_text(subject, band.p_value), style="number")
            for band in bands
        ]
    rows = [[Cell(str(at)), *row] for at, row in enumerate(zip(*columns.values(), strict=True), 1)]
    key = "off_title" if off else "fine_title" if tested else "untested_title"
    title = say(f"credit.{key}", n=len(off), bands=say.listed(off, 10))
    note = say.sentences(
        say("credit.note"),
        say("credit.test_note" if tested else "credit.no_test_note"),
        say("credit.ties") if len(bands) < 10 else "",
        subject.weighting,
    )
    head = [Cell(say("credit.band")), *cells(*columns, style="number")]
    return with_range_columns(Table(subject.of_model(model, title), head, rows, note), say("column.range"))


def _scores(subject: Subject, scores: list[float]) -> list[str]:
    """Points and grades are whole."""
    numbers = subject.say.numbers
    whole = all(score.is_integer() for score in scores)
    return list(map(numbers.count, scores)) if whole else numbers.apart("quantity", scores)


def _shift(psi: Metric) -> str:
    """By the whole range, so that a small part is called neither stable nor shifted."""
    low, high = psi.low or 0, psi.high or 0
    if low >= _SOME_SHIFT:
        return "large" if low >= _LARGE_SHIFT else "some"
    return "stable" if psi.high is not None and high < _SOME_SHIFT else "unclear"


def _stability(subject: Subject, model: ModelResult, split: Split, parts: list[Stability]) -> Table:
    say, measured = subject.say, {part.name: part for part in split.parts}
    shifts = {part.part: _shift(part.psi) for part in parts if part.psi}
    worst = min(shifts.values(), key=("large", "some", "unclear", "stable").index)
    shown = parts[:_MOST_PARTS]
    columns: dict[str, list[Metric | None]] = {
        "gini": [part.gini for part in shown],
        "ks": [measured[part.part].metrics[model.name].get("ks") for part in shown],
        "psi": [part.psi for part in shown],
    }
    values = [metric_cells(subject, name, own, rivals=False) for name, own in columns.items()]
    rows = [
        [
            Cell(subject.name(part.part)),
            Cell(say.numbers.count(measured[part.part].rows), style="number"),
            *row,
        ]
        for part, *row in zip(shown, *values, strict=True)
    ]
    titles = cells(
        say("column.rows"), say.metric("gini"), say.metric("ks"), say("credit.psi"), style="number"
    )
    title = say(
        f"credit.{worst}_title",
        parts=subject.quoted_list(name for name, shift in shifts.items() if shift == worst),
        training=subject.quoted(parts[0].part),
    )
    note = say.sentences(
        say("credit.psi_note", training=subject.quoted(parts[0].part)),
        say("credit.omitted", shown=len(shown), n=len(parts)) if len(shown) < len(parts) else "",
    )
    table = Table(subject.of_model(model, title), [Cell(subject.column(split.column)), *titles], rows, note)
    return with_range_columns(table, say("column.range"))


SHOW = Contribution(sections={"credit": credit})
