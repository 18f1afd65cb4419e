"""The clinical appendix: calibration, likelihood ratios and the decision curve."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from reportgen.analyses.clinical.record import Benefit, DecisionCurve
from reportgen.document.blocks import Block, Cell, Figure, Note, Pair, Prose, Table
from reportgen.document.sections.charts import model_line, pen_of, range_or_point
from reportgen.document.sections.metrics import chosen_metrics
from reportgen.document.sections.tables import (
    how_to_read,
    metric_column,
    number_column,
    table_of,
)
from reportgen.document.text.subject import Subject
from reportgen.document.view import Contribution
from reportgen.plots.axis import linear
from reportgen.plots.lines import Line, Mark, line_chart
from reportgen.plots.style import BASELINE, MUTED, Pen
from reportgen.result import ModelResult

_METRICS = [
    *("calibration_slope", "calibration_intercept", "observed_to_expected"),
    *("positive_likelihood_ratio", "negative_likelihood_ratio", "net_benefit"),
]
_TABULATED = (1, 4, 9, 14, 19)
_TREAT_ALL = Pen(MUTED, (1, 1.2), 1.2)
_TITLES = {(True, True): "mixed", (True, False): "better", (False, True): "worse", (False, False): "unclear"}
"""By whether the model is clearly better at some threshold, and clearly worse at some."""


def clinical(subject: Subject) -> list[Block]:
    if "clinical" not in subject.result.appendices:
        return []
    say = subject.say
    curves: list[Block] = [
        Pair([_figure(subject, model, model.decision_curve), _table(subject, model, model.decision_curve)])
        for model in subject.leading
        if model.decision_curve
    ]
    reading = [say.sentences(say("clinical.reading"), subject.weighting), say("clinical.no_f1")]
    closing = how_to_read(subject, *reading) if curves else Prose([say("clinical.no_curve")])
    return [*chosen_metrics(subject, _METRICS), *curves, closing]


def _spans(subject: Subject, points: list[Benefit], verdict: str) -> Iterator[str]:
    for shared, run in groupby(points, lambda point: point.verdict):
        first, *rest = (_risk(point) for point in run)
        if shared == verdict:
            yield subject.say.span(first, rest[-1]) if rest else first


def _risk(point: Benefit) -> str:
    return f"{point.threshold * 100:.10g}%"


def _title(subject: Subject, points: list[Benefit]) -> str:
    say = subject.say
    better, worse = (say.listed(_spans(subject, points, verdict), 3) for verdict in ("better", "worse"))
    key = _TITLES[bool(better), bool(worse)]
    return say(f"clinical.{key}_title", better=better, worse=worse)


def _figure(subject: Subject, model: ModelResult, curve: DecisionCurve) -> Figure:
    say, points, today = subject.say, curve.points, curve.today
    thresholds, benefits = [p.threshold for p in points], [p.net_benefit for p in points]
    most = subject.result.truth.classes[-1].share
    x = linear(say("clinical.threshold_axis"), [0, thresholds[-1]], say.numbers.percent_ticks)
    y = linear(say.metric("net_benefit"), [-most / 5, most], say.numbers.ticks)
    values = [benefit.defined for benefit in benefits]
    line = model_line(subject, model, thresholds, values, [range_or_point(benefit) for benefit in benefits])
    # Treating all soon falls off the chart, and would be drawn along its floor.
    of_all = [(0.0, most), *((p.threshold, p.treat_all) for p in points if p.treat_all >= y.low)]
    lines = [
        Line([x.low, x.high], [0, 0], BASELINE, say("clinical.treat_none")),
        Line([t for t, _ in of_all], [b for _, b in of_all], _TREAT_ALL, say("clinical.treat_all")),
        replace(line, band=True, label=line.label or say("column.model")),
    ]
    colour = pen_of(subject, model).colour
    marks = (
        [Mark(today.threshold, today.net_benefit.defined, subject.setting_name(model), colour)]
        if today
        else []
    )
    note = say.sentences(say("clinical.curve_note"), say("clinical.floor") if min(values) < y.low else "")
    return Figure(subject.of_model(model, _title(subject, points)), note, line_chart(x, y, lines, marks))


def _table(subject: Subject, model: ModelResult, curve: DecisionCurve) -> Table:
    say, today = subject.say, [curve.today] if curve.today else []
    chosen = {point.threshold: point for point in (*(curve.points[at] for at in _TABULATED), *today)}
    points = [chosen[threshold] for threshold in sorted(chosen)]
    benefits = [point.net_benefit.model_copy(update={"baseline": point.treat_all}) for point in points]
    risks = [
        Cell(_risk(p), subject.setting_name(model), "strong") if p in today else Cell(_risk(p))
        for p in points
    ]
    of_all = (shown.baseline for shown in say.show_all("net_benefit", benefits, rivals=False))
    columns = [
        [Cell(say("column.threshold")), *risks],
        metric_column(subject, "net_benefit", benefits, say("column.model")),
        number_column(say("clinical.treat_all"), of_all),
    ]
    return table_of(say("clinical.table_title"), columns, say("clinical.table_note"), "inline")


def benefit_notes(subject: Subject, model: ModelResult) -> list[Note]:
    """With costs, the verdict answers this already, by the user's own account of the harms."""
    today = model.decision_curve and model.decision_curve.today
    if not today or subject.result.costs:
        return []
    say, odds = subject.say, today.threshold / (1 - today.threshold)
    ratio = say.numbers.count(float(f"{max(odds, 1 / odds):.2g}"))
    given = any(s.option == "threshold" and not s.inferred for s in subject.result.source.settings)
    title = say(
        f"clinical.{today.verdict}_note",
        threshold=say.numbers.exact(today.threshold),
        rival=say("clinical.everyone" if today.treat_all > 0 else "clinical.no_one"),
    )
    dearer = "miss" if odds < 1 else "alarm"
    body = say.sentences(
        say("clinical.weighs_even" if odds == 1 else f"clinical.weighs_{dearer}", ratio=ratio),
        say("clinical.check_threshold" if given else "clinical.default_threshold"),
    )
    return [Note("warning" if today.verdict == "worse" else "advice", title, body, "clinical")]


SHOW = Contribution(sections={"clinical": clinical}, notes=benefit_notes)
