"""A binary model's scores: histograms, the ROC curve and the precision-recall curve."""

from dataclasses import replace

from reportgen.document.blocks import Block, Figure, Prose, paired
from reportgen.document.sections.charts import diagonal, model_line, pen_of, share_axis
from reportgen.document.text.subject import Subject, counts
from reportgen.plots.axis import Axis, linear, logarithmic
from reportgen.plots.distributions import score_histograms
from reportgen.plots.lines import Line, Mark, line_chart
from reportgen.plots.style import BASELINE, MUTED, OUTCOMES
from reportgen.records.classification import ScoreHistogram
from reportgen.records.decisions import Standing
from reportgen.records.measures import Confusion
from reportgen.result import ModelResult


def scores(subject: Subject) -> list[Block]:
    say, models = subject.say, subject.leading
    blocks: list[Block] = [
        _histograms(subject, model, histogram) for model in models if (histogram := shown_histogram(model))
    ]
    if ranked := [model for model in models if model.roc]:
        blocks.append(_roc(subject, ranked))
        is_on_page_one = not subject.several and subject.result.costs is None
        if subject.in_full("scores") or not is_on_page_one:
            blocks.append(_precision_recall(subject, ranked))
    if len(blocks) % 2:
        reading = [say(f"scores.reading_{topic}") for topic in ("histograms", "roc", "precision_recall")]
        blocks.append(Prose(reading if ranked else reading[:1], say("format.how_to_read")))
    return paired(blocks)


def shown_histogram(model: ModelResult) -> ScoreHistogram | None:
    return model.log_histogram or model.histogram


def score_axis(subject: Subject, model: ModelResult, title: str = "") -> Axis:
    histogram, write = shown_histogram(model), subject.say.numbers.ticks
    assert histogram
    low, high = histogram.edges[0], histogram.edges[-1]
    if model.log_histogram is None:
        return linear(title, [low, high], write, rounded=False)
    ticks = logarithmic(title, low, write).ticks
    return Axis(title, low, high, [tick for tick in ticks if low <= tick[0] <= high], logarithmic=True)


def scale_note(subject: Subject, model: ModelResult) -> str:
    return subject.say("scores.logarithmic") if model.log_histogram else ""


def class_titles(subject: Subject) -> dict[str, str]:
    negative, positive = (
        subject.quoted(subject.short(subject.label(label), 14)) for label in subject.result.classes
    )
    return {
        "positives": subject.say("scores.positives", name=positive),
        "negatives": subject.say("scores.negatives", name=negative),
    }


def _histograms(subject: Subject, model: ModelResult, histogram: ScoreHistogram) -> Figure:
    say, now, threshold = subject.say, counts(model), model.threshold
    labels = {
        key: say("scores.outcome", n=getattr(now, key), outcome=say(f"outcome.{key}")) for key in OUTCOMES
    } | class_titles(subject)
    if threshold is None:
        labels["threshold"], title, note = say("axis.score"), say("scores.unsplit"), say("confusion.by_label")
    else:
        labels["threshold"] = say("axis.score_with_threshold", threshold=say.numbers.exact(threshold))
        shares = {
            "positives": subject.share(now.tp, now.tp + now.fn),
            "negatives": subject.share(now.fp, now.fp + now.tn),
        }
        both = now.tp + now.fn and now.fp + now.tn
        title = (
            say("scores.above", **shares)
            if both
            else say(
                "scores.flagged", share=subject.share(now.tp + now.fp, now.tp + now.fp + now.tn + now.fn)
            )
        )
        note = say.sentences(say("scores.histograms_note"), scale_note(subject, model), subject.weighting)
    svg = score_histograms(histogram, threshold, score_axis(subject, model), labels)
    return Figure(subject.of_model(model, title), note, svg)


def _roc_mark(at: Confusion, label: str) -> Mark:
    return Mark(at.fp / (at.fp + at.tn), at.tp / (at.tp + at.fn), label)


def _precision_marks(at: Confusion | None, label: str, colour: str) -> list[Mark]:
    """None where nothing is flagged, since precision is then undefined."""
    if at is None or not at.tp + at.fp:
        return []
    return [Mark(at.tp / (at.tp + at.fn), at.tp / (at.tp + at.fp), label, colour)]


def _titled(subject: Subject, models: list[ModelResult], name: str) -> str:
    say = subject.say
    shown = say.show_all(name, [model.metrics[name] for model in models])
    if len(models) == 1:
        told = say(
            "scores.against_chance", metric=say.metric(name), value=shown[0].value, baseline=shown[0].baseline
        )
        return subject.of_model(models[0], told)
    ranked = sorted(zip(models, shown, strict=True), key=lambda pair: -(pair[0].metrics[name].value or 0))
    values = (
        say("scores.model_value", model=subject.short(model.name, 9), value=one.value)
        for model, one in ranked
    )
    return say("scores.by_model", metric=say.metric(name), values=say.listed(values, 2))


def _roc(subject: Subject, models: list[ModelResult]) -> Figure:
    say = subject.say
    lines = [model_line(subject, model, model.roc.x, model.roc.y) for model in models if model.roc]
    marks = [
        replace(
            _roc_mark(counts(model), "" if subject.several else subject.setting_name(model)),
            colour=line.pen.colour,
        )
        for model, line in zip(models, lines, strict=True)
    ]
    svg = line_chart(
        share_axis(subject, "fpr"), share_axis(subject, "tpr"), [*lines, diagonal(subject, "guessing")], marks
    )
    return Figure(_titled(subject, models, "roc_auc"), say("scores.roc_note"), svg)


def _precision_chart(
    subject: Subject, models: list[ModelResult], axes: tuple[str, str], more: list[Mark]
) -> str:
    curves = [(model, model.precision_recall) for model in models if model.precision_recall]
    lines = [model_line(subject, model, curve.x, curve.y) for model, curve in curves]
    marks = [
        mark
        for (model, _), line in zip(curves, lines, strict=True)
        for mark in _precision_marks(
            counts(model), subject.setting_name(model) if len(models) == 1 else "", line.pen.colour
        )
    ]
    share = subject.result.truth.classes[-1].share
    chance = Line(
        [0, 1],
        [share, share],
        BASELINE,
        subject.say("line.prevalence", share=subject.say.numbers.share(share)),
    )
    return line_chart(
        share_axis(subject, axes[0]), share_axis(subject, axes[1]), [*lines, chance], marks + more
    )


def _precision_recall(subject: Subject, models: list[ModelResult]) -> Figure:
    svg = _precision_chart(subject, models, ("recall", "precision"), [])
    return Figure(
        _titled(subject, models, "average_precision"), subject.say("scores.precision_recall_note"), svg
    )


def trade_off(subject: Subject, model: ModelResult) -> Figure:
    """The precision-recall curve for page 1, in plain words."""
    say, marks = subject.say, []
    if subject.is_moved(model):
        marks = _precision_marks(
            counts(subject.today.model(model.name)), subject.today.setting_name(model), MUTED
        )
    svg = _precision_chart(
        subject, [model], ("caught", "right"), [replace(mark, square=True) for mark in marks]
    )
    perfect = model.metrics["average_precision"].defined > 0.99
    title = "no_trade_off" if not model.beats_baseline else "little_trade_off" if perfect else "trade_off"
    return Figure(say(f"scores.{title}"), say("scores.trade_off_note"), svg)


def trade_offs(subject: Subject, models: list[ModelResult], standings: list[Standing]) -> Figure:
    """Rival models' curves for page 1, each marked where it is compared."""
    say, lines, marks = subject.say, [], []
    for model, standing in zip(models, standings, strict=True):
        if curve := model.precision_recall:
            lines.append(model_line(subject, model, curve.x, curve.y))
        marks += _precision_marks(standing.confusion, "", pen_of(subject, model).colour)
    svg = line_chart(share_axis(subject, "caught"), share_axis(subject, "right"), lines, marks)
    return Figure(
        say("scores.trade_off"), say.sentences(say("scores.trade_off_note"), say("scores.compared_at")), svg
    )
