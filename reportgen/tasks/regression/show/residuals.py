"""A regression model's errors."""

from reportgen.document.blocks import Block, Figure, Prose, paired
from reportgen.document.findings import Placeholders, further_values
from reportgen.document.sections.charts import diagonal
from reportgen.document.text.subject import Subject
from reportgen.nightly.record.evidence import Degraded
from reportgen.plots.axis import Axis, linear
from reportgen.plots.distributions import density, residual_histogram
from reportgen.plots.lines import Line
from reportgen.plots.style import BASELINE
from reportgen.records.measures import Amount, Metric
from reportgen.result import ModelResult
from reportgen.tasks.regression.record import BiasedPredictions, Residuals


def residuals(subject: Subject) -> list[Block]:
    """A lone model's first two figures are on page 1 already, unless time or a decline displaces them."""
    displaced = subject.several or subject.result.forecast or subject.finding(Degraded, subject.focus)
    blocks: list[Block] = []
    for model in subject.result.models:
        if model.residuals:
            blocks += overview(subject, model) if displaced else []
            blocks += [
                _by_prediction(subject, model, model.residuals),
                _in_words(subject, model, model.residuals),
            ]
    return paired(blocks)


def overview(subject: Subject, model: ModelResult) -> list[Block]:
    found = model.residuals
    return [_against_actual(subject, model, found), _histogram(subject, model, found)] if found else []


def _axis(subject: Subject, key: str, *held: float) -> Axis:
    return linear(subject.say(f"axis.{key}"), held, subject.say.numbers.ticks, rounded=False)


def _note(subject: Subject, key: str, outside: Amount) -> str:
    say = subject.say
    return say.sentences(say(key), say("residuals.outside", rows=subject.rows(outside)) if outside else "")


def _against_actual(subject: Subject, model: ModelResult, found: Residuals) -> Figure:
    say, grid, r2 = subject.say, found.predicted_by_actual, model.metrics["r2"].value
    x, y = (_axis(subject, key, grid.x_edges[0], grid.x_edges[-1]) for key in ("actual", "prediction"))
    svg = density(grid, x, y, diagonal(subject, "exact", x.low, x.high))
    title = (
        say("residuals.explains", share=say.numbers.share(r2))
        if r2 and r2 > 0
        else say("residuals.explains_nothing")
    )
    if subject.result.baseline and r2 is not None:  # following a level that wanders is no feat
        shown = say.show("r2", model.metrics["r2"])
        title = say("residuals.explains_beside", value=shown.value, baseline=shown.baseline or "–")
    return Figure(subject.of_model(model, title), _note(subject, "residuals.actual_note", grid.outside), svg)


def _histogram(subject: Subject, model: ModelResult, found: Residuals) -> Figure:
    say, histogram = subject.say, found.histogram
    x = _axis(subject, "residual", histogram.edges[0], histogram.edges[-1], 0)
    rows = say("axis.weighted_rows" if subject.result.weighted else "column.rows")
    y = linear(
        rows,
        [0, max(1.15 * max(histogram.amounts), 0 if subject.result.weighted else 5)],
        say.numbers.ticks,
        rounded=False,
    )
    high, low = say.numbers.share(found.too_high), say.numbers.share(found.too_low)
    svg = residual_histogram(
        histogram, x, y, (say("residuals.too_high", share=high), say("residuals.too_low", share=low))
    )
    title = say("residuals.within", amount=say.numbers.quantity(found.within_90))
    note = _note(subject, "residuals.histogram_note", histogram.below + histogram.above)
    return Figure(subject.of_model(model, title), note, svg)


def _by_prediction(subject: Subject, model: ModelResult, found: Residuals) -> Figure:
    grid = found.residual_by_predicted
    x = _axis(subject, "prediction", grid.x_edges[0], grid.x_edges[-1])
    y = _axis(subject, "residual", grid.y_edges[0], grid.y_edges[-1], 0)
    svg = density(grid, x, y, Line([x.low, x.high], [0, 0], BASELINE, subject.say("line.exact")))
    note = _note(subject, "residuals.prediction_note", grid.outside)
    return Figure(subject.of_model(model, lean(subject, model).rstrip(".。")), note, svg)


def _in_words(subject: Subject, model: ModelResult, found: Residuals) -> Prose:
    say = subject.say
    rmse, bias = (say.show(name, model.metrics[name]) for name in ("rmse", "bias"))
    high, low = say.numbers.share(found.too_high), say.numbers.share(found.too_low)
    told = [
        say("residuals.rmse", value=say.with_range(rmse), baseline=rmse.baseline or "–"),
        say("residuals.sides", high=high, low=low, bias=say.with_range(bias)),
        say("residuals.reading"),
    ]
    return Prose(told, say("format.how_to_read"))


def lean(subject: Subject, model: ModelResult) -> str:
    """Whether a regression model runs high or low. A residual is truth minus prediction."""
    bias = model.metrics["bias"]
    if bias.value is None or bias.low is None or bias.high is None or bias.low <= 0 <= bias.high:
        return subject.say("residuals.no_lean")
    amount = subject.say.show("bias", bias).value.removeprefix("−")
    return subject.say("residuals.runs_low" if bias.value > 0 else "residuals.runs_high", amount=amount)


@further_values.register
def _(found: BiasedPredictions, subject: Subject, model: ModelResult) -> Placeholders:
    low, high = sorted((abs(found.low), abs(found.high)))
    shown = subject.say.show("bias", Metric(value=abs(found.bias), low=low, high=high))
    variant = ("low_" if found.bias > 0 else "high_") + ("" if found.total is None else "total_")
    total = subject.say.numbers.share(found.total or 0)
    return {"variant": variant, "amount": shown.value, "range": shown.range, "total": total}
